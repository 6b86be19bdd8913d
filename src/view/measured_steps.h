/* The steps of a query, with their figures, for the two views of steps. */
#pragma once

#include <countertop/analysis/host/step_figures.h>
#include <countertop/view/view.h>

typedef struct MeasuredSteps {
    const Lanes *lanes;
    Steps *steps;
    StepFigures *figures;
} MeasuredSteps;

/* Pair it with measured_steps_done. It sets the footnote, which says where the steps are from. */
bool measure_steps(MeasuredSteps *measured, Result *result, const Selection *selection, Task *task);
void measured_steps_done(MeasuredSteps *measured);
/* By how many percent a step is longer than the median one of its recording. */
Value step_above_median(const MeasuredSteps *measured, size_t index);
