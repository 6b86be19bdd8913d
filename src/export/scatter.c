/* The views plot, scaling and model in SVG, and in text as a picture above their table. */
#include "svg_plot.h"
#include "text_picture.h"

#include <countertop/draw/scatter.h>

enum { TEXT_LINES = 20, MOST_LARGE_DOTS = 200, COLOUR_POINT = 0x2A9D9A };

static Colour series_colour(const Scatter *scatter, size_t series)
{
    return scatter->series.count > 0 && scatter->series.count <= MOST_COLOURED_SERIES
               ? svg_legend_colour((LegendEntry)series)
               : COLOUR_POINT;
}

static Box place_of(const SvgPlot *plot, const ScatterPoint *point)
{
    return (Box){svg_plot_x(plot, axis_place(&plot->x, point->x)),
                 svg_plot_y(plot, axis_place(&plot->y, point->y))};
}

static void draw_diagonal(Svg *svg, const SvgPlot *plot, const Scatter *scatter)
{
    double ends[4];
    if (!scatter_diagonal(scatter, &plot->x, &plot->y, ends)) return;
    const Box from = {svg_plot_x(plot, ends[0]), svg_plot_y(plot, ends[1])};
    const Box to = {svg_plot_x(plot, ends[2]), svg_plot_y(plot, ends[3])};
    svg_line(svg, (Box){from.x, from.y, to.x - from.x, to.y - from.y}, COLOUR_AXIS, "dashed");
    svg_text(svg, to.x + 6, to.y, "faint", scatter->diagonal);
}

/* Of the points that fall on nearly one place, only the first is drawn. */
static void draw_points(Svg *svg, const SvgPlot *plot, const Scatter *scatter)
{
    const size_t pitch = 2 * svg->coarseness;
    const size_t across = PLOT_WIDTH / pitch + 1;
    bool *is_taken = memory_zeroed(across * (PLOT_HEIGHT / pitch + 1), sizeof *is_taken);
    const ScatterPoint *points = scatter->points.items;
    for (size_t i = 1; scatter->is_joined && i < scatter->points.count; i++) {
        const Box from = place_of(plot, &points[i - 1]);
        const Box to = place_of(plot, &points[i]);
        if (points[i].series == points[i - 1].series)
            svg_line(svg, (Box){from.x, from.y, to.x - from.x, to.y - from.y},
                     series_colour(scatter, points[i].series), "bold");
    }
    for (const ScatterPoint *point = points; point < points + scatter->points.count; point++) {
        const Box place = place_of(plot, point);
        bool *taken =
            &is_taken[(size_t)(place.y - plot->top) / pitch * across + (size_t)(place.x - PLOT_LEFT) / pitch];
        if (*taken) continue;
        *taken = true;
        if (scatter->series.count > 0) text_printf(&svg->tip, "%s\n", scatter->series.items[point->series]);
        text_printf(&svg->tip, "%s %s\n%s %s", scatter->x.title,
                    label_number(value_real(point->x), scatter->x.unit, SHORTEN_LARGE).text, scatter->y.title,
                    label_number(value_real(point->y), scatter->y.unit, SHORTEN_LARGE).text);
        svg_dot(svg, place.x, place.y, scatter->points.count <= MOST_LARGE_DOTS ? 5 : 3,
                series_colour(scatter, point->series));
    }
    free(is_taken);
}

/* Long lines break between words. */
static void write_lines(Svg *svg, const char *classes, const char *lines)
{
    enum { FULL_LINE = 130 };
    Text line = {0};
    Span rest = span_of(lines ? lines : "");
    for (Span part; span_next_line(&rest, &part);)
        for (Span word; span_next_word(&part, &word);) {
            text_add(&line, line.length > 0 ? " " : "");
            text_append(&line, word);
            if (line.length < FULL_LINE && span_trim(part).length > 0) continue;
            svg->y += SVG_LINE;
            svg_text(svg, PLOT_LEFT, svg->y, classes, text_string(&line));
            text_clear(&line);
        }
    text_done(&line);
}

static bool svg_draw_scatter(Svg *svg, const Writer *writer, Task *task)
{
    (void)task;
    const Scatter *scatter = result_scatter(writer->result);
    if (scatter->points.count > 0) {
        SvgPlot plot = {svg->y + 4};
        scatter_fit_axes(scatter, &plot.x, &plot.y);
        svg_draw_axes(svg, &plot);
        draw_diagonal(svg, &plot, scatter);
        draw_points(svg, &plot, scatter);
        for (size_t i = 0; scatter->series.count <= MOST_COLOURED_SERIES && i < scatter->series.count; i++) {
            const double y = plot.top + SVG_LINE * (double)(i + 2);
            svg_dot(svg, PLOT_LEFT + PLOT_WIDTH + 24, y, 5, series_colour(scatter, i));
            svg_name(svg, PLOT_LEFT + PLOT_WIDTH + 36, y, SVG_WIDTH - PLOT_LEFT - PLOT_WIDTH - 48, "",
                     scatter->series.items[i]);
        }
    }
    if (svg->placement) return true; /* the report has the notes already */
    write_lines(svg, "warning", writer->result->remark);
    write_lines(svg, "", writer->result->footnote);
    return true;
}

static bool describe_scatter(Caption *caption, Result *result, const ExportSetup *setup, Task *task)
{
    (void)setup, (void)task;
    const Scatter *scatter = result_scatter(result);
    caption_add_part(&caption->title, result->view->name);
    if (result->metric) text_printf(&caption->title, " of %s", result->metric);
    text_printf(&caption->details, "%s against %s · %s", scatter->y.title, scatter->x.title,
                label_plural(scatter->points.count, "point", "points").text);
    return true;
}

static bool print_scatter(Writer *writer, Task *task)
{
    const Scatter *scatter = result_scatter(writer->result);
    if (scatter->points.count == 0) return true;
    if (!print_caption(writer, writer->result, describe_scatter, task)) return false;
    Grid grid = blank_grid(writer, TEXT_LINES);
    draw_scatter((Canvas){&grid, whole_of(&grid)}, scatter, NO_ROW);
    print_grid(writer, &grid);
    text_add_char(&writer->out, '\n');
    return true;
}

static bool print_with_table(Writer *writer, Task *task)
{
    return print_scatter(writer, task) && writer_write_table(writer, task);
}

static bool print_with_footnote(Writer *writer, Task *task)
{
    if (!print_scatter(writer, task)) return false;
    if (writer->result->footnote) print_words(writer, writer->result->footnote);
    return true;
}

static bool write_svg(Writer *writer, Task *task)
{
    return svg_write(writer, describe_scatter, svg_draw_scatter, task);
}

const ViewExport scatter_export = {
    .documents = {
        [DOCUMENT_TEXT] = {SHAPE_ROWS, print_with_table}, [DOCUMENT_SVG] = {SHAPE_PICTURE, write_svg}}};

/* Its table may have millions of rows. */
const ViewExport plot_export = {
    .documents = {
        [DOCUMENT_TEXT] = {SHAPE_PICTURE, print_with_footnote}, [DOCUMENT_SVG] = {SHAPE_PICTURE, write_svg}}};
