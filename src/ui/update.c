#include "update.h"

#include "band.h"
#include "config/startup.h"
#include "explorer_state.h"
#include "export/export_job.h"
#include "loading.h"
#include "panes/pane_table.h"

#include <countertop/base/host.h>

/* How long a key that was typed ahead waits for the rows that it acts on. */
enum { TYPE_AHEAD_PATIENCE_MS = 150 };

static void lay_out(Explorer *explorer)
{
    enum { ROWS_AROUND_TABLE = 4, MANY_ROWS = 1000 };
    const Workspace *workspace = explorer_workspace(explorer);
    LayoutRequest request = {explorer->width, explorer->height, workspace ? workspace->focus : KERNEL_PANE,
                             explorer->maximised};
    for (Pane pane = 0; pane < pane_count(); pane++) request.placements[pane] = pane_info(pane)->placement;
    /* Room beside a list is kept before its companion exists, so that the list does not jump. */
    const Panel *focused = explorer_panel(explorer);
    request.has_companion =
        (workspace && workspace->companion) ||
        (focused && focused->class->companion &&
         (!focused->result || focused->class->companion(focused, explorer->setup.engine->strings).class) &&
         (request.placements[request.focus] & PLACE_BESIDE_COMPANION));
    for (Pane pane = 0; workspace && pane < MOST_PANES; pane++) {
        const Panel *panel = workspace_panel(workspace, pane);
        request.has_data[pane] = panel != NULL;
        const bool known = panel && panel->result && !workspace->profile->partial;
        request.rows_wanted[pane] = !known ? MANY_ROWS
                                    : panel->class->rows_wanted
                                        ? panel->class->rows_wanted(panel)
                                        : (int)MIN(panel->most_rows, MANY_ROWS) + ROWS_AROUND_TABLE;
    }
    explorer->layout = layout_screen(&request);
}

static void rescope(const Explorer *explorer, const Workspace *workspace, Panel *panel)
{
    if (panel_follows_cursor(panel->class, workspace->profile))
        panel->class->rescope(panel, &workspace->cursor, workspace->cursor_level,
                              explorer->setup.engine->strings);
}

static void update_panel(Explorer *explorer, Workspace *workspace, Pane pane, bool may_start)
{
    Panel *panel = workspace_panel(workspace, pane);
    if (!panel) return;
    panel->area = explorer->layout.panes[pane];
    panel->viewport.few_colours = explorer->few_colours;
    if (workspace != explorer_workspace(explorer) || (panel->area.height == 0 && pane != workspace->focus)) {
        panel_rest(panel);
        return;
    }
    rescope(explorer, workspace, panel);
    /* Only the focused pane keeps up with a profile that is loading, so that the others do not slow it. */
    if (pane != workspace->focus && explorer->loader && workspace->profile->partial &&
        !workspace->profile->following)
        may_start &= panel_is_outdated(panel);
    do {
        Error error = {0};
        const Result *shown = panel->result;
        if (!panel_update(panel, explorer->jobs, explorer->setup.engine, workspace->profile, may_start,
                          &error))
            prompt_or_say_error(explorer, &error);
        if (pane != workspace->focus && panel->result != shown)
            panel->followed.kernel = NULL; /* its rows have moved, so it must follow the cursor again */
    } while (workspace_link(workspace, pane));
    rescope(explorer, workspace, panel); /* again, since the scope's title may use the new result */
}

static void update_companion(Explorer *explorer, Workspace *workspace)
{
    const bool is_shown = workspace == explorer->workspaces.items[explorer->current];
    if (is_shown)
        workspace_update_companion(
            workspace, explorer->setup.engine->strings); /* the list's row may just have arrived */
    Error taken_back; /* ignored: the list has the same criteria, and reports the same failure */
    if (!workspace->companion) return;
    workspace->companion->area = explorer->layout.companion;
    if (is_shown && workspace->companion->area.height > 0)
        panel_update(workspace->companion, explorer->jobs, explorer->setup.engine, workspace->profile,
                     !panel_is_outdated(workspace_companion_list(workspace)), &taken_back);
    else
        panel_rest(workspace->companion);
}

static void update_watch(Explorer *explorer)
{
    const Workspace *workspace = explorer_workspace(explorer);
    if (!watch_update(&explorer->watch, explorer->jobs, workspace ? workspace->profile : NULL)) return;
    if (explorer->message.length > 0 && explorer->message_ink == INK_ERROR) return;
    const char *slash = strrchr(explorer->watch.changed, '/');
    explorer_say(explorer, INK_WARNING, "%s has changed or gone; this is the earlier data",
                 slash ? slash + 1 : explorer->watch.changed);
}

static bool any_visible_panel(const Explorer *explorer, bool (*test)(const Panel *panel))
{
    const Workspace *workspace = explorer_workspace(explorer);
    for (Pane pane = 0; workspace && pane < MOST_PANES; pane++)
        if (workspace_panel(workspace, pane) && explorer->layout.panes[pane].height > 0 &&
            test(workspace_panel(workspace, pane)))
            return true;
    return workspace && workspace->companion && explorer->layout.companion.height > 0 &&
           test(workspace->companion);
}

static bool has_job(const Panel *panel)
{
    return panel->query_job || panel->page_job;
}

static bool band_has_job(const Explorer *explorer)
{
    const Workspace *workspace = explorer_workspace(explorer);
    for (BandQuery query = 0; workspace && query < BAND_QUERY_COUNT; query++)
        if (workspace->band[query] && has_job(workspace->band[query])) return true;
    return false;
}

static void update_notices(Explorer *explorer)
{
    const Workspace *workspace = explorer_workspace(explorer);
    ShownNotices *shown = &explorer->notices;
    if (!workspace ||
        (shown->of_profile == workspace->profile->notices && shown->skipped == explorer->skipped))
        return;
    notices_release(shown->all);
    *shown =
        (ShownNotices){explorer_gather_notices(explorer), workspace->profile->notices, explorer->skipped};
}

static void update_once(Explorer *explorer)
{
    loading_update(explorer);
    startup_update(explorer);
    prompt_update(explorer);
    export_update(explorer);
    update_watch(explorer);
    if (explorer_workspace(explorer) && !workspace_share_per(explorer_workspace(explorer)))
        explorer_say(explorer, INK_WARNING, "Judging by the call needs a baseline");
    if (explorer_workspace(explorer))
        workspace_update_companion(explorer_workspace(explorer), explorer->setup.engine->strings);
    update_notices(explorer);
    lay_out(explorer);
    pager_update(&explorer->pager, explorer->layout.body);
    for (size_t i = 0; i < explorer->workspaces.count; i++) {
        Workspace *workspace = explorer->workspaces.items[i];
        if (!workspace->has_panels) continue;
        /* The other panes wait for the focused one's query, so that it has the cores to itself. */
        update_panel(explorer, workspace, workspace->focus, true);
        const Panel *focused = workspace_panel(workspace, workspace->focus);
        for (Pane pane = 0; pane < MOST_PANES; pane++)
            if (pane != workspace->focus)
                update_panel(explorer, workspace, pane, !focused || !panel_is_outdated(focused));
        update_companion(explorer, workspace);
        /* Findings take many times as long as the list, so they are not sought for each letter of a filter.
         */
        band_update(workspace, explorer->jobs, explorer->setup.engine,
                    i == explorer->current && explorer->layout.panes[KERNEL_PANE].height > 0,
                    !explorer->prompt.question && !any_visible_panel(explorer, panel_is_outdated) &&
                        !any_visible_panel(explorer, has_job));
    }
}

bool explorer_panes_are_busy(const Explorer *explorer)
{
    return (explorer->loader && !explorer_is_following(explorer)) || any_visible_panel(explorer, has_job);
}

bool explorer_is_busy(const Explorer *explorer)
{
    return explorer_panes_are_busy(explorer) || explorer->exporter || explorer->pager.job ||
           band_has_job(explorer);
}

static bool focus_is_waiting(const Explorer *explorer)
{
    const Panel *panel = explorer_panel(explorer);
    return (explorer->loader && !explorer->has_chosen_profile) || (panel && panel_is_waiting(panel));
}

static bool screen_is_waiting(const Explorer *explorer)
{
    return focus_is_waiting(explorer) || explorer->pager.job || explorer->exporter ||
           any_visible_panel(explorer, panel_is_waiting);
}

static void update_while(Explorer *explorer, bool (*waiting)(const Explorer *explorer), int patience_ms)
{
    const int64_t deadline = host_clock() + (int64_t)patience_ms * 1000000;
    int timeout = 0;
    jobs_wait(explorer->jobs, 0);
    do {
        update_once(explorer);
        const Layout before = explorer->layout;
        lay_out(explorer); /* a result may have changed what its pane needs */
        if (memcmp(before.panes, explorer->layout.panes, sizeof before.panes) != 0) update_once(explorer);
        const int left = (int)((deadline - host_clock()) / 1000000);
        timeout = jobs_run_in_background(explorer->jobs) && waiting(explorer) ? MAX(left, 0) : 0;
    } while (!explorer->ended && jobs_wait(explorer->jobs, timeout));
}

void explorer_update(Explorer *explorer, int patience_ms)
{
    update_while(explorer, screen_is_waiting, patience_ms);
}

void update_for_action(Explorer *explorer)
{
    update_while(explorer, focus_is_waiting, TYPE_AHEAD_PATIENCE_MS);
}
