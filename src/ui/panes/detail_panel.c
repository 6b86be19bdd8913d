/* Under the dispatches of a kernel: how their durations lie, and the shapes that they were launched in. */
#include "panes.h"

#include <countertop/draw/kernel_summary.h>

enum { SHAPES_WIDTH = 39, LEAST_WIDTH_WITH_PICTURES = 60 };
enum { GRID, WORKGROUP, CALLS, MEDIAN, COLUMN_COUNT };

Panel *detail_panel_new(const Panel *dispatches)
{
    Panel *panel = panel_new(&detail_panel, dispatches->criteria);
    panel->scope = dispatches->scope;
    panel->own.by = "grid,workgroup";
    panel->own.columns = "grid,workgroup,calls,median_ns";
    panel->own.detailed = true;
    panel->settled = panel_choices(panel);
    return panel;
}

static PageRequest request(const PanelClass *class, const Result *result, const Viewport *viewport)
{
    (void)class;
    PageRequest shapes = {0, MIN((size_t)MAX(viewport->area.height - 1, 0), result->sheet.row_count)};
    for (uint32_t i = 0; i < COLUMN_COUNT; i++) ARRAY_PUSH(&shapes.columns, i);
    return shapes;
}

static void draw_shapes(const Panel *panel, Canvas canvas)
{
    static const int ends[COLUMN_COUNT] = {13, 20, 29, SHAPES_WIDTH - 1};
    static const char *const headings[COLUMN_COUNT] = {"grid", "group", "calls", "median"};
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        Pen pen = pen_within(canvas, 0, 0, ends[column]);
        pen_write_last(&pen, INK_HEADING, headings[column]);
        Value value;
        for (size_t row = 0; page_value(panel->page, row, column, &value); row++) {
            pen = pen_within(canvas, 0, (int)row + 1, ends[column]);
            pen_write_last(
                &pen, INK_TEXT,
                value_is_number(value)
                    ? label_number(value, column == MEDIAN ? UNIT_NANOSECONDS : UNIT_NONE, SHORTEN_LARGE).text
                    : "–");
        }
    }
}

static void draw(const Panel *panel, Grid *grid, bool focused)
{
    (void)focused;
    Rect left = panel->viewport.area;
    const Distribution *distribution = panel->result->summary->distribution;
    left.width = distribution && left.width >= LEAST_WIDTH_WITH_PICTURES ? left.width - SHAPES_WIDTH : 0;
    if (left.width > 0)
        draw_distribution((Canvas){grid, left}, distribution,
                          panel->followed.kernel ? kernel_ink(panel->followed.kernel) : INK_BAR);
    draw_shapes(panel, (Canvas){grid,
                                {left.x + left.width, left.y, MIN(SHAPES_WIDTH, panel->viewport.area.width),
                                 left.height}});
}

static void describe(const Panel *panel, Text *text)
{
    text_add(text, label_plural(panel->result->sheet.row_count, "launch shape", "launch shapes").text);
}

const PanelClass detail_panel = {"kernels",          "Durations",  ON_NOTHING,
                                 .request = request, .draw = draw, .describe = describe};
