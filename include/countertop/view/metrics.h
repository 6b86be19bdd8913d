/* The catalog's metrics over a selection. */
#pragma once

#include <countertop/view/abbreviations.h>
#include <countertop/view/view.h>

typedef enum Figure {
    FIGURE_VALUE,
    FIGURE_MEAN,
    FIGURE_MIN,
    FIGURE_MAX,
    FIGURE_PEAK,
    FIGURE_PERCENT, /* of the peak */
    FIGURE_BASELINE,
    FIGURE_CHANGE, /* in percent */
    FIGURE_COUNT
} Figure;

static inline bool figure_is_percent(Figure figure)
{
    return figure == FIGURE_PERCENT || figure == FIGURE_CHANGE;
}

typedef struct MetricRow {
    const Metric *metric;
    Availability availability;
    const char *unit; /* with any normalisation: "requests per wave" */
    bool normalised;
    size_t depth; /* in a tree of metrics */
    Value figures[FIGURE_COUNT];
    const char *note;                 /* why a figure is missing or in doubt; may be NULL */
    const char *doubts[FIGURE_COUNT]; /* why each is in doubt; NULL for one that is not */
} MetricRow;

/* Whether any of its figures is. The note then gives the reason. */
static inline bool metric_is_doubted(const MetricRow *row)
{
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
        if (row->doubts[figure]) return true;
    return false;
}

/* In the catalog's order. Those that lack a counter are here, and not in the view's rows. */
struct Metrics {
    ARRAY(MetricRow) rows;
    bool compared;              /* with a baseline */
    const Abbreviations *names; /* of the kernels, in a picture */
};

void metrics_delete(Metrics *metrics);
/* NULL if the result does not have it. */
const MetricRow *metrics_find(const Metrics *metrics, const char *name);

/* From 0 to 1: its distance from the baseline, against the greater of the two, or a tenth of its peak if that
 * is more. So what is tiny on both sides does not count as having moved. */
double metric_movement(const MetricRow *row);

/* What --per accepts, the default first; NULL past the last. */
const char *normalisation_at(size_t index);

/* Appends lines of "label<TAB>text": the formula, and the value of everything that it names. */
bool explain_metric(const Result *result, const MetricRow *row, Task *task, Text *lines);
