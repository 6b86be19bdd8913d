#include <countertop/draw/timeline.h>

#include <countertop/base/utf8.h>
#include <countertop/draw/legend.h>
#include <countertop/draw/time_axis.h>

#include <math.h>

typedef struct TimePicture {
    const Timeline *timeline;
    const TimeWindow *window;
    int axis_x;
    int axis_width;
    bool focused;
    bool *drawn; /* by entry of the legend */
} TimePicture;

enum { LEAST_NAMED_BAR = 9 };

/* Where a cell of the axis starts. */
static int64_t cell_time(const TimePicture *picture, int x)
{
    return picture->window->from + (int64_t)((Integer)picture->window->span * x / picture->axis_width);
}

/* The cell that holds `time`, or one just outside the axis. */
static int time_cell(const TimePicture *picture, int64_t time)
{
    if (time < picture->window->from) return -1;
    const Integer x =
        (((Integer)time - picture->window->from + 1) * picture->axis_width - 1) / picture->window->span;
    return (int)MIN(x, picture->axis_width);
}

static void write_activity_name(Pen *pen, Ink ink, const Timeline *timeline, const Activity *activity)
{
    pen_write(pen, ink, timeline_short_name(timeline, activity, (size_t)MAX(pen->end - pen->x, 0)));
}

/* Cells that one activity fills from edge to edge. */
typedef struct Bar {
    const Activity *activity;
    Ink ink;
    int x;
    int width;
} Bar;

/* Writes the activity's name in its bar, and separates the bar from a next one of the same colour that it
 * touches. */
static void finish_bar(const TimePicture *picture, Canvas band, const Bar *bar, bool has_next)
{
    const int end = bar->x + bar->width;
    const Glyph beyond = canvas_get(band, end, 0);
    if (has_next && bar->width > 1 && beyond.character == U'█' && beyond.ink == bar->ink)
        for (int y = 0; y < band.area.height; y++)
            canvas_put(band, end - 1, y, (Glyph){U'▊', (uint8_t)bar->ink});
    if (!bar->activity || bar->width < LEAST_NAMED_BAR || timeline_is_of_intervals(picture->timeline)) return;
    Pen pen = pen_within(band, bar->x + 1, (band.area.height - 1) / 2, bar->width - 2);
    pen.inverse = true;
    write_activity_name(&pen, bar->ink, picture->timeline, bar->activity);
}

/* The cell in which a bar begins or ends is filled from the side. False for any other cell. */
static bool draw_edge(Canvas canvas, int x, const Activity *activity, int64_t from, int64_t to, int64_t busy,
                      Ink ink)
{
    const bool begins =
        activity->start > from && activity->end - to >= to - from && busy == to - activity->start;
    const bool ends =
        activity->end < to && activity->start <= from - (to - from) && busy == activity->end - from;
    const int eighths = MAX(MIN((int)(((Integer)busy * 16 / (to - from) + 1) / 2), 7), 1);
    for (int y = 0; (begins || ends) && y < canvas.area.height; y++)
        canvas_put(canvas, x, y,
                   (Glyph){U'█' + (uint32_t)(begins ? eighths : 8 - eighths), (uint8_t)ink, begins});
    return begins || ends;
}

static void draw_idle_cell(const TimePicture *picture, Canvas canvas, size_t band, int x, int64_t from,
                           int64_t to)
{
    const Lane *lane = timeline_band(picture->timeline, band);
    if (!lane->gpu || lane_busy_between(&lane->recording->unrecorded, from, to) < (to - from + 1) / 2) return;
    for (int y = 0; y < canvas.area.height; y++) canvas_put(canvas, x, y, (Glyph){U'╱', INK_RULE});
}

/* What a filter excludes is grey, so the other kernels that it keeps cannot be. */
static Ink entry_ink(const Timeline *timeline, LegendEntry entry)
{
    return entry == LEGEND_OTHER && timeline->chosen ? INK_BAR : legend_ink(entry);
}

static Ink ink_of(const TimePicture *picture, size_t band, const BandSlice *slice)
{
    const TimeWindow *window = picture->window;
    if (!slice->chosen) return INK_RULE;
    if (picture->focused && window->has_cursor && window->cursor.band == band &&
        window->cursor.index == slice->activity)
        return INK_TEXT;
    const LegendEntry entry = timeline_entry(picture->timeline, (Spot){band, slice->activity});
    picture->drawn[entry] = true;
    return entry_ink(picture->timeline, entry);
}

/* A cell is as high as its time was busy, so that short dispatches and short gaps both show. */
static void draw_band(const TimePicture *picture, Canvas canvas, size_t band)
{
    Bar bar = {0};
    for (int x = 0; x < picture->axis_width; x++) {
        const int64_t from = cell_time(picture, x);
        const int64_t next = cell_time(picture, x + 1);
        const int64_t to = MAX(next, from + 1);
        const BandSlice slice = timeline_slice(picture->timeline, band, from, to);
        if (slice.activity == SIZE_MAX) {
            draw_idle_cell(picture, canvas, band, x, from, to);
            continue;
        }
        const Activity *activity = timeline_activity(picture->timeline, (Spot){band, slice.activity});
        const Ink ink = ink_of(picture, band, &slice);
        const double share = (double)slice.busy / (double)(to - from);
        if (!slice.chosen && canvas.grid->few_colours) {
            canvas_put(canvas, x, canvas.area.height - 1, (Glyph){U'░', INK_RULE});
            continue;
        }
        if (!draw_edge(canvas, x, activity, from, to, slice.busy, ink))
            draw_column(canvas, (Rect){x, 0, 1, canvas.area.height}, MAX(share, 1e-9), ink);
        if (activity->start > from || activity->end < to) continue;
        if (activity != bar.activity) {
            finish_bar(picture, canvas, &bar, true);
            bar = (Bar){activity, ink, x, 0};
        }
        bar.width = x - bar.x + 1;
    }
    finish_bar(picture, canvas, &bar, false);
}

enum {
    START_WIDTH = 12,
    NANOSECOND_DIGITS = 3,
    FIGURE_WIDTH = 10,
    NARROWEST_TRACK = 10,
    LEAST_LISTED_NAME = 20,
    WIDEST_LANE_NAME = 20
};

/* Starts are given to the microsecond, unless the run or the view is too short for that to tell them
 * apart. */
static int64_t start_step(const TimePicture *picture)
{
    return picture->timeline->lanes->end - picture->timeline->origin < 1000000 ||
                   picture->window->span < 100000
               ? 1
               : 1000;
}

static int start_end(const TimePicture *picture)
{
    const bool in_seconds = picture->timeline->lanes->end - picture->timeline->origin >= 1000000000;
    return START_WIDTH + (in_seconds && start_step(picture) == 1 ? NANOSECOND_DIGITS : 0);
}

static void draw_figure(Canvas canvas, int end, int y, Ink ink, const char *text)
{
    Pen pen = pen_within(canvas, 1, y, end);
    pen_write_last(&pen, ink, text);
}

/* Intervals follow one another and have no names, so their list has only the times and the tracks. */
static int tracks_start(const TimePicture *picture)
{
    return start_end(picture) + FIGURE_WIDTH +
           (timeline_is_of_intervals(picture->timeline) ? 0 : FIGURE_WIDTH + 1);
}

/* A formula that is only a quoted name shows without its quotes. */
static Span track_name(const Track *track)
{
    const Span name = span_of(track->metric);
    const bool quoted = name.bytes[0] == '`' && strchr(name.bytes + 1, '`') == name.bytes + name.length - 1;
    return quoted ? (Span){name.bytes + 1, name.length - 2} : name;
}

static int track_width(const Track *track)
{
    return MIN(MAX((int)utf8_width(track_name(track)), NARROWEST_TRACK), WIDEST_LANE_NAME) + 2;
}

/* Draws the figures of the tracks that fit, or with no activity their headings. Returns where they end. */
static int draw_track_figures(const TimePicture *picture, Canvas canvas, int y, const Activity *activity,
                              Ink ink)
{
    const Tracks *tracks = &picture->timeline->tracks;
    const int room =
        canvas.area.width - (timeline_is_of_intervals(picture->timeline) ? 2 : LEAST_LISTED_NAME);
    int end = tracks_start(picture);
    for (size_t i = 0; i < tracks->count && end + track_width(&tracks->items[i]) <= room; i++) {
        const Track *track = &tracks->items[i];
        const int width = track_width(track) - 2;
        end += width + 2;
        Pen pen = pen_within(canvas, end + 1 - MIN((int)utf8_width(track_name(track)), width), y, width);
        if (!activity)
            pen_span(&pen, ink, track_name(track));
        else
            draw_figure(
                canvas, end, y, ink,
                isnan(track->values[activity->row])
                    ? "–"
                    : label_number(value_real(track->values[activity->row]), track->unit, SHORTEN_LARGE)
                          .text);
    }
    return end;
}

static Label gap_label(const Timeline *timeline, Spot spot)
{
    const Activity *activity = timeline_activity(timeline, spot);
    const Lane *whole = timeline->lanes->bands.items[spot.band].whole;
    const size_t index = lane_find(whole, activity->start, activity->row);
    if (lane_unrecorded_gap(whole, index) > 0) return (Label){"unrecorded"};
    const Value gap = lane_gap(whole, index);
    if (gap.tag == VALUE_MISSING) return (Label){"–"};
    return label_duration(gap.integer);
}

static void draw_dispatch(const TimePicture *picture, Canvas canvas, int y, Spot spot)
{
    const Timeline *timeline = picture->timeline;
    const Activity *activity = timeline_activity(timeline, spot);
    const Ink ink = spot.index != picture->window->cursor.index || spot.band != picture->window->cursor.band
                        ? INK_TEXT
                    : picture->focused ? INK_CURSOR
                                       : INK_CURSOR_IDLE;
    canvas_fill(canvas, 0, y, canvas.area.width, (Glyph){' ', (uint8_t)ink});
    const int64_t span = timeline->lanes->end - timeline->origin;
    Text start = {0};
    const int64_t step = start_step(picture);
    append_time(&start, activity->start - timeline->origin + step / 2, span, step);
    draw_figure(canvas, start_end(picture), y, ink, text_string(&start));
    text_done(&start);
    draw_figure(canvas, start_end(picture) + FIGURE_WIDTH, y, ink,
                label_duration(activity->end - activity->start).text);
    Pen pen = pen_at(canvas, draw_track_figures(picture, canvas, y, activity, ink) + 3, y);
    if (timeline_is_of_intervals(timeline)) return;
    draw_figure(canvas, tracks_start(picture), y, ink, gap_label(timeline, spot).text);
    pen_write(&pen, entry_ink(timeline, timeline_entry(timeline, spot)), "█");
    pen.x++;
    write_activity_name(&pen, ink, timeline, activity);
}

static void draw_list_heading(const TimePicture *picture, Canvas canvas)
{
    draw_figure(canvas, start_end(picture), 0, INK_HEADING, "start");
    draw_figure(canvas, start_end(picture) + FIGURE_WIDTH, 0, INK_HEADING, "duration");
    Pen pen = pen_at(canvas, draw_track_figures(picture, canvas, 0, NULL, INK_HEADING) + 5, 0);
    if (timeline_is_of_intervals(picture->timeline)) return;
    draw_figure(canvas, tracks_start(picture), 0, INK_HEADING, "gap");
    pen_write(&pen, INK_HEADING,
              timeline_band(picture->timeline, picture->window->cursor.band)->gpu ? "kernel" : "name");
}

/* Lists the selected activities around the cursor, from all the tiers of its lane. */
static void draw_neighbours(const TimePicture *picture, Canvas canvas)
{
    const Timeline *timeline = picture->timeline;
    Spot spot = picture->window->cursor;
    const int first_row = canvas.area.height > 1;
    if (first_row > 0) draw_list_heading(picture, canvas);
    const int rows = canvas.area.height - first_row;
    int later = 0;
    for (Spot next = spot; later < rows / 2 && timeline_step(timeline, true, AMONG_SAME_LANE, &next);)
        later++;
    for (int earlier = 0;
         earlier + later + 1 < rows && timeline_step(timeline, false, AMONG_SAME_LANE, &spot);)
        earlier++;
    for (int y = first_row; y < canvas.area.height; y++) {
        draw_dispatch(picture, canvas, y, spot);
        if (!timeline_step(timeline, true, AMONG_SAME_LANE, &spot)) break;
    }
}

static void draw_top_kernels(const Timeline *timeline, Canvas canvas, const RangeSummary *range)
{
    int count = 0;
    while (count < RANGE_KERNELS && range->top[count].total_ns > 0) count++;
    for (int i = 0, x = 1; i < count; i++) {
        Pen pen = pen_within(canvas, x, 1, (canvas.area.width - x) / (count - i) - 2);
        pen_write(&pen, entry_ink(timeline, legend_entry(timeline->legend, range->top[i].sample.kernel)),
                  "█");
        pen_printf(&pen, INK_HEADING, " %.0f %% ",
                   100 * (double)range->top[i].total_ns / (double)range->total_ns);
        write_activity_name(&pen, INK_TEXT, timeline, &range->top[i].sample);
        x = pen.x + 2;
    }
}

/* Two rows. */
static void draw_range_summary(const TimePicture *picture, Canvas canvas, const Page *page, int64_t from,
                               int64_t to)
{
    const Value busy = lanes_busy_percent(picture->timeline->lanes, from, to);
    Pen pen = pen_at(canvas, 1, 0);
    Text text = {0};
    text_printf(&text, "marked %s", label_duration(to - from).text);
    if (busy.tag != VALUE_MISSING)
        text_printf(&text, " · %s busy", label_number(busy, UNIT_PERCENT, EVERY_DIGIT).text);
    const bool summed = page->request.from == from && page->request.to == to;
    if (summed) text_printf(&text, " · %s", label_plural(page->range.count, "call", "calls").text);
    pen_write_whole(&pen, INK_MARK, text_string(&text));
    text_done(&text);
    pen_write_whole(&pen, INK_FAINT, "   Enter makes it the filter");
    if (summed) draw_top_kernels(picture->timeline, canvas, &page->range);
}

enum {
    BUSY_WIDTH = 8,
    AXIS_ROWS = 2,
    TRACK_ROWS = 3,
    TALLEST_TRACK = 6,
    LEAST_LIST_ROWS = 3,
    RANGE_ROWS = 2,
    TALLEST_LANE = 3,
    NARROWEST_LANE_NAME = 7,
    MOST_TRACKED_BANDS = 256,
    LEAST_HEIGHT_WITH_OVERVIEW = 12,
    LEAST_HEIGHT_WITH_LEGEND = 9,
};

static int lane_name_width(const Timeline *timeline)
{
    size_t widest = MAX(timeline->lanes->name_width, NARROWEST_LANE_NAME);
    for (size_t i = 0; i < timeline->tracks.count; i++)
        widest = MAX(widest, utf8_width(track_name(&timeline->tracks.items[i])));
    return (int)MIN(widest, WIDEST_LANE_NAME);
}

int timeline_axis_width(const Timeline *timeline, Rect area)
{
    return MAX(area.width - lane_name_width(timeline) - 2 - BUSY_WIDTH - 1, 1);
}

int timeline_rows_wanted(const Timeline *timeline)
{
    return (int)MIN(timeline->lanes->bands.count, INT16_MAX) + AXIS_ROWS +
           (int)timeline->tracks.count * TRACK_ROWS + 3;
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
    if (leads && !timeline_is_of_intervals(picture->timeline))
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
    const int height = spaced && !timeline_is_of_intervals(picture->timeline)
                           ? MIN(1 + (room - count - gaps) / MAX(of_kernels, 1), TALLEST_LANE)
                           : 1;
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

/* Each cell is as high as its greatest value, on a scale from zero to the greatest in view, which stands in
 * the right margin. With very many bands, only those on screen count. */
static void draw_track(const TimePicture *picture, Canvas rows, const Track *track, BandRange shown)
{
    const size_t all = picture->timeline->lanes->bands.count;
    const BandRange bands = all > MOST_TRACKED_BANDS ? shown : (BandRange){0, all};
    const TimeWindow *window = picture->window;
    const double top = track_peak_of(track, bands, window->from, window->from + window->span);
    const double bottom = MIN(track->least, 0);
    const int last = rows.area.height - 1;
    Pen pen = pen_within(rows, 1, last, picture->axis_x - 2);
    pen_span(&pen, INK_TEXT, track_name(track));
    /* The first row keeps tracks apart, and has room for a name that the margin cuts short. */
    const int first = rows.area.height >= TRACK_ROWS;
    pen = pen_within(rows, picture->axis_x, 0, picture->axis_width);
    if (first > 0 && (int)utf8_width(track_name(track)) > picture->axis_x - 2)
        pen_printf(&pen, INK_FAINT, "%s ", track->metric);
    if (first > 0 && bands.count < all) pen_write(&pen, INK_FAINT, "of these lanes ");
    if (isnan(top)) {
        pen = pen_within(rows, picture->axis_x, last, picture->axis_width);
        pen_write(&pen, INK_FAINT, "has no value here");
        return;
    }
    write_right(picture, rows, first, label_number(value_real(top), track->unit, SHORTEN_LARGE).text);
    if (last > first)
        write_right(picture, rows, last, label_number(value_real(bottom), track->unit, SHORTEN_LARGE).text);
    const Activity *cursor =
        picture->focused && window->has_cursor && timeline_is_of_intervals(picture->timeline)
            ? timeline_activity(picture->timeline, window->cursor)
            : NULL;
    for (int x = 0; x < picture->axis_width; x++) {
        const int64_t from = cell_time(picture, x);
        const int64_t to = MAX(cell_time(picture, x + 1), from + 1);
        const double peak = track_peak_of(track, bands, from, to);
        const bool is_current = cursor && cursor->start < to && cursor->end > from + (to - from) / 2;
        if (!isnan(peak))
            draw_column(rows, (Rect){picture->axis_x + x, first, 1, rows.area.height - first},
                        top > bottom ? MAX((peak - bottom) / (top - bottom), 1e-9) : 1e-9,
                        is_current                                                        ? INK_TEXT
                        : (track - picture->timeline->tracks.items) % 2 == 0 || first > 0 ? INK_DERIVED
                                                                                          : INK_BAR);
    }
}

/* Thickens the axis between two times. If they are out of view, it points to the side where they lie. */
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

static void draw_axis(const TimePicture *picture, Canvas rows, const Viewport *viewport, size_t hidden)
{
    const TimeWindow *window = picture->window;
    const Canvas rule = axis_canvas(picture, rows.grid, rows.area);
    draw_time_axis(rule, window->from - picture->timeline->origin, window->span);
    if (picture->timeline->tracks.count == 0) write_right(picture, rows, 0, "busy");
    Text more = {0};
    if (hidden > 0) text_printf(&more, "%zu more", hidden);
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

/* The rows that the legend needs if every colour of the profile is in view, so that its height is steady. */
static int legend_rows(const Timeline *timeline, int width)
{
    bool possible[LEGEND_ENTRY_COUNT];
    memcpy(possible, timeline->legend->has_kernel, sizeof possible);
    for (size_t band = timeline->lanes->bands.count; band-- > 0 && !timeline_band(timeline, band)->gpu;)
        possible[timeline_entry(timeline, (Spot){band})] = true;
    Swatch swatches[LEGEND_ENTRY_COUNT];
    const size_t count = legend_swatches(timeline->legend, possible, swatches);
    return count > 1 ? swatch_rows(swatches, count, width - 2) : 0;
}

static void draw_legend(const TimePicture *picture, Grid *grid, Rect rows)
{
    Swatch swatches[LEGEND_ENTRY_COUNT];
    const size_t count = legend_swatches(picture->timeline->legend, picture->drawn, swatches);
    if (picture->drawn[LEGEND_OTHER]) swatches[count - 1].ink = entry_ink(picture->timeline, LEGEND_OTHER);
    draw_swatches((Canvas){grid, {rows.x + 1, rows.y, rows.width - 2, rows.height}}, swatches, count);
}

/* How the rows above the axis are shared. */
typedef struct Heights {
    int bands;
    int track;
    size_t tracks; /* that fit */
} Heights;

/* `room` includes the list, which keeps a few rows while the timeline has the keyboard. */
static Heights share_rows(const TimePicture *picture, int room)
{
    const Timeline *timeline = picture->timeline;
    const int bands = (int)timeline->lanes->bands.count;
    const int tracks = (int)timeline->tracks.count;
    const bool lists =
        picture->window->has_cursor && (picture->focused || room >= bands + tracks * TRACK_ROWS + RANGE_ROWS);
    const int least_list = !lists                                     ? 0
                           : tracks > 0 && room > 2 * LEAST_LIST_ROWS ? LEAST_LIST_ROWS
                                                                      : RANGE_ROWS;
    room -= least_list;
    const int for_tracks = room - MIN(bands, MAX(room / 2, 1));
    const int tallest =
        timeline_is_of_intervals(timeline) ? TALLEST_TRACK : TRACK_ROWS + (room >= bands + 10);
    Heights heights = {.track = MAX(MIN(for_tracks / MAX(tracks, 1), tallest), 1)};
    heights.tracks = (size_t)MAX(MIN(tracks, for_tracks), 0);
    room -= (int)heights.tracks * heights.track;
    heights.bands = lists ? MIN(room, MAX(bands, room * 3 / 4)) : room;
    return heights;
}

void draw_timeline(Grid *grid, const Page *page, const Viewport *viewport, const TimeWindow *window,
                   bool focused)
{
    const Timeline *timeline = result_timeline(page->result);
    bool drawn[LEGEND_ENTRY_COUNT] = {0};
    const TimePicture picture = {
        timeline, window, lane_name_width(timeline) + 2, timeline_axis_width(timeline, viewport->area),
        focused,  drawn};
    const size_t bands = timeline->lanes->bands.count;
    const bool marking = viewport->marked_from < viewport->marked_to;
    const bool zoomed = window->span < timeline->lanes->end - timeline->lanes->start;
    Rect rest = viewport->area;
    const Rect overview =
        rect_take_top(&rest, rest.height >= LEAST_HEIGHT_WITH_OVERVIEW ||
                                 (zoomed && rest.height >= timeline_rows_wanted(timeline) - 2));
    if (zoomed && overview.height > 0) draw_overview(&picture, (Canvas){grid, overview});
    if (rest.height > timeline_rows_wanted(timeline) + (int)bands + 8) rect_take_top(&rest, 1);
    /* Without the keyboard the timeline stands under the kernel list, which has the legend. */
    const int explaining =
        focused && !timeline_is_of_intervals(timeline) && rest.height >= LEAST_HEIGHT_WITH_LEGEND
            ? legend_rows(timeline, rest.width)
            : 0;
    const Heights heights = share_rows(&picture, rest.height - AXIS_ROWS - explaining);
    const BandRange shown = draw_bands(&picture, grid, &rest, heights.bands);
    for (size_t i = 0; i < heights.tracks; i++)
        draw_track(&picture, (Canvas){grid, rect_take_top(&rest, heights.track)}, &timeline->tracks.items[i],
                   shown);
    draw_axis(&picture, (Canvas){grid, rect_take_top(&rest, AXIS_ROWS)}, viewport,
              bands - shown.count + timeline->tracks.count - heights.tracks);
    draw_legend(&picture, grid, rect_take_top(&rest, explaining));
    if (rest.height > 6 + (marking ? RANGE_ROWS : 0)) rect_take_top(&rest, 1);
    if (marking)
        draw_range_summary(&picture, (Canvas){grid, rect_take_top(&rest, RANGE_ROWS)}, page,
                           viewport->marked_from, viewport->marked_to);
    if (window->has_cursor) draw_neighbours(&picture, (Canvas){grid, rest});
}
