/* Statistics of samples that fit in memory: how evenly they lie. */
#pragma once

#include <countertop/base/array.h>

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

/* How far from their median those limits lie. */
double outlier_margin(const double *values, size_t count, double median, double threshold);
/* Sorts the values, of which there is at least one and none is NaN. */
Balance balance_of(double *values, size_t count, double threshold);
