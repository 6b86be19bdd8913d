/* What the timeline's panel and its actions share. */
#pragma once

#include "handlers.h"

static inline const Timeline *timeline_of(const Panel *panel)
{
    return panel->result->timeline;
}

static inline const Activity *cursor_activity(const Panel *panel)
{
    return timeline_activity(timeline_of(panel), panel->window.cursor);
}

/* Keeps the window inside the run, and no narrower than a nanosecond a cell. */
void set_window(Panel *panel, Integer from, Integer span);
bool cursor_is_in_view(const Panel *panel);
void reveal_cursor(Panel *panel);
/* Looks from `band` on, in `direction`, for one with a selected activity, and goes to that nearest `time`. */
bool seek_band(Panel *panel, size_t band, int direction, int64_t time);
/* Adds a condition on time to the criteria that the panes share. */
bool filter_by_time(Explorer *explorer, const char *condition, Error *error);
/* A condition that holds for what starts in the marked range. */
const char *range_condition(const Panel *panel, StringPool *strings);
