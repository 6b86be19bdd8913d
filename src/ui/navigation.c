#include "navigation.h"

#include "choices.h"
#include "explorer_state.h"
#include "loading.h"
#include "panes/pane_table.h"

void act_move(Explorer *explorer, int motion)
{
    if (explorer->pager.title) {
        pager_move(&explorer->pager, (Motion)motion);
        return;
    }
    Panel *panel = explorer_panel(explorer);
    if ((panel->class->navigate && panel->class->navigate(explorer, (Motion)motion)) || !panel->result)
        return;
    panel->class->move(panel, (Motion)motion);
    workspace_note_cursor(explorer_workspace(explorer));
}

static void show_workspace(Explorer *explorer, size_t index)
{
    pager_close(&explorer->pager);
    explorer_show(explorer, index);
}

/* If this profile has no data for the pane, the next profile that has is shown. */
void act_show_pane(Explorer *explorer, int pane)
{
    const size_t count = explorer->workspaces.count;
    if (count == 0) return;
    size_t step = 0;
    while (step < count &&
           !workspace_tab(explorer->workspaces.items[(explorer->current + step) % count], (Pane)pane))
        step++;
    const char *left = explorer_workspace(explorer)->profile->name;
    show_workspace(explorer, (explorer->current + step) % count);
    explorer_workspace(explorer)->focus = (Pane)pane;
    if (step % count != 0)
        explorer_say(explorer, INK_FAINT, "Switched profile: %s has nothing for this pane", left);
}

void act_cycle_pane(Explorer *explorer, int step)
{
    Workspace *workspace = explorer_workspace(explorer);
    if (!workspace) return;
    pager_close(&explorer->pager);
    const size_t count = pane_count();
    for (size_t tried = 0; tried < count; tried++) {
        workspace->focus = (workspace->focus + (step > 0 ? 1 : count - 1)) % count;
        if (workspace_panel(workspace, workspace->focus)) break;
    }
}

void show_profile(Explorer *explorer, size_t index)
{
    Workspace *workspace = explorer_prepare(explorer, index);
    const Panel *panel = explorer_panel(explorer);
    const Pane focus = explorer_workspace(explorer)->focus;
    if (panel && panel_has_flag(panel, PANEL_KEEPS_FOCUS) && workspace_panel(workspace, focus))
        workspace->focus = focus;
    show_workspace(explorer, index);
}

void act_cycle_profile(Explorer *explorer, int step)
{
    const size_t count = explorer->workspaces.count;
    if (count <= 1) {
        explorer_say(explorer, INK_FAINT, "No other profile is open");
        return;
    }
    show_profile(explorer, (explorer->current + (step > 0 ? 1 : count - 1)) % count);
}

void act_maximise(Explorer *explorer, int unused)
{
    (void)unused;
    if (explorer->layout.can_split)
        explorer->maximised = !explorer->maximised;
    else
        explorer_say(explorer, INK_FAINT, "Only linked panes share a screen, and one of at least 120×35");
}

void act_open(Explorer *explorer, int unused)
{
    (void)unused;
    Panel *panel = explorer_panel(explorer);
    workspace_note_cursor(explorer_workspace(explorer));
    if (!panel->result->sheet.table || panel->result->sheet.row_count > 0)
        panel->class->open(explorer, panel);
}

void act_switch_rows(Explorer *explorer, int unused)
{
    (void)unused;
    Panel *panel = explorer_panel(explorer);
    if (panel->class->switch_rows)
        panel->class->switch_rows(explorer, panel);
    else
        explorer_say(explorer, INK_FAINT, "This pane has no other rows to switch to");
}

void close_panel(Explorer *explorer, Panel *panel)
{
    (void)panel;
    workspace_pop(explorer_workspace(explorer));
}

static void clear_filters(Explorer *explorer, const Panel *panel)
{
    Query choices = panel_choices(panel);
    if (choices.metric_pattern) {
        choices.metric_pattern = NULL;
        change_choices(explorer, &choices);
        return;
    }
    if (panel_follows_cursor(panel->class, explorer_workspace(explorer)->profile) && panel->scope) {
        explorer_workspace(explorer)->cursor_level = CURSOR_ON_ALL;
        return;
    }
    if (choices.criteria.patterns.count + choices.criteria.conditions.count == 0 && !choices.column_pattern)
        return;
    choices.criteria.patterns = choices.criteria.conditions = (TextList){0};
    choices.column_pattern = NULL;
    change_choices(explorer, &choices);
    explorer_say(explorer, INK_FAINT, "Filters cleared; undo brings them back");
}

void act_back(Explorer *explorer, int unused)
{
    (void)unused;
    Panel *panel = explorer_panel(explorer);
    if (explorer->exporter && !explorer->exporter->finished) {
        explorer->exporter->control.cancelled = true;
    } else if (explorer->pager.title) {
        pager_close(&explorer->pager);
    } else if (!panel) {
        act_cycle_pane(explorer, 1);
    } else if (panel_is_outdated(panel) && panel->query_job && !panel->query_job->finished) {
        panel_cancel(panel);
        if (!panel->result) workspace_pop(explorer_workspace(explorer));
        explorer_say(explorer, INK_WARNING, "Cancelled");
    } else if (panel->marks.count > 0 || (panel->class->clear_range && panel->class->clear_range(panel))) {
        panel->marks.count = 0;

        explorer_say(explorer, INK_FAINT, "Marks cleared");
    } else if (!workspace_pop(explorer_workspace(explorer))) {
        clear_filters(explorer, panel);
    }
}

void act_reload(Explorer *explorer, int unused)
{
    (void)unused;
    Panel *panel = explorer_panel(explorer);
    if (panel && panel->failure.kind == ERROR_CANCELLED)
        panel->failure.kind = ERROR_NONE;
    else
        reload_files(explorer);
}

void act_quit(Explorer *explorer, int unused)
{
    (void)unused;
    if (explorer->pager.title)
        pager_close(&explorer->pager);
    else
        explorer->ended = true;
}
