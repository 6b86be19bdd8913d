/* The durations of the steps as bars from zero, in order, with a line on how the steps were found. */
#pragma once

#include <countertop/draw/grid.h>
#include <countertop/view/steps.h>

/* `current` is the bar with the cursor. The chart has at least one. */
void draw_step_chart(Canvas canvas, const StepChart *chart, size_t current);
