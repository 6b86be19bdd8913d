/* rocprof-compute writes its passes one after another into one file of the long form. Each is another
 * execution, which may number the dispatches differently. */
#pragma once

#include <countertop/io/format.h>
#include <countertop/model/durations.h>
#include <countertop/model/join.h>

/* Appends the first record of each pass after the first. The columns are the records'. */
bool long_passes_find(const Column *id, const Column *start, const Column *counter, Task *task,
                      IndexArray *firsts);
/* The dispatches of a join that has only its parts so far, with the first one's times. `firsts` has each
 * part's first record. NULL after a failure. */
Table *long_passes_join(Join *passes, const uint32_t *firsts, const Origin *origin, const Input *input,
                        Task *task);
