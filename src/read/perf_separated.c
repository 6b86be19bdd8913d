/* A line of perf stat -x: [time] [place [cpus]] count unit event [cgroup] [stddev%] runtime percent ...
 *
 * Nothing is quoted, so the separator may also lie within an event's name or be the decimal mark. The line is
 * therefore read by its grammar, and not split. */
#include "perf_line.h"

enum { LONGEST_SEPARATOR = 8, MOST_SEPARATORS_TRIED = 8, LONGEST_LINE = 4096 };

static bool take_field(Span *rest, Span separator, Span *field)
{
    const char *end = memmem(rest->bytes, rest->length, separator.bytes, separator.length);
    if (!end) return false;
    *field = span_between(rest->bytes, end);
    *rest = span_after(*rest, field->length + separator.length);
    return true;
}

/* What follows the event and its cgroup. The share of time always has two decimals. */
static bool parse_tail(Span rest, Span separator, PerfReading *reading)
{
    Span after = rest;
    Value stddev = value_missing();
    if (perf_take_decimal(&after, &stddev) && perf_take(&after, span_of("%")) && perf_take(&after, separator))
        rest = after;
    else
        stddev = value_missing();
    Span runtime;
    if (!perf_take_digits(&rest, &runtime) || !perf_take(&rest, separator)) return false;
    const char *share = rest.bytes;
    if (!perf_take_decimal(&rest, &reading->counted) || rest.bytes - share < 4 || is_digit(rest.bytes[-3]) ||
        !is_digit(rest.bytes[-2]))
        return false;
    reading->stddev = stddev;
    return span_trim(rest).length == 0 || perf_take(&rest, separator);
}

/* A separator between slashes, or one that event names have anyway, is part of the name. */
static void split_cgroup(Span separator, PerfReading *reading)
{
    if (separator.length == 1 && strchr(":-_./", separator.bytes[0])) return;
    bool in_slashes = false;
    for (size_t i = 0; i < reading->event.length; i++) {
        Span rest = span_after(reading->event, i);
        in_slashes ^= rest.bytes[0] == '/';
        if (in_slashes || !perf_take(&rest, separator)) continue;
        reading->cgroup = rest;
        reading->event.length = i;
    }
}

static bool parse_from_count(Span rest, Span separator, PerfReading *reading)
{
    reading->count = value_missing();
    if (!(perf_take_missing(&rest) || perf_take_decimal(&rest, &reading->count)) ||
        !perf_take(&rest, separator) || !take_field(&rest, separator, &reading->unit) ||
        (reading->unit.length > 0 && !is_letter(reading->unit.bytes[0]) && reading->unit.bytes[0] != '\''))
        return false;
    const char *start = rest.bytes;
    bool has_letter = false;
    for (Span field; take_field(&rest, separator, &field);) {
        for (size_t i = 0; i < field.length; i++) has_letter |= is_letter(field.bytes[i]);
        if (!has_letter) return false;
        if (!parse_tail(rest, separator, reading)) continue;
        reading->event = span_between(start, field.bytes + field.length);
        split_cgroup(separator, reading);
        return true;
    }
    return false;
}

/* The program's own output may lack a line end, and so stand before the padded time. */
static Span from_time(Span line, Span separator)
{
    for (size_t i = 1; i < line.length; i++) {
        Span after = span_after(line, i);
        if (line.bytes[i - 1] == ' ' && perf_take_time(&after, &(Value){0}) && perf_take(&after, separator))
            return span_after(line, i);
    }
    return span_between(span_trim(line).bytes, line.bytes + line.length);
}

bool perf_parse_separated(Span line, Span separator, PerfReading *reading)
{
    *reading = (PerfReading){0};
    if (line.length > LONGEST_LINE) return false;
    Span rest = from_time(line, separator);
    Span after = rest;
    const bool is_summary = perf_take(&after, span_of("summary"));
    if ((is_summary || perf_take_time(&after, &reading->time_ns)) && perf_take(&after, separator)) {
        reading->is_summary = is_summary;
        rest = after;
    }
    if (parse_from_count(rest, separator, reading)) return true;
    const char *start = rest.bytes;
    for (Span field; take_field(&rest, separator, &field);) {
        if (!perf_name_place(span_between(start, field.bytes + field.length), reading)) continue;
        after = rest;
        if (perf_scope_has_size(reading->scope) &&
            !(perf_take_digits(&after, &field) && perf_take(&after, separator)))
            continue;
        if (parse_from_count(after, separator, reading)) return true;
    }
    return false;
}

/* It stands between the digits of the runtime and those of the share. */
Span perf_find_separator(Span line)
{
    Span tried[MOST_SEPARATORS_TRIED];
    size_t tried_count = 0;
    for (size_t start = 1; start < line.length && tried_count < MOST_SEPARATORS_TRIED; start++) {
        if (!is_digit(line.bytes[start - 1])) continue;
        size_t end = start;
        while (end < line.length && !is_digit(line.bytes[end]) && !is_letter(line.bytes[end])) end++;
        const Span separator = {line.bytes + start, end - start};
        if (end == start || end == line.length || !is_digit(line.bytes[end]) ||
            separator.length > LONGEST_SEPARATOR)
            continue;
        size_t earlier = 0;
        while (earlier < tried_count && !span_equals(tried[earlier], separator)) earlier++;
        if (earlier < tried_count) continue;
        tried[tried_count++] = separator;
        PerfReading reading;
        if (perf_parse_separated(line, separator, &reading)) return separator;
    }
    return (Span){line.bytes, 0};
}
