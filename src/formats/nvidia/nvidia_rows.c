#include "nvidia_rows.h"

#include <countertop/model/activities.h>

void nvidia_rows_init(NvidiaRows *rows, const Input *input)
{
    /* Those up to the end become second names of the standard columns. */
    static const char *const names[ROLE_COUNT] = {
        [ROLE_DISPATCH] = "ID",  [ROLE_KERNEL] = "Name", [ROLE_GPU] = "Device",
        [ROLE_QUEUE] = "Stream", [ROLE_START] = "Start", [ROLE_END] = "End"};
    *rows = (NvidiaRows){input};
    for (size_t role = 0; role < ROLE_COUNT; role++)
        nvidia_rows_add_column(rows, (Column){names[role] ? names[role] : "",
                                              .type = role == ROLE_KERNEL ? COLUMN_TEXT : COLUMN_NUMBER});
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
    builder_set(&rows->cells, ROLE_WORKGROUP, row, block_size);
    builder_set(&rows->cells, ROLE_GRID, row, value_multiply(block_size, blocks));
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
        if (built->field < ROLE_COUNT)
            parts->roles[built->field] = built;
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

Table *nvidia_rows_to_copies(NvidiaRows *rows)
{
    if (rows->cells.row_count == 0) return NULL;
    DispatchParts parts;
    Table *held = finish(rows, &parts);
    const Column *const *roles = parts.roles;
    Table *table = activities_assemble(
        &(ActivityParts){parts.strings, ACTIVITY_COPY, roles[ROLE_KERNEL], roles[ROLE_START], roles[ROLE_END],
                         .correlation = roles[ROLE_CORRELATION], .origin = parts.origin});
    if (roles[ROLE_GPU]) table_add_standard(table, (Column){"gpu", .unit = UNIT_LABEL}, roles[ROLE_GPU]);
    if (roles[ROLE_QUEUE])
        table_add_standard(table, (Column){"queue", .unit = UNIT_LABEL}, roles[ROLE_QUEUE]);
    for (size_t i = 0; i < parts.others.count; i++) table_add(table, parts.others.items[i]);
    free(parts.others.items);
    table_release(held);
    return table;
}
