#include "compare_pane.h"

#include "dispatches_pane.h"
#include "inspection.h"
#include "navigation.h"
#include "table_panel.h"

static void describe(const Panel *panel, Text *text)
{
    text_printf(text, "against %s", panel->result->profile->baseline->name);
}

static bool draw_own_status(const Panel *panel, Pen *pen)
{
    const Value note = panel_value(panel, "note");
    if (note.tag == VALUE_TEXT) pen_write_last(pen, INK_WARNING, note.text);
    pen->end--;
    if (panel_kernel(panel)) pen_write(pen, INK_FAINT, panel_kernel(panel));
    return true;
}

static void open_change(Explorer *explorer, Panel *panel)
{
    const Value verdict = panel_value(panel, "verdict");
    if (result_is_grouped(panel->result) && (verdict.tag != VALUE_TEXT || strcmp(verdict.text, "gone") != 0))
        open_members(explorer, panel, &dispatches_panel);
    else
        open_record(explorer, panel);
}

static const Hint hints[] = {{"switch-rows", "back"},
                             {"per-call", "by the call"},
                             {"sort-ascending sort-descending", "sort"},
                             {"filter", "filter"},
                             {"open", "open"},
                             {"explain", "explain"},
                             {"export", "export"},
                             {"baseline", "no baseline"},
                             {0}};

const PanelClass compare_panel = {"compare",
                                  "Changes",
                                  ON_COMPARISON,
                                  PANEL_NEEDS_BASELINE,
                                  TABLE_PANEL_FUNCTIONS,
                                  .style = {"*", 42, .reads_all = true},
                                  .hints = hints,
                                  .describe = describe,
                                  .draw_status = draw_own_status,
                                  .open = open_change,
                                  .switch_rows = close_panel,
                                  .kernel = panel_kernel,
                                  .follow = panel_follow_kernel};

static const Hint counter_hints[] = {
    {"switch-rows", "runs"},    {"filter", "find a counter"}, {"sort-ascending sort-descending", "sort"},
    {"per-call", "row by row"}, {"open", "every field"},      {"explain", "explain"},
    {"export", "export"},       {"baseline", "no baseline"},  {0}};

const PanelClass counter_changes_panel = {
    "compare",
    "Changes",
    ON_COMPARISON,
    PANEL_NEEDS_BASELINE | PANEL_FILTERS_METRICS,
    TABLE_PANEL_FUNCTIONS,
    .style = {"baseline median change_percent verdict outcome", .reads_all = true},
    .hints = counter_hints,
    .describe = describe,
    .draw_status = draw_own_status,
    .open = open_record,
    .switch_rows = close_panel};
