/* Ranks and their correlation against the definitions, and the numbers that are held for them. */
#include "support/support.h"

#include <countertop/model/sources.h>
#include <countertop/query/correlation.h>
#include <countertop/query/held_numbers.h>

enum { COUNT = 300, KINDS = 6 };

/* Close counts, far ones, negative ones, fractions, very large ones, and some
 * missing. */
static double value_of_kind(size_t kind, uint64_t *seed)
{
    static const double scales[KINDS] = {1, 1000003, -1, 0.25, 0x1p60, 1};
    return kind == KINDS - 1 && random_below(seed, 4) == 0 ? NAN
                                                           : scales[kind] * (double)random_below(seed, 90);
}

/* Among the places where both have a value. */
static double rank_at(const double *values, const double *others, size_t place)
{
    double rank = 0;
    for (size_t i = 0; i < COUNT; i++)
        if (!isnan(others[i])) rank += ((values[i] < values[place]) - (values[i] > values[place])) / 2.0;
    return rank;
}

static void correlation_is_that_of_the_ranks(void **state)
{
    uint64_t seed = 1;
    for (size_t round = 0; round < (size_t)KINDS * KINDS; round++) {
        double a[COUNT];
        double b[COUNT];
        double ranks[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            a[i] = value_of_kind(round / KINDS, &seed);
            b[i] = value_of_kind(round % KINDS, &seed);
        }
        double sums[3] = {0};
        size_t pairs = 0;
        for (size_t i = 0; i < COUNT; i++) {
            if (isnan(a[i]) || isnan(b[i])) continue;
            const double own[] = {rank_at(a, b, i), rank_at(b, a, i)};
            sums[0] += own[0] * own[1];
            sums[1] += own[0] * own[0];
            sums[2] += own[1] * own[1];
            pairs++;
        }
        const Correlation correlation = correlation_of(a, b, COUNT);
        assert_int_equal(correlation.pairs, pairs);
        assert_true(correlation.spearman == sums[0] / sqrt(sums[1] * sums[2]));
        if (pairs < COUNT || round % KINDS > 1) continue;
        int64_t counts[COUNT];
        for (size_t i = 0; i < COUNT; i++) counts[i] = (int64_t)b[i] + 5;
        ranks_of(a, COUNT, ranks);
        assert_true(correlation_with_counts(ranks, counts, COUNT).spearman == correlation.spearman);
    }
}

static void as_many_columns_are_held_as_fit(void **state)
{
    enum { ROWS = 3000 };
    Fixture *fixture = *state;
    static double values[KINDS][ROWS];
    uint64_t seed = 2;
    Table *table = table_new(ROWS);
    for (size_t kind = 0; kind < KINDS; kind++) {
        Block *block = block_new(ROWS);
        for (size_t row = 0; row < ROWS; row++)
            block_set(block, row, value_real(values[kind][row] = value_of_kind(kind, &seed)));
        table_add_block(table, (Column){strings_printf(fixture->engine->strings, "c%zu", kind)}, block);
    }
    RowSet *even = row_set_none(ROWS);
    for (size_t row = 0; row < ROWS; row += 2) row_set_add(even, row);
    row_set_recount(even);
    /* The columns take 1, 4 and then 8 bytes for each of 1,500 values. */
    static const size_t budgets[][2] = {{0, 1}, {7000, 1}, {9000, 2}, {22000, 3}, {100000, KINDS}};
    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        HeldNumbers *held =
            held_numbers_read(&fixture->task, table->columns.items, KINDS, even, budgets[i][0]);
        assert_int_equal(held_numbers_count(held), budgets[i][1]);
        for (size_t kind = 0; kind < budgets[i][1]; kind++) {
            double read[ROWS / 2];
            int64_t counts[ROWS / 2];
            held_numbers_unpack(held, kind, read);
            assert_int_equal(held_numbers_unpack_counts(held, kind, counts), kind < 2);
            for (size_t k = 0; kind < 2 && k < ROWS / 2; k++)
                assert_int_equal(counts[k], (int64_t)values[kind][2 * k]);
            for (size_t k = 0; k < ROWS / 2; k++)
                assert_true(isnan(read[k]) ? isnan(values[kind][2 * k]) : read[k] == values[kind][2 * k]);
        }
        held_numbers_delete(held);
    }
    row_set_release(even);
    table_release(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(correlation_is_that_of_the_ranks),
        FIXTURE_TEST(as_many_columns_are_held_as_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
