/* Ranks or threads that fall into two groups, although none of them is a straggler. */
#pragma once

#include "contrast.h"

/* Runs that should be alike. The listing's last key is the rank, thread or process. */
typedef struct Peers {
    const Listing *listing;
    const Counts *counts;
    const IndexArray *rows;
    const double *times; /* by row of the listing */
    const char *metric;  /* that has those */
    Unit unit;           /* nanoseconds, or none for cycles */
    double noise;        /* the difference in them that is only the system's */
} Peers;

void judge_populations(Findings *findings, const Peers *peers);
