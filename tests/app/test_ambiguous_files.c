/* Where a file can be read in two ways, the program takes the one that the file shows, or says so. */
#include "command.h"

#define NCU "\"ID\",\"Kernel Name\",\"Metric Name\",\"Metric Unit\",\"Metric Value\"\n"
#define LIKWID "TABLE,Group 1 Raw,L2,3\nEvent,Counter,HWThread 0\nINSTR_RETIRED_ANY,FIXC0,2875884\n"
#define PERF " Performance counter stats for 'a':\n\n       577,856,970      instructions\n"

typedef struct Case {
    const char *content;
    const char *columns;
    const char *rows;
    const char *notice; /* NULL for none */
} Case;

static void check(Fixture *fixture, Case wanted)
{
    const CommandOutcome outcome = COMMAND(fixture, scratch_write(fixture, "run.csv", wanted.content),
                                           "--format=csv", "--columns", wanted.columns);
    assert_string_equal(outcome.error, "");
    assert_string_equal(strchr(outcome.output, '\n') + 1, wanted.rows);
    if (wanted.notice)
        assert_contains(outcome.messages, wanted.notice);
    else
        assert_string_equal(outcome.messages, "");
}

static void three_digits_after_a_mark(void **state)
{
    static const Case cases[] = {
        {"PAPI_TOT_CYC\ttime\n5\t1.250\n", "time", "1.25\n"},
        {"PAPI_TOT_CYC\ttime\n5\t1,250\n", "PAPI_TOT_CYC,time", "5,\n", "time is '1,250', which may have"},
        {"PAPI_TOT_CYC;time\n5;1,250\n", "time", "1.25\n", "the comma was taken"},
        {"PAPI_TOT_CYC;time\n5;1.250\n", "time", "1.25\n", "the point was taken"},
        {"PAPI_TOT_CYC;time\n5.000;1,250\n", "PAPI_TOT_CYC,time", "5000,1.25\n", "the comma was taken"},
        {"PAPI_TOT_CYC;time\n5,000;1.250\n", "PAPI_TOT_CYC,time", "5000,1.25\n", "the point was taken"},
        {"PAPI_TOT_CYC,time\n5,\"1,250\"\n", "time", "1250\n", "ambiguous"},
        {"PAPI_TOT_CYC\ttime\n5,000\t1,250\n", "time", "1250\n"},
        {"PAPI_TOT_CYC\ttime\n5 000\t1,250\n", "time", "1.25\n"},
        {"PAPI_TOT_CYC\ttime\n123.456\t7\n", "PAPI_TOT_CYC,time", ",7\n", "which may have"},
        {NCU "\"0\",\"a\",\"Duration\",\"nsecond\",\"4.832\"\n", "total_ns", "4832\n", "ambiguous"},
        {NCU "\"0\",\"a\",\"Duration\",\"nsecond\",\"4,832\"\n", "total_ns", "4832\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) check(*state, cases[i]);
}

static void a_first_mark_after_the_sampled_rows(void **state)
{
    Text text = {0};
    text_add(&text, "KernelName\tDurationNs\tFETCH_SIZE\n");
    for (int i = 0; i < 300; i++) text_add(&text, "a\t9\t1\n");
    text_add(&text, "b\t3\t6,812\nc\t2\t6.812\nd\t1\t6,81\n");
    check(*state, (Case){text_string(&text), "kernel,FETCH_SIZE", "a,300\nb,\nc,6.812\nd,6.81\n",
                         "run.csv:302: FETCH_SIZE is '6,812', which may have a decimal mark"});
    text_done(&text);
}

static void rows_of_another_width_are_refused_with_both_widths(void **state)
{
    static const char *const files[][2] = {
        {NCU "\"1\",\"0\",\"a\",\"Duration\",\"ns\",\"5\"\n", "6 fields, where the header has 5"},
        {"rank,PAPI_TOT_CYC,PAPI_TOT_INS,time\n0,10,20\n1,11,21\n", "3 fields, where the header has 4"},
        {"rank,PAPI_TOT_CYC\n1,0,10\n2,1,11\n", "3 fields, where the header has 2"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *error = COMMAND_ERROR(*state, ERROR_INPUT, scratch_write(*state, "run.csv", files[i][0]));
        assert_contains(error, "run.csv:2: ");
        assert_contains(error, files[i][1]);
    }
}

static void damage_within_a_table_of_likwid(void **state)
{
    static const Case cases[] = {
        {LIKWID "step 12\nA_B,PMC0,7\nC_D,PMC1,9\n", "A_B,C_D", "7,9\n", "run.csv:4: the line is left out"},
        {LIKWID "CPU_CLK_UNHALTED_CORE,FIXC1,317", "CPU_CLK_UNHALTED_CORE", "317\n",
         "run.csv:4: the file ends without a line end"},
        {LIKWID
         "A_B,PMC0,7\nC_D,PMC1,9\nTABLE,Group 1 Metric,L2,2\nMetric,HWThread 0\nRuntime (RDTSC) [s],0,0383\n"
         "Volume (read,write) [MB],5\n",
         "`Volume (read,write) [MB]`", "5\n", "run.csv:8: the line is left out: it has more values"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) check(*state, cases[i]);
}

static void counts_of_perf_that_cannot_be_read_are_named(void **state)
{
    check(*state, (Case){PERF "step 12     1,388,129,248      cycles\n\n       0.5 seconds time elapsed\n",
                         "instructions", "577856970\n", "run.csv:4: the line is left out"});
    check(*state, (Case){"#           time             counts unit events\n"
                         "     0.100000000            155,902      cycles\n     0.200000000          ",
                         "cycles", "155902\n", "run.csv:3: the line is left out"});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(three_digits_after_a_mark),
        FIXTURE_TEST(a_first_mark_after_the_sampled_rows),
        FIXTURE_TEST(rows_of_another_width_are_refused_with_both_widths),
        FIXTURE_TEST(damage_within_a_table_of_likwid),
        FIXTURE_TEST(counts_of_perf_that_cannot_be_read_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
