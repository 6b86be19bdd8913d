/* The numbers that a model is made from: a target, and what may explain it, on the selected rows. */
#pragma once

#include <countertop/query/listing.h>

#define CONSTANT_TERM "1"
#define FREQUENCY "frequency"

/* A term, or a candidate for one. */
typedef struct Factor {
    const char *name;
    const char *input; /* what --change calls it: a term in the frequency has that name */
    double power;      /* of the input that it is */
    bool is_required;  /* it is in the model, and not a candidate */
    bool is_aside;     /* it is neither, and was read only for its correlations */
    double *values;    /* by row, with NaN for missing */
} Factor;

typedef struct Experiment {
    const char *target;
    Unit unit;
    OutcomeKind outcome;
    const char *per; /* what its counts were divided by; may be NULL */
    size_t count;    /* of rows, which are the selection's or an even sample of them */
    size_t available;
    double *measured;
    ARRAY(Factor) factors;
    uint32_t *folds;    /* by row, the number of its value of --hold-out; NULL without that */
    Listing groups;     /* by the query's `by` */
    uint32_t *group_of; /* by row */
    const char *lack;   /* a sentence on why there is nothing to fit; NULL if there is */
} Experiment;

/* The name of what a model explains unless told: the runtime, or a dispatch's duration. */
const char *experiment_usual_target(const Selection *selection);
/* What --change calls a term; NULL for the constant. */
const char *experiment_input_of(const char *term);
/* With `extra`, which may be NULL, its names become factors too, if they are none yet. Pair it with
 * experiment_done, even after a failure. */
bool experiment_read(Experiment *experiment, const QueryContext *context, Selection *selection,
                     const char *target, const NameArray *extra, Task *task);
void experiment_done(Experiment *experiment);
