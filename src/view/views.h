/* Every view. */
#pragma once

#include <countertop/view/view.h>

extern const View kernels_view;
extern const View dispatches_view;
extern const View channels_view;
extern const View timeline_view;
extern const View groups_view;
extern const View events_view;
extern const View runs_view;
extern const View notices_view;

/* The builder of a view that shows the selected rows with all their columns. */
bool list_selected_rows(Result *result, Selection *selection, Task *task);
/* A row for each of the profile's notices so far. */
Table *notices_table(StringPool *strings, const Profile *profile);
