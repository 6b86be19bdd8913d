/* rocprof v2 can write a row for each XCC of a dispatch. */
#pragma once

#include <countertop/io/format.h>

#define XCC_COLUMN "XCC_Index"

/* A table with one row for each dispatch, or NULL after a failure. The counts of its XCCs add up, as they do
 * where rocprof writes one row. */
Table *dispatches_add_up_xccs(Table *table, const Input *input, Task *task);
