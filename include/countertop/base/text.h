/* Borrowed and growing strings. Case rules are ASCII's, whatever the locale. */
#pragma once

#include <countertop/base/error.h>

#include <stdarg.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Bytes that someone else owns. They need not end in NUL. */
typedef struct Span {
    const char *bytes;
    size_t length;
} Span;

static inline Span span_of(const char *string)
{
    return (Span){string, strlen(string)};
}

static inline Span span_between(const char *start, const char *end)
{
    return (Span){start, (size_t)(end - start)};
}

static inline Span span_after(Span span, size_t length)
{
    return (Span){span.bytes + length, span.length - length};
}

static inline bool span_equals(Span a, Span b)
{
    return a.length == b.length && memcmp(a.bytes, b.bytes, a.length) == 0;
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/* Letters, digits and the underscore. */
static inline bool is_word(char c)
{
    return is_digit(c) || c == '_' || is_letter(c);
}

static inline char to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

static inline char to_upper(char c)
{
    return (char)(c >= 'a' && c <= 'z' ? c - ('a' - 'A') : c);
}

/* Drops spaces, tabs, line ends and no-break spaces from both ends, and a byte-order mark from the start. */
Span span_trim(Span span);
/* These six ignore case. */
bool span_equals_ignoring_case(Span a, Span b);
bool span_is(Span span, const char *word);
bool span_starts_with(Span span, const char *prefix);
bool span_ends_with(Span span, const char *suffix);
bool span_contains(Span span, const char *part);
/* `words` are separated by spaces. */
bool span_is_among(Span span, const char *words);

/* The last `steps` parts of a path, or all of it. */
Span path_tail(Span path, size_t steps);

/* Takes what precedes the next `separator` off `rest`. False once `rest` is used up. */
bool span_next_part(Span *rest, char separator, Span *part);
/* Takes a line off `rest`, without its LF, CRLF or CR. False when nothing is left. */
bool span_next_line(Span *rest, Span *line);
/* Takes the next word, which ends at a space or tab, off `rest`. */
bool span_next_word(Span *rest, Span *word);

/* Orders the numbers within strings by value, so that "8u" comes before "16u". Zero only for equal strings.
 */
int compare_naturally(const char *a, const char *b);

/* Finds the likeliest meaning of a mistyped word: offer it every candidate, then read `best`. */
typedef struct Suggestion {
    Span word;
    const char *best; /* NULL while nothing is near enough */
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);

/* A string that grows. A zeroed one is empty. */
typedef struct Text {
    char *bytes;
    size_t length;
    size_t capacity;
} Text;

void text_append(Text *text, Span span);
void text_add(Text *text, const char *string);
void text_add_char(Text *text, char c);
void text_repeat(Text *text, char c, size_t times);
/* Between two quotes, with any such quote in it doubled. */
void text_add_quoted(Text *text, const char *string, char quote);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_print_list(Text *text, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
/* Replaces `length` bytes at `offset`. */
void text_splice(Text *text, size_t offset, size_t length, Span replacement);
void text_clear(Text *text);
/* Always NUL-terminated, and valid until the text changes. */
const char *text_string(const Text *text);
Span text_span(const Text *text);
void text_done(Text *text);
