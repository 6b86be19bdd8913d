#include <countertop/draw/time_axis.h>

#include <countertop/base/units.h>

#include <inttypes.h>

enum { TIME_UNITS = 4 };

/* Appends the time with the decimals that `step` needs, in the unit that suits `latest`, which it gives. */
static size_t append_in_unit(Text *text, int64_t time, int64_t latest, int64_t step)
{
    size_t unit = 0;
    int64_t size = 1;
    for (; latest / size >= 1000 && unit + 1 < TIME_UNITS; unit++) size *= 1000;
    text_printf(text, "%" PRId64 "%s", time / size, step % size != 0 ? "." : "");
    for (int64_t place = size; step % place != 0; place /= 10)
        text_add_char(text, (char)('0' + time % place / (place / 10)));
    return unit;
}

void append_time(Text *text, int64_t time, int64_t latest, int64_t step)
{
    static const char *const units[TIME_UNITS] = {" ns", " µs", " ms", " s"};
    const size_t unit = append_in_unit(text, time, latest, time < step ? 0 : step);
    if (time >= step) text_add(text, units[unit]);
}

void append_time_literal(Text *text, int64_t time)
{
    static const char *const units[TIME_UNITS] = {"ns", "us", "ms", "s"};
    text_add(text, units[append_in_unit(text, time, time, time)]);
}

int64_t round_time_step(int64_t latest, int64_t span, int width)
{
    enum { LABEL_GAP = 4 };
    static const int64_t multiples[] = {1, 2, 5};
    Text label = {0};
    int64_t step = 1;
    for (int64_t i = 0, decade = 1; decade <= INT64_MAX / 10; decade *= ++i % 3 == 0 ? 10 : 1) {
        step = decade * multiples[i % 3];
        text_clear(&label);
        append_time(&label, latest, latest, step);
        if ((Integer)step * width >= (Integer)span * (text_width(text_string(&label)) + LABEL_GAP)) break;
    }
    text_done(&label);
    return step;
}

void draw_time_axis(Canvas canvas, int64_t from, int64_t span)
{
    const int width = canvas.area.width;
    if (width <= 0) return;
    canvas_fill(canvas, 0, 0, width, (Glyph){U'─', INK_RULE});
    const int64_t step = round_time_step(from + span, span, width);
    Text label = {0};
    for (Integer time = ((Integer)from + step - 1) / step * step; time < from + span; time += step) {
        const int x = (int)((time - from) * width / span);

        text_clear(&label);
        append_time(&label, (int64_t)time, from + span, step);
        Pen pen = pen_at(canvas, x, 1);
        if (pen_write_whole(&pen, INK_FAINT, text_string(&label)))
            canvas_put(canvas, x, 0, (Glyph){U'┬', INK_RULE});
    }
    text_done(&label);
}
