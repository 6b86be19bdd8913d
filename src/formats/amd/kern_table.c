#include "kern_table.h"

#include "held_dispatches.h"
#include "rocprof_columns.h"

#include <countertop/model/table_builder.h>

typedef struct Reader {
    Database *database;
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
static bool find_type(Database *database, const char *name, FieldType *type)
{
    const ColumnId id = rocprof_column_id(span_of(name));
    *type = id == COLUMN_KERNEL ? FIELD_KERNEL : FIELD_WHOLE;
    if (id != COLUMN_NONE) return true;
    *type = FIELD_NUMBER;
    Text sql = {0};
    text_add(&sql, "SELECT CASE typeof(cell) WHEN 'text' THEN cell END FROM (SELECT ");
    sql_add_name(&sql, name);
    text_add(&sql, " AS cell FROM KERN) WHERE cell NOT IN ('', 'None') LIMIT 1");
    const bool done = database_query(
        database, &(DatabaseQuery){text_string(&sql), (FieldType[]){FIELD_TEXT}, 1, take_type, type});
    text_done(&sql);
    return done;
}

static bool add_column(Reader *reader, const char *name, Text *sql)
{
    FieldType type = FIELD_NUMBER;
    if (!find_type(reader->database, name, &type)) return false;
    const size_t column =
        builder_add_column(&reader->rows, name, field_is_text(type) ? COLUMN_TEXT : COLUMN_NUMBER);
    ARRAY_PUSH(&reader->types, type);
    text_add(sql, column == 0 ? "SELECT " : ", ");
    if (type == FIELD_KERNEL) {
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
    bool done = database_list(reader->database, "SELECT name FROM pragma_table_info('KERN')", &names);
    for (size_t i = 0; done && i < names.count; i++) done = add_column(reader, names.items[i], &sql);
    text_add(&sql, " FROM KERN");
    done = done && database_query(reader->database, &(DatabaseQuery){text_string(&sql), reader->types.items,
                                                                     reader->types.count, take_row, reader});
    text_done(&sql);
    free(names.items);
    return done;
}

static bool publish(Reader *reader, const Input *input, Task *task)
{
    if (reader->rows.row_count == 0)
        return error_input(&task->error, input->path, 0, "rocprof's table KERN has no dispatches");
    if (reader->rows_left_out > 0)
        notices_add(input->notices, input->path, 0, "rows left out for want of a kernel name: %zu",
                    reader->rows_left_out);
    Table *rows = builder_finish(&reader->rows);
    Table *dispatches = dispatches_from_table(input, rows, task);
    table_release(rows);
    if (!dispatches) return false;
    Profile *profile = profile_new(input->name, input->path, input->notices);
    profile->tables[SUBJECT_DISPATCHES] = dispatches;
    profile->rows_left_out = reader->rows_left_out;
    input->publish(input, profile);
    return true;
}

bool kern_table_read(Database *database, const Input *input, Task *task)
{
    Reader reader = {database};
    const bool done = read_rows(&reader) && publish(&reader, input, task);
    builder_done(&reader.rows);
    free(reader.types.items);
    return done;
}
