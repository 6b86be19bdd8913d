#include <countertop/analysis/findings/findings.h>

#include "finder.h"
#include "run_groups.h"

#include <countertop/analysis/names/abbreviations.h>
#include <countertop/query/aggregate.h>

#include <math.h>

/* Shares of all the time. */
#define HIGH_SHARE 0.20
#define MEDIUM_SHARE 0.05

enum { NAMED_PER_RULE = 3, NAME_WIDTH = 60 };

#define OF(subject) (1U << (subject))
#define OF_KERNELS (OF(SUBJECT_DISPATCHES) | OF(SUBJECT_SUMMARIES))

/* Where values must be parsed, another pass costs more than folding what the rules may never need. */
static bool find_odd_values(Findings *findings, Task *task)
{
    Inspection inspections[2] = {inspect_counts(findings)};
    const size_t count = findings->context->subject == SUBJECT_SUMMARIES ? 1 : 2;
    if (count > 1) inspections[1] = inspect_limits(findings);
    const Scan scans[] = {inspections[0].scan, inspections[1].scan};
    bool folds = false;
    for (size_t i = 0; findings->context->subject == SUBJECT_DISPATCHES && i < scans[0].column_count; i++)
        folds |= !scans[0].columns[i].source->class->list_inputs && !column_is_checked(&scans[0].columns[i]);
    if (folds) rules_ask_ahead(findings);
    bool done = folds ? aggregate_source_fold_beside(findings->listing.aggregates, task, scans, count)
                      : columns_scan_together(task, scans, count);
    for (size_t i = 0; i < COUNT_OF(inspections) && inspections[i].finish; i++)
        done = inspections[i].finish(findings, scans[i].context, done, task);
    return done;
}

static const struct {
    Finder *find;
    unsigned subjects;
    bool doubts; /* it judges the data, and so sees the warm-up too. These come first */
} finders[] = {
    {find_odd_values, OF_KERNELS | OF(SUBJECT_RUNS), true},
    {find_odd_times, OF(SUBJECT_DISPATCHES), true},
    {find_disagreements, OF(SUBJECT_DISPATCHES), true},
    {find_multiplexing, OF(SUBJECT_RUNS), true},
    {find_by_catalog, OF_KERNELS | OF(SUBJECT_RUNS)},
    {find_advice, OF(SUBJECT_DISPATCHES)},
    {find_bounds, OF_KERNELS},
    {find_idling, OF_KERNELS},
    {find_odd_calls, OF_KERNELS},
    {find_stragglers, OF_KERNELS | OF(SUBJECT_RUNS)},
    {find_pipeline_bounds, OF(SUBJECT_RUNS)},
    {find_time_off_cpu, OF(SUBJECT_RUNS)},
    {find_phases, OF(SUBJECT_RUNS)},
    {find_exposed_communication, OF_KERNELS}, /* after the stragglers, which may explain it */
};

/* A run that lies inside another has its time counted there. */
static bool sum_runs(Findings *findings, Task *task)
{
    Listing all;
    double *total = listing_init_grouped(&all, findings->selection, NULL, task)
                        ? findings_evaluate(findings, &all, runtime_formula(findings->selection->table), task)
                        : NULL;
    const bool done = total != NULL;
    if (done) findings->total = *total;
    free(total);
    listing_done(&all);
    return done;
}

static bool list_subjects(Findings *findings, Task *task)
{
    Listing *listing = &findings->listing;
    const Column *names = NULL;
    if (findings->context->subject == SUBJECT_RUNS) {
        listing_init(listing, findings->selection);
        names = table_standard(findings->selection->table, COLUMN_RUN);
        Listing every = *listing;
        every.rows = row_set_all(listing->rows->row_count);
        if (sum_runs(findings, task))
            findings->times = findings_evaluate(findings, &every, "1e9 * cpu_seconds", task);
        row_set_release(every.rows);
    } else if (listing_init_grouped(listing, findings->selection, standard_name(COLUMN_KERNEL), task) &&
               listing_add_statistics(listing, task, &findings->report->total_ns)) {
        names = table_standard(listing->own, COLUMN_KERNEL);
        findings->times = numbers_read(task, table_standard(listing->own, COLUMN_TOTAL), 1, listing->rows);
        if (value_is_number(findings->report->total_ns))
            findings->total = value_to_real(findings->report->total_ns);
    }
    if (!findings->times) return false;
    if (findings->total <= 0) findings->total = NAN;
    uint32_t *rows = indices_in_order(listing->rows->row_count);
    const bool done = columns_gather(task, names, 1, rows, listing->rows->row_count, &findings->names);
    free(rows);
    return done;
}

static int compare_importance(const void *a, const void *b)
{
    const Finding *left = a;
    const Finding *right = b;
    const double shares[] = {isnan(left->share) ? -1 : left->share, isnan(right->share) ? -1 : right->share};
    if (shares[0] != shares[1]) return shares[0] < shares[1] ? 1 : -1;
    if (left->topic.about_data != right->topic.about_data) return left->topic.about_data ? -1 : 1;
    const int by_rule = strcmp(left->topic.rule, right->topic.rule);
    if (by_rule != 0) return by_rule;
    if (left->subject_share > right->subject_share || left->subject_share < right->subject_share)
        return left->subject_share < right->subject_share ? 1 : -1;
    return compare_naturally(left->subject, right->subject);
}

static int compare_by_rule(const void *a, const void *b)
{
    const int by_rule = strcmp(((const Finding *)a)->topic.rule, ((const Finding *)b)->topic.rule);
    return by_rule != 0 ? by_rule : compare_importance(a, b);
}

static double least_share_of_severity(double share)
{
    return share >= HIGH_SHARE ? HIGH_SHARE : share >= MEDIUM_SHARE ? MEDIUM_SHARE : -1;
}

/* The sum of those that are known. */
static double add_known(double a, double b)
{
    return isnan(a) ? b : isnan(b) ? a : a + b;
}

/* Rewords a finding to stand for itself and `others` more of its rule, whose figures were already added to
 * it. */
static void summarise_others(Finding *finding, size_t others, bool some_are_named, StringPool *strings)
{
    const char *name = finding->subject;
    if (finding->kernel) {
        Abbreviations *short_names = abbreviations_new(strings, &finding->kernel, 1, NAME_WIDTH);
        name = abbreviation_of(short_names, name);
        abbreviations_delete(short_names);
    }
    finding->subject = strings_printf(strings, "%s %s%s", label_count(others + 1).text,
                                      some_are_named ? "more " : "", finding->topic.subjects);
    text_splice(&finding->headline, 0, 0, span_of("the foremost: "));
    text_splice(&finding->evidence, 0, 0, span_of(strings_printf(strings, "The foremost is %s. ", name)));
}

/* Keeps the first few of one rule's findings, and one that sums up the rest. Gives how many it kept. */
static size_t condense_rule(Finding *findings, size_t count, Finding **kept, StringPool *strings)
{
    size_t named = 0;
    size_t others = 0;
    Finding *rest = NULL;
    for (Finding *finding = findings; finding < findings + count; finding++) {
        if (named < NAMED_PER_RULE && !(finding->subject_share < LEAST_TIME_SHARE)) {
            kept[named++] = finding;
        } else if (!rest) {
            rest = finding;
        } else {
            others++;
            if (rest->near_roof > 0) rest->near_roof += finding->near_roof;
            rest->stake = add_known(rest->stake, finding->stake);
            rest->subject_share += finding->subject_share;
            /* Doubts about different counters may be about the same time. */
            if (!rest->topic.about_data) rest->share = add_known(rest->share, finding->share);
        }
    }
    if (!rest || (rest->subject_share < MEDIUM_SHARE && !(rest->share >= LEAST_TIME_SHARE))) return named;
    /* The summary is ranked just after its rule's named findings, unless its severity is higher. */
    if (named > 0 && rest->share >= kept[named - 1]->share)
        rest->share = fmax(nextafter(kept[named - 1]->share, -1), least_share_of_severity(rest->share));
    rest->subject_share = 0;
    if (others > 0) summarise_others(rest, others, named > 0, strings);
    kept[named] = rest;
    return named + 1;
}

static int compare_kept(const void *a, const void *b)
{
    return compare_importance(*(Finding *const *)a, *(Finding *const *)b);
}

static bool have_one_cause(const SkippedRule *a, const SkippedRule *b)
{
    return strcmp(a->reason, b->reason) == 0 && strcmp(a->remedy, b->remedy) == 0;
}

/* A line for each cause, with the rules that it stops. */
static void append_causes(Text *text, const SkippedRule *skipped, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (!have_one_cause(&skipped[first], &skipped[i])) first++;
        if (first < i) continue;
        text_printf(text, "\nnot judged: %s", skipped[i].rule);
        for (size_t k = i + 1; k < count; k++)
            if (have_one_cause(&skipped[k], &skipped[i])) text_printf(text, ", %s", skipped[k].rule);
        text_printf(text, ": %s %s", skipped[i].reason, skipped[i].remedy);
    }
}

/* Sets the report's footnote and its count of skipped rules, once it has its findings. */
static void findings_sum_up(const Findings *findings)
{
    FindingsReport *report = findings->report;
    NameArray rules = {0};
    for (size_t i = 0; i < findings->report->skipped.count; i++)
        if (!names_have(&rules, findings->report->skipped.items[i].rule))
            ARRAY_PUSH(&rules, findings->report->skipped.items[i].rule);
    report->skipped_rules = rules.count;
    free(rules.items);

    Text text = {0};
    if (report->skipped_rules > 0)
        text_printf(&text, "%s%s could not run.", report->findings.count > 0 ? "" : "No finding, but ",
                    label_plural(report->skipped_rules, "rule", "rules").text);
    else if (findings->selection->rows->count == 0)
        text_add(&text, "Nothing is selected, so nothing was judged.");
    else if (report->findings.count == 0)
        text_add(&text, "No finding, and every rule that applies could run.");
    append_causes(&text, findings->report->skipped.items, findings->report->skipped.count);
    if (text.length > 0) report->footnote = strings_intern(findings->strings, text_span(&text));
    text_done(&text);
}

static void finding_done(Finding *finding)
{
    text_done(&finding->headline);
    text_done(&finding->evidence);
    text_done(&finding->where);
}

/* Moves the findings that are worth a row into the report, in order of importance. */
static void choose_findings(Findings *findings)
{
    Finding *all = findings->list.items;
    const size_t count = findings->list.count;
    Finding **kept = memory_new(count, sizeof *kept);
    size_t kept_count = 0;
    if (count > 0) qsort(all, count, sizeof *all, compare_by_rule);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(all[end].topic.rule, all[first].topic.rule) == 0) end++;
        kept_count += condense_rule(all + first, end - first, kept + kept_count, findings->strings);
    }
    qsort(kept, kept_count, sizeof *kept, compare_kept);
    for (size_t i = 0; i < kept_count; i++) {
        ARRAY_PUSH(&findings->report->findings, *kept[i]);
        *kept[i] = (Finding){0};
    }
    free(kept);
}

/* Tells which dispatch a finding points at, and when it ran. A finding about a gap has its time already. */
static bool describe_dispatch(const Findings *findings, FindingPlace *place, Task *task)
{
    enum { KERNEL, DISPATCH, START, TIME, DURATION, INPUT_COUNT };
    static const ColumnId ids[] = {COLUMN_KERNEL, COLUMN_DISPATCH, COLUMN_START, COLUMN_TIME,
                                   COLUMN_DURATION};
    if (findings->context->subject != SUBJECT_DISPATCHES || place->row.tag == VALUE_MISSING ||
        place->from.tag != VALUE_MISSING)
        return true;
    Column columns[INPUT_COUNT];
    for (size_t i = 0; i < INPUT_COUNT; i++) columns[i] = *table_standard(findings->selection->table, ids[i]);
    Block *blocks[INPUT_COUNT];
    const uint32_t row = (uint32_t)place->row.integer;
    if (!columns_gather(task, columns, INPUT_COUNT, &row, 1, blocks)) return false;
    place->kernel = block_get(blocks[KERNEL], 0);
    place->dispatch = block_get(blocks[DISPATCH], 0);
    place->start = block_get(blocks[START], 0);
    if (blocks[TIME]->tags[0] == VALUE_INTEGER && blocks[DURATION]->tags[0] == VALUE_INTEGER) {
        place->from = block_get(blocks[TIME], 0);
        place->to = value_integer(place->from.integer + blocks[DURATION]->cells[0].integer);
    }
    blocks_release(blocks, INPUT_COUNT);
    return true;
}

static void forget_subjects(Findings *findings)
{
    free(findings->times);
    block_release(findings->names);
    listing_done(&findings->listing);
    findings->times = NULL;
    findings->names = NULL;
}

static bool run_finders(Findings *findings, bool doubts, Task *task)
{
    bool done = true;
    for (size_t i = 0; done && i < COUNT_OF(finders); i++)
        done = finders[i].doubts != doubts || !(finders[i].subjects & OF(findings->context->subject)) ||
               finders[i].find(findings, task);
    return done;
}

static bool leave_out_warm_up(Findings *findings, Task *task)
{
    RowSet *steady = NULL;
    if (!findings_find_steady_rows(findings, &steady, task)) return false;
    if (!steady) return true;
    forget_subjects(findings);
    row_set_release(findings->selection->rows);
    findings->selection->rows = steady;
    return list_subjects(findings, task);
}

bool findings_report(FindingsReport *report, const QueryContext *context, Selection *selection,
                     const ViewQuestions *views, Task *task)
{
    *report = (FindingsReport){0};
    Findings findings = {context, views, report, selection, selection->strings, .total = NAN};
    bool done = list_subjects(&findings, task) && run_finders(&findings, true, task) &&
                leave_out_warm_up(&findings, task) && run_finders(&findings, false, task);
    if (done) {
        report->total = findings.total;
        choose_findings(&findings);
        findings_sum_up(&findings);
        if (findings.warm_up)
            report->footnote = strings_printf(findings.strings, "%s\n%s", findings.warm_up,
                                              report->footnote ? report->footnote : "");
    }
    for (size_t i = 0; done && i < report->findings.count; i++)
        done = describe_dispatch(&findings, &report->findings.items[i].place, task);
    for (size_t i = 0; i < findings.list.count; i++) finding_done(&findings.list.items[i]);
    free(findings.list.items);
    forget_subjects(&findings);
    return done;
}

void findings_report_done(FindingsReport *report)
{
    for (size_t i = 0; i < report->findings.count; i++) finding_done(&report->findings.items[i]);
    free(report->findings.items);
    free(report->skipped.items);
}

Severity finding_severity(const Finding *finding)
{
    return finding->topic.about_data        ? SEVERITY_DATA
           : finding->share >= HIGH_SHARE   ? SEVERITY_HIGH
           : finding->share >= MEDIUM_SHARE ? SEVERITY_MEDIUM
                                            : SEVERITY_LOW;
}

const char *severity_name(Severity severity)
{
    static const char *const names[] = {"high", "medium", "low", "data"};
    return names[severity];
}
