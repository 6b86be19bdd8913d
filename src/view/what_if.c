/* What the models predict if some rates were to change. */
#include "models.h"

#include <countertop/base/number.h>

#include <math.h>

/* Kept in step with each other. */
typedef struct Changes {
    NameArray names;
    ARRAY(InputChange) all;
} Changes;

static bool read_changes(Changes *changes, const TextList *given, StringPool *strings, Error *error)
{
    for (size_t i = 0; i < given->count; i++) {
        const char *text = given->items[i];
        const char *equals = strrchr(text, '=');
        Span amount = span_trim(span_of(equals ? equals + 1 : ""));
        amount.length -= span_ends_with(amount, "%");
        if (span_starts_with(amount, "+")) amount = span_after(amount, 1);
        Value number;
        const double percent =
            number_parse(span_trim(amount), DECIMAL_POINT, &number) ? value_or_nan(number) : NAN;
        if (!equals || !(percent >= -100) || !isfinite(percent))
            return error_usage(
                error, "--change '%s': write NAME=PERCENT, such as papi_l2_tcm=-20 for a fifth fewer", text);
        Span name = span_trim(span_between(text, equals));
        if (name.length > 2 && name.bytes[0] == '`' && span_ends_with(name, "`"))
            name = (Span){name.bytes + 1, name.length - 2};
        ARRAY_PUSH(&changes->names, strings_intern(strings, name));
        ARRAY_PUSH(&changes->all, (InputChange){strings_intern(strings, name), percent / 100});
    }
    return true;
}

/* Without --metric, the time and each power that the file has. */
static void list_targets(const Result *result, const Selection *selection, NameArray *targets)
{
    const char *first = result->query.metric ? result->query.metric : experiment_usual_target(selection);
    if (first) ARRAY_PUSH(targets, first);
    for (size_t i = 0; !result->query.metric && i < selection->table->columns.count; i++)
        if (selection->table->columns.items[i].outcome == OUTCOME_POWER &&
            !selection->table->columns.items[i].hidden)
            ARRAY_PUSH(targets, selection->table->columns.items[i].name);
    if (targets->count == 0) ARRAY_PUSH(targets, NULL);
}

static void add_prediction(KeyedRows *keyed, size_t group, const char *target, const double *sums,
                           size_t count, double error)
{
    keyed_rows_add(keyed, group,
                   (Value[]){value_text(target), value_real(sums[0] / (double)count),
                             value_real(sums[1] / (double)count), value_real(100 * (sums[1] / sums[0] - 1)),
                             value_real(error)});
}

/* By row of the experiment, the prediction and then the changed one; NaN on rows that the fit lacks. */
static double *predict_changes(const Models *models, size_t group, const Changes *changes,
                               ChangeDoubts *doubts)
{
    const Fit *fit = &models->fits[group];
    double *multipliers = memory_new(fit->terms.count, sizeof *multipliers);
    const ChangeDoubts own =
        fit_follow_changes(fit, &models->experiment, changes->all.items, changes->all.count, multipliers);
    if (own.outside) doubts->outside = own.outside;
    if (own.unseen) doubts->unseen = own.unseen;
    double *values = memory_new(2 * models->experiment.count, sizeof *values);
    for (size_t i = 0; i < 2 * models->experiment.count; i++) values[i] = NAN;
    for (size_t i = 0; i < fit->rows.count; i++) {
        const size_t row = fit->rows.items[i];
        values[2 * row] = fit_predict(fit, &models->experiment, row);
        values[2 * row + 1] =
            own.unseen ? NAN : fit_predict_changed(fit, &models->experiment, row, multipliers);
    }
    free(multipliers);
    return values;
}

/* Adds up the predictions, or with `factors` their products with those, and gives the number of rows. */
static size_t sum_predictions(const Fit *fit, const double *values, const double *factors, double *sums)
{
    size_t count = 0;
    sums[0] = sums[1] = 0;
    for (size_t i = 0; i < fit->rows.count; i++) {
        const size_t place = (size_t)2 * fit->rows.items[i];
        if (factors && isnan(factors[place])) continue;
        for (size_t side = 0; side < 2; side++)
            sums[side] += values[place + side] * (factors ? factors[place + side] : 1);
        count++;
    }
    return count;
}

/* Energy is the time in seconds by the first power, which in MuMMI's tables is that of the whole node. */
static void add_group(KeyedRows *keyed, const Models *all, size_t count, size_t group, const Changes *changes,
                      ChangeDoubts *doubts)
{
    double *times = NULL;
    double energy[2] = {0};
    size_t energy_rows = 0;
    for (size_t i = 0; i < count; i++) {
        if (group >= all[i].count || all[i].fits[group].lack) continue;
        const Fit *fit = &all[i].fits[group];
        double *values = predict_changes(&all[i], group, changes, doubts);
        double sums[2];
        add_prediction(keyed, group, all[i].experiment.target, sums, sum_predictions(fit, values, NULL, sums),
                       fit->held_out_error);
        if (i == 1 && times && all[1].experiment.count == all[0].experiment.count)
            energy_rows = sum_predictions(fit, values, times, energy);
        if (i == 0 && name_is(all[0].experiment.target, COLUMN_RUNTIME))
            times = values;
        else
            free(values);
    }
    if (energy_rows > 0) add_prediction(keyed, group, "energy_j", energy, energy_rows, NAN);
    free(times);
}

static bool list_what_if(Result *result, Selection *selection, Task *task)
{
    static const Column heads[] = {
        {"target", .type = COLUMN_TEXT},
        {"predicted", .is_mixed = true, .meaning = "the model's mean over the rows as they are"},
        {"changed", .is_mixed = true, .meaning = "the same with the rates changed"},
        {"change_percent", .unit = UNIT_CHANGE},
        {"held_out_error_percent", .unit = UNIT_PERCENT,
         .meaning = "the model's mean error on rows that it did not see"}};
    Changes changes = {0};
    NameArray targets = {0};
    list_targets(result, selection, &targets);
    Models *all = memory_zeroed(targets.count, sizeof *all);
    bool done = read_changes(&changes, &result->query.changes, selection->strings, &task->error);
    for (size_t i = 0; done && i < targets.count; i++)
        done = fit_models(&all[i], result, selection, targets.items[i], &changes.names, task);
    KeyedRows keyed;
    keyed_rows_init(&keyed, &all[0].experiment.groups, selection->strings, heads, COUNT_OF(heads));
    ChangeDoubts doubts = {0};
    for (size_t i = 0; done && i < all[0].experiment.groups.grouping->count; i++)
        add_group(&keyed, all, targets.count, keyed.order[i], &changes, &doubts);
    Text warnings = {0};
    Text note = {0};
    if (doubts.unseen)
        text_printf(
            &warnings,
            "A model cannot tell what %s does unless it has a term for it, and rows in which it varies.\n",
            doubts.unseen);
    if (doubts.outside)
        text_printf(&warnings,
                    "The changed %s lies outside what was measured, so this is a guess beyond the data.\n",
                    doubts.outside);
    for (size_t i = 0; done && i < targets.count; i++) models_warn(&warnings, &all[i]);
    if (keyed.rows.cells.count > 0)
        text_add(&note, "This is a correlation, not a cause: the other rates follow the changed one as they "
                        "did in these runs.");
    models_set_notes(result, &warnings, &note);
    done = keyed_rows_list(&keyed, result, done, task);
    for (size_t i = 0; i < targets.count; i++) models_done(&all[i]);
    free(all);
    free(targets.items);
    free(changes.names.items);
    free(changes.all.items);
    return done;
}

static bool has_change(const Query *query, Error *error)
{
    return query->changes.count > 0 ||
           error_usage(error, "the what-if view needs --change NAME=PERCENT, such as papi_l2_tcm=-20");
}

const View what_if_view = {
    .name = "what-if",
    .subject = SUBJECT_DISPATCHES,
    .fallbacks = SUBJECTS(SUBJECT_RUNS),
    .rows = list_what_if,
    .takes = MODEL_OPTIONS | TAKES(QUERY_CHANGE),
    .accepts = has_change,
};
