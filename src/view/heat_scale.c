#include <countertop/view/heat_scale.h>

#include <countertop/base/averages.h>
#include <countertop/base/memory.h>

#include <math.h>

/* The ends of the diverging ramp lie at least, and at most, this many times from the median. */
#define NARROWEST_RATIO 1.1
#define WIDEST_RATIO 16.0

static double against_median(double value, double median)
{
    if (value == median) return 0;
    if (value > 0 && median > 0) return log2(value / median);
    return value > median ? INFINITY : -INFINITY;
}

void scale_score(ScaleKind kind, double *values, size_t count)
{
    const double base = kind == SCALE_MEDIAN  ? median_of(values, count)
                        : kind == SCALE_SHARE ? spread_of(values, count).sum
                                              : 0;
    for (double *value = values; kind != SCALE_LINEAR && value < values + count; value++) {
        if (isnan(*value)) continue;
        if (kind == SCALE_MEDIAN)
            *value = against_median(*value, base);
        else if (kind == SCALE_CHANGE)
            *value = against_median(100 + *value, 100);
        else if (kind == SCALE_LOG)
            *value = *value > 0 ? log10(*value) : -INFINITY;
        else
            *value = base > 0 ? *value / base : 0;
    }
}

Scale scale_empty(ScaleKind kind)
{
    return (Scale){kind, INFINITY, -INFINITY};
}

void scale_widen(Scale *scale, double score)
{
    if (isinf(score) && scale_diverges(scale->kind)) score = 1;
    if (!isfinite(score)) return;
    scale->low = MIN(scale->low, score);
    scale->high = MAX(scale->high, score);
}

void scale_settle(Scale *scale, size_t channel_count)
{
    if (scale->low > scale->high) scale->low = scale->high = 0;
    if (scale_diverges(scale->kind)) {
        scale->is_flat = MAX(scale->high, -scale->low) < log2(NARROWEST_RATIO) / 2;
        scale->high = MIN(MAX(MAX(scale->high, -scale->low), log2(NARROWEST_RATIO)), log2(WIDEST_RATIO));
        scale->low = -scale->high;
    } else if (scale->kind == SCALE_LOG) {
        scale->low = MIN(scale->low, scale->high - 1);
    } else {
        scale->low = MIN(scale->low, 0);
        scale->high = MAX(scale->high, scale->kind == SCALE_SHARE ? MIN(2 / (double)channel_count, 1) : 0);
    }
}

double scale_place(const Scale *scale, double score)
{
    if (scale->high <= scale->low) return 0;
    return MAX(MIN((score - scale->low) / (scale->high - scale->low), 1), 0);
}
