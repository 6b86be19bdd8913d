/* The database of rocprof v1. Its table KERN has the CSV's columns. --hip-trace puts the kernels in OPS
 * instead, and the other tables have copies, API calls and ranges. */
#include "rocprof_columns.h"
#include "rocprof_tables.h"

#include <countertop/io/sqlite_rows.h>
#include <countertop/model/reading.h>
#include <countertop/model/subtables.h>

/* The names keep the quotes of the CSV. */
#define UNQUOTED(name) "trim(X." name ", '\"')"
#define KERNEL_NAME "KernelName"

static const SqlColumn operation_columns[] = {
    {UNQUOTED("Name"), .name = KERNEL_NAME},
    {"X.`dev-id`", .name = "gpu-id"},
    {"X.`queue-id`", .name = "queue-id"},
    {"X.BeginNs", .name = "BeginNs"},
    {"X.EndNs", .name = "EndNs"},
    {"X.pid", .name = "pid"},
    {"X.tid", .name = "tid"},
    {"X.`Index`", .name = "Correlation_Id"},
};

/* The tables of dispatches, of which the first that has rows is used. Without a list, a table gives all its
 * columns. Older versions call KERN A. A barrier only waits for other work. */
static const SqlRows kernels[] = {
    {"KERN"},
    {"A"},
    {"OPS", operation_columns, COUNT_OF(operation_columns),
     .condition = UNQUOTED("Name") " IS NOT '" BARRIER_NAME "'"},
};

/* HIP's calls and their work share an Index. In HSA and rocTX it only numbers the rows, and so it does for
 * the copies of HSA, which have no dev-id. */
#define CALL_INDEX "X.`Index`", FIELD_WHOLE
#define WORK_INDEX CALL_INDEX, .when = "NOT (X.`dev-id` NOT NULL)", .then = "NULL"

static const struct {
    const char *table;
    ActivityKind kind;
    const char *condition;
    SqlColumn correlation;
    const char *inner_call;
} activities[] = {
    {"COPY", ACTIVITY_COPY, "X.Name NOT GLOB 'Fill*'", {WORK_INDEX}},
    {"COPY", ACTIVITY_FILL, "X.Name GLOB 'Fill*'", {WORK_INDEX}},
    {"HIP", ACTIVITY_API, .correlation = {CALL_INDEX}},
    /* rocprof makes up an hsa_dispatch for each kernel, to draw an arrow from. */
    {"HSA", ACTIVITY_API, "X.Name IS NOT 'hsa_dispatch'", .inner_call = "1"},
    {"rocTX", ACTIVITY_RANGE},
};

typedef ARRAY(SqlColumn) SqlColumnArray;

static void take_type(void *type, const Value *row)
{
    if (row[0].tag == VALUE_TEXT) *(FieldType *)type = FIELD_TEXT;
}

/* Every column is declared a number, so the first value decides. The keys include what the check of the
 * clocks reads. */
static bool describe_column(Database *database, const char *table, StringPool *strings, SqlColumn *column)
{
    const ColumnId id = rocprof_column_id(span_of(column->name));
    column->type = id == COLUMN_KERNEL ? FIELD_KERNEL : id == COLUMN_NONE ? FIELD_NUMBER : FIELD_WHOLE;
    if (id == COLUMN_GPU || id == COLUMN_QUEUE) column->keeping = LANE_KEY;
    if (id == COLUMN_KERNEL || id == COLUMN_START || id == COLUMN_END || id == COLUMN_ENQUEUED ||
        id == COLUMN_COMPLETED)
        column->keeping = KEY;
    if (id != COLUMN_NONE) return true;
    const char *sql =
        strings_printf(strings,
                       "SELECT CASE typeof(cell) WHEN 'text' THEN cell END"
                       " FROM (SELECT %s AS cell FROM %s X) WHERE cell NOT IN ('', 'None') LIMIT 1",
                       column->sql, table);
    return database_query(database,
                          &(DatabaseQuery){sql, (FieldType[]){FIELD_TEXT}, 1, take_type, &column->type});
}

static bool list_columns(Database *database, const SqlRows *rows, StringPool *strings,
                         SqlColumnArray *columns)
{
    for (size_t i = 0; i < rows->column_count; i++) ARRAY_PUSH(columns, rows->columns[i]);
    NameArray names = {0};
    bool done =
        rows->columns ||
        database_list_columns(database, strings_printf(strings, "SELECT * FROM %s", rows->table), &names);
    for (size_t i = 0; i < names.count; i++) {
        Text sql = {0};
        text_add(&sql, "X.");
        sql_add_name(&sql, names.items[i]);
        const bool is_name = span_is(span_of(names.items[i]), KERNEL_NAME);
        ARRAY_PUSH(columns,
                   (SqlColumn){is_name ? UNQUOTED(KERNEL_NAME) : strings_intern(strings, text_span(&sql)),
                               .name = names.items[i]});
        text_done(&sql);
    }
    free(names.items);
    for (size_t i = 0; done && i < columns->count; i++)
        done = describe_column(database, rows->table, strings, &columns->items[i]);
    return done;
}

static bool has_kernels(Database *database, const SqlRows *rows)
{
    bool has_all = rows->columns || database_accepts_column(database, rows, "X." KERNEL_NAME);
    for (size_t i = 0; has_all && i < rows->column_count; i++)
        has_all = database_accepts_column(database, rows, rows->columns[i].sql);
    return has_all;
}

static bool list_named(Task *task, void *named, size_t first_row, Block *const *blocks)
{
    (void)task;
    for (size_t row = 0; row < blocks[0]->rows; row++)
        if (blocks[0]->tags[row] == VALUE_TEXT) ARRAY_PUSH((IndexArray *)named, (uint32_t)(first_row + row));
    return true;
}

/* Sets NULL if no row has a name. */
static bool drop_unnamed(Table **table, Task *task, Profile *profile)
{
    Table *whole = *table;
    IndexArray named = {0};
    const Column *names = table_find(whole, KERNEL_NAME);
    const bool done = !names || columns_scan(task, &(Scan){names, 1, NULL, true, &named, list_named});
    if (done && named.count < whole->row_count) {
        profile->rows_left_out += whole->row_count - named.count;
        *table = named.count > 0 ? table_of_rows(whole, &named) : NULL;
        table_release(whole);
    }
    free(named.items);
    return done;
}

/* Leaves the table NULL if the database has no such rows. */
static bool read_kernels(Database *database, const Input *input, SqlRows rows, Profile *profile,
                         Table **table)
{
    if (!has_kernels(database, &rows)) return true;
    Task *task = database_task(database);
    SqlColumnArray columns = {0};
    bool done = list_columns(database, &rows, input->engine->strings, &columns);
    rows.columns = columns.items;
    rows.column_count = columns.count;
    done = done && database_table(database, input, &rows, table) &&
           (!*table || drop_unnamed(table, task, profile)) &&
           (!*table || table_drop_empty_columns(table, task));
    free(columns.items);
    return done;
}

static bool has_activities(Database *database, size_t index)
{
    return database_accepts(database, "SELECT Name, BeginNs, EndNs FROM %s", activities[index].table);
}

static bool add_activities(Database *database, const Input *input, size_t index, Profile *profile)
{
    const SqlColumn columns[STANDARD_COLUMN_COUNT] = {
        [COLUMN_KERNEL] = {UNQUOTED("Name"), FIELD_TEXT},
        [COLUMN_GPU] = {"X.`dev-id`", FIELD_WHOLE},
        [COLUMN_QUEUE] = {"X.`queue-id`", FIELD_WHOLE},
        [COLUMN_START] = {"X.BeginNs", FIELD_WHOLE},
        [COLUMN_END] = {"X.EndNs", FIELD_WHOLE},
        [COLUMN_PROCESS] = {"X.pid", FIELD_WHOLE},
        [COLUMN_THREAD] = {"X.tid", FIELD_WHOLE},
        [COLUMN_CORRELATION] = activities[index].correlation,
        [COLUMN_INNER_CALL] = {activities[index].inner_call, FIELD_WHOLE},
    };
    const SqlRows rows = {activities[index].table, columns, COUNT_OF(columns),
                          .condition = activities[index].condition};
    return database_add_activities(database, input, &rows, activities[index].kind, NULL,
                                   &profile->tables[SUBJECT_ACTIVITIES]);
}

static bool read_parts(Database *database, const Input *input, Task *task, Profile *profile)
{
    Table *rows = NULL;
    bool done = true;
    for (size_t i = 0; done && !rows && i < COUNT_OF(kernels); i++)
        done = read_kernels(database, input, kernels[i], profile, &rows);
    if (done && rows)
        done = (profile->tables[SUBJECT_DISPATCHES] = dispatches_from_table(input, rows, task)) != NULL;
    const bool adds_activities = !rows || input_needs_activities(input);
    table_release(rows);
    for (size_t i = 0; done && adds_activities && i < COUNT_OF(activities); i++)
        done = !has_activities(database, i) || add_activities(database, input, i, profile);
    return done;
}

static bool recognises(Database *database, const NameArray *tables)
{
    (void)tables;
    bool has_any = false;
    for (size_t i = 0; i < COUNT_OF(kernels); i++) has_any = has_any || has_kernels(database, &kernels[i]);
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
