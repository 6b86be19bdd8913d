#include "support/table_text.h"

static void columns_get_their_kinds_from_names_and_values(void **state)
{
    assert_string_equal(runs_of(*state, "Results, second try\n"
                                        "\n"
                                        "variant;threads;cycles;PAPI_L1_DCM;misses per load;score\n"
                                        "old;1;1.000.000;0,5;2;7\n"
                                        "new;2;<not counted>;0,25;3;8\n"
                                        ";4;9;1;4;9\n"
                                        "x;;1;1;1;1\n"),
                        "run|variant|threads|cycles|PAPI_L1_DCM|misses per load|score\n"
                        "#1|old|1|1000000|0.5|2|7\n"
                        "#2|new|2||0.25|3|8\n"
                        "#3||4|9|1|4|9\n"
                        "#4|x||1|1|1|1\n");
    assert_string_equal(runs_notices(*state), "");
    assert_int_equal(runs_column(*state, "threads")->kind, KIND_ATTRIBUTE);
    assert_int_equal(runs_column(*state, "cycles")->kind, KIND_COUNT);
    assert_int_equal(runs_column(*state, "PAPI_L1_DCM")->kind, KIND_LEVEL);
    assert_int_equal(runs_column(*state, "misses per load")->kind, KIND_LEVEL);
    assert_int_equal(runs_column(*state, "score")->kind, KIND_LEVEL);
    assert_true(runs_column(*state, "variant")->searched);
}

static void a_table_may_hold_numbers_alone(void **state)
{
    assert_string_equal(runs_of(*state, "title\n"
                                        "x,run\n"
                                        "0.5,1\n"
                                        "x,run\n"
                                        "failed,2\n"
                                        "1.5,3\n"
                                        "2,4\n"),
                        "run|x|run_in_file\n"
                        "#1|0.5|1\n"
                        "#2||2\n"
                        "#3|1.5|3\n"
                        "#4|2|4\n");
    assert_contains(runs_notices(*state), "runs.txt:5: x is 'failed', which is not a number");
}

static void text_may_span_lines(void **state)
{
    assert_string_equal(runs_of(*state, "note,calls\n"
                                        "\"a\n"
                                        "b\",1\n"),
                        "run|note|calls\n"
                        "#1|a\n"
                        "b|1\n");
}

static void a_row_of_totals_is_pointed_out(void **state)
{
    assert_string_equal(runs_of(*state, "part,calls\n"
                                        "a,1\n"
                                        "b,2\n"
                                        "Total,3\n"),
                        "run|part|calls\n"
                        "#1|a|1\n"
                        "#2|b|2\n"
                        "#3|Total|3\n");
    assert_contains(runs_notices(*state), "runs.txt:4: the row 'Total' counts as a run");
}

static void rows_that_resemble_perf_stay_a_table(void **state)
{
    assert_string_equal(runs_of(*state, "n,note,name,calls,share\n"
                                        "1,,gemm,120,50.25\n"),
                        "run|n|note|name|calls|share\n"
                        "#1|1||gemm|120|50.25\n");
}

static void mummi_in_csv_is_still_mummi(void **state)
{
    assert_string_equal(runs_of(*state, "frequency,papi_tot_cyc,papi_tot_ins,papi_l1_dcm,papiaid,fk_apfid\n"
                                        "2.4,1000,500,11,21\n"
                                        "2.4,1000,500,12,22\n"),
                        "run|papiaid|fk_apfid|frequency|papi_tot_cyc|papi_tot_ins\n"
                        "#1|11|21|2.4|1000|500\n"
                        "#2|12|22|2.4|1000|500\n");
}

static void other_text_is_not_taken(void **state)
{
    static const char *const others[] = {"First, we measure.\n"
                                         "Then, we wait.\n"
                                         "In 2020, 15\n",
                                         "time,level,pid,message\n"
                                         "10:01,INFO,7,started\n"
                                         "10:02,WARN,7,slow\n",
                                         "INFO,start\n"
                                         "INFO,step,1\n"
                                         "INFO,step,2\n",
                                         "setting,value\n"
                                         "cores,8\n"
                                         "memory,64\n",
                                         "host,cpu,os,cores,sockets,memory\n"
                                         "n1,EPYC,Linux,64,2,512\n",
                                         "Index,KernelNam,gpu-id,BeginNs,EndNs\n"
                                         "0,f,0,1,2\n"
                                         "1,g,0,3,4\n",
                                         "0,f,0,1,2\n"
                                         "1,g,0,3,4\n",
                                         "a,b\n"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_contains(load_error(*state, scratch_write(*state, "other", others[i])), "not a known format");
}

static void markdown_and_spaces_give_the_same_table(void **state)
{
    static const char *const texts[] = {
        "| run | cycles | watts |\n|---|--:|:-:|\n| a | 10 | 1.5 |\n| b | 20 | 2.5 |\n",
        "# Results\r\n\r\nrun | cycles | watts\r\n--- | --- | ---\r\na | 10 | 1.5\r\nb | 20 | 2.5\r\n",
        "  run   cycles  watts\n    a       10    1.5 \n    b       20    2.5\n",
        "# run cycles watts\na 10 1.5\nb 20 2.5"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_string_equal(runs_of(*state, texts[i]), "run|cycles|watts\na|10|1.5\nb|20|2.5\n");
        assert_string_equal(runs_notices(*state), "");
    }
    assert_contains(load_error(*state, scratch_write(*state, "log.txt",
                                                     "solver started now\nstep 1 2\nstep 2 3\nall done\n")),
                    "not a known format");
}

/* At commas the first line is a header of two names, and at spaces the second is one of four. */
static void a_table_is_not_surveyed_at_commas_and_read_at_spaces(void **state)
{
    const char *path = scratch_write(*state, "mixed.txt", "s,c 6 :: 1\n,u e d r\n,1\nC\n,1\n4\n");
    assert_contains(load_error(*state, path), "not a known format");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(markdown_and_spaces_give_the_same_table),
        FIXTURE_TEST(a_table_is_not_surveyed_at_commas_and_read_at_spaces),
        FIXTURE_TEST(columns_get_their_kinds_from_names_and_values),
        FIXTURE_TEST(a_table_may_hold_numbers_alone),
        FIXTURE_TEST(text_may_span_lines),
        FIXTURE_TEST(a_row_of_totals_is_pointed_out),
        FIXTURE_TEST(rows_that_resemble_perf_stay_a_table),
        FIXTURE_TEST(mummi_in_csv_is_still_mummi),
        FIXTURE_TEST(other_text_is_not_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
