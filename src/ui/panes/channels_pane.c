#include "channels_pane.h"

#include "choices.h"
#include "explorer_state.h"
#include "inspection.h"
#include "kernels_pane.h"
#include "navigation.h"
#include "runs_pane.h"
#include "table_panel.h"

#include <countertop/draw/heatmap.h>

typedef struct ChannelsState {
    bool is_seeking;         /* the cursor stays on a finding's cell until the user moves it */
    uint32_t sought_channel; /* or rank; NO_INDEX for the highest cell of the row */
} ChannelsState;

static ChannelsState *state_of(const Panel *panel)
{
    return panel->state;
}

static bool has_channels(const Profile *profile)
{
    return profile->tables[SUBJECT_DISPATCHES] && profile->tables[SUBJECT_DISPATCHES]->channel_sets.count > 0;
}

static const char *default_by(const Profile *profile)
{
    enum { FEW_DISPATCHES = 16 };
    const Table *dispatches = profile->tables[SUBJECT_DISPATCHES];
    if (!dispatches) return NULL;
    return standard_name(dispatches->row_count <= FEW_DISPATCHES && has_channels(profile) ? COLUMN_DISPATCH
                                                                                          : COLUMN_KERNEL);
}

/* Kernels can be matched with the baseline's, but single dispatches cannot. */
static void baseline_set(Panel *panel)
{
    if (heatmap_is_by(&panel->own, standard_name(COLUMN_DISPATCH)))
        panel->own.by = standard_name(COLUMN_KERNEL);
}

static void show_finding(Panel *panel, const FindingTarget *target, Query *choices)
{
    choices->by = standard_name(COLUMN_KERNEL);
    choices->metric = target->metric;
    choices->across = target->across;
    choices->fold_xcds = false;
    const Value place =
        target->channel.tag == VALUE_INTEGER && !target->across ? target->channel : target->rank;
    *state_of(panel) = (ChannelsState){true, place.tag == VALUE_INTEGER ? (uint32_t)place.integer : NO_INDEX};
}

static PageRequest request(const PanelClass *class, const Result *result, const Viewport *viewport)
{
    (void)class;
    return heatmap_page_request(viewport, result);
}

/* The cursor stays on its channel or XCD, or goes to the next one that the new result has. */
static void adopt(Panel *panel, const Result *previous)
{
    if (!previous) return;
    const Heatmap *before = result_heatmap(previous);
    const Heatmap *now = result_heatmap(panel->result);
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
    const Heatmap *heatmap = result_heatmap(panel->result);
    for (size_t i = 0; i < heatmap->channels.count; i++)
        if (heatmap->channels.items[i] == state_of(panel)->sought_channel) return i;
    const size_t bin = panel->viewport.cursor * heatmap->bins.count / panel->result->sheet.row_count;
    return spread_of(heatmap->bins.items[bin].scores, heatmap->channels.count).hottest;
}

static void scroll(Panel *panel)
{
    if (state_of(panel)->is_seeking && !panel_is_outdated(panel) &&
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
    state_of(panel)->is_seeking = false;
    move_in_viewport(viewport, 0, result_heatmap(panel->result)->channels.count, motion);
    viewport->cursor = before;
    if (!viewport->overview || in_view == count) {
        move_vertically(&viewport->cursor, count, in_view, motion);
        return;
    }
    size_t line = in_view; /* starts in the middle of twice the lines, so that no step meets an end */
    move_vertically(&line, 2 * in_view + 1, in_view, motion);
    if (line != in_view) heatmap_step_bins(viewport, panel->result, (long)line - (long)in_view);
}

static void click(Panel *panel, int x, int y)
{
    heatmap_point(&panel->viewport, panel->result, x, y);
}

static size_t cursor_column(const Panel *panel)
{
    return result_heatmap(panel->result)->first_column + panel->viewport.column;
}

static void draw(const Panel *panel, Grid *grid, bool focused)
{
    draw_heatmap(grid, panel->result, panel->page, &panel->viewport, focused);
}

static int rows_wanted(const Panel *panel)
{
    return heatmap_lines_wanted(&panel->viewport, panel->result) + 2;
}

static const char *tab(const Profile *profile)
{
    return has_channels(profile) ? NULL : "Heatmap";
}

static const char *retitle(const Panel *panel)
{
    return result_heatmap(panel->result)->axis ? "Heatmap" : NULL;
}

/* Gives the reason to doubt the cursor's cell, or else a sentence on the other doubtful cells, or else the
 * result's remark. */
static bool draw_own_status(const Panel *panel, Pen *pen)
{
    const Heatmap *heatmap = result_heatmap(panel->result);
    const Viewport *viewport = &panel->viewport;
    if (heatmap->doubt && viewport->cursor < panel->result->sheet.row_count) {
        const char *own =
            page_doubt(panel->page, viewport->cursor,
                       heatmap->first_column + MIN(viewport->column, heatmap->channels.count - 1));
        pen_printf(pen, INK_WARNING, DOUBT_MARK " %s", own ? own : heatmap->doubt);
        return true;
    }
    if (panel->result->remark) pen_write(pen, INK_WARNING, panel->result->remark);
    return panel->result->remark != NULL;
}

static void describe(const Panel *panel, Text *text)
{
    const Query *query = &panel->result->query;
    const Heatmap *heatmap = result_heatmap(panel->result);
    text_printf(text, "%s%s", heatmap->is_change ? "change in " : "",
                heatmap->rows_differ ? "every counter" : heatmap->metric);
    if (!heatmap->rows_differ && panel->result->subject == SUBJECT_DISPATCHES)
        text_printf(text, " %s%s", query->by ? "by " : "in all", query->by ? query->by : "");
    if (heatmap->axis) text_printf(text, " across %ss", heatmap->axis);
    if (heatmap->rows_differ || heatmap->is_count) panel_describe_divisor(panel, text);
}

static bool lists_dispatches(const Result *result)
{
    return result->subject == SUBJECT_DISPATCHES &&
           heatmap_is_by(&result->query, standard_name(COLUMN_DISPATCH));
}

static DispatchKey cursor_dispatch(const Panel *panel)
{
    return lists_dispatches(panel->result) ? panel_dispatch(panel)
                                           : (DispatchKey){panel_kernel(panel), NO_ROW};
}

static void follow(Panel *panel, const DispatchKey *key)
{
    if (lists_dispatches(panel->result))
        panel_follow_dispatch(panel, key);
    else
        panel_follow_kernel(panel, key);
}

/* Whether the heatmap's columns are ranks or runs. If so, it tells the user that the action
 * needs channels. */
static bool is_across(Explorer *explorer)
{
    const char *axis = result_heatmap(explorer_panel(explorer)->result)->axis;
    if (axis) explorer_say(explorer, INK_FAINT, "That is for channels, and this heatmap is across %ss", axis);
    return axis != NULL;
}

/* Pushes the kernels of the cursor's rank, or the fields of the cursor's run. */
static void open_column(Explorer *explorer, const Panel *panel)
{
    Workspace *workspace = explorer_workspace(explorer);
    StringPool *strings = explorer->setup.engine->strings;
    const Heatmap *heatmap = result_heatmap(panel->result);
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

/* Pushes a heatmap of what makes up the cursor's row, grouped by `by`. */
static void open_by(Explorer *explorer, Panel *panel, const char *by)
{
    open_members(explorer, panel, &channels_panel);
    Panel *members = explorer_panel(explorer);
    if (members == panel) return;
    members->own.by = members->settled.by = by;
    members->own.metric = panel->own.metric;
    members->own.fold_xcds = panel->own.fold_xcds;
    if (!result_heatmap(panel->result)->is_change) members->own.scale = panel->own.scale;
    members->viewport.column = panel->viewport.column;
}

/* On a counter's row, this goes back to the previous heatmap and makes that counter its metric. */
static void open_row(Explorer *explorer, Panel *panel)
{
    const Value counter = panel_value(panel, "counter");
    if (result_heatmap(panel->result)->axis) {
        open_column(explorer, panel);
    } else if (heatmap_is_by(&panel->own, standard_name(COLUMN_DISPATCH))) {
        open_dispatch(explorer, sheet_row(&panel->result->sheet, panel->viewport.cursor));
    } else if (!heatmap_is_by(&panel->own, "counter")) {
        open_by(explorer, panel, standard_name(COLUMN_DISPATCH));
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

/* The rows go from kernels to families, to dispatches and to one row for all. A heatmap across ranks skips
 * the dispatches. After the last step, a job with channels switches its columns between channels
 * and ranks. */
static void switch_rows(Explorer *explorer, Panel *panel)
{
    const char *const rows[] = {standard_name(COLUMN_KERNEL), standard_name(COLUMN_FAMILY),
                                standard_name(COLUMN_DISPATCH)};
    const Table *table = explorer_workspace(explorer)->profile->tables[SUBJECT_DISPATCHES];
    Query choices = panel_choices(panel);
    if (!table) {
        explorer_say(explorer, INK_FAINT, "The rows are the counters; F types a formula in their place");
        return;
    }
    const size_t count = COUNT_OF(rows) - (heatmap_axis(&choices, table) != NULL);
    size_t next = choices.by ? 1 : 0;
    while (next > 0 && next < count && !heatmap_is_by(&choices, rows[next - 1])) next++;
    if (!choices.by && table->channel_sets.count > 0 && table_standard(table, COLUMN_RANK)) {
        choices.across = choices.across ? NULL : standard_name(COLUMN_RANK);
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
    if (result_heatmap(panel->result)->axis) {
        prompt_open(explorer, &metric_question);
        return;
    }
    NameArray metrics = {0};
    view_list_names(explorer->setup.engine, explorer_workspace(explorer)->profile, &choices, true, &metrics);
    size_t place = 0;
    while (place < metrics.count &&
           !span_is(span_of(result_heatmap(panel->result)->metric), metrics.items[place]))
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
    const Heatmap *heatmap = result_heatmap(panel->result);
    const ScaleKind next = (ScaleKind)((heatmap->scale.kind + 1) % SCALE_COUNT);
    /* The scale of changes is the default where there is a baseline. It is not named, so that rows without a
     * change fall back to another scale. */
    choices.scale = next != SCALE_CHANGE  ? scale_name(next)
                    : heatmap->can_change ? NULL
                                          : scale_name(SCALE_MEDIAN);
    change_choices(explorer, &choices);
}

void act_fold_xcds(Explorer *explorer, int unused)
{
    (void)unused;
    const Panel *panel = explorer_panel(explorer);
    const Heatmap *heatmap = result_heatmap(panel->result);
    if (is_across(explorer)) return;
    if (!heatmap->folded && heatmap->channels.items[heatmap->channels.count - 1] < CHANNELS_PER_XCD) {
        explorer_say(explorer, INK_FAINT, "These channels are all in one group of 16");
        return;
    }
    Query choices = panel_choices(panel);
    choices.fold_xcds = !choices.fold_xcds;
    change_choices(explorer, &choices);
}

/* A second press goes back to the order of time. */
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
    if (panel->result && result_heatmap(panel->result)->metric)
        text_add(text, result_heatmap(panel->result)->metric);
    else if (panel->own.metric)
        text_add(text, panel->own.metric);
}

const Question metric_question = {"metric",
                                  "Such as TCC_READ[*] / TCC_REQ[*], or across ranks mean_ns. Tab completes.",
                                  false,
                                  initial_metric,
                                  list_formula_names,
                                  answer_metric};

static bool is_of_channels(const Panel *panel)
{
    return !panel->result || !result_heatmap(panel->result)->axis;
}

static bool has_xcds(const Panel *panel)
{
    return panel->result && result_heatmap(panel->result)->has_xcds;
}

static bool has_more_rows(const Panel *panel)
{
    return panel->result &&
           heatmap_rows_in_view(&panel->viewport, panel->result) < panel->result->sheet.row_count;
}

static const Hint hints[] = {
    {"next-metric", "metric", .applies = is_of_channels},
    {"most-uneven", "uneven"},
    {"scale", "scale"},
    {"switch-rows", "rows", true},
    {"counters", "counters", .applies = is_of_channels},
    {"overview", "overview", .applies = has_more_rows},
    {"fold-xcds", "XCDs", .applies = has_xcds},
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
                                   .state_size = sizeof(ChannelsState),
                                   .default_by = default_by,
                                   .baseline_set = baseline_set,
                                   .request = request,
                                   .adopt = adopt,
                                   .scroll = scroll,
                                   .move = move,
                                   .draw = draw,
                                   .rows_wanted = rows_wanted,
                                   .describe = describe,
                                   .draw_status = draw_own_status,
                                   .retitle = retitle,
                                   .tab = tab,
                                   .open = open_row,
                                   .switch_rows = switch_rows,
                                   .click = click,
                                   .column = cursor_column,
                                   .show_finding = show_finding,
                                   .kernel = panel_kernel,
                                   .dispatch = cursor_dispatch,
                                   .follow = follow};
