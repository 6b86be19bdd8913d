/* Two axes in SVG, which the roofline and the scatter plots are drawn on. */
#pragma once

#include "svg.h"

#include <countertop/draw/plot.h>

enum { PLOT_LEFT = 96, PLOT_WIDTH = 890, PLOT_HEIGHT = 470 };

typedef struct SvgPlot {
    double top;
    PlotAxis x;
    PlotAxis y;
} SvgPlot;

/* The point of the page for a place on each axis. */
double svg_plot_x(const SvgPlot *plot, double place);
double svg_plot_y(const SvgPlot *plot, double place);
/* It moves the page's `y` past the axes. */
void svg_draw_axes(Svg *svg, const SvgPlot *plot);
