/* Makes one profile of several that are not one job, such as the repeats of a run. */
#pragma once

#include <countertop/load/load.h>

/* Appends their stack, which is called `name`. Profiles that cannot be in it follow as they are, and kernel
 * lists get a stack of their own beside dispatches, among which they would not be counted. */
bool stack_profiles(const ProfileArray *profiles, const char *name, StringPool *strings, Task *task,
                    ProfileArray *stacked);
