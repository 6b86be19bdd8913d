/* The roofline view: its points, and the roof that each is held against. */
#include "command.h"
#include "support/roofline_sample.h"

#include <countertop/io/delimited.h>

#define VERDICTS "--columns=kernel,bound,roof,ceiling"

static void each_kernel_lies_under_the_roof_of_its_dominant_work(void **state)
{
    roofline_sample_measure(*state);
    assert_string_equal(
        COMMAND_CSV(*state, roofline_sample_write(*state), "--view=roofline", "--machine=MI210"),
        "kernel,gflops_per_s,intensity_hbm,intensity_l2,intensity_l1,bound,percent_of_roof,roof,ceiling,"
        "packed,gflops_if_packed\n"
        "stream,128,0.5,1,0.25,memory,50,vector FP32,measured,possibly,256\n"
        "gemm,5248,82,41,20.5,compute,50,matrix FP16,measured,,\n"
        "copy,0,0,0,0,,,,,,\n");
}

/* The MI210's matrix FP16 ridge lies at 181,043 GFLOP/s over 1,638.4 GB/s, or 110.5 FLOP a byte. */
static void without_measurements_the_ceilings_are_theoretical(void **state)
{
    const char *path = roofline_sample_write(*state);
    assert_contains(COMMAND_CSV(*state, path, "--view=roofline", "--machine=MI210", VERDICTS),
                    "\ngemm,memory,matrix FP16,theoretical\n");
    assert_contains(
        COMMAND_CSV(*state, path, "--view=roofline", "--machine=MI210", "--columns=percent_of_roof"),
        "percent_of_roof\n15.625\n3.9062");
    assert_contains(COMMAND_CSV(*state, path, "--view=roofline", "--machine=MI210",
                                "--set=measured_mfma_f16=6000", VERDICTS),
                    "\nstream,memory,vector FP32,theoretical\ngemm,compute,matrix FP16,measured\n");
}

static void without_a_machine_there_is_no_verdict(void **state)
{
    const CommandOutcome outcome =
        COMMAND(*state, roofline_sample_write(*state), "--view=roofline", "--format=csv");
    assert_contains(outcome.output, "\ngemm,5248,,,,,,matrix FP16,,,\n");
    assert_contains(outcome.messages, "a point needs $arch");
    assert_contains(COMMAND_ERROR(*state, ERROR_INPUT, SAMPLE("mi100-vcopy-channels.txt"), "--view=roofline"),
                    "floating-point counters");
}

static void what_may_be_packed_is_marked_in_the_pictures(void **state)
{
    roofline_sample_measure(*state);
    const char *path = roofline_sample_write(*state);
    assert_contains(COMMAND_OUTPUT(*state, path, "--view=roofline", "--machine=MI210"),
                    "may be packed arithmetic");
    assert_contains(COMMAND_OUTPUT(*state, path, "--view=roofline", "--machine=MI210", "--format=svg"),
                    "up to 256 GFLOP/s if packed");
    assert_lacks(
        COMMAND_OUTPUT(*state, path, "--view=roofline", "--machine=MI210", "--format=svg", "--filter=gemm"),
        "packed");
}

static void points_are_filtered_grouped_and_sorted(void **state)
{
    const char *path = roofline_sample_write(*state);
    assert_string_equal(COMMAND_CSV(*state, path, "--view=roofline", "--filter=!stream", "--by=dispatch",
                                    "--sort=gflops_per_s", "--columns=dispatch,gflops_per_s"),
                        "dispatch,gflops_per_s\n5,0\n3,5248\n4,5248\n");
    assert_string_equal(COMMAND_CSV(*state, path, "--view=roofline", "--filter=none", "--columns=kernel"),
                        "kernel\n");
}

static void check_point(Fixture *fixture, const char *ours, const Fields *theirs)
{
    Span name = theirs->spans.items[0];
    name.length -= span_ends_with(name, " [clone .kd]") ? strlen(" [clone .kd]") : strlen(".kd");
    const char *quote = memchr(name.bytes, ',', name.length) ? "\"" : "";
    const char *lead =
        strings_printf(fixture->engine->strings, "\n%s%.*s%s,", quote, (int)name.length, name.bytes, quote);
    assert_contains(ours, lead);
    const char *figures = strstr(ours, lead) + strlen(lead);
    for (size_t i = 1; i < theirs->spans.count; i++) {
        const double expected =
            strtod(strings_intern(fixture->engine->strings, theirs->spans.items[i]), NULL);
        char *end = NULL;
        assert_near(strtod(figures, &end), expected, 1e-9 * expected);
        assert_true(end > figures);
        figures = end + 1;
    }
}

static void every_point_of_mixbench_agrees_with_omniperf(void **state)
{
    const char *ours = COMMAND_CSV(*state, shared_data(*state, "workloads/mixbench-mi200"), "--view=roofline",
                                   "--columns=kernel,intensity_l1,intensity_l2,intensity_hbm,gflops_per_s");
    Span theirs = span_of(file_content(*state, shared_data(*state, "expected/mixbench-mi200.roofline.csv")));
    Fields fields = {0};
    size_t lines = 0;
    for (Span line; span_next_line(&theirs, &line) && line.length > 0; lines++) {
        assert_true(fields_split_line(&fields, line, ','));
        if (lines > 0) check_point(*state, ours, &fields);
    }
    fields_done(&fields);
    assert_int_equal(lines, 1 + 167);
}

static void a_doubtful_bandwidth_withholds_the_verdict(void **state)
{
    const char *path = shared_data(*state, "workloads/pytorch-mi300/pmc_perf.csv");
    assert_contains(COMMAND_CSV(*state, path, "--view=roofline", VERDICTS),
                    "\nmicro_tk(micro_globals),,matrix BF16,\n");
    assert_contains(COMMAND_CSV(*state, path, "--view=roofline", VERDICTS, "--machine=MI325X"),
                    "\nmicro_tk(micro_globals),compute,matrix BF16,theoretical\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(each_kernel_lies_under_the_roof_of_its_dominant_work),
        FIXTURE_TEST(without_measurements_the_ceilings_are_theoretical),
        FIXTURE_TEST(without_a_machine_there_is_no_verdict),
        FIXTURE_TEST(what_may_be_packed_is_marked_in_the_pictures),
        FIXTURE_TEST(points_are_filtered_grouped_and_sorted),
        FIXTURE_TEST(every_point_of_mixbench_agrees_with_omniperf),
        FIXTURE_TEST(a_doubtful_bandwidth_withholds_the_verdict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
