#include "command.h"

#include <countertop/formula/bounds.h>

/* The rows, without their header. */
static const char *metrics_of(Fixture *fixture, const char *content, const char *columns)
{
    return strchr(COMMAND_CSV(fixture, scratch_write(fixture, "runs.txt", content), "--view=runs",
                              "--columns", columns),
                  '\n') +
           1;
}

static double number_of(Fixture *fixture, const char *path, const char *column)
{
    return strtod(strchr(COMMAND_CSV(fixture, path, "--view=runs", "--columns", column), '\n') + 1, NULL);
}

static void every_tool_speaks_one_vocabulary(void **state)
{
    static const char *const headers[] = {
        "PAPI_TOT_CYC,PAPI_TOT_INS,PAPI_L1_DCM,PAPI_L2_TCM,PAPI_L3_TCM,PAPI_TLB_DM,PAPI_BR_INS,PAPI_BR_MSP,"
        "PAPI_RES_STL,PAPI_DP_OPS",
        "cycles,instructions,L1-dcache-load-misses,l2_rqsts.miss,LLC-load-misses,dTLB-load-misses,branches,"
        "branch-misses,stalled-cycles-backend,fp_ret_sse_avx_ops.all",
        "cycles:u,instructions:u,L1-dcache-load-misses:u,l2_rqsts.miss:u,LLC-load-misses:u,dTLB-load-misses:"
        "u,branch-instructions:u,branch-misses:u,cycle_activity.stalls_total:u,fp_ret_sse_avx_ops.all:u",
        "CPU_CLK_UNHALTED_CORE,INSTR_RETIRED_ANY,L1D_REPLACEMENT,L2_RQSTS_MISS,MEM_LOAD_RETIRED_L3_MISS,PAPI_"
        "TLB_DM,BR_INST_RETIRED_ALL_BRANCHES,BR_MISP_RETIRED_ALL_BRANCHES,CYCLE_ACTIVITY_STALLS_TOTAL,"
        "RETIRED_SSE_AVX_FLOPS_ALL",
        "PM_RUN_CYC,PM_INST_CMPL,PM_LD_MISS_L1,PM_DATA_FROM_L2MISS,PM_DATA_FROM_L3MISS,PM_DTLB_MISS,PM_BR_"
        "CMPL,PM_BR_MPRED_CMPL,PM_CMPLU_STALL,PAPI_FP_OPS"};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        const char *table =
            strings_printf(((Fixture *)*state)->engine->strings,
                           "%s,runtime_s\n1000,2000,80,40,20,10,400,4,250,600,2\n", headers[i]);
        assert_string_equal(metrics_of(*state, table,
                                       "ipc,cpi,l1_mpki,l2_mpki,llc_mpki,tlb_mpki,branch_mpki,branch_miss_"
                                       "rate,stall_share,cpu_flop_rate"),
                            "2,0.5,40,20,10,5,2,1,25,300\n");
    }
}

/* Stalls are 100 - 30 - 10 percent of cycles, and 0.004 wrong branches a cycle are 2 percent of 0.2. */
static void power5_shares_come_from_each_run_s_own_cycles(void **state)
{
    const char *path = scratch_write(
        *state, "power5.csv",
        "job,PM_RUN_CYC,PM_GRP_CMPL,PM_GCT_NOSLOT_CYC,PM_BR_ISSUED,PM_BR_MPRED_CR,PM_BR_MPRED_TA\n"
        "app,1000,300,,,,\napp,2000,,200,,,\napp,4000,,,800,,\napp,8000,,,,24,8\n");
    char *rest = NULL;
    const char *row = strchr(
        COMMAND_CSV(*state, path, "--view=runs", "--by=job", "--columns", "stall_share,branch_miss_rate"),
        '\n');
    assert_near(strtod(row + 1, &rest), 60, 1e-9);
    assert_near(strtod(rest + 1, NULL), 2, 1e-9);
}

static void run_cycles_go_with_run_instructions(void **state)
{
    assert_string_equal(metrics_of(*state, "PM_RUN_CYC,PM_INST_CMPL,PM_RUN_INST_CMPL\n1000,800,500\n",
                                   "ipc,PAPI_TOT_INS,cpi_breakdown"),
                        "0.5,500,2\n");
}

static void an_event_may_share_the_name_of_its_part(void **state)
{
    assert_string_equal(metrics_of(*state,
                                   "CPU_CYCLES,INST_RETIRED\n"
                                   "10,30\n",
                                   "ipc"),
                        "3\n");
}

static void vector_instructions_count_by_width(void **state)
{
    assert_string_equal(metrics_of(*state,
                                   "runtime_s,FP_ARITH_INST_RETIRED_SCALAR_DOUBLE,FP_ARITH_INST_RETIRED_128B_"
                                   "PACKED_DOUBLE,FP_ARITH_INST_RETIRED_256B_PACKED_DOUBLE\n"
                                   "0.5,1,10,100\n",
                                   "cpu_flop_rate"),
                        "842\n");
}

static void privilege_levels_are_never_mixed(void **state)
{
    assert_string_equal(metrics_of(*state,
                                   "100,,cycles:u,9,100.00,,\n"
                                   "100,,cycles:k,9,100.00,,\n"
                                   "250,,instructions:u,9,100.00,,\n"
                                   "50,,instructions:k,9,100.00,,\n",
                                   "cpu_cycles,ipc"),
                        "200,1.5\n");
    assert_string_equal(metrics_of(*state,
                                   "100,,cpu/cycles/k,9,100.00,,\n"
                                   "50,,instructions:k,9,100.00,,\n",
                                   "ipc"),
                        "0.5\n");
    const char *mixed = scratch_write(*state, "mixed.txt",
                                      "100,,cycles,9,100.00,,\n"
                                      "50,,instructions:u,9,100.00,,\n");
    assert_contains(COMMAND_ERROR(*state, ERROR_USAGE, mixed, "--columns=ipc"), "needs counters");
}

static void hybrid_counts_add_up_only_unscaled(void **state)
{
    assert_string_equal(metrics_of(*state,
                                   "100,,cpu_core/cycles/,9,100.00,,\n"
                                   "60,,cpu_atom/cycles/,9,100.00,,\n"
                                   "200,,cpu_core/instructions/,9,100.00,,\n"
                                   "30,,cpu_atom/instructions/,9,100.00,,\n"
                                   "8,,cpu_core/dTLB-load-misses/,9,100.00,,\n"
                                   "<not supported>,,cpu_atom/dTLB-load-misses/,9,100.00,,\n",
                                   "cpu_cycles,ipc,tlb_mpki"),
                        "160,1.4375,\n");
    assert_string_equal(metrics_of(*state,
                                   "100,,cpu_core/cycles/,9,90.00,,\n"
                                   "60,,cpu_atom/cycles/,9,10.00,,\n"
                                   "200,,cpu_core/instructions/,9,90.00,,\n"
                                   "30,,cpu_atom/instructions/,9,10.00,,\n",
                                   "cpu_cycles,ipc,ipc_core,ipc_atom"),
                        ",,2,0.5\n");
    assert_string_equal(metrics_of(*state,
                                   "100,,cpu_core/cycles/u,9,100.00,,\n"
                                   "<not counted>,,cpu_atom/cycles/u,9,0.00,,\n",
                                   "cpu_cycles"),
                        "100\n");
}

static void papi_timer_ticks_are_no_cycles(void **state)
{
    const char *path = scratch_write(*state, "runs.csv", "cycles,real_time_nsec,PAPI_TOT_INS\n10,5,20\n");
    assert_contains(COMMAND_ERROR(*state, ERROR_USAGE, path, "--columns=ipc"), "needs PAPI_TOT_CYC");
}

static void energy_follows_from_power_and_time(void **state)
{
    const char *path = scratch_write(*state, "runs.csv",
                                     "job,runtime_s,power_sys,power_cpu,power_mem\n"
                                     "a,1,100,50,10\n"
                                     "a,3,100,70,30\n");
    const char *columns = "--columns=energy,cpu_power_share,memory_power_share,energy_delay";
    assert_contains(COMMAND_CSV(*state, path, columns), "\n100,50,10,100\n300,70,30,900\n");
    assert_contains(COMMAND_CSV(*state, path, columns, "--by=job"), "\n400,65,25,500\n");
    assert_near(number_of(*state, SAMPLE("mummi-stream-mira.txt"), "energy_delay"),
                86733.421779 * 1578.92383099, 0.01);
}

static void every_alternative_is_a_sound_formula(void **state)
{
    Fixture *fixture = *state;
    const Catalog *catalog = engine_catalog(fixture->engine);
    const Scope scope = {.engine = fixture->engine,
                         .table = load(fixture, SAMPLE("mummi-stream-mira.txt"))->tables[SUBJECT_RUNS],
                         .catalog = catalog};
    Compiler *compiler = compiler_new(fixture->engine->strings, &scope);
    for (const Metric *metric = catalog_find(catalog, "cpu_cycles");
         metric <= catalog_find(catalog, "energy_delay"); metric++) {
        for (size_t i = 0; i < metric->formulas.count; i++) {
            const Metric alone = {metric->name, .peaks = {&metric->formulas.items[i], 1}};
            const Attempt attempt = compile_peak(compiler, &alone);
            if (attempt.availability == METRIC_FAULTY) fail_msg("%s: %s", metric->name, attempt.reason);
        }
    }
    compiler_delete(compiler);
}

static void an_export_reads_back(void **state)
{
    const char *const sources[][2] = {{SAMPLE("mummi-spmz-systemg.txt"), "--by=frequency"},
                                      {SAMPLE("mummi-stream-mira.txt"), "--by=system"},
                                      {scratch_write(*state, "perf.txt",
                                                     " 1.000000000,CPU0,100,,cycles:u,9,50.00,,\n"
                                                     " 1.000000000,CPU1,101,,cycles:u,9,50.00,,\n"
                                                     " 1.000000000,CPU0,71,,instructions:u,9,100.00,,\n"
                                                     " 1.000000000,CPU1,72,,instructions:u,9,100.00,,\n"
                                                     " 2.000000000,CPU0,200,,cycles:u,9,50.00,,\n"
                                                     " 2.000000000,CPU1,201,,cycles:u,9,50.00,,\n"
                                                     " 2.000000000,CPU0,144,,instructions:u,9,100.00,,\n"
                                                     " 2.000000000,CPU1,145,,instructions:u,9,100.00,,\n"),
                                       "--by=time_s"}};
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const char *exported = COMMAND_CSV(*state, sources[i][0], "--view=runs");
        const char *copy = scratch_write(*state, "copy.csv", exported);
        assert_string_equal(COMMAND_CSV(*state, copy, "--view=runs", "--strict"), exported);
        assert_string_equal(COMMAND_CSV(*state, copy, "--view=runs", sources[i][1]),
                            COMMAND_CSV(*state, sources[i][0], "--view=runs", sources[i][1]));
    }
}

static void real_files_agree_with_perf(void **state)
{
    assert_near(number_of(*state, shared_data(*state, "cpu/perf/life_v4_2.txt"), "ipc"), 2.45, 0.005);
    assert_near(number_of(*state, shared_data(*state, "cpu/perf/german-hybrid.txt"), "ipc_core"), 2.22,
                0.005);
}

static void a_cores_pmu_does_not_change_the_metrics(void **state)
{
    static const char *const spellings[][2] = {
        {"", ""}, {"armv8_pmuv3_0/", "/"}, {"armv8_cortex_a72/", "/u"}, {"", " [armv8_pmuv3_0]"}, {"", ":u"}};
    static const char *const events[][2] = {{"cpu_cycles", "1000"},       {"inst_retired", "2000"},
                                            {"l1d_cache_refill", "80"},   {"br_retired", "400"},
                                            {"br_mis_pred_retired", "4"}, {"stall_backend", "250"}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        Text text = {0};
        for (size_t j = 0; j < COUNT_OF(events); j++)
            text_printf(&text, "%s,,%s%s%s,9,50.00,,\n", events[j][1], spellings[i][0], events[j][0],
                        spellings[i][1]);
        assert_string_equal(
            metrics_of(*state, text_string(&text), "ipc,l1_mpki,branch_miss_rate,stall_share"),
            "2,40,1,25\n");
        text_done(&text);
    }
    assert_string_equal(metrics_of(*state, file_content(*state, CASE("opening/perf-hybrid-cpu-cycles.txt")),
                                   "ipc,ipc_core,ipc_atom"),
                        ",2,1\n");
}

static void big_and_little_cores_add_up_and_other_pmus_do_not(void **state)
{
    assert_string_equal(
        metrics_of(*state,
                   "100,,armv8_cortex_a53/cycles/,9,100.00,,\n60,,armv8_cortex_a72/cycles/,9,100.00,,\n"
                   "7,,arm_dsu_0/cycles/,9,100.00,,\n320,,instructions,9,100.00,,\n",
                   "cpu_cycles,ipc"),
        "160,2\n");
    assert_string_equal(
        metrics_of(*state,
                   "100,,armv8_cortex_a53/cycles/,9,70.00,,\n60,,armv8_cortex_a72/cycles/,9,30.00,,\n",
                   "cpu_cycles"),
        "\"\"\n");
}

static void perfs_metrics_follow_the_catalogs(void **state)
{
    const char *path = scratch_write(
        *state, "runs.txt", "3,,cycles,9,100.00,20.0,%  tma_retiring\n4,,instructions,9,100.00,1.3,IPC\n");
    assert_contains(COMMAND_CSV(*state, path),
                    "run,cycles,instructions,ipc,tma_retiring,IPC_in_file\n#1,3,4,1.33333");
}

static void likwids_ranks_are_peers_on_any_cpu(void **state)
{
    assert_contains(COMMAND_CSV(*state, CASE("opening/likwid-mpirun.csv"), "--view=findings"),
                    "than the median of 4");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_tool_speaks_one_vocabulary),
        FIXTURE_TEST(power5_shares_come_from_each_run_s_own_cycles),
        FIXTURE_TEST(run_cycles_go_with_run_instructions),
        FIXTURE_TEST(an_event_may_share_the_name_of_its_part),
        FIXTURE_TEST(vector_instructions_count_by_width),
        FIXTURE_TEST(privilege_levels_are_never_mixed),
        FIXTURE_TEST(hybrid_counts_add_up_only_unscaled),
        FIXTURE_TEST(a_cores_pmu_does_not_change_the_metrics),
        FIXTURE_TEST(big_and_little_cores_add_up_and_other_pmus_do_not),
        FIXTURE_TEST(perfs_metrics_follow_the_catalogs),
        FIXTURE_TEST(likwids_ranks_are_peers_on_any_cpu),
        FIXTURE_TEST(papi_timer_ticks_are_no_cycles),
        FIXTURE_TEST(energy_follows_from_power_and_time),
        FIXTURE_TEST(every_alternative_is_a_sound_formula),
        FIXTURE_TEST(an_export_reads_back),
        FIXTURE_TEST(real_files_agree_with_perf),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
