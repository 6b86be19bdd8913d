/* The database of rocprof v1. Its table KERN has the CSV's columns. --hip-trace puts the kernels in OPS
 * instead, and the other tables have copies, API calls and ranges. */
#include "rocprof_columns.h"
#include "rocprof_tables.h"

#include <countertop/io/sqlite_rows.h>
#include <countertop/model/table_builder.h>

/* What follows FROM for the dispatches, with their names in KernelName. The first that has rows is used.
 * Older versions call KERN A. A barrier only waits for other work. */
static const char *const kernels[] = {
    "KERN",
    "A",
    "(SELECT Name AS KernelName, `dev-id` AS `gpu-id`, `queue-id`, BeginNs, EndNs, pid, tid,"
    " `Index` AS Correlation_Id FROM OPS WHERE trim(Name, '\"') IS NOT '" BARRIER_NAME "')",
};

/* HIP's calls and their work share an Index. In HSA and rocTX it only numbers the rows, and so it does for
 * the copies of HSA, which have no dev-id. */
#define WORK_INDEX "CASE WHEN X.`dev-id` NOT NULL THEN X.`Index` END"

static const struct {
    const char *table;
    ActivityKind kind;
    const char *condition;
    const char *correlation;
    const char *inner_call;
} activities[] = {
    {"COPY", ACTIVITY_COPY, "X.Name NOT GLOB 'Fill*'", WORK_INDEX},
    {"COPY", ACTIVITY_FILL, "X.Name GLOB 'Fill*'", WORK_INDEX},
    {"HIP", ACTIVITY_API, .correlation = "X.`Index`"},
    /* rocprof makes up an hsa_dispatch for each kernel, to draw an arrow from. */
    {"HSA", ACTIVITY_API, "X.Name IS NOT 'hsa_dispatch'", .inner_call = "1"},
    {"rocTX", ACTIVITY_RANGE},
};

typedef struct Reader {
    Database *database;
    const char *source;
    TableBuilder rows;
    ARRAY(FieldType) types;
    size_t kernel; /* the column of names */
    size_t rows_left_out;
} Reader;

static void take_type(void *type, const Value *row)
{
    if (row[0].tag == VALUE_TEXT) *(FieldType *)type = FIELD_TEXT;
}

/* Every column is declared a number, so the first value decides. */
static bool find_type(const Reader *reader, const char *name, FieldType *type)
{
    const ColumnId id = rocprof_column_id(span_of(name));
    *type = id == COLUMN_KERNEL ? FIELD_KERNEL : FIELD_WHOLE;
    if (id != COLUMN_NONE) return true;
    *type = FIELD_NUMBER;
    Text sql = {0};
    text_add(&sql, "SELECT CASE typeof(cell) WHEN 'text' THEN cell END FROM (SELECT ");
    sql_add_name(&sql, name);
    text_printf(&sql, " AS cell FROM %s) WHERE cell NOT IN ('', 'None') LIMIT 1", reader->source);
    const bool done = database_query(
        reader->database, &(DatabaseQuery){text_string(&sql), (FieldType[]){FIELD_TEXT}, 1, take_type, type});
    text_done(&sql);
    return done;
}

static bool add_column(Reader *reader, const char *name, Text *sql)
{
    FieldType type = FIELD_NUMBER;
    if (!find_type(reader, name, &type)) return false;
    const size_t column =
        builder_add_column(&reader->rows, name, field_is_text(type) ? COLUMN_TEXT : COLUMN_NUMBER);
    ARRAY_PUSH(&reader->types, type);
    text_add(sql, column == 0 ? "SELECT " : ", ");
    if (span_is(span_of(name), "KernelName")) {
        reader->kernel = column;
        text_add(sql, "trim(KernelName, '\"') AS "); /* the names keep the quotes of the CSV */
    }
    sql_add_name(sql, name);
    return true;
}

static void take_row(void *context, const Value *values)
{
    Reader *reader = context;
    if (values[reader->kernel].tag != VALUE_TEXT) {
        reader->rows_left_out++;
        return;
    }
    const size_t row = reader->rows.row_count++;
    for (size_t i = 0; i < reader->types.count; i++) builder_set(&reader->rows, i, row, values[i]);
}

static bool read_rows(Reader *reader)
{
    NameArray names = {0};
    Text sql = {0};
    text_printf(&sql, "SELECT * FROM %s", reader->source);
    bool done = database_list_columns(reader->database, text_string(&sql), &names);
    text_clear(&sql);
    for (size_t i = 0; done && i < names.count; i++) done = add_column(reader, names.items[i], &sql);
    text_printf(&sql, " FROM %s", reader->source);
    done = done && database_query(reader->database, &(DatabaseQuery){text_string(&sql), reader->types.items,
                                                                     reader->types.count, take_row, reader});
    text_done(&sql);
    free(names.items);
    return done;
}

static bool has_kernels(Database *database, const char *source)
{
    return database_accepts(database, "SELECT KernelName FROM %s", source);
}

/* Sets NULL if the database has no such rows. */
static bool read_kernels(Database *database, const char *source, Profile *profile, Table **rows)
{
    Reader reader = {database, source};
    const bool done = !has_kernels(database, source) || read_rows(&reader);
    *rows = done && reader.rows.row_count > 0 ? builder_finish(&reader.rows) : NULL;
    profile->rows_left_out += reader.rows_left_out;
    builder_done(&reader.rows);
    free(reader.types.items);
    return done;
}

static bool has_activities(Database *database, size_t index)
{
    return database_accepts(database, "SELECT Name, BeginNs, EndNs FROM %s", activities[index].table);
}

static bool add_activities(Database *database, const Input *input, size_t index, Profile *profile)
{
    const SqlColumn columns[STANDARD_COLUMN_COUNT] = {
        [COLUMN_KERNEL] = {"trim(X.Name, '\"')", FIELD_TEXT},
        [COLUMN_GPU] = {"X.`dev-id`", FIELD_WHOLE},
        [COLUMN_QUEUE] = {"X.`queue-id`", FIELD_WHOLE},
        [COLUMN_START] = {"X.BeginNs", FIELD_WHOLE},
        [COLUMN_END] = {"X.EndNs", FIELD_WHOLE},
        [COLUMN_PROCESS] = {"X.pid", FIELD_WHOLE},
        [COLUMN_THREAD] = {"X.tid", FIELD_WHOLE},
        [COLUMN_CORRELATION] = {activities[index].correlation, FIELD_WHOLE},
        [COLUMN_INNER_CALL] = {activities[index].inner_call, FIELD_WHOLE},
    };
    const SqlRows rows = {activities[index].table, NULL, activities[index].condition, columns,
                          COUNT_OF(columns)};
    return database_add_activities(database, input, &rows, activities[index].kind, NULL,
                                   &profile->tables[SUBJECT_ACTIVITIES]);
}

static bool read_parts(Database *database, const Input *input, Task *task, Profile *profile)
{
    Table *rows = NULL;
    bool done = true;
    for (size_t i = 0; done && !rows && i < COUNT_OF(kernels); i++)
        done = read_kernels(database, kernels[i], profile, &rows);
    if (rows) done = (profile->tables[SUBJECT_DISPATCHES] = dispatches_from_table(input, rows, task)) != NULL;
    table_release(rows);
    for (size_t i = 0; done && i < COUNT_OF(activities); i++)
        done = !has_activities(database, i) || add_activities(database, input, i, profile);
    return done;
}

static bool recognises(Database *database, const NameArray *tables)
{
    (void)tables;
    bool has_any = false;
    for (size_t i = 0; i < COUNT_OF(kernels); i++) has_any = has_any || has_kernels(database, kernels[i]);
    for (size_t i = 0; i < COUNT_OF(activities); i++) has_any = has_any || has_activities(database, i);
    return has_any;
}

static bool read_rocprof(Database *database, const NameArray *tables, const Input *input, Task *task)
{
    (void)tables;
    Profile *profile = profile_new(input->name, input->path, input->notices);
    profile->machine.hardware = HARDWARE_AMD_GPU;
    const bool done = read_parts(database, input, task, profile) &&
                      (profile->tables[SUBJECT_DISPATCHES] || profile->tables[SUBJECT_ACTIVITIES] ||
                       error_input(&task->error, input->path, 0,
                                   "rocprof's tables have no dispatches, copies, API calls or ranges"));
    if (profile->rows_left_out > 0)
        notices_add(input->notices, input->path, 0, "rows left out for want of a name: %zu",
                    profile->rows_left_out);
    if (done)
        input->publish(input, profile);
    else
        profile_release(profile);
    return done;
}

const DatabaseKind rocprof_database = {recognises, read_rocprof};
