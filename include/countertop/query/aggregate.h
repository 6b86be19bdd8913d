/* Columns of a grouping that fold the rows of each group. They are computed when first read, all those of
 * one read in a single pass. */
#pragma once

#include <countertop/formula/lift.h>
#include <countertop/query/grouping.h>

/* `weights` may be NULL. */
ColumnSource *aggregate_source_new(Grouping *grouping, const Column *weights);
/* The `fold` of a Lifting, whose context is such a source. */
void aggregate_source_fold(void *context, const Part *parts, size_t count, Column *folded);

/* How a folded column came about. */
typedef struct Folding {
    const char *method; /* "sum", "mean weighted by duration" and so on */
    Column rows_used;   /* those that had every input */
    Column rows;
} Folding;

/* False for a column of any other source. */
bool aggregate_describe(const Column *column, Folding *folding);
