#include "metrics_pane.h"

#include "choices.h"
#include "explorer_state.h"
#include "inspection.h"
#include "kernels_pane.h"
#include "plan_pane.h"
#include "table_panel.h"

#include <countertop/draw/memory_chart.h>
#include <countertop/draw/metrics.h>
#include <countertop/formula/compile.h>
#include <countertop/view/metric_summary.h>

enum { DETAIL_ROWS = 2, ROOMY_ROWS = 32 };

typedef struct MetricsState {
    Outline outline;
    NameArray toggled_sections; /* those that the user has opened or closed */
    Text limit;                 /* the sentence above the outline; may be empty */
    const char *sought;         /* a metric for the cursor to go to, once the result is there; may be NULL */
    bool seeks;
    bool has_chart;
    bool chart_toggled;
} MetricsState;

static MetricsState *state_of(const Panel *panel)
{
    return panel->state;
}

static void done(Panel *panel)
{
    free(state_of(panel)->outline.items);
    free(state_of(panel)->toggled_sections.items);
    text_done(&state_of(panel)->limit);
}

static void append_dispatch_test(const DispatchKey *key, Text *scope, Text *title)
{
    if (key->row == NO_ROW || (key->id.tag == VALUE_MISSING && key->start.tag == VALUE_MISSING)) {
        text_add(scope, " && occurrence == 1");
        text_add(title, "of the first call of");
        return;
    }
    if (key->id.tag != VALUE_MISSING) append_test(scope, standard_name(COLUMN_DISPATCH), key->id);
    if (key->start.tag != VALUE_MISSING) append_test(scope, standard_name(COLUMN_START), key->start);
    text_add(title, key->id.tag == VALUE_MISSING ? "of one call" : "of dispatch ");
    value_append_exact(title, key->id);
    text_add(title, " of");
}

static void rescope(Panel *panel, const DispatchKey *cursor, CursorLevel level, StringPool *strings)
{
    Text scope = {0};
    Text title = {0};
    if (level != CURSOR_ON_ALL && cursor->kernel) {
        append_test(&scope, standard_name(COLUMN_KERNEL), value_text(cursor->kernel));
        if (level == CURSOR_ON_DISPATCH)
            append_dispatch_test(cursor, &scope, &title);
        else
            text_add(&title, "of");
    }
    if (scope.length > 0)
        text_printf(&title, " %s",
                    panel->result ? abbreviation_of(result_metrics(panel->result)->names, cursor->kernel)
                                  : "…");
    panel->scope = scope.length > 0 ? strings_intern(strings, text_span(&scope)) : NULL;
    panel->scope_title = scope.length > 0 ? strings_intern(strings, text_span(&title)) : NULL;
    panel->followed = *cursor;
    text_done(&scope);
    text_done(&title);
}

/* The kernels in the order of the kernel list. If that list has none, it says so and returns NULL. */
static const Block *listed_kernels(Explorer *explorer)
{
    const Panel *root = workspace_root(explorer_workspace(explorer), KERNEL_PANE);
    const Result *list = root ? root->result : NULL;
    if (list && list->kernels && list->kernels->rows > 0) return list->kernels;
    explorer_say(explorer, INK_FAINT, "Choose a kernel in the kernel list first");
    return NULL;
}

static void cycle_cursor_level(Explorer *explorer, Panel *panel)
{
    (void)panel;
    Workspace *workspace = explorer_workspace(explorer);
    if (workspace->cursor.kernel || listed_kernels(explorer))
        workspace->cursor_level = (CursorLevel)((workspace->cursor_level + 1) % CURSOR_LEVEL_COUNT);
}

static void step_kernel(Explorer *explorer, bool forward)
{
    Workspace *workspace = explorer_workspace(explorer);
    const Block *kernels = listed_kernels(explorer);
    if (!kernels) return;
    size_t place = 0;
    while (place < kernels->rows && kernels->cells[place].text != workspace->cursor.kernel) place++;
    if (place == kernels->rows)
        place = 0;
    else if (workspace->cursor_level != CURSOR_ON_ALL)
        move_vertically(&place, kernels->rows, 1, forward ? MOVE_DOWN : MOVE_UP);
    workspace->cursor = (DispatchKey){kernels->cells[place].text, NO_ROW};
    workspace->cursor_level = CURSOR_ON_KERNEL;
}

static bool navigate(Explorer *explorer, Motion motion)
{
    const bool is_sideways = motion == MOVE_LEFT || motion == MOVE_RIGHT;
    if (is_sideways) step_kernel(explorer, motion == MOVE_RIGHT);
    return is_sideways;
}

static void show_finding(Panel *panel, const FindingTarget *target, Query *choices)
{
    choices->metric_pattern = NULL;
    state_of(panel)->sought = target->column;
    state_of(panel)->seeks = true;
    if (panel->area.height < ROOMY_ROWS) state_of(panel)->chart_toggled = false;
}

/* A tall pane shows the chart under the outline. A low pane has room for only one of them, and starts with
 * the outline. */
static bool shows_chart(const Panel *panel)
{
    return !panel->result->query.metric_pattern && state_of(panel)->has_chart &&
           (panel->area.height >= ROOMY_ROWS) != state_of(panel)->chart_toggled;
}

static bool shows_outline(const Panel *panel)
{
    return state_of(panel)->outline.count > 0 && (!shows_chart(panel) || panel->area.height >= ROOMY_ROWS);
}

/* NULL on a heading. */
static const MetricRow *cursor_metric(const Panel *panel)
{
    const Outline *outline = &state_of(panel)->outline;
    return panel->viewport.cursor < outline->count ? outline->items[panel->viewport.cursor].row : NULL;
}

/* Goes to the metric's line in a section, or with NULL to its first. False if it has none. */
static bool go_to_metric(Panel *panel, const Metric *metric, const char *section)
{
    const Outline *outline = &state_of(panel)->outline;
    for (size_t i = 0; i < outline->count; i++) {
        const OutlineLine *line = &outline->items[i];
        if (!line->row || line->row->metric != metric || (section && line->section != section)) continue;
        panel->viewport.cursor = i;
        return true;
    }
    return false;
}

static void toggle_section(Panel *panel, const char *section)
{
    NameArray *toggled = &state_of(panel)->toggled_sections;
    size_t place = 0;
    while (place < toggled->count && toggled->items[place] != section) place++;
    if (place < toggled->count)
        toggled->items[place] = toggled->items[--toggled->count];
    else
        ARRAY_PUSH(toggled, section);
    outline_build(&state_of(panel)->outline, panel->result, toggled);
}

/* A finding's metric is shown among its neighbours, which explain it. Without one, the summary is shown. */
static void seek_metric(Panel *panel)
{
    MetricsState *state = state_of(panel);
    const MetricRow *row = state->sought ? metrics_find(result_metrics(panel->result), state->sought) : NULL;
    state->seeks = false;
    panel->viewport.cursor = 1;
    panel->viewport.top = 0;
    if (!row || !row->section || go_to_metric(panel, row->metric, NULL)) return;
    toggle_section(panel, row->section);
    if (!go_to_metric(panel, row->metric, NULL)) return;
    for (panel->viewport.top = panel->viewport.cursor; state->outline.items[panel->viewport.top].row;)
        panel->viewport.top--;
}

static int limit_rows(const Panel *panel)
{
    return state_of(panel)->limit.length > 0 && shows_outline(panel) && panel->area.height > 4 * DETAIL_ROWS;
}

static void adopt(Panel *panel, const Result *previous)
{
    MetricsState *state = state_of(panel);
    const MetricRow *before = previous ? cursor_metric(panel) : NULL;
    const char *section = before ? state->outline.items[panel->viewport.cursor].section : NULL;
    const Metric *metric = before && panel->viewport.cursor > 1 ? before->metric : NULL;
    outline_build(&state->outline, panel->result, &state->toggled_sections);
    state->has_chart = memory_chart_has_values(result_metrics(panel->result));
    text_clear(&state->limit);
    if (!panel->result->query.metric_pattern)
        metrics_describe_limit(result_metrics(panel->result), &state->limit);
    /* The summary's order depends on the kernel. The cursor keeps to its metric, unless it is on the first.
     */
    if (metric) go_to_metric(panel, metric, section);
    if (!previous || previous->query.metric_pattern != panel->result->query.metric_pattern) {
        panel->viewport.cursor = 1;
        panel->viewport.top = 0;
    }
}

static void scroll(Panel *panel)
{
    if (state_of(panel)->seeks && !panel_is_outdated(panel)) seek_metric(panel);
    rect_take_top(&panel->viewport.area, limit_rows(panel));
    rect_take_bottom(&panel->viewport.area, shows_chart(panel) ? MEMORY_CHART_ROWS + 1 : 0);
    rect_take_bottom(&panel->viewport.area, panel->viewport.area.height > 2 * DETAIL_ROWS ? DETAIL_ROWS : 0);
    keep_in_view(&panel->viewport.cursor, &panel->viewport.top, state_of(panel)->outline.count,
                 (size_t)panel->viewport.area.height);
}

static void move(Panel *panel, Motion motion)
{
    move_vertically(&panel->viewport.cursor, state_of(panel)->outline.count,
                    (size_t)panel->viewport.area.height, motion);
}

static void draw(const Panel *panel, Grid *grid, bool focused)
{
    Rect rest = panel->area;
    rect_take_top(&rest, 1);
    Pen limit = pen_at((Canvas){grid, rect_take_top(&rest, limit_rows(panel))}, 1, 0);
    pen_span(&limit, INK_HEADING, text_span(&state_of(panel)->limit));
    if (shows_outline(panel)) {
        draw_outline(grid, &state_of(panel)->outline, &panel->viewport, focused);
        rect_take_top(&rest, panel->viewport.area.height);
        const Rect detail = rect_take_top(&rest, DETAIL_ROWS);
        const MetricRow *row = state_of(panel)->outline.items[panel->viewport.cursor].row;
        if (row && row->metric->about)
            draw_wrapped((Canvas){grid, {detail.x + 1, detail.y, detail.width - 2, detail.height}}, INK_FAINT,
                         row->metric->about);
    }
    const Rect above = rect_take_top(&rest, 1);
    Pen pen = pen_at((Canvas){grid, rest}, 2, 0);
    if (state_of(panel)->outline.count == 0)
        pen_write(&pen, INK_TEXT, "No metric has such a name or section.");
    if (!shows_chart(panel)) return;
    if (shows_outline(panel)) draw_title_rule((Canvas){grid, above}, "Memory", false);
    draw_memory_chart((Canvas){grid, rest}, result_metrics(panel->result));
}

static void describe(const Panel *panel, Text *text)
{
    const Result *result = panel->result;

    text_printf(text, "counts per %s",
                result->query.per ? result->query.per : subject_words(result->subject)->one);
}

static const OutlineLine *cursor_line(const Panel *panel)
{
    return shows_outline(panel) ? &state_of(panel)->outline.items[panel->viewport.cursor] : NULL;
}

static void click(Panel *panel, int x, int y)
{
    (void)x;
    const size_t line = panel->viewport.top + (size_t)y;
    if (line < state_of(panel)->outline.count) panel->viewport.cursor = line;
}

static bool cursor_cell(const Panel *panel, Value *value)
{
    const MetricRow *row = cursor_metric(panel);
    if (row) *value = row->figures[FIGURE_VALUE];
    return row != NULL;
}

static RowKey cursor_key(const Panel *panel)
{
    return (RowKey){"metric", cursor_metric(panel) ? cursor_metric(panel)->metric->name : ""};
}

static const char *plan_for_line(const Panel *panel)
{
    const OutlineLine *line = cursor_line(panel);
    if (line && line->row)
        return line->row->availability == METRIC_LACKS_COUNTER || !line->row->metric->section
                   ? line->row->metric->name
                   : line->row->metric->section;
    for (size_t i = 0; line && i < state_of(panel)->outline.count; i++) {
        const MetricRow *row = state_of(panel)->outline.items[i].row;
        if (row && row->section == line->section) return line->section;
    }
    return line && line->folded ? line->section : NULL;
}

static bool lacks_value(const Panel *panel)
{
    const OutlineLine *line = can_plan(panel) ? cursor_line(panel) : NULL;
    return line &&
           (line->row ? line->row->availability == METRIC_LACKS_COUNTER : line->with_values < line->count);
}

static bool draw_own_status(const Panel *panel, Pen *pen)
{
    const OutlineLine *line = cursor_line(panel);
    if (line && line->row) draw_metric_status(pen, line->row, panel->result->selected > 1);
    return true;
}

static void explain(Explorer *explorer, Panel *panel)
{
    const OutlineLine *line = cursor_line(panel);
    if (line && line->row) open_metric(explorer, line->row);
}

void act_fold(Explorer *explorer, int unused)
{
    (void)unused;
    Panel *panel = explorer_panel(explorer);
    if (!cursor_line(panel) || panel->own.metric_pattern) return;
    while (cursor_line(panel)->row) panel->viewport.cursor--;
    toggle_section(panel, cursor_line(panel)->section);
    if (!cursor_line(panel)->folded) panel->viewport.top = panel->viewport.cursor;
}

static void open_line(Explorer *explorer, Panel *panel)
{
    if (cursor_line(panel) && !cursor_line(panel)->row)
        act_fold(explorer, 0);
    else
        explain(explorer, panel);
}

void act_toggle_chart(Explorer *explorer, int unused)
{
    (void)unused;
    Panel *panel = explorer_panel(explorer);
    Query choices = panel_choices(panel);
    if (panel->result && !choices.metric_pattern && !state_of(panel)->has_chart) {
        explorer_say(explorer, INK_FAINT, "The chart needs counters of an AMD GPU's caches or memory");
        return;
    }
    state_of(panel)->chart_toggled =
        choices.metric_pattern ? panel->area.height < ROOMY_ROWS : !state_of(panel)->chart_toggled;
    choices.metric_pattern = NULL;
    change_choices(explorer, &choices);
}

void act_cycle_normalisation(Explorer *explorer, int unused)
{
    (void)unused;
    const Panel *panel = explorer_panel(explorer);
    Query choices = panel_choices(panel);
    size_t place = 0;
    while (choices.per && strcmp(normalisation_at(place), choices.per) != 0) place++;
    do choices.per = normalisation_at(++place);
    while (choices.per && panel->result &&
           !names_have(&result_metrics(panel->result)->divisors,
                       explorer_intern(explorer, span_of(choices.per))));
    change_choices(explorer, &choices);
}

static void append_kernel_columns(const Query *choices, Text *names)
{
    if (choices->columns) {
        text_add(names, choices->columns);
        return;
    }
    text_printf(names, "%s,calls,total_ns,mean_ns,median_ns,min_ns,max_ns,stddev_ns,percent",
                choices->by ? choices->by : standard_name(COLUMN_KERNEL));
    for (size_t i = 0; i < choices->criteria.derived.count; i++) {
        const char *definition = choices->criteria.derived.items[i];
        text_printf(names, ",%.*s", (int)strcspn(definition, " ="), definition);
    }
}

void act_add_metric_column(Explorer *explorer, int unused)
{
    (void)unused;
    const OutlineLine *line = cursor_line(explorer_panel(explorer));
    if (!line || !line->row) return;
    const char *name = line->row->metric->name;
    if (line->row->availability != METRIC_READY) {
        explorer_say(explorer, INK_WARNING, "%s %s", name, line->row->note);
        return;
    }
    Workspace *workspace = explorer_workspace(explorer);
    Panel *list = workspace_root_of(workspace, kernels_panel.view);
    if (!list) {
        explorer_say(explorer, INK_FAINT, "In the list of runs, c chooses the columns");
        return;
    }

    const Query before = panel_choices(list);
    Text names = {0};
    append_kernel_columns(&before, &names);
    text_printf(&names, ",%s", name);
    if (workspace->baseline)
        text_printf(&names, ",%s@change%s", name, before.columns ? "" : ",change_percent,verdict");
    list->own.columns = explorer_intern(explorer, text_span(&names));
    list->column_name = name;
    text_done(&names);
    workspace_remember(workspace, list, &before);
    explorer_say(explorer, INK_SUCCESS, "%s is now a column of the kernel list", name);
}

static bool offers_chart(const Panel *panel)
{
    return state_of(panel)->has_chart;
}

static const Hint hints[] = {
    {"plan", "how to collect", .applies = lacks_value},
    {"switch-rows", "all/kernel/call", true},
    {"filter", "find"},
    {"explain", "formula"},
    {"memory-chart", "memory", .applies = offers_chart},
    {"per", "per"},
    {"add-column", "column"},
    {"fold", "fold"},
    {"left right", "kernel", true},
    {"export", "export"},
    {"where", "where"},
    {0},
};

const PanelClass metrics_panel = {"metrics",
                                  "Metrics",
                                  ON_METRICS,
                                  PANEL_FILTERS_METRICS,
                                  .hints = hints,
                                  .state_size = sizeof(MetricsState),
                                  .done = done,
                                  .rescope = rescope,
                                  .adopt = adopt,
                                  .scroll = scroll,
                                  .draw = draw,
                                  .draw_status = draw_own_status,
                                  .describe = describe,
                                  .move = move,
                                  .navigate = navigate,
                                  .open = open_line,
                                  .explain = explain,
                                  .switch_rows = cycle_cursor_level,
                                  .click = click,
                                  .cell = cursor_cell,
                                  .row_key = cursor_key,
                                  .plan = plan_for_line,
                                  .show_finding = show_finding};
