/* Columns of a grouping that fold the rows of each group. They are computed when first read, all those of
 * one read in a single pass. */
#pragma once

#include <countertop/formula/lift.h>
#include <countertop/model/reading.h>
#include <countertop/query/grouping.h>

/* `weights` may be NULL. */
ColumnSource *aggregate_source_new(StringPool *strings, Grouping *grouping, const Column *weights);
/* For groups of runs: finds out which of the table's rows were counted side by side. Call it before
 * folding. */
bool aggregate_source_place(ColumnSource *source, const Table *runs, Task *task);
/* The `fold` of a Lifting, whose context is such a source. A counter's sum is in doubt where rows lack it. */
void aggregate_source_fold(void *context, const Part *parts, size_t count, Column *folded);

/* Runs the scans, and in the same pass folds all that has been asked for so far, unless the groups are too
 * many to keep the results. */
bool aggregate_source_fold_beside(ColumnSource *base, Task *task, const Scan *scans, size_t count);

/* How a folded column came about. */
typedef struct Folding {
    const char *method; /* "sum", "mean weighted by duration" and so on */
    Column rows_used;   /* those that had every input */
    Column rows;
} Folding;

/* False for a column of any other source. */
bool aggregate_describe(const Column *column, Folding *folding);
