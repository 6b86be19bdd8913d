/* A row for each of a POWER processor's groups of events. */
#include <countertop/view/view.h>

/* A screen has room for the events as one list sooner than for a column for each counter. */
static bool picture_groups(Result *result, Selection *selection, Task *task)
{
    return list_selected_rows_with(result, selection, (const ColumnId[]){COLUMN_EVENTS, COLUMN_NONE}, task);
}

const View groups_view = {
    .name = "groups",
    .report = {"Counter groups", 200, "The events of one group can be counted together, in one run.", -1,
               .omitted = "mmcr0 mmcr1 mmcra"},
    .subject = SUBJECT_GROUPS,
    .needs = "a POWER groups file; for another processor's events, name its list with --events",
    .rows = list_selected_rows,
    .picture = picture_groups,
    .shows_table_columns = true,
};
