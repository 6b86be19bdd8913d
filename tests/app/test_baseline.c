/* Comparison with a baseline. Expected changes are sums worked out by hand. */
#include "command.h"

typedef struct Calls {
    const char *kernel;
    int count;
    int grid;
    int duration; /* of the first; each later one takes 1 % of that longer */
} Calls;

#define TRACE(fixture, name, ...) write_trace(fixture, name, (Calls[]){__VA_ARGS__, {0}})

static const char *write_trace(Fixture *fixture, const char *name, const Calls *calls)
{
    Text text = {0};
    text_add(&text, "KernelName,grd,BeginNs,EndNs\n");
    for (long start = 1000; calls->kernel; calls++)
        for (int i = 0; i < calls->count; i++, start += 100000000)
            text_printf(&text, "\"%s\",%d,%ld,%ld\n", calls->kernel, calls->grid, start,
                        start + calls->duration + (long)calls->duration / 100 * i);
    const char *path = scratch_write(fixture, name, text_string(&text));
    text_done(&text);
    return path;
}

static const char *verdicts(Fixture *fixture, const char *now, const char *before)
{
    return strchr(
               COMMAND_CSV(fixture, now, "--baseline", before, "--columns=kernel,verdict", "--sort=kernel"),
               '\n') +
           1;
}

static void each_kernel_gets_its_verdict(void **state)
{
    const char *before = TRACE(*state, "before.csv", {"a", 8, 1, 1000}, {"b", 8, 1, 1200}, {"c", 8, 1, 1000},
                               {"d", 2, 1, 1000}, {"e", 1, 1, 1000}, {"g", 2, 1, 1000});
    const char *now = TRACE(*state, "now.csv", {"a", 8, 1, 1200}, {"b", 8, 1, 1000}, {"c", 8, 1, 1005},
                            {"d", 2, 1, 9000}, {"f", 1, 1, 1000}, {"g", 2, 1, 1200});
    assert_string_equal(verdicts(*state, now, before),
                        "a,slower\nb,faster\nc,same\nd,slower\ne,gone\nf,new\ng,\n");
    const char *all = COMMAND_CSV(*state, now, "--baseline", before);
    assert_contains(all, "kernel,baseline_ns,median_ns,change_percent,verdict");
    assert_contains(all, "\na,1035,1242,20,slower,20,");
    assert_contains(all, "too few");
}

static void a_certain_change_must_also_matter(void **state)
{
    const char *before = TRACE(*state, "before.csv", {"a", 8, 1, 1000});
    const char *now = TRACE(*state, "now.csv", {"a", 8, 1, 1200});
    assert_contains(COMMAND_CSV(*state, now, "--baseline", before, "--threshold=25"), ",20,same,");
}

/* mix goes from 20 × 1,045 + 10 × 52,250 to 10 × 1,045 + 20 × 52,250 ns, with like calls unchanged. */
static void the_verdict_is_about_the_total_unless_it_is_by_the_call(void **state)
{
    const char *before = TRACE(*state, "before.csv", {"mix", 10, 1, 1000}, {"mix", 10, 1, 1000},
                               {"mix", 10, 64, 50000}, {"other", 20, 1, 1000});
    const char *now = TRACE(*state, "now.csv", {"mix", 10, 1, 1000}, {"mix", 10, 64, 50000},
                            {"mix", 10, 64, 50000}, {"other", 20, 2, 2000});
    assert_string_equal(verdicts(*state, now, before), "mix,slower\nother,slower\n");
    const char *const columns =
        "--columns=kernel,verdict,baseline_total_ns,total_ns,like_change_percent,note";
    assert_string_equal(strchr(COMMAND_CSV(*state, now, "--baseline", before, columns), '\n'),
                        "\nmix,slower,543400,1055450,0,other grids; like calls changed by 0.0 %\n"
                        "other,slower,21900,43800,,no grid in common\n");
    assert_string_equal(COMMAND_CSV(*state, now, "--baseline", before, "--per=dispatch", "--threshold=5",
                                    "--columns=kernel,change_percent,verdict"),
                        "kernel,change_percent,verdict\nother,100,slower\nmix,0,same\n");
}

static void many_short_calls_do_not_outvote_the_long_ones(void **state)
{
    const char *before = TRACE(*state, "before.csv", {"k", 200, 1, 10000}, {"k", 20, 64, 10000000});
    const char *now = TRACE(*state, "now.csv", {"k", 200, 1, 5000}, {"k", 20, 64, 20000000});
    assert_string_equal(verdicts(*state, now, before), "k,slower\n");
}

static void names_match_across_profilers_but_not_across_instances(void **state)
{
    const char *before = TRACE(*state, "before.csv", {"copy(double*, int) [clone .kd]", 8, 1, 1000},
                               {"scale", 8, 1, 1000}, {"sum<float>(float*)", 8, 1, 1000});
    const char *now = TRACE(*state, "now.csv", {"copy(double *, int)", 8, 1, 1000},
                            {"void scale<2>(int)", 8, 1, 1000}, {"sum<int>(int*)", 8, 1, 1000});
    assert_string_equal(verdicts(*state, now, before),
                        "\"copy(double *, int)\",same\nsum<float>(float*),gone\nsum<int>(int*),new\nvoid "
                        "scale<2>(int),same\n");
}

static void fail_over_judges_after_writing(void **state)
{
    const char *before = TRACE(*state, "before.csv", {"a", 8, 1, 1000});
    const char *now = TRACE(*state, "now.csv", {"a", 8, 1, 1200});
    const CommandOutcome failed =
        COMMAND(*state, now, "--baseline", before, "--fail-over=10", "--format=markdown");
    assert_int_equal(failed.kind, ERROR_REGRESSION);
    assert_contains(failed.error, "kernel a (+20.0 %)");
    assert_contains(failed.output, "| +20.0 % | slower  |");
    assert_int_equal(COMMAND(*state, now, "--baseline", before, "--fail-over=25").kind, ERROR_NONE);
    assert_int_equal(COMMAND(*state, before, "--baseline", now, "--fail-over=10").kind, ERROR_NONE);
}

static void counts_change_per_call_and_by_channel(void **state)
{
    const char *before = scratch_write(*state, "before.csv",
                                       "KernelName,BeginNs,EndNs,SQ_WAVES,TCC_REQ[0],TCC_REQ[1]\n"
                                       "k,10,20,10,100,100\nk,30,40,10,100,100\n");
    const char *now = scratch_write(*state, "now.csv",
                                    "KernelName,BeginNs,EndNs,SQ_WAVES,TCC_REQ[0],TCC_REQ[1]\n"
                                    "k,10,20,15,50,300\nnew,30,40,1,1,1\n");
    assert_contains(COMMAND_CSV(*state, now, "--baseline", before, "--view=kernels",
                                "--columns=kernel,SQ_WAVES@baseline,SQ_WAVES@change"),
                    "\nk,20,50\nnew,,\n");
    assert_string_equal(
        COMMAND_CSV(*state, now, "--baseline", before, "--view=channels", "--by=kernel", "--scale=change"),
        "kernel,channel,change_percent\nk,0,-50\nk,1,200\nnew,0,\nnew,1,\n");
    assert_contains(COMMAND(*state, now, "--baseline", before, "--view=channels", "--format=csv").messages,
                    "these are not changes");
    assert_contains(COMMAND_ERROR(*state, ERROR_USAGE, now, "--view=channels", "--scale=change"),
                    "needs a baseline");
}

static void runs_compare_counter_by_counter(void **state)
{
    const char *before = scratch_write(
        *state, "before.csv", "runtime_s,misses,old\n10,5,1\n11,6,1\n12,7,1\n13,8,1\n14,9,1\n15,10,1\n");
    const char *now =
        scratch_write(*state, "now.csv", "runtime_s,misses\n20,5\n22,6\n24,7\n26,8\n28,9\n30,10\n");
    const char *all = COMMAND_CSV(*state, now, "--baseline", before);
    assert_contains(all, "\nruntime_s,12.5,25,100,slower,");
    assert_contains(all, "\nmisses,7.5,7.5,0,same,");
    assert_contains(all, "\nold,1,,,gone,");
}

/* 37 µs are 20 % of micro_tk's median. */
static void two_real_runs_are_the_same_until_one_is_stretched(void **state)
{
    Fixture *fixture = *state;
    const char *before = shared_data(fixture, "workloads/pytorch-mi300/pmc_perf.csv");
    const char *now = shared_data(fixture, "workloads/pytorch-mi300/no_swizzle_pmc_perf.csv");
    const char *const big = "--filter=^Cijk_Ailk_Bljk_BBS|^micro_tk";
    assert_string_equal(COMMAND_CSV(fixture, now, "--baseline", before, big, "--columns=calls,verdict"),
                        "calls,verdict\n60,same\n60,same\n");
    const char *rows =
        COMMAND_CSV(fixture, now, big, "--view=dispatches", "--columns=kernel,grid,start_ns,stretched",
                    "--derive=stretched = start_ns + duration_ns + (kernel ~ \"^micro\" ? 37000 : 0)");
    const char *copy = scratch_write(
        fixture, "stretched.csv",
        strings_printf(fixture->engine->strings, "KernelName,grd,BeginNs,EndNs%s", strchr(rows, '\n')));
    const char *after = verdicts(fixture, copy, before);
    assert_contains(after, "micro_tk(micro_globals),slower\n");
    assert_lacks(strstr(after, ",slower\n") + 1, ",slower\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(each_kernel_gets_its_verdict),
        FIXTURE_TEST(a_certain_change_must_also_matter),
        FIXTURE_TEST(the_verdict_is_about_the_total_unless_it_is_by_the_call),
        FIXTURE_TEST(many_short_calls_do_not_outvote_the_long_ones),
        FIXTURE_TEST(names_match_across_profilers_but_not_across_instances),
        FIXTURE_TEST(fail_over_judges_after_writing),
        FIXTURE_TEST(counts_change_per_call_and_by_channel),
        FIXTURE_TEST(runs_compare_counter_by_counter),
        FIXTURE_TEST(two_real_runs_are_the_same_until_one_is_stretched),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
