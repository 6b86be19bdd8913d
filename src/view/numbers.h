/* Whole columns as arrays, for the views that work on samples. */
#pragma once

#include "listing.h"

#include <countertop/query/samples.h>

/* The selected rows of each column, one after another, with NaN for missing. The caller frees them. NULL
 * after a failure. */
double *numbers_read(Task *task, const Column *columns, size_t count, const RowSet *rows);

/* Appends the selection's counts and levels, its derived columns, and the metrics that a list of runs shows.
 */
void numbers_list(Selection *selection, ColumnArray *columns);

/* For each selected row, a number that it shares with those of its region: only they are alike. The caller
 * frees it. `regions` may come with those of another table, and gets their names. */
uint32_t *numbers_regions(Task *task, const Selection *selection, KeyTable *regions);
