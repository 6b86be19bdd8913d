/* Files that other tools are known to misread, and files that a killed job left. */
#include "command.h"

#define TIMES "Dispatch_ID,Kernel_Name,GPU_ID,Queue_ID,Start_Timestamp,End_Timestamp"

static CommandOutcome run_on(Fixture *fixture, const char *content, const char *view, const char *columns)
{
    return COMMAND(fixture, scratch_write(fixture, "run.csv", content), "--format=csv", "--view", view,
                   "--columns", columns);
}

static void rows_shorter_than_their_header_are_not_shifted(void **state)
{
    const CommandOutcome outcome = run_on(*state,
                                          "Index,KernelName,gpu-id,queue-id,queue-index,pid,tid,grd,wgr,lds,"
                                          "scr,arch_vgpr,accum_vgpr,sgpr,wave_size,"
                                          "sig,obj,DispatchNs,BeginNs,EndNs,CompleteNs\n"
                                          "0,scale,2,1,0,77,77,1024,256,0,0,8,0,16,64,900,1000,1500,1600\n"
                                          "1,scale,2,1,1,77,77,1024,256,0,0,8,0,16,64,1900,2000,2500,2600\n",
                                          "kernels", "total_ns");
    assert_int_equal(outcome.kind, ERROR_INPUT);
    assert_contains(
        outcome.error,
        "run.csv:2: row left out: 19 fields, where the header has 21; no row could be read, as nothing says");
    assert_string_equal(outcome.output, "");
}

static void an_agent_is_one_gpu_in_either_spelling(void **state)
{
    Fixture *fixture = *state;
    scratch_write(fixture, "7_kernel_trace.csv",
                  "Agent_Id,Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp\nAgent "
                  "2,1,a,100,200\nAgent 2,2,b,300,500\n");
    scratch_write(
        fixture, "7_counter_collection.csv",
        "Dispatch_Id,Agent_Id,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp\n"
        "1,2,a,SQ_WAVES,4,100,200\n2,2,b,SQ_WAVES,6,300,500\n");
    assert_string_equal(COMMAND_CSV(fixture, fixture->folder, "--strict", "--by=gpu",
                                    "--columns=gpu,calls,total_ns,SQ_WAVES"),
                        "gpu,calls,total_ns,SQ_WAVES\n2,2,300,10\n");
}

static void empty_columns_are_missing_and_not_zero(void **state)
{
    assert_string_equal(run_on(*state,
                               TIMES ",TCC_HIT_sum,TCC_MISS_sum\n1,a,,,100,200,,5\n2,a,,,300,500,,7\n",
                               "kernels", "total_ns,TCC_HIT_sum,TCC_MISS_sum,l2_hit_rate")
                            .output,
                        "total_ns,TCC_HIT_sum,TCC_MISS_sum,l2_hit_rate\n300,,12,\n");
}

static void a_rate_over_uneven_passes_takes_the_dispatches_that_both_have(void **state)
{
    Fixture *fixture = *state;
    scratch_write(fixture, "pmc_perf_0.csv",
                  TIMES ",TCC_HIT_sum\n0,a,0,1,100,200,30\n1,a,0,1,300,400,10\n2,a,0,1,500,600,900\n");
    scratch_write(fixture, "pmc_perf_1.csv",
                  TIMES ",TCC_MISS_sum\n0,a,0,1,1100,1200,50\n1,a,0,1,1300,1400,70\n");
    const CommandOutcome outcome =
        COMMAND(fixture, fixture->folder, "--format=csv", "--columns=calls,l2_hit_rate");
    assert_string_equal(outcome.output, "calls,l2_hit_rate\n3,25\n");
    assert_contains(outcome.messages, "pmc_perf_1.csv");
}

static void ids_tell_which_call_a_pass_lacks(void **state)
{
    Fixture *fixture = *state;
    scratch_write(fixture, "pmc_perf_0.csv", TIMES ",A\n0,a,0,1,10,20,1\n1,a,0,1,30,40,2\n2,a,0,1,50,60,3\n");
    scratch_write(fixture, "pmc_perf_1.csv", TIMES ",B\n1,a,0,1,130,140,20\n2,a,0,1,150,160,30\n");
    CommandOutcome outcome =
        COMMAND(fixture, fixture->folder, "--format=csv", "--view=dispatches", "--columns=A,B");
    assert_string_equal(outcome.output, "A,B\n1,\n2,20\n3,30\n");
    assert_lacks(outcome.messages, "moved up");

    scratch_write(fixture, "pmc_perf_1.csv", TIMES ",B\n7,a,0,1,130,140,20\n8,a,0,1,150,160,30\n");
    outcome = COMMAND(fixture, fixture->folder, "--format=csv", "--view=dispatches", "--columns=A,B");
    assert_string_equal(outcome.output, "A,B\n1,20\n2,30\n3,\n");
    assert_contains(outcome.messages, "if an earlier call is the absent one, the later ones have moved up");
}

static void zero_timestamps_are_no_duration(void **state)
{
    const CommandOutcome outcome = run_on(*state, TIMES "\n1,a,0,1,0,0\n2,a,0,1,300,500\n3,b,0,1,0,0\n",
                                          "kernels", "kernel,calls,mean_ns,min_ns");
    assert_string_equal(outcome.output, "kernel,calls,mean_ns,min_ns\na,2,200,200\nb,1,,\n");
    assert_contains(outcome.messages, "run.csv:2: the timestamps are zero");
}

static void overlap_on_one_queue_is_busy_once(void **state)
{
    static const char trace[] =
        TIMES "\n1,a,0,1,100,500\n2,b,0,1,200,300\n3,b,0,1,400,700\n4,a,0,1,1000,1100\n";
    assert_string_equal(run_on(*state, trace, "timeline", "gap_ns,duration_ns").output,
                        "gap_ns,duration_ns\n,400\n0,100\n0,300\n300,100\n");
    assert_contains(
        COMMAND_OUTPUT(*state, scratch_path(*state, "run.csv"), "--view=timeline", "--format=text"),
        "70.0 % busy");
}

static void a_negative_count_is_pointed_out(void **state)
{
    static const char *const files[][2] = {
        {"rank,PAPI_TOT_INS,PAPI_TOT_CYC\n0,1000,500\n1,-40,600\n", "run.csv:3: PAPI_TOT_INS is negative"},
        {"PAPI_TOT_INS,PAPI_TOT_CYC\n1000,500\n-40,600\n", "run.csv:3: PAPI_TOT_INS is negative"},
        {"frequency papi_tot_cyc papi_tot_ins papiaid fk_apfid\n2.4 500 1000 1 7\n2.4 600 -40 2 7\n",
         "run.csv:3: a value is negative"}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const CommandOutcome outcome = run_on(*state, files[i][0], "runs", "PAPI_TOT_INS");
        assert_contains(outcome.output, "\n1000\n-40\n");
        assert_contains(outcome.messages, files[i][1]);
    }
}

static void perf_may_have_commas_in_its_numbers_and_names(void **state)
{
    const char *path = scratch_write(*state, "perf.txt",
                                     "1101,01,msec,task-clock,1101010000,100,00,0,998,CPUs utilized\n"
                                     "3642649330,,cycles,1101010000,100,00,3,308,GHz\n"
                                     "1234,,software/config=2,period=1000/,1101010000,100,00,,\n");
    assert_string_equal(
        COMMAND_CSV(*state, path, "--strict"),
        "run,task-clock,cycles,\"software/config=2,period=1000/\"\n#1,1101.01,3642649330,1234\n");
}

/* The mean of the two rates of a is 54 %, and its rate is 100 of 1,000. */
static void a_hit_rate_does_not_depend_on_how_the_kernel_is_selected(void **state)
{
    static const char *const selections[] = {"--filter=^a$", "--where=kernel == \"a\"",
                                             "--where=dispatch == 1 || dispatch == 3"};
    const char *path = scratch_write(
        *state, "run.csv",
        TIMES
        ",TCC_HIT_sum,TCC_MISS_sum\n1,a,0,1,100,200,25,0\n2,b,0,1,300,400,500,1\n3,a,0,1,500,600,75,900\n");
    for (size_t i = 0; i < COUNT_OF(selections); i++) {
        assert_string_equal(COMMAND_CSV(*state, path, selections[i], "--columns=l2_hit_rate"),
                            "l2_hit_rate\n10\n");
        assert_string_equal(COMMAND_CSV(*state, path, selections[i], "--by=gpu", "--columns=l2_hit_rate"),
                            "l2_hit_rate\n10\n");
        assert_contains(COMMAND_CSV(*state, path, selections[i], "--view=metrics", "--columns=metric,value"),
                        "\nl2_hit_rate,10\n");
    }
}

/* Wherever the last line is cut, the earlier values stay, and a notice names the line. */
static void check_every_cut(Fixture *fixture, const char *content, const char *view, const char *columns,
                            const char *kept)
{
    const size_t end = strlen(content) - 1;
    const size_t start = (size_t)((const char *)memrchr(content, '\n', end) - content) + 1;
    size_t line = 1;
    for (size_t i = 0; i < start; i++) line += content[i] == '\n';
    for (size_t length = start + 1; length <= end; length++) {
        const char *path = scratch_write_bytes(fixture, "cut.csv", (Span){content, length});
        const CommandOutcome outcome =
            COMMAND(fixture, path, "--format=csv", "--view", view, "--columns", columns);
        assert_string_equal(outcome.error, "");
        const char *rows = strchr(outcome.output, '\n') + 1;
        if (length == end) {
            assert_string_not_equal(rows, kept);
            assert_string_equal(outcome.messages, "");
        } else {
            assert_memory_equal(rows, kept, strlen(kept));
            assert_contains(outcome.messages,
                            strings_printf(fixture->engine->strings, "cut.csv:%zu: ", line));
        }
    }
}

static void a_line_that_a_killed_job_cut_is_named(void **state)
{
    check_every_cut(*state, TIMES "\n1,a,0,1,1000,2000\n2,a,0,1,3000,4000\n3,\"b<1, 2>\",0,1,5000,6000\n",
                    "dispatches", "duration_ns", "1000\n1000\n");
    check_every_cut(*state,
                    "Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value\n1,a,SQ_WAVES,8.000000\n2,a,SQ_WAVES,"
                    "9.000000\n",
                    "dispatches", "SQ_WAVES", "8\n");
    check_every_cut(*state, "rank,PAPI_TOT_INS\n0,1000000\n1,2000000\n2,3000000\n", "runs", "PAPI_TOT_INS",
                    "1000000\n2000000\n");
    check_every_cut(*state, "Start (ns),Duration (ns),CorrId,GrdX,Name\n100,5,1,1,scale\n200,7,2,1,scale\n",
                    "dispatches", "kernel,duration_ns", "scale,5\n");
    check_every_cut(
        *state,
        "\"ID\",\"Kernel Name\",\"Metric Name\",\"Metric Unit\",\"Metric "
        "Value\"\n\"0\",\"a\",\"Duration\",\"ns\",\"5\"\n\"1\",\"a\",\"Duration\",\"ns\",\"700\"\n",
        "kernels", "total_ns", "5\n");
}

static void a_last_value_that_may_be_cut_gets_a_notice(void **state)
{
    const CommandOutcome outcome =
        run_on(*state, "rank,PAPI_TOT_INS\n0,5\n1,20000\n2,300", "runs", "PAPI_TOT_INS");
    assert_string_equal(outcome.output, "PAPI_TOT_INS\n5\n20000\n300\n");
    assert_contains(outcome.messages, "run.csv:4: the file ends without a line end; if it was cut off");
}

static void the_size_of_a_file_drops_no_row(void **state)
{
    static const char table[] = "\nrank,PAPI_TOT_INS\n0,5\n1,7\n2,300";
    Text text = {0};
    text_repeat(&text, '=', 4096 - strlen(table));
    text_add(&text, table);
    assert_string_equal(run_on(*state, text_string(&text), "runs", "PAPI_TOT_INS").output,
                        "PAPI_TOT_INS\n5\n7\n300\n");
    text_done(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(rows_shorter_than_their_header_are_not_shifted),
        FIXTURE_TEST(an_agent_is_one_gpu_in_either_spelling),
        FIXTURE_TEST(empty_columns_are_missing_and_not_zero),
        FIXTURE_TEST(a_rate_over_uneven_passes_takes_the_dispatches_that_both_have),
        FIXTURE_TEST(ids_tell_which_call_a_pass_lacks),
        FIXTURE_TEST(zero_timestamps_are_no_duration),
        FIXTURE_TEST(overlap_on_one_queue_is_busy_once),
        FIXTURE_TEST(a_negative_count_is_pointed_out),
        FIXTURE_TEST(perf_may_have_commas_in_its_numbers_and_names),
        FIXTURE_TEST(a_hit_rate_does_not_depend_on_how_the_kernel_is_selected),
        FIXTURE_TEST(a_line_that_a_killed_job_cut_is_named),
        FIXTURE_TEST(a_last_value_that_may_be_cut_gets_a_notice),
        FIXTURE_TEST(the_size_of_a_file_drops_no_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
