#include "state.h"

#include <countertop/base/host.h>

/* How long a key that was typed ahead waits for the rows that it acts on. */
enum { TYPE_AHEAD_PATIENCE_MS = 150 };

Explorer *explorer_new(const ExplorerSetup *setup)
{
    Explorer *explorer = memory_zeroed(1, sizeof *explorer);
    explorer->setup = *setup;
    explorer->jobs = jobs_new(setup->engine, setup->jobs);
    watch_init(&explorer->watch, explorer->jobs);
    explorer->faults = notices_new(setup->engine->strings);
    keymap_add_defaults(&explorer->keymap);
    explorer->ended =
        !explorer_run_script(explorer, "the built-in theme", span_of(built_in_theme), &explorer->failure);
    loading_start(explorer);
    return explorer;
}

void explorer_delete(Explorer *explorer)
{
    job_drop(explorer->loader);
    job_drop(explorer->exporter);
    pager_close(&explorer->pager);
    prompt_done(&explorer->prompt);
    for (size_t i = 0; i < explorer->workspaces.count; i++) workspace_delete(explorer->workspaces.items[i]);
    watch_stop(&explorer->watch);
    jobs_delete(explorer->jobs);
    watch_done(&explorer->watch);
    free(explorer->workspaces.items);
    free(explorer->keymap.items);
    notices_release(explorer->skipped);
    notices_release(explorer->faults);
    text_done(&explorer->message);
    text_done(&explorer->copied);
    free(explorer);
}

Workspace *explorer_workspace(const Explorer *explorer)
{
    return explorer->workspaces.count > 0 ? explorer->workspaces.items[explorer->current] : NULL;
}

Panel *explorer_panel(const Explorer *explorer)
{
    const Workspace *workspace = explorer_workspace(explorer);
    return workspace ? workspace_panel(workspace, workspace->focus) : NULL;
}

Surface explorer_surface(const Explorer *explorer)
{
    if (explorer->pager.title) return ON_PAGER;
    const Panel *panel = explorer_panel(explorer);
    return panel ? panel->class->surface : ON_NOTHING;
}

const char *explorer_intern(const Explorer *explorer, Span text)
{
    return strings_intern(explorer->setup.engine->strings, text);
}

void explorer_say(Explorer *explorer, Ink ink, const char *format, ...)
{
    text_clear(&explorer->message);
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&explorer->message, format, arguments);
    va_end(arguments);
    explorer->message_ink = ink;
}

void explorer_fit(Explorer *explorer, const Grid *grid)
{
    explorer->width = grid->width;
    explorer->height = grid->height;
    explorer->few_colours = grid->few_colours;
    explorer->ascii = grid->ascii;
}

static void lay_out(Explorer *explorer)
{
    enum { ROWS_AROUND_TABLE = 4, MANY_ROWS = 1000 };
    const Workspace *workspace = explorer_workspace(explorer);
    LayoutRequest request = {
        explorer->width, explorer->height, workspace ? workspace->focus : PANE_KERNELS, explorer->maximised,
        .has_detail = workspace && (workspace->detail ||
                                    (workspace->focus == PANE_PMU && workspace_panel(workspace, PANE_PMU) &&
                                     workspace_panel(workspace, PANE_PMU)->class->companion))};
    for (Pane pane = 0; workspace && pane < PANE_COUNT; pane++) {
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
    const bool has_reach = panel->class->surface == ON_METRICS;
    if (has_reach) workspace_apply_reach(workspace, explorer->setup.engine->strings, panel);
    do {
        Error error = {0};
        const Result *shown = panel->result;
        if (!panel_update(panel, explorer->jobs, explorer->setup.engine, workspace->profile, may_start,
                          &error))
            prompt_or_say_error(explorer, &error);
        if (pane != workspace->focus && panel->result != shown)
            panel->followed.kernel = NULL; /* its rows have moved */
    } while (workspace_link(workspace, pane));
    /* Its title takes the kernel's short name from the result. */
    if (has_reach) workspace_apply_reach(workspace, explorer->setup.engine->strings, panel);
}

static void update_detail(Explorer *explorer, Workspace *workspace)
{
    const bool is_shown = workspace == explorer->workspaces.items[explorer->current];
    if (is_shown)
        workspace_update_detail(workspace, explorer->setup.engine->strings); /* its row may just have come */
    Error taken_back; /* its query is only ever changed with its list's, which reports a failure */
    if (!workspace->detail) return;
    workspace->detail->area = explorer->layout.detail;
    if (is_shown && workspace->detail->area.height > 0)
        panel_update(workspace->detail, explorer->jobs, explorer->setup.engine, workspace->profile,
                     !panel_is_outdated(
                         workspace_panel(workspace, workspace->focus == PANE_PMU ? PANE_PMU : PANE_KERNELS)),
                     &taken_back);
    else
        panel_rest(workspace->detail);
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

static void update_once(Explorer *explorer)
{
    loading_update(explorer);
    startup_update(explorer);
    prompt_update(explorer);
    exporting_update(explorer);
    update_watch(explorer);
    if (explorer_workspace(explorer)) workspace_share_divisor(explorer_workspace(explorer));
    if (explorer_workspace(explorer))
        workspace_update_detail(explorer_workspace(explorer), explorer->setup.engine->strings);
    lay_out(explorer);
    pager_update(&explorer->pager, explorer->layout.body);
    for (size_t i = 0; i < explorer->workspaces.count; i++) {
        Workspace *workspace = explorer->workspaces.items[i];
        /* The pane with the keyboard goes first, and has the cores to itself. */
        update_panel(explorer, workspace, workspace->focus, true);
        const Panel *focused = workspace_panel(workspace, workspace->focus);
        for (Pane pane = 0; pane < PANE_COUNT; pane++)
            if (pane != workspace->focus)
                update_panel(explorer, workspace, pane, !focused || !panel_is_outdated(focused));
        update_detail(explorer, workspace);
    }
}

static bool any_visible_panel(const Explorer *explorer, bool (*test)(const Panel *panel))
{
    const Workspace *workspace = explorer_workspace(explorer);
    for (Pane pane = 0; workspace && pane < PANE_COUNT; pane++)
        if (workspace_panel(workspace, pane) && explorer->layout.panes[pane].height > 0 &&
            test(workspace_panel(workspace, pane)))
            return true;
    return workspace && workspace->detail && explorer->layout.detail.height > 0 && test(workspace->detail);
}

static bool has_job(const Panel *panel)
{
    return panel->query_job || panel->page_job;
}

bool explorer_is_following(const Explorer *explorer)
{
    const Workspace *workspace = explorer_workspace(explorer);
    return explorer->loader && workspace && workspace->profile->following;
}

bool explorer_is_busy(const Explorer *explorer)
{
    return (explorer->loader && !explorer_is_following(explorer)) || explorer->exporter ||
           explorer->pager.job || any_visible_panel(explorer, has_job);
}

static bool focus_is_waiting(const Explorer *explorer)
{
    const Panel *panel = explorer_panel(explorer);
    return (explorer->loader && !explorer->placed) || (panel && panel_is_waiting(panel));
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

void run_action(Explorer *explorer, const Action *action)
{
    const Panel *before = explorer_panel(explorer);
    if (action->needs_rows || (before && !before->result && action->surfaces != ON_ANY))
        update_while(explorer, focus_is_waiting, TYPE_AHEAD_PATIENCE_MS);
    if (!(action->surfaces & explorer_surface(explorer))) {
        explorer_say(explorer, INK_FAINT, "%s has no use here", action->name);
        return;
    }
    const Panel *panel = explorer_panel(explorer);
    if (action->needs_rows && (!panel->result || panel_is_outdated(panel)))
        explorer_say(explorer, INK_FAINT, "The rows are not there yet");
    else if (action->question)
        prompt_open(explorer, action->question);
    else
        action->run(explorer, action->argument);
}

void explorer_press(Explorer *explorer, Key key)
{
    text_clear(&explorer->message);
    watch_note_key(&explorer->watch, explorer->jobs);
    const Action *action = keymap_find(&explorer->keymap, key, explorer_surface(explorer));
    if (explorer->prompt.question)
        prompt_press(explorer, key);
    else if (action)
        run_action(explorer, action);
    if (!explorer_workspace(explorer)) return;
    explorer->placed = true;
    explorer->seeks_start = false;
}

void explorer_draw(const Explorer *explorer, Grid *grid)
{
    draw_header(explorer, grid);
    draw_tabs(explorer, grid);
    if (explorer->pager.title)
        pager_draw(&explorer->pager, (Canvas){grid, explorer->layout.body});
    else
        for (Pane pane = 0; pane < PANE_COUNT; pane++)
            if (explorer->layout.panes[pane].height > 0) draw_pane(explorer, pane, grid);
    if (!explorer->pager.title && explorer->layout.detail.height > 0 && explorer_workspace(explorer)->detail)
        draw_panel(explorer_workspace(explorer)->detail, grid, false);
    if (explorer->prompt.question && explorer->prompt.question->draw) {
        explorer->prompt.question->draw(explorer, grid);
    } else if (explorer->prompt.question) {
        prompt_draw(&explorer->prompt, (Canvas){grid, explorer->layout.status},
                    (Canvas){grid, explorer->layout.hints});
    } else {
        draw_status(explorer, grid);
        draw_hints(explorer, grid);
    }
}

int explorer_wake_descriptor(const Explorer *explorer)
{
    return explorer->watch.wakings >= 0 ? explorer->watch.wakings : jobs_descriptor(explorer->jobs);
}

bool explorer_has_ended(const Explorer *explorer, Error *error)
{
    *error = explorer->failure;
    return explorer->ended;
}

const Theme *explorer_theme(const Explorer *explorer)
{
    return &explorer->theme;
}

void explorer_set_job_mode(Explorer *explorer, JobMode mode)
{
    jobs_set_mode(explorer->jobs, mode);
}

void explorer_run_held_jobs(Explorer *explorer)
{
    jobs_run_held(explorer->jobs);
}
