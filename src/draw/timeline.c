/* Lays out a timeline, and draws what surrounds its bands. */
#include "timeline_picture.h"

#include <math.h>

enum {
    BUSY_WIDTH = 8,
    AXIS_ROWS = 2,
    TRACK_ROWS = 3,
    RANGE_ROWS = 2,
    TALLEST_LANE = 3,
    NARROWEST_LANE_NAME = 7,
    WIDEST_LANE_NAME = 20,
    MOST_TRACKED_BANDS = 256,
    LEAST_HEIGHT_WITH_OVERVIEW = 12,
};

static int lane_name_width(const Timeline *timeline)
{
    return (int)MIN(MAX(timeline->lanes->name_width, NARROWEST_LANE_NAME), WIDEST_LANE_NAME);
}

int timeline_axis_width(const Timeline *timeline, Rect area)
{
    return MAX(area.width - lane_name_width(timeline) - 2 - BUSY_WIDTH - 1, 1);
}

int timeline_rows_wanted(const Timeline *timeline)
{
    return (int)MIN(timeline->lanes->bands.count, INT16_MAX) + AXIS_ROWS +
           (timeline->track ? TRACK_ROWS : 0) + 3;
}

static Canvas axis_canvas(const TimePicture *picture, Grid *grid, Rect rows)
{
    return (Canvas){grid,
                    {rows.x + picture->axis_x, rows.y, MIN(picture->axis_width, rows.width - picture->axis_x),
                     rows.height}};
}

static void write_left(const TimePicture *picture, Canvas rows, int y, Ink ink, const char *text)
{
    Pen pen = pen_within(rows, 1, y, picture->axis_x - 2);
    pen_write(&pen, ink, text);
}

static void write_right(const TimePicture *picture, Canvas rows, int y, const char *text)
{
    Pen pen = pen_within(rows, picture->axis_x + picture->axis_width, y, BUSY_WIDTH + 1);
    if (text_width(text) < BUSY_WIDTH) pen.end--;
    pen_write_last(&pen, INK_FAINT, text);
}

/* The whole run, each cell as high as its busiest lane, with the part in view lit. */
static void draw_overview(const TimePicture *picture, Canvas row)
{
    const Lanes *lanes = picture->timeline->lanes;
    const TimeWindow whole = {lanes->start, MAX(lanes->end - lanes->start, 1)};
    const TimePicture run = {picture->timeline, &whole, picture->axis_x, picture->axis_width};
    const int first = time_cell(&run, picture->window->from);
    const int last = time_cell(&run, picture->window->from + picture->window->span - 1);
    const Canvas strip = axis_canvas(picture, row.grid, row.area);
    for (int x = 0; x < run.axis_width; x++) {
        const int64_t from = cell_time(&run, x);
        const int64_t to = MAX(cell_time(&run, x + 1), from + 1);
        const bool in_view = x >= first && x <= last;
        const Ink ink = in_view ? INK_MARK : INK_RULE;
        canvas_put(strip, x, 0, (Glyph){in_view ? U'·' : ' ', (uint8_t)ink});
        draw_column(strip, (Rect){x, 0, 1, 1}, 0.75 * lanes_busiest_share(lanes, from, to), ink);
    }
    canvas_put(row, picture->axis_x + first - 1, 0, (Glyph){'[', INK_MARK});
    canvas_put(row, picture->axis_x + last + 1, 0, (Glyph){']', INK_MARK});
    write_left(picture, row, 0, INK_FAINT, "run");
}

static void draw_band_margins(const TimePicture *picture, Canvas rows, size_t index, bool leads)
{
    const Lanes *lanes = picture->timeline->lanes;
    const Lane *lane = lanes->bands.items[index].whole;
    const TimeWindow *window = picture->window;
    const bool current = window->has_cursor && window->cursor.band == index;
    const Ink ink = current              ? (picture->focused ? INK_CURSOR : INK_CURSOR_IDLE)
                    : leads && lane->gpu ? INK_TEXT
                                         : INK_FAINT;
    write_left(picture, rows, rows.area.height - 1, ink, leads ? lane->name : "  ↳");
    const Value share = lane_busy_percent(lane, window->from, window->from + window->span);
    const bool tiny = value_or_nan(share) > 0 && value_or_nan(share) < 0.1;
    if (leads)
        write_right(picture, rows, rows.area.height - 1,
                    tiny ? "<0.1 %" : label_number(share, UNIT_PERCENT, EVERY_DIGIT).text);
}

/* Lanes are a row apart, and those of kernels taller, as far as there is room. Gives the bands that fit. */
static BandRange draw_bands(const TimePicture *picture, Grid *grid, Rect *rest, int room)
{
    const Lanes *lanes = picture->timeline->lanes;
    const int count = (int)lanes->bands.count;
    const int gaps = (int)lanes->lanes.count - 1;
    int of_kernels = 0;
    while (of_kernels <= gaps && lanes->lanes.items[of_kernels].gpu) of_kernels++;
    const bool spaced = count + gaps <= room;
    const int height = spaced ? MIN(1 + (room - count - gaps) / MAX(of_kernels, 1), TALLEST_LANE) : 1;
    const int shown = MIN(count, MAX(room, 1));
    const int first = MAX(MIN((int)picture->window->cursor.band - shown / 2, count - shown), 0);
    for (size_t i = (size_t)first; i < (size_t)first + (size_t)shown; i++) {
        const Band *band = &lanes->bands.items[i];
        const bool leads = i == (size_t)first || band[-1].whole != band->whole;
        if (spaced && leads && i > 0) rect_take_top(rest, 1);
        const Rect rows = rect_take_top(rest, leads && (band->whole->gpu || of_kernels == 0) ? height : 1);
        draw_band_margins(picture, (Canvas){grid, rows}, i, leads);
        draw_band(picture, axis_canvas(picture, grid, rows), i);
    }
    return (BandRange){(size_t)first, (size_t)shown};
}

/* Each cell is as high as the greatest value in it, from zero to the greatest in view. Among very many bands,
 * it is of those on screen. */
static void draw_track(const TimePicture *picture, Canvas rows, BandRange shown)
{
    const size_t all = picture->timeline->lanes->bands.count;
    const BandRange bands = all > MOST_TRACKED_BANDS ? shown : (BandRange){0, all};
    const Track *track = picture->timeline->track;
    const TimeWindow *window = picture->window;
    const double top = track_peak_of(picture->timeline, bands, window->from, window->from + window->span);
    const double bottom = MIN(track->least, 0);
    Pen pen = pen_within(rows, picture->axis_x, 0, picture->axis_width);
    pen_write(&pen, INK_DERIVED, track->metric);
    if (bands.count < all) pen_write(&pen, INK_FAINT, " of these lanes");
    if (isnan(top)) {
        pen_write(&pen, INK_FAINT, "  has no value here");
        return;
    }
    pen_printf(&pen, INK_FAINT, "  from %s to",
               label_number(value_real(bottom), track->unit, SHORTEN_LARGE).text);
    pen.x++;
    pen_write_whole(&pen, INK_FAINT, label_number(value_real(top), track->unit, SHORTEN_LARGE).text);
    write_left(picture, rows, rows.area.height - 1, INK_DERIVED, "track");
    for (int x = 0; x < picture->axis_width; x++) {
        const int64_t from = cell_time(picture, x);
        const double peak =
            track_peak_of(picture->timeline, bands, from, MAX(cell_time(picture, x + 1), from + 1));
        if (!isnan(peak))
            draw_column(rows, (Rect){picture->axis_x + x, 1, 1, rows.area.height - 1},
                        top > bottom ? MAX((peak - bottom) / (top - bottom), 1e-9) : 1e-9, INK_DERIVED);
    }
}

/* Thickens the rule between two times, or points to the side where they lie. */
static int underline(const TimePicture *picture, Canvas rule, int64_t from, int64_t to, Ink ink)
{
    const int first = time_cell(picture, from);
    const int last = time_cell(picture, MAX(to - 1, from));
    if (last < 0) canvas_put(rule, 0, 0, (Glyph){U'‹', (uint8_t)ink});
    if (first >= picture->axis_width)
        canvas_put(rule, picture->axis_width - 1, 0, (Glyph){U'›', (uint8_t)ink});
    canvas_fill(rule, first, 0, last - first + 1, (Glyph){U'━', (uint8_t)ink});
    return first;
}

static void draw_axis(const TimePicture *picture, Canvas rows, const Viewport *viewport, int hidden)
{
    const TimeWindow *window = picture->window;
    const Canvas rule = axis_canvas(picture, rows.grid, rows.area);
    draw_time_axis(rule, window->from - picture->timeline->origin, window->span);
    write_right(picture, rows, 0, "busy");
    Text more = {0};
    if (hidden > 0) text_printf(&more, "%d more", hidden);
    Pen pen = pen_within(rows, 1, 0, picture->axis_x - 2);
    pen_write_whole(&pen, INK_WARNING, text_string(&more));
    text_done(&more);
    const bool marking = viewport->marked_from < viewport->marked_to;
    if (marking) underline(picture, rule, viewport->marked_from, viewport->marked_to, INK_MARK);
    if (!window->has_cursor) return;
    const Activity *activity = timeline_activity(picture->timeline, window->cursor);
    canvas_put(rule,
               underline(picture, rule, activity->start, activity->end, marking ? INK_MARK : INK_ACCENT), 0,
               (Glyph){U'▲', INK_ACCENT});
}

void draw_timeline(Grid *grid, const Page *page, const Viewport *viewport, const TimeWindow *window,
                   bool focused)
{
    const Timeline *timeline = result_timeline(page->result);
    const TimePicture picture = {timeline, window, lane_name_width(timeline) + 2,
                                 timeline_axis_width(timeline, viewport->area), focused};
    const int bands = (int)timeline->lanes->bands.count;
    const bool marking = viewport->marked_from < viewport->marked_to;
    const bool zoomed = window->span < timeline->lanes->end - timeline->lanes->start;
    Rect rest = viewport->area;
    const Rect overview =
        rect_take_top(&rest, rest.height >= LEAST_HEIGHT_WITH_OVERVIEW ||
                                 (zoomed && rest.height >= timeline_rows_wanted(timeline) - 1));
    if (zoomed && overview.height > 0) draw_overview(&picture, (Canvas){grid, overview});
    if (rest.height >= 2 * bands + LEAST_HEIGHT_WITH_OVERVIEW + 1) rect_take_top(&rest, 1);
    const int track_rows =
        !timeline->track ? 0 : TRACK_ROWS + (rest.height >= bands + 14) - (rest.height < bands + 6);
    const int spare = rest.height - AXIS_ROWS - track_rows - (window->has_cursor ? RANGE_ROWS : 0);
    const BandRange shown =
        draw_bands(&picture, grid, &rest, window->has_cursor ? MIN(spare, MAX(bands, spare * 3 / 4)) : spare);
    if (timeline->track) draw_track(&picture, (Canvas){grid, rect_take_top(&rest, track_rows)}, shown);
    draw_axis(&picture, (Canvas){grid, rect_take_top(&rest, AXIS_ROWS)}, viewport, bands - (int)shown.count);
    if (rest.height > 6 + (marking ? RANGE_ROWS : 0)) rect_take_top(&rest, 1);
    if (marking)
        draw_range_summary(&picture, (Canvas){grid, rect_take_top(&rest, RANGE_ROWS)}, page,
                           viewport->marked_from, viewport->marked_to);
    if (window->has_cursor) draw_neighbours(&picture, (Canvas){grid, rest});
}
