/* A row for each dispatch. */
#include <countertop/view/view.h>

const View dispatches_view = {
    .name = "dispatches",
    .subject = SUBJECT_DISPATCHES,
    .rows = list_selected_rows,
    .shows_table_columns = true,
    .lists_dispatches = true,
};
