/* Files that are known but not read, and profilers' output deep within a job's log. */
#include "support/dispatch_text.h"
#include "support/packing.h"

#define TRACE "Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n1,a,100,200\n"
#define BYTES(text)            \
    {                          \
        text, sizeof(text) - 1 \
    }
#define PERF                                                                                                \
    " Performance counter stats for './app':\n\n   1,500      instructions\n\n   0.500000000 seconds time " \
    "elapsed\n"
#define DISPATCH "Dispatch_ID(1), Kernel_Name(\"a\"), Begin_Timestamp(100), End_Timestamp(170)\n"

static void each_is_refused_with_what_it_is_and_what_to_run(void **state)
{
    static const struct {
        Span content;
        const char *what;
        const char *advice;
    } files[] = {
        {BYTES("PK\3\4\0\0results/pmc_perf.csv\n" TRACE), "a zip archive", "unzip /"},
        {BYTES("PK\3\4\0\0xl/workbook.xml"), "a spreadsheet", "save its table as CSV"},
        {BYTES("\xFD"
               "7zXZ\0\0"),
         "compressed with xz", "xz -dk /"},
        {BYTES("BZh91AY&SY\0"), "compressed with bzip2", "bzip2 -dk /"},
        {BYTES("NVIDIA Tegra Profiler Report 2025@1\n\0"), "a report of Nsight Systems", "nsys "},
        {BYTES("NVR\0\2\0\0\0"), "a report of Nsight Compute", "ncu --import /"},
        {BYTES("PERFILE2h\0\0\0"), "a recording of perf", "perf stat report -i /"},
        {BYTES("\n\2\0\1\n\1\7\n\3abc"), "a Perfetto trace", "--output-format csv"},
        {BYTES("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"), "a Git LFS pointer",
         "git lfs pull"},
        {BYTES("\"Sample_Timestamp\",\"Exec_Mask\",\"Dispatch_Id\"\n1,2,3\n"), "PC samples",
         "rocprofv3 --kernel-trace"},
        {BYTES("==PROF== Connected to process 7\n==PROF== Report: /x/a.ncu-rep\n"), "a log of ncu",
         "ncu --import"},
        {BYTES("==ERROR== ERR_NVGPUCTRPERM - The user does not have permission\n"), "a log of ncu",
         "administrator"},
        {BYTES("==7== NVPROF is profiling process 7, command: ./app\n"), "the output of nvprof",
         "nsys profile"},
        {BYTES("# Event count (approx.): 12\n#\n  9.1%  app  [.] main\n"), "perf report", "perf stat -o"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *message = load_error(*state, scratch_write_bytes(*state, "file", files[i].content));
        assert_contains(message, files[i].what);
        assert_contains(message, files[i].advice);
    }
}

static void a_compressed_archive_is_not_read_as_the_table_in_it(void **state)
{
    enum { BLOCK = 512, MAGIC_OFFSET = 257 };
    Text archive = {0};
    text_add(&archive, "run/pmc_perf.csv");
    text_repeat(&archive, '\0', MAGIC_OFFSET - archive.length);
    text_add(&archive, "ustar");
    text_repeat(&archive, '\0', BLOCK - archive.length);
    text_add(&archive, "\n" TRACE);
    Text packed = {0};
    pack_gzip(&packed, text_span(&archive));
    const char *message =
        load_error(*state, scratch_write_bytes(*state, "my run.tar.gz", text_span(&packed)));
    assert_contains(message, "it is a tar archive; unpack it with tar -xf '/");
    assert_contains(message, "/my run.tar.gz', and open the folder");
    text_done(&packed);
    text_done(&archive);
}

static void the_general_message_names_no_tool(void **state)
{
    const char *message =
        load_error(*state, scratch_write(*state, "a.txt", "some words\nand more of them\n"));
    assert_contains(message, "a.txt:1: not a known format");
    for (const char *const *tool = (const char *[]){"rocprof", "ncu", "nsys", "perf", "likwid", "PAPI", NULL};
         *tool; tool++)
        assert_lacks(strstr(message, "a.txt:1"), *tool);
}

static size_t count_skipped(Fixture *fixture)
{
    load(fixture, fixture->folder);
    return notices_count(fixture->skipped);
}

static void only_a_recording_that_nothing_else_gives_is_worth_a_notice(void **state)
{
    Fixture *fixture = *state;
    const Span perfetto = BYTES("\n\2\0\1\n\1\7\n\3abc");
    scratch_write(fixture, "7_kernel_trace.csv", TRACE);
    scratch_write_bytes(fixture, "7_results.pftrace", perfetto);
    scratch_write_bytes(fixture, "a.out", (Span)BYTES("\177ELF\2\1\0"));
    scratch_write(fixture, "plot.py", "import os, sys\n");
    assert_int_equal(count_skipped(fixture), 0);
    scratch_write_bytes(fixture, "8_results.pftrace", perfetto);
    assert_int_equal(count_skipped(fixture), 1);
    scratch_write(fixture, "7_counter_collection.csv", "version https://git-lfs.github.com/spec/v1\n");
    assert_int_equal(count_skipped(fixture), 2);
}

static void a_users_table_is_not_taken_for_a_saved_analysis(void **state)
{
    Fixture *fixture = *state;
    const char *channels = scratch_write(fixture, "18.2_L2_Hit_Rate.csv", "Channel,Min,Max\n0,1,2\n1,3,4\n");
    assert_contains(load_error(fixture, fixture->folder),
                    "a table of rocprof-compute's analysis; open the workload's folder");
    assert_column(load(fixture, channels)->tables[SUBJECT_RUNS], "Max", "2|4");
    scratch_write(fixture, "channels.csv", "Channel,Min,Max\n0,1,2\n1,3,4\n");
    scratch_write(fixture, "2.5_threads.csv", "threads,cycles\n1,20\n2,11\n");
    scratch_write(fixture, "201.csv", TRACE);
    scratch_write(fixture, "4_threads.txt", "\n" PERF);
    scratch_write(fixture, "1003.csv", "Type,Count\nINT32,4\nINT64,5\n");
    scratch_write(fixture, "1302.csv", "L1I Metric,Mean,Min,Max,Unit\nReq,4,4,4,Req\nHits,3,3,3,Hits\n");
    scratch_write(fixture, "1604.csv", "Xfer,Mean,Min,Max,Unit\nRead,4,4,4,Req\nWrite,3,3,3,Req\n");
    load(fixture, fixture->folder);
    assert_int_equal(fixture->profiles.count, 4);
    assert_non_null(table_find(fixture->profiles.items[1]->tables[SUBJECT_RUNS], "instructions"));
    assert_int_equal(notices_count(fixture->skipped), 0);
}

static void text_that_only_starts_like_a_known_file_is_read(void **state)
{
    assert_column(load_dispatches(*state, "\n\n\n\n" TRACE), "duration_ns", "100");
    assert_column(load_dispatches(*state, "pmc: SQ_WAVES\n" TRACE), "duration_ns", "100");
    assert_column(load_dispatches(*state, "CMD: ./app\n" TRACE), "duration_ns", "100");
    assert_column(load_dispatches(*state, "==PROF== Connected\n" TRACE), "duration_ns", "100");
    Fixture *fixture = *state;
    scratch_write(fixture, "run.csv", "pmc: SQ_WAVES\n" TRACE);
    assert_column(load(fixture, fixture->folder)->tables[SUBJECT_DISPATCHES], "duration_ns", "100");
}

static const char *write_log(Fixture *fixture, const char *first, const char *last)
{
    Text log = {0};
    text_add(&log, first);
    while (log.length < (size_t)HEAD_BYTES * 3 / 2)
        text_add(&log, "the solver has taken one more of its many steps\n");
    text_add(&log, last);
    const char *path = scratch_write_bytes(fixture, "slurm-7.out", text_span(&log));
    text_done(&log);
    return path;
}

static void output_is_found_after_a_long_log(void **state)
{
    assert_column(load(*state, write_log(*state, "", DISPATCH))->tables[SUBJECT_DISPATCHES], "duration_ns",
                  "70");
    assert_column(load(*state, write_log(*state, "", PERF))->tables[SUBJECT_RUNS], "instructions", "1500");
    assert_contains(load_error(*state, write_log(*state, "", "done\n")), "not a known format");
}

static void each_tool_in_a_log_gives_a_profile(void **state)
{
    Fixture *fixture = *state;
    assert_string_equal(load(fixture, write_log(fixture, DISPATCH, PERF))->name, "slurm-7.out");
    assert_int_equal(fixture->profiles.count, 2);
    assert_string_equal(fixture->profiles.items[1]->name, "slurm-7.out (perf stat)");
    assert_column(fixture->profiles.items[1]->tables[SUBJECT_RUNS], "instructions", "1500");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(each_is_refused_with_what_it_is_and_what_to_run),
        FIXTURE_TEST(a_compressed_archive_is_not_read_as_the_table_in_it),
        FIXTURE_TEST(the_general_message_names_no_tool),
        FIXTURE_TEST(only_a_recording_that_nothing_else_gives_is_worth_a_notice),
        FIXTURE_TEST(a_users_table_is_not_taken_for_a_saved_analysis),
        FIXTURE_TEST(text_that_only_starts_like_a_known_file_is_read),
        FIXTURE_TEST(output_is_found_after_a_long_log),
        FIXTURE_TEST(each_tool_in_a_log_gives_a_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
