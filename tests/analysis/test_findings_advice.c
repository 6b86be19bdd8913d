/* The advice fits the evidence, and the finding names the cause. The figures are worked out by hand. */
#include "findings_text.h"

#define ON_MI210 .machine = "MI210"

static const char *words_of(Fixture *fixture, const char *rule, Criteria criteria)
{
    return findings_of(fixture, rule, "evidence,advice", criteria);
}

/* One call of 100 µs that reads so many KiB, and has `count` of one kind of instruction. */
static void load_kernel(Fixture *fixture, const char *kind, int64_t count, int kibibytes, int cycles)
{
    Text columns = {0};
    Text cells = {0};
    text_add(&columns, ",FETCH_SIZE,WRITE_SIZE,GRBM_GUI_ACTIVE");
    text_printf(&cells, ",%d,0,%d", kibibytes, cycles);
    Span rest =
        span_of("ADD_F16 MUL_F16 FMA_F16 TRANS_F16 ADD_F32 MUL_F32 FMA_F32 TRANS_F32 ADD_F64 MUL_F64 FMA_F64 "
                "TRANS_F64 MFMA_MOPS_F16 MFMA_MOPS_BF16 MFMA_MOPS_F32 MFMA_MOPS_F64");
    for (Span word; span_next_word(&rest, &word);) {
        text_printf(&columns, ",SQ_INSTS_VALU_%.*s", (int)word.length, word.bytes);
        text_printf(&cells, ",%lld", span_is(word, kind) ? (long long)count : 0);
    }
    Trace trace = {text_string(&columns)};
    trace_add(&trace, 1, "work", 0, 100000, text_string(&cells));
    trace_load(&trace, fixture);
    text_done(&columns);
    text_done(&cells);
}

/* In 100 µs an MI210's 104 compute units have 170,000 cycles each. In a cycle, one does two matrix units of
 * 512 FP16 operations, or one vector instruction. */
enum { CYCLES = 170000, MATRIX_ROOF = 2 * 104 * CYCLES, VECTOR_ROOF = 104 * CYCLES, HBM_ROOF_KIB = 160000 };

static void a_matrix_kernel_is_near_its_roof_only_when_it_is(void **state)
{
    load_kernel(*state, "MFMA_MOPS_F16", MATRIX_ROOF / 100 * 56LL, 1000, CYCLES);
    const char *halfway = words_of(*state, "compute-bound", (Criteria){ON_MI210});
    assert_contains(halfway, "56.0 % of the theoretical matrix FP16");
    assert_contains(halfway, "|The roof leaves room.");
    assert_lacks(halfway, "matrix units");
    assert_lacks(halfway, "clock");

    load_kernel(*state, "MFMA_MOPS_F16", MATRIX_ROOF / 100 * 90LL, 1000, CYCLES);
    assert_findings(*state, "compute-bound", "advice",
                    "Near the roof only fewer operations or a lower precision help.", ON_MI210);
    load_kernel(*state, "FMA_F64", VECTOR_ROOF / 100 * 90LL, 1000, CYCLES);
    assert_contains(words_of(*state, "compute-bound", (Criteria){ON_MI210}), "the matrix units");
}

static void a_low_clock_is_named(void **state)
{
    load_kernel(*state, "MFMA_MOPS_F16", MATRIX_ROOF / 100 * 56LL, 1000, CYCLES / 10 * 7);
    assert_contains(
        words_of(*state, "compute-bound", (Criteria){ON_MI210}),
        "70.0 % of the highest clock, at which that is 80.0 %.|The ceiling assumes the highest clock");
}

static void the_real_gemms_are_not_sent_to_the_matrix_units(void **state)
{
    load(*state, shared_data(*state, "workloads/pytorch-mi300/pmc_perf.csv"));
    const char *words = words_of(*state, "compute-bound", (Criteria){.machine = "MI325X"});
    assert_contains(words, "56.4 %");
    assert_lacks(words, "Near the roof");
    assert_lacks(words, "matrix units");
}

static void half_of_the_bandwidth_is_not_near_the_roof(void **state)
{
    load_kernel(*state, "FMA_F64", 1000, HBM_ROOF_KIB / 100 * 55, CYCLES);
    assert_contains(words_of(*state, "memory-bound", (Criteria){ON_MI210}), "|The roof leaves room");
    load_kernel(*state, "FMA_F64", 1000, HBM_ROOF_KIB / 100 * 80, CYCLES);
    assert_contains(words_of(*state, "memory-bound", (Criteria){ON_MI210}), "|Near the roof");
}

static void what_may_be_packed_is_never_below_its_vector_roof(void **state)
{
    static const char *const packable[] = {"FMA_F16", "FMA_F32"};
    for (size_t i = 0; i < COUNT_OF(packable); i++) {
        load_kernel(*state, packable[i], VECTOR_ROOF / 100 * 40LL, 1000, CYCLES);
        assert_quiet(*state, "below-roofline", ON_MI210);
        Result *result = run_query(*state, (Query){"findings", {ON_MI210}}, SHAPE_ROWS);
        assert_contains(result->footnote, "below-roofline: Packed arithmetic is counted once");
        result_release(result);
        assert_answer(*state, "possibly", "roofline", {ON_MI210}, .columns = "packed");
    }
    static const char *const plain[] = {"FMA_F64", "TRANS_F32"};
    for (size_t i = 0; i < COUNT_OF(plain); i++) {
        load_kernel(*state, plain[i], VECTOR_ROOF / 100 * 40LL, 1000, CYCLES);
        assert_findings(*state, "below-roofline", "subject", "work", ON_MI210);
        assert_answer(*state, "-", "roofline", {ON_MI210}, .columns = "packed");
    }
}

/* The float2 and half2 kernels do twice the work of the float and double ones with as many instructions. */
static void mixbench_is_marked_by_its_arithmetic(void **state)
{
    load(*state, shared_data(*state, "workloads/mixbench-mi200"));
    assert_answer(*state, "possibly; possibly", "roofline", {.patterns = LIST("(2u>|half2), 256, 8u, 512u")},
                  .columns = "packed");
    assert_answer(*state, "-; -", "roofline", {.patterns = LIST("(double|int), 256, 8u, 512u")},
                  .columns = "packed");
    assert_quiet(*state, "below-roofline",
                 .constants = LIST("measured_valu_f32=45000", "measured_valu_f16=45000"));
}

static void communication_is_told_to_get_a_queue_only_if_it_has_none(void **state)
{
    load_csv(
        *state,
        "Kernel_Name,Queue_ID,Start_Timestamp,End_Timestamp\ncompute,0,1000,61000\nnccl,0,61000,101000\n");
    assert_contains(words_of(*state, NULL, (Criteria){0}),
                    "shares its queue with other work.|Start it earlier on a stream of its own");
    /* A filter does not empty the queue. */
    assert_contains(words_of(*state, NULL, (Criteria){.patterns = LIST("nccl")}), "a stream of its own");

    load_csv(*state, "Kernel_Name,Queue_ID,Start_Timestamp,End_Timestamp\n"
                     "compute,0,1000,61000\npack,1,61000,62000\nnccl,1,62000,101000\n");
    assert_contains(words_of(*state, NULL, (Criteria){0}),
                    "It has its own queue.|The other queues wait for it");
    assert_lacks(words_of(*state, NULL, (Criteria){0}), "stream");

    load_csv(*state, "Kernel_Name,Start_Timestamp,End_Timestamp\ncompute,1000,61000\nnccl,61000,101000\n");
    assert_lacks(words_of(*state, NULL, (Criteria){0}), "queue");
}

static void communication_cannot_hide_behind_less_work(void **state)
{
    load_csv(
        *state,
        "Kernel_Name,Queue_ID,Start_Timestamp,End_Timestamp\ncompute,0,1000,11000\nnccl,0,11000,101000\n");
    assert_contains(words_of(*state, NULL, (Criteria){0}),
                    "All other kernels take 10.0 µs.|There is too little other work");
}

static void a_long_collective_points_to_the_other_ranks(void **state)
{
    Trace trace = {",Grid_Size"};
    for (int i = 0; i < 2; i++) {
        trace_add(&trace, 20, i ? "nccl" : "solve", 0, 100000, ",64");
        trace_add(&trace, 1, i ? "nccl" : "solve", 0, 900000, ",64");
    }
    trace_load(&trace, *state);
    assert_contains(words_of(*state, "outlying-dispatches", (Criteria){.patterns = LIST("nccl")}),
                    "late rank");
    assert_lacks(words_of(*state, "outlying-dispatches", (Criteria){.patterns = LIST("solve")}), "rank");
}

/* 19 gaps of 810 µs, each with a copy of 800 µs. */
static void gaps_that_copies_fill_are_not_idle(void **state)
{
    load(*state, CASE("findings/copies-fill-gaps.csv"));
    assert_findings(*state, NULL, "rule,at_stake_ns", "exposed-copies|15200000");
    assert_contains(words_of(*state, NULL, (Criteria){0}), "Copies fill 15.2 ms of the 15.4 ms");
}

/* Kernels of 200 µs, one each millisecond, and a copy so long after each one's start. */
static void load_copies(Fixture *fixture, int after, int duration)
{
    Text text = {0};
    text_add(&text, "Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Device,Ctx,Strm,Name\n");
    for (int i = 1; i <= 21; i++)
        text_printf(&text,
                    "%d,200000,1,64,1,1,256,1,1,A100 (0),1,7,step\n%d,%d,2,,,,,,,A100 (0),1,8,[CUDA memcpy "
                    "Host-to-Device]\n",
                    i * 1000000, i * 1000000 + after, duration);
    load_generated(fixture, &text);
}

static void only_the_copies_between_kernels_count(void **state)
{
    load_copies(*state, 100000, 400000);
    assert_findings(*state, NULL, "rule,at_stake_ns", "idle-gpu|10000000; exposed-copies|6000000");
    load_copies(*state, 0, 200000);
    assert_findings(*state, NULL, "rule,at_stake_ns", "idle-gpu|16000000");
}

static void the_rank_that_the_others_wait_for_is_marked(void **state)
{
    load(*state, CASE("findings/waiting-ranks"));
    assert_answer(*state, "0 -; 1 -; 2 -; 3 high; 4 -; 5 -; 6 -; 7 -", "ranks", .columns = "rank,outlier");
    assert_answer(*state, "0 -; 1 -; 2 -; 3 low; 4 -; 5 -; 6 -; 7 -", "ranks", {.patterns = LIST("nccl")},
                  .columns = "rank,outlier");
    assert_findings(*state, "straggler", "subject", "rank 3");
    assert_contains(words_of(*state, "exposed-communication", (Criteria){0}),
                    "|The ranks wait here for rank 3");
}

static void a_slow_host_is_named(void **state)
{
    load(*state, CASE("findings/slow-node"));
    assert_findings(*state, NULL, "rule,severity,subject", "straggler|high|host node1");
    assert_answer(*state, "-; -; -; -; high; high; high; high", "ranks", .columns = "outlier");
    assert_quiet(*state, NULL, .conditions = LIST("rank >= 4"));
}

/* Eight ranks, with `per_host` on each host. */
static void load_job(Fixture *fixture, int per_host, const double *seconds)
{
    Text text = {0};
    text_add(&text, "rank,host,runtime_s,PAPI_TOT_INS\n");
    for (int i = 0; i < 8; i++) text_printf(&text, "%d,n%d,%g,5\n", i, i / per_host, seconds[i]);
    load_generated(fixture, &text);
}

static void a_host_is_blamed_only_if_all_its_ranks_lag_and_no_other(void **state)
{
    load_job(*state, 2, (double[]){10, 10, 30, 31, 10, 10, 10, 10});
    assert_findings(*state, NULL, "subject,at_stake_ns", "host n1|168000000000");
    load_job(*state, 2, (double[]){10, 10, 30, 31, 10, 10, 30, 30});
    assert_findings(*state, NULL, "subject", "host n1 and 1 other");
    load_job(*state, 4, (double[]){10, 30, 10, 31, 10, 30, 10, 30});
    assert_findings(*state, NULL, "rule,subject", "two-populations|the program");
    load_job(*state, 4, (double[]){10, 30, 10, 31, 10, 30, 10, 10});
    assert_findings(*state, NULL, "subject", "rank 3");
    load_job(*state, 1, (double[]){10, 10, 10, 31, 10, 10, 10, 10});
    assert_findings(*state, NULL, "subject", "rank 3");
    load_job(*state, 4, (double[]){10, 12, 14, 16, 18, 20, 22, 24});
    assert_quiet(*state, NULL);
    load_job(*state, 4, (double[]){10, 10, 10, 10, 10.5, 10.5, 10.5, 10.5});
    assert_quiet(*state, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_matrix_kernel_is_near_its_roof_only_when_it_is),
        FIXTURE_TEST(a_low_clock_is_named),
        FIXTURE_TEST(the_real_gemms_are_not_sent_to_the_matrix_units),
        FIXTURE_TEST(half_of_the_bandwidth_is_not_near_the_roof),
        FIXTURE_TEST(what_may_be_packed_is_never_below_its_vector_roof),
        FIXTURE_TEST(mixbench_is_marked_by_its_arithmetic),
        FIXTURE_TEST(communication_is_told_to_get_a_queue_only_if_it_has_none),
        FIXTURE_TEST(communication_cannot_hide_behind_less_work),
        FIXTURE_TEST(a_long_collective_points_to_the_other_ranks),
        FIXTURE_TEST(gaps_that_copies_fill_are_not_idle),
        FIXTURE_TEST(only_the_copies_between_kernels_count),
        FIXTURE_TEST(the_rank_that_the_others_wait_for_is_marked),
        FIXTURE_TEST(a_slow_host_is_named),
        FIXTURE_TEST(a_host_is_blamed_only_if_all_its_ranks_lag_and_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
