#include <countertop/io/sqlite_file.h>

#include <countertop/base/drafts.h>
#include <countertop/base/host.h>
#include <countertop/io/csv/cells.h>

#if COUNTERTOP_WITH_SQLITE
#include <errno.h>
#include <inttypes.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STEPS_BETWEEN_CHECKS = 10000, BUFFER_BYTES = 256 * 1024, NUMBER_PADDING = 8 };

struct Database {
    const Input *input;
    Task *task;
    sqlite3 *handle;
    uint64_t page_count;
    size_t query_count;
    CellReader cells;
    Text padded;
};

/* False, with the task's error set, once the task is cancelled or the input is refused. */
static bool may_go_on(const Database *database)
{
    return task_continues(database->task) &&
           bytes_check_accepted(database->input->bytes, &database->task->error);
}

/* Gives true to make SQLite stop. */
static int report_progress(void *context)
{
    const Database *database = context;
    int pages_read = 0;
    sqlite3_db_status(database->handle, SQLITE_DBSTATUS_CACHE_MISS, &pages_read, &(int){0}, false);
    if (database->task->control)
        database->task->control->percent =
            (unsigned)MIN((uint64_t)pages_read * 100 / MAX(database->page_count, 1), 99);
    return !may_go_on(database);
}

static bool fail(const Database *database)
{
    Task *task = database->task;
    const int code = sqlite3_errcode(database->handle);
    if (code == SQLITE_NOMEM) memory_check_errno();
    if (!may_go_on(database) || !bytes_check_unchanged(database->input->bytes, &task->error)) return false;
    /* SQLite also reports a lack of memory where a damaged record claims gigabytes, without asking for them.
     */
    if (code == SQLITE_NOMEM)
        return error_input(&task->error, database->input->path, 0,
                           "the database is damaged (a record has an impossible size)");
    return error_input(&task->error, database->input->path, 0, "the database %s (%s)",
                       code == SQLITE_CORRUPT || code == SQLITE_NOTADB ? "is damaged or cut short"
                                                                       : "cannot be read",
                       sqlite3_errmsg(database->handle));
}

/* SQLite takes no lock on an immutable file, and neither reads nor makes a journal beside it. */
static bool open_path(Database *database, const char *path)
{
    Text uri = {0};
    text_add(&uri, path[0] == '/' ? "file:" : "file:./"); /* or a file called :memory: would not be one */
    for (; *path; path++) text_printf(&uri, "%%%02X", (unsigned char)*path);
    text_add(&uri, "?mode=ro&immutable=1");
    sqlite3_close(database->handle);
    errno = 0;
    const int status = sqlite3_open_v2(text_string(&uri), &database->handle,
                                       SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    text_done(&uri);
    return status == SQLITE_OK;
}

/* Takes over the file. */
static bool copy_input(const Input *input, Task *task, int file)
{
    FILE *copy = fdopen(file, "w");
    if (!copy) memory_exhausted();
    char *buffer = memory_new(BUFFER_BYTES, 1);
    bool done = true;
    size_t got = 1;
    for (uint64_t offset = 0; done && got > 0; offset += got)
        done = task_continues(task) &&
               bytes_read_once(input->bytes, task, offset, buffer, BUFFER_BYTES, &got) &&
               (fwrite(buffer, 1, got, copy) == got ||
                error_system(&task->error, input->path, "write its temporary copy"));
    if (fclose(copy) != 0 && done) done = error_system(&task->error, input->path, "write its temporary copy");
    free(buffer);
    return done;
}

/* SQLite needs a path, which a pipe or decompressed data lacks. The copy has one until SQLite has opened it.
 */
static bool open_copy(Database *database)
{
    Text path = {0};
    text_printf(&path, "%s/countertop-%d-%d-%" PRId64, host_temporary_folder(), getpid(),
                (int)syscall(SYS_gettid), host_clock());
    const int file = draft_create(path.bytes, S_IRUSR | S_IWUSR);
    const bool done = file < 0 ? error_system(&database->task->error, database->input->path,
                                              "make a temporary file in $TMPDIR or /tmp")
                               : copy_input(database->input, database->task, file) &&
                                     (open_path(database, path.bytes) || fail(database));
    if (file >= 0) unlink(path.bytes);
    draft_forget(path.bytes);
    text_done(&path);
    return done;
}

static int take_page_count(void *database, int count, char **cells, char **names)
{
    (void)count, (void)names;
    ((Database *)database)->page_count = strtoull(cells[0], NULL, 10);
    return 0;
}

Database *database_open(const Input *input, Task *task)
{
    static const char start[] =
        "PRAGMA temp_store = MEMORY; SELECT 1 FROM sqlite_master LIMIT 0; PRAGMA page_count";
    Database *database = memory_new(1, sizeof *database);
    *database = (Database){input, task, .cells = {input->engine->strings}};
    /* SQLite cannot open a path of over 512 bytes, so such a file is copied too. */
    const char *path = bytes_path(input->bytes);
    if (((path && open_path(database, path)) || open_copy(database)) &&
        (sqlite3_exec(database->handle, start, take_page_count, database, NULL) == SQLITE_OK ||
         fail(database))) {
        sqlite3_progress_handler(database->handle, STEPS_BETWEEN_CHECKS, report_progress, database);
        return database;
    }
    database_close(database);
    return NULL;
}

void database_close(Database *database)
{
    if (!database) return;
    sqlite3_close(database->handle);
    cell_reader_done(&database->cells);
    text_done(&database->padded);
    free(database);
}

bool database_accepts(Database *database, const char *format, ...)
{
    Text sql = {0};
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&sql, format, arguments);
    va_end(arguments);
    sqlite3_stmt *statement = NULL;
    const int status = sqlite3_prepare_v2(database->handle, text_string(&sql), -1, &statement, NULL);
    if (status == SQLITE_NOMEM) memory_exhausted();
    sqlite3_finalize(statement);
    text_done(&sql);
    return status == SQLITE_OK;
}

bool database_list_columns(Database *database, const char *sql, NameArray *names)
{
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(database->handle, sql, -1, &statement, NULL) != SQLITE_OK) return fail(database);
    for (int i = 0; i < sqlite3_column_count(statement); i++) {
        const char *name = sqlite3_column_name(statement, i);
        if (!name) memory_exhausted();
        ARRAY_PUSH(names, strings_intern_repaired(database->input->engine->strings, span_of(name)));
    }
    sqlite3_finalize(statement);
    return true;
}

static Span cell_text(sqlite3_stmt *statement, int column)
{
    const char *bytes = (const char *)sqlite3_column_text(statement, column);
    if (!bytes && sqlite3_errcode(sqlite3_db_handle(statement)) == SQLITE_NOMEM) memory_exhausted();
    return bytes ? (Span){bytes, (size_t)sqlite3_column_bytes(statement, column)} : span_of("");
}

/* Any column may hold any type of value. */
static bool read_cell(Database *database, sqlite3_stmt *statement, int column, FieldType type, Value *value)
{
    const int stored = sqlite3_column_type(statement, column);
    *value = value_missing();
    if (stored == SQLITE_NULL) return true;
    if (field_is_text(type)) return cell_read(&database->cells, type, cell_text(statement, column), value);
    if (stored == SQLITE_INTEGER) {
        *value = value_integer(sqlite3_column_int64(statement, column));
        return true;
    }
    if (stored == SQLITE_FLOAT) {
        const Value real = value_real(sqlite3_column_double(statement, column));
        if (type == FIELD_NUMBER || real.tag == VALUE_INTEGER) *value = real;
        return value->tag != VALUE_MISSING;
    }
    const Span text = cell_text(statement, column);
    text_clear(&database->padded);
    text_append(&database->padded, text);
    text_repeat(&database->padded, ' ', NUMBER_PADDING);
    return cell_read(&database->cells, type, (Span){database->padded.bytes, text.length}, value);
}

bool database_query(Database *database, const DatabaseQuery *query)
{
    const Input *input = database->input;
    sqlite3_stmt *statement = NULL;
    if (!may_go_on(database) ||
        sqlite3_prepare_v2(database->handle, query->sql, -1, &statement, NULL) != SQLITE_OK)
        return fail(database);
    const int width = (int)query->width;
    Value *row = memory_new(query->width, sizeof *row);
    BadCells *misfits = memory_zeroed(query->width, sizeof *misfits);
    int status = SQLITE_OK;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        for (int i = 0; i < width; i++)
            if (!read_cell(database, statement, i, query->types[i], &row[i]))
                misfits_add(&misfits[i], &database->cells, cell_text(statement, i), 0);
        query->take(query->context, row);
    }
    const bool done = status == SQLITE_DONE || fail(database);
    for (int i = 0; i < width; i++) {
        if (misfits[i].count == 0) continue;
        const char *own = sqlite3_column_name(statement, i);
        if (!own) memory_exhausted();
        const char *name = strings_intern_text(input->engine->strings, own);
        misfits_report(&misfits[i], input->notices, input->path, &(CsvField){name, query->types[i]},
                       database->query_count);
    }
    database->query_count++;
    sqlite3_finalize(statement);
    free(misfits);
    free(row);
    return done && may_go_on(database) && bytes_check_unchanged(input->bytes, &database->task->error);
}
#else
Database *database_open(const Input *input, Task *task)
{
    error_input(&task->error, input->path, 0, "it is an SQLite database, which this build cannot read");
    return NULL;
}

/* Without a database, nothing reaches these four. */
void database_close(Database *database)
{
    (void)database;
}

bool database_accepts(Database *database, const char *format, ...)
{
    (void)database, (void)format;
    return false;
}

bool database_list_columns(Database *database, const char *sql, NameArray *names)
{
    (void)database, (void)sql, (void)names;
    return false;
}

bool database_query(Database *database, const DatabaseQuery *query)
{
    (void)database, (void)query;
    return false;
}
#endif

static void take_name(void *names, const Value *row)
{
    if (row[0].tag == VALUE_TEXT) ARRAY_PUSH((NameArray *)names, row[0].text);
}

bool database_list(Database *database, const char *sql, NameArray *names)
{
    return database_query(database, &(DatabaseQuery){sql, (FieldType[]){FIELD_TEXT}, 1, take_name, names});
}

void sql_add_name(Text *sql, const char *name)
{
    text_add_quoted(sql, name, '`');
}
