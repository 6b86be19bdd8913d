/* Choosing a baseline, and the list of what changed against it. */
#include "handlers.h"
#include "panes.h"

#include <countertop/view/heatmap.h>

static bool names_a_change(const char *names)
{
    Span rest = span_of(names ? names + (names[0] == '-') : "");
    for (Span name; formula_next_name(&rest, &name);)
        if (column_needs_baseline(span_trim(name))) return true;
    return false;
}

static void forget_changes(Workspace *workspace)
{
    const PanelStack *stack = &workspace->panes[workspace->focus];
    for (size_t i = 0; i < stack->count; i++) {
        Panel *panel = stack->items[i];
        if (names_a_change(panel->own.columns)) panel->own.columns = NULL;
        if (names_a_change(panel->own.sort)) panel->own.sort = NULL;
        if (panel->class == &compare_panel)
            while (stack->count > i) workspace_pop(workspace);
    }
}

void workspace_set_baseline(Workspace *workspace, Profile *baseline, const char *kernel)
{
    if (baseline) profile_retain(baseline);
    profile_release(workspace->baseline);
    workspace->baseline = baseline;
    workspace->baseline_kernel = kernel;
    workspace_renew(workspace, profile_against(workspace->profile, NULL, NULL));
    Panel *heatmap = workspace_panel(workspace, PANE_CHANNELS);
    if (baseline && heatmap && heatmap_is_by(&heatmap->own, "dispatch"))
        heatmap->own.by = standard_name(COLUMN_KERNEL);
    const Pane focus = workspace->focus;
    for (workspace->focus = 0; !baseline && workspace->focus < PANE_COUNT; workspace->focus++)
        forget_changes(workspace);
    workspace->focus = focus;
}

static const char *marked_kernel(const Panel *panel)
{
    const Result *result = panel ? panel->result : NULL;
    for (size_t position = 0;
         result && result->kernels && panel->marks.count > 0 && position < result->kernels->rows; position++)
        if (row_identity(result, &result->kernels, position, position) ==
            panel->marks.items[panel->marks.count - 1])
            return result->kernels->cells[position].text;
    return NULL;
}

static bool can_compare(const Profile *a, const Profile *b)
{
    return (profile_has_kernels(a) && profile_has_kernels(b)) ||
           (a->tables[SUBJECT_RUNS] && b->tables[SUBJECT_RUNS]);
}

/* Shows the first of the others. Whether there was any. */
static bool compare_others(Explorer *explorer, Profile *baseline)
{
    const size_t own = explorer->current;
    const size_t count = explorer->workspaces.count;
    for (size_t step = 1; step < count; step++) {
        const size_t index = (own + count - step) % count;
        if (!can_compare(explorer->workspaces.items[index]->profile, baseline)) continue;
        workspace_set_baseline(explorer->workspaces.items[index], baseline, NULL);
        explorer->current = index;
    }
    return explorer->current != own;
}

void act_baseline(Explorer *explorer, int unused)
{
    (void)unused;
    Workspace *workspace = explorer_workspace(explorer);
    const char *kernel = marked_kernel(explorer_panel(explorer));
    bool any = false;
    for (size_t i = 0; i < explorer->workspaces.count; i++) {
        any |= explorer->workspaces.items[i]->baseline != NULL;
        if (explorer->workspaces.items[i]->baseline)
            workspace_set_baseline(explorer->workspaces.items[i], NULL, NULL);
    }
    Profile *baseline = profile_retain(workspace->profile);
    if (any && !kernel) {
        explorer->setup.baseline = NULL;
        explorer_say(explorer, INK_FAINT, "There is no baseline now");
    } else if (baseline->partial) {
        explorer_say(explorer, INK_WARNING, "A baseline must have loaded in full");
    } else if (kernel) {
        workspace_set_baseline(workspace, baseline, kernel);
        explorer_panel(explorer)->marks.count = 0;
        explorer_say(explorer, INK_SUCCESS, "Every kernel is now compared with the marked one");
    } else if (compare_others(explorer, baseline)) {
        explorer_say(explorer, INK_SUCCESS, "%s is now the baseline of the other profiles", baseline->name);
    } else {
        explorer_say(explorer, INK_FAINT,
                     "No other profile is like this one; mark a kernel to compare the rest with it");
    }
    profile_release(baseline);
}

/* Opens another view of the list's rows, and says which of the list's choices it does not follow. */
static void open_from(Explorer *explorer, const Panel *list, const PanelClass *class)
{
    workspace_push(explorer_workspace(explorer), class, list->scope, list->scope_title);
    Panel *panel = explorer_panel(explorer);
    if (list->class == &kernels_panel) {
        panel->own.by = panel->settled.by = list->own.by;
        panel->own.per = panel->settled.per = list->own.per;
    } else if (list->own.per && !panel->own.per) {
        explorer_say(explorer, INK_WARNING, "This compares whole counts, not counts per %s", list->own.per);
    } else if (list->own.by) {
        explorer_say(explorer, INK_FAINT, "This compares single runs, not their groups");
    }
}

void toggle_comparison(Explorer *explorer)
{
    Workspace *workspace = explorer_workspace(explorer);
    const Panel *list = explorer_panel(explorer);
    const PanelClass *class = list->class;
    if (class == &compare_panel || class == &balance_panel)
        workspace_pop(workspace);
    else if (workspace->baseline && (class == &kernels_panel || class == &runs_panel))
        open_from(explorer, list, &compare_panel);
    else if (class == &runs_panel)
        open_from(explorer, list, &balance_panel);
    else
        explorer_say(explorer, INK_FAINT,
                     class == &kernels_panel ? "With a baseline, this lists what changed"
                                             : "This pane has no other rows to switch to");
}

static void describe(const Panel *panel, Text *text)
{
    text_printf(text, "against %s", panel->result->profile->baseline->name);
}

static void draw_own_status(const Panel *panel, Pen *pen)
{
    const Value note = panel_value(panel, "note");
    if (note.tag == VALUE_TEXT) pen_write_last(pen, INK_WARNING, note.text);
    pen->end--;
    if (panel_kernel(panel)) pen_write(pen, INK_FAINT, panel_kernel(panel));
}

static void open_change(Explorer *explorer, Panel *panel)
{
    const Value verdict = panel_value(panel, "verdict");
    if (result_is_grouped(panel->result) && (verdict.tag != VALUE_TEXT || strcmp(verdict.text, "gone") != 0))
        open_members(explorer, panel, &dispatches_panel);
    else
        open_record(explorer, panel);
}

static const Hint hints[] = {{"switch-rows", "back"},     {"sort-ascending sort-descending", "sort"},
                             {"filter", "filter"},        {"open", "open"},
                             {"explain", "explain"},      {"export", "export"},
                             {"baseline", "no baseline"}, {0}};

const PanelClass compare_panel = {"compare",
                                  "Changes",
                                  TABLE_PANEL_FUNCTIONS,
                                  .style = {"*", 42, .reads_all = true},
                                  .hints = hints,
                                  .describe = describe,
                                  .draw_status = draw_own_status,
                                  .open = open_change,
                                  .kernel = panel_kernel,
                                  .follow = panel_follow};
