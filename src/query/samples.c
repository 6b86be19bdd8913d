#include <countertop/query/samples.h>

#include <countertop/base/averages.h>
#include <countertop/base/order.h>

#include <math.h>

/* Makes the median absolute deviation of normal values their standard deviation. */
#define SCATTER_PER_DEVIATION 1.4826
/* Two-sided, at 1 %. */
#define SIGNIFICANT_Z 2.5758293035489

static int compare_reals(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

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

static int compare_in_strata(const void *a, const void *b)
{
    const Observation *left = a;
    const Observation *right = b;
    return left->stratum != right->stratum ? (left->stratum < right->stratum ? -1 : 1)
                                           : compare_reals(&left->value, &right->value);
}

/* `values` has room for all of them. */
static double median_of_side(const Observation *observations, size_t count, bool is_baseline, double *values,
                             size_t *found)
{
    *found = 0;
    for (size_t i = 0; i < count; i++)
        if (observations[i].is_baseline == is_baseline) values[(*found)++] = observations[i].value;
    return median_of(values, *found);
}

/* The strata's rank sums about their means. Each weighs as much as it adds to the total, so that many short
 * calls do not outvote the few that take the time. The weights do not depend on which side a value is from.
 */
typedef struct RankSums {
    double statistic;
    double variance;
    double greatest;        /* that the statistic could be, */
    double variance_untied; /* and its variance then */
    double totals[2];       /* the medians of each side, times the current side's count */
} RankSums;

static void add_stratum(RankSums *sums, const Observation *observations, size_t count, double *values)
{
    size_t counts[2];
    const double medians[] = {median_of_side(observations, count, false, values, &counts[0]),
                              median_of_side(observations, count, true, values, &counts[1])};
    if (counts[0] == 0 || counts[1] == 0) return;
    const double size = (double)count;
    const double pairs = (double)counts[0] * (double)counts[1];
    const double typical = fabs(observations[(count - 1) / 2].value + observations[count / 2].value) / 2;
    const double weight = (typical > 0 ? typical : 1) * (double)counts[0] / pairs;
    const double variance = weight * weight * pairs * (size + 1) / 12;
    double ties = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t current = 0;
        for (; end < count && observations[end].value == observations[first].value; end++)
            current += !observations[end].is_baseline;
        sums->statistic += weight * (double)current * ((double)(first + end) - size) / 2;
        ties += pow((double)(end - first), 3) - (double)(end - first);
    }
    sums->variance += variance * (1 - ties / (size * size * size - size));
    sums->variance_untied += variance;
    sums->greatest += weight * pairs / 2;
    for (size_t side = 0; side < 2; side++) sums->totals[side] += medians[side] * (double)counts[0];
}

Comparison compare_observations(Observation *observations, size_t count)
{
    Comparison comparison = {.change = NAN, .p_value = NAN, .too_few = true};
    double *values = memory_new(count, sizeof *values);
    for (size_t side = 0; side < 2; side++)
        comparison.medians[side] =
            median_of_side(observations, count, side == 1, values, &comparison.counts[side]);
    if (count > 0) qsort(observations, count, sizeof *observations, compare_in_strata);
    RankSums sums = {0};
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && observations[end].stratum == observations[first].stratum) end++;
        add_stratum(&sums, observations + first, end - first, values);
    }
    free(values);
    if (sums.variance_untied == 0) return comparison;
    const double z = sums.variance > 0 ? sums.statistic / sqrt(sums.variance) : 0;
    comparison.change =
        sums.totals[0] == sums.totals[1] ? 0 : 100 * (sums.totals[0] - sums.totals[1]) / fabs(sums.totals[1]);
    comparison.p_value = erfc(fabs(z) / sqrt(2));
    comparison.too_few = sums.greatest / sqrt(sums.variance_untied) < SIGNIFICANT_Z;
    comparison.significant =
        !comparison.too_few && fabs(z) >= SIGNIFICANT_Z && (z > 0) == (comparison.change > 0);
    return comparison;
}
