/* Decides which of a row's cells belong under which names, and which rows cannot be trusted. */
#include "mummi_page.h"

#include <countertop/base/utf8.h>
#include <countertop/io/ending.h>
#include <countertop/model/column_kinds.h>

enum {
    MOST_ROW_NOTICES = 20,
    LONGEST_QUOTE = 40,
    ID_SPREAD = 4, /* ids of neighbouring rows are within this factor; a lost digit makes it ten */
};

typedef struct Parser {
    const Input *input;
    MummiPage *page;
    DecimalMark mark;
    Fields cells;
    Value known_id; /* the last cell of a complete row of the table at hand; missing if there is none */
    Text fault;     /* of the row at hand */
    Error first_fault;
    uint64_t first_unlisted_line;
} Parser;

size_t mummi_unplaced_count(const MummiTable *table, const MummiRow *row)
{
    return mummi_is_short(table, row) ? row->value_count - table->leading - table->closing : 0;
}

Value mummi_placed(const MummiTable *table, const MummiRow *row, size_t name)
{
    if (name >= table->names.count) return value_missing();
    const Value *values = &table->values.items[row->first_value];
    if (!mummi_is_short(table, row) || name < table->leading) return values[name];
    const size_t from_end = table->names.count - name;
    return from_end <= table->closing ? values[row->value_count - from_end] : value_missing();
}

Value mummi_unplaced(const MummiTable *table, const MummiRow *row, size_t position)
{
    if (position >= mummi_unplaced_count(table, row)) return value_missing();
    return table->values.items[row->first_value + table->leading + position];
}

static bool reject(Parser *parser, const char *cause)
{
    text_add(&parser->fault, cause);
    return false;
}

static bool reject_count(Parser *parser, size_t count, const char *comparison, size_t limit)
{
    text_printf(&parser->fault, "it has %s, %s %zu", label_plural(count, "cell", "cells").text, comparison,
                limit);
    return false;
}

static bool has_gap(const Fields *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (cells->spans.items[i].length == 0) return true;
    return false;
}

static bool could_be_id(Value id)
{
    return id.tag == VALUE_MISSING || (id.tag == VALUE_INTEGER && id.integer >= 0 && id.integer <= INT32_MAX);
}

static bool ids_are_near(Value a, Value b)
{
    if (!value_is_number(a) || !value_is_number(b)) return true;
    const double larger = MAX(value_to_real(a), value_to_real(b));
    return larger <= ID_SPREAD * (MIN(value_to_real(a), value_to_real(b)) + 1);
}

/* A spreadsheet pads a short row to the header's width. Such a row has no gap, and ends early with an id. */
static bool is_padded(const Parser *parser, const MummiTable *table, size_t filled)
{
    Value last;
    return table->leading > 0 && table->closing > 0 && filled >= table->leading + table->closing &&
           !has_gap(&parser->cells, filled) &&
           number_parse(parser->cells.spans.items[filled - 1], parser->mark, &last) && could_be_id(last) &&
           ids_are_near(last, parser->known_id);
}

/* Sets how many of the cells count. */
static bool count_values(Parser *parser, const MummiTable *table, MummiRow *row)
{
    const size_t width = table->names.count;
    const size_t ends = table->leading + table->closing;
    const size_t filled = fields_filled(&parser->cells);
    row->value_count =
        parser->cells.spans.count >= width && !is_padded(parser, table, filled) ? width : filled;
    if (filled <= width && row->value_count == width) return true;
    if (filled > width || has_gap(&parser->cells, filled) || table->leading == 0)
        return reject_count(parser, filled, "but the header has", width);
    return filled >= ends || reject_count(parser, filled, "but the two ends of a row take", ends);
}

static bool parse_values(Parser *parser, MummiTable *table, MummiRow *row)
{
    row->first_value = table->values.count;
    for (size_t i = 0; i < row->value_count; i++) {
        const Span cell = parser->cells.spans.items[i];
        Value value;
        if (!number_parse(cell, parser->mark, &value)) {
            const Span quote = utf8_head(cell, LONGEST_QUOTE);
            text_printf(&parser->fault, "'%.*s' is not a number", (int)quote.length, quote.bytes);
            return false;
        }
        if (value.tag == VALUE_INTEGER && value.integer < 0)
            note_negative_counts(parser->input->notices,
                                 (Tally){parser->input->path, "a value", row->line, 1, row->line});
        ARRAY_PUSH(&table->values, value);
    }
    return true;
}

static bool ends_without_newline(const Parser *parser, const MummiRow *row)
{
    return row->text.bytes + row->text.length == parser->page->text.bytes + parser->page->text.length;
}

/* A row that was cut off looks like a short one, with counters where the ids should be. Where a cut is
 * likely, at the end of the page or after a complete row, its ids must resemble those of the row before. */
static bool check_ids(Parser *parser, const MummiTable *table, const MummiRow *row, const MummiRow *before)
{
    const bool is_short = mummi_is_short(table, row);
    const bool is_doubtful =
        is_short && (row->line == parser->page->last_line || (before && !mummi_is_short(table, before)));
    for (size_t name = table->names.count - table->closing; name < table->names.count; name++) {
        if (!span_ends_with(span_of(table->names.items[name]), "id")) continue;
        const Value id = mummi_placed(table, row, name);
        if ((!is_short || could_be_id(id)) &&
            (!before || !is_doubtful || ids_are_near(id, mummi_placed(table, before, name))))
            continue;
        text_add(&parser->fault, "it seems cut off, as ");
        value_append_exact(&parser->fault, id);
        text_printf(&parser->fault, " does not look like its %s", table->names.items[name]);
        return false;
    }
    return true;
}

/* An index column without a heading moves the frequency under papi_tot_cyc. */
static bool check_totals(Parser *parser, const MummiTable *table, const MummiRow *row)
{
    if (table->is_eamom || !mummi_is_short(table, row)) return true;
    const Value cycles = mummi_placed(table, row, mummi_find_name(table, span_of("papi_tot_cyc")));
    return cycles.tag != VALUE_REAL || reject(parser, "its papi_tot_cyc would not be a whole number");
}

static size_t last_value_length(Parser *parser, const MummiRow *row)
{
    const Fields *cells = &parser->cells;
    return mummi_split(&parser->cells, row->text, row->layout) && cells->spans.count > 0
               ? cells->spans.items[cells->spans.count - 1].length
               : 0;
}

static bool parse_row(Parser *parser, MummiTable *table, MummiRow *row, const MummiRow *before)
{
    if (!mummi_split(&parser->cells, row->text, row->layout))
        return reject(parser, "its quotes do not match");
    if (row->layout.closed && !span_ends_with(span_trim(row->text), "|"))
        return reject(parser, "it seems cut off, as it lacks the closing '|'");
    if (!count_values(parser, table, row) || !parse_values(parser, table, row) ||
        !check_totals(parser, table, row) || !check_ids(parser, table, row, before))
        return false;
    if (before && ends_without_newline(parser, row) && !row->layout.closed &&
        last_value_length(parser, row) < last_value_length(parser, before))
        ending_note_doubt(parser->input->notices, parser->input->path, row->line);
    if (!before && !table->is_eamom && mummi_is_short(table, row) && ends_without_newline(parser, row))
        notices_add(
            parser->input->notices, parser->input->path, row->line,
            "the file ends within the table's only row; if that was cut off, its last values are wrong");
    return true;
}

static void leave_out(Parser *parser, const MummiTable *table, uint64_t line)
{
    const Input *input = parser->input;
    const char *fault = text_string(&parser->fault);
    if (!table->is_eamom && parser->first_fault.kind == ERROR_NONE)
        error_input(&parser->first_fault, input->path, line, "no row can be read; this is the first: %s",
                    fault);
    if (parser->page->rows_left_out++ < MOST_ROW_NOTICES)
        notices_add(input->notices, input->path, line, "the row is left out: %s", fault);
    else if (parser->first_unlisted_line == 0)
        parser->first_unlisted_line = line;
    text_clear(&parser->fault);
}

static Value find_known_id(Parser *parser, const MummiTable *table)
{
    const size_t last = table->names.count - 1;
    Value id = value_missing();
    for (size_t i = 0; i < table->rows.count && id.tag == VALUE_MISSING; i++) {
        const MummiRow *row = &table->rows.items[i];
        if (mummi_split(&parser->cells, row->text, row->layout) && parser->cells.spans.count > last)
            number_parse(parser->cells.spans.items[last], parser->mark, &id);
    }
    return id;
}

static bool parse_table(Parser *parser, Task *task, MummiTable *table)
{
    parser->known_id = find_known_id(parser, table);
    MummiRow *rows = table->rows.items;
    size_t kept = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        if (!task_continues(task)) return false;
        if (parse_row(parser, table, &rows[i], kept > 0 ? &rows[kept - 1] : NULL))
            rows[kept++] = rows[i];
        else
            leave_out(parser, table, rows[i].line);
    }
    table->rows.count = kept;
    return true;
}

static bool check_any_left(const Parser *parser, Error *error)
{
    const MummiPage *page = parser->page;
    uint64_t papi_line = 0;
    for (size_t i = 0; i < page->tables.count; i++) {
        const MummiTable *table = &page->tables.items[i];
        if (table->is_eamom) continue;
        if (table->rows.count > 0) return true;
        if (papi_line == 0) papi_line = table->line;
    }
    if (parser->first_fault.kind != ERROR_NONE) {
        *error = parser->first_fault;
        return false;
    }
    if (papi_line > 0)
        return error_input(error, parser->input->path, papi_line, "the header has no rows under it");
    return error_input(error, parser->input->path, page->tables.count > 0 ? page->tables.items->line : 0,
                       "the page has no PAPI table, and an E-AMOM table holds only ratios to one");
}

bool mummi_parse_rows(const Input *input, Task *task, MummiPage *page)
{
    Parser parser = {input, page, mark_evidence_verdict(&page->marks)};
    bool done = true;
    for (size_t i = 0; done && i < page->tables.count; i++)
        done = parse_table(&parser, task, &page->tables.items[i]);
    if (parser.first_unlisted_line > 0)
        notices_add(
            input->notices, input->path, parser.first_unlisted_line, "from here on, %s left out",
            label_plural(page->rows_left_out - MOST_ROW_NOTICES, "more row is", "more rows are").text);
    fields_done(&parser.cells);
    text_done(&parser.fault);
    return done && check_any_left(&parser, &task->error);
}
