#include <countertop/io/sqlite_file.h>

#include <countertop/io/csv/cells.h>

#if COUNTERTOP_WITH_SQLITE
#include <errno.h>
#include <sqlite3.h>

enum { STEPS_BETWEEN_LOOKS = 10000, LONGEST_PATH = 64, NUMBER_PADDING = 8 };

struct Database {
    const Input *input;
    Task *task;
    sqlite3 *handle;
    sqlite3_vfs system; /* the file system in which SQLite finds the input, and nothing else */
    char system_name[LONGEST_PATH];
    uint64_t size;
    uint64_t bytes_read;
    size_t query_count;
    bool read_failed; /* and the task has the reason */
    CellReader cells;
    Text padded;
};

typedef struct File {
    sqlite3_file base;
    Database *database;
} File;

static int file_read(sqlite3_file *file, void *buffer, int length, sqlite3_int64 offset)
{
    Database *database = ((File *)file)->database;
    Task *task = database->task;
    size_t got = 0;
    if (!bytes_read(database->input->bytes, task, (uint64_t)offset, buffer, (size_t)length, &got)) {
        database->read_failed = true;
        return SQLITE_IOERR_READ;
    }
    database->bytes_read += got;
    if (task->control)
        task->control->percent = (unsigned)MIN(database->bytes_read * 100 / database->size, 99);
    memset((char *)buffer + got, 0, (size_t)length - got);
    return got == (size_t)length ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

static int file_size(sqlite3_file *file, sqlite3_int64 *size)
{
    *size = (sqlite3_int64)((File *)file)->database->size;
    return SQLITE_OK;
}

static int file_close(sqlite3_file *file)
{
    (void)file;
    return SQLITE_OK;
}

static int file_lock(sqlite3_file *file, int level)
{
    (void)file, (void)level;
    return SQLITE_OK;
}

static int file_control(sqlite3_file *file, int operation, void *argument)
{
    (void)file, (void)operation, (void)argument;
    return SQLITE_NOTFOUND;
}

/* For an immutable file SQLite seeks no journal, and calls none of the methods that write. */
static int file_characteristics(sqlite3_file *file)
{
    (void)file;
    return SQLITE_IOCAP_IMMUTABLE;
}

static int system_open(sqlite3_vfs *system, const char *name, sqlite3_file *file, int flags, int *granted)
{
    static const sqlite3_io_methods methods = {.iVersion = 1,
                                               .xClose = file_close,
                                               .xRead = file_read,
                                               .xFileSize = file_size,
                                               .xLock = file_lock,
                                               .xUnlock = file_lock,
                                               .xFileControl = file_control,
                                               .xDeviceCharacteristics = file_characteristics};
    (void)name;
    *(File *)file = (File){{(flags & SQLITE_OPEN_MAIN_DB) ? &methods : NULL}, system->pAppData};
    if (granted) *granted = SQLITE_OPEN_READONLY;
    return file->pMethods ? SQLITE_OK : SQLITE_CANTOPEN;
}

static int system_access(sqlite3_vfs *system, const char *name, int flags, int *exists)
{
    (void)system, (void)name, (void)flags;
    *exists = false;
    return SQLITE_OK;
}

static int system_full_path(sqlite3_vfs *system, const char *name, int room, char *path)
{
    (void)system;
    sqlite3_snprintf(room, path, "%s", name);
    return SQLITE_OK;
}

static int is_cancelled(void *task)
{
    return !task_continues(task);
}

static bool fail(const Database *database)
{
    Task *task = database->task;
    if (database->read_failed || !task_continues(task)) return false;
    const int code = sqlite3_errcode(database->handle);
    /* SQLite also says so where a damaged record claims gigabytes, without asking the system for them. */
    if (code == SQLITE_NOMEM) {
        memory_check_errno();
        return error_input(&task->error, database->input->path, 0,
                           "the database is damaged (a record has an impossible size)");
    }
    return error_input(&task->error, database->input->path, 0, "the database %s (%s)",
                       code == SQLITE_CORRUPT || code == SQLITE_NOTADB ? "is damaged or cut short"
                                                                       : "cannot be read",
                       sqlite3_errmsg(database->handle));
}

/* Clocks and chance stay those of the real file system. */
static void register_system(Database *database, const sqlite3_vfs *real)
{
    sqlite3_snprintf(LONGEST_PATH, database->system_name, "countertop-%p", (void *)database);
    database->system = (sqlite3_vfs){.iVersion = 1,
                                     .szOsFile = sizeof(File),
                                     .mxPathname = LONGEST_PATH,
                                     .zName = database->system_name,
                                     .pAppData = database,
                                     .xOpen = system_open,
                                     .xAccess = system_access,
                                     .xFullPathname = system_full_path,
                                     .xRandomness = real->xRandomness,
                                     .xSleep = real->xSleep,
                                     .xCurrentTime = real->xCurrentTime};
    sqlite3_vfs_register(&database->system, false);
}

Database *database_open(const Input *input, Task *task)
{
    uint64_t size = 0;
    if (!bytes_measure(input->bytes, task, &size)) return NULL;
    const sqlite3_vfs *real = sqlite3_vfs_find(NULL);
    if (!real) memory_exhausted();
    Database *database = memory_new(1, sizeof *database);
    *database = (Database){input, task, .size = MAX(size, 1), .cells = {input->engine->strings}};
    register_system(database, real);
    errno = 0;
    if (sqlite3_open_v2("input", &database->handle, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX,
                        database->system_name) != SQLITE_OK ||
        sqlite3_exec(database->handle, "PRAGMA temp_store = MEMORY; SELECT 1 FROM sqlite_master LIMIT 1",
                     NULL, NULL, NULL) != SQLITE_OK) {
        fail(database);
        database_close(database);
        return NULL;
    }
    sqlite3_progress_handler(database->handle, STEPS_BETWEEN_LOOKS, is_cancelled, task);
    return database;
}

void database_close(Database *database)
{
    if (!database) return;
    sqlite3_close(database->handle);
    sqlite3_vfs_unregister(&database->system);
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
    if (!task_continues(database->task) ||
        sqlite3_prepare_v2(database->handle, query->sql, -1, &statement, NULL) != SQLITE_OK)
        return fail(database);
    const int width = (int)query->width;
    Value *row = memory_new(query->width, sizeof *row);
    Misfits *misfits = memory_zeroed(query->width, sizeof *misfits);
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
    return done && bytes_check_unchanged(input->bytes, &database->task->error);
}
#else
Database *database_open(const Input *input, Task *task)
{
    error_input(&task->error, input->path, 0, "it is an SQLite database, which this build cannot read");
    return NULL;
}

/* Without a database, nothing reaches these three. */
void database_close(Database *database)
{
    (void)database;
}

bool database_accepts(Database *database, const char *format, ...)
{
    (void)database, (void)format;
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
