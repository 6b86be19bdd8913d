#include "nvidia_units.h"

#include <countertop/base/memory.h>

#include <float.h>
#include <math.h>

static const struct {
    const char *spellings[5];
    double nanoseconds;
} times[] = {{{"ns", "nsec", "nsecond"}, 1},
             {{"us", "usec", "usecond", "μs", "µs"}, 1e3},
             {{"ms", "msec", "msecond"}, 1e6},
             {{"s", "sec", "second"}, 1e9}};

static const struct {
    const char *prefix;
    double factor;
} prefixes[] = {{"", 1},     {"K", 1e3},     {"M", 1e6},     {"G", 1e9},    {"T", 1e12},
                {"P", 1e15}, {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}};

static const char *const prefixed[][2] = {{"byte", "byte"},   {"B", "byte"},    {"hz", "hz"},
                                          {"cycle", "cycle"}, {"inst", "inst"}, {"sector", "sector"}};

/* 0 for a word that is no time. */
static double nanoseconds_in(Span word)
{
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        for (size_t k = 0; k < COUNT_OF(times[i].spellings) && times[i].spellings[k]; k++)
            if (span_is(word, times[i].spellings[k])) return times[i].nanoseconds;
    }
    return 0;
}

/* Appends the word without its prefix, and gives the prefix's factor. */
static double append_plain(Text *base, Span word)
{
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (!span_starts_with(word, prefixes[i].prefix)) continue;
        const Span rest = span_after(word, strlen(prefixes[i].prefix));
        for (size_t k = 0; k < COUNT_OF(prefixed); k++) {
            if (!span_is(rest, prefixed[k][0])) continue;
            text_add(base, prefixed[k][1]);
            return prefixes[i].factor;
        }
    }
    text_append(base, word);
    return 1;
}

static Unit unit_of(const char *base)
{
    if (strcmp(base, "ns") == 0) return UNIT_NANOSECONDS;
    if (strcmp(base, "%") == 0) return UNIT_PERCENT;
    if (strcmp(base, "byte") == 0) return UNIT_BYTES;
    return strcmp(base, "byte/s") == 0 ? UNIT_BYTE_RATE : UNIT_NONE;
}

Scaling scaling_for(StringPool *strings, Span unit)
{
    Text base = {0};
    Span part = span_of("");
    span_next_part(&unit, '/', &part);
    double factor = nanoseconds_in(part);
    if (factor > 0)
        text_add(&base, "ns");
    else
        factor = append_plain(&base, part);
    while (span_next_part(&unit, '/', &part)) {
        const double time = nanoseconds_in(part);
        text_add(&base, time > 0 ? "/s" : "/");
        factor *= time > 0 ? 1e9 / time : 1 / append_plain(&base, part);
    }
    const char *name = strings_intern_repaired(strings, text_span(&base));
    text_done(&base);
    return (Scaling){name, factor, unit_of(name)};
}

bool is_known_unit(Span word)
{
    Span first = span_of("");
    span_next_part(&word, '/', &first);
    /* A label may end in such a word too, as Static Shared Memory Per Block does, but with a capital. */
    if (span_is_among(first, "% byte hz cycle inst sector block warp thread register request"))
        return first.bytes[0] == to_lower(first.bytes[0]);
    Text plain = {0};
    const double factor = append_plain(&plain, first);
    text_done(&plain);
    return factor > 1 || nanoseconds_in(first) > 0;
}

Value scaling_apply(const Scaling *scaling, Value value)
{
    if (scaling->factor == 1 || !value_is_number(value)) return value;
    if (value.tag == VALUE_INTEGER) return value_multiply(value, value_real(scaling->factor));
    /* 4.83 thousand is 4,830, although the nearest double to 4.83 is not quite a thousandth of that. */
    const double product = value.real * scaling->factor;
    const double whole = round(product);
    return value_real(fabs(product - whole) <= 2 * DBL_EPSILON * fabs(product) ? whole : product);
}

Value scaling_to_nanoseconds(const Scaling *scaling, Value value)
{
    if (scaling->unit != UNIT_NANOSECONDS) return value_missing();
    value = scaling_apply(scaling, value);
    if (value.tag == VALUE_REAL) value = value_real(round(value.real));
    return value.tag == VALUE_INTEGER && value.integer >= 0 && integer_fits_64(value.integer)
               ? value
               : value_missing();
}
