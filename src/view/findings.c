#include <countertop/view/findings.h>

#include <math.h>

static void list_delete(void *picture)
{
    FindingList *list = picture;
    free(list->rows.items);
    free(list);
}

const PictureType finding_list_type = {list_delete};

static const char *intern_unless_empty(StringPool *strings, const Text *text)
{
    return text->length > 0 ? strings_intern(strings, text_span(text)) : NULL;
}

static FindingRow row_of_finding(const Finding *finding, double total, const Result *result)
{
    StringPool *strings = result->engine->strings;
    const Topic *topic = &finding->topic;
    const bool fits = view_fits(view_find(topic->view), result->profile);
    return (FindingRow){.severity = severity_name(finding_severity(finding)),
                        .rule = topic->rule,
                        .subject = strings_intern_text(strings, finding->subject),
                        .headline = intern_unless_empty(strings, &finding->headline),
                        .evidence = strings_intern(strings, text_span(&finding->evidence)),
                        .advice = topic->advice,
                        .view = fits ? topic->view : view_default(result->profile)->name,
                        .where = intern_unless_empty(strings, &finding->where),
                        .kernel = finding->kernel,
                        .metric = finding->metric,
                        .column = finding->column ? finding->column : finding->metric,
                        .by = finding->by,
                        .sort = finding->sort,
                        .place = finding->place,
                        .near_roof = finding->near_roof,
                        .level = finding_severity(finding),
                        .stake = round(finding->stake),
                        .share = finding->stake / total};
}

/* The reason goes in the subject column, because a narrow table shows only that. */
static FindingRow row_of_skipped(const SkippedRule *skipped, StringPool *strings)
{
    return (FindingRow){"not judged",
                        skipped->rule,
                        strings_intern_text(strings, skipped->reason),
                        .advice = strings_intern_text(strings, skipped->remedy),
                        .stake = NAN,
                        .share = NAN};
}

static void add_row(SmallTable *rows, const FindingRow *row)
{
    const FindingPlace *place = &row->place;
    rows_add(rows, (Value[]){value_text(row->severity), value_text(row->rule), value_text(row->subject),
                             value_text(row->evidence), value_real(row->stake), value_text(row->advice),
                             value_text(row->view), value_text(row->where), value_text(row->kernel),
                             value_text(row->metric), value_text(row->by), place->rank,
                             value_text(row->headline), place->channel, place->row, place->gpu, place->from,
                             place->to, value_integer(row->near_roof > 0)});
}

static Table *tabulate(const FindingList *list, const Result *result)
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
    for (size_t i = 0; i < list->rows.count; i++) add_row(&rows, &list->rows.items[i]);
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
    bool done = findings_report(&report, &result->context, selection, &views, task);
    FindingList *list = result_set_picture(result, &finding_list_type, memory_zeroed(1, sizeof *list));
    list->findings = report.findings.count;
    list->skipped = report.skipped_rules;
    for (size_t i = 0; i < report.findings.count; i++)
        ARRAY_PUSH(&list->rows, row_of_finding(&report.findings.items[i], report.total, result));
    for (size_t i = 0; shape == SHAPE_PICTURE && i < report.skipped.count; i++)
        ARRAY_PUSH(&list->rows, row_of_skipped(&report.skipped.items[i], selection->strings));
    done = done && list_table(result, tabulate(list, result), 3, NULL, task);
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
    .report = {"Findings", 12, "What costs time or is in doubt, and what to try.", -3},
    .subject = SUBJECT_DISPATCHES,
    .uses_lanes = true,
    .wants_all_numbers = true,
    .fallbacks = SUBJECTS(SUBJECT_RUNS, SUBJECT_SUMMARIES),
    .rows = list_findings,
    .picture = show_findings,
};
