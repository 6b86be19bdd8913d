#include "panes/panes.h"
#include "state.h"

enum { FEW_DISPATCHES = 16, MOST_UNDOS = 100 };

const PaneInfo *pane_info(Pane pane)
{
    static const PaneInfo panes[PANE_COUNT] = {
        {"Kernels", &kernels_panel},   {"Channels", &channels_panel},       {"Timeline", &timeline_panel},
        {"PMU", &groups_panel},        {"Runs", &runs_panel, &ranks_panel}, {"Metrics", &metrics_panel},
        {"Roofline", &roofline_panel}, {"Findings", &findings_panel},
    };
    return &panes[pane];
}

Panel *workspace_panel(const Workspace *workspace, Pane pane)
{
    const PanelStack *stack = &workspace->panes[pane];
    return stack->count > 0 ? stack->items[stack->count - 1] : NULL;
}

Panel *workspace_root_at(const Workspace *workspace, size_t index)
{
    if (index >= PANE_COUNT)
        return workspace->panes[PANE_PMU].count > 0 ? workspace->other_pmu_lists[index - PANE_COUNT] : NULL;
    return workspace->panes[index].count > 0 ? workspace->panes[index].items[0] : NULL;
}

Panel *workspace_root_of(const Workspace *workspace, const char *view)
{
    for (size_t i = 0; i < MOST_ROOTS; i++)
        if (workspace_root_at(workspace, i) &&
            strcmp(workspace_root_at(workspace, i)->class->view, view) == 0)
            return workspace_root_at(workspace, i);
    return NULL;
}

const char *workspace_pane_name(const Workspace *workspace, Pane pane)
{
    const Panel *root =
        workspace && workspace->panes[pane].count > 0 ? workspace->panes[pane].items[0] : NULL;
    const Table *dispatches = root ? workspace->profile->tables[SUBJECT_DISPATCHES] : NULL;
    if (root && pane == PANE_CHANNELS && (!dispatches || dispatches->families.count == 0)) return "Heatmap";
    const PanelClass *second = pane_info(pane)->second_root;
    return root && second && root->class == second ? second->title : pane_info(pane)->name;
}

static Panel *panel_for(Workspace *workspace, const PanelClass *class)
{
    return panel_new(class, shares_criteria(class->view) ? &workspace->criteria : NULL);
}

static void discard(Workspace *workspace, Panel *panel)
{
    /* Shared criteria stay undoable, through the pane's first panel. */
    size_t kept = 0;
    for (size_t i = 0; i < workspace->undo.count; i++) {
        Undo undo = workspace->undo.items[i];
        Panel *heir =
            workspace->panes[workspace->focus].count > 0 ? workspace->panes[workspace->focus].items[0] : NULL;
        if (undo.panel == panel && heir && heir->criteria == panel->criteria) {
            undo = (Undo){heir, panel_choices(heir)};
            undo.choices.criteria = workspace->undo.items[i].choices.criteria;
        }
        if (undo.panel != panel) workspace->undo.items[kept++] = undo;
    }
    workspace->undo.count = kept;
    panel_delete(panel);
}

/* Gives a panel to each pane that the snapshot has data for, and to no other. */
static void furnish(Workspace *workspace)
{
    for (Pane pane = 0; pane < PANE_COUNT; pane++) {
        PanelStack *stack = &workspace->panes[pane];
        const PaneInfo *info = pane_info(pane);
        const PanelClass *root =
            info->second_root && !view_fits(view_find(info->root->view), workspace->profile)
                ? info->second_root
                : info->root;
        const bool fits = view_fits(view_find(root->view), workspace->profile);
        while (!fits && stack->count > 0) discard(workspace, stack->items[--stack->count]);
        if (!fits || stack->count > 0) continue;
        Panel *panel = panel_for(workspace, root);
        const Table *dispatches = workspace->profile->tables[SUBJECT_DISPATCHES];
        if (pane == PANE_CHANNELS && dispatches)
            panel->own.by = panel->settled.by =
                dispatches->row_count <= FEW_DISPATCHES && dispatches->families.count > 0 ? "dispatch"
                                                                                          : "kernel";
        ARRAY_PUSH(stack, panel);
    }
}

Workspace *workspace_new(Profile *profile)
{
    Workspace *workspace = memory_zeroed(1, sizeof *workspace);
    workspace->profile = profile;
    workspace->other_pmu_lists[0] = panel_new(&events_panel, NULL);
    workspace->other_pmu_lists[1] = panel_new(&presets_panel, NULL);
    furnish(workspace);
    if (view_default(profile)->subject != SUBJECT_COUNT)
        workspace_go_to_view(workspace, view_default(profile)->name);
    return workspace;
}

void workspace_delete(Workspace *workspace)
{
    for (Pane pane = 0; pane < PANE_COUNT; pane++) {
        for (size_t i = 0; i < workspace->panes[pane].count; i++)
            panel_delete(workspace->panes[pane].items[i]);
        free(workspace->panes[pane].items);
    }
    for (size_t i = 0; i < COUNT_OF(workspace->other_pmu_lists); i++)
        panel_delete(workspace->other_pmu_lists[i]);
    profile_release(workspace->baseline);
    panel_delete(workspace->detail);
    free(workspace->undo.items);
    profile_release(workspace->profile);
    free(workspace);
}

/* Marks may be row numbers, which mean nothing in a file that was read again. */
static void forget_marks(Workspace *workspace)
{
    for (Pane pane = 0; pane < PANE_COUNT; pane++)
        for (size_t i = 0; i < workspace->panes[pane].count; i++)
            workspace->panes[pane].items[i]->marks.count = 0;
    for (size_t i = 0; i < COUNT_OF(workspace->other_pmu_lists); i++)
        workspace->other_pmu_lists[i]->marks.count = 0;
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
    furnish(workspace);
    for (Pane pane = 0; pane < PANE_COUNT; pane++)
        for (size_t i = 0; i < workspace->panes[pane].count; i++)
            if (workspace->panes[pane].items[i]->failure.kind != ERROR_CANCELLED ||
                !workspace->profile->partial)
                workspace->panes[pane].items[i]->failure.kind = ERROR_NONE;
}

static bool divides_runs(const Workspace *workspace, const Panel *panel)
{
    return panel && view_divides_runs(view_find(panel->class->view), workspace->profile);
}

void workspace_share_divisor(Workspace *workspace)
{
    const Panel *focused = workspace_panel(workspace, workspace->focus);
    if (!divides_runs(workspace, focused)) return;
    for (Pane pane = 0; pane < PANE_COUNT; pane++)
        for (size_t i = 0; i < workspace->panes[pane].count; i++) {
            Panel *panel = workspace->panes[pane].items[i];
            if (panel != focused && divides_runs(workspace, panel))
                panel->own.per = panel->settled.per = focused->own.per;
        }
}

/* A panel that opens from another goes on with its divisor and its threshold, where it has a use for them. */
static void inherit(const Workspace *workspace, Panel *panel, const Panel *origin)
{
    if (divides_runs(workspace, panel) && divides_runs(workspace, origin)) panel->own.per = origin->own.per;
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

void workspace_cycle_pmu_lists(Workspace *workspace)
{
    while (workspace_pop(workspace)) continue;
    Panel *shown = workspace->panes[PANE_PMU].items[0];
    panel_rest(shown);
    workspace->other_pmu_lists[0]->criteria->patterns = shown->criteria->patterns;
    workspace->panes[PANE_PMU].items[0] = workspace->other_pmu_lists[0];
    workspace->other_pmu_lists[0] = workspace->other_pmu_lists[1];
    workspace->other_pmu_lists[1] = shown;
}

void workspace_remember(Workspace *workspace, Panel *panel, const Query *before)
{
    const Query now = panel_choices(panel);
    if (query_equals(&now, before)) return;
    if (memcmp(&now.criteria.patterns, &before->criteria.patterns, sizeof(TextList)) != 0 ||
        memcmp(&now.criteria.conditions, &before->criteria.conditions, sizeof(TextList)) != 0)
        workspace->reach = REACH_ALL;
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
    /* A pane of kernels leaves the dispatch that another was on, for as long as it is on that one's kernel.
     */
    if (own && (key.row != NO_ROW || own != workspace->cursor.kernel))
        workspace->cursor = panel->followed = key;
    return false;
}

void workspace_update_detail(Workspace *workspace, StringPool *strings)
{
    const Panel *list = workspace_panel(workspace, workspace->focus == PANE_PMU ? PANE_PMU : PANE_KERNELS);
    const Companion wanted =
        list && list->class->companion ? list->class->companion(list, strings) : (Companion){0};
    const bool has_no_row = list && list->result && list->result->sheet.row_count == 0;
    if (workspace->detail && (workspace->detail->class != wanted.class || (has_no_row && !wanted.scope))) {
        panel_delete(workspace->detail);
        workspace->detail = NULL;
    }
    if (!wanted.scope) return;
    if (!workspace->detail)
        workspace->detail =
            wanted.class == &detail_panel ? detail_panel_new(list) : panel_new(wanted.class, NULL);
    if (wanted.columns) workspace->detail->own.columns = workspace->detail->settled.columns = wanted.columns;
    workspace->detail->is_companion = true;
    workspace->detail->scope = wanted.scope;
    workspace->detail->scope_title = wanted.title;
    workspace->detail->followed = workspace->cursor;
}

Panel *workspace_go_to_view(Workspace *workspace, const char *view)
{
    static const PanelClass *const pushed[] = {&dispatches_panel, &compare_panel, &correlate_panel,
                                               &balance_panel, &plan_panel};
    const Subject subject = view_subject(view_find(view), workspace->profile);
    workspace->focus = subject == SUBJECT_RUNS                                  ? PANE_RUNS
                       : subject == SUBJECT_GROUPS || subject == SUBJECT_EVENTS ? PANE_PMU
                                                                                : PANE_KERNELS;
    for (Pane pane = 0; pane < PANE_COUNT; pane++)
        if (workspace->panes[pane].count > 0 &&
            strcmp(workspace->panes[pane].items[0]->class->view, view) == 0)
            workspace->focus = pane;
    while (workspace_pop(workspace)) continue;
    for (size_t i = 0; i < COUNT_OF(pushed); i++)
        if (strcmp(view, pushed[i]->view) == 0) workspace_push(workspace, pushed[i], NULL, NULL);
    for (size_t i = 0; workspace->focus == PANE_PMU && i < COUNT_OF(workspace->other_pmu_lists); i++)
        if (strcmp(workspace_panel(workspace, PANE_PMU)->class->view, view) != 0)
            workspace_cycle_pmu_lists(workspace);
    return workspace_panel(workspace, workspace->focus);
}

bool workspace_start_at(Workspace *workspace, const Engine *engine, const Query *query, Error *error)
{
    Query choices = *query;
    const View *view = view_for_query(query, workspace->profile);
    if (view->subject == SUBJECT_COUNT) view = view_default(workspace->profile);
    if (!view_fits(view, workspace->profile))
        return error_input(error, workspace->profile->path, 0, "nothing for the %s view, which needs %s",
                           view->name, view_needs(view));
    choices.view = view->name;
    const char *faulty = NULL;
    if (!view_accepts(view, query, error)) return false;
    if (!view_check(engine, workspace->profile, &choices, &faulty, error))
        return faulty && error_quote(error, "in", faulty);
    Panel *panel = workspace_go_to_view(workspace, view->name);
    if (strcmp(panel->class->view, view->name) != 0)
        return error_usage(error, "no pane shows the %s view; add --format", view->name);
    choices.view = panel->own.view;
    if (!choices.by) choices.by = panel->own.by;
    if (!choices.columns) choices.columns = panel->own.columns;
    panel_choose(panel, &choices);
    return true;
}
