#include "ncu_text.h"

#include "ncu_fields.h"
#include "nvidia_units.h"
#include "text_columns.h"

#include <countertop/io/log_lines.h>

typedef enum Place {
    OUTSIDE,      /* no launch is under way */
    BEFORE_TABLE, /* a launch or a section was just named, so a rule starts its table */
    IN_TABLE,
    IN_ADVICE,
    AFTER_TABLE,
} Place;

typedef struct Parser {
    const Input *input; /* NULL while recognising */
    LineVisit visit;    /* likewise */
    void *context;
    Task *task;
    bool failed;
    Place place;
    size_t launch_count;
    size_t row_count;
    size_t table_rows;
    size_t indent;       /* of the launch's latest section or table; SIZE_MAX before the first */
    size_t text_indent;  /* of the advice's words */
    bool is_summary;     /* a row has a minimum, a maximum and an average */
    bool is_ruled;       /* `columns` are those of this table */
    TextColumns columns; /* of the latest rule */
    Cells cells;
    /* The next row. It is held back because a name or a piece of advice may go on in the next line. */
    Text fields[NCU_FIELD_COUNT];
    uint64_t held_line; /* 0 if none is held */
} Parser;

static void parser_done(Parser *parser)
{
    for (size_t i = 0; i < NCU_FIELD_COUNT; i++) text_done(&parser->fields[i]);
    free(parser->columns.items);
    free(parser->cells.items);
}

static void set_field(Parser *parser, NcuField field, Span text)
{
    text_clear(&parser->fields[field]);
    text_append(&parser->fields[field], text);
}

static void visit_cells(Parser *parser, const Span *cells, uint64_t line)
{
    if (parser->visit && !parser->failed)
        parser->failed = !parser->visit(parser->context, parser->task,
                                        &(CsvLine){line, span_of(""), cells, NCU_FIELD_COUNT});
}

static void release_row(Parser *parser)
{
    if (parser->held_line == 0) return;
    Span cells[NCU_FIELD_COUNT];
    for (NcuField i = 0; i < NCU_FIELD_COUNT; i++) cells[i] = span_of(ncu_field_name(i));
    if (parser->row_count++ == 0) visit_cells(parser, cells, parser->held_line);
    for (NcuField i = 0; i < NCU_FIELD_COUNT; i++) cells[i] = text_span(&parser->fields[i]);
    visit_cells(parser, cells, parser->held_line);
    for (NcuField i = NCU_METRIC; i < NCU_FIELD_COUNT; i++) text_clear(&parser->fields[i]);
    parser->held_line = 0;
}

static void move_to(Parser *parser, Place place)
{
    release_row(parser);
    parser->place = place;
    parser->table_rows = 0;
}

static bool take_start(Span *text, const char *start)
{
    if (!span_starts_with(*text, start)) return false;
    *text = span_trim(span_after(*text, strlen(start)));
    return true;
}

/* Takes what follows the last `separator` off the text, or all of it. */
static Span take_last(Span *text, char separator)
{
    const char *found = memrchr(text->bytes, separator, text->length);
    const Span last = span_between(found ? found + 1 : text->bytes, text->bytes + text->length);
    text->length = found ? (size_t)(found - text->bytes) : 0;
    return span_trim(last);
}

static bool starts_with_digit(Span text)
{
    return text.length > 0 && is_digit(text.bytes[0]);
}

static bool is_all_digits(Span text)
{
    return number_parse_in_base(text, 10, &(uint64_t){0});
}

/* "[9] app@127.0.0.1" */
static bool take_process(Parser *parser, Span text)
{
    Span id;
    if (!take_start(&text, "[") || !span_next_part(&text, ']', &id) || !is_all_digits(id) ||
        !span_starts_with(text, " "))
        return false;
    const Span host = take_last(&text, '@');
    if (text.length == 0 || span_contains(host, " ")) return false;
    move_to(parser, OUTSIDE);
    set_field(parser, NCU_PROCESS, id);
    set_field(parser, NCU_PROGRAM, span_trim(text));
    set_field(parser, NCU_HOST, host);
    return true;
}

/* One of the parts, such as "Stream 7", that follow a kernel's name. */
static bool read_attribute(Span part, Span *values)
{
    static const NcuField labelled[] = {NCU_CONTEXT, NCU_STREAM,     NCU_DEVICE,     NCU_BLOCK,
                                        NCU_GRID,    NCU_CAPABILITY, NCU_INVOCATIONS};
    for (size_t i = 0; i < COUNT_OF(labelled); i++) {
        Span value = part;
        if (!take_start(&value, ncu_field_name(labelled[i])) || !starts_with_digit(value)) continue;
        values[labelled[i]] = value;
        return true;
    }
    if (!starts_with_digit(part)) return false;
    Span first = part;
    const Span last = take_last(&first, ' ');
    if (span_is(last, "invocations"))
        values[NCU_INVOCATIONS] = first;
    else if (span_contains(first, "-") && starts_with_digit(last) && !span_ends_with(last, ")") &&
             span_contains(last, ":"))
        values[NCU_DATE] = part;
    else
        return false;
    return true;
}

/* Takes "(64, 1, 1)" off the end. Empty if the text ends otherwise. */
static Span take_shape(Span *text)
{
    const char *open = span_ends_with(*text, ")") ? memrchr(text->bytes, '(', text->length) : NULL;
    if (!open || !is_digit(open[1])) return span_of("");
    const Span shape = span_between(open, text->bytes + text->length);
    text->length -= shape.length;
    return shape;
}

/* "axpy(float *) (64, 1, 1)x(256, 1, 1), Context 1, Stream 7, Device 0, CC 8.0". Old versions have a date in
 * place of the sizes, and a summary has invocations in place of the context. */
static bool take_launch(Parser *parser, Span text)
{
    Span values[NCU_SECTION + 1];
    for (size_t i = 0; i < COUNT_OF(values); i++) values[i] = span_of("");
    for (Span rest = text; read_attribute(take_last(&rest, ','), values) && rest.length > 0;) text = rest;
    if (values[NCU_INVOCATIONS].length == 0 &&
        (values[NCU_CONTEXT].length == 0 || values[NCU_STREAM].length == 0))
        return false;
    Span name = text;
    const Span block = take_shape(&name);
    if (block.length > 0 && span_ends_with(name, ")x")) {
        name.length--;
        values[NCU_BLOCK] = block;
        values[NCU_GRID] = take_shape(&name);
        text = name;
    }
    values[NCU_KERNEL] = span_trim(text);
    move_to(parser, BEFORE_TABLE);
    for (NcuField i = NCU_KERNEL; i <= NCU_SECTION; i++) set_field(parser, i, values[i]);
    text_clear(&parser->fields[NCU_ID]);
    text_printf(&parser->fields[NCU_ID], "%zu", parser->launch_count++);
    parser->is_summary = values[NCU_INVOCATIONS].length > 0;
    parser->is_ruled = false;
    parser->indent = SIZE_MAX;
    return true;
}

static void take_rule(Parser *parser, size_t indent)
{
    const bool opens =
        parser->place == BEFORE_TABLE || (parser->place == IN_TABLE && parser->table_rows == 0);
    move_to(parser, opens ? IN_TABLE : AFTER_TABLE);
    parser->is_ruled = opens;
    if (opens) parser->indent = indent;
}

/* The figures behind a rule's advice are listed under a header that starts in the same way. */
static bool take_heading(Parser *parser, Span text, size_t indent)
{
    if (!take_start(&text, "Metric Name")) return false;
    take_start(&text, "Metric Unit");
    const bool has_metrics =
        parser->is_summary ? span_ends_with(text, "Average") : span_is(text, "Metric Value");
    move_to(parser, has_metrics ? IN_TABLE : AFTER_TABLE);
    if (has_metrics) parser->indent = indent;
    return true;
}

/* Takes a value off the end of a row. It may be in groups, as in "13 181 137", or marked, as in "(!) n/a". */
static Span take_value(Span *row, bool may_have_groups)
{
    const char *end = row->bytes + row->length;
    Span value = take_last(row, ' ');
    for (Span rest = *row; may_have_groups && !span_ends_with(rest, " "); *row = rest) {
        const Span word = take_last(&rest, ' ');
        if (!is_all_digits(word) && !span_is(word, "(!)")) break;
        value = span_between(word.bytes, end);
    }
    *row = span_trim(*row);
    return value;
}

/* For a row without a rule to go by, or whose spaces have changed. Sets the name, the unit and the values. */
static bool split_loosely(Span text, Span *cells, size_t count)
{
    for (size_t i = count; i-- > 2;) cells[i] = take_value(&text, count == 3);
    Span name = text;
    const Span last = take_last(&name, ' ');
    const bool has_unit =
        name.length > 0 && (span_ends_with(name, " ") || span_contains(name, "__") || is_known_unit(last));
    cells[0] = has_unit ? span_trim(name) : text;
    cells[1] = has_unit ? last : span_of("");
    return cells[0].length > 0 && !span_contains(cells[0], "  ") && cells[2].length > 0;
}

static bool split_aligned(Parser *parser, Span line, Span *cells, size_t count)
{
    if (!parser->is_ruled || parser->columns.count != count ||
        !text_columns_cut(&parser->columns, line, &parser->cells))
        return false;
    memcpy(cells, parser->cells.items, count * sizeof *cells);
    return !span_contains(cells[0], "  ") && !span_contains(cells[1], " ") && cells[count - 1].length > 0 &&
           !span_contains(cells[count - 1], "  ");
}

/* Old versions break a name that is longer than its column. */
static bool continues_name(const Parser *parser, Span text)
{
    const Extent *column = parser->columns.items;
    return parser->is_ruled && parser->held_line > 0 && !span_contains(text, " ") &&
           parser->fields[NCU_METRIC].length % (column->end - column->start) == 0;
}

/* ncu aligns values on the right, so the rule shows whether the file's last line is whole. */
static bool is_cut_short(const Parser *parser, Span line)
{
    return parser->is_ruled && !span_ends_with(line, "\n") && !span_ends_with(line, "\r") &&
           line.length < parser->columns.items[parser->columns.count - 1].end;
}

static void take_metric(Parser *parser, Span line, uint64_t number)
{
    const Span text = span_trim(line);
    if (continues_name(parser, text)) {
        text_append(&parser->fields[NCU_METRIC], text);
        return;
    }
    release_row(parser);
    Span cells[5];
    const size_t count = parser->is_summary ? 5 : 3;
    const bool is_cut = is_cut_short(parser, line);
    if (is_cut || !(split_aligned(parser, line, cells, count) || split_loosely(text, cells, count))) {
        const char *why = is_cut ? "it is cut short" : "it is not a metric with its value";
        if (parser->input)
            notices_tally(parser->input->notices, (Tally){parser->input->path, why, number, 1, number},
                          "row left out: %s", why);
        return;
    }
    for (size_t i = 0; i + 1 < count; i++) set_field(parser, (NcuField)(NCU_METRIC + i), cells[i]);
    set_field(parser, NCU_VALUE, cells[count - 1]);
    parser->held_line = number;
    parser->table_rows++;
}

/* "OPT   Est. Speedup: 12.5%", or the first words of the advice in place of the estimate. */
static bool take_advice(Parser *parser, Span line, uint64_t number)
{
    /* The first version that made estimates did not say whether one was global. */
    static const char *const estimates[][2] = {
        {"Est. Speedup:", "global"}, {"Est. Local Speedup:", "local"}, {"Estimated Speedup:", ""}};
    Span text = span_trim(line);
    Span type;
    if (!span_next_word(&text, &type) || !span_is_among(type, "OPT WRN INF ERR OK")) return false;
    move_to(parser, IN_ADVICE);
    text = span_trim(text);
    parser->text_indent = (size_t)(text.bytes - line.bytes);
    parser->held_line = number;
    set_field(parser, NCU_RULE_TYPE, type);
    for (size_t i = 0; i < COUNT_OF(estimates); i++) {
        Span percent;
        if (!take_start(&text, estimates[i][0]) || !span_next_part(&text, '%', &percent)) continue;
        set_field(parser, NCU_SPEEDUP_TYPE, span_of(estimates[i][1]));
        set_field(parser, NCU_SPEEDUP, percent);
        return true;
    }
    set_field(parser, NCU_RULE_TEXT, text);
    return true;
}

static void take_within_section(Parser *parser, Span line, uint64_t number)
{
    const size_t indent = line_indent(line);
    if (text_columns_read(&parser->columns, line)) {
        take_rule(parser, indent);
        return;
    }
    const Span text = span_trim(line);
    if (take_heading(parser, text, indent) || (indent == parser->indent && take_advice(parser, line, number)))
        return;
    if (parser->place == IN_TABLE && !span_starts_with(text, "==")) take_metric(parser, line, number);
}

/* Whatever is not indented as ncu would have indented it is the program's own output. */
static void take_within_launch(Parser *parser, Span line, Span text, uint64_t number)
{
    const size_t indent = line_indent(line);
    if (parser->place == IN_ADVICE && indent == parser->text_indent) {
        Text *advice = &parser->fields[NCU_RULE_TEXT];
        if (advice->length > 0) text_add_char(advice, ' ');
        text_append(advice, text);
    } else if (take_start(&text, "Section:")) {
        move_to(parser, BEFORE_TABLE);
        set_field(parser, NCU_SECTION, text);
        parser->indent = indent;
        parser->is_ruled = false;
    } else if (parser->place == BEFORE_TABLE || indent == parser->indent) {
        take_within_section(parser, line, number);
    }
}

static bool take_line(void *context, Span line, uint64_t number)
{
    Parser *parser = context;
    const Span text = span_trim(line);
    if (text.length == 0) {
        if (parser->place == IN_TABLE && !parser->is_ruled && parser->table_rows > 0)
            move_to(parser, AFTER_TABLE);
    } else if (!take_process(parser, text) && !take_launch(parser, text) && parser->place != OUTSIDE) {
        take_within_launch(parser, line, text, number);
    }
    /* One row is enough to recognise the text. */
    return parser->visit ? !parser->failed : parser->held_line == 0;
}

static bool has_row(Span text, Place start)
{
    Parser parser = {.place = start, .indent = SIZE_MAX};
    log_walk_text(text, take_line, &parser);
    parser_done(&parser);
    return parser.held_line > 0;
}

bool ncu_text_has_launch(Span text)
{
    return has_row(text, OUTSIDE);
}

bool ncu_text_has_section(Span text)
{
    for (Span rest = text, line; span_next_line(&rest, &line); text = rest)
        if (span_starts_with(span_trim(line), "Section:")) return has_row(text, AFTER_TABLE);
    return false;
}

bool ncu_text_walk(const Input *input, Task *task, LineVisit visit, void *context)
{
    Parser parser = {input, visit, context, task};
    const bool done = log_walk(input, task, take_line, &parser);
    if (done) release_row(&parser);
    parser_done(&parser);
    return done && !parser.failed;
}
