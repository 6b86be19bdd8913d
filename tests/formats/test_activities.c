/* Traces of copies, API calls and ROCTx ranges. */
#include "support/piece.h"

#define CALLS "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n"

static const Table *activities(Fixture *fixture, const char *text)
{
    const Profile *profile = piece_of(fixture, "trace.csv", text);
    assert_null(profile->tables[SUBJECT_DISPATCHES]);
    assert_non_null(profile->tables[SUBJECT_ACTIVITIES]);
    return profile->tables[SUBJECT_ACTIVITIES];
}

static void copies_get_a_lane_for_each_direction(void **state)
{
    const Table *table = activities(
        *state, "Kind,Direction,Stream_Id,Source_Agent_Id,Destination_Agent_Id,Correlation_Id,Start_"
                "Timestamp,End_Timestamp\n"
                "MEMORY_COPY,MEMORY_COPY_HOST_TO_DEVICE,0,Agent 0,Agent 2,1,100,110\n"
                "MEMORY_COPY,MEMORY_COPY_DEVICE_TO_HOST,0,Agent 2,Agent 0,2,200,220\n"
                "MEMORY_COPY,DEVICE_TO_DEVICE,0,Agent 2,Agent 3,3,300,330\n"
                "MEMORY_COPY,MEMORY_COPY_HOST_TO_HOST,0,Agent 0,Agent 1,4,400,440\n"
                "MEMORY_COPY,MEMORY_COPY_NONE,0,Agent 0,Agent 1,5,13386742234691895,13386742234691896\n");
    assert_column(
        table, "kernel",
        "copy host to device|copy device to host|copy device to device|copy host to host|MEMORY_COPY_NONE");
    assert_column(table, "lane", "copy h2d|copy d2h|copy d2d|copy h2h|copy");
    assert_column(table, "activity", "copy|copy|copy|copy|copy");
    assert_column(table, "duration_ns", "10|20|30|40|1");
    assert_column(table, "correlation", "1|2|3|4|5");
    assert_null(table_find(table, "thread"));
    assert_true(table_find(table, "kernel")->searched);
    assert_int_equal(table_find(table, "start_ns")->kind, KIND_INSTANT);
    assert_int_equal(table_find(table, "duration_ns")->unit, UNIT_NANOSECONDS);
    assert_string_equal(all_notices(*state), "");
}

static void a_copy_keeps_that_its_memory_was_slow(void **state)
{
    const Table *table =
        activities(*state, "Direction,Start_Timestamp,End_Timestamp\n"
                           "Memcpy HtoD (Pageable -> Device),1,2\nMemcpy HtoD (Host -> Device),1,2\n"
                           "Memcpy PtoP (Device -> Device),1,2\ncopy device to host (unified),1,2\n"
                           "Pageable,1,2\n");
    assert_column(table, "kernel",
                  "copy host to device (pageable)|copy host to device|copy peer to peer|"
                  "copy device to host (unified)|Pageable");
    assert_column(table, "lane", "copy h2d|copy h2d|copy p2p|copy d2h|copy");
}

static void calls_and_ranges_may_share_a_file(void **state)
{
    const Table *table =
        activities(*state, "Guid," CALLS "a-1,HIP_RUNTIME_API,hipLaunchKernel,7,8,1,100,150\n"
                           "a-1,MARKER_CORE_RANGE_API,\"kernel, index, papi_tot_cyc\",7,8,2,90,400\n"
                           "a-1,MARKER_CORE_API,a mark,7,9,3,95,95\n"
                           "a-1,MARKER_CORE_API,whole run,7,0,4,80,500\n"
                           "a-1,MARKER_CONTROL_API,roctxProfilerPause,7,9,5,510,512\n");
    assert_column(table, "kernel",
                  "hipLaunchKernel|kernel, index, papi_tot_cyc|a mark|whole run|roctxProfilerPause");
    assert_column(table, "activity", "api|range|range|range|api");
    assert_column(table, "lane", "api 8|range 8|range 9|range|api 9");
    assert_column(table, "duration_ns", "50|310|0|420|2");
    assert_column(table, "process", "7|7|7|7|7");
    assert_string_equal(all_notices(*state), "");
}

static void version_2_has_calls_and_copies_but_no_ranges(void **state)
{
    const Table *table = activities(*state, "Domain,Function,Start_Timestamp,End_Timestamp,Correlation_ID\n\n"
                                            "HSA_API_DOMAIN,\"hsa_queue_create\",100,130,1\n");
    assert_column(table, "lane", "api");
    assert_column(table, "duration_ns", "30");
    table = activities(*state, "Domain,Operation,Start_Timestamp,Stop_Timestamp,Correlation_ID\n\n"
                               "HSA_OPS_DOMAIN,\"COPY\",100,170,4\n");
    assert_column(table, "lane", "copy");
    assert_column(table, "duration_ns", "70");
    const char *path = scratch_write(*state, "roctx.csv",
                                     "Domain,ROCTX_ID,Message,Timestamp\n\nROCTX_DOMAIN,0,\"step\",5\n");
    assert_contains(piece_error(*state, path), "roctx.csv: a ROCTx trace of rocprof v2");
}

static void faults_are_named_by_line(void **state)
{
    const Table *table =
        activities(*state, CALLS "HIP,hipFree,1,1,1,100,90\nHIP,hipFree,1\nHIP,hipFree,1,1,3,soon,300\n"
                                 "HIP,hipFree,1,1,4,400,405\n");
    assert_column(table, "duration_ns", "||5");
    const char *notices = all_notices(*state);
    assert_contains(notices, "2: the activity ends before it starts");
    assert_contains(notices, "3: row left out");
    assert_contains(notices, "4: Start_Timestamp is 'soon'");
    assert_int_equal(((Fixture *)*state)->profiles.items[0]->rows_left_out, 1);

    assert_column(activities(*state, CALLS "HIP,hipFree,1,1,1,8.1097E+14,8.1098E+14\n"), "duration_ns", "");
    assert_contains(all_notices(*state), "2: Start_Timestamp is rounded");
    assert_contains(piece_error(*state, scratch_write(*state, "a.csv", CALLS)),
                    "a.csv:1: a header with no rows");
    assert_contains(piece_error(*state, scratch_write(*state, "b.csv", CALLS "HIP,hipFree\n")),
                    "b.csv:2: row left out");
}

static void a_long_trace_of_many_threads_keeps_its_lanes(void **state)
{
    enum { ROWS = 40000, THREADS = 50 };
    Fixture *fixture = *state;
    Text text = {0};
    text_add(&text, CALLS);
    for (int i = 0; i < ROWS; i++)
        text_printf(&text, "HIP_RUNTIME_API,hipFree,1,%d,%d,%d,%d\n", 100 + i % THREADS, i, 10 + 5 * i,
                    13 + 5 * i);
    fixture->options.wants_lanes = true;
    const Table *table = activities(fixture, text_string(&text));
    text_done(&text);
    assert_int_equal(column_total(fixture, table, "duration_ns").integer, 3 * ROWS);
    for (int row = ROWS - 2 * THREADS; row < ROWS; row++)
        assert_string_equal(cell_text(fixture, table, "lane", (size_t)row),
                            strings_printf(fixture->engine->strings, "api %d", 100 + row % THREADS));
}

static void a_kernel_trace_is_no_activity(void **state)
{
    const Profile *profile = piece_of(*state, "trace.csv",
                                      "Kind,Kernel_Name,Correlation_Id,Start_Timestamp,End_Timestamp\n"
                                      "KERNEL_DISPATCH,Function,1,5,9\n");
    assert_null(profile->tables[SUBJECT_ACTIVITIES]);
    assert_column(profile->tables[SUBJECT_DISPATCHES], "duration_ns", "4");
}

static void real_traces_have_their_totals(void **state)
{
    static const struct {
        const char *path;
        size_t rows;
        Integer total_ns;
    } traces[] = {
        {"rocprofv3/docs-2024/memory_copy_trace.csv", 2, 1145680},
        {"rocprofv3/docs-2025/memory_copy_trace.csv", 4, 329162},
        {"rocprofv3/docs-2025/hip_trace.csv", 17, 476345901},
        {"rocprofv3/docs-2025/rocpd-to-csv.csv", 13, 173915064},
        {"rocprofv3/llamacpp/decode_hip_api_trace.csv", 920, 4449331},
    };
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        const Table *table =
            read_piece(*state, shared_data(*state, traces[i].path))->tables[SUBJECT_ACTIVITIES];
        assert_int_equal(table->row_count, traces[i].rows);
        assert_int_equal(column_total(*state, table, "duration_ns").integer, traces[i].total_ns);
        assert_string_equal(all_notices(*state), "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(copies_get_a_lane_for_each_direction),
        FIXTURE_TEST(a_copy_keeps_that_its_memory_was_slow),
        FIXTURE_TEST(calls_and_ranges_may_share_a_file),
        FIXTURE_TEST(version_2_has_calls_and_copies_but_no_ranges),
        FIXTURE_TEST(faults_are_named_by_line),
        FIXTURE_TEST(a_long_trace_of_many_threads_keeps_its_lanes),
        FIXTURE_TEST(a_kernel_trace_is_no_activity),
        FIXTURE_TEST(real_traces_have_their_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
