#include "view_saving.h"

#include "explorer_state.h"
#include "view_loading.h"

/* A column that the configuration derives needs counters that another profile may lack, so it is saved only
 * if the view names it. */
static void drop_unnamed_columns(const Explorer *explorer, SavedView *view)
{
    Query *query = &view->query;
    const Configuration *configuration = explorer->configuration;
    TextList *derived = &query->criteria.derived;
    for (size_t line = 0; line < configuration->lines.count; line++)
        for (size_t i = derived->count; i-- > 0;)
            if (derived->items[i] == configuration->lines.items[line].argument) text_list_remove(derived, i);
    configuration_derive(configuration, WANTED_IF_NAMED, explorer->setup.engine,
                         explorer_workspace(explorer)->profile, query, explorer->faults);
    for (size_t i = 0; i < view->other_count; i++) {
        Query other = view->others[i];
        other.criteria = query->criteria;
        configuration_derive(configuration, WANTED_IF_NAMED, explorer->setup.engine,
                             explorer_workspace(explorer)->profile, &other, explorer->faults);
        query->criteria = other.criteria;
    }
}

/* A pane counts as changed if its query differs from the one that it has when the profile is first opened. */
static void add_changed_panes(const Workspace *workspace, SavedView *view)
{
    Workspace *fresh = workspace_new(profile_retain(workspace->profile));
    workspace_add_panels(fresh);
    for (size_t i = 0; workspace_root_at(workspace, i) && view->other_count < MOST_OTHER_PANES; i++) {
        const Panel *panel = workspace_root_at(workspace, i);
        const Panel *usual = workspace_root_of(fresh, panel->class->view);
        if (!usual || panel == workspace_root_of(workspace, view->query.view)) continue;
        Query own = panel->own;
        own.limit = usual->own.limit;
        if (panel->criteria == &workspace->criteria) own.criteria = usual->own.criteria;
        if (!query_equals(&own, &usual->own)) view->others[view->other_count++] = panel_choices(panel);
    }
    workspace_delete(fresh);
}

static bool answer_save(Explorer *explorer, const char *text, Error *error)
{
    const char *name = explorer_intern(explorer, span_trim(span_of(text)));
    const Panel *panel = explorer_panel(explorer);
    if (!name[0]) return true;
    if (!panel) return error_usage(error, "there is no view to save");
    SavedView view = {panel_query(panel), .maximised = explorer->maximised};
    view.ungrouped = panel->class->default_by && !view.query.by;
    add_changed_panes(explorer_workspace(explorer), &view);
    if (explorer->configuration) drop_unnamed_columns(explorer, &view);
    if (!saved_view_write(explorer->setup.engine->strings, name, &view, error)) return false;
    explorer_say(explorer, INK_SUCCESS, "Saved; :load-view %s brings it back", name);
    return true;
}

const Question save_view_question = {"save view as",
                                     "A name, or a file that ends in .view. It replaces a view of that name.",
                                     .candidates = list_saved_views, .answer = answer_save};
