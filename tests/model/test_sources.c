#include "spy.h"

#include <countertop/model/table_builder.h>

enum { ROWS = 2 * BLOCK_ROWS + 100 };

static void add_held(Table *table, Column column, Value value)
{
    Block *values = block_new(table->row_count);
    for (size_t row = 0; row < table->row_count; row++) block_set(values, row, value);
    table_add_block(table, column, values);
}

static void a_held_column_is_cut_into_blocks(void **state)
{
    Table *table = table_new(ROWS);
    Block *values = block_new(ROWS);
    for (size_t row = 0; row < ROWS; row += 2) block_set(values, row, value_integer((Integer)row << 53));
    table_add_block(table, (Column){"held"}, values);
    for (size_t index = 0; index < 3; index++) {
        Block *block = NULL;
        read_blocks(*state, table->columns.items, 1, index, &block);
        assert_int_equal(block->rows, index < 2 ? BLOCK_ROWS : 100);
        for (size_t row = 0; row < block->rows; row += 2) {
            assert_true(block_get(block, row).integer == (Integer)(index * BLOCK_ROWS + row) << 53);
            assert_int_equal(block_get(block, row + 1).tag, VALUE_MISSING);
        }
        block_release(block);
    }
    table_release(table);
}

static void a_short_held_column_is_not_copied(void **state)
{
    Table *table = table_new(10);
    Block *values = block_new(10);
    table_add_block(table, (Column){"held"}, values);
    Block *block = NULL;
    read_blocks(*state, table->columns.items, 1, 0, &block);
    table_release(table);
    assert_ptr_equal(block, values);
    block_release(block);
}

static void a_computed_column_computes_only_the_blocks_read(void **state)
{
    Table *table = spy_table(ROWS);
    atomic_size_t calls = 0;
    add_sum(table, "sum", "a", "c", &calls);
    assert_int_equal(calls + spy_of(table)->requests, 0);
    assert_string_equal(cell_text(*state, table, "sum", 1023), "4002046");
    assert_int_equal(calls, 1);
    assert_int_equal(spy_of(table)->blocks_read, 2);
    assert_string_equal(cell_text(*state, table, "sum", 1024), "4002048");
    assert_string_equal(cell_text(*state, table, "sum", 2100), "4004200");
    assert_int_equal(calls, 3);
    table_release(table);
}

static bool number_rows(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    for (size_t row = 0; row < output->rows; row++)
        block_set_integer(output, row, (int64_t)(first_row + row));
    return true;
}

static void count_destruction(void *context)
{
    ++*(int *)context;
}

static void a_computed_column_keeps_its_inputs_alive(void **state)
{
    int destroyed = 0;
    atomic_size_t calls = 0;
    Table *first = table_new(ROWS);
    table_add_computed(first, (Column){"row"},
                       &(Computation){NULL, 0, number_rows, &destroyed, count_destruction});
    add_sum(first, "twice", "row", "row", &calls);
    Table *second = table_new(ROWS);
    table_add(second, *table_find(first, "twice"));
    table_release(first);
    assert_string_equal(cell_text(*state, second, "twice", 2100), "4200");
    assert_int_equal(destroyed, 0);
    table_release(second);
    assert_int_equal(destroyed, 1);
}

/* Pivots a table with three records to a row. `early` is a of the first record, and `late` is b of the last,
 * which every tenth row lacks. */
static Table *pivot(const Table *records)
{
    uint32_t *firsts = memory_new(ROWS, sizeof *firsts);
    uint32_t *lasts = memory_new(ROWS, sizeof *lasts);
    for (uint32_t row = 0; row < ROWS; row++) {
        firsts[row] = 3 * row;
        lasts[row] = row % 10 == 0 ? NO_ROW : 3 * row + 2;
    }
    ColumnSource *source = gathered_source_new(ROWS);
    Column early =
        gathered_source_add(source, *table_find(records, "a"), gathered_source_adopt_map(source, firsts));
    Column late =
        gathered_source_add(source, *table_find(records, "b"), gathered_source_adopt_map(source, lasts));
    early.name = "early";
    late.name = "late";
    Table *table = table_new(ROWS);
    table_add(table, early);
    table_add(table, late);
    source_release(source);
    return table;
}

static void gathered_columns_follow_their_maps(void **state)
{
    Table *records = spy_table((size_t)3 * ROWS);
    Table *table = pivot(records);
    table_release(records);
    assert_int_equal(table_find(table, "late")->kind, KIND_COUNT);
    for (size_t first = 0; first < ROWS; first += BLOCK_ROWS) {
        Block *blocks[2];
        read_blocks(*state, table->columns.items, 2, first / BLOCK_ROWS, blocks);
        for (size_t row = first; row < MIN(first + BLOCK_ROWS, ROWS); row++) {
            assert_int_equal(integer_at(blocks[0], row - first), spy_value(0, 3 * row));
            if (row % 10 == 0)
                assert_int_equal(block_get(blocks[1], row - first).tag, VALUE_MISSING);
            else
                assert_int_equal(integer_at(blocks[1], row - first), spy_value(1, 3 * row + 2));
        }
        blocks_release(blocks, 2);
    }
    table_release(table);
}

static void gathered_columns_share_the_blocks_behind_them(void **state)
{
    Table *records = spy_table((size_t)3 * ROWS);
    Table *table = pivot(records);
    assert_int_equal(spy_of(records)->requests, 0);
    Block *blocks[2];
    read_blocks(*state, table->columns.items, 2, 1, blocks);
    assert_int_equal(spy_of(records)->requests, 3);
    assert_int_equal(spy_of(records)->blocks_read, 6);
    blocks_release(blocks, 2);
    table_release(table);
    table_release(records);
}

static void release_tables(Table **tables, size_t count)
{
    for (size_t i = 0; i < count; i++) table_release(tables[i]);
}

static void concatenated_rows_run_on_across_blocks(void **state)
{
    Table *parts[] = {spy_table(0), spy_table(1000), spy_table(0),
                      spy_table(7), spy_table(ROWS), spy_table(1)};
    Table *table = table_concatenate(parts, COUNT_OF(parts));
    assert_int_equal(table->row_count, 1008 + ROWS);
    Block *blocks[4];
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        read_blocks(*state, table_find(table, "b"), 1, i, &blocks[i]);
    size_t row = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (size_t inner = 0; inner < parts[i]->row_count; inner++, row++)
            assert_int_equal(integer_at(blocks[row / BLOCK_ROWS], row % BLOCK_ROWS), spy_value(1, inner));
    blocks_release(blocks, COUNT_OF(blocks));
    release_tables(parts, COUNT_OF(parts));
    table_release(table);
}

static void concatenation_reads_only_the_parts_under_a_block(void **state)
{
    Table *parts[] = {spy_table(BLOCK_ROWS), spy_table(10), spy_table(ROWS), spy_table(10)};
    Table *table = table_concatenate(parts, COUNT_OF(parts));
    Block *blocks[2];
    read_blocks(*state, table->columns.items, 2, 1, blocks);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        assert_int_equal(spy_of(parts[i])->requests, i == 1 || i == 2);
        assert_int_equal(spy_of(parts[i])->blocks_read, 2 * spy_of(parts[i])->requests);
    }
    blocks_release(blocks, 2);
    release_tables(parts, COUNT_OF(parts));
    table_release(table);
}

static void a_part_without_the_column_gives_missing(void **state)
{
    Table *parts[] = {spy_table(2), table_new(2)};
    add_held(parts[1], (Column){"B"}, value_integer(7));
    add_held(parts[1], (Column){"c", .type = COLUMN_TEXT}, value_text("text"));
    add_held(parts[1], (Column){"d"}, value_real(0.5));
    Table *table = table_concatenate(parts, 2);
    release_tables(parts, 2);
    static const char *const expected[][3] = {
        {"a", "1000001", ""}, {"b", "2000001", "7"}, {"c", "3000001", ""}, {"d", "", "0.5"}};
    assert_int_equal(table->columns.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_string_equal(table->columns.items[i].name, expected[i][0]);
        assert_string_equal(cell_text(*state, table, expected[i][0], 1), expected[i][1]);
        assert_string_equal(cell_text(*state, table, expected[i][0], 2), expected[i][2]);
    }
    table_release(table);
}

static void a_failure_passes_through_every_layer(void **state)
{
    Fixture *fixture = *state;
    Table *records = spy_table((size_t)3 * ROWS);
    spy_of(records)->first_bad_block = 4;
    Table *parts[] = {pivot(records), pivot(records)};
    Table *table = table_concatenate(parts, 2);
    atomic_size_t calls = 0;
    add_sum(table, "sum", "early", "late", &calls);
    assert_string_equal(cell_text(fixture, table, "sum", 1), "3000008");
    Block *block = NULL;
    assert_false(
        columns_gather(&fixture->task, table_find(table, "sum"), 1, (uint32_t[]){BLOCK_ROWS}, 1, &block));
    assert_string_equal(fixture->task.error.message, "bad block 4");
    assert_null(block);
    assert_int_equal(calls, 1);
    release_tables((Table *[]){records, parts[0], parts[1], table}, 4);
}

static Value built_value(StringPool *strings, size_t column, size_t row)
{
    const int64_t number = (int64_t)row;
    switch (column) {
    case 0: return value_integer(7);
    case 1: return row % 5 == 0 ? value_missing() : value_integer(-number % 256);
    case 2: return value_integer(number % 2 ? UINT16_MAX + number / BLOCK_ROWS : 0);
    case 3: return value_integer(number % 2 ? UINT32_MAX - 1 + number / BLOCK_ROWS : 0);
    case 4:
        return row % 3 == 0 ? value_missing() : value_integer(INT64_MAX - number % 2 - number / BLOCK_ROWS);
    case 5: return row == 9 ? value_real(0.5) : value_integer((Integer)INT64_MAX * (number / BLOCK_ROWS));
    default: return row % 7 == 0 ? value_missing() : value_text(strings_printf(strings, "%zu", row % 300));
    }
}

static void packing_changes_no_value(void **state)
{
    enum { COLUMNS = 7, BUILT_ROWS = 3 * BLOCK_ROWS + 5, CHANGED_ROW = BLOCK_ROWS + 1 };
    static const char *const names[COLUMNS] = {"a", "b", "c", "d", "e", "f", "g"};
    StringPool *strings = ((Fixture *)*state)->engine->strings;
    TableBuilder builder = {BUILT_ROWS};
    for (size_t column = 0; column < COLUMNS; column++) {
        builder_add_column(&builder, names[column], column + 1 < COLUMNS ? COLUMN_NUMBER : COLUMN_TEXT);
        for (size_t row = 0; row < BUILT_ROWS; row++)
            builder_set(&builder, column, row, built_value(strings, column, row));
    }
    builder_pack(&builder, BUILT_ROWS, strings);
    TableBuilder changed = builder_copy(&builder);
    for (size_t column = 0; column < 5; column++) {
        builder_shift(&changed, column, 2);
        builder_set(&changed, column, CHANGED_ROW, value_missing());
        for (size_t row = 0; row < BUILT_ROWS; row++) {
            const Value sum = value_add(built_value(strings, column, row), value_integer(2));
            const bool is_kept =
                row != CHANGED_ROW && sum.tag == VALUE_INTEGER && integer_fits_64(sum.integer);
            assert_int_equal(
                value_compare(builder_get(&changed, column, row), is_kept ? sum : value_missing()), 0);
        }
    }
    builder_done(&changed);
    Table *table = builder_finish(&builder);
    for (size_t column = 0; column < COLUMNS; column++)
        for (size_t row = 0; row < BUILT_ROWS; row += 11)
            assert_int_equal(
                value_compare(cell(*state, table, names[column], row), built_value(strings, column, row)), 0);
    table_release(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_held_column_is_cut_into_blocks),
        FIXTURE_TEST(a_short_held_column_is_not_copied),
        FIXTURE_TEST(a_computed_column_computes_only_the_blocks_read),
        FIXTURE_TEST(a_computed_column_keeps_its_inputs_alive),
        FIXTURE_TEST(gathered_columns_follow_their_maps),
        FIXTURE_TEST(gathered_columns_share_the_blocks_behind_them),
        FIXTURE_TEST(concatenated_rows_run_on_across_blocks),
        FIXTURE_TEST(concatenation_reads_only_the_parts_under_a_block),
        FIXTURE_TEST(a_part_without_the_column_gives_missing),
        FIXTURE_TEST(packing_changes_no_value),
        FIXTURE_TEST(a_failure_passes_through_every_layer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
