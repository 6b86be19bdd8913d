#include "view_loading.h"

#include "explorer_state.h"

typedef struct Fitting {
    const Engine *engine;
    Profile *profile;
    const char *origin; /* where the query came from, which each fault names */
    Notices *faults;
    bool keeps_criteria; /* the criteria were already fitted for another pane */
    Query query;         /* what fits so far */
} Fitting;

static bool compiles(const Fitting *fitting, const Query *query, Error *error)
{
    return view_check(fitting->engine, fitting->profile, query, &(const char *){NULL}, error);
}

static void leave_out(const Fitting *fitting, const char *what, const char *text, const Error *cause)
{
    notices_add(fitting->faults, fitting->origin, 0, "left out %s %s: %s (in %s)", what, text, cause->message,
                fitting->profile->name);
}

/* Adds those of the option's values that compile. A derived column may use a later one, so the values that
 * failed are tried again until no more fit. */
static void fit_values(Fitting *fitting, QueryOptionId id, const Query *wanted)
{
    Error error = {0};
    TextList pending = {0};
    Query trial = fitting->query;
    for (size_t i = 0; i < query_value_count(wanted, id); i++) {
        const char *value = query_value(wanted, id, i, fitting->engine->strings);
        text_list_add(&pending, value, &error);
        query_set(&trial, id, value, &error);
    }
    if (pending.count == 0 || compiles(fitting, &trial, &error)) {
        fitting->query = trial;
        return;
    }
    for (bool progress = true, is_last = false; !is_last;) {
        is_last = !progress;
        progress = false;
        for (size_t i = 0; i < pending.count;) {
            trial = fitting->query;
            if (query_set(&trial, id, pending.items[i], &error) && compiles(fitting, &trial, &error)) {
                fitting->query = trial;
                text_list_remove(&pending, i);
                progress = true;
                continue;
            }
            if (is_last) leave_out(fitting, query_options[id].help.name, pending.items[i], &error);
            i++;
        }
    }
}

static bool has_column(const Fitting *fitting, const char *what, Span name)
{
    Query trial = fitting->query;
    trial.columns = strings_intern(fitting->engine->strings, span_trim(name));
    Error error = {0};
    if (compiles(fitting, &trial, &error)) return true;
    leave_out(fitting, what, trial.columns, &error);
    return false;
}

static void fit_columns(Fitting *fitting, const char *columns)
{
    fitting->query.columns = columns;
    if (!columns || compiles(fitting, &fitting->query, &(Error){0})) return;
    Text kept = {0};
    Span rest = span_of(columns);
    for (Span name; formula_next_name(&rest, &name);)
        if (has_column(fitting, "column", name))
            text_printf(&kept, "%s%.*s", kept.length > 0 ? "," : "", (int)name.length, name.bytes);
    fitting->query.columns =
        kept.length > 0 ? strings_intern(fitting->engine->strings, text_span(&kept)) : NULL;
    text_done(&kept);
}

static void fit_sort(Fitting *fitting, const char *sort)
{
    if (sort && has_column(fitting, "the sort by", span_of(sort + (sort[0] == '-'))))
        fitting->query.sort = sort;
}

/* Whether view_check examines the option, so that it may have to be left out. */
static bool needs_fitting(const Fitting *fitting, const QueryOption *option)
{
    if (scope_is_criteria(option->scope)) return !fitting->keeps_criteria;
    return option->syntax != SYNTAX_PLAIN && option->syntax != SYNTAX_COLUMN;
}

/* Starts without the options that may fail and adds them one by one, so that each failure has one cause. */
static void fit(Fitting *fitting, const Query *wanted)
{
    fitting->query = *wanted;
    for (QueryOptionId id = 0; id < QUERY_OPTION_COUNT; id++)
        if (needs_fitting(fitting, &query_options[id])) query_unset(&fitting->query, id);
    for (OptionScope scope = 0; scope < SCOPE_COUNT; scope++) {
        for (QueryOptionId id = 0; id < QUERY_OPTION_COUNT; id++) {
            if (query_options[id].scope != scope || !needs_fitting(fitting, &query_options[id])) continue;
            if (id == QUERY_COLUMNS)
                fit_columns(fitting, wanted->columns);
            else if (id == QUERY_SORT)
                fit_sort(fitting, wanted->sort);
            else
                fit_values(fitting, id, wanted);
        }
    }
}

Query fit_query(const Explorer *explorer, const Workspace *workspace, const Query *query, const char *origin,
                Notices *faults)
{
    const Engine *engine = explorer->setup.engine;
    Query wanted = *query;
    const View *view = view_for_query(query, workspace->profile);
    if (view->subject == SUBJECT_COUNT || !view_fits(view, workspace->profile)) {
        if (view->subject != SUBJECT_COUNT)
            notices_add(faults, origin, 0, "%s has nothing for the %s view, which needs %s",
                        workspace->profile->name, view->name, view_needs(view));
        view = view_default(workspace->profile);
        wanted = (Query){.criteria = query->criteria, .limit = SIZE_MAX};
    }
    wanted.view = view->name;
    if (explorer->configuration)
        configuration_derive(explorer->configuration, WANTED_IF_NAMED, engine, workspace->profile, &wanted,
                             faults);
    Fitting fitting = {engine, workspace->profile, origin, faults};
    fit(&fitting, &wanted);
    return fitting.query;
}

/* Another pane may name a derived column that is gone now, and its failure would bring back the old criteria.
 */
static void refit_other_panel(const Engine *engine, Workspace *workspace, Panel *panel)
{
    if (panel->criteria != &workspace->criteria) return;
    const Query choices = panel_choices(panel);
    Fitting fitting = {engine, workspace->profile, "", notices_new(engine->strings)};
    fit(&fitting, &choices);
    notices_release(fitting.faults);
    fitting.query.criteria = workspace->criteria;
    panel_choose(panel, &fitting.query);
    panel->settled = fitting.query;
}

/* Some views know their columns only once they have run. The query to fall back on therefore drops the
 * columns and the sort, and keeps the rest. */
static void settle_loosely(Panel *panel)
{
    panel->settled = panel_choices(panel);
    panel->settled.sort = NULL;
    panel->settled.columns = panel->class->columns;
}

bool show_fitted_query(const Explorer *explorer, Workspace *workspace, const Query *query, Error *error)
{
    const Criteria before = workspace->criteria;
    if (!workspace_start_at(workspace, explorer->setup.engine, query, error)) return false;
    Panel *panel = workspace_panel(workspace, workspace->focus);
    if (!query->columns) panel->own.columns = panel->class->columns;
    if (!query->by && !panel->class->default_by) panel->own.by = NULL;
    for (Pane pane = 0; pane < MOST_PANES; pane++)
        for (size_t i = 0; i < workspace->panes[pane].count; i++)
            if (workspace->panes[pane].items[i] != panel)
                refit_other_panel(explorer->setup.engine, workspace, workspace->panes[pane].items[i]);
    Query earlier = panel->settled;
    if (panel->criteria == &workspace->criteria) earlier.criteria = before;
    workspace_remember(workspace, panel, &earlier);
    settle_loosely(panel);
    workspace->has_own_columns = false;
    return true;
}

static void restore_panel(Fitting *fitting, Workspace *workspace, Panel *panel, Query wanted)
{
    const Query before = panel_choices(panel);
    Error error = {0};
    if (!view_accepts(view_find(wanted.view), &wanted, &error)) {
        leave_out(fitting, "pane", wanted.view, &error);
        return;
    }
    wanted.view = panel->own.view;
    fitting->keeps_criteria = panel->criteria == &workspace->criteria;
    if (fitting->keeps_criteria) wanted.criteria = workspace->criteria;
    fit(fitting, &wanted);
    if (wanted.by && !fitting->query.by) fitting->query.by = before.by;
    if (!fitting->query.columns) fitting->query.columns = panel->class->columns;
    panel_choose(panel, &fitting->query);
    workspace_remember(workspace, panel, &before);
    settle_loosely(panel);
}

void restore_layout(const Explorer *explorer, Workspace *workspace, const SavedView *view, const char *origin,
                    Notices *faults)
{
    Fitting fitting = {explorer->setup.engine, workspace->profile, origin, faults};
    Panel *focused = workspace_panel(workspace, workspace->focus);
    if (view->ungrouped && !view->query.by && focused && focused->class->default_by)
        focused->own.by = focused->settled.by = NULL;
    for (size_t i = 0; i < view->other_count; i++) {
        Panel *panel = workspace_root_of(workspace, view->others[i].view);
        if (panel) restore_panel(&fitting, workspace, panel, view->others[i]);
    }
}

void list_saved_views(const Explorer *explorer, const char *text, NameArray *names)
{
    (void)text;
    saved_views_list(explorer->setup.engine->strings, names);
}

static bool answer_load(Explorer *explorer, const char *text, Error *error)
{
    StringPool *strings = explorer->setup.engine->strings;
    const char *name = explorer_intern(explorer, span_trim(span_of(text)));
    Workspace *workspace = explorer_workspace(explorer);
    SavedView view;
    if (!name[0]) return true;
    if (!workspace) return error_usage(error, "no profile has loaded yet");
    if (!saved_view_read(strings, name, &view, error)) return false;
    view.query.criteria.machine = workspace->criteria.machine;
    view.query.criteria.constants = workspace->criteria.constants;
    Notices *faults = notices_new(strings);
    const char *origin = strings_printf(strings, "view %s", name);
    const Query query = fit_query(explorer, workspace, &view.query, origin, faults);
    const size_t undos = workspace->undo.count;
    const bool done = show_fitted_query(explorer, workspace, &query, error);
    if (done) {
        restore_layout(explorer, workspace, &view, origin, faults);
        for (size_t i = undos + 1; i < workspace->undo.count; i++)
            workspace->undo.items[i].joins_previous = true;
        explorer->maximised = view.maximised;
        if (notices_count(faults) == 0) explorer_say(explorer, INK_SUCCESS, "Loaded the view %s", name);
        explorer_report(explorer, faults);
    }
    notices_release(faults);
    return done;
}

const Question load_view_question = {"load view", "The name of a saved view, or a file. Tab completes.",
                                     .candidates = list_saved_views, .answer = answer_load};
