/* Decides which of the profiles that state their ranks are one job, whatever their files are called.
 * docs/jobs.md gives the rules. */
#pragma once

#include "ranks.h"

/* Like ranks_group. Each rank's `position` must differ, and a job's `group` is its least position. */
void stated_ranks_group(RankArray *ranks);
