#include <countertop/draw/roofline.h>

#include <countertop/draw/table.h>

#include <math.h>
#include <stdio.h>

enum { AXIS_WIDTH = 8, AXIS_ROWS = 2, READOUT_ROWS = 2, DOTS_ACROSS = 2, DOTS_DOWN = 4, BRAILLE = 0x2800 };

typedef struct Plot {
    Canvas canvas; /* of the plot alone */
    const Page *page;
    const Roofline *roofline;
    MemoryLevel level;
    RooflineExtent extent;
    Decades x;
    Decades y;
    size_t pipe; /* the cursor's */
} Plot;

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

static void fit_ranges(Plot *plot)
{
    plot->extent = roofline_extent(plot->page->result, plot->level);
    const Decades x = plot->extent.x.low > plot->extent.x.high ? (Decades){0, 1} : plot->extent.x;
    const Decades y = plot->extent.y.low > plot->extent.y.high ? (Decades){2, 4} : plot->extent.y;
    plot->x = (Decades){floor(MIN(x.low - 0.1, x.high - 1)), x.high + 0.5};
    plot->y = (Decades){floor(MIN(y.low - 0.05, y.high - 1)), y.high + (y.high - y.low + 1) * 0.12};
}

static int dot_x(const Plot *plot, double power)
{
    return (int)floor((power - plot->x.low) / (plot->x.high - plot->x.low) * plot->canvas.area.width *
                      DOTS_ACROSS);
}

static int dot_y(const Plot *plot, double power)
{
    const int dots = plot->canvas.area.height * DOTS_DOWN;
    return dots - 1 - (int)floor((power - plot->y.low) / (plot->y.high - plot->y.low) * dots);
}

/* A cell has one colour, so a line takes a cell over from any other. `plain` stands in without braille. */
static void put_dot(const Plot *plot, int x, int y, Ink ink, char plain)
{
    static const uint32_t bits[DOTS_DOWN][DOTS_ACROSS] = {
        {0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}};
    if (y < 0) return;
    const Glyph old = canvas_get(plot->canvas, x / DOTS_ACROSS, y / DOTS_DOWN);
    const uint32_t kept = old.ink == ink && old.character >> 8 == BRAILLE >> 8 ? old.character : BRAILLE;
    canvas_put(
        plot->canvas, x / DOTS_ACROSS, y / DOTS_DOWN,
        (Glyph){plot->canvas.grid->ascii ? (uint32_t)plain : kept | bits[y % DOTS_DOWN][x % DOTS_ACROSS],
                (uint8_t)ink});
}

/* The slope of a bandwidth up to `rate`, and with `flat` the ceiling from there on. Either may be unknown. */
static void draw_roof(const Plot *plot, double bandwidth, double rate, bool sloped, bool flat, Ink ink)
{
    const int dots = plot->canvas.area.width * DOTS_ACROSS;
    const bool chosen = ink == INK_ACCENT;
    for (int x = 0; x < dots; x++) {
        const double slope =
            bandwidth > 0 ? plot->x.low + (x + 0.5) / dots * (plot->x.high - plot->x.low) + log10(bandwidth)
                          : INFINITY;
        const double top = rate > 0 ? log10(rate) : INFINITY;
        if (slope < top ? sloped : flat && rate > 0)
            put_dot(plot, x, dot_y(plot, MIN(slope, top)), ink,
                    (char)(!chosen       ? '.'
                           : slope < top ? '/'
                                         : '-'));
    }
}

/* Writes a label where nothing else is, and gives whether it could. */
static bool place_label(const Plot *plot, int x, int y, Ink ink, const char *text)
{
    for (int i = -1; i < text_width(text); i++)
        if (canvas_get(plot->canvas, x + i, y).character != ' ') return false;
    Pen pen = pen_at(plot->canvas, x, y);
    return pen_write_whole(&pen, ink, text);
}

void describe_ceiling(Text *text, const Ceiling *ceiling, Unit unit)
{
    text_clear(text);
    text_printf(text, "%s %s%s", ceiling->name,
                label_number(value_real(ceiling->rate * 1e9), unit, SHORTEN_LARGE).text,
                ceiling->measured ? "" : " (theoretical)");
}

static void label_pipe(const Plot *plot, size_t pipe, Ink ink)
{
    const Ceiling *ceiling = &plot->roofline->pipes[pipe];
    if (ceiling->rate <= 0) return;
    Text text = {0};
    describe_ceiling(&text, ceiling, UNIT_FLOP_RATE);
    const int x = plot->canvas.area.width - text_width(text_string(&text));
    const int y = dot_y(plot, log10(ceiling->rate)) / DOTS_DOWN;
    const int chosen_y = plot->pipe < PIPE_COUNT && plot->roofline->pipes[plot->pipe].rate > 0
                             ? dot_y(plot, log10(plot->roofline->pipes[plot->pipe].rate)) / DOTS_DOWN
                             : -1;
    /* A label in the same row as the cursor's roof would be mistaken for that roof's. */
    const bool is_chosen = pipe == plot->pipe;
    bool is_done = (!is_chosen && y == chosen_y) || place_label(plot, x, y - 1, ink, text_string(&text));
    if (!is_done &&
        (is_chosen || canvas_get(plot->canvas, plot->canvas.area.width - 1, y + 2).character == ' '))
        is_done = place_label(plot, x, y + 1, ink, text_string(&text));
    if (!is_done && is_chosen) place_label(plot, x, y + 2, ink, text_string(&text));
    text_done(&text);
}

static void label_memory(const Plot *plot, MemoryLevel level)
{
    const Ceiling *ceiling = &plot->roofline->memories[level];
    if (ceiling->rate <= 0) return;
    Text text = {0};
    describe_ceiling(&text, ceiling, UNIT_BYTE_RATE);
    if (level != plot->level)
        text_splice(&text, strlen(ceiling->name), text.length - strlen(ceiling->name), span_of(""));
    /* From the bottom up, the first place beside the slope that is free. */
    bool placed = false;
    for (int y = plot->canvas.area.height - 1; y >= 0 && !placed; y--) {
        const double power =
            plot->y.high - (double)y / plot->canvas.area.height * (plot->y.high - plot->y.low);
        const int x = dot_x(plot, power - log10(ceiling->rate)) / DOTS_ACROSS + 2;
        placed = x >= 2 &&
                 power < log10(MAX(plot->extent.highest_roof, 1)) +
                             (plot->extent.highest_roof > 0 ? 0 : plot->y.high) &&
                 place_label(plot, x, y, level == plot->level ? INK_ACCENT : INK_FAINT, text_string(&text));
    }
    text_done(&text);
}

static void draw_roofs(const Plot *plot)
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

static void draw_point(const Plot *plot, size_t position, uint32_t character, Ink ink)
{
    const RooflinePoint *point = roofline_point(plot->page->result, position);
    if (point->intensities[plot->level] <= 0) return;
    if (point_may_be_packed(point)) character = U'▲';
    /* The points under the same ceiling as the cursor's have the colour of that ceiling and its label. */
    if (ink == INK_TEXT && point->pipe == plot->pipe) ink = INK_ACCENT;
    canvas_put(plot->canvas, dot_x(plot, log10(point->intensities[plot->level])) / DOTS_ACROSS,
               dot_y(plot, log10(point->gflops)) / DOTS_DOWN, (Glyph){character, (uint8_t)ink});
}

Label decade_label(int power, int shift)
{
    static const char *const prefixes[] = {"", " k", " M", " G", " T", " P", " E"};
    const int whole = power + shift;
    Label label;
    if (whole >= 0 && whole / 3 < (int)COUNT_OF(prefixes))
        snprintf(label.text, sizeof label.text, "%.*s%s", whole % 3 + 1, "100", prefixes[whole / 3]);
    else
        snprintf(label.text, sizeof label.text, "%g", pow(10, whole));
    return label;
}

static void draw_axes(const Plot *plot, Canvas frame)
{
    const int rows = plot->canvas.area.height;
    for (int y = 0; y < rows; y++) canvas_put(frame, AXIS_WIDTH - 1, y, (Glyph){U'│', INK_RULE});
    canvas_fill(frame, AXIS_WIDTH, rows, plot->canvas.area.width, (Glyph){U'─', INK_RULE});
    canvas_put(frame, AXIS_WIDTH - 1, rows, (Glyph){U'└', INK_RULE});
    Pen pen = pen_within(frame, 1, 0, AXIS_WIDTH - 2);
    pen_write_whole(&pen, INK_FAINT, "FLOP/s");
    for (int power = (int)ceil(plot->y.low), last = rows; power < plot->y.high; power++) {
        const int y = dot_y(plot, power) / DOTS_DOWN;
        if (y == last || y == 0) continue;
        pen = pen_within(frame, 0, last = y, AXIS_WIDTH - 2);
        pen_write_last(&pen, INK_FAINT, decade_label(power, 9).text);
        canvas_put(frame, AXIS_WIDTH - 1, y, (Glyph){U'┤', INK_RULE});
    }
    pen = pen_within(frame, 0, rows + 1, frame.area.width - 1);
    pen_write_last(&pen, INK_FAINT, " FLOP/byte");
    for (int power = (int)ceil(plot->x.low); power < plot->x.high; power++) {
        const int x = AXIS_WIDTH + dot_x(plot, power) / DOTS_ACROSS;
        canvas_put(frame, x, rows, (Glyph){U'┬', INK_RULE});
        if (x <= pen.x) continue;
        pen.x = x;
        pen_write_whole(&pen, INK_FAINT, decade_label(power, 0).text);
    }
}

static void draw_readout(const Plot *plot, Canvas canvas, size_t position)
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
static size_t first_past_ridge(const Plot *plot)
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

static void draw_ridge(const Plot *plot, Canvas canvas)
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
    Plot plot = {
        {grid, {frame.x + AXIS_WIDTH, frame.y, frame.width - AXIS_WIDTH - 1, frame.height - AXIS_ROWS}},
        page,
        result_roofline(page->result),
        level};
    plot.pipe = count > 0 ? roofline_point(page->result, viewport->cursor)->pipe : 0;
    if (count > 0) {
        draw_readout(&plot, below, viewport->cursor);
        draw_ridge(&plot, below);
    } else if (plot.roofline->without_work > 0) {
        Pen pen = pen_at(below, 1, 1);
        pen_write(&pen, INK_TEXT, "For integer work, see the columns hbm_bandwidth and valu_utilization.");
    }
    draw_notes(plot.roofline, below);
    if (plot.canvas.area.width <= 0 || plot.canvas.area.height <= 0) return;
    fit_ranges(&plot);
    draw_axes(&plot, (Canvas){grid, frame});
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
