/* Lanes on a time axis under an overview of the run, with a metric track, the marked range and, given room,
 * the dispatches around the cursor. */
#pragma once

#include <countertop/draw/viewport.h>
#include <countertop/view/page.h>

typedef struct TimeWindow {
    int64_t from;
    int64_t span; /* at least 1 */
    Spot cursor;
    bool has_cursor; /* false if nothing is selected */
} TimeWindow;

/* The number of cells that the axis has in `area`. */
int timeline_axis_width(const Timeline *timeline, Rect area);
/* The height that shows every band, and a few dispatches under them. */
int timeline_rows_wanted(const Timeline *timeline);
/* `page` has the summary of the viewport's marked range. Without a cursor it is only the picture. */
void draw_timeline(Grid *grid, const Page *page, const Viewport *viewport, const TimeWindow *window,
                   bool focused);

/* Two rows: a rule with ticks at round times, and their labels. Times count from the profile's start. */
void draw_time_axis(Canvas canvas, int64_t from, int64_t span);
/* The least of 1, 2, 5, 10, 20 and so on whose labels do not touch on an axis of so many cells. */
int64_t round_time_step(int64_t latest, int64_t span, int width);
/* Spells a time in the unit that suits `latest`, with the decimals that tell times `step` apart. */
void append_time(Text *text, int64_t time, int64_t latest, int64_t step);
/* The same exactly, as a formula spells it: 1.5ms. */
void append_time_literal(Text *text, int64_t time);
