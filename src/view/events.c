/* A row for each of a POWER processor's events. */
#include <countertop/view/view.h>

const View events_view = {
    .name = "events",
    .subject = SUBJECT_EVENTS,
    .rows = list_selected_rows,
    .shows_table_columns = true,
};
