/* Lanes on a time axis and, given room, the dispatches around the cursor. */
#pragma once

#include <countertop/draw/grid.h>
#include <countertop/view/timeline.h>

typedef struct TimeWindow {
    int64_t from;
    int64_t span; /* at least 1 */
    Spot cursor;
    bool has_cursor; /* false if nothing is selected */
} TimeWindow;

/* The number of cells that the axis has in `area`. */
int timeline_axis_width(const Timeline *timeline, Rect area);
void draw_timeline(Canvas canvas, const Timeline *timeline, const TimeWindow *window, bool focused);

/* Two rows: a rule with ticks at round times, and their labels. Times count from the profile's start. */
void draw_time_axis(Canvas canvas, int64_t from, int64_t span);
/* Spells a time in the unit that suits `latest`, with the decimals that tell times `step` apart. */
void append_time(Text *text, int64_t time, int64_t latest, int64_t step);
