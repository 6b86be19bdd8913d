#include "spy.h"

static void add_named(Table *table, const char *name, ColumnType type)
{
    table_add(table, (Column){name, &spy_of(table)->base, .type = type});
}

static void names_ignore_case_and_the_first_wins(void **state)
{
    Table *table = spy_table(1);
    add_named(table, "B", COLUMN_TEXT);
    assert_int_equal(table->columns.count, 4);
    assert_ptr_equal(table_find(table, "B"), &table->columns.items[1]);
    assert_null(table_find(table, "bb"));
    assert_null(table_find(table, ""));
    table_release(table);
}

static void an_alias_is_hidden_and_replaces_nothing(void **state)
{
    Table *table = spy_table(1);
    table->columns.items[1].searched = true;
    table_add_alias(table, "second", "b");
    table_add_alias(table, "A", "c");
    assert_int_equal(table->columns.count, 4);
    const Column *alias = table_find(table, "second");
    assert_true(alias->hidden && !alias->searched && alias->kind == KIND_COUNT);
    assert_string_equal(cell_text(*state, table, "second", 0), "2000000");
    assert_string_equal(cell_text(*state, table, "a", 0), "1000000");
    table_release(table);
}

static void channels_ascend_whatever_the_column_order(void **state)
{
    static const char *const names[] = {"TCC_HIT[0]",  "TCC_REQ[0]", "TCC_HIT[10]",
                                        "TCC_HIT[63]", "tcc_hit[2]", "TCC_HIT[10]"};
    static const Channel expected[] = {{0, 3}, {2, 7}, {10, 5}, {63, 6}};
    Table *table = spy_table(1);
    for (size_t i = 0; i < COUNT_OF(names); i++) add_named(table, names[i], COLUMN_NUMBER);
    assert_int_equal(table->channel_sets.count, 2);
    const ChannelSet *set = table_find_channels(table, "Tcc_Hit");
    assert_string_equal(set->name, "TCC_HIT");
    assert_int_equal(set->channels.count, COUNT_OF(expected));
    assert_memory_equal(set->channels.items, expected, sizeof expected);
    assert_null(table_find_channels(table, "TCC"));
    table_release(table);
}

static void other_brackets_are_not_channels(void **state)
{
    static const char *const names[] = {"[3]",   "x[]",         "x[3",          "x[3]y",
                                        "x[-1]", "Runtime [s]", "x[4294967296]"};
    Table *table = spy_table(1);
    for (size_t i = 0; i < COUNT_OF(names); i++) add_named(table, names[i], COLUMN_NUMBER);
    add_named(table, "label[0]", COLUMN_TEXT);
    assert_int_equal(table->channel_sets.count, 0);
    table_release(table);
}

static void thousands_of_columns_are_all_found(void **state)
{
    StringPool *strings = ((Fixture *)*state)->engine->strings;
    enum { COUNTERS = 40, COLUMNS = COUNTERS * 128 };
    Table *table = spy_table(1);
    for (int i = 0; i < COLUMNS; i++)
        add_named(table, strings_printf(strings, "C%d[%d]", i % COUNTERS, i / COUNTERS), COLUMN_NUMBER);
    for (int i = 0; i < COLUMNS; i++) {
        const Column *column =
            table_find(table, strings_printf(strings, "c%d[%d]", i % COUNTERS, i / COUNTERS));
        const ChannelSet *set = table_find_channels(table, strings_printf(strings, "c%d", i % COUNTERS));
        assert_ptr_equal(column, &table->columns.items[SPY_FIELDS + i]);
        assert_int_equal(set->channels.items[i / COUNTERS].column, SPY_FIELDS + i);
    }
    table_release(table);
}

static void a_user_may_choose_three_kinds(void **state)
{
    ColumnKind kind = KIND_INSTANT;
    assert_true(kind_parse(span_of("Count"), &kind) && kind == KIND_COUNT);
    assert_true(kind_parse(span_of("level"), &kind) && kind == KIND_LEVEL);
    assert_true(kind_parse(span_of("attribute"), &kind) && kind == KIND_ATTRIBUTE);
    assert_false(kind_parse(span_of(kind_name(KIND_INSTANT)), &kind));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_ignore_case_and_the_first_wins),
        FIXTURE_TEST(an_alias_is_hidden_and_replaces_nothing),
        cmocka_unit_test(channels_ascend_whatever_the_column_order),
        cmocka_unit_test(other_brackets_are_not_channels),
        FIXTURE_TEST(thousands_of_columns_are_all_found),
        cmocka_unit_test(a_user_may_choose_three_kinds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
