/* The tables that nsys stats prints by default, and the folders that it writes. */
#include "support/piece.h"

#define CALLS                                         \
    " Time (%)  Total Time (ns)  Num Calls  Name\n"   \
    " --------  ---------------  ---------  ------\n" \
    "    100.0            9,000          3  cuInit\n\n"
#define RANGES                                                 \
    " Time (%)  Total Time (ns)  Instances   Style   Range\n"  \
    " --------  ---------------  ---------  -------  ------\n" \
    "    100.0            8,000          1  PushPop  step\n\n"
#define KERNELS                                                 \
    " Time (%)  Total Time (ns)  Instances        Name\n"       \
    " --------  ---------------  ---------  ----------------\n" \
    "     75.0            3,000          2  void f<int, 2>()\n" \
    "     25.0            1,000          1  scan\n\n"
#define TRACE_CSV "Start (ns),Duration (ns),CorrId,GrdX,Name\n10,5,1,1,fill\n20,7,2,1,fill\n"

static const Table *summaries_of(Fixture *fixture, const char *text)
{
    const Table *table = load(fixture, scratch_write(fixture, "job.out", text))->tables[SUBJECT_SUMMARIES];
    assert_non_null(table);
    assert_string_equal(all_notices(fixture), "");
    return table;
}

static void only_the_kernels_are_taken_from_a_log(void **state)
{
    const Table *table =
        summaries_of(*state, "step 1, of 2\n[3/8] Executing 'nvtx_sum' stats report\n\n" RANGES CALLS KERNELS
                             "1 2 3 done\n\n size  time  what\n ----  ----  ----\n    1     2  foreign\n");
    assert_column(table, "kernel", "void f<int, 2>()|scan");
    assert_column(table, "total_ns", "3000|1000");
    assert_column(table, "calls", "2|1");
    assert_column(load(*state, CASE("opening/nsys-stats.txt"))->tables[SUBJECT_SUMMARIES], "total_ns",
                  "30000|10000");
}

static void the_next_report_ends_one_in_csv_whatever_it_is(void **state)
{
    assert_column(
        summaries_of(*state,
                     "Time (%),Total Time (ns),Instances,Name\n100.0,12,2,fill\n\n"
                     "Processing [app.sqlite] with [own.py]...\nSize,Bytes,Count,Label\n1,2,3,foreign\n"),
        "kernel", "fill");
}

static void a_summary_that_is_printed_twice_counts_once(void **state)
{
    assert_column(summaries_of(*state, KERNELS CALLS KERNELS), "total_ns", "3000|1000");
    assert_int_equal(((Fixture *)*state)->profiles.count, 1);
}

/* "name=totals" for each profile of a log. */
static const char *executions_of(Fixture *fixture, const char *log)
{
    load(fixture, scratch_write(fixture, "job.out", log));
    assert_string_equal(all_notices(fixture), "");
    const char *list = "";
    for (size_t i = 0; i < fixture->profiles.count; i++) {
        const Profile *profile = fixture->profiles.items[i];
        const Table *trace = profile->tables[SUBJECT_DISPATCHES];
        list = strings_printf(fixture->engine->strings, "%s%s=%s;", list, profile->name,
                              trace ? column_text(fixture, trace, "start_ns")
                                    : column_text(fixture, profile->tables[SUBJECT_SUMMARIES], "total_ns"));
    }
    return list;
}

static void each_execution_in_a_log_is_a_profile(void **state)
{
#define HEADER "Time (%),Total Time (ns),Instances,Name\n"
    assert_string_equal(executions_of(*state, replaced(*state, KERNELS KERNELS, "3,000", "3,001")),
                        "job.out #1=3001|1000;job.out #2=3000|1000;");
    assert_string_equal(executions_of(*state, HEADER "100.0,7,1,a\n" HEADER "100.0,9,1,b\n"),
                        "job.out #1=7;job.out #2=9;");
    /* The first was cut short. */
    assert_string_equal(executions_of(*state, HEADER "70.0,7,1,a\n" HEADER "100.0,9,1,b\n"),
                        "job.out #1=7;job.out #2=9;");
    /* One summary under a repeated header. */
    assert_string_equal(executions_of(*state, HEADER "70.0,7,1,a\n" HEADER "30.0,3,1,b\n"), "job.out=7|3;");
}

static void old_versions_write_nanoseconds_without_saying_so(void **state)
{
    const Table *table =
        summaries_of(*state, "CUDA Kernel Statistics (nanoseconds)\n\n"
                             "Time(%)  Total Time  Instances  Average  Minimum  Maximum  Name\n\n"
                             "-------  ----------  ---------  -------  -------  -------  ----\n\n"
                             "  100.0        3360          2   1680.0     1664     1696  conv\n\n"
                             "Time(%)  Total Time  Operations  Average  Minimum  Maximum  Name\n"
                             "-------  ----------  ----------  -------  -------  -------  ----\n"
                             "  100.0          80           2     40.0       40       40  [CUDA memset]\n");
    assert_column(table, "total_ns", "3360");
    assert_column(table, "min_ns", "1664");
    assert_column(table, "max_ns", "1696");
    assert_column(summaries_of(*state,
                               "Time(%)  Time (ns)  Instances  Name\n-------  ---------  ---------  ----\n"
                               "  100.0       3360          2  conv\n"),
                  "total_ns", "3360");
}

static void numbers_follow_the_locale_and_the_unit(void **state)
{
    assert_column(summaries_of(*state, " Time (%)  Total Time (us)  Instances  Name\n"
                                       " --------  ---------------  ---------  ----\n"
                                       "     99,9        1.234,500      1.000  conv\n"
                                       "0,1 2,250 1 pasted kernel\n"),
                  "total_ns", "1234500|2250");
    assert_column(summaries_of(*state, "+----------+-----------------+-----------+------+\n"
                                       "| Time (%) | Total Time (ns) | Instances | Name |\n"
                                       "+----------+-----------------+-----------+------+\n"
                                       "|    100.0 |           3,000 |         2 | conv |\n"
                                       "+----------+-----------------+-----------+------+\n"),
                  "total_ns", "3000");
}

static void a_trace_has_empty_cells(void **state)
{
    const Profile *profile = piece_of(
        *state, "trace.txt",
        " Start (ns)  Duration (ns)  CorrId  GrdX  Bytes (MB)    Device     Strm         Name\n"
        " ----------  -------------  ------  ----  ----------  -----------  ----  ------------------\n"
        "      1,000            500       1             2.000  Model 9 (0)     7  [CUDA memcpy HtoD]\n"
        "      2,000          1,250       2    64              Model 9 (1)    13  fill(int, int)\n"
        "4,000 50 3 64 Model 9 (1) 13 fill(int, int)\n");
    assert_column(profile->tables[SUBJECT_DISPATCHES], "end_ns", "3250");
    assert_column(profile->tables[SUBJECT_DISPATCHES], "gpu", "1");
    assert_column(profile->tables[SUBJECT_ACTIVITIES], "bytes", "2000000");
    assert_contains(all_notices(*state), "5: row left out");
}

static void each_trace_in_a_log_is_a_profile(void **state)
{
#define TRACE(start)                                   \
    " Start (ns)  Duration (ns)  CorrId  GrdX  Name\n" \
    " ----------  -------------  ------  ----  ----\n" \
    "        " start "            500       1     1  scan\n\n"
    const char *log = replaced(*state, KERNELS TRACE("100") KERNELS TRACE("900"), "3,000", "3,001");
    assert_string_equal(executions_of(*state, log), "job.out #1=100;job.out #2=900;");
    assert_string_equal(executions_of(*state, TRACE("100") CALLS TRACE("900")),
                        "job.out #1=100;job.out #2=900;");
    assert_string_equal(executions_of(*state, TRACE_CSV TRACE_CSV), "job.out #1=10|20;job.out #2=10|20;");
}

static void other_reports_alone_say_what_they_are(void **state)
{
    static const char *const cases[][3] = {
        {"job.out", "step 1\nstep 2\nstep 3\n" CALLS RANGES,
         "report of API, system or MPI calls: for the kernels"},
        {"ranges.txt", RANGES, "report of NVTX ranges: for the kernels"},
        {"queues.csv", "PID,Count,QCount,KAvg (ns),Kernel Name\n9,1,1,5.0,fill\n",
         "other than its kernel summary"},
        {"app_cuda_gpu_kern_sum.csv", "", "an empty report of nsys"},
        {"job.out", "SKIPPED: app.sqlite does not contain CUDA kernel data.\n", "which recorded no kernels"},
        {"job.out", "step 1\nGenerating '/tmp/nsys-report-1.qdstrm'\n",
         "job.out:2: it is a log of nsys without its results"},
        {"results.csv", "", "the file is empty"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(load_error(*state, scratch_write(*state, cases[i][0], cases[i][1])), cases[i][2]);
}

static void a_folder_of_reports_is_one_profile(void **state)
{
    Fixture *fixture = *state;
    static const char *const files[][2] = {
        {"app_cuda_gpu_trace.csv", TRACE_CSV},
        {"app_cuda_gpu_kern_sum.csv", "Time (%),Total Time (ns),Instances,Name\n100.0,12,2,fill\n"},
        {"app_cuda_api_sum.csv", "Time (%),Total Time (ns),Num Calls,Name\n100.0,80,2,cudaMalloc\n"},
        {"app_cuda_gpu_mem_size_sum.csv",
         "Total (MB),Count,StdDev (MB),Operation\n8.0,2,0.0,[CUDA memset]\n"},
        {"app_um_total_sum.csv", "Total HtoD Migration Size (MB),Total DtoH Migration Size (MB)\n1.0,2.0\n"},
        {"app_nvtx_sum.txt", RANGES},
        {"app_openmp_sum.csv", ""}};
    for (size_t i = 0; i < COUNT_OF(files); i++) scratch_write(fixture, files[i][0], files[i][1]);
    assert_column(load(fixture, fixture->folder)->tables[SUBJECT_DISPATCHES], "duration_ns", "5|7");
    assert_int_equal(fixture->profiles.count, 1);
    assert_int_equal(notices_count(fixture->skipped), 0);
    assert_string_equal(all_notices(fixture), "");
    scratch_write(fixture, files[1][0], replaced(fixture, files[1][1], "12", "13"));
    load(fixture, fixture->folder);
    assert_int_equal(fixture->profiles.count, 2);
}

static void what_only_mentions_nsys_does_not_open(void **state)
{
    static const char *const texts[] = {
        "Look at Time (%), Total Time (ns) and Instances for each Name\n---- ----\nin the summary.\n",
        "import re\nSAMPLE = '''\n" KERNELS "'''\n", "# Results\n\n```\n" KERNELS "```\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_contains(load_error(*state, scratch_write(*state, "other.txt", texts[i])), "other.txt");
}

/* The totals are those of awk. */
static void a_real_log_has_its_totals(void **state)
{
    const Table *table = load(*state, shared_data(*state, "wild/nsys-stats.txt"))->tables[SUBJECT_SUMMARIES];
    assert_int_equal(column_total(*state, table, "total_ns").integer, 3389068613);
    assert_int_equal(column_total(*state, table, "calls").integer, 7328);
    assert_string_equal(all_notices(*state), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(only_the_kernels_are_taken_from_a_log),
        FIXTURE_TEST(the_next_report_ends_one_in_csv_whatever_it_is),
        FIXTURE_TEST(a_summary_that_is_printed_twice_counts_once),
        FIXTURE_TEST(each_execution_in_a_log_is_a_profile),
        FIXTURE_TEST(old_versions_write_nanoseconds_without_saying_so),
        FIXTURE_TEST(numbers_follow_the_locale_and_the_unit),
        FIXTURE_TEST(a_trace_has_empty_cells),
        FIXTURE_TEST(each_trace_in_a_log_is_a_profile),
        FIXTURE_TEST(other_reports_alone_say_what_they_are),
        FIXTURE_TEST(a_folder_of_reports_is_one_profile),
        FIXTURE_TEST(what_only_mentions_nsys_does_not_open),
        FIXTURE_TEST(a_real_log_has_its_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
