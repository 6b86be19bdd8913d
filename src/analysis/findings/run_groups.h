/* Groups of CPU runs that a rule judges as one: all the threads and intervals of a region, or of an
 * execution. */
#pragma once

#include "finder.h"

/* Appends, each with a comma, the columns in which runs must agree to be the same code under the same
 * conditions.
 */
void append_keys_of_like_runs(Text *by, const Table *runs);
/* Groups the selection by those columns and by a stack's profile, and last by `more`, which may be NULL. Pair
 * it with listing_done, even after a failure. */
bool list_like_runs(Listing *listing, const Findings *findings, const char *more, Task *task);
/* How many columns name a place, such as a rank, a thread or a CPU. */
size_t count_places(const Table *runs);
/* The formula of a group's nanoseconds. Each rank has a time of its own, and so has each thread in a region,
 * so those are added up. The threads and CPUs of one measurement share theirs. */
const char *runtime_formula(const Table *runs);
/* Adds a finding about the group's first `key_count` keys, which name it and narrow its view. */
Finding *findings_add_group(Findings *findings, const Topic *topic, const Listing *listing, size_t group,
                            size_t key_count, double stake);

static inline Label label_seconds(double seconds)
{
    return label_real(1e9 * seconds, UNIT_NANOSECONDS);
}
