#include "baseline_actions.h"

#include "choices.h"
#include "explorer_state.h"
#include "panes/table_panel.h"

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

/* Sets the baseline of every other profile that can be compared with it, and shows the first of them. Returns
 * false if there is none. */
static bool compare_others(Explorer *explorer, Profile *baseline)
{
    const size_t own = explorer->current;
    const size_t count = explorer->workspaces.count;
    size_t first = own;
    for (size_t step = 1; step < count; step++) {
        const size_t index = (own + count - step) % count;
        if (!can_compare(explorer->workspaces.items[index]->profile, baseline)) continue;
        workspace_set_baseline(explorer->workspaces.items[index], baseline, NULL);
        first = index;
    }
    explorer_show(explorer, first);
    return first != own;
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

void act_toggle_per_call(Explorer *explorer, int unused)
{
    (void)unused;
    Query choices = panel_choices(explorer_panel(explorer));
    choices.per = choices.per ? NULL : "dispatch";
    if (explorer_workspace(explorer)->baseline)
        change_choices(explorer, &choices);
    else
        explorer_say(explorer, INK_FAINT, "With a baseline, this judges each kernel by the time of one call");
}
