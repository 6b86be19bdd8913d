/* Reading a line from left to right. Each take_ function moves `rest` past what it reads, and leaves it alone
 * if it fails. */
#pragma once

#include <countertop/base/text.h>

static inline bool take_text(Span *rest, Span wanted)
{
    if (rest->length < wanted.length || memcmp(rest->bytes, wanted.bytes, wanted.length) != 0) return false;
    *rest = span_after(*rest, wanted.length);
    return true;
}

static inline bool take_digits(Span *rest, Span *digits)
{
    *digits = (Span){rest->bytes, 0};
    while (digits->length < rest->length && is_digit(rest->bytes[digits->length])) digits->length++;
    *rest = span_after(*rest, digits->length);
    return digits->length > 0;
}

/* Unlike span_contains, it heeds case, and is quick. */
static inline bool holds(Span text, const char *part)
{
    return memmem(text.bytes, text.length, part, strlen(part)) != NULL;
}
