#include "startup.h"

#include "explorer_state.h"
#include "prompt/history.h"
#include "view_loading.h"

/* Runs the lines whose question runs first, or the others. */
static void run_lines(Explorer *explorer, bool first, Notices *faults)
{
    const Configuration *configuration = explorer->configuration;
    for (size_t i = 0; i < configuration->lines.count; i++) {
        const ConfigurationLine *line = &configuration->lines.items[i];
        const Question *question = action_named(span_of(line->command))->question;
        Error error = {0};
        if (line->derived_name || question->runs_first != first) continue;
        if (!question->answer(explorer, line->argument, &error))
            notices_add(faults, configuration->path, line->number, "%s", error.message);
    }
}

void explorer_configure(Explorer *explorer, const Configuration *configuration)
{
    explorer->configuration = configuration;
    explorer->keeps_history = true;
    Notices *faults = notices_new(explorer->setup.engine->strings);
    if (configuration->faults) notices_include(faults, configuration->faults);
    run_lines(explorer, true, faults);
    run_lines(explorer, false, faults);
    explorer_report(explorer, faults);
    notices_release(faults);
    explorer->first_warning = explorer_intern(explorer, text_span(&explorer->message));
    history_load(explorer);
}

void explorer_start_with(Explorer *explorer, const SavedView *view, const char *origin)
{
    explorer->start_view = view;
    explorer->start_origin = origin;
    explorer->maximised = view->maximised;
    explorer->seeks_start = !explorer->setup.profile_pattern;
}

/* A profile that is still loading may yet gain the column that is missing. */
static bool may_yet_fit(const Explorer *explorer, const Workspace *workspace, Notices *faults)
{
    return notices_count(faults) > 0 && workspace->profile->partial && !explorer->setup.reading.follow;
}

static void start_workspace(Explorer *explorer, size_t index, Notices *faults)
{
    Workspace *workspace = explorer->workspaces.items[index];
    const Query query =
        fit_query(explorer, workspace, &explorer->start_view->query, explorer->start_origin, faults);
    if (may_yet_fit(explorer, workspace, faults)) return;
    Error error = {0};
    if (!show_fitted_query(explorer, workspace, &query, &error))
        notices_add(faults, explorer->start_origin, 0, "%s", error.message);
    const bool fits = notices_count(faults) == 0;
    restore_layout(explorer, workspace, explorer->start_view, explorer->start_origin, faults);
    workspace->has_started = true;
    if (!explorer->seeks_start || !fits) return;
    explorer->seeks_start = false;
    if (index != explorer->current) /* removes the message about the profile that was on screen */
        explorer_say(explorer, INK_WARNING, "%s", explorer->first_warning ? explorer->first_warning : "");
    explorer->current = index;
}

/* Adds the configuration's derived columns to the criteria that the panes share. */
static void add_own_columns(const Explorer *explorer, Workspace *workspace, Notices *faults)
{
    Pane pane = 0;
    while (pane < MOST_PANES && !(workspace_panel(workspace, pane) &&
                                  workspace_panel(workspace, pane)->criteria == &workspace->criteria))
        pane++;
    if (pane < MOST_PANES) {
        Query query = panel_choices(workspace_panel(workspace, pane));
        configuration_derive(explorer->configuration, WANTED_ALL, explorer->setup.engine, workspace->profile,
                             &query, faults);
        workspace->criteria = query.criteria;
    }
    workspace->has_own_columns = !may_yet_fit(explorer, workspace, faults);
}

static bool is_set_up(const Explorer *explorer, const Workspace *workspace)
{
    return (!explorer->start_view || workspace->has_started) &&
           (!explorer->configuration || workspace->has_own_columns);
}

/* The faults of a profile that is not on screen go to the notices page, but not to the status line. */
static void set_up(Explorer *explorer, size_t index)
{
    Workspace *workspace = explorer_prepare(explorer, index);
    Notices *faults = notices_new(explorer->setup.engine->strings);
    const bool starts = explorer->start_view && !workspace->has_started;
    if (starts) start_workspace(explorer, index, faults);
    if (explorer->configuration && (!starts || workspace->has_started))
        add_own_columns(explorer, workspace, faults);
    if (is_set_up(explorer, workspace) && index == explorer->current)
        explorer_report(explorer, faults);
    else if (is_set_up(explorer, workspace))
        explorer_keep_faults(explorer, faults);
    notices_release(faults);
}

/* A profile is set up when it is first shown, or while one is sought that the start view fits. */
void startup_update(Explorer *explorer)
{
    for (size_t i = 0; i < explorer->workspaces.count; i++) {
        const Workspace *workspace = explorer->workspaces.items[i];
        if ((workspace->has_panels || explorer->seeks_start) && !is_set_up(explorer, workspace))
            set_up(explorer, i);
    }
}
