#include <countertop/base/number.h>

#include <countertop/base/memory.h>

#include <stdio.h>

enum {
    MOST_DIGITS = 100, /* later ones cannot change a double that matters */
    MOST_EXACT_DIGITS = 36,
    LARGEST_EXPONENT = 9999,
};

/* digits × 10^exponent, without leading or trailing zeros. */
typedef struct Decimal {
    char digits[MOST_DIGITS];
    int length;
    int exponent;
    bool negative;
} Decimal;

typedef struct Cursor {
    const char *at;
    const char *end;
} Cursor;

static bool accept(Cursor *cursor, char c)
{
    if (cursor->at == cursor->end || *cursor->at != c) return false;
    cursor->at++;
    return true;
}

static bool accept_text(Cursor *cursor, const char *text)
{
    if (!span_starts_with(span_between(cursor->at, cursor->end), text)) return false;
    cursor->at += strlen(text);
    return true;
}

/* Gives the number of digits read. */
static size_t read_digits(Cursor *cursor, Decimal *decimal, bool fraction)
{
    const char *start = cursor->at;
    for (; cursor->at < cursor->end && is_digit(*cursor->at); cursor->at++) {
        if (decimal->length == MOST_DIGITS)
            decimal->exponent++;
        else if (decimal->length > 0 || *cursor->at != '0')
            decimal->digits[decimal->length++] = *cursor->at;
        if (fraction) decimal->exponent--;
    }
    return (size_t)(cursor->at - start);
}

static bool accept_group_separator(Cursor *cursor, DecimalMark mark)
{
    static const char *const others[] = {" ", "'", "\u00A0", "\u202F", "\u2019", "\xA0"};
    if (accept(cursor, mark == DECIMAL_POINT ? ',' : '.')) return true;
    if (cursor->at == cursor->end || *cursor->at == '.') return false;
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (accept_text(cursor, others[i])) return true;
    return false;
}

static bool read_exponent(Cursor *cursor, Decimal *decimal)
{
    if (!accept(cursor, 'e') && !accept(cursor, 'E')) return true;
    const bool negative = !accept(cursor, '+') && accept(cursor, '-');
    const char *start = cursor->at;
    int exponent = 0;
    for (; cursor->at < cursor->end && is_digit(*cursor->at); cursor->at++)
        exponent = MIN(exponent * 10 + (*cursor->at - '0'), LARGEST_EXPONENT);
    decimal->exponent += negative ? -exponent : exponent;
    return cursor->at > start;
}

static bool read_decimal(Span span, DecimalMark mark, Decimal *decimal)
{
    Cursor cursor = {span.bytes, span.bytes + span.length};
    decimal->length = decimal->exponent = 0;
    decimal->negative = !accept(&cursor, '+') && (accept(&cursor, '-') || accept_text(&cursor, "\u2212"));
    size_t digits = read_digits(&cursor, decimal, false);
    if (digits <= 3 && decimal->length > 0)
        while (accept_group_separator(&cursor, mark))
            if (read_digits(&cursor, decimal, false) != 3) return false;
    if (accept(&cursor, mark == DECIMAL_POINT ? '.' : ',')) digits += read_digits(&cursor, decimal, true);
    if (digits == 0 || !read_exponent(&cursor, decimal) || cursor.at != cursor.end) return false;
    for (; decimal->length > 0 && decimal->digits[decimal->length - 1] == '0'; decimal->length--)
        decimal->exponent++;
    if (decimal->length == 0) decimal->exponent = 0;
    return true;
}

/* The first `count` digits, continued with zeros, as a signed number. */
static Integer leading_digits(const Decimal *decimal, int count)
{
    Integer integer = 0;
    for (int i = 0; i < count; i++)
        integer = integer * 10 + (i < decimal->length ? decimal->digits[i] - '0' : 0);
    return decimal->negative ? -integer : integer;
}

static double nearest_real(const Decimal *decimal)
{
    /* With up to 15 digits and such a power of ten both sides are exact, so one division rounds rightly. */
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                    1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (decimal->length <= 15 && decimal->exponent < 0 && -decimal->exponent < (int)COUNT_OF(powers))
        return (double)(int64_t)leading_digits(decimal, decimal->length) / powers[-decimal->exponent];
    char plain[MOST_DIGITS + 16];
    snprintf(plain, sizeof plain, "%s%.*se%d", decimal->negative ? "-" : "", decimal->length, decimal->digits,
             decimal->exponent);
    return strtod(plain, NULL);
}

bool spells_missing(Span span)
{
    static const char *const spellings[] = {
        "", "<not counted>", "<not supported>", "none", "n/a", "#n/a", "na", "nan", "null", "-"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (span_is(span, spellings[i])) return true;
    return false;
}

static bool read_marked(Span span, DecimalMark mark, Decimal *decimal)
{
    if (mark == DECIMAL_LIKELY_POINT)
        mark = memchr(span.bytes, ',', span.length) ? DECIMAL_EITHER : DECIMAL_POINT;
    if (mark != DECIMAL_EITHER) return read_decimal(span, mark, decimal);
    MarkEvidence evidence = {0};
    mark_evidence_add(&evidence, span);
    return evidence.ambiguous == 0 && read_decimal(span, mark_evidence_verdict(&evidence), decimal);
}

static bool parse(Span span, DecimalMark mark, bool rounded, Value *value)
{
    Decimal decimal;
    *value = value_missing();
    if (span.length == 0 || !is_digit(span.bytes[0]) || !is_digit(span.bytes[span.length - 1]))
        span = span_trim(span);
    if (!read_marked(span, mark, &decimal)) return spells_missing(span);

    const int whole_digits = decimal.length + decimal.exponent;
    if (whole_digits > MOST_EXACT_DIGITS || (decimal.exponent < 0 && !rounded)) {
        *value = value_real(nearest_real(&decimal));
        return value->tag != VALUE_MISSING;
    }
    *value = value_integer(leading_digits(&decimal, whole_digits));
    if (decimal.exponent < 0 && whole_digits >= 0 && decimal.digits[whole_digits] >= '5')
        value->integer += decimal.negative ? -1 : 1;
    return true;
}

bool number_parse(Span span, DecimalMark mark, Value *value)
{
    return parse(span, mark, false, value);
}

bool number_parse_rounded(Span span, DecimalMark mark, Value *value)
{
    return parse(span, mark, true, value);
}

Value number_parse_whole(Span span, DecimalMark mark)
{
    Value value;
    return number_parse(span, mark, &value) && value.tag == VALUE_INTEGER ? value : value_missing();
}

void mark_evidence_add(MarkEvidence *evidence, Span cell)
{
    cell = span_trim(cell);
    if (cell.length == 0 || is_letter(cell.bytes[0])) return;
    Decimal decimal;
    const bool with_point = read_decimal(cell, DECIMAL_POINT, &decimal);
    const bool has_comma = memchr(cell.bytes, ',', cell.length);
    if (!has_comma && !memchr(cell.bytes, '.', cell.length)) {
        evidence->spaced += with_point && (span_contains(cell, " ") || span_contains(cell, "\xA0") ||
                                           span_contains(cell, "\u202F"));
        return;
    }
    const bool with_comma = read_decimal(cell, DECIMAL_COMMA, &decimal);
    evidence->point += with_point && !with_comma;
    evidence->comma += with_comma && !with_point;
    evidence->ambiguous += with_point && with_comma;
    evidence->ambiguous_commas += with_point && with_comma && has_comma;
}

static size_t evidence_for_comma(const MarkEvidence *evidence)
{
    return evidence->comma + (evidence->spaced > 0 ? evidence->ambiguous_commas : 0);
}

DecimalMark mark_evidence_verdict(const MarkEvidence *evidence)
{
    return evidence_for_comma(evidence) > evidence->point ? DECIMAL_COMMA : DECIMAL_POINT;
}

bool mark_evidence_is_open(const MarkEvidence *evidence)
{
    return evidence->point + evidence_for_comma(evidence) == 0;
}

bool number_parse_in_base(Span digits, unsigned base, uint64_t *number)
{
    static const char alphabet[] = "0123456789abcdef";
    uint64_t total = 0;
    for (size_t i = 0; i < digits.length; i++) {
        const char *digit = memchr(alphabet, to_lower(digits.bytes[i]), base);
        if (!digit || __builtin_mul_overflow(total, base, &total) ||
            __builtin_add_overflow(total, digit - alphabet, &total))
            return false;
    }
    *number = total;
    return digits.length > 0;
}
