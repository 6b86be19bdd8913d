/* Where a program's start-up ends, and its steady work begins. */
#pragma once

#include <countertop/analysis/time/lanes.h>
#include <countertop/analysis/time/repetition.h>

struct Startup {
    /* By when every kernel that recurs, and takes 1 % of the time, has run once, or if later, when the steps
     * begin that repeat through nearly all of the trace. */
    int64_t end;
    int64_t steady_from; /* the latter alone; 0 without such steps */
    Repetition steps;
};

/* As profile_lanes, and each recording has its `startup`. A timeline is drawn without waiting for those. */
Lanes *profile_lanes_with_startups(const Engine *engine, Profile *profile, Task *task);
