/* Pipes and files that are read while they grow. */
#include "live_load.h"
#include "support/dispatch_text.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define COUNT(time, count, event) "     " time "00000000," count ",," event ",1000,100.00,,\n"
#define INTERVAL(time, cycles) COUNT(time, cycles, "cycles") COUNT(time, "7", "instructions")
#define TRACE_HEADER "Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp,SQ_WAVES\n"

static const char *const standard_input[] = {"-"};

static int open_to_append(const char *path)
{
    const int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    assert_true(file >= 0);
    return file;
}

static const Table *await_table(LiveLoad *load, Subject subject, size_t rows)
{
    return live_await(load, 0, subject, rows)->tables[subject];
}

static void perf_in_a_pipe_shows_each_interval_unasked(void **state)
{
    const int pipe = live_pipe();
    LiveLoad load;
    live_start(&load, *state, standard_input, 1, false);
    live_write(pipe, "the program starts\n" INTERVAL("0.5", "10"));
    const Profile *first = live_await(&load, 0, SUBJECT_RUNS, 1);
    assert_true(first->partial && first->following);
    live_write(pipe, INTERVAL("1.0", "20") "     1.500000000,3");
    assert_column(await_table(&load, SUBJECT_RUNS, 2), "cycles", "10|20");
    live_write(pipe, "0,,cycles,1000,100.00,,\n" COUNT("1.5", "7", "instructions"));
    assert_column(await_table(&load, SUBJECT_ACTIVITIES, 3), "cycles", "10|20|30");
    close(pipe);
    assert_int_equal(live_end(&load)->kind, ERROR_NONE);
    const Profile *last = live_await(&load, 0, SUBJECT_RUNS, 3);
    assert_false(last->partial || last->following);
    assert_column(first->tables[SUBJECT_RUNS], "instructions", "7");
    assert_int_equal(notices_count(last->notices), 0);
    live_done(&load);
}

static void a_silent_pipe_can_be_cancelled(void **state)
{
    static const char *const starts[] = {"", "no format yet\n", INTERVAL("0.5", "10")};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        const int pipe = live_pipe();
        live_write(pipe, starts[i]);
        LiveLoad load;
        live_start(&load, *state, standard_input, 1, false);
        if (i == 2) live_await(&load, 0, SUBJECT_RUNS, 1);
        load.control.cancelled = true;
        assert_int_equal(live_end(&load)->kind, ERROR_CANCELLED);
        live_done(&load);
        close(pipe);
    }
}

/* Snapshots share blocks, and the second call renames every earlier row. */
static void later_lines_leave_earlier_snapshots_alone(void **state)
{
    enum { ROWS = BLOCK_ROWS + 5 };
    const char *path = scratch_write(*state, "perf.txt", "");
    LiveLoad load;
    live_start(&load, *state, &path, 1, true);
    const int file = open_to_append(path);
    for (int i = 1; i <= ROWS; i++) dprintf(file, "%d.000000000,%d,,cycles,1000,100.00,,\n", i, i);
    const Table *before = await_table(&load, SUBJECT_RUNS, ROWS);
    live_write(file, COUNT("0.5", "1", "cycles"));
    const Table *after = await_table(&load, SUBJECT_RUNS, ROWS + 1);
    assert_string_equal(cell_text(*state, before, "run", 0), "1 s");
    assert_string_equal(cell_text(*state, after, "run", 0), "#1 1 s");
    assert_int_equal(column_total(*state, after, "cycles").integer, ROWS * (ROWS + 1) / 2 + 1);
    live_done(&load);
    close(file);
}

static void half_a_record_waits_for_its_end(void **state)
{
    const char *path = scratch_write(*state, "run.csv", TRACE_HEADER);
    LiveLoad load;
    live_start(&load, *state, &path, 1, true);
    const int file = open_to_append(path);
    live_write(file, "1,a,10,20,5\r\n2,b,30,50,6");
    assert_column(await_table(&load, SUBJECT_DISPATCHES, 1), "SQ_WAVES", "5");
    live_write(file, "4\r");
    assert_column(await_table(&load, SUBJECT_DISPATCHES, 2), "SQ_WAVES", "5|64");
    live_write(file, "\n3,c,60,90,7\n4,\"two\n");
    assert_column(await_table(&load, SUBJECT_DISPATCHES, 3), "kernel", "a|b|c");
    live_write(file, "lines\",100,140,8\n5,short\n");
    const Profile *profile = live_await(&load, 0, SUBJECT_DISPATCHES, 4);
    assert_column(profile->tables[SUBJECT_DISPATCHES], "duration_ns", "10|20|30|40");
    assert_column(profile->tables[SUBJECT_DISPATCHES], "SQ_WAVES", "5|64|7|8");
    assert_contains(notices_text(*state, profile), "run.csv:7: row left out");
    assert_int_equal(notices_count(profile->notices), 1);
    live_done(&load);
    close(file);
}

static void a_backlog_of_many_chunks_loses_no_row(void **state)
{
    enum { ROWS = 40000 };
    const char *text = numbered_dispatches(*state, ROWS, 60);
    const size_t cut = strlen(text) * 2 / 3;
    const char *path = scratch_write_bytes(*state, "run.csv", (Span){text, cut});
    LiveLoad load;
    live_start(&load, *state, &path, 1, true);
    const Table *part = await_table(&load, SUBJECT_DISPATCHES, 1);
    check_numbered(*state, part, part->row_count);
    const int file = open_to_append(path);
    live_write(file, text + cut);
    check_numbered(*state, await_table(&load, SUBJECT_DISPATCHES, ROWS), ROWS);
    live_done(&load);
    close(file);
}

static void the_long_form_gains_counters_and_dispatches(void **state)
{
    const int pipe = live_pipe();
    LiveLoad load;
    live_start(&load, *state, standard_input, 1, true);
    live_write(pipe, "Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value\n1,a,SQ_WAVES,5\n");
    assert_column(await_table(&load, SUBJECT_DISPATCHES, 1), "SQ_WAVES", "5");
    live_write(pipe, "1,a,SQ_INSTS,9\n2,b,SQ_WAVES,6\n2,b,SQ_INSTS,1");
    assert_column(await_table(&load, SUBJECT_DISPATCHES, 2), "SQ_INSTS", "9|");
    live_write(pipe, "0");
    close(pipe);
    assert_int_equal(live_end(&load)->kind, ERROR_NONE);
    assert_column(await_table(&load, SUBJECT_DISPATCHES, 2), "SQ_INSTS", "9|10");
    live_done(&load);
}

static void the_last_of_several_files_is_followed(void **state)
{
    const char *paths[] = {scratch_write(*state, "before.csv", TRACE_HEADER "1,a,10,20,5\n"),
                           scratch_write(*state, "table.csv", "step,cycles\n1,10\n")};
    LiveLoad load;
    live_start(&load, *state, paths, COUNT_OF(paths), true);
    assert_true(live_await(&load, 1, SUBJECT_RUNS, 1)->following);
    assert_false(live_await(&load, 0, SUBJECT_DISPATCHES, 1)->partial);
    const int file = open_to_append(paths[1]);
    live_write(file, "2,20\n3,3");
    assert_column(live_await(&load, 1, SUBJECT_RUNS, 2)->tables[SUBJECT_RUNS], "cycles", "10|20");
    live_done(&load);
    close(file);
}

static void files_of_one_execution_do_not_wait_for_the_followed_one(void **state)
{
    const char *paths[] = {
        scratch_write(*state, "7_kernel_trace.csv", TRACE_HEADER "1,a,10,20,5\n"),
        scratch_write(*state, "7_counter_collection.csv",
                      "Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value\n1,a,SQ_INSTS,9\n")};
    LiveLoad load;
    live_start(&load, *state, paths, COUNT_OF(paths), true);
    assert_column(live_await(&load, 1, SUBJECT_DISPATCHES, 1)->tables[SUBJECT_DISPATCHES], "SQ_INSTS", "9");
    assert_false(live_await(&load, 0, SUBJECT_DISPATCHES, 1)->partial);
    live_done(&load);
}

static void a_file_that_is_cut_rewritten_or_replaced_is_an_error(void **state)
{
    enum { CUT, REWRITTEN, REPLACED };
    for (int change = CUT; change <= REPLACED; change++) {
        const char *path = scratch_write(*state, "table.csv", "step,cycles\n1,10\n");
        LiveLoad load;
        live_start(&load, *state, &path, 1, true);
        live_await(&load, 0, SUBJECT_RUNS, 1);
        if (change == CUT) assert_int_equal(truncate(path, 3), 0);
        if (change == REWRITTEN) scratch_write(*state, "table.csv", "step,cycles\n1,99\n2,20\n");
        if (change == REPLACED)
            assert_int_equal(rename(scratch_write(*state, "new.csv", "step,cycles\n1,10\n2,20\n"), path), 0);
        assert_contains(live_end(&load)->message,
                        change == REPLACED ? "removed or replaced" : "the file changed");
        live_done(&load);
    }
}

static void another_format_is_read_once(void **state)
{
    const char *path = scratch_write(*state, "stats.csv", "Name,Calls,TotalDurationNs\nscale,3,900\n");
    LiveLoad load;
    live_start(&load, *state, &path, 1, true);
    assert_int_equal(live_end(&load)->kind, ERROR_NONE);
    assert_contains(notices_text(*state, live_await(&load, 0, SUBJECT_SUMMARIES, 1)), "read once");
    live_done(&load);
}

/* perf counts a cat that reads `input`, and writes to `output`. Gives 0 where there is no perf. */
static pid_t start_perf(int input, int output)
{
    char words[][24] = {"perf", "stat", "-I", "100", "-x,", "-e", "task-clock,page-faults", "cat"};
    char *arguments[COUNT_OF(words) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++) arguments[i] = words[i];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    pid_t child = 0;
    const int failure = posix_spawnp(&child, "perf", &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure ? 0 : child;
}

static bool succeeds(pid_t child)
{
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static void the_real_perf_is_live(void **state)
{
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    const bool is_permitted = succeeds(start_perf(nothing, nothing));
    close(nothing);
    if (!is_permitted) skip();
    int lifeline[2];
    assert_int_equal(pipe2(lifeline, O_CLOEXEC), 0);
    const int output = live_pipe();
    const pid_t perf = start_perf(lifeline[0], output);
    close(lifeline[0]);
    close(output);
    LiveLoad load;
    live_start(&load, *state, standard_input, 1, false);
    const Profile *profile = live_await(&load, 0, SUBJECT_RUNS, 3);
    close(lifeline[1]);
    assert_true(profile->following);
    assert_true(column_total(*state, profile->tables[SUBJECT_RUNS], "time_s").tag != VALUE_MISSING);
    assert_true(succeeds(perf));
    assert_int_equal(live_end(&load)->kind, ERROR_NONE);
    assert_false(live_await(&load, 0, SUBJECT_RUNS, 3)->partial);
    live_done(&load);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(perf_in_a_pipe_shows_each_interval_unasked),
        FIXTURE_TEST(a_silent_pipe_can_be_cancelled),
        FIXTURE_TEST(later_lines_leave_earlier_snapshots_alone),
        FIXTURE_TEST(half_a_record_waits_for_its_end),
        FIXTURE_TEST(a_backlog_of_many_chunks_loses_no_row),
        FIXTURE_TEST(the_long_form_gains_counters_and_dispatches),
        FIXTURE_TEST(the_last_of_several_files_is_followed),
        FIXTURE_TEST(files_of_one_execution_do_not_wait_for_the_followed_one),
        FIXTURE_TEST(a_file_that_is_cut_rewritten_or_replaced_is_an_error),
        FIXTURE_TEST(another_format_is_read_once),
        FIXTURE_TEST(the_real_perf_is_live),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
