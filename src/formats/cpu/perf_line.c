/* What the forms of a line share, and the form of -j. */
#include "perf_line.h"

#include <countertop/base/memory.h>
#include <countertop/base/number.h>

enum { TIME_DECIMALS = 9, MOST_TIME_DIGITS = 9, NANOSECONDS_PER_SECOND = 1000000000 };

bool perf_take(Span *rest, Span wanted)
{
    if (rest->length < wanted.length || memcmp(rest->bytes, wanted.bytes, wanted.length) != 0) return false;
    *rest = span_after(*rest, wanted.length);
    return true;
}

bool perf_take_digits(Span *rest, Span *digits)
{
    *digits = (Span){rest->bytes, 0};
    while (digits->length < rest->length && is_digit(rest->bytes[digits->length])) digits->length++;
    *rest = span_after(*rest, digits->length);
    return digits->length > 0;
}

bool perf_take_decimal(Span *rest, Value *value)
{
    Span whole = *rest;
    Span digits;
    perf_take(&whole, span_of("-"));
    if (!perf_take_digits(&whole, &digits)) return false;
    Span fraction = whole;
    const bool has_comma = perf_take(&fraction, span_of(","));
    const bool has_fraction =
        (has_comma || perf_take(&fraction, span_of("."))) && perf_take_digits(&fraction, &digits);
    const Span after = has_fraction ? fraction : whole;
    if (!number_parse(span_between(rest->bytes, after.bytes), has_comma ? DECIMAL_COMMA : DECIMAL_POINT,
                      value))
        return false;
    *rest = after;
    return true;
}

bool perf_take_missing(Span *rest)
{
    return perf_take(rest, span_of("<not counted>")) || perf_take(rest, span_of("<not supported>"));
}

bool perf_take_time(Span *rest, Value *time_ns)
{
    Span after = *rest;
    Span seconds;
    Span fraction;
    if (!perf_take_digits(&after, &seconds) || seconds.length > MOST_TIME_DIGITS ||
        !perf_take(&after, span_of(".")) || !perf_take_digits(&after, &fraction) ||
        fraction.length != TIME_DECIMALS)
        return false;
    *time_ns = value_integer(number_parse_whole(seconds, DECIMAL_POINT).integer * NANOSECONDS_PER_SECOND +
                             number_parse_whole(fraction, DECIMAL_POINT).integer);
    *rest = after;
    return true;
}

bool perf_has_usual_unit(const PerfReading *reading)
{
    return reading->unit.length == 0 || span_is_among(reading->unit, "msec ns Joules MiB Bytes");
}

/* In a pattern, # stands for digits. */
static bool matches(Span word, const char *pattern)
{
    for (Span digits; *pattern; pattern++)
        if (*pattern == '#' ? !perf_take_digits(&word, &digits) : !perf_take(&word, (Span){pattern, 1}))
            return false;
    return word.length == 0;
}

static bool names_thread(Span word)
{
    const char *dash = word.length > 0 ? memrchr(word.bytes, '-', word.length) : NULL;
    return dash && dash > word.bytes && matches(span_between(dash, word.bytes + word.length), "-#");
}

bool perf_names_pmu(Span word)
{
    return span_starts_with(word, "[") && span_ends_with(word, "]");
}

bool perf_name_place(Span word, PerfReading *reading)
{
    static const struct {
        const char *pattern;
        PerfScope scope;
    } places[] = {{"CPU#", PERF_CPU},           {"S#-D#-C#", PERF_CORE},
                  {"S#-C#", PERF_CORE},         {"S#-D#-L#-ID#", PERF_CACHE},
                  {"S#-D#-CLS#", PERF_CLUSTER}, {"S#-D#", PERF_DIE},
                  {"S#", PERF_SOCKET},          {"N#", PERF_NODE}};
    PerfScope scope = names_thread(word) ? PERF_THREAD : PERF_ALL;
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (matches(word, places[i].pattern)) scope = places[i].scope;
    if (scope == PERF_ALL) return false;
    reading->scope = scope;
    reading->place = scope == PERF_CPU ? span_after(word, strlen("CPU")) : word;
    return true;
}

/* The lines of -j only resemble JSON: perf escapes nothing, writes numbers in the user's locale, and in some
 * versions leaves a comma before the brace. A JSON parser would refuse them. */
static Span member(Span line, const char *quoted_key)
{
    const Span none = {line.bytes, 0};
    const char *key = memmem(line.bytes, line.length, quoted_key, strlen(quoted_key));
    if (!key) return none;
    Span rest = span_trim(span_between(key + strlen(quoted_key), line.bytes + line.length));
    if (!perf_take(&rest, span_of(":"))) return none;
    rest = span_trim(rest);
    if (!perf_take(&rest, span_of("\""))) return rest;
    const char *end = memchr(rest.bytes, '"', rest.length);
    return end ? span_between(rest.bytes, end) : none;
}

static Value number_member(Span line, const char *quoted_key)
{
    Span text = member(line, quoted_key);
    Value value = value_missing();
    perf_take_decimal(&text, &value);
    return value;
}

bool perf_parse_json(Span line, PerfReading *reading)
{
    static const char *const keys[PERF_SCOPE_COUNT] = {
        [PERF_CPU] = "\"cpu\"",         [PERF_CORE] = "\"core\"",    [PERF_CACHE] = "\"cache\"",
        [PERF_CLUSTER] = "\"cluster\"", [PERF_DIE] = "\"die\"",      [PERF_SOCKET] = "\"socket\"",
        [PERF_NODE] = "\"node\"",       [PERF_THREAD] = "\"thread\""};
    Span count = member(line, "\"counter-value\"");
    if (count.length == 0) return false;
    *reading = (PerfReading){.cgroup = member(line, "\"cgroup\""),
                             .unit = member(line, "\"unit\""),
                             .event = member(line, "\"event\""),
                             .counted = number_member(line, "\"pcnt-running\""),
                             .stddev = number_member(line, "\"variance\"")};
    const Value seconds = number_member(line, "\"interval\"");
    if (value_is_number(seconds)) {
        if (value_to_real(seconds) < 0 || value_to_real(seconds) >= 1e9) return false;
        reading->time_ns = value_integer((Integer)(value_to_real(seconds) * 1e9 + 0.5));
    }
    for (PerfScope scope = PERF_CPU; scope < PERF_SCOPE_COUNT; scope++) {
        Span place = member(line, keys[scope]);
        if (scope == PERF_CPU) perf_take_digits(&(Span){place.bytes, place.length}, &place);
        if (place.length == 0) continue;
        reading->scope = scope;
        reading->place = place;
    }
    return (perf_take_missing(&count) || perf_take_decimal(&count, &reading->count)) && count.length == 0 &&
           reading->event.length > 0 && value_is_number(reading->counted);
}
