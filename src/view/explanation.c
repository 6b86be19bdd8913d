#include <countertop/view/explanation.h>

#include <countertop/base/utf8.h>
#include <countertop/query/aggregate.h>

static void append_label(Text *lines, const char *label)
{
    utf8_append_printable(lines, span_of(label));
    text_add_char(lines, '\t');
}

/* Every digit, and then the rounded form where that says it better. */
static void append_value(Text *lines, Value value, const Column *column)
{
    if (value.tag == VALUE_TEXT) {
        utf8_append_printable(lines, span_of(value.text));
    } else if (value.tag == VALUE_MISSING) {
        text_add(lines, "missing");
    } else {
        if (value.tag == VALUE_INTEGER && column->unit != UNIT_LABEL)
            text_add(lines, label_number(value, UNIT_NONE, EVERY_DIGIT).text);
        else
            value_append_exact(lines, value);
        if (column->unit == UNIT_PERCENT || column->unit == UNIT_CHANGE) text_add(lines, " %");
        if (column->unit == UNIT_POINTS) text_add(lines, " points");
        if (column->unit > UNIT_POINTS)
            text_printf(lines, "  (%s)", label_number(value, column->unit, EVERY_DIGIT).text);
        if (column->unit == UNIT_NANOSECONDS)
            text_printf(lines, " ns  (%s)", label_number(value, column->unit, EVERY_DIGIT).text);
    }
}

static void append_line(Text *lines, const char *label, const char *text)
{
    append_label(lines, label);
    utf8_append_printable(lines, span_of(text));
    text_add_char(lines, '\n');
}

static bool append_cells(const Result *result, size_t position, const ColumnArray *columns, Task *task,
                         Text *lines)
{
    Block **blocks = memory_new(2 * columns->count, sizeof *blocks);
    Block **doubts = blocks + columns->count;
    const bool done =
        sheet_read_with_doubts(&result->sheet, task, columns->items, columns->count, position, 1, blocks);
    for (size_t i = 0; done && i < columns->count; i++) {
        Folding folding;
        append_label(lines, columns->items[i].name);
        append_value(lines, block_get(blocks[i], 0), &columns->items[i]);
        if (aggregate_describe(&columns->items[i], &folding)) text_printf(lines, "  (%s)", folding.method);
        text_add_char(lines, '\n');
        if (doubt_at(doubts[i], 0)) append_line(lines, DOUBT_MARK " in doubt", doubt_at(doubts[i], 0));
    }
    blocks_release(blocks, 2 * columns->count);
    free(blocks);
    return done;
}

static bool append_coverage(const Result *result, size_t position, const Folding *folding, Task *task,
                            Text *lines)
{
    Block *blocks[2];
    if (!sheet_read(&result->sheet, task, (Column[]){folding->rows_used, folding->rows}, 2, position, 1,
                    blocks))
        return false;
    text_printf(lines, "over\t%s of %s %s: those that have every input\n",
                label_count((uint64_t)blocks[0]->cells[0].integer).text,
                label_count((uint64_t)blocks[1]->cells[0].integer).text,
                subject_words(result->subject)->many);
    blocks_release(blocks, 2);
    return true;
}

static const char *why_missing(const Column *column, const ColumnArray *inputs)
{
    Folding folding;
    if (column->absent) return column->meaning ? column->meaning : "the file has no such column";
    if (aggregate_describe(column, &folding))
        return column->kind == KIND_COUNT || column->kind == KIND_LEVEL
                   ? "no row has a value"
                   : "the rows differ, or none has a value";
    if (inputs->count > 0) return "an input is missing or out of range, or a divisor is zero";
    return column->meaning ? "it is not defined for this row"
                           : "the file has no value here, or one that a notice reports";
}

static bool append_origin(const Result *result, size_t position, const Column *column, Task *task,
                          Text *lines)
{
    ColumnArray inputs = {0};
    if (column->source->class->list_inputs)
        column->source->class->list_inputs(column->source, &column->field, 1, &inputs);
    Block *own = NULL;
    bool done = sheet_read(&result->sheet, task, column, 1, position, 1, &own);
    if (done && own->tags[0] == VALUE_MISSING) append_line(lines, "because", why_missing(column, &inputs));
    block_release(own);
    if (column->meaning && !column->absent)
        append_line(lines, inputs.count > 0 ? "formula" : "meaning", column->meaning);

    Folding folding;
    bool folded = aggregate_describe(column, &folding);
    for (size_t i = 0; !folded && i < inputs.count; i++)
        folded = aggregate_describe(&inputs.items[i], &folding);
    if (folded) done = done && append_coverage(result, position, &folding, task, lines);
    if (!folded && !column->meaning && column->type == COLUMN_NUMBER)
        append_line(lines, "kind", kind_name(column->kind));
    if (inputs.count > 0) text_add(lines, "\nInputs\n");
    done = done && append_cells(result, position, &inputs, task, lines);
    free(inputs.items);
    return done;
}

bool explain_cell(const Result *result, size_t position, size_t column, Task *task, Text *lines)
{
    const ColumnArray *all = &result->sheet.table->columns;
    ColumnArray shown = {0};
    for (size_t i = 0; i < all->count; i++)
        if (i == column || i < result->sheet.key_count || column_is(&all->items[i], COLUMN_KERNEL))
            ARRAY_PUSH(&shown, all->items[i]);
    const bool done = append_cells(result, position, &shown, task, lines) &&
                      append_origin(result, position, &all->items[column], task, lines);
    free(shown.items);
    return done;
}

bool explain_row(const Result *result, size_t position, Task *task, Text *lines)
{
    return append_cells(result, position, &result->sheet.table->columns, task, lines);
}

bool explain_table_row(Table *table, size_t row, Task *task, Text *lines)
{
    return explain_row(&(Result){.sheet = {table, .row_count = table->row_count}}, row, task, lines);
}
