#include "pane_frame.h"

#include "explorer_state.h"
#include "panes/pane_table.h"
#include "panes/plan_pane.h"

#include <countertop/base/utf8.h>

static void append_figures(const Panel *panel, Text *text)
{
    const Result *result = panel->result;
    const SubjectWords *words = subject_words(result->subject);
    if (panel->class->describe) {
        panel->class->describe(panel, text);
    } else if (result_is_grouped(result)) {
        text_add(text, label_plural(result->sheet.row_count, result->query.by ? "group" : "kernel",
                                    result->query.by ? "groups" : "kernels")
                           .text);
        if (result->total_ns.tag != VALUE_MISSING)
            text_printf(text, " · %s", label_duration(result->total_ns.integer).text);
    }
    if (text->length > 0 && (result->selected == result->available || result->query.detailed ||
                             panel_has_flag(panel, PANEL_COUNTS_OWN_ROWS)))
        return;
    text_add(text, text->length > 0 ? " · " : "");
    if (result->selected != result->available)
        text_printf(text, "%s of ", label_count(result->selected).text);
    const bool mixed =
        panel_has_flag(panel, PANEL_COUNTS_ACTIVITIES) && result->profile->tables[SUBJECT_ACTIVITIES];
    text_add(
        text,
        label_plural(result->available, mixed ? "event" : words->one, mixed ? "events" : words->many).text);
}

/* A figure that does not fit is left out whole, since a number that was cut short would be wrong. */
static void drop_last_figure(Text *text)
{
    const char *start = text_string(text);
    size_t kept = 0;
    for (const char *dot = strstr(start, " · "); dot; dot = strstr(dot + 1, " · "))
        kept = (size_t)(dot - start);
    text_splice(text, kept, text->length - kept, span_of(""));
}

static void write_list(Pen *pen, const char *sign, const TextList *list)
{
    for (size_t i = 0; i < list->count; i++) pen_printf(pen, INK_FILTER, "%s%s ", sign, list->items[i]);
}

static void draw_title(const Panel *panel, Canvas canvas, bool focused)
{
    const char *own = panel->result && panel->class->retitle ? panel->class->retitle(panel) : NULL;
    Pen pen = draw_title_rule(canvas, own ? own : panel->class->title, focused);
    Text text = {0};
    const Job *job = panel_is_outdated(panel) || panel_is_completing(panel) ? panel->query_job
                     : panel_is_waiting(panel)                              ? panel->page_job
                                                                            : NULL;
    if (job) text_printf(&text, " working %u %% ", job->control.percent);
    if (!job && panel_is_outdated(panel)) text_add(&text, " waiting ");
    if (panel->result && panel->result->profile->partial)
        text_add(&text, panel->result->profile->following ? " so far " : " partial ");
    pen_write_last(&pen, INK_WARNING, text_string(&text));
    text_clear(&text);
    if (panel->marks.count > 0) text_printf(&text, " %s marked ", label_count(panel->marks.count).text);
    pen_write_last(&pen, INK_MARK, text_string(&text));

    if (panel->own.metric_pattern) pen_printf(&pen, INK_FILTER, "named /%s ", panel->own.metric_pattern);
    if (panel->scope_title) pen_printf(&pen, INK_HEADING, "%s ", panel->scope_title);
    if ((panel->class->surface & ON_COMPARISON) && panel->own.per)
        pen_write(&pen, INK_FILTER, "by the call ");
    if (focused) {
        write_list(&pen, "/", &panel->criteria->patterns);
        write_list(&pen, "& ", &panel->criteria->conditions);
    }

    if (panel->own.column_pattern) pen_printf(&pen, INK_FILTER, "*%s ", panel->own.column_pattern);
    text_clear(&text);
    if (panel->result) append_figures(panel, &text);
    while (text.length > 0 && text_width(text_string(&text)) >= pen.end - pen.x) drop_last_figure(&text);
    if (text.length > 0) pen_printf(&pen, INK_FAINT, "%s ", text_string(&text));
    text_done(&text);
}

static void draw_remark(Canvas canvas, Ink ink, const char *remark, const char *advice)
{
    Canvas rest = {canvas.grid,
                   {canvas.area.x + 2, canvas.area.y + 2, canvas.area.width - 3, canvas.area.height - 2}};
    rect_take_top(&rest.area, draw_wrapped(rest, ink, remark));
    draw_wrapped(rest, INK_FAINT, advice);
}

static void draw_empty_pane(const Explorer *explorer, Pane pane, Canvas canvas)
{
    if (!explorer_workspace(explorer)) {
        const ExplorerSetup *setup = &explorer->setup;
        Text remark = {0};
        text_add(&remark, "Reading");
        if (setup->path_count == 1 && strcmp(setup->paths[0], "-") != 0) {
            text_add_char(&remark, ' ');
            utf8_append_printable(&remark, span_of(setup->paths[0]));
        }
        text_add(&remark, "…");
        draw_remark(canvas, INK_TEXT, text_string(&remark),
                    "The first rows will show as soon as they are found.");
        text_done(&remark);
        return;
    }
    draw_title_rule(canvas, pane_info(pane)->title, false);
    Text advice = {0};
    text_printf(&advice, "It needs %s.", view_needs(view_find(pane_info(pane)->roots[0]->view)));
    draw_remark(canvas, INK_TEXT, "Nothing that is open has data for this pane.", "");
    Canvas rest = {canvas.grid,
                   {canvas.area.x + 2, canvas.area.y + 3, canvas.area.width - 4, canvas.area.height - 3}};
    rect_take_top(&rest.area, draw_wrapped(rest, INK_FAINT, text_string(&advice)) + 1);
    text_clear(&advice);
    keymap_append_keys(&explorer->keymap, action_named(span_of("plan")), 1, &advice);
    Pen pen = pen_at(rest, 0, 0);
    if (plan_for_focus(explorer) && advice.length > 0) {
        pen_span(&pen, INK_KEY, text_span(&advice));
        pen_write(&pen, INK_TEXT, " gives the command that collects them on an AMD GPU.");
    }
    text_done(&advice);
}

static const char *advice_on_no_match(const Panel *panel)
{
    const TextList *patterns = &panel->criteria->patterns;
    const bool anchored = patterns->count > 0 && strpbrk(patterns->items[patterns->count - 1], "^$");
    return anchored && panel->class->kernel
               ? "The filter sees full names, with their return type and parameters."
               : "";
}

void draw_panel(const Panel *panel, Grid *grid, bool focused)
{
    const Canvas canvas = {grid, panel->area};
    draw_title(panel, canvas, focused);
    if (panel->failure.kind == ERROR_CANCELLED)
        draw_remark(canvas, INK_WARNING, "Cancelled.", "Reload runs it again.");
    if (panel->failure.kind != ERROR_CANCELLED && panel->failure.kind != ERROR_NONE)
        draw_remark(canvas, INK_ERROR, panel->failure.message,
                    panel->failure.kind == ERROR_INPUT ? "Reload reads the files again." : "");
    if (!panel->result) return;
    /* A comparison may have rows that only its baseline has, and a filter of its own. */
    const bool is_empty =
        panel->result->view->gives_verdicts && panel_is_table(panel)
            ? panel->result->sheet.row_count == 0
            : panel->result->selected == 0 && !panel_has_flag(panel, PANEL_DRAWS_UNSELECTED);
    if (!is_empty || panel_is_table(panel)) panel->class->draw(panel, grid, focused);
    if (is_empty) draw_remark(canvas, INK_TEXT, "Nothing matches.", advice_on_no_match(panel));
    if (panel_is_table(panel) && panel->result->query.column_pattern &&
        panel->layout.order.count == panel->layout.frozen) {
        Pen pen = pen_at((Canvas){grid, panel->viewport.area}, 0, 0);
        pen_write_last(&pen, INK_WARNING, "no column of the file matches ");
    }
    Rect below = panel->area;
    rect_take_top(&below, 1 + panel->viewport.area.height);
    if (panel->result->totals) rect_take_top(&below, 1);
    if (below.height > 0 && panel->class->draw_detail)
        panel->class->draw_detail(panel, (Canvas){grid, below});
}

void draw_pane(const Explorer *explorer, Pane pane, Grid *grid)
{
    const Workspace *workspace = explorer_workspace(explorer);
    const Panel *panel = workspace ? workspace_panel(workspace, pane) : NULL;
    const Canvas canvas = {grid, explorer->layout.panes[pane]};
    if (!panel) {
        draw_empty_pane(explorer, pane, canvas);
        return;
    }
    draw_panel(panel, grid, pane == workspace->focus);
    if (panel->result && panel->class->draw_footer) panel->class->draw_footer(explorer, panel, canvas);
}
