/* Folders as the profilers leave them, and folders that only look alike. */
#include "support/dispatch_text.h"
#include "support/packing.h"

#include <sys/stat.h>

#define LONG_FORM                                                                                           \
    "Dispatch_Id,Agent_Id,Process_Id,Grid_Size,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_" \
    "Timestamp\n"
#define TRACE "Agent_Id,Dispatch_Id,Kernel_Name,Grid_Size,Start_Timestamp,End_Timestamp\n"
#define CALLS "Domain,Function,Start_Timestamp,End_Timestamp\n"
#define SUMMARY "Name,Calls,DURATION (nsec)\n"

/* Makes the folders that the name needs. */
static void put(Fixture *fixture, const char *name, const char *content)
{
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(scratch_path(fixture, strings_intern(fixture->engine->strings, span_between(name, slash))),
              0700);
    scratch_write(fixture, name, content);
}

/* The test fails unless the path is one profile without any notice. */
static const Profile *load_one(Fixture *fixture, const char *path)
{
    Profile *profile = load(fixture, path);
    assert_int_equal(fixture->profiles.count, 1);
    assert_true(profile_check(profile, &fixture->task));
    assert_string_equal(notices_text(fixture, profile), "");
    assert_int_equal(notices_count(fixture->skipped), 0);
    return profile;
}

static size_t count_profiles(Fixture *fixture)
{
    load(fixture, fixture->folder);
    return fixture->profiles.count;
}

static void each_case_is_one_profile_without_a_notice(void **state)
{
    static const struct {
        const char *path;
        const char *column;
        const char *values;
        bool is_available;
    } cases[] = {
        {CASE("opening/saved-analysis"), "duration_ns", "8000", true},
        {CASE("opening/workload-gz"), "TCC_MISS_sum", "100|100|100|100", COUNTERTOP_WITH_ZLIB},
        {CASE("opening/workload-both"), "TCC_HIT_sum", "900|900|900|900", COUNTERTOP_WITH_ZLIB},
        {CASE("opening/workload-databases"), "TCC_HIT_sum", "900|900|900|900", COUNTERTOP_WITH_SQLITE},
        {CASE("opening/workload-databases"), "TCC_MISS_sum", "100|100|100|100", COUNTERTOP_WITH_SQLITE},
        {CASE("opening/pmc-folders"), "TCC_HIT_sum", "900", true},
        {CASE("opening/pmc-folders"), "TCC_MISS_sum", "100", true},
        {CASE("opening/rocpd-convert"), "SQ_WAVES", "65536|65536|65536|65536", true},
        {CASE("opening/side-files"), "kernel", "step()|step()|step()|step()", true},
        {CASE("opening/kernel-rename"), "kernel", "halo|halo|halo|halo", COUNTERTOP_WITH_SQLITE},
        {CASE("opening/kernel-rename/501_results.db"), "kernel", "halo|halo|halo|halo",
         COUNTERTOP_WITH_SQLITE},
        {CASE("opening/hip-trace.db"), "duration_ns", "4000|6000", COUNTERTOP_WITH_SQLITE},
        {CASE("opening/hip-trace-older.db"), "duration_ns", "4000|6000", COUNTERTOP_WITH_SQLITE},
        {CASE("opening/rocprofv2.txt"), "duration_ns", "5000", true},
        {CASE("opening/v2-copies"), "duration_ns", "1000000|1000000|1000000|1000000", true},
        {CASE("opening/pzstd"), "dispatch", "1|2|3|4", COUNTERTOP_WITH_ZSTD},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (cases[i].is_available)
            assert_column(load_one(*state, cases[i].path)->tables[SUBJECT_DISPATCHES], cases[i].column,
                          cases[i].values);
}

static void the_cases_keep_what_lies_beside_their_kernels(void **state)
{
    const Profile *profile = load_one(*state, CASE("opening/rocpd-convert"));
    assert_string_equal(profile->machine.model, "MI300X");
    assert_int_equal(profile->tables[SUBJECT_ACTIVITIES]->row_count, 4);
    assert_column(load_one(*state, CASE("opening/v2-copies"))->tables[SUBJECT_ACTIVITIES], "duration_ns",
                  "49000|49000|49000|49000");
    assert_column(load_one(*state, CASE("opening/quoted-ranges"))->tables[SUBJECT_ACTIVITIES], "kernel",
                  "setup|load \"mesh\" file|{\"op\": \"matmul\", \"n\": 4}|solve");
    profile = load_one(*state, CASE("opening/summary-by-rank"));
    assert_int_equal(profile->rank_count, 3);
    assert_column(profile->tables[SUBJECT_SUMMARIES], "total_ns", "4000000|4000000|12000000");
    assert_column(profile->tables[SUBJECT_SUMMARIES], "host", "node-a|node-a|node-a");
    assert_column(load_one(*state, CASE("opening/own-table.csv"))->tables[SUBJECT_RUNS], "traffic",
                  "1000|2000");
}

/* 64 channels of 32 bytes at 2,000 MHz, and 128 of them at 1,300 MHz. */
static void the_memory_channels_are_those_stated_but_on_an_mi300(void **state)
{
    const Profile *profile = load_one(*state, CASE("opening/mi350p"));
    assert_near(value_to_real(machine_value(&profile->machine, "hbm_gb_per_s")), 4096, 1e-9);
    put(*state, "sysinfo.csv",
        "gpu_arch,cu_per_gpu,gpu_chip_id,max_mclk,num_memory_channels\ngfx942,228,1,1300,96\n");
    put(*state, "pmc_perf.csv", TRACE "2,1,a,64,100,200\n");
    profile = load_one(*state, ((Fixture *)*state)->folder);
    assert_near(value_to_real(machine_value(&profile->machine, "hbm_gb_per_s")), 5324.8, 1e-9);
}

static void real_folders_are_one_profile(void **state)
{
    assert_column(
        load_one(*state, shared_data(*state, "wild/workload-with-analysis"))->tables[SUBJECT_DISPATCHES],
        "grid", "1048576");
    assert_int_equal(load_one(*state, shared_data(*state, "wild/rocprofv3-passes"))->files.count, 13);
    load_one(*state, shared_data(*state, "traces/pftrace/matmul"));
    if (!COUNTERTOP_WITH_SQLITE) return;
    /* rocprof's own statistics give these totals. */
    const Profile *profile = load_one(*state, shared_data(*state, "traces/rocprof-v1/hip-trace"));
    assert_column(profile->tables[SUBJECT_DISPATCHES], "duration_ns", "5280");
    Integer copies = 0;
    for (size_t row = 0; row < 6; row++)
        copies += cell(*state, profile->tables[SUBJECT_ACTIVITIES], "duration_ns", row).integer;
    assert_int_equal(copies, 671961 + 14720);
}

static void each_pass_folder_may_hold_a_whole_execution(void **state)
{
    Fixture *fixture = *state;
    put(fixture, "pass_1/7_kernel_trace.csv", TRACE "2,1,a,64,100,200\n");
    put(fixture, "pass_1/7_counter_collection.csv", LONG_FORM "1,2,7,64,a,SQ_WAVES,4,100,200\n");
    put(fixture, "pass_1/7_hip_api_trace.csv", CALLS "HIP_RUNTIME_API,first,50,60\n");
    put(fixture, "pass_2/9_kernel_trace.csv", TRACE "2,1,a,64,1100,1300\n");
    put(fixture, "pass_2/9_counter_collection.csv",
        LONG_FORM "1,2,9,64,a,SQ_WAVES,5,1100,1300\n1,2,9,64,a,SQ_INSTS,8,1100,1300\n");
    put(fixture, "pass_2/9_hip_api_trace.csv", CALLS "HIP_RUNTIME_API,second,1050,1060\n");
    const Profile *profile = load_one(fixture, fixture->folder);
    assert_string_equal(profile->merged, "2 passes joined");
    assert_int_equal(profile->files.count, 6);
    const Table *dispatches = profile->tables[SUBJECT_DISPATCHES];
    assert_column(dispatches, "duration_ns", "100");
    assert_column(dispatches, "SQ_WAVES", "4");
    assert_column(dispatches, "SQ_WAVES@pass_2", "5");
    assert_column(dispatches, "SQ_INSTS", "8");
    assert_column(profile->tables[SUBJECT_ACTIVITIES], "kernel", "first");
}

static void the_processes_of_passes_are_paired_and_become_ranks(void **state)
{
    Fixture *fixture = *state;
    put(fixture, "pmc_1/node1/9_counter_collection.csv", LONG_FORM "1,2,9,64,a,SQ_WAVES,1,100,200\n");
    put(fixture, "pmc_1/node1/10_counter_collection.csv", LONG_FORM "1,3,10,64,a,SQ_WAVES,2,100,200\n");
    put(fixture, "pmc_2/node1/10_counter_collection.csv", LONG_FORM "1,2,10,64,a,SQ_INSTS,10,900,950\n");
    put(fixture, "pmc_2/node1/11_counter_collection.csv", LONG_FORM "1,3,11,64,a,SQ_INSTS,20,900,950\n");
    const Table *dispatches = load_one(fixture, fixture->folder)->tables[SUBJECT_DISPATCHES];
    assert_column(dispatches, "rank", "0|1");
    assert_column(dispatches, "SQ_WAVES", "1|2");
    assert_column(dispatches, "SQ_INSTS", "10|20");
}

static void passes_with_unequal_numbers_of_executions_pair_by_name(void **state)
{
    Fixture *fixture = *state;
    put(fixture, "pmc_1/fft_counter_collection.csv", LONG_FORM "1,2,5,64,a,SQ_WAVES,1,100,200\n");
    put(fixture, "pmc_1/gemm_counter_collection.csv", LONG_FORM "1,2,6,64,a,SQ_WAVES,2,300,400\n");
    put(fixture, "pmc_2/gemm_counter_collection.csv", LONG_FORM "1,2,7,64,a,SQ_INSTS,20,900,950\n");
    assert_int_equal(count_profiles(fixture), 2);
    assert_null(table_find(fixture->profiles.items[0]->tables[SUBJECT_DISPATCHES], "SQ_INSTS"));
    assert_column(fixture->profiles.items[1]->tables[SUBJECT_DISPATCHES], "SQ_WAVES", "2");
    assert_column(fixture->profiles.items[1]->tables[SUBJECT_DISPATCHES], "SQ_INSTS", "20");
}

static void folders_that_are_only_named_like_passes_stay_apart(void **state)
{
    Fixture *fixture = *state;
    put(fixture, "pass_1/7_counter_collection.csv", LONG_FORM "1,2,7,64,a,SQ_WAVES,4,100,200\n");
    put(fixture, "pass_2/9_counter_collection.csv", LONG_FORM "1,2,9,64,a,SQ_WAVES,4,900,950\n");
    assert_int_equal(count_profiles(fixture), 2); /* repeats */
    put(fixture, "pass_2/9_counter_collection.csv", LONG_FORM "1,2,9,64,b,SQ_INSTS,4,900,950\n");
    assert_int_equal(count_profiles(fixture), 2); /* another program */
    put(fixture, "pass_2/9_counter_collection.csv", LONG_FORM "1,2,9,64,a,SQ_INSTS,4,900,950\n");
    assert_int_equal(count_profiles(fixture), 1);
    fixture->options.split_pattern = "pass_2";
    assert_int_equal(count_profiles(fixture), 2);
}

/* What rocpd convert makes of databases that rocpd merge has made one. */
static void processes_that_counted_other_things_in_turn_are_passes(void **state)
{
    Fixture *fixture = *state;
    const char *merged =
        "Guid," LONG_FORM "x,1,2,7,64,a,SQ_WAVES,4,100,200\ny,1,2,9,64,a,SQ_INSTS,8,900,950\n";
    put(fixture, "out_counter_collection_trace.csv", merged);
    const Profile *profile = load_one(fixture, fixture->folder);
    assert_int_equal(profile->rank_count, 0);
    assert_column(profile->tables[SUBJECT_DISPATCHES], "duration_ns", "100");
    assert_column(profile->tables[SUBJECT_DISPATCHES], "SQ_WAVES", "4");
    assert_column(profile->tables[SUBJECT_DISPATCHES], "SQ_INSTS", "8");

    put(fixture, "out_counter_collection_trace.csv", replaced(fixture, merged, "900,950", "150,950"));
    assert_int_equal(load(fixture, fixture->folder)->rank_count, 2); /* at the same time */
    put(fixture, "out_counter_collection_trace.csv", replaced(fixture, merged, "SQ_INSTS", "SQ_WAVES"));
    assert_int_equal(load(fixture, fixture->folder)->rank_count, 2); /* the same counter */
}

static void a_summary_by_rank_keeps_its_ranks_and_covers_the_plain_one(void **state)
{
    Fixture *fixture = *state;
    put(fixture, "out_kernels_summary_by_rank.csv",
        "Rank,Process_Id,Hostname," SUMMARY "5,7,b,k,2,30\n2,7,a,k,1,10\n");
    put(fixture, "out_kernels_summary.csv", SUMMARY "k,3,40\n");
    put(fixture, "out_hip_summary.csv", SUMMARY "hipMalloc,1,900\n");
    put(fixture, "out_domain_summary.csv", SUMMARY "KERNELS,3,40\nHIP,1,900\n");
    const Table *summaries = load_one(fixture, fixture->folder)->tables[SUBJECT_SUMMARIES];
    assert_column(summaries, "rank", "2|5");
    assert_column(summaries, "host", "a|b");
    assert_column(summaries, "total_ns", "10|30");
    put(fixture, "out_kernels_summary.csv", SUMMARY "k,3,41\n");
    assert_int_equal(count_profiles(fixture), 2);
}

static void the_files_of_rocprof_v2_are_one_execution(void **state)
{
    Fixture *fixture = *state;
    put(fixture, "hcc_ops_trace_app.csv",
        "Domain,Operation,Kernel_Name,Start_Timestamp,Stop_Timestamp,Correlation_ID\n\n"
        "HIP_OPS_DOMAIN,\"KernelExecution\",\"CopyRows\",100,200,1\nHIP_OPS_DOMAIN,\"Marker\",,200,900,2\n"
        "HIP_OPS_DOMAIN,\"KernelExecution\",,900,930,3\nHIP_OPS_DOMAIN,\"FillBuffer\",,940,945,4\n");
    put(fixture, "hip_api_trace_app.csv", CALLS "HIP_API_DOMAIN,\"hipLaunchKernel\",50,60\n");
    put(fixture, "roctx_trace_app.csv", "Domain,ROCTX_ID,Message,Timestamp\n\nROCTX_DOMAIN,0,\"step\",70\n");
    put(fixture, "async_copy_trace_app.csv",
        "Domain,Operation,Start_Timestamp,Stop_Timestamp,Correlation_ID\n\n");
    const Profile *profile = load_one(fixture, fixture->folder);
    assert_column(profile->tables[SUBJECT_DISPATCHES], "kernel", "CopyRows|KernelExecution");
    assert_column(profile->tables[SUBJECT_DISPATCHES], "duration_ns", "100|30");
    assert_column(profile->tables[SUBJECT_ACTIVITIES], "kernel", "FillBuffer|hipLaunchKernel");
}

#define TIMED_COLUMNS "(BeginNs, EndNs, `dev-id`, `queue-id`, Name, pid, tid, `Index`, args);"

static void a_hip_trace_of_rocprof_v1_has_its_copies_calls_and_ranges(void **state)
{
    Fixture *fixture = *state;
    scratch_write_packed(fixture, "app_results.db", pack_database,
                         "CREATE TABLE OPS " TIMED_COLUMNS "CREATE TABLE COPY " TIMED_COLUMNS
                         "CREATE TABLE HIP " TIMED_COLUMNS "CREATE TABLE HSA " TIMED_COLUMNS
                         "CREATE TABLE rocTX (BeginNs, EndNs, pid, tid, Name);"
                         "INSERT INTO OPS VALUES (100, 170, 2, 0, 'f(int)', 7, 8, 5, ''), (170, 900, 2, 0, "
                         "'\"<barrier packet>\"', 7, 8, 6, '');"
                         "INSERT INTO COPY VALUES (60, 80, 2, 0, 'CopyHostToDevice', 7, 8, 4, '');"
                         "INSERT INTO HIP VALUES (85, 95, 0, 0, 'hipLaunchKernel', 7, 8, 5, 'secret');"
                         "INSERT INTO HSA VALUES (90, 90, 0, 0, 'hsa_dispatch', 7, 8, 1, ''), (86, 88, 0, 0, "
                         "'hsa_signal_wait', 7, 8, 2, '');"
                         "INSERT INTO rocTX VALUES (50, 950, 7, 8, 'step');");
    put(fixture, "app_results.stats.csv",
        "Name,Calls,TotalDurationNs\n\"<barrier packet>\",1,730\nf(int),1,70\n");
    put(fixture, "app_results.copy_stats.csv", "Name,Calls,TotalDurationNs\nCopyHostToDevice,1,20\n");
    put(fixture, "app_results.json", "{ \"traceEvents\":[{}\n]}\n");
    put(fixture, "app_results.sysinfo.txt", "CMD: rocminfo\nROCk module is loaded\n");
    put(fixture, "input.txt", "# first pass\npmc : SQ_WAVES\n");
    const Profile *profile = load_one(fixture, fixture->folder);
    assert_column(profile->tables[SUBJECT_DISPATCHES], "duration_ns", "70");
    assert_column(profile->tables[SUBJECT_DISPATCHES], "gpu", "2");
    assert_column(profile->tables[SUBJECT_DISPATCHES], "correlation", "5");
    const Table *activities = profile->tables[SUBJECT_ACTIVITIES];
    assert_column(activities, "kernel", "copy host to device|hipLaunchKernel|hsa_signal_wait|step");
    assert_column(activities, "lane", "copy h2d|api 8|api 8|range 8");
    assert_column(activities, "duration_ns", "20|10|2|900");
    assert_null(table_find(activities, "args"));
}

static void rows_that_were_written_into_each_other_are_no_quoted_name(void **state)
{
    const Table *table =
        load_dispatches(*state, "Kind,Kernel_Name,Start_Timestamp,End_Timestamp\n"
                                "\"K\",\"say \"hi\", twice\",1,2\n\"K\",\"cut\"K\",\"b\",3,4\n"
                                "\"K\",\"c\",5\"K\",\"d\",7,8\n");
    assert_column(table, "kernel", "say \"hi\", twice");
    assert_contains(notices_so_far(*state), "3: row left out");
    assert_contains(notices_so_far(*state), "4: row left out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(each_case_is_one_profile_without_a_notice),
        FIXTURE_TEST(the_cases_keep_what_lies_beside_their_kernels),
        FIXTURE_TEST(the_memory_channels_are_those_stated_but_on_an_mi300),
        FIXTURE_TEST(real_folders_are_one_profile),
        FIXTURE_TEST(each_pass_folder_may_hold_a_whole_execution),
        FIXTURE_TEST(the_processes_of_passes_are_paired_and_become_ranks),
        FIXTURE_TEST(passes_with_unequal_numbers_of_executions_pair_by_name),
        FIXTURE_TEST(folders_that_are_only_named_like_passes_stay_apart),
        FIXTURE_TEST(processes_that_counted_other_things_in_turn_are_passes),
        FIXTURE_TEST(a_summary_by_rank_keeps_its_ranks_and_covers_the_plain_one),
        FIXTURE_TEST(the_files_of_rocprof_v2_are_one_execution),
        FIXTURE_TEST(a_hip_trace_of_rocprof_v1_has_its_copies_calls_and_ranges),
        FIXTURE_TEST(rows_that_were_written_into_each_other_are_no_quoted_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
