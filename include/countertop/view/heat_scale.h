/* From the values of a heatmap's row to places on its colour ramp. NaN stands for missing throughout. */
#pragma once

#include <countertop/query/options.h>
#include <countertop/query/samples.h>

/* Whether its ramp runs both ways from a middle. */
static inline bool scale_diverges(ScaleKind kind)
{
    return kind == SCALE_MEDIAN || kind == SCALE_CHANGE;
}

/* Replaces a row's values by their scores: the value, its logarithm, its share of the row, or log2 of its
 * ratio to the row's median; a change in percent scores log2 of the ratio that it stands for. What no
 * logarithm reaches scores an infinity. */
void scale_score(ScaleKind kind, double *values, size_t count);

/* The scores at the two ends of the ramp. */
typedef struct Scale {
    ScaleKind kind;
    double low;
    double high;
    bool is_flat; /* it diverges, and every score lies near its middle */
} Scale;

/* Start with scale_empty, show it every score, and settle it. */
Scale scale_empty(ScaleKind kind);
void scale_widen(Scale *scale, double score);
/* Keeps the ramp from stretching so far that an even row would look uneven. */
void scale_settle(Scale *scale, size_t channel_count);
/* From 0 to 1; the median lies at a half. */
double scale_place(const Scale *scale, double score);
