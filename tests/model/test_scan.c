#include "spy.h"

enum { BLOCKS = 40, ROWS = BLOCKS * BLOCK_ROWS - 5 };

typedef struct Visits {
    atomic_size_t count;
    size_t blocks[BLOCKS]; /* in the order of the visits */
    _Atomic int64_t total;
    size_t refused_row; /* 0 for none */
} Visits;

static bool visit(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    Visits *visits = context;
    if (first_row > 0 && first_row == visits->refused_row) return error_usage(&task->error, "refused");
    visits->blocks[visits->count++] = first_row / BLOCK_ROWS;
    int64_t total = 0;
    for (size_t row = 0; row < blocks[1]->rows; row++) total += blocks[1]->cells[row].integer;
    visits->total += total;
    return true;
}

static bool scan(Task *task, const Table *table, const RowSet *rows, bool in_order, Visits *visits)
{
    return columns_scan(task, &(Scan){table->columns.items, 2, rows, in_order, visits, visit});
}

static void check_whole_scan(size_t threads, bool in_order)
{
    Workers workers;
    workers_init(&workers, threads);
    Task task = {&workers};
    Table *table = spy_table(ROWS);
    Visits visits = {0};
    assert_true(scan(&task, table, NULL, in_order, &visits));
    assert_int_equal(visits.count, BLOCKS);
    assert_int_equal(visits.total, (spy_value(1, 0) + spy_value(1, ROWS - 1)) * ROWS / 2);
    for (size_t i = 0; in_order && i < BLOCKS; i++) assert_int_equal(visits.blocks[i], i);
    assert_int_equal(spy_of(table)->requests, BLOCKS);
    assert_int_equal(spy_of(table)->streamed, BLOCKS);
    assert_false(task.streaming);
    table_release(table);
}

static void each_block_streams_by_once(void **state)
{
    for (size_t threads = 1; threads <= 7; threads += 2) {
        check_whole_scan(threads, true);
        check_whole_scan(threads, false);
    }
}

static void blocks_outside_the_selection_are_not_read(void **state)
{
    Fixture *fixture = *state;
    Table *table = spy_table(ROWS);
    RowSet *rows = row_set_none(ROWS);
    row_set_add(rows, 4 * BLOCK_ROWS - 1);
    row_set_add(rows, ROWS - 1);
    row_set_recount(rows);
    Visits visits = {0};
    assert_true(scan(&fixture->task, table, rows, true, &visits));
    assert_true(visits.count == 2 && visits.blocks[0] == 3 && visits.blocks[1] == BLOCKS - 1);
    assert_int_equal(spy_of(table)->requests, 2);
    row_set_release(rows);
    table_release(table);
}

static void an_empty_table_has_no_visits(void **state)
{
    Table *table = spy_table(0);
    Visits visits = {0};
    assert_true(scan(&(Task){0}, table, NULL, true, &visits));
    assert_int_equal(visits.count, 0);
    table_release(table);
}

static void the_first_failure_of_source_or_visitor_ends_the_scan(void **state)
{
    Fixture *fixture = *state;
    Table *table = spy_table(ROWS);
    spy_of(table)->first_bad_block = 9;
    for (int in_order = 0; in_order < 2; in_order++) {
        assert_false(scan(&fixture->task, table, NULL, in_order, &(Visits){0}));
        assert_string_equal(fixture->task.error.message, "bad block 9");
        assert_false(
            scan(&fixture->task, table, NULL, in_order, &(Visits){.refused_row = (size_t)7 * BLOCK_ROWS}));
        assert_string_equal(fixture->task.error.message, "refused");
    }
    table_release(table);
}

static void a_cancelled_scan_reads_nothing(void **state)
{
    Fixture *fixture = *state;
    Table *table = spy_table(ROWS);
    Task task = engine_task(fixture->engine, &(TaskControl){.cancelled = true});
    assert_false(scan(&task, table, NULL, false, &(Visits){0}));
    assert_int_equal(task.error.kind, ERROR_CANCELLED);
    assert_int_equal(spy_of(table)->requests, 0);
    table_release(table);
}

static void checking_a_profile_reads_hidden_columns_too(void **state)
{
    Fixture *fixture = *state;
    Profile *profile = profile_new("name", "path", fixture->skipped);
    Table *table = profile->tables[SUBJECT_RUNS] = spy_table(ROWS);
    table->columns.items[2].hidden = true;
    assert_true(profile_check(profile, &fixture->task));
    assert_int_equal(spy_of(table)->blocks_read, 3 * BLOCKS);
    spy_of(table)->first_bad_block = BLOCKS - 1;
    assert_false(profile_check(profile, &fixture->task));
    profile_release(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_block_streams_by_once),
        FIXTURE_TEST(blocks_outside_the_selection_are_not_read),
        cmocka_unit_test(an_empty_table_has_no_visits),
        FIXTURE_TEST(the_first_failure_of_source_or_visitor_ends_the_scan),
        FIXTURE_TEST(a_cancelled_scan_reads_nothing),
        FIXTURE_TEST(checking_a_profile_reads_hidden_columns_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
