/* The profile that the ranks of a job make. */
#include "rank_files.h"
#include "support/table_text.h"

#define COPIES "Kind,Direction,Source_Agent_Id,Destination_Agent_Id,Start_Timestamp,End_Timestamp\n"
#define ONE_ROW RANK_TRACE "1,f,100,200,1\n"

static Profile *load_job(Fixture *fixture)
{
    Profile *job = load(fixture, fixture->folder);
    assert_int_equal(fixture->profiles.count, 1);
    return job;
}

static void time_counts_by_host_and_occurrence_by_rank(void **state)
{
    write_in_folders(*state, "node1/rank0_kernel_trace.csv", RANK_TRACE "2,f,1300,1340,2\n1,f,1100,1110,1\n");
    write_in_folders(*state, "node1/rank1_kernel_trace.csv", RANK_TRACE "1,f,1200,1210,3\n");
    write_in_folders(*state, "node1/rank1_memory_copy_trace.csv",
                     COPIES "MEMORY_COPY,MEMORY_COPY_HOST_TO_DEVICE,0,1,1050,1060\n");
    write_in_folders(*state, "node2/rank2_kernel_trace.csv",
                     RANK_TRACE "1,f,900000,900005,4\n2,f,900020,900025,5\n");
    const Profile *job = load_job(*state);
    const Table *dispatches = job->tables[SUBJECT_DISPATCHES];
    assert_string_equal(table_text(*state, dispatches),
                        "dispatch|kernel|gpu|queue|start_ns|end_ns|duration_ns|rank|host|SQ_WAVES\n"
                        "2|f|||1300|1340|40|0|node1|2\n"
                        "1|f|||1100|1110|10|0|node1|1\n"
                        "1|f|||1200|1210|10|1|node1|3\n"
                        "1|f|||900000|900005|5|2|node2|4\n"
                        "2|f|||900020|900025|5|2|node2|5\n");
    assert_column(dispatches, "clock_origin_ns", "1050|1050|1050|900000|900000");
    assert_column(dispatches, "time", "250|50|150|0|20");
    assert_column(dispatches, "occurrence", "2|1|1|1|2");
    assert_column(job->tables[SUBJECT_ACTIVITIES], "rank", "1");
    assert_column(job->tables[SUBJECT_ACTIVITIES], "time", "0");
    assert_contains(job->assumption, "3 ranks of one job");
    assert_string_equal(job->files.items[2].use, "rank 1 on node1: copies, API calls or ranges");
    assert_string_equal(all_notices(*state), "");
}

static void without_hosts_each_rank_has_its_own_origin(void **state)
{
    scratch_write(*state, "0.csv", RANK_TRACE "1,f,100,200,1\n2,f,300,400,1\n");
    scratch_write(*state, "1.csv", RANK_TRACE "1,f,150,200,1\n2,f,,,1\n");
    scratch_write(*state, "2.csv", RANK_TRACE "1,f,,,1\n");
    const Table *dispatches = load_job(*state)->tables[SUBJECT_DISPATCHES];
    assert_column(dispatches, "time", "0|200|0||");
    assert_column(dispatches, "clock_origin_ns", "100|100|150|150|");
}

static void a_start_at_the_end_of_time_is_no_origin_and_has_no_time(void **state)
{
    scratch_write(*state, "0.csv", RANK_TRACE "1,f,100,200,1\n");
    scratch_write(*state, "1.csv", RANK_TRACE "1,f,9223372036854775807,200,1\n");
    const Table *dispatches = load_job(*state)->tables[SUBJECT_DISPATCHES];
    assert_column(dispatches, "clock_origin_ns", "100|");
    assert_column(dispatches, "time", "0|");
}

static void each_ranks_passes_join_first(void **state)
{
    write_in_folders(*state, "rank0/pmc_perf_0.csv", ONE_ROW);
    write_in_folders(*state, "rank0/pmc_perf_1.csv", "Dispatch_Id,Kernel_Name,SQ_INSTS\n1,f,70\n");
    write_in_folders(*state, "rank1/pmc_perf_0.csv", RANK_TRACE "1,f,100,200,2\n");
    const Table *dispatches = load_job(*state)->tables[SUBJECT_DISPATCHES];
    assert_column(dispatches, "SQ_WAVES", "1|2");
    assert_column(dispatches, "SQ_INSTS", "70|");
}

static void broken_ranks_and_gaps_are_notices(void **state)
{
    Fixture *fixture = *state;
    const char *paths[] = {
        scratch_write(fixture, "rank0.csv", ONE_ROW), scratch_write(fixture, "rank1.csv", RANK_TRACE),
        scratch_write(fixture, "rank3.csv", ONE_ROW), scratch_write(fixture, "rank7.csv", ONE_ROW)};
    const Profile *job = load_job(fixture);
    assert_column(job->tables[SUBJECT_DISPATCHES], "rank", "0|3|7");
    assert_contains(notices_text(fixture, job),
                    "/rank1.csv:1: rank 1 is left out: a header with no rows under it\n");
    assert_contains(notices_text(fixture, job), ": ranks 2, 4-6 are missing from the job\n");
    assert_int_equal(notices_count(job->notices) + notices_count(fixture->skipped), 2);

    /* The same where the shell has named each file, but not where that leaves no job. */
    LoadRequest request = {fixture->engine,   paths, 4, {0}, fixture->skipped, profiles_keep,
                           &fixture->profiles};
    assert_true(load_profiles(&request, &fixture->task));
    assert_int_equal(notices_count(fixture->profiles.items[0]->notices), 2);
    request.path_count = 2;
    assert_false(load_profiles(&request, &fixture->task));
    assert_contains(fixture->task.error.message, "/rank1.csv:1: a header with no rows under it");
}

static void a_column_of_another_type_gets_a_notice(void **state)
{
    scratch_write(*state, "rank0.csv", "Index,KernelName,note,rank\n0,f,5,10\n");
    scratch_write(*state, "rank1.csv", "Index,KernelName,note,rank,gpu-id\n0,f,five,11,3\n");
    const Profile *job = load_job(*state);
    assert_column(job->tables[SUBJECT_DISPATCHES], "note", "5|");
    assert_column(job->tables[SUBJECT_DISPATCHES], "rank", "0|1");
    assert_column(job->tables[SUBJECT_DISPATCHES], "rank_in_file", "10|11");
    assert_false(table_find(job->tables[SUBJECT_DISPATCHES], "gpu")->absent);
    assert_contains(notices_text(*state, job), "/rank1.csv: note holds text here");
}

static void only_constants_that_all_ranks_share_are_kept(void **state)
{
    write_in_folders(*state, "rank0/pmc_perf.csv", ONE_ROW);
    write_in_folders(*state, "rank1/pmc_perf.csv", ONE_ROW);
    scratch_write(*state, "rank0/sysinfo.csv", "gpu_arch,cu_per_gpu\ngfx90a,104\n");
    scratch_write(*state, "rank1/sysinfo.csv", "gpu_arch,cu_per_gpu\ngfx90a,104\n");
    assert_int_equal(machine_value(&load_job(*state)->machine, "cu_count").integer, 104);
    scratch_write(*state, "rank1/sysinfo.csv", "gpu_arch,cu_per_gpu\ngfx90a,110\n");
    const Profile *job = load_job(*state);
    assert_int_equal(machine_value(&job->machine, "cu_count").tag, VALUE_MISSING);
    assert_string_equal(machine_value(&job->machine, "arch").text, "gfx90a");
    assert_contains(notices_text(*state, job), "the GPU of rank 1 differs");
}

static void runs_keep_distinct_names(void **state)
{
    scratch_write(*state, "perf.0.txt", "1000,,cycles,50,100.00,,\n");
    scratch_write(*state, "perf.1.txt", "3000,,cycles,50,100.00,,\n");
    const Table *runs = load_job(*state)->tables[SUBJECT_RUNS];
    assert_column(runs, "cycles", "1000|3000");
    assert_string_equal(runs->columns.items[1].name, "rank");
    assert_string_equal(runs->columns.items[2].name, "host");
    assert_true(span_starts_with(span_of(cell_text(*state, runs, "run", 0)), "r0 "));
    assert_true(span_starts_with(span_of(cell_text(*state, runs, "run", 1)), "r1 "));
}

/* Writes a file of perf stat. `time` is that of its header, or NULL for none. */
static void write_perf(Fixture *fixture, const char *name, const char *time, const char *command,
                       const char *seconds)
{
    StringPool *strings = fixture->engine->strings;
    const char *header = time ? strings_printf(strings, "# started on Thu Jan  1 %s 2026\n\n", time) : "";
    write_in_folders(fixture, name,
                     strings_printf(strings,
                                    "%s Performance counter stats for '%s':\n\n"
                                    "     3,000,000,000      cycles\n\n   %s seconds time elapsed\n",
                                    header, command, seconds));
}

#define UNCONFIRMED "--stack takes them as repeats, and --ranks REGEX confirms the job"

static void numbered_perf_files_are_judged_by_their_starts_and_commands(void **state)
{
    static const struct {
        const char *times[3];
        const char *commands[3];
        const char *seconds;
        const char *files;
        const char *notice; /* NULL for none */
    } cases[] = {
        {{"00:00:00", "01:00:00", "02:00:00"}, {"a", "a", "a"}, "1.0", "1 1 1", "one after the other"},
        {{"00:00:00", "00:00:10", "00:00:21"}, {"a", "a", "a"}, "10.9", "1 1 1", "one after the other"},
        {{"00:00:00", "00:00:03", "00:00:01"}, {"a 0", "a 1", "a 12"}, "10.9", "3", NULL},
        {{"00:00:00", "00:00:01", "00:00:00"}, {"a", "a", "a"}, "0.2", "3", UNCONFIRMED},
        {{NULL}, {"a", "a", "a"}, "10.9", "3", UNCONFIRMED},
        {{NULL}, {"./fft", "./lu", "./lu -v"}, "1.0", "1 1 1", "which ran another command"},
    };
    static const char *const names[] = {"0.txt", "1.txt", "2.txt"};
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t k = 0; k < COUNT_OF(names); k++)
            write_perf(fixture, names[k], cases[i].times[k], cases[i].commands[k], cases[i].seconds);
        assert_string_equal(files_per_profile(fixture), cases[i].files);
        const Profile *first = fixture->profiles.items[0];
        assert_int_equal(notices_count(first->notices), cases[i].notice != NULL);
        if (cases[i].notice) assert_contains(notices_text(fixture, first), cases[i].notice);
    }
}

static void a_name_that_says_rank_outweighs_the_command(void **state)
{
    write_perf(*state, "rank0.txt", NULL, "./ocean", "5.0");
    write_perf(*state, "rank1.txt", NULL, "./ocean", "5.0");
    assert_int_equal(notices_count(load_job(*state)->notices), 0);
    write_perf(*state, "rank1.txt", NULL, "./ice", "5.0");
    assert_contains(notices_text(*state, load_job(*state)), "rank 1 ran another command than");
}

static void numbered_statistics_get_a_notice_until_the_user_decides(void **state)
{
    Fixture *fixture = *state;
    static const char statistics[] = "Name,Calls,TotalDurationNs,AverageNs,Percentage\nf,2,200,100,100\n";
    write_in_folders(fixture, "0/kernel_stats.csv", statistics);
    write_in_folders(fixture, "1/kernel_stats.csv", statistics);
    assert_contains(notices_text(fixture, load_job(fixture)), UNCONFIRMED);
    fixture->options.ranks_pattern = ".";
    assert_int_equal(notices_count(load_job(fixture)->notices), 0);
    fixture->options = (ReadOptions){.stacks = true};
    assert_string_equal(load_job(fixture)->merged, "2 profiles stacked");
    assert_int_equal(notices_count(fixture->profiles.items[0]->notices), 0);
}

static void a_stack_keeps_only_the_numbered_jobs_that_their_times_show(void **state)
{
    Fixture *fixture = *state;
    fixture->options.stacks = true;
    write_perf(fixture, "a/0.txt", "00:00:00", "a", "9.0");
    write_perf(fixture, "a/1.txt", "00:00:01", "a", "9.0");
    assert_string_equal(load_job(fixture)->merged, "2 profiles stacked");
    write_perf(fixture, "b/0.txt", NULL, "a", "9.0");
    write_perf(fixture, "b/1.txt", NULL, "a", "9.0");
    assert_column(load_job(fixture)->tables[SUBJECT_RUNS], "profile", "a/*|a/*|b/0|b/1");
}

static void a_tables_own_host_column_gives_the_host(void **state)
{
    scratch_write(*state, "0.csv", "rank,host,PAPI_TOT_CYC\n0,ash,10\n");
    scratch_write(*state, "1.csv", "rank,host,PAPI_TOT_CYC\n1,elm,30\n");
    assert_string_equal(table_text(*state, load_job(*state)->tables[SUBJECT_RUNS]),
                        "run|rank|host|PAPI_TOT_CYC\nr0 #1|0|ash|10\nr1 #1|1|elm|30\n");
}

static void nested_regions_keep_their_parents(void **state)
{
    if (!COUNTERTOP_WITH_JSON) skip();
    static const char regions[] = "{\"papi_version\":\"7\",\"threads\":{\"0\":{\"regions\":{"
                                  "\"0\":{\"name\":\"all\",\"parent_region_id\":\"-1\",\"cycles\":\"9\"},"
                                  "\"1\":{\"name\":\"step\",\"parent_region_id\":\"0\",\"cycles\":\"4\"}}}}}";
    static const char *const files[] = {"a/rank_000000.json", "a/rank_000001.json", "b/0.json", "b/1.json"};
    for (size_t i = 0; i < COUNT_OF(files); i++) write_in_folders(*state, files[i], regions);
    const Table *runs = load(*state, scratch_path(*state, "a"))->tables[SUBJECT_RUNS];
    assert_column(runs, "run", "all #0 r0 t0|step #1 r0 t0|all #0 r1 t0|step #1 r1 t0");
    assert_column(runs, "parent_run", "|all #0 r0 t0||all #0 r1 t0");
    assert_null(table_find(runs, "rank_in_file"));
    runs = load(*state, scratch_path(*state, "b"))->tables[SUBJECT_RUNS];
    assert_column(runs, "run", "r0 all #0 t0|r0 step #1 t0|r1 all #0 t0|r1 step #1 t0");
    assert_column(runs, "parent_run", "|r0 all #0 t0||r1 all #0 t0");
}

/* The figures are from Python's json module, and the hosts from sqlite3 and the JSON's text. */
static void real_files_give_ranks_and_hosts(void **state)
{
    Fixture *fixture = *state;
    if (COUNTERTOP_WITH_JSON + COUNTERTOP_WITH_SQLITE + COUNTERTOP_WITH_ZLIB < 3) skip();
    const Profile *job = load(fixture, shared_data(fixture, "cpu/papi-4-ranks"));
    assert_int_equal(fixture->profiles.count, 1);
    assert_string_equal(job->name, "papi-4-ranks");
    assert_int_equal(job->tables[SUBJECT_RUNS]->row_count, 37);
    assert_int_equal(integer_total(fixture, job->tables[SUBJECT_RUNS], "PAPI_TOT_INS"), 406772);
    assert_string_equal(load(fixture, shared_data(fixture, "rocprofv3/rocpd"))->host, "37ca13315e70");
    assert_string_equal(load(fixture, shared_data(fixture, "rocprofv3/json"))->host, "smci350-zts-gtu-c6-25");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(time_counts_by_host_and_occurrence_by_rank),
        FIXTURE_TEST(without_hosts_each_rank_has_its_own_origin),
        FIXTURE_TEST(a_start_at_the_end_of_time_is_no_origin_and_has_no_time),
        FIXTURE_TEST(each_ranks_passes_join_first),
        FIXTURE_TEST(broken_ranks_and_gaps_are_notices),
        FIXTURE_TEST(a_column_of_another_type_gets_a_notice),
        FIXTURE_TEST(only_constants_that_all_ranks_share_are_kept),
        FIXTURE_TEST(runs_keep_distinct_names),
        FIXTURE_TEST(numbered_perf_files_are_judged_by_their_starts_and_commands),
        FIXTURE_TEST(a_name_that_says_rank_outweighs_the_command),
        FIXTURE_TEST(numbered_statistics_get_a_notice_until_the_user_decides),
        FIXTURE_TEST(a_stack_keeps_only_the_numbered_jobs_that_their_times_show),
        FIXTURE_TEST(a_tables_own_host_column_gives_the_host),
        FIXTURE_TEST(nested_regions_keep_their_parents),
        FIXTURE_TEST(real_files_give_ranks_and_hosts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
