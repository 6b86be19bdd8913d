/* What the picture of a kernel list has beside its rows. */
#pragma once

#include <countertop/view/view.h>

enum { HISTOGRAM_BINS = 240, SPARKLINE_POINTS = 240 };

/* The durations of the selected dispatches. */
typedef struct Distribution {
    size_t count;
    int64_t least;
    int64_t most;
    bool logarithmic; /* the bins from least to most, where those are far apart */
    size_t bins[HISTOGRAM_BINS];
    size_t point_count;
    int64_t points[SPARKLINE_POINTS]; /* in the table's order, the longest of each few consecutive calls */
} Distribution;

typedef struct KernelSummary {
    Integer totals_ns[LEGEND_ENTRY_COUNT]; /* of the selected kernels, by their entry in the legend */
    bool has_entry[LEGEND_ENTRY_COUNT];    /* some selected kernel has it, perhaps without a time */
    Distribution *distribution;            /* only if the query asks for detail */
} KernelSummary;

extern const PictureType kernel_summary_type;

/* NULL if the result has none. */
static inline KernelSummary *result_kernel_summary(const Result *result)
{
    return result_picture(result, &kernel_summary_type);
}
