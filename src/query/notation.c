#include <countertop/query/notation.h>

#include <countertop/base/utf8.h>

#include <math.h>
#include <stdio.h>

/* How many digits a column's least value should get, and how many its greatest should and may get. */
typedef struct Digits {
    int least;
    int greatest;
    int limit;
} Digits;

/* Powers of ten. */
enum { MICROSECOND = 3, MILLION = 6, BILLION = 9, FINEST = -7, BEYOND_PREFIXES = 21 };

enum { PREFIXED_DIGITS = 5, MOST_PLAIN_DIGITS = 12 };

static const char *const time_prefixes[] = {"n", "µ", "m", ""};
static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};

void magnitudes_merge(Magnitudes *magnitudes, const Magnitudes *other)
{
    if (other->most == 0) return;
    magnitudes->least = magnitudes->most == 0 ? other->least : MIN(magnitudes->least, other->least);
    magnitudes->most = MAX(magnitudes->most, other->most);
    magnitudes->lowest = MIN(magnitudes->lowest, other->lowest);
    magnitudes->has_fractions |= other->has_fractions;
}

void magnitudes_add(Magnitudes *magnitudes, Value value)
{
    if (!value_is_number(value)) return;
    const double real = value_to_real(value);
    magnitudes_merge(magnitudes, &(Magnitudes){fabs(real), fabs(real), MIN(real, 0), real != floor(real)});
}

void magnitudes_add_block(Magnitudes *magnitudes, const Block *block)
{
    for (size_t row = 0; row < block->rows; row++) magnitudes_add(magnitudes, block_get(block, row));
}

/* The power of ten of the first digit. */
static int exponent_of(double magnitude)
{
    return magnitude > 0 ? (int)floor(log10(magnitude)) : 0;
}

/* The power of ten of the last digit. */
static int resolution(const Magnitudes *magnitudes, Digits digits)
{
    const int most = exponent_of(magnitudes->most);
    return MAX(MIN(most - digits.greatest, exponent_of(magnitudes->least) - digits.least),
               most - digits.limit) +
           1;
}

/* The power of 1,000 under which the least value is not below 1, or else the last digit is a decimal or a
 * one. */
static int thousands_for(int least, int last_digit)
{
    return MAX(MAX(least, last_digit + 2), 0) / 3;
}

static Notation shared(Unit unit, int thousands, int last_digit)
{
    return (Notation){unit, thousands, MAX(3 * thousands - last_digit, 0), true};
}

static Notation of_measures(const Column *column, const Magnitudes *magnitudes)
{
    const bool is_time = column->unit == UNIT_NANOSECONDS;
    const int largest = (int)(is_time ? COUNT_OF(time_prefixes) : COUNT_OF(prefixes)) - 1;
    const int most = exponent_of(magnitudes->most);
    int last = resolution(magnitudes, (Digits){3, 3, 6});
    /* Beside 10,000 or more, single nanoseconds or bytes are noise. */
    if (most > 3 || !magnitudes->has_fractions) last = MAX(last, most > 3);
    if (last < FINEST) return (Notation){column->unit};
    /* Neighbouring moments differ in their last digits, however late they are. */
    if (column->kind == KIND_INSTANT)
        return shared(column->unit, MIN(MAX(most, 0) / 3, largest), MIN(last, MICROSECOND));
    /* 0.90 ms beside 1.20 ms reads better than 900 µs beside 1,200 µs. */
    const int least = MIN(exponent_of(magnitudes->least) + 1, most);
    return shared(column->unit, MIN(thousands_for(least, last), largest), last);
}

/* A percentage has one decimal, unless the whole column is too small for that. */
static Notation of_percentages(const Magnitudes *magnitudes)
{
    enum { MOST_DECIMALS = 3 };
    const int last = magnitudes->most > 0 ? MIN(exponent_of(magnitudes->most) - 1, -1) : -1;
    return shared(UNIT_PERCENT, 0, MAX(last, -MOST_DECIMALS));
}

/* A number without a unit may be a count in which one event matters, so it is never rounded away: where the
 * least value would keep too little, the column has no prefix. */
static Notation of_plain_numbers(const Magnitudes *magnitudes)
{
    const int most = exponent_of(magnitudes->most);
    const int least = exponent_of(magnitudes->least);
    const Digits prefixed = {4, PREFIXED_DIGITS, 7};
    const Digits plain = {3, 4, 6};
    const int coarse = resolution(magnitudes, prefixed);
    const int thousands = thousands_for(least, coarse);
    if (most >= BILLION && least > coarse && 3 * thousands >= MILLION)
        return shared(UNIT_NONE, thousands, coarse);
    const int last = magnitudes->has_fractions ? MIN(resolution(magnitudes, plain), least - 1) : 0;
    if (last < FINEST || most - last >= MOST_PLAIN_DIGITS) return (Notation){UNIT_NONE};
    return shared(UNIT_NONE, 0, last);
}

Notation notation_for(const Column *column, const Magnitudes *magnitudes)
{
    if (column->is_mixed || exponent_of(magnitudes->most) >= BEYOND_PREFIXES)
        return (Notation){column->unit, .is_mixed = column->is_mixed};
    if (unit_symbol(column->unit)) return of_measures(column, magnitudes);
    if (column->unit == UNIT_PERCENT) return of_percentages(magnitudes);
    return column->unit == UNIT_NONE ? of_plain_numbers(magnitudes) : (Notation){column->unit};
}

static Label shared_label(const Notation *notation, double real)
{
    const char *prefix = (notation->unit == UNIT_NANOSECONDS ? time_prefixes : prefixes)[notation->thousands];
    const char *symbol = notation->unit == UNIT_PERCENT ? "%" : unit_symbol(notation->unit);
    Label label = label_fixed(real / pow(1000, notation->thousands), notation->decimals);
    const size_t length = strlen(label.text);
    if (symbol || prefix[0])
        snprintf(label.text + length, sizeof label.text - length, " %s%s", prefix, symbol ? symbol : "");
    return label;
}

Label notation_label(const Notation *notation, Value value)
{
    if (!value_is_number(value)) return (Label){{0}};
    const double real = value_to_real(value);
    if (notation->is_shared) return shared_label(notation, real);
    const int exponent = exponent_of(fabs(real));
    /* Among unlike rows, a number with all its digits would look larger than one with a prefix. */
    if (notation->is_mixed && notation->unit == UNIT_NONE && exponent >= MILLION &&
        exponent < BEYOND_PREFIXES) {
        const Notation own = shared(UNIT_NONE, exponent / 3, exponent - PREFIXED_DIGITS + 1);
        return shared_label(&own, real);
    }
    return label_number(value, notation->unit, EVERY_DIGIT);
}

size_t notation_width(const Notation *notation, const Magnitudes *magnitudes)
{
    const double ends[] = {magnitudes->most, magnitudes->least, magnitudes->lowest,
                           magnitudes->lowest < 0 ? -magnitudes->least : 0};
    size_t widest = 0;
    for (size_t i = 0; notation->is_shared && i < COUNT_OF(ends); i++) {
        const size_t width = utf8_width(span_of(shared_label(notation, ends[i]).text));
        widest = MAX(widest, width);
    }
    return widest;
}
