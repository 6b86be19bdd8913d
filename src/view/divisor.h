/* Divides counts by cycles, seconds or waves, for the views that show the file's own counts under --per. */
#pragma once

#include <countertop/query/divisor.h>
#include <countertop/view/result.h>

/* Divides the node by what the result's query names, if it is a count. */
bool divisor_apply(const Result *result, Selection *selection, NodeId *node, Error *error);
/* The same for a column that is a count of the file's. Derived ones and metrics stay as they were defined. */
bool divisor_apply_to_column(const Result *result, Selection *selection, Column *column, Error *error);
/* Sets the result's `undivided`. */
bool divisor_count_lacking(Result *result, Selection *selection, Task *task);
