/* The activities of one queue, thread or copy engine, in order of time. Any question about a stretch of time
 * costs a binary search and a short walk, however many activities lie in it. */
#pragma once

#include <countertop/model/engine.h>
#include <countertop/model/profile.h>

typedef struct Activity {
    int64_t start;
    int64_t end;
    uint32_t row;    /* the dispatches come first, and then the other activities */
    uint32_t kernel; /* a string id */
} Activity;

/* The time that a lane's first few activities cover. */
typedef struct Coverage {
    int64_t busy;    /* the union of their intervals */
    size_t furthest; /* the one that ends last; SIZE_MAX if there are none */
} Coverage;

typedef enum LaneKind {
    LANE_KERNELS,
    LANE_COPIES,
    LANE_API_CALLS,
    LANE_RANGES,
    LANE_OPERATORS,
    LANE_FILLS,
    LANE_GRAPHS,
    LANE_OTHER, /* such as perf's intervals */
    LANE_KIND_COUNT
} LaneKind;

/* "kernel", or what the column `activity` has for the others. NULL for LANE_OTHER. */
const char *lane_kind_name(LaneKind kind);

typedef struct Recording Recording;
typedef struct Startup Startup;

typedef struct Lane {
    const char *name;
    const char *gpu; /* NULL for a lane of other activities */
    LaneKind kind;
    int64_t rank; /* 0 outside a job */
    const Recording *recording;
    ARRAY(Activity) activities; /* by start */
    Coverage *checkpoints;
    bool has_overlaps;
    const char *works_on;  /* as `gpu`, but also for other GPU work, where their GPU is known */
    int64_t thread;        /* of a lane of the host; 0 where it is not known */
    HashIndex first_calls; /* of each kernel */
    /* If some activities overlap: all the activities again, spread over lanes so that few overlap. */
    ARRAY(struct Lane) tiers;
} Lane;

/* The dispatches that share one sequence of ids: a rank of a job, or else the whole profile. */
struct Recording {
    int64_t rank;
    int64_t clock_origin; /* the time in the file that is 0 in its lanes */
    size_t first_row;     /* of its dispatches */
    size_t end_row;
    const Lane *lanes; /* of those */
    size_t lane_count;
    Lane unrecorded;        /* the gaps across missing dispatch ids, which are not known to be idle */
    const Startup *startup; /* NULL until profile_lanes_with_startups has given these lanes */
};

static inline bool lane_is_gpu_work(const Lane *lane)
{
    return lane->kind == LANE_KERNELS || lane->kind == LANE_COPIES || lane->kind == LANE_FILLS ||
           lane->kind == LANE_GRAPHS;
}

/* The sum of two times, which stops at the greatest that there is. */
static inline int64_t time_sum(int64_t a, int64_t b)
{
    return a + MIN(b, INT64_MAX - a);
}

/* Sorts a lane's activities, and sets what is looked up in it. */
bool lane_summarise(Lane *lane, Task *task);
/* Gives a summarised lane tiers, if it needs them. */
bool lane_stack(Lane *lane, Task *task);
void lane_done(Lane *lane);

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
/* The part of lane_gap in which the profiler was not recording. */
int64_t lane_unrecorded_gap(const Lane *lane, size_t index);
