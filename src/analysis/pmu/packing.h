/* Puts sets of hardware events into few runs, each of which has only so many counters. */
#pragma once

#include "index_lists.h"

#include <countertop/base/task.h>

/* A hardware event, which takes one counter of its unit for a run. */
typedef struct Claim {
    const char *name;
    const char *unit;  /* interned; may be NULL */
    uint32_t limit;    /* of the unit */
    uint64_t counters; /* a bit for each that can count it; 0 for any */
} Claim;

typedef struct Packing {
    ARRAY(Claim) claims;
    IndexLists needs; /* claims that must share a run, and that fit one */
    uint32_t *run_of; /* by need, once it is solved */
    size_t run_count;
    bool is_minimal;
} Packing;

/* Whether one run can count these claims. */
bool packing_allows(const Packing *packing, const IndexArray *claims);
bool packing_solve(Packing *packing, Task *task);
void packing_done(Packing *packing);
