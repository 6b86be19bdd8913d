/* A profile's dispatches by GPU and queue, and its other activities, in order of time. Any question about a
 * stretch of time costs a binary search and a short walk, however many dispatches lie in it.
 *
 * Times are the files' own. In a job they are `time`, since the clocks of its hosts need not agree. */
#pragma once

#include <countertop/model/engine.h>
#include <countertop/model/profile.h>

typedef struct Activity {
    int64_t start;
    int64_t end;
    uint32_t row;    /* the dispatches come first, and then the other activities */
    uint32_t kernel; /* a string id */
} Activity;

/* What the first so many activities of a lane add up to. */
typedef struct Coverage {
    int64_t busy;    /* the union of their intervals */
    size_t furthest; /* the one that ends last; SIZE_MAX if there are none */
} Coverage;

typedef struct Recording Recording;

typedef struct Lane {
    const char *name;
    const char *gpu;      /* NULL for a lane of other activities */
    const char *own_name; /* the end of `name`, after the rank */
    int64_t rank;         /* 0 outside a job */
    const Recording *recording;
    ARRAY(Activity) activities; /* by start */
    Coverage *checkpoints;
    HashIndex first_calls;    /* of each kernel */
    ARRAY(struct Lane) tiers; /* if some activities overlap: all of them again, stacked so that few do */
} Lane;

/* What has one sequence of dispatch ids: a rank of a job, or else the whole profile. */
struct Recording {
    int64_t rank;
    int64_t clock_origin; /* the file's time at which its lanes' is 0 */
    size_t first_row;     /* of its dispatches */
    size_t end_row;
    const Lane *lanes; /* of those */
    size_t lane_count;
    Lane unrecorded;     /* the gaps across missing dispatch ids, which are not known to be idle */
    int64_t startup_end; /* by when every kernel that recurs, and takes 1 % of the time, has run once */
};

/* What is drawn as one band: a lane, or one of its tiers. It is never empty. */
typedef struct Band {
    const Lane *own;
    const Lane *whole;
} Band;

typedef struct BusyMark {
    int64_t time;
    int64_t busy;  /* the union of what started earlier, */
    int64_t reach; /* which ends here */
} BusyMark;

/* The neighbouring lanes of one GPU. */
typedef struct Device {
    const Lane *lanes;
    size_t lane_count;
    ARRAY(BusyMark) marks;
    bool is_dense; /* there is a mark for each stretch of work, which counts that stretch too */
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
} Lanes;

/* Built once per snapshot, which owns them. A dispatch without a duration is in no lane. */
Lanes *profile_lanes(const Engine *engine, Profile *profile, Task *task);

/* The number of activities that start before `time`. */
size_t lane_count_before(const Lane *lane, int64_t time);
/* NO_INDEX if the kernel never runs in the lane. */
uint32_t lane_first_call(const Lane *lane, uint32_t kernel);
/* Where the activity of that row is, given its start; SIZE_MAX if it is not in the lane. */
size_t lane_find(const Lane *lane, int64_t start, uint32_t row);
Coverage lane_coverage(const Lane *lane, size_t count);
int64_t lane_busy_between(const Lane *lane, int64_t from, int64_t to);
/* The time since the lane's latest earlier end, at least 0; missing for its first activity. */
Value lane_gap(const Lane *lane, size_t index);
/* How much of that was not recorded. */
int64_t lane_unrecorded_gap(const Lane *lane, size_t index);

/* The union of all its lanes' intervals. */
int64_t device_busy_between(const Device *device, int64_t from, int64_t to);
/* For a lane of dispatches it is of the time that was recorded, and missing if none was. */
Value lane_busy_percent(const Lane *lane, int64_t from, int64_t to);
/* The mean of that over the GPUs, each with all its lanes together. */
Value lanes_busy_percent(const Lanes *lanes, int64_t from, int64_t to);
/* The time that was not recorded; in a job, of the rank that lacks most. */
int64_t lanes_unrecorded_between(const Lanes *lanes, int64_t from, int64_t to);
/* For an overview: how much of the time the busiest GPU, or without any the busiest lane, was busy, from 0
 * to 1. Among very many, it is the mean of that over thousandths of the run. */
double lanes_busiest_share(const Lanes *lanes, int64_t from, int64_t to);
/* Formulas for a row's start and end, in the lanes' time. */
const char *lanes_start_formula(const Lanes *lanes);
const char *lanes_end_formula(const Lanes *lanes);
