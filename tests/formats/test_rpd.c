/* The traces of rocmProfileData. */
#include "support/dispatch_text.h"
#include "support/packing.h"

/* The first kernel was queued before recording. Call 4 launches a graph, and call 7 is the tracer's own. */
static const char sample[] =
    "CREATE TABLE rocpd_string (id INTEGER PRIMARY KEY, string);"
    "INSERT INTO rocpd_string VALUES (1, ''), (2, 'KernelExecution'), (3, 'Task'), (4, 'CopyHostToDevice'),"
    " (5, 'FillBuffer'), (6, 'Barrier'), (7, 'gemm'), (8, 'hipLaunchKernel'), (9, "
    "'hipExtModuleLaunchKernel'),"
    " (10, 'hipMemcpy'), (11, 'hipGraphLaunch'), (12, 'UserMarker'), (13, 'ApiTable::writeRows'),"
    " (14, 'aten::mm, op_id = 3, sizes = [[2, 3], [3, 4]]'), (15, 'step');"
    "CREATE TABLE rocpd_api (id INTEGER PRIMARY KEY, pid, tid, start, end, apiName_id, args_id);"
    "INSERT INTO rocpd_api VALUES (1, 8, 9, 10, 11, 8, 1), (2, 8, 9, 12, 13, 9, 1), (3, 8, 9, 14, 15, 10, 1),"
    " (4, 8, 9, 16, 17, 11, 1), (5, 8, 9, 9, 13, 12, 14), (6, 8, 9, 5, 20, 12, 15), (7, 8, 10, 30, 40, 13, "
    "1);"
    "CREATE TABLE rocpd_op (id INTEGER PRIMARY KEY, gpuId, queueId, start, end, description_id, opType_id);"
    "INSERT INTO rocpd_op VALUES (1, 2, 0, 90, 91, 7, 2), (2, 2, 0, 100, 102, 7, 2), (3, 2, 0, 110, 113, 7, "
    "2),"
    " (4, 2, 1, 120, 124, 1, 4), (5, 2, 0, 130, 135, 7, 3), (6, 2, 0, 140, 146, 1, 5), (7, 2, 0, 150, 157, "
    "1, 6);"
    "CREATE TABLE rocpd_api_ops (api_id, op_id);"
    "INSERT INTO rocpd_api_ops VALUES (1, 2), (2, 3), (3, 4), (4, 5), (4, 6);"
    "CREATE TABLE rocpd_kernelapi (api_ptr_id INTEGER PRIMARY KEY, gridX, gridY, gridZ, workgroupX, "
    "workgroupY,"
    " workgroupZ, groupSegmentSize, privateSegmentSize);"
    "INSERT INTO rocpd_kernelapi VALUES (1, 128, 2, 1, 64, 1, 1, 0, 0), (2, 128, 2, 1, 64, 1, 1, 0, 0);"
    "CREATE TABLE rocpd_copyapi (api_ptr_id INTEGER PRIMARY KEY, size);"
    "INSERT INTO rocpd_copyapi VALUES (3, 4096);";

static const char schema_3[] =
    "CREATE TABLE rocpd_ustring (id INTEGER PRIMARY KEY, string);"
    "INSERT INTO rocpd_ustring SELECT id - 13, string FROM rocpd_string WHERE id > 13;"
    "DELETE FROM rocpd_string WHERE id > 13;"
    "UPDATE rocpd_api SET args_id = args_id - 13 WHERE args_id > 13";

static const char *write_sample(Fixture *fixture, const char *changes)
{
    return scratch_write_packed(fixture, "trace.db", pack_database,
                                strings_printf(fixture->engine->strings, "%s%s", sample, changes));
}

static void both_schemas_link_work_to_its_launch(void **state)
{
    const char *const schemas[] = {"", schema_3};
    for (size_t i = 0; i < COUNT_OF(schemas); i++) {
        const Profile *profile = load(*state, write_sample(*state, schemas[i]));
        const Table *table = profile->tables[SUBJECT_DISPATCHES];
        assert_column(table, "duration_ns", "1|2|3|5");
        assert_column(table, "correlation", "|1|2|4");
        assert_column(table, "process", "8|8|8|8");
        assert_column(table, "grid", "|16384|256|");
        table = profile->tables[SUBJECT_ACTIVITIES];
        assert_column(table, "kernel",
                      "copy host to device|FillBuffer|hipLaunchKernel|hipExtModuleLaunchKernel|hipMemcpy|"
                      "hipGraphLaunch|aten::mm|step");
        assert_column(table, "activity", "copy|fill|api|api|api|api|range|range");
        assert_column(table, "correlation", "3|4|1|2|3|4||");
        assert_column(table, "bytes", "4096|||||||");
        assert_column(table, "queue", "1|0||||||");
        assert_column(table, "shapes", "||||||[[2,3],[3,4]]|");
        assert_string_equal(all_notices(*state), "");
    }
}

static void only_declared_operators_are_operators(void **state)
{
    const char *path =
        write_sample(*state, "CREATE TABLE ext_autogradapi AS SELECT 5 api_ptr_id, '[[7, 8]]' sizes");
    const Table *table = load(*state, path)->tables[SUBJECT_ACTIVITIES];
    assert_column(table, "activity", "copy|fill|api|api|api|api|operator|range");
    assert_column(table, "shapes", "||||||[[7,8]]|");
}

static void the_newer_back_end_counts_work_items(void **state)
{
    const char *path =
        write_sample(*state, "INSERT INTO rocpd_string VALUES (16, 'RocprofDataSource::buffer_callback')");
    assert_column(load(*state, path)->tables[SUBJECT_DISPATCHES], "grid", "|256|256|");
}

static void the_pieces_of_a_copy_do_not_each_have_its_size(void **state)
{
    const char *path = write_sample(*state, "UPDATE rocpd_api_ops SET api_id = 3 WHERE op_id = 6");
    const Table *table = load(*state, path)->tables[SUBJECT_ACTIVITIES];
    assert_column(table, "correlation", "3|3|1|2|3|4||");
    assert_null(table_find(table, "bytes"));
}

static void processes_are_ranks_even_for_work_without_a_launch(void **state)
{
    const Profile *profile =
        load(*state, write_sample(*state, "INSERT INTO rocpd_api VALUES (1 << 32 | 5, 6, 6, 10, 11, 8, 1);"
                                          "INSERT INTO rocpd_op VALUES (1 << 32 | 1, 3, 0, 90, 99, 7, 2)"));
    assert_column(profile->tables[SUBJECT_DISPATCHES], "rank", "0|1|1|1|1");
    assert_column(profile->tables[SUBJECT_DISPATCHES], "duration_ns", "9|1|2|3|5");
}

static void a_compressed_trace_is_read_when_its_columns_are(void **state)
{
    Text plain = {0};
    Text packed = {0};
    pack_database(&plain, span_of(sample));
    pack_gzip(&packed, text_span(&plain));
    const Profile *profile = load(*state, scratch_write_bytes(*state, "trace.rpd.gz", text_span(&packed)));
    assert_column(profile->tables[SUBJECT_ACTIVITIES], "duration_ns", "4|6|1|1|1|1|4|15");
    text_done(&plain);
    text_done(&packed);
}

static void some_traces_must_not_open(void **state)
{
    assert_contains(
        load_error(*state, write_sample(*state, "DELETE FROM rocpd_op; DELETE FROM rocpd_api WHERE id < 7")),
        "nothing was recorded");
    assert_contains(load_error(*state, write_sample(*state, "DROP TABLE rocpd_api_ops")),
                    "not of its schema 2 or 3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(both_schemas_link_work_to_its_launch),
        FIXTURE_TEST(only_declared_operators_are_operators),
        FIXTURE_TEST(the_newer_back_end_counts_work_items),
        FIXTURE_TEST(the_pieces_of_a_copy_do_not_each_have_its_size),
        FIXTURE_TEST(processes_are_ranks_even_for_work_without_a_launch),
        FIXTURE_TEST(a_compressed_trace_is_read_when_its_columns_are),
        FIXTURE_TEST(some_traces_must_not_open),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
