#include "rpd_work.h"

#include "rpd_launches.h"

#include <countertop/model/reading.h>
#include <countertop/model/sources.h>
#include <countertop/model/subtables.h>

/* The tracer has two back ends, which fill the same columns differently. Each logs its own callback. */
#define USES_SDK \
    "SELECT EXISTS (SELECT 1 FROM rocpd_string WHERE string = 'RocprofDataSource::buffer_callback')"

enum { TYPE, NAME, GPU, QUEUE, START, END, WORK_ID };

static const SqlColumn work_columns[] = {
    [TYPE] = {STRING_OF("X.opType_id"), FIELD_TEXT, "type", .keeping = KEY},
    [NAME] = {STRING_OF("X.description_id"), FIELD_KERNEL, "description", .keeping = KEY},
    [GPU] = {"X.gpuId", FIELD_WHOLE, "gpuId", .keeping = LANE_KEY},
    [QUEUE] = {"X.queueId", FIELD_WHOLE, "queueId", .keeping = LANE_KEY},
    [START] = {"X.start", FIELD_WHOLE, "start", .keeping = KEY},
    [END] = {"X.end", FIELD_WHOLE, "end", .keeping = KEY},
    [WORK_ID] = {"X.id", FIELD_WHOLE, "id", .keeping = KEY},
};

enum { PROCESS, THREAD, CALL_ID, CALL };

static const SqlColumn call_columns[] = {
    [PROCESS] = {"X.pid", FIELD_WHOLE, "pid", .keeping = KEPT},
    [THREAD] = {"X.tid", FIELD_WHOLE, "tid"},
    [CALL_ID] = {"X.id", FIELD_WHOLE, "id"},
    [CALL] = {STRING_OF("X.apiName_id"), FIELD_TEXT, "function"},
};

enum { WORKGROUP, GRID, LDS, SCRATCH };

static const SqlColumn size_columns[] = {
    [WORKGROUP] = {"X.workgroupX * X.workgroupY * X.workgroupZ", FIELD_WHOLE, "workgroup"},
    [GRID] = {"X.gridX * X.gridY * X.gridZ", FIELD_NUMBER, "grid"},
    [LDS] = {"X.groupSegmentSize", FIELD_WHOLE, "groupSegmentSize"},
    [SCRATCH] = {"X.privateSegmentSize", FIELD_WHOLE, "privateSegmentSize"},
};

static const SqlColumn copy_columns[] = {{"X.size", FIELD_WHOLE, "size", .zero_is_missing = true}};

static const SqlRows work_rows = {"rocpd_op", work_columns, COUNT_OF(work_columns)};
static const SqlRows call_rows = {"rocpd_api", call_columns, COUNT_OF(call_columns)};
static const SqlRows size_rows = {"rocpd_kernelapi", size_columns, COUNT_OF(size_columns)};
static const SqlRows copy_rows = {"rocpd_copyapi", copy_columns, COUNT_OF(copy_columns)};

bool rpd_has_work(Database *database)
{
    static const SqlRows *const tables[] = {&work_rows, &call_rows, &size_rows, &copy_rows};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (size_t k = 0; k < tables[i]->column_count; k++)
            if (!database_accepts_column(database, tables[i], tables[i]->columns[k].sql)) return false;
    return database_accepts(database, "SELECT op_id, api_id, K.api_ptr_id, C.api_ptr_id"
                                      " FROM rocpd_api_ops, rocpd_kernelapi K, rocpd_copyapi C");
}

typedef enum WorkKind { WORK_KERNEL, WORK_COPY, WORK_FILL, WORK_WAIT } WorkKind;

/* A Task is a kernel of a graph. A barrier, which HIP also calls a Marker, only waits for other work. */
static WorkKind kind_of(const char *name)
{
    const Span type = span_of(name ? name : "");
    if (span_starts_with(type, "Fill") || span_is(type, "Memset")) return WORK_FILL;
    if (span_starts_with(type, "Copy") || span_starts_with(type, "MEMORY_COPY") || span_is(type, "Memcpy"))
        return WORK_COPY;
    return span_is_among(type, "Barrier Marker") ? WORK_WAIT : WORK_KERNEL;
}

static const char *text_at(const Block *block, size_t row)
{
    return block->tags[row] == VALUE_TEXT ? block->cells[row].text : NULL;
}

static bool sort_work(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    IndexArray *rows = context;
    WorkKind kind = WORK_KERNEL;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        if (row == 0 || text_at(blocks[0], row) != text_at(blocks[0], row - 1))
            kind = kind_of(text_at(blocks[0], row));
        if (kind != WORK_WAIT) ARRAY_PUSH(&rows[kind], (uint32_t)(first_row + row));
    }
    return true;
}

/* The first input, which has no wide integers, or else the second, or else the value in the context. */
static bool coalesce(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)first_row;
    const size_t rows = output->rows;
    memcpy(output->tags, inputs[0]->tags, rows);
    memcpy(output->cells, inputs[0]->cells, rows * sizeof(Cell));
    for (size_t row = 0; row < rows; row++) {
        if (output->tags[row] != VALUE_MISSING) continue;
        block_set(output, row,
                  inputs[1]->tags[row] != VALUE_MISSING ? block_get(inputs[1], row)
                                                        : *(const Value *)context);
    }
    return true;
}

static void add_coalesced(Table *table, ColumnId id, Column first, Column second, Value last)
{
    table_add_computed(
        table, standard_column(id),
        &(Computation){(Column[]){first, second}, 2, coalesce, memory_copy(&last, 1, sizeof last), free});
}

/* The inputs are the grid, the workgroup and the call. Most calls give the grid in workgroups. */
static bool count_work_items(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)context, (void)first_row;
    const char *call = NULL;
    bool counts_items = false;
    for (size_t row = 0; row < output->rows; row++) {
        if (text_at(inputs[2], row) != call) {
            call = text_at(inputs[2], row);
            counts_items =
                call && span_is_among(span_of(call), "hipExtModuleLaunchKernel hipHccModuleLaunchKernel");
        }
        const Value grid = block_get(inputs[0], row);
        block_set(output, row, counts_items ? grid : value_multiply(grid, block_get(inputs[1], row)));
    }
    return true;
}

/* Each table has a row for each piece of work. */
typedef struct Reader {
    Database *database;
    const Input *input;
    bool uses_sdk;
    Table *work;
    Table *launches;
    Table *calls;
} Reader;

/* The standard columns that all kinds of work have. `name` is the column that names it best. */
static Table *begin_kind(const Reader *reader, size_t name, bool has_place)
{
    const Column *work = reader->work->columns.items;
    const Column *calls = reader->calls->columns.items;
    Table *table = table_new(reader->work->row_count);
    add_coalesced(table, COLUMN_KERNEL, work[name], work[TYPE],
                  value_text(strings_intern_text(reader->input->engine->strings, UNNAMED)));
    add_coalesced(table, COLUMN_PROCESS, calls[PROCESS], reader->launches->columns.items[NUMBERED_PID],
                  value_missing());
    table_add_standard(table, COLUMN_START, &work[START]);
    table_add_standard(table, COLUMN_END, &work[END]);
    table_add_standard(table, COLUMN_CORRELATION, &calls[CALL_ID]);
    if (has_place) {
        table_add_standard(table, COLUMN_GPU, &work[GPU]);
        table_add_standard(table, COLUMN_QUEUE, &work[QUEUE]);
    }
    return table;
}

/* Replaces the table with some of its rows, and lists the standard columns in which those have values. */
static bool narrow(const Reader *reader, Table **table, IndexArray *rows, const Column **standard)
{
    Table *all = *table;
    if (rows->count < all->row_count) {
        *table = table_of_rows(all, rows);
        table_release(all);
    }
    const bool done = table_drop_empty_columns(table, database_task(reader->database));
    for (ColumnId id = 0; id < STANDARD_COLUMN_COUNT; id++) standard[id] = table_standard(*table, id);
    return done;
}

static bool add_kernels(const Reader *reader, IndexArray *rows, Profile *profile)
{
    const Input *input = reader->input;
    const Column *calls = reader->calls->columns.items;
    Table *table = begin_kind(reader, NAME, true);
    Table *launched = database_look_up(reader->database, input, &size_rows, "api_ptr_id", &calls[CALL_ID]);
    const Column *sizes = launched->columns.items;
    table_add_standard(table, COLUMN_THREAD, &calls[THREAD]);
    table_add_standard(table, COLUMN_WORKGROUP, &sizes[WORKGROUP]);
    table_add_standard(table, COLUMN_LDS, &sizes[LDS]);
    table_add_standard(table, COLUMN_SCRATCH, &sizes[SCRATCH]);
    if (reader->uses_sdk)
        table_add_standard(table, COLUMN_GRID, &sizes[GRID]);
    else
        table_add_computed(
            table, standard_column(COLUMN_GRID),
            &(Computation){(Column[]){sizes[GRID], sizes[WORKGROUP], calls[CALL]}, 3, count_work_items});
    DispatchParts parts = {input->engine->strings, .origin = {input->path, input->time_notices}};
    const bool done = narrow(reader, &table, rows, parts.standard);
    if (done) profile->tables[SUBJECT_DISPATCHES] = dispatches_assemble(&parts);
    table_release(launched);
    table_release(table);
    return done;
}

/* A copy may be split into several pieces of work, whose sizes are then unknown. The newer back end writes 0
 * for every GPU and queue. */
static bool add_transfers(const Reader *reader, ActivityKind kind, IndexArray *rows, Profile *profile)
{
    const Input *input = reader->input;
    Table *table = begin_kind(reader, TYPE, !reader->uses_sdk);
    Table *calls = database_look_up(reader->database, input, &call_rows, "id",
                                    &reader->launches->columns.items[SOLE_LAUNCH_ID]);
    Table *sizes =
        database_look_up(reader->database, input, &copy_rows, "api_ptr_id", &calls->columns.items[CALL_ID]);
    table_add_standard(table, COLUMN_BYTES, sizes->columns.items);
    ActivityParts parts = {input->engine->strings, kind, .origin = {input->path, input->notices}};
    const bool done = narrow(reader, &table, rows, parts.standard);
    if (done) activities_append(&profile->tables[SUBJECT_ACTIVITIES], activities_assemble(&parts));
    table_release(sizes);
    table_release(calls);
    table_release(table);
    return done;
}

static bool add_work(Reader *reader, Profile *profile)
{
    const Column *work = reader->work->columns.items;
    IndexArray rows[WORK_WAIT] = {0};
    reader->launches = table_new(reader->work->row_count);
    bool done =
        columns_scan(database_task(reader->database), &(Scan){&work[TYPE], 1, NULL, true, rows, sort_work}) &&
        rpd_add_launches(reader->database, reader->input, &work[WORK_ID], reader->launches);
    if (done)
        reader->calls = database_look_up(reader->database, reader->input, &call_rows, "id",
                                         &reader->launches->columns.items[LAUNCH_ID]);
    done = done && (rows[WORK_KERNEL].count == 0 || add_kernels(reader, &rows[WORK_KERNEL], profile)) &&
           (rows[WORK_COPY].count == 0 || add_transfers(reader, ACTIVITY_COPY, &rows[WORK_COPY], profile)) &&
           (rows[WORK_FILL].count == 0 || add_transfers(reader, ACTIVITY_FILL, &rows[WORK_FILL], profile));
    for (size_t i = 0; i < COUNT_OF(rows); i++) free(rows[i].items);
    return done;
}

bool rpd_read_work(Database *database, const Input *input, Profile *profile)
{
    Value uses_sdk;
    if (!database_get(database, USES_SDK, (FieldType[]){FIELD_WHOLE}, 1, &uses_sdk)) return false;
    Reader reader = {database, input, value_compare(uses_sdk, value_integer(1)) == 0};
    const bool done = database_table(database, input, &work_rows, &reader.work) &&
                      (!reader.work || add_work(&reader, profile));
    table_release(reader.calls);
    table_release(reader.launches);
    table_release(reader.work);
    return done;
}
