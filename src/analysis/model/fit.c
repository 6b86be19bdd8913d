#include <countertop/analysis/model/fit.h>

#include <countertop/analysis/model/least_squares.h>
#include <countertop/base/order.h>
#include <countertop/query/correlation.h>
#include <countertop/query/samples.h>

#include <math.h>

enum {
    MOST_CHOSEN = 6,
    MOST_REPEATERS = 8,
    ROWS_FOR_A_CHOSEN = 4,
    FEWEST_ROWS = 6,
    USUAL_FOLDS = 10,
    MOST_FOLDS = 200
};

#define LEAST_VARIATION_PERCENT 1.0
/* Two candidates whose ranks correlate this well say the same. */
#define REPEATING_CORRELATION 0.9
/* A correlation counts from so many of its standard errors. */
#define LEAST_SIGNIFICANCE 2.0
/* A chosen term must take away this share of the error. */
#define LEAST_GAIN 0.02

typedef struct Fitter {
    const Experiment *experiment;
    IndexArray required;
    IndexArray candidates;
    double **ranks; /* by candidate, and then by row of the experiment */
} Fitter;

/* A model without its figures. */
typedef struct Equation {
    IndexArray terms;
    double *coefficients;
} Equation;

static void equation_done(Equation *equation)
{
    free(equation->terms.items);
    free(equation->coefficients);
}

static double predict(const Experiment *experiment, const IndexArray *terms, const double *coefficients,
                      size_t row, const double *multipliers)
{
    double sum = coefficients[0];
    for (size_t i = 0; i < terms->count; i++)
        sum += coefficients[i + 1] * experiment->factors.items[terms->items[i]].values[row] *
               (multipliers ? multipliers[i] : 1);
    return sum;
}

double fit_predict(const Fit *fit, const Experiment *experiment, size_t row)
{
    return predict(experiment, &fit->terms, fit->coefficients, row, NULL);
}

double fit_predict_changed(const Fit *fit, const Experiment *experiment, size_t row,
                           const double *multipliers)
{
    return predict(experiment, &fit->terms, fit->coefficients, row, multipliers);
}

/* Sets the coefficients and the residuals, by entry of `rows`, and gives the sum of their squares. */
static double solve(const Experiment *experiment, Equation *equation, const IndexArray *rows,
                    double *residuals)
{
    const size_t width = equation->terms.count + 1;
    const double **columns = memory_zeroed(width, sizeof *columns);
    for (size_t i = 1; i < width; i++)
        columns[i] = experiment->factors.items[equation->terms.items[i - 1]].values;
    free(equation->coefficients);
    equation->coefficients = memory_new(width, sizeof(double));
    least_squares_non_negative(columns, width, experiment->measured, rows->items, rows->count,
                               equation->coefficients);
    free(columns);
    double squares = 0;
    for (size_t i = 0; i < rows->count; i++) {
        residuals[i] = experiment->measured[rows->items[i]] -
                       predict(experiment, &equation->terms, equation->coefficients, rows->items[i], NULL);
        squares += residuals[i] * residuals[i];
    }
    return squares;
}

/* Pearson's, which for ranks is Spearman's. It is 0 for a constant. */
static double correlation(const double *a, const double *b, const IndexArray *rows)
{
    double sums[5] = {0};
    for (size_t i = 0; i < rows->count; i++) {
        const double x = a[rows->items[i]];
        const double y = b[rows->items[i]];
        sums[0] += x, sums[1] += y, sums[2] += x * x, sums[3] += y * y, sums[4] += x * y;
    }
    const double count = (double)rows->count;
    const double spread = (count * sums[2] - sums[0] * sums[0]) * (count * sums[3] - sums[1] * sums[1]);
    return spread > 0 ? (count * sums[4] - sums[0] * sums[1]) / sqrt(spread) : 0;
}

/* Ranks values that stand by entry of `rows`, or with `by_row` by row, and gives the ranks by row. */
static double *rank_rows(const Experiment *experiment, const double *values, bool by_row,
                         const IndexArray *rows)
{
    double *own = memory_new(2 * rows->count, sizeof *own);
    for (size_t i = 0; i < rows->count; i++) own[i] = values[by_row ? rows->items[i] : i];
    ranks_of(own, rows->count, own + rows->count);
    double *ranks = memory_new(experiment->count, sizeof *ranks);
    for (size_t i = 0; i < rows->count; i++) ranks[rows->items[i]] = own[rows->count + i];
    free(own);
    return ranks;
}

/* The open candidate that rises most surely with the residuals; NO_INDEX for none. A coefficient cannot be
 * negative, so one that falls with them is of no use. */
static uint32_t best_candidate(const Fitter *fitter, const bool *is_closed, const double *residuals,
                               const IndexArray *rows)
{
    double *ranks = rank_rows(fitter->experiment, residuals, false, rows);
    double best = LEAST_SIGNIFICANCE / sqrt((double)rows->count);
    uint32_t found = NO_INDEX;
    for (uint32_t i = 0; i < fitter->candidates.count; i++) {
        const double own = is_closed[i] ? 0 : correlation(fitter->ranks[i], ranks, rows);
        if (own <= best) continue;
        best = own;
        found = i;
    }
    free(ranks);
    return found;
}

static bool repeats(const Fitter *fitter, size_t candidate, size_t other, const IndexArray *rows)
{
    return fabs(correlation(fitter->ranks[candidate], fitter->ranks[other], rows)) >= REPEATING_CORRELATION;
}

/* Of rates that repeat each other, the one that was met first need not be the one that fits best. */
static void try_repeaters(const Fitter *fitter, Equation *equation, size_t term, const IndexArray *rows,
                          double *residuals)
{
    uint32_t best = equation->terms.items[term];
    size_t chosen = 0;
    while (chosen < fitter->candidates.count && fitter->candidates.items[chosen] != best) chosen++;
    double least = solve(fitter->experiment, equation, rows, residuals);
    for (size_t i = 0, tries = 0; i < fitter->candidates.count && tries < MOST_REPEATERS; i++) {
        if (i == chosen || !repeats(fitter, i, chosen, rows)) continue;
        tries++;
        equation->terms.items[term] = fitter->candidates.items[i];
        const double squares = solve(fitter->experiment, equation, rows, residuals);
        if (squares >= least) continue;
        least = squares;
        best = fitter->candidates.items[i];
    }
    equation->terms.items[term] = best;
}

/* Whether a term's coefficient lies further from zero than the best of so many useless candidates' would. */
static bool is_beyond_chance(const Fitter *fitter, const Equation *equation, size_t term,
                             const IndexArray *rows, double *residuals)
{
    Equation own = {0};
    for (size_t i = 0; i < equation->terms.count; i++)
        if (i != term) ARRAY_PUSH(&own.terms, equation->terms.items[i]);
    const double without = solve(fitter->experiment, &own, rows, residuals);
    ARRAY_PUSH(&own.terms, equation->terms.items[term]);
    const double with = solve(fitter->experiment, &own, rows, residuals);
    const bool has_share = own.coefficients[own.terms.count] > 0;
    equation_done(&own);
    const double errors = 1 + sqrt(2 * log1p((double)fitter->candidates.count));
    const double freedom = (double)rows->count - (double)equation->terms.count - 1;
    return has_share && (without - with) * freedom > errors * errors * with;
}

/* Each choice is looked at again, now that the others are known. */
static void review_terms(const Fitter *fitter, Equation *equation, const IndexArray *rows, double *residuals)
{
    IndexArray *terms = &equation->terms;
    for (size_t term = terms->count; term-- > fitter->required.count;) {
        try_repeaters(fitter, equation, term, rows, residuals);
        if (is_beyond_chance(fitter, equation, term, rows, residuals)) continue;
        terms->count--;
        memmove(terms->items + term, terms->items + term + 1, (terms->count - term) * sizeof *terms->items);
    }
    solve(fitter->experiment, equation, rows, residuals);
}

/* Each term is chosen by its correlation with what the terms before it leave of the target. With the target
 * itself, a change of the frequency would hide every counter. */
static Equation choose_and_solve(const Fitter *fitter, const IndexArray *rows)
{
    Equation equation = {0};
    for (size_t i = 0; i < fitter->required.count; i++)
        ARRAY_PUSH(&equation.terms, fitter->required.items[i]);
    double *residuals = memory_new(rows->count, sizeof *residuals);
    bool *is_closed = memory_zeroed(fitter->candidates.count + 1, sizeof *is_closed);
    double squares = solve(fitter->experiment, &equation, rows, residuals);
    const size_t most = fitter->required.count + MIN(MOST_CHOSEN, rows->count / ROWS_FOR_A_CHOSEN);
    for (size_t tries = 0;
         fitter->candidates.count > 0 && equation.terms.count < most && tries < (size_t)2 * MOST_CHOSEN;
         tries++) {
        const uint32_t next = best_candidate(fitter, is_closed, residuals, rows);
        if (next == NO_INDEX) break;
        is_closed[next] = true;
        ARRAY_PUSH(&equation.terms, fitter->candidates.items[next]);
        const double fewer = solve(fitter->experiment, &equation, rows, residuals);
        if (fewer >= squares * (1 - LEAST_GAIN) * (1 - LEAST_GAIN)) {
            equation.terms.count--;
            solve(fitter->experiment, &equation, rows, residuals);
            continue;
        }
        squares = fewer;
        for (size_t i = 0; i < fitter->candidates.count; i++)
            is_closed[i] = is_closed[i] || repeats(fitter, i, next, rows);
    }
    if (equation.terms.count > fitter->required.count) review_terms(fitter, &equation, rows, residuals);
    free(is_closed);
    free(residuals);
    return equation;
}

static Spread spread_on(const double *values, const IndexArray *rows)
{
    double *own = memory_new(rows->count, sizeof *own);
    for (size_t i = 0; i < rows->count; i++) own[i] = values[rows->items[i]];
    const Spread spread = spread_of(own, rows->count);
    free(own);
    return spread;
}

static void keep_rows_with(IndexArray *rows, const double *values)
{
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++)
        if (isfinite(values[rows->items[i]])) rows->items[kept++] = rows->items[i];
    rows->count = kept;
}

/* A candidate must vary, and be known on nine rows in ten. A term in the frequency is left out where that is
 * constant. */
static void list_factors(Fitter *fitter, IndexArray *rows)
{
    const Experiment *experiment = fitter->experiment;
    const size_t count = rows->count;
    for (uint32_t i = 0; i < experiment->factors.count; i++) {
        const Factor *factor = &experiment->factors.items[i];
        const Spread spread = spread_on(factor->values, rows);
        const bool is_usable = spread.most > spread.least && 10 * spread.count >= 9 * count;
        if (factor->is_aside || (!is_usable && (!factor->is_required || factor->power != 1))) continue;
        ARRAY_PUSH(factor->is_required ? &fitter->required : &fitter->candidates, i);
    }
    for (size_t i = 0; i < fitter->required.count; i++)
        keep_rows_with(rows, experiment->factors.items[fitter->required.items[i]].values);
    for (size_t i = 0; i < fitter->candidates.count; i++)
        keep_rows_with(rows, experiment->factors.items[fitter->candidates.items[i]].values);
}

static const char *find_lack(const Fitter *fitter, const IndexArray *rows, StringPool *strings)
{
    const Experiment *experiment = fitter->experiment;
    const size_t needed = MAX(FEWEST_ROWS, fitter->required.count + 3);
    if (rows->count < needed)
        return strings_printf(strings, "%s a positive %s and every term, and a model needs at least %zu",
                              label_plural(rows->count, "row has", "rows have").text, experiment->target,
                              needed);
    const double variation = spread_on(experiment->measured, rows).variation;
    if (variation < LEAST_VARIATION_PERCENT)
        return strings_printf(strings,
                              "%s varies by only %.2f %% over the %s rows, which leaves nothing to explain. "
                              "Add runs of other sizes or frequencies",
                              experiment->target, variation, label_count(rows->count).text);
    bool varies = fitter->candidates.count > 0;
    for (size_t i = 0; i < fitter->required.count; i++) {
        const Spread spread = spread_on(experiment->factors.items[fitter->required.items[i]].values, rows);
        varies |= spread.most > spread.least;
    }
    return varies ? NULL : strings_intern_text(strings, "no term varies from row to row");
}

/* By entry of `rows`, its fold; `count` gets their number. Many values of --hold-out share folds. */
static uint32_t *number_folds(const Experiment *experiment, const IndexArray *rows, size_t *count)
{
    uint32_t *folds = memory_new(rows->count, sizeof *folds);
    IndexArray values = {0};
    for (size_t i = 0; i < rows->count; i++) {
        folds[i] = experiment->folds ? experiment->folds[rows->items[i]] : (uint32_t)i;
        ARRAY_PUSH(&values, folds[i]);
    }
    indices_sort_distinct(&values);
    const size_t most =
        experiment->folds || rows->count <= (size_t)2 * USUAL_FOLDS ? MOST_FOLDS : USUAL_FOLDS;
    *count = MIN(values.count, most);
    for (size_t i = 0; i < rows->count; i++)
        folds[i] = (uint32_t)((size_t)((const uint32_t *)bsearch(&folds[i], values.items, values.count,
                                                                 sizeof(uint32_t), compare_indices) -
                                       values.items) %
                              most);
    free(values.items);
    return folds;
}

/* The terms are chosen anew without each fold, since choosing is part of fitting. */
static bool hold_out(Fit *fit, const Fitter *fitter, Task *task)
{
    size_t count = 0;
    uint32_t *folds = number_folds(fitter->experiment, &fit->rows, &count);
    fit->held_out = count > 1 ? memory_new(fit->rows.count, sizeof(double)) : NULL;
    IndexArray others = {0};
    for (size_t fold = 0; fit->held_out && fold < count && task_continues(task); fold++) {
        others.count = 0;
        for (size_t i = 0; i < fit->rows.count; i++)
            if (folds[i] != fold) ARRAY_PUSH(&others, fit->rows.items[i]);
        Equation equation = choose_and_solve(fitter, &others);
        for (size_t i = 0; i < fit->rows.count; i++)
            if (folds[i] == fold)
                fit->held_out[i] = predict(fitter->experiment, &equation.terms, equation.coefficients,
                                           fit->rows.items[i], NULL);
        equation_done(&equation);
    }
    free(others.items);
    free(folds);
    return task_continues(task);
}

static void sum_up(Fit *fit, const Experiment *experiment)
{
    const double count = (double)fit->rows.count;
    const double mean = spread_on(experiment->measured, &fit->rows).sum / count;
    fit->held_out_error = fit->held_out ? 0 : NAN;
    double predicted = 0;
    for (size_t i = 0; i < fit->rows.count; i++) {
        const double measured = experiment->measured[fit->rows.items[i]];
        const double own = fit_predict(fit, experiment, fit->rows.items[i]);
        predicted += own;
        fit->error += 100 * fabs(own / measured - 1) / count;
        fit->error_of_mean += 100 * fabs(mean / measured - 1) / count;
        if (fit->held_out) fit->held_out_error += 100 * fabs(fit->held_out[i] / measured - 1) / count;
    }
    fit->shares = memory_new(fit->terms.count + 1, sizeof(double));
    for (size_t i = 0; i <= fit->terms.count; i++)
        fit->shares[i] =
            100 * fit->coefficients[i] *
            (i == 0 ? count
                    : spread_on(experiment->factors.items[fit->terms.items[i - 1]].values, &fit->rows).sum) /
            predicted;
}

bool fit_rows(Fit *fit, const Experiment *experiment, const IndexArray *rows, StringPool *strings, Task *task)
{
    *fit = (Fit){0};
    for (size_t i = 0; i < rows->count; i++)
        if (experiment->measured[rows->items[i]] > 0) ARRAY_PUSH(&fit->rows, rows->items[i]);
    Fitter fitter = {experiment};
    list_factors(&fitter, &fit->rows);
    fit->lack = find_lack(&fitter, &fit->rows, strings);
    const size_t ranked = fit->lack ? 0 : fitter.candidates.count;
    fitter.ranks = memory_new(ranked, sizeof *fitter.ranks);
    for (size_t i = 0; i < ranked; i++)
        fitter.ranks[i] = rank_rows(experiment, experiment->factors.items[fitter.candidates.items[i]].values,
                                    true, &fit->rows);
    const bool done = fit->lack || hold_out(fit, &fitter, task);
    if (done && !fit->lack) {
        const Equation equation = choose_and_solve(&fitter, &fit->rows);
        fit->terms = equation.terms;
        fit->coefficients = equation.coefficients;
        sum_up(fit, experiment);
    }
    for (size_t i = 0; i < ranked; i++) free(fitter.ranks[i]);
    free(fitter.ranks);
    free(fitter.candidates.items);
    free(fitter.required.items);
    return done;
}

void fit_done(Fit *fit)
{
    free(fit->rows.items);
    free(fit->terms.items);
    free(fit->coefficients);
    free(fit->shares);
    free(fit->held_out);
}

bool fit_is_good(const Fit *fit)
{
    return fit->held_out_error < BAD_ERROR_PERCENT && fit->held_out_error < 0.9 * fit->error_of_mean;
}

IndexArray *experiment_list_groups(const Experiment *experiment)
{
    IndexArray *groups = memory_zeroed(experiment->groups.grouping->count + 1, sizeof *groups);
    for (uint32_t row = 0; row < experiment->count; row++)
        ARRAY_PUSH(&groups[experiment->group_of[row]], row);
    return groups;
}

static const InputChange *change_for(const InputChange *changes, size_t count, const Factor *factor)
{
    for (size_t i = 0; i < count; i++)
        if (span_is(span_of(changes[i].input), factor->input)) return &changes[i];
    return NULL;
}

/* It is 0 where chance would give as much. */
static double rank_correlation(const Experiment *experiment, const Factor *a, const Factor *b,
                               const IndexArray *rows)
{
    IndexArray known = {memory_copy(rows->items, rows->count, sizeof(uint32_t)), rows->count, rows->count};
    keep_rows_with(&known, a->values);
    double *ranks[] = {rank_rows(experiment, a->values, true, &known),
                       rank_rows(experiment, b->values, true, &known)};
    const double own = correlation(ranks[0], ranks[1], &known);
    free(ranks[0]);
    free(ranks[1]);
    free(known.items);
    return own * own * (double)known.count >= LEAST_SIGNIFICANCE * LEAST_SIGNIFICANCE ? own : 0;
}

/* The frequency is set, and not measured, so it neither follows the rates nor leads them. */
static bool is_rate(const Factor *factor)
{
    return !span_is(span_of(factor->input), FREQUENCY);
}

ChangeDoubts fit_follow_changes(const Fit *fit, const Experiment *experiment, const InputChange *changes,
                                size_t count, double *multipliers)
{
    ChangeDoubts doubts = {0};
    for (size_t i = 0; i < fit->terms.count; i++) multipliers[i] = 1;
    for (const Factor *factor = experiment->factors.items; factor < ARRAY_END(&experiment->factors);
         factor++) {
        const InputChange *change = change_for(changes, count, factor);
        if (!change || change->share == 0) continue;
        const double multiplier = pow(1 + change->share, factor->power);
        bool is_term = false;
        for (size_t i = 0; i < fit->terms.count; i++) {
            const Factor *term = &experiment->factors.items[fit->terms.items[i]];
            is_term |= term == factor;
            if (term == factor)
                multipliers[i] = multiplier;
            else if (is_rate(term) && is_rate(factor) && !change_for(changes, count, term))
                multipliers[i] *=
                    MAX(1 + change->share * rank_correlation(experiment, factor, term, &fit->rows), 0);
        }
        const Spread spread = spread_on(factor->values, &fit->rows);
        const double mean = multiplier * spread.sum / (double)spread.count;
        if (!(spread.most > spread.least) || (!is_term && !is_rate(factor)))
            doubts.unseen = factor->input;
        else if (!(mean >= spread.least && mean <= spread.most))
            doubts.outside = factor->input;
    }
    return doubts;
}
