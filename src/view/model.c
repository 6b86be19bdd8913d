/* The terms of a model for each group, with its predictions against what was measured. */
#include "models.h"

#include <countertop/view/scatter.h>

#include <math.h>

/* The terms come by their share, and the constant last. */
static void add_terms(KeyedRows *keyed, const Experiment *experiment, const Fit *fit, size_t group)
{
    uint32_t *order = indices_in_order(fit->terms.count + 1);
    for (size_t i = 0; i < fit->terms.count; i++) {
        size_t place = i;
        for (; place > 0 && fit->shares[order[place - 1]] < fit->shares[i + 1]; place--)
            order[place] = order[place - 1];
        order[place] = (uint32_t)i + 1;
    }
    order[fit->terms.count] = 0;
    for (size_t i = 0; i <= fit->terms.count; i++) {
        const size_t term = order[i];
        keyed_rows_add(
            keyed, group,
            (Value[]){value_text(term == 0 ? CONSTANT_TERM
                                           : experiment->factors.items[fit->terms.items[term - 1]].name),
                      value_real(fit->coefficients[term]), value_real(fit->shares[term]),
                      value_real(fit->error), value_real(fit->held_out_error),
                      value_integer(fit->rows.count)});
    }
    free(order);
}

static void add_points(Scatter *scatter, const Models *models, size_t group)
{
    const Fit *fit = &models->fits[group];
    const Listing *groups = &models->experiment.groups;
    for (size_t i = 0; i < fit->rows.count; i++) {
        const uint32_t row = fit->rows.items[i];
        ARRAY_PUSH(
            &scatter->points,
            (ScatterPoint){models->experiment.measured[row],
                           fit->held_out ? fit->held_out[i] : fit_predict(fit, &models->experiment, row),
                           (uint32_t)scatter->series.count, NO_ROW});
    }
    if (groups->key_count > 0) ARRAY_PUSH(&scatter->series, group_name(groups, group, groups->key_count));
}

static void describe_models(Text *note, const Models *models, const Query *query)
{
    const Experiment *experiment = &models->experiment;
    double errors[2] = {0};
    size_t rows = 0;
    for (const Fit *fit = models->fits; fit && fit < models->fits + models->count; fit++) {
        if (fit->lack) continue;
        errors[0] += fit->error * (double)fit->rows.count;
        errors[1] += fit->held_out_error * (double)fit->rows.count;
        rows += fit->rows.count;
    }
    if (rows == 0) return;
    text_printf(note, "Over %s rows of %s the error is %.2f %%", label_count(rows).text, experiment->target,
                errors[0] / (double)rows);
    if (!isnan(errors[1]))
        text_printf(note, ", and %.2f %% on rows held out%s%s", errors[1] / (double)rows,
                    query->hold_out ? " by " : "", query->hold_out ? query->hold_out : "");
    text_add(note, ".");
    if (experiment->per) text_printf(note, " Counts are per %s.", experiment->per);
    if (experiment->count < experiment->available)
        text_printf(note, " The rows are a sample of %s.", label_count(experiment->available).text);
}

static bool list_model(Result *result, Selection *selection, Task *task)
{
    static const Column heads[] = {
        {"term", .type = COLUMN_TEXT},
        {"coefficient", .is_mixed = true},
        {"share", .unit = UNIT_PERCENT, .meaning = "the term's part of the mean prediction"},
        {"error_percent", .unit = UNIT_PERCENT,
         .meaning = "the whole model's mean error on the rows that it was fitted to"},
        {"held_out_error_percent", .unit = UNIT_PERCENT, .meaning = "the same on rows that it did not see"},
        {"rows", .kind = KIND_COUNT}};
    Models models;
    result->metric = result->query.metric ? result->query.metric : experiment_usual_target(selection);
    bool done = fit_models(&models, result, selection, result->metric, NULL, task);
    const Experiment *experiment = &models.experiment;
    Scatter *scatter = scatter_begin(result);
    *scatter = (Scatter){
        {"measured", experiment->unit}, {"predicted", experiment->unit}, .diagonal = "exact", .slope = 1};
    KeyedRows keyed;
    keyed_rows_init(&keyed, &experiment->groups, selection->strings, heads, COUNT_OF(heads));
    for (size_t i = 0; done && i < models.count; i++) {
        const size_t group = keyed.order[i];
        if (models.fits[group].lack) continue;
        add_terms(&keyed, experiment, &models.fits[group], group);
        add_points(scatter, &models, group);
    }
    scatter_choose_scales(scatter);
    Text warnings = {0};
    Text note = {0};
    if (done) {
        models_warn(&warnings, &models);
        describe_models(&note, &models, &result->query);
    }
    models_set_notes(result, &warnings, &note);
    done = keyed_rows_list(&keyed, result, done, task);
    models_done(&models);
    return done;
}

const View model_view = {
    .name = "model",
    .subject = SUBJECT_DISPATCHES,
    .fallbacks = SUBJECTS(SUBJECT_RUNS),
    .rows = list_model,
    .takes = MODEL_OPTIONS,
};
