/* The communication kernels of a job's ranks, matched into collective operations. Times are the files' own.
 */
#pragma once

#include <countertop/analysis/time/lanes.h>
#include <countertop/model/row_set.h>

typedef struct Collective {
    const char *name;  /* the operation's, or else the kernel's */
    const char *group; /* may be NULL */
    Value bytes;
    Value group_size;
    size_t recorded;  /* the ranks that have a kernel for it */
    bool is_selected; /* one of those kernels is */
    int64_t first_start;
    int64_t last_start;
    int64_t late_rank;
    int64_t end_skew;
    int64_t shortest;
    uint32_t late_row;
    int64_t time; /* of the last start, on the lanes' clock */
} Collective;

typedef struct Collectives {
    ARRAY(Collective) all; /* by first start */
    size_t unmatched;      /* kernels that have no partner on every rank of their group */
    bool clocks_differ;    /* the ranks' kernels do not end together, so their starts cannot be compared */
} Collectives;

/* The n-th communication kernel of a process group on each of its ranks is one collective. `table` is the
 * dispatches with their categories. The caller frees `all`. */
bool collectives_find(Collectives *collectives, const Lanes *lanes, const Table *table, const RowSet *rows,
                      StringPool *strings, Task *task);
/* The rate of the bus in bytes a second, as NCCL's tests define it. Missing without the operation and its
 * size. */
Value collective_bus_rate(const Collective *collective);
