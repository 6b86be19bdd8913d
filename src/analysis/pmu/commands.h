/* The profilers' commands that count one run of a plan. */
#pragma once

#include <countertop/model/profile.h>

/* Ends every command, and stands for the user's program and its arguments. */
#define PROGRAM_WORD "./program"

typedef struct PlannedRun {
    size_t index; /* from 0 */
    size_t run_count;
    NameArray events;    /* by their spellings */
    bool is_overfull;    /* they are more than the counters hold, so the profiler must share those in time */
    bool wants_channels; /* some run of the plan does */
    const char *kernel_pattern; /* a regex for the whole names of the selected kernels; NULL for all */
    const Profile *profile;     /* that the plan is for, which may have no files */
    bool adds_to_profile;       /* the plan leaves out counters that it has */
} PlannedRun;

/* Each appends one line for a shell, without its end. */
void append_rocprofv3_command(Text *command, const PlannedRun *run);
void append_perf_command(Text *command, const PlannedRun *run);
