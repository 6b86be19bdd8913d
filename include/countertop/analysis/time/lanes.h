/* A profile's dispatches by GPU and queue, and its other activities, in order of time.
 *
 * Times are the files' own. In a job they are `time`, since the clocks of its hosts need not agree. */
#pragma once

#include <countertop/analysis/time/sweep.h>

/* What is drawn as one band: a lane, or one of its tiers. It is never empty. */
typedef struct Band {
    const Lane *own;
    const Lane *whole;
} Band;

typedef struct BusyMark {
    int64_t time;
    int64_t busy;       /* the time covered by the activities that started earlier */
    int64_t latest_end; /* where the last of those ends */
} BusyMark;

/* One GPU, with the lanes of its queues, which lie next to each other in Lanes. */
typedef struct Device {
    const Lane *lanes;
    size_t lane_count;
    ARRAY(BusyMark) marks;
    bool is_dense; /* each unbroken period of work has a mark, which includes that period */
} Device;

/* A time in which one GPU ran no kernel. */
typedef struct Idle {
    int64_t start;
    int64_t end;
    const Lane *lane; /* of the dispatch that ends it */
} Idle;

typedef struct Lanes {
    ARRAY(Lane) lanes; /* those of dispatches first, and by name; none is empty */
    ARRAY(Band) bands;
    ARRAY(Device) devices;
    ARRAY(Recording) recordings; /* by rank, and then one for the lanes of ranks without dispatches */
    ARRAY(Idle) idles;           /* the longest few gaps that were recorded, longest first */
    bool of_job;                 /* or of a stack, whose recordings count as ranks here */
    const char *rank_column;     /* that numbers them */
    size_t name_width;           /* of the widest */
    float *busiest; /* see lanes_busiest_share; NULL where there are few enough lanes to ask each */
    int64_t start;
    int64_t end;
    Once by_row;
    Once survey;
    Once startups;
} Lanes;

/* Whether a table of dispatches or activities has what lanes are made from. */
bool table_has_times(const Table *table);
/* Built once per snapshot, which owns them. A dispatch without a duration is in no lane. */
Lanes *profile_lanes(const Engine *engine, Profile *profile, Task *task);

/* Sets the idles, and what the next four functions look up, once for a timeline that will be drawn. */
bool lanes_survey(Lanes *lanes, Task *task);
/* The union of all its lanes' intervals. */
int64_t device_busy_between(const Device *device, int64_t from, int64_t to);
/* The percentage of the time in which the lane was busy. For a lane of dispatches only recorded time counts,
 * and without any the value is missing. */
Value lane_busy_percent(const Lane *lane, int64_t from, int64_t to);
/* The mean of that percentage over the GPUs, each with all its lanes together. */
Value lanes_busy_percent(const Lanes *lanes, int64_t from, int64_t to);
/* The time that was not recorded; in a job, of the rank that lacks most. */
int64_t lanes_unrecorded_between(const Lanes *lanes, int64_t from, int64_t to);
/* For an overview: the share of the time, from 0 to 1, in which the busiest GPU was busy, or the busiest lane
 * if there is no GPU. With very many GPUs it is the mean over precomputed thousandths of the profile. */
double lanes_busiest_share(const Lanes *lanes, int64_t from, int64_t to);
/* Whether counters were collected for kernels that ran one at a time, so that the gaps are the profiler's. */
bool lanes_are_serialised(const Lanes *lanes, const Profile *profile);
/* Formulas for a row's start and end, in the lanes' time. */
const char *lanes_start_formula(const Lanes *lanes);
const char *lanes_end_formula(const Lanes *lanes);

/* A sweep that has begun, over a GPU's activities that start at `time` or later. */
Sweep sweep_from(const Device *device, int64_t time);

/* The profile whose lanes a column is computed from. It holds no reference, because a profile outlives its
 * columns. */
typedef struct LaneOwner {
    const Engine *engine;
    Profile *profile;
} LaneOwner;
