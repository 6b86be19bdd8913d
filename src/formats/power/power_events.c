/* Parses an `events` file: a section per counter, ended by a line of "$", and for each event
 * "#index,flags,name,description", "##codes" and a long description. */
#include "power.h"
#include "power_syntax.h"

typedef struct Parser {
    const Input *input;
    Error *error;
    PowerLines lines;
    PowerEvents *events;
    uint32_t counter;
} Parser;

static bool refuse(const Parser *parser, const char *cause)
{
    return error_input(parser->error, parser->input->path, parser->lines.number, "%s", cause);
}

static bool follows_last(const PowerEvents *events, const PowerEvent *event)
{
    if (events->count == 0) return true;
    const PowerEvent *last = &events->items[events->count - 1];
    return event->counter == last->counter ? event->index > last->index : event->counter > last->counter;
}

static bool parse_heading(const Parser *parser, PowerEvent *event)
{
    Span rest = parser->lines.line;
    Span field;
    bool valid = power_take_mark(&rest, "#") && power_take_field(&rest, &field) &&
                 power_parse_number(field, 10, &event->index);
    do valid = valid && power_take_field(&rest, &field);
    while (valid && field.length == 1 && !is_digit(field.bytes[0])); /* a flag */
    if (!valid || field.length == 0 || is_digit(field.bytes[0]))
        return refuse(parser, "expected an event's first line: #index,flags,name,description");
    if (event->counter < 1 || event->counter > MOST_COUNTERS)
        return refuse(parser, "the event is on a counter that no POWER processor has");
    if (!follows_last(parser->events, event))
        return refuse(parser, "the event is out of order: counters, and each counter's indices, must ascend");
    event->name = power_keep_text(parser->input->engine->strings, field);
    event->description = power_keep_text(parser->input->engine->strings, rest);
    return true;
}

static bool parse_codes(Parser *parser, PowerEvent *event)
{
    if (!power_next_content(&parser->lines))
        return refuse(parser, "the last event is cut off before its codes");
    Span rest = parser->lines.line;
    if (!power_take_mark(&rest, "##")) return refuse(parser, "expected '##' and the event's codes");
    event->codes = power_keep_text(parser->input->engine->strings, rest);
    uint32_t code = 0;
    for (Span field; power_take_field(&rest, &field);)
        if (!power_parse_number(field, 16, &code)) return refuse(parser, "an event code is not hexadecimal");
    return true;
}

static void parse_details(Parser *parser, PowerEvent *event)
{
    Text details = {0};
    for (PowerLines ahead = parser->lines; power_next_line(&ahead) && !strchr("#{$", ahead.line.bytes[0]);) {
        text_add_char(&details, ' ');
        text_append(&details, ahead.line);
        parser->lines = ahead;
    }
    event->details = power_keep_text(parser->input->engine->strings, text_span(&details));
    text_done(&details);
}

static bool parse_event(Parser *parser)
{
    PowerEvent event = {.counter = parser->counter};
    if (!parse_heading(parser, &event) || !parse_codes(parser, &event)) return false;
    parse_details(parser, &event);
    ARRAY_PUSH(parser->events, event);
    return true;
}

/* "{ counter 3 }" names the section that follows. Without such comments the sections are counted. */
static void parse_comment(Parser *parser, Span comment)
{
    Span word;
    uint32_t counter = 0;
    if (span_next_word(&comment, &word) && span_is(word, "counter") && span_next_word(&comment, &word) &&
        power_parse_number(word, 10, &counter))
        parser->counter = counter;
}

static bool parse_line(Parser *parser)
{
    Span line = parser->lines.line;
    if (span_starts_with(line, "#")) return parse_event(parser);
    if (span_starts_with(line, "$")) parser->counter++;
    if (power_take_mark(&line, "{")) parse_comment(parser, line);
    return true;
}

bool power_read_events(const Input *input, Task *task, PowerEvents *events)
{
    Text text = {0};
    bool done = input_read_all(input, task, &text);
    Parser parser = {input, &task->error, {text_span(&text)}, events, .counter = 1};
    while (done && power_next_line(&parser.lines)) done = task_continues(task) && parse_line(&parser);
    text_done(&text);
    if (!done || events->count > 0) return done;
    return error_input(&task->error, input->path, 1,
                       "not a POWER events file: no line has the form #index,flags,name,description");
}
