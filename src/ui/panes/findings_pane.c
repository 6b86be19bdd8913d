/* The findings, each of which leads to the panel that shows its evidence. */
#include "choices.h"
#include "explorer_state.h"
#include "inspection.h"
#include "pane_table.h"
#include "table_panel.h"

#include <countertop/view/findings.h>

enum { DETAIL_ROWS = 8, ADVICE_ROWS = 3 };

static void draw_finding(const Panel *panel, Canvas canvas)
{
    /* A rule that could not run has no evidence, and its subject says why. */
    const char *evidence = panel_text(panel, panel_text(panel, "evidence") ? "evidence" : "subject");
    const char *advice = panel_text(panel, "advice");
    if (!evidence) return;
    draw_title_rule(canvas, panel_text(panel, "rule") ? panel_text(panel, "rule") : "Finding", false);
    Canvas text = {canvas.grid,
                   {canvas.area.x + 2, canvas.area.y + 1, canvas.area.width - 3, canvas.area.height - 1}};
    Canvas top = text;
    top.area.height -= ADVICE_ROWS;
    rect_take_top(&text.area, draw_wrapped(top, INK_TEXT, evidence));
    if (!advice) return;
    if (text.area.height > 3) rect_take_top(&text.area, 1);
    Pen pen = pen_at(text, 0, 0);
    pen_write(&pen, INK_ACCENT, "Try: ");
    text.area.x += pen.x;
    text.area.width -= pen.x;
    draw_wrapped(text, INK_TEXT, advice);
}

static void draw(const Panel *panel, Grid *grid, bool focused)
{
    const Result *result = panel->result;
    if (result->sheet.row_count > 0) table_panel_draw(panel, grid, focused);
    if (result->sheet.row_count > 0 || result->selected == 0 || !result->footnote) return;
    const Rect area = panel->viewport.area;
    const Canvas canvas = {grid, {area.x + 2, area.y + 1, area.width - 3, area.height - 1}};
    const bool of_runs = result->subject == SUBJECT_RUNS;
    Pen pen = pen_at(canvas, 0, draw_wrapped(canvas, of_runs ? INK_TEXT : INK_SUCCESS, result->footnote));
    if (of_runs)
        pen_write(&pen, INK_FAINT, "The Runs pane also marks values that stand out from the others.");
}

static void describe(const Panel *panel, Text *text)
{
    const size_t count = result_finding_counts(panel->result)->findings;
    const size_t skipped = result_finding_counts(panel->result)->skipped;
    text_printf(text, "%s%s", count > 0 ? label_count(count).text : "none",
                count > 1 ? ", most important first" : "");
    if (skipped > 0)
        text_printf(text, "%s%s could not run", count > 0 ? " · " : ", but ",
                    label_plural(skipped, "rule", "rules").text);
}

static bool draw_own_status(const Panel *panel, Pen *pen)
{
    if (panel->result->remark)
        pen_write(pen, INK_WARNING, panel->result->remark);
    else if (panel_text(panel, "evidence") && panel_text(panel, "subject"))
        pen_write(pen, INK_FAINT, panel_text(panel, "subject"));
    return true;
}

/* An empty list must not suggest that the other open profiles have no findings either. */
static void draw_footer(const Explorer *explorer, const Panel *panel, Canvas canvas)
{
    if (explorer->workspaces.count < 2 || result_finding_counts(panel->result)->findings > 0) return;
    Pen pen = pen_at(canvas, 2, canvas.area.height - 1);
    Text keys = {0};
    keymap_append_keys(&explorer->keymap, action_named(span_of("next-profile")), 1, &keys);
    pen_write(&pen, INK_TEXT, "This is one of several profiles, and each is judged apart. ");
    pen_write(&pen, INK_KEY, text_string(&keys));
    if (keys.length > 0) pen_write(&pen, INK_TEXT, " shows the next.");
    text_done(&keys);
}

/* What the cursor's finding asks for, after the panel of its view has had the chance to redirect it. */
static FindingTarget cursor_target(const Panel *panel, const Profile *profile)
{
    const Value row = panel_value(panel, "row");
    FindingTarget target = {.view = panel_text(panel, "view"),
                            .metric = panel_text(panel, "metric"),
                            .rank = panel_value(panel, "rank"),
                            .kernel = panel_text(panel, "kernel"),
                            .gpu = panel_text(panel, "gpu"),
                            .channel = panel_value(panel, "channel"),
                            .row = row.tag == VALUE_INTEGER ? (uint32_t)row.integer : NO_ROW,
                            .from = panel_value(panel, "from_ns"),
                            .to = panel_value(panel, "to_ns")};
    const PanelClass *class = target.view ? pane_for_view(target.view, profile).class : NULL;
    if (class && class->redirect) class->redirect(&target, profile);
    return target;
}

static void follow_finding(Explorer *explorer, Panel *panel)
{
    Workspace *workspace = explorer_workspace(explorer);
    const FindingTarget target = cursor_target(panel, workspace->profile);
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
    workspace->cursor = (DispatchKey){target.kernel, target.kernel ? target.row : NO_ROW};
    workspace->cursor_level = workspace->cursor.kernel ? CURSOR_ON_KERNEL : CURSOR_ON_ALL;
    Panel *shown = workspace_go_to_view(workspace, target.view);
    /* The finding's rows get a panel of their own, so that Esc removes their condition. A panel that derives
     * its scope from the cursor needs none. */
    if (panel_text(panel, "where") && !place.class->rescope) {
        if (place.is_root) workspace_push(workspace, place.class, NULL, NULL);
        shown = explorer_panel(explorer);
        shown->scope = panel_text(panel, "where");
        shown->scope_title =
            strings_printf(explorer->setup.engine->strings, "for %s", panel_text(panel, "rule"));
    }
    shown->followed.kernel = NULL;
    Query choices = panel_choices(shown);
    if (place.class->show_finding) place.class->show_finding(shown, &target, &choices);
    if (panel_text(panel, "by")) choices.by = panel_text(panel, "by");
    change_choices(explorer, &choices);
}

static const Hint hints[] = {{"open", "show me"},         {"explain", "every field"},
                             {"filter", "kernels", true}, {"skip", "skip start-up", true},
                             {"export", "export"},        {0}};

const PanelClass findings_panel = {
    "findings",
    "Findings",
    ON_LIST,
    PANEL_KEEPS_FOCUS,
    .columns = "severity,at_stake_ns,rule,subject,evidence,advice,view,where,kernel,metric,by,rank,channel,"
               "row,gpu,from_ns,to_ns",
    TABLE_PANEL_CURSOR,
    .adopt = table_panel_adopt,
    .scroll = table_panel_scroll,
    .draw = draw,
    .style = {"severity at_stake_ns rule subject evidence", 50, true,
              "advice view where kernel metric by rank channel row gpu from_ns to_ns"},
    .hints = hints,
    .detail_rows = DETAIL_ROWS,
    .draw_detail = draw_finding,
    .draw_footer = draw_footer,
    .describe = describe,
    .draw_status = draw_own_status,
    .open = follow_finding,
    .explain = open_record};
