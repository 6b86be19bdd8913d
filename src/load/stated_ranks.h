/* Decides which of the profiles that state their ranks are one job, whatever their files are called.
 * docs/jobs.md gives the rules. */
#pragma once

#include "ranks.h"

/* Like ranks_group. Each rank's `position` must differ, and a job's `group` is its least position. */
void stated_ranks_group(RankArray *ranks);
/* After the folder that holds all its files. It adds the name to `taken`, and gives none that is there. */
const char *stated_job_name(StringPool *strings, const Rank *ranks, size_t count, NameArray *taken);
