/* Every view. */
#pragma once

#include <countertop/view/view.h>

extern const View kernels_view;
extern const View dispatches_view;
extern const View channels_view;
extern const View timeline_view;
extern const View groups_view;
extern const View events_view;
extern const View plan_view;
extern const View runs_view;
extern const View metrics_view;
extern const View roofline_view;
extern const View presets_view;
extern const View balance_view;
extern const View correlate_view;
extern const View ranks_view;
extern const View compare_view;
extern const View findings_view;
extern const View notices_view;

/* The rows of the query's view, with the columns that views add. NULL, with the rule at fault, if its
 * categories do not compile. The caller releases it, before the snapshot. */
Table *subject_table(const Engine *engine, Profile *profile, const Query *query, const char **faulty,
                     Error *error);
/* Compiles the query's selection, and reads nothing. Pair it with selection_done, whatever it gives. */
bool view_open_selection(Selection *selection, const Engine *engine, Profile *profile, const Query *query,
                         Error *error);
/* Opens and runs the query's selection. Pair it with selection_done, whatever it gives. */
bool view_select(Selection *selection, const Engine *engine, Profile *profile, const Query *query,
                 Task *task);

/* The builder of a view that shows the selected rows with all their columns. */
bool list_selected_rows(Result *result, Selection *selection, Task *task);
/* A row for each of the profile's notices so far. */
Table *notices_table(StringPool *strings, const Profile *profile);
/* A row for each preset or metric that can be planned. NULL after a failure. */
Table *presets_table(const Engine *engine, const Profile *profile, Task *task);

/* Sets the balances of a result whose sheet lists the selected runs. */
bool balance_sheet(Result *result, const Selection *selection, Task *task);
/* Compiles the query's metric, or else the time. */
bool correlate_compile_metric(Selection *selection, const Query *query, const char **metric,
                              Compiled *compiled, Error *error);
