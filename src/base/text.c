#include <countertop/base/text.h>

#include <countertop/base/array.h>
#include <countertop/base/vectors.h>

#include <stdarg.h>
#include <stdio.h>

static const char no_break_space[] = "\xC2\xA0";

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

static bool is_plain(char c)
{
    return (unsigned char)c > ' ' && (unsigned char)c < 0x80;
}

Span span_trim(Span span)
{
    for (;;) {
        while (span.length > 0 && is_blank(span.bytes[0])) span = span_after(span, 1);
        while (span.length > 0 && is_blank(span.bytes[span.length - 1])) span.length--;
        if (span.length == 0 || (is_plain(span.bytes[0]) && is_plain(span.bytes[span.length - 1])))
            return span;
        if (span_starts_with(span, no_break_space))
            span = span_after(span, strlen(no_break_space));
        else if (span_ends_with(span, no_break_space))
            span.length -= strlen(no_break_space);
        else if (span_starts_with(span, BYTE_ORDER_MARK))
            span = span_after(span, strlen(BYTE_ORDER_MARK));
        else
            return span;
    }
}

bool span_starts_with(Span span, const char *prefix)
{
    for (size_t i = 0; prefix[i]; i++)
        if (i == span.length || to_lower(span.bytes[i]) != to_lower(prefix[i])) return false;
    return true;
}

bool span_is(Span span, const char *word)
{
    return span_starts_with(span, word) && span.length == strlen(word);
}

bool span_equals_ignoring_case(Span a, Span b)
{
    if (a.length != b.length) return false;
    for (size_t i = 0; i < a.length; i++)
        if (to_lower(a.bytes[i]) != to_lower(b.bytes[i])) return false;
    return true;
}

/* This runs for every event of a list, and strcspn finds a word's end sooner than span_next_word does. */
bool span_is_among(Span span, const char *words)
{
    if (span.length == 0) return false;
    for (const char *rest = words;; rest++) {
        const Span word = {rest, strcspn(rest, " \t\r\n")};
        if (word.length >= span.length && span_equals_ignoring_case(span, span_trim(word))) return true;
        rest += word.length;
        if (*rest == '\0') return false;
    }
}

bool span_ends_with(Span span, const char *suffix)
{
    const size_t length = strlen(suffix);
    return length <= span.length &&
           span_starts_with((Span){span.bytes + span.length - length, length}, suffix);
}

/* Sets every byte that may be `c` in either case, of the sixteen at `text`. */
static Vector mark_likes(const char *text, char c)
{
    enum { CASE_BIT = 'a' - 'A' };
    return (vector_at(text) | CASE_BIT) == (signed char)(c | CASE_BIT);
}

static bool starts_before(Span span, const char *part, size_t end)
{
    const char first = to_lower(part[0]);
    for (size_t i = 0; i < end; i++)
        if (to_lower(span.bytes[i]) == first && span_starts_with(span_after(span, i), part)) return true;
    return false;
}

/* Recognising a file searches all its head for several words, so sixteen places are ruled out at a time, by
 * the first and the last letter. */
bool span_contains(Span span, const char *part)
{
    if (!*part) return true;
    const size_t last = strlen(part) - 1;
    for (; span.length >= last + VECTOR_BYTES; span = span_after(span, VECTOR_BYTES)) {
        const Vector marks = mark_likes(span.bytes, part[0]) & mark_likes(span.bytes + last, part[last]);
        uint64_t halves[2];
        memcpy(halves, &marks, sizeof halves);
        if ((halves[0] | halves[1]) != 0 && starts_before(span, part, VECTOR_BYTES)) return true;
    }
    return span.length > last && starts_before(span, part, span.length - last);
}

Span path_tail(Span path, size_t steps)
{
    const char *end = path.bytes + path.length;
    const char *start = end;
    while (start > path.bytes && (start[-1] != '/' || --steps > 0)) start--;
    return span_between(start, end);
}

bool span_next_part(Span *rest, char separator, Span *part)
{
    if (!rest->bytes) return false;
    const char *found = memchr(rest->bytes, separator, rest->length);
    *part = found ? span_between(rest->bytes, found) : *rest;
    *rest = found ? span_between(found + 1, rest->bytes + rest->length) : (Span){NULL, 0};
    return true;
}

/* It searches in stretches, or a text whose lines end in CR would be searched to its end for each of them. */
static size_t line_length(Span text)
{
    enum { STRETCH = 512 };
    for (size_t start = 0; start < text.length; start += STRETCH) {
        const char *from = text.bytes + start;
        const size_t length = MIN(text.length - start, STRETCH);
        const char *feed = memchr(from, '\n', length);
        const char *carriage = memchr(from, '\r', feed ? (size_t)(feed - from) : length);
        if (feed || carriage) return (size_t)((carriage ? carriage : feed) - text.bytes);
    }
    return text.length;
}

bool span_next_line(Span *rest, Span *line)
{
    if (rest->length == 0) return false;
    size_t end = line_length(*rest);
    *line = (Span){rest->bytes, end};
    if (end < rest->length && rest->bytes[end] == '\r') end++;
    if (end < rest->length && rest->bytes[end] == '\n') end++;
    *rest = span_after(*rest, end);
    return true;
}

bool span_next_word(Span *rest, Span *word)
{
    *rest = span_trim(*rest);
    if (rest->length == 0) return false;
    size_t end = 0;
    while (end < rest->length && !is_blank(rest->bytes[end])) end++;
    *word = (Span){rest->bytes, end};
    *rest = span_after(*rest, end);
    return true;
}

/* Compares the numbers at both cursors by value, and moves past them. */
static int compare_numbers(const char **a, const char **b)
{
    *a += strspn(*a, "0");
    *b += strspn(*b, "0");
    const size_t a_length = strspn(*a, "0123456789");
    const size_t b_length = strspn(*b, "0123456789");
    if (a_length != b_length) return a_length < b_length ? -1 : 1;
    const int order = memcmp(*a, *b, a_length);
    *a += a_length;
    *b += b_length;
    return order;
}

int compare_naturally(const char *a, const char *b)
{
    const char *left = a;
    const char *right = b;
    while (*left && *right) {
        const int order = is_digit(*left) && is_digit(*right)
                              ? compare_numbers(&left, &right)
                              : (unsigned char)to_lower(*left++) - (unsigned char)to_lower(*right++);
        if (order != 0) return order;
    }
    if (*left || *right) return *left ? 1 : -1;
    return strcmp(a, b);
}

enum { LONGEST_SUGGESTION = 96 };

static size_t edit_distance(Span a, Span b)
{
    size_t costs[LONGEST_SUGGESTION + 1];
    for (size_t j = 0; j <= b.length; j++) costs[j] = j;
    for (size_t i = 0; i < a.length; i++) {
        size_t diagonal = costs[0]++;
        for (size_t j = 0; j < b.length; j++) {
            const size_t replaced = diagonal + (to_lower(a.bytes[i]) != to_lower(b.bytes[j]));
            diagonal = costs[j + 1];
            costs[j + 1] = MIN(replaced, MIN(costs[j], diagonal) + 1);
        }
    }
    return costs[b.length];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate)
{
    const Span offered = span_of(candidate);
    if (offered.length > LONGEST_SUGGESTION || suggestion->word.length > LONGEST_SUGGESTION) return;
    const size_t distance = edit_distance(suggestion->word, offered);
    if (distance * 2 > MAX(offered.length, suggestion->word.length)) return;
    if (suggestion->best && distance >= suggestion->distance) return;
    suggestion->best = candidate;
    suggestion->distance = distance;
}

/* Lengthens the text by `extra` bytes, and gives the first of them. */
static char *extend(Text *text, size_t extra)
{
    text->bytes = array_reserve(text->bytes, &text->capacity, text->length + extra + 1, 1);
    text->length += extra;
    text->bytes[text->length] = '\0';
    return text->bytes + text->length - extra;
}

void text_append(Text *text, Span span)
{
    if (span.length > 0) memcpy(extend(text, span.length), span.bytes, span.length);
}

void text_add(Text *text, const char *string)
{
    text_append(text, span_of(string));
}

void text_add_char(Text *text, char c)
{
    *extend(text, 1) = c;
}

void text_repeat(Text *text, char c, size_t times)
{
    memset(extend(text, times), c, times);
}

void text_add_quoted(Text *text, const char *string, char quote)
{
    text_add_char(text, quote);
    for (; *string; string++) text_repeat(text, *string, *string == quote ? 2 : 1);
    text_add_char(text, quote);
}

void text_print_list(Text *text, const char *format, va_list arguments)
{
    char brief[256];
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(brief, sizeof brief, format, again);
    va_end(again);
    char *printed = brief;
    if (length < 0 || ((size_t)length >= sizeof brief && vasprintf(&printed, format, arguments) < 0))
        memory_exhausted();
    text_append(text, (Span){printed, (size_t)length});
    if (printed != brief) free(printed);
}

void text_printf(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_print_list(text, format, arguments);
    va_end(arguments);
}

void text_splice(Text *text, size_t offset, size_t length, Span replacement)
{
    const size_t tail = text->length - offset - length;
    extend(text, replacement.length);
    memmove(text->bytes + offset + replacement.length, text->bytes + offset + length, tail);
    if (replacement.length > 0) memcpy(text->bytes + offset, replacement.bytes, replacement.length);
    text->length = offset + replacement.length + tail;
    text->bytes[text->length] = '\0';
}

void text_clear(Text *text)
{
    text->length = 0;
    if (text->bytes) text->bytes[0] = '\0';
}

const char *text_string(const Text *text)
{
    return text->bytes ? text->bytes : "";
}

Span text_span(const Text *text)
{
    return (Span){text_string(text), text->length};
}

void text_done(Text *text)
{
    free(text->bytes);
    *text = (Text){0};
}
