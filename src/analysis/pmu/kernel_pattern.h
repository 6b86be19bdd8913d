/* The regex with which a profiler keeps to the selected kernels. */
#pragma once

#include "plan.h"

/* Leaves `pattern` NULL if all the kernels are selected, or more than a command line should hold. */
bool find_kernel_pattern(Plan *plan, Task *task, const char **pattern);
