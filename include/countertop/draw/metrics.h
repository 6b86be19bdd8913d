/* Metrics as an outline that folds by section. */
#pragma once

#include <countertop/draw/viewport.h>
#include <countertop/view/metrics.h>

typedef struct OutlineLine {
    const char *section;
    const MetricRow *row; /* NULL for the section's heading, which has the rest */
    bool folded;
    bool has_peaks;
    size_t count;
    size_t with_values;
} OutlineLine;

typedef struct Outline {
    OutlineLine *items;
    size_t count;
    size_t capacity;
    bool compared;   /* changes then take the place of the peaks */
    bool of_several; /* dispatches or runs, so the metrics have a spread */
} Outline;

/* A summary, and then the sections that have counters, folded unless they are a tree. Those in `toggled` are
 * the other way. With a regex, or with few metrics, there is no summary, and the sections start open. */
void outline_build(Outline *outline, const Result *result, const NameArray *toggled);

void draw_outline(Grid *grid, const Outline *outline, const Viewport *viewport, bool focused);
/* Its spread over the rows, or why it is missing. */
void draw_metric_status(Pen *pen, const MetricRow *row, bool of_several);
/* A metric's figure with its unit, where that is short; a dash for missing. */
Label metric_label(const MetricRow *row, Figure figure);
