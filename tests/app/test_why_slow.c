/* Top-down, regions, and the findings that explain a CPU program. */
#include "command.h"

#define BLOCK(lines) \
    " Performance counter stats for './a':\n\n" lines "\n       2.000000000 seconds time elapsed\n"
#define LEVEL_1 "retiring_share,bad_speculation_share,frontend_bound_share,backend_bound_share"
#define LEVEL_2                                                                                    \
    "heavy_operations_share,light_operations_share,branch_mispredicts_share,machine_clears_share," \
    "fetch_latency_share,fetch_bandwidth_share,memory_bound_share,core_bound_share"

static const char *rows_of(const char *csv)
{
    return strchr(csv, '\n') + 1;
}

static const char *columns_of(Fixture *fixture, const char *path, const char *columns)
{
    return rows_of(COMMAND_CSV(fixture, path, "--view=runs", "--columns", columns));
}

static const char *findings_of(Fixture *fixture, const char *path, const char *columns)
{
    return rows_of(COMMAND_CSV(fixture, path, "--view=findings", "--columns", columns));
}

static const char *written(Fixture *fixture, const char *content)
{
    return scratch_write(fixture, "counts.txt", content);
}

static void every_spelling_gives_the_tree(void **state)
{
    static const char *const files[] = {
        BLOCK("                        TopdownL1   #  10.0 %  tma_retiring\n                                 "
              "   #  20.0 %  tma_bad_speculation\n"
              "                                    #  30.0 %  tma_frontend_bound\n                           "
              "         #  40.0 %  tma_backend_bound\n"),
        BLOCK("            retiring      bad speculation       frontend bound        backend bound \n"
              "               10.0%                20.0%                30.0%                40.0% \n"),
        BLOCK("    percent of slots  retiring percent of slots  bad_speculation percent of slots  "
              "frontend_bound percent of slots  backend_bound \n"
              "               10.0                20.0                30.0                40.0 \n"),
        "5,,a,9,100.00,10.0,%slots  retiring\n,,,,,20.0,%ops  bad_speculation\n,,,,,30.0,%slots  "
        "frontend_bound\n,,,,,40.0,%slots  backend_bound\n",
        "5,,a,9,100.00,0.10,Retiring\n,,,,,0.20,Bad_Speculation\n,,,,,0.30,Frontend_Bound\n,,,,,0.40,Backend_"
        "Bound\n",
        "{\"%  tma_retiring\" : \"10.0\", \"%  tma_bad_speculation\" : \"20.0\", \"%  tma_frontend_bound\" : "
        "\"30.0\", \"%  tma_backend_bound\" : \"40.0\"}\n",
        "1020,,slots:u,9,100.00,,\n100,,topdown-retiring:u,9,100.00,,\n200,,topdown-bad-spec:u,9,100.00,,\n"
        "300,,topdown-fe-bound:u,9,100.00,,\n400,,topdown-be-bound:u,9,100.00,,\n",
        "1000,,topdown-total-slots,9,100.00,,\n100,,topdown-slots-retired,9,100.00,,\n250,,topdown-slots-"
        "issued,9,100.00,,\n"
        "50,,topdown-recovery-bubbles,9,100.00,,\n300,,topdown-fetch-bubbles,9,100.00,,\n"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_string_equal(columns_of(*state, written(*state, files[i]), LEVEL_1), "10,20,30,40\n");
    assert_string_equal(columns_of(*state, CASE("cpu/topdown-slots.txt"), LEVEL_1), "25,15,45,15\n");
}

static void level_2_comes_from_events_or_from_two_metrics_on_a_line(void **state)
{
    assert_string_equal(
        columns_of(
            *state,
            written(*state,
                    "topdown-retiring,topdown-bad-spec,topdown-fe-bound,topdown-be-bound,topdown-heavy-ops,"
                    "topdown-br-mispredict,topdown-fetch-lat,topdown-mem-bound\n100,200,300,400,10,150,120,"
                    "310\n"),
            LEVEL_2),
        "1,9,15,5,12,18,31,9\n");
    const char *path =
        written(*state, BLOCK("               310      cpu_core/topdown-mem-bound/      #     31.0% Memory "
                              "Bound           #      9.0% Core Bound    (98.93%)\n"));
    assert_string_equal(columns_of(*state, path, "memory_bound_share,core_bound_share"), "31,9\n");
}

/* likwid's events have the names of Arm's metrics, but are fractions. */
static void likwids_figures_are_taken_and_not_its_events(void **state)
{
    const char *path = written(
        *state, "TABLE,Group 1 Raw,TMA,3\nEvent,Counter,HWThread 0\nCPU_CLK_UNHALTED_CORE,FIXC1,1000\n"
                "RETIRING,TMA0,0.25\nBACKEND_BOUND,TMA3,0.5\nTABLE,Group 1 Metric,TMA,2\nMetric,HWThread 0\n"
                "Retiring [%],25\nBack End [%],50\n");
    assert_string_equal(columns_of(*state, path, "retiring_share,backend_bound_share"), "25,50\n");
}

static void intervals_without_counts_are_judged_by_their_mean(void **state)
{
    const char *path = written(
        *state,
        "{\"interval\" : 1.000000000, \"%  tma_retiring\" : \"30.0\", \"%  tma_backend_bound\" : \"60.0\"}\n"
        "{\"interval\" : 2.000000000, \"%  tma_retiring\" : \"10.0\", \"%  tma_backend_bound\" : "
        "\"80.0\"}\n");
    assert_contains(findings_of(*state, path, "evidence"),
                    "as a mean over the runs: retiring 20.0 %, back-end stalls 70.0 %.");
}

static void a_users_column_is_no_top_down_figure(void **state)
{
    assert_contains(COMMAND_ERROR(*state, ERROR_USAGE, written(*state, "cycles,retiring\n5,0.5\n"),
                                  "--columns=retiring_share"),
                    "lacks");
}

/* (10 × 100 + 50 × 300) / 400 is 40, where the plain mean is 30. */
static void a_group_weighs_its_rows_by_their_cycles(void **state)
{
    const char *path = written(*state, "1.000000000,CPU0,100,,cycles,9,100.00,10.0,%  tma_retiring\n"
                                       "1.000000000,CPU1,300,,cycles,9,100.00,50.0,%  tma_retiring\n");
    assert_string_equal(
        rows_of(COMMAND_CSV(*state, path, "--by=time_s", "--columns=retiring_share,tma_retiring")),
        "40,40\n");
    path = written(*state, "1.000000000,CPU0,100,,a,9,100.00,10.0,%  tma_retiring\n"
                           "1.000000000,CPU1,300,,a,9,100.00,50.0,%  tma_retiring\n");
    assert_contains(COMMAND_CSV(*state, path, "--view=metrics", "--columns=metric,value,mean,note"),
                    "retiring_share,,30,\"the runs differ");
}

static void the_greatest_stall_is_a_finding(void **state)
{
    assert_string_equal(
        findings_of(*state, CASE("cpu/topdown-metrics.txt"), "rule,at_stake_ns,view,metric,headline"),
        "top-down,16200000000,metrics,memory_bound_share,"
        "\"81.0 % of the slots lost to back-end stalls, 65.0 % to memory\"\n");
    assert_string_equal(findings_of(*state, CASE("cpu/topdown-slots.txt"), "rule,at_stake_ns,metric"),
                        "top-down,225000000,frontend_bound_share\n");
    const char *busy =
        written(*state, "topdown-retiring,topdown-bad-spec,topdown-fe-bound,topdown-be-bound\n55,5,5,35\n");
    assert_string_equal(findings_of(*state, busy, "rule"), "");
}

#define STALLS "  TopdownL1   #  20.0 %  tma_retiring\n              #  60.0 %  tma_backend_bound\n"

/* Of the 2 s, 60 % of 0.5 s, and of nearly nothing. */
static void sleep_loses_no_slots(void **state)
{
    assert_string_equal(
        findings_of(*state, written(*state, BLOCK("  500.00 msec task-clock\n" STALLS)), "rule,at_stake_ns"),
        "off-cpu,1500000000\ntop-down,300000000\n");
    assert_string_equal(
        findings_of(*state, written(*state, BLOCK("  0.80 msec task-clock\n" STALLS)), "rule"), "off-cpu\n");
}

/* 60 % of 2 s, however many cores were counted. */
static void cores_share_the_time_at_stake(void **state)
{
    const char *path = written(
        *state, BLOCK("CPU0  1,000  cycles  #  20.0 %  tma_retiring\nCPU0  #  60.0 %  tma_backend_bound\n"
                      "CPU1  1,000  cycles  #  20.0 %  tma_retiring\nCPU1  #  60.0 %  tma_backend_bound\n"));
    assert_string_equal(findings_of(*state, path, "severity,rule,at_stake_ns"), "high,top-down,1200000000\n");
}

/* 28 of the thread's own 51 percent, against 28 of 100. */
static void the_slots_of_another_thread_do_not_hide_a_stall(void **state)
{
    const char *path = written(*state, "5,,a,9,100.00,10.0,%  retiring\n,,,,,2.0,%  bad_speculation\n"
                                       ",,,,,11.0,%  frontend_bound\n,,,,,28.0,%  backend_bound\n");
    assert_string_equal(findings_of(*state, path, "rule"), "top-down\n");
    path =
        written(*state, "topdown-retiring,topdown-bad-spec,topdown-fe-bound,topdown-be-bound\n25,22,25,28\n");
    assert_string_equal(findings_of(*state, path, "rule"), "");
}

/* The stalls are 100 - 20 - 10 percent of the cycles. */
static void only_power5_has_its_breakdown(void **state)
{
    const char *path =
        written(*state, "PM_RUN_CYC,PM_INST_CMPL,PM_GRP_CMPL,PM_GCT_NOSLOT_CYC,PM_CMPLU_STALL_LSU\n"
                        "2000,1000,400,,\n2000,1000,,200,\n2000,1000,,,1000\n");
    assert_string_equal(
        findings_of(*state, path, "rule,headline"),
        "cpi-breakdown,\"70.0 % of the cycles lost to completion stalls, 50.0 % to loads and stores\"\n");
    assert_lacks(COMMAND_CSV(*state, CASE("cpu/power9.txt"), "--view=metrics"), "POWER5");
}

static void nested_regions_count_once(void **state)
{
    assert_string_equal(COMMAND_CSV(*state, CASE("cpu/nested-regions.json"), "--view=regions"),
                        "region,depth,calls,total_ns,self_ns,percent,ipc\n"
                        "solve,0,1,8000000000,2000000000,80,1.25\n"
                        "sweep,1,2,5000000000,5000000000,50,1.5\n"
                        "io,1,1,1000000000,1000000000,10,0.5\n"
                        "io,0,1,2000000000,2000000000,20,0.5\n");
    assert_string_equal(rows_of(COMMAND_CSV(*state, CASE("cpu/nested-regions.json"), "--view=regions",
                                            "--where=region != 'solve'", "--columns=region,depth,percent")),
                        "solve > sweep,0,62.5\nio,0,25\nsolve > io,0,12.5\n");
    assert_string_equal(
        rows_of(COMMAND_CSV(*state, CASE("cpu/nested-regions.json"), "--view=regions", "--filter=absent")),
        "");
}

/* A table of ranks, whose times, instructions and cycles are these multiples of the usual ones. */
static const char *job_of(Fixture *fixture, const char *times, const char *instructions, const char *cycles)
{
    Text text = {0};
    text_add(&text, "rank,runtime_s,instructions,cycles\n");
    for (size_t i = 0; times[i]; i++)
        text_printf(&text, "%zu,%c.0%zu,%c000000000,%c000000000\n", i, times[i], i, instructions[i],
                    cycles[i]);
    const char *path = written(fixture, text_string(&text));
    text_done(&text);
    return path;
}

static void a_straggler_is_explained(void **state)
{
    const char *found = findings_of(*state, CASE("cpu/slow-rank"), "rule,subject,evidence,advice");
    assert_contains(found, "straggler,rank 5 in solve,");
    assert_contains(found, "the same instructions and 4 times the PAPI_L3_TCM");
    assert_contains(found, "NUMA");
    assert_contains(findings_of(*state, job_of(*state, "22242", "11121", "11121"), "advice"),
                    "split unevenly");
    assert_contains(findings_of(*state, job_of(*state, "22242", "11111", "11111"), "advice"), "off the CPU");
}

static void peers_may_fall_into_two_groups(void **state)
{
    const char *found =
        findings_of(*state, job_of(*state, "44444422", "22222211", "22222211"), "rule,evidence");
    assert_contains(found, "two-populations,");
    assert_contains(found, "for ranks 6 and 7.");
    assert_string_equal(
        findings_of(*state, job_of(*state, "44444444", "13131313", "22222222"), "rule,headline"),
        "two-populations,4 ranks run 3 times the instructions of the other 4\n");
    assert_string_equal(
        findings_of(*state, job_of(*state, "22224444", "11111111", "22224444"), "rule,headline"),
        "two-populations,4 ranks take 2.01 times the time of the other 4\n");
    /* These groups do not take the same time for their different work. */
    assert_lacks(findings_of(*state, job_of(*state, "23456789", "11113333", "22222222"), "rule"),
                 "two-populations");
    assert_string_equal(findings_of(*state, job_of(*state, "44444444", "12345678", "22222222"), "rule"), "");
    assert_string_equal(findings_of(*state, job_of(*state, "44444442", "22222221", "22222221"), "rule"), "");
}

/* PAPI's files of a job, with a word for each rank, in which each digit is the seconds of a thread. */
static const char *threads_of(Fixture *fixture, const char *ranks)
{
    const char *path = NULL;
    Span rest = span_of(ranks);
    size_t rank = 0;
    for (Span threads; span_next_word(&rest, &threads); rank++) {
        Text text = {0};
        text_add(&text, "{\"papi_version\":\"7\",\"threads\":{");
        for (size_t i = 0; i < threads.length; i++)
            text_printf(&text,
                        "%s\"%zu\":{\"regions\":{\"0\":{\"name\":\"solve\",\"parent_region_id\":\"-1\","
                        "\"real_time_nsec\":\"%c000000000\",\"PAPI_TOT_INS\":\"1000\"}}}",
                        i > 0 ? "," : "", i, threads.bytes[i]);
        text_add(&text, "}}");
        char name[40];
        snprintf(name, sizeof name, "rank_%06zu.json", rank);
        path = scratch_write(fixture, name, text_string(&text));
        text_done(&text);
    }
    return rank > 1 ? fixture->folder : path;
}

static void a_thread_of_a_rank_may_lag(void **state)
{
    assert_string_equal(findings_of(*state, threads_of(*state, "2232"), "rule,subject,at_stake_ns"),
                        "straggler,thread 2 of rank 0 in solve,4000000000\n");
    assert_string_equal(findings_of(*state, threads_of(*state, "2222"), "rule"), "");
}

static void a_rank_with_more_threads_does_not_lag(void **state)
{
    assert_string_equal(findings_of(*state, threads_of(*state, "22 2222 22 22"), "rule"), "");
    assert_contains(findings_of(*state, threads_of(*state, "22 33 22 22"), "subject,evidence"),
                    "rank 1 in solve,\"It takes 6.00 s, 50.0 % more than the median of 4 (4.00 s), summed "
                    "over the threads.");
}

/* Each of four ranks sleeps for 5 of its 10 s. */
static void ranks_do_not_hide_each_others_sleep(void **state)
{
    const char *path =
        written(*state, "rank,runtime_s,task-clock\n0,10,5000\n1,10,5000\n2,10,5000\n3,10,5000\n");
    assert_string_equal(findings_of(*state, path, "rule,at_stake_ns"), "off-cpu,20000000000\n");
    path = written(*state, "rank,runtime_s,task-clock\n0,10,9900\n1,10,9900\n2,10,9900\n3,10,9900\n");
    assert_string_equal(findings_of(*state, path, "rule"), "");
}

static void top_down_figures_show_phases(void **state)
{
    Text text = {0};
    for (int i = 1; i <= 8; i++)
        text_printf(&text, "{\"interval\" : %d.000000000, \"%%  tma_retiring\" : \"%d.0\"}\n", i,
                    i <= 4 ? 70 : 10);
    assert_string_equal(findings_of(*state, written(*state, text_string(&text)), "headline"),
                        "retiring_share falls from 70 to 10 at 4.00 s\n");
    text_done(&text);
}

/* The file's task-clock adds up to 1,914.52 ms of 3,455.91. */
static void sleep_is_time_off_the_cpu(void **state)
{
    const char *path = CASE("cpu/phases.txt");
    const char *found = findings_of(*state, path, "rule,evidence");
    assert_contains(found, "off-cpu,\"It ran for 1.91 s of the 3.46 s that passed.");
    assert_contains(found, "add up to 813 ms");
    assert_contains(findings_of(*state, path, "rule,view,from_ns,to_ns"),
                    "phase-change,timeline,1323548529,1724707977\n");
    assert_lacks(COMMAND_OUTPUT(*state, path, "--view=timeline", "--format=svg"), "busy");
    assert_lacks(COMMAND_OUTPUT(*state, path, "--view=timeline", "--format=text"), "busy");
    assert_string_equal(columns_of(*state,
                                   written(*state, "1.000000000,<not counted>,msec,task-clock,0,0.00,,\n"),
                                   "time_s,task-clock"),
                        "1,\n");
}

static const char *phases_of(Fixture *fixture, const char *ipcs)
{
    Text text = {0};
    for (size_t i = 0; ipcs[i]; i++)
        text_printf(
            &text,
            "%zu.000000000,1000000,,cycles,9,100.00,,\n%zu.000000000,%c000000,,instructions,9,100.00,,\n",
            i + 1, i + 1, ipcs[i]);
    const char *path = written(fixture, text_string(&text));
    text_done(&text);
    return findings_of(fixture, path, "headline");
}

static void a_phase_must_last(void **state)
{
    assert_string_equal(phases_of(*state, "3333311111"), "ipc falls from 3 to 1 at 5.00 s\n");
    assert_string_equal(phases_of(*state, "3333133333"), "");
    assert_string_equal(phases_of(*state, "3131313131"), "");
    assert_string_equal(phases_of(*state, "123456789"), "");
}

static void real_files_without_these_faults_have_no_finding(void **state)
{
    assert_string_equal(findings_of(*state, SAMPLE("mummi-spmz-systemg.txt"), "rule"), "");
    /* After its start, this program prefetches at a steady rate. */
    assert_string_equal(rows_of(COMMAND_CSV(*state, shared_data(*state, "cpu/perf/interval.txt"),
                                            "--view=findings", "--where=time_s > 1.25")),
                        "");
    /* The first 1.3 s of this one are one phase, with a busy machine's noise. */
    assert_lacks(COMMAND_CSV(*state, CASE("cpu/phases.txt"), "--view=findings", "--where=time_s < 1.4"),
                 "phase-change");
    assert_string_equal(
        rows_of(COMMAND_CSV(*state, CASE("cpu/phases.txt"), "--view=findings", "--where=time_s < 0.35")), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_spelling_gives_the_tree),
        FIXTURE_TEST(level_2_comes_from_events_or_from_two_metrics_on_a_line),
        FIXTURE_TEST(likwids_figures_are_taken_and_not_its_events),
        FIXTURE_TEST(intervals_without_counts_are_judged_by_their_mean),
        FIXTURE_TEST(a_users_column_is_no_top_down_figure),
        FIXTURE_TEST(a_group_weighs_its_rows_by_their_cycles),
        FIXTURE_TEST(the_greatest_stall_is_a_finding),
        FIXTURE_TEST(sleep_loses_no_slots),
        FIXTURE_TEST(cores_share_the_time_at_stake),
        FIXTURE_TEST(the_slots_of_another_thread_do_not_hide_a_stall),
        FIXTURE_TEST(only_power5_has_its_breakdown),
        FIXTURE_TEST(nested_regions_count_once),
        FIXTURE_TEST(a_straggler_is_explained),
        FIXTURE_TEST(peers_may_fall_into_two_groups),
        FIXTURE_TEST(a_thread_of_a_rank_may_lag),
        FIXTURE_TEST(a_rank_with_more_threads_does_not_lag),
        FIXTURE_TEST(ranks_do_not_hide_each_others_sleep),
        FIXTURE_TEST(top_down_figures_show_phases),
        FIXTURE_TEST(sleep_is_time_off_the_cpu),
        FIXTURE_TEST(a_phase_must_last),
        FIXTURE_TEST(real_files_without_these_faults_have_no_finding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
