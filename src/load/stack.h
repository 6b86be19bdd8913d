/* Makes one profile of several that are not one job, such as the repeats of a run. */
#pragma once

#include <countertop/load/load.h>

/* Appends their stack, which is called `name`. Profiles without measurements follow unchanged. Where some
 * profiles have dispatches, kernel statistics get a second stack, since the kernel list would ignore them in
 * the first. */
bool stack_profiles(const ProfileArray *profiles, const char *name, const LoadRequest *request, Task *task,
                    ProfileArray *stacked);
