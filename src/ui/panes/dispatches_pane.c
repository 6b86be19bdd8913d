#include "dispatches_pane.h"

#include "inspection.h"
#include "table_panel.h"
#include "timeline_pane.h"

#include <countertop/draw/kernel_summary.h>

enum { SHAPES_WIDTH = 39, LEAST_WIDTH_WITH_PICTURES = 60 };
enum { GRID, WORKGROUP, CALLS, MEDIAN, SHAPE_COLUMNS };

static void init_durations(Panel *panel)
{
    panel->own.by = "grid,workgroup";
    panel->own.detailed = true;
    panel->settled = panel_choices(panel);
}

static PageRequest request(const PanelClass *class, const Result *result, const Viewport *viewport)
{
    (void)class;
    PageRequest shapes = {0, MIN((size_t)MAX(viewport->area.height - 1, 0), result->sheet.row_count)};
    for (uint32_t i = 0; i < SHAPE_COLUMNS; i++) ARRAY_PUSH(&shapes.columns, i);
    return shapes;
}

static void draw_shapes(const Panel *panel, Canvas canvas)
{
    static const int ends[SHAPE_COLUMNS] = {12, 18, 26, SHAPES_WIDTH - 1};
    static const char *const headings[SHAPE_COLUMNS] = {"grid", "group", "calls", "median"};
    for (size_t column = 0; column < SHAPE_COLUMNS; column++) {
        Pen pen = pen_within(canvas, 0, 0, ends[column]);
        pen_write_last(&pen, INK_HEADING, headings[column]);
        const Notation notation = notation_for(&panel->result->sheet.table->columns.items[column],
                                               &panel->page->magnitudes[column]);
        Value value;
        for (size_t row = 0; page_value(panel->page, row, column, &value); row++) {
            pen = pen_within(canvas, 0, (int)row + 1, ends[column]);
            pen_write_last(&pen, INK_TEXT,
                           value_is_number(value) ? notation_label(&notation, value).text : "–");
        }
    }
}

static void draw(const Panel *panel, Grid *grid, bool focused)
{
    (void)focused;
    Rect left = panel->viewport.area;
    const Distribution *distribution = result_kernel_summary(panel->result)->distribution;
    left.width = distribution && left.width >= LEAST_WIDTH_WITH_PICTURES ? left.width - SHAPES_WIDTH : 0;
    if (left.width > 0)
        draw_distribution((Canvas){grid, left}, distribution,
                          panel->followed.kernel ? kernel_ink(panel->result->legend, panel->followed.kernel)
                                                 : INK_BAR);
    draw_shapes(panel, (Canvas){grid,
                                {left.x + left.width, left.y, MIN(SHAPES_WIDTH, panel->viewport.area.width),
                                 left.height}});
}

static void describe(const Panel *panel, Text *text)
{
    text_add(text, label_plural(panel->result->sheet.row_count, "launch shape", "launch shapes").text);
}

static const PanelClass durations_panel = {"kernels",
                                           "Durations",
                                           .columns = "grid,workgroup,calls,median_ns",
                                           .init = init_durations,
                                           .request = request,
                                           .draw = draw,
                                           .describe = describe};

static Companion durations_of(const Panel *panel, StringPool *strings)
{
    (void)strings;
    return (Companion){panel->scope ? &durations_panel : NULL, panel->scope};
}

static const Hint dispatch_hints[] = {
    {"open", "every field"},
    {"back", "back"},
    {"launch", "launch", .applies = has_launches},
    {"sort-ascending sort-descending", "sort"},
    {"where", "where"},
    {"export", "export"},
    {"derive", "derive"},
    {"match-columns", "columns"},
    {"explain", "explain"},
    {"filter", "filter"},
    {"mark", "mark"},
    {0},
};

const PanelClass dispatches_panel = {"dispatches",
                                     "Dispatches",
                                     ON_LIST,
                                     PANEL_PARTIAL_SHEET,
                                     TABLE_PANEL_FUNCTIONS,
                                     .style = {"time duration_ns * grid workgroup queue gpu", 40,
                                               .trailing = "start_ns end_ns", .bars = "duration_ns"},
                                     .hints = dispatch_hints,
                                     .open = open_record,
                                     .dispatch = panel_dispatch,
                                     .companion = durations_of,
                                     .follow = panel_follow_dispatch,
                                     .kernel = panel_kernel};
