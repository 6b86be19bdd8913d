/* Kernel replay runs a dispatch once for each group of counters, and rocpd has a row for every run. */
#pragma once

#include <countertop/model/column.h>

/* The quick test that most files pass: no dispatch's id comes twice. Zero it, and set `row_count`. */
typedef struct RepeatedIds {
    size_t row_count;
    bool may_repeat;
    uint64_t *seen; /* a bit for each id, modulo their number */
} RepeatedIds;

void repeated_ids_add(RepeatedIds *ids, const Block *block);
void repeated_ids_done(RepeatedIds *ids);

/* A dispatch's id, and what its runs have in common: the kernel's id, GPU, thread and correlation. */
enum { REPLAY_COLUMN_COUNT = 5 };

typedef struct Replays {
    IndexArray firsts;      /* for each dispatch, its first row */
    IndexArray dispatch_of; /* for each row */
} Replays;

/* For zeroed replays. Pair it with replays_done, whatever it gives. */
bool replays_find(const Column *columns, Task *task, Replays *replays);
void replays_done(Replays *replays);
