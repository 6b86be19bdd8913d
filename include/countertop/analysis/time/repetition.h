/* Finds a program's steps from the order of its kernels alone. */
#pragma once

#include <countertop/analysis/time/lane.h>

typedef struct Repetition {
    ARRAY(int64_t) starts; /* of the steps, and then the last one's end; empty for none */
    size_t period;         /* the dispatches of a step on the queue that showed it */
} Repetition;

/* Looks at the queue with most dispatches. It finds none unless a sequence of
 * several kernels repeats at least three times, through most of that queue. Leading steps that take far
 * longer than the median one are warm-up, and are left out. */
Repetition recording_find_repetition(const Recording *recording);
