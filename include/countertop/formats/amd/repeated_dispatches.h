/* Tables that have several rows for one dispatch. Each function gives a table with one, or NULL after a
 * failure. */
#pragma once

#include <countertop/io/format.h>

#define XCC_COLUMN "XCC_Index"

/* rocprof v2 can write a row for each XCC. Their counts add up, as they do where it writes one row. */
Table *dispatches_add_up_xccs(Table *table, const Input *input, Task *task);
/* Kernel replay runs a dispatch once for each group of counters, and may trace each run. The first stands. */
Table *dispatches_without_replays(Table *table, Task *task);
