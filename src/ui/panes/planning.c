/* Asks what to plan for, starting from the events and presets that are marked. */
#include "handlers.h"
#include "panes.h"

#include <countertop/model/reading.h>
#include <countertop/view/pmu.h>

/* Their marks are rows of tables that are small and in memory, so they are read here. */
static void append_marked(const Panel *list, Text *text)
{
    if (!list->result || (list->class != &events_panel && list->class != &presets_panel)) return;
    const Column *names =
        table_find(list->result->sheet.table, list->class == &events_panel ? "event" : "metric");
    for (size_t i = 0; names && i < list->marks.count; i++) {
        Block *name = NULL;
        const uint32_t row = (uint32_t)list->marks.items[i];
        if (!columns_gather(&(Task){0}, names, 1, &row, 1, &name)) continue;
        text_add(text, text->length > 0 ? "," : "");
        value_append_exact(text, block_get(name, 0));
        block_release(name);
    }
}

static void initial_plan(const Explorer *explorer, Text *text)
{
    const Workspace *workspace = explorer_workspace(explorer);
    const Panel *panel = explorer_panel(explorer);
    if (panel->own.plan) {
        text_add(text, panel->own.plan);
        return;
    }
    const PanelStack *stack = &workspace->panes[PANE_PMU];
    for (size_t i = 0; i < stack->count; i++) append_marked(stack->items[i], text);
    for (size_t i = 0; i < COUNT_OF(workspace->other_pmu_lists); i++)
        append_marked(workspace->other_pmu_lists[i], text);
    if (text->length == 0)
        value_append_exact(text, panel_value(panel, panel->class == &presets_panel ? "metric" : "event"));
}

static void list_plannable(const Explorer *explorer, const char *text, NameArray *names)
{
    (void)text;
    const Profile *profile = explorer_workspace(explorer)->profile;
    if (profile->tables[SUBJECT_GROUPS]) plan_list_names(explorer->setup.engine, profile, &(Task){0}, names);
}

static bool answer_plan(Explorer *explorer, const char *text, Error *error)
{
    Workspace *workspace = explorer_workspace(explorer);
    if (workspace->focus != PANE_PMU) return error_usage(error, "plans are made in the PMU pane");
    const char *plan = intern_answer(explorer, text);
    if (!plan) return true;
    if (explorer_panel(explorer)->class != &plan_panel) workspace_push(workspace, &plan_panel, NULL, NULL);
    Panel *panel = explorer_panel(explorer);
    panel->own.plan = plan;
    if (!panel->settled.plan) panel->settled.plan = plan;
    return true;
}

const Question plan_question = {
    "plan for",     "Events, PAPI presets or metrics such as cpi_breakdown. Tab completes.",
    false,          initial_plan,
    list_plannable, answer_plan};
