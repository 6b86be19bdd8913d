#include "plan_pane.h"

#include "choices.h"
#include "explorer_state.h"
#include "inspection.h"
#include "pane_table.h"
#include "pmu_pane.h"
#include "table_panel.h"

#include <countertop/analysis/pmu/planner.h>
#include <countertop/model/reading.h>

enum { DETAIL_ROWS = 8, MOST_REMARK_ROWS = 2 };

static bool has_groups(const Panel *panel)
{
    return panel->result && panel->result->subject == SUBJECT_GROUPS;
}

static bool has_kernels(const Panel *panel)
{
    return panel->result && profile_has_kernels(panel->result->profile);
}

static void draw_part(Canvas *rest, Ink ink, const char *lead, const char *text)
{
    if (!text) return;
    Text part = {0};
    text_printf(&part, "%s%s", lead, text);
    rect_take_top(&rest->area, draw_wrapped(*rest, ink, text_string(&part)));
    text_done(&part);
}

/* The command names the events, unless it names a group. */
static void draw_planned(const Panel *panel, Canvas canvas)
{
    Canvas rest = {canvas.grid,
                   {canvas.area.x + 2, canvas.area.y + 1, canvas.area.width - 3, canvas.area.height - 1}};
    draw_title_rule(canvas, panel_text(panel, "name") ? panel_text(panel, "name") : "Plan", false);
    if (panel->result->remark)
        draw_wrapped((Canvas){canvas.grid, rect_take_bottom(&rest.area, MOST_REMARK_ROWS)}, INK_WARNING,
                     panel->result->remark);
    if (has_groups(panel)) {
        draw_part(&rest, INK_TEXT, "", panel_text(panel, "events"));
        draw_part(&rest, INK_FAINT, "and in every run: ", panel_text(panel, PLAN_COMMON_EVENTS));
    }
    draw_part(&rest, INK_KEY, "$ ", panel_text(panel, PLAN_COMMAND));
    draw_part(&rest, INK_FAINT, "", panel->result->footnote);
}

/* The command gets the room that the runs leave. */
static void scroll(Panel *panel)
{
    Rect *area = &panel->viewport.area;
    area->height = (int)MIN((size_t)area->height, panel->result->sheet.row_count + 2);
    table_panel_scroll(panel);
}

static void describe_plan(const Panel *panel, Text *text)
{
    text_printf(text, "%s · for %s", label_plural(panel->result->sheet.row_count, "run", "runs").text,
                panel->result->query.plan);
}

static void open_run(Explorer *explorer, Panel *panel)
{
    if (has_groups(panel))
        open_events_of_group(explorer, panel);
    else
        open_record(explorer, panel);
}

static void explain_run(Explorer *explorer, Panel *panel)
{
    (has_groups(panel) ? explain_registers : open_record)(explorer, panel);
}

static bool cursor_command(const Panel *panel, Value *value)
{
    *value = panel_value(panel, PLAN_COMMAND);
    return panel->viewport.cursor < panel->result->sheet.row_count;
}

static const Hint hints[] = {{"back", "back"},
                             {"copy", "copy command"},
                             {"export", "script"},
                             {"plan", "change"},
                             {"explain", "registers", .applies = has_groups},
                             {"open", "its events", .applies = has_groups},
                             {"filter", "rule out", .applies = has_groups},
                             {"filter", "kernels", .applies = has_kernels},
                             {0}};

const PanelClass plan_panel = {
    "plan",
    "Plan",
    ON_LIST,
    PANEL_PARTIAL_SHEET | PANEL_DRAWS_UNSELECTED | PANEL_COUNTS_OWN_ROWS,
    TABLE_PANEL_CURSOR,
    .adopt = table_panel_adopt,
    .scroll = scroll,
    .draw = table_panel_draw,
    .style = {"*", .reads_all = true, .omitted = PLAN_COMMON_EVENTS " " PLAN_COMMAND},
    .hints = hints,
    .detail_rows = DETAIL_ROWS,
    .draw_detail = draw_planned,
    .describe = describe_plan,
    .open = open_run,
    .switch_rows = next_pmu_list,
    .explain = explain_run,
    .cell = cursor_command,
    .cell_name = "the run's command",
    .export_format = "script"};

bool can_plan(const Panel *panel)
{
    return panel->result && pmu_kind(panel->result->profile) != PMU_NONE;
}

/* The column that names what a plan can ask for: an event, or a preset or metric. NULL in a list
 * of groups. */
static const Column *plannable_column(const Panel *list)
{
    if (!list->result) return NULL;
    const Column *events = table_standard(list->result->sheet.table, COLUMN_EVENT);
    return events ? events : table_find(list->result->sheet.table, "metric");
}

/* These tables are small and in memory, so their marked rows are read on the drawing thread. */
static void append_marked(const Panel *list, Text *text)
{
    const Column *names = plannable_column(list);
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
    if (!panel) return;
    if (panel->own.plan) {
        text_add(text, panel->own.plan);
        return;
    }
    if (shares_criteria(panel->class->view)) return;
    const PanelStack *stack = &workspace->panes[workspace->focus];
    const PanelStack *others = &workspace->other_roots[workspace->focus];
    for (size_t i = 0; i < stack->count; i++) append_marked(stack->items[i], text);
    for (size_t i = 0; i < others->count; i++) append_marked(others->items[i], text);
    const Column *names = plannable_column(panel);
    if (text->length == 0 && names) value_append_exact(text, panel_value(panel, names->name));
}

static void list_plannable(const Explorer *explorer, const char *text, NameArray *names)
{
    (void)text;
    const Workspace *workspace = explorer_workspace(explorer);
    if (workspace && pmu_kind(workspace->profile) != PMU_NONE)
        plan_list_names(&(QueryContext){explorer->setup.engine, workspace->profile,
                                        &(Query){.criteria = workspace->criteria}},
                        &(Task){0}, names);
}

const char *plan_for_focus(const Explorer *explorer)
{
    const Workspace *workspace = explorer_workspace(explorer);
    const Panel *panel = explorer_panel(explorer);
    const PmuKind kind = workspace ? pmu_kind(workspace->profile) : PMU_NONE;
    if (kind == PMU_NONE || kind == PMU_GROUPS || (panel && panel->own.plan)) return NULL;
    const char *own = panel && panel->result && panel->class->plan ? panel->class->plan(panel) : NULL;
    return own || kind != PMU_AMD_GPU ? own : pane_info(workspace->focus)->plan;
}

/* Where nothing can be planned, any answer gets the refusal. */
static const char *known_plan(const Explorer *explorer)
{
    const Workspace *workspace = explorer_workspace(explorer);
    return workspace && pmu_kind(workspace->profile) != PMU_NONE ? plan_for_focus(explorer) : "";
}

/* A GPU's plan starts with the kernels that the workspace and the panel below it have selected. */
static void open_plan(Workspace *workspace)
{
    const Panel *origin = workspace_panel(workspace, workspace->focus);
    const bool selects = pmu_kind(workspace->profile) == PMU_AMD_GPU;
    const bool is_scoped = selects && origin && shares_criteria(origin->class->view);
    if (!origin) workspace_go_to_view(workspace, view_default(workspace->profile)->name);
    workspace_push(workspace, &plan_panel, is_scoped ? origin->scope : NULL,
                   is_scoped ? origin->scope_title : NULL);
    Panel *panel = workspace_panel(workspace, workspace->focus);
    if (!selects) return;
    panel->own.criteria = workspace->criteria;
    const Criteria *hardware = origin && !is_scoped ? origin->criteria : &(Criteria){0};
    panel->own.criteria.machine = hardware->machine;
    panel->own.criteria.constants = hardware->constants;
    panel->settled.criteria = panel->own.criteria;
}

static bool answer_plan(Explorer *explorer, const char *text, Error *error)
{
    Workspace *workspace = explorer_workspace(explorer);
    if (!workspace || pmu_kind(workspace->profile) == PMU_NONE)
        return error_usage(error, "plans are for AMD's GPUs and for CPUs");
    const char *plan = intern_answer(explorer, text);
    if (!plan) return true;
    if (!explorer_panel(explorer) || !explorer_panel(explorer)->own.plan) open_plan(workspace);
    Panel *panel = explorer_panel(explorer);
    panel->own.plan = plan;
    if (!panel->settled.plan) panel->settled.plan = plan;
    return true;
}

const Question plan_question = {"plan for",
                                "Metrics, sections, presets or events, with commas. Tab completes.",
                                .initial = initial_plan,
                                .candidates = list_plannable,
                                .answer = answer_plan,
                                .known_answer = known_plan};
