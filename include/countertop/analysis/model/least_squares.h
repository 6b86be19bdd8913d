/* Least squares with no coefficient below zero. */
#pragma once

#include <countertop/base/array.h>

/* Sets the `width` coefficients for which the columns come nearest to the target on the `count` rows, by the
 * method of Lawson and Hanson. A NULL column is the constant 1. */
void least_squares_non_negative(const double *const *columns, size_t width, const double *target,
                                const uint32_t *rows, size_t count, double *coefficients);
