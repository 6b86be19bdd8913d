#include "pmu_pane.h"

#include "explorer_state.h"
#include "inspection.h"
#include "table_panel.h"

#include <countertop/analysis/pmu/planner.h>
#include <countertop/base/regex.h>
#include <countertop/formula/catalog.h>

enum { MOST_COUNTERS = 8, DETAIL_ROWS = 5 };

typedef struct GroupsState {
    const char *advice; /* interned: names the metrics that the filter also matches; may be NULL */
} GroupsState;

static GroupsState *state_of(const Panel *panel)
{
    return panel->state;
}

void next_pmu_list(Explorer *explorer, Panel *panel)
{
    (void)panel;
    workspace_next_root(explorer_workspace(explorer));
}

static bool has_groups(const Panel *panel)
{
    return panel->result && panel->result->profile->tables[SUBJECT_GROUPS];
}

static bool lacks_groups(const Panel *panel)
{
    return panel->result && !has_groups(panel);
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

void open_events_of_group(Explorer *explorer, Panel *panel)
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

static Companion companion_of_event(const Panel *panel, StringPool *strings)
{
    if (lacks_groups(panel)) return (Companion){0};
    return groups_of_event(panel, strings);
}

/* It takes over the scope, and keeps to the machine that was named for this list. */
static void push_list(Explorer *explorer, const PanelClass *class, Text *scope, const char *title)
{
    const Criteria *origin = explorer_panel(explorer)->criteria;
    workspace_push(explorer_workspace(explorer), class, explorer_intern(explorer, text_span(scope)), title);
    Panel *list = explorer_panel(explorer);
    list->own.criteria.machine = list->settled.criteria.machine = origin->machine;
    text_done(scope);
}

static void open_metrics(Explorer *explorer, Panel *panel)
{
    StringPool *strings = explorer->setup.engine->strings;
    const char *event = panel_text(panel, standard_name(COLUMN_EVENT));
    if (!event) return;
    Text scope = {0};
    text_add(&scope, "events ~ ");
    formula_append_value(&scope, value_text(strings_printf(strings, "(^| )\\Q%s\\E( |$)", event)));
    push_list(explorer, &presets_panel, &scope, strings_printf(strings, "that use %s", event));
}

static void open_preset(Explorer *explorer, Panel *panel)
{
    const char *title = panel_text(panel, "metric");
    const char *events = panel_text(panel, standard_name(COLUMN_EVENTS));
    if (!events) {
        open_record(explorer, panel);
        return;
    }
    Text pattern = {0};
    Span rest = span_of(events);
    for (Span event; span_next_word(&rest, &event);)
        text_printf(&pattern, "%s\\Q%.*s\\E", pattern.length > 0 ? "|" : "", (int)event.length, event.bytes);
    StringPool *strings = explorer->setup.engine->strings;
    Text scope = {0};
    text_add(&scope, "event ~ ");
    formula_append_value(&scope, value_text(strings_printf(strings, "^(%s)$", text_string(&pattern))));
    push_list(explorer, &events_panel, &scope, strings_printf(strings, "of %s", title ? title : "this row"));
    text_done(&pattern);
}

static void open_groups(Explorer *explorer, Panel *panel)
{
    if (lacks_groups(panel)) {
        open_metrics(explorer, panel);
        return;
    }
    const Companion groups = groups_of_event(panel, explorer->setup.engine->strings);
    if (!groups.scope)
        explorer_say(explorer, INK_FAINT, "That needs the columns that say which groups count an event");
    else if (!panel_text(panel, standard_name(COLUMN_GROUPS)))
        explorer_say(explorer, INK_FAINT, "No group counts this event");
    else
        workspace_push(explorer_workspace(explorer), groups.class, groups.scope, groups.title);
}

void explain_registers(Explorer *explorer, Panel *panel)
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
    if (regex) plan_list_names(&result->context, &task, &names);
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

/* Without groups, the description has the room. */
static void draw_listed_event(const Panel *panel, Canvas canvas)
{
    const char *const columns[] = {standard_name(COLUMN_EVENT_UNIT), standard_name(COLUMN_COUNTERS), "codes"};
    Pen pen = draw_title_rule(canvas, panel_text(panel, standard_name(COLUMN_EVENT)), false);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (panel_text(panel, columns[i]))
            pen_printf(&pen, INK_FAINT, "· %s ", panel_text(panel, columns[i]));
    if (panel_text(panel, "description"))
        draw_wrapped(
            (Canvas){canvas.grid,
                     {canvas.area.x + 2, canvas.area.y + 1, canvas.area.width - 3, canvas.area.height - 1}},
            INK_TEXT, panel_text(panel, "description"));
}

static void draw_event(const Panel *panel, Canvas canvas)
{
    const char *const columns[] = {"description", standard_name(COLUMN_GROUPS),
                                   standard_name(COLUMN_COUNTERS), "codes"};
    static const char *const labels[] = {"description", "in groups", "counted on", "codes"};
    const char *name = panel_text(panel, standard_name(COLUMN_EVENT));
    if (name && lacks_groups(panel)) draw_listed_event(panel, canvas);
    if (!name || lacks_groups(panel)) return;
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
    Rect below = {canvas.area.x + 2, canvas.area.y + 1, canvas.area.width - 3, canvas.area.height - 1};
    if (panel_text(panel, "about"))
        rect_take_top(&below, draw_wrapped((Canvas){canvas.grid, {below.x, below.y, below.width, 2}},
                                           INK_TEXT, panel_text(panel, "about")));
    if (panel_text(panel, "events"))
        draw_wrapped((Canvas){canvas.grid, below}, INK_FAINT, panel_text(panel, "events"));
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
    .open = open_events_of_group,
    .switch_rows = next_pmu_list,
    .explain = explain_registers};

static const Hint event_hints[] = {
    {"filter", "find"},
    {"open", "its groups", .applies = has_groups},
    {"open", "its metrics", .applies = lacks_groups},
    {"mark", "mark"},
    {"plan", "plan"},
    {"switch-rows", "presets", .applies = has_groups},
    {"switch-rows", "metrics", .applies = lacks_groups},
    {"back", "back"},
    {"export", "export"},
    {"sort-ascending sort-descending", "sort"},
    {"where", "where"},
    {0},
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
                                 .switch_rows = next_pmu_list,
                                 .companion = companion_of_event};

static void describe_presets(const Panel *panel, Text *text)
{
    text_printf(text, "%s to plan for", label_count(panel->result->sheet.row_count).text);
}

/* Its user starts from a question, and its counters have no descriptions. */
static bool is_gpu_list(const Profile *profile)
{
    return pmu_kind(profile) == PMU_AMD_GPU;
}

static const Hint preset_hints[] = {{"filter", "find"},
                                    {"mark", "mark"},
                                    {"plan", "plan"},
                                    {"open", "its events"},
                                    {"switch-rows", "groups", .applies = has_groups},
                                    {"switch-rows", "events", .applies = lacks_groups},
                                    {"back", "back"},
                                    {"export", "export"},
                                    {0}};

const PanelClass presets_panel = {"presets",
                                  "Presets and metrics",
                                  ON_LIST,
                                  TABLE_PANEL_FUNCTIONS,
                                  .style = {"*", .reads_all = true, .omitted = "events", .trailing = "about"},
                                  .hints = preset_hints,
                                  .detail_rows = DETAIL_ROWS,
                                  .draw_detail = draw_preset,
                                  .describe = describe_presets,
                                  .leads = is_gpu_list,
                                  .open = open_preset,
                                  .switch_rows = next_pmu_list};
