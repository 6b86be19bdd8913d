#include <countertop/base/text.h>

#include <countertop/base/array.h>

#include <stdarg.h>
#include <stdio.h>

static const char no_break_space[] = "\xC2\xA0";

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

Span span_trim(Span span)
{
    for (;;) {
        size_t front = 0;
        size_t back = 0;
        if (span.length > 0 && is_blank(span.bytes[0]))
            front = 1;
        else if (span.length > 0 && is_blank(span.bytes[span.length - 1]))
            back = 1;
        else if (span_starts_with(span, no_break_space))
            front = 2;
        else if (span_ends_with(span, no_break_space))
            back = 2;
        else if (span_starts_with(span, BYTE_ORDER_MARK))
            front = strlen(BYTE_ORDER_MARK);
        else
            return span;
        span = (Span){span.bytes + front, span.length - front - back};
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

bool span_is_among(Span span, const char *words)
{
    Span rest = span_of(words);
    for (Span word; span_next_word(&rest, &word);)
        if (span_equals_ignoring_case(span, word)) return true;
    return false;
}

bool span_ends_with(Span span, const char *suffix)
{
    const size_t length = strlen(suffix);
    return length <= span.length &&
           span_starts_with((Span){span.bytes + span.length - length, length}, suffix);
}

bool span_contains(Span span, const char *part)
{
    const char first = to_lower(part[0]);
    for (size_t i = 0; i < span.length; i++)
        if (to_lower(span.bytes[i]) == first && span_starts_with(span_after(span, i), part)) return true;
    return first == '\0';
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

bool span_next_line(Span *rest, Span *line)
{
    if (rest->length == 0) return false;
    size_t end = 0;
    while (end < rest->length && rest->bytes[end] != '\n' && rest->bytes[end] != '\r') end++;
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
    char *printed = NULL;
    const int length = vasprintf(&printed, format, arguments);
    if (length < 0) memory_exhausted();
    text_append(text, (Span){printed, (size_t)length});
    free(printed);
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
