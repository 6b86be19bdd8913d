/* The text that ncu prints by default. */
#include "support/piece.h"

#define OLD_RULE "    ------------------------------ --------------- ---------------\n"
#define OLD_LAUNCH "  fill(int *), 2020-Oct-30 17:40:42, Context 1, Stream 7\n"
#define LAUNCH "  fill (2, 1, 1)x(32, 1, 1), Context 1, Stream 7, Device 0, CC 8.0\n"
#define SUMMARY(calls, row)                                                  \
    "  fill (2, 1, 1)x(32, 1, 1), Device 0, CC 8.0, Invocations " calls "\n" \
    "    Section: Speed\n"                                                   \
    "    ----------- ----------- ------- ------- -------\n"                  \
    "    Metric Name Metric Unit Minimum Maximum Average\n"                  \
    "    ----------- ----------- ------- ------- -------\n"                  \
    "    " row "\n"                                                          \
    "    ----------- ----------- ------- ------- -------\n\n"

static void launches_are_found_among_the_programs_output(void **state)
{
    const Table *table = load(*state, CASE("opening/ncu-log.txt"))->tables[SUBJECT_DISPATCHES];
    assert_column(table, "kernel",
                  "void axpy<float, (int)2>(float *, int)|void axpy<float, (int)2>(float *, int)|scan");
    assert_column(table, "duration_ns", "100000|1900000|500000");
    assert_column(table, "process", "9|9|12");
    assert_column(table, "gpu", "1|1|0");
    assert_column(table, "queue", "7|7|13");
    assert_column(table, "grid", "32768|327680|32");
    assert_column(table, "Elapsed Cycles", "150000|2850000|");
    assert_column(table, "Memory Throughput (GPU Speed Of Light Throughput)", "80|40|1");
    assert_column(table, "Memory Throughput (Memory Workload Analysis)", "500000000|2500000000|");
    assert_column(table, "Function Cache Configuration", "CachePreferNone||");
    assert_column(table, "Registers Per Thread (Launch Statistics)", "30||");
    assert_null(table_find(table, "step 2 residual"));
    assert_null(table_find(table, "ncu-other"));
    assert_string_equal(all_notices(*state), "");
    assert_column(load(*state, CASE("opening/ncu.txt"))->tables[SUBJECT_DISPATCHES], "duration_ns", "12500");
}

static void old_versions_have_no_headings_and_break_long_names(void **state)
{
    const Table *table = load_dispatches(
        *state, OLD_LAUNCH "    Section: GPU Speed Of Light\n" OLD_RULE
                           "    Duration                               msecond           10,55\n"
                           "    Elapsed Cycles                           cycle      13 181 137\n"
                           "    l1tex__t_requests_pipe_lsu_mem         request           1.024\n"
                           "    _global.sum\n" OLD_RULE "\n    Section: Launch Statistics\n" OLD_RULE
                           "    Block Size                                                 256\n"
                           "    Grid Size                                                4.096\n" OLD_RULE);
    assert_column(table, "kernel", "fill(int *)");
    assert_column(table, "duration_ns", "10550000");
    assert_column(table, "Elapsed Cycles", "13181137");
    assert_column(table, "l1tex__t_requests_pipe_lsu_mem_global.sum", "1024");
    assert_column(table, "grid", "1048576");
    assert_column(table, "Kernel Time", "2020-Oct-30 17:40:42");
    assert_string_equal(all_notices(*state), "");
}

static void the_raw_page_has_no_sections(void **state)
{
    const Table *table =
        load_dispatches(*state, OLD_LAUNCH OLD_RULE
                        "    device__attribute_display_name                 Model 9 SXM 4GB\n"
                        "    gpu__time_duration.sum                 usecond            2.50\n" OLD_RULE);
    assert_column(table, "duration_ns", "2500");
    assert_string_equal(((Fixture *)*state)->profiles.items[0]->machine.model, "Model 9 SXM 4GB");
}

static void rules_units_and_alignment_may_be_lacking(void **state)
{
    const Table *table = load_dispatches(
        *state,
        LAUNCH "Section: A\nMetric Name Metric Unit Metric Value\nDuration us 2.50\n"
               "Shared Memory Per Block Kbyte/block 1.02\nWaves Per SM 0.5\n\nstep 1\n"
               "Section: B\n----------- ------------\nMetric Name Metric Value\n----------- ------------\n"
               "Stack Size         1,024\n----------- ------------\n");
    assert_column(table, "duration_ns", "2500");
    assert_column(table, "Shared Memory Per Block", "1020");
    assert_column(table, "Waves Per SM", "0.5");
    assert_column(table, "Stack Size", "1024");
    assert_null(table_find(table, "step"));
    assert_string_equal(all_notices(*state), "");
}

static void a_value_that_was_cut_off_is_not_read(void **state)
{
    const Table *table = load_dispatches(
        *state, OLD_LAUNCH OLD_RULE "    dram__bytes.sum                           byte             512\n"
                                    "    gpu__time_duration.sum                 usecond          41");
    assert_true(table_find(table, "duration_ns")->absent);
    assert_string_equal(all_notices(*state), "4: row left out: it is cut short\n");
}

static void ranks_that_print_together_are_told_apart(void **state)
{
    const Table *table = load_dispatches(
        *state, " 9: " OLD_LAUNCH " 9: " OLD_RULE "10: " LAUNCH "10: " OLD_RULE
                " 9:     \033[1mDuration\033[0m   us   1.50\n"
                "10:     Duration   us   2.50\n"
                "[1,11]<stdout>:" LAUNCH "[1,11]<stdout>:" OLD_RULE " 9:     Elapsed Cycles   cycle   7\n"
                "[1,11]<stdout>:    Duration\u00A0\u00A0us\u00A0\u00A03.50\n");
    assert_column(table, "kernel", "fill(int *)|fill|fill");
    assert_column(table, "duration_ns", "1500|2500|3500");
    assert_column(table, "Elapsed Cycles", "7||");
}

static void a_summary_gives_the_kernel_list(void **state)
{
    const Table *table = piece_of(*state, "summary.txt",
                                  SUMMARY("4", "Duration             us    1.00    3.00    2.50")
                                      SUMMARY("1", "Duration             ms    1.00    1.00    1.00"))
                             ->tables[SUBJECT_SUMMARIES];
    assert_column(table, "calls", "4|1");
    assert_column(table, "total_ns", "10000|1000000");
    assert_column(table, "min_ns", "1000|1000000");
    assert_column(table, "max_ns", "3000|1000000");
    assert_contains(all_notices(*state), "6: only the durations of a summary are read");
    table = piece_of(*state, "summary.csv",
                     "Kernel Name,Grid Size,Invocations,Metric Name,Metric Unit,Minimum,Maximum,Average\n"
                     "k,1,2,Duration,ns,4,8,6\nk,1,2,Elapsed Cycles,cycle,4,8,6\nk,2,3,Duration,ns,7,7,7\n")
                ->tables[SUBJECT_SUMMARIES];
    assert_column(table, "total_ns", "12|21");
    assert_contains(
        load_error(*state, scratch_write(*state, "rates.txt",
                                         SUMMARY("4", "Hit Rate              %    1.00    3.00    2.50"))),
        "neither launches nor durations; leave out --print-summary");
}

static void a_summary_of_single_launches_has_all_their_metrics(void **state)
{
    assert_column(load_dispatches(*state, SUMMARY("1", "Hit Rate              %    2.50    2.50    2.50")),
                  "Hit Rate", "2.5");
    assert_string_equal(all_notices(*state), "");
}

static void what_only_mentions_ncu_does_not_open(void **state)
{
    static const char *const texts[] = {
        "We ran ncu, and it said\n" LAUNCH "Then the Duration was 5 us, in Section: GPU Speed Of Light.\n",
        "created buffer, Context 1, Stream 7\nINF   all is well\nWRN   or not\n",
        "// " LAUNCH "//     Section: Speed\n// " OLD_RULE "//     Duration   us   5\n",
        "#include <stdio.h>\n/*\n" SUMMARY("1", "Duration             us    1.00    1.00    1.00") "*/\n",
        "# Notes\n\n```\n" SUMMARY("1", "Duration             us    1.00    1.00    1.00") "```\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_contains(load_error(*state, scratch_write(*state, "other.txt", texts[i])), "other.txt");
    assert_contains(
        load_error(*state, scratch_write(*state, "part.txt",
                                         "    Section: Speed\n" OLD_RULE "    Duration  us  5\n")),
        "without the line that names the kernel");
}

static void a_log_without_results_says_why(void **state)
{
    static const char *const cases[][2] = {
        {"==WARNING== No kernels were profiled.\n",
         "job.out:2: it is a log of ncu, which profiled no kernels"},
        {"==ERROR== ERR_NVGPUCTRPERM - no permission\n==PROF== Disconnected\n", "not allowed to read"},
        {"==PROF== Report: /home/user/app.ncu-rep\n", "run ncu --import"},
        {"step 1\n", "job.out:1: it is a log of ncu without its results"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *log =
            replaced(*state, "==PROF== Connected to process 9 (app)\nREST", "REST", cases[i][0]);
        assert_contains(load_error(*state, scratch_write(*state, "job.out", log)), cases[i][1]);
    }
    assert_lacks(load_error(*state, scratch_write(*state, "notes.txt", "Skip the ==PROF== lines.\n")),
                 "a log of ncu");
}

static void the_text_has_the_columns_of_the_csv(void **state)
{
    Table *text = table_retain(
        load(*state, shared_data(*state, "traces/ncu/matmul-full.txt"))->tables[SUBJECT_DISPATCHES]);
    assert_string_equal(all_notices(*state), "");
    const Table *csv =
        load(*state, shared_data(*state, "traces/ncu/matmul-full.csv"))->tables[SUBJECT_DISPATCHES];
    assert_int_equal(text->columns.count, csv->columns.count);
    for (size_t i = 0; i < csv->columns.count; i++) {
        const char *name = csv->columns.items[i].name;
        assert_column(text, name, column_text(*state, csv, name));
    }
    table_release(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(launches_are_found_among_the_programs_output),
        FIXTURE_TEST(old_versions_have_no_headings_and_break_long_names),
        FIXTURE_TEST(the_raw_page_has_no_sections),
        FIXTURE_TEST(rules_units_and_alignment_may_be_lacking),
        FIXTURE_TEST(a_value_that_was_cut_off_is_not_read),
        FIXTURE_TEST(ranks_that_print_together_are_told_apart),
        FIXTURE_TEST(a_summary_gives_the_kernel_list),
        FIXTURE_TEST(a_summary_of_single_launches_has_all_their_metrics),
        FIXTURE_TEST(what_only_mentions_ncu_does_not_open),
        FIXTURE_TEST(a_log_without_results_says_why),
        FIXTURE_TEST(the_text_has_the_columns_of_the_csv),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
