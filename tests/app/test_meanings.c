/* What the schema declares, as groups and comparisons show it. The inputs are small enough to add up by hand.
 */
#include "command.h"

#include <countertop/model/schema.h>

#define LAST_LINE(...) last_line(COMMAND_CSV(*state, __VA_ARGS__))

static const char *last_line(const char *text)
{
    return (const char *)memrchr(text, '\n', strlen(text) - 1) + 1;
}

static void an_event_is_known_under_every_spelling(void **state)
{
    const Schema *schema = ((Fixture *)*state)->engine->schema;
    static const char *const times[] = {"cycles",
                                        "cycles:u",
                                        "cpu_core/cycles/u",
                                        "cpu/cycles:uk/",
                                        "perf::CYCLES",
                                        "cycles:ppp@2",
                                        "cycles [cpu_atom]",
                                        "task-clock:u",
                                        "armv8_pmuv3_0/cpu_cycles/",
                                        "papi_tot_cyc"};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        assert_true(schema_find(schema, VOCABULARY_CPU, times[i])->column.is_time);
    static const char *const others[] = {
        "gflops_per_s", "stalled-cycles-backend", "cycles@stddev", "cycles:enter", "bicycles", "gb_s",
        "bus-cycles"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        const SchemaEntry *entry = schema_find(schema, VOCABULARY_CPU, others[i]);
        assert_false(entry && entry->column.is_time);
    }
    assert_int_equal(schema_find(schema, VOCABULARY_AMD, "LDSBankConflict")->column.unit, UNIT_PERCENT);
    assert_int_equal(schema_find(schema, VOCABULARY_AMD, "LdsBankConflict")->column.unit, UNIT_NONE);
    assert_null(schema_find(schema, VOCABULARY_AMD, "step"));
}

/* A raw counter is a count though its name has PER in it, and a quotient is a level though its name hides
 * that. */
static void the_counters_of_newer_gpus_fold_by_their_definitions(void **state)
{
    const char *path = scratch_write(*state, "pmc.csv",
                                     "Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp,GCEA_SARB_REQ_"
                                     "PER_VC_sum,TX_VMW_VMW_LATENCY,L0CacheHit,WGPUtilization\n"
                                     "0,k,10,20,1,10,40,20\n1,k,30,40,2,30,60,40\n");
    assert_string_equal(
        LAST_LINE(path, "--columns=GCEA_SARB_REQ_PER_VC_sum,TX_VMW_VMW_LATENCY,L0CacheHit,WGPUtilization"),
        "3,40,50,30\n");
}

static void rocprofs_derived_totals_add_up(void **state)
{
    assert_string_equal(LAST_LINE(CASE("values/totals"),
                                  "--columns=SQ_WAVES,TOTAL_32_OPS,MfmaFlopsF16,ValuIops,WRITE_REQ_"
                                  "32B,TCP_UTCL1_STALL_INFLIGHT_MAX_sum"),
                        "4000,4000,4000,4000,4000,4000\n");
    assert_string_equal(
        LAST_LINE(CASE("values/ops.csv"), "--derive=x=TOTAL_64_OPS / duration_ns", "--columns=x"), "1000\n");
}

static const char *on_kernel(Fixture *fixture, const char *formula)
{
    const char *path = scratch_write(fixture, "calls.csv",
                                     "KernelName,grd,BeginNs,EndNs,SQ_WAVES,SQ_INSTS,mine,TCC_HIT_sum\n"
                                     "k,64,10,20,2,40,100,6\nk,64,30,60,6,40,300,\n");
    return last_line(COMMAND_CSV(fixture, path, "--columns=x", "--derive",
                                 strings_printf(fixture->engine->strings, "x=%s", formula)));
}

static void a_mean_beside_a_sum_is_not_off_by_the_calls(void **state)
{
    static const char *const cases[][2] = {
        {"mine / duration_ns", "10\n"}, /* (100 + 300) / (10 + 30) */
        {"duration_ns / mine", "0.1\n"},
        {"SQ_WAVES / grid", "0.0625\n"},
        {"SQ_WAVES + mine", "204\n"},
        {"SQ_WAVES * mine", "2000\n"}, /* 2 × 100 + 6 × 300 */
        {"SQ_WAVES * (mine / 100)", "20\n"},
        {"SQ_INSTS > grid", "0\n"},
        {"duration_ns / mean_ns", "1\n"},
        /* These stay totals. */
        {"SQ_INSTS > 50 && mine > 50", "1\n"},
        {"SQ_INSTS / SQ_WAVES * grid", "640\n"},
        {"grid / SQ_WAVES * SQ_INSTS * SQ_WAVES", "5120\n"},
        {"total(SQ_INSTS) / grid", "1.25\n"},
        {"SQ_WAVES + 1", "9\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(on_kernel(*state, cases[i][0]), cases[i][1]);
}

static void a_figure_per_call_is_of_the_calls_that_were_counted(void **state)
{
    assert_string_equal(on_kernel(*state, "TCC_HIT_sum / calls"), "6\n");
    assert_string_equal(on_kernel(*state, "TCC_HIT_sum / total_ns"), "0.6\n");
    assert_string_equal(on_kernel(*state, "TCC_HIT_sum / calls > 5 && calls == 2"), "1\n");
    /* A share that was counted on some calls stands for all their time. */
    assert_string_equal(on_kernel(*state, "total_ns * (TCC_HIT_sum / SQ_INSTS)"), "6\n");
    assert_string_equal(LAST_LINE(CASE("values/partial-counter/after"), "--baseline",
                                  CASE("values/partial-counter/before"), "--view=kernels",
                                  "--columns=SQ_WAVES@change"),
                        "0\n");
}

static void a_partial_sum_is_marked(void **state)
{
    const char *const rotating = CASE("values/rotating");
    assert_contains(COMMAND_OUTPUT(*state, rotating, "--format=text", "--columns=kernel,SQ_WAVES"),
                    "131,072?");
    assert_contains(COMMAND(*state, rotating, "--format=csv", "--columns=SQ_WAVES").messages, "only 2 of 4");
    assert_string_equal(COMMAND(*state, rotating, "--format=csv", "--columns=gap_ns,duration_ns").messages,
                        "");
    assert_contains(
        LAST_LINE(rotating, "--view=metrics", "--match-metrics=^l2_hit_rate$", "--columns=value,note"),
        ",its counters were never counted in the same dispatch");
}

static void threads_share_their_time_and_add_their_rates(void **state)
{
    const char *const path = CASE("values/likwid-socket.csv");
    const char *const columns =
        "--columns=runtime_s,Memory bandwidth [MBytes/s],Memory data volume [GBytes],cpi";
    assert_string_equal(LAST_LINE(path, "--by=region", columns), "10,40000,400,2\n");
    const char *exported = scratch_write(*state, "runs.csv", COMMAND_CSV(*state, path, "--view=runs"));
    assert_string_equal(LAST_LINE(exported, "--by=region", columns), "10,40000,400,2\n");
    assert_string_equal(LAST_LINE(path, "--by=region", "--derive=sum=total(runtime_s)",
                                  "--derive=ms=runtime_s * 1000", "--columns=sum,ms"),
                        "40,10000\n");
}

static void a_quotient_without_its_formula_is_not_averaged(void **state)
{
    const char *path = scratch_write(*state, "likwid.csv",
                                     "TABLE,Group 1 Metric,L2CACHE,2\nMetric,HWThread 0,HWThread 1\n"
                                     "L2 miss ratio,0.1,0.9\nClock [MHz],2000,3000\n");
    assert_string_equal(LAST_LINE(path, "--by=group", "--columns=L2 miss ratio,Clock [MHz]"), ",2500\n");
}

/* Two CPUs of one socket for 1 s and then 0.5 s. Only the first reads the socket's meter. */
static void intervals_add_up_and_cpus_do_not(void **state)
{
    const char *path = scratch_write(*state, "perf.csv",
                                     "1.000000000,CPU0,100,,instructions,1000,100.00,,\n"
                                     "1.000000000,CPU1,300,,instructions,1000,100.00,,\n"
                                     "1.000000000,CPU0,40.00,Joules,power/energy-pkg/,1000,100.00,,\n"
                                     "1.500000000,CPU0,50,,instructions,1000,100.00,,\n"
                                     "1.500000000,CPU1,150,,instructions,1000,100.00,,\n"
                                     "1.500000000,CPU0,20.00,Joules,power/energy-pkg/,1000,100.00,,\n");
    const CommandOutcome all = COMMAND(
        *state, path, "--format=csv", "--derive=all=1", "--by=all", "--derive=rate=instructions / runtime_s",
        "--derive=cost=package_energy / instructions", "--columns=runtime_s,rate,package_energy,cost");
    assert_string_equal(last_line(all.output), "1.5,400,60,0.1\n");
    assert_string_equal(all.messages, "");
    assert_string_equal(
        LAST_LINE(CASE("values/perf-watts.txt"), "--derive=all=1", "--by=all", "--columns=temp1,power1"),
        "45,100\n");
}

static void energy_adds_up_over_sockets_but_not_over_runs(void **state)
{
    const char *const columns = "--columns=metric,unit,value";
    const char *once = file_content(*state, CASE("values/two-sockets.txt"));
    assert_string_equal(LAST_LINE(CASE("values/two-sockets.txt"), "--view=metrics", columns),
                        "package_energy,J per run,900\n");
    const char *twice = scratch_write(
        *state, "twice.txt", strings_printf(((Fixture *)*state)->engine->strings, "%s%s", once, once));
    assert_string_equal(LAST_LINE(twice, "--view=metrics", columns), "package_energy,J per run,900\n");
    const char *const page = SAMPLE("mummi-stream-mira.txt");
    assert_contains(COMMAND_CSV(*state, page, "--view=metrics", columns), "\nenergy,J of a node");
}

static void rows_of_a_users_table_are_runs_of_their_own(void **state)
{
    const char *path =
        scratch_write(*state, "sweep.csv", "app,cpu,thread,runtime_s\na,Xeon,1,8\na,Epyc,2,4\n");
    assert_string_equal(LAST_LINE(path, "--by=app", "--columns=runtime_s"), "12\n");
}

static void papis_timer_and_an_event_of_its_name_stay_apart(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    assert_string_equal(LAST_LINE(CASE("values/papi-cycles"), "--columns=cycles,perf::CYCLES,ipc"),
                        "9000000,2000000,2\n");
}

static const char *write_counters(Fixture *fixture, const char *name, const char *values)
{
    return scratch_write(
        fixture, name,
        strings_printf(fixture->engine->strings,
                       "KernelName,BeginNs,EndNs,TCC_HIT_sum,TCC_MISS_sum,TCC_ATOMIC_sum\nk,10,1010,%s\n",
                       values));
}

static void percentages_change_in_points_and_tiny_counts_do_not_lead(void **state)
{
    const char *before = write_counters(*state, "before.csv", "5000,5000,1");
    const char *now = write_counters(*state, "now.csv", "6000,4000,9");
    assert_string_equal(
        LAST_LINE(now, "--baseline", before, "--view=kernels", "--columns=l2_hit_rate@change"), "10\n");
    assert_contains(COMMAND_OUTPUT(*state, now, "--baseline", before, "--view=kernels",
                                   "--columns=l2_hit_rate@change", "--format=text"),
                    "+10.0 pt");
    const char *moved = COMMAND_CSV(*state, now, "--baseline", before, "--view=metrics", "--sort=-moved",
                                    "--columns=metric,change_percent,change_unit");
    assert_contains(moved, "\nl2_hit_rate,10,points\n");
    assert_true(strstr(moved, "\nl2_hit_rate,") < strstr(moved, ",800,percent\n"));
}

static void the_machine_reaches_a_baseline_of_the_same_description(void **state)
{
    const char *now = shared_data(*state, "workloads/pytorch-mi300/pmc_perf.csv");
    const char *before = shared_data(*state, "workloads/pytorch-mi300/no_swizzle_pmc_perf.csv");
    assert_near(strtod(LAST_LINE(now, "--baseline", before, "--machine=MI325X", "--filter=^micro_tk",
                                 "--view=kernels", "--columns=mfma_utilization@baseline"),
                       NULL),
                70.70, 0.005);
    assert_string_equal(LAST_LINE(shared_data(*state, "workloads/vcopy-mi300x"), "--baseline",
                                  shared_data(*state, "workloads/vcopy-mi200"), "--set=cu_count=1",
                                  "--view=kernels", "--derive=units=$cu_count",
                                  "--columns=units,units@baseline"),
                        "1,104\n");
}

static void regions_of_unknown_nesting_are_added_in_doubt(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
#define REGION(name, count) \
    "{\"" name "\":{\"region_count\":\"1\",\"cycles\":\"9\",\"PAPI_TOT_INS\":\"" count "\"}}"
    const char *path = scratch_write(
        *state, "rank_0000",
        "{\"cpu in mhz\":\"2000\",\"threads\":[{\"id\":\"1\",\"regions\":[" REGION("a", "100") "," REGION(
            "b", "30") "]},\n"
                       "{\"id\":\"2\",\"regions\":[" REGION("b", "5") "]}]}\n");
    const char *by_thread = COMMAND_OUTPUT(*state, path, "--format", "text", "--by", "thread", "--columns",
                                           "thread,PAPI_TOT_INS");
    assert_contains(by_thread, "130?");
    assert_lacks(by_thread, "5?");
    const char *by_region = COMMAND_OUTPUT(*state, path, "--format", "text", "--by", "region", "--columns",
                                           "region,PAPI_TOT_INS");
    assert_contains(by_region, "35");
    assert_lacks(by_region, "?");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(an_event_is_known_under_every_spelling),
        FIXTURE_TEST(the_counters_of_newer_gpus_fold_by_their_definitions),
        FIXTURE_TEST(rocprofs_derived_totals_add_up),
        FIXTURE_TEST(a_mean_beside_a_sum_is_not_off_by_the_calls),
        FIXTURE_TEST(a_figure_per_call_is_of_the_calls_that_were_counted),
        FIXTURE_TEST(a_partial_sum_is_marked),
        FIXTURE_TEST(threads_share_their_time_and_add_their_rates),
        FIXTURE_TEST(a_quotient_without_its_formula_is_not_averaged),
        FIXTURE_TEST(intervals_add_up_and_cpus_do_not),
        FIXTURE_TEST(energy_adds_up_over_sockets_but_not_over_runs),
        FIXTURE_TEST(rows_of_a_users_table_are_runs_of_their_own),
        FIXTURE_TEST(papis_timer_and_an_event_of_its_name_stay_apart),
        FIXTURE_TEST(percentages_change_in_points_and_tiny_counts_do_not_lead),
        FIXTURE_TEST(the_machine_reaches_a_baseline_of_the_same_description),
        FIXTURE_TEST(regions_of_unknown_nesting_are_added_in_doubt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
