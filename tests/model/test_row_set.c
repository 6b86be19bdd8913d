#include "spy.h"

enum { ROWS = 3 * BLOCK_ROWS + 5 };

static void a_full_set_has_every_row(void **state)
{
    RowSet *set = row_set_all(ROWS);
    uint32_t *rows = row_set_list(set);
    assert_int_equal(set->count, ROWS);
    for (size_t row = 0; row < ROWS; row++) assert_true(rows[row] == row && row_set_has(set, row));
    assert_true(row_set_touches_block(set, 3));
    free(rows);
    row_set_release(set);
}

static void chosen_rows_are_listed_in_order(void **state)
{
    static const uint32_t chosen[] = {0, 63, 64, 2 * BLOCK_ROWS, ROWS - 1};
    RowSet *set = row_set_none(ROWS);
    for (size_t i = COUNT_OF(chosen); i-- > 0;) row_set_add(set, chosen[i]);
    row_set_add(set, 63);
    row_set_recount(set);
    assert_int_equal(set->count, COUNT_OF(chosen));
    uint32_t *rows = row_set_list(set);
    assert_memory_equal(rows, chosen, sizeof chosen);
    assert_true(row_set_has(set, 64) && !row_set_has(set, 65));
    for (size_t block = 0; block < 4; block++)
        assert_int_equal(row_set_touches_block(set, block), block != 1);
    free(rows);
    row_set_release(set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_set_has_every_row),
        cmocka_unit_test(chosen_rows_are_listed_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
