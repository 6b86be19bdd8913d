#include "perf_line.h"

#include <countertop/base/memory.h>
#include <countertop/base/number.h>

#include <math.h>

enum { TIME_DECIMALS = 9, MOST_TIME_DIGITS = 9, NANOSECONDS_PER_SECOND = 1000000000 };

bool perf_take_decimal(Span *rest, Value *value)
{
    Span whole = *rest;
    Span digits;
    take_text(&whole, span_of("-"));
    if (!take_digits(&whole, &digits)) return false;
    Span fraction = whole;
    const bool has_comma = take_text(&fraction, span_of(","));
    const bool has_fraction =
        (has_comma || take_text(&fraction, span_of("."))) && take_digits(&fraction, &digits);
    const Span after = has_fraction ? fraction : whole;
    if (!number_parse(span_between(rest->bytes, after.bytes), has_comma ? DECIMAL_COMMA : DECIMAL_POINT,
                      value))
        return false;
    *rest = after;
    return true;
}

/* <not counted> or <not supported>. */
static bool perf_take_missing(Span *rest)
{
    return take_text(rest, span_of("<not counted>")) || take_text(rest, span_of("<not supported>"));
}

bool perf_take_time(Span *rest, Value *time_ns)
{
    Span after = *rest;
    Span seconds;
    Span fraction;
    if (!take_digits(&after, &seconds) || seconds.length > MOST_TIME_DIGITS ||
        !take_text(&after, span_of(".")) || !take_digits(&after, &fraction) ||
        fraction.length != TIME_DECIMALS)
        return false;
    *time_ns = value_integer(number_parse_whole(seconds, DECIMAL_POINT).integer * NANOSECONDS_PER_SECOND +
                             number_parse_whole(fraction, DECIMAL_POINT).integer);
    *rest = after;
    return true;
}

bool perf_has_usual_unit(const PerfReading *reading)
{
    return reading->unit.length == 0 ||
           span_is_among(reading->unit, "msec ns us Joules MiB MB Bytes Watts mWatts MHz 'C W J V A rpm");
}

/* In a pattern, # stands for digits. */
static bool matches(Span word, const char *pattern)
{
    for (Span digits; *pattern; pattern++)
        if (*pattern == '#' ? !take_digits(&word, &digits) : !take_text(&word, (Span){pattern, 1}))
            return false;
    return word.length == 0;
}

static bool names_thread(Span word)
{
    const char *dash = word.length > 0 ? memrchr(word.bytes, '-', word.length) : NULL;
    return dash && dash > word.bytes && matches(span_between(dash, word.bytes + word.length), "-#");
}

/* "[uncore_imc_0]", which --no-merge writes after an event's name. */
static bool perf_names_pmu(Span word)
{
    return span_starts_with(word, "[") && span_ends_with(word, "]");
}

/* Sets the scope and the place, if the word names one. */
static bool perf_name_place(Span word, PerfReading *reading)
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
Span perf_json_member(Span line, const char *quoted_key)
{
    const Span none = {line.bytes, 0};
    const char *key = memmem(line.bytes, line.length, quoted_key, strlen(quoted_key));
    if (!key) return none;
    Span rest = span_trim(span_between(key + strlen(quoted_key), line.bytes + line.length));
    if (!take_text(&rest, span_of(":"))) return none;
    rest = span_trim(rest);
    if (!take_text(&rest, span_of("\""))) return rest;
    const char *end = memchr(rest.bytes, '"', rest.length);
    return end ? span_between(rest.bytes, end) : none;
}

static Value number_member(Span line, const char *quoted_key)
{
    Span text = perf_json_member(line, quoted_key);
    Value value = value_missing();
    perf_take_decimal(&text, &value);
    return value;
}

bool perf_read_json_lead(Span line, PerfReading *reading)
{
    static const char *const keys[PERF_SCOPE_COUNT] = {
        [PERF_CPU] = "\"cpu\"",         [PERF_CORE] = "\"core\"",     [PERF_CACHE] = "\"cache\"",
        [PERF_CLUSTER] = "\"cluster\"", [PERF_DIE] = "\"die\"",       [PERF_SOCKET] = "\"socket\"",
        [PERF_NODE] = "\"node\"",       [PERF_THREAD] = "\"thread\"", [PERF_PORT] = "\"port\""};
    reading->cgroup = perf_json_member(line, "\"cgroup\"");
    const Value seconds = number_member(line, "\"interval\"");
    if (value_is_number(seconds)) {
        if (value_to_real(seconds) < 0 || value_to_real(seconds) >= 1e9) return false;
        reading->time_ns = value_integer((Integer)(value_to_real(seconds) * 1e9 + 0.5));
    }
    for (PerfScope scope = PERF_CPU; scope < PERF_SCOPE_COUNT; scope++) {
        Span place = perf_json_member(line, keys[scope]);
        if (scope == PERF_CPU) take_digits(&(Span){place.bytes, place.length}, &place);
        if (place.length == 0) continue;
        reading->scope = scope;
        reading->place = place;
    }
    return true;
}

bool perf_parse_json(Span line, PerfReading *reading)
{
    Span count = perf_json_member(line, "\"counter-value\"");
    if (count.length == 0) return false;
    *reading = (PerfReading){.unit = perf_json_member(line, "\"unit\""),
                             .event = perf_json_member(line, "\"event\""),
                             .counted = number_member(line, "\"pcnt-running\""),
                             .stddev = number_member(line, "\"variance\"")};
    return perf_read_json_lead(line, reading) &&
           (perf_take_missing(&count) || perf_take_decimal(&count, &reading->count)) && count.length == 0 &&
           reading->event.length > 0 && value_is_number(reading->counted);
}

/* A line of perf stat's text: [time] [place [cpus]] count [unit] event [cgroup] [# metric] [( +- N% )] [(N%)]
 */

enum {
    COUNT_WIDTH = 18, /* in which perf right-aligns a count */
    LONGEST_COUNT = 48,
    WIDEST_UNIT_GAP = 1, /* a count without a unit is followed by more spaces */
};

static bool take_mark(Span *rest)
{
    static const char *const marks[] = {",", ".", "'", "\u00A0", "\u202F", "\u2019", "\xA0"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (take_text(rest, span_of(marks[i]))) return true;
    return false;
}

/* perf writes no decimals, two, or in old versions six, and locales end on a group of three or four digits.
 * So the last group tells a decimal mark from a grouping one, whatever the locale. */
static bool take_count(Span *rest, Value *count)
{
    if (perf_take_missing(rest)) return true;
    char plain[LONGEST_COUNT + 1];
    Span after = *rest;
    size_t length = 0;
    if (take_text(&after, span_of("-"))) plain[length++] = '-';
    Span group;
    if (!take_digits(&after, &group)) return false;
    size_t groups = 0;
    for (Span next = after;; after = next) {
        if (length + group.length > LONGEST_COUNT) return false;
        memcpy(plain + length, group.bytes, group.length);
        length += group.length;
        groups++;
        Span more;
        const bool is_spaced = take_text(&next, span_of(" "));
        if (!(is_spaced || take_mark(&next)) || !take_digits(&next, &more) || (is_spaced && more.length != 3))
            break;
        group = more;
    }
    if (groups > 1 && group.length != 3 && group.length != 4) {
        if ((group.length != 2 && group.length != 6) || !strchr(".,", group.bytes[-1])) return false;
        plain[length - group.length] = '.';
        memcpy(plain + length++ - group.length + 1, group.bytes, group.length);
    }
    *rest = after;
    return number_parse((Span){plain, length}, DECIMAL_POINT, count);
}

/* The program's own output may lack a line end, and so stand before the time. */
static void take_time(Span *rest, PerfReading *reading)
{
    Span words = *rest;
    for (Span word; span_next_word(&words, &word);) {
        Value time;
        if (!perf_take_time(&word, &time) || word.length > 0) continue;
        reading->time_ns = time;
        *rest = words;
        return;
    }
}

static bool begins_with_count(Span text)
{
    text = span_trim(text);
    return take_count(&text, &(Value){0});
}

/* A thread's name may have spaces. */
static void take_place(Span *rest, PerfReading *reading)
{
    const char *start = span_trim(*rest).bytes;
    Span words = *rest;
    for (Span word; span_next_word(&words, &word) && word.bytes[0] != '#';) {
        PerfReading named = *reading;
        if (!perf_name_place(span_between(start, word.bytes + word.length), &named)) continue;
        Span after = words;
        if (perf_scope_has_size(named.scope)) span_next_word(&after, &word);
        /* An event with the term percore is counted by core, and has no number of CPUs. */
        if (named.scope == PERF_CORE && !begins_with_count(after)) after = words;
        if (!begins_with_count(after)) continue;
        *reading = named;
        *rest = after;
        return;
    }
}

/* Text that was pasted from a web page has no-break spaces. */
static void take_spaces(Span *rest)
{
    while (take_text(rest, span_of(" ")) || take_text(rest, span_of("\t")) ||
           take_text(rest, span_of("\u00A0")))
        continue;
}

void perf_read_percentages(Span remarks, PerfReading *reading)
{
    Span part;
    span_next_part(&remarks, '(', &part);
    while (span_next_part(&remarks, '(', &part)) {
        take_spaces(&part);
        Value *target = take_text(&part, span_of("+-")) ? &reading->stddev : &reading->counted;
        take_spaces(&part);
        Value percent;
        if (perf_take_decimal(&part, &percent) && take_text(&part, span_of("%"))) *target = percent;
    }
}

static bool parse_names(Span rest, PerfReading *reading)
{
    const char *count_end = rest.bytes;
    Span names[3] = {{0}};
    size_t count = 0;
    Span word = {0};
    for (Span after = rest; span_next_word(&after, &word) && !strchr("#(", word.bytes[0]); rest = after) {
        if (count > 0 && perf_names_pmu(word))
            names[count - 1] = span_between(names[count - 1].bytes, word.bytes + word.length);
        else if (count < COUNT_OF(names))
            names[count++] = word;
        else
            return false;
    }
    if (count == 0 || names[0].bytes == count_end || is_digit(names[0].bytes[0])) return false;
    const bool has_unit = count == 3 || (count == 2 && names[0].bytes - count_end <= WIDEST_UNIT_GAP);
    if (has_unit) reading->unit = names[0];
    reading->event = names[has_unit];
    reading->cgroup = names[has_unit + 1];
    if (span_is(word, "(msec)")) reading->unit = (Span){word.bytes + 1, word.length - 2};
    reading->counted = value_integer(100);
    perf_read_percentages(rest, reading);
    return true;
}

bool perf_parse_text(Span line, PerfReading *reading)
{
    *reading = (PerfReading){0};
    Span rest = line;
    take_time(&rest, reading);
    take_place(&rest, reading);
    const char *field = rest.bytes;
    rest = span_trim(rest);
    if (!take_count(&rest, &reading->count)) return false;
    reading->is_aligned = rest.bytes - field >= COUNT_WIDTH;
    return parse_names(rest, reading);
}

void perf_take_text_lead(Span *rest, PerfReading *reading)
{
    Span words = *rest;
    Span word;
    Value time_ns;
    if (span_next_word(&words, &word) && perf_take_time(&word, &time_ns) && word.length == 0) {
        reading->time_ns = time_ns;
        *rest = words;
    }
    words = span_trim(*rest);
    const char *start = words.bytes;
    if (perf_take_decimal(&(Span){words.bytes, words.length}, &(Value){0})) return;
    while (span_next_word(&words, &word)) {
        if (!perf_name_place(span_between(start, word.bytes + word.length), reading)) continue;
        *rest = span_between(word.bytes + word.length, rest->bytes + rest->length);
        if (perf_scope_has_size(reading->scope) && span_next_word(&words, &word) && matches(word, "#"))
            *rest = span_between(word.bytes + word.length, rest->bytes + rest->length);
        return;
    }
}

bool perf_lists_one_repeat(Span line)
{
    Value seconds;
    line = span_trim(line);
    if (!perf_take_decimal(&line, &seconds) || !take_text(&line, span_of(" ("))) return false;
    take_text(&line, span_of("+"));
    return perf_take_decimal(&line, &seconds) && take_text(&line, span_of(") #"));
}

bool perf_parse_seconds(Span line, Value *seconds, Value *error, Span *what)
{
    Span rest = span_trim(line);
    if (!perf_take_decimal(&rest, seconds)) return false;
    rest = span_trim(rest);
    *error = value_missing();
    if (take_text(&rest, span_of("+-"))) {
        rest = span_trim(rest);
        if (!perf_take_decimal(&rest, error)) return false;
    }
    rest = span_trim(rest);
    if (!take_text(&rest, span_of("seconds"))) return false;
    *what = span_trim(rest);
    return true;
}

/* A line of perf stat -x: [time] [place [cpus]] count unit event [cgroup] [stddev%] runtime percent ...
 *
 * Nothing is quoted, so the separator may also lie within an event's name or be the decimal mark. The line is
 * therefore read by its grammar, and not split. Its fixed decimals tell it from other text; a spreadsheet
 * drops those, and then the rest of the line must be exactly perf's. */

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
    while (take_text(&rest, separator)) continue;
    return has_metric == (unit.length > 0 && !is_digit(unit.bytes[0])) && span_trim(rest).length == 0;
}

/* What follows the event and its cgroup. perf gives the share of time two decimals. */
static bool parse_tail(Span rest, Span separator, PerfReading *reading)
{
    Span after = rest;
    Value stddev = value_missing();
    if (perf_take_decimal(&after, &stddev) && take_text(&after, span_of("%")) && take_text(&after, separator))
        rest = after;
    else
        stddev = value_missing();
    reading->stddev = stddev;
    if (reading->is_resaved) return parse_resaved_share(rest, separator, &reading->counted);
    Span runtime;
    if (!take_digits(&rest, &runtime) || !take_text(&rest, separator)) return false;
    const char *share = rest.bytes;
    if (!perf_take_decimal(&rest, &reading->counted) || rest.bytes - share < 4 || is_digit(rest.bytes[-3]) ||
        !is_digit(rest.bytes[-2]))
        return false;
    return span_trim(rest).length == 0 || take_text(&rest, separator);
}

/* A separator between slashes, or one that event names have anyway, is part of the name. */
static void split_cgroup(Span separator, PerfReading *reading)
{
    if (separator.length == 1 && strchr(":-_./", separator.bytes[0])) return;
    bool in_slashes = false;
    for (size_t i = 0; i < reading->event.length; i++) {
        Span rest = span_after(reading->event, i);
        in_slashes ^= rest.bytes[0] == '/';
        if (in_slashes || !take_text(&rest, separator)) continue;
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

static bool take_count_field(Span *rest, Span separator, PerfReading *reading)
{
    reading->count = value_missing();
    if (perf_take_missing(rest)) return take_text(rest, separator);
    return reading->is_resaved ? take_number_cell(rest, separator, &reading->count)
                               : perf_take_decimal(rest, &reading->count) && take_text(rest, separator);
}

static bool parse_from_count(Span rest, Span separator, PerfReading *reading)
{
    const char *count = rest.bytes;
    if (!take_count_field(&rest, separator, reading) || !take_field(&rest, separator, &reading->unit) ||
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
        if (line.bytes[i - 1] == ' ' && perf_take_time(&after, &(Value){0}) && take_text(&after, separator))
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
        if ((!perf_scope_has_size(reading->scope) || take_number_cell(&after, separator, &(Value){0})) &&
            parse_from_count(after, separator, reading))
            return true;
        if (reading->scope == PERF_CORE && parse_from_count(rest, separator, reading)) return true;
    }
    return false;
}

static Span after_time(Span line, Span separator, PerfReading *reading)
{
    const Span rest = from_time(line, separator);
    Span after = rest;
    const bool is_summary = take_text(&after, span_of("summary"));
    Value time_ns = value_missing();
    if (!(is_summary || perf_take_time(&after, &time_ns)) || !take_text(&after, separator)) return rest;
    reading->time_ns = time_ns;
    reading->is_summary = is_summary;
    return after;
}

void perf_take_separated_lead(Span *rest, Span separator, PerfReading *reading)
{
    const Span timed = after_time(*rest, separator, reading);
    if (reading->is_summary || value_is_number(reading->time_ns)) *rest = timed;
    Span after = *rest;
    Span field;
    if (!take_field(&after, separator, &field) || !perf_name_place(span_trim(field), reading)) return;
    *rest = after;
    if (perf_scope_has_size(reading->scope) && take_field(&after, separator, &field) && matches(field, "#"))
        *rest = after;
}

static bool parse_line(Span line, Span separator, bool is_resaved, PerfReading *reading)
{
    *reading = (PerfReading){.is_resaved = is_resaved};
    return parse_from_place(after_time(line, separator, reading), separator, reading);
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
