/* How the GPUs' time divides, in one row. */
#pragma once

#include <countertop/draw/grid.h>
#include <countertop/view/breakdown.h>

/* Each part that takes any time, with its share, and then a bar of them all if there is room. */
void draw_time_shares(Canvas row, const TimeShares *shares);
