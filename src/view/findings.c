/* What deserves attention in the program and in its data, by the time at stake. */
#include "findings.h"

#include "small_table.h"
#include "views.h"

#include <countertop/model/reading.h>
#include <countertop/view/abbreviations.h>

#include <math.h>
#include <stdio.h>

/* Shares of all the time. */
#define HIGH_SHARE 0.20
#define MEDIUM_SHARE 0.05

enum { NAMED_PER_RULE = 3, NAME_WIDTH = 60 };

#define OF_KERNELS (OF(SUBJECT_DISPATCHES) | OF(SUBJECT_SUMMARIES))

static const struct {
    Finder *find;
    unsigned subjects;
} families[] = {
    {find_odd_counts, OF_KERNELS | OF(SUBJECT_RUNS)},
    {find_broken_limits, OF(SUBJECT_DISPATCHES) | OF(SUBJECT_RUNS)},
    {find_odd_times, OF(SUBJECT_DISPATCHES)},
    {find_disagreements, OF(SUBJECT_DISPATCHES)},
    {find_multiplexing, OF(SUBJECT_RUNS)},
    {find_by_catalog, OF_KERNELS | OF(SUBJECT_RUNS)},
    {find_bounds, OF_KERNELS},
    {find_idling, OF_KERNELS},
    {find_odd_calls, OF_KERNELS},
    {find_stragglers, OF_KERNELS | OF(SUBJECT_RUNS)},
    {find_exposed_communication, OF_KERNELS}, /* after the stragglers, which may explain it */
};

Finding *findings_add(Findings *findings, const Topic *topic, const char *subject, double stake)
{
    ARRAY_PUSH(&findings->list, (Finding){*topic, subject, .stake = topic->about_data ? NAN : stake,
                                          .share = stake / findings->total, .reach = NAN});
    return &findings->list.items[findings->list.count - 1];
}

Finding *findings_add_row(Findings *findings, const Topic *topic, size_t row, double stake)
{
    Text name = {0};
    value_append_exact(&name, block_get(findings->names, row));
    Finding *finding =
        findings_add(findings, topic, strings_intern(findings->strings, text_span(&name)), stake);
    text_done(&name);
    finding->row = row;
    finding->reach = findings->times[row] / findings->total;
    if (findings->result->subject == SUBJECT_RUNS)
        finding_narrow(finding, standard_name(COLUMN_RUN), block_get(findings->names, row));
    else
        finding->kernel = finding->subject;
    if (finding->kernel && strcmp(topic->view, "dispatches") == 0)
        finding_narrow(finding, standard_name(COLUMN_KERNEL), value_text(finding->kernel));
    return finding;
}

void finding_narrow(Finding *finding, const char *name, Value value)
{
    if (value.tag == VALUE_MISSING) return;
    if (finding->where.length > 0) text_add(&finding->where, " && ");
    formula_append_name(&finding->where, name);
    text_add(&finding->where, " == ");
    formula_append_value(&finding->where, value);
}

Label label_rough(double real)
{
    if (fabs(real) >= 100) return label_real(round(real), UNIT_NONE);
    Label label;
    snprintf(label.text, sizeof label.text, "%.3g", real);
    return label;
}

/* A run that lies inside another has its time counted there. */
static bool sum_runs(Findings *findings, Task *task)
{
    Listing all;
    double *total = listing_init_grouped(&all, findings->selection, NULL, task)
                        ? findings_evaluate(findings, &all, "total(1e9 * cpu_seconds)", task)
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
    if (findings->result->subject == SUBJECT_RUNS) {
        listing_init(listing, findings->selection);
        names = table_standard(findings->selection->table, COLUMN_RUN);
        Listing every = *listing;
        every.rows = row_set_all(listing->rows->row_count);
        if (sum_runs(findings, task))
            findings->times = findings_evaluate(findings, &every, "1e9 * cpu_seconds", task);
        row_set_release(every.rows);
    } else if (listing_init_grouped(listing, findings->selection, standard_name(COLUMN_KERNEL), task) &&
               listing_add_statistics(listing, task, &findings->result->total_ns)) {
        names = table_standard(listing->own, COLUMN_KERNEL);
        findings->times = numbers_read(task, table_standard(listing->own, COLUMN_TOTAL), 1, listing->rows);
        if (value_is_number(findings->result->total_ns))
            findings->total = value_to_real(findings->result->total_ns);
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
    if (left->reach > right->reach || left->reach < right->reach) return left->reach < right->reach ? 1 : -1;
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

/* Makes one finding stand for itself and `others`, whose figures it has already. */
static void speak_for(Finding *finding, size_t others, bool some_are_named, StringPool *strings)
{
    const char *name = finding->subject;
    if (finding->kernel) {
        Abbreviations *short_names = abbreviations_new(strings, &finding->kernel, 1, NAME_WIDTH);
        name = abbreviation_of(short_names, name);
        abbreviations_delete(short_names);
    }
    finding->subject = strings_printf(strings, "%s %s%s", label_count(others + 1).text,
                                      some_are_named ? "more " : "", finding->topic.subjects);
    text_splice(&finding->evidence, 0, 0, span_of(strings_printf(strings, "The foremost is %s. ", name)));
}

/* Keeps the first few of one rule's findings, and one for the rest. Gives their number. */
static size_t condense_rule(Finding *findings, size_t count, Finding **kept, StringPool *strings)
{
    size_t named = 0;
    size_t others = 0;
    Finding *rest = NULL;
    for (Finding *finding = findings; finding < findings + count; finding++) {
        if (named < NAMED_PER_RULE && !(finding->reach < LEAST_REACH)) {
            kept[named++] = finding;
        } else if (!rest) {
            rest = finding;
        } else {
            others++;
            rest->stake = add_known(rest->stake, finding->stake);
            rest->reach += finding->reach;
            /* Doubts about different counters may be about the same time. */
            if (!rest->topic.about_data) rest->share = add_known(rest->share, finding->share);
        }
    }
    if (!rest || (rest->reach < MEDIUM_SHARE && !(rest->share >= LEAST_REACH))) return named;
    /* It follows those that are named, unless it is more severe. */
    if (named > 0 && rest->share >= kept[named - 1]->share)
        rest->share = fmax(nextafter(kept[named - 1]->share, -1), least_share_of_severity(rest->share));
    rest->reach = 0;
    if (others > 0) speak_for(rest, others, named > 0, strings);
    kept[named] = rest;
    return named + 1;
}

static void add_row(Rows *rows, const Finding *finding, const Profile *profile)
{
    const Topic *topic = &finding->topic;
    const char *view = view_fits(view_find(topic->view), profile) ? topic->view : view_default(profile)->name;
    const char *severity = topic->about_data                ? "data"
                           : finding->share >= HIGH_SHARE   ? "high"
                           : finding->share >= MEDIUM_SHARE ? "medium"
                                                            : "low";
    rows_add(rows, (Value[]){value_text(severity), value_text(topic->rule), value_text(finding->subject),
                             value_text(text_string(&finding->evidence)), value_real(round(finding->stake)),
                             value_text(topic->advice), value_text(view),
                             value_text(finding->where.length > 0 ? text_string(&finding->where) : NULL),
                             value_text(finding->kernel), value_text(finding->metric),
                             value_text(finding->by), finding->rank});
}

/* The reason stands as the subject, which is what a narrow pane shows. */
static void add_skipped_row(Rows *rows, const SkippedRule *skipped)
{
    const Value none = value_missing();
    rows_add(rows, (Value[]){value_text("not judged"), value_text(skipped->rule), value_text(skipped->reason),
                             none, none, value_text(skipped->way_on), none, none, none, none, none, none});
}

static int compare_kept(const void *a, const void *b)
{
    return compare_importance(*(Finding *const *)a, *(Finding *const *)b);
}

static Table *tabulate(Findings *findings, Shape shape)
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
        {"rank", .unit = UNIT_LABEL, .hidden = true, .meaning = "the rank to look at there"}};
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
    Rows rows = {findings->strings, heads, COUNT_OF(heads)};
    for (size_t i = 0; i < kept_count; i++) add_row(&rows, kept[i], findings->result->profile);
    free(kept);
    for (size_t i = 0; shape == SHAPE_PICTURE && i < findings->skipped.count; i++)
        add_skipped_row(&rows, &findings->skipped.items[i]);
    findings->result->rules.findings = kept_count;
    findings_sum_up(findings);
    return rows_finish(&rows);
}

static bool build(Result *result, Selection *selection, Task *task, Shape shape)
{
    Findings findings = {result, selection, selection->strings, .total = NAN};
    bool done = list_subjects(&findings, task);
    for (size_t i = 0; done && i < COUNT_OF(families); i++)
        done = !(families[i].subjects & OF(result->subject)) || families[i].find(&findings, task);
    done = done && list_closed(result, tabulate(&findings, shape), 3, NULL, task);
    for (size_t i = 0; i < findings.list.count; i++) {
        text_done(&findings.list.items[i].evidence);
        text_done(&findings.list.items[i].where);
    }
    free(findings.list.items);
    free(findings.skipped.items);
    free(findings.times);
    block_release(findings.names);
    listing_done(&findings.listing);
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

const View findings_view = {"findings", SUBJECT_DISPATCHES, .rows = list_findings, .picture = show_findings,
                            .other_subjects = OF(SUBJECT_RUNS) | OF(SUBJECT_SUMMARIES)};
