/* Kernel lists without dispatches, and the statistics that only look like them. */
#include "support/piece.h"

#define OLD_HEADER "\"Name\",\"Calls\",\"TotalDurationNs\",\"AverageNs\",\"Percentage\"\n"

static const Table *summaries(Fixture *fixture, const char *name, const char *text)
{
    const Table *table = piece_of(fixture, name, text)->tables[SUBJECT_SUMMARIES];
    assert_non_null(table);
    return table;
}

static void version_1_has_calls_and_totals_only(void **state)
{
    const Table *table =
        summaries(*state, "results.stats.csv",
                  OLD_HEADER "\"scale(int, int) [clone .kd]\",3,900,300,90.0\n\"fill.kd\",1,100,100,10.0\n");
    assert_column(table, "kernel", "scale(int, int)|fill");
    assert_column(table, "calls", "3|1");
    assert_column(table, "total_ns", "900|100");
    assert_column(table, "min_ns", "|");
    assert_true(table_find(table, "kernel")->searched);
    assert_true(table_find(table, "stddev_ns")->absent);
    assert_false(table_find(table, "total_ns")->absent);
}

/* The calls of scale took 100, 300 and 500 ns. */
static void every_spelling_gives_the_same_list(void **state)
{
    static const char *const texts[] = {
        "Name,Calls,TotalDurationNs,AverageNs,Percentage,MinNs,MaxNs,StdDev\n"
        "scale,3,900,300.000000,90.00,100,500,200.000000\nfill,1,100,100.000000,10.00,100,100,0.00000000e+"
        "00\n",
        "Name,Calls,Duration (Nsec),Average (Nsec),Percent (Inc),Min (Nsec),Max (Nsec),Std_Dev\n"
        "scale,3,900,300.0,90.0,100,500,200.0\nfill,1,100,100.0,10.0,100,100,\n",
        "Name,Calls,Total Duration Ns,Min Ns,Max Ns,Std Dev\nscale,3,900,100,500,200\nfill,1,100,100,100,0\n",
        "kernel,calls,total_ns,mean_ns,median_ns,min_ns,max_ns,stddev_ns,percent\n"
        "scale,3,900,300,300,100,500,200,90\nfill,1,100,100,100,100,100,,10\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const Table *table = summaries(*state, "list.csv", texts[i]);
        assert_column(table, "total_ns", "900|100");
        assert_column(table, "min_ns", "100|100");
        assert_column(table, "max_ns", "500|100");
        assert_column(table, "stddev_ns", "200|");
        assert_string_equal(all_notices(*state), "");
    }
}

static void impossible_figures_are_missing(void **state)
{
    const Table *table = summaries(*state, "list.csv", OLD_HEADER "a,2,-5,1,1\nb,0,5,1,1\nc,1.5,many,1,1\n");
    assert_column(table, "calls", "2||");
    assert_column(table, "total_ns", "|5|");
    const char *notices = all_notices(*state);
    assert_contains(notices, "2: TotalDurationNs is negative");
    assert_contains(notices, "3: Calls is not a whole number above zero");
    assert_contains(notices, "4: TotalDurationNs is 'many'");
}

static void a_row_of_totals_is_no_kernel(void **state)
{
    assert_column(summaries(*state, "list.csv", OLD_HEADER "a,2,6,3,60\nb,1,4,4,40\nTotal,3,10,,\n"),
                  "kernel", "a|b");
    assert_contains(all_notices(*state), "4: this row totals the others");
    assert_column(summaries(*state, "list.csv", OLD_HEADER "a,2,6,3,60\nsum,1,4,4,40\n"), "kernel", "a|sum");
}

static const char *two_rows(Fixture *fixture, const char *file, const char *first, const char *second)
{
    return scratch_write(
        fixture, file,
        strings_printf(fixture->engine->strings, OLD_HEADER "%s,1,5,5,50\n%s,1,5,5,50\n", first, second));
}

static void other_statistics_say_what_they_hold(void **state)
{
    static const char *const cases[][4] = {
        {"a.hip_stats.csv", "hipMemcpy", "__hipPushCallConfiguration",
         "of HIP API calls, not of kernels; open a.stats.csv instead"},
        {"a.csv", "hsa_init", "hsa_shut_down",
         "of HSA API calls, not of kernels; open the run's *_kernel_stats.csv"},
        {"a.csv", "ncclAllReduce", "ncclCommInitRank", "of RCCL API calls"},
        {"a.copy_stats.csv", "CopyHostToDevice", "FillBuffer", "of memory copies"},
        {"7_kernel_stats.csv", "MEMORY_COPY_HOST_TO_DEVICE", "MEMORY_COPY_DEVICE_TO_HOST",
         "of memory copies"},
        {"7_domain_stats.csv", "KERNEL_DISPATCH", "HIP_API",
         "of whole tracing domains, not of kernels; open 7_kernel_stats.csv"},
        {"a.csv", "SCRATCH_MEMORY_ALLOC", "SCRATCH_MEMORY_FREE", "of memory allocations"},
        {"7_marker_api_stats.csv", "solve", "step", "of ROCTx ranges"},
        {"7_rocjpeg_api_stats.csv", "rocJpegCreate", "rocJpegDecode", "of API calls"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(piece_error(*state, two_rows(*state, cases[i][0], cases[i][1], cases[i][2])),
                        cases[i][3]);
}

static void kernels_may_resemble_api_calls(void **state)
{
    static const char *const cases[][3] = {
        {"7_kernel_stats.csv", "hipTranspose", "hipScale"},
        {"a.csv", "hipTranspose(float*)", "hipScale(float*)"},
        {"a.csv", "hipTranspose", "scale"},
        {"a.csv", "ncclDevKernel_Generic", "ncclKernel_SendRecv"},
        {"my_hip_stats.csv", "transpose", "scale"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Profile *profile = read_piece(*state, two_rows(*state, cases[i][0], cases[i][1], cases[i][2]));
        assert_int_equal(profile->tables[SUBJECT_SUMMARIES]->row_count, 2);
    }
}

static void real_statistics_are_told_apart(void **state)
{
    const Table *table = read_piece(*state, shared_data(*state, "rocprof-v1/laplacian/results.stats.csv"))
                             ->tables[SUBJECT_SUMMARIES];
    assert_int_equal(column_total(*state, table, "calls").integer, 1004);
    assert_int_equal(column_total(*state, table, "total_ns").integer, 2610787312);
    assert_contains(piece_error(*state, shared_data(*state, "rocprof-v1/stats/results.hip_stats.csv")),
                    "of HIP API calls");
    assert_contains(piece_error(*state, shared_data(*state, "rocprof-v1/stats/results.hsa_stats.csv")),
                    "of HSA API calls, not of kernels; open results.stats.csv instead");
}

static void a_deviation_that_overflowed_is_missing(void **state)
{
    const Table *table = load(*state, CASE("values/stddev"))->tables[SUBJECT_SUMMARIES];
    assert_column(table, "total_ns", "5000000000");
    assert_column(table, "stddev_ns", "");
    /* The range of the first would allow its deviation. The second's total has a square of 64 bits. */
    table = summaries(
        *state, "1_kernel_stats.csv",
        "Name,Calls,TotalDurationNs,MinNs,MaxNs,StdDev\n"
        "long,5000,4294967296,1000,90000000,1500000\nshort,5000,4294967295,1000,90000000,1500000\n");
    assert_column(table, "stddev_ns", "|1500000");
    assert_string_equal(all_notices(*state), "");
}

static void a_deviation_must_fit_the_range(void **state)
{
    const Table *table =
        summaries(*state, "list.csv",
                  "kernel,calls,total_ns,min_ns,max_ns,stddev_ns\n"
                  "ends,2,6000000000,1000000000,5000000000,2828427125\nwrong,3,900,100,500,400\n");
    assert_column(table, "stddev_ns", "2828427125|");
    assert_contains(all_notices(*state),
                    "3: stddev_ns is negative, or more than the minimum and maximum allow");
}

static void older_rocprof_does_not_quote_names(void **state)
{
    const Table *table = load(*state, CASE("values/unquoted.stats.csv"))->tables[SUBJECT_SUMMARIES];
    assert_column(table, "kernel", "void launch<Functor<int, 2>, 256u>(Functor<int, 2>, int)|init(int)");
    assert_column(table, "calls", "3|1");
    assert_column(table, "total_ns", "99000|1000");
    assert_string_equal(all_notices(*state), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(version_1_has_calls_and_totals_only),
        FIXTURE_TEST(every_spelling_gives_the_same_list),
        FIXTURE_TEST(impossible_figures_are_missing),
        FIXTURE_TEST(a_row_of_totals_is_no_kernel),
        FIXTURE_TEST(other_statistics_say_what_they_hold),
        FIXTURE_TEST(kernels_may_resemble_api_calls),
        FIXTURE_TEST(real_statistics_are_told_apart),
        FIXTURE_TEST(a_deviation_that_overflowed_is_missing),
        FIXTURE_TEST(a_deviation_must_fit_the_range),
        FIXTURE_TEST(older_rocprof_does_not_quote_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
