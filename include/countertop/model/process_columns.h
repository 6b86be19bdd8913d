/* Says of a trace's rows which process they belong to. */
#pragma once

#include <countertop/model/profile.h>

#define PROCESS_KEY "process_key" /* the hidden column that a profile's process_column may name */

/* Those that the rows name. The table may be NULL. */
bool table_count_processes(const Table *table, Task *task, size_t *count);

/* For a file that may hold a job: if several processes ran kernels, sets the profile's process_column, by
 * which the loader makes them ranks in the order of their ids. A process without kernels, such as the
 * launcher, goes with the first rank. */
bool profile_mark_ranks(Profile *profile, Task *task);

/* For an execution of which only some files name the process. Work and its launch are joined within a
 * process, so if the rows name exactly one, those that name none get it too. */
void profile_share_process(Profile *profile);
