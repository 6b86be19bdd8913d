#include <countertop/draw/scatter.h>

#include <countertop/draw/legend.h>

#include <math.h>

/* More points than this are dots, and not whole cells. */
enum { MOST_MARKS = 120 };

static void include(PlotAxis *axis, double value)
{
    const double place = axis_place(axis, value);
    axis->low = fmin(axis->low, place);
    axis->high = fmax(axis->high, place);
}

static void add_margins(PlotAxis *axis)
{
    const double margin =
        axis->high > axis->low ? (axis->high - axis->low) / 25 : fmax(fabs(axis->high) / 10, 0.5);
    axis->low -= margin;
    axis->high += margin;
}

void scatter_fit_axes(const Scatter *scatter, PlotAxis *x, PlotAxis *y)
{
    *x = (PlotAxis){INFINITY, -INFINITY, scatter->x.base, .unit = scatter->x.unit, .title = scatter->x.title};
    *y = (PlotAxis){INFINITY, -INFINITY, scatter->y.base, .unit = scatter->y.unit, .title = scatter->y.title};
    for (const ScatterPoint *point = scatter->points.items; point < ARRAY_END(&scatter->points); point++) {
        include(x, point->x);
        include(y, point->y);
        if (scatter->diagonal) include(y, scatter->slope * point->x);
    }
    add_margins(x);
    add_margins(y);
}

bool scatter_diagonal(const Scatter *scatter, const PlotAxis *x, const PlotAxis *y, double ends[4])
{
    if (!scatter->diagonal) return false;
    const double lift = axis_place(y, scatter->slope);
    ends[0] = fmax(x->low, x->base > 0 ? y->low - lift : y->low / lift);
    ends[2] = fmin(x->high, x->base > 0 ? y->high - lift : y->high / lift);
    for (size_t i = 0; i < 4; i += 2) ends[i + 1] = x->base > 0 ? ends[i] + lift : ends[i] * lift;
    return ends[0] < ends[2];
}

static void draw_line(const Plot *plot, const double ends[4], Ink ink)
{
    const int from[] = {plot_dot_x(plot, ends[0]), plot_dot_y(plot, ends[1])};
    const int across = plot_dot_x(plot, ends[2]) - from[0];
    const int down = plot_dot_y(plot, ends[3]) - from[1];
    const int steps = MAX(MAX(abs(across), abs(down)), 1);
    for (int i = 0; i <= steps; i++)
        plot_put_dot(plot, from[0] + (int)lround((double)across * i / steps),
                     from[1] + (int)lround((double)down * i / steps), ink, '.');
}

static Ink series_ink(const Scatter *scatter, size_t series)
{
    return scatter->series.count > 0 && scatter->series.count <= MOST_COLOURED_SERIES
               ? (Ink)(INK_KERNEL + series)
               : INK_BAR;
}

static void draw_legend(Canvas *canvas, const Scatter *scatter)
{
    Swatch swatches[MOST_COLOURED_SERIES];
    const size_t count = scatter->series.count <= MOST_COLOURED_SERIES ? scatter->series.count : 0;
    for (size_t i = 0; i < count; i++)
        swatches[i] = (Swatch){series_ink(scatter, i), scatter->series.items[i], NAN};
    const Rect rows = rect_take_bottom(&canvas->area, swatch_rows(swatches, count, canvas->area.width - 2));
    draw_swatches((Canvas){canvas->grid, {rows.x + 1, rows.y, rows.width - 2, rows.height}}, swatches, count);
}

static void draw_points(const Plot *plot, const Scatter *scatter, uint32_t current)
{
    const ScatterPoint *points = scatter->points.items;
    const ScatterPoint *marked = NULL;
    for (size_t i = 1; scatter->is_joined && i < scatter->points.count; i++)
        if (points[i].series == points[i - 1].series)
            draw_line(plot,
                      (double[]){axis_place(&plot->x, points[i - 1].x), axis_place(&plot->y, points[i - 1].y),
                                 axis_place(&plot->x, points[i].x), axis_place(&plot->y, points[i].y)},
                      series_ink(scatter, points[i].series));
    for (const ScatterPoint *point = points; point < points + scatter->points.count; point++) {
        const double x = axis_place(&plot->x, point->x);
        const double y = axis_place(&plot->y, point->y);
        const Ink ink = series_ink(scatter, point->series);
        if (current != NO_ROW && point->row == current) marked = point;
        if (scatter->points.count <= MOST_MARKS)
            plot_put_mark(plot, x, y, (Glyph){U'•', (uint8_t)ink});
        else
            plot_put_dot(plot, plot_dot_x(plot, x), plot_dot_y(plot, y), ink, '*');
    }
    if (marked)
        plot_put_mark(plot, axis_place(&plot->x, marked->x), axis_place(&plot->y, marked->y),
                      (Glyph){U'◆', INK_CURSOR_CELL});
}

void draw_scatter(Canvas canvas, const Scatter *scatter, uint32_t current)
{
    if (scatter->points.count == 0) return;
    draw_legend(&canvas, scatter);
    Plot plot = plot_within(canvas);
    if (plot.canvas.area.width <= 0 || plot.canvas.area.height <= 0) return;
    plot.has_titles_inside = true;
    scatter_fit_axes(scatter, &plot.x, &plot.y);
    plot_draw_axes(&plot);
    double ends[4];
    const bool has_diagonal = scatter_diagonal(scatter, &plot.x, &plot.y, ends);
    if (has_diagonal) draw_line(&plot, ends, INK_RULE);
    draw_points(&plot, scatter, current);
    /* Its name goes to the left of its upper end. */
    const int y = has_diagonal ? MAX(plot_dot_y(&plot, ends[3]), 0) / DOTS_DOWN : 0;
    for (int x = has_diagonal ? plot.canvas.area.width - text_width(scatter->diagonal) : 0;
         x > plot.canvas.area.width / 2; x--)
        if (canvas_get(plot.canvas, x + text_width(scatter->diagonal), y).character == ' ' &&
            plot_place_label(&plot, x, y, INK_FAINT, scatter->diagonal))
            break;
}
