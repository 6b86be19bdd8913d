/* Applies the user's configuration to the explorer, and to each profile as it arrives. */
#include "handlers.h"

static void keep_faults(const Explorer *explorer, Notices *faults, NoticeArray *list)
{
    notices_list(faults, list);
    for (size_t i = 0; i < list->count; i++)
        notices_add(explorer->faults, list->items[i].file, list->items[i].line, "%s", list->items[i].message);
}

void explorer_report(Explorer *explorer, Notices *faults)
{
    NoticeArray list = {0};
    keep_faults(explorer, faults, &list);
    Text text = {0};
    if (list.count > 1) {
        text_printf(&text, "1 of %zu, see ", list.count);
        const size_t start = text.length;
        keymap_append_keys(&explorer->keymap, action_named(span_of("notices")), 1, &text);
        text_add(&text, text.length == start ? ":notices · " : " · ");
    }
    if (list.count > 0) {
        Notice first = list.items[0];
        const char *slash = strrchr(first.file, '/');
        if (slash) first.file = slash + 1;
        notice_append(&text, &first);
        /* It goes first, since the line is short and a filter that was left out changes the figures. */
        if (explorer->message.length > 0) text_printf(&text, " · %s", text_string(&explorer->message));
        explorer_say(explorer, INK_WARNING, "%s", text_string(&text));
    }
    text_done(&text);
    free(list.items);
}

/* A theme resets every colour, so themes go first wherever their lines are. */
static void run_lines(Explorer *explorer, bool themes, Notices *faults)
{
    const Configuration *configuration = explorer->configuration;
    for (size_t i = 0; i < configuration->lines.count; i++) {
        const ConfigurationLine *line = &configuration->lines.items[i];
        const Question *question = action_named(span_of(line->command))->question;
        Error error = {0};
        if (line->derived_name || (question == &theme_question) != themes) continue;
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
    if (index != explorer->current) /* what another profile lacks is beside the point now */
        explorer_say(explorer, INK_WARNING, "%s", explorer->first_warning ? explorer->first_warning : "");
    explorer->current = index;
}

/* They go to the criteria that the panes of dispatches or runs share. */
static void add_own_columns(const Explorer *explorer, Workspace *workspace, Notices *faults)
{
    Pane pane = 0;
    while (pane < PANE_COUNT && !(workspace_panel(workspace, pane) &&
                                  workspace_panel(workspace, pane)->criteria == &workspace->criteria))
        pane++;
    if (pane < PANE_COUNT) {
        Query query = panel_choices(workspace_panel(workspace, pane));
        configuration_derive(explorer->configuration, WANTED_ALL, explorer->setup.engine, workspace->profile,
                             &query, faults);
        workspace->criteria = query.criteria;
    }
    workspace->has_own_columns = !may_yet_fit(explorer, workspace, faults);
}

static bool is_settled(const Explorer *explorer, const Workspace *workspace)
{
    return (!explorer->start_view || workspace->has_started) &&
           (!explorer->configuration || workspace->has_own_columns);
}

/* What a profile in the background lacks is for the notices page alone. */
static void settle(Explorer *explorer, size_t index)
{
    Workspace *workspace = explorer->workspaces.items[index];
    Notices *faults = notices_new(explorer->setup.engine->strings);
    const bool starts = explorer->start_view && !workspace->has_started;
    if (starts) start_workspace(explorer, index, faults);
    if (explorer->configuration && (!starts || workspace->has_started))
        add_own_columns(explorer, workspace, faults);
    NoticeArray list = {0};
    if (is_settled(explorer, workspace) && index == explorer->current)
        explorer_report(explorer, faults);
    else if (is_settled(explorer, workspace))
        keep_faults(explorer, faults, &list);
    free(list.items);
    notices_release(faults);
}

void startup_update(Explorer *explorer)
{
    for (size_t i = 0; i < explorer->workspaces.count; i++)
        if (!is_settled(explorer, explorer->workspaces.items[i])) settle(explorer, i);
}
