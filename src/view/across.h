/* A heatmap whose columns are the ranks of a job, or the runs of a table, in place of channels. */
#pragma once

#include <countertop/query/listing.h>
#include <countertop/view/heatmap.h>

/* Fills in the result's heatmap, and starts the listing with its rows and cells. If there are more than
 * `most_columns` columns, it keeps the highest of each few neighbours. */
bool across_begin(Listing *listing, Result *result, Selection *selection, size_t most_columns, Task *task);
