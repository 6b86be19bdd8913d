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

Panel *desk_panel(const Desk *desk, Pane pane)
{
    const PanelStack *stack = &desk->panes[pane];
    return stack->count > 0 ? stack->items[stack->count - 1] : NULL;
}

Panel *desk_lasting_panel(const Desk *desk, size_t index)
{
    if (index >= PANE_COUNT)
        return desk->panes[PANE_PMU].count > 0 ? desk->other_pmu_lists[index - PANE_COUNT] : NULL;
    return desk->panes[index].count > 0 ? desk->panes[index].items[0] : NULL;
}

Panel *desk_lasting_panel_of(const Desk *desk, const char *view)
{
    for (size_t i = 0; i < LASTING_PANELS; i++)
        if (desk_lasting_panel(desk, i) && strcmp(desk_lasting_panel(desk, i)->class->view, view) == 0)
            return desk_lasting_panel(desk, i);
    return NULL;
}

const char *desk_pane_name(const Desk *desk, Pane pane)
{
    const Panel *root = desk && desk->panes[pane].count > 0 ? desk->panes[pane].items[0] : NULL;
    const Table *dispatches = root ? desk->profile->tables[SUBJECT_DISPATCHES] : NULL;
    if (root && pane == PANE_CHANNELS && (!dispatches || dispatches->families.count == 0)) return "Heatmap";
    const PanelClass *second = pane_info(pane)->second_root;
    return root && second && root->class == second ? second->title : pane_info(pane)->name;
}

static Panel *panel_for(Desk *desk, const PanelClass *class)
{
    return panel_new(class, shares_criteria(class->view) ? &desk->criteria : NULL);
}

static void discard(Desk *desk, Panel *panel)
{
    /* Shared criteria stay undoable, through the pane's first panel. */
    size_t kept = 0;
    for (size_t i = 0; i < desk->undo.count; i++) {
        Undo undo = desk->undo.items[i];
        Panel *heir = desk->panes[desk->focus].count > 0 ? desk->panes[desk->focus].items[0] : NULL;
        if (undo.panel == panel && heir && heir->criteria == panel->criteria) {
            undo = (Undo){heir, panel_choices(heir)};
            undo.choices.criteria = desk->undo.items[i].choices.criteria;
        }
        if (undo.panel != panel) desk->undo.items[kept++] = undo;
    }
    desk->undo.count = kept;
    panel_delete(panel);
}

/* Gives a panel to each pane that the snapshot has data for, and to no other. */
static void furnish(Desk *desk)
{
    for (Pane pane = 0; pane < PANE_COUNT; pane++) {
        PanelStack *stack = &desk->panes[pane];
        const PaneInfo *info = pane_info(pane);
        const PanelClass *root = info->second_root && !view_fits(view_find(info->root->view), desk->profile)
                                     ? info->second_root
                                     : info->root;
        const bool fits = view_fits(view_find(root->view), desk->profile);
        while (!fits && stack->count > 0) discard(desk, stack->items[--stack->count]);
        if (!fits || stack->count > 0) continue;
        Panel *panel = panel_for(desk, root);
        const Table *dispatches = desk->profile->tables[SUBJECT_DISPATCHES];
        if (pane == PANE_CHANNELS && dispatches)
            panel->own.by = panel->settled.by =
                dispatches->row_count <= FEW_DISPATCHES && dispatches->families.count > 0 ? "dispatch"
                                                                                          : "kernel";
        ARRAY_PUSH(stack, panel);
    }
}

Desk *desk_new(Profile *profile)
{
    Desk *desk = memory_zeroed(1, sizeof *desk);
    desk->profile = profile;
    desk->other_pmu_lists[0] = panel_new(&events_panel, NULL);
    desk->other_pmu_lists[1] = panel_new(&presets_panel, NULL);
    furnish(desk);
    if (view_default(profile)->subject != SUBJECT_COUNT) desk_go_to_view(desk, view_default(profile)->name);
    return desk;
}

void desk_delete(Desk *desk)
{
    for (Pane pane = 0; pane < PANE_COUNT; pane++) {
        for (size_t i = 0; i < desk->panes[pane].count; i++) panel_delete(desk->panes[pane].items[i]);
        free(desk->panes[pane].items);
    }
    for (size_t i = 0; i < COUNT_OF(desk->other_pmu_lists); i++) panel_delete(desk->other_pmu_lists[i]);
    profile_release(desk->baseline);
    panel_delete(desk->detail);
    free(desk->undo.items);
    profile_release(desk->profile);
    free(desk);
}

/* Marks may be row numbers, which mean nothing in a file that was read again. */
static void forget_marks(Desk *desk)
{
    for (Pane pane = 0; pane < PANE_COUNT; pane++)
        for (size_t i = 0; i < desk->panes[pane].count; i++) desk->panes[pane].items[i]->marks.count = 0;
    for (size_t i = 0; i < COUNT_OF(desk->other_pmu_lists); i++) desk->other_pmu_lists[i]->marks.count = 0;
}

void desk_renew(Desk *desk, Profile *profile)
{
    if (profile->notices != desk->profile->notices) forget_marks(desk);
    profile_release(desk->profile);
    desk->profile = profile;
    if (desk->baseline) {
        desk->profile = profile_against(profile, desk->baseline, desk->baseline_kernel);
        profile_release(profile);
    }
    furnish(desk);
    for (Pane pane = 0; pane < PANE_COUNT; pane++)
        for (size_t i = 0; i < desk->panes[pane].count; i++)
            if (desk->panes[pane].items[i]->failure.kind != ERROR_CANCELLED || !desk->profile->partial)
                desk->panes[pane].items[i]->failure.kind = ERROR_NONE;
}

static bool divides_runs(const Desk *desk, const Panel *panel)
{
    return panel && view_divides_runs(view_find(panel->class->view), desk->profile);
}

void desk_share_divisor(Desk *desk)
{
    const Panel *focused = desk_panel(desk, desk->focus);
    if (!divides_runs(desk, focused)) return;
    for (Pane pane = 0; pane < PANE_COUNT; pane++)
        for (size_t i = 0; i < desk->panes[pane].count; i++) {
            Panel *panel = desk->panes[pane].items[i];
            if (panel != focused && divides_runs(desk, panel))
                panel->own.per = panel->settled.per = focused->own.per;
        }
}

/* A panel that opens from another goes on with its divisor and its threshold, where it has a use for them. */
static void inherit(const Desk *desk, Panel *panel, const Panel *origin)
{
    if (divides_runs(desk, panel) && divides_runs(desk, origin)) panel->own.per = origin->own.per;
    const Query threshold = {.threshold = origin->own.threshold};
    Error unwanted;
    if (view_accepts(view_find(panel->class->view), &threshold, &unwanted))
        panel->own.threshold = threshold.threshold;
}

void desk_push(Desk *desk, const PanelClass *class, const char *scope, const char *title)
{
    Panel *panel = panel_for(desk, class);
    panel->scope = scope;
    panel->scope_title = title;
    panel->followed = desk->cursor;
    inherit(desk, panel, desk_panel(desk, desk->focus));
    panel->settled = panel_choices(panel);
    panel_rest(desk_panel(desk, desk->focus));
    ARRAY_PUSH(&desk->panes[desk->focus], panel);
}

bool desk_pop(Desk *desk)
{
    PanelStack *stack = &desk->panes[desk->focus];
    if (stack->count <= 1) return false;
    discard(desk, stack->items[--stack->count]);
    return true;
}

void desk_cycle_pmu_lists(Desk *desk)
{
    while (desk_pop(desk)) continue;
    Panel *shown = desk->panes[PANE_PMU].items[0];
    panel_rest(shown);
    desk->other_pmu_lists[0]->criteria->patterns = shown->criteria->patterns;
    desk->panes[PANE_PMU].items[0] = desk->other_pmu_lists[0];
    desk->other_pmu_lists[0] = desk->other_pmu_lists[1];
    desk->other_pmu_lists[1] = shown;
}

void desk_remember(Desk *desk, Panel *panel, const Query *before)
{
    const Query now = panel_choices(panel);
    if (query_equals(&now, before)) return;
    if (memcmp(&now.criteria.patterns, &before->criteria.patterns, sizeof(TextList)) != 0 ||
        memcmp(&now.criteria.conditions, &before->criteria.conditions, sizeof(TextList)) != 0)
        desk->reach = REACH_ALL;
    if (desk->undo.count == MOST_UNDOS)
        memmove(desk->undo.items, desk->undo.items + 1, --desk->undo.count * sizeof(Undo));
    ARRAY_PUSH(&desk->undo, (Undo){panel, *before});
}

bool desk_link(Desk *desk, Pane pane)
{
    Panel *panel = desk_panel(desk, pane);
    if (!panel->result || !panel->class->kernel || panel_is_outdated(panel)) return false;
    if (desk->cursor.kernel &&
        (panel->followed.kernel != desk->cursor.kernel || panel->followed.row != desk->cursor.row)) {
        panel->followed = desk->cursor;
        if (panel->class->follow) panel->class->follow(panel, &desk->cursor);
        return true;
    }
    const char *own = pane == desk->focus ? panel->class->kernel(panel) : NULL;
    const DispatchKey key =
        own && panel->class->dispatch ? panel->class->dispatch(panel) : (DispatchKey){own, NO_ROW};
    /* A pane of kernels leaves the dispatch that another was on, for as long as it is on that one's kernel.
     */
    if (own && (key.row != NO_ROW || own != desk->cursor.kernel)) desk->cursor = panel->followed = key;
    return false;
}

void desk_update_detail(Desk *desk, StringPool *strings)
{
    const Panel *list = desk_panel(desk, desk->focus == PANE_PMU ? PANE_PMU : PANE_KERNELS);
    const Companion wanted =
        list && list->class->companion ? list->class->companion(list, strings) : (Companion){0};
    const bool has_no_row = list && list->result && list->result->sheet.row_count == 0;
    if (desk->detail && (desk->detail->class != wanted.class || (has_no_row && !wanted.scope))) {
        panel_delete(desk->detail);
        desk->detail = NULL;
    }
    if (!wanted.scope) return;
    if (!desk->detail)
        desk->detail = wanted.class == &detail_panel ? detail_panel_new(list) : panel_new(wanted.class, NULL);
    if (wanted.columns) desk->detail->own.columns = desk->detail->settled.columns = wanted.columns;
    desk->detail->is_companion = true;
    desk->detail->scope = wanted.scope;
    desk->detail->scope_title = wanted.title;
    desk->detail->followed = desk->cursor;
}

Panel *desk_go_to_view(Desk *desk, const char *view)
{
    static const PanelClass *const pushed[] = {&dispatches_panel, &compare_panel, &correlate_panel,
                                               &balance_panel, &plan_panel};
    const Subject subject = view_subject(view_find(view), desk->profile);
    desk->focus = subject == SUBJECT_RUNS                                  ? PANE_RUNS
                  : subject == SUBJECT_GROUPS || subject == SUBJECT_EVENTS ? PANE_PMU
                                                                           : PANE_KERNELS;
    for (Pane pane = 0; pane < PANE_COUNT; pane++)
        if (desk->panes[pane].count > 0 && strcmp(desk->panes[pane].items[0]->class->view, view) == 0)
            desk->focus = pane;
    while (desk_pop(desk)) continue;
    for (size_t i = 0; i < COUNT_OF(pushed); i++)
        if (strcmp(view, pushed[i]->view) == 0) desk_push(desk, pushed[i], NULL, NULL);
    for (size_t i = 0; desk->focus == PANE_PMU && i < COUNT_OF(desk->other_pmu_lists); i++)
        if (strcmp(desk_panel(desk, PANE_PMU)->class->view, view) != 0) desk_cycle_pmu_lists(desk);
    return desk_panel(desk, desk->focus);
}

bool desk_start_at(Desk *desk, const Engine *engine, const Query *query, Error *error)
{
    Query choices = *query;
    const View *view = view_for_query(query, desk->profile);
    if (view->subject == SUBJECT_COUNT) view = view_default(desk->profile);
    if (!view_fits(view, desk->profile))
        return error_input(error, desk->profile->path, 0, "nothing for the %s view, which needs %s",
                           view->name, view_needs(view));
    choices.view = view->name;
    const char *faulty = NULL;
    if (!view_accepts(view, query, error)) return false;
    if (!view_check(engine, desk->profile, &choices, &faulty, error))
        return faulty && error_quote(error, "in", faulty);
    Panel *panel = desk_go_to_view(desk, view->name);
    if (strcmp(panel->class->view, view->name) != 0)
        return error_usage(error, "no pane shows the %s view; add --format", view->name);
    choices.view = panel->own.view;
    if (!choices.by) choices.by = panel->own.by;
    if (!choices.columns) choices.columns = panel->own.columns;
    panel_choose(panel, &choices);
    return true;
}
