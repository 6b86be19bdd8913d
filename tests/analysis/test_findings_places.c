/* Each finding has a headline, and says where its evidence is plainest. */
#include "findings_text.h"

#define PLACE "headline,row,gpu,from_ns,to_ns"

static void a_slow_call_gives_its_row_and_its_time(void **state)
{
    Trace trace = {",Grid_Size"};
    trace_add(&trace, 10, "solve", 0, 100000, ",64");
    trace_add(&trace, 1, "solve", 0, 900000, ",64");
    trace_add(&trace, 10, "solve", 0, 100000, ",64");
    trace_load(&trace, *state);
    assert_findings(*state, "outlying-dispatches", PLACE,
                    "1 call takes 900 µs, against the usual 100 µs|10|-|1000000|1900000");
}

static void idle_time_gives_the_longest_gap_and_the_dispatch_that_ends_it(void **state)
{
    Trace trace = {",GPU_ID"};
    trace_add(&trace, 10, "solve", 0, 100000, ",3");
    trace_add(&trace, 1, "solve", 1000000, 100000, ",3");
    trace_add(&trace, 1, "solve", 2000000, 100000, ",3");
    trace_add(&trace, 9, "solve", 0, 100000, ",3");
    trace_load(&trace, *state);
    /* After the first call come 20 calls of 100 µs and 3 ms of pauses. */
    assert_findings(*state, "idle-gpu", PLACE,
                    "idle in long pauses for 60.0 % of its time after start-up|11|gpu3|2100000|4100000");
}

static void a_hot_channel_gives_its_number(void **state)
{
    Trace trace = {",TCC_REQ[0],TCC_REQ[1],TCC_REQ[2],TCC_REQ[3]"};
    trace_add(&trace, 2, "transpose", 0, 10000, ",1000,1000,9000,1000");
    trace_load(&trace, *state);
    assert_findings(*state, "channel-imbalance", "headline,channel",
                    "one L2 channel gets 3 times the mean load|2");
}

static void a_doubt_about_registers_ranks_below_lost_time(void **state)
{
    Trace trace = {",Grid_Size,Arch_VGPR"};
    trace_add(&trace, 10, "solve", 0, 100000, ",64,9999");
    trace_add(&trace, 1, "solve", 0, 900000, ",64,9999");
    trace_load(&trace, *state);
    assert_findings(*state, NULL, "rule", "outlying-dispatches; wrapped-registers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_slow_call_gives_its_row_and_its_time),
        FIXTURE_TEST(idle_time_gives_the_longest_gap_and_the_dispatch_that_ends_it),
        FIXTURE_TEST(a_hot_channel_gives_its_number),
        FIXTURE_TEST(a_doubt_about_registers_ranks_below_lost_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
