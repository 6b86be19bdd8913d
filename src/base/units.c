#include <countertop/base/units.h>

#include <countertop/base/number.h>

#include <countertop/base/memory.h>

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

PRINTF_LIKE(1) static Label label_printf(const char *format, ...)
{
    Label label;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    return label;
}

static Label exactly(Value value)
{
    Text text = {0};
    value_append_exact(&text, value);
    const Label label = label_printf("%s", text_string(&text));
    text_done(&text);
    return label;
}

static Label with_thousands(Label plain)
{
    Label grouped = {{0}};
    const size_t sign = plain.text[0] == '-';
    const size_t whole_end = sign + strspn(plain.text + sign, "0123456789");
    for (size_t from = 0, to = 0; plain.text[from] && to + 2 < sizeof grouped.text; from++) {
        if (from > sign && from < whole_end && (whole_end - from) % 3 == 0) grouped.text[to++] = ',';
        grouped.text[to++] = plain.text[from];
    }
    return grouped;
}

/* Fixed notation with `digits` significant digits, or all the whole ones if there are more. */
static Label significant(double real, int digits)
{
    const Label scientific = label_printf("%.*e", digits - 1, real);
    const int exponent = (int)strtol(strchr(scientific.text, 'e') + 1, NULL, 10);
    if (exponent < -4 || exponent > 17) return label_printf("%.3g", real);
    return with_thousands(label_printf("%.*f", MAX(digits - 1 - exponent, 0), real));
}

/* Three digits, under the first of some prefixes, each 1,000 times the last, that leaves fewer than four. */
static Label scaled(Value value, const char *const *prefixes, size_t count, const char *symbol)
{
    double amount = value_to_real(value);
    size_t scale = 0;
    for (; fabs(amount) >= 999.5 && scale + 1 < count; scale++) amount /= 1000;
    const Label digits = scale == 0 && value.tag == VALUE_INTEGER ? exactly(value) : significant(amount, 3);
    return label_printf("%s %s%s", digits.text, prefixes[scale], symbol);
}

static Label duration(Value value)
{
    static const char *const prefixes[] = {"n", "µ", "m", ""};
    return scaled(value, prefixes, COUNT_OF(prefixes), "s");
}

Label label_fixed(double real, int decimals)
{
    const Label plain = label_printf("%.*f", decimals, real == 0 ? 0 : real);
    if (real == 0 || strpbrk(plain.text, "123456789")) return with_thousands(plain);
    return label_printf("%s%.*f", real > 0 ? "<" : ">-", decimals, pow(10, -decimals));
}

static Label percentage(double percent)
{
    if (percent != 0 && fabs(percent) < 0.001) return label_printf("%s0.001 %%", percent > 0 ? "<" : ">-");
    const bool tiny = percent != 0 && fabs(percent) < 0.095;
    if (tiny || fabs(percent) >= 1e18) return label_printf("%s %%", significant(percent, 2).text);
    return label_printf("%.1f %%", percent);
}

static Label with_prefix(double amount)
{
    static const char prefixes[] = "GTPE";
    size_t scale = 0;
    for (amount /= 1e9; fabs(amount) >= 999.995 && prefixes[scale + 1]; scale++) amount /= 1000;
    return label_printf("%s %c", significant(amount, 5).text, prefixes[scale]);
}

static const struct {
    const char *name;
    const char *symbol; /* that takes a decimal prefix */
} units[] = {
    [UNIT_NANOSECONDS] = {"ns", "s"},        [UNIT_PERCENT] = {"percent"},
    [UNIT_BYTES] = {"bytes", "B"},           [UNIT_BYTE_RATE] = {"bytes/s", "B/s"},
    [UNIT_FLOP_RATE] = {"FLOP/s", "FLOP/s"}, [UNIT_OPERATION_RATE] = {"op/s", "op/s"},
};

Unit unit_named(Span name)
{
    for (size_t unit = 0; unit < COUNT_OF(units); unit++)
        if (units[unit].name && span_is(name, units[unit].name)) return (Unit)unit;
    return UNIT_NONE;
}

const char *unit_symbol(Unit unit)
{
    return units[unit].symbol;
}

/* A percentage with its sign, and with `symbol` in place of its own. */
static Label change(double real, const char *symbol)
{
    const Label percent = percentage(real);
    const int bound = percent.text[0] == '<';
    return label_printf("%.*s%s%.*s%s", bound, percent.text, real > 0 ? "+" : "",
                        (int)strlen(percent.text) - 1 - bound, percent.text + bound, symbol);
}

static Label measure(Value value, const char *symbol)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    return scaled(value, prefixes, COUNT_OF(prefixes), symbol);
}

Label label_number(Value value, Unit unit, Brevity brevity)
{
    if (!value_is_number(value)) return (Label){{0}};
    const double real = value_to_real(value);
    if (unit == UNIT_LABEL) return exactly(value);
    if (unit == UNIT_NANOSECONDS) return duration(value);
    if (unit == UNIT_PERCENT) return percentage(real);
    if (unit == UNIT_CHANGE || unit == UNIT_POINTS) return change(real, unit == UNIT_CHANGE ? "%" : "pt");
    if (units[unit].symbol) return measure(value, units[unit].symbol);
    if (brevity == SHORTEN_LARGE && fabs(real) >= 1e9 && fabs(real) < 1e21) return with_prefix(real);
    return value.tag == VALUE_INTEGER ? with_thousands(exactly(value)) : significant(real, 4);
}

Label label_count(uint64_t count)
{
    return label_number(value_integer(count), UNIT_NONE, EVERY_DIGIT);
}

Label label_duration(Integer nanoseconds)
{
    return duration(value_integer(nanoseconds));
}

Label label_plural(uint64_t count, const char *one, const char *many)
{
    return label_printf("%s %s", label_count(count).text, count == 1 ? one : many);
}

bool parse_byte_size(const char *text, size_t *bytes)
{
    static const char multiples[] = "kmgt";
    const Span digits = {text, strspn(text, "0123456789.e")};
    Value number;
    if (!is_digit(text[0]) || !number_parse(digits, DECIMAL_POINT, &number)) return false;
    double amount = value_to_real(number);
    Span suffix = span_trim(span_of(text + digits.length));
    const char *multiple = suffix.length > 0 ? strchr(multiples, to_lower(suffix.bytes[0])) : NULL;
    if (multiple) {
        amount = ldexp(amount, 10 * (int)(multiple - multiples + 1));
        suffix = span_after(suffix, 1);
    }
    if (suffix.length > 0 && !span_is(suffix, "b") && !(multiple && span_is(suffix, "ib"))) return false;
    if (amount >= 0x1p62) return false;
    *bytes = (size_t)amount;
    return true;
}
