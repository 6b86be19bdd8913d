/* Finds the rows of a table that are the same dispatch. */
#pragma once

#include <countertop/model/key_table.h>
#include <countertop/model/table.h>

typedef struct Repetition {
    KeyTable dispatches;
    uint32_t *ids;     /* for each row, the number of its dispatch */
    IndexArray firsts; /* for each dispatch, its first row */
} Repetition;

/* Rows are one dispatch if they agree in id, kernel, GPU, process, thread and correlation, and with
 * `by_start` in their starts too. Pair it with repetition_done, whatever it gives. */
bool repetition_find(const Table *table, bool by_start, Task *task, Repetition *repetition);
void repetition_done(Repetition *repetition);

/* Kernel replay runs a dispatch once for each group of counters, and a trace may have a row for each time.
 * This keeps the first row. NULL after a failure. */
Table *dispatches_without_replays(Table *table, Task *task);
