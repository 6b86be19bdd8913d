/* How the profiles of a stack scatter, which the calls within each do not show. */
#pragma once

#include <countertop/query/change.h>
#include <countertop/query/listing.h>

/* Gives the number of profiles with each of the `settings`, which must have all of the selection's. Without
 * them all the profiles are repeats, and it gives one number. NULL after a failure; the caller frees it. */
size_t *measure_runs(Selection *selection, bool by_call, KeyTable *settings, Task *task, RunNoise *noise);
