#include "operators_pane.h"

#include "compare_pane.h"
#include "explorer_state.h"
#include "inspection.h"
#include "kernels_pane.h"
#include "table_panel.h"
#include "timeline_pane.h"

#include <countertop/view/tree.h>

static void open_operator(Explorer *explorer, Panel *panel)
{
    const char *name = panel_text(panel, standard_name(COLUMN_OPERATOR));
    if (panel->result->subject == SUBJECT_OPERATORS)
        open_record(explorer, panel);
    else if (name && strcmp(name, NO_LAUNCH) == 0)
        workspace_push(explorer_workspace(explorer), &kernels_panel,
                       explorer_intern(explorer, span_of("missing(operator)")),
                       explorer_intern(explorer, span_of("without a launch")));
    else
        open_members(explorer, panel, &kernels_panel);
}

void act_changes(Explorer *explorer, int unused)
{
    (void)unused;
    Workspace *workspace = explorer_workspace(explorer);
    if (!workspace->baseline) {
        explorer_say(explorer, INK_FAINT, "With a baseline, this lists the operators that changed");
        return;
    }
    const char *by = explorer_panel(explorer)->own.by;
    workspace_push(workspace, &compare_panel, NULL, NULL);
    Panel *changes = explorer_panel(explorer);
    changes->own.by = changes->settled.by =
        strings_printf(explorer->setup.engine->strings, "%s%s%s", standard_name(COLUMN_OPERATOR),
                       by ? "," : "", by ? by : "");
}

static void describe_operators(const Panel *panel, Text *text)
{
    const Result *result = panel->result;
    const size_t all = result->sheet.table->row_count;
    if (result->sheet.row_count < all) text_printf(text, "%s of ", label_count(result->sheet.row_count).text);
    text_printf(
        text, "%s · %s on the GPU",
        label_plural(all, result->query.by ? "group" : "operator", result->query.by ? "groups" : "operators")
            .text,
        label_duration(result->total_ns.integer).text);
}

static bool has_kernels(const Panel *panel)
{
    return panel->result && panel->result->subject != SUBJECT_OPERATORS;
}

static bool lacks_baseline(const Panel *panel)
{
    return has_kernels(panel) && !panel->result->profile->baseline;
}

static const Hint operator_hints[] = {{"changes", "changes", .needs_baseline = true},
                                      {"open", "kernels", .applies = has_kernels},
                                      {"switch-rows"},
                                      {"filter", "filter"},
                                      {"baseline", "baseline", .applies = lacks_baseline},
                                      {"by", "by shapes"},
                                      {"sort-ascending sort-descending", "sort"},
                                      {"export", "export"},
                                      {"where", "where"},
                                      {0}};

const PanelClass operators_panel = {
    "operators",
    "Operators",
    ON_OPERATORS,
    PANEL_FILTERS_METRICS | PANEL_KEEPS_FOCUS | PANEL_COUNTS_OWN_ROWS,
    TABLE_PANEL_FUNCTIONS,
    .style = {"calls gpu_ns percent flops_per_s percent_of_peak communication_ns *", .key_percent = 50},
    .hints = operator_hints,
    .describe = describe_operators,
    .open = open_operator,
    .switch_rows = table_panel_next_root};

static void open_event(Explorer *explorer, Panel *panel)
{
    const Value name = panel_value(panel, "name");
    if (name.tag != VALUE_TEXT) return;
    Text scope = {0};
    append_test(&scope, standard_name(COLUMN_KERNEL), name);
    workspace_push(explorer_workspace(explorer), &timeline_panel,
                   explorer_intern(explorer, text_span(&scope)),
                   strings_printf(explorer->setup.engine->strings, "of %s", name.text));
    text_done(&scope);
}

static void describe_host(const Panel *panel, Text *text)
{
    text_add(text, label_plural(panel->result->sheet.row_count, "name", "names").text);
}

static const Hint host_hints[] = {{"open", "on the timeline"},
                                  {"switch-rows"},
                                  {"filter", "filter"},
                                  {"sort-ascending sort-descending", "sort"},
                                  {"export", "export"},
                                  {"where", "where"},
                                  {0}};

const PanelClass host_panel = {"host",
                               "Host",
                               ON_LIST,
                               PANEL_FILTERS_METRICS | PANEL_COUNTS_OWN_ROWS,
                               TABLE_PANEL_FUNCTIONS,
                               .style = {"calls self_ns total_ns *", .bars = "self_ns"},
                               .hints = host_hints,
                               .describe = describe_host,
                               .open = open_event,
                               .switch_rows = table_panel_next_root};

/* On a row without children, it folds the row above and goes there. */
static void fold(Explorer *explorer, Panel *panel)
{
    const TreeRows *rows = result_tree(panel->result);
    if (panel_is_outdated(panel) || panel->viewport.cursor >= rows->count) return;
    const TreeRow *row = &rows->items[panel->viewport.cursor];
    if (!row->has_children && row->parent == SIZE_MAX) return;
    if (!row->has_children) row = &rows->items[panel->viewport.cursor = row->parent];
    panel->own.toggled = tree_toggle(explorer->setup.engine->strings, panel->own.toggled, row->path);
}

static void describe_tree(const Panel *panel, Text *text)
{
    (void)panel;
    text_add(text, "total and self are the host's time");
}

static const Hint tree_hints[] = {{"open", "fold"},
                                  {"switch-rows"},
                                  {"filter", "find"},
                                  {"sort-ascending sort-descending", "sort"},
                                  {"export", "export"},
                                  {"where", "where"},
                                  {0}};

const PanelClass tree_panel = {
    "tree",
    "Tree",
    ON_LIST,
    PANEL_FILTERS_METRICS | PANEL_COUNTS_OWN_ROWS,
    TABLE_PANEL_FUNCTIONS,
    .style = {"gpu_ns total_ns calls self_ns communication_ns *", .bars = "gpu_ns", .key_percent = 50},
    .hints = tree_hints,
    .describe = describe_tree,
    .open = fold,
    .switch_rows = table_panel_next_root};
