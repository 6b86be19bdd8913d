#include "event.h"

#include <countertop/base/number.h>

#include <inttypes.h>
#include <stdio.h>

Event event_blank(void)
{
    return (Event){EVENT_SKIPPED,           .start = ABSENT,     .end = ABSENT,
                   .process = ABSENT,       .thread = ABSENT,    .correlation = ABSENT,
                   .inner_call = ABSENT,    .gpu = ABSENT,       .queue = ABSENT,
                   .bytes = ABSENT,         .dispatch = ABSENT,  .grid = ABSENT,
                   .workgroup = ABSENT,     .registers = ABSENT, .shared_memory = ABSENT,
                   .message_bytes = ABSENT, .group_size = ABSENT};
}

int64_t add_numbers(int64_t a, int64_t b)
{
    int64_t sum = 0;
    return a == ABSENT || b == ABSENT || __builtin_add_overflow(a, b, &sum) ? ABSENT : sum;
}

int64_t multiply_numbers(int64_t a, int64_t b)
{
    int64_t product = 0;
    return a == ABSENT || b == ABSENT || __builtin_mul_overflow(a, b, &product) ? ABSENT : product;
}

/* Takes up to `most` digits off the text, and appends them to the number's. Gives how many. */
static size_t take_digits(Span *text, size_t most, uint64_t *number)
{
    size_t count = 0;
    uint64_t digits = *number;
    for (most = MIN(most, text->length); count < most && is_digit(text->bytes[count]); count++)
        digits = digits * 10 + (uint64_t)(text->bytes[count] - '0');
    *number = digits;
    *text = span_after(*text, count);
    return count;
}

static int64_t fitting(Value value)
{
    return value.tag == VALUE_INTEGER && integer_fits_64(value.integer) ? (int64_t)value.integer : ABSENT;
}

int64_t parse_whole(Span text)
{
    if (text.length == 0) return ABSENT;
    Span rest = text;
    uint64_t number = 0;
    take_digits(&rest, 18, &number);
    return rest.length == 0 ? (int64_t)number : fitting(number_parse_whole(text, DECIMAL_POINT));
}

/* For a sign, an exponent or more than three decimals: raises the exponent by three. */
static int64_t parse_unusual(Span text)
{
    enum { LONGEST = 64 };
    size_t length = 0;
    while (length < text.length && to_lower(text.bytes[length]) != 'e') length++;
    const int64_t exponent = length < text.length ? parse_whole(span_after(text, length + 1)) : 0;
    if (length > LONGEST || exponent < -INT16_MAX || exponent > INT16_MAX) return ABSENT;
    char scaled[2 * LONGEST];
    snprintf(scaled, sizeof scaled, "%.*se%" PRId64, (int)length, text.bytes, exponent + 3);
    Value value;
    return number_parse_rounded(span_of(scaled), DECIMAL_POINT, &value) ? fitting(value) : ABSENT;
}

int64_t parse_microseconds(Span text)
{
    if (text.length == 0) return ABSENT;
    Span rest = text;
    uint64_t number = 0;
    size_t decimals = 0;
    if (take_digits(&rest, 16, &number) > 0 && rest.length > 0 && rest.bytes[0] == '.') {
        rest = span_after(rest, 1);
        decimals = take_digits(&rest, 3, &number);
    }
    if (rest.length > 0) return parse_unusual(text);
    for (; decimals < 3; decimals++) number *= 10;
    return number <= INT64_MAX ? (int64_t)number : ABSENT;
}

int64_t parse_product(Span list)
{
    if (list.length < 3 || list.bytes[0] != '[') return ABSENT;
    int64_t product = 1;
    Span rest = {list.bytes + 1, list.length - 2};
    for (Span factor; span_next_part(&rest, ',', &factor);)
        product = multiply_numbers(product, parse_whole(span_trim(factor)));
    return product > 0 ? product : ABSENT;
}
