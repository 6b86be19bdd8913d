#include <countertop/draw/timeline.h>

enum {
    CROWD = 8, /* more dispatches than this in a cell, and no one kernel's colour stands for it */
    BUSY_WIDTH = 8,
    AXIS_ROWS = 2,
    TALLEST_LANE = 3,
    LEAST_NAMED_BAR = 9,
    WIDEST_LANE_NAME = 20,
    START_WIDTH = 12,
    FIGURE_WIDTH = 10
};

typedef struct Picture {
    const Timeline *timeline;
    const TimeWindow *window;
    int axis_x;
    int axis_width;
    Ink cursor_ink;
} Picture;

static int lane_name_width(const Timeline *timeline)
{
    int widest = 0;
    for (size_t i = 0; i < timeline->lanes->lanes.count; i++) {
        const int width = text_width(timeline->lanes->lanes.items[i].name);
        widest = MAX(widest, width);
    }
    return MIN(widest, WIDEST_LANE_NAME);
}

int timeline_axis_width(const Timeline *timeline, Rect area)
{
    return MAX(area.width - lane_name_width(timeline) - 2 - BUSY_WIDTH - 1, 1);
}

static int64_t cell_time(const Picture *picture, int x)
{
    return picture->window->from + (int64_t)((Integer)picture->window->span * x / picture->axis_width);
}

/* The cell that holds `time`, or one just outside the axis. */
static int time_cell(const Picture *picture, int64_t time)
{
    if (time < picture->window->from) return -1;
    const Integer x =
        (((Integer)time - picture->window->from + 1) * picture->axis_width - 1) / picture->window->span;
    return (int)MIN(x, picture->axis_width);
}

static void write_name(Pen *pen, Ink ink, const Timeline *timeline, const Activity *activity)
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

static void name_bar(const Picture *picture, Canvas lane, const Bar *bar)
{
    if (!bar->activity || bar->width < LEAST_NAMED_BAR) return;
    Pen pen = pen_within(lane, bar->x + 1, (lane.area.height - 1) / 2, bar->width - 2);
    pen.inverse = true;
    write_name(&pen, bar->ink, picture->timeline, bar->activity);
}

/* The cell in which a bar begins or ends is filled from the side. False for any other cell. */
static bool draw_edge(Canvas canvas, int x, const Activity *activity, int64_t from, int64_t to, int64_t busy,
                      Ink ink)
{
    const bool begins =
        activity->start > from && activity->end >= to + (to - from) && busy == to - activity->start;
    const bool ends =
        activity->end < to && activity->start <= from - (to - from) && busy == activity->end - from;
    const int eighths = MAX(MIN((int)(((Integer)busy * 16 / (to - from) + 1) / 2), 7), 1);
    for (int y = 0; (begins || ends) && y < canvas.area.height; y++)
        canvas_put(canvas, x, y,
                   (Glyph){U'█' + (uint32_t)(begins ? eighths : 8 - eighths), (uint8_t)ink, begins});
    return begins || ends;
}

/* A cell is as high as its time was busy, so that short dispatches and short gaps both show. */
static void draw_lane(const Picture *picture, Canvas canvas, size_t lane)
{
    Bar bar = {0};
    for (int x = 0; x < picture->axis_width; x++) {
        const int64_t from = cell_time(picture, x);
        const int64_t next = cell_time(picture, x + 1);
        const int64_t to = MAX(next, from + 1);
        const Stretch stretch = timeline_stretch(picture->timeline, lane, from, to);
        if (stretch.activity == SIZE_MAX) continue;
        const Activity *activity = timeline_activity(picture->timeline, (Spot){lane, stretch.activity});
        const Ink own =
            stretch.starts > CROWD ? INK_BAR : kernel_ink(timeline_kernel(picture->timeline, activity));
        const Ink ink = stretch.chosen ? own : INK_RULE;
        const double share = (double)stretch.busy / (double)(to - from);
        if (!stretch.chosen && canvas.grid->few_colours) {
            canvas_put(canvas, x, canvas.area.height - 1, (Glyph){U'░', INK_RULE});
            continue;
        }
        if (!draw_edge(canvas, x, activity, from, to, stretch.busy, ink))
            draw_column(canvas, (Rect){x, 0, 1, canvas.area.height}, MAX(share, 1e-9), ink);
        if (activity->start > from || activity->end < to) continue;
        if (activity != bar.activity) {
            name_bar(picture, canvas, &bar);
            bar = (Bar){activity, ink, x, 0};
        }
        bar.width = x - bar.x + 1;
    }
    name_bar(picture, canvas, &bar);
}

/* Underlines the cursor's dispatch, or points to the side where it lies. */
static void draw_cursor(const Picture *picture, Canvas row)
{
    const Activity *activity = timeline_activity(picture->timeline, picture->window->cursor);
    const int first = time_cell(picture, activity->start);
    const int last = time_cell(picture, MAX(activity->end - 1, activity->start));
    if (last < 0) canvas_put(row, 0, 0, (Glyph){U'‹', INK_ACCENT});
    if (first >= picture->axis_width) canvas_put(row, picture->axis_width - 1, 0, (Glyph){U'›', INK_ACCENT});
    canvas_fill(row, first, 0, last - first + 1, (Glyph){U'━', INK_ACCENT});
    canvas_put(row, first, 0, (Glyph){U'▲', INK_ACCENT});
}

static Canvas axis_canvas(const Picture *picture, Grid *grid, Rect rows)
{
    return (Canvas){grid,
                    {rows.x + picture->axis_x, rows.y, MIN(picture->axis_width, rows.width - picture->axis_x),
                     rows.height}};
}

static void draw_lane_margins(const Picture *picture, Canvas rows, size_t index)
{
    const Lane *lane = &picture->timeline->lanes->lanes.items[index];
    const TimeWindow *window = picture->window;
    const int y = rows.area.height - 1;
    Pen pen = pen_within(rows, 1, y, picture->axis_x - 2);
    pen_write(&pen, window->has_cursor && window->cursor.lane == index ? picture->cursor_ink : INK_TEXT,
              lane->name);
    const int64_t busy =
        lane_busy_before(lane, window->from + window->span) - lane_busy_before(lane, window->from);
    pen = pen_within(rows, picture->axis_x + picture->axis_width, y, BUSY_WIDTH);
    pen_write_last(
        &pen, INK_FAINT,
        label_number(value_real(100 * (double)busy / (double)window->span), UNIT_PERCENT, EVERY_DIGIT).text);
}

/* Each lane has a row under it for the cursor, if there is room; otherwise only the cursor's has.
 * Gives the number of lanes that fit. */
static int draw_lanes(const Picture *picture, Grid *grid, Rect *rest, int room)
{
    const TimeWindow *window = picture->window;
    const int count = (int)picture->timeline->lanes->lanes.count;
    const bool spaced = 2 * count <= room;
    const int height = spaced ? MIN(room / count - 1, TALLEST_LANE) : 1;
    const int shown = spaced ? count : MIN(count, MAX(room - 1, 1));
    const int first = MAX(MIN((int)window->cursor.lane - shown / 2, count - shown), 0);
    for (size_t lane = (size_t)first; lane < (size_t)first + (size_t)shown; lane++) {
        const Rect rows = rect_take_top(rest, height);
        draw_lane_margins(picture, (Canvas){grid, rows}, lane);
        draw_lane(picture, axis_canvas(picture, grid, rows), lane);
        const bool current = window->has_cursor && window->cursor.lane == lane;
        const Rect below = rect_take_top(rest, spaced || current);
        if (current) draw_cursor(picture, axis_canvas(picture, grid, below));
    }
    return shown;
}

static void draw_figure(Canvas canvas, int place, int y, Ink ink, const char *text)
{
    Pen pen = pen_within(canvas, 1, y, START_WIDTH + place * FIGURE_WIDTH);
    pen_write_last(&pen, ink, text);
}

static void draw_dispatch(const Picture *picture, Canvas canvas, int y, Spot spot)
{
    const Timeline *timeline = picture->timeline;
    const Activity *activity = timeline_activity(timeline, spot);
    const Ink ink = spot.index == picture->window->cursor.index ? picture->cursor_ink : INK_TEXT;
    const Value gap = lane_gap(&timeline->lanes->lanes.items[spot.lane], spot.index);
    canvas_fill(canvas, 0, y, canvas.area.width, (Glyph){' ', (uint8_t)ink});
    const int64_t span = timeline->lanes->end - timeline->lanes->start;
    Text start = {0};
    const int64_t step = span >= 1000000 ? 1000 : 1;
    append_time(&start, activity->start - timeline->lanes->start + step / 2, span, step);
    draw_figure(canvas, 0, y, ink, text_string(&start));
    text_done(&start);
    draw_figure(canvas, 1, y, ink, label_duration(activity->end - activity->start).text);
    draw_figure(canvas, 2, y, ink, gap.tag == VALUE_MISSING ? "–" : label_duration(gap.integer).text);
    Pen pen = pen_at(canvas, START_WIDTH + 2 * FIGURE_WIDTH + 3, y);
    pen_write(&pen, kernel_ink(timeline_kernel(timeline, activity)), "█");
    pen.x++;
    write_name(&pen, ink, timeline, activity);
}

static void draw_neighbours(const Picture *picture, Canvas canvas)
{
    static const char *const headings[] = {"start", "duration", "gap"};
    const Timeline *timeline = picture->timeline;
    const int first_row = canvas.area.height > 1;
    for (int i = 0; first_row > 0 && i < (int)COUNT_OF(headings); i++)
        draw_figure(canvas, i, 0, INK_HEADING, headings[i]);
    Pen pen = pen_at(canvas, START_WIDTH + 2 * FIGURE_WIDTH + 5, 0);
    if (first_row > 0) pen_write(&pen, INK_HEADING, "kernel");

    const int rows = canvas.area.height - first_row;
    Spot spot = picture->window->cursor;
    int later = 0;
    for (Spot next = {spot.lane, spot.index + 1}; later < rows / 2 && timeline_seek_forward(timeline, &next);
         next.index++)
        later++;
    for (int earlier = 0; earlier + later + 1 < rows && timeline_seek_back(timeline, &spot);) earlier++;
    for (int y = first_row; y < canvas.area.height && timeline_seek_forward(timeline, &spot);
         y++, spot.index++)
        draw_dispatch(picture, canvas, y, spot);
}

void draw_timeline(Canvas canvas, const Timeline *timeline, const TimeWindow *window, bool focused)
{
    const Picture picture = {timeline, window, lane_name_width(timeline) + 2,
                             timeline_axis_width(timeline, canvas.area),
                             focused ? INK_CURSOR : INK_CURSOR_IDLE};
    Rect rest = canvas.area;
    const int lanes = (int)timeline->lanes->lanes.count;
    const int spare = rest.height - AXIS_ROWS - 2;
    const int shown =
        draw_lanes(&picture, canvas.grid, &rest, MAX(MIN(spare, MAX(lanes + 1, spare * 3 / 4)), 2));
    const Rect axis = rect_take_top(&rest, AXIS_ROWS);
    draw_time_axis(axis_canvas(&picture, canvas.grid, axis), window->from - timeline->lanes->start,
                   window->span);
    Pen pen = pen_within((Canvas){canvas.grid, axis}, picture.axis_x + picture.axis_width, 0, BUSY_WIDTH);
    pen_write_last(&pen, INK_FAINT, "busy");
    pen = pen_within((Canvas){canvas.grid, axis}, 1, 0, picture.axis_x - 2);
    Text hidden = {0};
    if (shown < lanes) text_printf(&hidden, "%d more", lanes - shown);
    pen_write_whole(&pen, INK_WARNING, text_string(&hidden));
    text_done(&hidden);
    if (rest.height > 6) rect_take_top(&rest, 1);
    if (window->has_cursor) draw_neighbours(&picture, (Canvas){canvas.grid, rest});
}
