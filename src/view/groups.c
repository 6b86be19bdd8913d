/* A row for each of a POWER processor's groups of events. */
#include <countertop/view/view.h>

const View groups_view = {
    .name = "groups",
    .report = {"Counter groups", 200, "The events of one group can be counted together, in one run.", -1,
               .omitted = "mmcr0 mmcr1 mmcra"},
    .subject = SUBJECT_GROUPS,
    .rows = list_selected_rows,
    .shows_table_columns = true,
};
