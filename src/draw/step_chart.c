#include <countertop/draw/step_chart.h>

#include <countertop/base/units.h>

enum { SCALE_WIDTH = 9, WIDEST_BAR = 6 };

static void draw_caption(Pen pen, const StepChart *chart)
{
    Text slow = {0};
    if (chart->slow_count > 0) text_add(&slow, "  ■ slow");
    if (text_width(chart->origin) + text_width(text_string(&slow)) + 5 <= pen.end)
        pen_write_last(&pen, INK_WARNING, text_string(&slow));
    pen_printf(&pen, INK_FAINT, "from %s", chart->origin);
    text_done(&slow);
}

/* Where the steps outnumber the columns, each shows the longest of its steps. */
void draw_step_chart(Canvas canvas, const StepChart *chart, size_t current)
{
    const int height = canvas.area.height - 1;
    const size_t count = chart->bars.count;
    const size_t columns = MIN(count, (size_t)MAX(canvas.area.width - SCALE_WIDTH, 1));
    const int pitch = MIN((canvas.area.width - SCALE_WIDTH) / (int)columns, WIDEST_BAR);
    for (size_t x = 0; x < columns; x++) {
        const size_t first = x * count / columns;
        const size_t end = (x + 1) * count / columns;
        const StepBar *longest = &chart->bars.items[first];
        for (size_t i = first; i < end; i++)
            if (chart->bars.items[i].duration > longest->duration) longest = &chart->bars.items[i];
        const Ink ink = current >= first && current < end ? INK_TEXT
                        : longest->is_slow                ? INK_WARNING
                                                          : INK_BAR;
        draw_column(canvas, (Rect){SCALE_WIDTH + (int)x * pitch, 0, MAX(pitch - 1, 1), height},
                    (double)longest->duration / (double)MAX(chart->longest, 1), ink);
    }
    Pen pen = pen_within(canvas, 0, 0, SCALE_WIDTH - 1);
    pen_write_last(&pen, INK_FAINT, label_duration(chart->longest).text);
    pen = pen_within(canvas, 0, height - 1, SCALE_WIDTH - 1);
    pen_write_last(&pen, INK_FAINT, "0");
    draw_caption(pen_at(canvas, 0, height), chart);
}
