/* --fail-over: what must fail, what must pass, and how often noise alone does either. */
#include "command.h"

#include <math.h>
#include <sys/stat.h>

#define GATE(fixture, now, before, ...) \
    COMMAND(fixture, now, "--baseline", before, "--fail-over=5", "--format=csv", __VA_ARGS__)
#define PLAIN_GATE(fixture, now, before) GATE(fixture, now, before, "--limit=5")

static CommandOutcome gate_case(Fixture *fixture, const char *name, const char *ending, const char *option)
{
    StringPool *strings = fixture->engine->strings;
    return GATE(fixture, strings_printf(strings, CASE("gate/%s/after%s"), name, ending),
                strings_printf(strings, CASE("gate/%s/before%s"), name, ending), option);
}

static void more_time_fails_whatever_else_changed(void **state)
{
    static const char *const cases[][3] = {{"slow-rank", "", "rank 3 (+"},
                                           {"slow-tail", ".csv", "kernel gemm (+"},
                                           {"other-grid", ".csv", "kernel gemm (+"},
                                           {"renamed", ".csv", "gemm<256>(float*) (+"},
                                           {"more-calls", ".csv", "kernel gemm (+"},
                                           {"few-calls", ".csv", "kernel solve (+"},
                                           {"longer-intervals", ".csv", "runtime_s (+200.0 %)"},
                                           {"user-mode", ".csv", "cycles:u (+"},
                                           {"repeats", ".txt", "runtime_s (+200.0 %)"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const CommandOutcome outcome = gate_case(*state, cases[i][0], cases[i][1], "--limit=5");
        assert_int_equal(outcome.kind, ERROR_REGRESSION);
        assert_contains(outcome.error, cases[i][2]);
        const bool is_one_run = strcmp(cases[i][0], "longer-intervals") == 0;
        assert_int_equal(strstr(outcome.messages, "cannot estimate the noise") != NULL, is_one_run);
    }
}

static void by_the_call_a_longer_run_passes_and_a_slower_call_fails(void **state)
{
    assert_int_equal(gate_case(*state, "more-calls", ".csv", "--per=dispatch").kind, ERROR_NONE);
    assert_int_equal(gate_case(*state, "longer-intervals", ".csv", "--per=dispatch").kind, ERROR_NONE);
    static const char *const slower[] = {"sign", "slow-tail", "other-grid", "renamed"};
    for (size_t i = 0; i < COUNT_OF(slower); i++)
        assert_int_equal(gate_case(*state, slower[i], ".csv", "--per=dispatch").kind, ERROR_REGRESSION);
}

static void the_change_has_the_verdicts_sign(void **state)
{
    const char *total = gate_case(*state, "sign", ".csv", "--columns=verdict,change_percent").output;
    assert_contains(total, "\nfaster,-49.");
    const char *like = GATE(*state, CASE("gate/sign/after.csv"), CASE("gate/sign/before.csv"),
                            "--per=dispatch", "--columns=verdict,change_percent")
                           .output;
    assert_near(strtod(strstr(like, "\nslower,") + strlen("\nslower,"), NULL), 20, 1);
}

static void a_rate_that_rises_is_not_slower(void **state)
{
    const CommandOutcome outcome = gate_case(*state, "speed-up", ".csv", "--columns=counter,verdict");
    assert_int_equal(outcome.kind, ERROR_NONE);
    assert_contains(outcome.output, "gflops_per_s,higher\n");
}

static void nothing_compared_is_an_error(void **state)
{
    const CommandOutcome outcomes[] = {
        gate_case(*state, "no-durations", ".csv", "--limit=5"),
        gate_case(*state, "slow-tail", ".csv", "--filter=none"),
        gate_case(*state, "renamed", ".csv", "--filter=256"),
        PLAIN_GATE(*state, scratch_write(*state, "b.csv", "solve_s,misses\n9,1\n9,1\n9,1\n"),
                   scratch_write(*state, "a.csv", "solve_s,misses\n1,1\n1,1\n1,1\n"))};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        assert_int_equal(outcomes[i].kind, ERROR_INPUT);
        assert_contains(outcomes[i].error, "compared nothing");
    }
    assert_int_equal(GATE(*state, scratch_path(*state, "b.csv"), scratch_path(*state, "a.csv"),
                          "--derive=runtime_s=solve_s")
                         .kind,
                     ERROR_REGRESSION);
}

typedef struct Calls {
    const char *kernel;
    int count;
    int gpu;
    int duration; /* every other call takes 1 % longer */
} Calls;

#define TRACE(fixture, name, ...) write_trace(fixture, name, (Calls[]){__VA_ARGS__, {0}})

static const char *write_trace(Fixture *fixture, const char *name, const Calls *calls)
{
    Text text = {0};
    text_add(&text, "KernelName,gpu-id,BeginNs,EndNs\n");
    for (long start = 1000; calls->kernel; calls++)
        for (int i = 0; i < calls->count; i++, start += 100000000)
            text_printf(&text, "%s,%d,%ld,%ld\n", calls->kernel, calls->gpu, start,
                        start + calls->duration + (long)calls->duration / 100 * (i % 2));
    const char *path = scratch_write(fixture, name, text_string(&text));
    text_done(&text);
    return path;
}

static const char *failure(Fixture *fixture, const char *now, const char *before)
{
    const CommandOutcome outcome = PLAIN_GATE(fixture, now, before);
    return outcome.kind == ERROR_REGRESSION ? strstr(outcome.error, "baseline: ") + strlen("baseline: ")
           : outcome.kind == ERROR_NONE     ? "passed"
                                            : outcome.error;
}

static void a_part_fails_although_the_whole_passes(void **state)
{
    const char *before =
        TRACE(*state, "before.csv", {"big", 10, 0, 97000}, {"small<1>", 10, 0, 2000}, {"tiny", 10, 0, 100});
    assert_string_equal(failure(*state,
                                TRACE(*state, "a.csv", {"big", 10, 0, 97000}, {"small<1>", 10, 0, 4000},
                                      {"tiny", 10, 0, 300}),
                                before),
                        "kernel small<1> (+100.0 %)");
    assert_string_equal(failure(*state,
                                TRACE(*state, "b.csv", {"big", 10, 0, 97000}, {"small<2>", 20, 0, 2000},
                                      {"tiny", 10, 0, 100}),
                                before),
                        "kernel small<2> (+100.0 %)");
    assert_string_equal(
        failure(*state,
                TRACE(*state, "c.csv", {"big", 10, 0, 97000}, {"other", 10, 0, 4000}, {"tiny", 10, 0, 100}),
                before),
        "kernel other (+100.0 %)");
    /* Nothing says that this one took the place of the kernel that is gone. */
    assert_string_equal(
        failure(*state,
                TRACE(*state, "d.csv", {"big", 10, 0, 97000}, {"other", 40, 0, 1000}, {"tiny", 10, 0, 100}),
                before),
        "passed");
}

static void one_gpu_fails_whatever_its_id(void **state)
{
    const char *before = TRACE(*state, "before.csv", {"k", 10, 0, 1000}, {"k", 10, 1, 1000});
    assert_string_equal(
        failure(*state, TRACE(*state, "a.csv", {"k", 10, 4, 500}, {"k", 10, 5, 1500}), before),
        "GPU 5 (+50.0 %)");
    assert_string_equal(
        failure(*state, TRACE(*state, "b.csv", {"k", 10, 4, 1000}, {"k", 10, 5, 1000}), before), "passed");
}

static void a_single_call_must_add_the_percentage_to_the_whole(void **state)
{
    const char *before = TRACE(*state, "before.csv", {"loop", 10, 0, 9000}, {"setup", 1, 0, 10000});
    const CommandOutcome small =
        PLAIN_GATE(*state, TRACE(*state, "a.csv", {"loop", 10, 0, 9000}, {"setup", 1, 0, 12000}), before);
    assert_int_equal(small.kind, ERROR_NONE);
    assert_contains(small.messages, "passed over 1 rise");
    assert_string_equal(
        failure(*state, TRACE(*state, "b.csv", {"loop", 10, 0, 8000}, {"setup", 1, 0, 20000}), before),
        "kernel setup (+100.0 %)");
}

static void kernel_statistics_are_judged_too(void **state)
{
    static const char header[] = "Name,Calls,TotalDurationNs,AverageNs,Percentage,MinNs,MaxNs,StdDev\n";
    StringPool *strings = ((Fixture *)*state)->engine->strings;
    const char *before =
        scratch_write(*state, "a_kernel_stats.csv",
                      strings_printf(strings, "%sk(),10,10000,1000,100,990,1010,7\n", header));
    const char *now = scratch_write(*state, "b_kernel_stats.csv",
                                    strings_printf(strings, "%sk(),10,12000,1200,100,1190,1210,7\n", header));
    assert_string_equal(failure(*state, now, before), "the whole profile (+20.0 %); kernel k() (+20.0 %)");
    assert_string_equal(failure(*state, before, before), "passed");
    assert_string_equal(failure(*state, TRACE(*state, "trace.csv", {"k()", 10, 0, 1000}), before), "passed");
}

static void stacks_are_compared_by_their_mean_profile(void **state)
{
    assert_int_equal(mkdir(scratch_path(*state, "before"), 0700), 0);
    assert_int_equal(mkdir(scratch_path(*state, "after"), 0700), 0);
    TRACE(*state, "before/first.csv", {"k", 10, 0, 1000});
    TRACE(*state, "after/first.csv", {"k", 10, 0, 1000});
    TRACE(*state, "after/second.csv", {"k", 10, 0, 1000});
    const char *const paths[] = {scratch_path(*state, "after"), scratch_path(*state, "before")};
    assert_int_equal(GATE(*state, paths[0], paths[1], "--stack").kind, ERROR_NONE);
    TRACE(*state, "after/third.csv", {"k", 40, 0, 1000});
    assert_contains(GATE(*state, paths[0], paths[1], "--stack").error, "kernel k (+100.0 %)");
}

static const char *write_perf(Fixture *fixture, const char *name, const char *runs, const char *counts,
                              const char *elapsed)
{
    return scratch_write(
        fixture, name,
        strings_printf(fixture->engine->strings,
                       " Performance counter stats for './app'%s:\n\n%s\n  %s seconds time elapsed\n", runs,
                       counts, elapsed));
}

static void perfs_own_error_is_the_noise(void **state)
{
    static const char count[] = "  1000  instructions\n";
    const char *before = write_perf(*state, "before.txt", " (5 runs)", count, "1.000 +- 0.100");
    assert_string_equal(
        failure(*state, write_perf(*state, "a.txt", " (5 runs)", count, "1.100 +- 0.100"), before), "passed");
    assert_string_equal(failure(*state, write_perf(*state, "b.txt", " (5 runs)", count, "1.100 +- 0.001"),
                                write_perf(*state, "c.txt", " (5 runs)", count, "1.000 +- 0.001")),
                        "runtime_s (+10.0 %)");
}

static void only_the_time_of_the_work_fails_a_run(void **state)
{
    const char *before =
        write_perf(*state, "before.txt", "", "  1000  cycles:u\n  10  cycles:k\n  5  page-faults\n", "4.0");
    assert_string_equal(failure(*state,
                                write_perf(*state, "a.txt", "",
                                           "  1000  cycles:u\n  20  cycles:k\n  50  page-faults\n", "4.0"),
                                before),
                        "passed");
    /* More threads spend more cycles, and end sooner. */
    assert_string_equal(failure(*state, write_perf(*state, "b.txt", "", "  1300  cycles:u\n", "1.3"), before),
                        "passed");
    assert_string_equal(failure(*state, write_perf(*state, "c.txt", "", "  1300  cycles:u\n", "4.0"), before),
                        "cycles:u (+30.0 %)");
}

static void one_rank_of_a_cpu_job_fails(void **state)
{
    const char *before = scratch_write(*state, "before.csv", "rank,runtime_s,cycles\n0,10,100\n1,5,50\n");
    assert_contains(
        failure(*state, scratch_write(*state, "a.csv", "rank,runtime_s,cycles\n0,10,70\n1,8,80\n"), before),
        "runtime_s of rank 1 (+60.0 %)");
}

static void by_the_call_new_kernels_add_to_the_whole(void **state)
{
    const char *before =
        TRACE(*state, "before.csv", {"z", 10, 0, 1000}, {"a", 10, 0, 1000}, {"b", 10, 0, 1000});
    assert_int_equal(GATE(*state, TRACE(*state, "fused.csv", {"z", 40, 0, 1000}, {"ab", 40, 0, 1500}), before,
                          "--per=dispatch")
                         .kind,
                     ERROR_NONE);
    assert_contains(GATE(*state, TRACE(*state, "slower.csv", {"z", 40, 0, 1000}, {"ab", 40, 0, 5000}), before,
                         "--per=dispatch")
                        .error,
                    "the whole profile (+100.0 %)");
}

static void what_was_not_judged_does_not_pass(void **state)
{
    const char *before =
        TRACE(*state, "before.csv", {"big", 4, 0, 9000}, {"small", 4, 0, 1000}, {"small", 4, 1, 1000});
    const char *untimed =
        scratch_write(*state, "untimed.csv",
                      "KernelName,gpu-id,BeginNs,EndNs\nbig,0,0,0\nsmall,0,10,1010\nsmall,1,10,1010\n");
    assert_contains(failure(*state, untimed, before), "compared too little");
    assert_contains(PLAIN_GATE(*state, TRACE(*state, "one.csv", {"big", 4, 0, 9000}), before).messages,
                    "1 rank or GPU that only the baseline has");
}

static void a_profile_passes_against_itself_in_silence(void **state)
{
    const char *path = TRACE(*state, "run.csv", {"k", 10, 0, 1000});
    const CommandOutcome outcome = PLAIN_GATE(*state, path, path);
    assert_int_equal(outcome.kind, ERROR_NONE);
    assert_string_equal(outcome.messages, "");
}

static void benchmarks_in_one_file_are_no_repeats(void **state)
{
    const char *before =
        scratch_write(*state, "before.csv", "benchmark,date,runtime_s\nfft,May,2\nlu,May,10\ncg,May,30\n");
    const char *now =
        scratch_write(*state, "now.csv", "benchmark,date,runtime_s\nfft,June,6\nlu,June,10\ncg,June,26\n");
    assert_string_equal(failure(*state, now, before), "runtime_s of benchmark fft (+200.0 %)");
    const char *repeated =
        scratch_write(*state, "repeated.csv", "benchmark,runtime_s\nfft,2\ncg,30\ncg,30\ncg,30\n");
    assert_string_equal(failure(*state, repeated, before), "passed");
    const char *sizes = scratch_write(*state, "sizes.csv", "size,runtime_s\n1,1\n2,8\n3,27\n");
    assert_int_equal(GATE(*state, scratch_write(*state, "slower.csv", "size,runtime_s\n1,2\n2,16\n3,54\n"),
                          sizes, "--by=size")
                         .kind,
                     ERROR_REGRESSION);
}

static void the_ranks_scatter_is_the_noise_of_each(void **state)
{
    const char *before =
        scratch_write(*state, "before.csv", "rank,cycles\n0,100\n1,100\n2,100\n3,100\n4,100\n5,100\n");
    assert_string_equal(
        failure(*state,
                scratch_write(*state, "a.csv", "rank,cycles\n0,92\n1,108\n2,96\n3,103\n4,95\n5,106\n"),
                before),
        "passed");
    assert_string_equal(
        failure(*state,
                scratch_write(*state, "b.csv", "rank,cycles\n0,100\n1,120\n2,100\n3,100\n4,99\n5,100\n"),
                before),
        "cycles of rank 1 (+20.0 %)");
}

/* The runs take 85, 100 and 115 against 95, 110 and 125, for which Welch's test gives 0.46. */
static void the_profiles_of_a_stack_give_its_noise(void **state)
{
    static const char *const sides[] = {"before", "after"};
    static const char *const names[] = {"first", "second", "third"};
    for (int side = 0; side < 2; side++) {
        assert_int_equal(mkdir(scratch_path(*state, sides[side]), 0700), 0);
        for (int run = 0; run < 3; run++)
            TRACE(*state,
                  strings_printf(((Fixture *)*state)->engine->strings, "%s/%s.csv", sides[side], names[run]),
                  {"k", 50, 0, 8500 + 1500 * run + 1000 * side});
    }
    assert_int_equal(
        GATE(*state, scratch_path(*state, "after"), scratch_path(*state, "before"), "--stack").kind,
        ERROR_NONE);
}

enum { PAIRS = 200, KERNELS = 200, CALLS = 20 };

static double draw_uniform(uint64_t *seed)
{
    enum { STEPS = 1 << 30 };
    return ((double)random_below(seed, STEPS) + 0.5) / STEPS;
}

static double draw_normal(uint64_t *seed)
{
    const double radius = sqrt(-2 * log(draw_uniform(seed)));
    return radius * cos(2 * M_PI * draw_uniform(seed));
}

/* The first kernel has a tenth of the time, and the others' lengths span two decades. */
static const char *simulate(Fixture *fixture, const char *name, uint64_t *seed, double first_factor)
{
    double lengths[KERNELS] = {0};
    for (int kernel = 1; kernel < KERNELS; kernel++)
        lengths[0] += (lengths[kernel] = 1e4 * pow(100, (double)kernel / KERNELS)) / 9 * first_factor;
    Text text = {0};
    text_add(&text, "KernelName,BeginNs,EndNs\n");
    long start = 1000;
    for (int call = 0; call < KERNELS * CALLS; call++) {
        const long end = start + (long)(lengths[call % KERNELS] * exp(0.2 * draw_normal(seed)));
        text_printf(&text, "k%d,%ld,%ld\n", call % KERNELS, start, end);
        start = end;
    }
    const char *path = scratch_write(fixture, name, text_string(&text));
    text_done(&text);
    return path;
}

static void both_error_rates_are_low(void **state)
{
    if (getenv("COUNTERTOP_SEEDS")) skip(); /* its 600 files would swamp the fuzzers' seeds */
    uint64_t seed = 1;
    int false_alarms = 0;
    int caught = 0;
    for (int pair = 0; pair < PAIRS; pair++) {
        const char *before = simulate(*state, "before.csv", &seed, 1);
        false_alarms += PLAIN_GATE(*state, simulate(*state, "same.csv", &seed, 1), before).kind != ERROR_NONE;
        caught +=
            PLAIN_GATE(*state, simulate(*state, "slower.csv", &seed, 1.5), before).kind == ERROR_REGRESSION;
    }
    print_message("of %d pairs, %d unchanged and %d slower ones failed\n", PAIRS, false_alarms, caught);
    assert_in_range(false_alarms, 0, 5);
    assert_in_range(caught, 180, PAIRS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(more_time_fails_whatever_else_changed),
        FIXTURE_TEST(by_the_call_a_longer_run_passes_and_a_slower_call_fails),
        FIXTURE_TEST(the_change_has_the_verdicts_sign),
        FIXTURE_TEST(a_rate_that_rises_is_not_slower),
        FIXTURE_TEST(nothing_compared_is_an_error),
        FIXTURE_TEST(a_part_fails_although_the_whole_passes),
        FIXTURE_TEST(one_gpu_fails_whatever_its_id),
        FIXTURE_TEST(a_single_call_must_add_the_percentage_to_the_whole),
        FIXTURE_TEST(kernel_statistics_are_judged_too),
        FIXTURE_TEST(stacks_are_compared_by_their_mean_profile),
        FIXTURE_TEST(perfs_own_error_is_the_noise),
        FIXTURE_TEST(only_the_time_of_the_work_fails_a_run),
        FIXTURE_TEST(one_rank_of_a_cpu_job_fails),
        FIXTURE_TEST(by_the_call_new_kernels_add_to_the_whole),
        FIXTURE_TEST(what_was_not_judged_does_not_pass),
        FIXTURE_TEST(a_profile_passes_against_itself_in_silence),
        FIXTURE_TEST(benchmarks_in_one_file_are_no_repeats),
        FIXTURE_TEST(the_ranks_scatter_is_the_noise_of_each),
        FIXTURE_TEST(the_profiles_of_a_stack_give_its_noise),
        FIXTURE_TEST(both_error_rates_are_low),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
