/* Finds a program's steps from the order of its kernels alone. */
#pragma once

#include <countertop/analysis/time/lane.h>

/* Sets the recording's `step_starts`, from the queue with most dispatches. It finds none unless a sequence of
 * several kernels repeats at least three times, through most of that queue. Leading steps that take far
 * longer than the median one are warm-up, and are left out. */
void recording_find_repetition(Recording *recording);
