#include "event.h"

#include <countertop/base/number.h>

#include <inttypes.h>
#include <stdio.h>

const Event blank_event = {EVENT_SKIPPED,           .start = ABSENT,     .end = ABSENT,
                           .process = ABSENT,       .thread = ABSENT,    .correlation = ABSENT,
                           .inner_call = ABSENT,    .gpu = ABSENT,       .queue = ABSENT,
                           .bytes = ABSENT,         .dispatch = ABSENT,  .grid = ABSENT,
                           .workgroup = ABSENT,     .registers = ABSENT, .shared_memory = ABSENT,
                           .message_bytes = ABSENT, .group_size = ABSENT};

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

static int64_t fitting(Value value)
{
    return value.tag == VALUE_INTEGER && integer_fits_64(value.integer) ? (int64_t)value.integer : ABSENT;
}

int64_t parse_present_whole(Span text)
{
    int64_t number = 0;
    return number_parse_digits(text, &number) ? number : fitting(number_parse_whole(text, DECIMAL_POINT));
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
    static const int64_t nanoseconds_per_unit[] = {0, 100, 10, 1};
    if (text.length == 0) return ABSENT;
    size_t decimals = 3;
    while (decimals > 0 && (text.length <= decimals || text.bytes[text.length - decimals - 1] != '.'))
        decimals--;
    int64_t whole = 0;
    uint64_t faults = 0;
    const uint64_t fraction =
        decimals > 0 ? eight_digits(text.bytes + text.length - decimals, decimals, &faults) : 0;
    if (faults || !number_parse_digits((Span){text.bytes, text.length - decimals - (decimals > 0)}, &whole))
        return parse_unusual(text);
    return add_numbers(multiply_numbers(whole, 1000), (int64_t)fraction * nanoseconds_per_unit[decimals]);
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
