#include "mixture.h"

#include <math.h>

static bool is_constant(const Mixture *mixture)
{
    return !mixture->has_counts && !mixture->has_means && !mixture->has_figures;
}

/* Gives the degree after one more operand. `is_first` says that all earlier operands were constants. */
static double combine(Operation operation, size_t place, bool is_first, double so_far, double operand)
{
    switch (operation) {
    case OP_MULTIPLY: return so_far + operand;
    case OP_DIVIDE: return place == 0 ? operand : so_far - operand;
    case OP_SQRT: return operand / 2;
    case OP_LOG2:
    case OP_LOG10: return operand == 0 ? 0 : NAN;
    default: return is_first || so_far == operand ? operand : NAN;
    }
}

void mixture_add(Mixture *mixture, Operation operation, size_t place, const Mixture *operand)
{
    if (is_constant(operand) || (operation == OP_CHOOSE && place == 0)) return;
    const bool is_first = is_constant(mixture);
    mixture->degree = combine(operation, place, is_first, mixture->degree, operand->degree);
    mixture->count_degree = combine(operation, place, is_first, mixture->count_degree, operand->count_degree);
    mixture->has_counts |= operand->has_counts;
    mixture->has_counters |= operand->has_counters;
    mixture->has_means |= operand->has_means;
    mixture->divides_by_mean |=
        operand->divides_by_mean || (operation == OP_DIVIDE && place == 1 && operand->has_means);
    mixture->has_figures |= operand->has_figures;
    mixture->has_total |= operand->has_total;
}

/* Counts that cancel need no care, and a count that a mean only scales is still a total. */
Basis mixture_basis(const Mixture *mixture)
{
    if (mixture->has_figures)
        return mixture->has_counters && mixture->count_degree != 0 ? BASIS_COUNTED : BASIS_TOTALS;
    const bool is_sound = mixture->degree == 0 || (mixture->degree == 1 && !mixture->divides_by_mean);
    return mixture->has_counts && mixture->has_means && !mixture->has_total && !is_sound ? BASIS_PER_CALL
                                                                                         : BASIS_TOTALS;
}
