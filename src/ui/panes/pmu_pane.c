#include "pmu_pane.h"

#include "choices.h"
#include "explorer_state.h"
#include "inspection.h"
#include "pane_table.h"
#include "table_panel.h"

#include <countertop/analysis/pmu/planner.h>
#include <countertop/base/regex.h>
#include <countertop/formula/catalog.h>
#include <countertop/model/reading.h>

enum { MOST_COUNTERS = 8, DETAIL_ROWS = 5 };

typedef struct GroupsState {
    const char *advice; /* interned: names the metrics that the filter also matches; may be NULL */
} GroupsState;

static GroupsState *state_of(const Panel *panel)
{
    return panel->state;
}

static void next_list(Explorer *explorer, Panel *panel)
{
    (void)panel;
    workspace_next_root(explorer_workspace(explorer));
}

static Companion groups_of_event(const Panel *panel, StringPool *strings)
{
    const char *event = panel_text(panel, standard_name(COLUMN_EVENT));
    if (!event || !table_standard(panel->result->sheet.table, COLUMN_GROUPS))
        return (Companion){&groups_panel};
    Text scope = {0};
    text_printf(&scope, "group ~ \"^(%s)$\"",
                panel_text(panel, standard_name(COLUMN_GROUPS))
                    ? panel_text(panel, standard_name(COLUMN_GROUPS))
                    : "");
    for (char *c = strchr(scope.bytes, '('); *c; c++)
        if (*c == ' ') *c = '|';
    const Companion groups = {&groups_panel, strings_intern(strings, text_span(&scope)),
                              strings_printf(strings, "that count %s", event), "group,name"};
    text_done(&scope);
    return groups;
}

static void open_events(Explorer *explorer, Panel *panel)
{
    StringPool *strings = explorer->setup.engine->strings;
    const Value group = panel_value(panel, standard_name(COLUMN_GROUP));
    const Label id = label_number(group, UNIT_LABEL, EVERY_DIGIT);
    if (group.tag == VALUE_INTEGER)
        workspace_push(explorer_workspace(explorer), &events_panel,
                       strings_printf(strings, "groups ~ \"\\b%s\\b\"", id.text),
                       strings_printf(strings, "of group %s", id.text));
    else
        explorer_say(explorer, INK_FAINT, "That needs the columns that say which group this is");
}

static void open_groups(Explorer *explorer, Panel *panel)
{
    const Companion groups = groups_of_event(panel, explorer->setup.engine->strings);
    if (!groups.scope)
        explorer_say(explorer, INK_FAINT, "That needs the columns that say which groups count an event");
    else if (!panel_text(panel, standard_name(COLUMN_GROUPS)))
        explorer_say(explorer, INK_FAINT, "No group counts this event");
    else
        workspace_push(explorer_workspace(explorer), groups.class, groups.scope, groups.title);
}

static void explain_registers(Explorer *explorer, Panel *panel)
{
    const Value group = panel_value(panel, standard_name(COLUMN_GROUP));
    if (group.tag == VALUE_INTEGER)
        open_group_detail(explorer, (size_t)group.integer);
    else
        open_record(explorer, panel);
}

/* A user who searches the groups for "cpi" wants the groups that a metric needs. Only a plan gives those, so
 * the status line points to it. */
static void adopt_groups(Panel *panel, const Result *previous)
{
    table_panel_adopt(panel, previous);
    const Result *result = panel->result;
    const TextList *patterns = &result->query.criteria.patterns;
    StringPool *strings = result->engine->strings;
    state_of(panel)->advice = NULL;
    if (patterns->count == 0 || panel->is_companion) return;
    Task task = {0};
    NameArray names = {0};
    const Catalog *catalog = engine_catalog(result->engine);
    Regex *regex = regex_new(patterns->items[patterns->count - 1], REGEX_SMART_CASE, &task.error);
    if (regex) plan_list_names(result->engine, result->profile, &task, &names);
    Text found = {0};
    bool matches = false;
    for (size_t i = 0; i < names.count; i++) {
        if (!catalog_find(catalog, names.items[i])) continue;
        if (!regex_match_names(regex, &names.items[i], 1, &matches, &task.error)) break;
        if (matches) text_printf(&found, "%s%s", found.length > 0 ? ", " : "", names.items[i]);
    }
    if (found.length > 0)
        state_of(panel)->advice =
            strings_printf(strings, "Plan for a metric to get its groups: %s", text_string(&found));
    text_done(&found);
    free(names.items);
    regex_delete(regex);
}

static bool draw_advice(const Panel *panel, Pen *pen)
{
    if (state_of(panel)->advice) pen_write(pen, INK_FILTER, state_of(panel)->advice);
    return false;
}

static void draw_group(const Panel *panel, Canvas canvas)
{
    const char *name = panel_text(panel, "name");
    const char *description = panel_text(panel, "description");
    if (!name) return;
    Pen pen = draw_title_rule(canvas, name, false);
    if (description) pen_printf(&pen, INK_FAINT, "%s ", description);
    const int counters = panel_text(panel, "pmc7") ? MOST_COUNTERS : MOST_COUNTERS - 2;
    const int half = MIN(canvas.area.width / 2, 44);
    for (int i = 0; i < counters; i++) {
        const char column[] = {'p', 'm', 'c', (char)('1' + i), '\0'};
        const char *event = panel_text(panel, column);
        if (!event) continue;
        pen = pen_within(canvas, 2 + i / (counters / 2) * half, 1 + i % (counters / 2), half - 2);
        pen_printf(&pen, INK_FAINT, "%s  ", column);
        pen_write(&pen, INK_TEXT, event);
    }
}

static void draw_event(const Panel *panel, Canvas canvas)
{
    const char *const columns[] = {"description", standard_name(COLUMN_GROUPS),
                                   standard_name(COLUMN_COUNTERS), "codes"};
    static const char *const labels[] = {"description", "in groups", "counted on", "codes"};
    const char *name = panel_text(panel, standard_name(COLUMN_EVENT));
    if (!name) return;
    draw_title_rule(canvas, name, false);
    int y = 1;
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (!table_find(panel->result->sheet.table, columns[i])) continue;
        const char *text = panel_text(panel, columns[i]);
        Pen pen = pen_at(canvas, 2, y++);
        pen_printf(&pen, INK_FAINT, "%-13s", labels[i]);
        pen_write(&pen, text ? INK_TEXT : INK_FAINT, text ? text : "none");
    }
}

static void draw_preset(const Panel *panel, Canvas canvas)
{
    if (!panel_text(panel, "metric")) return;
    draw_title_rule(canvas, panel_text(panel, "metric"), false);
    if (panel_text(panel, "about"))
        draw_wrapped(
            (Canvas){canvas.grid,
                     {canvas.area.x + 2, canvas.area.y + 1, canvas.area.width - 3, canvas.area.height - 1}},
            INK_TEXT, panel_text(panel, "about"));
}

static void draw_planned(const Panel *panel, Canvas canvas)
{
    const char *remark = panel->result->remark;
    Rect below = {canvas.area.x + 2, canvas.area.y + 1, canvas.area.width - 3, canvas.area.height - 1};
    draw_title_rule(canvas, panel_text(panel, "name") ? panel_text(panel, "name") : "Plan", false);
    if (remark) draw_wrapped((Canvas){canvas.grid, rect_take_bottom(&below, 2)}, INK_WARNING, remark);
    if (panel_text(panel, "events"))
        rect_take_top(&below,
                      draw_wrapped((Canvas){canvas.grid, below}, INK_TEXT, panel_text(panel, "events")));
    if (!panel_text(panel, PLAN_COMMON_EVENTS)) return;
    Text common = {0};
    text_printf(&common, "and in every run: %s", panel_text(panel, PLAN_COMMON_EVENTS));
    draw_wrapped((Canvas){canvas.grid, below}, INK_FAINT, text_string(&common));
    text_done(&common);
}

static void describe_plan(const Panel *panel, Text *text)
{
    text_printf(text, "%s · for %s", label_plural(panel->result->sheet.row_count, "run", "runs").text,
                panel->result->query.plan);
}

static const Hint group_hints[] = {
    {"filter", "find"},
    {"open", "its events"},
    {"switch-rows", "all events"},
    {"explain", "registers"},
    {"plan", "plan"},
    {"export", "export"},
    {"back", "back"},
    {"sort-ascending sort-descending", "sort"},
    {"where", "where"},
    {"maximise", "maximise"},
    {0},
};

const PanelClass groups_panel = {
    "groups",
    "Groups",
    ON_LIST,
    PANEL_PARTIAL_SHEET,
    TABLE_PANEL_CURSOR,
    .state_size = sizeof(GroupsState),
    .adopt = adopt_groups,
    .scroll = table_panel_scroll,
    .draw = table_panel_draw,
    .draw_status = draw_advice,
    .style = {"* description events", .reads_all = true, .wide_leading = "* events description"},
    .hints = group_hints,
    .detail_rows = DETAIL_ROWS,
    .draw_detail = draw_group,
    .open = open_events,
    .switch_rows = next_list,
    .explain = explain_registers};

static const Hint event_hints[] = {
    {"filter", "find"},         {"open", "its groups"},
    {"mark", "mark"},           {"plan", "plan"},
    {"switch-rows", "presets"}, {"back", "back"},
    {"export", "export"},       {"sort-ascending sort-descending", "sort"},
    {"where", "where"},         {0},
};

const PanelClass events_panel = {"events",
                                 "Events",
                                 ON_LIST,
                                 PANEL_PARTIAL_SHEET,
                                 TABLE_PANEL_FUNCTIONS,
                                 .style = {"* description groups", .reads_all = true},
                                 .hints = event_hints,
                                 .detail_rows = DETAIL_ROWS,
                                 .draw_detail = draw_event,
                                 .open = open_groups,
                                 .switch_rows = next_list,
                                 .companion = groups_of_event};

static void describe_presets(const Panel *panel, Text *text)
{
    text_printf(text, "%s to plan for", label_count(panel->result->sheet.row_count).text);
}

static const Hint preset_hints[] = {{"filter", "find"},        {"mark", "mark"},     {"plan", "plan"},
                                    {"switch-rows", "groups"}, {"export", "export"}, {0}};

const PanelClass presets_panel = {"presets",
                                  "Presets and metrics",
                                  ON_LIST,
                                  TABLE_PANEL_FUNCTIONS,
                                  .style = {"*", .reads_all = true},
                                  .hints = preset_hints,
                                  .detail_rows = 3,
                                  .draw_detail = draw_preset,
                                  .describe = describe_presets,
                                  .open = open_record,
                                  .switch_rows = next_list};

static const Hint plan_hints[] = {{"back", "back"},
                                  {"plan", "change"},
                                  {"explain", "registers"},
                                  {"open", "its events"},
                                  {"export", "export"},
                                  {"filter", "rule out"},
                                  {0}};

const PanelClass plan_panel = {"plan",
                               "Plan",
                               ON_LIST,
                               PANEL_PARTIAL_SHEET,
                               TABLE_PANEL_FUNCTIONS,
                               .style = {"*", .reads_all = true, .omitted = PLAN_COMMON_EVENTS},
                               .hints = plan_hints,
                               .detail_rows = DETAIL_ROWS,
                               .draw_detail = draw_planned,
                               .describe = describe_plan,
                               .open = open_events,
                               .switch_rows = next_list,
                               .explain = explain_registers};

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

static bool is_in_plan_pane(const Workspace *workspace)
{
    const PanelPlace place = pane_for_view(plan_panel.view, workspace->profile);
    return place.class && place.pane == workspace->focus;
}

static void initial_plan(const Explorer *explorer, Text *text)
{
    const Workspace *workspace = explorer_workspace(explorer);
    const Panel *panel = explorer_panel(explorer);
    if (panel->own.plan) {
        text_add(text, panel->own.plan);
        return;
    }
    if (!is_in_plan_pane(workspace)) return;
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
    const Profile *profile = explorer_workspace(explorer)->profile;
    if (profile->tables[SUBJECT_GROUPS]) plan_list_names(explorer->setup.engine, profile, &(Task){0}, names);
}

static bool answer_plan(Explorer *explorer, const char *text, Error *error)
{
    Workspace *workspace = explorer_workspace(explorer);
    if (!is_in_plan_pane(workspace)) return error_usage(error, "plans are made in the PMU pane");
    const char *plan = intern_answer(explorer, text);
    if (!plan) return true;
    if (!explorer_panel(explorer)->own.plan) workspace_push(workspace, &plan_panel, NULL, NULL);
    Panel *panel = explorer_panel(explorer);
    panel->own.plan = plan;
    if (!panel->settled.plan) panel->settled.plan = plan;
    return true;
}

const Question plan_question = {
    "plan for",     "Events, PAPI presets or metrics such as cpi_breakdown. Tab completes.",
    false,          initial_plan,
    list_plannable, answer_plan};
