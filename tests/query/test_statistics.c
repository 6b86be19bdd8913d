#include "support/support.h"

#include <countertop/model/sources.h>
#include <countertop/query/statistics.h>

#include <math.h>

enum { ROWS = 4 * BLOCK_ROWS + 9, NO_DURATION = -1 };

/* A row per key: the key, then its figures. It takes over `rows`. */
static Table *summarise(Fixture *fixture, const int64_t *keys, const int64_t *durations, RowSet *rows,
                        Value *total)
{
    Block *blocks[] = {block_new(rows->row_count), block_new(rows->row_count)};
    for (size_t row = 0; row < rows->row_count; row++) {
        block_set_integer(blocks[0], row, keys[row]);
        if (durations[row] != NO_DURATION) block_set_integer(blocks[1], row, durations[row]);
    }
    Table *table = table_new(rows->row_count);
    table_add_block(table, (Column){"key"}, blocks[0]);
    table_add_block(table, (Column){"duration_ns"}, blocks[1]);
    Grouping *grouping = grouping_new(&fixture->task, rows, table->columns.items, 1);
    Table *figures = statistics_table(&fixture->task, grouping, &table->columns.items[1], total);
    table_add_block(figures, (Column){"key"}, grouping_key_values(grouping, 0));
    grouping_release(grouping);
    table_release(table);
    row_set_release(rows);
    return figures;
}

static int compare_reals(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void check_group(Fixture *fixture, const Table *figures, size_t group, double *own, size_t count,
                        double all)
{
    qsort(own, count, sizeof *own, compare_reals);
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) sum += own[i];
    const double mean = sum / (double)count;
    for (size_t i = 0; i < count; i++) squares += (own[i] - mean) * (own[i] - mean);
    const struct {
        const char *name;
        size_t needs;
        double value;
    } expected[] = {{"total_ns", 1, sum},
                    {"mean_ns", 1, mean},
                    {"median_ns", 1, count ? (own[(count - 1) / 2] + own[count / 2]) / 2 : 0},
                    {"min_ns", 1, own[0]},
                    {"max_ns", 1, count ? own[count - 1] : 0},
                    {"stddev_ns", 2, sqrt(squares / ((double)count - 1))},
                    {"percent", 1, 100 * sum / all}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const Value value = cell(fixture, figures, expected[i].name, group);
        assert_int_equal(value_is_number(value), count >= expected[i].needs);
        if (value_is_number(value)) assert_near(value_to_real(value), expected[i].value, 1e-8);
    }
}

static void figures_agree_with_a_naive_computation(void **state)
{
    int64_t keys[ROWS];
    int64_t durations[ROWS];
    RowSet *rows = row_set_none(ROWS);
    uint64_t seed = 3;
    int64_t all = 0;
    for (size_t row = 0; row < ROWS; row++) {
        keys[row] = (int64_t)random_below(&seed, row % 2 ? 4 : 3000);
        durations[row] = random_below(&seed, 9) == 0 ? NO_DURATION : (int64_t)random_below(&seed, 700);
        if (random_below(&seed, 8) == 0) continue;
        row_set_add(rows, row);
        all += MAX(durations[row], 0);
    }
    row_set_recount(rows);
    Value total;
    Table *figures = summarise(*state, keys, durations, row_set_retain(rows), &total);
    assert_true(figures->row_count > BLOCK_ROWS && total.integer == all);
    size_t seen = 0;
    for (size_t group = 0; group < figures->row_count; group++) {
        const Integer key = cell(*state, figures, "key", group).integer;
        double own[ROWS] = {0};
        size_t calls = 0;
        size_t count = 0;
        for (size_t row = 0; row < ROWS; row++) {
            if (keys[row] != key || !row_set_has(rows, row)) continue;
            calls++;
            if (durations[row] != NO_DURATION) own[count++] = (double)durations[row];
        }
        assert_int_equal(cell(*state, figures, "calls", group).integer, calls);
        check_group(*state, figures, group, own, count, (double)all);
        seen += calls;
    }
    assert_int_equal(seen, rows->count);
    row_set_release(rows);
    table_release(figures);
}

/* Threads take stripes of rows, and some groups first appear in a later one. */
static void figures_hold_across_stripes(void **state)
{
    enum { MANY_ROWS = 200 * BLOCK_ROWS + 5, ROWS_PER_NEW_KEY = 30000 };
    int64_t *keys = memory_new(MANY_ROWS, sizeof *keys);
    int64_t *durations = memory_new(MANY_ROWS, sizeof *durations);
    RowSet *rows = row_set_none(MANY_ROWS);
    uint64_t seed = 4;
    int64_t all = 0;
    for (size_t row = 0; row < MANY_ROWS; row++) {
        keys[row] = (int64_t)random_below(&seed, 1 + row / ROWS_PER_NEW_KEY);
        durations[row] = random_below(&seed, 9) == 0 ? NO_DURATION : (int64_t)random_below(&seed, 700);
        if (random_below(&seed, 8) == 0 || row / BLOCK_ROWS % 10 == 4) continue;
        row_set_add(rows, row);
        all += MAX(durations[row], 0);
    }
    row_set_recount(rows);
    Value total;
    Table *figures = summarise(*state, keys, durations, row_set_retain(rows), &total);
    assert_int_equal(figures->row_count, 1 + MANY_ROWS / ROWS_PER_NEW_KEY);
    double *own = memory_zeroed(MANY_ROWS, sizeof *own);
    for (size_t group = 0; group < figures->row_count; group++) {
        size_t count = 0;
        for (size_t row = 0; row < MANY_ROWS; row++)
            if (keys[row] == (int64_t)group && row_set_has(rows, row) && durations[row] != NO_DURATION)
                own[count++] = (double)durations[row];
        check_group(*state, figures, group, own, count, (double)all);
    }
    free(own);
    free(keys);
    free(durations);
    row_set_release(rows);
    table_release(figures);
}

static void long_durations_stay_exact(void **state)
{
    const int64_t keys[] = {0, 0, 0, 1, 1};
    const int64_t durations[] = {INT64_MAX, INT64_MAX - 4, INT64_MAX - 2, INT64_MAX, INT64_MAX - 2};
    Value total;
    Table *figures = summarise(*state, keys, durations, row_set_all(COUNT_OF(keys)), &total);
    assert_string_equal(cell_text(*state, figures, "total_ns", 0), "27670116110564327415");
    assert_string_equal(cell_text(*state, figures, "mean_ns", 0), "9223372036854775805");
    assert_string_equal(cell_text(*state, figures, "stddev_ns", 0), "2");
    assert_string_equal(cell_text(*state, figures, "median_ns", 1), "9223372036854775806");
    assert_true(total.integer == (Integer)INT64_MAX * 5 - 8);
    table_release(figures);
}

static void durations_around_32_bits_stay_apart(void **state)
{
    const int64_t keys[] = {0, 0, 0, 0, 0, 0};
    const int64_t durations[] = {4294967296, 4294967293, NO_DURATION, 4294967295, 1, 4294967294};
    Value total;
    Table *figures = summarise(*state, keys, durations, row_set_all(COUNT_OF(keys)), &total);
    assert_string_equal(cell_text(*state, figures, "total_ns", 0), "17179869179");
    assert_string_equal(cell_text(*state, figures, "median_ns", 0), "4294967294");
    assert_string_equal(cell_text(*state, figures, "max_ns", 0), "4294967296");
    table_release(figures);
}

static void nothing_has_a_share_of_no_time(void **state)
{
    Value total;
    Table *figures =
        summarise(*state, (int64_t[]){0, 1}, (int64_t[]){0, NO_DURATION}, row_set_all(2), &total);
    assert_string_equal(cell_text(*state, figures, "total_ns", 0), "0");
    assert_string_equal(cell_text(*state, figures, "percent", 0), "");
    assert_string_equal(cell_text(*state, figures, "total_ns", 1), "");
    table_release(figures);
    figures = summarise(*state, (int64_t[]){0}, (int64_t[]){5}, row_set_none(1), &total);
    assert_true(figures->row_count == 0 && total.tag == VALUE_MISSING);
    table_release(figures);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(figures_agree_with_a_naive_computation),
        FIXTURE_TEST(figures_hold_across_stripes),
        FIXTURE_TEST(long_durations_stay_exact),
        FIXTURE_TEST(durations_around_32_bits_stay_apart),
        FIXTURE_TEST(nothing_has_a_share_of_no_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
