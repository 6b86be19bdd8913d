/* Makes one profile of the ranks of a job: their rows one after another, with the columns `rank` and `host`.
 */
#pragma once

#include "ranks.h"

/* The profile has no name of its own yet. NULL after a failure. */
Profile *job_assemble(RankNaming naming, const Rank *ranks, size_t count, StringPool *strings, Task *task);
