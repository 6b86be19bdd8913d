/* What is asked of CPU runs and of ranks. Correlations are SciPy's spearmanr; other figures are Python's. */
#include "command.h"

static const char spmz[] = SAMPLE("mummi-spmz-systemg.txt");
static const char stream[] = SAMPLE("mummi-stream-mira.txt");

/* The number that follows `lead`. */
static double after(const char *text, const char *lead)
{
    assert_contains(text, lead);
    return strtod(strstr(text, lead) + strlen(lead), NULL);
}

static void sp_mz_is_balanced_and_groups_by_frequency(void **state)
{
    const char *balance =
        COMMAND_CSV(*state, spmz, "--view=balance", "--columns=counter,min,max,outliers,verdict");
    assert_contains(balance,
                    "\npapi_tot_cyc,316675066768,320687982719,0,balanced: all within 5 % of the median\n");
    assert_contains(balance, "\nfrequency,2.4,2.8,4,");
    assert_near(
        after(COMMAND_CSV(*state, spmz, "--view=balance", "--columns=counter,imbalance"), "papi_tot_cyc,"),
        1.0028094175198794, 1e-12);
    const char *groups = COMMAND_CSV(*state, spmz, "--by=frequency", "--columns=frequency,runs,ipc");
    assert_near(after(groups, "\n2.4,60,"), 1.2913319817160411, 1e-12);
    assert_near(after(groups, "\n2.8,4,"), 1.2885790821759444, 1e-12);
    assert_near(after(COMMAND_CSV(*state, spmz, "--by=application", "--columns=runs,ipc"), "\n64,"), 1.291160,
                5e-7);
}

static void an_outlier_must_differ_materially(void **state)
{
    const char *path =
        scratch_write(*state, "runs.csv", "near,far\n100,100\n100,101\n100,99\n100,100\n104,120\n");
    assert_string_equal(COMMAND_CSV(*state, path, "--view=balance", "--columns=counter,outliers"),
                        "counter,outliers\nnear,0\nfar,1\n");
    assert_contains(
        COMMAND_CSV(*state, path, "--view=balance", "--columns=counter,outliers", "--threshold=3"), "near,1");
}

static void counts_per_cycle_give_the_files_own_second_table(void **state)
{
    const char *published = strstr(file_content(*state, stream), "| 1.6 | 1 |") + strlen("| 1.6 ");
    const char *ours = strchr(
        COMMAND_CSV(*state, stream, "--view=runs", "--per=cycle", "--match-columns=^papi_|^unplaced"), '\n');
    ours = strchr(ours, ',');
    size_t compared = 0;
    for (; *ours == ','; compared++) {
        char *end = NULL;
        const double expected = strtod(published + 1, &end);
        published = end + 1;
        assert_near(strtod(ours + 1, &end) / expected, 1, 1e-5);
        ours = end;
    }
    assert_int_equal(compared, 19);
}

static void a_region_inside_another_is_not_counted_twice(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    const char *path =
        scratch_write(*state, "regions.json",
                      "{\"papi_version\":\"7.0.0.0\",\"threads\":{\"0\":{\"regions\":{"
                      "\"0\":{\"name\":\"outer\",\"parent_region_id\":\"-1\",\"PAPI_TOT_CYC\":\"100\"},"
                      "\"1\":{\"name\":\"inner\",\"parent_region_id\":\"0\",\"PAPI_TOT_CYC\":\"40\"}}}}}");
    const char *const columns = "--columns=runs,PAPI_TOT_CYC";
    assert_contains(COMMAND_CSV(*state, path, "--by=thread", columns), "\n1,100\n");
    assert_contains(COMMAND_CSV(*state, path, "--by=region", columns), "\n1,40\n");
    assert_contains(COMMAND_CSV(*state, path, "--by=thread", "--filter=inner", columns), "\n1,40\n");
}

static void runs_correlate_as_scipy_has_it(void **state)
{
    const char *ranked = COMMAND_CSV(*state, spmz, "--view=correlate", "--metric=ipc");
    assert_near(after(ranked, "column,spearman,rows\npapi_tot_ins,"), 0.968635531135531, 1e-12);
    assert_near(after(ranked, "\npapi_tot_cyc,"), 0.4398809523809523, 1e-12);
    assert_near(after(ranked, "\nfrequency,"), 0.017471413945365305, 1e-12);
}

static void dispatches_correlate_with_ties_and_gaps(void **state)
{
    const char *path = scratch_write(
        *state, "gpu.csv",
        "KernelName,BeginNs,EndNs,TIED,GAPPED,FLAT\n"
        "k,10,11,3,9,1\nk,20,22,1,8,1\nk,30,32,4,,1\nk,40,44,4,3,1\nk,50,55,9,3,1\nk,60,67,9,1,1\n");
    const char *ranked = COMMAND_CSV(*state, path, "--view=correlate");
    assert_near(after(ranked, "rows\nGAPPED,"), -0.9746794344808963, 1e-12);
    assert_near(after(ranked, "\nTIED,"), 0.8508410434878082, 1e-12);
    assert_lacks(ranked, "FLAT,0");
}

static void the_heatmap_of_runs_has_a_row_per_counter(void **state)
{
    const char *path = scratch_write(*state, "runs.csv", "hits,misses\n10,1\n30,\n");
    assert_string_equal(COMMAND_CSV(*state, path, "--view=channels"),
                        "counter,run,value\nhits,1,10\nhits,2,30\nmisses,1,1\nmisses,2,\n");
    assert_contains(COMMAND_CSV(*state, path, "--view=channels", "--metric=hits * 2"), ",1,20\n");
}

static void the_heatmap_of_a_job_has_a_column_per_rank(void **state)
{
    Fixture *fixture = *state;
    scratch_write(fixture, "rank0.csv",
                  "KernelName,BeginNs,EndNs\nsolve,100,200\nsolve,300,400\npack,500,510\n");
    scratch_write(fixture, "rank1.csv", "KernelName,BeginNs,EndNs\nsolve,100,600\n");
    assert_string_equal(COMMAND_CSV(fixture, fixture->folder, "--view=channels", "--by=kernel"),
                        "kernel,rank,value\nsolve,0,200\nsolve,1,500\npack,0,10\npack,1,\n");
    assert_contains(
        COMMAND_CSV(fixture, fixture->folder, "--view=channels", "--by=kernel", "--metric=mean_ns"),
        "solve,0,100\nsolve,1,500\n");
    assert_contains(
        COMMAND_ERROR(fixture, ERROR_USAGE, fixture->folder, "--view=channels", "--across=kernel"),
        "kernel is not a whole number");
}

static void a_channel_metric_may_use_the_figures_of_its_row(void **state)
{
    const char *path = scratch_write(
        *state, "gpu.csv", "KernelName,BeginNs,EndNs,TCC_REQ[0],TCC_REQ[1]\na,10,20,40,80\nb,30,60,30,30\n");
    assert_contains(COMMAND_OUTPUT(*state, path, "--view=channels", "--by=kernel",
                                   "--metric=TCC_REQ[*] / mean_ns", "--format=text"),
                    "channel 1 with 8 in a");
}

static void a_picture_of_many_ranks_keeps_the_straggler(void **state)
{
    Text text = {0};
    text_add(&text, "KernelName,rank,BeginNs,EndNs\n");
    for (int rank = 0; rank < 600; rank++) text_printf(&text, "k,%d,100,%d\n", rank, rank == 402 ? 900 : 200);
    const char *picture = COMMAND_OUTPUT(*state, scratch_write(*state, "wide.csv", text_string(&text)),
                                         "--view=channels", "--format=text");
    text_done(&text);
    assert_contains(picture, "120 ranks, each the highest of 5");
    assert_contains(picture, "rank 402 with 800 ns");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(sp_mz_is_balanced_and_groups_by_frequency),
        FIXTURE_TEST(an_outlier_must_differ_materially),
        FIXTURE_TEST(counts_per_cycle_give_the_files_own_second_table),
        FIXTURE_TEST(a_region_inside_another_is_not_counted_twice),
        FIXTURE_TEST(runs_correlate_as_scipy_has_it),
        FIXTURE_TEST(dispatches_correlate_with_ties_and_gaps),
        FIXTURE_TEST(the_heatmap_of_runs_has_a_row_per_counter),
        FIXTURE_TEST(the_heatmap_of_a_job_has_a_column_per_rank),
        FIXTURE_TEST(a_channel_metric_may_use_the_figures_of_its_row),
        FIXTURE_TEST(a_picture_of_many_ranks_keeps_the_straggler),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
