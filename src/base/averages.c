#include <countertop/base/averages.h>

#include <countertop/base/order.h>

#include <math.h>

Value median_of_integers(int64_t *integers, size_t count)
{
    const Middle middle = order_middle(integers, count);
    return value_divide(value_integer((Integer)middle.lower + middle.upper), value_integer(2));
}

/* Turns a double into an integer that sorts the same way, or such an integer back into its double. */
static void transcribe(const void *from, void *to)
{
    int64_t bits = 0;
    memcpy(&bits, from, sizeof bits);
    bits = bits < 0 ? bits ^ INT64_MAX : bits;
    memcpy(to, &bits, sizeof bits);
}

void sort_reals(double *reals, size_t count)
{
    int64_t *keys = memory_new(count, sizeof *keys);
    for (size_t i = 0; i < count; i++) transcribe(&reals[i], &keys[i]);
    order_sort(keys, count);
    for (size_t i = 0; i < count; i++) transcribe(&keys[i], &reals[i]);
    free(keys);
}

double median_of(const double *reals, size_t count)
{
    int64_t *keys = memory_new(count, sizeof *keys);
    size_t present = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(reals[i])) transcribe(&reals[i], &keys[present++]);
    double lower = NAN;
    double upper = NAN;
    if (present > 0) {
        const Middle middle = order_middle(keys, present);
        transcribe(&middle.lower, &lower);
        transcribe(&middle.upper, &upper);
    }
    free(keys);
    return lower / 2 + upper / 2;
}

/* NULL if any is no number. */
static double *reals_of(const Value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!value_is_number(values[i])) return NULL;
    double *reals = memory_new(count, sizeof *reals);
    for (size_t i = 0; i < count; i++) reals[i] = value_to_real(values[i]);
    return reals;
}

Value median_of_values(const Value *values, size_t count)
{
    int64_t *integers = memory_new(count, sizeof *integers);
    size_t exact = 0;
    while (exact < count && values[exact].tag == VALUE_INTEGER &&
           !__builtin_add_overflow(values[exact].integer, 0, &integers[exact]))
        exact++;
    double *reals = exact < count ? reals_of(values, count) : NULL;
    const Value median = exact == count ? median_of_integers(integers, count)
                         : reals        ? value_real(median_of(reals, count))
                                        : value_missing();
    free(integers);
    free(reals);
    return median;
}

Value deviation_of_integers(const int64_t *integers, size_t count, Integer total)
{
    if (count < 2) return value_missing();
    const int64_t whole = (int64_t)(total / count);
    const double fraction = (double)(int64_t)(total % count) / (double)count;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        const double difference = (double)(integers[i] - whole) - fraction;
        squares += difference * difference;
    }
    return value_real(sqrt(squares / (double)(count - 1)));
}

double deviation_of(const double *reals, size_t count)
{
    double sum = 0;
    size_t present = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(reals[i])) continue;
        sum += reals[i];
        present++;
    }
    if (present < 2) return NAN;
    const double mean = sum / (double)present;
    double squares = 0;
    for (size_t i = 0; i < count; i++) squares += isnan(reals[i]) ? 0 : (reals[i] - mean) * (reals[i] - mean);
    return sqrt(squares / (double)(present - 1));
}

Value deviation_of_values(const Value *values, size_t count)
{
    double *reals = reals_of(values, count);
    const Value deviation = reals ? value_real(deviation_of(reals, count)) : value_missing();
    free(reals);
    return deviation;
}
