#include "rocprof_database.h"

#include "rocprof_columns.h"
#include "rocprof_tables.h"

#include <countertop/model/table_builder.h>

/* A table of the database. In `source`, the column KernelName has each row's name. */
typedef struct Part {
    const char *source; /* what follows FROM */
    FieldType name_type;
} Part;

#define TIMED "BeginNs, EndNs, pid, tid, `Index` AS Correlation_Id"

/* The first that has rows gives the dispatches. Older versions call KERN A. A barrier only waits for other
 * work.
 */
static const Part kernels[] = {
    {"KERN", FIELD_KERNEL},
    {"A", FIELD_KERNEL},
    {"(SELECT Name AS KernelName, `dev-id` AS `gpu-id`, `queue-id`, " TIMED
     " FROM OPS WHERE trim(Name, '\"') IS NOT '" BARRIER_NAME "')",
     FIELD_KERNEL},
};

static const struct {
    Part part;
    ActivityKind kind;
} activities[] = {
    {{"(SELECT Name AS KernelName, " TIMED " FROM COPY)", FIELD_TEXT}, ACTIVITY_COPY},
    {{"(SELECT Name AS KernelName, " TIMED " FROM HIP)", FIELD_TEXT}, ACTIVITY_API},
    /* rocprof makes up an hsa_dispatch for each kernel, to draw an arrow from. */
    {{"(SELECT Name AS KernelName, " TIMED " FROM HSA WHERE Name IS NOT 'hsa_dispatch')", FIELD_TEXT},
     ACTIVITY_API},
    {{"(SELECT Name AS KernelName, BeginNs, EndNs, pid, tid FROM rocTX)", FIELD_TEXT}, ACTIVITY_RANGE},
};

typedef struct Reader {
    Database *database;
    const Part *part;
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
    *type = id == COLUMN_KERNEL ? reader->part->name_type : FIELD_WHOLE;
    if (id != COLUMN_NONE) return true;
    *type = FIELD_NUMBER;
    Text sql = {0};
    text_add(&sql, "SELECT CASE typeof(cell) WHEN 'text' THEN cell END FROM (SELECT ");
    sql_add_name(&sql, name);
    text_printf(&sql, " AS cell FROM %s) WHERE cell NOT IN ('', 'None') LIMIT 1", reader->part->source);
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
    text_printf(&sql, "SELECT * FROM %s", reader->part->source);
    bool done = database_list_columns(reader->database, text_string(&sql), &names);
    text_clear(&sql);
    for (size_t i = 0; done && i < names.count; i++) done = add_column(reader, names.items[i], &sql);
    text_printf(&sql, " FROM %s", reader->part->source);
    done = done && database_query(reader->database, &(DatabaseQuery){text_string(&sql), reader->types.items,
                                                                     reader->types.count, take_row, reader});
    text_done(&sql);
    free(names.items);
    return done;
}

static bool has_part(Database *database, const Part *part)
{
    return database_accepts(database, "SELECT KernelName FROM %s", part->source);
}

/* Sets NULL if the database has no such rows. */
static bool read_part(Database *database, const Part *part, Profile *profile, Table **rows)
{
    Reader reader = {database, part};
    const bool done = !has_part(database, part) || read_rows(&reader);
    *rows = done && reader.rows.row_count > 0 ? builder_finish(&reader.rows) : NULL;
    profile->rows_left_out += reader.rows_left_out;
    builder_done(&reader.rows);
    free(reader.types.items);
    return done;
}

static bool read_parts(Database *database, const Input *input, Task *task, Profile *profile)
{
    Table *rows = NULL;
    bool done = true;
    for (size_t i = 0; done && !rows && i < COUNT_OF(kernels); i++)
        done = read_part(database, &kernels[i], profile, &rows);
    if (rows) done = (profile->tables[SUBJECT_DISPATCHES] = dispatches_from_table(input, rows, task)) != NULL;
    table_release(rows);
    for (size_t i = 0; done && i < COUNT_OF(activities); i++) {
        done = read_part(database, &activities[i].part, profile, &rows);
        if (rows)
            profile_add_activities(
                profile, activities_from_table(input, rows, rows->columns.items, activities[i].kind));
        table_release(rows);
    }
    return done;
}

bool rocprof_database_recognises(Database *database)
{
    bool has_any = false;
    for (size_t i = 0; i < COUNT_OF(kernels); i++) has_any = has_any || has_part(database, &kernels[i]);
    for (size_t i = 0; i < COUNT_OF(activities); i++)
        has_any = has_any || has_part(database, &activities[i].part);
    return has_any;
}

bool rocprof_database_read(Database *database, const Input *input, Task *task)
{
    Profile *profile = profile_new(input->name, input->path, input->notices);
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
