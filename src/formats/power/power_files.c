/* In both of PAPI's files, "{" starts a comment, "#" an entry, and "##" the entry's codes. */
#include "power_files.h"

#include <countertop/base/number.h>
#include <countertop/model/catalog_text.h>

extern const char built_in_power5_events[];

/* A position in a file. To start, set `rest` and zero the other fields. */
typedef struct PowerLines {
    Span rest;
    Span line; /* trimmed; empty at the end */
    uint64_t number;
} PowerLines;

/* Passes over blank lines. False at the end. */
static bool next_line(PowerLines *lines)
{
    for (Span line; span_next_line(&lines->rest, &line);) {
        lines->number++;
        lines->line = span_trim(line);
        if (lines->line.length > 0) return true;
    }
    lines->line = span_of("");
    return false;
}

/* Passes over comments too. */
static bool next_content(PowerLines *lines)
{
    while (next_line(lines))
        if (!span_starts_with(lines->line, "{")) return true;
    return false;
}

/* Takes `mark` off the front of `span`, if it is there. */
static bool take_mark(Span *span, const char *mark)
{
    if (!span_starts_with(*span, mark)) return false;
    *span = span_between(span->bytes + strlen(mark), span->bytes + span->length);
    return true;
}

bool power_take_field(Span *rest, Span *field)
{
    if (!span_next_part(rest, ',', field)) return false;
    *field = span_trim(*field);
    return true;
}

bool power_parse_number(Span digits, unsigned base, uint32_t *number)
{
    uint64_t wide = 0;
    if (!number_parse_in_base(digits, base, &wide) || wide > UINT32_MAX) return false;
    *number = (uint32_t)wide;
    return true;
}

/* NULL for blank text. */
static const char *keep_text(StringPool *strings, Span text)
{
    return strings_intern_present(strings, span_trim(text));
}

/* The second field tells the files apart: a group has an event index there, and an event a flag. */
static PowerFile entry_kind(Span line)
{
    Span field;
    uint32_t number = 0;
    if (!take_mark(&line, "#") || !power_take_field(&line, &field) ||
        !power_parse_number(field, 10, &number) || !power_take_field(&line, &field))
        return POWER_NEITHER;
    return field.length == 1 && !is_digit(field.bytes[0]) ? POWER_EVENTS : POWER_GROUPS;
}

static PowerFile comment_kind(Span comment)
{
    if (span_contains(comment, "number of groups")) return POWER_GROUPS;
    return span_contains(comment, "counter 1 }") ? POWER_EVENTS : POWER_NEITHER;
}

PowerFile power_file_kind(Span head)
{
    PowerFile by_comments = POWER_NEITHER;
    PowerFile by_entry = POWER_NEITHER;
    for (PowerLines lines = {head}; next_line(&lines);) {
        if (by_entry != POWER_NEITHER && span_starts_with(lines.line, "##")) return by_entry;
        if (!span_starts_with(lines.line, "{"))
            by_entry = entry_kind(lines.line);
        else if (by_comments == POWER_NEITHER)
            by_comments = comment_kind(lines.line);
    }
    return by_comments;
}

/* A `groups` file has the number of groups, then for each "#id,indices,name,description", "##codes", the
 * registers, and a long description that adds nothing to the short one. */

enum { REGISTER_DIGITS = 8, LONGEST_QUOTE = 40 };

typedef struct GroupParser {
    const Input *input;
    Error *error;
    PowerLines lines;
    PowerGroups *groups;
    HashIndex by_number;
    HashIndex by_name; /* the first group of each */
    uint32_t declared_count;
    uint64_t declared_line; /* 0 if the file declares none */
} GroupParser;

static bool refuse_group(const GroupParser *parser, const PowerGroup *group, const char *cause)
{
    return error_input(parser->error, parser->input->path, parser->lines.number, "group %u %s", group->number,
                       cause);
}

static bool refuse_field(const GroupParser *parser, const PowerGroup *group, Span field, const char *wanted)
{
    return error_input(parser->error, parser->input->path, parser->lines.number,
                       "group %u has '%.*s' in place of %s", group->number,
                       (int)MIN(field.length, LONGEST_QUOTE), field.bytes, wanted);
}

static bool parse_group_number(GroupParser *parser, Span *rest, PowerGroup *group)
{
    Span field;
    if (!take_mark(rest, "#") || !power_take_field(rest, &field) ||
        !power_parse_number(field, 10, &group->number))
        return error_input(parser->error, parser->input->path, group->line,
                           "expected a group's first line: #number,event indices,name,description");
    const uint64_t hash = hash_mix(0, group->number);
    HashProbe probe = hash_probe(&parser->by_number, hash);
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (parser->groups->list.items[i].number == group->number)
            return refuse_group(parser, group, "is defined twice");
    hash_index_add(&parser->by_number, hash, (uint32_t)parser->groups->list.count);
    return true;
}

/* The first group sets the number of counters. */
static bool parse_group_heading(GroupParser *parser, PowerGroup *group)
{
    Span rest = parser->lines.line;
    if (!parse_group_number(parser, &rest, group)) return false;
    uint32_t count = 0;
    Span field;
    for (uint32_t index = 0;; group->slots[count++].index = index) {
        if (!power_take_field(&rest, &field) || field.length == 0)
            return refuse_group(parser, group, "has no name after its event indices");
        if (!power_parse_number(field, 10, &index)) break;
        if (count == MOST_COUNTERS)
            return refuse_group(parser, group, "has more counters than any POWER processor");
    }
    if (parser->groups->list.count == 0) parser->groups->counters = count;
    if (count == 0 || count < parser->groups->counters)
        return refuse_field(parser, group, field, "an event index");
    if (count > parser->groups->counters)
        return refuse_group(parser, group, "has more event indices than the first group");
    group->name = keep_text(parser->input->engine->strings, field);
    group->description = keep_text(parser->input->engine->strings, rest);
    return true;
}

static bool parse_group_codes(GroupParser *parser, PowerGroup *group)
{
    if (!next_content(&parser->lines))
        return refuse_group(parser, group, "is cut off before its event codes");
    Span rest = parser->lines.line;
    if (!take_mark(&rest, "##")) return refuse_field(parser, group, rest, "'##' and its event codes");
    for (uint32_t i = 0; i < parser->groups->counters; i++) {
        Span field;
        uint32_t code = 0;
        if (!power_take_field(&rest, &field))
            return refuse_group(parser, group, "has fewer codes than event indices");
        if (!power_parse_number(field, 16, &code))
            return refuse_field(parser, group, field, "a hexadecimal event code");
        group->slots[i].code = keep_text(parser->input->engine->strings, field);
    }
    return rest.length == 0 || refuse_group(parser, group, "has more codes than event indices");
}

/* Only the full width shows that the last register was not cut short. */
static bool parse_registers(GroupParser *parser, PowerGroup *group)
{
    if (!next_content(&parser->lines)) return refuse_group(parser, group, "is cut off before its registers");
    Span rest = parser->lines.line;
    for (size_t i = 0; i < REGISTER_COUNT; i++) {
        Span field;
        if (!power_take_field(&rest, &field))
            return refuse_group(parser, group, "has fewer than four register words");
        if (field.length != REGISTER_DIGITS || !power_parse_number(field, 16, &group->registers[i]))
            return refuse_field(parser, group, field, "a register word of 8 hexadecimal digits");
    }
    return rest.length == 0 || refuse_group(parser, group, "has more than four register words");
}

static void check_name(GroupParser *parser, const PowerGroup *group)
{
    const uint64_t hash = hash_mix(0, (uintptr_t)group->name);
    HashProbe probe = hash_probe(&parser->by_name, hash);
    for (uint32_t i = 0; hash_probe_next(&probe, &i);) {
        const PowerGroup *first = &parser->groups->list.items[i];
        if (first->name != group->name) continue;
        notices_add(parser->input->notices, parser->input->path, group->line,
                    "group %u repeats the name %s of group %u", group->number, group->name, first->number);
        return;
    }
    hash_index_add(&parser->by_name, hash, (uint32_t)parser->groups->list.count);
}

static bool parse_group(GroupParser *parser)
{
    PowerGroup group = {.line = parser->lines.number};
    if (!parse_group_heading(parser, &group) || !parse_group_codes(parser, &group) ||
        !parse_registers(parser, &group))
        return false;
    if (group.name) check_name(parser, &group);
    ARRAY_PUSH(&parser->groups->list, group);
    return true;
}

static bool parse_groups_line(GroupParser *parser)
{
    Span line = parser->lines.line;
    const bool is_preamble = parser->groups->list.count == 0;
    const bool is_title = is_preamble && (span_starts_with(line, "# ") || span_starts_with(line, "## "));
    if (span_starts_with(line, "#") && !is_title) return parse_group(parser);
    Span uncommented;
    if (is_preamble && span_next_part(&line, '{', &uncommented) &&
        power_parse_number(span_trim(uncommented), 10, &parser->declared_count))
        parser->declared_line = parser->lines.number;
    return true;
}

static bool check_count(const GroupParser *parser)
{
    const size_t count = parser->groups->list.count;
    if (count == 0)
        return error_input(parser->error, parser->input->path, parser->lines.number,
                           "the file ends before its first group");
    if (parser->declared_line > 0 && parser->declared_count != count)
        notices_add(parser->input->notices, parser->input->path, parser->declared_line,
                    "the file announces %s but has %s",
                    label_plural(parser->declared_count, "group", "groups").text, label_count(count).text);
    return true;
}

bool power_read_groups(const Input *input, Task *task, PowerGroups *groups)
{
    Text text = {0};
    bool done = input_read_all(input, task, &text);
    GroupParser parser = {input, &task->error, {text_span(&text)}, groups};
    while (done && next_content(&parser.lines)) done = task_continues(task) && parse_groups_line(&parser);
    done = done && check_count(&parser);
    hash_index_done(&parser.by_number);
    hash_index_done(&parser.by_name);
    text_done(&text);
    return done;
}

/* An `events` file has a section per counter, ended by a line of "$", and for each event
 * "#index,flags,name,description", "##codes" and a long description. */

typedef struct EventParser {
    const Input *input;
    Error *error;
    PowerLines lines;
    PowerEvents *events;
    uint32_t counter;
} EventParser;

static bool refuse_event(const EventParser *parser, const char *cause)
{
    return error_input(parser->error, parser->input->path, parser->lines.number, "%s", cause);
}

static bool follows_last(const PowerEvents *events, const PowerEvent *event)
{
    if (events->count == 0) return true;
    const PowerEvent *last = &events->items[events->count - 1];
    return event->counter == last->counter ? event->index > last->index : event->counter > last->counter;
}

static bool parse_event_heading(const EventParser *parser, PowerEvent *event)
{
    Span rest = parser->lines.line;
    Span field;
    bool valid = take_mark(&rest, "#") && power_take_field(&rest, &field) &&
                 power_parse_number(field, 10, &event->index);
    do valid = valid && power_take_field(&rest, &field);
    while (valid && field.length == 1 && !is_digit(field.bytes[0])); /* a flag */
    if (!valid || field.length == 0 || is_digit(field.bytes[0]))
        return refuse_event(parser, "expected an event's first line: #index,flags,name,description");
    if (event->counter < 1 || event->counter > MOST_COUNTERS)
        return refuse_event(parser, "the event is on a counter that no POWER processor has");
    if (!follows_last(parser->events, event))
        return refuse_event(parser,
                            "the event is out of order: counters, and each counter's indices, must ascend");
    event->name = keep_text(parser->input->engine->strings, field);
    event->description = keep_text(parser->input->engine->strings, rest);
    return true;
}

static bool parse_event_codes(EventParser *parser, PowerEvent *event)
{
    if (!next_content(&parser->lines))
        return refuse_event(parser, "the last event is cut off before its codes");
    Span rest = parser->lines.line;
    if (!take_mark(&rest, "##")) return refuse_event(parser, "expected '##' and the event's codes");
    event->codes = keep_text(parser->input->engine->strings, rest);
    uint32_t code = 0;
    for (Span field; power_take_field(&rest, &field);)
        if (!power_parse_number(field, 16, &code))
            return refuse_event(parser, "an event code is not hexadecimal");
    return true;
}

static void parse_details(EventParser *parser, PowerEvent *event)
{
    Text details = {0};
    for (PowerLines ahead = parser->lines; next_line(&ahead) && !strchr("#{$", ahead.line.bytes[0]);) {
        text_add_char(&details, ' ');
        text_append(&details, ahead.line);
        parser->lines = ahead;
    }
    event->details = keep_text(parser->input->engine->strings, text_span(&details));
    text_done(&details);
}

static bool parse_event(EventParser *parser)
{
    PowerEvent event = {.counter = parser->counter};
    if (!parse_event_heading(parser, &event) || !parse_event_codes(parser, &event)) return false;
    parse_details(parser, &event);
    ARRAY_PUSH(parser->events, event);
    return true;
}

/* "{ counter 3 }" names the section that follows. Without such comments the sections are counted. */
static void parse_comment(EventParser *parser, Span comment)
{
    Span word;
    uint32_t counter = 0;
    if (span_next_word(&comment, &word) && span_is(word, "counter") && span_next_word(&comment, &word) &&
        power_parse_number(word, 10, &counter))
        parser->counter = counter;
}

static bool parse_events_line(EventParser *parser)
{
    Span line = parser->lines.line;
    if (span_starts_with(line, "#")) return parse_event(parser);
    if (span_starts_with(line, "$")) parser->counter++;
    if (take_mark(&line, "{")) parse_comment(parser, line);
    return true;
}

bool power_read_events(const Input *input, Task *task, PowerEvents *events)
{
    Text text = {0};
    bool done = input_read_all(input, task, &text);
    EventParser parser = {input, &task->error, {text_span(&text)}, events, .counter = 1};
    while (done && next_line(&parser.lines)) done = task_continues(task) && parse_events_line(&parser);
    text_done(&text);
    if (!done || events->count > 0) return done;
    return error_input(&task->error, input->path, 1,
                       "not a POWER events file: no line has the form #index,flags,name,description");
}

static bool read_counter(void *events, CatalogEntry *entry, Error *error)
{
    PowerEvent event = {0};
    if (!entry_has(entry, "counter") || !power_parse_number(entry->text, 10, &event.counter))
        return error_usage(error, "expected 'counter NUMBER'");
    while (entry_next_line(entry)) {
        Span rest = entry->text;
        Span index;
        Span name;
        if (!entry_has(entry, "event") || !span_next_word(&rest, &index) || !span_next_word(&rest, &name) ||
            !power_parse_number(index, 10, &event.index) || !follows_last(events, &event))
            return error_usage(error,
                               "expected 'event INDEX NAME CODES', with the indices in ascending order");
        event.name = keep_text(entry->strings, name);
        event.codes = keep_text(entry->strings, rest);
        ARRAY_PUSH((PowerEvents *)events, event);
    }
    return true;
}

void power5_list_events(StringPool *strings, PowerEvents *events)
{
    static const CatalogForm form = {"events", 1, "counter", read_counter};
    catalog_text_read(&form, events, strings, (CatalogFile){"power5.txt", built_in_power5_events}, NULL);
}
