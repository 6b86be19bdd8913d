/* A row for each dispatch. */
#include <countertop/view/view.h>

static bool is_held_in_memory(const Column *column)
{
    return column_is(column, COLUMN_KERNEL) || column_is(column, COLUMN_TIME) ||
           column_is(column, COLUMN_DURATION);
}

/* A screen also shows when each call ran, and in which shape. */
static bool picture_dispatches(Result *result, Selection *selection, Task *task)
{
    static const ColumnId revealed[] = {COLUMN_TIME, COLUMN_GRID, COLUMN_WORKGROUP, COLUMN_NONE};
    if (!list_selected_rows_with(result, selection, revealed, task)) return false;
    result->surveys = sheet_survey(&result->sheet, selection->rows, is_held_in_memory, task);
    return result->surveys != NULL;
}

const View dispatches_view = {
    .name = "dispatches",
    .subject = SUBJECT_DISPATCHES,
    .rows = list_selected_rows,
    .picture = picture_dispatches,
    .shows_table_columns = true,
    .lists_dispatches = true,
};
