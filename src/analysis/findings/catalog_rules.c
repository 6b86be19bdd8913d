/* Applies the catalog's rules to each kernel or run. All rules test their first condition together, then
 * their second, and so on, so that they share passes over the file. */
#include "finder.h"

#include <countertop/formula/bounds.h>
#include <countertop/model/reading.h>
#include <countertop/query/doubts.h>
#include <countertop/query/samples.h>

#include <math.h>

/* A rule that is being applied. One that lacks an input still has its earlier conditions tested, because
 * those may clear every row, and then nothing is left unjudged. */
typedef struct Check {
    const ThresholdRule *rule;
    ARRAY(Compiled)
    formulas;            /* the conditions, the stake, and the figures of the sentence and the headline */
    Attempt failure;     /* why the next formula did not compile; METRIC_READY if all did */
    RowSet *rows;        /* the rows that no condition has cleared so far */
    RowSet *unknown;     /* the rows on which a condition had no value */
    size_t first_column; /* in the pass under way */
} Check;

typedef struct Checking {
    Findings *findings;
    ARRAY(Check) checks;
    size_t step; /* each condition is a step, and a last step reports */
} Checking;

static bool refuse(const Findings *findings, Check *check, const char *fault)
{
    findings->report->remark =
        strings_printf(findings->strings, "the rule %s was not applied: %s", check->rule->name, fault);
    check->failure = (Attempt){METRIC_FAULTY, .reason = fault};
    return false;
}

/* The unit of a formula that is just a name. */
static Unit unit_of(const Findings *findings, const char *formula)
{
    const Metric *metric = catalog_find(findings->selection->catalog, formula);
    const Column *column = table_find(findings->listing.own, formula);
    if (!column) column = table_find(findings->selection->table, formula);
    return metric ? metric->unit : column ? column->unit : UNIT_NONE;
}

static bool add_formula(const Findings *findings, Check *check, const char *formula, Unit unit)
{
    Attempt attempt = findings_attempt(findings, formula, check->rule->architectures);
    check->failure = attempt;
    if (attempt.availability == METRIC_FAULTY) return refuse(findings, check, attempt.reason);
    if (attempt.availability != METRIC_READY) return false;
    if (check->formulas.count <= check->rule->conditions.count &&
        (attempt.compiled.channels || attempt.compiled.type == COLUMN_TEXT))
        return refuse(findings, check, "its conditions and its stake must each be one number");
    attempt.compiled.unit = unit != UNIT_NONE ? unit : unit_of(findings, formula);
    ARRAY_PUSH(&check->formulas, attempt.compiled);
    return true;
}

static bool add_figures(const Findings *findings, Check *check, const Sentence *sentence)
{
    for (size_t i = 0; i + 1 < sentence->count; i++)
        if (!add_formula(findings, check, sentence->items[i].formula, sentence->items[i].unit)) return false;
    return true;
}

static bool compile_rule(const Findings *findings, Check *check)
{
    const ThresholdRule *rule = check->rule;
    if (rule->view && !findings->views->exists(rule->view))
        return refuse(findings, check,
                      strings_printf(findings->strings, "there is no view '%s'", rule->view));
    for (size_t i = 0; i < rule->conditions.count; i++)
        if (!add_formula(findings, check, rule->conditions.items[i], UNIT_NONE)) return false;
    /* Takes the first stake that compiles. If none does, the stake is a missing value. */
    for (size_t i = 0; check->formulas.count == rule->conditions.count; i++)
        if (!add_formula(findings, check, i < rule->stakes.count ? rule->stakes.items[i] : "0 / 0",
                         UNIT_NONE) &&
            i == rule->stakes.count)
            return false;
    return add_figures(findings, check, &rule->sentence) && add_figures(findings, check, &rule->headline);
}

static bool applies(const Findings *findings, const ThresholdRule *rule)
{
    return rule->over_runs == (findings->context->subject == SUBJECT_RUNS) &&
           findings_attempt(findings, "1", rule->architectures).availability != METRIC_FOREIGN;
}

/* Whether to list a rule as not judged. Rules about the data and fallbacks are not listed for lack of
 * counters, since counters that were not collected cannot be wrong. Nor is a rule for other hardware. */
static bool is_worth_reporting(const Findings *findings, const Check *check)
{
    const Availability cause = check->failure.availability;
    if (cause != METRIC_FAULTY && context_excludes(findings->context, check->rule->hardware)) return false;
    return !(check->rule->about_data || check->rule->is_fallback) || cause == METRIC_WITHHELD ||
           cause == METRIC_FAULTY;
}

static void prepare(Checking *checking, const ThresholdRule *rule)
{
    const Findings *findings = checking->findings;
    Check check = {rule};
    if (!applies(findings, rule) ||
        (!compile_rule(findings, &check) && !is_worth_reporting(findings, &check))) {
        free(check.formulas.items);
        return;
    }
    const RowSet *all = findings->listing.rows;
    check.rows = row_set_none(all->row_count);
    check.unknown = row_set_none(all->row_count);
    for (size_t row = 0; row < all->row_count; row++)
        if (row_set_has(all, row)) row_set_add(check.rows, row);
    row_set_recount(check.rows);
    ARRAY_PUSH(&checking->checks, check);
}

/* A figure with a value per channel stands for the number of the greatest. */
static Value figure_of(const Compiled *formula, Block *const *blocks, size_t row)
{
    if (!formula->channels) return block_get(blocks[0], row);
    double *values = memory_new(formula->count, sizeof *values);
    for (size_t i = 0; i < formula->count; i++) values[i] = value_or_nan(block_get(blocks[i], row));
    const Spread spread = spread_of(values, formula->count);
    free(values);
    return spread.count > 0 ? value_integer(formula->channels[spread.hottest]) : value_missing();
}

static void append_figure(Text *text, Value value, Unit unit)
{
    if (!value_is_number(value))
        text_add(text, value.tag == VALUE_TEXT ? value.text : "unknown");
    else if (value.tag == VALUE_REAL && unit == UNIT_NONE)
        text_add(text, label_rough(value.real).text);
    else
        text_add(text, label_number(value, unit, EVERY_DIGIT).text);
}

/* The figures that a finding's sentences have yet to take, on one row. */
typedef struct Figures {
    const Compiled *formula;
    Block *const *blocks;
    size_t row;
    Value channel; /* the last that a figure has named */
} Figures;

static void append_sentence(Text *text, const Sentence *sentence, Figures *figures)
{
    for (size_t i = 0; i < sentence->count; i++) {
        text_add(text, sentence->items[i].words);
        if (!sentence->items[i].formula) break;
        const Compiled *formula = figures->formula++;
        const Value figure = figure_of(formula, figures->blocks, figures->row);
        append_figure(text, figure, formula->channels ? UNIT_LABEL : formula->unit);
        if (formula->channels) figures->channel = figure;
        figures->blocks += formula->count;
    }
}

static void report(Findings *findings, const Check *check, Block *const *blocks, size_t first_row, size_t row)
{
    const ThresholdRule *rule = check->rule;
    const char *subjects = rule->over_runs ? "runs" : "kernels";
    const Topic topic = {rule->name, subjects, rule->advice, rule->view ? rule->view : subjects,
                         rule->about_data};
    const double stake = value_or_nan(block_get(*blocks++, row));
    Finding *finding = findings_add_row(findings, &topic, first_row + row, stake < 0 ? 0 : stake);
    finding->metric = rule->metric;
    finding->by = rule->by;
    if (rule->where) text_printf(&finding->where, finding->where.length > 0 ? " && (%s)" : "%s", rule->where);

    Figures figures = {check->formulas.items + rule->conditions.count + 1, blocks, row};
    append_sentence(&finding->evidence, &rule->sentence, &figures);
    append_sentence(&finding->headline, &rule->headline, &figures);
    finding->place.channel = figures.channel;
    const char *evidence = text_string(&finding->evidence);
    if (rule->headline.count == 0)
        text_printf(&finding->headline, "%.*s", (int)first_sentence_length(evidence), evidence);
}

static bool takes_step(const Check *check, size_t step)
{
    const size_t conditions = check->rule->conditions.count;
    return check->rows->count > 0 &&
           (check->failure.availability == METRIC_READY ? step <= conditions
                                                        : step < MIN(check->formulas.count, conditions));
}

static void clear_row(const Check *check, size_t row)
{
    check->rows->bits[row / 64] &= ~(UINT64_C(1) << (row % 64));
}

static bool check_block(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    const Checking *checking = context;
    for (size_t i = 0; i < checking->checks.count; i++) {
        const Check *check = &checking->checks.items[i];
        if (!takes_step(check, checking->step)) continue;
        Block *const *own = blocks + check->first_column;
        for (size_t row = 0, place = first_row; row < own[0]->rows; row++, place++) {
            if (!row_set_has(check->rows, place)) continue;
            const Value value = block_get(own[0], row);
            if (checking->step == check->rule->conditions.count) {
                if (!row_set_has(check->unknown, place))
                    report(checking->findings, check, own, first_row, row);
            } else if (value.tag == VALUE_MISSING) {
                row_set_add(check->unknown, place);
            } else if (!value_is_true(value)) {
                clear_row(check, place);
            }
        }
    }
    return true;
}

/* Appends the columns of the step at hand. */
static bool plan_step(const Checking *checking, Check *check, ColumnArray *columns, Task *task)
{
    const size_t step = checking->step;
    const bool reports = step == check->rule->conditions.count;
    bool traced = true;
    if (step == 0 && check->rule->needs_trace &&
        !findings_require_trace(checking->findings, check->rule->name, task, &traced))
        return false;
    if (!traced) memset(check->rows->bits, 0, (check->rows->row_count + 63) / 64 * sizeof(uint64_t));
    row_set_recount(check->rows);
    if (!takes_step(check, step)) return true;
    check->first_column = columns->count;
    for (size_t i = step; i < (reports ? check->formulas.count : step + 1); i++)
        for (size_t k = 0; k < check->formulas.items[i].count; k++)
            ARRAY_PUSH(columns,
                       listing_column(&checking->findings->listing, check->formulas.items[i].nodes[k]));
    return true;
}

/* Gives a number for each row of the listing, which is 1 where the bound is broken on any of its
 * dispatches. */
static double *read_breaches(const Listing *listing, const Bound *bound, Task *task)
{
    const Column each = program_column(compiler_program(listing->selection->compiler), bound->broken);
    Column any = each;
    if (listing->grouping) listing->lifting.fold(listing->lifting.context, &(Part){each, FOLD_MOST}, 1, &any);
    RowSet *all = row_set_all(listing->rows->row_count);
    double *breaches = numbers_read(task, &any, 1, all);
    row_set_release(all);
    return breaches;
}

/* Takes the rows on which the bound is broken out of the check, and gives the doubt as the reason for
 * them. */
static bool skip_doubted(Findings *findings, const Check *check, const Bound *bound, Task *task)
{
    const Column confirmation = bound_confirmation(bound, compiler_program(findings->selection->compiler));
    bool holds = false;
    if (!read_confirmation(&confirmation, task, &holds)) return false;
    if (!holds) return true;
    double *breaches = read_breaches(&findings->listing, bound, task);
    if (!breaches) return false;
    bool any = false;
    for (size_t row = 0; row < check->rows->row_count; row++) {
        if (breaches[row] != 1 || !row_set_has(check->rows, row) || !row_set_has(check->unknown, row))
            continue;
        clear_row(check, row);
        any = true;
    }
    free(breaches);
    if (any)
        findings_skip(findings, check->rule->name,
                      strings_printf(findings->strings, "It needs %s, which is in doubt: it %s.", bound->name,
                                     bound->predicate),
                      bound->limit->advice ? bound->limit->advice
                                           : "Profile again, and see whether the doubt remains.");
    return true;
}

/* A rule takes an attribute that is in doubt for missing. Collecting counters would not help with that, so
 * such rows get a reason of their own. */
static bool skip_doubted_inputs(Findings *findings, const Check *check, Task *task)
{
    DoubtSources sources = {0};
    for (size_t i = 0; i < check->rule->conditions.count; i++)
        list_doubt_sources(findings->selection->compiler, check->formulas.items[i].nodes[0], &sources);
    bool done = true;
    for (size_t i = 0; done && i < sources.bounds.count; i++)
        done = !sources.bounds.items[i].is_attribute ||
               skip_doubted(findings, check, &sources.bounds.items[i], task);
    free(sources.bounds.items);
    free(sources.counts.items);
    return done;
}

/* The share of the time in the rows that the rule could neither clear nor report. */
static double unjudged_share(const Findings *findings, const Check *check)
{
    const bool is_stopped = check->failure.availability != METRIC_READY;
    double share = 0;
    for (size_t row = 0; row < check->rows->row_count; row++)
        if (row_set_has(check->rows, row) && (is_stopped || row_set_has(check->unknown, row)))
            share += findings_time_share(findings, row);
    return share;
}

static bool skip_the_rest(Findings *findings, const Check *check, Task *task)
{
    if (unjudged_share(findings, check) < LEAST_TIME_SHARE || !is_worth_reporting(findings, check))
        return true;
    if (check->failure.availability != METRIC_READY) {
        findings_skip_attempt(findings, check->rule->name, &check->failure, check->rule->remedy);
        return true;
    }
    if (!skip_doubted_inputs(findings, check, task)) return false;
    findings_skip_unknown(findings, check->rule->name, unjudged_share(findings, check));
    return true;
}

static void checking_done(const Checking *checking)
{
    for (size_t i = 0; i < checking->checks.count; i++) {
        row_set_release(checking->checks.items[i].unknown);
        free(checking->checks.items[i].formulas.items);
        row_set_release(checking->checks.items[i].rows);
    }
    free(checking->checks.items);
}

void rules_ask_ahead(Findings *findings)
{
    const Catalog *catalog = findings->selection->catalog;
    Checking checking = {findings};
    for (size_t i = 0; i < catalog->rules.count; i++) prepare(&checking, &catalog->rules.items[i]);
    for (const Check *check = checking.checks.items; check < ARRAY_END(&checking.checks); check++)
        for (const Compiled *formula = check->formulas.items; formula < ARRAY_END(&check->formulas);
             formula++)
            for (size_t i = 0; i < formula->count; i++) listing_column(&findings->listing, formula->nodes[i]);
    checking_done(&checking);
}

bool find_by_catalog(Findings *findings, Task *task)
{
    const Catalog *catalog = findings->selection->catalog;
    Checking checking = {findings};
    for (size_t i = 0; i < catalog->rules.count; i++) prepare(&checking, &catalog->rules.items[i]);
    ColumnArray columns = {0};
    bool done = true;
    do {
        columns.count = 0;
        for (size_t i = 0; done && i < checking.checks.count; i++)
            done = plan_step(&checking, &checking.checks.items[i], &columns, task);
        done = done && (columns.count == 0 ||
                        columns_scan(task, &(Scan){columns.items, columns.count, findings->listing.rows, true,
                                                   &checking, check_block}));
        checking.step++;
    } while (done && columns.count > 0);
    for (size_t i = 0; done && i < checking.checks.count; i++)
        done = skip_the_rest(findings, &checking.checks.items[i], task);
    checking_done(&checking);
    free(columns.items);
    return done;
}
