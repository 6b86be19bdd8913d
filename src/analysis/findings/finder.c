#include "finder.h"

#include <countertop/analysis/time/lanes.h>
#include <countertop/formula/bounds.h>

#include <math.h>
#include <stdio.h>

Finding *findings_add(Findings *findings, const Topic *topic, const char *subject, double stake)
{
    ARRAY_PUSH(&findings->list, (Finding){*topic, subject, .stake = topic->about_data ? NAN : stake,
                                          .share = stake / findings->total, .subject_share = NAN});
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
    finding->subject_share = findings->times[row] / findings->total;
    if (findings->context->subject == SUBJECT_RUNS) {
        finding_narrow(finding, standard_name(COLUMN_RUN), block_get(findings->names, row));
        finding->place.row = value_integer(row);
    } else {
        finding->kernel = finding->subject;
    }
    if (finding->kernel && findings->views->lists_dispatches(topic->view))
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

/* A point within a number, an abbreviation or an address is followed by no capital. */
size_t first_sentence_length(const char *text)
{
    for (const char *end = strstr(text, ". "); end; end = strstr(end + 1, ". "))
        if (end[2] >= 'A' && end[2] <= 'Z') return (size_t)(end + 1 - text);
    return strlen(text);
}

void finding_point_at(Finding *finding, const char *name, StringPool *strings)
{
    Text formula = {0};
    formula_append_name(&formula, name);
    finding->metric = strings_intern(strings, text_span(&formula));
    finding->column = name;
    text_done(&formula);
}

Finding *findings_add_counter(Findings *findings, const Topic *topic, const char *name)
{
    Finding *finding = findings_add(findings, topic, name, NAN);
    finding_point_at(finding, name, findings->strings);
    const Subject subject = findings->context->subject;
    finding->topic.view = subject == SUBJECT_RUNS         ? "runs"
                          : subject == SUBJECT_DISPATCHES ? "dispatches"
                                                          : "kernels";
    return finding;
}

/* A rule's formula is compiled as a metric's peak is: it may name anything in the catalog, and has no name
 * itself. */
Attempt findings_attempt(const Findings *findings, const char *formula, const char *architectures)
{
    Alternative only = {formula};
    return compile_peak(findings->selection->compiler,
                        &(Metric){formula, .architectures = architectures, .peaks = {&only, 1}});
}

bool findings_compile(const Findings *findings, const char *formula, Compiled *compiled)
{
    const Attempt attempt = findings_attempt(findings, formula, NULL);
    *compiled = attempt.compiled;
    return attempt.availability == METRIC_READY;
}

double *findings_evaluate(const Findings *findings, const Listing *listing, const char *formula, Task *task)
{
    Compiled compiled;
    if (findings_compile(findings, formula, &compiled)) {
        const Column column = listing_column(listing, compiled.nodes[0]);
        return numbers_read(task, &column, 1, listing->rows);
    }
    double *values = memory_new(listing->rows->count, sizeof *values);
    for (size_t i = 0; i < listing->rows->count; i++) values[i] = NAN;
    return values;
}

static const char remedy_for_times[] =
    "Record the kernels' timestamps, and open the file as the profiler wrote it.";

static bool is_skipped(const Findings *findings, const char *rule, const char *reason)
{
    for (size_t i = 0; i < findings->report->skipped.count; i++)
        if (strcmp(findings->report->skipped.items[i].rule, rule) == 0 &&
            strcmp(findings->report->skipped.items[i].reason, reason) == 0)
            return true;
    return false;
}

void findings_skip(Findings *findings, const char *rules, const char *reason, const char *remedy)
{
    if (findings->selection->rows->count == 0) return;
    Span rest = span_of(rules);
    for (Span word; span_next_word(&rest, &word);) {
        const char *rule = strings_intern(findings->strings, word);
        if (!is_skipped(findings, rule, reason))
            ARRAY_PUSH(&findings->report->skipped, (SkippedRule){rule, reason, remedy});
    }
}

/* A standard column without values that the formula names, directly or through metrics; NULL if none. */
static const Column *absent_input(const Findings *findings, const char *formula, NameArray *seen)
{
    const Selection *selection = findings->selection;
    const Column *absent = NULL;
    NameArray names = {0};
    formula_list_names(selection->compiler, formula, &names);
    for (size_t i = 0; !absent && i < names.count; i++) {
        if (names_have(seen, names.items[i])) continue;
        ARRAY_PUSH(seen, names.items[i]);
        const Metric *metric = catalog_find(selection->catalog, names.items[i]);
        const Attempt *inner = metric ? compile_metric(selection->compiler, metric) : NULL;
        const Column *column = table_find(selection->table, names.items[i]);
        if (inner && inner->availability == METRIC_WITHHELD)
            absent = absent_input(findings, inner->formula, seen);
        else if (column && column->absent)
            absent = column;
    }
    free(names.items);
    return absent;
}

static const char *remedy_for_machine(const Findings *findings)
{
    const Machine *machine = &findings->selection->machine;
    for (size_t id = 0; machine->model && id < MOST_CONSTANTS; id++)
        if (machine->constants[id].doubtful)
            return strings_printf(
                findings->strings,
                "If the program had a whole %s, give --machine %s, or :machine in the explorer.",
                machine->model, machine->model);
    return "Name the AMD GPU with --machine, or :machine in the explorer.";
}

static void skip_withheld(Findings *findings, const char *rules, const Attempt *attempt, const char *remedy)
{
    NameArray seen = {0};
    const Column *absent = absent_input(findings, attempt->formula, &seen);
    free(seen.items);
    if (absent && absent->unit == UNIT_NANOSECONDS)
        findings_skip(findings, rules, "The kernels have no durations.", remedy_for_times);
    else if (absent)
        findings_skip(findings, rules, strings_printf(findings->strings, "It needs %s.", absent->name),
                      remedy);
    else
        findings_skip(findings, rules, strings_printf(findings->strings, "It %s.", attempt->reason),
                      remedy_for_machine(findings));
}

void findings_skip_attempt(Findings *findings, const char *rules, const Attempt *attempt, const char *remedy)
{
    if (!remedy) remedy = "Profile again, and collect what it needs.";
    if (attempt->availability == METRIC_WITHHELD)
        skip_withheld(findings, rules, attempt, remedy);
    else if (attempt->availability == METRIC_FAULTY)
        findings_skip(findings, rules,
                      strings_printf(findings->strings, "It is faulty: %s.", attempt->reason),
                      "Correct it in your metric file.");
    else if (attempt->availability == METRIC_FOREIGN)
        findings_skip(findings, rules, "The catalog has no formula for it on this architecture.",
                      "A metric file of your own can add one.");
    else
        findings_skip(findings, rules, strings_printf(findings->strings, "It %s.", attempt->reason), remedy);
}

bool findings_require(Findings *findings, const char *rules, const char *formula, const char *remedy)
{
    const Attempt attempt = findings_attempt(findings, formula, NULL);
    if (attempt.availability != METRIC_READY) findings_skip_attempt(findings, rules, &attempt, remedy);
    return attempt.availability == METRIC_READY;
}

bool findings_require_times(Findings *findings, const char *rules)
{
    if (isnan(findings->total))
        findings_skip(findings, rules, "The kernels have no durations.", remedy_for_times);
    return !isnan(findings->total);
}

void findings_skip_totals(Findings *findings, const char *rules)
{
    findings_skip(findings, rules, "The file has totals, and no single dispatches.",
                  "Open the kernel trace.");
}

double findings_time_share(const Findings *findings, size_t row)
{
    const double subject_share = findings->times[row] / findings->total;
    return isnan(subject_share) ? 1 : subject_share;
}

void findings_skip_unknown(Findings *findings, const char *rules, double share)
{
    if (share < LEAST_TIME_SHARE) return;
    const char *subjects = findings->context->subject == SUBJECT_RUNS ? "runs" : "kernels";
    findings_skip(
        findings, rules,
        share >= 1
            ? strings_printf(findings->strings, "Its inputs have no values for some or all %s.", subjects)
            : strings_printf(findings->strings, "Its inputs have no values for %s that take %s of the time.",
                             subjects, label_real(100 * share, UNIT_PERCENT).text),
        "Collect the same counters and times for all of them.");
}

bool findings_require_trace(Findings *findings, const char *rules, Task *task, bool *traced)
{
    const Table *table = findings->selection->table;
    *traced = false;
    if (findings->context->subject != SUBJECT_DISPATCHES) {
        findings_skip_totals(findings, rules);
        return true;
    }
    if (!findings_require_times(findings, rules)) return true;
    const Lanes *lanes = profile_lanes(findings->context->engine, findings->context->profile, task);
    if (!lanes) return false;
    const bool is_stack = findings->context->profile->is_stack;
    Column keys[2];
    size_t width = 0;
    if (is_stack) keys[width++] = *table_find(table, lanes->rank_column);
    if (table_standard(table, COLUMN_RANK)) keys[width++] = *table_standard(table, COLUMN_RANK);
    RowSet *all = row_set_all(table->row_count);
    Grouping *ranks = grouping_new(task, all, keys, width);
    row_set_release(all);
    if (!ranks) return false;
    if (lanes->devices.count == 0)
        findings_skip(findings, rules, "The dispatches have no start times.", "Record a kernel trace.");
    else if (lanes->devices.count < ranks->count)
        findings_skip(findings, rules,
                      "Not every rank has a timeline of its own, so their clocks may be mixed.",
                      "Open a folder with a kernel trace for each rank.");
    else if (lanes_are_serialised(lanes, findings->context->profile))
        findings_skip(findings, rules, "Collecting counters makes kernels run one at a time, with gaps.",
                      "Open a kernel trace without counters, such as a workload's timestamps.csv alone.");
    else
        *traced = true;
    grouping_release(ranks);
    return true;
}
