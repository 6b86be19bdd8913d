#include "handlers.h"
#include "panes.h"

#include <countertop/draw/heatmap.h>

static PageRequest request(const PanelClass *class, const Result *result, const Viewport *viewport)
{
    (void)class;
    return heatmap_page_request(viewport, result);
}

/* The cursor keeps its channel, or its XCD, whatever the new rows have of them. */
static void adopt(Panel *panel, const Result *previous)
{
    if (!previous) return;
    const Heatmap *before = previous->heatmap;
    const Heatmap *now = panel->result->heatmap;
    uint64_t channel = before->channels.items[MIN(panel->viewport.column, before->channels.count - 1)];
    if (before->folded != now->folded)
        channel = now->folded ? channel / CHANNELS_PER_XCD : channel * CHANNELS_PER_XCD;
    size_t place = 0;
    while (place + 1 < now->channels.count && now->channels.items[place] < channel) place++;
    panel->viewport.column = place;
}

/* The place of the channel or rank that a finding names, or else of the highest in the cursor's row. */
static size_t sought_place(const Panel *panel)
{
    const Heatmap *heatmap = panel->result->heatmap;
    for (size_t i = 0; i < heatmap->channels.count; i++)
        if (heatmap->channels.items[i] == panel->sought_channel) return i;
    const size_t bin = panel->viewport.cursor * heatmap->bins.count / panel->result->sheet.row_count;
    return spread_of(heatmap->bins.items[bin].scores, heatmap->channels.count).hottest;
}

static void scroll(Panel *panel)
{
    if (panel->is_seeking && !panel_is_outdated(panel) &&
        panel->viewport.cursor < panel->result->sheet.row_count)
        panel->viewport.column = sought_place(panel);
    heatmap_scroll(&panel->viewport, panel->result);
}

static void move(Panel *panel, Motion motion)
{
    Viewport *viewport = &panel->viewport;
    const size_t count = panel->result->sheet.row_count;
    const size_t in_view = heatmap_rows_in_view(viewport, panel->result);
    const size_t before = viewport->cursor;
    panel->is_seeking = false;
    move_in_viewport(viewport, 0, panel->result->heatmap->channels.count, motion);
    viewport->cursor = before;
    if (!viewport->overview || in_view == count) {
        move_vertically(&viewport->cursor, count, in_view, motion);
        return;
    }
    size_t line = in_view; /* the middle of twice the lines, from which any step is free */
    move_vertically(&line, 2 * in_view + 1, in_view, motion);
    if (line != in_view) heatmap_step_bins(viewport, panel->result, (long)line - (long)in_view);
}

static void draw(const Panel *panel, Grid *grid, bool focused)
{
    draw_heatmap(grid, panel->result, panel->page, &panel->viewport, focused);
}

static int rows_wanted(const Panel *panel)
{
    return heatmap_lines_wanted(&panel->viewport, panel->result) + 2;
}

static void describe(const Panel *panel, Text *text)
{
    const Query *query = &panel->result->query;
    const Heatmap *heatmap = panel->result->heatmap;
    text_printf(text, "%s%s", heatmap->is_change ? "change in " : "",
                heatmap->rows_differ ? "every counter" : heatmap->metric);
    if (!heatmap->rows_differ && panel->result->subject == SUBJECT_DISPATCHES)
        text_printf(text, " %s%s", query->by ? "by " : "in all", query->by ? query->by : "");
    if (heatmap->axis) text_printf(text, " across %ss", heatmap->axis);
    if (heatmap->rows_differ || heatmap->is_count) append_divisor(text, panel->result);
}

/* Says so where the heatmap is not of channels. */
static bool is_across(Explorer *explorer)
{
    const char *axis = explorer_panel(explorer)->result->heatmap->axis;
    if (axis) explorer_say(explorer, INK_FAINT, "That is for channels, and this heatmap is across %ss", axis);
    return axis != NULL;
}

/* The kernels of the cursor's rank, or the fields of its run. */
static void open_column(Explorer *explorer, const Panel *panel)
{
    Workspace *workspace = explorer_workspace(explorer);
    StringPool *strings = explorer->setup.engine->strings;
    const Heatmap *heatmap = panel->result->heatmap;
    const uint32_t number = heatmap->channels.items[panel->viewport.column];
    const bool of_runs = panel->result->subject == SUBJECT_RUNS;
    Text scope = {0};
    formula_append_name(&scope, heatmap->axis);
    text_add(&scope, " == ");
    formula_append_value(&scope, heatmap->run_names ? block_get(heatmap->run_names, panel->viewport.column)
                                                    : value_integer(number));
    workspace_push(workspace, of_runs ? &runs_panel : &kernels_panel,
                   strings_intern(strings, text_span(&scope)),
                   strings_printf(strings, "of %s %u", heatmap->axis, number));
    text_done(&scope);
}

/* Pushes the rows that make up the cursor's, divided by `by`. */
static void open_by(Explorer *explorer, Panel *panel, const char *by)
{
    open_members(explorer, panel, &channels_panel);
    Panel *members = explorer_panel(explorer);
    if (members == panel) return;
    members->own.by = members->settled.by = by;
    members->own.metric = panel->own.metric;
    members->own.fold_xcds = panel->own.fold_xcds;
    if (!panel->result->heatmap->is_change) members->own.scale = panel->own.scale;
    members->viewport.column = panel->viewport.column;
}

/* From a counter, it goes back to the rows with that counter as their metric. */
static void open_row(Explorer *explorer, Panel *panel)
{
    const Value counter = panel_value(panel, "counter");
    if (panel->result->heatmap->axis) {
        open_column(explorer, panel);
    } else if (heatmap_is_by(&panel->own, "dispatch")) {
        open_dispatch(explorer, sheet_row(&panel->result->sheet, panel->viewport.cursor));
    } else if (!heatmap_is_by(&panel->own, "counter")) {
        open_by(explorer, panel, "dispatch");
    } else if (counter.tag == VALUE_TEXT) {
        workspace_pop(explorer_workspace(explorer));
        Query choices = panel_choices(explorer_panel(explorer));
        Text metric = {0};
        formula_append_name(&metric, counter.text);
        choices.metric = strings_printf(explorer->setup.engine->strings, "%s[*]", text_string(&metric));
        text_done(&metric);
        if (heatmap_is_by(&choices, "counter")) choices.by = standard_name(COLUMN_KERNEL);
        change_choices(explorer, &choices);
    }
}

void act_every_counter(Explorer *explorer, int unused)
{
    Panel *panel = explorer_panel(explorer);
    if (heatmap_is_by(&panel->own, "counter"))
        act_back(explorer, unused);
    else if (!is_across(explorer) && panel->result->sheet.row_count > 0)
        open_by(explorer, panel, "counter");
}

/* Across ranks no row is a dispatch. A job that has channels goes on from one kind of column to the other. */
void cycle_heatmap_rows(Explorer *explorer)
{
    static const char *const rows[] = {"kernel", "family", "dispatch"};
    const Table *table = explorer_workspace(explorer)->profile->tables[SUBJECT_DISPATCHES];
    Query choices = panel_choices(explorer_panel(explorer));
    if (!table) {
        explorer_say(explorer, INK_FAINT, "The rows are the counters; F types a formula in their place");
        return;
    }
    const size_t count = COUNT_OF(rows) - (heatmap_axis(&choices, table) != NULL);
    size_t next = choices.by ? 1 : 0;
    while (next > 0 && next < count && !heatmap_is_by(&choices, rows[next - 1])) next++;
    if (!choices.by && table->families.count > 0 && table_standard(table, COLUMN_RANK)) {
        choices.across = choices.across ? NULL : "rank";
        choices.metric = choices.scale = NULL;
        choices.fold_xcds = false;
    }
    choices.by = next < count ? rows[next] : NULL;
    change_choices(explorer, &choices);
}

void act_cycle_metric(Explorer *explorer, int step)
{
    const Panel *panel = explorer_panel(explorer);
    Query choices = panel_choices(panel);
    if (panel->result->heatmap->axis) {
        run_action(explorer, action_named(span_of("metric")));
        return;
    }
    NameArray metrics = {0};
    view_list_names(explorer->setup.engine, explorer_workspace(explorer)->profile, &choices, true, &metrics);
    size_t place = 0;
    while (place < metrics.count && !span_is(span_of(panel->result->heatmap->metric), metrics.items[place]))
        place++;
    if (metrics.count > 0) {
        place = place == metrics.count ? 0 : (place + (step > 0 ? 1 : metrics.count - 1)) % metrics.count;
        choices.metric = explorer_intern(explorer, span_of(metrics.items[place]));
        change_choices(explorer, &choices);
    }
    free(metrics.items);
}

void act_cycle_scale(Explorer *explorer, int unused)
{
    (void)unused;
    const Panel *panel = explorer_panel(explorer);
    Query choices = panel_choices(panel);
    const Heatmap *heatmap = panel->result->heatmap;
    const ScaleKind next = (ScaleKind)((heatmap->scale.kind + 1) % SCALE_COUNT);
    /* A change needs no asking for, so rows that have none fall back by themselves. */
    choices.scale = next != SCALE_CHANGE  ? scale_name(next)
                    : heatmap->can_change ? NULL
                                          : scale_name(SCALE_MEDIAN);
    change_choices(explorer, &choices);
}

void act_fold_xcds(Explorer *explorer, int unused)
{
    (void)unused;
    const Panel *panel = explorer_panel(explorer);
    const Heatmap *heatmap = panel->result->heatmap;
    if (is_across(explorer)) return;
    if (!heatmap->folded && heatmap->channels.items[heatmap->channels.count - 1] < CHANNELS_PER_XCD) {
        explorer_say(explorer, INK_FAINT, "These channels are all in one group of 16");
        return;
    }
    Query choices = panel_choices(panel);
    choices.fold_xcds = !choices.fold_xcds;
    change_choices(explorer, &choices);
}

/* Again, it goes back to the order of time. */
void act_sort_by_imbalance(Explorer *explorer, int descending)
{
    Query choices = panel_choices(explorer_panel(explorer));
    const char *sort = descending ? "-imbalance" : "imbalance";
    choices.sort = choices.sort && strcmp(choices.sort, sort) == 0 ? NULL : sort;
    change_choices(explorer, &choices);
}

void act_overview(Explorer *explorer, int unused)
{
    (void)unused;
    Panel *panel = explorer_panel(explorer);
    panel->viewport.overview = !panel->viewport.overview;
    if (heatmap_rows_in_view(&panel->viewport, panel->result) == panel->result->sheet.row_count)
        explorer_say(explorer, INK_FAINT, "Every row is in view already");
    else if (panel->viewport.overview)
        heatmap_step_bins(&panel->viewport, panel->result, 0);
}

static void initial_metric(const Explorer *explorer, Text *text)
{
    const Panel *panel = explorer_panel(explorer);
    if (panel->result && panel->result->heatmap && panel->result->heatmap->metric)

        text_add(text, panel->result->heatmap->metric);
    else if (panel->own.metric)
        text_add(text, panel->own.metric);
}

static bool answer_metric(Explorer *explorer, const char *text, Error *error)
{
    Query choices = panel_choices(explorer_panel(explorer));
    choices.metric = intern_answer(explorer, text);
    return try_choices(explorer, &choices, error);
}

const Question metric_question = {"metric",
                                  "Such as TCC_READ[*] / TCC_REQ[*], or across ranks mean_ns. Tab completes.",
                                  false,
                                  initial_metric,
                                  list_formula_names,
                                  answer_metric};

const Question track_question = {"track",
                                 "A formula to plot under the lanes, such as duration_ns. Empty removes it.",
                                 false,
                                 initial_metric,
                                 list_formula_names,
                                 answer_metric};

static const Hint hints[] = {
    {"next-metric", "metric"},
    {"most-uneven", "uneven"},
    {"scale", "scale"},
    {"switch-rows", "rows"},
    {"counters", "counters"},
    {"overview", "overview"},
    {"fold-xcds", "XCDs"},
    {"metric", "formula"},
    {"export", "export"},
    {"filter", "filter"},
    {"explain", "explain"},
    {"open", "open"},
    {0},
};

const PanelClass channels_panel = {"channels",
                                   "Channels",
                                   ON_HEATMAP,
                                   .hints = hints,
                                   .request = request,
                                   .adopt = adopt,
                                   .scroll = scroll,
                                   .move = move,
                                   .draw = draw,
                                   .rows_wanted = rows_wanted,
                                   .describe = describe,
                                   .open = open_row,
                                   .kernel = panel_kernel,
                                   .dispatch = panel_dispatch,
                                   .follow = panel_follow};
