#include "support/table_text.h"

static void a_row_for_each_region_and_thread(void **state)
{
    assert_string_equal(runs_of(*state, "hello\n"
                                        "STRUCT,Info,3,,,\n"
                                        "CPU name:,Some CPU,,,,\n"
                                        "TABLE,Region a,b,Group 1 Raw,MEM,3,\n"
                                        "Region Info,HWThread 0,HWThread 2,,,\n"
                                        "RDTSC Runtime [s],0.500000,0.250000,,,\n"
                                        "call count,1,4,,,\n"
                                        "Event,Counter,HWThread 0,HWThread 2,,\n"
                                        "INSTR_RETIRED_ANY,FIXC0,100,300,,\n"
                                        "CAS_COUNT_RD,MBOX0C0,7,-,,\n"
                                        "CAS_COUNT_RD,MBOX1C0,8,0,,\n"
                                        "TABLE,Region a,b,Group 1 Raw STAT,MEM,1,\n"
                                        "Event,Counter,Sum,Min,Max,Avg\n"
                                        "INSTR_RETIRED_ANY STAT,FIXC0,400,100,300,200\n"
                                        "TABLE,Region a,b,Group 1 Metric,MEM,2,\n"
                                        "Metric,HWThread 0,HWThread 2,,,\n"
                                        "Runtime (RDTSC) [s],0.5001,0.2501,,,\n"
                                        "Loads, stores [%],1.5,nan,,,\n"
                                        "TABLE,Region a,b,Group 1 Metric STAT,MEM,1,\n"
                                        "Metric,Sum,Min,Max,Avg,\n"
                                        "Runtime (RDTSC) [s] STAT,0.75,0.25,0.5,0.375,\n"),
                        "run|region|group|thread|call count|runtime_s|INSTR_RETIRED_ANY|CAS_COUNT_RD:MBOX0C0|"
                        "CAS_COUNT_RD:MBOX1C0|CAS_COUNT_RD|Runtime (RDTSC) [s]|Loads,stores [%]\n"
                        "a,b #1 t0|a,b|MEM|0|1|0.5|100|7|8|15|0.5001|1.5\n"
                        "a,b #1 t2|a,b|MEM|2|4|0.25|300||0|0|0.2501|\n");
    assert_string_equal(runs_notices(*state), "");
    assert_int_equal(runs_column(*state, "INSTR_RETIRED_ANY")->kind, KIND_COUNT);
    assert_int_equal(runs_column(*state, "Loads,stores [%]")->kind, KIND_LEVEL);
    assert_string_equal(((Fixture *)*state)->profiles.items[0]->description, "Some CPU");
}

static void groups_need_no_regions(void **state)
{
    assert_string_equal(runs_of(*state, "TABLE,Group 1 Raw,Custom,2\n"
                                        "Event,Counter,Core 3\n"
                                        "Runtime (RDTSC) [s],TSC,2.500000e-01\n"
                                        "TEMP_CORE,TMP0,40\n"
                                        "TABLE,Group 2 Raw,L2,1\n"
                                        "Event,Counter,Core 3\n"
                                        "L1D_REPLACEMENT,PMC0,9\n"
                                        "TABLE,Group 2 Metric,L2,1\n"
                                        "Metric,Core 3\n"
                                        "Runtime (RDTSC) [s],2\n"),
                        "run|group|thread|runtime_s|TEMP_CORE|L1D_REPLACEMENT|Runtime (RDTSC) [s]\n"
                        "Custom #1 t3|Custom|3|0.25|40||\n"
                        "L2 #2 t3|L2|3|2||9|2\n");
    assert_int_equal(runs_column(*state, "TEMP_CORE")->kind, KIND_LEVEL);
}

static void damage_is_reported(void **state)
{
    assert_string_equal(runs_of(*state, "TABLE,Group 1 Raw,G,4\n"
                                        "Event,Counter,HWThread 0,HWThread 1\n"
                                        "A,PMC0,1,-2\n"
                                        "B,PMC1,3\n"
                                        "C,PMC2,x,4\n"
                                        "TABLE,Group 1 Odd,G,1\n"
                                        "Event,Counter,HWThread 0,HWThread 1\n"
                                        "D,PMC3,5,6\n"),
                        "run|group|thread|A\n"
                        "G #1 t0|G|0|1\n"
                        "G #1 t1|G|1|-2\n");
    assert_contains(runs_notices(*state), "runs.txt:1: the table has 3 of its 4 lines");
    assert_contains(runs_notices(*state), "runs.txt:3: A is negative");
    assert_contains(runs_notices(*state), "runs.txt:7: the line is left out: it heads a table");
    assert_contains(runs_notices(*state), "runs.txt:4: the line is left out: it lacks a value");
    assert_contains(runs_notices(*state), "runs.txt:5: the line is left out: a value is not a number");
    assert_contains(load_error(*state, scratch_write(*state, "runs.txt",
                                                     "TABLE,Group 1 Raw,G,4\n"
                                                     "Event,Counter,HWThread 0,HWThread 1\n"
                                                     "TABLE,Group 1 Metric,G,1\n"
                                                     "Metric,HWThread 0,HWThread 5\n")),
                    "runs.txt:4: the threads are not those");
    assert_contains(load_error(*state, scratch_write(*state, "runs.txt", "TABLE,Group 1 Raw,G,4\n")),
                    "runs.txt:1: likwid's tables name no threads");
}

static void a_real_file_has_its_totals(void **state)
{
    const Table *runs = load(*state, shared_data(*state, "cpu/likwid/L2CACHE.csv"))->tables[SUBJECT_RUNS];
    assert_int_equal(runs->row_count, 152);
    assert_int_equal(integer_total(*state, runs, "L2_RQSTS_MISS"), 763055955872);
    assert_string_equal(runs_notices(*state), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_row_for_each_region_and_thread),
        FIXTURE_TEST(groups_need_no_regions),
        FIXTURE_TEST(damage_is_reported),
        FIXTURE_TEST(a_real_file_has_its_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
