#include "support/table_text.h"

static void text_gives_a_row_with_its_times(void **state)
{
    assert_string_equal(
        runs_of(*state, "100 steps done\n"
                        " Performance counter stats for './a 1':\n"
                        "\n"
                        "          1,250.50 msec task-clock   # 0.9 CPUs utilized\n"
                        "         4,000,000      cycles   # 3.2 GHz   (62.50%)\n"
                        "                          # 0.5 stalled cycles per insn\n"
                        "3 errors\n"
                        "     <not counted>      branches   (0.00%)\n"
                        "                 7      cycles\n"
                        "       0.5 seconds time elapsed\n"
                        "       0.25 seconds user\n"
                        "       0.125 seconds sys\n"),
        "run|command|runtime_s|user_s|sys_s|task-clock|cycles|branches|cycles@2|cycles@counted\n"
        "#1|./a 1|0.5|0.25|0.125|1250.5|4000000||7|62.5\n");
    assert_contains(runs_notices(*state), "runs.txt:7: the line is left out");
    assert_string_equal(runs_column(*state, "task-clock")->meaning, "In ms.");
    assert_int_equal(runs_column(*state, "cycles")->kind, KIND_COUNT);
    assert_int_equal(runs_column(*state, "cycles@counted")->kind, KIND_LEVEL);
}

static void text_is_read_in_every_locale(void **state)
{
    static const char *const counts[][2] = {
        {"1.234.567", "1.234,50"}, {"1\u202F234\u202F567", "1\u202F234,50"},
        {"1 234 567", "1 234,50"}, {"1'234'567", "1'234.50"},
        {"12,34,567", "1,234.50"}, {"123,4567", "1234.500000"},
        {"1234567", "1234,50"}};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const char *text = strings_printf(((Fixture *)*state)->engine->strings,
                                          " Performance counter stats for './a 1':\n"
                                          "%20s      cs  ( +-  1,25%% )  (50,00%%)\n"
                                          "%20s msec cpu-clock\n"
                                          " 1,125 +- 0,002 seconds time elapsed  ( +-  0,18%% )\n",
                                          counts[i][0], counts[i][1]);
        assert_string_equal(runs_of(*state, text), "run|command|runtime_s|cs|cpu-clock|cs@counted|cs@stddev\n"
                                                   "#1|./a 1|1.125|1234567|1234.5|50|1.25\n");
    }
}

static void a_spreadsheet_may_have_saved_it(void **state)
{
    assert_string_equal(
        runs_of(*state, "2.5,msec,task-clock,2500000,100,0.9,CPUs utilized\n"
                        "1.88E+02,, cycles ,1000.0,62.5,,\n"
                        "<not counted>,,branches,0,0,,\n"
                        "7.0,,cpu/event=1,umask=2/,1000,100\n"),
        "run|task-clock|cycles|branches|cpu/event=1,umask=2/|cycles@counted\n#1|2.5|188||7|62.5\n");
    assert_string_equal(runs_notices(*state), "");
    assert_string_equal(runs_of(*state, "S0,8.0,2.800621046E+09,,branches,1000,100,2.45,M/sec\n"),
                        runs_of(*state, "S0,8,2800621046,,branches,1000,100.00,,\n"));
    assert_string_equal(runs_of(*state, "2.800621046E+09,,branches,1000,100,2.45,M/sec\n"),
                        "run|branches\n#1|2800621046\n");
    assert_string_equal(runs_of(*state, "7,,branches,1000,100.00,,\n5,,done,10,100,,\n"),
                        "run|branches\n#1|7\n");
    assert_string_equal(
        runs_of(*state, "0.50012345;400;;cycles;1000;100\n1.000123456;500;;cycles;1000;100\n"),
        runs_of(*state, "0.500123450;400;;cycles;1000;100.00\n1.000123456;500;;cycles;1000;100.00\n"));
}

/* Decimal commas that were taken for separators, a cut share, an index column, and lines that ran together.
 */
static void a_spreadsheets_line_must_be_beyond_doubt(void **state)
{
    static const char *const lines[] = {"1,40,msec,task-clock,1400000,100,0,,\n",
                                        "9,,branches,1000,83,5,,\n",
                                        "9,,branches,1000,8",
                                        "9,,branches,1000,100,0,2,45,M/sec\n",
                                        "1,900,,branches,1000,100.00,,\n",
                                        "9,,branches,1000,7,,misses,1000,100,,\n"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const char *text =
            strings_printf(((Fixture *)*state)->engine->strings, "400,,cycles,1000,100,,\n%s", lines[i]);
        assert_string_equal(runs_of(*state, text), "run|cycles\n#1|400\n");
        assert_contains(runs_notices(*state), "runs.txt:2: the line is left out");
    }
}

static void any_separator_will_do(void **state)
{
    static const char *const separators[] = {",", ";", "\t", " ", ":", "|", "::"};
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        Text text = {0};
        for (const char *at = "2.50~msec~task-clock~1.50%~250~100.00~0.9~CPUs utilized\n"
                              "9~~cpu/event=1,umask=2/~0.00%~250~40.00~~\n"
                              "<not supported>~~cycles:u~0.00%~0~100.00~~\n";
             *at; at++)
            text_append(&text, *at == '~' ? span_of(separators[i]) : (Span){at, 1});
        assert_string_equal(runs_of(*state, text_string(&text)),
                            "run|task-clock|cpu/event=1,umask=2/|cycles:u|task-clock@stddev|cpu/"
                            "event=1,umask=2/@counted|cpu/event=1,umask=2/@stddev\n"
                            "#1|2.5|9||1.5|40|0\n");
        text_done(&text);
    }
}

static void a_decimal_comma_may_be_the_separator_too(void **state)
{
    assert_string_equal(runs_of(*state, "S0,4,12,25,msec,task-clock,0,50%,1225,100,00,1,CPUs utilized\n"
                                        "S0,4,7,,cs,1,00%,1225,99,50,3,K/sec\n"),
                        "run|socket|task-clock|cs|task-clock@stddev|cs@counted|cs@stddev\n"
                        "S0|S0|12.25|7|0.5|99.5|1\n");
    assert_string_equal(runs_notices(*state), "");
}

static void the_three_forms_agree_on_intervals_and_cpus(void **state)
{
    static const char *const forms[] = {
        "#           time CPU       counts unit events\n"
        "     0.500000000 CPU0                  5      cs\n"
        "     0.500000000 CPU1                  6      cs\n"
        "working...     0.750000000 CPU0                  7      cs  (80.00%)\n"
        "     0.750000000 CPU1      <not counted>      cs\n",
        "     0.500000000,CPU0,5,,cs,9,100.00,,\n"
        "     0.500000000,CPU1,6,,cs,9,100.00,,\n"
        "step,1\n"
        "     0.500000000,CPU1,,,,,,0.5,stalled cycles per insn\n"
        "working...     0.750000000,CPU0,7,,cs,9,80.00,,\n"
        "     0.750000000,CPU1,<not counted>,,cs,0,0.00,,\n"
        "         summary,CPU0,12,,cs,9,90.00,,\n",
        "{\"interval\" : 0.500000000, \"cpu\" : \"0\", \"counter-value\" : \"5.000000\", \"event\" : \"cs\", "
        "\"pcnt-running\" : 100.00, }\n"
        "{\"interval\" : 0.500000000, \"cpu\" : \"1\", \"counter-value\" : \"6,000000\", \"event\" : \"cs\", "
        "\"pcnt-running\" : 100,00, }\n"
        "{\"log\" : 1}\n"
        "{\"interval\" : 0.750000000, \"cpu\" : \"0\", \"counter-value\" : \"7.000000\", \"event\" : \"cs\", "
        "\"pcnt-running\" : 80.00, }\n"
        "{\"interval\" : 0.750000000, \"cpu\" : \"1\", \"counter-value\" : \"<not counted>\", \"event\" : "
        "\"cs\", \"pcnt-running\" : 0.00, }\n"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_string_equal(runs_of(*state, forms[i]), "run|time_s|cpu|runtime_s|cs|cs@counted\n"
                                                       "0.5 s CPU0|0.5|0|0.5|5|100\n"
                                                       "0.5 s CPU1|0.5|1|0.5|6|100\n"
                                                       "0.75 s CPU0|0.75|0|0.25|7|80\n"
                                                       "0.75 s CPU1|0.75|1|0.25||\n");
        assert_string_equal(runs_notices(*state), "");
        assert_int_equal(runs_column(*state, "runtime_s")->scope, SCOPE_SHARED);
        const char *intervals =
            table_text(*state, ((Fixture *)*state)->profiles.items[0]->tables[SUBJECT_ACTIVITIES]);
        assert_contains(intervals, "kernel|activity|lane|start_ns|end_ns|duration_ns|");
        assert_contains(
            intervals,
            "\ninterval|interval|CPU0|500000000|750000000|250000000|0.75 s CPU0|0.75|0|0.25|7|80\n");
    }
}

static void places_get_their_own_columns(void **state)
{
    assert_string_equal(runs_of(*state, "S0-D0-C1,2,5,,cs,9,100.00,,\n"), "run|core|cs\n"
                                                                          "S0-D0-C1|S0-D0-C1|5\n");
    assert_string_equal(runs_of(*state, "N1,2,5,,cs,9,100.00,,\n"), "run|node|cs\n"
                                                                    "N1|N1|5\n");
    assert_string_equal(runs_of(*state, "a,b-71,5,,cs,9,100.00,,\n"), "run|thread|cs\n"
                                                                      "a,b-71|a,b-71|5\n");
    assert_string_equal(runs_of(*state, "5,,cs,/web,9,100.00,,\n"
                                        "6,,cs,/db,9,100.00,,\n"),
                        "run|cgroup|cs\n"
                        "/web|/web|5\n"
                        "/db|/db|6\n");
    assert_string_equal(runs_of(*state, " Performance counter stats for './a 1':\n"
                                        "S0-D1      128            100 200      cs\n"
                                        "       0.5 seconds time elapsed\n"),
                        "run|command|die|runtime_s|cs\n"
                        "S0-D1|./a 1|S0-D1|0.5|100200\n");
    assert_string_equal(runs_of(*state, " Performance counter stats for './a 1':\n"
                                        "  Web Content-71                  5      cs\n"
                                        "       0.5 seconds time elapsed\n"),
                        "run|command|thread|runtime_s|cs\n"
                        "Web Content-71|./a 1|Web Content-71|0.5|5\n");
}

static void appended_measurements_are_rows_of_their_own(void **state)
{
    assert_string_equal(runs_of(*state, " Performance counter stats for './a 1':\n"
                                        "                 1      cs\n"
                                        "       0.5 seconds time elapsed\n"
                                        " Performance counter stats for './b' (3 runs):\n"
                                        "                 2      faults\n"
                                        "       0.5 seconds time elapsed\n"),
                        "run|measurement|command|runtime_s|cs|faults\n"
                        "#1|1|./a 1|0.5|1|\n"
                        "#2|2|./b|0.5||2\n");
    assert_string_equal(runs_of(*state, "<not counted>,,cs,0,0.00,,\n"
                                        "2,,faults,9,100.00,,\n"
                                        "3,,cs,9,100.00,,\n"),
                        "run|measurement|cs|faults\n"
                        "#1|1||2\n"
                        "#2|2|3|\n");
    assert_string_equal(runs_of(*state, "# started on Monday\n"
                                        "1,,cs,9,100.00,,\n"
                                        "2,,cs,9,100.00,,\n"
                                        "# started on Monday\n"
                                        "3,,faults,9,100.00,,\n"),
                        "run|measurement|cs|cs@2|faults\n"
                        "#1|1|1|2|\n"
                        "#2|2|||3\n");
    assert_string_equal(runs_of(*state, " 2.000000000,1,,cs,9,100.00,,\n"
                                        " 1.000000000,2,,cs,9,100.00,,\n"),
                        "run|measurement|time_s|runtime_s|cs\n"
                        "#1 2 s|1|2|2|1\n"
                        "#2 1 s|2|1|1|2\n");
}

static void a_summary_is_not_added_to_its_intervals(void **state)
{
    assert_string_equal(runs_of(*state, "     1.000000000                  5      cs\n"
                                        " Performance counter stats for './a 1':\n"
                                        "                 5      cs\n"
                                        "       0.5 seconds time elapsed\n"),
                        "run|time_s|runtime_s|cs\n"
                        "1 s|1|1|5\n");
    assert_string_equal(runs_notices(*state), "");
    assert_int_equal(runs_column(*state, "runtime_s")->kind, KIND_COUNT);
    runs_of(*state, "1.000000000,5,,cs,9,100.00,,\n2.000000000,6,,cs,9,100.00,,\n12,,cs,9,100.00,,\n");
    assert_contains(runs_notices(*state), "runs.txt:3: the counts after the intervals");
}

static void a_late_first_interval_has_no_length(void **state)
{
    assert_string_equal(runs_of(*state, " 7.000000000,1,,cs,9,100.00,,\n"
                                        " 8.000000000,1,,cs,9,100.00,,\n"
                                        " 9.000000000,1,,cs,9,100.00,,\n"),
                        "run|time_s|runtime_s|cs\n"
                        "7 s|7||1\n"
                        "8 s|8|1|1\n"
                        "9 s|9|1|1\n");
}

static void damage_leaves_a_notice(void **state)
{
    assert_string_equal(runs_of(*state, "-5,,cs,9,100.00,,\n"
                                        "1x,,cs,9,100.00,,\n"
                                        "hello7,,faults,9,100.00,,\n"
                                        "3,,other,n/a,100.00,,\n"),
                        "run|cs\n"
                        "#1|-5\n");
    assert_contains(runs_notices(*state), "runs.txt:1: cs is negative");
    assert_contains(runs_notices(*state), "runs.txt:2: the line is left out");
    assert_int_equal(((Fixture *)*state)->profiles.items[0]->rows_left_out, 3);
    assert_string_equal(runs_of(*state, " Performance counter stats for './a 1':\n"
                                        "                 1      cs\n"
                                        "                 2      cycl"),
                        "run|command|cs|cycl\n"
                        "#1|./a 1|1|2\n");
    assert_contains(runs_notices(*state), "runs.txt:1: these counts end without the elapsed time");
    assert_contains(load_error(*state, scratch_write(*state, "runs.txt",
                                                     "\n"
                                                     " Performance counter stats for './a 1':\n")),
                    "runs.txt:2: output of perf stat without counts");
}

static void a_share_may_follow_the_last_line_of_metrics(void **state)
{
    const Table *runs = load(*state, CASE("values/perf-second-line.txt"))->tables[SUBJECT_RUNS];
    assert_string_equal(cell_text(*state, runs, "instructions@counted", 0), "25");
    assert_string_equal(cell_text(*state, runs, "instructions@stddev", 0), "9");
    assert_string_equal(cell_text(*state, runs, "cycles@counted", 0), "50");
    assert_string_equal(
        runs_of(
            *state,
            "#           time socket cpus             counts unit events\n"
            "     1.000000000 S0        8                600      a  #  1.5 x per insn\n"
            "     1.000000000 S0        8                            #  0.1 y per insn\n"
            "     1.000000000 S0        8                            #\u00A00.2 z per insn  (\u00A025.00%)\n"
            "     1.000000000 S1        8                700      a  #  1.5 x per insn\n"),
        "run|time_s|socket|runtime_s|a|a@counted\n1 s S0|1|S0|1|600|25\n1 s S1|1|S1|1|700|100\n");
    assert_string_equal(runs_notices(*state), "");
}

static void a_groups_share_is_not_that_of_the_count_above(void **state)
{
    assert_string_equal(runs_of(*state, " Performance counter stats for './a':\n"
                                        "               600      a        #  1.5 x per insn\n"
                                        "                        TopdownL1   #  35.9 %  tma_backend_bound\n"
                                        "                                 #  20.0 %  tma_retiring  (25.00%)\n"
                                        "       2 seconds time elapsed\n"),
                        "run|command|runtime_s|a|tma_backend_bound|tma_retiring\n#1|./a|2|600|35.9|20\n");
}

static void an_unmerged_event_has_a_column_for_each_pmu(void **state)
{
    assert_string_equal(
        table_text(*state, load(*state, CASE("values/perf-no-merge.txt"))->tables[SUBJECT_RUNS]),
        "run|command|runtime_s|unc_m_cas_count.rd [uncore_imc_0]|unc_m_cas_count.rd [uncore_imc_1]|cycles\n"
        "#1|./app|2|1000|3000|4000000\n");
    assert_string_equal(runs_of(*state, " Performance counter stats for 'system wide':\n"
                                        "              1.50 MiB  reads [imc_0]      jobs\n"
                                        "       2 seconds time elapsed\n"),
                        "run|command|cgroup|runtime_s|reads [imc_0]\njobs|system wide|jobs|2|1.5\n");
    assert_string_equal(runs_of(*state, "5  reads [imc_0] 1000 100.00  \n"), "run|reads [imc_0]\n#1|5\n");
    assert_string_equal(runs_of(*state, "5,,reads [imc_0],1000,100.00,,\n"), "run|reads [imc_0]\n#1|5\n");
}

static void the_interval_after_a_lost_one_has_no_length(void **state)
{
    const Table *runs = load(*state, CASE("values/perf-lost-interval.csv"))->tables[SUBJECT_RUNS];
    assert_string_equal(cell_text(*state, runs, "runtime_s", 1), "1");
    assert_string_equal(cell_text(*state, runs, "runtime_s", 2), "");
    assert_string_equal(cell_text(*state, runs, "runtime_s", 3), "1");
    assert_contains(runs_notices(*state), "perf-lost-interval.csv:5: intervals are absent");
    assert_string_equal(runs_of(*state, "2.000000000,5,,a,1,100.00,,\n3.000000000,5,,a,1,100.00,,\n"
                                        "4.000000000,5,,a,1,100.00,,\n"),
                        "run|time_s|runtime_s|a\n2 s|2||5\n3 s|3|1|5\n4 s|4|1|5\n");
}

static void a_late_or_short_interval_keeps_its_length(void **state)
{
    assert_string_equal(runs_of(*state, "1.000000000,5,,a,1,100.00,,\n2.000000000,5,,a,1,100.00,,\n"
                                        "4.500000000,5,,a,1,100.00,,\n4.750000000,5,,a,1,100.00,,\n"
                                        "5.750000000,5,,a,1,100.00,,\n"),
                        "run|time_s|runtime_s|a\n1 s|1|1|5\n2 s|2|1|5\n4.5 s|4.5|2.5|5\n4.75 s|4.75|0.25|5\n"
                        "5.75 s|5.75|1|5\n");
    assert_string_equal(runs_notices(*state), "");
}

static void real_files_have_their_known_values(void **state)
{
    const Table *runs = load(*state, shared_data(*state, "cpu/perf/german-hybrid.txt"))->tables[SUBJECT_RUNS];
    assert_string_equal(cell_text(*state, runs, "cpu_core/cycles/", 0), "4963414681");
    assert_string_equal(cell_text(*state, runs, "task-clock", 0), "1101.01");
    assert_string_equal(cell_text(*state, runs, "cpu_core/cycles/@counted", 0), "78.79");
    runs = load(*state, shared_data(*state, "cpu/perf/life_v4_2.txt"))->tables[SUBJECT_RUNS];
    assert_string_equal(cell_text(*state, runs, "L1-dcache-store-misses", 0), "");
    runs = load(*state, shared_data(*state, "cpu/perf/interval.txt"))->tables[SUBJECT_RUNS];
    assert_int_equal(runs->row_count, 62);
    assert_int_equal(integer_total(*state, runs, "ls_mab_alloc.all_allocations"), 2271633913);
    assert_string_equal(runs_notices(*state), "");
}

static void a_last_count_needs_no_line_end(void **state)
{
    assert_string_equal(runs_of(*state, "400,,cycles,1000,100,,\n9,,branches,1000,100"),
                        "run|cycles|branches\n#1|400|9\n");
    assert_string_equal(runs_of(*state, "     1.000000000                400      cycles\n"
                                        "     1.000000000                  9      branches"),
                        "run|time_s|runtime_s|cycles|branches\n1 s|1|1|400|9\n");
    assert_string_equal(runs_notices(*state), "");
    runs_of(*state,
            "     1.000000000                400      cycles\n     1.000000000                  9      bra");
    assert_contains(runs_notices(*state), "runs.txt:2: the file ends without a line end");
}

static void a_count_whose_share_was_cut_is_left_out(void **state)
{
    assert_string_equal(runs_of(*state, "500,,cycles,1000,100.00\n700,,branches,1000,10"),
                        "run|cycles\n#1|500\n");
    assert_contains(runs_notices(*state), "runs.txt:2: the line is left out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(text_gives_a_row_with_its_times),
        FIXTURE_TEST(text_is_read_in_every_locale),
        FIXTURE_TEST(a_spreadsheet_may_have_saved_it),
        FIXTURE_TEST(a_spreadsheets_line_must_be_beyond_doubt),
        FIXTURE_TEST(any_separator_will_do),
        FIXTURE_TEST(a_decimal_comma_may_be_the_separator_too),
        FIXTURE_TEST(the_three_forms_agree_on_intervals_and_cpus),
        FIXTURE_TEST(places_get_their_own_columns),
        FIXTURE_TEST(appended_measurements_are_rows_of_their_own),
        FIXTURE_TEST(a_summary_is_not_added_to_its_intervals),
        FIXTURE_TEST(a_late_first_interval_has_no_length),
        FIXTURE_TEST(damage_leaves_a_notice),
        FIXTURE_TEST(a_share_may_follow_the_last_line_of_metrics),
        FIXTURE_TEST(a_groups_share_is_not_that_of_the_count_above),
        FIXTURE_TEST(an_unmerged_event_has_a_column_for_each_pmu),
        FIXTURE_TEST(the_interval_after_a_lost_one_has_no_length),
        FIXTURE_TEST(a_late_or_short_interval_keeps_its_length),
        FIXTURE_TEST(real_files_have_their_known_values),
        FIXTURE_TEST(a_last_count_needs_no_line_end),
        FIXTURE_TEST(a_count_whose_share_was_cut_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
