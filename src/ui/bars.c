#include "bars.h"

#include "explorer_state.h"
#include "panes/plan_pane.h"

enum { PROGRESS_WIDTH = 10, HINT_GAP = 2 };

static void append_key(const Explorer *explorer, Span action, Text *text)
{
    keymap_append_keys(&explorer->keymap, action_named(action), 1, text);
}

static void draw_progress(Pen *pen, const char *what, unsigned percent)
{
    Text text = {0};
    text_printf(&text, " %s", what);
    const bool is_known = percent > 0 && percent < 100; /* what follows the reading has no measure */
    if (is_known) text_printf(&text, " %2u %% ", percent);
    if (is_known && pen->end - pen->x > text_width(text_string(&text)) + PROGRESS_WIDTH) {
        pen->end -= PROGRESS_WIDTH;
        canvas_fill(pen->canvas, pen->end, pen->y, PROGRESS_WIDTH, (Glyph){U'░', INK_RULE});
        draw_bar(pen->canvas, pen->end, pen->y, PROGRESS_WIDTH, percent / 100.0, INK_BAR);
    }
    pen_write_last(pen, INK_WARNING, text_string(&text));
    text_done(&text);
}

static void draw_warnings(const Explorer *explorer, const Profile *profile, Pen *pen)
{
    const size_t notices = notices_count(explorer->notices.all);
    if (notices == 0) return;
    Text text = {0};
    text_add(&text, "  ");
    append_key(explorer, span_of("notices"), &text);
    text_printf(&text, " %s", label_plural(notices, "notice", "notices").text);
    if (profile->rows_left_out > 0)
        text_printf(&text, ", %s left out", label_plural(profile->rows_left_out, "row", "rows").text);
    pen_write_last(pen, INK_WARNING, text_string(&text));
    text_done(&text);
}

static void draw_staleness(const Explorer *explorer, Pen *pen)
{
    if (!explorer->watch.changed) return;
    Text text = {0};
    text_add(&text, "  changed on disk: ");
    append_key(explorer, span_of("reload"), &text);
    text_add(&text, " reloads");
    pen_write_last(pen, INK_ERROR, text_string(&text));
    text_done(&text);
}

static void write_fact(Pen *pen, const char *fact, const char *ending)
{
    Text text = {0};
    text_printf(&text, " · %s%s", fact, ending);
    pen_write_whole(pen, INK_FAINT, text_string(&text));
    text_done(&text);
}

static void draw_profile_number(const Explorer *explorer, Pen *pen)
{
    enum { ROOMY_WIDTH = 104 };
    if (explorer->workspaces.count < 2) return;
    Text text = {0};
    text_printf(&text, pen->canvas.area.width >= ROOMY_WIDTH ? " profile %zu of %zu" : " %zu/%zu",
                explorer->current + 1, explorer->workspaces.count);
    const bool written = pen_write_last(pen, INK_TEXT, text_string(&text));
    text_clear(&text);
    text_add(&text, "  ");
    append_key(explorer, span_of("next-profile"), &text);
    if (written) pen_write_last(pen, INK_KEY, text_string(&text));
    text_done(&text);
}

void draw_header(const Explorer *explorer, Grid *grid)
{
    const Canvas canvas = {grid, explorer->layout.header};
    Pen pen = pen_within(canvas, 0, 0, canvas.area.width - 1);
    pen_write(&pen, INK_BRAND, " countertop ");
    draw_profile_number(explorer, &pen);
    if (explorer_is_following(explorer))
        pen_write_last(&pen, INK_SUCCESS, " following");
    else if (explorer->loader)
        draw_progress(&pen, "loading", explorer->loader->control.percent);
    const Workspace *workspace = explorer_workspace(explorer);
    if (!workspace) return;
    const Profile *profile = workspace->profile;
    draw_staleness(explorer, &pen);
    draw_warnings(explorer, profile, &pen);
    pen_printf(&pen, INK_HEADING, " %s", profile->name);

    if (profile->baseline)
        pen_printf(&pen, INK_FILTER, " vs %s",
                   profile->baseline_kernel ? "one kernel" : profile->baseline->name);
    const Machine machine = workspace_machine(workspace, explorer->setup.engine);
    const char *hardware = machine.model ? machine.model : machine_architecture(&machine);
    if (hardware) write_fact(&pen, hardware, "");
    for (Subject subject = 0; subject < SUBJECT_COUNT; subject++) {
        const SubjectWords *words = subject_words(subject);
        const bool repeats_runs =
            subject == SUBJECT_ACTIVITIES && profile->tables[SUBJECT_RUNS] && !profile_has_kernels(profile);
        if (profile_tells_count(profile, subject) && !repeats_runs)
            write_fact(&pen, label_plural(profile->tables[subject]->row_count, words->one, words->many).text,
                       profile->partial ? " so far" : "");
    }
    if (profile->merged && (profile->is_stack || profile->files.count == 1))
        write_fact(&pen, profile->merged, "");
    else if (profile->assumption)
        write_fact(&pen, label_plural(profile->files.count, "file", "files").text, " joined");
    if (profile->description) write_fact(&pen, profile->description, "");
}

static void write_meaning(Pen *pen, const Column *column)
{
    pen_printf(pen, INK_FAINT, "%s%s%s", column->name, column->meaning ? ": " : "",
               column->meaning ? column->meaning : "");
}

void draw_status(const Explorer *explorer, Grid *grid)
{
    const Canvas canvas = {grid, explorer->layout.status};
    Pen pen = pen_within(canvas, 1, 0, canvas.area.width - 2);
    if (explorer->exporter) draw_progress(&pen, "exporting", explorer->exporter->control.percent);
    pen_span(&pen, explorer->message_ink, text_span(&explorer->message));
    const Panel *panel = explorer_panel(explorer);
    if (explorer->message.length > 0 || explorer->pager.title || !panel || !panel->result) return;
    if (panel->class->draw_status && panel->class->draw_status(panel, &pen)) return;
    if (panel->result->sheet.row_count == 0) return;
    Text place = {0};
    text_printf(&place, "  %s/%s", label_count(panel->viewport.cursor + 1).text,
                label_count(panel->result->sheet.row_count).text);
    pen_write_last(&pen, INK_FAINT, text_string(&place));
    text_done(&place);

    /* A kernel's full name is a third of the bytes that a cursor move sends. Users maximise a pane to cope
     * with a slow link, so a maximised table shows the column's meaning instead. */
    const bool explains_column = explorer->maximised && panel_is_table(panel);
    const char *doubt =
        panel_is_table(panel) ? page_doubt(panel->page, panel->viewport.cursor, panel_column(panel)) : NULL;
    if (doubt)
        pen_printf(&pen, INK_WARNING, DOUBT_MARK " %s", doubt);
    else if (explains_column && panel_kernel(panel))
        write_meaning(&pen, &panel->result->sheet.table->columns.items[panel_column(panel)]);
    else if (panel_kernel(panel))
        pen_write(&pen, INK_FAINT, panel_kernel(panel));
}

/* Draws the hint if all of it fits, from the pen's start or against its end. */
static void draw_hint(const Explorer *explorer, Pen *pen, Hint hint, bool last)
{
    Text keys = {0};
    Span actions = span_of(hint.actions);
    for (Span action; span_next_word(&actions, &action);) {
        append_key(explorer, action, &keys);
        text_add_char(&keys, ' ');
    }
    const int width = text_width(text_string(&keys)) + text_width(hint.label) + HINT_GAP;
    if (span_trim(text_span(&keys)).length > 0 && width <= pen->end - pen->x) {
        Pen own = pen_within(pen->canvas, last ? pen->end - width : pen->x, 0, width);
        pen_span(&own, INK_KEY, text_span(&keys));
        pen_write(&own, INK_TEXT, hint.label);
        pen->end -= last ? width : 0;
        pen->x += last ? 0 : width;
    }
    text_done(&keys);
}

/* NULL if the focused pane has only one. */
static const char *next_root_name(const Workspace *workspace)
{
    const PanelStack *others = &workspace->other_roots[workspace->focus];
    return others->count > 0 ? others->items[0]->class->view : NULL;
}

static const Hint *hints_for(const Explorer *explorer)
{
    static const Hint on_pager[] = {{"back", "back"}, {"down up", "scroll"}, {"filter", "find"}, {0}};
    static const Hint on_exportable_page[] = {
        {"back", "back"}, {"down up", "scroll"}, {"filter", "find"}, {"export", "export"}, {0}};
    static const Hint on_nothing[] = {{"plan", "how to collect"}, {"next-pane", "next pane"}, {0}};
    const Pager *pager = &explorer->pager;
    if (pager->title) return pager->shows_record || pager->shows_notices ? on_exportable_page : on_pager;
    return explorer_panel(explorer) ? explorer_panel(explorer)->class->hints
                                    : on_nothing + !plan_for_focus(explorer);
}

void draw_hints(const Explorer *explorer, Grid *grid)
{
    const Panel *panel = explorer_panel(explorer);
    const bool paging = explorer->pager.title != NULL;
    Pen pen = pen_at((Canvas){grid, explorer->layout.hints}, 1, 0);
    pen.end += HINT_GAP - 1;
    if (!paging) draw_hint(explorer, &pen, (Hint){"quit", "quit"}, true);
    draw_hint(explorer, &pen, (Hint){"help", "help"}, true);
    const bool cancels = explorer->exporter || (!paging && panel && panel_is_outdated(panel));
    if (cancels) draw_hint(explorer, &pen, (Hint){"back", "cancel"}, false);
    const Hint *hints = hints_for(explorer);
    const bool has_kernels = panel && profile_has_kernels(explorer_workspace(explorer)->profile) &&
                             (!panel->result || panel->result->subject != SUBJECT_RUNS);
    const bool has_baseline = panel && explorer_workspace(explorer)->baseline;
    for (; hints->actions; hints++) {
        const bool applies = (!hints->needs_kernels || has_kernels) &&
                             (!hints->needs_baseline || has_baseline) &&
                             (!hints->applies || hints->applies(panel));
        Hint hint = *hints;
        if (!hint.label) hint.label = next_root_name(explorer_workspace(explorer));
        if (applies && hint.label && (!cancels || strcmp(hints->actions, "back") != 0))
            draw_hint(explorer, &pen, hint, false);
    }
}
