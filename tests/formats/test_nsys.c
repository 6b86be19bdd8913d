/* The CSV of nsys stats. */
#include "support/piece.h"

#define TRACE_HEADER                                                                                         \
    "Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Reg/Trd,StcSMem (MB),DymSMem (MB),Bytes " \
    "(MB),Throughput (MB/s),SrcMemKd,DstMemKd,Device,Ctx,GreenCtx,Strm,Name\n"
#define FILL "220,70,4,1,1,1,64,1,1,16,0.000,0.000,None,,None,None,Model 9 (0),1,,13,fill\n"
#define KERNEL_SUMMARY                                                                          \
    "Time (%),Total Time (us),Instances,Avg (us),Med (us),Min (us),Max (us),StdDev (us),Name\n" \
    "90.0,0.900,3,0.300,0.300,0.100,0.500,0.200,\"scale(int, "                                  \
    "int)\"\n10.0,0.100,1,0.100,0.100,0.100,0.100,0.000,fill\n"
#define SUMMARY_BY_SIZE \
    "Time (%),Total Time (ns),Instances,GridXYZ,BlockXYZ,Name\n10.0,100,1,1 1 1,64 1 1,fill\n"
#define API_SUMMARY                                                                  \
    "Time (%),Total Time (ns),Num Calls,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev " \
    "(ns),Name\n100.0,80,2,40.0,40.0,40,40,0.0,cudaMalloc\n"
#define COPY_SUMMARY                                                             \
    "Time (%),Total Time (ns),Count,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev " \
    "(ns),Operation\n100.0,60,2,30.0,30.0,30,30,0.0,[CUDA memset]\n"

static const char trace[] =
    "Processing [a.sqlite] with [cuda_gpu_trace.py]...\n" TRACE_HEADER
    "100,50,1,,,,,,,,,,4.194,83880.0,Pageable,Device,Model 9 (1),1,,7,[CUDA memcpy Host-to-Device]\n"
    "200,30,2,4,2,1,32,2,2,16,0.004,0.000,,,,,Model 9 (1),1,,7,\"scale(int, int)\"\n"
    "210,5,3,None,None,None,None,None,None,None,None,None,0.000,0.8,Device,None,Model 9 (0),1,,13,[CUDA "
    "memset]\n"
    "220,70,4,1,1,1,64,1,1,16,0.000,0.000,None,,None,None,Model 9 (0),1,,13,fill\n"
    "300,10,5,,,,,,,,,,1.000,100.0,Device,Pinned,Model 9 (0),1,,13,[CUDA memcpy DtoH]\n";

static void kernels_are_dispatches_on_their_streams(void **state)
{
    const Table *table = load_dispatches(*state, trace);
    assert_column(table, "kernel", "scale(int, int)|fill");
    assert_column(table, "start_ns", "200|220");
    assert_column(table, "end_ns", "230|290");
    assert_column(table, "duration_ns", "30|70");
    assert_column(table, "gpu", "1|0");
    assert_column(table, "queue", "7|13");
    assert_column(table, "correlation", "2|4");
    assert_column(table, "workgroup", "128|64");
    assert_column(table, "grid", "1024|64");
    assert_column(table, "StcSMem", "4000|0");
    assert_string_equal(all_notices(*state), "");
}

static void copies_are_activities_with_bytes(void **state)
{
    const Profile *profile = piece_of(*state, "trace.csv", trace);
    const Table *table = profile->tables[SUBJECT_ACTIVITIES];
    assert_column(table, "kernel", "copy host to device|copy device to host|memset");
    assert_column(table, "lane", "copy h2d|copy d2h|fill");
    assert_column(table, "duration_ns", "50|10|5");
    assert_column(table, "bytes", "4194000|1000000|");
    assert_string_equal(profile->machine.model, "Model 9");
}

static void other_units_are_converted(void **state)
{
    const Profile *profile = piece_of(*state, "old.csv",
                                      "Start(sec),Duration(nsec),CorrId,GrdX,Bytes (KiB),Device,Strm,Name\n"
                                      "1.000007,12,1,,1.500,A (0),7,[CUDA memcpy HtoD]\n");
    assert_null(profile->tables[SUBJECT_DISPATCHES]);
    assert_column(profile->tables[SUBJECT_ACTIVITIES], "end_ns", "1000007012");
    assert_column(profile->tables[SUBJECT_ACTIVITIES], "bytes", "1536");
    assert_contains(
        load_error(*state, scratch_write(*state, "odd.csv",
                                         "Start (ticks),Duration (ns),CorrId,GrdX,Name\n1,2,3,4,k\n")),
        "odd.csv:1: Start has no unit of time");
}

static void the_kernel_summary_is_found_among_others(void **state)
{
    const Table *table =
        piece_of(*state, "all.csv",
                 API_SUMMARY "\n ** Kernels:\n\n" KERNEL_SUMMARY "\n" COPY_SUMMARY SUMMARY_BY_SIZE)
            ->tables[SUBJECT_SUMMARIES];
    assert_column(table, "kernel", "scale(int, int)|fill");
    assert_column(table, "calls", "3|1");
    assert_column(table, "total_ns", "900|100");
    assert_column(table, "min_ns", "100|100");
    assert_column(table, "max_ns", "500|100");
    assert_column(table, "stddev_ns", "200|");
    assert_string_equal(all_notices(*state), "");
}

static void other_reports_say_what_they_are(void **state)
{
    static const char *const cases[][2] = {
        {API_SUMMARY, "report of API, system or MPI calls: for the kernels, run nsys stats"},
        {COPY_SUMMARY, "report of memory operations"},
        {"Total (MB),Count,Avg (MB),StdDev (MB),Operation\n8.0,2,4.0,0.0,[CUDA memset]\n",
         "report of memory operations"},
        {TRACE_HEADER, "other.csv:1: a header with no rows"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(load_error(*state, scratch_write(*state, "other.csv", cases[i][0])), cases[i][1]);
}

static void words_within_a_report_do_not_end_it(void **state)
{
    const Table *table =
        load_dispatches(*state, "Start (ns),Duration (ns),CorrId,GrdX,Name\nns,ns,id,blocks,name\n"
                                "10,5,1,1,first\nready, set, go\n20,5,2,1,second\n"
                                "30,5,3,,[CUDA\u00A0memset]\n"
                                "Rule,Start,Stream,Device,Thread,Name\n1,40,7,0,9,foreign\n"
                                "Start,Stream,Device,Thread,Name\n50,7,0,9,foreign\n");
    assert_column(table, "kernel", "first|second");
    assert_contains(all_notices(*state), "4: this line is left out");
    assert_contains(all_notices(*state), "9: this is taken for the header of another report");
}

static void damaged_rows_are_left_out(void **state)
{
    const char *text =
        replaced(*state, replaced(*state, trace, "200,30", "200,-30"), ",13,[CUDA memcpy DtoH]\n", "");
    assert_column(load_dispatches(*state, text), "kernel", "fill");
    assert_contains(all_notices(*state), "4: row left out: it has no start or no duration");
    assert_contains(all_notices(*state), "7: row left out: 19 fields, where the header has 21");
}

static void real_reports_open(void **state)
{
    const Table *table = load(*state, shared_data(*state, "nvidia/nsys-report1_cuda_gpu_trace.csv"))
                             ->tables[SUBJECT_DISPATCHES];
    assert_column(table, "duration_ns", "13935631");
    assert_column(table, "grid", "163840");
    table = load(*state, shared_data(*state, "nvidia/nsys-profile_cuda_gpu_kern_sum.csv"))
                ->tables[SUBJECT_SUMMARIES];
    assert_column(table, "total_ns", "2272");
}

static void calls_of_mpi_are_no_kernels(void **state)
{
    assert_column(load(*state, CASE("values/nsys-mpi.csv"))->tables[SUBJECT_SUMMARIES], "kernel", "step()");
    assert_contains(load_error(*state, scratch_write(*state, "mpi.csv",
                                                     "Time (%),Total Time (ns),Instances,Source,Name\n"
                                                     "100.0,96000,4,collectives,MPI_Allreduce\n")),
                    "MPI calls");
}

static void names_that_were_cut_alike_stay_apart(void **state)
{
    const Table *table = load(*state, CASE("values/nsys-cut-names.txt"))->tables[SUBJECT_SUMMARIES];
    assert_column(table, "kernel",
                  "void elementwise<float, Functor<\u2026|void elementwise<float, Functor<\u2026 #2");
    assert_column(table, "total_ns", "30000|10000");
    table = piece_of(*state, "twice.csv", replaced(*state, KERNEL_SUMMARY KERNEL_SUMMARY, "0.900", "0.901"))
                ->tables[SUBJECT_SUMMARIES];
    assert_column(table, "kernel", "scale(int, int)|fill");
    load_dispatches(*state, "Start (ns),Duration (ns),CorrId,GrdX,Name\n10,5,1,1,f(...)\n20,5,2,1,g<\u2026\n"
                            "30,5,3,1,h<\u2026\n40,5,4,1,g<\u2026\n");
    assert_string_equal(
        all_notices(*state),
        "5: nsys cut this name, so kernels that start alike count as one; use --format csv\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(kernels_are_dispatches_on_their_streams),
        FIXTURE_TEST(copies_are_activities_with_bytes),
        FIXTURE_TEST(other_units_are_converted),
        FIXTURE_TEST(the_kernel_summary_is_found_among_others),
        FIXTURE_TEST(other_reports_say_what_they_are),
        FIXTURE_TEST(damaged_rows_are_left_out),
        FIXTURE_TEST(words_within_a_report_do_not_end_it),
        FIXTURE_TEST(real_reports_open),
        FIXTURE_TEST(calls_of_mpi_are_no_kernels),
        FIXTURE_TEST(names_that_were_cut_alike_stay_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
