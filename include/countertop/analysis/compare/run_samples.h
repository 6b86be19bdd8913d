/* The runs of a selection and of its baseline, as samples of a column. Intervals, threads and regions are
 * parts of one run and no repeats of it, so they are added up first. */
#pragma once

#include <countertop/query/change.h>
#include <countertop/query/listing.h>

/* Each side's runs, divided by the values of one column. */
typedef struct RunSamples {
    Listing listings[SIDE_COUNT]; /* a row for each run and part */
    uint32_t *parts[SIDE_COUNT];  /* by selected row of those */
    KeyTable names;               /* of the parts; empty if there is only one */
    size_t part_count;
    const char *divider;
} RunSamples;

/* `divider` may be NULL, or a column that a side lacks. `by_row` takes each row for a run, as it is in a
 * table that does not say where its rows were counted. Pair it with run_samples_done, whatever it gives. */
bool run_samples_init(RunSamples *samples, Selection *const *selections, const char *divider, bool by_row,
                      Task *task);
void run_samples_done(RunSamples *samples);

/* Whether both sides are sweeps over parameters, with some of the same values. */
bool sides_share_settings(Selection *const *selections, Task *task, bool *are_shared);

/* The same for whole runs, which are alike only if they did the same work. `by` names the column that tells;
 * if it is NULL, that is the parameters, the command, the region, or a label that the sides have in common.
 */
bool run_samples_init_whole(RunSamples *samples, Selection *const *selections, const char *by, bool by_row,
                            Task *task);

typedef struct RunEvidence {
    Evidence all;
    Evidence *parts; /* the caller frees them, after a failure too */
    double medians[SIDE_COUNT];
    double runs[SIDE_COUNT];
} RunEvidence;

/* A side that lacks the column has no samples. */
bool run_samples_weigh(RunSamples *samples, const char *name, Method method, Task *task,
                       RunEvidence *evidence);
