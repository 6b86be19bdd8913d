#include "kernels_pane.h"

#include "band.h"
#include "compare_pane.h"
#include "dispatches_pane.h"
#include "experiment_pane.h"
#include "explorer_state.h"
#include "table_panel.h"

static void open_kernel(Explorer *explorer, Panel *panel)
{
    if (panel->result->subject == SUBJECT_DISPATCHES)
        open_members(explorer, panel, &dispatches_panel);
    else
        explorer_say(explorer, INK_FAINT, "A statistics file has no single calls");
}

static void scroll_kernels(Panel *panel)
{
    rect_take_top(&panel->viewport.area, band_rows(panel));
    table_panel_scroll(panel);
}

static int rows_wanted(const Panel *panel)
{
    enum { ROWS_AROUND = 2 };
    return (int)MIN(panel->most_rows, INT16_MAX) + ROWS_AROUND + band_rows_wanted(panel);
}

static void show_changes(Explorer *explorer, Panel *list)
{
    Workspace *workspace = explorer_workspace(explorer);
    if (!workspace->baseline) {
        explorer_say(explorer, INK_FAINT, "With a baseline, this lists what changed");
        return;
    }
    workspace_push(workspace, &compare_panel, list->scope, list->scope_title);
    Panel *changes = explorer_panel(explorer);
    changes->own.by = changes->settled.by = list->own.by;
    changes->own.per = changes->settled.per = list->own.per;
}

static bool has_calls(const Panel *list)
{
    return !list->result || list->result->subject == SUBJECT_DISPATCHES;
}

static bool has_counters(const Panel *list)
{
    return list->result && table_count_counters(list->result->profile->tables[list->result->subject]) > 0;
}

static const Hint kernel_hints[] = {
    {"filter", "filter"},
    {"open", "calls", .applies = has_calls},
    {"scaling", "scaling", .applies = has_parameters},
    {"per-call", "by the call", .needs_baseline = true},
    {"sort-ascending sort-descending", "sort"},
    {"explain", "name"},
    {"export", "export"},
    {"match-columns", "counters", .applies = has_counters},
    {"derive", "derive"},
    {"where", "where"},
    {"by", "group"},
    {"mark", "mark"},
    {"maximise", "maximise"},
    {0},
};

const PanelClass kernels_panel = {"kernels",
                                  "Kernels",
                                  ON_COMPARISON,
                                  TABLE_PANEL_CURSOR,
                                  .adopt = table_panel_adopt,
                                  .scroll = scroll_kernels,
                                  .draw = table_panel_draw,
                                  .draw_footer = band_draw,
                                  .rows_wanted = rows_wanted,
                                  .style = {"calls total_ns change_percent verdict percent * ? baseline_ns "
                                            "mean_ns median_ns min_ns max_ns stddev_ns",
                                            49},
                                  .hints = kernel_hints,
                                  .open = open_kernel,
                                  .switch_rows = show_changes,
                                  .kernel = panel_kernel,
                                  .follow = panel_follow_kernel};
