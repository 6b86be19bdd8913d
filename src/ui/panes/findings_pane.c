#include "handlers.h"
#include "panes.h"

enum { DETAIL_ROWS = 8, ADVICE_ROWS = 3 };

static void draw_finding(const Panel *panel, Canvas canvas)
{
    /* A rule that could not run has its reason for a subject. */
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
    const size_t count = panel->result->rules.findings;
    const size_t skipped = panel->result->rules.skipped;
    text_printf(text, "%s%s", count > 0 ? label_count(count).text : "none",
                count > 1 ? ", most important first" : "");
    if (skipped > 0)
        text_printf(text, "%s%s could not run", count > 0 ? " · " : ", but ",
                    label_plural(skipped, "rule", "rules").text);
}

static void draw_own_status(const Panel *panel, Pen *pen)
{
    if (panel_text(panel, "evidence") && panel_text(panel, "subject"))
        pen_write(pen, INK_FAINT, panel_text(panel, "subject"));
}

/* Makes the target show the finding's metric and rows. */
static void aim(Explorer *explorer, const Panel *findings, Panel *target, bool of_rank)
{
    const char *metric = of_rank ? NULL : panel_text(findings, "metric");
    Query choices = panel_choices(target);
    if (target->class == &channels_panel) {
        choices.by = standard_name(COLUMN_KERNEL);
        choices.across = of_rank ? "rank" : NULL;
        choices.fold_xcds = false;
        target->is_seeking = true;
        const Value rank = panel_value(findings, standard_name(COLUMN_RANK));
        target->sought_channel = rank.tag == VALUE_INTEGER ? (uint32_t)rank.integer : NO_INDEX;
    }
    if (panel_text(findings, "by")) choices.by = panel_text(findings, "by");
    if (target->class == &metrics_panel)
        choices.metric_pattern = metric;
    else if (target->class->surface == ON_TABLE)
        target->column_name = metric;
    else if (target->class != &roofline_panel)
        choices.metric = metric;
    change_choices(explorer, &choices);
}

static void follow_finding(Explorer *explorer, Panel *panel)
{
    Workspace *workspace = explorer_workspace(explorer);
    const char *name = panel_text(panel, "view");
    /* The heatmap shows in which kernels a rank loses its time. */
    const bool of_rank = name && strcmp(name, "ranks") == 0 && workspace->profile->tables[SUBJECT_DISPATCHES];
    if (of_rank) name = channels_panel.view;

    const char *where = panel_text(panel, "where");
    const View *view = name ? view_find(name) : NULL;
    if (view && view->subject == SUBJECT_COUNT) {
        act_notices(explorer, 0);
        return;
    }
    if (!view || !view_fits(view, workspace->profile) || strcmp(name, panel->class->view) == 0) {
        open_record(explorer, panel);
        return;
    }
    workspace->cursor = (DispatchKey){panel_text(panel, standard_name(COLUMN_KERNEL)), NO_ROW};
    workspace->reach = workspace->cursor.kernel ? REACH_KERNEL : REACH_ALL;
    Panel *target = workspace_go_to_view(workspace, name);
    /* The metrics take their scope from the cursor, and the roofline and the heatmap put that on the kernel.
     */
    if (where && target->class != &metrics_panel) {
        if (target == workspace->panes[workspace->focus].items[0])
            workspace_push(workspace, target->class, NULL, NULL);
        target = explorer_panel(explorer);
        target->scope = where;
        target->scope_title =
            strings_printf(explorer->setup.engine->strings, "for %s", panel_text(panel, "rule"));
    }
    target->followed.kernel = NULL;
    aim(explorer, panel, target, of_rank);
}

static const Hint hints[] = {{"open", "show me"},         {"explain", "every field"},
                             {"filter", "kernels", true}, {"skip", "skip start-up", true},
                             {"export", "export"},        {0}};

const PanelClass findings_panel = {
    "findings",
    "Findings",
    ON_TABLE,
    .columns = "severity,at_stake_ns,rule,subject,evidence,advice,view,where,kernel,metric,by,rank",
    .request = table_panel_request,
    .adopt = table_panel_adopt,
    .scroll = table_panel_scroll,
    .move = table_panel_move,
    .draw = draw,
    .style = {"severity at_stake_ns rule subject evidence", 50, true,
              "advice view where kernel metric by rank"},
    .hints = hints,
    .detail_rows = DETAIL_ROWS,
    .draw_detail = draw_finding,
    .describe = describe,
    .draw_status = draw_own_status,
    .open = follow_finding,
    .explain = open_record};
