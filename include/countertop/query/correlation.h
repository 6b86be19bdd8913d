/* Ranks of samples that fit in memory, and how they correlate. Tied values share their mean rank. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Sets the rank of each value, none of which is NaN, less the mean rank. The two arrays may be one. */
void ranks_of(const double *values, size_t count, double *ranks);

typedef struct Correlation {
    double spearman; /* NaN where one side is constant, or there are fewer than three pairs */
    size_t pairs;
} Correlation;

/* Over the places where neither is NaN. */
Correlation correlation_of(const double *a, const double *b, size_t count);
/* The same, many times quicker, between what ranks_of gave and integers of at least 0. */
Correlation correlation_with_counts(const double *ranks, const int64_t *counts, size_t count);
