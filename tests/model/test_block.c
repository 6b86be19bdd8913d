#include "spy.h"

static void cells_start_missing(void **state)
{
    Block *block = block_new(5);
    assert_true(block_is_all(block, VALUE_MISSING));
    for (size_t row = 0; row < 4; row++) block_set_integer(block, row, 0);
    assert_false(block_is_all(block, VALUE_MISSING));
    assert_false(block_is_all(block, VALUE_INTEGER));
    block_set_integer(block, 4, 0);
    assert_true(block_is_all(block, VALUE_INTEGER));
    blocks_release(&block, 1);
    assert_null(block);
}

static void every_kind_of_value_survives_a_copy(void **state)
{
    const Integer wide = (Integer)1 << 126;
    const Value values[] = {value_missing(),
                            value_real(0.5),
                            value_text("gemm"),
                            value_integer(INT64_MIN),
                            value_integer(INT64_MAX),
                            value_integer((Integer)INT64_MAX + 1),
                            value_integer((Integer)INT64_MIN - 1),
                            value_integer(UINT64_MAX),
                            value_integer(wide + 1),
                            value_integer(-wide - wide)};
    const size_t count = COUNT_OF(values);
    Block *blocks[] = {block_new(count), block_new(count)};
    for (size_t i = 0; i < count; i++) {
        block_set(blocks[0], i, values[i]);
        block_copy_cell(blocks[1], count - 1 - i, blocks[0], i);
    }
    for (size_t i = 0; i < count; i++) {
        const Value copy = block_get(blocks[1], count - 1 - i);
        assert_int_equal(copy.tag, values[i].tag);
        assert_int_equal(value_compare(copy, values[i]), 0);
    }
    blocks_release(blocks, 2);
}

static void wide_integers_cost_room_only_when_present(void **state)
{
    Block *block = block_new(100);
    const size_t narrow = block_bytes(block);
    block_set(block, 0, value_integer(INT64_MAX));
    assert_int_equal(block_bytes(block), narrow);
    block_set(block, 1, value_integer(UINT64_MAX));
    assert_int_equal(block_bytes(block), narrow + 800);
    assert_int_equal(block->tags[1], CELL_WIDE);
    block_release(block);
}

static void a_partial_block_counts_as_one(void **state)
{
    assert_int_equal(blocks_for(0), 0);
    assert_int_equal(blocks_for(BLOCK_ROWS), 1);
    assert_int_equal(blocks_for(BLOCK_ROWS + 1), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cells_start_missing),
        cmocka_unit_test(every_kind_of_value_survives_a_copy),
        cmocka_unit_test(wide_integers_cost_room_only_when_present),
        cmocka_unit_test(a_partial_block_counts_as_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
