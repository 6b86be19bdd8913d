/* Jobs with more files than may be open: reopening, snapshots and cancellation. */
#include "rank_files.h"

#include <stdio.h>
#include <sys/resource.h>

enum { OPEN_FILES = 64, MANY_RANKS = 2000, SOME_RANKS = 100 };

static const char *rank_file(Fixture *fixture, size_t rank)
{
    return strings_printf(fixture->engine->strings, "rank%zu.csv", rank);
}

/* A rank has three dispatches, whose SQ_WAVES are its number. */
static const char *rank_rows(Fixture *fixture, size_t rank)
{
    return strings_printf(fixture->engine->strings,
                          RANK_TRACE "1,f,10,20,%zu\n2,g,30,40,%zu\n3,f,50,60,%zu\n", rank, rank, rank);
}

static void write_ranks(Fixture *fixture, size_t count)
{
    for (size_t rank = 0; rank < count; rank++)
        scratch_write(fixture, rank_file(fixture, rank), rank_rows(fixture, rank));
}

static const Table *check_ranks(Fixture *fixture, size_t count)
{
    const Profile *job = load(fixture, fixture->folder);
    const Table *table = job->tables[SUBJECT_DISPATCHES];
    assert_string_equal(notices_text(fixture, job), "");
    assert_int_equal(table->row_count, 3 * count);
    assert_int_equal(column_total(fixture, table, "SQ_WAVES").integer, 3 * count * (count - 1) / 2);
    assert_int_equal(column_total(fixture, table, "rank").integer, 3 * count * (count - 1) / 2);
    assert_int_equal(column_total(fixture, table, "time").integer, 60 * count);
    assert_int_equal(cell(fixture, table, "SQ_WAVES", 3 * count - 4).integer, count - 2);
    return table;
}

static void thousands_of_ranks_load(void **state)
{
    write_ranks(*state, MANY_RANKS);
    check_ranks(*state, MANY_RANKS);
}

static void decoded_ranks_share_one_temporary_file(void **state)
{
    for (size_t rank = 0; rank < SOME_RANKS; rank++) {
        Text wide = {0};
        text_add(&wide, "\xFF\xFE");
        for (const char *c = rank_rows(*state, rank); *c; c++) text_append(&wide, (Span){(char[]){*c, 0}, 2});
        scratch_write_bytes(*state, rank_file(*state, rank), text_span(&wide));
        text_done(&wide);
    }
    check_ranks(*state, SOME_RANKS);
}

static void separate_profiles_spare_their_files_too(void **state)
{
    Fixture *fixture = *state;
    write_ranks(fixture, SOME_RANKS);
    fixture->options.split_pattern = ".";
    load(fixture, fixture->folder);
    assert_int_equal(fixture->profiles.count, SOME_RANKS);
    assert_column(fixture->profiles.items[99]->tables[SUBJECT_DISPATCHES], "SQ_WAVES", "99|99|99");
}

static const char *checking_error(Fixture *fixture)
{
    assert_false(profile_check(fixture->profiles.items[0], &fixture->task));
    return fixture->task.error.message;
}

static void a_replaced_or_removed_rank_is_noticed(void **state)
{
    Fixture *fixture = *state;
    write_ranks(fixture, SOME_RANKS);
    load(fixture, fixture->folder);
    const char *path = scratch_path(fixture, "rank42.csv");
    assert_int_equal(rename(scratch_write(fixture, ".new", rank_rows(fixture, 77)), path), 0);
    assert_contains(checking_error(fixture), "/rank42.csv: the file changed while it was open");
    assert_int_equal(remove(path), 0);
    assert_contains(checking_error(fixture), "/rank42.csv: cannot open it again");
}

typedef struct Watcher {
    ProfileArray snapshots;
    TaskControl control;
    bool cancels;
} Watcher;

static void watch(void *listener, size_t index, Profile *profile)
{
    Watcher *watcher = listener;
    if (index == 0) ARRAY_PUSH(&watcher->snapshots, profile);
    watcher->control.cancelled = watcher->cancels;
}

static bool load_watched(Fixture *fixture, Watcher *watcher)
{
    const LoadRequest request = {
        fixture->engine, &fixture->folder, 1, {.progressive = true}, fixture->skipped, watch, watcher};
    Task task = engine_task(fixture->engine, &watcher->control);
    const bool done = load_profiles(&request, &task);
    fixture->task.error = task.error;
    return done;
}

static void the_first_rank_shows_at_once(void **state)
{
    write_ranks(*state, SOME_RANKS);
    Watcher watcher = {0};
    assert_true(load_watched(*state, &watcher));
    const Profile *first = watcher.snapshots.items[0];
    const Profile *last = watcher.snapshots.items[watcher.snapshots.count - 1];
    assert_true(first->partial);
    assert_column(first->tables[SUBJECT_DISPATCHES], "rank", "0|0|0");
    assert_false(last->partial);
    assert_int_equal(last->files.count, SOME_RANKS);
    assert_string_equal(first->name, last->name);
    assert_int_equal(watcher.control.percent, 100);
    profiles_done(&watcher.snapshots);
}

static void a_large_first_rank_shows_before_it_is_whole(void **state)
{
    enum { ROWS = 8000, NAME_PADDING = 300 };
    scratch_write(*state, "rank0.csv", numbered_dispatches(*state, ROWS, NAME_PADDING));
    scratch_write(*state, "rank1.csv", numbered_dispatches(*state, 1, 0));
    Watcher watcher = {0};
    assert_true(load_watched(*state, &watcher));
    const Table *first = watcher.snapshots.items[0]->tables[SUBJECT_DISPATCHES];
    assert_in_range(first->row_count, 1, ROWS - 1);
    assert_string_equal(cell_text(*state, first, "rank", 0), "0");
    assert_int_equal(
        watcher.snapshots.items[watcher.snapshots.count - 1]->tables[SUBJECT_DISPATCHES]->row_count,
        ROWS + 1);
    profiles_done(&watcher.snapshots);
}

static void cancelling_keeps_the_snapshot(void **state)
{
    Fixture *fixture = *state;
    write_ranks(fixture, SOME_RANKS);
    Watcher watcher = {.cancels = true};
    assert_false(load_watched(fixture, &watcher));
    assert_int_equal(fixture->task.error.kind, ERROR_CANCELLED);
    assert_true(watcher.snapshots.items[watcher.snapshots.count - 1]->partial);
    assert_column(watcher.snapshots.items[0]->tables[SUBJECT_DISPATCHES], "SQ_WAVES", "0|0|0");
    profiles_done(&watcher.snapshots);
}

int main(void)
{
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){OPEN_FILES, OPEN_FILES}) != 0) return 1;
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(thousands_of_ranks_load),
        FIXTURE_TEST(decoded_ranks_share_one_temporary_file),
        FIXTURE_TEST(separate_profiles_spare_their_files_too),
        FIXTURE_TEST(a_replaced_or_removed_rank_is_noticed),
        FIXTURE_TEST(the_first_rank_shows_at_once),
        FIXTURE_TEST(a_large_first_rank_shows_before_it_is_whole),
        FIXTURE_TEST(cancelling_keeps_the_snapshot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
