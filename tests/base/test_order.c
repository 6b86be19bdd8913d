#include "support/support.h"

#include <countertop/base/order.h>

#include <float.h>

static const size_t counts[] = {0, 1, 2, 16, 17, 1000, 5000};
static const uint64_t ranges[] = {1, 2, 2048, 2049, UINT64_C(1) << 33, UINT64_MAX};

typedef struct Pair {
    uint64_t key;
    uint32_t row;
} Pair;

static int compare_pairs(const void *a, const void *b)
{
    const Pair *left = a;
    const Pair *right = b;
    if (left->key != right->key) return left->key < right->key ? -1 : 1;
    return left->row < right->row ? -1 : 1;
}

static int compare_integers(const void *a, const void *b)
{
    const int64_t left = *(const int64_t *)a;
    const int64_t right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

static void keys_keep_the_order_of_numbers(void **state)
{
    static const int64_t integers[] = {INT64_MIN, -2, -1, 0, 1, INT64_MAX};
    static const double reals[] = {-DBL_MAX, -1.5, -1, -DBL_MIN, 0, DBL_TRUE_MIN, 1, 1.5, DBL_MAX};
    for (size_t i = 1; i < COUNT_OF(integers); i++)
        assert_true(key_of_integer(integers[i - 1]) < key_of_integer(integers[i]));
    for (size_t i = 1; i < COUNT_OF(reals); i++)
        assert_true(key_of_real(reals[i - 1]) < key_of_real(reals[i]));
}

static void check_sort(uint64_t *seed, size_t count, uint64_t range)
{
    uint64_t *keys = memory_new(count, sizeof *keys);
    uint32_t *rows = memory_new(count, sizeof *rows);
    Pair *pairs = memory_new(count, sizeof *pairs);
    const uint64_t least = (UINT64_MAX - range) / 2;
    for (uint32_t i = 0; i < count; i++) {
        pairs[i] = (Pair){least + random_below(seed, range), i};
        keys[i] = pairs[i].key;
        rows[i] = i;
    }
    qsort(pairs, count, sizeof *pairs, compare_pairs);
    for (size_t pass = 0; pass < 2; pass++) { /* the second has sorted input */
        assert_true(order_by_keys(&(Task){0}, keys, rows, count));
        for (size_t i = 0; i < count; i++) assert_true(keys[i] == pairs[i].key && rows[i] == pairs[i].row);
    }
    free(keys);
    free(rows);
    free(pairs);
}

static void sorting_is_stable_and_agrees_with_qsort(void **state)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        for (size_t k = 0; k < COUNT_OF(ranges); k++) check_sort(&seed, counts[i], ranges[k]);
}

static void sorting_can_be_cancelled(void **state)
{
    Task task = {.control = &(TaskControl){.cancelled = true}};
    assert_false(order_by_keys(&task, (uint64_t[]){2, 1}, (uint32_t[]){0, 1}, 2));
    assert_int_equal(task.error.kind, ERROR_CANCELLED);
}

static void check_selection(uint64_t *seed, size_t count, uint64_t range, size_t rank)
{
    int64_t *values = memory_new(count, sizeof *values);
    for (size_t i = 0; i < count; i++) values[i] = (int64_t)(random_below(seed, range) - range / 2);
    int64_t *sorted = memory_copy(values, count, sizeof *values);
    qsort(sorted, count, sizeof *sorted, compare_integers);
    order_select(values, count, rank);
    assert_int_equal(values[rank], sorted[rank]);
    for (size_t i = 0; i < rank; i++) assert_true(values[i] <= values[rank]);
    order_sort(values, count);
    assert_memory_equal(values, sorted, count * sizeof *values);
    free(values);
    free(sorted);
}

static void selection_agrees_with_qsort(void **state)
{
    uint64_t seed = 2;
    for (size_t i = 1; i < COUNT_OF(counts); i++)
        for (size_t k = 0; k < COUNT_OF(ranges); k++)
            for (size_t quartile = 0; quartile <= 4; quartile++)
                check_selection(&seed, counts[i], ranges[k], (counts[i] - 1) * quartile / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_keep_the_order_of_numbers),
        cmocka_unit_test(sorting_is_stable_and_agrees_with_qsort),
        cmocka_unit_test(sorting_can_be_cancelled),
        cmocka_unit_test(selection_agrees_with_qsort),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
