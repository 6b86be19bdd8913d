/* A line of perf stat -x: [time] [place [cpus]] count unit event [cgroup] [stddev%] runtime percent ...
 *
 * Nothing is quoted, so the separator may also lie within an event's name or be the decimal mark. The line is
 * therefore read by its grammar, and not split. Its fixed decimals tell it from other text; a spreadsheet
 * drops those, and then the rest of the line must be exactly perf's. */
#include "perf_line.h"

#include <countertop/base/number.h>

#include <math.h>

enum { LONGEST_SEPARATOR = 8, MOST_SEPARATORS_TRIED = 8, LONGEST_LINE = 4096 };
enum { ALL_THE_TIME = 100, MOST_SECONDS = 1000000000 };

static bool take_field(Span *rest, Span separator, Span *field)
{
    const char *end = memmem(rest->bytes, rest->length, separator.bytes, separator.length);
    if (!end) return false;
    *field = span_between(rest->bytes, end);
    *rest = span_after(*rest, field->length + separator.length);
    return true;
}

/* Like take_field, but the line's end will do for the separator. */
static Span take_cell(Span *rest, Span separator)
{
    Span cell = *rest;
    if (!take_field(rest, separator, &cell)) *rest = span_after(*rest, rest->length);
    return span_trim(cell);
}

static bool take_number_cell(Span *rest, Span separator, Value *number)
{
    const Span cell = take_cell(rest, separator);
    return cell.length > 0 && is_digit(cell.bytes[0]) &&
           number_parse(cell, span_contains(cell, ",") ? DECIMAL_COMMA : DECIMAL_POINT, number);
}

/* After the share come a metric and its unit, or neither. Without those cells it may have been cut short. */
static bool parse_resaved_share(Span rest, Span separator, Value *share)
{
    Value runtime;
    if (!take_number_cell(&rest, separator, &runtime) || !take_number_cell(&rest, separator, share) ||
        value_to_real(*share) > ALL_THE_TIME || (rest.length == 0 && value_to_real(*share) < ALL_THE_TIME))
        return false;
    const bool has_metric = take_cell(&rest, separator).length > 0;
    const Span unit = take_cell(&rest, separator);
    while (perf_take(&rest, separator)) continue;
    return has_metric == (unit.length > 0 && !is_digit(unit.bytes[0])) && span_trim(rest).length == 0;
}

/* What follows the event and its cgroup. perf gives the share of time two decimals. */
static bool parse_tail(Span rest, Span separator, PerfReading *reading)
{
    Span after = rest;
    Value stddev = value_missing();
    if (perf_take_decimal(&after, &stddev) && perf_take(&after, span_of("%")) && perf_take(&after, separator))
        rest = after;
    else
        stddev = value_missing();
    reading->stddev = stddev;
    if (reading->is_resaved) return parse_resaved_share(rest, separator, &reading->counted);
    Span runtime;
    if (!perf_take_digits(&rest, &runtime) || !perf_take(&rest, separator)) return false;
    const char *share = rest.bytes;
    if (!perf_take_decimal(&rest, &reading->counted) || rest.bytes - share < 4 || is_digit(rest.bytes[-3]) ||
        !is_digit(rest.bytes[-2]))
        return false;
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
        Span word = rest;
        span_next_word(&(Span){rest.bytes, rest.length}, &word);
        if (perf_names_pmu(word)) continue;
        reading->cgroup = rest;
        reading->event.length = i;
    }
}

static bool has_letter(Span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (is_letter(text.bytes[i])) return true;
    return false;
}

static bool take_count(Span *rest, Span separator, PerfReading *reading)
{
    reading->count = value_missing();
    if (perf_take_missing(rest)) return perf_take(rest, separator);
    return reading->is_resaved ? take_number_cell(rest, separator, &reading->count)
                               : perf_take_decimal(rest, &reading->count) && perf_take(rest, separator);
}

static bool parse_from_count(Span rest, Span separator, PerfReading *reading)
{
    const char *count = rest.bytes;
    if (!take_count(&rest, separator, reading) || !take_field(&rest, separator, &reading->unit) ||
        (reading->unit.length > 0 && !is_letter(reading->unit.bytes[0]) && reading->unit.bytes[0] != '\''))
        return false;
    /* Without a unit, 3,400 is no fraction: a spreadsheet's index column stands before the count. */
    if (reading->unit.length == 0 && span_is(separator, ",") &&
        span_contains(span_between(count, reading->unit.bytes - separator.length), ","))
        return false;
    const char *start = rest.bytes;
    for (Span field; take_field(&rest, separator, &field);) {
        if (field.bytes == start && !has_letter(field)) return false;
        if (!parse_tail(rest, separator, reading)) continue;
        reading->event = span_trim(span_between(start, field.bytes + field.length));
        split_cgroup(separator, reading);
        /* A cgroup of digits is the runtime, in a line whose metric has passed for the share. */
        return reading->cgroup.length == 0 || !is_digit(reading->cgroup.bytes[0]) ||
               has_letter(reading->cgroup);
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

static bool parse_from_place(Span rest, Span separator, PerfReading *reading)
{
    if (parse_from_count(rest, separator, reading)) return true;
    const char *start = rest.bytes;
    for (Span field; take_field(&rest, separator, &field);) {
        if (!perf_name_place(span_between(start, field.bytes + field.length), reading)) continue;
        Span after = rest;
        if (perf_scope_has_size(reading->scope) && !take_number_cell(&after, separator, &(Value){0}))
            continue;
        if (parse_from_count(after, separator, reading)) return true;
    }
    return false;
}

static bool parse_line(Span line, Span separator, bool is_resaved, PerfReading *reading)
{
    *reading = (PerfReading){.is_resaved = is_resaved};
    Span rest = from_time(line, separator);
    Span after = rest;
    const bool is_summary = perf_take(&after, span_of("summary"));
    Value time_ns = value_missing();
    if ((is_summary || perf_take_time(&after, &time_ns)) && perf_take(&after, separator)) {
        reading->time_ns = time_ns;
        reading->is_summary = is_summary;
        rest = after;
    }
    return parse_from_place(rest, separator, reading);
}

/* Without its point, a time could be a spreadsheet's index column. */
static bool parse_with_short_time(Span line, Span separator, PerfReading *reading)
{
    Span rest = line;
    Value seconds;
    if (!take_number_cell(&rest, separator, &seconds) || value_to_real(seconds) >= MOST_SECONDS ||
        !span_contains(span_between(line.bytes, rest.bytes), "."))
        return false;
    *reading =
        (PerfReading){.time_ns = value_integer(llround(value_to_real(seconds) * 1e9)), .is_resaved = true};
    return parse_from_place(rest, separator, reading);
}

bool perf_parse_separated(Span line, Span separator, PerfReading *reading)
{
    if (line.length > LONGEST_LINE) return false;
    if (parse_line(line, separator, false, reading)) return true;
    return separator.length == 1 && strchr(",;\t", separator.bytes[0]) &&
           (parse_line(line, separator, true, reading) || parse_with_short_time(line, separator, reading)) &&
           perf_has_usual_unit(reading) && reading->cgroup.length == 0;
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
