#include "workspace.h"

#include "panes/pane_table.h"

enum { MOST_UNDOS = 100 };

Panel *workspace_panel(const Workspace *workspace, Pane pane)
{
    const PanelStack *stack = &workspace->panes[pane];
    return stack->count > 0 ? stack->items[stack->count - 1] : NULL;
}

Panel *workspace_root(const Workspace *workspace, Pane pane)
{
    return workspace->panes[pane].count > 0 ? workspace->panes[pane].items[0] : NULL;
}

/* Counts each pane's stack, or only its root, and then its other roots. NULL past the last. */
static Panel *find_panel(const Workspace *workspace, size_t index, bool only_roots)
{
    for (Pane pane = 0; pane < MOST_PANES; pane++) {
        const PanelStack *stack = &workspace->panes[pane];
        const PanelStack *others = &workspace->other_roots[pane];
        const size_t stacked = only_roots ? MIN(stack->count, 1) : stack->count;
        if (index < stacked) return stack->items[index];
        index -= stacked;
        if (index < others->count) return others->items[index];
        index -= others->count;
    }
    return NULL;
}

static Panel *panel_at(const Workspace *workspace, size_t index)
{
    return find_panel(workspace, index, false);
}

Panel *workspace_root_at(const Workspace *workspace, size_t index)
{
    return find_panel(workspace, index, true);
}

Panel *workspace_root_of(const Workspace *workspace, const char *view)
{
    size_t index = 0;
    Panel *root = NULL;
    while ((root = workspace_root_at(workspace, index)) && strcmp(root->class->view, view) != 0) index++;
    return root;
}

static const char *tab_of(const PanelClass *root, Pane pane, const Profile *profile)
{
    const char *own = root->tab ? root->tab(profile) : NULL;
    return own ? own : pane_info(pane)->title;
}

const char *workspace_tab(const Workspace *workspace, Pane pane)
{
    const Panel *root = workspace->has_panels ? workspace_root(workspace, pane) : NULL;
    return root ? tab_of(root->class, pane, workspace->profile) : workspace->tabs[pane];
}

static Panel *panel_for(Workspace *workspace, const PanelClass *class)
{
    Panel *panel = panel_new(class, shares_criteria(class->view) ? &workspace->criteria : NULL);
    panel->hardware = &workspace->criteria;
    return panel;
}

static void discard(Workspace *workspace, Panel *panel)
{
    /* A change of the shared criteria can still be undone, so its record passes to the pane's root. */
    size_t kept = 0;
    for (size_t i = 0; i < workspace->undo.count; i++) {
        Undo undo = workspace->undo.items[i];
        Panel *root = workspace_root(workspace, workspace->focus);
        if (undo.panel == panel && root && root->criteria == panel->criteria) {
            undo = (Undo){root, panel_choices(root)};
            undo.choices.criteria = workspace->undo.items[i].choices.criteria;
        }
        if (undo.panel != panel) workspace->undo.items[kept++] = undo;
    }
    workspace->undo.count = kept;
    panel_delete(panel);
}

static Panel *take_panel(PanelStack *stack, size_t index)
{
    Panel *panel = stack->items[index];
    memmove(stack->items + index, stack->items + index + 1, (--stack->count - index) * sizeof(Panel *));
    return panel;
}

static bool fits(const Workspace *workspace, const PanelClass *class)
{
    return view_fits(view_find(class->view), workspace->profile);
}

/* Leaves the pane with exactly the roots that the snapshot has data for. */
static void update_roots(Workspace *workspace, Pane pane)
{
    PanelStack *stack = &workspace->panes[pane];
    PanelStack *others = &workspace->other_roots[pane];
    while (stack->count > 0 && !fits(workspace, stack->items[0]->class))
        discard(workspace, take_panel(stack, stack->count - 1));
    for (size_t i = others->count; i-- > 0;)
        if (!fits(workspace, others->items[i]->class)) discard(workspace, take_panel(others, i));
    for (const PanelClass *const *class = pane_info(pane)->roots; *class; class ++) {
        if (!fits(workspace, *class) || workspace_root_of(workspace, (*class)->view)) continue;
        Panel *root = panel_for(workspace, *class);
        if (root->class->default_by)
            root->own.by = root->settled.by = root->class->default_by(workspace->profile);
        ARRAY_PUSH(others, root);
    }
    if (stack->count > 0 || others->count == 0) return;
    size_t leader = 0;
    for (size_t i = 0; i < others->count; i++)
        if (others->items[i]->class->leads && others->items[i]->class->leads(workspace->profile)) leader = i;
    Panel *first = take_panel(others, leader);
    ARRAY_PUSH(stack, first);
}

/* The tab that the pane will start with; NULL if it has no data. */
static const char *first_tab(const Workspace *workspace, Pane pane)
{
    const PanelClass *leader = NULL;
    for (const PanelClass *const *class = pane_info(pane)->roots; *class; class ++)
        if ((!leader || ((*class)->leads && (*class)->leads(workspace->profile))) && fits(workspace, *class))
            leader = *class;
    return leader ? tab_of(leader, pane, workspace->profile) : NULL;
}

static void update_panes(Workspace *workspace)
{
    for (Pane pane = 0; pane < pane_count(); pane++) {
        workspace->tabs[pane] = workspace->has_panels ? NULL : first_tab(workspace, pane);
        if (workspace->has_panels) update_roots(workspace, pane);
    }
}

Workspace *workspace_new(Profile *profile)
{
    Workspace *workspace = memory_zeroed(1, sizeof *workspace);
    workspace->profile = profile;
    update_panes(workspace);
    return workspace;
}

void workspace_add_panels(Workspace *workspace)
{
    workspace->has_panels = true;
    update_panes(workspace);
    workspace_go_to_view(workspace, view_default(workspace->profile)->name);
}

void workspace_delete(Workspace *workspace)
{
    for (size_t i = 0; panel_at(workspace, i); i++) panel_delete(panel_at(workspace, i));
    for (Pane pane = 0; pane < MOST_PANES; pane++) {
        free(workspace->panes[pane].items);
        free(workspace->other_roots[pane].items);
    }
    profile_release(workspace->baseline);
    panel_delete(workspace->companion);
    for (BandQuery query = 0; query < BAND_QUERY_COUNT; query++) panel_delete(workspace->band[query]);
    free(workspace->undo.items);
    profile_release(workspace->profile);
    free(workspace);
}

/* Marks may be row numbers, which mean nothing in a file that was read again. */
static void forget_marks(Workspace *workspace)
{
    for (size_t i = 0; panel_at(workspace, i); i++) panel_at(workspace, i)->marks.count = 0;
}

void workspace_renew(Workspace *workspace, Profile *profile)
{
    if (profile->notices != workspace->profile->notices) forget_marks(workspace);
    profile_release(workspace->profile);
    workspace->profile = profile;
    if (workspace->baseline) {
        workspace->profile = profile_against(profile, workspace->baseline, workspace->baseline_kernel);
        profile_release(profile);
    }
    update_panes(workspace);
    for (BandQuery query = 0; query < BAND_QUERY_COUNT; query++)
        if (workspace->band[query]) workspace->band[query]->failure.kind = ERROR_NONE;
    /* A failed query may work on the new snapshot. One that the user cancelled waits for the
     * last snapshot. */
    for (size_t i = 0; panel_at(workspace, i); i++) {
        Error *failure = &panel_at(workspace, i)->failure;
        if (failure->kind != ERROR_CANCELLED || !workspace->profile->partial) failure->kind = ERROR_NONE;
    }
}

static bool divides_runs(const Workspace *workspace, const Panel *panel)
{
    return panel && view_divides_runs(view_find(panel->class->view), workspace->profile);
}

static bool gives_verdicts(const Panel *panel)
{
    return panel && (panel->class->surface & ON_COMPARISON);
}

bool workspace_share_per(Workspace *workspace)
{
    const Panel *focused = workspace_panel(workspace, workspace->focus);
    const bool shares_divisor = divides_runs(workspace, focused);
    const bool shares_comparison = gives_verdicts(focused);
    if (!workspace->baseline)
        workspace->comparison_per = NULL;
    else if (shares_comparison)
        workspace->comparison_per = focused->own.per;
    bool kept = true;
    for (size_t i = 0; panel_at(workspace, i); i++) {
        Panel *panel = panel_at(workspace, i);
        if (gives_verdicts(panel) && !workspace->baseline) {
            kept &= !panel->own.per;
            panel->own.per = panel->settled.per = NULL;
        } else if (panel != focused && ((shares_comparison && gives_verdicts(panel)) ||
                                        (shares_divisor && divides_runs(workspace, panel)))) {
            panel->own.per = panel->settled.per = focused->own.per;
        }
    }
    return kept;
}

/* A new panel keeps the `per` and the threshold of the panel that it opens from, where it has a use
 * for them. */
static void inherit(const Workspace *workspace, Panel *panel, const Panel *origin)
{
    if (divides_runs(workspace, panel) && divides_runs(workspace, origin)) panel->own.per = origin->own.per;
    if (gives_verdicts(panel)) panel->own.per = workspace->comparison_per;
    const Query threshold = {.threshold = origin->own.threshold};
    Error unwanted;
    if (view_accepts(view_find(panel->class->view), &threshold, &unwanted))
        panel->own.threshold = threshold.threshold;
}

void workspace_push(Workspace *workspace, const PanelClass *class, const char *scope, const char *title)
{
    Panel *panel = panel_for(workspace, class);
    panel->scope = scope;
    panel->scope_title = title;
    panel->followed = workspace->cursor;
    inherit(workspace, panel, workspace_panel(workspace, workspace->focus));
    panel->settled = panel_choices(panel);
    panel_rest(workspace_panel(workspace, workspace->focus));
    ARRAY_PUSH(&workspace->panes[workspace->focus], panel);
}

bool workspace_pop(Workspace *workspace)
{
    PanelStack *stack = &workspace->panes[workspace->focus];
    if (stack->count <= 1) return false;
    discard(workspace, stack->items[--stack->count]);
    return true;
}

/* The next root starts with the regex that the last one was filtered by, and with its machine. */
void workspace_next_root(Workspace *workspace)
{
    while (workspace_pop(workspace)) continue;
    Panel **root = &workspace->panes[workspace->focus].items[0];
    PanelStack *others = &workspace->other_roots[workspace->focus];
    const TextList patterns = (*root)->criteria->patterns;
    const char *machine = (*root)->criteria->machine;
    panel_rest(*root);
    ARRAY_PUSH(others, *root);
    *root = take_panel(others, 0);
    (*root)->criteria->patterns = patterns;
    if (machine) (*root)->criteria->machine = machine;
}

void workspace_remember(Workspace *workspace, Panel *panel, const Query *before)
{
    const Query now = panel_choices(panel);
    if (query_equals(&now, before)) return;
    if (memcmp(&now.criteria.patterns, &before->criteria.patterns, sizeof(TextList)) != 0 ||
        memcmp(&now.criteria.conditions, &before->criteria.conditions, sizeof(TextList)) != 0)
        workspace->cursor_level = CURSOR_ON_ALL;
    if (workspace->undo.count == MOST_UNDOS)
        memmove(workspace->undo.items, workspace->undo.items + 1, --workspace->undo.count * sizeof(Undo));
    ARRAY_PUSH(&workspace->undo, (Undo){panel, *before});
}

bool workspace_link(Workspace *workspace, Pane pane)
{
    Panel *panel = workspace_panel(workspace, pane);
    if (!panel->result || !panel->class->kernel || panel_is_outdated(panel)) return false;
    if (workspace->cursor.kernel && (panel->followed.kernel != workspace->cursor.kernel ||
                                     panel->followed.row != workspace->cursor.row)) {
        panel->followed = workspace->cursor;
        if (panel->class->follow) panel->class->follow(panel, &workspace->cursor);
        return true;
    }
    const char *own = pane == workspace->focus ? panel->class->kernel(panel) : NULL;
    const DispatchKey key =
        own && panel->class->dispatch ? panel->class->dispatch(panel) : (DispatchKey){own, NO_ROW};
    /* A list of kernels has no dispatch. It keeps the shared one for as long as it stays on that dispatch's
     * kernel. */
    if (own && (key.row != NO_ROW || own != workspace->cursor.kernel))
        workspace->cursor = panel->followed = key;
    return false;
}

void workspace_note_cursor(Workspace *workspace)
{
    const Panel *panel = workspace_panel(workspace, workspace->focus);
    if (!panel || !panel->result || !panel->class->kernel) return;
    workspace->cursor_level =
        panel->class->dispatch && panel->class->kernel(panel) && panel->class->dispatch(panel).row != NO_ROW
            ? CURSOR_ON_DISPATCH
            : CURSOR_ON_KERNEL;
}

Panel *workspace_companion_list(const Workspace *workspace)
{
    const bool is_beside = pane_info(workspace->focus)->placement & PLACE_BESIDE_COMPANION;
    return workspace_panel(workspace, is_beside ? workspace->focus : KERNEL_PANE);
}

void workspace_update_companion(Workspace *workspace, StringPool *strings)
{
    const Panel *list = workspace_companion_list(workspace);
    const Companion wanted =
        list && list->class->companion ? list->class->companion(list, strings) : (Companion){0};
    const bool has_no_row = list && list->result && list->result->sheet.row_count == 0;
    if (workspace->companion &&
        (workspace->companion->class != wanted.class || (has_no_row && !wanted.scope))) {
        panel_delete(workspace->companion);
        workspace->companion = NULL;
    }
    if (!wanted.scope) return;
    if (!workspace->companion) workspace->companion = panel_for(workspace, wanted.class);
    Panel *companion = workspace->companion;
    if (wanted.columns) companion->own.columns = companion->settled.columns = wanted.columns;
    companion->is_companion = true;
    companion->scope = wanted.scope;
    companion->scope_title = wanted.title;
    companion->followed = workspace->cursor;
}

Panel *workspace_go_to_view(Workspace *workspace, const char *view)
{
    const PanelPlace place = pane_for_view(view, workspace->profile);
    if (!place.class) return NULL;
    workspace->focus = place.pane;
    while (workspace_pop(workspace)) continue;
    if (!place.is_root) workspace_push(workspace, place.class, NULL, NULL);
    while (place.is_root && workspace_root(workspace, place.pane) != workspace_root_of(workspace, view))
        workspace_next_root(workspace);
    return workspace_panel(workspace, place.pane);
}

static const View *start_view(const Workspace *workspace, const Query *query)
{
    const View *view = view_for_query(query, workspace->profile);
    return view->subject == SUBJECT_COUNT ? view_default(workspace->profile) : view;
}

bool workspace_can_start_at(const Workspace *workspace, const Engine *engine, const Query *query,
                            Error *error)
{
    const View *view = start_view(workspace, query);
    if (!view_fits(view, workspace->profile))
        return error_input(error, workspace->profile->path, 0, "nothing for the %s view, which needs %s",
                           view->name, view_needs(view));
    Query choices = *query;
    choices.view = view->name;
    const char *faulty = NULL;
    if (!view_accepts(view, query, error)) return false;
    if (!view_check(engine, workspace->profile, &choices, &faulty, error))
        return faulty && error_quote(error, "in", faulty);
    return pane_for_view(view->name, workspace->profile).class ||
           error_usage(error, "no pane shows the %s view; add --format", view->name);
}

bool workspace_start_at(Workspace *workspace, const Engine *engine, const Query *query, Error *error)
{
    if (!workspace_can_start_at(workspace, engine, query, error)) return false;
    Panel *panel = workspace_go_to_view(workspace, start_view(workspace, query)->name);
    Query choices = *query;
    choices.view = panel->own.view;
    if (!choices.by) choices.by = panel->own.by;
    if (!choices.columns) choices.columns = panel->own.columns;
    panel_choose(panel, &choices);
    return true;
}

static bool names_a_change(const char *names)
{
    Span rest = span_of(names ? names + (names[0] == '-') : "");
    for (Span name; formula_next_name(&rest, &name);)
        if (column_needs_baseline(span_trim(name))) return true;
    return false;
}

/* Closes the focused pane's panels that need a baseline, and drops the other panels' choices that do. */
static void forget_changes(Workspace *workspace)
{
    const PanelStack *stack = &workspace->panes[workspace->focus];
    for (size_t i = 0; i < stack->count; i++) {
        Panel *panel = stack->items[i];
        if (names_a_change(panel->own.columns)) panel->own.columns = NULL;
        if (names_a_change(panel->own.sort)) panel->own.sort = NULL;
        if (gives_verdicts(panel)) panel->own.per = panel->settled.per = NULL;
        if (panel_has_flag(panel, PANEL_NEEDS_BASELINE))
            while (stack->count > i && workspace_pop(workspace)) continue;
    }
}

void workspace_set_baseline(Workspace *workspace, Profile *baseline, const char *kernel)
{
    if (baseline) profile_retain(baseline);
    profile_release(workspace->baseline);
    workspace->baseline = baseline;
    workspace->baseline_kernel = kernel;
    if (!baseline) workspace->comparison_per = NULL;
    workspace_renew(workspace, profile_against(workspace->profile, NULL, NULL));
    const Pane focus = workspace->focus;
    for (workspace->focus = 0; workspace->focus < MOST_PANES; workspace->focus++) {
        Panel *panel = workspace_panel(workspace, workspace->focus);
        if (!baseline)
            forget_changes(workspace);
        else if (panel && panel->class->baseline_set)
            panel->class->baseline_set(panel);
    }
    workspace->focus = focus;
}

Machine workspace_machine(const Workspace *workspace, const Engine *engine)
{
    Machine machine = workspace->profile->machine;
    Error checked_before;
    criteria_apply_machine(&workspace->criteria, engine, &machine, &(const char *){NULL}, &checked_before);
    return machine;
}
