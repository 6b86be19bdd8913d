#include <countertop/query/samples.h>

#include <countertop/base/averages.h>
#include <countertop/base/order.h>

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

Balance balance_of(double *values, size_t count, double threshold)
{
    qsort(values, count, sizeof *values, compare_reals);
    const Spread spread = spread_of(values, count);
    Balance balance = {count,       spread.least,    spread.sum / (double)count, median_of(values, count),
                       spread.most, spread.imbalance};
    double *distances = memory_new(count, sizeof *distances);
    for (size_t i = 0; i < count; i++) distances[i] = fabs(values[i] - balance.median);
    const double tolerance = fabs(balance.median) * threshold / 100;
    const double scatter = 3 * SCATTER_PER_DEVIATION * median_of(distances, count);
    balance.balanced = MAX(distances[0], distances[count - 1]) <= tolerance;
    free(distances);
    balance.low = balance.median - MAX(tolerance, scatter);
    balance.high = balance.median + MAX(tolerance, scatter);
    for (size_t i = 0; i < count; i++) {
        const double range = balance.most / 2 - balance.least / 2; /* the whole might overflow */
        const double place = range > 0 ? (values[i] / 2 - balance.least / 2) / range : 0.5;
        balance.bins[MIN((size_t)(place * BALANCE_BINS), BALANCE_BINS - 1)]++;
        balance.outliers += values[i] < balance.low || values[i] > balance.high;
    }
    return balance;
}

/* Sets the rank of each value that is paired, less the mean rank. */
static bool rank_paired(Task *task, const double *values, const double *others, size_t count, double *ranks,
                        size_t *pairs)
{
    uint64_t *keys = memory_new(count, sizeof *keys);
    uint32_t *places = memory_new(count, sizeof *places);
    *pairs = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]) || isnan(others[i])) continue;
        keys[*pairs] = key_of_real(values[i]);
        places[*pairs] = (uint32_t)*pairs;
        ++*pairs;
    }
    const bool done = order_by_keys(task, keys, places, *pairs);
    for (size_t first = 0, end = 0; done && first < *pairs; first = end) {
        while (end < *pairs && keys[end] == keys[first]) end++;
        for (size_t i = first; i < end; i++) ranks[places[i]] = ((double)(first + end) - (double)*pairs) / 2;
    }
    free(keys);
    free(places);
    return done;
}

void ranks_of(const double *values, size_t count, double *ranks)
{
    rank_paired(&(Task){0}, values, values, count, ranks, &(size_t){0});
}

bool spearman(Task *task, const double *a, const double *b, size_t count, double *correlation, size_t *pairs)
{
    double *ranks = memory_zeroed(2 * count, sizeof *ranks);
    const bool done =
        rank_paired(task, a, b, count, ranks, pairs) && rank_paired(task, b, a, count, ranks + count, pairs);
    double products[3] = {0};
    for (size_t i = 0; done && i < *pairs; i++) {
        products[0] += ranks[i] * ranks[count + i];
        products[1] += ranks[i] * ranks[i];
        products[2] += ranks[count + i] * ranks[count + i];
    }
    *correlation = *pairs >= 3 && products[1] > 0 && products[2] > 0
                       ? products[0] / sqrt(products[1] * products[2])
                       : NAN;
    free(ranks);
    return done;
}
