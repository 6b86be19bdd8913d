/* Files as the rows of one experiment: parameters, repeats, and the views scaling and plot. */
#include "command.h"
#include "figures.h"

#include <countertop/load/experiment.h>

#include <math.h>
#include <sys/stat.h>

enum { RUNS, RUNTIME, SPEEDUP, EFFICIENCY, SERIAL };

#define THREADS "--parameter=threads=_(\\d+)"

static void write_in_folders(Fixture *fixture, const char *name, const char *content)
{
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(scratch_path(fixture, strings_intern(fixture->engine->strings, span_between(name, slash))),
              0700);
    scratch_write(fixture, name, content);
}

static void write_count(Fixture *fixture, const char *name, const char *command, const char *event,
                        double seconds)
{
    write_in_folders(
        fixture, name,
        strings_printf(
            fixture->engine->strings,
            "\n Performance counter stats for '%s':\n\n   %.0f      %s\n\n   %.9f seconds time elapsed\n\n",
            command, seconds * 1e9, event, seconds));
}

static void write_run(Fixture *fixture, const char *name, double seconds)
{
    write_count(fixture, name, "./solver", "cycles", seconds);
}

/* Two calls of `solve` that take `ns` each, with a `copy` of 1000 ns between them. */
static void write_trace(Fixture *fixture, const char *name, int ns)
{
    write_in_folders(fixture, name,
                     strings_printf(fixture->engine->strings,
                                    "Dispatch_Id,Kernel_Name,Start_Timestamp,End_Timestamp\n1,solve,1000,%"
                                    "d\n2,copy,%d,%d\n3,solve,%d,%d\n",
                                    1000 + ns, 1000 + ns, 2000 + ns, 2000 + ns, 2000 + 2 * ns));
}

static void a_sweep_scales_by_amdahls_law(void **state)
{
    const char *csv = COMMAND_CSV(*state, CASE("cpu/sweep"), THREADS, "--view=scaling", "--by=threads");
    assert_contains(csv, "threads,runs,runtime_s,speedup,efficiency");
    assert_near(figure_after(csv, "16", SPEEDUP), 9.142857, 1e-6);
    assert_near(figure_after(csv, "16", EFFICIENCY), 57.142857, 1e-5);
    assert_near(figure_after(csv, "16", SERIAL), 5, 1e-6);
    assert_contains(COMMAND_OUTPUT(*state, CASE("cpu/sweep"), THREADS, "--view=scaling", "--format=text"),
                    "serial share is 5.0 %");
    assert_contains(COMMAND_OUTPUT(*state, CASE("cpu/sweep"), THREADS, "--view=scaling", "--format=svg"),
                    ">ideal<");
    assert_contains(COMMAND_OUTPUT(*state, CASE("cpu/sweep"), THREADS, "--view=plot", "--format=text"),
                    "correlation is -1.00 over 5 points");
}

static void each_series_takes_its_median_run(void **state)
{
    Fixture *fixture = *state;
    write_run(fixture, "gcc_2_a.txt", 8);
    write_run(fixture, "gcc_4_a.txt", 5);
    write_run(fixture, "gcc_4_b.txt", 5.5);
    write_run(fixture, "gcc_4_c.txt", 4.9);
    write_run(fixture, "icc_2_a.txt", 2);
    write_run(fixture, "icc_4_a.txt", 1);
    write_run(fixture, "notes.txt", 3);
    CommandOutcome outcome = COMMAND(fixture, fixture->folder, THREADS, "--parameter=cc=^(.cc)",
                                     "--view=scaling", "--by=cc,threads", "--format=csv");
    assert_contains(outcome.output, "\ngcc,4,3,5,1.6,80,");
    assert_contains(outcome.output, "\nicc,4,1,1,2,100,");
    assert_contains(outcome.messages, "notes.txt: --parameter 'threads=_(\\d+)' does not match it");
    assert_lacks(outcome.messages, "differ by a factor");
    outcome = COMMAND(fixture, fixture->folder, THREADS, "--view=scaling");
    assert_contains(outcome.messages, "differ by a factor of up to 5.5");
}

static void bad_parameters_are_refused(void **state)
{
    const char *const cases[][2] = {{"--parameter=threads", "write NAME=REGEX"},
                                    {"--parameter=n=nowhere(\\d+)", "matches no profile's path"},
                                    {"--parameter=cycles=(\\d+)", "there is a column cycles already"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(COMMAND_ERROR(*state, ERROR_USAGE, CASE("cpu/sweep"), cases[i][0]), cases[i][1]);
}

static void some_of_a_gpus_kernels_count_by_their_sum(void **state)
{
    Fixture *fixture = *state;
    write_trace(fixture, "n7/n1/901_kernel_trace.csv", 4000);
    write_trace(fixture, "n7/n2/345_kernel_trace.csv", 2000);
#define SCALING fixture->folder, "--parameter=n=n(\\d+)", "--view=scaling"
    assert_near(figure_after(COMMAND_CSV(fixture, SCALING), "2", SPEEDUP), 9.0 / 5, 1e-9);
    assert_near(figure_after(COMMAND_CSV(fixture, SCALING, "--filter=solve"), "2", SPEEDUP), 2, 1e-9);
    assert_near(figure_after(COMMAND_CSV(fixture, SCALING, "--where=duration_ns > 1000"), "2", SPEEDUP), 2,
                1e-9);
    assert_near(figure_after(COMMAND_CSV(fixture, SCALING, "--by=kernel,n"), "solve,2", RUNTIME), 4e-6,
                1e-15);
}

static const char *proposal(Fixture *fixture, const char *folder)
{
    load(fixture, scratch_path(fixture, folder));
    assert_true(fixture->profiles.count > 1);
    if (!profiles_are_alike(fixture->profiles.items, fixture->profiles.count)) return "unlike";
    Text text = {0};
    propose_parameters(&text, fixture->profiles.items, fixture->profiles.count);
    const char *interned = strings_intern(fixture->engine->strings, text_span(&text));
    text_done(&text);
    return interned;
}

static void the_numbers_that_differ_are_proposed(void **state)
{
    Fixture *fixture = *state;
    write_run(fixture, "two/v3_size64_t1.txt", 1);
    write_run(fixture, "two/v3_size128_t2.txt", 1);
    assert_string_equal(proposal(fixture, "two"), "size=size(\\d+) t=t(\\d+)");
    write_run(fixture, "twice/x1_x1.5.txt", 1);
    write_run(fixture, "twice/x1_x2.txt", 1);
    assert_string_equal(proposal(fixture, "twice"), "x=x[\\d.]+_x(\\d+(?:\\.\\d+)?)");
    write_trace(fixture, "gpu/n256/901_kernel_trace.csv", 10);
    write_trace(fixture, "gpu/n512/345_kernel_trace.csv", 10);
    assert_string_equal(proposal(fixture, "gpu"), "n=n(\\d+)");
}

static void other_programs_and_passes_are_not_alike(void **state)
{
    Fixture *fixture = *state;
    write_run(fixture, "names/cg1.txt", 1);
    write_run(fixture, "names/ft2.txt", 1);
    write_count(fixture, "commands/run1.txt", "./app", "cycles", 1);
    write_count(fixture, "commands/run2.txt", "./app2", "cycles", 1);
    write_count(fixture, "passes/pass1.txt", "./app", "cycles", 1);
    write_count(fixture, "passes/pass2.txt", "./app", "branches", 1);
    write_trace(fixture, "folders/gemm/901_kernel_trace.csv", 10);
    write_trace(fixture, "folders/lulesh/345_kernel_trace.csv", 10);
    const char *const folders[] = {"names", "commands", "passes", "folders"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        assert_string_equal(proposal(fixture, folders[i]), "unlike");
}

static void a_folder_of_runs_is_either_side_of_a_comparison(void **state)
{
    const CommandOutcome outcome =
        COMMAND(*state, CASE("cpu/builds/after"), "--baseline", CASE("cpu/builds/before"), "--fail-over=5");
    assert_contains(outcome.error, "slower than the baseline");
    Fixture *fixture = *state;
    write_trace(fixture, "before/run1.csv", 3990);
    write_trace(fixture, "before/run2.csv", 4000);
    write_trace(fixture, "before/run3.csv", 4010);
    write_trace(fixture, "after.csv", 5000);
    const char *before = scratch_path(fixture, "before");
    const char *after = scratch_path(fixture, "after.csv");
    assert_near(figure_after(COMMAND_CSV(fixture, after, "--baseline", before), "solve", 2), 25, 1e-9);
    assert_near(figure_after(COMMAND_CSV(fixture, before, "--baseline", after), "solve", 2), -20, 1e-9);
}

/* Taken for repeats, its differences would pass for noise, and hide a change. */
/* Sizes a hundredfold apart, each run three times, and then a fifth slower. */
static void sweeps_are_compared_within_their_parameters(void **state)
{
    Fixture *fixture = *state;
    for (int size = 1; size <= 100; size *= 10)
        for (int run = 0; run < 6; run++) {
            const int ns = size * (run < 3 ? 10000 + 100 * run : 12000 + 120 * (run - 3));
            const char *side = run < 3 ? "before" : "after";
            write_trace(fixture,
                        strings_printf(fixture->engine->strings, "gpu/%s/n%d_%d.csv", side, size, run), ns);
            write_run(fixture, strings_printf(fixture->engine->strings, "cpu/%s/n%d_%d.txt", side, size, run),
                      ns / 1e4);
        }
    static const char *const kinds[][3] = {{"gpu/after", "gpu/before", "\nsolve,"},
                                           {"cpu/after", "cpu/before", "\nruntime_s,"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *csv =
            COMMAND_CSV(fixture, scratch_path(fixture, kinds[i][0]), "--baseline",
                        scratch_path(fixture, kinds[i][1]), "--view=compare", "--parameter=n=n(\\d+)_",
                        i == 0 ? "--columns=kernel,verdict" : "--match-metrics=runtime");
        assert_non_null(strstr(csv, kinds[i][2]));
        assert_non_null(strstr(strstr(csv, kinds[i][2]), ",slower"));
    }
}

static void the_baselines_totals_are_for_as_many_profiles(void **state)
{
    Fixture *fixture = *state;
    write_trace(fixture, "before/run1.csv", 9900);
    write_trace(fixture, "before/run2.csv", 10000);
    write_trace(fixture, "before/run3.csv", 10100);
    write_trace(fixture, "after.csv", 12000);
    assert_string_equal(COMMAND_CSV(fixture, scratch_path(fixture, "after.csv"), "--baseline",
                                    scratch_path(fixture, "before"),
                                    "--columns=kernel,baseline_calls,calls,baseline_total_ns,total_ns"),
                        "kernel,baseline_calls,calls,baseline_total_ns,total_ns\nsolve,2,2,20000,24000\ncopy,"
                        "1,1,1000,1000\n");
}

static void a_sweep_is_not_taken_for_repeats(void **state)
{
    Fixture *fixture = *state;
    const char *one = CASE("cpu/sweep/threads_1.txt");
    assert_contains(COMMAND_ERROR(fixture, ERROR_USAGE, one, "--baseline", CASE("cpu/sweep")), "add --stack");
    write_run(fixture, "run1.txt", 9);
    write_run(fixture, "run2.txt", 2);
    write_run(fixture, "run3.txt", 2.1);
    assert_near(figure_after(COMMAND_CSV(fixture, one, "--baseline", fixture->folder), "runtime_s", 0), 2.1,
                1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_sweep_scales_by_amdahls_law),
        FIXTURE_TEST(each_series_takes_its_median_run),
        FIXTURE_TEST(bad_parameters_are_refused),
        FIXTURE_TEST(some_of_a_gpus_kernels_count_by_their_sum),
        FIXTURE_TEST(the_numbers_that_differ_are_proposed),
        FIXTURE_TEST(other_programs_and_passes_are_not_alike),
        FIXTURE_TEST(a_folder_of_runs_is_either_side_of_a_comparison),
        FIXTURE_TEST(a_sweep_is_not_taken_for_repeats),
        FIXTURE_TEST(sweeps_are_compared_within_their_parameters),
        FIXTURE_TEST(the_baselines_totals_are_for_as_many_profiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
