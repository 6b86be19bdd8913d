/* Any view's sheet in the report. Paper cannot scroll, so a wide sheet is cut into several tables, which
 * repeat its keys. */
#include "html.h"

#include <countertop/base/utf8.h>
#include <countertop/draw/table.h>

#include <math.h>

enum {
    MOST_COLUMNS = 60,
    FEW_COLUMNS = 10,       /* beyond these, a column that has one value is stated once, above the table */
    FEW_ROWS = 3,           /* below these, equal values may be chance */
    LINE_WIDTH = 170,       /* in characters, like the next five */
    DENSE_LINE_WIDTH = 205, /* in smaller type, if that keeps a table whole */
    NAME_WIDTH = 68,
    WRAPPED_WIDTH = 28, /* a longer text may take several lines */
    BAR_WIDTH = 14,
    GAP_WIDTH = 3,
    USUAL_CELL_BYTES = 40,
    USUAL_NAME_BYTES = 1000,
};

typedef struct HtmlTable {
    Writer *writer;
    const Page *page;
    size_t rows;
    IndexArray keys; /* of the sheet's columns, like the next three */
    IndexArray others;
    IndexArray constants;
    IndexArray empty;
    uint32_t barred; /* NO_INDEX for none */
    double longest;  /* the value that fills a bar */
} HtmlTable;

static const Column *column_at(const HtmlTable *table, uint32_t index)
{
    return &table->page->result->sheet.table->columns.items[index];
}

static Value value_at(const HtmlTable *table, uint32_t index, size_t row)
{
    return block_get(table->page->blocks[index], row);
}

static const char *spelling_at(const HtmlTable *table, uint32_t index, size_t row, Label *label)
{
    return cell_spelling(table->page, column_at(table, index), value_at(table, index, row), label);
}

/* Of the widest value. */
static size_t values_width(const HtmlTable *table, uint32_t index)
{
    size_t widest = 0;
    for (size_t row = 0; row < table->rows; row++) {
        Label label;
        const size_t width = utf8_width(span_of(spelling_at(table, index, row, &label)));
        widest = MAX(widest, width);
    }
    return widest;
}

static size_t column_width(const HtmlTable *table, uint32_t index)
{
    const Column *column = column_at(table, index);
    const size_t values = values_width(table, index);
    const size_t heading = utf8_width(column_heading(column));
    const size_t most = column_names_kernels(column) ? NAME_WIDTH : WRAPPED_WIDTH;
    return MAX(MIN(values, most), heading) + GAP_WIDTH + (index == table->barred ? BAR_WIDTH : 0);
}

static size_t total_width(const HtmlTable *table, const IndexArray *columns)
{
    size_t width = 0;
    for (size_t i = 0; i < columns->count; i++) width += column_width(table, columns->items[i]);
    return width;
}

static bool is_constant(const HtmlTable *table, uint32_t index)
{
    const Value first = value_at(table, index, 0);
    for (size_t row = 0; row < table->rows; row++) {
        const Value value = value_at(table, index, row);
        if (value.tag != first.tag || page_doubt(table->page, row, index) ||
            (value.tag != VALUE_MISSING && value_compare(value, first) != 0))
            return false;
    }
    return true;
}

/* The share of time gets the bar, and moves next to the names. Without one, the bar is for
 * the first column that says how long the work took. */
static void choose_bar(HtmlTable *table)
{
    for (size_t i = 0; i < table->others.count; i++) {
        const Column *column = column_at(table, table->others.items[i]);
        if (column_is(column, COLUMN_PERCENT) || (table->barred == NO_INDEX && table->rows > 1 &&
                                                  (column->is_time || column_is(column, COLUMN_TOTAL))))
            table->barred = table->others.items[i];
    }
    uint32_t *others = table->others.items;
    const bool leads = table->barred != NO_INDEX &&
                       column_is(column_at(table, table->barred), COLUMN_PERCENT) &&
                       !table->page->result->query.columns;
    for (size_t i = table->others.count; leads && i-- > 1;) {
        if (others[i] != table->barred) continue;
        others[i] = others[i - 1];
        others[i - 1] = table->barred;
    }
    for (size_t row = 0; table->barred != NO_INDEX && row < table->rows; row++)
        table->longest = fmax(table->longest, value_or_nan(value_at(table, table->barred, row)));
}

/* The columns that the user asked for all stay. */
static void sort_columns(HtmlTable *table)
{
    const Result *result = table->page->result;
    const IndexArray *read = &table->page->request.columns;
    const bool is_crowded =
        table->rows >= FEW_ROWS && (read->count > FEW_COLUMNS || total_width(table, read) > DENSE_LINE_WIDTH);
    for (size_t i = 0; i < read->count; i++) {
        const uint32_t index = read->items[i];
        const bool stays =
            result->query.columns || column_at(table, index)->derived || !is_constant(table, index);
        IndexArray *kind = index < MAX(result->sheet.key_count, 1) ? &table->keys : &table->others;
        if (!stays && index > 0 && value_at(table, index, 0).tag == VALUE_MISSING)
            kind = &table->empty;
        else if (!stays && index > 0 && is_crowded)
            kind = &table->constants;
        ARRAY_PUSH(kind, index);
    }
    choose_bar(table);
}

static void write_column_name(const HtmlTable *table, uint32_t index)
{
    const Column *column = column_at(table, index);
    Text *out = &table->writer->out;
    Text name = {0};
    text_append(&name, column_heading(column));
    if (column->meaning) markup_append_attribute(out, "title", column->meaning);
    text_add_char(out, '>');
    markup_append(out, text_string(&name), LONGEST_WRITTEN_NAME);
    html_mark_doubt(table->writer,
                    column->unconfirmed ? "the file does not confirm this column's name" : NULL,
                    column->name);
    text_done(&name);
}

static void write_value(const HtmlTable *table, uint32_t index, size_t row)
{
    const Column *column = column_at(table, index);
    const Value value = value_at(table, index, row);
    Text *out = &table->writer->out;
    Label label;
    const char *spelling = spelling_at(table, index, row, &label);
    if (value.tag == VALUE_TEXT && column_names_kernels(column))
        html_name(out, spelling, value.text);
    else
        markup_append(out, spelling, LONGEST_TIP);
    html_mark_doubt(table->writer, page_doubt(table->page, row, index), column->name);
}

static Ink bar_ink(const HtmlTable *table, size_t row)
{
    if (table->keys.count == 0 || !column_is(column_at(table, table->keys.items[0]), COLUMN_KERNEL))
        return INK_BAR;
    const Value name = value_at(table, table->keys.items[0], row);
    return name.tag == VALUE_TEXT ? kernel_ink(table->page->result->legend, name.text) : INK_BAR;
}

/* The style sheet colours the words that judge a row. */
static void write_cell(const HtmlTable *table, uint32_t index, size_t row)
{
    const Column *column = column_at(table, index);
    const Value value = value_at(table, index, row);
    Text *out = &table->writer->out;
    text_add(out, column->type == COLUMN_TEXT ? "<td class=\"words\"" : "<td");
    if (value.tag == VALUE_TEXT && span_is_among(span_of(column->name), "verdict outcome outlier"))
        markup_append_attribute(out, "data-verdict", value.text);
    text_add_char(out, '>');
    write_value(table, index, row);
    text_add(out, "</td>");
    if (index != table->barred) return;
    text_add(out, "<td class=\"bars\">");
    html_bar(out, value_or_nan(value) / table->longest, bar_ink(table, row));
    text_add(out, "</td>");
}

static void write_part(const HtmlTable *table, const IndexArray *columns, bool is_dense)
{
    Text *out = &table->writer->out;
    text_printf(out, "<div class=\"scroll\"><table%s>\n<thead><tr>", is_dense ? " class=\"dense\"" : "");
    for (size_t i = 0; i < columns->count; i++) {
        text_add(out,
                 column_at(table, columns->items[i])->type == COLUMN_TEXT ? "<th class=\"words\"" : "<th");
        write_column_name(table, columns->items[i]);
        text_add(out, columns->items[i] == table->barred ? "</th><td></td>" : "</th>");
    }
    text_add(out, "</tr></thead>\n<tbody>\n");
    for (size_t row = 0; row < table->rows; row++) {
        text_add(out, "<tr>");
        for (size_t i = 0; i < columns->count; i++) write_cell(table, columns->items[i], row);
        text_add(out, "</tr>\n");
    }
    text_add(out, "</tbody></table></div>\n");
}

/* The parts are about equally wide, so that the last is no stub. */
static void write_parts(const HtmlTable *table)
{
    const size_t keys = total_width(table, &table->keys);
    const size_t others = total_width(table, &table->others);
    const bool is_whole = keys + others <= DENSE_LINE_WIDTH;
    const size_t room = LINE_WIDTH - MIN(keys, LINE_WIDTH / 2);
    const size_t share = is_whole ? others : others / (others / room + 1);
    IndexArray part = {0};
    for (size_t i = 0; i < table->keys.count; i++) ARRAY_PUSH(&part, table->keys.items[i]);
    size_t next = 0;
    do {
        size_t width = 0;
        for (part.count = table->keys.count; next < table->others.count && width <= share; next++) {
            width += column_width(table, table->others.items[next]);
            ARRAY_PUSH(&part, table->others.items[next]);
        }
        write_part(table, &part, keys + width > LINE_WIDTH);
    } while (next < table->others.count);
    free(part.items);
}

/* The first row's values, each under its name. */
static void write_fields(const HtmlTable *table, const IndexArray *columns)
{
    Text *out = &table->writer->out;
    for (size_t i = 0; i < columns->count; i++) {
        text_add(out, "<div><dt");
        write_column_name(table, columns->items[i]);
        text_add(out, "</dt><dd>");
        write_value(table, columns->items[i], 0);
        text_add(out, "</dd></div>\n");
    }
}

static void write_sheet(const HtmlTable *table)
{
    Text *out = &table->writer->out;
    const Result *result = table->page->result;
    if (result->sheet.row_count == 1 && result->subject == SUBJECT_RUNS) {
        text_add(out, "<dl class=\"fields\">\n");
        write_fields(table, &table->keys);
        write_fields(table, &table->others);
        text_add(out, "</dl>\n");
        return;
    }
    if (table->constants.count > 0) {
        text_add(out, "<dl class=\"constants\"><div><dt>In every row below:</dt><dd></dd></div>\n");
        write_fields(table, &table->constants);
        text_add(out, "</dl>\n");
    }
    write_parts(table);
}

/* A counter without values was asked for and not counted, which the reader should know. An empty column of
 * remarks needs no word. */
static void write_empty_columns(const HtmlTable *table)
{
    Text names = {0};
    for (size_t i = 0; i < table->empty.count; i++) {
        const Column *column = column_at(table, table->empty.items[i]);
        if (column->type == COLUMN_TEXT) continue;
        text_add(&names, names.length == 0 ? "No row above has a value for " : ", ");
        text_append(&names, column_heading(column));
    }
    if (names.length > 0) {
        text_add_char(&names, '.');
        html_element(&table->writer->out, "p", "note", text_string(&names));
    }
    text_done(&names);
}

/* Gives the number of columns that it leaves out. */
static size_t request_columns(const Result *result, const Placement *placement, IndexArray *wanted)
{
    const char *omitted = placement->is_alone || result->query.columns ? NULL : result->view->report.omitted;
    const ColumnArray *columns = &result->sheet.table->columns;
    size_t left_out = 0;
    for (uint32_t i = 0; i < columns->count; i++) {
        if (columns->items[i].absent && i > 0 && !result->query.columns) continue;
        if (omitted && span_is_among(span_of(columns->items[i].name), omitted)) continue;
        if (wanted->count < MOST_COLUMNS || columns->items[i].derived || result->query.columns)
            ARRAY_PUSH(wanted, i);
        else
            left_out++;
    }
    return left_out;
}

bool html_write_table(Writer *writer, Task *task)
{
    Result *result = writer->result;
    const Placement *placement = writer->placement;
    const Sheet *sheet = &result->sheet;
    const bool has_names = table_names_kernels(sheet->table);
    PageRequest request = {.rows = MIN(sheet->row_count, placement->rows),
                           .name_width = has_names ? NAME_WIDTH : 0};
    const size_t columns_left_out = request_columns(result, placement, &request.columns);
    const size_t row_bytes = (request.columns.count + 1) * USUAL_CELL_BYTES +
                             (has_names ? USUAL_NAME_BYTES * (1 + request.columns.count / FEW_COLUMNS) : 0);
    if (!placement->has_limit) request.rows = MIN(request.rows, placement->bytes / row_bytes);
    Page *page = page_read(result, &request, task);
    free(request.columns.items);
    if (!page) return false;
    HtmlTable table = {writer, page, request.rows, .barred = NO_INDEX};
    if (table.rows > 0) {
        sort_columns(&table);
        write_sheet(&table);
        write_empty_columns(&table);
    }
    if (sheet->row_count == 0) html_element(&writer->out, "p", "note", "There are no rows.");
    html_rows_left_out(writer, table.rows, sheet->row_count, "row", "rows");
    html_rows_left_out(writer, request.columns.count, request.columns.count + columns_left_out, "column",
                       "columns");
    free(table.keys.items);
    free(table.others.items);
    free(table.constants.items);
    free(table.empty.items);
    page_delete(page);
    return true;
}
