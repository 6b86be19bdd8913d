#include "spy.h"

#include <countertop/model/key_table.h>

static Block *block_of(const Value *values, size_t count)
{
    Block *block = block_new(count);
    for (size_t row = 0; row < count; row++) block_set(block, row, values[row]);
    return block;
}

static void keys_are_numbered_as_they_appear(void **state)
{
    Fixture *fixture = *state;
    const Value gemm = value_text(strings_intern_text(fixture->engine->strings, "gemm"));
    const Value wide = value_integer((Integer)1 << 64); /* its low half is that of zero and of missing */
    const Value values[] = {gemm, value_integer(0), value_missing(), wide, value_real(0.5), value_real(0.5),
                            wide, value_missing(),  value_real(0),   gemm};
    static const uint32_t expected[] = {0, 1, 2, 3, 4, 4, 3, 2, 1, 0};
    Block *block = block_of(values, COUNT_OF(values));
    KeyTable table = {.width = 1};
    uint32_t ids[COUNT_OF(values)];
    key_table_assign(&table, &block, NULL, 0, ids);
    assert_memory_equal(ids, expected, sizeof expected);
    assert_int_equal(table.count, 5);
    for (size_t key = 0; key < table.count; key++)
        assert_int_equal(value_compare(key_table_value(&table, key, 0), values[key]), 0);
    key_table_done(&table);
    block_release(block);
}

static void unselected_rows_make_no_keys(void **state)
{
    Block *block = block_of((Value[]){value_integer(7), value_integer(8), value_integer(9)}, 3);
    RowSet *selection = row_set_none(BLOCK_ROWS + 3);
    row_set_add(selection, 0);
    row_set_add(selection, BLOCK_ROWS + 1);
    KeyTable table = {.width = 1};
    uint32_t ids[3];
    key_table_assign(&table, &block, selection, BLOCK_ROWS, ids);
    assert_true(ids[0] == NO_INDEX && ids[1] == 0 && ids[2] == NO_INDEX);
    assert_int_equal(table.count, 1);
    key_table_done(&table);
    row_set_release(selection);
    block_release(block);
}

static void pairs_agree_with_a_plain_array_over_many_blocks(void **state)
{
    enum { SIDE = 90 };
    uint32_t expected[SIDE][SIDE];
    memset(expected, 0xFF, sizeof expected);
    uint32_t count = 0;
    uint64_t seed = 1;
    KeyTable table = {.width = 2};
    for (size_t index = 0; index < 12; index++) {
        Block *blocks[] = {block_new(BLOCK_ROWS), block_new(BLOCK_ROWS)};
        for (size_t row = 0; row < BLOCK_ROWS; row++)
            for (size_t i = 0; i < 2; i++)
                block_set_integer(blocks[i], row, (int64_t)random_below(&seed, SIDE));
        uint32_t ids[BLOCK_ROWS];
        key_table_assign(&table, blocks, NULL, index * BLOCK_ROWS, ids);
        for (size_t row = 0; row < BLOCK_ROWS; row++) {
            uint32_t *id = &expected[integer_at(blocks[0], row)][integer_at(blocks[1], row)];
            if (*id == NO_INDEX) *id = count++;
            assert_int_equal(ids[row], *id);
            assert_true(key_table_value(&table, *id, 1).integer == integer_at(blocks[1], row));
        }
        blocks_release(blocks, 2);
    }
    assert_int_equal(table.count, count);
    key_table_done(&table);
}

enum { NAMES = 700, RANKS = 40, ROWS_OF_RANK = 600 };

/* The ranks ascend until `turn`, and then start again, or from there on are missing in every other row. */
static void check_names_by_rank(size_t turn, bool turns_missing)
{
    uint32_t(*expected)[NAMES] = memory_new(RANKS + 1, sizeof *expected);
    memset(expected, 0xFF, (RANKS + 1) * sizeof *expected);
    uint32_t count = 0;
    uint64_t seed = 1;
    KeyTable table = {.width = 2};
    for (size_t first = 0; first + BLOCK_ROWS <= (size_t)RANKS * ROWS_OF_RANK; first += BLOCK_ROWS) {
        Block *blocks[] = {block_new(BLOCK_ROWS), block_new(BLOCK_ROWS)};
        uint32_t wanted[BLOCK_ROWS];
        for (size_t row = 0; row < BLOCK_ROWS; row++) {
            const size_t place = first + row;
            const size_t name = random_below(&seed, NAMES);
            const size_t rank =
                turns_missing && place >= turn && row % 2 ? RANKS : place % turn / ROWS_OF_RANK;
            block_set_integer(blocks[0], row, (int64_t)name);
            if (rank < RANKS) block_set_integer(blocks[1], row, (int64_t)rank);
            if (expected[rank][name] == NO_INDEX) expected[rank][name] = count++;
            wanted[row] = expected[rank][name];
        }
        uint32_t ids[BLOCK_ROWS];
        key_table_assign(&table, blocks, NULL, first, ids);
        assert_memory_equal(ids, wanted, sizeof ids);
        blocks_release(blocks, 2);
    }
    assert_int_equal(table.count, count);
    assert_true((table.index.count < count / 4) == (turn == SIZE_MAX));
    key_table_done(&table);
    free(expected);
}

static void keys_of_past_ranks_leave_the_index_until_one_comes_again(void **state)
{
    check_names_by_rank(SIZE_MAX, false);
    check_names_by_rank((size_t)16 * BLOCK_ROWS, false);
    check_names_by_rank((size_t)16 * BLOCK_ROWS + 500, false);
    check_names_by_rank((size_t)16 * BLOCK_ROWS, true);
}

static void keys_that_ascended_are_found_again(void **state)
{
    static const int64_t values[] = {-1, 3, 5, 5, 8, 3, 9, 4, 8, 10, 9, -1, 4, 10};
    static const uint32_t expected[] = {0, 1, 2, 2, 3, 1, 4, 5, 3, 6, 4, 0, 5, 6};
    Block *block = block_new(COUNT_OF(values));
    for (size_t row = 0; row < COUNT_OF(values); row++) block_set_integer(block, row, values[row]);
    KeyTable table = {.width = 1};
    uint32_t ids[COUNT_OF(values)];
    key_table_assign(&table, &block, NULL, 0, ids);
    assert_memory_equal(ids, expected, sizeof expected);
    key_table_done(&table);
    block_release(block);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(keys_are_numbered_as_they_appear),
        cmocka_unit_test(unselected_rows_make_no_keys),
        cmocka_unit_test(keys_that_ascended_are_found_again),
        cmocka_unit_test(keys_of_past_ranks_leave_the_index_until_one_comes_again),
        cmocka_unit_test(pairs_agree_with_a_plain_array_over_many_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
