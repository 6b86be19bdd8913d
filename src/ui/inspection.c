#include "inspection.h"

#include "explorer_state.h"

#include <countertop/analysis/pmu/group_detail.h>
#include <countertop/base/utf8.h>
#include <countertop/view/explanation.h>
#include <countertop/view/metric_explanation.h>

#define WHOLE_ROW SIZE_MAX

typedef struct ExplainJob {
    TextJob base;
    Result *result;
    size_t position;
    size_t column;
} ExplainJob;

static bool run_explain(Job *base, Task *task)
{
    ExplainJob *job = (ExplainJob *)base;
    if (job->column == WHOLE_ROW) return explain_row(job->result, job->position, task, &job->base.text);
    return explain_cell(job->result, job->position, job->column, task, &job->base.text);
}

/* A picture's sheet lacks most of a dispatch's fields. So this lists all dispatches without a filter, which
 * makes the row's number its position. */
static bool run_explain_dispatch(Job *base, Task *task)
{
    ExplainJob *job = (ExplainJob *)base;
    Query query = {.view = "dispatches", .limit = SIZE_MAX};
    query.criteria = job->result->query.criteria;
    query.criteria.patterns = query.criteria.conditions = (TextList){0};
    const Table *dispatches = job->result->profile->tables[SUBJECT_DISPATCHES];
    if (!dispatches || job->position >= dispatches->row_count)
        return explain_table_row(job->result->profile->tables[SUBJECT_ACTIVITIES],
                                 job->position - (dispatches ? dispatches->row_count : 0), task,
                                 &job->base.text);
    Result *all = view_run(job->result->engine, job->result->profile, &query, SHAPE_ROWS, task);
    const bool done = all && explain_row(all, job->position, task, &job->base.text);
    result_release(all);
    return done;
}

static bool run_explain_metric(Job *base, Task *task)
{
    ExplainJob *job = (ExplainJob *)base;
    return explain_metric(job->result, &result_metrics(job->result)->rows.items[job->position], task,
                          &job->base.text);
}

static bool run_explain_group(Job *base, Task *task)
{
    ExplainJob *job = (ExplainJob *)base;
    return explain_group(job->result->profile, job->position, task, &job->base.text);
}

static void explain_job_done(Job *base)
{
    result_release(((ExplainJob *)base)->result);
    text_done(&((TextJob *)base)->text);
}

static const JobClass explain_class = {run_explain, explain_job_done};
static const JobClass explain_dispatch_class = {run_explain_dispatch, explain_job_done};
static const JobClass explain_metric_class = {run_explain_metric, explain_job_done};
static const JobClass explain_group_class = {run_explain_group, explain_job_done};

static void start_explaining(Explorer *explorer, const char *title, const JobClass *class, size_t position,
                             size_t column)
{
    ExplainJob *job = job_new(explorer->jobs, sizeof *job, class);
    job->result = result_retain(explorer_panel(explorer)->result);
    job->position = position;
    job->column = column;
    pager_open(&explorer->pager, title, span_of(""), &job->base);
}

void open_record(Explorer *explorer, Panel *panel)
{
    start_explaining(explorer, "Every field", &explain_class, panel->viewport.cursor, WHOLE_ROW);
    explorer->pager.shows_record = true;
    explorer->pager.record = sheet_row(&panel->result->sheet, panel->viewport.cursor);
}

void open_dispatch(Explorer *explorer, uint32_t row)
{
    start_explaining(explorer, "Every field", &explain_dispatch_class, row, WHOLE_ROW);
    explorer->pager.shows_record = explorer->pager.shows_dispatch = true;
    explorer->pager.record = row;
}

void open_metric(Explorer *explorer, const MetricRow *row)
{
    const size_t position = (size_t)(row - result_metrics(explorer_panel(explorer)->result)->rows.items);
    start_explaining(explorer, "This metric", &explain_metric_class, position, WHOLE_ROW);
}

void open_group_detail(Explorer *explorer, size_t group)
{
    start_explaining(explorer, "This group", &explain_group_class, group, WHOLE_ROW);
}

void act_explain(Explorer *explorer, int unused)
{
    (void)unused;
    Panel *panel = explorer_panel(explorer);
    if (panel->result->sheet.table && panel->result->sheet.row_count == 0) return;
    if (panel->class->explain)
        panel->class->explain(explorer, panel);
    else
        start_explaining(explorer, "This cell", &explain_class, panel->viewport.cursor, panel_column(panel));
}

typedef struct NoticesJob {
    TextJob base;
    Profile *profile;
    Notices *notices;
} NoticesJob;

static void append_notices(Text *text, Notices *notices)
{
    NoticeArray list = {0};
    notices_list(notices, &list);
    for (size_t i = 0; i < list.count; i++) {
        const Notice *notice = &list.items[i];
        if (i == 0 || notice->file != notice[-1].file) {
            text_add(text, i > 0 ? "\n" : "");
            utf8_append_printable(text, span_of(notice->file));
            text_add_char(text, '\n');
        }
        text_printf(text, "%s%s\t", notice->line > 0 ? "line " : "file",
                    notice->line > 0 ? label_count(notice->line).text : "");
        utf8_append_printable(text, span_of(notice->message));
        text_add_char(text, '\n');
    }
    free(list.items);
}

static bool run_notices(Job *base, Task *task)
{
    NoticesJob *job = (NoticesJob *)base;
    if (!profile_check(job->profile, task)) return false;
    append_notices(&job->base.text, job->notices);
    if (job->base.text.length == 0)
        text_add(&job->base.text, job->profile->partial ? "Nothing is odd in the rows so far.\n"
                                                        : "Every column was checked, and nothing is odd.\n");
    return true;
}

static void notices_job_done(Job *base)
{
    NoticesJob *job = (NoticesJob *)base;
    profile_release(job->profile);
    notices_release(job->notices);
    text_done(&job->base.text);
}

static const JobClass notices_class = {run_notices, notices_job_done};

void act_notices(Explorer *explorer, int unused)
{
    (void)unused;
    const Workspace *workspace = explorer_workspace(explorer);
    if (!workspace) return;
    NoticesJob *job = job_new(explorer->jobs, sizeof *job, &notices_class);
    job->profile = profile_retain(workspace->profile);
    job->notices = explorer_gather_notices(explorer);
    Text known = {0};
    append_notices(&known, job->notices);
    pager_open(&explorer->pager, "Notices", text_span(&known), &job->base);
    explorer->pager.shows_notices = true;
    text_done(&known);
}

void act_help(Explorer *explorer, int unused)
{
    static const char prompts[] =
        "\nAt a prompt\n"
        "Tab\tcomplete a name; again for the next\n"
        "Up Down\tearlier answers\n"
        "Ctrl-A Ctrl-E\tto the start, to the end\n"
        "Ctrl-W Ctrl-U\terase a word, or all before the caret\n"
        "\nFormulas\n"
        "filter\tduration_ns > 50us && kernel ~ \"gemm\"\n"
        "per channel\t100 * TCC_HIT[*] / (TCC_HIT[*] + TCC_MISS[*])\n"
        "over channels\tsum mean min max stddev median, as in max(TCC_REQ[*])\n"
        "over rows\ttotal(x) and average(x); a group's ratios come from its totals\n"
        "others\tabs sqrt log2 log10 min(a, b) max(a, b) missing(x), a ? b : c\n";
    (void)unused;
    Text text = {0};
    for (size_t i = 0; action_at(i); i++) {
        const Action *action = action_at(i);
        if (action->section) text_printf(&text, "%s%s\n", i > 0 ? "\n" : "", action->section);
        const size_t start = text.length;
        keymap_append_keys(&explorer->keymap, action, SIZE_MAX, &text);
        if (text.length == start)
            text_printf(&text, ":%s\t%s\n", action->name, action->help);
        else
            text_printf(&text, "\t%s (:%s)\n", action->help, action->name);
    }
    text_add(&text, prompts);
    pager_open(&explorer->pager, "Keys", text_span(&text), NULL);
    text_done(&text);
}
