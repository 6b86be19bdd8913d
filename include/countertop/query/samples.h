/* Statistics of samples that fit in memory: how evenly they lie, and how they correlate. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/task.h>

typedef ARRAY(double) RealArray;

/* How some values lie. NaN stands for missing. */
typedef struct Spread {
    size_t count;   /* of those that are not missing */
    size_t hottest; /* the place of the first greatest */
    double least;
    double most;
    double sum;
    double imbalance; /* the greatest over the mean; NaN, like the next, unless all are at least 0 and one is
                         more */
    double variation; /* the sample deviation, in percent of the mean */
} Spread;

Spread spread_of(const double *values, size_t count);

enum { BALANCE_BINS = 24 };

/* A value is an outlier if it lies further from the median than `threshold` percent of it, and than three
 * times the others' scatter: so neither a difference that does not matter nor a wide spread makes one. */
typedef struct Balance {
    size_t count;
    double least;
    double mean;
    double median;
    double most;
    double imbalance; /* the greatest over the mean; NaN unless all are at least 0 and one is more */
    double low;       /* the limits beyond which a value is an outlier */
    double high;
    size_t outliers;
    bool balanced;               /* all lie within the threshold of the median */
    uint32_t bins[BALANCE_BINS]; /* from least to most */
} Balance;

#define USUAL_OUTLIER_PERCENT 5.0

/* Sorts the values, of which there is at least one and none is NaN. */
Balance balance_of(double *values, size_t count, double threshold);

/* Sets the rank of each value, none of which is NaN, less the mean rank. Tied values share theirs. */
void ranks_of(const double *values, size_t count, double *ranks);
/* Over the places where neither is NaN, with tied values sharing their mean rank. NaN where one side is
 * constant, or there are fewer than three pairs. False if cancelled. */
bool spearman(Task *task, const double *a, const double *b, size_t count, double *correlation, size_t *pairs);
