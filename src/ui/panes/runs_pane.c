#include "runs_pane.h"

#include "choices.h"
#include "compare_pane.h"
#include "correlate_pane.h"
#include "experiment_pane.h"
#include "explorer_state.h"
#include "inspection.h"
#include "table_panel.h"

#include <countertop/draw/balance.h>
#include <countertop/draw/record.h>

/* A single run is laid out down the page, so the cursor moves over its columns as it would over rows. */
static bool is_single(const Result *result)
{
    return result->sheet.row_count == 1 && result->available == 1;
}

static PageRequest request(const PanelClass *class, const Result *result, const Viewport *viewport)
{
    TableStyle style = class->style;
    style.reads_all = is_single(result);
    return table_page_request(viewport, result, &style);
}

static void scroll(Panel *panel)
{
    Viewport *viewport = &panel->viewport;
    if (!is_single(panel->result)) {
        if (!result_balances(panel->result)) table_panel_drop_detail(panel);
        table_panel_scroll(panel);
        return;
    }
    viewport->cursor = viewport->top = 0;
    keep_in_view(&viewport->column, &viewport->left, panel->layout.order.count,
                 (size_t)MAX(viewport->area.height, 0));
}

static void move(Panel *panel, Motion motion)
{
    if (is_single(panel->result)) {
        size_t place = panel->viewport.column;
        move_vertically(&place, panel->layout.order.count, (size_t)MAX(panel->viewport.area.height, 1),
                        motion);
        table_panel_go_to_column(panel, place);
    }
    table_panel_move(panel, motion);
}

static void click(Panel *panel, int x, int y)
{
    if (!is_single(panel->result))
        table_panel_click(panel, x, y);
    else if (y >= 0 && panel->viewport.left + (size_t)y < panel->layout.order.count)
        table_panel_go_to_column(panel, panel->viewport.left + (size_t)y);
}

static void draw(const Panel *panel, Grid *grid, bool focused)
{
    if (is_single(panel->result))
        draw_record(grid, &(TablePicture){&panel->result->sheet, panel->page, &panel->layout,
                                          &panel->viewport, focused});
    else
        table_panel_draw(panel, grid, focused);
}

/* Says what the columns that stepped aside hold, or in a single run where the cursor is. */
static bool draw_status(const Panel *panel, Pen *pen)
{
    const TableLayout *layout = &panel->layout;
    const bool single = is_single(panel->result);
    if (panel->result->sheet.row_count == 0) return false;
    Text text = {0};
    text_printf(&text, "  %s/%s",
                label_count((single ? panel->viewport.column : panel->viewport.cursor) + 1).text,
                label_count(single ? layout->order.count : panel->result->sheet.row_count).text);
    pen_write_last(pen, INK_FAINT, text_string(&text));
    const char *lead = "in every row: ";
    for (size_t place = layout->first_aside; place < layout->order.count; place++) {
        const Column *column = &panel->result->sheet.table->columns.items[layout->order.items[place]];
        const Value value = result_survey(panel->result, layout->order.items[place])->first;
        Label label;
        if (value.tag == VALUE_MISSING) continue;
        text_clear(&text);
        text_printf(&text, "%s%s %s", lead, column->name, cell_spelling(panel->page, column, value, &label));
        if (!pen_write_whole(pen, INK_FAINT, text_string(&text))) break;
        lead = " · ";
    }
    text_done(&text);
    return true;
}

static void open_run(Explorer *explorer, Panel *panel)
{
    if (panel->own.by)
        open_members(explorer, panel, &runs_panel);
    else
        open_record(explorer, panel);
}

/* What the cursor's line of a single run has too little room for. */
static void draw_meaning(const Panel *panel, Canvas canvas)
{
    const Column *column = &panel->result->sheet.table->columns.items[panel_column(panel)];
    const char *text = page_doubt(panel->page, 0, panel_column(panel));
    if (!text) text = panel_text(panel, column->name);
    if (!text) text = column->meaning;
    draw_title_rule(canvas, column->name, false);
    const Rect below = {canvas.area.x + 2, canvas.area.y + 1, canvas.area.width - 3, canvas.area.height - 1};
    if (text) draw_wrapped((Canvas){canvas.grid, below}, INK_TEXT, text);
}

/* If the cursor's column is no counter, the next counter to its right is drawn. */
static void draw_spread(const Panel *panel, Canvas canvas)
{
    const Result *result = panel->result;
    if (is_single(result)) {
        draw_meaning(panel, canvas);
        return;
    }
    for (size_t i = 0; i < panel->layout.order.count; i++) {
        const size_t column =
            panel->layout.order.items[(panel->viewport.column + i) % panel->layout.order.count];
        const Balance *balance = balance_at(result, panel->viewport.cursor, column);
        if (!balance) continue;
        const Column *counter = &result->sheet.table->columns.items[column];
        Pen pen = draw_title_rule(canvas, counter->name, false);
        pen_printf(&pen, INK_FAINT, "across %s%s ", label_plural(balance->count, "run", "runs").text,
                   result_balances(result)->region_count > 1 ? " of this region" : "");
        rect_take_top(&canvas.area, 1);
        draw_balance(canvas, balance, counter, result_balances(result)->threshold);
        return;
    }
}

static bool has_outliers(const Balances *balances, size_t column)
{
    for (size_t region = 0; balances->columns[column] && region < balances->region_count; region++)
        if (balances->columns[column][region].outliers > 0) return true;
    return false;
}

/* The title names the columns with outliers, since those may be scrolled out of sight. */
static void append_outliers(const Result *result, Text *text)
{
    enum { MOST_NAMED = 2 };
    size_t count = 0;
    for (size_t i = 0; result_balances(result) && i < result_balances(result)->column_count; i++) {
        const Column *column = &result->sheet.table->columns.items[i];
        if (column->hidden || !has_outliers(result_balances(result), i) || count++ >= MOST_NAMED) continue;
        if (text->length == 0) text_add(text, label_plural(result->selected, "run", "runs").text);
        text_printf(text, "%s%s", count == 1 ? " · outliers in " : ", ", column->name);
    }
    if (count > MOST_NAMED) text_printf(text, " and %zu more", count - MOST_NAMED);
}

static void describe(const Panel *panel, Text *text)
{
    const Query *query = &panel->result->query;
    if (query->by) text_add(text, label_plural(panel->result->sheet.row_count, "group", "groups").text);
    panel_describe_divisor(panel, text);
    append_outliers(panel->result, text);
}

/* Opens the changes, or without a baseline the balance, and says which of the list's choices that panel does
 * not follow. */
static void switch_rows(Explorer *explorer, Panel *list)
{
    Workspace *workspace = explorer_workspace(explorer);
    workspace_push(workspace, workspace->baseline ? &counter_changes_panel : &balance_panel, list->scope,
                   list->scope_title);
    if (list->own.per && workspace->baseline)
        explorer_say(explorer, INK_WARNING, "This compares whole counts, not counts per %s", list->own.per);
    else if (list->own.by)
        explorer_say(explorer, INK_FAINT, "This compares single runs, not their groups");
}

void act_toggle_per_cycle(Explorer *explorer, int unused)
{
    (void)unused;
    const Panel *panel = explorer_panel(explorer);
    Query choices = panel_choices(panel);
    choices.per = choices.per ? NULL : "cycle";
    if (view_divides_runs(view_find(panel->class->view), explorer_workspace(explorer)->profile))
        change_choices(explorer, &choices);
    else
        explorer_say(explorer, INK_FAINT, "Only the counts of CPU runs can be divided by cycles here");
}

static bool has_several(const Panel *panel)
{
    return !panel->result || !is_single(panel->result);
}

static const Hint hints[] = {
    {"left right", "counter", .applies = has_several},
    {"scaling", "scaling", .applies = has_parameters},
    {"per-cycle", "per cycle"},
    {"by", "group", .applies = has_several},
    {"sort-ascending sort-descending", "sort", .applies = has_several},
    {"name-value", "name"},
    {"correlate", "correlate", .applies = has_several},
    {"model", "model", .applies = has_several},
    {"open", "open"},
    {"plot", "plot", .applies = has_several},
    {"where", "where", .applies = has_several},
    {"derive", "derive"},
    {"export", "export"},
    {"explain", "explain"},
    {0},
};

const PanelClass runs_panel = {
    "runs",
    "Runs",
    ON_LIST,
    .request = request,
    .adopt = table_panel_adopt,
    .scroll = scroll,
    .draw = draw,
    .draw_status = draw_status,
    .move = move,
    .click = click,
    .column = table_panel_column,
    .show_finding = table_panel_show_finding,
    .style = {"runs ipc ipc_core ipc_atom * runtime_s power_sys energy_j frequency papi_tot_cyc papi_tot_ins "
              "power_cpu power_mem l1_mpki l2_mpki llc_mpki tlb_mpki branch_miss_rate stall_share "
              "cpu_flop_rate cpu_power_share memory_power_share energy_delay +",
              .bars = "* ipc runtime_s +"},
    .hints = hints,
    .detail_rows = BALANCE_ROWS + 1,
    .draw_detail = draw_spread,
    .describe = describe,
    .open = open_run,
    .switch_rows = switch_rows};
