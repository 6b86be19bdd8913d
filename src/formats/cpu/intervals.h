/* The runs that are intervals of time, as activities for the timeline. */
#pragma once

#include <countertop/base/strings.h>
#include <countertop/model/table_builder.h>

/* It has a row for each run. Dispose of it with builder_done. */
void intervals_init(TableBuilder *intervals);
/* `lane` is interned, and the start may be missing. */
void intervals_set(TableBuilder *intervals, StringPool *strings, size_t row, const char *lane, Value start_ns,
                   Value end_ns);
/* The rows that were set, with the columns of their runs too. NULL if there are none. */
Table *intervals_table(const TableBuilder *intervals, const Table *runs);
