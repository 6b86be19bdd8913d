/* A linear model of one group of an experiment's rows, after E-AMOM, and what it predicts for a change. */
#pragma once

#include <countertop/analysis/model/experiment.h>

/* From this error on held-out rows, in percent, a model predicts badly. */
#define BAD_ERROR_PERCENT 10.0

typedef struct Fit {
    const char
        *lack;       /* an interned phrase on why there is no model; the rest is then unset, but for `rows` */
    IndexArray rows; /* of the experiment: those that have a target above 0 and every term */
    IndexArray terms;     /* factors */
    double *coefficients; /* the constant's, and then by term; likewise the next */
    double *shares;       /* of the mean prediction, in percent */
    double *held_out; /* by entry of `rows`, the prediction of a model that did not see it; NULL if none could
                         be */
    double error;     /* mean absolute percentages, like the next two */
    double held_out_error; /* NaN likewise */
    double error_of_mean;  /* of predicting the mean for every row */
} Fit;

/* `rows` are the group's. Pair it with fit_done. It fails only when cancelled. */
bool fit_rows(Fit *fit, const Experiment *experiment, const IndexArray *rows, StringPool *strings,
              Task *task);
void fit_done(Fit *fit);
/* Whether it predicts held-out rows well enough to be believed, and better than their mean does. */
bool fit_is_good(const Fit *fit);
double fit_predict(const Fit *fit, const Experiment *experiment, size_t row);
/* The rows of each of the experiment's groups. The caller frees each, and the array. */
IndexArray *experiment_list_groups(const Experiment *experiment);

/* An input that is to rise by a share of itself, or to fall. */
typedef struct InputChange {
    const char *input;
    double share;
} InputChange;

/* Each is the name of a changed input, or NULL. */
typedef struct ChangeDoubts {
    const char *outside; /* its mean would leave its measured range */
    const char
        *unseen; /* the model cannot tell what it does: it never varied, or is a frequency with no term */
} ChangeDoubts;

/* Sets by what each term is multiplied. A term that is not named follows each named one by their correlation.
 */
ChangeDoubts fit_follow_changes(const Fit *fit, const Experiment *experiment, const InputChange *changes,
                                size_t count, double *multipliers);
double fit_predict_changed(const Fit *fit, const Experiment *experiment, size_t row,
                           const double *multipliers);
