/* What is read when: lazy columns, snapshots, cancellation, and files that change meanwhile. */
#include "support/dispatch_text.h"

#include <countertop/model/reading.h>

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* With names this long, the rows fill several rounds of scanning. */
enum { MANY_ROWS = 8000, LONG_NAMES = 300 };

static size_t bytes_of_a_block(void)
{
    Block *block = block_new(BLOCK_ROWS);
    const size_t bytes = block_bytes(block);
    block_release(block);
    return bytes;
}

static size_t cached_blocks(const Fixture *fixture)
{
    return cache_bytes(fixture->engine->cache) / bytes_of_a_block();
}

static void only_the_block_that_is_read_is_parsed(void **state)
{
    const Table *table = load_dispatches(*state, numbered_dispatches(*state, 5000, 0));
    assert_int_equal(cached_blocks(*state), 0);
    assert_string_equal(cell_text(*state, table, "kernel", 3000), "k4");
    assert_int_equal(cell(*state, table, "start_ns", 3000).integer, 61000);
    assert_int_equal(cached_blocks(*state), 0);
    assert_int_equal(cell(*state, table, "SQ_WAVES", 3000).integer, 3000);
    assert_int_equal(cell(*state, table, "SQ_WAVES", 3001).integer, 3001);
    assert_int_equal(cached_blocks(*state), 1);
    check_numbered(*state, table, 5000); /* whose totals stream past the cache */
    assert_in_range(cached_blocks(*state), 1, 2);
}

static void the_cache_stays_within_its_budget(void **state)
{
    Fixture *fixture = *state;
    const size_t budget = 3 * bytes_of_a_block();
    cache_delete(fixture->engine->cache);
    fixture->engine->cache = cache_new(budget);
    const Table *table = load_dispatches(fixture, numbered_dispatches(fixture, MANY_ROWS, 0));
    for (size_t i = 0; i < 30; i++) {
        const size_t row = i * 1111 % MANY_ROWS;
        assert_int_equal(cell(fixture, table, "SQ_INSTS", row).integer, 2 * row);
        assert_in_range(cache_bytes(fixture->engine->cache), 1, budget);
    }
}

typedef struct Watcher {
    Fixture *fixture; /* gets every snapshot */
    TaskControl control;
    bool cancels;
    Value first_total; /* of the first snapshot's SQ_WAVES, as it was published */
} Watcher;

static void watch(void *listener, size_t index, Profile *profile)
{
    Watcher *watcher = listener;
    Fixture *fixture = watcher->fixture;
    assert_int_equal(index, 0);
    const Table *table = profile->tables[SUBJECT_DISPATCHES];
    if (fixture->profiles.count == 0) {
        watcher->first_total = column_total(fixture, table, "SQ_WAVES");
        cell(fixture, table, "SQ_WAVES", table->row_count - 1); /* so that the last block is cached */
    }
    ARRAY_PUSH(&fixture->profiles, profile);
    watcher->control.cancelled = watcher->cancels;
}

static ErrorKind load_watched(Watcher *watcher, const char *text, bool progressive)
{
    Fixture *fixture = watcher->fixture;
    const char *path = scratch_write(fixture, "run.csv", text);
    Task task = engine_task(fixture->engine, &watcher->control);
    const LoadRequest request = {fixture->engine,  &path, 1,      {.progressive = progressive},
                                 fixture->skipped, watch, watcher};
    return load_profiles(&request, &task) ? ERROR_NONE : task.error.kind;
}

static void snapshots_are_partial_until_the_last_and_do_not_change(void **state)
{
    Fixture *fixture = *state;
    Watcher watcher = {fixture};
    assert_int_equal(load_watched(&watcher, numbered_dispatches(fixture, MANY_ROWS, LONG_NAMES), true),
                     ERROR_NONE);
    const size_t count = fixture->profiles.count;
    assert_true(count >= 2);
    for (size_t i = 0; i < count; i++) {
        const Profile *profile = fixture->profiles.items[i];
        const Table *table = profile->tables[SUBJECT_DISPATCHES];
        assert_int_equal(profile->partial, i + 1 < count);
        assert_int_equal(table->row_count < MANY_ROWS, profile->partial);
        check_numbered(fixture, table, table->row_count);
    }
    const Table *first = fixture->profiles.items[0]->tables[SUBJECT_DISPATCHES];
    assert_int_equal(column_total(fixture, first, "SQ_WAVES").integer, watcher.first_total.integer);
    assert_int_equal(watcher.control.percent, 100);
}

/* Three records a dispatch, so that a snapshot ends inside one, and every dispatch ends before it starts. */
static const char *long_form(Fixture *fixture)
{
    static const char *const counters[] = {"A", "B", "SQ_WAVES"};
    Text text = {0};
    text_add(&text, "Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp\n");
    for (size_t i = 0; i < 6000; i++)
        text_printf(&text, "%zu,k%0400d,%s,%zu,9,5\n", i / 3, 0, counters[i % 3], i / 3);
    const char *kept = strings_intern(fixture->engine->strings, text_span(&text));
    text_done(&text);
    return kept;
}

static void the_last_snapshot_of_the_long_form_equals_a_plain_load(void **state)
{
    Fixture *fixture = *state;
    assert_int_equal(load_watched(&(Watcher){fixture}, long_form(fixture), true), ERROR_NONE);
    assert_true(fixture->profiles.items[0]->partial);
    assert_true(profile_check(fixture->profiles.items[0], &fixture->task));
    Profile *last = fixture->profiles.items[fixture->profiles.count - 1];
    assert_true(profile_check(last, &fixture->task));
    const char *notices = notices_text(fixture, last);
    const char *waves = column_text(fixture, last->tables[SUBJECT_DISPATCHES], "SQ_WAVES");

    const Table *plain = load_dispatches(fixture, long_form(fixture));
    assert_int_equal(column_total(fixture, plain, "SQ_WAVES").integer, 1999 * 1000);
    assert_string_equal(waves, column_text(fixture, plain, "SQ_WAVES"));
    assert_contains(all_notices(fixture), "(and 1,999 more like it)");
    assert_string_equal(notices, notices_text(fixture, fixture->profiles.items[0]));
}

static void nobody_watching_gets_one_snapshot(void **state)
{
    Fixture *fixture = *state;
    assert_int_equal(
        load_watched(&(Watcher){fixture}, numbered_dispatches(fixture, MANY_ROWS, LONG_NAMES), false),
        ERROR_NONE);
    assert_int_equal(fixture->profiles.count, 1);
    assert_false(fixture->profiles.items[0]->partial);
}

static void cancelling_keeps_the_rows_so_far(void **state)
{
    Fixture *fixture = *state;
    const char *text = numbered_dispatches(fixture, MANY_ROWS, LONG_NAMES);
    assert_int_equal(load_watched(&(Watcher){fixture, .control.cancelled = true}, text, true),
                     ERROR_CANCELLED);
    assert_int_equal(fixture->profiles.count, 0);
    assert_int_equal(load_watched(&(Watcher){fixture, .cancels = true}, text, true), ERROR_CANCELLED);
    assert_int_equal(fixture->profiles.count, 1);
    assert_true(fixture->profiles.items[0]->partial);
    const Table *table = fixture->profiles.items[0]->tables[SUBJECT_DISPATCHES];
    check_numbered(fixture, table, table->row_count);
}

static void check_change_is_reported(Fixture *fixture, const Table *table)
{
    Block *block = NULL;
    assert_false(
        columns_gather(&fixture->task, table_find(table, "SQ_WAVES"), 1, (uint32_t[]){0}, 1, &block));
    assert_int_equal(fixture->task.error.kind, ERROR_INPUT);
    assert_contains(fixture->task.error.message, "the file changed while it was open");
    assert_int_equal(cached_blocks(fixture), 0);
}

static void a_truncated_file_gives_an_error(void **state)
{
    static const off_t lengths[] = {0, 100, 60000}; /* the last leaves the first block whole */
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        const Table *table = load_dispatches(*state, numbered_dispatches(*state, 3000, 0));
        assert_int_equal(truncate(scratch_path(*state, "run.csv"), lengths[i]), 0);
        check_change_is_reported(*state, table);
    }
}

static void a_file_rewritten_at_the_same_size_gives_an_error(void **state)
{
    const char *text = numbered_dispatches(*state, 3000, 0);
    const Table *table = load_dispatches(*state, text);
    const char *path = scratch_write(*state, "run.csv", replaced(*state, text, ",0,0\n", ",9,0\n"));
    /* File times are coarse, and a test is quicker than a profiler. */
    assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){{1, 0}, {1, 0}}, 0), 0);
    check_change_is_reported(*state, table);
}

static void a_file_rewritten_by_a_longer_run_gives_an_error(void **state)
{
    const Table *table = load_dispatches(*state, numbered_dispatches(*state, 3000, 0));
    scratch_write(*state, "run.csv",
                  replaced(*state, numbered_dispatches(*state, 3001, 0), ",0,0\n", ",9,0\n"));
    check_change_is_reported(*state, table);
}

static void a_file_that_grows_or_is_removed_stays_readable(void **state)
{
    const Table *table = load_dispatches(*state, numbered_dispatches(*state, 3000, 0));
    const char *path = scratch_write(*state, "run.csv", numbered_dispatches(*state, 3500, 0));
    check_numbered(*state, table, 3000);
    assert_int_equal(remove(path), 0);
    check_numbered(*state, table, 3000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(only_the_block_that_is_read_is_parsed),
        FIXTURE_TEST(the_cache_stays_within_its_budget),
        FIXTURE_TEST(snapshots_are_partial_until_the_last_and_do_not_change),
        FIXTURE_TEST(the_last_snapshot_of_the_long_form_equals_a_plain_load),
        FIXTURE_TEST(nobody_watching_gets_one_snapshot),
        FIXTURE_TEST(cancelling_keeps_the_rows_so_far),
        FIXTURE_TEST(a_truncated_file_gives_an_error),
        FIXTURE_TEST(a_file_rewritten_at_the_same_size_gives_an_error),
        FIXTURE_TEST(a_file_rewritten_by_a_longer_run_gives_an_error),
        FIXTURE_TEST(a_file_that_grows_or_is_removed_stays_readable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
