#include <countertop/base/defusing.h>

#include <countertop/base/number.h>

/* After any apostrophes. */
static bool starts_formula(Span text)
{
    size_t start = 0;
    while (start < text.length && text.bytes[start] == '\'') start++;
    if (start == text.length) return false;
    const char first = text.bytes[start];
    return first == '=' || first == '+' || first == '-' || first == '@' || first == '\t' || first == '\r';
}

bool needs_defusing(Span text)
{
    Value number;
    return starts_formula(text) && !((text.bytes[0] == '-' || text.bytes[0] == '+') &&
                                     number_parse(text, DECIMAL_POINT, &number) && value_is_number(number));
}

Span undefused(Span cell)
{
    return starts_formula(cell) && cell.bytes[0] == '\'' ? span_after(cell, 1) : cell;
}
