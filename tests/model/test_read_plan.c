#include "spy.h"

enum { ROWS = BLOCK_ROWS + 10 };

static void several_columns_are_one_request(void **state)
{
    Table *table = spy_table(ROWS);
    const Column columns[] = {*table_find(table, "c"), *table_find(table, "a"), *table_find(table, "c")};
    Block *blocks[COUNT_OF(columns)];
    read_blocks(*state, columns, COUNT_OF(columns), 1, blocks);
    assert_int_equal(spy_of(table)->requests, 1);
    assert_int_equal(spy_of(table)->blocks_read, 2);
    assert_int_equal(spy_of(table)->streamed, 0);
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        assert_int_equal(blocks[i]->rows, 10);
        assert_int_equal(integer_at(blocks[i], 9), spy_value(columns[i].field, ROWS - 1));
    }
    blocks_release(blocks, COUNT_OF(columns));
    table_release(table);
}

static void a_shared_input_is_read_once_in_any_order(void **state)
{
    static const char *const names[] = {"a", "ab", "abc", "top"};
    static const int64_t first_values[] = {1000000, 3000000, 6000000, 9000000};
    for (size_t turn = 0; turn < COUNT_OF(names); turn++) {
        Table *table = spy_table(ROWS);
        atomic_size_t calls = 0;
        add_sum(table, "ab", "a", "b", &calls);
        add_sum(table, "abc", "ab", "c", &calls);
        add_sum(table, "top", "ab", "abc", &calls);
        Column columns[COUNT_OF(names)];
        Block *blocks[COUNT_OF(names)];
        for (size_t i = 0; i < COUNT_OF(names); i++)
            columns[i] = *table_find(table, names[(i + turn) % COUNT_OF(names)]);
        read_blocks(*state, columns, COUNT_OF(names), 0, blocks);
        for (size_t i = 0; i < COUNT_OF(names); i++)
            assert_int_equal(integer_at(blocks[i], 0), first_values[(i + turn) % COUNT_OF(names)]);
        assert_int_equal(calls, 3);
        assert_int_equal(spy_of(table)->requests, 1);
        blocks_release(blocks, COUNT_OF(names));
        table_release(table);
    }
}

static void repeated_doubling_costs_one_block_a_level(void **state)
{
    Fixture *fixture = *state;
    Table *table = spy_table(ROWS);
    atomic_size_t calls = 0;
    const char *previous = "a";
    for (int level = 0; level < 60; level++) {
        const char *name = strings_printf(fixture->engine->strings, "level%d", level);
        add_sum(table, name, previous, previous, &calls);
        previous = name;
    }
    assert_string_equal(cell_text(fixture, table, previous, 0), "1152921504606846976000000");
    assert_int_equal(calls, 60);
    table_release(table);
}

static void a_failure_leaves_no_blocks(void **state)
{
    Fixture *fixture = *state;
    Table *table = spy_table(ROWS);
    spy_of(table)->first_bad_block = 1;
    ReadPlan *plan = read_plan_new(table->columns.items, 2);
    Block *blocks[2];
    assert_false(read_plan_run(plan, &fixture->task, 1, blocks));
    assert_string_equal(fixture->task.error.message, "bad block 1");
    assert_true(!blocks[0] && !blocks[1]);
    read_plan_delete(plan);
    table_release(table);
}

/* Like a formula's program, it gains fields after other sources were made from it. Each shows one input. */
typedef struct Echo {
    ColumnSource base;
    Column inputs[2];
} Echo;

static bool read_echo(ColumnSource *source, Task *task, const BlockRequest *request)
{
    for (size_t i = 0; i < request->field_count; i++) request->outputs[i] = block_retain(request->inputs[i]);
    return true;
}

static void list_echoed(const ColumnSource *source, const uint32_t *fields, size_t count, ColumnArray *inputs)
{
    for (size_t i = 0; i < count; i++) ARRAY_PUSH(inputs, ((const Echo *)source)->inputs[fields[i]]);
}

static void echo_done(ColumnSource *source)
{
}

static void add_echo(Table *table, Echo *echo, uint32_t field, const char *name, const char *input)
{
    echo->inputs[field] = *table_find(table, input);
    source_depend(&echo->base, echo->inputs[field].source);
    table_add(table, (Column){name, &echo->base, field});
}

static void a_source_may_grow_after_another_was_made_from_it(void **state)
{
    static const SourceClass echo_class = {read_echo, list_echoed, echo_done};
    Table *table = spy_table(ROWS);
    atomic_size_t calls = 0;
    Echo *echo = source_new(sizeof *echo, &echo_class, ROWS);
    add_echo(table, echo, 0, "early", "a");
    add_sum(table, "twice", "early", "early", &calls);
    add_sum(table, "bc", "b", "c", &calls);
    add_sum(table, "bcc", "bc", "c", &calls);
    add_echo(table, echo, 1, "late", "bcc");
    source_release(&echo->base);
    const Column columns[] = {*table_find(table, "twice"), *table_find(table, "late")};
    Block *blocks[COUNT_OF(columns)];
    read_blocks(*state, columns, COUNT_OF(columns), 0, blocks);
    assert_int_equal(integer_at(blocks[0], 0), 2000000);
    assert_int_equal(integer_at(blocks[1], 0), 8000000);
    blocks_release(blocks, COUNT_OF(columns));
    table_release(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_source_may_grow_after_another_was_made_from_it),
        FIXTURE_TEST(several_columns_are_one_request),
        FIXTURE_TEST(a_shared_input_is_read_once_in_any_order),
        FIXTURE_TEST(repeated_doubling_costs_one_block_a_level),
        FIXTURE_TEST(a_failure_leaves_no_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
