/* SQLite databases: tells the kinds apart by their tables. */
#include <countertop/io/sqlite_file.h>
#include <countertop/load/formats.h>

#include <sys/stat.h>

enum { MOST_TABLES_NAMED = 4, FIRST_ROWS = 4096, LARGE_BYTES = 4 * 1024 * 1024 };

/* Each is defined in a folder of src/formats/. The first that recognises a database reads it. */
extern const DatabaseKind rocpd_database, rpd_database, nsys_database, rocprof_database;
static const DatabaseKind *const kinds[] = {&rocpd_database, &rpd_database, &nsys_database,
                                            &rocprof_database};

static bool recognises(const Input *input)
{
    static const char magic[] = "SQLite format 3";
    return input->head_start == 0 && input->head.length >= sizeof magic &&
           memcmp(input->head.bytes, magic, sizeof magic) == 0;
}

static bool refuse(const NameArray *tables, const Input *input, Error *error)
{
    if (tables_have_prefix(tables, "compute_")) {
        error_input(error, input->path, 0,
                    "it is rocprof-compute's analysis database, which holds its results and not the profile; "
                    "open the workload's folder instead");
        return input_set_aside(input, ASIDE_SIDE_FILE);
    }
    if (tables->count == 0) return error_input(error, input->path, 0, "an SQLite database without tables");
    Text names = {0};
    for (size_t i = 0; i < MIN(tables->count, MOST_TABLES_NAMED); i++)
        text_printf(&names, "%s%s", i > 0 ? ", " : "", tables->items[i]);
    if (tables->count > MOST_TABLES_NAMED)
        text_printf(&names, " and %zu more", tables->count - MOST_TABLES_NAMED);
    error_input(error, input->path, 0, "an SQLite database, but not a known profiler's: its tables are %s",
                text_string(&names));
    text_done(&names);
    return false;
}

/* To apply a journal is to write, so the file is read as it stands. */
static void note_journals(const Input *input)
{
    static const char *const suffixes[] = {"-wal", "-journal"};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        const char *path = strings_printf(input->engine->strings, "%s%s", input->path, suffixes[i]);
        struct stat status;
        if (stat(path, &status) == 0 && status.st_size > 0)
            notices_add(
                input->notices, input->path, 0,
                "its writer has not finished, and the changes in %s are not read, so rows may be missing",
                path);
    }
}

static bool read_by_kind(Database *database, const NameArray *tables, const Input *input, Task *task)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i]->recognises(database, tables)) return kinds[i]->read(database, tables, input, task);
    return refuse(tables, input, &task->error);
}

static bool read_rows(const Input *input, Task *task, size_t row_limit)
{
    Database *database = database_open(input, task, row_limit);
    if (!database) return false;
    note_journals(input);
    /* Inflating it had a measure of progress. The scans that follow are of no number that is known. */
    const bool nested = task->nested;
    if (task->control && !nested) task->control->percent = 0;
    task->nested = true;
    NameArray tables = {0};
    const bool done =
        database_list(database,
                      "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'",
                      &tables) &&
        read_by_kind(database, &tables, input, task);
    task->nested = nested;
    free(tables.items);
    database_close(database);
    return done;
}

static void publish_first_rows(const Input *first, Profile *profile)
{
    const Input *input = *(const Input **)first->listener;
    profile->partial = true;
    input->publish(input, profile);
}

/* What is odd or wrong in the first rows will come again, unless it only seems so for want of the others. */
static void show_first_rows(const Input *input, const Task *task)
{
    Input first = *input;
    first.notices = first.time_notices = notices_new(input->engine->strings);
    notices_mute(first.notices);
    first.aside = NULL;
    first.publish = publish_first_rows;
    first.listener = &input;
    read_rows(&first, &(Task){task->workers, task->control, .nested = task->nested}, FIRST_ROWS);
    notices_release(first.notices);
}

static bool read_database(const Input *input, Task *task)
{
    char byte = 0;
    size_t is_large = 0;
    if (input->options->progressive && !bytes_read(input->bytes, task, LARGE_BYTES, &byte, 1, &is_large))
        return false;
    if (is_large) show_first_rows(input, task);
    return read_rows(input, task, EVERY_ROW);
}

/* rocprofv3 writes 12_results.db beside 12_kernel_stats.csv. In rocprof v1, "results" is itself the prefix.
 */
static const NameRule file_names[] = {{"results", NAME_PREFIXED_ENDING, FILE_COMPANION}, {0}};

const Format database_format = {"SQLite database", recognises, read_database, .holds_execution = true,
                                .file_names = file_names};
