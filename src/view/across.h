/* A heatmap whose columns are the ranks of a job, or the runs of a table, in place of channels. */
#pragma once

#include <countertop/query/listing.h>
#include <countertop/view/heatmap.h>

/* What stands in for the table's channels when the query names nothing; NULL if nothing can. */
const char *across_default(const Table *table);
/* The query's metric, or the time: it must be one number. For runs there may be none, and then every counter
 * has a row. */
bool across_compile_metric(Selection *selection, const Query *query, const char **metric, Compiled *compiled,
                           Error *error);
/* Fills in the result's heatmap and begins the listing with its rows and cells. Of more than `most_columns`
 * it keeps, from each stretch of neighbours, the one with the highest values. */
bool across_begin(Listing *listing, Result *result, Selection *selection, size_t most_columns, Task *task);
