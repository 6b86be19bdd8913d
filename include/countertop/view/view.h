/* A view answers a query about a profile. Adding one is a file with a `View`, and a row in views.c. */
#pragma once

#include <countertop/model/profile.h>
#include <countertop/query/options.h>
#include <countertop/query/selection.h>
#include <countertop/view/sheet.h>

typedef struct Heatmap Heatmap;
typedef struct Timeline Timeline;
typedef struct Metrics Metrics;
typedef struct Balances Balances;
typedef struct KernelSummary KernelSummary;
typedef struct Roofline Roofline;

/* It owns all that it needs, does not change, and may cross threads. */
typedef struct Result {
    References references;
    const Engine *engine;
    Profile *profile;
    Query query;
    Sheet sheet;      /* in a picture, what its header says */
    Heatmap *heatmap; /* a picture has one of these six */
    Balances *balances;
    KernelSummary *summary;
    Timeline *timeline;
    Metrics *metrics;
    Roofline *roofline;
    Subject subject; /* that the criteria chose among */
    size_t selected; /* rows of the view's subject that meet the criteria */
    size_t available;
    size_t undivided;      /* of the selected rows, those that lack what `per` divides their counts by */
    Value total_ns;        /* of the selection, where the view has summed it */
    Value longest_percent; /* the greatest share that one kernel has of it */
    const char *metric;    /* that it correlates with */
    const char *remark;    /* an interned sentence that must be read with the rows; may be NULL */
    const char *footnote;  /* interned lines on what the rows leave out, which are no notice; may be NULL */
    struct {
        size_t findings;
        size_t skipped; /* rules that could not run; a picture has rows for them after the findings */
    } rules;

    Block *kernels; /* in a picture with a row per kernel, the one at each position */
} Result;

Result *result_retain(Result *result);
void result_release(Result *result);
/* Whether each row of the sheet stands for a group of rows. */
bool result_is_grouped(const Result *result);

/* Fills in the result, from a selection that has run. */
typedef bool (*ViewBuilder)(Result *result, Selection *selection, Task *task);

#define OF(subject) (1U << (subject))

typedef struct View {
    const char *name;
    Subject subject;                  /* SUBJECT_COUNT for the notices, which every profile has */
    bool (*fits)(const Table *table); /* may be NULL: any table of the subject does */
    const char *needs;                /* what `fits` looks for */

    ViewBuilder rows;
    ViewBuilder picture;     /* NULL for a view that is only a table */
    unsigned other_subjects; /* that it can make do with, each as OF(subject); the last comes first */
} View;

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
/* Fails if the query has an option that the view has no use for. */
bool view_accepts(const View *view, const Query *query, Error *error);
/* Whether the view shows the counts of the profile's runs, and so divides them by the query's `per`. */
bool view_divides_runs(const View *view, const Profile *profile);
/* The kind of file that has data for the view. */
const char *view_needs(const View *view);

typedef enum Shape { SHAPE_ROWS, SHAPE_PICTURE } Shape;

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
