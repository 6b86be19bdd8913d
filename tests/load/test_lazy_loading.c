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
    if (fixture->profiles.count == 0 && table_find(table, "SQ_WAVES")) {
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

/* Kernel i lasts i µs, but for the first, which ends before it starts. */
static void json_shows_its_first_kernels_while_it_loads(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    static const char *const forms[][4] = {
        {"{\"schemaVersion\":1,\"traceEvents\":[",
         "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"k\",\"args\":{\"stream\":7},\"ts\":0,\"dur\":", "}",
         "],\"baseTimeNanoseconds\":5}"},
        {"{\"rocprofiler-sdk-tool\":[{\"kernel_symbols\":[{\"kernel_id\":5,\"kernel_name\":\"k\"}],\"buffer_"
         "records\":{\"kernel_dispatch\":[",
         "{\"dispatch_info\":{\"kernel_id\":5},\"start_timestamp\":0,\"end_timestamp\":", "000}", "]}}]}"}};
    Fixture *fixture = *state;
    for (size_t form = 0; form < COUNT_OF(forms); form++) {
        Text text = {0};
        for (int i = 0; i < MANY_ROWS; i++)
            text_printf(&text, "%s%s%d%s", i == 0 ? forms[form][0] : ",", forms[form][1], i == 0 ? -1 : i,
                        forms[form][2]);
        text_add(&text, forms[form][3]);
        const size_t first = fixture->profiles.count;
        assert_int_equal(load_watched(&(Watcher){fixture}, text_string(&text), true), ERROR_NONE);
        text_done(&text);
        assert_int_equal(fixture->profiles.count, first + 2);
        for (size_t i = first; i < first + 2; i++) {
            const Profile *profile = fixture->profiles.items[i];
            const Table *table = profile->tables[SUBJECT_DISPATCHES];
            assert_int_equal(profile->partial, i == first);
            assert_int_equal(table->row_count < MANY_ROWS, i == first);
            assert_string_equal(cell_text(fixture, table, "kernel", table->row_count - 1), "k");
            assert_int_equal(column_total(fixture, table, "duration_ns").integer,
                             500 * table->row_count * (table->row_count - 1));
        }
        assert_int_equal(notices_count(fixture->profiles.items[first + 1]->notices), 1);
    }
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

enum { TABLE_ROWS = 6000 };

/* Over HEAD_BYTES of a table, with a row too short near its start. */
static const char *long_table(Fixture *fixture)
{
    Text text = {0};
    text_add(&text, "name,cycles,instructions\nr0,0,0\nshort,1\n");
    for (size_t i = 1; i < TABLE_ROWS; i++) text_printf(&text, "r%0100zu,%zu,%zu\n", i, i, 2 * i);
    const char *kept = strings_intern(fixture->engine->strings, text_span(&text));
    text_done(&text);
    return kept;
}

static void keep_all(void *fixture, size_t index, Profile *profile)
{
    ARRAY_PUSH(&((Fixture *)fixture)->profiles, profile);
}

static void load_progressively(Fixture *fixture, const char *path)
{
    const LoadRequest request = {fixture->engine,  &path,    1,      {.progressive = true},
                                 fixture->skipped, keep_all, fixture};
    assert_true(load_profiles(&request, &fixture->task));
}

static void the_first_lines_of_a_long_text_are_shown_before_it_is_read(void **state)
{
    Fixture *fixture = *state;
    load_progressively(fixture, scratch_write(fixture, "runs.csv", long_table(fixture)));
    assert_int_equal(fixture->profiles.count, 2);
    for (size_t i = 0; i < 2; i++) {
        Profile *profile = fixture->profiles.items[i];
        const size_t rows = profile->tables[SUBJECT_RUNS]->row_count;
        assert_int_equal(profile->partial, i == 0);
        assert_in_range(rows, i == 0 ? 100 : TABLE_ROWS, i == 0 ? TABLE_ROWS / 2 : TABLE_ROWS);
        assert_int_equal(column_total(fixture, profile->tables[SUBJECT_RUNS], "instructions").integer,
                         rows * (rows - 1));
        assert_int_equal(notices_count(profile->notices), i);
        assert_int_equal(profile->rows_left_out, i);
    }
}

static void a_long_file_among_others_can_still_be_skipped(void **state)
{
    Fixture *fixture = *state;
    scratch_write(fixture, "long.csv", long_table(fixture));
    scratch_write(fixture, "short.csv", "name,cycles,instructions\na,1,2\n");
    load_progressively(fixture, fixture->folder);
    assert_int_equal(fixture->profiles.count, 2);
    assert_false(fixture->profiles.items[0]->partial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(only_the_block_that_is_read_is_parsed),
        FIXTURE_TEST(the_cache_stays_within_its_budget),
        FIXTURE_TEST(snapshots_are_partial_until_the_last_and_do_not_change),
        FIXTURE_TEST(json_shows_its_first_kernels_while_it_loads),
        FIXTURE_TEST(the_last_snapshot_of_the_long_form_equals_a_plain_load),
        FIXTURE_TEST(nobody_watching_gets_one_snapshot),
        FIXTURE_TEST(cancelling_keeps_the_rows_so_far),
        FIXTURE_TEST(a_truncated_file_gives_an_error),
        FIXTURE_TEST(a_file_rewritten_at_the_same_size_gives_an_error),
        FIXTURE_TEST(a_file_rewritten_by_a_longer_run_gives_an_error),
        FIXTURE_TEST(a_file_that_grows_or_is_removed_stays_readable),
        FIXTURE_TEST(the_first_lines_of_a_long_text_are_shown_before_it_is_read),
        FIXTURE_TEST(a_long_file_among_others_can_still_be_skipped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
