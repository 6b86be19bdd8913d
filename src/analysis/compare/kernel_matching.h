/* Which of a baseline's kernels, or other groups, stands for which of a listing's. */
#pragma once

#include <countertop/query/listing.h>

/* By current group, the baseline's or NO_ROW. The caller frees them. */
uint32_t *match_groups(const Listing *current, const Baseline *baseline);
/* Sets a number for each group of either side, for the caller to free. A current group has its own, which its
 * match shares. The baseline's other groups have greater ones. */
void match_number_parts(const Listing *listing, uint32_t **parts);
/* For groups by kernel: gives kernels that are gone the number of the new ones that took their place. */
bool match_renamed(const Listing *listing, bool by_call, uint32_t *const *parts, Task *task);
