/* When a reader that someone watches shows the rows that it has so far. Where snapshots grow dear they grow
 * rare, so their total time stays in proportion to the reading's. */
#pragma once

#include <countertop/base/host.h>
#include <countertop/io/format.h>

/* With a zeroed one, the first is due at once. */
typedef struct SnapshotPace {
    int64_t begun;
    int64_t next;
} SnapshotPace;

/* For after each row. If it gives true, publish a snapshot and call snapshot_end. */
static inline bool snapshot_begin(SnapshotPace *pace, const Input *input, size_t row_count)
{
    enum { ROWS_BETWEEN_LOOKS = 4096 };
    if (row_count % ROWS_BETWEEN_LOOKS != 0 || !input->options || !input->options->progressive) return false;
    pace->begun = host_clock();
    return pace->begun >= pace->next;
}

static inline void snapshot_end(SnapshotPace *pace)
{
    enum { LEAST_INTERVAL_NS = 200000000, WORK_PER_COST = 16 };
    const int64_t now = host_clock();
    pace->next = now + MAX((now - pace->begun) * WORK_PER_COST, LEAST_INTERVAL_NS);
}
