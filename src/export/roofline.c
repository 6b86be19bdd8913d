/* The roofline in SVG and in text. In SVG the points with most time are numbered, and listed under the
 * plot. */
#include "svg_plot.h"
#include "text_picture.h"

#include <countertop/draw/roofline.h>

#include <math.h>

/* For the picture in text. */
enum { ROOFLINE_LINES = 26 };

enum {
    DOT_PITCH = 6, /* the other points that lie this close together are drawn as one */
    PLACES_ACROSS = PLOT_WIDTH / DOT_PITCH + 1,
    PLACES_DOWN = PLOT_HEIGHT / DOT_PITCH + 1,
    COLOUR_ROOF = 0x323F4B,
};

typedef struct RoofPlot {
    Svg *svg;
    const Page *page;
    const Roofline *roofline;
    MemoryLevel level;
    SvgPlot axes;
    RooflineExtent extent;
    Text text;
} RoofPlot;

/* Whole decades, with some room around what they hold. */
static PlotAxis settle(Decades axis, Decades otherwise)
{
    return axis.low > axis.high ? (PlotAxis){otherwise.low, otherwise.high, 10}
                                : (PlotAxis){floor(axis.low - 0.15), ceil(axis.high + 0.15), 10};
}

static void fit_axes(RoofPlot *plot)
{
    plot->extent = roofline_extent(plot->page->result, plot->level);
    if (plot->roofline->maybe_packed > 0) {
        plot->extent.x.high += log10(2);
        plot->extent.y.high += log10(2);
    }
    plot->axes.x = settle(plot->extent.x, (Decades){-1, 2});
    plot->axes.y = settle(plot->extent.y, (Decades){2, 5});
    plot->axes.x.title = strings_printf(plot->page->result->engine->strings, "FLOP per byte of %s traffic",
                                        plot->roofline->memories[plot->level].name);
    plot->axes.y.title = "FLOP/s";
    plot->axes.y.shift = 9;
}

/* A bandwidth's slope, from where it enters the plot up to the highest ceiling. */
static void draw_slope(RoofPlot *plot, MemoryLevel level)
{
    enum { LEAST_LABELLED_LENGTH = 200, LABEL_LIFT = 13 };
    const Ceiling *ceiling = &plot->roofline->memories[level];
    if (ceiling->rate <= 0) return;
    const double lift = log10(ceiling->rate);
    const double from = MAX(plot->axes.x.low, plot->axes.y.low - lift);
    const double to =
        MIN(plot->axes.x.high,
            (plot->extent.highest_roof > 0 ? log10(plot->extent.highest_roof) : plot->axes.y.high) - lift);
    if (from >= to) return;
    const Box line = {svg_plot_x(&plot->axes, from), svg_plot_y(&plot->axes, from + lift),
                      svg_plot_x(&plot->axes, to) - svg_plot_x(&plot->axes, from),
                      svg_plot_y(&plot->axes, to + lift) - svg_plot_y(&plot->axes, from + lift)};
    const bool own = level == plot->level;
    svg_line(plot->svg, line, own ? COLOUR_ROOF : COLOUR_AXIS, own ? "bold" : "dashed");
    describe_ceiling(&plot->text, ceiling, UNIT_BYTE_RATE);
    const double angle = atan2(-line.height, line.width);
    const double along = 14 + LABEL_LIFT;
    svg_turned_text(plot->svg, line.x + along * cos(angle) - LABEL_LIFT * sin(angle),
                    line.y - along * sin(angle) - LABEL_LIFT * cos(angle), angle * 180 / M_PI,
                    own ? "" : "faint",
                    own || hypot(line.width, line.height) >= LEAST_LABELLED_LENGTH ? text_string(&plot->text)
                                                                                   : ceiling->name);
}

/* From the highest down, so that each label can give way to the one above. */
static void draw_ceilings(RoofPlot *plot)
{
    const Ceiling *pipes = plot->roofline->pipes;
    const double bandwidth = plot->roofline->memories[plot->level].rate;
    double free_y = plot->axes.top;
    for (size_t round = 0; round < PIPE_COUNT; round++) {
        size_t next = PIPE_COUNT;
        for (size_t pipe = 0; pipe < PIPE_COUNT; pipe++)
            if (plot->extent.used[pipe] && pipes[pipe].rate > (next < PIPE_COUNT ? pipes[next].rate : 0))
                next = pipe;
        if (next == PIPE_COUNT) return;
        plot->extent.used[next] = false;
        const double x =
            bandwidth > 0 ? svg_plot_x(&plot->axes, log10(pipes[next].rate / bandwidth)) : PLOT_LEFT;
        const double y = svg_plot_y(&plot->axes, log10(pipes[next].rate));
        const double label_y = MAX(y, free_y);
        svg_line(plot->svg, (Box){x, y, PLOT_LEFT + PLOT_WIDTH - x, 0}, COLOUR_ROOF, "bold");
        svg_line(plot->svg, (Box){PLOT_LEFT + PLOT_WIDTH + 3, y, 9, label_y - y}, COLOUR_AXIS, "");
        describe_ceiling(&plot->text, &pipes[next], UNIT_FLOP_RATE);
        svg_text(plot->svg, PLOT_LEFT + PLOT_WIDTH + 15, label_y, "", text_string(&plot->text));
        free_y = label_y + 15;
    }
}

static void append_name(const RoofPlot *plot, size_t position, Text *text)
{
    for (size_t i = 0; i < plot->page->request.columns.count; i++) {
        Value value = block_get(plot->page->blocks[i], position);
        if (value.tag == VALUE_TEXT) value.text = abbreviation_of(plot->page->names, value.text);
        if (i > 0) text_add_char(text, ' ');
        value_append_exact(text, value);
    }
}

static void append_figures(const RoofPlot *plot, size_t position, Text *text)
{
    const RooflinePoint *point = roofline_point(plot->page->result, position);
    const RooflineVerdict verdict = roofline_verdict(plot->roofline, point, plot->level);
    text_printf(text, "%s at %s FLOP/B",
                label_number(value_real(point->gflops * 1e9), UNIT_FLOP_RATE, SHORTEN_LARGE).text,
                label_number(value_real(point->intensities[plot->level]), UNIT_NONE, SHORTEN_LARGE).text);
    if (verdict.bound)
        text_printf(text, " · %s-bound, %s of %s", verdict.bound,
                    label_number(value_real(verdict.percent), UNIT_PERCENT, EVERY_DIGIT).text,
                    verdict.roof->name);
    if (point_may_be_packed(point))
        text_printf(
            text, " · up to %s if packed",
            label_number(value_real(point->packing * point->gflops * 1e9), UNIT_FLOP_RATE, SHORTEN_LARGE)
                .text);
}

static Box place_of(const RoofPlot *plot, size_t position)
{
    const RooflinePoint *point = roofline_point(plot->page->result, position);
    return (Box){svg_plot_x(&plot->axes, log10(point->intensities[plot->level])),
                 svg_plot_y(&plot->axes, log10(point->gflops))};
}

/* A line to where the point would lie if all that can be packed were. */
static void draw_packing(const RoofPlot *plot, size_t position)
{
    const RooflinePoint *point = roofline_point(plot->page->result, position);
    if (!point_may_be_packed(point)) return;
    Box line = place_of(plot, position);
    line.width = svg_plot_x(&plot->axes, log10(point->packing * point->intensities[plot->level])) - line.x;
    line.height = svg_plot_y(&plot->axes, log10(point->packing * point->gflops)) - line.y;
    svg_line(plot->svg, line, COLOUR_AXIS, "");
}

static void describe_point(const RoofPlot *plot, size_t position)
{
    append_name(plot, position, &plot->svg->tip);
    text_add_char(&plot->svg->tip, '\n');
    append_figures(plot, position, &plot->svg->tip);
    const char *doubt = roofline_point(plot->page->result, position)->doubt;
    if (doubt) text_printf(&plot->svg->tip, "\n" DOUBT_MARK " %s", doubt);
}

/* Gives how many points there are from `first` on. */
static size_t draw_other_points(const RoofPlot *plot, size_t first)
{
    struct {
        size_t position;
        size_t count;
    } *dots = memory_zeroed((size_t)PLACES_ACROSS * PLACES_DOWN, sizeof *dots);
    size_t total = 0;
    for (size_t position = first; position < plot->page->result->sheet.row_count; position++) {
        if (roofline_point(plot->page->result, position)->intensities[plot->level] <= 0) continue;
        const Box place = place_of(plot, position);
        const size_t dot = (size_t)(place.y - plot->axes.top) / DOT_PITCH * PLACES_ACROSS +
                           (size_t)(place.x - PLOT_LEFT) / DOT_PITCH;
        if (dots[dot].count++ == 0) dots[dot].position = position;
        total++;
    }
    for (size_t dot = 0; dot < (size_t)PLACES_ACROSS * PLACES_DOWN; dot++) {
        if (dots[dot].count == 0) continue;
        const Box place = place_of(plot, dots[dot].position);
        draw_packing(plot, dots[dot].position);
        describe_point(plot, dots[dot].position);
        if (dots[dot].count > 1)
            text_printf(&plot->svg->tip, "\nand %s more here", label_count(dots[dot].count - 1).text);
        svg_dot(plot->svg, place.x, place.y, 4, COLOUR_OTHER);
    }
    free(dots);
    return total;
}

static void draw_numbered(Svg *svg, double x, double y, size_t index, Colour colour)
{
    svg_dot(svg, x, y, 9, colour);
    svg_name(svg, x, y, 2 * SVG_NAME_ADVANCE, "middle", label_count(index + 1).text);
}

/* The numbers of points that an earlier one covers are written under it. */
static void draw_numbered_points(const RoofPlot *plot, const size_t *positions, const Colour *colours,
                                 size_t count)
{
    enum { COVERING_DISTANCE = 12, NUMBER_HEIGHT = 12 };
    for (size_t i = count; i-- > 0;) {
        const Box place = place_of(plot, positions[i]);
        int covers = 0;
        for (size_t earlier = 0; earlier < i; earlier++) {
            const Box other = place_of(plot, positions[earlier]);
            covers += hypot(other.x - place.x, other.y - place.y) < COVERING_DISTANCE;
        }
        draw_packing(plot, positions[i]);
        describe_point(plot, positions[i]);
        draw_numbered(plot->svg, place.x, place.y, i, colours[i]);
        if (covers > 0)
            svg_name(plot->svg, place.x, place.y + 6 + covers * NUMBER_HEIGHT, 2 * SVG_NAME_ADVANCE,
                     "faint middle", label_count(i + 1).text);
    }
}

static void draw_points(RoofPlot *plot)
{
    enum { MOST_NUMBERED = 12, NAME_WIDTH = 360, KEY_HEIGHT = 20 };
    Svg *svg = plot->svg;
    size_t positions[MOST_NUMBERED];
    Colour colours[MOST_NUMBERED];
    size_t count = 0;
    size_t position = 0;
    for (; position < plot->page->result->sheet.row_count && count < MOST_NUMBERED; position++) {
        if (roofline_point(plot->page->result, position)->intensities[plot->level] <= 0) continue;
        const Value key = block_get(plot->page->blocks[0], position);
        colours[count] = svg_legend_colour(key.tag == VALUE_TEXT
                                               ? legend_entry(plot->page->result->legend, string_id(key.text))
                                               : LEGEND_OTHER);
        positions[count++] = position;
    }
    const size_t others = draw_other_points(plot, position);
    draw_numbered_points(plot, positions, colours, count);
    for (size_t i = 0; i < count; i++) {
        draw_numbered(svg, PLOT_LEFT + 9, svg->y += KEY_HEIGHT, i, colours[i]);
        text_clear(&plot->text);
        append_name(plot, positions[i], &plot->text);
        svg_name(svg, PLOT_LEFT + 26, svg->y, NAME_WIDTH - 36, "", text_string(&plot->text));
        text_clear(&plot->text);
        append_figures(plot, positions[i], &plot->text);
        svg_text(svg, PLOT_LEFT + NAME_WIDTH, svg->y, "faint", text_string(&plot->text));
    }
    if (others == 0) return;
    svg_dot(svg, PLOT_LEFT + 9, svg->y += KEY_HEIGHT, 4, COLOUR_OTHER);
    svg_text(svg, PLOT_LEFT + 26, svg->y, "faint", label_plural(others, "other", "others").text);
}

static bool svg_draw_roofline(Svg *svg, const Writer *writer, Task *task)
{
    Result *result = writer->result;
    if (svg->placement && result->sheet.row_count == 0) return true; /* the caption says why */
    Page *page = read_leading(result, 0, result->sheet.row_count, MAX(result->sheet.key_count, 1), task);
    if (!page) return false;
    RoofPlot plot = {svg, page, result_roofline(result), writer->setup->level, {svg->y + 4}};
    fit_axes(&plot);
    svg_draw_axes(svg, &plot.axes);
    for (MemoryLevel level = 0; level < LEVEL_COUNT; level++) draw_slope(&plot, level);
    draw_ceilings(&plot);
    draw_points(&plot);
    if (plot.roofline->maybe_packed > 0)
        svg_text(svg, PLOT_LEFT, svg->y += SVG_MARGIN, "faint",
                 "Packed FP16 and FP32 arithmetic is counted once. A point's tail ends where it would lie if "
                 "all of that were packed.");
    if (plot.roofline->note) svg_text(svg, PLOT_LEFT, svg->y += SVG_MARGIN, "warning", plot.roofline->note);
    text_done(&plot.text);
    page_delete(page);
    return true;
}

static bool describe_roofline(Caption *caption, Result *result, const ExportSetup *setup, Task *task)
{
    (void)task;
    const MemoryLevel level = setup->level;
    const Roofline *roofline = result_roofline(result);
    text_printf(&caption->title, " · roofline against %s", roofline->memories[level].name);
    if (result->query.by) text_printf(&caption->title, " by %s", result->query.by);
    if (roofline->doubt) text_printf(&caption->doubt, DOUBT_MARK " %s.", roofline->doubt);
    size_t placed = 0;
    for (size_t i = 0; i < result->sheet.row_count; i++)
        placed += roofline->points[sheet_row(&result->sheet, i)].intensities[level] > 0;
    Text *text = &caption->details;
    text_add(text, label_plural(placed, "point", "points").text);
    if (placed < result->sheet.row_count)
        text_printf(text, " · %s without known %s traffic",
                    label_count(result->sheet.row_count - placed).text, roofline->memories[level].name);
    if (roofline->without_work > 0)
        text_printf(text, " · %s without floating-point work", label_count(roofline->without_work).text);
    if (roofline->without_rate > 0)
        text_printf(text, " · %s with no known rate", label_count(roofline->without_rate).text);
    return true;
}

/* draw_roofline always draws a cursor, so this makes the cursor's point like the others and erases its
 * figures. */
static void remove_cursor(Grid *grid)
{
    const Canvas canvas = {grid, whole_of(grid)};
    for (int y = 0; y < grid->height; y++) {
        for (int x = 0; x < grid->width; x++) {
            const Ink ink = grid_at(grid, x, y).ink;
            if (ink == INK_CURSOR_IDLE && grid_at(grid, x, y).character == U'◆')
                canvas_put(canvas, x, y, (Glyph){U'•'});
            if (ink == INK_HEADING) canvas_fill(canvas, 0, y, grid->width, (Glyph){' '});
        }
    }
}

static bool print_roofline(Writer *writer, Task *task)
{
    const Result *rows = writer->result;
    Result *picture = view_run(rows->engine, rows->profile, &rows->query, SHAPE_PICTURE, task);
    Page *page = picture && print_caption(writer, picture, describe_roofline, task)
                     ? read_leading(picture, 0, picture->sheet.row_count, 1, task)
                     : NULL;
    result_release(picture);
    if (!page) return false;
    Grid grid = blank_grid(writer, ROOFLINE_LINES);
    draw_roofline(&grid, page, &(Viewport){whole_of(&grid)}, writer->setup->level, false);
    remove_cursor(&grid);
    print_grid(writer, &grid);
    page_delete(page);
    text_add_char(&writer->out, '\n');
    return writer_write_table(writer, task);
}

static bool write_svg(Writer *writer, Task *task)
{
    return svg_write(writer, describe_roofline, svg_draw_roofline, task);
}

const ViewExport roofline_export = {
    .documents =
        {[DOCUMENT_TEXT] = {SHAPE_ROWS, print_roofline}, [DOCUMENT_SVG] = {SHAPE_PICTURE, write_svg}},
};
