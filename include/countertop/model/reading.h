/* The three ways to read columns: a block, a pass over a table, and chosen rows.
 * All the columns of one call belong to one table. */
#pragma once

#include <countertop/model/column.h>
#include <countertop/model/row_set.h>

/* Which sources to ask for what, in which order. Threads may share one. */
typedef struct ReadPlan ReadPlan;

ReadPlan *read_plan_new(const Column *columns, size_t count);
void read_plan_delete(ReadPlan *plan);
/* Sets one block per column, which the caller releases. After a failure there are none. */
bool read_plan_run(const ReadPlan *plan, Task *task, size_t block, Block **blocks);

typedef struct Scan {
    const Column *columns; /* at least one */
    size_t column_count;
    const RowSet *rows; /* blocks with none of these are skipped; NULL for all */
    bool in_order;      /* visits come one at a time and by row, and not on many threads at once */
    void *context;
    bool (*visit)(Task *task, void *context, size_t first_row, Block *const *blocks);
} Scan;

/* Reads on all cores, and streams past the block cache. */
bool columns_scan(Task *task, const Scan *scan);
/* The same for a list of blocks, which ascend, in place of the scan's rows. */
bool columns_scan_blocks(Task *task, const Scan *scan, const IndexArray *blocks);
/* Several scans of one table in a single pass, each in order. One may have no columns. */
bool columns_scan_together(Task *task, const Scan *scans, size_t count);

/* Sets blocks[c] to the values of columns[c] at `rows`, in that order; NO_ROW gives missing. Only the blocks
 * that hold those rows are read. After a failure there are none. */
bool columns_gather(Task *task, const Column *columns, size_t column_count, const uint32_t *rows,
                    size_t row_count, Block **blocks);
/* The same, with a list of rows for each column. */
bool columns_gather_each(Task *task, const Column *columns, size_t column_count, const uint32_t *const *rows,
                         size_t row_count, Block **blocks);
