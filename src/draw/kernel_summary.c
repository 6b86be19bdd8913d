#include <countertop/draw/kernel_summary.h>

#include <math.h>

size_t kernel_swatches(const Result *result, Swatch *swatches)
{
    const KernelSummary *summary = result_kernel_summary(result);
    double total = 0;
    for (LegendEntry entry = 0; entry < LEGEND_ENTRY_COUNT; entry++)
        total += (double)summary->totals_ns[entry];
    size_t count = 0;
    for (LegendEntry entry = 0; entry < LEGEND_ENTRY_COUNT; entry++) {
        if (!summary->has_entry[entry]) continue;
        const double percent = total > 0 ? 100 * (double)summary->totals_ns[entry] / total : NAN;
        size_t place = count++;
        for (; entry != LEGEND_OTHER && place > 0 && swatches[place - 1].percent < percent; place--)
            swatches[place] = swatches[place - 1];
        swatches[place] = (Swatch){legend_ink(entry), result->legend->names[entry], percent};
    }
    return count;
}

static void draw_histogram(Canvas canvas, Rect area, const Distribution *all, Ink ink)
{
    size_t counts[HISTOGRAM_BINS] = {0};
    size_t most = 1;
    /* Every column must merge equally many bins, or the picture would have stripes of its own. */
    int columns = MIN(area.width, HISTOGRAM_BINS);
    while (columns > 1 && HISTOGRAM_BINS % columns != 0) columns--;
    for (int i = 0; columns > 0 && i < HISTOGRAM_BINS; i++) {
        size_t *count = &counts[i * columns / HISTOGRAM_BINS];
        *count += all->bins[i];
        most = MAX(most, *count);
    }
    const int y = rect_take_bottom(&area, 1).y;
    for (int x = 0; x < columns; x++)
        draw_column(canvas, (Rect){area.x + x, area.y, 1, area.height}, (double)counts[x] / (double)most,
                    ink);
    Pen pen = pen_within(canvas, area.x, y, columns);
    pen_write_last(&pen, INK_TEXT, label_duration(all->most).text);
    pen_write_whole(&pen, INK_TEXT, label_duration(all->least).text);
    if (all->logarithmic) pen_write_whole(&pen, INK_FAINT, "  log scale");
}

void draw_distribution(Canvas canvas, const Distribution *distribution, Ink ink)
{
    enum { LABEL_WIDTH = 10 };
    Rect rest = {LABEL_WIDTH, 0, canvas.area.width - LABEL_WIDTH - 1, canvas.area.height};
    if (rest.width <= 0) return;
    const Rect spark = rect_take_bottom(&rest, canvas.area.height >= 7 ? 2 : 1);
    Pen pen = pen_at(canvas, 1, rest.height - 1);
    pen_write(&pen, INK_FAINT, "duration");
    draw_histogram(canvas, rest, distribution, ink);
    pen = pen_at(canvas, 1, canvas.area.height - 1);
    pen_write(&pen, INK_FAINT, "by call");
    const int count = (int)distribution->point_count;
    const int columns = MIN(count, spark.width);
    const int step = MIN(spark.width / columns, 3);
    for (int x = 0; x < columns; x++) {
        int64_t longest = 0;
        for (int i = x * count / columns; i < (x + 1) * count / columns; i++)
            longest = MAX(longest, distribution->points[i]);
        draw_column(canvas, (Rect){spark.x + x * step, spark.y, MAX(step - 1, 1), spark.height},
                    (double)longest / (double)MAX(distribution->most, 1), ink);
    }
}
