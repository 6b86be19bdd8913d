/* What columns and formulas give on a row that groups dispatches, and how that is explained. */
#include "answers.h"

#include <countertop/view/explanation.h>
#include <countertop/view/heatmap.h>

#include <math.h>

/* Kernel a runs for 100, 300 and 400 ns, and b for 50 and 150. */
static const char dispatches[] =
    "Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp,Grid_Size,SGPR,SQ_WAVES,SQ_INSTS,MemUnitBusy,"
    "TCC_HIT_sum,TCC_MISS_sum,TCC_REQ[0],TCC_REQ[2]\n"
    "10,a,1000,1100,64,16,1,10,80,9,1,30,10\n"
    "11,b,1200,1250,32,8,2,,10,0,0,1,4\n"
    "12,a,1300,1600,64,16,3,50,40,11,79,0,20\n"
    "13,b,1700,1850,32,8,4,,30,0,0,2,\n"
    "14,a,2000,2400,128,16,4,,10,500,,0,60\n";

static void check_formula(Fixture *fixture, const char *formula, const char *expected)
{
    const char *definition = strings_printf(fixture->engine->strings, "x=%s", formula);
    assert_answer(fixture, expected, "kernels", {.derived = LIST(definition)}, .columns = "x");
}

static void each_kind_folds_in_its_own_way(void **state)
{
    load_csv(*state, dispatches);
    assert_answer(*state, "a 800 8 60 30 16 - -; b 200 6 - 25 8 32 -", "kernels",
                  .columns = "kernel,duration_ns,SQ_WAVES,SQ_INSTS,MemUnitBusy,SGPR,grid,start_ns");
    assert_answer(*state, "130 3.25 - 16; 40 3.5 - 8", "kernels",
                  {.kinds = LIST("memunitbusy=count", "SQ_WAVES = level", "TCC_REQ=attribute", "SGPR=level")},
                  .columns = "MemUnitBusy,SQ_WAVES,TCC_REQ[0],SGPR");
    assert_answer(*state, "--kind 'kernel=count': kernel is text, which is always an attribute", "kernels",
                  {.kinds = LIST("kernel=count")});
}

static void a_level_without_every_duration_is_a_plain_mean(void **state)
{
    load_csv(*state,
             "Kernel_Name,Start_Timestamp,End_Timestamp,MemUnitBusy\na,10,20,10\na,30,,20\na,40,90,60\n");
    assert_answer(*state, "3 60 30", "kernels", .columns = "calls,total_ns,MemUnitBusy");
}

static void ratios_come_from_totals_over_complete_rows(void **state)
{
    load_csv(*state, dispatches);
    assert_answer(*state, "20 520; - 0", "kernels", .columns = "l2_hit_rate,TCC_HIT_sum");
    check_formula(*state, "SQ_INSTS / SQ_WAVES", "15; -");
    check_formula(*state, "SQ_INSTS + SQ_WAVES", "64; -");
    check_formula(*state, "SQ_WAVES / duration_ns", "0.01; 0.03");
    check_formula(*state, "max(TCC_REQ[*]) / mean(TCC_REQ[*])", "1.5; 1.6");
    check_formula(*state, "TCC_REQ[*]", "30 90; 3 4");
}

static void additive_parts_are_computed_per_dispatch(void **state)
{
    load_csv(*state, dispatches);
    check_formula(*state, "SQ_WAVES * grid", "768; 192");
    check_formula(*state, "SQ_WAVES * grid / duration_ns", "0.96; 0.96");
    check_formula(*state, "SQ_WAVES / 2 * 3", "12; 9");
    check_formula(*state, "end_ns - start_ns", "800; 200");
    check_formula(*state, "(end_ns - 10) - start_ns", "770; 180");
    check_formula(*state, "grid > 64 ? SQ_WAVES : TCC_HIT_sum", "24; 0");
    check_formula(*state, "MemUnitBusy > 20 ? duration_ns : 0", "400; 150");
    check_formula(*state, "max(SQ_WAVES, TCC_REQ[0])", "37; 6");
    check_formula(*state, "SQ_WAVES + 1", "9; 7");
    check_formula(*state, "SGPR * 2", "32; 16");
    check_formula(*state, "7", "7; 7");
    check_formula(*state, "SQ_WAVES > 7 ? kernel : 'small'", "a; small");
}

static void total_and_average_say_it_outright(void **state)
{
    load_csv(*state, dispatches);
    check_formula(*state, "total(grid)", "256; 64");
    check_formula(*state, "total(1)", "3; 2");
    check_formula(*state, "total(duration_ns > 120)", "2; 1");
    check_formula(*state, "total(max(TCC_REQ[*]))", "110; 4");
    check_formula(*state, "average(SQ_INSTS)", "30; -");
    check_formula(*state, "average(duration_ns / SQ_WAVES)", "100; 31.25");
    assert_contains(answer(*state, (Query){"kernels", {.derived = LIST("x=total(calls)")}}),
                    "cannot take a figure");
}

static void a_dispatch_knows_its_kernels_figures(void **state)
{
    load_csv(*state, dispatches);
    assert_answer(*state, "10 3 300; 11 2 100", "dispatches", .columns = "dispatch,calls,median_ns",
                  .limit = 2);
    assert_answer(*state, "13; 14", "dispatches", {.conditions = LIST("duration_ns > median_ns")},
                  .columns = "dispatch");
    assert_answer(*state, "12 200", "dispatches",
                  {.conditions = LIST("duration_ns > median_ns", "grid == 64")},
                  .columns = "dispatch,median_ns");
    assert_answer(*state, "a 3 100", "kernels", {.conditions = LIST("calls > 2")},
                  .columns = "kernel,calls,percent");
    check_formula(*state, "SQ_WAVES * 3 / calls", "8; 9");
}

static void any_columns_may_be_keys(void **state)
{
    load_csv(*state, dispatches);
    assert_answer(*state, "a 64 2; a 128 1; b 32 2", "kernels", .by = "kernel, grid",
                  .columns = "kernel,grid,calls");
    assert_answer(*state, "- 3; 50 1; 10 1", "kernels", .by = "SQ_INSTS", .columns = "SQ_INSTS,calls");
    assert_answer(*state, "1 700; 0 300", "kernels", {.derived = LIST("slow=duration_ns > 200")},
                  .by = "slow", .columns = "slow,total_ns");
    assert_answer(*state, "", "kernels", {.patterns = LIST("nothing")}, .columns = "kernel,l2_hit_rate");
}

static void totals_go_beyond_64_bits(void **state)
{
    load_csv(*state, "Index,Kernel_Name,SQ_WAVES\n0,a,9223372036854775807\n1,a,9223372036854775807\n2,a,3\n");
    assert_answer(*state, "18446744073709551617", "kernels", .columns = "SQ_WAVES");
    check_formula(*state, "SQ_WAVES * 4", "73786976294838206468");
}

static void groups_may_fill_several_blocks(void **state)
{
    enum { KERNELS = 2500, CALLS = 3 };
    Text content = {0};
    Text expected = {0};
    text_add(&content, "Index,Kernel_Name,SQ_WAVES,SQ_INSTS\n");
    for (int row = 0; row < KERNELS * CALLS; row++)
        text_printf(&content, "%d,k%d,%d,%d\n", row, row % KERNELS, row + 1, (row + 1) * (row % KERNELS));
    load_generated(*state, &content);
    /* The filter takes the first call of the first ten, so that they appear last. */
    for (int k = KERNELS; k-- > 0;)
        text_printf(&expected, "k%d %d %d%s", k, (k < 10 ? 2 : 3) * (k + 1) + 3 * KERNELS, k,
                    k > 0 ? "; " : "");
    assert_answer(*state, text_string(&expected), "kernels",
                  {.conditions = LIST("SQ_WAVES > 10"), .derived = LIST("x=SQ_INSTS / SQ_WAVES")},
                  .columns = "kernel,SQ_WAVES,x", .sort = "-x");
    text_done(&expected);
}

static void channels_are_listed_by_any_keys(void **state)
{
    load_csv(*state, dispatches);
    assert_answer(*state, "0 33; 2 94", "channels");
    assert_answer(*state, "a 0 30; a 2 90; b 0 3; b 2 4", "channels", .by = "kernel");
    assert_answer(*state, "a 0 30; a 2 90; b 0 3; b 2 4", "channels", .by = "kernel,kernel");
    assert_answer(*state, "11 0 1; 11 2 4; 13 0 2; 13 2 -", "channels", {.patterns = LIST("b")},
                  .by = "dispatch");
    assert_answer(*state, "0 -; 2 -", "channels", {.patterns = LIST("nothing")});
    assert_answer(*state, "0; 2", "channels", .column_pattern = "!value");
}

static void check_range(Fixture *fixture, Query query, double least, double most)
{
    Result *result = run_query(fixture, query, SHAPE_PICTURE);
    const Heatmap *heatmap = result_heatmap(result);
    assert_memory_equal(heatmap->channels.items, ((uint32_t[]){0, 2}), 2 * sizeof(uint32_t));
    assert_int_equal(heatmap->first_column + 2 + MARGIN_COUNT, result->sheet.table->columns.count);
    assert_int_equal(value_compare(heatmap->least, value_real(least)), 0);
    assert_int_equal(value_compare(heatmap->most, value_real(most)), 0);
    result_release(result);
}

static void a_heatmap_has_the_range_of_its_selected_cells(void **state)
{
    load_csv(*state, dispatches);
    check_range(*state, (Query){"channels", .by = "kernel"}, 3, 90);
    check_range(*state, (Query){"channels", .by = "dispatch"}, 0, 60);
    check_range(*state, (Query){"channels", {.patterns = LIST("b")}, .by = "dispatch"}, 1, 4);
    check_range(*state, (Query){"channels", .by = "dispatch", .metric = "TCC_REQ[*] / 8 - 1"}, -1, 6.5);
    check_range(*state, (Query){"channels", .by = "kernel", .metric = "TCC_REQ[*] / 0"}, NAN, NAN);
}

static void a_metric_is_refused_where_there_are_no_channels(void **state)
{
    Fixture *fixture = *state;
    Profile *profile = load_csv(fixture, "Index,Kernel_Name,SQ_WAVES\n0,a,1\n");
    const char *faulty = NULL;
    Error error = {0};
    assert_false(
        view_check(fixture->engine, profile, &(Query){"channels", .metric = "SQ_WAVES"}, &faulty, &error));
    assert_string_equal(faulty, "SQ_WAVES");
    assert_int_equal(error.kind, ERROR_USAGE);
}

static const char *explain(Fixture *fixture, const char *view, const char *column, size_t position)
{
    const char *columns = strings_printf(fixture->engine->strings, "kernel,%s", column);
    Result *result = run_query(fixture, (Query){view, .columns = columns}, SHAPE_ROWS);
    Text lines = {0};
    assert_true(explain_cell(result, position, 1, &fixture->task, &lines));
    const char *kept = strings_intern(fixture->engine->strings, text_span(&lines));
    text_done(&lines);
    result_release(result);
    return kept;
}

static void a_cell_explains_its_formula_inputs_and_coverage(void **state)
{
    load_csv(*state, dispatches);
    const char *rate = explain(*state, "kernels", "l2_hit_rate", 0);
    assert_contains(rate, "kernel\ta\nl2_hit_rate\t20 %\n");
    assert_contains(rate, "formula\t100 * TCC_HIT_sum / (TCC_HIT_sum + TCC_MISS_sum)\n");
    assert_contains(rate, "over\t2 of 3 dispatches");
    assert_contains(rate, "\n100 * TCC_HIT_sum\t2,000  (sum)\n");
    assert_contains(rate, "TCC_HIT_sum + TCC_MISS_sum)\t100  (sum)\n");
    assert_contains(explain(*state, "kernels", "MemUnitBusy", 1), "\t25 %  (mean, weighted by duration");
    assert_contains(explain(*state, "dispatches", "l2_hit_rate", 0),
                    "Inputs\nTCC_HIT_sum\t9\nTCC_MISS_sum\t1\n");
}

static void a_missing_cell_says_why(void **state)
{
    load_csv(*state, dispatches);
    assert_contains(explain(*state, "kernels", "l2_hit_rate", 1), "a divisor is zero");
    assert_contains(explain(*state, "kernels", "grid", 0), "because\tthe rows differ");
    assert_contains(explain(*state, "kernels", "SQ_INSTS", 1), "because\tno row has a value\nover\t0 of 2");
    assert_contains(explain(*state, "dispatches", "gpu", 0), "because\tthe file has no such column");
    assert_contains(explain(*state, "dispatches", "SQ_INSTS", 1), "because\tthe file has no value here");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(each_kind_folds_in_its_own_way),
        FIXTURE_TEST(a_level_without_every_duration_is_a_plain_mean),
        FIXTURE_TEST(ratios_come_from_totals_over_complete_rows),
        FIXTURE_TEST(additive_parts_are_computed_per_dispatch),
        FIXTURE_TEST(total_and_average_say_it_outright),
        FIXTURE_TEST(a_dispatch_knows_its_kernels_figures),
        FIXTURE_TEST(any_columns_may_be_keys),
        FIXTURE_TEST(totals_go_beyond_64_bits),
        FIXTURE_TEST(groups_may_fill_several_blocks),
        FIXTURE_TEST(channels_are_listed_by_any_keys),
        FIXTURE_TEST(a_heatmap_has_the_range_of_its_selected_cells),
        FIXTURE_TEST(a_cell_explains_its_formula_inputs_and_coverage),
        FIXTURE_TEST(a_missing_cell_says_why),
        FIXTURE_TEST(a_metric_is_refused_where_there_are_no_channels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
