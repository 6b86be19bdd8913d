/* A view answers a query about a profile. Adding one is a file that defines a View, and a row in VIEWS. */
#pragma once

#include <countertop/analysis/tables/tables.h>
#include <countertop/query/options.h>
#include <countertop/view/result.h>

/* Fills in the result, from a selection that has run. */
typedef bool (*ViewBuilder)(Result *result, Selection *selection, Task *task);

/* A view's section in the report. A view with a title is in every report whose profile it fits. */
typedef struct ReportEntry {
    const char *title;
    size_t rows;       /* the most that the section shows, unless --limit says otherwise */
    const char *about; /* a sentence for a reader who has never seen the view; may be NULL */
    int place;         /* lower ones come first, and equal ones in the order of VIEWS */
    const char *by;    /* what dispatches are grouped by unless --by says; may be NULL */
    const char
        *omitted; /* columns that only a report of this view alone shows, between spaces; may be NULL */
    bool needs_baseline;                       /* it is left out without one */
    bool (*is_wanted)(const Profile *profile); /* likewise where this says no; may be NULL */
    bool needs_several; /* it is left out where the profile has one row of its subject */
} ReportEntry;

/* Only the name, the subject and `rows` are required. */
struct View {
    const char *name;
    Subject subject;                              /* SUBJECT_COUNT for the notices, which every profile has */
    const Subject *fallbacks;                     /* SUBJECTS(...) to show where the profile lacks that one */
    bool (*fits)(const Table *table);             /* whether the subject's table has what the view needs */
    bool (*fits_profile)(const Profile *profile); /* likewise for the rest of the profile */
    const char *needs;                            /* what `fits` looks for, in words for the user */
    TableGetter *table; /* what it selects from, if that is not the subject's table */

    ReportEntry report;

    ViewBuilder rows;
    ViewBuilder picture; /* for the screen and for pictures, where those differ from `rows` */

    OptionSet takes; /* of the options that only some views take */
    /* Refuses a query that lacks an option. */
    bool (*accepts)(const Query *query, Error *error);
    /* Compiles --metric, or the view's default, and sets `metric` to the formula that it took. */
    bool (*compile_metric)(Selection *selection, const Query *query, const char **metric, Compiled *compiled,
                           Error *error);
    const char *own_key;          /* a name for --by that is no column of the table */
    const char *own_group_column; /* likewise for --columns, once the rows are grouped */

    bool shows_table_columns; /* --columns names the table's, so it can be checked before the view runs */
    bool lists_hardware;      /* its rows are what can be counted, whichever table it falls back on */
    bool lists_dispatches;   /* a row for each, so a kernel is reached by a condition and not by the cursor */
    bool divides_counts;     /* it divides the file's counts by --per, as divisor.h does */
    bool divides_only_runs;  /* it refuses --per for any other subject */
    bool uses_lanes;         /* so readers should keep each dispatch's GPU and queue as they index a file */
    bool wants_all_numbers;  /* so readers should keep those too */
    bool ignores_activities; /* its rows depend on them only through columns that a query names */
    bool marks_outliers_in_picture; /* so its plain rows have no use for --threshold */
    bool colours_kernels;           /* so its picture has a legend */
    bool shows_changes;             /* it has a use for a baseline */
    /* It judges its groups against a baseline. So it takes --per dispatch, and --fail-over follows its
     * --by. */
    bool gives_verdicts;
    bool opens_with_baseline; /* it is the default for a profile that has a baseline */
    bool is_surveyed;         /* its picture has a survey of every column, for their bars and scales */
    bool reads_every_column;  /* before it runs, so that the notices are complete */
};

/* A profile opens on the first that fits it and takes the query's options. */
/* clang-format off */
#define VIEWS(ROW) \
    ROW(VIEW_KERNELS, kernels_view) \
    ROW(VIEW_DISPATCHES, dispatches_view) \
    ROW(VIEW_RUNS, runs_view) \
    ROW(VIEW_CHANNELS, channels_view) \
    ROW(VIEW_TIMELINE, timeline_view) \
    ROW(VIEW_GROUPS, groups_view) \
    ROW(VIEW_EVENTS, events_view) \
    ROW(VIEW_PRESETS, presets_view) \
    ROW(VIEW_PLAN, plan_view) \
    ROW(VIEW_METRICS, metrics_view) \
    ROW(VIEW_ROOFLINE, roofline_view) \
    ROW(VIEW_FINDINGS, findings_view) \
    ROW(VIEW_COMPARE, compare_view) \
    ROW(VIEW_REGIONS, regions_view) \
    ROW(VIEW_RANKS, ranks_view) \
    ROW(VIEW_BALANCE, balance_view) \
    ROW(VIEW_CORRELATE, correlate_view) \
    ROW(VIEW_BREAKDOWN, breakdown_view) \
    ROW(VIEW_OPERATORS, operators_view) \
    ROW(VIEW_HOST, host_view) \
    ROW(VIEW_TREE, tree_view) \
    ROW(VIEW_STEPS, steps_view) \
    ROW(VIEW_STEP_CHANGES, step_changes_view) \
    ROW(VIEW_SEQUENCES, sequences_view) \
    ROW(VIEW_COLLECTIVES, collectives_view) \
    ROW(VIEW_SCALING, scaling_view) \
    ROW(VIEW_PLOT, plot_view) \
    ROW(VIEW_MODEL, model_view) \
    ROW(VIEW_WHAT_IF, what_if_view) \
    ROW(VIEW_NOTICES, notices_view)

#define VIEW_ID(id, view) id,
typedef enum ViewId { VIEWS(VIEW_ID) VIEW_COUNT } ViewId;
#undef VIEW_ID
/* clang-format on */

/* VIEW_COUNT if no view has the name. */
ViewId view_id(const char *name);
/* NULL past the last. */
const View *view_at(size_t index);
const View *view_find(const char *name);
/* Which of the profile's tables it would show. */
Subject view_subject(const View *view, const Profile *profile);
bool view_fits(const View *view, const Profile *profile);
/* The view to open a profile with. */
const View *view_default(const Profile *profile);
/* The view that the query names, or else the one that suits it and the profile. */
const View *view_for_query(const Query *query, const Profile *profile);
/* The same for any profile with kernels and no baseline; NULL if it depends on the profile. */
const View *view_for_kernels(const Query *query);
/* Fails if the query has an option that the view has no use for. */
bool view_accepts(const View *view, const Query *query, Error *error);
/* Whether the view shows the counts of the profile's runs, and so divides them by the query's `per`. */
bool view_divides_runs(const View *view, const Profile *profile);
/* The kind of file that has data for the view. */
const char *view_needs(const View *view);

/* The query's view must fit the profile. A bad regex or formula is a usage error that quotes it. */
Result *view_run(const Engine *engine, Profile *profile, const Query *query, Shape shape, Task *task);

/* Compiles the query's regexes and formulas, and reads nothing. An error's column counts in `*faulty`. */
bool view_check(const Engine *engine, Profile *profile, const Query *query, const char **faulty,
                Error *error);

/* Whether only a profile with a baseline has a column of this name. */
bool column_needs_baseline(Span name);

/* Appends what a formula can name in the query: every name, or only those with a value per channel. */
void view_list_names(const Engine *engine, Profile *profile, const Query *query, bool per_channel,
                     NameArray *names);
