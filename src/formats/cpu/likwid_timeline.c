#include "likwid_timeline.h"

#include "likwid_line.h"
#include "scanning.h"

/* The fields that begin the line of an interval. */
enum { FIELD_GROUP, FIELD_NAMES, FIELD_THREADS, FIELD_SECONDS, FIELD_VALUES };
enum { LEAST_BARE_INTERVALS = 3 };

typedef ARRAY(Span) Spans;

static const Input *input_of(const LikwidTimeline *timeline)
{
    return timeline->rows->table.input;
}

/* Numbers are separated by bars, commas or spaces, by the version and the options. */
static bool next_field(Span *rest, Span *field)
{
    while (rest->length > 0 && strchr(" \t,;|", rest->bytes[0])) *rest = span_after(*rest, 1);
    *field = (Span){rest->bytes, 0};
    while (field->length < rest->length && !strchr(" \t,;|", rest->bytes[field->length])) field->length++;
    *rest = span_after(*rest, field->length);
    return field->length > 0;
}

static size_t count_fields(Span rest)
{
    size_t count = 0;
    for (Span field; next_field(&rest, &field);) count++;
    return count;
}

/* "# HWThreads: 0|1", or "# Cores" in older versions. */
static bool parse_threads(Span line, Span *prefix, Span *threads)
{
    const char *mark = memrchr(line.bytes, '#', line.length);
    if (!mark) return false;
    *prefix = span_trim(span_between(line.bytes, mark));
    *threads = span_between(mark + 1, line.bytes + line.length);
    Span field;
    if (!next_field(threads, &field) || !span_is_among(field, "HWThreads HWThreads: Cores Cores:"))
        return false;
    for (Span rest = *threads; next_field(&rest, &field);)
        if (!is_digit(field.bytes[0]) || !value_is_number(number_parse_whole(field, DECIMAL_POINT)))
            return false;
    return count_fields(*threads) > 0;
}

/* Reads the fields before the values. The seconds are missing if they are damaged. */
static bool take_lead(Span *rest, Value *lead)
{
    for (size_t i = 0; i < FIELD_VALUES; i++) {
        Span field;
        if (!next_field(rest, &field)) return false;
        if (!is_digit(field.bytes[0]) || !number_parse(field, DECIMAL_POINT, &lead[i]) ||
            value_to_real(lead[i]) > 1e9)
            lead[i] = value_missing();
        if (i != FIELD_SECONDS && (lead[i].tag != VALUE_INTEGER || lead[i].integer < 1)) return false;
    }
    return true;
}

static bool has_all_values(Span values, const Value *lead)
{
    return (Integer)count_fields(values) == lead[FIELD_NAMES].integer * lead[FIELD_THREADS].integer;
}

bool likwid_timeline_is_in(Span text)
{
    size_t thread_count = 0;
    Span prefix = span_of("");
    for (Span line; span_next_line(&text, &line);) {
        likwid_take_label(&line);
        line = span_trim(line);
        Span before;
        Span threads;
        Value lead[FIELD_VALUES];
        if (parse_threads(line, &before, &threads)) {
            prefix = before;
            thread_count = count_fields(threads);
        } else if (thread_count > 0 && take_text(&line, prefix) && take_lead(&line, lead) &&
                   lead[FIELD_THREADS].integer == (Integer)thread_count && has_all_values(line, lead)) {
            return true;
        }
    }
    return false;
}

/* A line of as many other fields would be the header of someone's table. */
bool likwid_timeline_lacks_headers(Span text)
{
    size_t intervals = 0;
    size_t fields_above = 0;
    Value seconds = value_integer(0);
    for (Span line; intervals < LEAST_BARE_INTERVALS && span_next_line(&text, &line);) {
        const size_t fields = count_fields(line);
        Value lead[FIELD_VALUES];
        if (take_lead(&line, lead) && has_all_values(line, lead)) {
            if (lead[FIELD_SECONDS].tag != VALUE_REAL || value_compare(lead[FIELD_SECONDS], seconds) <= 0 ||
                (intervals == 0 && (lead[FIELD_GROUP].integer != 1 || fields == fields_above)))
                return false;
            seconds = lead[FIELD_SECONDS];
            intervals++;
        }
        if (fields > 0) fields_above = fields;
    }
    return intervals == LEAST_BARE_INTERVALS;
}

static void drop_groups(LikwidTimeline *timeline)
{
    for (size_t i = 0; i < timeline->groups.count; i++) free(timeline->groups.items[i].names.items);
    timeline->groups.count = 0;
}

void likwid_timeline_done(LikwidTimeline *timeline)
{
    drop_groups(timeline);
    free(timeline->groups.items);
    free(timeline->places.items);
    likwid_lines_done(&timeline->lines);
}

static void take_threads(LikwidTimeline *timeline, Span prefix, Span threads)
{
    drop_groups(timeline);
    timeline->prefix = strings_intern_repaired(input_of(timeline)->engine->strings, prefix);
    timeline->places.count = 0;
    for (Span field; next_field(&threads, &field);)
        ARRAY_PUSH(&timeline->places,
                   (LikwidPlace){.rank = timeline->rank, .thread = number_parse_whole(field, DECIMAL_POINT)});
    timeline->awaits_groups = true;
}

/* "GID|MetricsCount|CpuCount|Total runtime [s]|NAME|…". Before version 4.3 it has only the names. */
static void take_group(LikwidTimeline *timeline, Span header)
{
    static const char last_lead[] = "Total runtime [s]";
    TimelineGroup group = {.separator = '|', .has_events = !span_contains(header, LIKWID_RUNTIME)};
    const char *lead = memmem(header.bytes, header.length, last_lead, strlen(last_lead));
    if (lead && span_starts_with(header, "GID")) {
        group.separator = header.bytes[strlen("GID")];
        group.has_events = span_starts_with(span_after(header, strlen("GID ")), "EventCount");
        header = span_between(lead + strlen(last_lead), header.bytes + header.length);
    }
    group.header = strings_intern_repaired(input_of(timeline)->engine->strings, header);
    ARRAY_PUSH(&timeline->groups, group);
}

/* With -o and without -O, spaces stand between the names of metrics and also within them. A name ends with
 * its unit, or else with one of a few words. */
static void split_spaced_metrics(Span rest, Spans *names)
{
    const char *start = NULL;
    for (Span word; span_next_word(&rest, &word);) {
        if (!start) start = word.bytes;
        const Span after = span_trim(rest);
        const bool may_end = strchr("])", word.bytes[word.length - 1]) || span_ends_with(word, "/s") ||
                             span_is_among(word, "CPI IPC rate ratio intensity ops");
        if (after.length > 0 && (!may_end || strchr("[(", after.bytes[0]))) continue;
        ARRAY_PUSH(names, span_between(start, word.bytes + word.length));
        start = NULL;
    }
}

/* `count` is how many names the group's lines have values for. */
static void find_names(const LikwidTimeline *timeline, TimelineGroup *group, size_t count, uint64_t line)
{
    const Input *input = input_of(timeline);
    Spans names = {0};
    Span rest = span_of(group->header);
    if (group->separator == ' ' && !group->has_events)
        split_spaced_metrics(rest, &names);
    else
        for (Span name; span_next_part(&rest, group->separator, &name);)
            if (span_trim(name).length > 0) ARRAY_PUSH(&names, span_trim(name));
    if (timeline->lacks_headers)
        notices_add(input->notices, input->path, 0,
                    "the columns are numbered: likwid printed their names to standard output, so put those "
                    "lines above these");
    else if (names.count != count)
        notices_add(input->notices, input->path, line,
                    "the header does not show where each of the %zu names ends, so the columns are numbered; "
                    "likwid-perfctr -O separates the names",
                    count);
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(&group->names, names.count == count
                                      ? strings_intern(input->engine->strings, names.items[i])
                                      : strings_printf(input->engine->strings, "group%zu_value%zu",
                                                       (size_t)(group - timeline->groups.items) + 1, i + 1));
    free(names.items);
}

/* Why the values cannot be read; NULL if they are now the timeline's lines. */
static const char *parse_values(LikwidTimeline *timeline, const Value *lead, Span values, uint64_t line)
{
    if (!value_is_number(lead[FIELD_SECONDS])) return "its time is not a number";
    if (!has_all_values(values, lead)) return "it lacks the number of values that it announces";
    if (lead[FIELD_GROUP].integer > (Integer)timeline->groups.count)
        return "no header names its group's values";
    TimelineGroup *group = &timeline->groups.items[lead[FIELD_GROUP].integer - 1];
    const size_t count = (size_t)lead[FIELD_NAMES].integer;
    if (group->names.count == 0) find_names(timeline, group, count, line);
    if (group->names.count != count) return "its group's other lines have another number of values";
    LikwidLines *lines = &timeline->lines;
    lines->values.count = 0;
    for (Span field; next_field(&values, &field);) {
        Value value;
        if (!likwid_parse_value(field, DECIMAL_POINT, &value)) return "a value is not a number";
        ARRAY_PUSH(&lines->values, value);
    }
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(&lines->lines, (LikwidLine){group->names.items[i], NULL, line});
    return NULL;
}

static void take_interval(LikwidTimeline *timeline, const Value *lead, Span values, uint64_t line)
{
    LikwidBlock *block = &timeline->block;
    const bool is_first =
        timeline->awaits_groups || value_or_nan(lead[FIELD_SECONDS]) < value_or_nan(block->end_s);
    const size_t group = (size_t)lead[FIELD_GROUP].integer;
    timeline->awaits_groups = false;
    *block = (LikwidBlock){.group = strings_printf(input_of(timeline)->engine->strings, "Group %zu", group),
                           .number = block->number + 1,
                           .measurement = block->measurement + is_first,
                           .start_s = is_first ? value_integer(0) : block->end_s,
                           .end_s = lead[FIELD_SECONDS]};
    const char *fault = parse_values(timeline, lead, values, line);
    if (fault) {
        likwid_rows_leave_out(timeline->rows, line, fault);
        return;
    }
    likwid_rows_add(timeline->rows, block, timeline->places.items, timeline->places.count);
    likwid_rows_take(timeline->rows, block,
                     timeline->groups.items[group - 1].has_events ? LIKWID_EVENTS : LIKWID_METRICS,
                     &timeline->lines);
    likwid_rows_default_runtime(timeline->rows, block);
}

/* Stands in for the headers that the line would need. */
static bool take_bare_interval(LikwidTimeline *timeline, Span line, uint64_t number)
{
    Value lead[FIELD_VALUES];
    if (!take_lead(&line, lead)) return false;
    if (timeline->places.count == 0) {
        if (!has_all_values(line, lead)) return false;
        for (Integer i = 1; i <= lead[FIELD_THREADS].integer; i++)
            ARRAY_PUSH(&timeline->places,
                       (LikwidPlace){.rank = timeline->rank, .position = value_integer(i)});
        timeline->awaits_groups = true;
    }
    if (lead[FIELD_THREADS].integer != (Integer)timeline->places.count) return false;
    if (lead[FIELD_GROUP].integer == (Integer)timeline->groups.count + 1)
        ARRAY_PUSH(&timeline->groups, (TimelineGroup){"", '|'});
    take_interval(timeline, lead, line, number);
    return true;
}

bool likwid_timeline_take(LikwidTimeline *timeline, Span line, uint64_t number)
{
    line = span_trim(line);
    if (timeline->lacks_headers) return take_bare_interval(timeline, line, number);
    Span prefix;
    Span threads;
    if (parse_threads(line, &prefix, &threads)) {
        take_threads(timeline, prefix, threads);
        return true;
    }
    if (!timeline->prefix || !take_text(&line, span_of(timeline->prefix))) return false;
    line = span_trim(line);
    if (timeline->awaits_groups && take_text(&line, span_of("#"))) {
        take_group(timeline, span_trim(line));
        return true;
    }
    Value lead[FIELD_VALUES];
    if (!take_lead(&line, lead) || lead[FIELD_THREADS].integer != (Integer)timeline->places.count)
        return false;
    take_interval(timeline, lead, line, number);
    return true;
}
