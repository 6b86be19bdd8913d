#include "svg_plot.h"

#include <math.h>

double svg_plot_x(const SvgPlot *plot, double place)
{
    return PLOT_LEFT + axis_share(&plot->x, place) * PLOT_WIDTH;
}

double svg_plot_y(const SvgPlot *plot, double place)
{
    return plot->top + (1 - axis_share(&plot->y, place)) * PLOT_HEIGHT;
}

void svg_draw_axes(Svg *svg, const SvgPlot *plot)
{
    enum { MOST_LINEAR_TICKS = 10, MOST_LOGARITHMIC_TICKS = 24, ROOM_BELOW = 48 };
    const double bottom = plot->top + PLOT_HEIGHT;
    Tick ticks[MOST_TICKS];
    size_t count = axis_ticks(&plot->x, plot->x.base > 0 ? MOST_LOGARITHMIC_TICKS : MOST_LINEAR_TICKS, ticks);
    for (size_t i = 0; i < count; i++) {
        svg_line(svg, (Box){floor(svg_plot_x(plot, ticks[i].place)) + 0.5, plot->top, 0, PLOT_HEIGHT},
                 COLOUR_GRID, "");
        svg_text(svg, svg_plot_x(plot, ticks[i].place), bottom + 14, "faint middle", ticks[i].label.text);
    }
    count = axis_ticks(&plot->y, plot->y.base > 0 ? MOST_LOGARITHMIC_TICKS : MOST_LINEAR_TICKS, ticks);
    for (size_t i = 0; i < count; i++) {
        svg_line(svg, (Box){PLOT_LEFT, floor(svg_plot_y(plot, ticks[i].place)) + 0.5, PLOT_WIDTH, 0},
                 COLOUR_GRID, "");
        svg_text(svg, PLOT_LEFT - 8, svg_plot_y(plot, ticks[i].place), "faint end", ticks[i].label.text);
    }
    svg_line(svg, (Box){PLOT_LEFT + 0.5, plot->top, 0, PLOT_HEIGHT}, COLOUR_AXIS, "");
    svg_line(svg, (Box){PLOT_LEFT, floor(bottom) + 0.5, PLOT_WIDTH, 0}, COLOUR_AXIS, "");
    svg_text(svg, PLOT_LEFT + PLOT_WIDTH / 2.0, bottom + 36, "middle", plot->x.title);
    svg_turned_text(svg, SVG_MARGIN + 8, plot->top + PLOT_HEIGHT / 2.0, 90, "middle", plot->y.title);
    svg->y = bottom + ROOM_BELOW;
}
