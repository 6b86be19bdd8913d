#include "roofline_pane.h"

#include "dispatches_pane.h"
#include "explorer_state.h"
#include "inspection.h"
#include "table_panel.h"

#include <countertop/draw/roofline.h>

typedef struct RooflineState {
    MemoryLevel level;
} RooflineState;

static RooflineState *state_of(const Panel *panel)
{
    return panel->state;
}

static PageRequest request(const PanelClass *class, const Result *result, const Viewport *viewport)
{
    enum { WORDS_BEFORE_NAME = 40, LEAST_NAME = 20 };
    (void)class;
    PageRequest keys = {0, result->sheet.row_count};
    if (table_standard(result->sheet.table, COLUMN_KERNEL))
        keys.name_width = (size_t)MAX(viewport->area.width - WORDS_BEFORE_NAME, LEAST_NAME);
    for (uint32_t i = 0; i < MAX(result->sheet.key_count, 1); i++) ARRAY_PUSH(&keys.columns, i);
    return keys;
}

static void scroll(Panel *panel)
{
    keep_in_view(&panel->viewport.cursor, &panel->viewport.top, panel->result->sheet.row_count, 1);
}

static double intensity_at(const Panel *panel, size_t position)
{
    return result_roofline(panel->result)
        ->points[sheet_row(&panel->result->sheet, position)]
        .intensities[state_of(panel)->level];
}

/* Whether point `a` is left of point `b`. Points of equal intensity keep the order of the list. */
static bool lies_before(const Panel *panel, size_t a, size_t b)
{
    return intensity_at(panel, a) != intensity_at(panel, b) ? intensity_at(panel, a) < intensity_at(panel, b)
                                                            : a < b;
}

static void move(Panel *panel, Motion motion)
{
    enum { PAGE_OF_POINTS = 10 };
    const size_t count = panel->result->sheet.row_count;
    const size_t from = panel->viewport.cursor;
    const bool steps = motion == MOVE_LEFT || motion == MOVE_RIGHT;
    const bool rightward = motion == MOVE_RIGHT || motion == MOVE_RIGHTMOST;
    if (!steps && motion != MOVE_LEFTMOST && motion != MOVE_RIGHTMOST) {
        move_vertically(&panel->viewport.cursor, count, PAGE_OF_POINTS, motion);
        return;
    }
    size_t best = from;
    for (size_t i = 0; i < count; i++)
        if (i != from && lies_before(panel, from, i) == rightward &&
            (best == from || lies_before(panel, i, best) == (rightward == steps)))
            best = i;
    panel->viewport.cursor = best;
}

static void draw(const Panel *panel, Grid *grid, bool focused)
{
    draw_roofline(grid, panel->page, &panel->viewport, state_of(panel)->level, focused);
}

static void describe(const Panel *panel, Text *text)
{
    text_printf(text, "%s · %s", result_roofline(panel->result)->memories[state_of(panel)->level].name,
                label_plural(panel->result->sheet.row_count, "point", "points").text);
}

/* Gives the reason to doubt the cursor's point, or else a sentence on the other doubtful points. */
static bool draw_own_status(const Panel *panel, Pen *pen)
{
    const Roofline *roofline = result_roofline(panel->result);
    const Sheet *sheet = &panel->result->sheet;
    if (!roofline->doubt || panel->viewport.cursor >= sheet->row_count) return false;
    const char *own = roofline->points[sheet_row(sheet, panel->viewport.cursor)].doubt;
    pen_printf(pen, INK_WARNING, DOUBT_MARK " %s", own ? own : roofline->doubt);
    return true;
}

static void prepare_export(const Panel *panel, ExportSetup *setup)
{
    setup->level = state_of(panel)->level;
}

static void open_point(Explorer *explorer, Panel *panel)
{
    if (panel->result->sheet.row_count > 0) open_members(explorer, panel, &dispatches_panel);
}

/* Findings judge each kernel against HBM. The cursor follows the shared one to that kernel. */
static void show_finding(Panel *panel, const FindingTarget *target, Query *choices)
{
    (void)target;
    choices->by = NULL;
    state_of(panel)->level = LEVEL_HBM;
}

void act_cycle_level(Explorer *explorer, int unused)
{
    (void)unused;
    Panel *panel = explorer_panel(explorer);
    state_of(panel)->level = (MemoryLevel)((state_of(panel)->level + 1) % LEVEL_COUNT);
}

static const Hint hints[] = {
    {"left right", "by intensity"}, {"down up", "by time"}, {"next-level", "HBM/L2/L1"},
    {"filter", "filter"},           {"explain", "explain"}, {"open", "calls"},
    {"export", "export"},           {"by", "group"},        {0},
};

const PanelClass roofline_panel = {"roofline",
                                   "Roofline",
                                   ON_ROOFLINE,
                                   PANEL_PARTIAL_SHEET,
                                   .hints = hints,
                                   .state_size = sizeof(RooflineState),
                                   .request = request,
                                   .scroll = scroll,
                                   .move = move,
                                   .draw = draw,
                                   .draw_status = draw_own_status,
                                   .describe = describe,
                                   .open = open_point,
                                   .explain = open_record,
                                   .kernel = panel_kernel,
                                   .follow = panel_follow_kernel,
                                   .show_finding = show_finding,
                                   .prepare_export = prepare_export};
