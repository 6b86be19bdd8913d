/* The samples' figures, which were computed independently from the files, and each view's leading columns. */
#include "command.h"

static const char vcopy[] = SAMPLE("mi100-vcopy-channels.txt");
static const char mixbench[] = SAMPLE("mi200-mixbench-timestamps.txt");
static const char spmz[] = SAMPLE("mummi-spmz-systemg.txt");
static const char stream[] = SAMPLE("mummi-stream-mira.txt");
static const char power5[] = SAMPLE("power5-groups.txt");

typedef struct Totals {
    size_t rows;
    size_t values;
    long long sum;
} Totals;

/* For CSV with one column of integers. */
static Totals add_up(const char *csv)
{
    Totals totals = {0};
    for (const char *line = strchr(csv, '\n') + 1; *line; line = strchr(line, '\n') + 1) {
        totals.rows++;
        totals.values += is_digit(*line);
        totals.sum += strtoll(line, NULL, 10);
    }
    return totals;
}

static double first_number(const char *csv)
{
    return strtod(strchr(csv, '\n') + 1, NULL);
}

static void vcopy_has_its_times_and_channels(void **state)
{
    const CommandOutcome outcome =
        COMMAND(*state, vcopy, "--format=csv", "--columns=calls,total_ns,median_ns");
    assert_string_equal(outcome.output, "calls,total_ns,median_ns\n3,61760,18880\n");
    assert_contains(outcome.messages, "mi100-vcopy-channels.txt:4: start times and CompleteNs disagree");
    assert_string_equal(COMMAND_CSV(*state, vcopy, "--view=dispatches", "--where=dispatch == 0",
                                    "--derive=hits=sum(TCC_HIT[*])", "--derive=misses=sum(TCC_MISS[*])",
                                    "--columns=hits,misses"),
                        "hits,misses\n188,262498\n");
    assert_near(first_number(COMMAND_CSV(*state, vcopy, "--where=dispatch == 0", "--columns=l2_hit_rate")),
                0.0715683, 5e-8);
    assert_string_equal(
        COMMAND_CSV(*state, vcopy, "--view=channels", "--where=dispatch == 0", "--sort=-value", "--limit=1"),
        "channel,value\n1,8430\n");
}

static void mixbench_has_its_kernels(void **state)
{
    const Totals all = add_up(COMMAND_CSV(*state, mixbench, "--columns=total_ns"));
    assert_true(all.rows == 167 && all.sum == 42825857);
    assert_string_equal(COMMAND_CSV(*state, mixbench, "--columns=kernel,total_ns", "--limit=1"),
                        "kernel,total_ns\n\"void benchmark_func<int, 256, 8u, 512u>(int, int*)\",3358850\n");
    const Totals doubles = add_up(COMMAND_CSV(*state, mixbench, "--columns=total_ns", "--filter", "<double"));
    assert_true(doubles.rows == 33 && doubles.sum == 8925839);
    const Totals others =
        add_up(COMMAND_CSV(*state, mixbench, "--columns=total_ns", "--filter", "!<DOUBLE|<double"));
    assert_true(others.rows == 167 - 33 && others.sum == 42825857 - 8925839);
}

static void mixbench_has_its_span_and_longest_gap(void **state)
{
    const Totals first =
        add_up(COMMAND_CSV(*state, mixbench, "--view=timeline", "--columns=start_ns", "--limit=1"));
    const Totals last = add_up(
        COMMAND_CSV(*state, mixbench, "--view=timeline", "--columns=end_ns", "--sort=-end_ns", "--limit=1"));
    assert_int_equal(last.sum - first.sum, 53267046);
    assert_string_equal(
        COMMAND_CSV(*state, mixbench, "--view=timeline", "--columns=gap_ns", "--sort=-gap_ns", "--limit=1"),
        "gap_ns\n4786677\n");
}

static void spmz_has_a_row_per_process(void **state)
{
    const Totals cycles = add_up(COMMAND_CSV(*state, spmz, "--columns=papi_tot_cyc"));
    assert_true(cycles.rows == 64 && cycles.sum == 20466531860835);
    assert_string_equal(COMMAND_CSV(*state, spmz, "--by=application", "--columns=runs,papi_tot_cyc"),
                        "runs,papi_tot_cyc\n64,20466531860835\n");
    assert_string_equal(COMMAND_CSV(*state, spmz, "--columns=papiaid,fk_apfid", "--limit=1"),
                        "papiaid,fk_apfid\n104546,246720\n");
    const Totals unplaced = add_up(COMMAND_CSV(*state, spmz, "--columns=unplaced_2"));
    assert_true(unplaced.rows == 64 && unplaced.values == 44);
}

static void stream_has_its_rates_and_energy(void **state)
{
    const char *all = COMMAND_CSV(*state, stream);
    assert_int_equal(add_up(all).rows, 1);
    assert_contains(all, ",unplaced_17,");
    assert_lacks(all, "unplaced_18");
    assert_near(first_number(COMMAND_CSV(*state, stream, "--columns=ipc")), 0.259963, 5e-7);
    assert_near(first_number(COMMAND_CSV(*state, stream, "--columns=runtime_s")), 1578.92, 0.005);
    assert_near(first_number(COMMAND_CSV(*state, stream, "--columns=power_sys")), 54.931986, 0);
    assert_near(first_number(COMMAND_CSV(*state, stream, "--columns=energy_j")), 86733.4, 0.05);
}

static void power5_has_its_groups_and_events(void **state)
{
    const char *groups = COMMAND_CSV(*state, power5);
    assert_int_equal(add_up(groups).rows, 145);
    assert_contains(groups, "\n0,pm_utilization,CPI and utilization data,"
                            "PM_RUN_CYC,PM_INST_CMPL,PM_INST_DISP,PM_CYC,PM_INST_CMPL,PM_RUN_CYC,");
    assert_string_equal(COMMAND_CSV(*state, power5, "--where=group == 16", "--columns=description"),
                        "description\n\"LSU rejects due to ERAT, held instuctions\"\n");
    assert_string_equal(
        COMMAND_CSV(*state, power5, "--view=events", "--filter=^PM_LD_MISS_L1$", "--columns=groups"),
        "groups\n43 131 142\n");
}

static void the_filter_on_groups_sees_names_descriptions_events_and_codes(void **state)
{
    static const char *const cases[][2] = {{"^pm_utilization$", "group\n0\n"},
                                           {"cpi and utilization", "group\n0\n"},
                                           {"^PM_LD_MISS_L1$", "group\n43\n131\n142\n"},
                                           {"^C1088$", "group\n43\n131\n142\n"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(COMMAND_CSV(*state, power5, "--columns=group", "--filter", cases[i][0]),
                            cases[i][1]);
}

static void each_view_leads_with_its_promised_columns(void **state)
{
    static const char *const views[][3] = {
        {"kernels", vcopy, "kernel,calls,total_ns,mean_ns,median_ns,min_ns,max_ns,stddev_ns,percent\n"},
        {"dispatches", vcopy, "dispatch,kernel,gpu,queue,start_ns,end_ns,duration_ns,queue-index,"},
        {"channels", vcopy, "channel,value\n"},
        {"timeline", vcopy, "lane,start_ns,end_ns,duration_ns,gap_ns,kernel\n"},
        {"groups", power5, "group,name,description,pmc1,pmc2,pmc3,pmc4,pmc5,pmc6,mmcr0,mmcr1,mmcra\n"},
        {"events", power5, "event,counters,codes,groups\n"},
        {"runs", spmz, "run,"},
        {"notices", mixbench, "file,line,message\n"},
    };
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        const char *csv = COMMAND_CSV(*state, views[i][1], "--view", views[i][0]);
        if (strncmp(csv, views[i][2], strlen(views[i][2])) != 0) fail_msg("%s: %.100s", views[i][0], csv);
    }
    assert_lacks(COMMAND_CSV(*state, mixbench, "--view=dispatches", "--limit=0"), "gap_ns");
    assert_string_equal(COMMAND_CSV(*state, vcopy, "--metric=TCC_HIT[*]", "--by=kernel,grid", "--limit=0"),
                        "kernel,grid,channel,value\n");
}

static void a_hyphenated_column_is_no_difference(void **state)
{
    assert_string_equal(COMMAND_CSV(*state, mixbench, "--view=dispatches", "--derive=a=2*queue-index-1",
                                    "--derive=b=queue - index", "--columns=a,b", "--limit=3"),
                        "a,b\n-1,0\n3,-1\n9,-2\n");
}

static void a_profile_that_lacks_a_column_is_left_out_of_text(void **state)
{
    const CommandOutcome outcome = COMMAND(*state, mixbench, vcopy, "--columns=kernel,l2_hit_rate");
    assert_int_equal(outcome.kind, ERROR_NONE);
    assert_contains(outcome.output, "== mi100-vcopy-channels ==");
    assert_lacks(outcome.output, "mixbench");
    assert_contains(outcome.messages, "mi200-mixbench-timestamps.txt: left out: --columns");
    assert_contains(COMMAND_ERROR(*state, ERROR_USAGE, mixbench, vcopy, "--columns=nothing"),
                    "no column 'nothing'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(vcopy_has_its_times_and_channels),
        FIXTURE_TEST(mixbench_has_its_kernels),
        FIXTURE_TEST(mixbench_has_its_span_and_longest_gap),
        FIXTURE_TEST(spmz_has_a_row_per_process),
        FIXTURE_TEST(stream_has_its_rates_and_energy),
        FIXTURE_TEST(power5_has_its_groups_and_events),
        FIXTURE_TEST(the_filter_on_groups_sees_names_descriptions_events_and_codes),
        FIXTURE_TEST(a_hyphenated_column_is_no_difference),
        FIXTURE_TEST(a_profile_that_lacks_a_column_is_left_out_of_text),
        FIXTURE_TEST(each_view_leads_with_its_promised_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
