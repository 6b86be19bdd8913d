#include <countertop/query/correlation.h>

#include <countertop/base/order.h>
#include <countertop/base/vectors.h>
#include <countertop/model/row_set.h>

#include <math.h>

/* The rank of the values at the places from `first` to before `end` in sorted order. */
static double shared_rank(size_t first, size_t end, size_t count)
{
    return (double)((int64_t)(first + end) - (int64_t)count) / 2;
}

static void rank_by_keys(uint64_t *keys, size_t count, double *ranks)
{
    uint32_t *places = indices_in_order(count);
    order_by_keys(&(Task){0}, keys, places, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && keys[end] == keys[first]) end++;
        for (size_t i = first; i < end; i++) ranks[places[i]] = shared_rank(first, end, count);
    }
    free(places);
}

void ranks_of(const double *values, size_t count, double *ranks)
{
    uint64_t *keys = memory_new(count, sizeof *keys);
    for (size_t i = 0; i < count; i++) keys[i] = key_of_real(values[i]);
    rank_by_keys(keys, count, ranks);
    free(keys);
}

/* The sums of the products of two sides' ranks, and of each side's squares. */
typedef struct Products {
    double both;
    double a;
    double b;
} Products;

static Correlation correlation_from(Products products, size_t count)
{
    const bool is_known = count >= 3 && products.a > 0 && products.b > 0;
    return (Correlation){is_known ? products.both / sqrt(products.a * products.b) : NAN, count};
}

/* Needs no sort: all the places with one key share a rank, so it is enough to add up the other side's ranks
 * there. */
static Correlation correlate_by_counting(const double *ranks, const int64_t *values, int64_t least,
                                         size_t count, size_t range)
{
    struct {
        double ranks;
        size_t count;
    } *ties = memory_zeroed(range + 1, sizeof *ties);
    Products products = {0};
    for (size_t i = 0; i < count; i++) {
        ties[values[i] - least].ranks += ranks[i];
        ties[values[i] - least].count++;
        products.a += ranks[i] * ranks[i];
    }
    for (size_t key = 0, first = 0; key <= range; first += ties[key++].count) {
        const double rank = shared_rank(first, first + ties[key].count, count);
        products.both += rank * ties[key].ranks;
        products.b += rank * rank * (double)(int64_t)ties[key].count;
    }
    free(ties);
    return correlation_from(products, count);
}

static Correlation correlate_ranks(const double *a, const double *b, size_t count)
{
    Products products = {0};
    for (size_t i = 0; i < count; i++)
        products =
            (Products){products.both + a[i] * b[i], products.a + a[i] * a[i], products.b + b[i] * b[i]};
    return correlation_from(products, count);
}

Correlation correlation_of(const double *a, const double *b, size_t count)
{
    double *paired = memory_zeroed(2 * count, sizeof *paired);
    size_t pairs = 0;
    for (size_t i = 0; i < count; i++) {
        paired[pairs] = a[i];
        paired[count + pairs] = b[i];
        pairs += !isnan(a[i]) && !isnan(b[i]);
    }
    ranks_of(paired, pairs, paired);
    ranks_of(paired + count, pairs, paired + count);
    const Correlation correlation = correlate_ranks(paired, paired + count, pairs);
    free(paired);
    return correlation;
}

VECTORISED Correlation correlation_with_counts(const double *ranks, const int64_t *counts, size_t count)
{
    enum { WIDEST_RANGE_PER_VALUE = 2 };
    int64_t least = INT64_MAX;
    int64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, counts[i]);
        most = MAX(most, counts[i]);
    }
    if ((uint64_t)(most - least) <= WIDEST_RANGE_PER_VALUE * count)
        return correlate_by_counting(ranks, counts, least, count, (size_t)(most - least));
    uint64_t *keys = memory_copy(counts, count, sizeof *keys);
    double *own = memory_new(count, sizeof *own);
    rank_by_keys(keys, count, own);
    const Correlation correlation = correlate_ranks(ranks, own, count);
    free(own);
    free(keys);
    return correlation;
}
