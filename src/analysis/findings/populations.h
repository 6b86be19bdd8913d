/* Ranks or threads that fall into two groups. */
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

/* Gives whether it added a finding. */
bool judge_populations_by_time(Findings *findings, const Peers *peers);
/* Finds two groups that run different numbers of instructions in about the same time. */
void judge_populations_by_work(Findings *findings, const Peers *peers);
