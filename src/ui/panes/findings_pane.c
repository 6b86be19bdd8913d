/* The findings, as cards or as a table. Each leads to the panel that shows its evidence. */
#include "choices.h"
#include "explorer_state.h"
#include "inspection.h"
#include "pane_table.h"
#include "plan_pane.h"
#include "table_panel.h"

#include <countertop/draw/findings.h>

typedef struct FindingsState {
    Cards cards;
    bool as_table;
    Text copied; /* the text of the card that was last asked for */
} FindingsState;

static FindingsState *state_of(const Panel *panel)
{
    return panel->state;
}

static void done(Panel *panel)
{
    free(state_of(panel)->cards.items);
    text_done(&state_of(panel)->copied);
}

/* NULL in the table, and where there is no card. */
static const Card *cursor_card(const Panel *panel)
{
    const Cards *cards = &state_of(panel)->cards;
    return !state_of(panel)->as_table && cards->cursor < cards->count ? &cards->items[cards->cursor] : NULL;
}

static CardsPicture picture_of(const Panel *panel, bool focused)
{
    return (CardsPicture){&state_of(panel)->cards, panel->page, panel->viewport.area, focused,
                          table_panel_is_marked,   panel};
}

/* The panel's own cursor stays on the card's first row, since exports and `i` go by that. */
static void go_to_card(Panel *panel, size_t index)
{
    state_of(panel)->cards.cursor = index;
    if (cursor_card(panel)) panel->viewport.cursor = cursor_card(panel)->position;
}

static void go_to_cursor_row(Panel *panel)
{
    const Cards *cards = &state_of(panel)->cards;
    size_t index = 0;
    while (index < cards->count && panel->viewport.cursor < panel->result->sheet.row_count &&
           !card_stands_for(&cards->items[index], panel->result, panel->viewport.cursor))
        index++;
    go_to_card(panel, index < cards->count ? index : 0);
}

static void adopt(Panel *panel, const Result *previous)
{
    table_panel_adopt(panel, previous);
    /* Only the table shows a choice of columns. */
    const Query *query = &panel->result->query;
    const char *before = previous ? previous->query.columns : panel->class->columns;
    if (query->columns && (!before || strcmp(query->columns, before) != 0)) state_of(panel)->as_table = true;
    cards_build(&state_of(panel)->cards, panel->result);
    go_to_cursor_row(panel);
}

static void scroll(Panel *panel)
{
    table_panel_scroll(panel);
    if (!cursor_card(panel) || !panel->page) return;
    const CardsPicture picture = picture_of(panel, false);
    cards_scroll(&picture);
}

static void set_unfolded(Panel *panel, bool unfolded)
{
    Cards *cards = &state_of(panel)->cards;
    if (finding_at(panel->result, panel->viewport.cursor)->near_roof == 0 || cards->unfolded == unfolded)
        return;
    cards->unfolded = unfolded;
    cards_build(cards, panel->result);
    go_to_cursor_row(panel);
    if (unfolded) cards->top = cards->cursor;
}

static void move(Panel *panel, Motion motion)
{
    const Cards *cards = &state_of(panel)->cards;
    if (!cursor_card(panel)) {
        table_panel_move(panel, motion);
    } else if (motion == MOVE_LEFT || motion == MOVE_RIGHT) {
        set_unfolded(panel, motion == MOVE_RIGHT);
    } else {
        const CardsPicture picture = picture_of(panel, false);
        size_t index = cards->cursor;
        move_vertically(&index, cards->count, card_at_line(&picture, picture.area.height) - cards->top,
                        motion);
        go_to_card(panel, index);
    }
}

static void click(Panel *panel, int x, int y)
{
    const CardsPicture picture = picture_of(panel, false);
    if (cursor_card(panel))
        go_to_card(panel, card_at_line(&picture, y));
    else
        table_panel_click(panel, x, y);
}

static void switch_rows(Explorer *explorer, Panel *panel)
{
    (void)explorer;
    state_of(panel)->as_table = !state_of(panel)->as_table;
    if (panel->result) go_to_cursor_row(panel);
}

static bool cursor_covers(const Panel *panel, size_t position)
{
    return cursor_card(panel) ? card_stands_for(cursor_card(panel), panel->result, position)
                              : position == panel->viewport.cursor;
}

/* Cards have no column under the cursor, so they are sorted by the time at stake. */
static size_t cursor_column(const Panel *panel)
{
    const Table *table = panel->result->sheet.table;
    const Column *stake = cursor_card(panel) ? table_find(table, "at_stake_ns") : NULL;
    return stake ? (size_t)(stake - table->columns.items) : table_panel_column(panel);
}

static bool cursor_cell(const Panel *panel, Value *value)
{
    if (!cursor_card(panel))
        return page_value(panel->page, panel->viewport.cursor, table_panel_column(panel), value);
    Text *text = &state_of(panel)->copied;
    text_clear(text);
    card_append_text(text, cursor_card(panel), panel->result);
    *value = value_text(text_string(text));
    return true;
}

static void draw_all_clear(const Panel *panel, Grid *grid)
{
    const Rect area = panel->viewport.area;
    const Canvas canvas = {grid, {area.x + 2, area.y + 1, area.width - 3, area.height - 1}};
    const bool of_runs = panel->result->subject == SUBJECT_RUNS;
    Pen pen =
        pen_at(canvas, 0, draw_wrapped(canvas, of_runs ? INK_TEXT : INK_SUCCESS, panel->result->footnote));
    if (of_runs)
        pen_write(&pen, INK_FAINT, "The Runs pane also marks values that stand out from the others.");
}

static void draw(const Panel *panel, Grid *grid, bool focused)
{
    const Result *result = panel->result;
    const CardsPicture picture = picture_of(panel, focused);
    if (cursor_card(panel))
        draw_cards(grid, &picture);
    else if (result->sheet.row_count > 0)
        table_panel_draw(panel, grid, focused);
    else if (result->selected > 0 && result->footnote)
        draw_all_clear(panel, grid);
}

static void describe(const Panel *panel, Text *text)
{
    const size_t count = result_findings(panel->result)->findings;
    const size_t skipped = result_findings(panel->result)->skipped;
    text_printf(text, "%s%s", count > 0 ? label_count(count).text : "none",
                count > 1 && !panel->result->query.sort ? ", most important first" : "");
    if (skipped > 0)
        text_printf(text, "%s%s could not run", count > 0 ? " · " : ", but ",
                    label_plural(skipped, "rule", "rules").text);
}

static bool draw_own_status(const Panel *panel, Pen *pen)
{
    const Result *result = panel->result;
    const Cards *cards = &state_of(panel)->cards;
    const Card *card = cursor_card(panel);
    if (card) {
        Text place = {0};
        text_printf(&place, "  %zu/%zu", cards->cursor + 1, cards->count);
        pen_write_last(pen, INK_FAINT, text_string(&place));
        text_done(&place);
    }
    const FindingRow *row =
        panel->viewport.cursor < result->sheet.row_count ? finding_at(result, panel->viewport.cursor) : NULL;
    if (result->remark)
        pen_write(pen, INK_WARNING, result->remark);
    else if (row && row->evidence && (!card || card->kind == CARD_FINDING))
        pen_write(pen, INK_FAINT, row->subject);
    return true;
}

/* An empty list must not suggest that the other open profiles have no findings either. */
static void draw_footer(const Explorer *explorer, const Panel *panel, Canvas canvas)
{
    if (explorer->workspaces.count < 2 || result_findings(panel->result)->findings > 0) return;
    canvas_fill(canvas, 0, canvas.area.height - 1, canvas.area.width, (Glyph){' '});
    Pen pen = pen_at(canvas, 2, canvas.area.height - 1);
    Text keys = {0};
    keymap_append_keys(&explorer->keymap, action_named(span_of("next-profile")), 1, &keys);
    pen_write(&pen, INK_TEXT, "This is one of several profiles, and each is judged apart. ");
    pen_write(&pen, INK_KEY, text_string(&keys));
    if (keys.length > 0) pen_write(&pen, INK_TEXT, " shows the next.");
    text_done(&keys);
}

/* What a finding asks for, after the panel of its view has had the chance to redirect it. */
static FindingTarget target_of(const FindingRow *finding, const Profile *profile)
{
    const FindingPlace *place = &finding->place;
    FindingTarget target = {.view = finding->view,
                            .metric = finding->metric,
                            .column = finding->column,
                            .rank = place->rank,
                            .kernel = finding->kernel,
                            .gpu = place->gpu.tag == VALUE_TEXT ? place->gpu.text : NULL,
                            .channel = place->channel,
                            .row = place->row.tag == VALUE_INTEGER ? (uint32_t)place->row.integer : NO_ROW,
                            .from = place->from,
                            .to = place->to,
                            .sort = finding->sort};
    const PanelClass *class = target.view ? pane_for_view(target.view, profile).class : NULL;
    if (class && class->redirect) class->redirect(&target, profile);
    return target;
}

/* The other panes then show the same kernel or dispatch. */
static void share_cursor(Workspace *workspace, const FindingRow *finding, const FindingTarget *target)
{
    const FindingPlace *place = &finding->place;
    if (place->kernel.tag == VALUE_TEXT) {
        workspace->cursor = (DispatchKey){place->kernel.text, target->row, place->dispatch, place->start};
        workspace->cursor_level = CURSOR_ON_DISPATCH;
    } else {
        workspace->cursor = (DispatchKey){target->kernel, NO_ROW};
        workspace->cursor_level = target->kernel ? CURSOR_ON_KERNEL : CURSOR_ON_ALL;
    }
}

static void follow_finding(Explorer *explorer, Panel *panel)
{
    Workspace *workspace = explorer_workspace(explorer);
    const FindingRow *finding = finding_at(panel->result, panel->viewport.cursor);
    const FindingTarget target = target_of(finding, workspace->profile);
    const View *view = target.view ? view_find(target.view) : NULL;
    if (view && view->subject == SUBJECT_COUNT) {
        act_notices(explorer, 0);
        return;
    }
    const PanelPlace place = view ? pane_for_view(target.view, workspace->profile) : (PanelPlace){0};
    if (!place.class || place.pane == workspace->focus) {
        open_record(explorer, panel);
        return;
    }
    share_cursor(workspace, finding, &target);
    Panel *shown = workspace_go_to_view(workspace, target.view);
    /* The finding's rows get a panel of their own, so that Esc removes their condition. A panel that derives
     * its scope from the cursor needs none. */
    if (finding->where && !panel_follows_cursor(place.class, workspace->profile)) {
        if (place.is_root) workspace_push(workspace, place.class, NULL, NULL);
        shown = explorer_panel(explorer);
        shown->scope = finding->where;
        shown->scope_title = strings_printf(explorer->setup.engine->strings, "for %s", finding->rule);
    }
    shown->followed.kernel = NULL;
    Query choices = panel_choices(shown);
    if (place.class->show_finding) place.class->show_finding(shown, &target, &choices);
    if (finding->by) choices.by = finding->by;
    change_choices(explorer, &choices);
}

static bool is_on_fold(const Panel *panel)
{
    return cursor_card(panel) && cursor_card(panel)->kind == CARD_NEAR_ROOF;
}

static bool is_off_fold(const Panel *panel)
{
    return !is_on_fold(panel);
}

static void open_card(Explorer *explorer, Panel *panel)
{
    if (is_on_fold(panel))
        set_unfolded(panel, !state_of(panel)->cards.unfolded);
    else
        follow_finding(explorer, panel);
}

static bool lacks_counters(const Panel *panel)
{
    const char *severity =
        can_plan(panel) && profile_has_kernels(panel->result->profile) ? panel_text(panel, "severity") : NULL;
    return severity && strcmp(severity, "not judged") == 0;
}

static const Hint hints[] = {{"plan", "how to collect", .applies = lacks_counters},
                             {"open", "show me", .applies = is_off_fold},
                             {"open", "open/close", .applies = is_on_fold},
                             {"switch-rows", "cards/table"},
                             {"filter", "kernels", true},
                             {"skip", "skip start-up", true},
                             {"export", "export"},
                             {"copy", "copy"},
                             {"mark", "mark"},
                             {"explain", "every field"},
                             {0}};

const PanelClass findings_panel = {
    "findings",
    "Findings",
    ON_LIST,
    PANEL_KEEPS_FOCUS,
    .columns = "severity,at_stake_ns,rule,subject,evidence,advice,view,where,kernel,metric,by,rank",
    .style = {"severity at_stake_ns rule subject evidence", 40, true, "view where kernel metric by rank"},
    .hints = hints,
    .state_size = sizeof(FindingsState),
    .done = done,
    .request = table_panel_request,
    .adopt = adopt,
    .scroll = scroll,
    .draw = draw,
    .draw_footer = draw_footer,
    .draw_status = draw_own_status,
    .describe = describe,
    .move = move,
    .open = open_card,
    .explain = open_record,
    .switch_rows = switch_rows,
    .click = click,
    .column = cursor_column,
    .cell = cursor_cell,
    .covers = cursor_covers};
