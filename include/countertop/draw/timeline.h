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
