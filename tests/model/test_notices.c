#include "spy.h"

static Notices *notices_of(void **state)
{
    return ((Fixture *)*state)->skipped;
}

static const char *listed(void **state)
{
    return notices_text(*state, &(Profile){.notices = notices_of(state)});
}

static void notices_are_listed_by_file_and_line(void **state)
{
    Notices *notices = notices_of(state);
    assert_string_equal(listed(state), "");
    notices_add(notices, "rank10.csv", 2, "last");
    notices_add(notices, "rank9.csv", 100, "%d fields", 3);
    notices_add(notices, "rank9.csv", 20, "b");
    notices_add(notices, "rank9.csv", 20, "a");
    notices_add(notices, "rank9.csv", 0, "whole");
    assert_string_equal(listed(state), "rank9.csv: whole\n"
                                       "rank9.csv:20: a\n"
                                       "rank9.csv:20: b\n"
                                       "rank9.csv:100: 3 fields\n"
                                       "rank10.csv:2: last\n");
}

static void saying_it_twice_leaves_one(void **state)
{
    Notices *notices = notices_of(state);
    for (int i = 0; i < 2; i++) {
        notices_add(notices, "a", 1, "odd");
        notices_add(notices, "a", 2, "odd");
        notices_add(notices, "b", 1, "odd");
    }
    assert_int_equal(notices_count(notices), 3);
    assert_string_equal(listed(state), "a:1: odd\na:2: odd\nb:1: odd\n");
}

static void a_tally_keeps_the_earliest_line_and_counts_each_block_once(void **state)
{
    Notices *notices = notices_of(state);
    notices_tally(notices, (Tally){"a", "x", .block = 5, .count = 1000, .line = 5200}, "late");
    notices_tally(notices, (Tally){"a", "x", .block = 0, .count = 2, .line = 7}, "early");
    notices_tally(notices, (Tally){"a", "x", .block = 5, .count = 1000, .line = 5200}, "late");
    notices_tally(notices, (Tally){"a", "y", .block = 0, .count = 1, .line = 9}, "alone");
    assert_string_equal(listed(state), "a:7: early (and 1,001 more like it)\na:9: alone\n");
}

static bool tally_block(Task *task, void *context, size_t step, void **product)
{
    const size_t block = 99 - step % 100;
    notices_tally(context, (Tally){"a", "x", block, .count = 3, .line = block + 2}, "block %zu", block);
    return true;
}

static void threads_leave_the_same_notice(void **state)
{
    Fixture *fixture = *state;
    assert_true(task_run(&fixture->task, &(Pipeline){1000, notices_of(state), tally_block}));
    assert_string_equal(listed(state), "a:2: block 0 (and 299 more like it)\n");
}

static void a_notice_is_one_printable_line(void **state)
{
    notices_add(notices_of(state), "caf\xE9\n", 1, "'%s'", "\x1B[2J\r\n");
    assert_string_equal(listed(state), "café :1: '?[2J  '\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(notices_are_listed_by_file_and_line),
        FIXTURE_TEST(saying_it_twice_leaves_one),
        FIXTURE_TEST(a_tally_keeps_the_earliest_line_and_counts_each_block_once),
        FIXTURE_TEST(threads_leave_the_same_notice),
        FIXTURE_TEST(a_notice_is_one_printable_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
