/* What the rows of the action table run, by the file that has it. */
#pragma once

#include "state.h"

/* navigation.c */
void act_move(Explorer *explorer, int motion);
void act_show_pane(Explorer *explorer, int pane);
void act_cycle_pane(Explorer *explorer, int step);
void act_cycle_profile(Explorer *explorer, int step);
void act_maximise(Explorer *explorer, int unused);
void act_open(Explorer *explorer, int unused);
void act_back(Explorer *explorer, int unused);
void act_reload(Explorer *explorer, int unused);
void reload_files(Explorer *explorer);
void act_quit(Explorer *explorer, int unused);

/* editing.c */
extern const Question filter_question;
extern const Question where_question;
extern const Question derive_question;
extern const Question kind_question;
void act_undo(Explorer *explorer, int unused);
/* Makes `choices` the focused panel's, if their regexes and formulas compile. */
bool try_choices(Explorer *explorer, const Query *choices, Error *error);
/* The same for a change that no prompt is editing: it can be undone, and a failure is shown. */
void change_choices(Explorer *explorer, const Query *choices);
/* The NAME of "NAME = VALUE". */
Span assigned_name(const char *assignment);
/* Adds "NAME = VALUE" in place of one with that name. With no value it only removes. */
bool assign_in_list(const Explorer *explorer, TextList *list, const char *text, Error *error);
/* NULL for blank text. */
const char *intern_answer(const Explorer *explorer, const char *text);
void list_formula_names(const Explorer *explorer, const char *text, NameArray *names);

/* columns.c */
extern const Question columns_question;
extern const Question match_columns_question;
extern const Question by_question;
void list_column_names(const Explorer *explorer, const char *text, NameArray *names);
void act_sort(Explorer *explorer, int descending);
void act_hide(Explorer *explorer, int unused);

/* table_panel.c */
void act_mark(Explorer *explorer, int unused);

/* channels_pane.c */
extern const Question metric_question;
void act_cycle_metric(Explorer *explorer, int step);
extern const Question track_question;
void act_cycle_scale(Explorer *explorer, int unused);
void act_fold_xcds(Explorer *explorer, int unused);
void act_every_counter(Explorer *explorer, int unused);
void act_sort_by_imbalance(Explorer *explorer, int descending);
void act_overview(Explorer *explorer, int unused);
void cycle_heatmap_rows(Explorer *explorer);

/* kernels_pane.c */
extern const Question category_question;

/* timeline_actions.c */
extern const Question skip_question;
void act_next_match(Explorer *explorer, int forward);
void act_next_call(Explorer *explorer, int forward);
void act_next_gap(Explorer *explorer, int step);
void act_mark_range(Explorer *explorer, int unused);
void act_mark_window(Explorer *explorer, int unused);
void act_zoom(Explorer *explorer, int inward);
void act_pan(Explorer *explorer, int direction);
void act_fit(Explorer *explorer, int unused);
void act_reset(Explorer *explorer, int unused);

/* pmu_pane.c */
void act_switch_rows(Explorer *explorer, int unused);

/* metrics_pane.c */
void act_fold(Explorer *explorer, int unused);
void act_toggle_chart(Explorer *explorer, int unused);
void act_cycle_normalisation(Explorer *explorer, int unused);
void act_add_metric_column(Explorer *explorer, int unused);

/* reach.c */
void cycle_reach(Explorer *explorer);
void step_kernel(Explorer *explorer, bool forward);

/* roofline_pane.c */
void act_cycle_level(Explorer *explorer, int unused);

/* profile_page.c */
void act_show_profile(Explorer *explorer, int unused);
extern const Question machine_question;
extern const Question set_question;
extern const Question join_question;
extern const Question split_question;
extern const Question ranks_question;

/* planning.c */
extern const Question plan_question;

/* runs_pane.c */
void act_toggle_per_cycle(Explorer *explorer, int unused);
extern const Question correlate_question;

/* value_names.c */
extern const Question name_value_question;

/* comparing.c */
void act_baseline(Explorer *explorer, int unused);
void toggle_comparison(Explorer *explorer);

/* inspection.c */
void open_group_detail(Explorer *explorer, size_t group);
void act_explain(Explorer *explorer, int unused);
void act_notices(Explorer *explorer, int unused);
void act_help(Explorer *explorer, int unused);
/* Shows every field of one row of the profile's dispatches. */
void open_dispatch(Explorer *explorer, uint32_t row);
/* Explains a row of the focused panel's metrics. */
void open_metric(Explorer *explorer, const MetricRow *row);

/* exporting.c */
extern const Question export_question;

/* copying.c */
extern const Question copy_question;

/* themes.c */
extern const Question theme_question;
void act_next_theme(Explorer *explorer, int unused);

/* view_loading.c */
void list_saved_views(const Explorer *explorer, const char *text, NameArray *names);
extern const Question save_view_question;
extern const Question load_view_question;
/* The query without what the workspace's profile lacks, each piece of which becomes one of the faults of
 * `origin`.
 */
Query fit_query(const Explorer *explorer, const Workspace *workspace, const Query *query, const char *origin,
                Notices *faults);
/* Goes to the query's pane. It can be undone. */
bool show_fitted_query(const Explorer *explorer, Workspace *workspace, const Query *query, Error *error);
/* After show_fitted_query: applies the rest of the view, as far as it fits. Panes with no data are passed
 * over. */
void restore_layout(const Explorer *explorer, Workspace *workspace, const SavedView *view, const char *origin,
                    Notices *faults);

/* commands.c */
extern const Question setting_question;
extern const Question command_question;
extern const Question color_question;
extern const Question bind_question;
