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

static void repeats_among_several_lists_are_dropped_in_order(void **state)
{
    Notices *other = notices_new(((Fixture *)*state)->engine->strings);
    notices_add(notices_of(state), "m", 1, "odd");
    notices_add(other, "a", 1, "odd");
    notices_add(other, "m", 1, "odd");
    notices_add(other, "m", 1, "odder");
    notices_add(other, "m", 2, "odd");
    NoticeArray list = {0};
    notices_list(notices_of(state), &list);
    notices_list(other, &list);
    notices_list(other, &list);
    notices_drop_repeats(&list);
    Text text = {0};
    for (size_t i = 0; i < list.count; i++, text_add_char(&text, '\n')) notice_append(&text, &list.items[i]);
    assert_string_equal(text_string(&text), "m:1: odd\na:1: odd\nm:1: odder\nm:2: odd\n");
    text_done(&text);
    free(list.items);
    notices_release(other);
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

static void without_lines_the_order_of_reading_does_not_choose_the_example(void **state)
{
    Notices *notices = notices_of(state);
    notices_tally(notices, (Tally){"a", "x", .block = 0, .count = 1}, "x is 'abc'");
    notices_tally(notices, (Tally){"a", "x", .block = 1, .count = 1}, "x is '1.5'");
    notices_tally(notices, (Tally){"a", "y", .block = 1, .count = 1}, "y is '1.5'");
    notices_tally(notices, (Tally){"a", "y", .block = 0, .count = 1}, "y is 'abc'");
    assert_string_equal(listed(state),
                        "a: x is '1.5' (and 1 more like it)\na: y is '1.5' (and 1 more like it)\n");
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

static void a_count_follows_every_change_of_what_is_included(void **state)
{
    StringPool *strings = strings_new();
    Notices *jobs[] = {notices_new(strings), notices_new(strings)};
    Notices *file = notices_new(strings);
    Notices *times = notices_new(strings);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        notices_include(jobs[i], file);
        assert_int_equal(notices_count(jobs[i]), 0);
    }
    notices_add(file, "a", 1, "first");
    assert_int_equal(notices_count(jobs[0]), 1);
    assert_int_equal(notices_count(jobs[1]), 1);
    notices_add(times, "a", 2, "second");
    notices_include(file, times);
    assert_int_equal(notices_count(jobs[1]), 2);
    notices_add(times, "a", 3, "third");
    assert_int_equal(notices_count(jobs[1]), 3);
    notices_release(jobs[1]);
    notices_mute(times);
    assert_int_equal(notices_count(jobs[0]), 1);
    notices_release(jobs[0]);
    notices_release(file);
    notices_release(times);
    strings_delete(strings);
}

static void two_readings_of_a_file_share_what_they_say_alike(void **state)
{
    Notices *both = notices_of(state);
    Notices *readings[2];
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        readings[i] = notices_new(((Fixture *)*state)->engine->strings);
        notices_include(both, readings[i]);
        notices_tally(readings[i], (Tally){"a", "x", .count = 1, .line = 2}, "odd");
    }
    assert_int_equal(notices_count(both), 1);
    assert_string_equal(listed(state), "a:2: odd\n");

    notices_tally(readings[0], (Tally){"a", "x", .block = 1, .count = 3, .line = 9}, "odd");
    assert_int_equal(notices_count(both), 2);
    notices_tally(readings[1], (Tally){"a", "x", .block = 1, .count = 3, .line = 9}, "odd");
    assert_int_equal(notices_count(both), 1);

    notices_add(readings[0], "b", 2, "odd");
    notices_add(readings[1], "b", 3, "odd");
    notices_add(readings[1], "b", 2, "odder");
    notices_add(readings[1], "c", 2, "odd");
    assert_int_equal(notices_count(both), 5);
    assert_string_equal(listed(state),
                        "a:2: odd (and 3 more like it)\nb:2: odd\nb:2: odder\nb:3: odd\nc:2: odd\n");
    for (size_t i = 0; i < COUNT_OF(readings); i++) notices_release(readings[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(notices_are_listed_by_file_and_line),
        FIXTURE_TEST(saying_it_twice_leaves_one),
        FIXTURE_TEST(repeats_among_several_lists_are_dropped_in_order),
        FIXTURE_TEST(a_tally_keeps_the_earliest_line_and_counts_each_block_once),
        FIXTURE_TEST(without_lines_the_order_of_reading_does_not_choose_the_example),
        FIXTURE_TEST(threads_leave_the_same_notice),
        FIXTURE_TEST(a_notice_is_one_printable_line),
        FIXTURE_TEST(a_count_follows_every_change_of_what_is_included),
        FIXTURE_TEST(two_readings_of_a_file_share_what_they_say_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
