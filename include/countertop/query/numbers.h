/* Whole columns as arrays, for the views that work on samples. */
#pragma once

#include <countertop/query/listing.h>
#include <countertop/query/samples.h>

/* The selected rows of each column, one after another, with NaN for missing. The caller frees them. NULL
 * after a failure. */
double *numbers_read(Task *task, const Column *columns, size_t count, const RowSet *rows);

/* Appends the selection's counts and levels, its derived columns, and the metrics that a list of runs
 * shows. */
void numbers_list(Selection *selection, ColumnArray *columns);

/* For each selected row, a number that it shares with those of the same value; 0 if `column` is NULL. The
 * caller frees it. `keys` may come with those of another table, and gets the values. */
uint32_t *numbers_of_keys(Task *task, const Column *column, const RowSet *rows, KeyTable *keys);
/* The same by region, since only the runs of one region are alike. */
uint32_t *numbers_regions(Task *task, const Selection *selection, KeyTable *regions);
