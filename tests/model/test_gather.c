#include "spy.h"

enum { ROWS = 20 * BLOCK_ROWS + 3 };

static void check_gathered(const Block *block, size_t field, const uint32_t *rows, size_t count)
{
    assert_int_equal(block->rows, count);
    for (size_t i = 0; i < count; i++) {
        if (rows[i] == NO_ROW)
            assert_int_equal(block_get(block, i).tag, VALUE_MISSING);
        else
            assert_int_equal(integer_at(block, i), spy_value(field, rows[i]));
    }
}

static void only_blocks_with_chosen_rows_are_read_and_once(void **state)
{
    Fixture *fixture = *state;
    static const uint32_t rows[] = {ROWS - 1,           5 * BLOCK_ROWS, NO_ROW,
                                    5 * BLOCK_ROWS - 1, ROWS - 1,       5 * BLOCK_ROWS + 1};
    Table *table = spy_table(ROWS);
    Block *blocks[2];
    assert_true(columns_gather(&fixture->task, table->columns.items, 2, rows, COUNT_OF(rows), blocks));
    for (size_t field = 0; field < 2; field++) check_gathered(blocks[field], field, rows, COUNT_OF(rows));
    assert_int_equal(spy_of(table)->requests, 3);
    assert_int_equal(spy_of(table)->streamed, 0);
    blocks_release(blocks, 2);
    table_release(table);
}

static void no_rows_need_no_reads(void **state)
{
    Fixture *fixture = *state;
    static const uint32_t rows[] = {NO_ROW, NO_ROW};
    Table *table = spy_table(ROWS);
    for (size_t count = 0; count <= COUNT_OF(rows); count++) {
        Block *block = NULL;
        assert_true(columns_gather(&fixture->task, table->columns.items, 1, rows, count, &block));
        check_gathered(block, 0, rows, count);
        block_release(block);
    }
    assert_int_equal(spy_of(table)->requests, 0);
    table_release(table);
}

static void each_column_may_have_its_own_rows(void **state)
{
    Fixture *fixture = *state;
    enum { COUNT = 3000 };
    uint32_t lists[2][COUNT];
    uint64_t seed = 1;
    for (size_t list = 0; list < 2; list++)
        for (size_t i = 0; i < COUNT; i++)
            lists[list][i] = random_below(&seed, 10) == 0 ? NO_ROW : (uint32_t)random_below(&seed, ROWS);
    const uint32_t *const rows[SPY_FIELDS] = {lists[0], lists[1], lists[1]};
    Table *table = spy_table(ROWS);
    Block *blocks[SPY_FIELDS];
    assert_true(columns_gather_each(&fixture->task, table->columns.items, SPY_FIELDS, rows, COUNT, blocks));
    for (size_t field = 0; field < SPY_FIELDS; field++)
        check_gathered(blocks[field], field, rows[field], COUNT);
    assert_in_range(spy_of(table)->requests, 20, 21);
    blocks_release(blocks, SPY_FIELDS);
    table_release(table);
}

static void threads_gather_wide_integers_into_one_block(void **state)
{
    Fixture *fixture = *state;
    Table *table = table_new(ROWS);
    Block *values = block_new(ROWS);
    uint32_t rows[ROWS];
    for (uint32_t row = 0; row < ROWS; row++) {
        block_set(values, row, value_integer(((Integer)row << 70) + row));
        rows[row] = ROWS - 1 - row;
    }
    table_add_block(table, (Column){"wide"}, values);
    Block *block = NULL;
    assert_true(columns_gather(&fixture->task, table->columns.items, 1, rows, ROWS, &block));
    for (size_t i = 0; i < ROWS; i++)
        assert_true(block_get(block, i).integer == ((Integer)rows[i] << 70) + rows[i]);
    block_release(block);
    table_release(table);
}

static void a_failure_leaves_no_blocks(void **state)
{
    Fixture *fixture = *state;
    Table *table = spy_table(ROWS);
    spy_of(table)->first_bad_block = 1;
    Block *blocks[2];
    assert_false(columns_gather(&fixture->task, table->columns.items, 2,
                                (uint32_t[]){ROWS - 1, 0, 3 * BLOCK_ROWS}, 3, blocks));
    assert_string_equal(fixture->task.error.message, "bad block 3");
    assert_true(!blocks[0] && !blocks[1]);
    table_release(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(only_blocks_with_chosen_rows_are_read_and_once),
        FIXTURE_TEST(no_rows_need_no_reads),
        FIXTURE_TEST(each_column_may_have_its_own_rows),
        FIXTURE_TEST(threads_gather_wide_integers_into_one_block),
        FIXTURE_TEST(a_failure_leaves_no_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
