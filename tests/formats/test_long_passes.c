/* Several passes in one file of the long form, and accumulators that are not beside their level. */
#include "support/dispatch_text.h"

#define HEADER "Dispatch_ID,Kernel_Name,Grid_Size,Start_Timestamp,End_Timestamp,Counter_Name,Counter_Value\n"

static void passes_may_number_and_order_their_dispatches_differently(void **state)
{
    const Table *table = load_dispatches(
        *state, HEADER "1,f,64,10,11,SQ_WAVES,1\n2,f,128,20,22,SQ_WAVES,2\n3,g,64,30,33,SQ_WAVES,3\n"
                       "0,g,64,50,59,SQ_WAVES,9\n0,g,64,50,59,SQ_INSTS,30\n1,f,128,60,69,SQ_INSTS,20\n"
                       "2,f,64,70,79,SQ_INSTS,10\n");
    assert_column(table, "dispatch", "1|2|3");
    assert_column(table, "SQ_WAVES", "1|2|3");
    assert_column(table, "SQ_INSTS", "10|20|30");
    assert_column(table, "duration_ns", "1|2|3");
    assert_string_equal(all_notices(*state), "");
}

static void a_pass_that_lacks_a_dispatch_gets_a_notice(void **state)
{
    const Table *table = load_dispatches(
        *state, HEADER "0,f,64,10,11,SQ_WAVES,1\n1,g,64,20,22,SQ_WAVES,2\n0,g,64,50,59,SQ_INSTS,20\n");
    assert_column(table, "SQ_INSTS", "|20");
    assert_contains(all_notices(*state), "4: this pass lacks 1 of the 2 dispatches, the first a call of f;");
}

static void one_execution_is_never_taken_for_passes(void **state)
{
    const Table *sorted_by_counter = load_dispatches(
        *state, HEADER "0,f,64,10,11,SQ_WAVES,1\n1,f,64,20,22,SQ_WAVES,2\n2,f,64,30,33,SQ_WAVES,3\n"
                       "1,f,64,20,22,SQ_INSTS,20\n");
    assert_column(sorted_by_counter, "SQ_INSTS", "|20|");
    const Table *multiplexed =
        load_dispatches(*state, HEADER "0,f,64,10,11,SQ_WAVES,1\n1,f,64,20,22,SQ_INSTS,20\n");
    assert_column(multiplexed, "SQ_INSTS", "|20");
}

static void passes_may_start_inside_a_block(void **state)
{
    enum { DISPATCHES = 700, PASSES = 3 };
    Text text = {0};
    text_add(&text, HEADER);
    for (int pass = 0; pass < PASSES; pass++) {
        for (int i = 0; i < 2 * DISPATCHES; i++) {
            const int start = 1 + pass * DISPATCHES + i / 2;
            text_printf(&text, "%d,f,64,%d,%d,SQ_P%d_C%d,%d\n", i / 2 + pass, start, start + 1, pass, i % 2,
                        i);
        }
    }
    const Table *table = load_dispatches(*state, text_string(&text));
    text_done(&text);
    assert_int_equal(table->row_count, DISPATCHES);
    for (size_t row = 0; row < DISPATCHES; row++) {
        assert_int_equal(cell(*state, table, "SQ_P1_C0", row).integer, 2 * row);
        assert_int_equal(cell(*state, table, "SQ_P2_C1", row).integer, 2 * row + 1);
    }
}

static void an_accumulator_sums_the_only_level_of_its_pass(void **state)
{
    const Table *table = load_dispatches(
        *state,
        HEADER "0,f,64,1,2,SQ_ACCUM_PREV_HIRES,5\n0,f,64,1,2,SQ_CYCLES,1\n0,f,64,1,2,SQ_LEVEL_WAVES,0\n"
               "1,f,64,3,4,SQ_ACCUM_PREV_HIRES,6\n"
               "0,f,64,7,8,TCC_EA_RDREQ_LEVEL_sum,1\n0,f,64,7,8,SQ_ACCUM_PREV_HIRES,7\n"
               "0,f,64,7,8,SQ_IFETCH_LEVEL,0\n1,f,64,9,10,SQ_ACCUM_PREV_HIRES,8\n");
    assert_column(table, "SQ_LEVEL_WAVES_ACCUM", "5|6");
    assert_column(table, "SQ_IFETCH_LEVEL_ACCUM", "7|8");
    assert_null(table_find(table, "TCC_EA_RDREQ_LEVEL_sum_ACCUM"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(passes_may_number_and_order_their_dispatches_differently),
        FIXTURE_TEST(a_pass_that_lacks_a_dispatch_gets_a_notice),
        FIXTURE_TEST(one_execution_is_never_taken_for_passes),
        FIXTURE_TEST(passes_may_start_inside_a_block),
        FIXTURE_TEST(an_accumulator_sums_the_only_level_of_its_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
