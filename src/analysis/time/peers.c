#include <countertop/analysis/time/peers.h>

#include <countertop/base/averages.h>

enum {
    LEAST_IN_HALF = 2,
    GAP_PER_RANGE = 3, /* a narrower gap between the halves could be chance */
};

Balance peers_balance(double *values, size_t count, double threshold, double *usual)
{
    Balance balance = balance_of(values, count, threshold);
    *usual = balance.median;
    const size_t fast = (count + 1) / 2;
    if (count < (size_t)2 * LEAST_IN_HALF || values[fast] > balance.high) return balance;
    const double median = median_of(values, fast);
    const double gap = values[fast] - values[fast - 1];
    if (gap <= median * threshold / 100 || gap <= GAP_PER_RANGE * (values[fast - 1] - values[0]))
        return balance;
    *usual = median;
    balance.high = values[fast - 1] + gap / 2;
    balance.low = MIN(balance.low, values[0]);
    return balance;
}
