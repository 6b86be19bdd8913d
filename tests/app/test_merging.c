/* Which files become one profile, what is said of it, and how the user overrules it. */
#include "command.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#define TRACE "Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n"
#define PASS "Dispatch_ID,Kernel_Name,GPU_ID,PID,Grid_Size,Start_Timestamp,End_Timestamp,"
#define SECOND INT64_C(1000000000)

static const char *write_file(Fixture *fixture, const char *name, const char *content)
{
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *folder = strings_intern(fixture->engine->strings, span_between(name, slash));
        assert_true(mkdir(scratch_path(fixture, folder), 0700) == 0 || errno == EEXIST);
    }
    return scratch_write(fixture, name, content);
}

/* A fill of 10 ns, and then a kernel of 1,000 ns. */
static void write_run(Fixture *fixture, const char *name, const char *kernel, int64_t start)
{
    const long long at = start + 1000;
    write_file(fixture, name,
               strings_printf(fixture->engine->strings, TRACE "1,fill,%lld,%lld\n2,%s,%lld,%lld\n", at,
                              at + 10, kernel, at + 20, at + 1020));
}

/* What each profile is made of, as in "2 ranks|-". */
static const char *merged_in(Fixture *fixture, const char *path)
{
    load(fixture, path);
    const char *list = "";
    for (size_t i = 0; i < fixture->profiles.count; i++) {
        const char *merged = fixture->profiles.items[i]->merged;
        list = strings_printf(fixture->engine->strings, "%s|%s", list, merged ? merged : "-");
    }
    return list + 1;
}

static const char *merged_below(Fixture *fixture, const char *folder)
{
    return merged_in(fixture, scratch_path(fixture, folder));
}

static const char *first_notices(Fixture *fixture)
{
    return notices_text(fixture, fixture->profiles.items[0]);
}

/* 900 hits of 1,000, and 10 of 10,000. */
static void passes_keep_each_gpus_counters(void **state)
{
    assert_string_equal(
        COMMAND_CSV(*state, CASE("joins/two-gpus"), "--strict", "--by=gpu", "--columns=gpu,l2_hit_rate"),
        "gpu,l2_hit_rate\n2,90\n3,0.1\n");
}

static CommandOutcome join_passes(Fixture *fixture, const char *first, const char *second)
{
    scratch_write(fixture, "pmc_perf_0.csv",
                  strings_printf(fixture->engine->strings, PASS "SQ_WAVES\n%s", first));
    scratch_write(fixture, "pmc_perf_1.csv",
                  strings_printf(fixture->engine->strings, PASS "SQ_INSTS\n%s", second));
    return COMMAND(fixture, fixture->folder, "--format=csv", "--view=dispatches",
                   "--columns=SQ_WAVES,SQ_INSTS");
}

static void passes_pair_gpus_and_processes_in_order(void **state)
{
    static const char two_gpus[] = "0,f,2,7,64,100,200,1\n1,f,3,7,64,110,210,2\n";
    static const char paired[] = "SQ_WAVES,SQ_INSTS\n1,10\n2,20\n";
    CommandOutcome outcome = join_passes(*state, two_gpus, "0,f,7,9,64,500,600,20\n1,f,6,9,64,510,610,10\n");
    assert_string_equal(outcome.output, paired);
    assert_contains(outcome.messages, "pmc_perf_1.csv: this pass names other GPUs");

    outcome = join_passes(*state, two_gpus, "0,f,3,9,64,500,600,20\n");
    assert_string_equal(outcome.output, "SQ_WAVES,SQ_INSTS\n1,\n2,20\n");
    assert_lacks(outcome.messages, "other GPUs");

    outcome = join_passes(*state, "0,f,2,7,64,100,200,1\n0,f,2,8,64,110,210,2\n",
                          "0,f,2,32,64,500,600,20\n0,f,2,31,64,510,610,10\n");
    assert_string_equal(outcome.output, paired);
    assert_string_equal(outcome.messages, "");

    /* The processes' order would leave calls unpaired, so the starts decide. */
    outcome = join_passes(*state, "0,f,2,7,64,100,200,1\n0,g,2,8,64,110,210,2\n",
                          "0,f,2,32,64,500,600,10\n0,g,2,31,64,510,610,20\n");
    assert_string_equal(outcome.output, paired);
}

static void programs_with_other_kernels_are_other_jobs(void **state)
{
    assert_string_equal(merged_in(*state, CASE("joins/two-jobs")), "2 ranks on 1 host|2 ranks on 1 host");
    assert_contains(first_notices(*state), "node02/200_kernel_trace.csv: named like a rank, but kept apart");

    write_run(*state, "a/0.csv", "gemm", 0);
    write_run(*state, "a/1.csv", "fft", 0);
    assert_string_equal(merged_below(*state, "a"), "-|-");
    assert_contains(first_notices(*state), "almost no kernel; --ranks");

    write_file(*state, "b/0.csv", TRACE "1,fill,1000,1010\n");
    write_run(*state, "b/1.csv", "gemm", 0);
    write_run(*state, "b/2.csv", "gemm", 0);
    assert_string_equal(merged_below(*state, "b"), "3 ranks");
    assert_string_equal(first_notices(*state), "");

    write_run(*state, "c/rank0.csv", "gemm", 0);
    write_run(*state, "c/rank1.csv", "fft", 0);
    assert_string_equal(merged_below(*state, "c"), "2 ranks");
    assert_contains(first_notices(*state), "rank 1 shares almost no kernel");

    /* Nothing had put these together. */
    write_run(*state, "d/70_kernel_trace.csv", "gemm", 0);
    write_run(*state, "d/80_kernel_trace.csv", "fft", 9 * SECOND);
    assert_string_equal(merged_below(*state, "d"), "-|-");
    assert_string_equal(first_notices(*state), "");
}

static void numbered_runs_that_follow_each_other_stay_apart(void **state)
{
    assert_string_equal(merged_in(*state, CASE("joins/repeats")), "-|-|-");
    const char *messages[] = {first_notices(*state),
                              COMMAND_ERROR(*state, ERROR_USAGE, CASE("joins/repeats"), "--format=csv")};
    assert_contains(messages[0], "one after the other");
    for (size_t i = 0; i < COUNT_OF(messages); i++) {
        assert_contains(messages[i], "--ranks");
        assert_contains(messages[i], "--stack");
    }

    write_run(*state, "skewed/0.csv", "f", 0);
    write_run(*state, "skewed/1.csv", "f", SECOND / 100);
    assert_string_equal(merged_below(*state, "skewed"), "2 ranks");
    assert_string_equal(first_notices(*state), "");

    write_run(*state, "hosts/node1/0.csv", "f", 0);
    write_run(*state, "hosts/node2/1.csv", "f", 5000 * SECOND);
    assert_string_equal(merged_below(*state, "hosts"), "2 ranks on 2 hosts");
    assert_string_equal(first_notices(*state), "");
}

static void ranks_with_other_clocks_are_named(void **state)
{
    assert_string_equal(merged_in(*state, CASE("joins/stale-ranks")), "8 ranks");
    assert_contains(first_notices(*state), "2 sets of clocks that do not overlap: ranks 4-7, then after ");
    assert_contains(first_notices(*state), " ranks 0-3. ");

    /* On one host there is no doubt. */
    write_run(*state, "node1/rank0.csv", "f", 5000 * SECOND);
    write_run(*state, "node1/rank1.csv", "f", 5000 * SECOND);
    write_run(*state, "node1/rank2.csv", "f", 0);
    assert_string_equal(merged_below(*state, ""), "2 ranks on 1 host|-");
    assert_contains(first_notices(*state), "rank2.csv: left out of the job");
}

static void a_late_process_leaves_the_others_one_job(void **state)
{
    assert_string_equal(merged_in(*state, CASE("joins/late-process")), "7 ranks on 2 hosts|-");
    assert_contains(first_notices(*state), "node1/1003_kernel_trace.csv: left out of the job");

    write_run(*state, "node1/7_kernel_trace.csv", "f", 0);
    write_run(*state, "node2/8_kernel_trace.csv", "f", 5000 * SECOND);
    assert_string_equal(merged_below(*state, ""), "-|-");
    assert_contains(first_notices(*state), "the times do not say which ran together");
}

/* Each process has four calls of 1 ms, that start 1.1 ms apart. */
static void check_two_clocks(Fixture *fixture, const char *path)
{
    assert_string_equal(
        COMMAND_CSV(fixture, path, "--strict", "--view=timeline", "--columns=rank,time,gap_ns", "--limit=4"),
        "rank,time,gap_ns\n0,0,\n1,0,\n0,1100000,100000\n1,1100000,100000\n");
}

static void the_processes_of_one_file_are_ranks(void **state)
{
    check_two_clocks(*state, CASE("joins/two-hosts/csv"));
    check_two_clocks(*state, CASE("joins/same-pid"));
    assert_string_equal(COMMAND_CSV(*state, CASE("joins/same-pid"), "--columns=calls,SQ_WAVES"),
                        "calls,SQ_WAVES\n8,1200\n");
    if (!COUNTERTOP_WITH_SQLITE) return;
    check_two_clocks(*state, CASE("joins/two-hosts/db"));
    assert_string_equal(
        COMMAND_CSV(*state, CASE("joins/two-hosts/db"), "--view=ranks", "--columns=rank,host"),
        "rank,host\n0,node-a\n1,node-b\n");
}

static void each_process_takes_its_own_rows_of_the_other_files(void **state)
{
    Fixture *fixture = *state;
    scratch_write(fixture, "out_kernel_trace.csv", "Guid," TRACE "a,1,f,100,200\nb,1,f,9100,9300\n");
    scratch_write(
        fixture, "out_counter_collection.csv",
        "Guid,Dispatch_Id,Kernel_Name,Process_Id,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp\n"
        "b,1,f,1,SQ_WAVES,2,9100,9300\na,1,f,1,SQ_WAVES,1,100,200\n");
    scratch_write(fixture, "out_memory_copy_trace.csv",
                  "Guid,Direction,Start_Timestamp,End_Timestamp\nb,MEMORY_COPY_HOST_TO_DEVICE,9000,9050\n");
    assert_string_equal(
        COMMAND_CSV(fixture, fixture->folder, "--strict", "--view=timeline", "--columns=lane,time,SQ_WAVES"),
        "lane,time,SQ_WAVES\nr0 gpu,0,1\nr1 copy h2d,0,\nr1 gpu,100,2\n");
    assert_int_equal(load(fixture, fixture->folder)->files.count, 3);
    assert_string_equal(
        merged_in(fixture, scratch_write(fixture, "one.csv", "Guid," TRACE "a,1,f,100,200\na,2,f,300,400\n")),
        "-");
}

/* rocprof-compute gives each pass a Guid, and names no process. */
static void the_guids_of_passes_make_no_ranks(void **state)
{
    const char *path = scratch_write(*state, "long.csv",
                                     "GUID,Dispatch_ID,Kernel_Name,Counter_Name,Counter_Value\n"
                                     "a,1,f,SQ_WAVES,1\nb,1,f,SQ_INSTS,2\n");
    assert_string_equal(COMMAND_CSV(*state, path, "--view=kernels", "--columns=calls,SQ_WAVES,SQ_INSTS"),
                        "calls,SQ_WAVES,SQ_INSTS\n1,1,2\n");
}

static void a_replayed_dispatch_is_one_call(void **state)
{
    const char *paths[] = {CASE("joins/replay/csv"), COUNTERTOP_WITH_JSON ? CASE("joins/replay/json") : NULL,
                           COUNTERTOP_WITH_SQLITE ? CASE("joins/replay/db") : NULL};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i])
            assert_string_equal(
                COMMAND_CSV(*state, paths[i],
                            "--columns=calls,total_ns,SQ_WAVES,SQ_INSTS_VALU,SQ_INSTS_SALU"),
                "calls,total_ns,SQ_WAVES,SQ_INSTS_VALU,SQ_INSTS_SALU\n2,2000000,131072,2000,4000\n");

    /* The trace has each pass of the first dispatch, and a second dispatch that was not counted. */
    Fixture *fixture = *state;
    scratch_write(fixture, "5_kernel_trace.csv", TRACE "1,f,100,110\n1,f,200,230\n2,f,300,305\n");
    scratch_write(
        fixture, "5_counter_collection.csv",
        "Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp,Process_Id\n"
        "1,f,SQ_WAVES,1,100,110,5\n1,f,SQ_INSTS,2,200,230,5\n");
    assert_string_equal(
        COMMAND_CSV(fixture, fixture->folder, "--view=dispatches", "--columns=duration_ns,SQ_WAVES,SQ_INSTS"),
        "duration_ns,SQ_WAVES,SQ_INSTS\n10,1,2\n5,,\n");
}

static void the_rows_of_xccs_add_up(void **state)
{
    assert_string_equal(
        COMMAND_CSV(*state, CASE("joins/v2-xcc"), "--strict", "--columns=calls,total_ns,SQ_WAVES"),
        "calls,total_ns,SQ_WAVES\n2,2000000,131072\n");
    const char *path =
        scratch_write(*state, "cut.csv",
                      "Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp,XCC_Index,SQ_WAVES,VALUBusy\n"
                      "1,f,100,200,0,3,50.5\n1,f,100,200,1,4,60.5\n2,f,300,400,0,5,70.5\n");
    const CommandOutcome outcome =
        COMMAND(*state, path, "--format=csv", "--view=dispatches", "--columns=dispatch,SQ_WAVES");
    assert_string_equal(outcome.output, "dispatch,SQ_WAVES\n1,7\n2,\n");
    assert_contains(outcome.messages, "VALUBusy is left out");
}

static void the_launchs_lds_wins_over_the_kernels(void **state)
{
    if (!COUNTERTOP_WITH_SQLITE) skip();
    assert_string_equal(COMMAND_CSV(*state, CASE("joins/dynamic-lds"), "--columns=calls,lds_per_workgroup"),
                        "calls,lds_per_workgroup\n4,49152\n");
}

static void samples_over_time_are_refused_by_name(void **state)
{
    assert_contains(load_error(*state, CASE("values/spm")),
                    "trace.csv:1: counters that were sampled over time (SPM)");
}

static void a_command_does_not_read_its_own_output(void **state)
{
    Fixture *fixture = *state;
    write_run(fixture, "rank0.csv", "f", 0);
    write_run(fixture, "rank1.csv", "f", 0);
    static const char *const names[] = {"kernels.csv", "kernels.txt", "kernels.json"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = scratch_path(fixture, names[i]);
        COMMAND_OUTPUT(fixture, fixture->folder, "--strict", "--output", path);
        const char *first = file_content(fixture, path);
        COMMAND_OUTPUT(fixture, fixture->folder, "--strict", "--output", path);
        assert_string_equal(file_content(fixture, path), first);
        assert_int_equal(remove(path), 0);
    }
}

static void an_input_in_the_folder_is_not_taken_for_an_output(void **state)
{
    Fixture *fixture = *state;
    write_run(fixture, "runs/a.csv", "f", 0);
    write_run(fixture, "runs/b.csv", "f", 0);
    const char *list = COMMAND_CSV(fixture, scratch_path(fixture, "runs/a.csv"), "--view=kernels");
    write_file(fixture, "lists/rank0.csv", list);
    write_file(fixture, "lists/rank1.csv", list);
    static const char *const cases[][2] = {{"runs", "runs/a.csv"}, {"lists", "lists/rank1.csv"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = scratch_path(fixture, cases[i][1]);
        const char *before = file_content(fixture, path);
        const CommandOutcome outcome =
            COMMAND(fixture, scratch_path(fixture, cases[i][0]), "--view=kernels", "--output", path);
        assert_contains(outcome.error, "inputs are never overwritten");
        assert_string_equal(file_content(fixture, path), before);
    }
}

static void only_text_says_what_was_merged(void **state)
{
    assert_true(span_starts_with(span_of(COMMAND_OUTPUT(*state, CASE("joins/own-output"))),
                                 "== own-output (4 ranks) ==\nkernel "));
    assert_contains(COMMAND_OUTPUT(*state, CASE("joins/two-gpus")),
                    "== two-gpus (2 files joined as passes) ==\n");
    assert_lacks(COMMAND_OUTPUT(*state, CASE("joins/own-output/rank0_kernel_trace.csv")), "==");
    assert_lacks(COMMAND_CSV(*state, CASE("joins/own-output")), "ranks");
    assert_lacks(COMMAND_OUTPUT(*state, CASE("joins/own-output"), "--format=json"), "ranks");
}

static void ranks_are_chosen_by_hand(void **state)
{
    Fixture *fixture = *state;
    write_run(fixture, "gpu_10_kernel_trace.csv", "fft", 0);
    write_run(fixture, "gpu_9_kernel_trace.csv", "gemm", 900 * SECOND);
    scratch_write(
        fixture, "gpu_9_memory_copy_trace.csv",
        "Direction,Start_Timestamp,End_Timestamp\nMEMORY_COPY_HOST_TO_DEVICE,900000000000,900000000050\n");
    assert_string_equal(COMMAND_CSV(fixture, fixture->folder, "--strict", "--ranks=gpu_(\\d+)_kernel",
                                    "--view=timeline", "--filter=!fill", "--columns=lane,time"),
                        "lane,time\nr9 copy h2d,0\nr10 gpu,20\nr9 gpu,1020\n");
    assert_string_equal(COMMAND_CSV(fixture, fixture->folder, "--ranks=.", "--view=dispatches",
                                    "--filter=!fill", "--columns=rank,kernel"),
                        "rank,kernel\n0,gemm\n1,fft\n");
    assert_contains(COMMAND_ERROR(fixture, ERROR_USAGE, CASE("joins/two-jobs"), "--ranks=node(\\d+)"),
                    "--ranks captures 1 in both");
    assert_contains(COMMAND_ERROR(fixture, ERROR_USAGE, fixture->folder, "--ranks=("), "--ranks '('");
    assert_contains(COMMAND(fixture, fixture->folder, "--ranks=nothing$").messages,
                    "matches the path of no file");
    assert_contains(COMMAND(fixture, fixture->folder, "--ranks=gpu_9").messages, "only one rank");
    scratch_write(fixture, "gpu_11.csv", "region,cycles\nsolve,30\n");
    assert_contains(COMMAND(fixture, fixture->folder, "--ranks=.").messages,
                    "gpu_11.csv: --ranks matches it, but");
}

static void each_ranks_passes_are_joined_by_hand(void **state)
{
    Fixture *fixture = *state;
    scratch_write(fixture, "waves_p0.csv", PASS "SQ_WAVES\n0,f,2,7,64,100,200,1\n");
    scratch_write(fixture, "waves_p1.csv", PASS "SQ_WAVES\n0,f,3,8,64,100,200,2\n");
    scratch_write(fixture, "insts_p0.csv", PASS "SQ_INSTS\n0,f,2,17,64,500,600,10\n");
    scratch_write(fixture, "insts_p1.csv", PASS "SQ_INSTS\n0,f,3,18,64,500,600,20\n");
    assert_string_equal(COMMAND_CSV(fixture, fixture->folder, "--join=.", "--ranks=_p(\\d)\\.csv",
                                    "--view=dispatches", "--columns=rank,SQ_WAVES,SQ_INSTS"),
                        "rank,SQ_WAVES,SQ_INSTS\n0,1,10\n1,2,20\n");
}

static void the_baseline_is_read_with_the_same_options(void **state)
{
    static const char *const options[] = {"--ranks=(\\d)/kernel", "--stack"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        assert_string_equal(COMMAND_CSV(*state, CASE("joins/repeats"), "--baseline", CASE("joins/repeats"),
                                        options[i], "--columns=calls,calls@baseline"),
                            "calls,calls@baseline\n30,30\n");
}

static void stacked_profiles_keep_their_clocks_and_ranks(void **state)
{
    Fixture *fixture = *state;
    write_run(fixture, "a.csv", "f", 70 * SECOND);
    write_run(fixture, "rank0.csv", "f", 0);
    write_run(fixture, "rank1.csv", "f", 500);
    assert_string_equal(COMMAND_CSV(fixture, fixture->folder, "--strict", "--stack", "--view=timeline",
                                    "--filter=^f$", "--columns=lane,profile,rank,time,gap_ns,occurrence"),
                        "lane,profile,rank,time,gap_ns,occurrence\na gpu,a,,20,10,1\nrank* r0 "
                        "gpu,rank*,0,20,10,1\nrank* r1 gpu,rank*,1,20,10,1\n");
    assert_string_equal(COMMAND_CSV(fixture, CASE("joins/repeats"), "--strict", "--stack", "--by=profile",
                                    "--sort=profile", "--columns=profile,calls"),
                        "profile,calls\n0/kernel_trace,10\n1/kernel_trace,10\n2/kernel_trace,10\n");
    assert_contains(COMMAND_ERROR(fixture, ERROR_USAGE, fixture->folder, "--stack", "--follow"),
                    "cannot go with --follow");
}

static void runs_stack_too(void **state)
{
    Fixture *fixture = *state;
    scratch_write(fixture, "new.csv", "region,cycles\nsolve,30\n");
    scratch_write(fixture, "old.csv", "region,cycles\nsolve,50\n");
    assert_string_equal(COMMAND_CSV(fixture, fixture->folder, "--stack", "--columns=profile,cycles"),
                        "profile,cycles\nnew,30\nold,50\n");
    scratch_write(fixture, "old.csv", "profile,cycles\nrelease,50\n");
    assert_string_equal(COMMAND_CSV(fixture, fixture->folder, "--stack", "--columns=stacked_profile,profile"),
                        "stacked_profile,profile\nnew,\nold,release\n");
}

/* A kernel list beside dispatches would not be counted. */
static void kernel_lists_get_a_stack_of_their_own(void **state)
{
    Fixture *fixture = *state;
    write_run(fixture, "a.csv", "f", 0);
    write_run(fixture, "b.csv", "f", 0);
    scratch_write(fixture, "c.csv", COMMAND_CSV(fixture, scratch_path(fixture, "a.csv"), "--view=kernels"));
    fixture->options.stacks = true;
    assert_string_equal(merged_below(fixture, ""), "2 profiles stacked|1 profile stacked");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(passes_keep_each_gpus_counters),
        FIXTURE_TEST(passes_pair_gpus_and_processes_in_order),
        FIXTURE_TEST(programs_with_other_kernels_are_other_jobs),
        FIXTURE_TEST(numbered_runs_that_follow_each_other_stay_apart),
        FIXTURE_TEST(ranks_with_other_clocks_are_named),
        FIXTURE_TEST(a_late_process_leaves_the_others_one_job),
        FIXTURE_TEST(the_processes_of_one_file_are_ranks),
        FIXTURE_TEST(each_process_takes_its_own_rows_of_the_other_files),
        FIXTURE_TEST(the_guids_of_passes_make_no_ranks),
        FIXTURE_TEST(a_replayed_dispatch_is_one_call),
        FIXTURE_TEST(the_rows_of_xccs_add_up),
        FIXTURE_TEST(the_launchs_lds_wins_over_the_kernels),
        FIXTURE_TEST(samples_over_time_are_refused_by_name),
        FIXTURE_TEST(a_command_does_not_read_its_own_output),
        FIXTURE_TEST(an_input_in_the_folder_is_not_taken_for_an_output),
        FIXTURE_TEST(only_text_says_what_was_merged),
        FIXTURE_TEST(ranks_are_chosen_by_hand),
        FIXTURE_TEST(each_ranks_passes_are_joined_by_hand),
        FIXTURE_TEST(the_baseline_is_read_with_the_same_options),
        FIXTURE_TEST(stacked_profiles_keep_their_clocks_and_ranks),
        FIXTURE_TEST(runs_stack_too),
        FIXTURE_TEST(kernel_lists_get_a_stack_of_their_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
