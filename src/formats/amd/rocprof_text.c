/* What rocprof v2 prints without a plugin, and what v1 keeps in its temporary folder: a line for each record,
 * with fields such as Grid_Size(4096). Older versions put each counter on a line of its own below. */
#include "rocprof_columns.h"
#include "rocprof_tables.h"

#include <countertop/io/csv/cells.h>
#include <countertop/io/csv/csv_walk.h>
#include <countertop/model/table_builder.h>

typedef struct Field {
    Span name;
    Span value;
} Field;

typedef ARRAY(Field) FieldArray;

typedef enum RecordKind { RECORD_DISPATCH, RECORD_OPERATION, RECORD_CALL, RECORD_OTHER } RecordKind;

/* The records of one kind. */
typedef struct Rows {
    TableBuilder builder;
    HashIndex by_name;
    ARRAY(FieldType) types;
} Rows;

typedef struct Reader {
    const Input *input;
    CellReader cells;
    FieldArray fields; /* of the line at hand */
    Rows rows[RECORD_OTHER];
    bool takes_counters; /* the line before was a dispatch, or one of its counters */
    size_t rows_left_out;
} Reader;

/* The length of a value that `rest` starts with, up to its closing bracket; SIZE_MAX if there is none. */
static size_t measure_value(Span rest, char opening, char closing)
{
    if (span_starts_with(rest, "\"")) {
        const char *end = memmem(rest.bytes + 1, rest.length - 1, "\")", 2);
        return end ? (size_t)(end + 1 - rest.bytes) : SIZE_MAX;
    }
    size_t depth = 1;
    for (size_t i = 0; i < rest.length; i++) {
        depth += (size_t)(rest.bytes[i] == opening) - (rest.bytes[i] == closing);
        if (depth == 0) return i;
    }
    return SIZE_MAX;
}

/* A record's number is in square brackets, as in dispatch[3]. A channel's belongs to its counter's name. */
static bool take_field(Span *rest, Field *field)
{
    const bool is_numbered = span_starts_with(*rest, "dispatch[") || span_starts_with(*rest, "Record [");
    const char opening = is_numbered ? '[' : '(';
    size_t length = 0;
    for (; length < rest->length && rest->bytes[length] != opening; length++)
        if (!is_word(rest->bytes[length]) &&
            !memchr((const char[]){'-', '[', ']', ' '}, rest->bytes[length], 4))
            return false;
    if (length == 0 || length == rest->length) return false;
    const Span after = span_after(*rest, length + 1);
    const size_t size = measure_value(after, opening, is_numbered ? ']' : ')');
    if (size == SIZE_MAX) return false;
    const size_t quotes = after.bytes[0] == '"';
    *field = (Field){span_trim((Span){rest->bytes, length}),
                     span_trim((Span){after.bytes + quotes, size - 2 * quotes})};
    *rest = span_after(after, size + 1);
    return true;
}

/* False unless the text is all fields. */
static bool split_fields(Span text, FieldArray *fields)
{
    fields->count = 0;
    for (;;) {
        text = span_trim(text);
        if (span_starts_with(text, ",")) text = span_trim(span_after(text, 1));
        if (text.length == 0) return fields->count > 0;
        Field field;
        if (!take_field(&text, &field)) return false;
        ARRAY_PUSH(fields, field);
    }
}

/* The program writes to the same terminal, so its unfinished line may stand before a record. */
static Span find_record(Span line)
{
    static const char *const starts[] = {"Dispatch_ID(", "dispatch[", "Domain(HIP_", "Domain(HSA_",
                                         "Domain(ACTIVITY_DOMAIN_"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        const char *start = memmem(line.bytes, line.length, starts[i], strlen(starts[i]));
        if (start) return span_between(start, line.bytes + line.length);
    }
    return (Span){0};
}

/* The CSV's name for a field. */
static Span column_name(Span name)
{
    static const char *const spellings[][2] = {
        {"dispatch", "Dispatch_ID"},          {"Begin_Timestamp", "Start_Timestamp"},
        {"start_time", "Start_Timestamp"},    {"Begin", "Start_Timestamp"},
        {"end_time", "End_Timestamp"},        {"End", "End_Timestamp"},
        {"Operation_Name", OPERATION_COLUMN}, {"Accumulative_VGPR", "Accum_VGPR"},
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (span_is(name, spellings[i][0])) return span_of(spellings[i][1]);
    return name;
}

static bool has_field(const FieldArray *fields, ColumnId id)
{
    for (size_t i = 0; i < fields->count; i++)
        if (rocprof_name_means(column_name(fields->items[i].name), id)) return true;
    return false;
}

static RecordKind kind_of(const FieldArray *fields)
{
    const Field *first = &fields->items[0];
    if (!span_is(first->name, "Domain"))
        return has_field(fields, COLUMN_KERNEL) &&
                       number_parse_whole(first->value, DECIMAL_POINT).tag == VALUE_INTEGER
                   ? RECORD_DISPATCH
                   : RECORD_OTHER;
    if (!has_field(fields, COLUMN_START) || !has_field(fields, COLUMN_END)) return RECORD_OTHER;
    return span_contains(first->value, "_OPS") ? RECORD_OPERATION : RECORD_CALL;
}

static bool recognises(const Input *input)
{
    FieldArray fields = {0};
    bool is_found = false;
    Span rest = input->head;
    for (Span line; !is_found && span_next_line(&rest, &line);) {
        const Span record = find_record(line);
        is_found = record.length > 0 && split_fields(record, &fields) && kind_of(&fields) != RECORD_OTHER;
    }
    free(fields.items);
    return is_found;
}

static FieldType type_of(Span name)
{
    const ColumnId id = rocprof_column_id(name);
    if (id != COLUMN_NONE) return id == COLUMN_KERNEL ? FIELD_KERNEL : FIELD_WHOLE;
    return span_is_among(name, "sig obj Domain Function " OPERATION_COLUMN) ? FIELD_TEXT : FIELD_NUMBER;
}

/* NO_FIELD if there are too many columns. */
static size_t column_for(const Reader *reader, Rows *rows, Span name)
{
    const uint64_t hash = hash_span(name);
    HashProbe probe = hash_probe(&rows->by_name, hash);
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (span_equals(span_of(rows->builder.columns.items[i].name), name)) return i;
    if (!input_allows_column(reader->input, rows->types.count, "counters")) return NO_FIELD;
    const FieldType type = type_of(name);
    hash_index_add(&rows->by_name, hash, (uint32_t)rows->types.count);
    ARRAY_PUSH(&rows->types, type);
    return builder_add_column(&rows->builder, strings_intern(reader->cells.strings, name),
                              field_is_text(type) ? COLUMN_TEXT : COLUMN_NUMBER);
}

static void set_cell(Reader *reader, Rows *rows, Field field, uint64_t line)
{
    const size_t column = column_for(reader, rows, column_name(field.name));
    Value value = value_missing();
    if (column == NO_FIELD) return;
    const char *name = rows->builder.columns.items[column].name;
    if (!cell_read(&reader->cells, rows->types.items[column], field.value, &value))
        notices_tally(reader->input->notices, (Tally){reader->input->path, name, line, 1, line},
                      "%s is not a number, so the value is missing", name);
    builder_set(&rows->builder, column, rows->builder.row_count - 1, value);
}

/* Sets the line's fields in the last row. v1 has its four times in one field. */
static void set_cells(Reader *reader, Rows *rows, uint64_t line)
{
    static const char *const times[] = {"DispatchNs", "BeginNs", "EndNs", "CompleteNs"};
    for (size_t i = 0; i < reader->fields.count; i++) {
        Field field = reader->fields.items[i];
        Span time;
        if (!span_equals(field.name, span_of("time")))
            set_cell(reader, rows, field, line);
        else
            for (size_t k = 0; k < COUNT_OF(times) && span_next_part(&field.value, ',', &time); k++)
                set_cell(reader, rows, (Field){span_of(times[k]), time}, line);
    }
}

/* A line of the program may look like NAME (1) too, but rocprof starts its own with a comma or two spaces. */
static bool is_counter_line(Reader *reader, Span text)
{
    if (!(span_starts_with(text, ", ") || span_starts_with(text, "  ")) ||
        !split_fields(text, &reader->fields))
        return false;
    Value value;
    const Field *field = reader->fields.items;
    return !memchr(field->name.bytes, ' ', field->name.length) &&
           number_parse(field->value, DECIMAL_POINT, &value);
}

static bool take_line(void *context, Task *task, const CsvLine *line)
{
    (void)task;
    Reader *reader = context;
    const Span record = find_record(line->text);
    if (record.length == 0) {
        if (span_trim(line->text).length == 0) return true;
        reader->takes_counters = reader->takes_counters && is_counter_line(reader, line->text);
        if (reader->takes_counters) set_cells(reader, &reader->rows[RECORD_DISPATCH], line->number);
        return true;
    }
    const RecordKind kind = split_fields(record, &reader->fields) ? kind_of(&reader->fields) : RECORD_OTHER;
    reader->takes_counters = kind == RECORD_DISPATCH;
    if (kind == RECORD_OTHER) {
        reader->rows_left_out++;
        notices_tally(reader->input->notices,
                      (Tally){reader->input->path, "record", line->number, 1, line->number},
                      "row left out: the record is cut short, or has other text in it");
        return true;
    }
    reader->rows[kind].builder.row_count++;
    set_cells(reader, &reader->rows[kind], line->number);
    return true;
}

static bool publish(Reader *reader, Table *const *tables, Task *task)
{
    const Input *input = reader->input;
    Profile *profile = profile_new(input->name, input->path, input->notices);
    profile->rows_left_out = reader->rows_left_out;
    bool done = true;
    if (tables[RECORD_DISPATCH]->row_count > 0) {
        profile->tables[SUBJECT_DISPATCHES] = dispatches_from_table(input, tables[RECORD_DISPATCH], task);
        done = profile->tables[SUBJECT_DISPATCHES] != NULL;
    }
    done = done && (tables[RECORD_OPERATION]->row_count == 0 ||
                    profile_add_operations(profile, input, tables[RECORD_OPERATION], task));
    const Column *function = table_find(tables[RECORD_CALL], "Function");
    if (function)
        activities_append(&profile->tables[SUBJECT_ACTIVITIES],
                          activities_from_table(input, tables[RECORD_CALL], function, ACTIVITY_API));
    const Table *dispatches = profile->tables[SUBJECT_DISPATCHES];
    /* Passes and ranks print to one terminal. Only the records of dispatches say whose they are. */
    if (dispatches && !profile->tables[SUBJECT_ACTIVITIES] && table_standard(dispatches, COLUMN_PROCESS))
        profile->process_column = standard_name(COLUMN_PROCESS);
    done = done &&
           (dispatches || profile->tables[SUBJECT_ACTIVITIES] ||
            error_input(&task->error, input->path, 0, "rocprof's records name no kernel, copy or API call"));
    if (done)
        input->publish(input, profile);
    else
        profile_release(profile);
    return done;
}

static bool read_text(const Input *input, Task *task)
{
    Reader reader = {input, {input->engine->strings}};
    bool done = csv_walk(input, (Dialect){',', scan_path_best()}, task, take_line, &reader);
    Table *tables[RECORD_OTHER] = {0};
    for (size_t i = 0; i < COUNT_OF(tables); i++) tables[i] = builder_finish(&reader.rows[i].builder);
    done = done && publish(&reader, tables, task);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        table_release(tables[i]);
        hash_index_done(&reader.rows[i].by_name);
        free(reader.rows[i].types.items);
    }
    cell_reader_done(&reader.cells);
    free(reader.fields.items);
    return done;
}

const Format rocprof_text_format = {
    "rocprof text",      recognises, read_text, .in_logs = true, .hardware = HARDWARE_AMD_GPU,
    .is_previewed = true};
