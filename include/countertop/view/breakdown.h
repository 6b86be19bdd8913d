/* What the picture of a breakdown has beside its rows. */
#pragma once

#include <countertop/analysis/host/breakdown.h>
#include <countertop/view/view.h>

/* All the GPUs together. */
typedef struct TimeShares {
    size_t gpu_count;
    double spans_ns;
    double percents[PART_COUNT]; /* of their spans; all 0 where those are */
    double idle_host_percent;    /* the part of the idle time that the host caused, likewise */
    bool is_serialised;          /* counters were collected, so the idle time is the profiler's */
} TimeShares;

extern const PictureType time_shares_type;

/* NULL if the result has none. */
static inline const TimeShares *result_time_shares(const Result *result)
{
    return result_picture(result, &time_shares_type);
}
