#include "handlers.h"
#include "panes.h"

enum { DETAIL_ROWS = 2, ROOMY_ROWS = 32 };

/* The chart shares a tall pane with the outline, and takes the place of it in a low one. */
static bool shows_chart(const Panel *panel)
{
    return !panel->result->query.metric_pattern && panel->result->subject == SUBJECT_DISPATCHES &&
           (panel->area.height >= ROOMY_ROWS) != panel->chart_toggled;
}

static bool shows_outline(const Panel *panel)
{
    return panel->outline.count > 0 && (!shows_chart(panel) || panel->area.height >= ROOMY_ROWS);
}

static void adopt(Panel *panel, const Result *previous)
{
    outline_build(&panel->outline, panel->result, &panel->toggled_sections);
    if (!previous || previous->query.metric_pattern != panel->result->query.metric_pattern) {
        panel->viewport.cursor = 1;
        panel->viewport.top = 0;
    }
}

static void scroll(Panel *panel)
{
    rect_take_bottom(&panel->viewport.area, shows_chart(panel) ? MEMORY_CHART_ROWS + 1 : 0);
    rect_take_bottom(&panel->viewport.area, panel->viewport.area.height > 2 * DETAIL_ROWS ? DETAIL_ROWS : 0);
    keep_in_view(&panel->viewport.cursor, &panel->viewport.top, panel->outline.count,
                 (size_t)panel->viewport.area.height);
}

static void move(Panel *panel, Motion motion)
{
    move_vertically(&panel->viewport.cursor, panel->outline.count, (size_t)panel->viewport.area.height,
                    motion);
}

static void draw(const Panel *panel, Grid *grid, bool focused)
{
    Rect rest = panel->area;
    rect_take_top(&rest, 1);
    if (shows_outline(panel)) {
        draw_outline(grid, &panel->outline, &panel->viewport, focused);
        rect_take_top(&rest, panel->viewport.area.height);
        const Rect detail = rect_take_top(&rest, DETAIL_ROWS);
        const MetricRow *row = panel->outline.items[panel->viewport.cursor].row;
        if (row && row->metric->about)
            draw_wrapped((Canvas){grid, {detail.x + 1, detail.y, detail.width - 2, detail.height}}, INK_FAINT,
                         row->metric->about);
    }
    const Rect above = rect_take_top(&rest, 1);
    Pen pen = pen_at((Canvas){grid, rest}, 2, 0);
    if (panel->outline.count == 0) pen_write(&pen, INK_TEXT, "No metric has such a name or section.");
    if (!shows_chart(panel)) return;
    if (shows_outline(panel)) draw_title_rule((Canvas){grid, above}, "Memory", false);
    draw_memory_chart((Canvas){grid, rest}, panel->result->metrics);
}

static void describe(const Panel *panel, Text *text)
{
    const Result *result = panel->result;

    text_printf(text, "counts per %s",
                result->query.per ? result->query.per : subject_words(result->subject)->one);
}

static const OutlineLine *cursor_line(const Panel *panel)
{
    return shows_outline(panel) ? &panel->outline.items[panel->viewport.cursor] : NULL;
}

static void draw_own_status(const Panel *panel, Pen *pen)
{
    const OutlineLine *line = cursor_line(panel);
    if (line && line->row) draw_metric_status(pen, line->row, panel->result->selected > 1);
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
    NameArray *toggled = &panel->toggled_sections;
    const char *section = cursor_line(panel)->section;
    size_t place = 0;
    while (place < toggled->count && toggled->items[place] != section) place++;
    if (place < toggled->count)
        toggled->items[place] = toggled->items[--toggled->count];
    else
        ARRAY_PUSH(toggled, section);
    outline_build(&panel->outline, panel->result, toggled);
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
    panel->chart_toggled = choices.metric_pattern ? panel->area.height < ROOMY_ROWS : !panel->chart_toggled;
    choices.metric_pattern = NULL;
    change_choices(explorer, &choices);
}

void act_cycle_normalisation(Explorer *explorer, int unused)
{
    (void)unused;
    Query choices = panel_choices(explorer_panel(explorer));
    size_t place = 0;
    while (choices.per && strcmp(normalisation_at(place), choices.per) != 0) place++;
    choices.per = normalisation_at(place + 1);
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
    if (workspace->panes[PANE_KERNELS].count == 0) {
        explorer_say(explorer, INK_FAINT, "In the list of runs, c chooses the columns");
        return;
    }
    Panel *list = workspace->panes[PANE_KERNELS].items[0];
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

static const Hint hints[] = {
    {"switch-rows", "all/kernel/call", true},
    {"filter", "find"},
    {"explain", "formula"},
    {"memory-chart", "memory", true},
    {"per", "per"},
    {"add-column", "column"},
    {"fold", "fold"},
    {"left right", "kernel", true},
    {"export", "export"},
    {"where", "where"},
    {0},
};

const PanelClass metrics_panel = {
    "metrics",         "Metrics",         ON_METRICS,   .hints = hints,       .adopt = adopt,
    .scroll = scroll,  .move = move,      .draw = draw, .describe = describe, .draw_status = draw_own_status,
    .open = open_line, .explain = explain};
