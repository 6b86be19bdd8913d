/* What the views model and what-if share: a target's models, their warnings, and rows that begin with a
 * group. */
#pragma once

#include <countertop/analysis/model/fit.h>
#include <countertop/view/view.h>

#define MODEL_OPTIONS \
    (TAKES(QUERY_BY) | TAKES(QUERY_METRIC) | TAKES(QUERY_PER) | TAKES(QUERY_TERMS) | TAKES(QUERY_HOLD_OUT))

/* One target's models. */
typedef struct Models {
    Experiment experiment;
    Fit *fits; /* by group */
    size_t count;
} Models;

/* Pair it with models_done, even after a failure. `extra` is as for experiment_read. */
bool fit_models(Models *models, const Result *result, Selection *selection, const char *target,
                const NameArray *extra, Task *task);
void models_done(Models *models);
/* Appends a line on each of the first few groups that have no model, or a bad one. */
void models_warn(Text *text, const Models *models);
/* Makes the warnings the result's remark, which a script sees too, and the note its footnote. It disposes of
 * both. */
void models_set_notes(Result *result, Text *warnings, Text *note);

/* A small table whose rows begin with a group's keys. */
typedef struct KeyedRows {
    const Listing *groups;
    uint32_t *order; /* the groups, by their keys */
    ColumnArray heads;
    SmallTable rows;
} KeyedRows;

/* It must stay where it is. `heads` follow the keys. */
void keyed_rows_init(KeyedRows *keyed, const Listing *groups, StringPool *strings, const Column *heads,
                     size_t count);
void keyed_rows_add(KeyedRows *keyed, size_t group, const Value *figures);
/* As list_rows. */
bool keyed_rows_list(KeyedRows *keyed, Result *result, bool filled, Task *task);
