/* Parses a `groups` file: the number of groups, then for each "#id,indices,name,description", "##codes",
 * the registers, and a long description that adds nothing to the short one. */
#include "power.h"
#include "power_syntax.h"

enum { REGISTER_DIGITS = 8, LONGEST_QUOTE = 40 };

typedef struct Parser {
    const Input *input;
    Error *error;
    PowerLines lines;
    PowerGroups *groups;
    HashIndex by_number;
    HashIndex by_name; /* the first group of each */
    uint32_t declared_count;
    uint64_t declared_line; /* 0 if the file declares none */
} Parser;

static bool refuse(const Parser *parser, const PowerGroup *group, const char *cause)
{
    return error_input(parser->error, parser->input->path, parser->lines.number, "group %u %s", group->number,
                       cause);
}

static bool refuse_field(const Parser *parser, const PowerGroup *group, Span field, const char *wanted)
{
    return error_input(parser->error, parser->input->path, parser->lines.number,
                       "group %u has '%.*s' in place of %s", group->number,
                       (int)MIN(field.length, LONGEST_QUOTE), field.bytes, wanted);
}

static bool parse_number(Parser *parser, Span *rest, PowerGroup *group)
{
    Span field;
    if (!power_take_mark(rest, "#") || !power_take_field(rest, &field) ||
        !power_parse_number(field, 10, &group->number))
        return error_input(parser->error, parser->input->path, group->line,
                           "expected a group's first line: #number,event indices,name,description");
    const uint64_t hash = hash_mix(0, group->number);
    HashProbe probe = hash_probe(&parser->by_number, hash);
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (parser->groups->list.items[i].number == group->number)
            return refuse(parser, group, "is defined twice");
    hash_index_add(&parser->by_number, hash, (uint32_t)parser->groups->list.count);
    return true;
}

/* The first group sets the number of counters. */
static bool parse_heading(Parser *parser, PowerGroup *group)
{
    Span rest = parser->lines.line;
    if (!parse_number(parser, &rest, group)) return false;
    uint32_t count = 0;
    Span field;
    for (uint32_t index = 0;; group->slots[count++].index = index) {
        if (!power_take_field(&rest, &field) || field.length == 0)
            return refuse(parser, group, "has no name after its event indices");
        if (!power_parse_number(field, 10, &index)) break;
        if (count == MOST_COUNTERS)
            return refuse(parser, group, "has more counters than any POWER processor");
    }
    if (parser->groups->list.count == 0) parser->groups->counters = count;
    if (count == 0 || count < parser->groups->counters)
        return refuse_field(parser, group, field, "an event index");
    if (count > parser->groups->counters)
        return refuse(parser, group, "has more event indices than the first group");
    group->name = power_keep_text(parser->input->engine->strings, field);
    group->description = power_keep_text(parser->input->engine->strings, rest);
    return true;
}

static bool parse_codes(Parser *parser, PowerGroup *group)
{
    if (!power_next_content(&parser->lines))
        return refuse(parser, group, "is cut off before its event codes");
    Span rest = parser->lines.line;
    if (!power_take_mark(&rest, "##")) return refuse_field(parser, group, rest, "'##' and its event codes");
    for (uint32_t i = 0; i < parser->groups->counters; i++) {
        Span field;
        uint32_t code = 0;
        if (!power_take_field(&rest, &field))
            return refuse(parser, group, "has fewer codes than event indices");
        if (!power_parse_number(field, 16, &code))
            return refuse_field(parser, group, field, "a hexadecimal event code");
        group->slots[i].code = power_keep_text(parser->input->engine->strings, field);
    }
    return rest.length == 0 || refuse(parser, group, "has more codes than event indices");
}

/* Only the full width shows that the last register was not cut short. */
static bool parse_registers(Parser *parser, PowerGroup *group)
{
    if (!power_next_content(&parser->lines)) return refuse(parser, group, "is cut off before its registers");
    Span rest = parser->lines.line;
    for (size_t i = 0; i < REGISTER_COUNT; i++) {
        Span field;
        if (!power_take_field(&rest, &field))
            return refuse(parser, group, "has fewer than four register words");
        if (field.length != REGISTER_DIGITS || !power_parse_number(field, 16, &group->registers[i]))
            return refuse_field(parser, group, field, "a register word of 8 hexadecimal digits");
    }
    return rest.length == 0 || refuse(parser, group, "has more than four register words");
}

static void check_name(Parser *parser, const PowerGroup *group)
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

static bool parse_group(Parser *parser)
{
    PowerGroup group = {.line = parser->lines.number};
    if (!parse_heading(parser, &group) || !parse_codes(parser, &group) || !parse_registers(parser, &group))
        return false;
    if (group.name) check_name(parser, &group);
    ARRAY_PUSH(&parser->groups->list, group);
    return true;
}

static bool parse_line(Parser *parser)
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

static bool check_count(const Parser *parser)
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
    Parser parser = {input, &task->error, {text_span(&text)}, groups};
    while (done && power_next_content(&parser.lines)) done = task_continues(task) && parse_line(&parser);
    done = done && check_count(&parser);
    hash_index_done(&parser.by_number);
    hash_index_done(&parser.by_name);
    text_done(&text);
    return done;
}
