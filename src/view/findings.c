#include <countertop/view/findings.h>

#include <countertop/analysis/findings/findings.h>
#include <countertop/view/view.h>

#include <math.h>

const PictureType finding_counts_type = {free};

static void add_row(SmallTable *rows, const Finding *finding, const Profile *profile)
{
    const Topic *topic = &finding->topic;
    const FindingPlace *place = &finding->place;
    const char *view = view_fits(view_find(topic->view), profile) ? topic->view : view_default(profile)->name;
    rows_add(rows,
             (Value[]){value_text(finding_severity(finding)), value_text(topic->rule),
                       value_text(finding->subject), value_text(text_string(&finding->evidence)),
                       value_real(round(finding->stake)), value_text(topic->advice), value_text(view),
                       value_text(finding->where.length > 0 ? text_string(&finding->where) : NULL),
                       value_text(finding->kernel), value_text(finding->metric), value_text(finding->by),
                       place->rank, value_text(text_string(&finding->headline)), place->channel, place->row,
                       place->gpu, place->from, place->to, value_integer(finding->is_near_roof)});
}

/* The reason goes in the subject column, because a narrow pane shows only that. */
static void add_skipped_row(SmallTable *rows, const SkippedRule *skipped)
{
    const Value none = value_missing();
    rows_add(rows, (Value[]){value_text("not judged"), value_text(skipped->rule), value_text(skipped->reason),
                             none, none, value_text(skipped->remedy), none, none, none, none, none, none,
                             none, none, none, none, none, none, none});
}

static Table *tabulate(const FindingsReport *report, const Result *result, Shape shape)
{
    static const Column heads[] = {
        {"severity", .type = COLUMN_TEXT,
         .meaning =
             "high from 20 % of the time at stake, medium from 5 %; data is a doubt about the figures"},
        {"rule", .type = COLUMN_TEXT},
        {"subject", .type = COLUMN_TEXT},
        {"evidence", .type = COLUMN_TEXT},
        {"at_stake_ns", .unit = UNIT_NANOSECONDS,
         .meaning = "an estimate of the most that mending it could save"},
        {"advice", .type = COLUMN_TEXT},
        {"view", .type = COLUMN_TEXT, .hidden = true, .meaning = "the view that shows it"},
        {"where", .type = COLUMN_TEXT, .hidden = true, .meaning = "a condition for that view"},
        {"kernel", .type = COLUMN_TEXT, .hidden = true, .meaning = "the kernel to look at there"},
        {"metric", .type = COLUMN_TEXT, .hidden = true, .meaning = "the metric or formula to look at there"},
        {"by", .type = COLUMN_TEXT, .hidden = true, .meaning = "what that view groups by"},
        {"rank", .unit = UNIT_LABEL, .hidden = true, .meaning = "the rank to look at there"},
        {"headline", .type = COLUMN_TEXT, .hidden = true,
         .meaning = "the finding in a few words, with its key figure"},
        {"channel", .unit = UNIT_LABEL, .hidden = true, .meaning = "the channel to look at"},
        {"row", .unit = UNIT_LABEL, .hidden = true,
         .meaning = "the dispatch or run to look at, counted from 0"},
        {"gpu", .type = COLUMN_TEXT, .hidden = true, .meaning = "the GPU to look at"},
        {"from_ns", .unit = UNIT_NANOSECONDS, .hidden = true,
         .meaning = "the `time` at which the plainest evidence begins"},
        {"to_ns", .unit = UNIT_NANOSECONDS, .hidden = true, .meaning = "the `time` at which it ends"},
        {"near_roof", .hidden = true, .meaning = "1 if it says only that the kernel is near its roof"}};
    SmallTable rows = {result->engine->strings, heads, COUNT_OF(heads)};
    for (size_t i = 0; i < report->findings.count; i++)
        add_row(&rows, &report->findings.items[i], result->profile);
    for (size_t i = 0; shape == SHAPE_PICTURE && i < report->skipped.count; i++)
        add_skipped_row(&rows, &report->skipped.items[i]);
    return rows_finish(&rows);
}

static bool view_exists(const char *name)
{
    return view_find(name) != NULL;
}

static bool view_lists_dispatches(const char *name)
{
    return view_find(name)->lists_dispatches;
}

static bool build(Result *result, Selection *selection, Task *task, Shape shape)
{
    static const ViewQuestions views = {view_exists, view_lists_dispatches};
    FindingsReport report;
    const bool done = findings_report(&report, &result->context, selection, &views, task) &&
                      list_table(result, tabulate(&report, result, shape), 3, NULL, task);
    const FindingCounts counts = {report.findings.count, report.skipped_rules};
    result_set_picture(result, &finding_counts_type, memory_copy(&counts, 1, sizeof counts));
    result->total_ns = report.total_ns;
    result->remark = report.remark;
    result->footnote = report.footnote;
    findings_report_done(&report);
    return done;
}

static bool list_findings(Result *result, Selection *selection, Task *task)
{
    return build(result, selection, task, SHAPE_ROWS);
}

static bool show_findings(Result *result, Selection *selection, Task *task)
{
    return build(result, selection, task, SHAPE_PICTURE);
}

const View findings_view = {
    .name = "findings",
    .report = {"Findings", 12, "What costs time and what to try, with the most time at stake first.", -3},
    .subject = SUBJECT_DISPATCHES,
    .fallbacks = SUBJECTS(SUBJECT_RUNS, SUBJECT_SUMMARIES),
    .rows = list_findings,
    .picture = show_findings,
};
