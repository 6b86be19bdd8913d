/* Findings about time: idling, odd calls, communication and stragglers. The stakes are worked out by hand. */
#include "findings_text.h"

#define STAKES "severity,subject,at_stake_ns"

static void add_steps(Trace *trace, int64_t pause, const char *cells)
{
    trace_add(trace, 10, "step", 0, 1000000, cells);
    trace_add(trace, 1, "step", pause, 1000000, cells);
    trace_add(trace, 9, "step", 0, 1000000, cells);
}

static void a_long_pause_is_an_idle_gpu(void **state)
{
    Trace trace = {",GPU_ID"};
    add_steps(&trace, 4000000, ",3");
    trace_load(&trace, *state);
    assert_findings(*state, NULL, "rule," STAKES ",view,where",
                    "idle-gpu|high|gpu3|4000000|timeline|end_ns >= 10000000 && start_ns <= 16000000");
    assert_contains(findings_of(*state, NULL, "evidence", (Criteria){0}),
                    "4.00 ms of 23.0 ms (17.4 %), in 1 pause");
    assert_quiet(*state, NULL, .conditions = LIST("dispatch < 10"));
}

static void missing_dispatches_counters_and_loading_code_are_no_idling(void **state)
{
    Trace trace = {0};
    add_steps(&trace, 0, "");
    trace.next_id += 50;
    trace_add(&trace, 5, "step", 0, 1000000, "");
    trace.next_id += 50;
    trace_add(&trace, 1, "step", 90000000, 1000000, "");
    trace_load(&trace, *state);
    assert_quiet(*state, NULL);

    add_steps(&trace, 0, "");
    trace_add(&trace, 1, "check", 90000000, 1000, "");
    trace_load(&trace, *state);
    assert_quiet(*state, NULL);

    trace.columns = ",SQ_WAVES";
    add_steps(&trace, 90000000, ",64");
    trace_load(&trace, *state);
    assert_quiet(*state, NULL);
}

static void short_kernels_with_longer_gaps_are_launch_bound(void **state)
{
    Trace trace = {",GPU_ID"};
    trace_add(&trace, 65, "tiny", 8000, 2000, ",0");
    trace_add(&trace, 64, "fair", 8000, 50000, ",0");
    trace_add(&trace, 1, "tiny", 0, 2000, ",0");
    trace_load(&trace, *state);
    /* Start-up lasts until fair has run, so on the whole it is not. */
    assert_quiet(*state, NULL);
    trace_add(&trace, 65, "tiny", 8000, 2000, ",0");
    trace_load(&trace, *state);
    assert_findings(
        *state, NULL, "rule," STAKES ",evidence",
        "launch-bound|high|gpu0|512000|For 640 µs it waits more than it works: 64 dispatches run 2.00 µs "
        "each, with 8.00 µs between them.");
}

/* Of the 1,997 gaps of 18 µs after start-up, 1,984 make whole stretches of 32. */
static void only_a_counter_means_that_counters_were_collected(void **state)
{
    load(*state, CASE("findings/extra-column.csv"));
    assert_findings(*state, NULL, "rule,at_stake_ns", "launch-bound|35712000");
    static const char *const columns[][2] = {{",batch_size", "launch-bound"},
                                             {",loss", "launch-bound"},
                                             {",SQ_WAVES", ""},
                                             {",SQ_INSTS_VALU_FLOPS_FP32_TRANS", ""}};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        Trace trace = {columns[i][0]};
        trace_add(&trace, 65, "tiny", 8000, 2000, ",64");
        trace_load(&trace, *state);
        assert_findings(*state, NULL, "rule", columns[i][1]);
    }
}

static void communication_is_exposed_where_nothing_runs_beside_it(void **state)
{
    load_csv(*state, "Kernel_Name,Queue_ID,Start_Timestamp,End_Timestamp\n"
                     "compute,0,1000,61000\nncclHidden,1,2000,22000\nncclLate,1,51000,101000\n");
    assert_findings(*state, NULL, "rule," STAKES, "exposed-communication|high|ncclLate|40000");
    load_csv(
        *state,
        "Kernel_Name,Start_Timestamp,End_Timestamp,SQ_WAVES\ncompute,1000,61000,4\nnccl,62000,99000,4\n");
    assert_quiet(*state, NULL);
}

static void a_slow_first_call_and_an_outlier_are_told_apart(void **state)
{
    Trace trace = {",Grid_Size"};
    trace_add(&trace, 1, "solve", 0, 400000, ",64");
    trace_add(&trace, 10, "solve", 0, 100000, ",64");
    trace_add(&trace, 1, "solve", 0, 900000, ",64");
    trace_add(&trace, 10, "solve", 0, 100000, ",64");
    trace_load(&trace, *state);
    assert_findings(
        *state, NULL, "rule," STAKES ",where",
        "outlying-dispatches|high|solve|800000|kernel == \"solve\" && grid == 64 && duration_ns > 200000; "
        "slow-first-dispatch|medium|solve|300000|kernel == \"solve\" && grid == 64");
    assert_findings(*state, "slow-first-dispatch", "evidence",
                    "The first of 22 calls with one grid takes 400 µs, against a median of 100 µs.");
}

static void another_grid_or_a_second_kind_of_call_is_no_outlier(void **state)
{
    Trace trace = {",Grid_Size"};
    trace_add(&trace, 1, "grids", 0, 900000, ",640");
    trace_add(&trace, 20, "grids", 0, 100000, ",64");
    trace_add(&trace, 8, "kinds", 0, 900000, ",64");
    trace_add(&trace, 20, "kinds", 0, 100000, ",64");
    trace_load(&trace, *state);
    assert_quiet(*state, NULL);
    trace_add(&trace, 1, "jitters", 0, 9000, ",64");
    trace_add(&trace, 20, "jitters", 0, 2000, ",64");
    trace_load(&trace, *state);
    assert_quiet(*state, NULL);
}

static void a_few_calls_can_make_the_total(void **state)
{
    Trace trace = {",Grid_Size"};
    trace_add(&trace, 38, "copy", 0, 10000, ",64");
    trace_add(&trace, 2, "copy", 0, 310000, ",6400");
    trace_load(&trace, *state);
    assert_findings(
        *state, NULL, "rule," STAKES ",evidence",
        "few-calls-dominate|high|copy|600000|2 of its 40 calls take 620 µs of its 1.00 ms (62.0 %); the "
        "others average 10.0 µs.");
}

static void kernel_statistics_show_one_call_that_does(void **state)
{
    Fixture *fixture = *state;
    Profile *profile =
        load_csv(fixture, "Name,Calls,TotalDurationNs,AverageNs,Percentage,MinNs,MaxNs,StdDev\n"
                          "copy,41,1000000,24390,50,10000,600000,92143\n"
                          "solve,100,1000000,10000,50,9000,11000,500\n");
    const Query query = {"findings", .columns = "rule,subject,at_stake_ns,view", .limit = SIZE_MAX};
    Result *result = view_run(fixture->engine, profile, &query, SHAPE_ROWS, &fixture->task);
    assert_int_equal(result->sheet.row_count, 1);
    assert_string_equal(cell_text(fixture, result->sheet.table, "rule", 0), "few-calls-dominate");
    assert_string_equal(cell_text(fixture, result->sheet.table, "at_stake_ns", 0), "590000");
    assert_string_equal(cell_text(fixture, result->sheet.table, "view", 0), "kernels");
    result_release(result);
}

/* Every rank's kernels add up to 2 ms, and each host has its own clock. */
static void a_straggler_shows_though_the_others_wait_in_a_collective(void **state)
{
    Fixture *fixture = *state;
    for (int rank = 0; rank < 4; rank++) {
        const int start = 1000 + rank * 100000000;
        const int middle = start + (rank == 2 ? 1900000 : 1000000);
        scratch_write(
            fixture, strings_printf(fixture->engine->strings, "rank%d.csv", rank),
            strings_printf(fixture->engine->strings,
                           "Kernel_Name,Start_Timestamp,End_Timestamp\nsolve,%d,%d\nncclAllReduce,%d,%d\n",
                           start, middle, middle, start + 2000000));
    }
    load(fixture, fixture->folder);
    assert_findings(
        fixture, "straggler", STAKES ",view,evidence",
        "high|rank 2|3600000|ranks|Apart from communication, its kernels take 1.90 ms, 90.0 % more than "
        "the median of 4 (1.00 ms).");
    assert_quiet(fixture, "straggler", .conditions = LIST("rank != 2"));
    assert_quiet(fixture, "idle-gpu");
}

static void runs_are_compared_within_their_region(void **state)
{
    load_csv(*state,
             "rank,region,runtime_s,PAPI_TOT_INS\n0,solve,10,5\n1,solve,10,5\n2,solve,13,5\n3,solve,10,5\n"
             "0,setup,1,5\n1,setup,1.05,5\n2,setup,1,5\n3,setup,1,5\n");
    assert_findings(*state, NULL, "rule," STAKES ",where,by",
                    "straggler|high|rank 2 in solve|12000000000|region == \"solve\"|rank");
}

static void without_times_runs_are_compared_by_cycles(void **state)
{
    load_csv(*state, "rank,PAPI_TOT_CYC\n0,1000000000\n1,1150000000\n2,1000000000\n3,1000000000\n");
    assert_findings(*state, NULL, STAKES, "medium|rank 1|-");
    load_csv(*state, "size,runtime_s,PAPI_TOT_CYC\n1,1,1000\n2,1,1000\n3,1,1000\n4,90,90000\n");
    assert_quiet(*state, NULL);
}

static void a_cancelled_search_gives_nothing(void **state)
{
    Fixture *fixture = *state;
    Trace trace = {0};
    add_steps(&trace, 4000000, "");
    trace_load(&trace, fixture);
    TaskControl control = {.cancelled = true};
    Task task = engine_task(fixture->engine, &control);
    assert_null(
        view_run(fixture->engine, fixture->profiles.items[0], &(Query){"findings"}, SHAPE_ROWS, &task));
    assert_int_equal(task.error.kind, ERROR_CANCELLED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_long_pause_is_an_idle_gpu),
        FIXTURE_TEST(missing_dispatches_counters_and_loading_code_are_no_idling),
        FIXTURE_TEST(short_kernels_with_longer_gaps_are_launch_bound),
        FIXTURE_TEST(only_a_counter_means_that_counters_were_collected),
        FIXTURE_TEST(communication_is_exposed_where_nothing_runs_beside_it),
        FIXTURE_TEST(a_slow_first_call_and_an_outlier_are_told_apart),
        FIXTURE_TEST(another_grid_or_a_second_kind_of_call_is_no_outlier),
        FIXTURE_TEST(a_few_calls_can_make_the_total),
        FIXTURE_TEST(kernel_statistics_show_one_call_that_does),
        FIXTURE_TEST(a_straggler_shows_though_the_others_wait_in_a_collective),
        FIXTURE_TEST(runs_are_compared_within_their_region),
        FIXTURE_TEST(without_times_runs_are_compared_by_cycles),
        FIXTURE_TEST(a_cancelled_search_gives_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
