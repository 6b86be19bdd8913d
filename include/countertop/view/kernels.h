/* What the picture of a kernel list has beside its rows. */
#pragma once

#include <countertop/view/view.h>

#define CATEGORY_COPY "copy and fill"
#define CATEGORY_COMMUNICATION "communication"
#define CATEGORY_OTHER "other"

/* Each built-in rule in turn, as NAME=REGEX; NULL past the last. */
const char *built_in_category(size_t index);

typedef struct CategoryShare {
    const char *name;
    Integer total_ns;
    Value exposed_ns; /* only worked out for communication */
} CategoryShare;

enum { HISTOGRAM_BINS = 240, SPARKLINE_POINTS = 240 };

/* The durations of the selected dispatches. */
typedef struct Distribution {
    size_t count;
    int64_t least;
    int64_t most;
    bool logarithmic; /* the bins from least to most, where those are far apart */
    size_t bins[HISTOGRAM_BINS];
    size_t point_count;
    int64_t points[SPARKLINE_POINTS]; /* in the table's order, the longest of each run of calls */
} Distribution;

struct KernelSummary {
    ARRAY(CategoryShare) categories; /* longest first; none where the split would say nothing */
    Distribution *distribution;      /* only if the query asks for detail */
};

void kernel_summary_delete(KernelSummary *summary);
