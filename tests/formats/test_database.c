/* SQLite databases. The samples have only the columns that are read, and write $ for a run's suffix. */
#include "support/dispatch_text.h"
#include "support/packing.h"
#include "support/piped.h"

#if COUNTERTOP_WITH_SQLITE
#include <glob.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

static const char common_tables[] =
    "CREATE TABLE rocpd_string$ (id INTEGER PRIMARY KEY, string);"
    "INSERT INTO rocpd_string$ VALUES (1, 'HIP_RUNTIME_API'), (2, 'MARKER_CORE_RANGE_API'), (3, 'hipMalloc'),"
    " (4, 'roctxThreadRangeA'), (5, 'MEMORY_COPY_DEVICE_TO_HOST');"
    "CREATE TABLE rocpd_info_agent$ (id INTEGER PRIMARY KEY, absolute_index, logical_index, name, extdata);"
    "INSERT INTO rocpd_info_agent$ VALUES (0, 0, 0, 'EPYC', 'no JSON'), (4, 4, 1, 'gfx90a', '{}'),"
    " (5, 5, 2, 'gfx942', '{\"cu_count\":304,\"num_xcc\":8}');"
    "CREATE TABLE rocpd_info_kernel_symbol$ (id INTEGER PRIMARY KEY, kernel_name, display_name, sgpr_count);"
    "INSERT INTO rocpd_info_kernel_symbol$ VALUES (1, '_Z1fi.kd', 'f(int)', 32), (2, 'fill.kd', '', 16);"
    "CREATE TABLE rocpd_event$ (id INTEGER PRIMARY KEY, category_id, stack_id, correlation_id, extdata);"
    "INSERT INTO rocpd_event$ VALUES (1, 0, 11, 0, '{}'), (2, 0, 12, 0, '{}'), (3, 1, 13, 0, '{}'),"
    " (4, 2, 14, 0, '{\"message\":\"step\"}'), (5, 0, 15, 0, '{}');"
    "CREATE TABLE rocpd_info_pmc$ (id INTEGER PRIMARY KEY, name, is_derived);"
    "INSERT INTO rocpd_info_pmc$ VALUES (7, 'TCC_HIT', 0), (8, 'SQ_WAVES', 0), (9, 'TCC_REQ[3]', 1);"
    "CREATE TABLE rocpd_pmc_event$ (id INTEGER PRIMARY KEY, event_id, pmc_id, value REAL);"
    "INSERT INTO rocpd_pmc_event$ (event_id, pmc_id, value) VALUES (2, 7, 30), (2, 7, 5), (1, 7, 2),"
    " (1, 7, 1), (1, 8, 10), (1, 8, 20), (1, 9, 6);";

static const char version_3[] =
    "CREATE TABLE rocpd_info_process$ (id INTEGER PRIMARY KEY, pid);"
    "INSERT INTO rocpd_info_process$ VALUES (1, 77);"
    "CREATE TABLE rocpd_info_thread$ (id INTEGER PRIMARY KEY, tid);"
    "INSERT INTO rocpd_info_thread$ VALUES (1, 78);"
    "CREATE TABLE rocpd_kernel_dispatch$ (id INTEGER PRIMARY KEY, pid, tid, agent_id, queue_id, start, end,"
    " kernel_id, dispatch_id, event_id, grid_size_x, grid_size_y, grid_size_z, guid DEFAULT 'run$');"
    "INSERT INTO rocpd_kernel_dispatch$ VALUES"
    " (1, 1, 1, 5, 16, 13386742234691895, 13386742234691996, 1, 41, 1, 64, 2, 3, 'run$'),"
    " (2, 1, 1, 5, 16, 13386742234692001, 13386742234692008, 2, 42, 2, 64, 1, 1, 'run$');"
    "CREATE TABLE rocpd_region$ (pid, tid, start, end, name_id, event_id);"
    "INSERT INTO rocpd_region$ VALUES (1, 1, 100, 190, 4, 4), (1, 1, 110, 130, 3, 3);"
    "CREATE TABLE rocpd_memory_copy$ (pid, tid, start, end, name_id, event_id, size);"
    "INSERT INTO rocpd_memory_copy$ VALUES (1, 1, 140, 145, 5, 5, 4096);";

static const char version_4[] =
    "CREATE TABLE rocpd_track$ (id INTEGER PRIMARY KEY, pid, tid, agent_id, queue_id);"
    "INSERT INTO rocpd_track$ VALUES (1, 77, 78, 5, 16);"
    "CREATE TABLE rocpd_info_category$ (id INTEGER PRIMARY KEY, name);"
    "INSERT INTO rocpd_info_category$ SELECT * FROM rocpd_string$ WHERE id <= 2;"
    "DELETE FROM rocpd_string$ WHERE id <= 2;"
    "CREATE TABLE rocpd_timestamp$ (id INTEGER PRIMARY KEY, value);"
    "INSERT INTO rocpd_timestamp$ (value) VALUES (13386742234691895), (13386742234691996), "
    "(13386742234692001),"
    " (13386742234692008);"
    "CREATE TABLE rocpd_kernel_dispatch$ (id INTEGER PRIMARY KEY, track_id, start_id, end_id, kernel_id,"
    " dispatch_id, event_id, grid_size_x, grid_size_y, grid_size_z);"
    "INSERT INTO rocpd_kernel_dispatch$ VALUES (1, 1, 1, 2, 1, 41, 1, 64, 2, 3), (2, 1, 3, 4, 2, 42, 2, 64, "
    "1, 1);"
    "CREATE TABLE rocpd_region$ (track_id, start, end, name_id, event_id);"
    "INSERT INTO rocpd_region$ VALUES (1, 100, 190, 4, 4), (1, 110, 130, 3, 3);"
    "CREATE TABLE rocpd_memory_copy$ (track_id, start, end, name_id, event_id, size);"
    "INSERT INTO rocpd_memory_copy$ VALUES (1, 140, 145, 5, 5, 4096);";

/* Runs the statements on the scratch database, and gives its path. */
static const char *execute(Fixture *fixture, const char *suffix, const char *statements)
{
    Text sql = {0};
    text_add(&sql, "PRAGMA synchronous = OFF;");
    for (; *statements; statements++)
        text_append(&sql, *statements == '$' ? span_of(suffix) : (Span){statements, 1});
    const char *path = scratch_path(fixture, "run.db");
    sqlite3 *database = NULL;
    assert_int_equal(sqlite3_open(path, &database), SQLITE_OK);
    if (sqlite3_exec(database, text_string(&sql), NULL, NULL, NULL)) fail_msg("%s", sqlite3_errmsg(database));
    sqlite3_close(database);
    text_done(&sql);
    return path;
}

static const char *start_anew(Fixture *fixture, const char *statements)
{
    scratch_write(fixture, "run.db", "");
    return execute(fixture, "_a", statements);
}

static const char *write_rocpd(Fixture *fixture, const char *version, const char *changes)
{
    start_anew(fixture, common_tables);
    execute(fixture, "_a", version);
    return execute(fixture, "_a", changes);
}

static void check_sample(void **state, const Profile *profile)
{
    static const char *const dispatches[][2] = {
        {"dispatch", "41|42"},    {"kernel", "f(int)|fill"},
        {"gpu", "2|2"},           {"start_ns", "13386742234691895|13386742234692001"},
        {"duration_ns", "101|7"}, {"queue", "16|16"},
        {"process", "77|77"},     {"thread", "78|78"},
        {"correlation", "11|12"}, {"grid", "384|64"},
        {"sgprs", "32|16"},       {"SQ_WAVES", "30|"},
        {"TCC_HIT[0]", "2|30"},   {"TCC_HIT[1]", "1|5"},
        {"TCC_HIT_sum", "3|35"},  {"TCC_REQ[3]", "6|"}};
    static const char *const activities[][2] = {{"kernel", "copy device to host|step|hipMalloc"},
                                                {"activity", "copy|range|api"},
                                                {"duration_ns", "5|90|20"},
                                                {"bytes", "4096||"},
                                                {"thread", "78|78|78"},
                                                {"correlation", "15|14|13"}};
    for (size_t i = 0; i < COUNT_OF(dispatches); i++)
        assert_column(profile->tables[SUBJECT_DISPATCHES], dispatches[i][0], dispatches[i][1]);
    for (size_t i = 0; i < COUNT_OF(activities); i++)
        assert_column(profile->tables[SUBJECT_ACTIVITIES], activities[i][0], activities[i][1]);
    assert_null(table_find(profile->tables[SUBJECT_DISPATCHES], "VGPR_Count"));
    assert_string_equal(machine_value(&profile->machine, "arch").text, "gfx942");
    assert_int_equal(machine_value(&profile->machine, "cu_count").integer, 304);
    assert_contains(all_notices(*state), "does not label L2 channels");
    assert_int_equal(notices_count(profile->notices), 1);
}

static void each_version_of_rocpd_gives_the_same_profile(void **state)
{
    check_sample(state, load(*state, write_rocpd(*state, version_3, "")));
    check_sample(state, load(*state, write_rocpd(*state, version_4, "")));
}

static void nothing_is_written_beside_a_database(void **state)
{
    const char *path = write_rocpd(*state, version_3, "PRAGMA journal_mode = WAL");
    check_sample(state, load(*state, path));
    glob_t found;
    assert_int_equal(glob(scratch_path(*state, "*"), 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    globfree(&found);

    const char *journal = scratch_write(*state, "run.db-wal", "changes");
    load(*state, path);
    assert_contains(all_notices(*state), "its writer has not finished");
    assert_string_equal(file_content(*state, journal), "changes");
}

static void a_database_may_come_through_a_pipe(void **state)
{
    const char *path = write_rocpd(*state, "CREATE TABLE padding AS SELECT zeroblob(2000000)", version_3);
    Text bytes = {0};
    read_file_bytes(*state, path, &bytes);
    check_sample(state, load_through_pipe(*state, text_span(&bytes)));
    check_cancellation(*state, path);
    assert_contains(load_error(*state, scratch_write_bytes(*state, "cut.db", (Span){bytes.bytes, 1000000})),
                    "cut.db: the database is damaged or cut short");
    text_done(&bytes);
}

static void any_path_may_name_a_database(void **state)
{
    Fixture *fixture = *state;
    Text bytes = {0};
    read_file_bytes(fixture, write_rocpd(fixture, version_3, ""), &bytes);
    const char *odd = scratch_write_bytes(fixture, "a?mode=rw#b %41.db", text_span(&bytes));
    setenv("TMPDIR", scratch_path(fixture, "absent"), true); /* so that a copy would fail */
    check_sample(state, load(fixture, odd));
    check_sample(state, load(fixture, strings_printf(fixture->engine->strings, "/%s", odd)));

    const char *deep = "";
    for (int level = 0; level < 3; level++) {
        deep = strings_printf(fixture->engine->strings, "%s%0200d/", deep, level);
        assert_int_equal(mkdir(scratch_path(fixture, deep), S_IRWXU), 0);
    }
    deep = strings_printf(fixture->engine->strings, "%srun.db", deep);
    check_sample(state, load(fixture, scratch_write_bytes(fixture, deep, text_span(&bytes))));
    unsetenv("TMPDIR");
    text_done(&bytes);
}

static void a_writers_lock_does_not_stop_the_reader(void **state)
{
    const char *path = write_rocpd(*state, version_3, "");
    sqlite3 *writer = NULL;
    assert_int_equal(sqlite3_open(path, &writer), SQLITE_OK);
    assert_int_equal(sqlite3_exec(writer, "BEGIN EXCLUSIVE", NULL, NULL, NULL), SQLITE_OK);
    check_sample(state, load(*state, path));
    sqlite3_close(writer);
}

static void a_record_of_an_impossible_size_is_damage(void **state)
{
    Text bytes = {0};
    pack_database(&bytes, span_of("CREATE TABLE KERN(KernelName,BeginNs,EndNs)"));
    char *entry = memmem(bytes.bytes, bytes.length, "tableKERN", strlen("tableKERN"));
    memset(entry - 8, 0xFF, 9); /* over the size that starts its record */
    assert_contains(load_error(*state, scratch_write_bytes(*state, "huge.db", text_span(&bytes))),
                    "huge.db: the database is damaged");
    text_done(&bytes);
}

static void a_copy_has_its_gpu_and_hsas_calls_are_marked(void **state)
{
    const char *path = write_rocpd(
        *state, version_3,
        "ALTER TABLE rocpd_info_agent$ ADD type; UPDATE rocpd_info_agent$ SET type = 'GPU' WHERE id > 0;"
        "ALTER TABLE rocpd_memory_copy$ ADD src_agent_id DEFAULT 0;"
        "ALTER TABLE rocpd_memory_copy$ ADD dst_agent_id DEFAULT 5;"
        "UPDATE rocpd_string$ SET string = 'HSA_CORE_API' WHERE id = 1");
    const Table *table = load(*state, path)->tables[SUBJECT_ACTIVITIES];
    assert_column(table, "gpu", "2||");
    assert_column(table, "inner_call", "||1");
}

static void the_ids_of_one_run_mean_nothing_in_the_next(void **state)
{
    write_rocpd(*state, version_3, "");
    execute(*state, "_b", common_tables);
    execute(*state, "_b", version_3);
    const char *path = execute(*state, "_b",
                               "UPDATE rocpd_info_kernel_symbol$ SET display_name = 'g' WHERE id = 1;"
                               "DELETE FROM rocpd_info_kernel_symbol$ WHERE id = 2;"
                               "UPDATE rocpd_info_pmc$ SET name = 'SQ_INSTS' WHERE id = 8;");
    const Table *table = load(*state, path)->tables[SUBJECT_DISPATCHES];
    assert_column(table, "kernel", "f(int)|fill|g|unnamed kernel 2");
    assert_column(table, "Guid", "run_a|run_a|run_b|run_b");
    assert_column(table, "SQ_WAVES", "30|||");
    assert_column(table, "SQ_INSTS", "||30|");
    assert_column(table, "TCC_HIT_sum", "3|35|3|35");
    assert_column(table, "rank", "0|0|1|1");
}

/* The sample's SQ_WAVES has two instances, 10 and 20. A second pass counts 11 and 21, and SQ_INSTS. */
static void replay_passes_are_told_from_instances(void **state)
{
    static const char second_pass[] = "INSERT INTO rocpd_info_pmc$ VALUES (10, 'SQ_INSTS', 0);"
                                      "INSERT INTO rocpd_pmc_event$ (event_id, pmc_id, value) VALUES (1, 8, "
                                      "11), (1, 8, 21), (1, 10, 3), (1, 10, 4);";
    const Table *table =
        load(*state, write_rocpd(*state, version_3, second_pass))->tables[SUBJECT_DISPATCHES];
    assert_column(table, "SQ_WAVES", "30|");
    assert_column(table, "SQ_INSTS", "7|");

    /* The pass has a row and an event of its own. */
    const char *path = execute(*state, "_a",
                               "INSERT INTO rocpd_event$ VALUES (6, 0, 11, 0, '{}');"
                               "UPDATE rocpd_pmc_event$ SET event_id = 6 WHERE id > 7;"
                               "INSERT INTO rocpd_kernel_dispatch$ VALUES (3, 1, 1, 5, 16, "
                               "13386742234693000, 13386742234693500, 1, 41, 6, 64, 2, 3, 'run$');");
    table = load(*state, path)->tables[SUBJECT_DISPATCHES];
    assert_column(table, "duration_ns", "101|7");
    assert_column(table, "SQ_WAVES", "30|");
    assert_column(table, "SQ_INSTS", "7|");

    /* One pass ends with the counter that the next starts with. */
    write_rocpd(*state, version_3, second_pass);
    path = execute(
        *state, "_a",
        "DELETE FROM rocpd_pmc_event$ WHERE pmc_id = 9;"
        "ALTER TABLE rocpd_info_pmc$ ADD block; UPDATE rocpd_info_pmc$ SET block = substr(name, 1, 2);");
    table = load(*state, path)->tables[SUBJECT_DISPATCHES];
    assert_null(table_find(table, "SQ_WAVES"));
    assert_column(table, "SQ_INSTS", "7|");
    assert_column(table, "TCC_HIT_sum", "3|35");
    assert_contains(all_notices(*state), "SQ_WAVES is left out: it has more values");
}

static void odd_values_are_missing_with_a_notice(void **state)
{
    const char *path = write_rocpd(*state, version_3,
                                   "UPDATE rocpd_kernel_dispatch$ SET end = 'soon' WHERE id = 1;"
                                   "ALTER TABLE rocpd_pmc_event$ ADD sample_id;"
                                   "UPDATE rocpd_pmc_event$ SET sample_id = 1 WHERE pmc_id = 8;");
    const Table *table = load(*state, path)->tables[SUBJECT_DISPATCHES];
    assert_column(table, "duration_ns", "|7");
    assert_null(table_find(table, "SQ_WAVES"));
    assert_contains(all_notices(*state), "end is 'soon', which is not a 64-bit number");
    assert_contains(all_notices(*state), "sampled over time");
}

/* Gives the notices once every column has been read. */
static const char *checked_notices(Fixture *fixture, const char *version, const char *changes)
{
    Profile *profile = load(fixture, write_rocpd(fixture, version, changes));
    assert_true(profile_check(profile, &fixture->task));
    return notices_text(fixture, profile);
}

static void a_link_that_is_no_number_gets_a_notice(void **state)
{
    assert_contains(
        checked_notices(*state, version_3, "UPDATE rocpd_kernel_dispatch$ SET tid = 'main'"),
        "tid is 'main', which is not a 64-bit number, so the value is missing (and 1 more like it)");
    assert_contains(
        checked_notices(*state, version_4, "UPDATE rocpd_kernel_dispatch$ SET end_id = 1.5 WHERE id = 1"),
        "end_id is '1.5', which is not a 64-bit number, so the value is missing\n");
    assert_contains(
        checked_notices(*state, version_3,
                        "DELETE FROM rocpd_pmc_event$;"
                        "UPDATE rocpd_kernel_dispatch$ SET event_id = 'x' WHERE id = 1;"
                        "UPDATE rocpd_region$ SET event_id = 'x';"),
        "event_id is 'x', which is not a 64-bit number, so the value is missing (and 2 more like it)");
    assert_lacks(checked_notices(*state, version_3,
                                 "UPDATE rocpd_kernel_dispatch$ SET tid = NULL, pid = '1';"
                                 "UPDATE rocpd_region$ SET tid = 1.0, pid = 99;"),
                 "64-bit number");
}

static void activities_open_without_dispatches(void **state)
{
    const Profile *profile =
        load(*state, write_rocpd(*state, version_3, "DELETE FROM rocpd_kernel_dispatch$"));
    assert_null(profile->tables[SUBJECT_DISPATCHES]);
    assert_int_equal(profile->tables[SUBJECT_ACTIVITIES]->row_count, 3);
    const char *path = execute(*state, "_a", "DELETE FROM rocpd_region$; DROP TABLE rocpd_memory_copy$");
    assert_contains(load_error(*state, path), "it holds no dispatches");
}

static void the_table_kern_is_read_like_the_csv(void **state)
{
    const char *path = start_anew(
        *state,
        "CREATE TABLE KERN (`Index`, KernelName, `gpu-id`, sig, `TCC_HIT[0]`, VALUBusy, BeginNs, EndNs);"
        "INSERT INTO KERN VALUES (0, '\"f(int) [clone .kd]\"', 8, '0x0', 5, 12.5, 100, 130),"
        " (1, NULL, 8, '0x0', 6, 1, 140, 150), (2, 'fill.kd', 8, '0x1', 7, 'None', 160, '167');");
    const Profile *profile = load(*state, path);
    const Table *table = profile->tables[SUBJECT_DISPATCHES];
    assert_column(table, "kernel", "f(int)|fill");
    assert_column(table, "duration_ns", "30|7");
    assert_column(table, "sig", "0x0|0x1");
    assert_column(table, "VALUBusy", "12.5|");
    assert_int_equal(table_find(table, "TCC_HIT[0]")->kind, KIND_COUNT);
    assert_int_equal(table_find(table, "VALUBusy")->kind, KIND_LEVEL);
    assert_int_equal(profile->rows_left_out, 1);
}

static void a_database_of_another_kind_is_named(void **state)
{
    static const char *const kinds[][2] = {
        {"CREATE TABLE compute_workload (id)", "rocprof-compute's analysis database"},
        {"CREATE TABLE rocpd_string (id); CREATE TABLE rocpd_op (id)", "rocmProfileData (rpd)"},
        {"CREATE TABLE KERN (KernelName)", "tables have no dispatches"},
        {"CREATE TABLE books (id); CREATE TABLE loans (id)",
         "not a known profiler's: its tables are books, loans"},
        {"PRAGMA user_version = 1", "without tables"},
        {"CREATE TABLE rocpd_kernel_dispatch$ (id)", "unknown version: rocpd_kernel_dispatch gives no start"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        assert_contains(load_error(*state, start_anew(*state, kinds[i][0])), kinds[i][1]);
}

static void the_real_databases_have_their_totals(void **state)
{
    const Profile *profile = load(*state, shared_data(*state, "rocprofv3/rocpd/28_results.db"));
    const Table *table = profile->tables[SUBJECT_DISPATCHES];
    assert_int_equal(table->row_count, 151);
    assert_int_equal(column_total(*state, table, "duration_ns").integer, 2604546);
    assert_int_equal(profile->tables[SUBJECT_ACTIVITIES]->row_count, 629);
    assert_int_equal(machine_value(&profile->machine, "xcd_count").integer, 8);
    assert_string_equal(all_notices(*state), "");

    table = load(*state, shared_data(*state, "rocprof-v1/laplacian/results.db"))->tables[SUBJECT_DISPATCHES];
    assert_int_equal(table->row_count, 1004);
    const char *kernels = column_text(*state, table, "kernel");
    const char *durations = column_text(*state, table, "duration_ns");
    table = load(*state, shared_data(*state, "rocprof-v1/laplacian/results.csv"))->tables[SUBJECT_DISPATCHES];
    assert_column(table, "kernel", kernels);
    assert_column(table, "duration_ns", durations);
}

static void older_versions_call_the_table_a(void **state)
{
    const char *path = start_anew(
        *state, "CREATE TABLE A (KernelName, BeginNs, EndNs); INSERT INTO A VALUES ('f', 10, 35);");
    assert_column(load(*state, path)->tables[SUBJECT_DISPATCHES], "duration_ns", "25");
}

static const struct CMUnitTest tests[] = {
    FIXTURE_TEST(older_versions_call_the_table_a),
    FIXTURE_TEST(each_version_of_rocpd_gives_the_same_profile),
    FIXTURE_TEST(nothing_is_written_beside_a_database),
    FIXTURE_TEST(any_path_may_name_a_database),
    FIXTURE_TEST(a_writers_lock_does_not_stop_the_reader),
    FIXTURE_TEST(a_database_may_come_through_a_pipe),
    FIXTURE_TEST(a_record_of_an_impossible_size_is_damage),
    FIXTURE_TEST(a_copy_has_its_gpu_and_hsas_calls_are_marked),
    FIXTURE_TEST(the_ids_of_one_run_mean_nothing_in_the_next),
    FIXTURE_TEST(replay_passes_are_told_from_instances),
    FIXTURE_TEST(odd_values_are_missing_with_a_notice),
    FIXTURE_TEST(a_link_that_is_no_number_gets_a_notice),
    FIXTURE_TEST(activities_open_without_dispatches),
    FIXTURE_TEST(the_table_kern_is_read_like_the_csv),
    FIXTURE_TEST(a_database_of_another_kind_is_named),
    FIXTURE_TEST(the_real_databases_have_their_totals),
};
#else
static void the_build_says_that_it_lacks_sqlite(void **state)
{
    const char *path = scratch_write_bytes(*state, "run.db", (Span){"SQLite format 3", 16});
    assert_contains(load_error(*state, path), "SQLite database, which this build cannot read");
}

static const struct CMUnitTest tests[] = {FIXTURE_TEST(the_build_says_that_it_lacks_sqlite)};
#endif

int main(void)
{
    return cmocka_run_group_tests(tests, NULL, NULL);
}
