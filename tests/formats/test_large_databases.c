/* Databases of many pages and blocks. Their cells are read from the pages, so SQLite's own answers and the
 * formulas that made the rows are the oracles. */
#include "support/dispatch_text.h"
#include "support/packing.h"

#include <countertop/model/reading.h>

#if COUNTERTOP_WITH_SQLITE
#include <sqlite3.h>

#define NUMBERS(count)                                                                               \
    "CREATE TEMP TABLE n AS WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i " \
    "< " #count ") SELECT i FROM c;"

static const char *write_database(Fixture *fixture, const char *before, const char *sample, const char *after)
{
    return scratch_write_packed(fixture, "run.db", pack_database,
                                strings_printf(fixture->engine->strings, "%s;%s;%s", before, sample, after));
}

/* The query has one column, which must have the same cells. */
static void check_like_sqlite(Fixture *fixture, const Table *table, const char *name, const char *path,
                              const char *sql)
{
    uint32_t *rows = indices_in_order(table->row_count);
    Block *cells = NULL;
    assert_true(columns_gather(&fixture->task, table_find(table, name), 1, rows, table->row_count, &cells));
    sqlite3 *database = NULL;
    sqlite3_stmt *statement = NULL;
    assert_int_equal(sqlite3_open(path, &database), SQLITE_OK);
    if (sqlite3_prepare_v2(database, sql, -1, &statement, NULL)) fail_msg("%s", sqlite3_errmsg(database));
    Text ours = {0};
    for (size_t row = 0; row < table->row_count; row++) {
        assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
        const char *theirs = (const char *)sqlite3_column_text(statement, 0);
        text_clear(&ours);
        value_append_exact(&ours, block_get(cells, row));
        assert_string_equal(text_string(&ours), theirs ? theirs : "");
    }
    assert_int_equal(sqlite3_step(statement), SQLITE_DONE);
    sqlite3_finalize(statement);
    sqlite3_close(database);
    text_done(&ours);
    block_release(cells);
    free(rows);
}

/* `grd` has integers of every size and sign. */
static const char kern[] = NUMBERS(
    3000) "CREATE TABLE KERN (KernelName, grd, sig, VALUBusy REAL, BeginNs, EndNs);"
          "INSERT INTO KERN SELECT 'k' || (i % 7), (1 - i % 2 * 2) * ((1 << (i % 63)) - i % 3),"
          " 's' || substr(hex(zeroblob(40)), i % 80), CASE WHEN i % 5 THEN i / 2.0 END, i, 2 * i FROM n";

static void every_layout_of_pages_gives_sqlites_cells(void **state)
{
    static const char *const variants[][2] = {
        {"", ""},
        {"PRAGMA page_size = 512; PRAGMA auto_vacuum = FULL",
         "DELETE FROM KERN WHERE BeginNs % 11 = 0 OR BeginNs BETWEEN 900 AND 1500"},
        {"PRAGMA page_size = 65536", "UPDATE KERN SET rowid = -rowid << 50 WHERE BeginNs % 2"},
        {"PRAGMA encoding = 'UTF-16be'", "UPDATE KERN SET rowid = 9223372036854775807 WHERE BeginNs = 5"},
        {"", "UPDATE KERN SET KernelName = hex(zeroblob(1900 + BeginNs)) WHERE BeginNs % 97 = 0"},
        {"", "UPDATE KERN SET sig = CAST(sig AS BLOB), grd = CAST(grd AS TEXT) WHERE BeginNs = 2000"},
        {"", "ALTER TABLE KERN DROP EndNs; ALTER TABLE KERN ADD EndNs DEFAULT 7; UPDATE KERN SET EndNs = 9 "
             "WHERE BeginNs > 1500"},
        {"", "ALTER TABLE KERN RENAME TO old; CREATE TABLE KERN (KernelName, twice AS (2 * BeginNs), grd, "
             "sig, VALUBusy, BeginNs, EndNs);"
             "INSERT INTO KERN SELECT * FROM old"},
        {"", "ALTER TABLE KERN RENAME TO old; CREATE TABLE KERN (KernelName, grd, sig, VALUBusy, BeginNs "
             "INTEGER PRIMARY KEY, EndNs);"
             "INSERT INTO KERN SELECT * FROM old"},
        {"", "ALTER TABLE KERN RENAME TO old; CREATE TABLE KERN (KernelName, grd, sig, VALUBusy, BeginNs, "
             "EndNs INTEGER PRIMARY KEY DESC);"
             "INSERT INTO KERN SELECT * FROM old"},
    };
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        const char *path = write_database(*state, variants[i][0], kern, variants[i][1]);
        const Table *table = load(*state, path)->tables[SUBJECT_DISPATCHES];
        check_like_sqlite(*state, table, "kernel", path, "SELECT KernelName FROM KERN NOT INDEXED");
        check_like_sqlite(*state, table, "grd", path, "SELECT grd FROM KERN NOT INDEXED");
        check_like_sqlite(*state, table, "sig", path, "SELECT sig FROM KERN NOT INDEXED");
        check_like_sqlite(*state, table, "VALUBusy", path,
                          "SELECT replace(VALUBusy, '.0', '') FROM KERN NOT INDEXED");
        check_like_sqlite(*state, table, "start_ns", path, "SELECT BeginNs FROM KERN NOT INDEXED");
        check_like_sqlite(*state, table, "end_ns", path, "SELECT EndNs FROM KERN NOT INDEXED");
    }
}

static void a_cell_that_does_not_fit_counts_once_in_any_block(void **state)
{
    const char *path =
        write_database(*state, "", kern, "UPDATE KERN SET grd = 'big' WHERE BeginNs % 100 = 0");
    const Table *table = load(*state, path)->tables[SUBJECT_DISPATCHES];
    check_like_sqlite(*state, table, "grd", path, "SELECT nullif(grd, 'big') FROM KERN");
    assert_contains(
        all_notices(*state),
        "grd is 'big', which is not a 64-bit number, so the value is missing (and 29 more like it)");
}

/* Each byte is in the header of a leaf: its kind, its number of cells, or the place of its first. */
static void a_damaged_page_is_an_error(void **state)
{
    enum { PAGE_BYTES = 4096, LEAF = 20 };
    static const size_t places[] = {0, 3, 8};
    Fixture *fixture = *state;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        Text bytes = {0};
        pack_database(&bytes, span_of(kern));
        bytes.bytes[(size_t)LEAF * PAGE_BYTES + places[i]] = 0x70;
        assert_contains(load_error(fixture, scratch_write_bytes(fixture, "run.db", text_span(&bytes))),
                        "run.db: the database is damaged");
        text_done(&bytes);
    }
}

/* Dispatch i has event 3001 - i, which is lost for every tenth. Every fifth region is a range. TCC_HIT has
 * the values i, 2i and 3i, and only the dispatches from 2500 on have SQ_WAVES. */
static const char rocpd[] =
    NUMBERS(3000) "CREATE TABLE rocpd_string (id INTEGER PRIMARY KEY, string);"
                  "INSERT INTO rocpd_string VALUES (1, 'HIP_RUNTIME_API'), (2, 'MARKER_CORE_RANGE_API'), (3, "
                  "'hipMalloc');"
                  "CREATE TABLE rocpd_info_kernel_symbol (id INTEGER PRIMARY KEY, kernel_name, display_name);"
                  "INSERT INTO rocpd_info_kernel_symbol SELECT i, 'k' || i, '' FROM n WHERE i <= 30;"
                  "CREATE TABLE rocpd_event (id INTEGER PRIMARY KEY, category_id, stack_id, extdata);"
                  "INSERT INTO rocpd_event SELECT i, 1 + (i % 5 = 0), 7 * i, json_object('message', 'm' || "
                  "i) FROM n WHERE i % 10 != 1;"
                  "CREATE TABLE rocpd_kernel_dispatch (id INTEGER PRIMARY KEY, kernel_id, dispatch_id, "
                  "start, end, event_id, grid_size_x, grid_size_y);"
                  "INSERT INTO rocpd_kernel_dispatch SELECT i, 1 + i / 100, i, i, 2 * i, 3001 - i, CASE i "
                  "WHEN 2900 THEN 64 END, NULL FROM n;"
                  "CREATE TABLE rocpd_region (start, end, name_id, event_id);"
                  "INSERT INTO rocpd_region SELECT i, 2 * i, 3, i FROM n;"
                  "CREATE TABLE rocpd_info_pmc (id INTEGER PRIMARY KEY, name);"
                  "INSERT INTO rocpd_info_pmc VALUES (1, 'TCC_HIT'), (2, 'SQ_WAVES');"
                  "CREATE TABLE rocpd_pmc_event (event_id, pmc_id, value REAL);"
                  "INSERT INTO rocpd_pmc_event SELECT 3001 - a.i, 1 + b.i / 4, a.i * b.i FROM n a, (SELECT i "
                  "FROM n LIMIT 4) b"
                  " WHERE b.i < 4 OR a.i >= 2500 ORDER BY a.i, b.i";

#define EACH_DISPATCH(value) \
    "SELECT " value " FROM (SELECT DISTINCT dispatch_id i FROM rocpd_kernel_dispatch)"

static void joins_and_counters_hold_in_every_block(void **state)
{
    static const char *const changes[] = {
        "", "INSERT INTO rocpd_kernel_dispatch SELECT id + 3000, kernel_id, dispatch_id, 1, 2, event_id, 1, 1"
            " FROM rocpd_kernel_dispatch WHERE id % 3 = 0"}; /* replays */
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        const char *path = write_database(*state, "", rocpd, changes[i]);
        const Profile *profile = load(*state, path);
        const Table *table = profile->tables[SUBJECT_DISPATCHES];
        check_like_sqlite(*state, table, "kernel", path,
                          EACH_DISPATCH("iif(i < 3000, 'k' || (1 + i / 100), 'unnamed kernel 31')"));
        check_like_sqlite(*state, table, "duration_ns", path, EACH_DISPATCH("i"));
        check_like_sqlite(*state, table, "correlation", path,
                          EACH_DISPATCH("iif(i % 10, 7 * (3001 - i), NULL)"));
        check_like_sqlite(*state, table, "Grid_Size_X", path, EACH_DISPATCH("iif(i = 2900, 64, NULL)"));
        assert_null(table_find(table, "Grid_Size_Y"));
        check_like_sqlite(*state, table, "TCC_HIT[1]", path, EACH_DISPATCH("2 * i"));
        check_like_sqlite(*state, table, "TCC_HIT_sum", path, EACH_DISPATCH("6 * i"));
        check_like_sqlite(*state, table, "SQ_WAVES", path, EACH_DISPATCH("iif(i >= 2500, 4 * i, NULL)"));
        table = profile->tables[SUBJECT_ACTIVITIES];
        check_like_sqlite(*state, table, "kernel", path, EACH_DISPATCH("iif(i % 5, 'hipMalloc', 'm' || i)"));
        check_like_sqlite(*state, table, "activity", path, EACH_DISPATCH("iif(i % 5, 'api', 'range')"));
    }
}

static void faults_in_the_same_block_of_two_tables_add_up(void **state)
{
    load(*state, write_database(*state, "", rocpd,
                                "UPDATE rocpd_region SET end = start - 1 WHERE start IN (5, 6, 2000);"
                                "CREATE TABLE rocpd_memory_copy (start, end, name_id, size);"
                                "INSERT INTO rocpd_memory_copy VALUES (9, 8, 3, 1), (19, 18, 3, 1)"));
    assert_contains(all_notices(*state),
                    "ends before it starts, so its duration is missing (and 4 more like it)");
}

static void activities_are_left_out_only_where_nothing_needs_them(void **state)
{
    Fixture *fixture = *state;
    fixture->options.wants_only_kernels = true;
    assert_null(load(fixture, write_database(fixture, "", rocpd, ""))->tables[SUBJECT_ACTIVITIES]);
    assert_non_null(load(fixture, fixture->folder)->tables[SUBJECT_ACTIVITIES]);
    assert_non_null(load(fixture, write_database(fixture, "", rocpd, "DELETE FROM rocpd_kernel_dispatch"))
                        ->tables[SUBJECT_ACTIVITIES]);
    fixture->options.counts_activities = true;
    assert_non_null(load(fixture, write_database(fixture, "", rocpd, ""))->tables[SUBJECT_ACTIVITIES]);
}

static void keep_snapshot(void *snapshots, size_t index, Profile *profile)
{
    (void)index;
    ARRAY_PUSH((ProfileArray *)snapshots, profile);
}

static void the_first_rows_of_a_large_file_come_first(void **state)
{
    Fixture *fixture = *state;
    const char *path = write_database(
        fixture, "", kern,
        "INSERT INTO KERN SELECT * FROM KERN; CREATE TABLE padding AS SELECT zeroblob(5000000)");
    const LoadRequest request = {
        fixture->engine,   &path, 1, {.progressive = true}, fixture->skipped, keep_snapshot,
        &fixture->profiles};
    assert_true(load_profiles(&request, &fixture->task));
    assert_int_equal(fixture->profiles.count, 2);
    const Profile *first = fixture->profiles.items[0];
    assert_true(first->partial);
    assert_in_range(first->tables[SUBJECT_DISPATCHES]->row_count, 1000, 5999);
    assert_string_equal(cell_text(fixture, first->tables[SUBJECT_DISPATCHES], "duration_ns", 999), "1000");
    assert_false(fixture->profiles.items[1]->partial);
    assert_int_equal(fixture->profiles.items[1]->tables[SUBJECT_DISPATCHES]->row_count, 6000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_layout_of_pages_gives_sqlites_cells),
        FIXTURE_TEST(a_cell_that_does_not_fit_counts_once_in_any_block),
        FIXTURE_TEST(a_damaged_page_is_an_error),
        FIXTURE_TEST(joins_and_counters_hold_in_every_block),
        FIXTURE_TEST(faults_in_the_same_block_of_two_tables_add_up),
        FIXTURE_TEST(activities_are_left_out_only_where_nothing_needs_them),
        FIXTURE_TEST(the_first_rows_of_a_large_file_come_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
int main(void)
{
    return EXIT_SUCCESS; /* test_database.c has what a build without SQLite does */
}
#endif
