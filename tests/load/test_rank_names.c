/* Which files are the ranks of one job, and which only look like it. */
#include "rank_files.h"

typedef struct Layout {
    const char *files; /* separated by spaces; @N after one starts it at N × 100 and ends it 150 later */
    const char *profiles;
    const char *ranks; /* of the first profile; NULL if it is no job */
    const char *hosts;
} Layout;

static void check_layout(const Layout *layout)
{
    void *own = NULL;
    fixture_setup(&own);
    Fixture *fixture = own;
    StringPool *strings = fixture->engine->strings;
    Span rest = span_of(layout->files);
    for (Span file; span_next_word(&rest, &file);) {
        Span name;
        span_next_part(&file, '@', &name);
        const long start = 100 * (file.bytes ? strtol(file.bytes, NULL, 10) : 1);
        write_in_folders(fixture, strings_intern(strings, name),
                         strings_printf(strings, RANK_TRACE "1,f,%ld,%ld,1\n", start, start + 150));
    }
    const char *profiles = files_per_profile(fixture);
    const Table *table = fixture->profiles.items[0]->tables[SUBJECT_DISPATCHES];
    const bool is_job = table_find(table, "rank") != NULL;
    assert_string_equal(strings_printf(strings, "%s: %s; %s; %s", layout->files, profiles,
                                       is_job ? column_text(fixture, table, "rank") : "no job",
                                       is_job ? column_text(fixture, table, "host") : ""),
                        strings_printf(strings, "%s: %s; %s; %s", layout->files, layout->profiles,
                                       layout->ranks ? layout->ranks : "no job",
                                       layout->hosts ? layout->hosts : ""));
    fixture_teardown(&own);
}

#define CHECK_LAYOUTS(...)                                                        \
    do {                                                                          \
        static const Layout layouts[] = {__VA_ARGS__};                            \
        for (size_t i = 0; i < COUNT_OF(layouts); i++) check_layout(&layouts[i]); \
    } while (false)

static void names_with_a_rank_merge(void **state)
{
    CHECK_LAYOUTS(
        {"rank_000000.csv rank_000001.csv rank_000010.csv", "3", "0|1|10", "||"},
        {"rank-0_kernel_trace.csv rank-1_kernel_trace.csv", "2", "0|1", "|"},
        {"rank2/kernel_trace.csv rank3/kernel_trace.csv", "2", "2|3", "|"},
        {"rank0/pmc_perf.csv rank1/pmc_perf.csv", "2", "0|1", "|"},
        {"rank0/gpu7/91_kernel_trace.csv rank1/gpu8/55_kernel_trace.csv", "2", "0|1", "gpu7|gpu8"},
        {"node-b/rank0.csv node-a/rank1.csv node-b/rank2.csv", "3", "0|1|2", "node-b|node-a|node-b"},
        {"lulesh30/rank0.csv lulesh30/rank1.csv", "2", "0|1", "|"});
}

static void bare_numbers_from_zero_merge(void **state)
{
    CHECK_LAYOUTS({"0.csv 1.csv 2.csv", "3", "0|1|2", "||"}, {"out.0.txt out.1.txt", "2", "0|1", "|"},
                  {"out.csv.0 out.csv.1", "2", "0|1", "|"},
                  {"0/12_kernel_trace.csv 1/12_kernel_trace.csv", "2", "0|1", "|"});
}

static void runs_sizes_and_versions_stay_apart(void **state)
{
    CHECK_LAYOUTS(
        {"run1.csv run2.csv", "1 1"}, {"run0.csv run1.csv", "1 1"}, {"run_0.csv run_1.csv", "1 1"},
        {"run.0.csv run.1.csv", "1 1"}, {"n1024.csv n2048.csv", "1 1"}, {"1024.csv 2048.csv", "1 1"},
        {"1.csv 2.csv 3.csv", "1 1 1"}, {"0.csv 1.csv 2.csv 4.csv 8.csv", "1 1 1 1 1"},
        {"rocm6.0.csv rocm6.1.csv", "1 1"}, {"lora_rank8.csv lora_rank16.csv lora_rank32.csv", "1 1 1"},
        {"ranks0.csv ranks1.csv", "1 1"}, {"crank0.csv crank1.csv", "1 1"},
        {"rank_533106.csv rank_91442.csv", "1 1"}, {"a_rank0.csv b_rank1.csv", "1 1"},
        {"pmc_perf_0.csv pmc_perf_1.csv", "2"}, {"n1024/7_kernel_trace.csv n2048/8_kernel_trace.csv", "1 1"},
        {"pmc_1/7_kernel_trace.csv pmc_2/8_kernel_trace.csv", "1 1"});
}

static void two_jobs_in_one_tree_stay_two(void **state)
{
    CHECK_LAYOUTS(
        {"before/rank0.csv before/rank1.csv after/rank0.csv after/rank1.csv", "2 2", "0|1", "|"},
        {"gemm1/rank0.csv gemm1/rank1.csv gemm2/rank0.csv gemm2/rank1.csv", "2 2", "0|1", "|"},
        {"rank0_1024.csv rank1_1024.csv rank0_2048.csv rank1_2048.csv", "2 2", "0|1", "|"},
        {"run1/7_kernel_trace.csv run1/8_kernel_trace.csv run2/5_kernel_trace.csv run2/6_kernel_trace.csv",
         "2 2", "0|1", "|"});
}

static void processes_are_ranks_only_while_they_overlap(void **state)
{
    CHECK_LAYOUTS({"7_kernel_trace.csv@1 8_kernel_trace.csv@2", "2", "0|1", "|"},
                  {"7_kernel_trace.csv@1 8_kernel_trace.csv@3", "1 1"},
                  {"pid7.csv@1 pid8.csv@2", "2", "0|1", "|"},
                  {"cn1/7_kernel_trace.csv@1 cn1/8_kernel_trace.csv@3", "1 1"},
                  {"cn1/7_kernel_trace.csv@1 cn2/8_kernel_trace.csv@900", "1 1"},
                  {"cn1/7_kernel_trace.csv@1 cn2/8_kernel_trace.csv@2", "2", "0|1", "cn1|cn2"},
                  {"cn10/3_kernel_trace.csv@900 cn9/100_kernel_trace.csv@1 cn9/99_kernel_trace.csv@2", "3",
                   "0|1|2", "cn9|cn9|cn10"},
                  /* The job ran twice on both hosts; then once, with a late process on one. */
                  {"cn1/1_kernel_trace.csv@1 cn1/2_kernel_trace.csv@1 cn1/3_kernel_trace.csv@9 "
                   "cn1/4_kernel_trace.csv@9 "
                   "cn2/5_kernel_trace.csv@50 cn2/6_kernel_trace.csv@70",
                   "3 3", "0|1|2", "cn1|cn1|cn2"},
                  {"cn1/1_kernel_trace.csv@1 cn1/2_kernel_trace.csv@1 cn1/3_kernel_trace.csv@9 "
                   "cn2/5_kernel_trace.csv@50",
                   "3 1", "0|1|2", "cn1|cn1|cn2"});
}

static void a_number_that_is_not_the_files_process_is_no_process(void **state)
{
    static const char rows[] =
        "Dispatch_Id,Kernel_Name,Process_Id,Start_Timestamp,End_Timestamp\n1,f,%d,100,200\n";
    Fixture *fixture = *state;
    scratch_write(fixture, "1024_kernel_trace.csv", strings_printf(fixture->engine->strings, rows, 7));
    scratch_write(fixture, "2048_kernel_trace.csv", strings_printf(fixture->engine->strings, rows, 8));
    assert_string_equal(files_per_profile(fixture), "1 1");
    scratch_write(fixture, "out.7.csv", strings_printf(fixture->engine->strings, rows, 7));
    scratch_write(fixture, "out.8.csv", strings_printf(fixture->engine->strings, rows, 8));
    assert_string_equal(files_per_profile(fixture), "1 1 2");
    assert_string_equal(fixture->profiles.items[2]->name, "out.*");
    assert_contains(fixture->profiles.items[2]->assumption, "rank is the order of host and process id");
}

static void other_kinds_of_file_stay_apart(void **state)
{
    scratch_write(*state, "0.csv", RANK_TRACE "1,f,100,200,1\n");
    scratch_write(*state, "1.csv", replaced(*state, RANK_TRACE "1,f,100,200,1\n", "SQ_WAVES", "SQ_INSTS"));
    scratch_write(*state, "rank0.csv", RANK_TRACE "1,f,100,200,1\n");
    scratch_write(*state, "rank1.csv", "kernel,calls,total_ns\nf,1,100\n");
    assert_string_equal(files_per_profile(*state), "1 1 1 1");
}

static void split_undoes_a_merge(void **state)
{
    Fixture *fixture = *state;
    static const char *const files[] = {"rank0/a.csv", "rank1/a.csv", "rank2/a.csv"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        write_in_folders(fixture, files[i], RANK_TRACE "1,f,100,200,1\n");
    assert_string_equal(files_per_profile(fixture), "3");
    assert_string_equal(fixture->profiles.items[0]->name, strrchr(fixture->folder, '/') + 1);
    fixture->options.split_pattern = "rank1/";
    assert_string_equal(files_per_profile(fixture), "2 1");
    assert_string_equal(fixture->profiles.items[0]->name, "rank*/a");
    fixture->options.split_pattern = ".";
    assert_string_equal(files_per_profile(fixture), "1 1 1");
    assert_string_equal(fixture->profiles.items[2]->name, "rank2/a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_with_a_rank_merge),
        cmocka_unit_test(bare_numbers_from_zero_merge),
        cmocka_unit_test(runs_sizes_and_versions_stay_apart),
        cmocka_unit_test(two_jobs_in_one_tree_stay_two),
        cmocka_unit_test(processes_are_ranks_only_while_they_overlap),
        FIXTURE_TEST(a_number_that_is_not_the_files_process_is_no_process),
        FIXTURE_TEST(other_kinds_of_file_stay_apart),
        FIXTURE_TEST(split_undoes_a_merge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
