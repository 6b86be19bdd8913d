/* The profilers' commands that count one run of a plan. */
#pragma once

#include <countertop/analysis/pmu/planner.h>

typedef struct PlannedRun {
    size_t index; /* from 0 */
    size_t run_count;
    NameArray events; /* by their spellings */
    NameArray units;  /* for perf, the `pmu` of each event, or NULL for the core's; may be empty if all are */
    bool is_overfull; /* they are more than the counters hold, so the profiler must share those in time */
    bool wants_channels;        /* some run of the plan does */
    const char *kernel_pattern; /* from append_kernel_pattern; NULL for all */
    const Profile *profile;     /* that the plan is for, which may have no files */
    bool adds_to_profile;       /* the plan leaves out counters that it has */
    const char *unused_folder;  /* for runs that do not join the passes of the profile */
} PlannedRun;

/* In the working directory. Results that lay there already would mix with the new ones. */
const char *find_unused_folder(StringPool *strings);

/* Whether further runs can be opened as one profile with it. Otherwise a plan must count all that it needs.
 */
bool profile_takes_more_runs(const Profile *profile);

/* Whether perf can count the events of this `pmu` only for the whole machine. It may be NULL. */
bool unit_is_system_wide(const char *unit);

/* Appends a regex, in rocprofv3's dialect, that matches these whole names of kernels. */
void append_kernel_pattern(Text *pattern, const NameArray *kernels);

/* Each appends one line for a shell, without its end. */
void append_rocprofv3_command(Text *command, const PlannedRun *run);
void append_perf_command(Text *command, const PlannedRun *run);
void append_power_command(Text *command, const PlannedRun *run, uint32_t group);

/* The line that opens what the commands of rocprofv3 or perf wrote. Any run of the plan gives the same. */
void append_opening_command(Text *command, const PlannedRun *run);
