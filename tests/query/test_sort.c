#include "support/support.h"

#include <countertop/model/sources.h>
#include <countertop/query/sort.h>

/* The caller frees the order. `rows` may be NULL for all. */
static uint32_t *sorted(Fixture *fixture, const Value *values, size_t count, RowSet *rows, bool descending)
{
    Block *block = block_new(count);
    Column column = {"key"};
    for (size_t i = 0; i < count; i++) {
        block_set(block, i, values[i]);
        if (values[i].tag == VALUE_TEXT) column.type = COLUMN_TEXT;
    }
    Table *table = table_new(count);
    table_add_block(table, column, block);
    rows = rows ? row_set_retain(rows) : row_set_all(count);
    uint32_t *order = sort_rows(&fixture->task, table->columns.items, descending, rows);
    assert_non_null(order);
    row_set_release(rows);
    table_release(table);
    return order;
}

/* The orders have a digit for each row. */
static void check_orders(Fixture *fixture, const Value *values, const char *up, const char *down)
{
    for (int descending = 0; descending < 2; descending++) {
        uint32_t *order = sorted(fixture, values, strlen(up), NULL, descending);
        char digits[11] = "";
        for (size_t i = 0; up[i]; i++) digits[i] = (char)('0' + order[i]);
        free(order);
        assert_string_equal(digits, descending ? down : up);
    }
}

static void text_sorts_naturally(void **state)
{
    static const char *const names[] = {"f<16u>", NULL, "f<8u>", "g", "f<16u>", NULL, "f<128u>"};
    Value values[COUNT_OF(names)] = {{0}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i])
            values[i] = value_text(strings_intern_text(((Fixture *)*state)->engine->strings, names[i]));
    check_orders(*state, values, "2046315", "3604215");
}

static void missing_comes_last_and_ties_keep_their_order_both_ways(void **state)
{
    const Value values[] = {value_missing(),  value_integer(5), value_integer(-3), value_missing(),
                            value_integer(5), value_real(-3.5), value_integer(-3), value_missing()};
    check_orders(*state, values, "52614037", "14265037");
    check_orders(*state, values, "0", "0");
    check_orders(*state, values, "", "");
}

static void huge_integers_keep_their_order_among_reals(void **state)
{
    const Integer big = (Integer)1 << 60;
    const Value values[] = {value_integer(big + 1), value_real(0.5),          value_integer(big),
                            value_real(1e30),       value_integer(big * big), value_integer(-big * 64),
                            value_real(0x1p60),     value_integer(big)};
    check_orders(*state, values, "51267034", "43026715");
}

static Value random_value(uint64_t *seed, int mixture)
{
    const int64_t small = (int64_t)random_below(seed, 200) - 100;
    switch (random_below(seed, 2 + mixture)) {
    case 0: return small % 4 == 0 ? value_missing() : value_integer(small);
    case 1: return value_integer((Integer)small * 1000003);
    case 2: return value_real((double)small / 8);
    case 3: return value_integer(INT64_MAX - 100 + (Integer)small);
    default: return value_integer(INT64_MIN + (Integer)small);
    }
}

static void random_selections_come_out_in_order(void **state)
{
    enum { ROWS = 3 * BLOCK_ROWS + 17 };
    Value *values = memory_new(ROWS, sizeof *values);
    uint64_t seed = 1;
    for (int round = 0; round < 8; round++) {
        RowSet *rows = row_set_none(ROWS);
        for (size_t row = 0; row < ROWS; row++) {
            values[row] = random_value(&seed, round / 2);
            if (row / BLOCK_ROWS != 1 && random_below(&seed, 4) > 0) row_set_add(rows, row);
        }
        row_set_recount(rows);
        const bool descending = round % 2;
        uint32_t *order = sorted(*state, values, ROWS, rows, descending);
        for (size_t i = 0; i < rows->count; i++) {
            assert_true(row_set_has(rows, order[i]));
            if (i == 0) continue;
            const Value before = values[order[i - 1]];
            const Value after = values[order[i]];
            const bool flips = descending && value_is_number(before) && value_is_number(after);
            const int comparison = value_compare(before, after) * (flips ? -1 : 1);
            assert_true(comparison < 0 || (comparison == 0 && order[i - 1] < order[i]));
        }
        free(order);
        row_set_release(rows);
    }
    free(values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(text_sorts_naturally),
        FIXTURE_TEST(missing_comes_last_and_ties_keep_their_order_both_ways),
        FIXTURE_TEST(huge_integers_keep_their_order_among_reals),
        FIXTURE_TEST(random_selections_come_out_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
