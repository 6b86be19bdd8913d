/* The rarer modes of perf stat, and its metrics. */
#include "support/table_text.h"

#define BLOCK(lines) \
    " Performance counter stats for './a':\n\n" lines "\n       2.000000000 seconds time elapsed\n"

static void check(Fixture *fixture, const char *content, const char *runs)
{
    assert_string_equal(runs_of(fixture, content), runs);
    assert_string_equal(runs_notices(fixture), "");
}

static void check_case(Fixture *fixture, const char *path, const char *runs)
{
    check(fixture, file_content(fixture, path), runs);
}

static void an_event_by_core_has_no_number_of_cpus(void **state)
{
    check_case(*state, CASE("opening/perf-percore.csv"),
               "run|core|cpu/event=0x3c,percore=1/\nS0-D0-C0|S0-D0-C0|1000\nS0-D0-C1|S0-D0-C1|2000\n");
    check_case(*state, CASE("opening/perf-percore.txt"),
               "run|command|core|runtime_s|cpu/event=0x3c,percore=1/\n"
               "S0-D0-C0|./app|S0-D0-C0|2|1000\nS0-D0-C1|./app|S0-D0-C1|2|2000\n");
}

static void sensors_are_levels(void **state)
{
    check_case(*state, CASE("opening/perf-hwmon.csv"),
               "run|time_s|runtime_s|temp1|power1\n1.0001 s|1.0001|1.0001|45|100\n2.0001 "
               "s|2.0001|1|45|100\n3.0001 s|3.0001|1|45|100\n");
    assert_int_equal(runs_column(*state, "temp1")->kind, KIND_LEVEL);
}

static void the_times_of_single_repeats_are_no_counts(void **state)
{
    check_case(*state, CASE("opening/perf-table.txt"),
               "run|command|runtime_s|cycles|cycles@stddev\n#1|./app|2|4000000|1\n");
}

static void a_null_run_has_only_its_time(void **state)
{
    check(*state, BLOCK(""), "run|command|runtime_s\n#1|./a|2\n");
}

static void an_echoed_command_is_no_damaged_count(void **state)
{
    check(*state, "1,,cs,9,100.00,,\n$ perf stat -e faults,cs,cycles -x, ./a\n2,,cs,9,100.00,,\n",
          "run|measurement|cs\n#1|1|1\n#2|2|2\n");
}

static void the_three_forms_agree_on_a_group_of_metrics(void **state)
{
    static const char *const forms[] = {
        "     1.000000000 CPU3                  600      a    #  2.5 GHz\n"
        "     1.000000000 CPU3                   TopdownL1 (cpu_atom)   #  20.0 %  tma_retiring\n"
        "     1.000000000 CPU3                                          #  30.5 %  tma_backend_bound  "
        "(50.00%)\n",
        "     1.000000000,CPU3,600,,a,9,100.00,2.5,GHz\n"
        "     1.000000000,CPU3,,9,50.00,,,,TopdownL1 (cpu_atom)\n"
        "     1.000000000,CPU3,,,,,,20.0,%  tma_retiring\n"
        "     1.000000000,CPU3,,,,,,30.5,%  tma_backend_bound\n",
        "{\"interval\" : 1.000000000, \"cpu\" : \"3\", \"counter-value\" : \"600\", \"event\" : \"a\", "
        "\"pcnt-running\" : 100.00, \"metric-value\" : 2.5, \"metric-unit\" : \"GHz\"}\n"
        "{\"interval\" : 1.000000000, \"cpu\" : \"3\", \"event-runtime\" : 9, \"pcnt-running\" : 50.00, "
        "\"metricgroup\" : \"TopdownL1 (cpu_atom)\"}\n"
        "{\"interval\" : 1.000000000, \"cpu\" : \"3\", \"metric-value\" : \"20.000000\", \"metric-unit\" : "
        "\"%  tma_retiring\"}\n"
        "{\"interval\" : 1.000000000, \"cpu\" : \"3\", \"metric-value\" : \"30.500000\", \"metric-unit\" : "
        "\"%  tma_backend_bound\"}\n"};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        check(*state, forms[i],
              "run|time_s|cpu|runtime_s|a|tma_retiring [cpu_atom]|tma_backend_bound [cpu_atom]\n1 s "
              "CPU3|1|3|1|600|20|30.5\n");
    assert_int_equal(runs_column(*state, "tma_retiring [cpu_atom]")->unit, UNIT_PERCENT);
    check_case(*state, CASE("opening/perf-topdown-interval.txt"),
               "run|time_s|runtime_s|cycles|tma_backend_bound|tma_retiring\n"
               "1.0001 s|1.0001|1.0001|4000000|20|30\n2.0001 s|2.0001|1|4000000|20|30\n");
}

static void a_metric_does_not_hide_the_catalogs(void **state)
{
    check(*state, BLOCK("               600      inst_retired.any   #      1.3 IPC\n"),
          "run|command|runtime_s|inst_retired.any|IPC_in_file\n#1|./a|2|600|1.3\n");
}

static void a_metric_that_perf_cut_at_its_comma_is_not_read(void **state)
{
    check(*state, "600;;a;9;100,00;0;%  tma_retiring\n", "run|a\n#1|600\n");
}

static void the_forms_of_metric_only_agree(void **state)
{
    static const char *const forms[] = {
        "#           time core         cpus                  GHz       insn per cycle branch-misses of all "
        "branches %  tma_bad_speculation %  tma_frontend_bound \n"
        "     1.000000000 S0-D0-C1           2                3.250                 1.50                     "
        "     2.25%                    4.5                   nan \n",
        " time,core,cpus,GHz;insn per cycle;branch-misses of all branches;%  tma_bad_speculation;%  "
        "tma_frontend_bound;\n"
        "     1.000000000;S0-D0-C1;2;3.250;1.50;2.25;4.5;;\n",
        "{\"unit\" : \"CPUs utilized\", \"unit\" : \"GHz\", \"unit\" : \"insn per cycle\", \"unit\" : "
        "\"branch-misses of all branches\", \"unit\" : \"%  tma_bad_speculation\"}\n"
        "{\"interval\" : 1.000000000}\"core\" : \"S0-D0-C1\", \"aggregate-number\" : 2, {\"metric-value\" : "
        "\"3.250\"}{\"metric-value\" : \"\"}"
        "{\"metric-value\" : \"1.50\"}{\"metric-value\" : \"2.25\"}{\"metric-value\" : \"4.5\"}\n",
        "{\"interval\" : 1.000000000, \"core\" : \"S0-D0-C1\", \"counters\" : 2, \"GHz\" : \"3.250\", \"insn "
        "per cycle\" : \"1.50\", "
        "\"branch-misses of all branches\" : \"2.25\", \"%  tma_bad_speculation\" : \"4.5\", \"%  "
        "tma_frontend_bound\" : \"none\"}\n"};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        check(
            *state, forms[i],
            "run|time_s|core|runtime_s|GHz|insn per cycle|branch-misses of all branches|tma_bad_speculation\n"
            "1 s S0-D0-C1|1|S0-D0-C1|1|3.25|1.5|2.25|4.5\n");
}

static void topdown_and_iostat_are_tables_of_metrics(void **state)
{
    check(*state,
          BLOCK("                                    retiring      bad speculation       frontend bound \n"
                "S0-C0           2                  25,5%                 4,5%                30,0% \n"),
          "run|command|core|runtime_s|retiring|bad speculation|frontend "
          "bound\nS0-C0|./a|S0-C0|2|25.5|4.5|30\n");
    check(*state,
          BLOCK("   port             Inbound Read(MB)    Inbound Write(MB) \n"
                "0000:00                    1                    0 \n0000:3a               352552            "
                "       43 \n"),
          "run|command|port|runtime_s|Inbound Read(MB)|Inbound "
          "Write(MB)\n0000:00|./a|0000:00|2|1|0\n0000:3a|./a|0000:3a|2|352552|43\n");
    assert_int_equal(runs_column(*state, "Inbound Read(MB)")->kind, KIND_COUNT);
    check(*state, "GHz,insn per cycle,\n3.0,1.5,\nGHz,insn per cycle,\n2.0,0.5,\n",
          "run|measurement|GHz|insn per cycle\n#1|1|3|1.5\n#2|2|2|0.5\n");
}

static void values_that_cannot_be_placed_are_left_out(void **state)
{
    assert_string_equal(
        runs_of(
            *state,
            BLOCK(
                "                 GHz       insn per cycle \n                                     1.50 \n")),
        "run|command|runtime_s\n#1|./a|2\n");
    assert_contains(runs_notices(*state), "runs.txt:4: the line is left out: its values are not as many");
    assert_string_equal(runs_of(*state, BLOCK("") "GHz;insn per cycle;\n3;0;\n"),
                        "run|command|runtime_s\n#1|./a|2\n");
    assert_contains(runs_notices(*state), "runs.txt:6: the line is left out: perf cut");
}

static void other_tables_are_not_perfs_metrics(void **state)
{
    assert_string_equal(runs_of(*state, "threads,insn per cycle\n4,1.5\n"),
                        "run|threads|insn per cycle\n#1|4|1.5\n");
    assert_contains(runs_of(*state, "GHz,cost,\n3.0,1.5,\n"), "run|GHz|cost");
    assert_false(runs_column(*state, "GHz")->is_supplement);
    load_error(*state, scratch_write(*state, "log.txt", "{\"loss\" : \"0.5\"}\n{\"loss\" : \"0.4\"}\n"));
}

static void colours_are_no_part_of_a_line(void **state)
{
    check(*state,
          BLOCK(" %  tma_backend_bound      %  tma_retiring\n          \033[31m    30.5\033[m      "
                "\033[1;32m  20.0\033[m\n"),
          "run|command|runtime_s|tma_backend_bound|tma_retiring\n#1|./a|2|30.5|20\n");
}

static void an_older_header_of_intervals_takes_two_lines(void **state)
{
    check(*state,
          "#           time core         cpus\n            retiring      bad speculation\n     1.000000000 "
          "S0-C0           2     25.5%     4.5%\n",
          "run|time_s|core|runtime_s|retiring|bad speculation\n1 s S0-C0|1|S0-C0|1|25.5|4.5\n");
}

static void counts_of_x_below_a_programs_words_are_no_table(void **state)
{
    check(*state, "n,ms\n1,5\n2,7\nall done\n4,,cs,9,100.00,,\n", "run|cs\n#1|4\n");
}

static void cpu_time_is_in_msec_whatever_the_version(void **state)
{
    static const char *const forms[] = {
        "2.50,msec,task-clock,2500000,100.00,,\n",
        "2500000,,task-clock,2500000,100.00,,\n",
        "2500000,ns,task-clock,2500000,100.00,,\n",
        "2.500000,,task-clock,2500000,100.00,,\n",
        " Performance counter stats for 'a':\n\n         2,500,000      task-clock   # 0.9 CPUs utilized\n",
        ("{\"counter-value\" : \"2500000.000000\", \"unit\" : \"\", \"event\" : \"task-clock\", "
         "\"event-runtime\" : 2500000, \"pcnt-running\" : 100.00}\n")};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const Table *runs = load(*state, scratch_write(*state, "counts", forms[i]))->tables[SUBJECT_RUNS];
        assert_string_equal(cell_text(*state, runs, "task-clock", 0), "2.5");
        assert_string_equal(table_find(runs, "task-clock")->meaning, "In ms.");
    }
    const char *path = scratch_write(
        *state, "old", "2.500000,,cpu-clock,2500000,100.00,,\n3.000000,,cpu-clock,3000000,100.00,,\n");
    assert_string_equal(cell_text(*state, load(*state, path)->tables[SUBJECT_RUNS], "cpu-clock", 1), "3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(an_event_by_core_has_no_number_of_cpus),
        FIXTURE_TEST(sensors_are_levels),
        FIXTURE_TEST(the_times_of_single_repeats_are_no_counts),
        FIXTURE_TEST(a_null_run_has_only_its_time),
        FIXTURE_TEST(an_echoed_command_is_no_damaged_count),
        FIXTURE_TEST(the_three_forms_agree_on_a_group_of_metrics),
        FIXTURE_TEST(a_metric_does_not_hide_the_catalogs),
        FIXTURE_TEST(a_metric_that_perf_cut_at_its_comma_is_not_read),
        FIXTURE_TEST(the_forms_of_metric_only_agree),
        FIXTURE_TEST(topdown_and_iostat_are_tables_of_metrics),
        FIXTURE_TEST(values_that_cannot_be_placed_are_left_out),
        FIXTURE_TEST(other_tables_are_not_perfs_metrics),
        FIXTURE_TEST(colours_are_no_part_of_a_line),
        FIXTURE_TEST(an_older_header_of_intervals_takes_two_lines),
        FIXTURE_TEST(counts_of_x_below_a_programs_words_are_no_table),
        FIXTURE_TEST(cpu_time_is_in_msec_whatever_the_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
