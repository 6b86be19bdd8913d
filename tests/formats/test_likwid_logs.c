/* likwid's text, its timelines and likwid-mpirun, as they lie in the logs of jobs. */
#include "support/table_text.h"

#define RULE "+------+------+\n"
#define BOX(header, lines) RULE header "\n" RULE lines RULE "\n"
#define EVENTS(count) BOX("| Event | Counter | HWThread 0 |", "| A | PMC0 | " count " |\n")

static const char *runs_of_case(Fixture *fixture, const char *path)
{
    const char *runs = table_text(fixture, load(fixture, path)->tables[SUBJECT_RUNS]);
    assert_string_equal(runs_notices(fixture), "");
    return runs;
}

static void text_and_csv_give_the_same_rows(void **state)
{
    static const char *const forms[] = {
        "CPU name:\tSome CPU\nstep 1\nRegion a, b, Group 1: MEM\n" BOX(
            "| Region Info | Core 0 | Core 2 |",
            "| RDTSC Runtime [s] | 0.5 | 0.25 |\n| call count | 1 | 4 |\n")
            BOX("| Event | Counter | Core 0 | Core 2 |", "| A | PMC0 | 100 | 1.5e+03 |\nstep 2\n")
                BOX("| Event | Counter | Sum | Min |", "| A STAT | PMC0 | 1600 | 100 |\n")
                    BOX("| Metric | Core 0 | Core 2 |", "| CPI | 1.234 | - |\n")
                        BOX("| Metric | Sum | Min |", "| CPI STAT | 1.234 | 1.234 |\n"),
        "CPU name:,Some CPU,\nTABLE,Region a, b,Group 1 Raw,MEM,1\nRegion Info,Core 0,Core 2\n"
        "RDTSC Runtime [s],0.5,0.25\ncall count,1,4\nEvent,Counter,Core 0,Core 2\nA,PMC0,100,1.5e+03\n"
        "TABLE,Region a, b,Group 1 Metric,MEM,1\nMetric,Core 0,Core 2\nCPI,1.234,-\n"};
    static const char *const regions[] = {"a, b", "a,b"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *region = regions[i];
        assert_string_equal(
            runs_of(*state, forms[i]),
            strings_printf(((Fixture *)*state)->engine->strings,
                           "run|region|group|thread|call count|runtime_s|A|CPI\n"
                           "%s #1 t0|%s|MEM|0|1|0.5|100|1.234\n%s #1 t2|%s|MEM|2|4|0.25|1500|\n",
                           region, region, region, region));
        assert_string_equal(runs_notices(*state), "");
        assert_string_equal(((Fixture *)*state)->profiles.items[0]->description, "Some CPU");
    }
    assert_string_equal(
        runs_of_case(*state, CASE("opening/likwid.txt")),
        "run|region|group|thread|call count|runtime_s|INSTR_RETIRED_ANY|CPU_CLK_UNHALTED_CORE\n"
        "loop #1 t0|loop|CLOCK|0|1|1|3000000000|2000000000\n");
}

static void a_repeated_group_starts_another_measurement(void **state)
{
    assert_string_equal(runs_of(*state, "Group 1: L2\n" EVENTS("1") "Group 2: L3\n" EVENTS("2")),
                        "run|group|thread|A\nL2 #1 t0|L2|0|1\nL3 #2 t0|L3|0|2\n");
    assert_string_equal(
        runs_of(*state, "Region: mine\nGroup 1: L2\n" EVENTS("1") "Group 1: L3\n" EVENTS("2") EVENTS("3")
                            EVENTS("4")),
        "run|group|thread|measurement|A\nL2 #1 t0|L2|0|1|1\nL3 #2 t0|L3|0|2|2\n#3 t0||0|2|3\n#4 t0||0|3|4\n");
}

static void likwid_3_has_no_counters_and_its_own_titles(void **state)
{
    assert_string_equal(runs_of(*state, "Measuring group L2\nhello\nRegion: a\n" BOX(
                                            "| Region Info | core 1 |", "| RDTSC Runtime [s] | 2 |\n")
                                            BOX("| Event | core 1 |", "| A | 2.5e+09 |\n")),
                        "run|region|group|thread|runtime_s|A\na #1 t1|a|L2|1|2|2500000000\n");
}

static void mpirun_gives_host_rank_and_thread(void **state)
{
    assert_string_equal(runs_of_case(*state, CASE("opening/likwid-mpirun.csv")),
                        "run|region|group|host|rank|thread|call count|runtime_s|INSTR_RETIRED_ANY|"
                        "CPU_CLK_UNHALTED_CORE|Runtime (RDTSC) [s]|CPI\n"
                        "solve #1 r0 t0|solve|CLOCK|node-a|0|0|1|1|2000|1000|1|0.5\n"
                        "solve #1 r1 t1|solve|CLOCK|node-a|1|1|1|1|2000|1000|1|0.5\n"
                        "solve #1 r2 t0|solve|CLOCK|node-b|2|0|1|1|2000|1000|1|0.5\n"
                        "solve #1 r3 t1|solve|CLOCK|node-b|3|1|1|4.5|9000|4500|4.5|0.5\n");
    static const char *const forms[] = {
        "Region: a\nGroup: 1\n" BOX("| Event | Counter | n:0:4 |", "| A | PMC0 | 1 |\n")
            BOX("| Metric | n:0:4 |", "| M | 3 |\n") "Group: 2\n" BOX("| Event | Counter | n:0:4 |",
                                                                      "| A | PMC0 | 2 |\n"),
        "Region,a,\nGroup,1,\nEvent,Counter,n:0:4\nA,PMC0,1\nEvent,Counter,Sum\nA "
        "STAT,PMC0,1\nMetric,n:0:4,\nM,3,\n"
        "Group,2,\nEvent,Counter,n:0:4\nA,PMC0,2\ndone\n"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_string_equal(runs_of(*state, forms[i]),
                            "run|region|group|host|rank|thread|A|M\n"
                            "a #1 r0 t4|a|Group 1|n|0|4|1|3\na #2 r0 t4|a|Group 2|n|0|4|2|\n");
        assert_string_equal(runs_notices(*state), "");
    }
}

static void labels_tell_mixed_ranks_apart(void **state)
{
    assert_string_equal(
        runs_of(*state, " 0: Group 1: L2\n10: Group 1: L2\n 0: | Event | Counter | HWThread 0 |\n"
                        "10: | Event | Counter | HWThread 1 |\n10: | A | PMC0 | 7 |\n 0: | A | PMC0 | 5 |\n"),
        "run|group|rank|thread|A\nL2 #1 r0 t0|L2|0|0|5\nL2 #1 r10 t1|L2|10|1|7\n");
}

static void only_like_counts_of_different_units_have_a_total(void **state)
{
    const Table *runs = load(*state, CASE("opening/likwid-boxes.csv"))->tables[SUBJECT_RUNS];
    assert_string_equal(cell_text(*state, runs, "CAS_COUNT_RD", 0), "4000");
    assert_string_equal(cell_text(*state, runs, "CAS_COUNT_RD:MBOX2C0", 0), "3000");
    static const char *const counters[][2] = {{"PMC0", "PMC1"},
                                              {"MBOX0C0", "MBOX0C1"},
                                              {"MBOX0C0", "MBOX1C0:EDGEDETECT"},
                                              {"MBOX0FIX", "MBOX1FIX"}};
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        const char *text =
            strings_printf(((Fixture *)*state)->engine->strings,
                           BOX("| Event | Counter | HWThread 0 |", "| A | %s | 1 |\n| A | %s | 2 |\n"),
                           counters[i][0], counters[i][1]);
        assert_contains(runs_of(*state, text), "\n#1 t0|0|1|2\n");
    }
}

static void damage_in_a_box_is_reported(void **state)
{
    assert_string_equal(runs_of(*state, "| Event | Counter | HWThread 0 |\n" RULE
                                        "| A | PMC0 | 1 |\n| A | PMC0 | 2 |\n"
                                        "| B | PMC1 | 3 | 4 |\n| C | PMC2 | 12"),
                        "run|thread|A\n#1 t0|0|1\n");
    assert_contains(runs_notices(*state), "runs.txt:1: the table lacks its closing line");
    assert_contains(runs_notices(*state), "runs.txt:4: the line is left out: the table has its event");
    assert_contains(runs_notices(*state), "runs.txt:5: the line is left out: it has more values");
    assert_contains(runs_notices(*state), "runs.txt:6: the line is left out: it is not a whole line");
}

static void a_timeline_has_a_row_for_each_interval_and_thread(void **state)
{
    assert_string_equal(
        runs_of_case(*state, CASE("opening/likwid-timeline.csv")),
        "run|group|time_s|thread|runtime_s|Runtime (RDTSC) [s]|Clock [MHz]|CPI\n"
        "Group 1 #1 t0|Group 1|1.001|0|1|1|2400|0.5\nGroup 1 #1 t1|Group 1|1.001|1|1|1|2500|0.9\n"
        "Group 1 #2 t0|Group 1|2.001|0|1|1|2400|0.5\nGroup 1 #2 t1|Group 1|2.001|1|1|1|2500|0.9\n"
        "Group 1 #3 t0|Group 1|3.001|0|1|1|2400|0.5\nGroup 1 #3 t1|Group 1|3.001|1|1|1|2500|0.9\n");
    assert_contains(table_text(*state, ((Fixture *)*state)->profiles.items[0]->tables[SUBJECT_ACTIVITIES]),
                    "\ninterval|interval|t1|1001000000|2001000000|1000000000|");
}

static void every_form_of_a_timeline_gives_the_same_rows(void **state)
{
    static const char *const forms[] = {
        "# HWThreads: 3\n# GID|MetricsCount|CpuCount|Total runtime [s]|Runtime (RDTSC) [s]|CPI|L2 miss rate\n"
        "# GID|EventCount|CpuCount|Total runtime [s]|CAS_COUNT_RD|CAS_COUNT_RD\n"
        "1 3 1 0.5 0.5 2 -\nstep 1 2 3\n2 2 1 1.25 10.0 20.0\n",
        "L# HWThreads 3\nL# GID MetricsCount CpuCount Total runtime [s] Runtime (RDTSC) [s] CPI L2 miss "
        "rate\n"
        "L# GID EventCount CpuCount Total runtime [s] CAS_COUNT_RD CAS_COUNT_RD\n"
        "L1 3 1 0.5 0.5 2 -nan\n1 1 1 1 1\nL2 2 1 1.25 10.0 20.0\n",
        "# CORES: 3\n# Runtime (RDTSC) [s]|CPI|L2 miss rate\n\n# CAS_COUNT_RD|CAS_COUNT_RD\n\n"
        "1,3,1,0.5,0.5,2,nan\n2,2,1,1.25,10.0,20.0\n"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_string_equal(
            runs_of(*state, forms[i]),
            "run|group|time_s|thread|runtime_s|CAS_COUNT_RD:1|CAS_COUNT_RD:2|CAS_COUNT_RD|"
            "Runtime (RDTSC) [s]|CPI\n"
            "Group 1 #1 t3|Group 1|0.5|3|0.5||||0.5|2\nGroup 2 #2 t3|Group 2|1.25|3|0.75|10|20|30||\n");
        assert_string_equal(runs_notices(*state), "");
    }
}

static void a_timeline_does_not_guess(void **state)
{
    assert_string_equal(
        runs_of(*state, "# HWThreads 0\n# GID MetricsCount CpuCount Total runtime [s] My loads My stores\n"
                        "1 2 1 1.0 5 6\n1 2 1 2.0 5\n1 2 1 3.0 7 8\n"),
        "run|group|time_s|thread|runtime_s|group1_value1|group1_value2\n"
        "Group 1 #1 t0|Group 1|1|0|1|5|6\nGroup 1 #3 t0|Group 1|3|0|1|7|8\n");
    assert_contains(runs_notices(*state), "runs.txt:3: the header does not show where");
    assert_contains(runs_notices(*state), "runs.txt:4: the line is left out");
}

static void other_programs_tables_are_not_likwids(void **state)
{
    static const char *const texts[] = {
        BOX("| Event | Counter | Total |", "| login | web | 12 |\n"),
        BOX("| Metric | Core 0 | Core 1 |", "| Temperature | 40 | 41 |\n"),
        BOX("| GPU  Name | Bus-Id | Volatile Uncorr. ECC |", "| 0  Tesla | 00:04.0 | 0 |\n"),
        "Run likwid-perfctr, and look under Group 1: L2 for\nthe table whose header has | Event | Counter | "
        "HWThread 0 |.\n",
        "#include <stdio.h>\n/*\n" EVENTS("1") "*/\n",
        "# Cores: 4\nthe job ran well\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        load_error(*state, scratch_write(*state, "log.txt", texts[i]));
    assert_string_equal(runs_of(*state, EVENTS("1") BOX("| id | name | count |", "| B | PMC1 | 2 |\n")),
                        "run|thread|A\n#1 t0|0|1\n");
    assert_contains(
        load_error(*state,
                   scratch_write(*state, "log.txt", BOX("| Metric | Sum | Min |", "| CPI STAT | 1 | 1 |\n"))),
        "only likwid's STAT tables");
}

static void real_text_has_its_values(void **state)
{
    assert_contains(runs_of_case(*state, shared_data(*state, "wild/likwid-perfctr.txt")),
                    "|saxpy|FLOPS_DP|0|1|0.019639|69339220|48197870|94703030|");
}

static void a_timeline_without_its_headers_has_numbered_columns(void **state)
{
    assert_string_equal(runs_of(*state, "starting\n1 1 2 0.5 5 6\n1 1 2 1.25 7 8\n1 1 2 1.5 9 10\n"),
                        "run|group|time_s|thread_position|runtime_s|group1_value1\n"
                        "Group 1 #1 p1|Group 1|0.5|1|0.5|5\nGroup 1 #1 p2|Group 1|0.5|2|0.5|6\n"
                        "Group 1 #2 p1|Group 1|1.25|1|0.75|7\nGroup 1 #2 p2|Group 1|1.25|2|0.75|8\n"
                        "Group 1 #3 p1|Group 1|1.5|1|0.25|9\nGroup 1 #3 p2|Group 1|1.5|2|0.25|10\n");
    assert_contains(runs_notices(*state), "likwid printed their names to standard output");
    assert_contains(runs_of(*state, "a b c d e\n1 1 1 0.5 5\n1 1 1 1.5 7\n1 1 1 2.5 9\n"), "run|a|b|c|d|e\n");
    load_error(*state, scratch_write(*state, "log.txt", "1 1 1 0.5 5\n1 1 1 0.25 7\n1 1 1 2.5 9\n"));
}

static void an_event_that_was_counted_twice_alike_keeps_its_name(void **state)
{
    assert_string_equal(
        runs_of(*state, BOX("| Event | core 0 |", "| INSTR_RETIRED_ANY | 5 |\n| INSTR_RETIRED_ANY | 5 |\n")),
        "run|thread|INSTR_RETIRED_ANY:1|INSTR_RETIRED_ANY:2|INSTR_RETIRED_ANY\n#1 t0|0|5|5|5\n");
}

static void the_interval_after_a_damaged_time_has_no_length(void **state)
{
    assert_string_equal(
        runs_of(*state, "# Cores: 0\n# A\n1 1 1 1.0 5\n1 1 1 2.x 6\n1 1 1 3.0 7\n"),
        "run|group|time_s|thread|runtime_s|A\nGroup 1 #1 t0|Group 1|1|0|1|5\nGroup 1 #3 t0|Group 1|3|0||7\n");
    assert_contains(runs_notices(*state), "runs.txt:4: the line is left out: its time");
}

static void a_remark_after_a_unit_belongs_to_its_metric(void **state)
{
    assert_contains(runs_of(*state, "# Cores 0\n# GID MetricsCount CpuCount Total runtime [s] DP [MFLOP/s] "
                                    "(assumed) CPI\n1 2 1 1.0 5 6\n"),
                    "|DP [MFLOP/s] (assumed)|CPI\n");
}

static void no_break_spaces_are_spaces(void **state)
{
    const char *path = scratch_write(*state, "pasted.txt",
                                     "Region\u00A0loop,\u00A0Group\u00A01:\u00A0MEM\n" BOX(
                                         "| Event | Counter | HWThread\u00A00 |", "| A | PMC0 |\u00A07 |\n"));
    assert_string_equal(runs_of_case(*state, path), "run|region|group|thread|A\nloop #1 t0|loop|MEM|0|7\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(text_and_csv_give_the_same_rows),
        FIXTURE_TEST(a_repeated_group_starts_another_measurement),
        FIXTURE_TEST(likwid_3_has_no_counters_and_its_own_titles),
        FIXTURE_TEST(mpirun_gives_host_rank_and_thread),
        FIXTURE_TEST(labels_tell_mixed_ranks_apart),
        FIXTURE_TEST(only_like_counts_of_different_units_have_a_total),
        FIXTURE_TEST(damage_in_a_box_is_reported),
        FIXTURE_TEST(a_timeline_has_a_row_for_each_interval_and_thread),
        FIXTURE_TEST(every_form_of_a_timeline_gives_the_same_rows),
        FIXTURE_TEST(a_timeline_does_not_guess),
        FIXTURE_TEST(other_programs_tables_are_not_likwids),
        FIXTURE_TEST(real_text_has_its_values),
        FIXTURE_TEST(a_timeline_without_its_headers_has_numbered_columns),
        FIXTURE_TEST(an_event_that_was_counted_twice_alike_keeps_its_name),
        FIXTURE_TEST(the_interval_after_a_damaged_time_has_no_length),
        FIXTURE_TEST(a_remark_after_a_unit_belongs_to_its_metric),
        FIXTURE_TEST(no_break_spaces_are_spaces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
