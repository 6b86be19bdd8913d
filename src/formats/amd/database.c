/* SQLite databases: tells the kinds apart by their tables. */
#include "rocpd.h"
#include "rocprof_database.h"

#include <countertop/io/format.h>

#include <sys/stat.h>

enum { MOST_TABLES_NAMED = 4 };

static const struct {
    const char *table; /* how the name of one of its tables starts */
    const char *description;
    Aside aside;
} other_kinds[] = {
    {"compute_",
     "rocprof-compute's analysis database, which holds its results and not the profile; open the "
     "workload's folder instead",
     ASIDE_SIDE_FILE},
    {"rocpd_op", "a trace of rocmProfileData (rpd), whose tables differ from those of rocprofv3's rocpd; "
                 "record with rocprofv3 instead"},
    {"CUPTI_ACTIVITY_KIND_",
     "a database of Nsight Systems; run nsys stats --report cuda_gpu_trace --format csv "
     "--output . on it, and open the CSV file",
     ASIDE_OTHER_FORM},
};

static bool recognises(const Input *input)
{
    static const char magic[] = "SQLite format 3";
    return input->head_start == 0 && input->head.length >= sizeof magic &&
           memcmp(input->head.bytes, magic, sizeof magic) == 0;
}

static bool has_table(const NameArray *tables, const char *start)
{
    for (size_t i = 0; i < tables->count; i++)
        if (strncmp(tables->items[i], start, strlen(start)) == 0) return true;
    return false;
}

static bool refuse(const NameArray *tables, const Input *input, Error *error)
{
    for (size_t i = 0; i < COUNT_OF(other_kinds); i++) {
        if (!has_table(tables, other_kinds[i].table)) continue;
        error_input(error, input->path, 0, "it is %s", other_kinds[i].description);
        return input_set_aside(input, other_kinds[i].aside);
    }
    if (tables->count == 0) return error_input(error, input->path, 0, "an SQLite database without tables");
    Text names = {0};
    for (size_t i = 0; i < MIN(tables->count, MOST_TABLES_NAMED); i++)
        text_printf(&names, "%s%s", i > 0 ? ", " : "", tables->items[i]);
    if (tables->count > MOST_TABLES_NAMED)
        text_printf(&names, " and %zu more", tables->count - MOST_TABLES_NAMED);
    error_input(error, input->path, 0, "an SQLite database, but not rocprof's: its tables are %s",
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
    if (has_table(tables, ROCPD_DISPATCH_TABLE)) return rocpd_read(database, tables, input, task);
    if (rocprof_database_recognises(database)) return rocprof_database_read(database, input, task);
    return refuse(tables, input, &task->error);
}

static bool read_database(const Input *input, Task *task)
{
    Database *database = database_open(input, task);
    if (!database) return false;
    note_journals(input);
    NameArray tables = {0};
    const bool done =
        database_list(database,
                      "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'",
                      &tables) &&
        read_by_kind(database, &tables, input, task);
    free(tables.items);
    database_close(database);
    return done;
}

/* rocprofv3 writes 12_results.db beside 12_kernel_stats.csv. In rocprof v1, "results" is itself the prefix.
 */
static const NameRule file_names[] = {{"results", NAME_PREFIXED_ENDING, FILE_COMPANION}, {0}};

const Format database_format = {
    "SQLite database",           recognises, read_database, .holds_execution = true, .file_names = file_names,
    .hardware = HARDWARE_AMD_GPU};
