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

/* Names the rank whose steps begin at that bar, above them. */
static void name_rank(Canvas canvas, int x, int end, const StepChart *chart, const StepBar *bar)
{
    Text name = {0};
    text_printf(&name, "▏%s %s", chart->rank_column,
                label_number(value_integer(bar->rank), UNIT_LABEL, EVERY_DIGIT).text);
    Pen pen = pen_within(canvas, x, 0, end - x);
    if (!pen_write_whole(&pen, INK_FAINT, text_string(&name))) pen_write_whole(&pen, INK_FAINT, "▏");
    text_done(&name);
}

static void name_ranks(Canvas canvas, const StepChart *chart, size_t columns, int pitch)
{
    const StepBar *bars = chart->bars.items;
    const size_t count = chart->bars.count;
    int end = canvas.area.width;
    for (size_t x = columns; x-- > 0;) {
        const StepBar *bar = &bars[x * count / columns];
        if (x > 0 && bars[(x - 1) * count / columns].rank == bar->rank) continue;
        const int left = SCALE_WIDTH + (int)x * pitch;
        name_rank(canvas, left, end, chart, bar);
        end = left;
    }
}

/* Where the steps outnumber the columns, each shows the longest of its steps. */
void draw_step_chart(Canvas canvas, const StepChart *chart, size_t current)
{
    const int height = canvas.area.height - 1;
    const size_t count = chart->bars.count;
    const size_t columns = MIN(count, (size_t)MAX(canvas.area.width - SCALE_WIDTH, 1));
    if (columns == 0) return;
    const int top = chart->rank_column != NULL;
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
        draw_column(canvas, (Rect){SCALE_WIDTH + (int)x * pitch, top, MAX(pitch - 1, 1), height - top},
                    (double)longest->duration / (double)MAX(chart->longest, 1), ink);
    }
    if (chart->rank_column) name_ranks(canvas, chart, columns, pitch);
    Pen pen = pen_within(canvas, 0, top, SCALE_WIDTH - 1);
    pen_write_last(&pen, INK_FAINT, label_duration(chart->longest).text);
    pen = pen_within(canvas, 0, height - 1, SCALE_WIDTH - 1);
    pen_write_last(&pen, INK_FAINT, "0");
    draw_caption(pen_at(canvas, 0, height), chart);
}
