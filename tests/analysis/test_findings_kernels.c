/* Findings about one kernel's counters and launch. The stakes are worked out by hand from docs/findings.md.
 */
#include "findings_text.h"
#include "support/roofline_sample.h"

#define STAKES "severity,subject,at_stake_ns"
#define ON_MI210 .machine = "MI210"

static void a_busy_channel_is_named(void **state)
{
    Trace trace = {",TCC_REQ[0],TCC_REQ[1],TCC_REQ[2],TCC_REQ[5]"};
    trace_add(&trace, 2, "camps", 0, 30000, ",1000,1000,1000,9000");
    trace_add(&trace, 1, "even", 0, 40000, ",9000,9100,9200,9000");
    trace_add(&trace, 1, "tiny", 0, 1000, ",10,10,10,900");
    trace_add(&trace, 1, "unhurried", 0, 200000, ",1000,1000,1000,9000");
    trace_load(&trace, *state);
    assert_findings(
        *state, "channel-imbalance", STAKES ",view,kernel,evidence",
        "medium|camps|40000|channels|camps|The busiest L2 channel gets 3 times the mean load, 9,000 "
        "requests a call; over all calls that is channel 5.");
}

static void camping_counts_though_the_channel_changes_from_call_to_call(void **state)
{
    Trace trace = {",TCC_HIT[0],TCC_MISS[0],TCC_HIT[1],TCC_MISS[1],TCC_HIT[2],TCC_MISS[2]"};
    trace_add(&trace, 1, "roams", 0, 10000, ",2000,1000,0,0,0,0");
    trace_add(&trace, 1, "roams", 0, 10000, ",0,0,2000,1000,0,0");
    trace_add(&trace, 1, "roams", 0, 10000, ",0,0,0,0,2000,1000");
    trace_load(&trace, *state);
    assert_findings(*state, "channel-imbalance", STAKES, "high|roams|20000");
}

static void without_times_nothing_is_known_to_be_at_stake(void **state)
{
    load_csv(*state, "Dispatch_ID,Kernel_Name,TCC_REQ[0],TCC_REQ[1],TCC_REQ[2]\n0,camps,100,9000,100\n");
    assert_findings(*state, NULL, "rule," STAKES, "channel-imbalance|low|camps|-");
}

/* By duration, streams is busy for 80 % and hits 10 %: 400,000 × 0.8 × 0.9. */
static void reported_percentages_show_a_kernel_that_streams(void **state)
{
    Trace trace = {",MemUnitBusy,L2CacheHit"};
    trace_add(&trace, 1, "streams", 0, 100000, ",95,25");
    trace_add(&trace, 1, "streams", 0, 300000, ",75,5");
    trace_add(&trace, 1, "cached", 0, 100000, ",95,90");
    trace_add(&trace, 1, "computes", 0, 100000, ",20,5");
    trace_add(&trace, 1, "brief", 0, 10000, ",95,5");
    trace_load(&trace, *state);
    assert_findings(*state, "streams-from-memory", STAKES ",evidence",
                    "high|streams|288000|The memory unit is busy for 80.0 % of its time, and only 10.0 % of "
                    "its L2 lookups hit, so it waits on memory.");
}

static void scratch_costs_its_traffic(void **state)
{
    Trace trace = {",Grid_Size,Scratch_Per_Workitem"};
    trace_add(&trace, 1, "spills", 0, 100000, ",102400,64");
    trace_add(&trace, 1, "floods", 0, 50000, ",102400,6400");
    trace_add(&trace, 1, "clean", 0, 25000, ",102400,0");
    trace_add(&trace, 1, "ncclKernel", 0, 25000, ",102400,520");
    trace_load(&trace, *state);
    assert_findings(*state, "scratch-spill", STAKES, "high|floods|50000; medium|spills|13107");
    assert_findings(*state, "scratch-spill", STAKES, "high|floods|50000; low|spills|8000", ON_MI210);
}

/* An MI210 has 104 compute units, each with 64 KiB of LDS and four SIMDs of 512 registers. */
static void registers_or_lds_limit_wavefronts_that_wait(void **state)
{
    Trace trace = {
        ",Grid_Size,Workgroup_Size,Arch_VGPR,Accum_VGPR,LDS_Per_Workgroup,SQ_WAVE_CYCLES,SQ_WAIT_ANY"};
    trace_add(&trace, 1, "one_wave", 0, 100000, ",1000000,256,200,64,0,1000,800");
    trace_add(&trace, 1, "two_waves", 0, 100000, ",1000000,256,176,0,0,1000,800");
    trace_add(&trace, 1, "three_waves", 0, 100000, ",1000000,256,168,0,21000,1000,800");
    trace_add(&trace, 1, "never_waits", 0, 100000, ",1000000,256,256,256,65536,1000,100");
    trace_add(&trace, 1, "few_to_place", 0, 100000, ",26624,256,256,256,65536,1000,800");
    trace_add(&trace, 1, "large_tile", 0, 100000, ",1000000,256,32,0,32768,1000,500");
    trace_load(&trace, *state);
    assert_findings(*state, "register-occupancy", STAKES, "medium|one_wave|80000; medium|two_waves|64000",
                    ON_MI210);
    assert_findings(
        *state, "lds-occupancy", STAKES ",evidence",
        "low|large_tile|25000|With 32 KiB of LDS for each workgroup of 256, a compute unit has room for "
        "8 of its 32 wavefronts.",
        ON_MI210);
    assert_quiet(*state, NULL);
}

static void without_counters_occupancy_is_a_hint_that_spares_matrix_kernels(void **state)
{
    Trace trace = {",Grid_Size,Workgroup_Size,Arch_VGPR"};
    trace_add(&trace, 1, "chemistry", 0, 100000, ",1000000,256,256");
    trace_add(&trace, 1, "sgemm", 0, 100000, ",1000000,256,256");
    trace_load(&trace, *state);
    assert_findings(*state, NULL, "rule," STAKES, "register-occupancy|low|chemistry|-", ON_MI210);
    assert_contains(findings_of(*state, NULL, "evidence", (Criteria){.machine = "MI100"}),
                    "room for 4 of a compute unit's 40");
}

static void a_small_grid_matters_in_a_long_dispatch(void **state)
{
    Trace trace = {",Grid_Size,Workgroup_Size"};
    trace_add(&trace, 2, "narrow", 0, 105000, ",6656,256");
    trace_add(&trace, 1, "narrow", 0, 90000, ",1000000,256");
    trace_add(&trace, 9, "brief", 0, 8000, ",256,256");
    trace_add(&trace, 1, "ncclKernel", 0, 100000, ",256,256");
    trace_load(&trace, *state);
    assert_findings(
        *state, "small-grid", STAKES ",evidence",
        "high|narrow|150000|For 210 µs of its 300 µs the grid has too few workgroups for 104 compute "
        "units: 26 on average.",
        ON_MI210);
}

static void a_grid_that_the_wavefronts_contradict_is_not_small(void **state)
{
    load(*state, CASE("values/wrapped-grid"));
    assert_quiet(*state, "small-grid");
    Trace trace = {",Grid_Size,Workgroup_Size,SQ_WAVES"};
    trace_add(&trace, 1, "narrow", 0, 105000, ",6656,256,104");
    trace_add(&trace, 1, "serial", 0, 105000, ",52,1,52");
    trace_load(&trace, *state);
    assert_findings(*state, "small-grid", STAKES, "high|narrow|75000; high|serial|50000", ON_MI210);
}

/* The line on why small-grid was not judged, and those after it. */
static const char *why_small_grid_is_skipped(Fixture *fixture, Criteria criteria)
{
    Result *result = view_run(fixture->engine, fixture->profiles.items[0],
                              &(Query){"findings", criteria, .limit = SIZE_MAX}, SHAPE_ROWS, &fixture->task);
    const char *footnote = result->footnote;
    result_release(result);
    assert_contains(footnote, "small-grid: ");
    return strstr(footnote, "small-grid: ");
}

static void a_grid_in_doubt_is_told_from_one_that_is_missing(void **state)
{
    load(*state, CASE("values/wrapped-grid"));
    const char *why = why_small_grid_is_skipped(*state, (Criteria){0});
    assert_contains(why, "small-grid: It needs grid, which is in doubt: it is too small for the wavefronts");
    assert_contains(why, "Add --kernel-trace");
    assert_null(strstr(why, "have no values"));

    Trace trace = {",Grid_Size,Workgroup_Size,SQ_WAVES"};
    trace_add(&trace, 1, "wide", 0, 105000, ",6656000,256,104000");
    trace_add(&trace, 1, "unknown", 0, 105000, ",,256,104");
    trace_load(&trace, *state);
    why = why_small_grid_is_skipped(*state, (Criteria){ON_MI210});
    assert_contains(why, "small-grid: Its inputs have no values for kernels that take 50");
    assert_null(strstr(why, "in doubt"));
}

static void bank_conflicts_cost_their_cycles(void **state)
{
    Trace trace = {",GRBM_GUI_ACTIVE,SQ_LDS_BANK_CONFLICT"};
    trace_add(&trace, 1, "conflicts", 0, 100000, ",100000,3120000");
    trace_add(&trace, 1, "hardly", 0, 100000, ",100000,104000");
    trace_load(&trace, *state);
    assert_findings(*state, NULL, "rule," STAKES, "lds-bank-conflicts|medium|conflicts|30000", ON_MI210);
}

static void more_cycles_than_the_clock_allows_are_doubted(void **state)
{
    Trace trace = {",GRBM_GUI_ACTIVE"};
    trace_add(&trace, 1, "over", 0, 100000, ",188000");
    trace_add(&trace, 1, "within", 0, 100000, ",186000");
    trace_load(&trace, *state);
    assert_findings(*state, NULL, "rule," STAKES, "implied-clock|data|over|-", ON_MI210);
    assert_contains(findings_of(*state, NULL, "evidence", (Criteria){ON_MI210}),
                    "1.88 GHz on a chip of 1.7 GHz");
}

static void the_roofline_says_what_bounds_a_kernel(void **state)
{
    roofline_sample_measure(*state);
    load(*state, roofline_sample_write(*state));
    assert_findings(*state, NULL, "rule," STAKES,
                    "memory-bound|high|stream|1500; compute-bound|medium|gemm|1000", ON_MI210);
    assert_findings(*state, "compute-bound", "evidence",
                    "It does 5.25 TFLOP/s, 50.0 % of the measured matrix FP16 ceiling of 10.5 TFLOP/s, with "
                    "82 FLOP a byte.",
                    ON_MI210);
    /* Far under a roof, kernels of a microsecond prove nothing. */
    assert_quiet(*state, NULL, ON_MI210, .constants = LIST("measured_hbm=5120", "measured_mfma_f16=104960"));
}

/* 1,638.4 GB/s for 100 µs are 160,000 KiB. */
static void a_long_kernel_far_under_its_roof_is_bound_by_something_else(void **state)
{
    Text columns = {0};
    Text zeros = {0};
    text_add(&columns, ",FETCH_SIZE,WRITE_SIZE,SQ_INSTS_VALU_FMA_F32");
    Span rest = span_of(
        "ADD_F16 MUL_F16 FMA_F16 TRANS_F16 ADD_F32 MUL_F32 TRANS_F32 ADD_F64 MUL_F64 FMA_F64 TRANS_F64 "
        "MFMA_MOPS_F16 MFMA_MOPS_BF16 MFMA_MOPS_F32 MFMA_MOPS_F64");
    for (Span word; span_next_word(&rest, &word); text_add(&zeros, ",0"))
        text_printf(&columns, ",SQ_INSTS_VALU_%.*s", (int)word.length, word.bytes);
    StringPool *strings = ((Fixture *)*state)->engine->strings;
    Trace trace = {text_string(&columns)};
    trace_add(&trace, 1, "waits", 0, 100000, strings_printf(strings, ",32000,0,1000%s", text_string(&zeros)));
    trace_add(&trace, 1, "copies", 0, 100000,
              strings_printf(strings, ",60800,60800,0%s", text_string(&zeros)));
    trace_add(&trace, 1, "sorts", 0, 100000, strings_printf(strings, ",32000,0,0%s", text_string(&zeros)));
    trace_load(&trace, *state);
    assert_findings(*state, NULL, "rule," STAKES,
                    "below-roofline|high|waits|75000; memory-bound|low|copies|5000", ON_MI210);
    text_done(&columns);
    text_done(&zeros);
}

static void a_rule_names_three_kernels_and_sums_up_the_rest(void **state)
{
    Trace trace = {",Grid_Size,Scratch_Per_Workitem"};
    trace_add(&trace, 1, "clean", 0, 9000000, ",1000,0");
    for (int i = 1; i <= 7; i++)
        trace_add(&trace, 1, strings_printf(((Fixture *)*state)->engine->strings, "k%d", i), 0,
                  60000 + 1000 * i, ",1000000,1000");
    trace_load(&trace, *state);
    assert_findings(*state, NULL, STAKES ",kernel",
                    "low|k7|67000|k7; low|k6|66000|k6; low|k5|65000|k5; low|4 more kernels|250000|k4");
    assert_contains(findings_of(*state, NULL, "evidence", (Criteria){0}),
                    "; The foremost is k4. Each work-item");
    assert_findings(*state, NULL, STAKES, "high|k2|62000; high|k1|61000", .patterns = LIST("k[12]"));
    assert_quiet(*state, NULL, .patterns = LIST("nothing"));
}

static void a_kernel_that_takes_no_time_to_speak_of_gets_no_row(void **state)
{
    Trace trace = {",Grid_Size,Scratch_Per_Workitem"};
    trace_add(&trace, 1, "clean", 0, 1000000, ",1000,0");
    trace_add(&trace, 1, "spills", 0, 4000, ",1000000,1000");
    trace_load(&trace, *state);
    assert_quiet(*state, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_busy_channel_is_named),
        FIXTURE_TEST(camping_counts_though_the_channel_changes_from_call_to_call),
        FIXTURE_TEST(without_times_nothing_is_known_to_be_at_stake),
        FIXTURE_TEST(reported_percentages_show_a_kernel_that_streams),
        FIXTURE_TEST(scratch_costs_its_traffic),
        FIXTURE_TEST(registers_or_lds_limit_wavefronts_that_wait),
        FIXTURE_TEST(without_counters_occupancy_is_a_hint_that_spares_matrix_kernels),
        FIXTURE_TEST(a_small_grid_matters_in_a_long_dispatch),
        FIXTURE_TEST(a_grid_that_the_wavefronts_contradict_is_not_small),
        FIXTURE_TEST(a_grid_in_doubt_is_told_from_one_that_is_missing),
        FIXTURE_TEST(bank_conflicts_cost_their_cycles),
        FIXTURE_TEST(more_cycles_than_the_clock_allows_are_doubted),
        FIXTURE_TEST(the_roofline_says_what_bounds_a_kernel),
        FIXTURE_TEST(a_long_kernel_far_under_its_roof_is_bound_by_something_else),
        FIXTURE_TEST(a_rule_names_three_kernels_and_sums_up_the_rest),
        FIXTURE_TEST(a_kernel_that_takes_no_time_to_speak_of_gets_no_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
