/* A line of perf stat's text: [time] [place [cpus]] count [unit] event [cgroup] [# metric] [( +- N% )] [(N%)]
 */
#include "perf_line.h"

#include <countertop/base/memory.h>
#include <countertop/base/number.h>

enum {
    COUNT_WIDTH = 18, /* in which perf right-aligns a count */
    LONGEST_COUNT = 48,
    WIDEST_UNIT_GAP = 1, /* a count without a unit is followed by more spaces */
};

static bool take_mark(Span *rest)
{
    static const char *const marks[] = {",", ".", "'", "\u00A0", "\u202F", "\u2019", "\xA0"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (perf_take(rest, span_of(marks[i]))) return true;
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
    if (perf_take(&after, span_of("-"))) plain[length++] = '-';
    Span group;
    if (!perf_take_digits(&after, &group)) return false;
    size_t groups = 0;
    for (Span next = after;; after = next) {
        if (length + group.length > LONGEST_COUNT) return false;
        memcpy(plain + length, group.bytes, group.length);
        length += group.length;
        groups++;
        Span more;
        const bool is_spaced = perf_take(&next, span_of(" "));
        if (!(is_spaced || take_mark(&next)) || !perf_take_digits(&next, &more) ||
            (is_spaced && more.length != 3))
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
        Span count = span_trim(after);
        if (!take_count(&count, &(Value){0})) continue;
        *reading = named;
        *rest = after;
        return;
    }
}

/* Text that was pasted from a web page has no-break spaces. */
static void take_spaces(Span *rest)
{
    while (perf_take(rest, span_of(" ")) || perf_take(rest, span_of("\t")) ||
           perf_take(rest, span_of("\u00A0")))
        continue;
}

static void read_percentages(Span remarks, PerfReading *reading)
{
    Span part;
    span_next_part(&remarks, '(', &part);
    while (span_next_part(&remarks, '(', &part)) {
        take_spaces(&part);
        Value *target = perf_take(&part, span_of("+-")) ? &reading->stddev : &reading->counted;
        take_spaces(&part);
        Value percent;
        if (perf_take_decimal(&part, &percent) && perf_take(&part, span_of("%"))) *target = percent;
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
    read_percentages(rest, reading);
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

/* perf repeats the time and the place, with its number of CPUs. */
static bool is_only_place(Span text)
{
    PerfReading named = {0};
    take_time(&text, &named);
    text = span_trim(text);
    if (text.length == 0 || perf_name_place(text, &named)) return true;
    Span word;
    if (!span_next_word(&text, &word) || !perf_name_place(word, &named)) return false;
    text = span_trim(text);
    return perf_take_digits(&text, &word) && text.length == 0;
}

bool perf_parse_continuation(Span line, PerfReading *reading)
{
    *reading = (PerfReading){0};
    const char *metric = memmem(line.bytes, line.length, " #", strlen(" #"));
    if (!metric || !is_only_place(span_between(line.bytes, metric))) return false;
    read_percentages(span_between(metric, line.bytes + line.length), reading);
    return true;
}

bool perf_parse_seconds(Span line, Value *seconds, Value *error, Span *what)
{
    Span rest = span_trim(line);
    if (!perf_take_decimal(&rest, seconds)) return false;
    rest = span_trim(rest);
    *error = value_missing();
    if (perf_take(&rest, span_of("+-"))) {
        rest = span_trim(rest);
        if (!perf_take_decimal(&rest, error)) return false;
    }
    rest = span_trim(rest);
    if (!perf_take(&rest, span_of("seconds"))) return false;
    *what = span_trim(rest);
    return true;
}
