/* The rules that could not run: why, and what would let them. */
#include "finder.h"

#include <math.h>

static const char way_to_times[] =
    "Record the kernels' timestamps, and open the file as the profiler wrote it.";

static bool is_skipped(const Findings *findings, const char *rule, const char *reason)
{
    for (size_t i = 0; i < findings->report->skipped.count; i++)
        if (strcmp(findings->report->skipped.items[i].rule, rule) == 0 &&
            strcmp(findings->report->skipped.items[i].reason, reason) == 0)
            return true;
    return false;
}

void findings_skip(Findings *findings, const char *rules, const char *reason, const char *way_on)
{
    if (findings->selection->rows->count == 0) return;
    Span rest = span_of(rules);
    for (Span word; span_next_word(&rest, &word);) {
        const char *rule = strings_intern(findings->strings, word);
        if (!is_skipped(findings, rule, reason))
            ARRAY_PUSH(&findings->report->skipped, (SkippedRule){rule, reason, way_on});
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

static const char *way_to_machine(const Findings *findings)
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

static void skip_withheld(Findings *findings, const char *rules, const Attempt *attempt, const char *way_on)
{
    NameArray seen = {0};
    const Column *absent = absent_input(findings, attempt->formula, &seen);
    free(seen.items);
    if (absent && absent->unit == UNIT_NANOSECONDS)
        findings_skip(findings, rules, "The kernels have no durations.", way_to_times);
    else if (absent)
        findings_skip(findings, rules, strings_printf(findings->strings, "It needs %s.", absent->name),
                      way_on);
    else
        findings_skip(findings, rules, strings_printf(findings->strings, "It %s.", attempt->reason),
                      way_to_machine(findings));
}

void findings_skip_attempt(Findings *findings, const char *rules, const Attempt *attempt, const char *way_on)
{
    if (!way_on) way_on = "Profile again, and collect what it needs.";
    if (attempt->availability == METRIC_WITHHELD)
        skip_withheld(findings, rules, attempt, way_on);
    else if (attempt->availability == METRIC_FAULTY)
        findings_skip(findings, rules,
                      strings_printf(findings->strings, "It is faulty: %s.", attempt->reason),
                      "Correct it in your metric file.");
    else if (attempt->availability == METRIC_FOREIGN)
        findings_skip(findings, rules, "The catalog has no formula for it on this architecture.",
                      "A metric file of your own can add one.");
    else
        findings_skip(findings, rules, strings_printf(findings->strings, "It %s.", attempt->reason), way_on);
}

bool findings_require(Findings *findings, const char *rules, const char *formula, const char *way_on)
{
    const Attempt attempt = findings_attempt(findings, formula, NULL);
    if (attempt.availability != METRIC_READY) findings_skip_attempt(findings, rules, &attempt, way_on);
    return attempt.availability == METRIC_READY;
}

bool findings_require_times(Findings *findings, const char *rules)
{
    if (isnan(findings->total))
        findings_skip(findings, rules, "The kernels have no durations.", way_to_times);
    return !isnan(findings->total);
}

void findings_skip_totals(Findings *findings, const char *rules)
{
    findings_skip(findings, rules, "The file has totals, and no single dispatches.",
                  "Open the kernel trace.");
}

double findings_reach(const Findings *findings, size_t row)
{
    const double reach = findings->times[row] / findings->total;
    return isnan(reach) ? 1 : reach;
}

void findings_skip_unknown(Findings *findings, const char *rules, double share)
{
    if (share < LEAST_REACH) return;
    const char *subjects = findings->context->subject == SUBJECT_RUNS ? "runs" : "kernels";
    findings_skip(
        findings, rules,
        share >= 1
            ? strings_printf(findings->strings, "Its inputs have no values for some or all %s.", subjects)
            : strings_printf(findings->strings, "Its inputs have no values for %s that take %s of the time.",
                             subjects, label_real(100 * share, UNIT_PERCENT).text),
        "Collect the same counters and times for all of them.");
}

static bool have_one_cause(const SkippedRule *a, const SkippedRule *b)
{
    return strcmp(a->reason, b->reason) == 0 && strcmp(a->way_on, b->way_on) == 0;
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
        text_printf(text, ": %s %s", skipped[i].reason, skipped[i].way_on);
    }
}

void findings_sum_up(const Findings *findings)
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
    else if (report->findings.count == 0 && findings->context->subject == SUBJECT_RUNS)
        text_add(&text,
                 "No finding. The built-in rules check the counts and compare ranks or threads; they do "
                 "not judge how well a CPU is used.");
    else if (report->findings.count == 0)
        text_add(&text, "No finding, and every rule that applies could run.");
    append_causes(&text, findings->report->skipped.items, findings->report->skipped.count);
    if (text.length > 0) report->footnote = strings_intern(findings->strings, text_span(&text));
    text_done(&text);
}
