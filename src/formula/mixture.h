/* How a formula mixes the columns that a group sums with those that it averages. A sum grows with the number
 * of calls and a mean does not, so a careless mix would be off by that number. */
#pragma once

#include "operation.h"

#include <stdbool.h>
#include <stddef.h>

/* A zeroed mixture describes a constant. */
typedef struct Mixture {
    double degree;       /* the power of the number of calls with which it grows; NaN if there is none */
    double count_degree; /* the same without the group's own calls and total_ns */
    bool has_counts;
    bool has_counters; /* counts of hardware counters, which some calls may lack */
    bool has_means;    /* levels and attributes */
    bool divides_by_mean;
    bool has_figures; /* calls or total_ns */
    bool has_total;   /* total(), with which the user has chosen the sum */
} Mixture;

/* What a group puts in for the columns of a formula. */
typedef enum Basis {
    BASIS_TOTALS,
    BASIS_PER_CALL, /* the mean of each count */
    BASIS_COUNTED,  /* totals, with calls and total_ns of only the calls that have the counts */
} Basis;

/* Adds one operand's mixture to that of an operation on the group's values. Add the operands in order. */
void mixture_add(Mixture *mixture, Operation operation, size_t place, const Mixture *operand);
Basis mixture_basis(const Mixture *mixture);
