/* What the picture of the steps has beside its rows. */
#pragma once

#include <countertop/view/view.h>

typedef struct StepBar {
    int64_t duration;
    double above_median; /* in percent */
    int64_t rank;
    bool is_slow; /* it is at least 10 % above, and far beyond the others' scatter */
} StepBar;

typedef struct StepChart {
    ARRAY(StepBar) bars; /* by row of the sheet's table */
    int64_t median;      /* of those */
    int64_t longest;
    size_t slow_count;
    const char *rank_column; /* NULL unless it is a job */
    const char *origin;      /* as Steps has it */
} StepChart;

extern const PictureType step_chart_type;

/* NULL if the result has none. */
static inline const StepChart *result_step_chart(const Result *result)
{
    return result_picture(result, &step_chart_type);
}
