#include "nvidia_rows.h"

#include <countertop/model/sources.h>

void nvidia_rows_init(NvidiaRows *rows, const Input *input)
{
    /* These become second names of the standard columns. */
    static const char *const names[STANDARD_COLUMN_COUNT] = {
        [COLUMN_DISPATCH] = "ID",  [COLUMN_KERNEL] = "Name", [COLUMN_GPU] = "Device",
        [COLUMN_QUEUE] = "Stream", [COLUMN_START] = "Start", [COLUMN_END] = "End"};
    *rows = (NvidiaRows){input};
    for (size_t id = 0; id < STANDARD_COLUMN_COUNT; id++)
        nvidia_rows_add_column(rows, (Column){names[id] ? names[id] : "",
                                              .type = id == COLUMN_KERNEL ? COLUMN_TEXT : COLUMN_NUMBER});
}

void nvidia_rows_done(NvidiaRows *rows)
{
    builder_done(&rows->cells);
    free(rows->columns.items);
}

size_t nvidia_rows_add_column(NvidiaRows *rows, Column column)
{
    ARRAY_PUSH(&rows->columns, column);
    return builder_add_column(&rows->cells, column.name, column.type);
}

void nvidia_rows_leave_out(NvidiaRows *rows, const CsvLine *line, const char *why)
{
    notices_tally(rows->input->notices, (Tally){rows->input->path, why, line->number, 1, line->number},
                  "row left out: %s", why);
    if (rows->left_out.count++ == 0) rows->left_out = (LeftOut){1, line->number, why};
}

void nvidia_rows_leave_out_width(NvidiaRows *rows, const CsvLine *line, size_t width)
{
    nvidia_rows_leave_out(rows, line,
                          line->cell_count == 0
                              ? "it is cut short, or a quote is misplaced"
                              : strings_printf(rows->input->engine->strings, "%s, where the header has %zu",
                                               label_plural(line->cell_count, "field", "fields").text,
                                               width));
}

void nvidia_rows_misfit(const NvidiaRows *rows, const CsvLine *line, const char *column, Span cell,
                        const char *wanted)
{
    enum { LONGEST_QUOTE = 40 };
    const Input *input = rows->input;
    cell.length = MIN(cell.length, LONGEST_QUOTE);
    notices_tally(input->notices, (Tally){input->path, column, line->number, 1, line->number},
                  "%s is '%s', which is not %s, so it is missing", column,
                  strings_intern_repaired(input->engine->strings, cell), wanted);
}

void nvidia_rows_set_launch(NvidiaRows *rows, size_t row, Value block_size, Value blocks)
{
    builder_set(&rows->cells, COLUMN_WORKGROUP, row, block_size);
    builder_set(&rows->cells, COLUMN_GRID, row, value_multiply(block_size, blocks));
}

/* The parts point into the table that it gives. */
static Table *finish(NvidiaRows *rows, DispatchParts *parts)
{
    const Input *input = rows->input;
    *parts = (DispatchParts){input->engine->strings, .origin = {input->path, input->time_notices}};
    Table *table = builder_finish(&rows->cells);
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *built = &table->columns.items[i];
        Column column = rows->columns.items[built->field];
        column.source = built->source;
        column.field = built->field;
        if (built->field < STANDARD_COLUMN_COUNT)
            parts->standard[built->field] = built;
        else
            ARRAY_PUSH(&parts->others, column);
    }
    return table;
}

Table *nvidia_rows_to_dispatches(NvidiaRows *rows)
{
    if (rows->cells.row_count == 0) return NULL;
    DispatchParts parts;
    Table *held = finish(rows, &parts);
    Table *table = dispatches_assemble(&parts);
    free(parts.others.items);
    table_release(held);
    return table;
}

Table *nvidia_rows_to_activities(NvidiaRows *rows, ActivityKind kind)
{
    if (rows->cells.row_count == 0) return NULL;
    DispatchParts parts;
    Table *held = finish(rows, &parts);
    ActivityParts work = {parts.strings, kind, .origin = parts.origin};
    memcpy(work.standard, parts.standard, sizeof work.standard);
    Table *table = activities_assemble(&work);
    for (size_t i = 0; i < parts.others.count; i++) table_add(table, parts.others.items[i]);
    free(parts.others.items);
    table_release(held);
    return table;
}

void nvidia_summaries_init(TableBuilder *summaries)
{
    for (size_t i = 0; i < COUNT_OF(summary_columns); i++)
        builder_add_column(summaries, standard_name(summary_columns[i]),
                           standard_column(summary_columns[i]).type);
}

Table *nvidia_summaries_finish(TableBuilder *summaries)
{
    if (summaries->row_count == 0) return NULL;
    Table *held = builder_finish(summaries);
    Table *table = table_new(held->row_count);
    for (size_t i = 0; i < COUNT_OF(summary_columns); i++)
        table_add_standard(table, summary_columns[i], table_standard(held, summary_columns[i]));
    table_release(held);
    return table;
}
