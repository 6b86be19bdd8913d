/* The SQLite export of Nsight Systems. */
#include "support/dispatch_text.h"
#include "support/nsys_sample.h"
#include "support/packing.h"

#include <countertop/model/reading.h>

static Profile *load_sample(Fixture *fixture, const char *changes)
{
    return load(fixture, write_nsys_sample(fixture, "report.db", changes));
}

static void kernels_have_their_launch_and_the_calendars_time(void **state)
{
    const Profile *profile = load_sample(*state, "");
    const Table *table = profile->tables[SUBJECT_DISPATCHES];
    static const char *const expected[][2] = {{"kernel", "scale<int>(int)|scale<float>(float)"},
                                              {"dispatch", "|"},
                                              {"start_ns", "1700000000000000200|1700000000000000400"},
                                              {"duration_ns", "30|7"},
                                              {"gpu", "0|0"},
                                              {"queue", "7|7"},
                                              {"process", "41|41"},
                                              {"correlation", "11|12"},
                                              {"workgroup", "128|32"},
                                              {"grid", "768|32"},
                                              {"GrdX", "3|1"},
                                              {"lds_per_workgroup", "1100|0"}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) assert_column(table, expected[i][0], expected[i][1]);
    assert_int_equal(profile->rank_count, 0);
    assert_string_equal(all_notices(*state), "");
}

static void every_kind_of_activity_is_read(void **state)
{
    const Table *table = load_sample(*state, "")->tables[SUBJECT_ACTIVITIES];
    assert_column(
        table, "kernel",
        "copy host to device (pageable)|copy device to host|copy host to device (unified)|copy peer to peer|"
        "memset|graph 5|cudaLaunchKernel|cuMemAlloc_v2|aten::mm|step, the first|loading");
    assert_column(table, "activity", "copy|copy|copy|copy|fill|graph|api|api|range|range|range");
    assert_column(table, "correlation", "13|14||15|16|17|11|10|||");
    assert_column(table, "bytes", "4096|8|65536|16|512||||||");
    assert_column(table, "gpu", "0|0|0|0|0|0|||||");
    assert_column(table, "thread", "||||||42|43|42|42|");
    assert_column(table, "process", "41|41|41|41|41|41|41|41|41|41|41");
    assert_column(table, "shapes", "||||||||[[2,3],[3,4],[]]||");
    assert_string_equal(cell_text(*state, table, "start_ns", 7), "1699999999999999950");
}

static void without_a_zero_no_time_is_negative(void **state)
{
    const Profile *profile = load_sample(*state, "DROP TABLE TARGET_INFO_SESSION_START_TIME");
    assert_string_equal(cell_text(*state, profile->tables[SUBJECT_ACTIVITIES], "start_ns", 7), "1");
    assert_column(profile->tables[SUBJECT_DISPATCHES], "start_ns", "251|451");
}

static void the_machine_is_what_the_gpus_in_use_share(void **state)
{
    const Machine *machine = &load_sample(*state, "")->machine;
    assert_string_equal(machine->model, "Model 9");
    assert_int_equal(machine->hardware, HARDWARE_NVIDIA_GPU);
    assert_near(value_to_real(machine_value(machine, "hbm_gb_per_s")), 900.5, 1e-9);
    assert_int_equal(machine_value(machine, "clock_mhz").integer, 1500);

#define SECOND_GPU "INSERT INTO TARGET_INFO_GPU VALUES (1, 'Model 2', 20, 900500000000, 1000000000);"
    machine = &load_sample(*state, SECOND_GPU)->machine;
    assert_null(machine->model);
    assert_int_equal(machine_value(machine, "cu_count").tag, VALUE_MISSING);

    machine = &load_sample(*state, SECOND_GPU
                           "CREATE TABLE TARGET_INFO_CUDA_DEVICE AS SELECT 1 gpuId, 0 cudaId, 41 pid;"
                           "CREATE TABLE TARGET_INFO_CUDA_CONTEXT_INFO AS SELECT 0 deviceId, 41 processId")
                   ->machine;
    assert_string_equal(machine->model, "Model 2");
    assert_null(load_sample(*state, "DROP TABLE TARGET_INFO_GPU")->machine.model);
}

/* Process 39 runs a kernel with a correlation id that 41 has too. Process 30 only makes a call. */
#define LAUNCHER "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (5, 6, 30 << 24 | 30, 11, 4);"
#define SECOND_PROCESS                                                                                      \
    "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (210, 250, 1, 7, 11, 39 << 24, 1, 1, 1, 1, 1, 1, 1, 0, " \
    "0);"                                                                                                   \
    "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (90, 95, 39 << 24 | 39, 11, 3);"

static void processes_with_kernels_are_ranks_in_the_order_of_their_ids(void **state)
{
    const Profile *profile = load_sample(*state, LAUNCHER SECOND_PROCESS);
    assert_int_equal(profile->rank_count, 2);
    assert_column(profile->tables[SUBJECT_DISPATCHES], "process", "39|41|41");
    assert_column(profile->tables[SUBJECT_DISPATCHES], "rank", "0|1|1");
    assert_column(profile->tables[SUBJECT_ACTIVITIES], "process", "30|39|41|41|41|41|41|41|41|41|41|41|41");
    assert_int_equal(load_sample(*state, LAUNCHER)->rank_count, 0);
}

static void host_events_are_not_read_at_opening(void **state)
{
    static const char *const others[] = {"", SECOND_PROCESS};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        Fixture *fixture = *state;
        Profile *profile =
            load_sample(fixture, strings_printf(fixture->engine->strings,
                                                "%s UPDATE NVTX_EVENTS SET start = 0.5", others[i]));
        assert_int_equal(column_total(fixture, profile->tables[SUBJECT_DISPATCHES], "duration_ns").integer,
                         37 + 40 * i);
        assert_string_equal(notices_so_far(fixture), "");
        assert_contains(all_notices(fixture), "start_ns is");
    }
}

/* Row i lasts i ns. The first change leaves gaps between the rowids, and the ranges skip every other row. */
static void rows_are_found_in_every_block(void **state)
{
    const Profile *profile = load_sample(
        *state, "CREATE TABLE n AS WITH RECURSIVE c(i) AS (SELECT 1 UNION SELECT i + 1 FROM c WHERE i < "
                "5000) SELECT i FROM c;"
                "DELETE FROM NVTX_EVENTS; DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL; DELETE FROM "
                "CUPTI_ACTIVITY_KIND_RUNTIME;"
                "DROP TABLE CUPTI_ACTIVITY_KIND_MEMCPY; DROP TABLE CUPTI_ACTIVITY_KIND_MEMSET;"
                "DROP TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE;"
                "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (rowid, start, end) SELECT 3 * i, 0, i FROM n;"
                "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME (start, end) SELECT 0, i FROM n;"
                "INSERT INTO NVTX_EVENTS (start, end, eventType) SELECT 0, i, 59 - i % 2 FROM n");
    assert_int_equal(column_total(*state, profile->tables[SUBJECT_DISPATCHES], "duration_ns").integer,
                     5000 * 5001 / 2);
    assert_int_equal(column_total(*state, profile->tables[SUBJECT_ACTIVITIES], "duration_ns").integer,
                     5000 * 5001 / 2 + 2500 * 2501);
    assert_string_equal(cell_text(*state, profile->tables[SUBJECT_DISPATCHES], "kernel", 4999), "unnamed");
}

static void a_database_that_is_rewritten_gives_no_mixed_rows(void **state)
{
    Fixture *fixture = *state;
    Profile *profile = load_sample(fixture, "");
    scratch_write(fixture, "report.db", "gone");
    assert_false(profile_check(profile, &fixture->task));
    assert_contains(fixture->task.error.message, "the file changed while it was open");
}

#define TRACE(duration)                                       \
    "Start (ns),Duration (ns),CorrId,GrdX,Device,Strm,Name\n" \
    "200,30,11,3,Model 9 (0),7,scale<int>(int)\n400," duration ",12,1,Model 9 (0),7,scale<float>(float)\n"

static void a_report_and_its_exports_are_one_profile(void **state)
{
    Fixture *fixture = *state;
    write_nsys_sample(fixture, "report.sqlite", "");
    const char *report = scratch_write(fixture, "report.nsys-rep", "NVIDIA Tegra Profiler Report 1\n");
    scratch_write(fixture, "report_cuda_gpu_trace.csv", TRACE("7"));
    scratch_write(
        fixture, "report_cuda_gpu_kern_sum.csv",
        "Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Name\n"
        "81.1,30,1,30.0,30.0,30,30,0.0,scale<int>(int)\n18.9,7,1,7.0,7.0,7,7,0.0,scale<float>(float)\n");
    const Profile *profile = load(fixture, fixture->folder);
    assert_int_equal(fixture->profiles.count, 1);
    assert_int_equal(profile->files.count, 3);
    assert_int_equal(profile->tables[SUBJECT_ACTIVITIES]->row_count, 11);
    assert_int_equal(notices_count(fixture->skipped), 0);
    assert_string_equal(all_notices(fixture), "");

    scratch_write(fixture, "report_cuda_gpu_trace.csv", TRACE("8"));
    load(fixture, fixture->folder);
    assert_int_equal(fixture->profiles.count, 2);
    assert_contains(load_error(fixture, report), "nsys export --type sqlite");
}

static void some_databases_must_not_open(void **state)
{
#define STRINGS "CREATE TABLE StringIds (id, value);"
    static const char *const cases[][2] = {
        {STRINGS, "not a known profiler's"},
        {"CREATE TABLE NVTX_EVENTS (start)", "not a known profiler's"},
        {STRINGS "CREATE TABLE TARGET_INFO_SYSTEM_ENV (name, value)", "nsys profile --trace cuda,nvtx"},
        {STRINGS "CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL AS SELECT 1 start",
         "CUPTI_ACTIVITY_KIND_KERNEL lacks names or times"},
        {STRINGS "CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME AS SELECT 1 nameId",
         "CUPTI_ACTIVITY_KIND_RUNTIME lacks names or times"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(
            load_error(*state, scratch_write_packed(*state, "other.db", pack_database, cases[i][0])),
            cases[i][1]);
}

static bool count_work(Task *task, void *count, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    for (size_t row = 0; row < blocks[0]->rows; row++)
        *(size_t *)count += span_is_among(span_of(blocks[0]->cells[row].text), "copy fill graph");
    return true;
}

static void the_real_databases_have_their_totals(void **state)
{
    static const struct {
        const char *path;
        size_t kernels, kernel_ns, work, ranks;
    } files[] = {{"traces/nsys/2gpu-before.sqlite", 4010, 535200650, 5299, 2},
                 {"traces/nsys/graph-launch.sqlite", 3, 3840, 6},
                 {"traces/nsys/old-2023.sqlite", 1, 2272, 1},
                 {"traces/nsys/power-iteration.sqlite", 3689, 1131742684, 3778},
                 {"traces/rpd/matmul.rpd", 29, 26399795, 85}};
    if (!COUNTERTOP_WITH_SQLITE) skip();
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const Profile *profile = load(*state, shared_data(*state, files[i].path));
        const Table *table = profile->tables[SUBJECT_DISPATCHES];
        assert_int_equal(table->row_count, files[i].kernels);
        assert_int_equal(column_total(*state, table, "duration_ns").integer, files[i].kernel_ns);
        assert_int_equal(profile->rank_count, files[i].ranks);
        size_t work = table->row_count;
        const Column *kinds = table_standard(profile->tables[SUBJECT_ACTIVITIES], COLUMN_ACTIVITY);
        assert_true(
            columns_scan(&((Fixture *)*state)->task, &(Scan){kinds, 1, NULL, true, &work, count_work}));
        assert_int_equal(work, files[i].work);
        assert_string_equal(all_notices(*state), "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(kernels_have_their_launch_and_the_calendars_time),
        FIXTURE_TEST(every_kind_of_activity_is_read),
        FIXTURE_TEST(without_a_zero_no_time_is_negative),
        FIXTURE_TEST(the_machine_is_what_the_gpus_in_use_share),
        FIXTURE_TEST(processes_with_kernels_are_ranks_in_the_order_of_their_ids),
        FIXTURE_TEST(host_events_are_not_read_at_opening),
        FIXTURE_TEST(rows_are_found_in_every_block),
        FIXTURE_TEST(a_database_that_is_rewritten_gives_no_mixed_rows),
        FIXTURE_TEST(a_report_and_its_exports_are_one_profile),
        FIXTURE_TEST(some_databases_must_not_open),
        FIXTURE_TEST(the_real_databases_have_their_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
