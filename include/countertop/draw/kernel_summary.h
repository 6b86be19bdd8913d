/* The pictures that go with a kernel list. */
#pragma once

#include <countertop/draw/legend.h>
#include <countertop/view/kernels.h>

/* Sets a swatch for each entry of the legend that the list has, with its share of the time, and gives their
 * number. The longest come first, and the other kernels last. */
size_t kernel_swatches(const Result *result, Swatch *swatches);
/* A histogram of the durations over a sparkline of them, call by call. */
void draw_distribution(Canvas canvas, const Distribution *distribution, Ink ink);
