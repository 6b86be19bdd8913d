/* Views of profiles of a few rows, whose figures are worked out beside them. */
#include "command.h"

#include <sys/stat.h>

#define HEADER "Dispatch_Id,Kernel_Name,Grid_Size,Start_Timestamp,End_Timestamp"

static const char *write_hits(Fixture *fixture)
{
    return scratch_write(fixture, "hits.csv", HEADER ",TCC_HIT_sum\n1,a,64,100,110,30\n2,b,64,120,150,5\n");
}

/* The second pass ran them in the other order: a has 30 hits of 40, and b has 5 of 20. */
static void files_are_joined_on_request(void **state)
{
    Fixture *fixture = *state;
    write_hits(fixture);
    scratch_write(fixture, "misses.csv", HEADER ",TCC_MISS_sum\n1,b,64,900,930,15\n2,a,64,940,950,10\n");
    assert_contains(COMMAND_ERROR(fixture, ERROR_USAGE, "--format=csv", fixture->folder),
                    "--profile: hits, misses");
    assert_string_equal(COMMAND_CSV(fixture, fixture->folder, "--join=csv", "--columns=kernel,l2_hit_rate"),
                        "kernel,l2_hit_rate\nb,25\na,75\n");
}

static void the_timelines_rows_have_the_metric(void **state)
{
    assert_string_equal(
        COMMAND_CSV(*state, write_hits(*state), "--view=timeline", "--metric=2 * TCC_HIT_sum"),
        "lane,start_ns,end_ns,duration_ns,gap_ns,kernel,metric\n"
        "gpu,100,110,10,,a,60\ngpu,120,150,30,10,b,10\n");
}

static void a_baseline_may_lack_a_derived_columns_counter(void **state)
{
    const char *old = scratch_write(*state, "old.csv", HEADER "\n1,a,64,100,105\n2,b,64,120,150\n");
    assert_string_equal(COMMAND_CSV(*state, write_hits(*state), "--baseline", old, "--view=kernels",
                                    "--derive=twice=2 * TCC_HIT_sum",
                                    "--columns=kernel,twice,total_ns@baseline"),
                        "kernel,twice,total_ns@baseline\nb,10,30\na,60,5\n");
}

/* Two ranks, of which the second takes 50 cycles more to solve and one more for I/O. */
static const char *write_job(Fixture *fixture, const char *name, int cycles)
{
    StringPool *strings = fixture->engine->strings;
    assert_int_equal(mkdir(scratch_path(fixture, name), 0700), 0);
    for (int rank = 0; rank < 2; rank++)
        scratch_write(
            fixture, strings_printf(strings, "%s/rank%d.csv", name, rank),
            strings_printf(strings, "region,cycles\nsolve,%d\nio,%d\n", cycles + 50 * rank, 10 + rank));
    return scratch_path(fixture, name);
}

static void the_heatmap_of_runs_has_a_row_for_each_region(void **state)
{
    assert_string_equal(COMMAND_CSV(*state, write_job(*state, "job", 100), "--view=channels"),
                        "counter,region,rank,value\n"
                        "cycles,solve,0,100\ncycles,solve,1,150\ncycles,io,0,10\ncycles,io,1,11\n");
}

/* The jobs took 271 and 471 cycles in all. Region by region, 125 + 10.5 cycles became 225 + 10.5. */
static void runs_are_compared_within_like_regions(void **state)
{
    const char *before = write_job(*state, "before", 100);
    const char *after = write_job(*state, "after", 200);
    const char *row =
        COMMAND_CSV(*state, after, "--baseline", before, "--columns=baseline,median,like_change_percent");
    assert_contains(row, "\n271,471,");
    assert_near(strtod(strrchr(row, ',') + 1, NULL), 100 * 100 / 135.5, 1e-9);
}

static void perfs_summary_is_no_interval(void **state)
{
    const char *path =
        scratch_write(*state, "perf.txt",
                      "1.000000000,100,,cycles,1000,100.00,,\n2.000000000,300,,cycles,1000,100.00,,\n"
                      "         summary,400,,cycles,2000,100.00,,\n");
    assert_string_equal(COMMAND_CSV(*state, path, "--columns=time_s,cycles"),
                        "time_s,cycles\n1,100\n2,300\n");
}

static void a_call_of_perf_without_intervals_is_not_on_the_timeline(void **state)
{
    const char *path =
        scratch_write(*state, "perf.txt",
                      "# started on Mon Jan  1 10:00:00 2024\n\n900,,cycles,1000,100.00,,\n"
                      "# started on Mon Jan  1 10:01:00 2024\n\n"
                      "1.000000000,100,,cycles,1000,100.00,,\n2.000000000,300,,cycles,1000,100.00,,\n");
    assert_string_equal(COMMAND_CSV(*state, path, "--columns=cycles"), "cycles\n900\n100\n300\n");
    assert_string_equal(COMMAND_CSV(*state, path, "--view=timeline", "--columns=start_ns,cycles"),
                        "start_ns,cycles\n0,100\n1000000000,300\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(files_are_joined_on_request),
        FIXTURE_TEST(the_timelines_rows_have_the_metric),
        FIXTURE_TEST(a_baseline_may_lack_a_derived_columns_counter),
        FIXTURE_TEST(the_heatmap_of_runs_has_a_row_for_each_region),
        FIXTURE_TEST(runs_are_compared_within_like_regions),
        FIXTURE_TEST(perfs_summary_is_no_interval),
        FIXTURE_TEST(a_call_of_perf_without_intervals_is_not_on_the_timeline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
