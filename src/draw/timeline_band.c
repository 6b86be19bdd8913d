/* The cells of one band. */
#include "timeline_picture.h"

enum {
    CROWD = 8, /* more dispatches than this in a cell, and no one kernel's colour stands for it */
    LEAST_NAMED_BAR = 9,
};

int64_t cell_time(const TimePicture *picture, int x)
{
    return picture->window->from + (int64_t)((Integer)picture->window->span * x / picture->axis_width);
}

int time_cell(const TimePicture *picture, int64_t time)
{
    if (time < picture->window->from) return -1;
    const Integer x =
        (((Integer)time - picture->window->from + 1) * picture->axis_width - 1) / picture->window->span;
    return (int)MIN(x, picture->axis_width);
}

void write_activity_name(Pen *pen, Ink ink, const Timeline *timeline, const Activity *activity)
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

/* Writes its name in it, and parts it from a next bar of the same colour that it touches. */
static void finish_bar(const TimePicture *picture, Canvas band, const Bar *bar, bool has_next)
{
    const int end = bar->x + bar->width;
    const Glyph beyond = canvas_get(band, end, 0);
    if (has_next && bar->width > 1 && beyond.character == U'█' && beyond.ink == bar->ink)
        for (int y = 0; y < band.area.height; y++)
            canvas_put(band, end - 1, y, (Glyph){U'▊', (uint8_t)bar->ink});
    if (!bar->activity || bar->width < LEAST_NAMED_BAR) return;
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

static Ink ink_of(const TimePicture *picture, size_t band, const Stretch *stretch)
{
    const TimeWindow *window = picture->window;
    if (!stretch->chosen) return INK_RULE;
    if (picture->focused && window->has_cursor && window->cursor.band == band &&
        window->cursor.index == stretch->activity)
        return INK_TEXT;
    if (stretch->starts > CROWD) return timeline_band(picture->timeline, band)->gpu ? INK_BAR : INK_FAINT;
    return kernel_ink(timeline_kernel(picture->timeline,
                                      timeline_activity(picture->timeline, (Spot){band, stretch->activity})));
}

/* A cell is as high as its time was busy, so that short dispatches and short gaps both show. */
void draw_band(const TimePicture *picture, Canvas canvas, size_t band)
{
    Bar bar = {0};
    for (int x = 0; x < picture->axis_width; x++) {
        const int64_t from = cell_time(picture, x);
        const int64_t next = cell_time(picture, x + 1);
        const int64_t to = MAX(next, from + 1);
        const Stretch stretch = timeline_stretch(picture->timeline, band, from, to);
        if (stretch.activity == SIZE_MAX) {
            draw_idle_cell(picture, canvas, band, x, from, to);
            continue;
        }
        const Activity *activity = timeline_activity(picture->timeline, (Spot){band, stretch.activity});
        const Ink ink = ink_of(picture, band, &stretch);
        const double share = (double)stretch.busy / (double)(to - from);
        if (!stretch.chosen && canvas.grid->few_colours) {
            canvas_put(canvas, x, canvas.area.height - 1, (Glyph){U'░', INK_RULE});
            continue;
        }
        if (!draw_edge(canvas, x, activity, from, to, stretch.busy, ink))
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
