/* The median and the sample deviation, of integers, reals and values. */
#pragma once

#include <countertop/base/value.h>

/* Makes the median absolute deviation of normal values their standard deviation. */
#define SCATTER_PER_DEVIATION 1.4826

/* In ascending order. None may be NaN. */
void sort_reals(double *reals, size_t count);

/* Exact. Rearranges the integers, of which there is at least one. */
Value median_of_integers(int64_t *integers, size_t count);
/* Ignores NaN, and gives NaN if nothing else is left. */
double median_of(const double *reals, size_t count);
/* Missing if any value is missing. There must be at least one. */
Value median_of_values(const Value *values, size_t count);

/* For integers that are not negative. It stays exact where they are long and nearly equal. */
Value deviation_of_integers(const int64_t *integers, size_t count, Integer total);
/* Ignores NaN, and gives NaN if fewer than two are left. */
double deviation_of(const double *reals, size_t count);
/* Missing if any value is missing. */
Value deviation_of_values(const Value *values, size_t count);
