/* How the GPUs' time divides, in one row. */
#pragma once

#include <countertop/draw/legend.h>
#include <countertop/view/breakdown.h>

/* Sets a swatch for each part that takes any time, and gives their number. */
size_t time_swatches(const TimeShares *shares, bool briefly, Swatch *swatches);
/* Each part that takes any time, with its share, and then a bar of them all if there is room. */
void draw_time_shares(Canvas row, const TimeShares *shares);
