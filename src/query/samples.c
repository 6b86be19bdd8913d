#include <countertop/query/samples.h>

#include <countertop/base/averages.h>

#include <math.h>

Spread spread_of(const double *values, size_t count)
{
    Spread spread = {.least = NAN, .most = NAN, .imbalance = NAN, .variation = NAN};
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i])) continue;
        if (spread.count == 0 || values[i] < spread.least) spread.least = values[i];
        if (spread.count++ == 0 || values[i] > spread.most) spread.most = values[spread.hottest = i];
        spread.sum += values[i];
    }
    if (!(spread.least >= 0 && spread.most > 0)) return spread;
    const double mean = spread.sum / (double)spread.count;
    spread.imbalance = spread.least == spread.most ? 1 : spread.most / mean;
    if (spread.count > 1)
        spread.variation = spread.least == spread.most ? 0 : 100 * deviation_of(values, count) / mean;
    return spread;
}

double outlier_margin(const double *values, size_t count, double median, double threshold)
{
    double *distances = memory_new(count, sizeof *distances);
    for (size_t i = 0; i < count; i++) distances[i] = fabs(values[i] - median);
    const double scatter = 3 * SCATTER_PER_DEVIATION * median_of(distances, count);
    free(distances);
    return MAX(fabs(median) * threshold / 100, scatter);
}

Balance balance_of(double *values, size_t count, double threshold)
{
    sort_reals(values, count);
    const Spread spread = spread_of(values, count);
    Balance balance = {count,       spread.least,    spread.sum / (double)count, median_of(values, count),
                       spread.most, spread.imbalance};
    const double margin = outlier_margin(values, count, balance.median, threshold);
    balance.balanced = MAX(balance.median - values[0], values[count - 1] - balance.median) <=
                       fabs(balance.median) * threshold / 100;
    balance.low = balance.median - margin;
    balance.high = balance.median + margin;
    for (size_t i = 0; i < count; i++) {
        const double range = balance.most / 2 - balance.least / 2; /* the whole might overflow */
        const double place = range > 0 ? (values[i] / 2 - balance.least / 2) / range : 0.5;
        balance.bins[MIN((size_t)(place * BALANCE_BINS), BALANCE_BINS - 1)]++;
        balance.outliers += values[i] < balance.low || values[i] > balance.high;
    }
    return balance;
}
