#include "steps_pane.h"

#include "choices.h"
#include "explorer_state.h"
#include "inspection.h"
#include "table_panel.h"
#include "timeline_pane.h"

#include <countertop/draw/breakdown.h>
#include <countertop/draw/step_chart.h>

enum { CHART_ROWS = 8, FOOTNOTE_ROWS = 3 };

/* The ranks come first in a job's pane, and give it its name. */
static const char *tab(const Profile *profile)
{
    return profile->rank_count > 0 ? "Ranks" : "Steps";
}

static Canvas inset(Canvas canvas, int top)
{
    return (Canvas){
        canvas.grid,
        {canvas.area.x + 1, canvas.area.y + top, canvas.area.width - 2, canvas.area.height - top}};
}

/* Without rows, the footnote says why. */
static void draw(const Panel *panel, Grid *grid, bool focused)
{
    if (panel->result->sheet.row_count > 0)
        table_panel_draw(panel, grid, focused);
    else if (panel->result->footnote && panel->result->selected > 0)
        draw_wrapped(inset((Canvas){grid, panel->viewport.area}, 1), INK_TEXT, panel->result->footnote);
}

static void draw_footnote(const Panel *panel, Canvas canvas)
{
    Span rest =
        span_of(panel->result->footnote && panel->result->sheet.row_count > 0 ? panel->result->footnote : "");
    Text line = {0};
    int y = 0;
    for (Span part; span_next_line(&rest, &part) && y < canvas.area.height; text_clear(&line)) {
        text_append(&line, part);
        y += draw_wrapped(inset(canvas, y), y == 0 ? INK_TEXT : INK_FAINT, text_string(&line));
    }
    text_done(&line);
}

#define FOOTNOTED_PANEL_FUNCTIONS \
    TABLE_PANEL_CURSOR, .adopt = table_panel_adopt, .scroll = table_panel_scroll, .draw = draw

static void init_steps(Panel *panel)
{
    panel->column_name = standard_name(COLUMN_DURATION);
}

static void draw_chart(const Panel *panel, Canvas canvas)
{
    const Sheet *sheet = &panel->result->sheet;
    if (sheet->row_count > 0)
        draw_step_chart(inset(canvas, 1), result_step_chart(panel->result),
                        sheet_row(sheet, MIN(panel->viewport.cursor, sheet->row_count - 1)));
}

static void describe_steps(const Panel *panel, Text *text)
{
    const StepChart *chart = result_step_chart(panel->result);
    text_add(text, label_plural(chart->bars.count, "step", "steps").text);
    if (chart->bars.count > 1) text_printf(text, " · median %s", label_duration(chart->median).text);
    if (chart->slow_count > 0) text_printf(text, " · %s slow", label_count(chart->slow_count).text);
}

static void open_step(Explorer *explorer, Panel *panel)
{
    const Value step = panel_value(panel, standard_name(COLUMN_STEP));
    if (step.tag != VALUE_INTEGER) return;
    const char *rank = standard_name(panel->result->profile->is_stack ? COLUMN_RECORDING : COLUMN_RANK);
    Text scope = {0};
    append_test(&scope, standard_name(COLUMN_STEP), step);
    if (panel_value(panel, rank).tag != VALUE_MISSING) append_test(&scope, rank, panel_value(panel, rank));
    workspace_push(explorer_workspace(explorer), &step_changes_panel,
                   explorer_intern(explorer, text_span(&scope)),
                   strings_printf(explorer->setup.engine->strings, "of step %s",
                                  label_number(step, UNIT_LABEL, EVERY_DIGIT).text));
    text_done(&scope);
}

static void initial_steps(const Explorer *explorer, Text *text)
{
    const char *pattern = explorer_workspace(explorer)->criteria.steps;
    text_add(text, pattern ? pattern : "");
}

static bool answer_steps(Explorer *explorer, const char *text, Error *error)
{
    Query choices = panel_choices(explorer_panel(explorer));
    choices.criteria.steps = intern_answer(explorer, text);
    return try_choices(explorer, &choices, error);
}

const Question steps_question = {
    "steps", "A regex for the range or kernel that begins a step. Empty finds them unaided.",
    .initial = initial_steps, .answer = answer_steps};

static const Hint step_hints[] = {{"open", "what differs"},
                                  {"sort-ascending sort-descending", "sort"},
                                  {"switch-rows"},
                                  {"steps", "what begins one"},
                                  {"export", "export"},
                                  {"where", "where"},
                                  {0}};

const PanelClass steps_panel = {
    "steps",
    "Steps",
    ON_LIST,
    PANEL_COUNTS_OWN_ROWS,
    FOOTNOTED_PANEL_FUNCTIONS,
    .style =
        {"rank duration_ns above_median dispatches busy_ns idle_ns exposed_communication_ns gpu_span_ns *",
         .trailing = "name", .omitted = "start_ns"},
    .hints = step_hints,
    .init = init_steps,
    .detail_rows = CHART_ROWS,
    .draw_detail = draw_chart,
    .describe = describe_steps,
    .tab = tab,
    .open = open_step,
    .switch_rows = table_panel_next_root};

static void open_calls(Explorer *explorer, Panel *panel)
{
    if (panel_value(panel, standard_name(COLUMN_CALLS)).tag == VALUE_MISSING) {
        workspace_push(explorer_workspace(explorer), &timeline_panel, panel->scope, panel->scope_title);
        return;
    }
    Text scope = {0};
    text_add(&scope, panel->scope ? panel->scope : "");
    append_test(&scope, standard_name(COLUMN_KERNEL), panel_value(panel, standard_name(COLUMN_KERNEL)));
    workspace_push(explorer_workspace(explorer), &timeline_panel,
                   explorer_intern(explorer, text_span(&scope)), panel->scope_title);
    text_done(&scope);
}

static void describe_changes(const Panel *panel, Text *text)
{
    (void)panel;
    text_add(text, "against the median step");
}

static const Hint change_hints[] = {{"open", "on the timeline"},
                                    {"back", "back"},
                                    {"sort-ascending sort-descending", "sort"},
                                    {"export", "export"},
                                    {0}};

const PanelClass step_changes_panel = {"step-changes",
                                       "Changes",
                                       ON_LIST,
                                       PANEL_COUNTS_OWN_ROWS,
                                       FOOTNOTED_PANEL_FUNCTIONS,
                                       .style = {"*", 40},
                                       .hints = change_hints,
                                       .detail_rows = 1,
                                       .draw_detail = draw_footnote,
                                       .describe = describe_changes,
                                       .open = open_calls};

static void open_collective(Explorer *explorer, Panel *panel)
{
    const Value row = panel_value(panel, "row");
    const Value start = panel_value(panel, standard_name(COLUMN_TIME));
    const Value skew = panel_value(panel, "start_skew_ns");
    if (row.tag != VALUE_INTEGER) {
        open_record(explorer, panel);
        return;
    }
    const FindingTarget target = {.row = (uint32_t)row.integer,
                                  .from = value_is_number(skew) ? value_subtract(start, skew) : start,
                                  .to = value_add(start, panel_value(panel, "transfer_ns"))};
    workspace_push(explorer_workspace(explorer), &timeline_panel, NULL, NULL);
    timeline_panel.show_finding(explorer_panel(explorer), &target, &(Query){0});
}

static void describe_collectives(const Panel *panel, Text *text)
{
    text_add(text, label_plural(panel->result->sheet.row_count, "collective", "collectives").text);
}

static const Hint collective_hints[] = {
    {"open", "on the timeline"}, {"switch-rows"},    {"sort-ascending sort-descending", "sort"},
    {"export", "export"},        {"where", "where"}, {0}};

const PanelClass collectives_panel = {
    "collectives",
    "Collectives",
    ON_LIST,
    PANEL_COUNTS_OWN_ROWS,
    FOOTNOTED_PANEL_FUNCTIONS,
    .columns = "collective,name,bytes,ranks,start_skew_ns,late_rank,transfer_ns,bus_bytes_per_s,end_skew_ns,"
               "row,time",
    .style = {"late_rank start_skew_ns transfer_ns bus_bytes_per_s name bytes *", .reads_all = true,
              .omitted = "row time", .bars = "start_skew_ns"},
    .hints = collective_hints,
    .detail_rows = FOOTNOTE_ROWS,
    .draw_detail = draw_footnote,
    .describe = describe_collectives,
    .tab = tab,
    .open = open_collective,
    .switch_rows = table_panel_next_root};

static void describe_sequences(const Panel *panel, Text *text)
{
    text_printf(text, "%s that follow each other on a queue",
                label_plural(panel->result->sheet.row_count, "pair", "pairs").text);
}

static const Hint sequence_hints[] = {{"by", "by family"},
                                      {"switch-rows"},
                                      {"sort-ascending sort-descending", "sort"},
                                      {"open", "every field"},
                                      {"export", "export"},
                                      {"where", "where"},
                                      {0}};

const PanelClass sequences_panel = {"sequences",
                                    "Sequences",
                                    ON_LIST,
                                    PANEL_COUNTS_OWN_ROWS,
                                    TABLE_PANEL_FUNCTIONS,
                                    .style = {"*", 28},
                                    .hints = sequence_hints,
                                    .describe = describe_sequences,
                                    .tab = tab,
                                    .open = open_record,
                                    .switch_rows = table_panel_next_root};

static void draw_shares(const Panel *panel, Canvas canvas)
{
    Canvas rows = inset(canvas, 0);
    draw_time_shares((Canvas){canvas.grid, rect_take_top(&rows.area, 1)}, result_time_shares(panel->result));
    if (panel->result->footnote) draw_wrapped(rows, INK_FAINT, panel->result->footnote);
}

static void describe_gpus(const Panel *panel, Text *text)
{
    text_add(text, label_plural(panel->result->sheet.row_count, "GPU", "GPUs").text);
}

static const Hint breakdown_hints[] = {{"open", "every field"},   {"switch-rows"},
                                       {"skip", "skip start-up"}, {"where", "where"},
                                       {"export", "export"},      {0}};

const PanelClass breakdown_panel = {"breakdown",
                                    "Breakdown",
                                    ON_LIST,
                                    PANEL_COUNTS_OWN_ROWS,
                                    TABLE_PANEL_FUNCTIONS,
                                    .style = {"span_ns compute_ns idle_ns idle_host_ns *"},
                                    .hints = breakdown_hints,
                                    .detail_rows = FOOTNOTE_ROWS,
                                    .draw_detail = draw_shares,
                                    .describe = describe_gpus,
                                    .tab = tab,
                                    .open = open_record,
                                    .switch_rows = table_panel_next_root};
