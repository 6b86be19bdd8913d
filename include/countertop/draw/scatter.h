/* A scatter plot, with its diagonal and a legend of its series. */
#pragma once

#include <countertop/draw/plot.h>
#include <countertop/view/scatter.h>

/* So many series have a colour each. More all have one. */
enum { MOST_COLOURED_SERIES = 7 };

/* Sets axes that hold all the points, of which there is at least one. */
void scatter_fit_axes(const Scatter *scatter, PlotAxis *x, PlotAxis *y);
/* The places of the two ends of the diagonal within those axes: x, y, x, y. False if it has none there. */
bool scatter_diagonal(const Scatter *scatter, const PlotAxis *x, const PlotAxis *y, double ends[4]);
/* `current` is the row whose point is marked, or NO_ROW. */
void draw_scatter(Canvas canvas, const Scatter *scatter, uint32_t current);
