#include <countertop/draw/plot.h>

#include <countertop/base/memory.h>

#include <math.h>
#include <stdio.h>

enum { AXIS_WIDTH = 9, AXIS_ROWS = 2, BRAILLE = 0x2800 };

double axis_place(const PlotAxis *axis, double value)
{
    return axis->base == 0 ? value : value > 0 ? log(value) / log(axis->base) : NAN;
}

double axis_share(const PlotAxis *axis, double place)
{
    return (place - axis->low) / (axis->high - axis->low);
}

/* 0.01, 1, 2.5, 100, 10 k: no more digits than a round number has. */
static Label round_label(double value, Unit unit)
{
    static const char *const prefixes[] = {"", " k", " M", " G", " T", " P", " E"};
    static const char *const times[] = {" ns", " µs", " ms", " s"};
    const bool is_time = unit == UNIT_NANOSECONDS && value != 0;
    const size_t last = is_time ? COUNT_OF(times) - 1 : unit == UNIT_LABEL ? 0 : COUNT_OF(prefixes) - 1;
    size_t prefix = 0;
    for (; fabs(value) >= 999.9999 && prefix < last; prefix++) value /= 1000;
    Label label;
    snprintf(label.text, sizeof label.text, "%.7g%s%s", value, is_time ? times[prefix] : prefixes[prefix],
             unit == UNIT_PERCENT ? " %" : "");
    return label;
}

size_t axis_ticks(const PlotAxis *axis, size_t most, Tick *ticks)
{
    most = MAX(MIN(most, MOST_TICKS - 1), 1);
    const double least_step = (axis->high - axis->low) / (double)most;
    const double decade = pow(10, floor(log10(least_step)));
    const double step = axis->base > 0 ? ceil(least_step)
                                       : decade * (least_step <= decade       ? 1
                                                   : least_step <= 2 * decade ? 2
                                                   : least_step <= 5 * decade ? 5
                                                                              : 10);
    const double first = ceil(axis->low / step);
    size_t count = 0;
    for (; count < MOST_TICKS && (first + (double)count) * step <= axis->high; count++) {
        const double place = (first + (double)count) * step + 0.0; /* which makes a negative zero positive */
        ticks[count] = (Tick){
            place, round_label((axis->base > 0 ? pow(axis->base, place) : place) * pow(10, axis->shift),
                               axis->base == 2 ? UNIT_LABEL : axis->unit)};
    }
    return count;
}

Plot plot_within(Canvas frame)
{
    const Rect area = frame.area;
    return (Plot){
        frame,
        {frame.grid, {area.x + AXIS_WIDTH, area.y, area.width - AXIS_WIDTH - 1, area.height - AXIS_ROWS}}};
}

/* A place far outside the axis gives a dot just outside it. */
static int dot_of(const PlotAxis *axis, double place, int dots)
{
    return (int)floor(fmax(fmin(axis_share(axis, place), 2), -1) * dots);
}

int plot_dot_x(const Plot *plot, double place)
{
    return dot_of(&plot->x, place, plot->canvas.area.width * DOTS_ACROSS);
}

int plot_dot_y(const Plot *plot, double place)
{
    const int dots = plot->canvas.area.height * DOTS_DOWN;
    return dots - 1 - dot_of(&plot->y, place, dots);
}

void plot_put_dot(const Plot *plot, int x, int y, Ink ink, char plain)
{
    static const uint32_t bits[DOTS_DOWN][DOTS_ACROSS] = {
        {0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
    if (x < 0 || y < 0) return;
    const Glyph old = canvas_get(plot->canvas, x / DOTS_ACROSS, y / DOTS_DOWN);
    const uint32_t kept = old.ink == ink && old.character >> 8 == BRAILLE >> 8 ? old.character : BRAILLE;
    canvas_put(
        plot->canvas, x / DOTS_ACROSS, y / DOTS_DOWN,
        (Glyph){plot->canvas.grid->ascii ? (uint32_t)plain : kept | bits[y % DOTS_DOWN][x % DOTS_ACROSS],
                (uint8_t)ink});
}

void plot_put_mark(const Plot *plot, double x, double y, Glyph glyph)
{
    canvas_put(plot->canvas, plot_dot_x(plot, x) / DOTS_ACROSS, plot_dot_y(plot, y) / DOTS_DOWN, glyph);
}

bool plot_place_label(const Plot *plot, int x, int y, Ink ink, const char *text)
{
    for (int i = -1; i < text_width(text); i++)
        if (canvas_get(plot->canvas, x + i, y).character != ' ') return false;
    Pen pen = pen_at(plot->canvas, x, y);
    return pen_write_whole(&pen, ink, text);
}

/* The title stands at the top of the axis, or where it is too long for that, beside it. */
static void draw_upward_axis(const Plot *plot)
{
    const int rows = plot->canvas.area.height;
    for (int y = 0; y < rows; y++) canvas_put(plot->frame, AXIS_WIDTH - 1, y, (Glyph){U'│', INK_RULE});
    Pen pen = pen_within(plot->frame, 1, 0, AXIS_WIDTH - 2);
    const bool has_title = !plot->has_titles_inside && pen_write_whole(&pen, INK_FAINT, plot->y.title);
    pen = pen_within(plot->canvas, 1, 0, plot->canvas.area.width / 2);
    if (!has_title) pen_write(&pen, INK_FAINT, plot->y.title);
    Tick ticks[MOST_TICKS];
    const size_t count = axis_ticks(&plot->y, (size_t)(plot->y.base > 0 ? rows : (rows + 1) / 2), ticks);
    for (int last = rows, i = 0; i < (int)count; i++) {
        const int y = MAX(plot_dot_y(plot, ticks[i].place), 0) / DOTS_DOWN;
        if (y == last || (y == 0 && has_title)) continue;
        last = y;
        pen = pen_within(plot->frame, 0, y, AXIS_WIDTH - 2);
        if (pen_write_last(&pen, INK_FAINT, ticks[i].label.text))
            canvas_put(plot->frame, AXIS_WIDTH - 1, y, (Glyph){U'┤', INK_RULE});
    }
}

void plot_draw_axes(const Plot *plot)
{
    enum { TICK_WIDTH = 9 };
    const int rows = plot->canvas.area.height;
    const int width = plot->canvas.area.width;
    draw_upward_axis(plot);
    canvas_fill(plot->frame, AXIS_WIDTH, rows, width, (Glyph){U'─', INK_RULE});
    canvas_put(plot->frame, AXIS_WIDTH - 1, rows, (Glyph){U'└', INK_RULE});
    Pen pen = pen_within(plot->frame, 0, rows + 1, plot->frame.area.width - 1);
    Pen title = plot->has_titles_inside ? pen_within(plot->canvas, 0, rows - 1, width) : pen;
    title.x = title.end - MIN(text_width(plot->x.title), width / 2);
    if (!plot->has_titles_inside) pen.end = title.x - 1;
    pen_write(&title, INK_FAINT, plot->x.title);
    Tick ticks[MOST_TICKS];
    const size_t count =
        axis_ticks(&plot->x, (size_t)(plot->x.base > 0 ? 2 * width : width) / TICK_WIDTH, ticks);
    for (size_t i = 0; i < count; i++) {
        const int x = AXIS_WIDTH + plot_dot_x(plot, ticks[i].place) / DOTS_ACROSS;
        if (x < AXIS_WIDTH + width) canvas_put(plot->frame, x, rows, (Glyph){U'┬', INK_RULE});
        const int start = plot->has_titles_inside ? MIN(x, pen.end - text_width(ticks[i].label.text)) : x;
        if (start <= pen.x) continue;
        pen.x = start;
        pen_write_whole(&pen, INK_FAINT, ticks[i].label.text);
    }
}
