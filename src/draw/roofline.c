#include <countertop/draw/roofline.h>

#include <countertop/draw/plot.h>
#include <countertop/draw/table.h>

#include <math.h>

enum { READOUT_ROWS = 2 };

typedef struct RoofPlot {
    Plot axes;
    const Page *page;
    const Roofline *roofline;
    MemoryLevel level;
    RooflineExtent extent;
    size_t pipe; /* the cursor's */
} RoofPlot;

static void include(Decades *range, double value)
{
    if (value > 0) *range = (Decades){fmin(range->low, log10(value)), fmax(range->high, log10(value))};
}

RooflineExtent roofline_extent(const Result *result, MemoryLevel level)
{
    const double bandwidth = result_roofline(result)->memories[level].rate;
    RooflineExtent extent = {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}, {result->sheet.row_count == 0}};
    for (size_t position = 0; position < result->sheet.row_count; position++) {
        const RooflinePoint *point = roofline_point(result, position);
        include(&extent.x, point->intensities[level]);
        include(&extent.y, point->gflops);
        extent.used[point->pipe] = true;
    }
    for (size_t pipe = 0; pipe < PIPE_COUNT; pipe++) {
        const double rate = extent.used[pipe] ? result_roofline(result)->pipes[pipe].rate : 0;
        include(&extent.y, rate);
        include(&extent.x, bandwidth > 0 ? rate / bandwidth : 0);
        extent.highest_roof = MAX(extent.highest_roof, rate);
    }
    return extent;
}

static void fit_ranges(RoofPlot *plot)
{
    plot->extent = roofline_extent(plot->page->result, plot->level);
    const Decades x = plot->extent.x.low > plot->extent.x.high ? (Decades){0, 1} : plot->extent.x;
    const Decades y = plot->extent.y.low > plot->extent.y.high ? (Decades){2, 4} : plot->extent.y;
    plot->axes.x = (PlotAxis){floor(MIN(x.low - 0.1, x.high - 1)), x.high + 0.5, 10, .title = "FLOP/byte"};
    plot->axes.y = (PlotAxis){floor(MIN(y.low - 0.05, y.high - 1)), y.high + (y.high - y.low + 1) * 0.12, 10,
                              9, .title = "FLOP/s"};
}

/* The slope of a bandwidth up to `rate`, and with `flat` the ceiling from there on. Either may be unknown. */
static void draw_roof(const RoofPlot *plot, double bandwidth, double rate, bool sloped, bool flat, Ink ink)
{
    const int dots = plot->axes.canvas.area.width * DOTS_ACROSS;
    const bool chosen = ink == INK_ACCENT;
    for (int x = 0; x < dots; x++) {
        const double slope = bandwidth > 0 ? plot->axes.x.low +
                                                 (x + 0.5) / dots * (plot->axes.x.high - plot->axes.x.low) +
                                                 log10(bandwidth)
                                           : INFINITY;
        const double top = rate > 0 ? log10(rate) : INFINITY;
        if (slope < top ? sloped : flat && rate > 0)
            plot_put_dot(&plot->axes, x, plot_dot_y(&plot->axes, MIN(slope, top)), ink,
                         (char)(!chosen       ? '.'
                                : slope < top ? '/'
                                              : '-'));
    }
}

void describe_ceiling(Text *text, const Ceiling *ceiling, Unit unit)
{
    text_clear(text);
    text_printf(text, "%s %s%s", ceiling->name,
                label_number(value_real(ceiling->rate * 1e9), unit, SHORTEN_LARGE).text,
                ceiling->measured ? "" : " (theoretical)");
}

static void label_pipe(const RoofPlot *plot, size_t pipe, Ink ink)
{
    const Ceiling *ceiling = &plot->roofline->pipes[pipe];
    if (ceiling->rate <= 0) return;
    Text text = {0};
    describe_ceiling(&text, ceiling, UNIT_FLOP_RATE);
    const int x = plot->axes.canvas.area.width - text_width(text_string(&text));
    const int y = plot_dot_y(&plot->axes, log10(ceiling->rate)) / DOTS_DOWN;
    const int chosen_y =
        plot->pipe < PIPE_COUNT && plot->roofline->pipes[plot->pipe].rate > 0
            ? plot_dot_y(&plot->axes, log10(plot->roofline->pipes[plot->pipe].rate)) / DOTS_DOWN
            : -1;
    /* A label in the same row as the cursor's roof would be mistaken for that roof's. */
    const bool is_chosen = pipe == plot->pipe;
    bool is_done =
        (!is_chosen && y == chosen_y) || plot_place_label(&plot->axes, x, y - 1, ink, text_string(&text));
    if (!is_done && (is_chosen ||
                     canvas_get(plot->axes.canvas, plot->axes.canvas.area.width - 1, y + 2).character == ' '))
        is_done = plot_place_label(&plot->axes, x, y + 1, ink, text_string(&text));
    if (!is_done && is_chosen) plot_place_label(&plot->axes, x, y + 2, ink, text_string(&text));
    text_done(&text);
}

static void label_memory(const RoofPlot *plot, MemoryLevel level)
{
    const Ceiling *ceiling = &plot->roofline->memories[level];
    if (ceiling->rate <= 0) return;
    Text text = {0};
    describe_ceiling(&text, ceiling, UNIT_BYTE_RATE);
    if (level != plot->level)
        text_splice(&text, strlen(ceiling->name), text.length - strlen(ceiling->name), span_of(""));
    /* From the bottom up, the first place beside the slope that is free. */
    bool placed = false;
    for (int y = plot->axes.canvas.area.height - 1; y >= 0 && !placed; y--) {
        const double power = plot->axes.y.high - (double)y / plot->axes.canvas.area.height *
                                                     (plot->axes.y.high - plot->axes.y.low);
        const int x = plot_dot_x(&plot->axes, power - log10(ceiling->rate)) / DOTS_ACROSS + 2;
        placed = x >= 2 &&
                 power < log10(MAX(plot->extent.highest_roof, 1)) +
                             (plot->extent.highest_roof > 0 ? 0 : plot->axes.y.high) &&
                 plot_place_label(&plot->axes, x, y, level == plot->level ? INK_ACCENT : INK_FAINT,
                                  text_string(&text));
    }
    text_done(&text);
}

static void draw_roofs(const RoofPlot *plot)
{
    const Roofline *roofline = plot->roofline;
    const double bandwidth = roofline->memories[plot->level].rate;
    for (MemoryLevel level = 0; level < LEVEL_COUNT; level++)
        if (roofline->memories[level].rate > 0)
            draw_roof(plot, roofline->memories[level].rate, plot->extent.highest_roof, true, false, INK_RULE);
    for (size_t pipe = 0; pipe < PIPE_COUNT; pipe++)
        if (plot->extent.used[pipe])
            draw_roof(plot, bandwidth, roofline->pipes[pipe].rate, false, true, INK_RULE);
    draw_roof(plot, bandwidth, plot->pipe < PIPE_COUNT ? roofline->pipes[plot->pipe].rate : 0, bandwidth > 0,
              true, INK_ACCENT);
}

static void draw_point(const RoofPlot *plot, size_t position, uint32_t character, Ink ink)
{
    const RooflinePoint *point = roofline_point(plot->page->result, position);
    if (point->intensities[plot->level] <= 0) return;
    if (point_may_be_packed(point)) character = U'▲';
    /* The points under the same ceiling as the cursor's have the colour of that ceiling and its label. */
    if (ink == INK_TEXT && point->pipe == plot->pipe) ink = INK_ACCENT;
    plot_put_mark(&plot->axes, log10(point->intensities[plot->level]), log10(point->gflops),
                  (Glyph){character, (uint8_t)ink});
}

static void draw_readout(const RoofPlot *plot, Canvas canvas, size_t position)
{
    const RooflinePoint *point = roofline_point(plot->page->result, position);
    const RooflineVerdict verdict = roofline_verdict(plot->roofline, point, plot->level);
    const Ceiling *memory = &plot->roofline->memories[plot->level];
    Pen pen = pen_at(canvas, 1, 0);
    Text text = {0};
    text_add(&text, label_number(value_real(point->gflops * 1e9), UNIT_FLOP_RATE, SHORTEN_LARGE).text);
    if (point->intensities[plot->level] > 0)
        text_printf(&text, " at %s FLOP/B",
                    label_number(value_real(point->intensities[plot->level]), UNIT_NONE, SHORTEN_LARGE).text);
    pen_write_whole(&pen, INK_HEADING, text_string(&text));
    if (verdict.bound) {
        pen_printf(&pen, INK_ACCENT, "  %s-bound", verdict.bound);
        text_clear(&text);
        text_printf(&text, ": %s of %s",
                    label_number(value_real(verdict.percent), UNIT_PERCENT, EVERY_DIGIT).text,
                    verdict.roof->name);
        pen_write_whole(&pen, INK_TEXT, text_string(&text));
        pen_write_whole(&pen, INK_FAINT, verdict.roof->measured ? ", measured" : ", theoretical");
    } else if (point->intensities[plot->level] <= 0) {
        pen_printf(&pen, INK_FAINT, "  no %s traffic is known, so it has no point", memory->name);
    }
    text_done(&text);
}

/* Of the points under the same roof as the cursor's, the leftmost that is compute-bound; SIZE_MAX if none
 * is. */
static size_t first_past_ridge(const RoofPlot *plot)
{
    size_t first = SIZE_MAX;
    for (size_t position = 0; position < plot->page->result->sheet.row_count; position++) {
        const RooflinePoint *point = roofline_point(plot->page->result, position);
        const RooflineVerdict verdict = roofline_verdict(plot->roofline, point, plot->level);
        if (point->pipe != plot->pipe || !verdict.is_compute_bound) continue;
        if (first == SIZE_MAX || point->intensities[plot->level] <
                                     roofline_point(plot->page->result, first)->intensities[plot->level])
            first = position;
    }
    return first;
}

static void draw_ridge(const RoofPlot *plot, Canvas canvas)
{
    const double bandwidth = plot->roofline->memories[plot->level].rate;
    if (plot->pipe == PIPE_COUNT || bandwidth <= 0 || plot->roofline->pipes[plot->pipe].rate <= 0) return;
    Pen pen = pen_at(canvas, 1, 1);
    pen_printf(
        &pen, INK_TEXT, "Ridge at %s FLOP/B",
        label_number(value_real(plot->roofline->pipes[plot->pipe].rate / bandwidth), UNIT_NONE, SHORTEN_LARGE)
            .text);
    const size_t first = first_past_ridge(plot);
    Value name;
    if (first == SIZE_MAX)
        pen_printf(&pen, INK_FAINT, "; no %s work is past it", plot->roofline->pipes[plot->pipe].name);
    if (first == SIZE_MAX || !page_value(plot->page, first, 0, &name)) return;
    pen_write(&pen, INK_FAINT, "; first past it: ");
    Label label;
    pen_write(&pen, INK_TEXT,
              cell_spelling(plot->page, &plot->page->result->sheet.table->columns.items[0], name, &label));
}

static bool leaves_out_kernels(const Roofline *roofline)
{
    return roofline->without_work + roofline->without_rate > 0;
}

static void draw_notes(const Roofline *roofline, Canvas canvas)
{
    Pen pen = pen_at(canvas, 1, READOUT_ROWS);
    if (roofline->without_work > 0)
        pen_printf(&pen, INK_FAINT, "Not drawn: %s without floating-point work. ",
                   label_plural(roofline->without_work, "kernel", "kernels").text);
    if (roofline->without_rate > 0)
        pen_printf(&pen, INK_WARNING, "%s with no known rate. ", label_count(roofline->without_rate).text);
    pen = pen_at(canvas, 1, READOUT_ROWS + leaves_out_kernels(roofline));
    if (roofline->note) pen_write(&pen, INK_WARNING, roofline->note);
    pen = pen_at(canvas, 1, canvas.area.height - 1);
    if (roofline->maybe_packed > 0)
        pen_write(&pen, INK_FAINT,
                  "▲ may be packed arithmetic, counted once: up to twice the rate and intensity.");
}

void draw_roofline(Grid *grid, const Page *page, const Viewport *viewport, MemoryLevel level, bool focused)
{
    const size_t count = page->result->sheet.row_count;
    Rect frame = viewport->area;
    const Canvas below = {
        grid, rect_take_bottom(&frame, READOUT_ROWS + leaves_out_kernels(result_roofline(page->result)) +
                                           (result_roofline(page->result)->note != NULL) +
                                           (result_roofline(page->result)->maybe_packed > 0))};
    RoofPlot plot = {plot_within((Canvas){grid, frame}), page, result_roofline(page->result), level};
    plot.pipe = count > 0 ? roofline_point(page->result, viewport->cursor)->pipe : 0;
    if (count > 0) {
        draw_readout(&plot, below, viewport->cursor);
        draw_ridge(&plot, below);
    } else if (plot.roofline->without_work > 0) {
        Pen pen = pen_at(below, 1, 1);
        pen_write(&pen, INK_TEXT, "For integer work, see the columns hbm_bandwidth and valu_utilization.");
    }
    draw_notes(plot.roofline, below);
    if (plot.axes.canvas.area.width <= 0 || plot.axes.canvas.area.height <= 0) return;
    fit_ranges(&plot);
    plot_draw_axes(&plot.axes);
    draw_roofs(&plot);
    for (size_t position = count; position-- > 0;) draw_point(&plot, position, U'•', INK_TEXT);
    if (count > 0) draw_point(&plot, viewport->cursor, U'◆', focused ? INK_CURSOR_CELL : INK_CURSOR_IDLE);
    if (plot.pipe < PIPE_COUNT) label_pipe(&plot, plot.pipe, INK_ACCENT);
    label_memory(&plot, level);
    for (size_t pipe = 0; pipe < PIPE_COUNT; pipe++)
        if (plot.extent.used[pipe] && pipe != plot.pipe) label_pipe(&plot, pipe, INK_FAINT);
    for (MemoryLevel other = 0; other < LEVEL_COUNT; other++)
        if (other != level) label_memory(&plot, other);
}
