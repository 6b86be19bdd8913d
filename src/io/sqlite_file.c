#include <countertop/io/sqlite_file.h>

#include <countertop/io/csv/cells.h>

#if COUNTERTOP_WITH_SQLITE
#include "sqlite_pages.h"

#include <errno.h>
#include <pthread.h>

enum { STEPS_BETWEEN_CHECKS = 10000, NUMBER_PADDING = 8 };

struct DatabaseFile {
    References references;
    StringPool *strings;
    const char *path;
    Notices *notices;
    ByteSource *bytes;
    uint64_t size;
    pthread_mutex_t lock; /* of `idle` */
    ARRAY(Database *) idle;
};

struct Database {
    DatabaseFile *file;
    Task *task;
    Pages pages;
    sqlite3 *handle;
    uint64_t page_count;
    size_t row_limit;
    size_t query_count;
    CellReader cells;
    Text padded;
};

/* False, with the task's error set, once the task is cancelled or the input is refused. */
static bool may_go_on(const Database *database)
{
    return task_continues(database->task) &&
           bytes_check_accepted(database->file->bytes, &database->task->error);
}

static int must_stop(void *database)
{
    return !may_go_on(database);
}

static bool fail(const Database *database)
{
    Task *task = database->task;
    const int code = sqlite3_errcode(database->handle);
    if (database->pages.has_failed) return false;
    if (code == SQLITE_NOMEM) memory_check_errno();
    if (!may_go_on(database) || !bytes_check_unchanged(database->file->bytes, &task->error)) return false;
    /* SQLite also reports a lack of memory where a damaged record claims gigabytes, without asking for them.
     */
    if (code == SQLITE_NOMEM)
        return error_input(&task->error, database->file->path, 0,
                           "the database is damaged (a record has an impossible size)");
    return error_input(&task->error, database->file->path, 0, "the database %s (%s)",
                       code == SQLITE_CORRUPT || code == SQLITE_NOTADB ? "is damaged or cut short"
                                                                       : "cannot be read",
                       sqlite3_errmsg(database->handle));
}

static int take_page_count(void *database, int count, char **cells, char **names)
{
    (void)count, (void)names;
    ((Database *)database)->page_count = strtoull(cells[0], NULL, 10);
    return 0;
}

static void disconnect(Database *database)
{
    pages_close(&database->pages, database->handle);
    cell_reader_done(&database->cells);
    text_done(&database->padded);
    free(database);
}

static Database *connect_to(DatabaseFile *file, Task *task)
{
    static const char start[] =
        "PRAGMA temp_store = MEMORY; SELECT 1 FROM sqlite_master LIMIT 0; PRAGMA page_count";
    Database *database = memory_new(1, sizeof *database);
    *database = (Database){
        file, task, {.bytes = file->bytes, .size = file->size, .task = task}, .cells = {file->strings}};
    errno = 0;
    if (pages_open(&database->pages, &database->handle) == SQLITE_OK &&
        sqlite3_exec(database->handle, start, take_page_count, database, NULL) == SQLITE_OK) {
        sqlite3_progress_handler(database->handle, STEPS_BETWEEN_CHECKS, must_stop, database);
        return database;
    }
    fail(database);
    disconnect(database);
    return NULL;
}

DatabaseFile *database_file_retain(Database *database)
{
    references_add(&database->file->references);
    return database->file;
}

void database_file_release(DatabaseFile *file)
{
    if (!references_drop(&file->references)) return;
    for (size_t i = 0; i < file->idle.count; i++) disconnect(file->idle.items[i]);
    free(file->idle.items);
    pthread_mutex_destroy(&file->lock);
    bytes_release(file->bytes);
    notices_release(file->notices);
    free(file);
}

Database *database_open(const Input *input, Task *task, size_t row_limit)
{
    uint64_t size = 0;
    if (!pages_measure(input->bytes, task, &size)) return NULL;
    DatabaseFile *file = memory_new(1, sizeof *file);
    *file = (DatabaseFile){1,
                           input->engine->strings,
                           input->path,
                           notices_retain(input->notices),
                           bytes_retain(input->bytes),
                           size,
                           PTHREAD_MUTEX_INITIALIZER};
    Database *database = connect_to(file, task);
    if (database)
        database->row_limit = row_limit;
    else
        database_file_release(file);
    return database;
}

Task *database_task(const Database *database)
{
    return database->task;
}

size_t database_row_limit(const Database *database)
{
    return database->row_limit;
}

uint32_t database_page_count(const Database *database)
{
    return (uint32_t)database->page_count;
}

void database_close(Database *database)
{
    DatabaseFile *file = database->file;
    disconnect(database);
    database_file_release(file);
}

Database *database_borrow(DatabaseFile *file, Task *task)
{
    if (!bytes_pin(file->bytes, &task->error)) return NULL;
    pthread_mutex_lock(&file->lock);
    Database *database = file->idle.count > 0 ? file->idle.items[--file->idle.count] : NULL;
    pthread_mutex_unlock(&file->lock);
    if (!database) database = connect_to(file, task);
    if (!database) {
        bytes_unpin(file->bytes);
        return NULL;
    }
    database->task = database->pages.task = task;
    database->pages.has_failed = false;
    return database;
}

/* A job may have a thousand files, so an idle connection keeps no pages. */
void database_give_back(Database *database)
{
    DatabaseFile *file = database->file;
    sqlite3_db_release_memory(database->handle);
    pthread_mutex_lock(&file->lock);
    ARRAY_PUSH(&file->idle, database);
    pthread_mutex_unlock(&file->lock);
    bytes_unpin(file->bytes);
}

bool database_refuse_table(Database *database, const char *table)
{
    return error_input(&database->task->error, database->file->path, 0,
                       "a database of an unknown version: its table %s lacks names or times", table);
}

bool database_refuse_ids(Database *database, const char *table)
{
    return error_input(&database->task->error, database->file->path, 0,
                       "the database is damaged (the ids that %s uses are not unique)", table);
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
        ARRAY_PUSH(names, strings_intern_repaired(database->file->strings, span_of(name)));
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
static bool read_cell(Database *database, sqlite3_stmt *statement, int column, FieldType type, TextPart part,
                      Value *value)
{
    const int stored = sqlite3_column_type(statement, column);
    *value = value_missing();
    if (stored == SQLITE_NULL) return true;
    if (field_is_text(type)) {
        const Span whole = cell_text(statement, column);
        return cell_read(&database->cells, type, part ? part(whole) : whole, value);
    }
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
    const DatabaseFile *file = database->file;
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
            if (!read_cell(database, statement, i, query->types[i], query->parts ? query->parts[i] : NULL,
                           &row[i]))
                misfits_add(&misfits[i], &database->cells, cell_text(statement, i), 0);
        query->take(query->context, row);
    }
    const bool done = status == SQLITE_DONE || fail(database);
    for (int i = 0; i < width; i++) {
        if (misfits[i].count > 0 && query->has_misfits) *query->has_misfits = true;
        if (misfits[i].count == 0 || query->has_misfits) continue;
        const char *own = sqlite3_column_name(statement, i);
        if (!own) memory_exhausted();
        const char *name = strings_intern_text(file->strings, own);
        misfits_report(&misfits[i], file->notices, file->path, &(CsvField){name, query->types[i]},
                       query->block > 0 ? query->block : database->query_count, query->mark);
    }
    database->query_count++;
    sqlite3_finalize(statement);
    free(misfits);
    free(row);
    return done && may_go_on(database) && bytes_check_unchanged(file->bytes, &database->task->error);
}
#else
Database *database_open(const Input *input, Task *task, size_t row_limit)
{
    (void)row_limit;
    error_input(&task->error, input->path, 0, "it is an SQLite database, which this build cannot read");
    return NULL;
}

/* Without a database, nothing reaches these. */
Task *database_task(const Database *database)
{
    (void)database;
    return NULL;
}

size_t database_row_limit(const Database *database)
{
    (void)database;
    return 0;
}

uint32_t database_page_count(const Database *database)
{
    (void)database;
    return 0;
}

bool database_refuse_ids(Database *database, const char *table)
{
    return database_refuse_table(database, table);
}

DatabaseFile *database_file_retain(Database *database)
{
    (void)database;
    return NULL;
}

void database_file_release(DatabaseFile *file)
{
    (void)file;
}

Database *database_borrow(DatabaseFile *file, Task *task)
{
    (void)file, (void)task;
    return NULL;
}

void database_give_back(Database *database)
{
    (void)database;
}

bool database_refuse_table(Database *database, const char *table)
{
    (void)database, (void)table;
    return false;
}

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

typedef struct LastRow {
    Value *values;
    size_t width;
} LastRow;

static void take_last(void *context, const Value *row)
{
    const LastRow *last = context;
    memcpy(last->values, row, last->width * sizeof *row);
}

bool database_get(Database *database, const char *sql, const FieldType *types, size_t width, Value *row)
{
    for (size_t i = 0; i < width; i++) row[i] = value_missing();
    return database_query(database, &(DatabaseQuery){sql, types, width, take_last, &(LastRow){row, width}});
}

bool tables_have_prefix(const NameArray *tables, const char *prefix)
{
    for (size_t i = 0; i < tables->count; i++)
        if (strncmp(tables->items[i], prefix, strlen(prefix)) == 0) return true;
    return false;
}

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
