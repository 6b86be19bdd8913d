/* POWER groups and events, each beside the other and leading to it, and the presets that a plan can name. */
#include "handlers.h"
#include "panes.h"

#include <countertop/base/regex.h>
#include <countertop/formula/catalog.h>
#include <countertop/view/pmu.h>

enum { MOST_COUNTERS = 8, DETAIL_ROWS = 5 };

void act_switch_rows(Explorer *explorer, int unused)
{
    (void)unused;
    Workspace *workspace = explorer_workspace(explorer);
    if (workspace->focus == PANE_PMU)
        workspace_cycle_pmu_lists(workspace);
    else if (workspace->focus == PANE_CHANNELS)
        cycle_heatmap_rows(explorer);
    else if (workspace->focus == PANE_METRICS)
        cycle_reach(explorer);
    else
        toggle_comparison(explorer);
}

static Companion events_of_group(const Panel *panel, StringPool *strings)
{
    const Value group = panel_value(panel, standard_name(COLUMN_GROUP));
    if (group.tag != VALUE_INTEGER) return (Companion){&events_panel};
    const Label id = label_number(group, UNIT_LABEL, EVERY_DIGIT);
    return (Companion){&events_panel, strings_printf(strings, "groups ~ \"\\b%s\\b\"", id.text),
                       strings_printf(strings, "of group %s", id.text), "event,codes"};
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

static void open_companion(Explorer *explorer, Panel *panel)
{
    const Companion other = panel->class->companion(panel, explorer->setup.engine->strings);
    if (!other.scope)
        explorer_say(explorer, INK_FAINT, "That needs the columns that say which %s",
                     other.class == &events_panel ? "group this is" : "groups count an event");
    else if (other.class == &groups_panel && !panel_text(panel, standard_name(COLUMN_GROUPS)))
        explorer_say(explorer, INK_FAINT, "No group counts this event");
    else
        workspace_push(explorer_workspace(explorer), other.class, other.scope, other.title);
}

static void explain_registers(Explorer *explorer, Panel *panel)
{
    const Value group = panel_value(panel, standard_name(COLUMN_GROUP));
    if (group.tag == VALUE_INTEGER)
        open_group_detail(explorer, (size_t)group.integer);
    else
        open_record(explorer, panel);
}

/* Someone who looks for "cpi" among the groups wants those of a metric, which only a plan gives. */
static void adopt_groups(Panel *panel, const Result *previous)
{
    table_panel_adopt(panel, previous);
    const Result *result = panel->result;
    const TextList *patterns = &result->query.criteria.patterns;
    StringPool *strings = result->engine->strings;
    panel->aside = NULL;
    if (patterns->count == 0 || panel->is_companion) return;
    Task task = {0};
    NameArray names = {0};
    const Catalog *catalog = engine_catalog(result->engine, &task.error);
    Regex *regex =
        catalog ? regex_new(patterns->items[patterns->count - 1], REGEX_SMART_CASE, &task.error) : NULL;
    if (regex) plan_list_names(result->engine, result->profile, &task, &names);
    Text found = {0};
    bool matches = false;
    for (size_t i = 0; i < names.count; i++) {
        if (!catalog_find(catalog, names.items[i])) continue;
        if (!regex_match_names(regex, &names.items[i], 1, &matches, &task.error)) break;
        if (matches) text_printf(&found, "%s%s", found.length > 0 ? ", " : "", names.items[i]);
    }
    if (found.length > 0)
        panel->aside =
            strings_printf(strings, "Plan for a metric to get its groups: %s", text_string(&found));
    text_done(&found);
    free(names.items);
    regex_delete(regex);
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
    static const char *const columns[] = {"description", "groups", "counters", "codes"};
    const char *name = panel_text(panel, standard_name(COLUMN_EVENT));
    if (!name) return;
    draw_title_rule(canvas, name, false);
    int y = 1;
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        if (!table_find(panel->result->sheet.table, columns[i])) continue;
        const char *text = panel_text(panel, columns[i]);
        Pen pen = pen_at(canvas, 2, y++);
        pen_printf(&pen, INK_FAINT, "%-13s", columns[i]);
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
        draw_wrapped((Canvas){canvas.grid, below}, INK_TEXT, panel_text(panel, "events"));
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

const PanelClass groups_panel = {"groups",
                                 "Groups",
                                 ON_TABLE,
                                 .request = table_panel_request,
                                 .adopt = adopt_groups,
                                 .scroll = table_panel_scroll,
                                 .move = table_panel_move,
                                 .draw = table_panel_draw,
                                 .style = {"*", .reads_all = true},
                                 .hints = group_hints,
                                 .detail_rows = DETAIL_ROWS,
                                 .draw_detail = draw_group,
                                 .open = open_companion,
                                 .explain = explain_registers,
                                 .companion = events_of_group};

static const Hint event_hints[] = {
    {"filter", "find"},         {"open", "its groups"},
    {"mark", "mark"},           {"plan", "plan"},
    {"switch-rows", "presets"}, {"back", "back"},
    {"export", "export"},       {"sort-ascending sort-descending", "sort"},
    {"where", "where"},         {0},
};

const PanelClass events_panel = {"events",
                                 "Events",
                                 TABLE_PANEL_FUNCTIONS,
                                 .style = {"* description groups", .reads_all = true},
                                 .hints = event_hints,
                                 .detail_rows = DETAIL_ROWS,
                                 .draw_detail = draw_event,
                                 .open = open_companion,
                                 .companion = groups_of_event};

static void describe_presets(const Panel *panel, Text *text)
{
    text_printf(text, "%s to plan for", label_count(panel->result->sheet.row_count).text);
}

static const Hint preset_hints[] = {{"filter", "find"},        {"mark", "mark"},     {"plan", "plan"},
                                    {"switch-rows", "groups"}, {"export", "export"}, {0}};

const PanelClass presets_panel = {"presets",
                                  "Presets and metrics",
                                  TABLE_PANEL_FUNCTIONS,
                                  .style = {"*", .reads_all = true},
                                  .hints = preset_hints,
                                  .detail_rows = 3,
                                  .draw_detail = draw_preset,
                                  .describe = describe_presets,
                                  .open = open_record};

static const Hint plan_hints[] = {{"back", "back"},
                                  {"plan", "change"},
                                  {"explain", "registers"},
                                  {"open", "its events"},
                                  {"export", "export"},
                                  {"filter", "rule out"},
                                  {0}};

const PanelClass plan_panel = {"plan",
                               "Plan",
                               TABLE_PANEL_FUNCTIONS,
                               .style = {"*", .reads_all = true},
                               .hints = plan_hints,
                               .detail_rows = DETAIL_ROWS,
                               .draw_detail = draw_planned,
                               .describe = describe_plan,
                               .open = open_companion,
                               .explain = explain_registers,
                               .companion = events_of_group};
