/* Two axes with dots between them, which the roofline and the scatter plots are drawn on. */
#pragma once

#include <countertop/base/units.h>
#include <countertop/draw/grid.h>

/* Places on an axis are its values, or their logarithms. */
typedef struct PlotAxis {
    double low;
    double high;
    int base;  /* of the logarithms: 2 or 10, or else 0 */
    int shift; /* the power of ten that the values count in */
    Unit unit;
    const char *title;
} PlotAxis;

enum { MOST_TICKS = 32 };

typedef struct Tick {
    double place;
    Label label;
} Tick;

/* NaN for a value that a logarithmic axis cannot show. */
double axis_place(const PlotAxis *axis, double value);
/* From 0 at the low end to 1 at the high one. */
double axis_share(const PlotAxis *axis, double place);
/* Sets round places, at most `most` and MOST_TICKS, and gives their number. */
size_t axis_ticks(const PlotAxis *axis, size_t most, Tick *ticks);

enum { DOTS_ACROSS = 2, DOTS_DOWN = 4 };

typedef struct Plot {
    Canvas frame;  /* with the axes */
    Canvas canvas; /* between them; it may have no room */
    PlotAxis x;
    PlotAxis y;
    bool has_titles_inside; /* so that they hide no tick */
} Plot;

/* The caller sets the axes. */
Plot plot_within(Canvas frame);
/* The dot of a place, counted from the canvas's corner. */
int plot_dot_x(const Plot *plot, double place);
int plot_dot_y(const Plot *plot, double place);
/* A cell has one colour, so a dot takes a cell over from any other. `plain` stands in without braille. */
void plot_put_dot(const Plot *plot, int x, int y, Ink ink, char plain);
/* Puts a whole cell at two places. */
void plot_put_mark(const Plot *plot, double x, double y, Glyph glyph);
/* Writes a label at a cell where nothing else is, and gives whether it could. */
bool plot_place_label(const Plot *plot, int x, int y, Ink ink, const char *text);
void plot_draw_axes(const Plot *plot);
