/* The metrics pane leads with what limits the selection, and offers only what fits the hardware. */
#include "screen.h"

enum { LEAD = HEADINGS, FIRST_METRIC = HEADINGS + 2 };

/* Each kernel takes 1 ms on an MI210: 104 compute units at 1.7 GHz, so 181 TFLOP/s in BF16, and 1,638 GB/s.
 * `gemm` does 512 × 250,000,000 operations, and `stream` moves 1,500,000 KiB. */
static void open_kernels(Screen *screen)
{
    const char *text = "Dispatch_ID,Kernel_Name,Start_Timestamp,End_Timestamp,FETCH_SIZE,WRITE_SIZE,"
                       "SQ_INSTS_VALU_MFMA_MOPS_BF16,SQ_INSTS_VALU_MFMA_MOPS_F16\n"
                       "1,gemm,1000000,2000000,10000,10000,250000000,1000\n"
                       "2,stream,3000000,4000000,750000,750000,0,0\n";
    screen_open(screen, scratch_write(screen->fixture, "kernels.csv", text));
    press(screen, ":machine MI210{Enter}6");
}

static void the_busiest_resource_and_the_rate_in_use_come_first(void **state)
{
    Screen *screen = *state;
    open_kernels(screen);
    press(screen, "1/gemm{Enter}6");
    assert_line(screen, LEAD, "the matrix units, at 70.7 % of peak");
    assert_line(screen, FIRST_METRIC, "mfma_bf16_rate 128 TFLOP/s");
    assert_hides(screen, "mfma_f16_rate");
    press(screen, "1{Esc}/stream{Enter}6");
    assert_line(screen, LEAD, "HBM, at 93.8 % of peak");
    assert_line(screen, FIRST_METRIC, "hbm_bandwidth");
}

static void nothing_is_called_the_limit_while_another_load_is_unknown(void **state)
{
    Screen *screen = *state;
    open_kernels(screen);
    assert_line(screen, LEAD, "Busiest of those that are known");
}

/* The sums of the raw counters over its 60 calls give 512 × MOPS_BF16 / time = 729 TFLOP/s. */
static void a_real_gemm_leads_with_its_matrix_rate(void **state)
{
    Screen *screen = *state;
    screen_open(screen, shared_data(screen->fixture, "workloads/pytorch-mi300"));
    press(screen, "/micro_tk{Enter}6");
    assert_cursor(screen, "mfma_bf16_rate 729 TFLOP/s");
    assert_hides(screen, "valu_flop_rate");
}

static void open_ncu(Screen *screen, int compute, int memory)
{
    const char *text = strings_printf(
        screen->fixture->engine->strings,
        "\"ID\",\"Process ID\",\"Process Name\",\"Host Name\",\"Kernel "
        "Name\",\"Context\",\"Stream\",\"Section Name\",\"Metric Name\",\"Metric Unit\",\"Metric Value\"\n"
        "\"0\",\"1\",\"a\",\"h\",\"scan\",\"1\",\"7\",\"GPU Speed Of Light "
        "Throughput\",\"Duration\",\"nsecond\",\"800000\"\n"
        "\"0\",\"1\",\"a\",\"h\",\"scan\",\"1\",\"7\",\"GPU Speed Of Light Throughput\",\"Compute (SM) "
        "Throughput\",\"%%\",\"%d\"\n"
        "\"0\",\"1\",\"a\",\"h\",\"scan\",\"1\",\"7\",\"GPU Speed Of Light Throughput\",\"Memory "
        "[%%]\",\"%%\",\"%d\"\n"
        "\"0\",\"1\",\"a\",\"h\",\"scan\",\"1\",\"7\",\"GPU Speed Of Light Throughput\",\"DRAM "
        "Throughput\",\"%%\",\"5\"\n"
        "\"0\",\"1\",\"a\",\"h\",\"scan\",\"1\",\"7\",\"GPU Speed Of Light Throughput\",\"L2 Cache "
        "Throughput\",\"%%\",\"5\"\n",
        compute, memory);
    screen_open(screen, scratch_write(screen->fixture, "ncu.csv", text));
    screen_resize(screen, 140, 40);
}

static void an_nvidia_file_has_no_memory_chart_and_nothing_of_amd(void **state)
{
    Screen *screen = *state;
    open_ncu(screen, 20, 10);
    press(screen, "6");
    assert_line(screen, LEAD, "Nothing is near its peak. Busiest: the SMs, at 20.0 %");
    assert_hides(screen, "Fabric");
    assert_hides(screen, "Wavefronts");
    assert_hides(screen, "m memory");
    press(screen, "m");
    assert_line(screen, STATUS, "The chart needs");
    press(screen, "n");
    assert_line(screen, TITLE, "per second");
    press(screen, "/hit_rate{Enter}");
    assert_shows(screen, "ncu_l2_hit_rate");
    assert_hides(screen, "TCC_");
    press(screen, "8");
    assert_cursor(screen, "low-throughput scan 600 µs at stake"); /* 800 µs × (1 − 20 / 80) */
    assert_hides(screen, "AMD");
    assert_hides(screen, "channel-imbalance");
}

static void a_busy_nvidia_kernel_has_a_limit_and_no_finding(void **state)
{
    Screen *screen = *state;
    open_ncu(screen, 20, 85);
    press(screen, "6");
    assert_line(screen, LEAD, "Limited by the memory system, at 85.0 % of peak.");
    press(screen, "8");
    assert_hides(screen, "low-throughput");
}

static void an_amd_file_is_not_asked_for_nvidias_metrics(void **state)
{
    Screen *screen = *state;
    open_kernels(screen);
    screen_resize(screen, 140, 60);
    press(screen, "/hit_rate{Enter}");
    assert_shows(screen, "TCC_");
    assert_hides(screen, "ncu_");
    press(screen, "8");
    assert_shows(screen, "channel-imbalance");
    assert_hides(screen, "low-throughput");
}

static void a_cpu_file_has_no_waves(void **state)
{
    Screen *screen = *state;
    screen_open(screen, SPMZ);
    press(screen, "6n");
    assert_line(screen, TITLE, "per cycle");
    press(screen, "/wave{Enter}");
    assert_shows(screen, "No metric has such a name");
}

/* The GPU's cycles come from a shorter execution, and would give 110 %. */
static void the_l2_is_busy_for_a_share_of_its_own_cycles(void **state)
{
    Screen *screen = *state;
    screen_open(screen, scratch_write(screen->fixture, "l2.csv",
                                      "Dispatch_ID,Kernel_Name,GRBM_GUI_ACTIVE,TCC_BUSY_sum,TCC_CYCLE_sum\n"
                                      "1,fill,1000,35200,44000\n"));
    press(screen, ":machine MI210{Enter}6/^l2_utilization{Enter}");
    assert_cursor(screen, "l2_utilization 80.0 %");
}

static void a_share_above_the_whole_is_never_silent(void **state)
{
    Screen *screen = *state;
    screen_open(
        screen,
        scratch_write(
            screen->fixture, "gpu.csv",
            "Dispatch_ID,Kernel_Name,GRBM_GUI_ACTIVE,GRBM_COUNT\n1,fill,1040,1000\n2,sum,900,1000\n"));
    press(screen, "6/^gpu_utilization{Enter}");
    assert_line(screen, STATUS, "it passes 100 %");
    press(screen, "&dispatch == 2{Enter}");
    assert_hides(screen, "it passes");
}

static void a_few_metrics_are_all_shown_and_none_twice(void **state)
{
    Screen *screen = *state;
    screen_open(screen, scratch_write(screen->fixture, "runs.csv",
                                      "cycles,instructions,branches,branch-misses\n1000,2500,100,5\n"));
    press(screen, "6");
    assert_cursor(screen, "ipc 2.5");
    assert_hides(screen, "Summary");
    assert_line(screen, HEADINGS + 4, "branch_miss_rate 5.0 %");
    assert_shows(screen, "l1_mpki");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCREEN_TEST(the_busiest_resource_and_the_rate_in_use_come_first),
        SCREEN_TEST(nothing_is_called_the_limit_while_another_load_is_unknown),
        SCREEN_TEST(a_real_gemm_leads_with_its_matrix_rate),
        SCREEN_TEST(an_nvidia_file_has_no_memory_chart_and_nothing_of_amd),
        SCREEN_TEST(a_busy_nvidia_kernel_has_a_limit_and_no_finding),
        SCREEN_TEST(an_amd_file_is_not_asked_for_nvidias_metrics),
        SCREEN_TEST(a_share_above_the_whole_is_never_silent),
        SCREEN_TEST(a_few_metrics_are_all_shown_and_none_twice),
        SCREEN_TEST(a_cpu_file_has_no_waves),
        SCREEN_TEST(the_l2_is_busy_for_a_share_of_its_own_cycles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
