/* An option takes effect or says that it does not, and the profiles of a stack are judged apart. */
#include "command.h"

#include <sys/stat.h>

/* The misses rise with the time, but per cycle they fall: 0.4, 0.3, 0.25 and 0.2. */
static const char *write_runs(Fixture *fixture)
{
    return scratch_write(fixture, "runs.csv",
                         "run,runtime_s,PAPI_TOT_CYC,PAPI_L2_TCM\n"
                         "a,1,100,40\nb,2,200,60\nc,4,400,100\nd,8,800,160\n");
}

static void counts_are_divided_in_every_view_of_runs(void **state)
{
    const char *runs = write_runs(*state);
    assert_contains(COMMAND_CSV(*state, runs, "--view=correlate"), "PAPI_L2_TCM,1,4\n");
    assert_contains(COMMAND_CSV(*state, runs, "--view=correlate", "--per=cycle"), "PAPI_L2_TCM,-1,4\n");
    assert_contains(COMMAND_CSV(*state, runs, "--view=balance", "--per=cycle", "--columns=counter,min,max"),
                    "PAPI_L2_TCM,0.2,0.4\n");
    assert_string_equal(COMMAND_CSV(*state, runs, "--metric=PAPI_L2_TCM", "--per=second", "--columns=value"),
                        "value\n40\n30\n25\n20\n");
    assert_contains(COMMAND_CSV(*state, runs, "--view=channels", "--per=cycle", "--columns=counter,value"),
                    "PAPI_L2_TCM,0.25\n");
    assert_contains(COMMAND_ERROR(*state, ERROR_USAGE, runs, "--view=balance", "--per=wave"), "not by wave");
}

/* Per wave the instructions are 10, 8 and 6. */
static void dispatches_are_correlated_per_wave(void **state)
{
    const char *path =
        scratch_write(*state, "gpu.csv",
                      "Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp,SQ_WAVES,SQ_INSTS\n"
                      "0,k,10,20,1,10\n1,k,30,50,2,16\n2,k,60,90,4,24\n");
    assert_contains(COMMAND_CSV(*state, path, "--view=correlate"), "SQ_INSTS,1,3\n");
    assert_contains(COMMAND_CSV(*state, path, "--view=correlate", "--per=wave"), "SQ_INSTS,-1,3\n");
    const char *channels = SAMPLE("mi100-vcopy-channels.txt");
    assert_contains(COMMAND_CSV(*state, channels, "--per=wave"), "section,metric");
    assert_contains(COMMAND_ERROR(*state, ERROR_USAGE, channels, "--view=channels", "--per=wave"),
                    "CPU runs");
}

static void an_unused_option_gets_a_notice_and_does_not_fail(void **state)
{
    const char *runs = write_runs(*state);
    static const char *const options[][2] = {
        {"--events=" SAMPLE("power5-groups.txt"), "--events is not used"},
        {"--name-values=a", "--name-values is not used"},
        {"--machine=mi300x", "--machine is not used"},
        {"--set=cu_count=4", "--set is not used"},
        {"--category=a=b", "--category is not used"},
        {"--threshold=3", "--threshold is not used"},
        {"--scale=log", "--scale is not used"},
        {"--theme=light", "--theme is not used"},
        {"--mouse", "--mouse is not used"}};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const CommandOutcome outcome = COMMAND(*state, runs, "--format=csv", "--strict", options[i][0]);
        assert_int_equal(outcome.kind, ERROR_NONE);
        assert_contains(outcome.messages, options[i][1]);
    }
    assert_contains(COMMAND(*state, runs, "--view=balance", "--baseline", runs).messages,
                    "--baseline is not used");
    const char *no_cycles =
        scratch_write(*state, "perf.csv", "100,,instructions,1,100.00,,\n20,,branches,1,100.00,,\n");
    assert_contains(COMMAND(*state, no_cycles, "--view=metrics", "--per=cycle").messages,
                    "--per is not used");
    assert_contains(COMMAND(*state, SAMPLE("mi100-vcopy-channels.txt"), "--threshold=3").messages,
                    "there is no --baseline");
}

static void runs_whose_cycles_were_not_counted_are_named(void **state)
{
    const char *path = scratch_write(*state, "perf.csv",
                                     "<not supported>,,cycles,0,100.00,,\n100,,instructions,1,100.00,,\n");
    assert_contains(COMMAND(*state, path, "--per=cycle").messages,
                    "the counts of 1 run empty, for lack of cycles");
    assert_string_equal(COMMAND(*state, write_runs(*state), "--per=cycle").messages, "");
}

static void an_option_in_use_gets_none(void **state)
{
    const char *runs = write_runs(*state);
    const char *gpu = SAMPLE("synthetic-mi300x");
    const CommandOutcome outcomes[] = {
        COMMAND(*state, runs, "--set=cu_count=4", "--derive=x=runtime_s * $cu_count"),
        COMMAND(*state, runs, "--view=balance", "--threshold=3", "--per=cycle"),
        COMMAND(*state, runs, "--baseline", runs, "--threshold=3"),
        COMMAND(*state, runs, "--scale=log", "--format=svg"),
        COMMAND(*state, gpu, "--view=metrics", "--per=wave", "--machine=mi300x", "--category=a=b"),
        COMMAND(*state, SAMPLE("mummi-spmz-systemg.txt"), "--name-values=papi_l2_tcm"),
    };
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        assert_int_equal(outcomes[i].kind, ERROR_NONE);
        assert_lacks(outcomes[i].messages, "not used");
    }
}

#define TRACE "Dispatch_Id,Kernel_Name,Grid_Size,Start_Timestamp,End_Timestamp\n"

static void write_job(Fixture *fixture, const char *job, const int milliseconds[4])
{
    StringPool *strings = fixture->engine->strings;
    assert_int_equal(mkdir(scratch_path(fixture, job), 0700), 0);
    for (int rank = 0; rank < 4; rank++)
        scratch_write(fixture, strings_printf(strings, "%s/rank%d.csv", job, rank),
                      strings_printf(strings, TRACE "1,k,64,1000,%d\n", 1000 + 1000000 * milliseconds[rank]));
}

/* Added up by rank, the two jobs would be even. */
static void each_job_of_a_stack_has_its_own_straggler(void **state)
{
    Fixture *fixture = *state;
    write_job(fixture, "small", (int[]){10, 10, 10, 20});
    write_job(fixture, "wide", (int[]){100, 100, 100, 90});
    assert_string_equal(COMMAND_CSV(fixture, "--stack", fixture->folder, "--view=ranks",
                                    "--columns=profile,rank,above_median,outlier", "--limit=5"),
                        "profile,rank,above_median,outlier\nsmall/rank*,0,0,\nsmall/rank*,1,0,\nsmall/"
                        "rank*,2,0,\nsmall/rank*,3,100,"
                        "high\nwide/rank*,0,0,\n");
    assert_contains(COMMAND_CSV(fixture, "--stack", fixture->folder, "--view=findings",
                                "--columns=rule,subject,at_stake_ns,where"),
                    "straggler,rank 3 of small/rank*,40000000,\"profile == \"\"small/rank*\"\"\"\n");
}

/* Calls of one length, 1 µs apart, with a pause before the last but one. */
static void write_calls(Fixture *fixture, const char *name, int count, int length, int pause)
{
    Text text = {0};
    text_add(&text, TRACE);
    for (int i = 0, start = 1000; i < count; i++, start += length + 1000 + (i == count - 2 ? pause : 0))
        text_printf(&text, "%d,k,64,%d,%d\n", i + 1, start, start + length);
    scratch_write(fixture, name, text_string(&text));
    text_done(&text);
}

static void calls_and_pauses_are_those_of_one_profile(void **state)
{
    Fixture *fixture = *state;
    write_calls(fixture, "fast.csv", 200, 100000, 0);
    write_calls(fixture, "slow.csv", 15, 500000, 50000000);
    const char *findings =
        COMMAND_CSV(fixture, "--stack", fixture->folder, "--view=findings", "--columns=rule,where");
    assert_lacks(findings, "outlying-dispatches");
    const char *where = strstr(findings, "idle-gpu,");
    assert_non_null(where);
    where += strlen("idle-gpu,");
    assert_string_equal(
        COMMAND_CSV(fixture, "--stack", fixture->folder, "--by=profile", "--columns=profile", "--where",
                    strings_intern(fixture->engine->strings, span_between(where, strchr(where, '\n')))),
        "profile\nslow\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(counts_are_divided_in_every_view_of_runs),
        FIXTURE_TEST(dispatches_are_correlated_per_wave),
        FIXTURE_TEST(an_unused_option_gets_a_notice_and_does_not_fail),
        FIXTURE_TEST(runs_whose_cycles_were_not_counted_are_named),
        FIXTURE_TEST(an_option_in_use_gets_none),
        FIXTURE_TEST(each_job_of_a_stack_has_its_own_straggler),
        FIXTURE_TEST(calls_and_pauses_are_those_of_one_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
