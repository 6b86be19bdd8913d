/* The catalog's metrics over a selection. */
#pragma once

#include <countertop/analysis/names/abbreviations.h>
#include <countertop/view/view.h>

typedef enum Figure {
    FIGURE_VALUE,
    FIGURE_MEAN,
    FIGURE_MIN,
    FIGURE_MAX,
    FIGURE_PEAK,
    FIGURE_PERCENT, /* of the peak */
    FIGURE_BASELINE,
    FIGURE_CHANGE, /* in percent; of a percentage, in points */
    FIGURE_COUNT
} Figure;

static inline bool figure_is_percent(Figure figure)
{
    return figure == FIGURE_PERCENT || figure == FIGURE_CHANGE;
}

typedef struct MetricRow {
    Value figures[FIGURE_COUNT];
    const Metric *metric;
    const char *section;              /* the metric's, unless that is named for other hardware */
    const char *unit;                 /* with any normalisation: "requests per wave" */
    size_t depth;                     /* in a tree of metrics */
    const char *note;                 /* why a figure is missing or in doubt; may be NULL */
    const char *doubts[FIGURE_COUNT]; /* why each is in doubt; NULL for one that is not */
    /* For ranking changes: 1, or less where the events behind the metric are too few to matter. */
    double weight;
    Availability availability;
    bool normalised;
    bool is_of_rows; /* the profiler worked it out for each row, so a group has it only if they agree */
    bool lacks_rows; /* no row has all of its inputs */
} MetricRow;

/* Whether it has a natural scale: it is a percentage, or has a peak. */
static inline bool metric_has_scale(const MetricRow *row)
{
    return row->metric->unit == UNIT_PERCENT || value_is_number(row->figures[FIGURE_PEAK]);
}

/* Whether a share of a GPU's cycles or requests is above 100 %, by enough to show. */
static inline bool metric_overshoots(const MetricRow *row, Figure figure)
{
    return row->metric->unit == UNIT_PERCENT && row->metric->hardware == HARDWARE_AMD_GPU &&
           value_or_nan(row->figures[figure]) >= 100.05;
}

/* Whether any of its figures is. The note then gives the reason. */
static inline bool metric_is_doubted(const MetricRow *row)
{
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
        if (row->doubts[figure]) return true;
    return false;
}

/* The metrics in the catalog's order. Those that lack a counter are included, though the view's rows leave
 * them out. */
typedef struct Metrics {
    ARRAY(MetricRow) rows;
    NameArray divisors;         /* the values of --per that fit the hardware */
    bool compared;              /* with a baseline */
    const Abbreviations *names; /* of the kernels, in a picture */
} Metrics;

extern const PictureType metrics_type;

/* NULL if the result has none. */
static inline Metrics *result_metrics(const Result *result)
{
    return result_picture(result, &metrics_type);
}

/* NULL if the result does not have it. */
const MetricRow *metrics_find(const Metrics *metrics, const char *name);

/* How far a metric moved from the baseline, from 0 to 1, times its weight. The distance is measured against
 * half of its natural scale, or else against the greater of the two values. */
double metric_movement(const MetricRow *row);
