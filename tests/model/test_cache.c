#include "spy.h"

/* Room for so many full blocks and their bookkeeping, and not for one more. */
static size_t room_for(size_t blocks)
{
    Block *block = block_new(BLOCK_ROWS);
    const size_t bytes = block_bytes(block);
    block_release(block);
    return blocks * bytes + bytes / 2;
}

static BlockKey key_of(size_t number)
{
    return (BlockKey){.first_row = number * BLOCK_ROWS};
}

static void keep(BlockCache *cache, BlockKey key, int64_t mark)
{
    Block *block = block_new(BLOCK_ROWS);
    block_set_integer(block, 0, mark);
    cache_keep(cache, key, block);
    block_release(block);
}

/* -1 if the block is not there. */
static int64_t mark_at(BlockCache *cache, BlockKey key)
{
    Block *block = cache_find(cache, key);
    const int64_t mark = block ? block->cells[0].integer : -1;
    block_release(block);
    return mark;
}

static void every_part_of_the_key_matters(void **state)
{
    BlockCache *cache = cache_new(room_for(10));
    const uint32_t first = cache_new_owner(cache);
    const uint32_t second = cache_new_owner(cache);
    const BlockKey keys[] = {{first, 0, 0}, {second, 0, 0}, {first, 1, 0}, {first, 0, BLOCK_ROWS}};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        assert_int_equal(mark_at(cache, keys[i]), -1);
        keep(cache, keys[i], (int64_t)i);
    }
    for (size_t i = 0; i < COUNT_OF(keys); i++) assert_int_equal(mark_at(cache, keys[i]), i);
    cache_delete(cache);
}

static void keeping_twice_costs_once(void **state)
{
    BlockCache *cache = cache_new(room_for(10));
    keep(cache, key_of(0), 1);
    const size_t bytes = cache_bytes(cache);
    assert_in_range(bytes, BLOCK_ROWS * sizeof(Cell), room_for(1));
    keep(cache, key_of(0), 2);
    assert_int_equal(cache_bytes(cache), bytes);
    cache_delete(cache);
}

static void the_least_recently_used_goes_first(void **state)
{
    BlockCache *cache = cache_new(room_for(3));
    for (int i = 0; i < 3; i++) keep(cache, key_of(i), i);
    assert_int_equal(mark_at(cache, key_of(0)), 0);
    keep(cache, key_of(3), 3);
    for (int i = 0; i < 4; i++) assert_int_equal(mark_at(cache, key_of(i)), i == 1 ? -1 : i);
    cache_delete(cache);
}

static void an_evicted_block_lives_on_for_its_reader(void **state)
{
    BlockCache *cache = cache_new(room_for(1));
    keep(cache, key_of(0), 7);
    Block *block = cache_find(cache, key_of(0));
    keep(cache, key_of(1), 8);
    assert_int_equal(mark_at(cache, key_of(0)), -1);
    cache_delete(cache);
    assert_int_equal(integer_at(block, 0), 7);
    block_release(block);
}

static void no_budget_keeps_nothing(void **state)
{
    BlockCache *cache = cache_new(0);
    keep(cache, key_of(0), 7);
    assert_int_equal(mark_at(cache, key_of(0)), -1);
    assert_int_equal(cache_bytes(cache), 0);
    cache_delete(cache);
}

static bool use_cache(Task *task, void *context, size_t step, void **product)
{
    const size_t number = hash_mix(0, step) % 30;
    const int64_t mark = mark_at(context, key_of(number));
    if (mark == -1) keep(context, key_of(number), (int64_t)number);
    return (mark == -1 || mark == (int64_t)number) && cache_bytes(context) <= cache_budget(context);
}

static void the_budget_holds_under_threads(void **state)
{
    Fixture *fixture = *state;
    BlockCache *cache = cache_new(room_for(10));
    assert_true(task_run(&fixture->task, &(Pipeline){10000, cache, use_cache}));
    assert_in_range(cache_bytes(cache), room_for(9), room_for(10));
    cache_delete(cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_part_of_the_key_matters),
        cmocka_unit_test(keeping_twice_costs_once),
        cmocka_unit_test(the_least_recently_used_goes_first),
        cmocka_unit_test(an_evicted_block_lives_on_for_its_reader),
        cmocka_unit_test(no_budget_keeps_nothing),
        FIXTURE_TEST(the_budget_holds_under_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
