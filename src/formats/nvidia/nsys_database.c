/* The database that nsys export --type sqlite writes. It also stores the program's environment, command line
 * and output, so only the tables named here are read, and of StringIds only the ids that events have. */
#include <countertop/io/sqlite_rows.h>
#include <countertop/model/machine_catalog.h>
#include <countertop/model/process_columns.h>
#include <countertop/model/range_names.h>

#define CUPTI "CUPTI_ACTIVITY_KIND_"
#define KERNELS CUPTI "KERNEL"
#define STRING_OF "SELECT value FROM StringIds WHERE id = "
#define NAME_BY(column) "(" STRING_OF column ")", .id = column

// clang-format off
enum {
    BLOCKS_X = STANDARD_COLUMN_COUNT, BLOCKS_Y, BLOCKS_Z, THREADS_X, THREADS_Y, THREADS_Z, REGISTERS,
    STATIC_SHARED, DYNAMIC_SHARED, CONTEXT, KERNEL_COLUMN_COUNT
};

/* A global id has the thread in its low 24 bits, and the process in the next 24. Work that no call caused,
 * such as the migration of a page, has the correlation 0. */
#define WORK_COLUMNS \
    [COLUMN_GPU] = {"X.deviceId", FIELD_WHOLE, .keeping = LANE_KEY}, \
    [COLUMN_QUEUE] = {"X.streamId", FIELD_WHOLE, .keeping = LANE_KEY}, \
    [COLUMN_CORRELATION] = {"X.correlationId", FIELD_WHOLE, .zero_is_missing = true}, \
    [COLUMN_PROCESS] = {"X.globalPid >> 24 & 0xFFFFFF", FIELD_WHOLE, .keeping = KEPT}
// clang-format on
#define HOST_PROCESS "X.globalTid >> 24 & 0xFFFFFF"
#define HOST_THREAD "X.globalTid & 0xFFFFFF"

/* The columns after the standard ones have the names of cuda_gpu_trace's. */
static const SqlColumn kernel_columns[KERNEL_COLUMN_COUNT] = {
    [COLUMN_KERNEL] = {NAME_BY("X.demangledName"), .type = FIELD_KERNEL, .if_missing = UNNAMED,
                       .keeping = KEY},
    WORK_COLUMNS,
    [COLUMN_WORKGROUP] = {"X.blockX * X.blockY * X.blockZ", FIELD_WHOLE},
    [COLUMN_GRID] = {"X.blockX * X.blockY * X.blockZ * X.gridX * X.gridY * X.gridZ", FIELD_NUMBER},
    [COLUMN_VGPRS] = {"X.registersPerThread", FIELD_WHOLE},
    [COLUMN_LDS] = {"X.staticSharedMemory + X.dynamicSharedMemory", FIELD_WHOLE},
    [COLUMN_SCRATCH] = {"X.localMemoryPerThread", FIELD_WHOLE},
    [BLOCKS_X] = {"X.gridX", FIELD_WHOLE, .name = "GrdX"},
    [BLOCKS_Y] = {"X.gridY", FIELD_WHOLE, .name = "GrdY"},
    [BLOCKS_Z] = {"X.gridZ", FIELD_WHOLE, .name = "GrdZ"},
    [THREADS_X] = {"X.blockX", FIELD_WHOLE, .name = "BlkX"},
    [THREADS_Y] = {"X.blockY", FIELD_WHOLE, .name = "BlkY"},
    [THREADS_Z] = {"X.blockZ", FIELD_WHOLE, .name = "BlkZ"},
    [REGISTERS] = {"X.registersPerThread", FIELD_WHOLE, .name = "Reg/Trd"},
    [STATIC_SHARED] = {"X.staticSharedMemory", FIELD_WHOLE, .name = "StcSMem"},
    [DYNAMIC_SHARED] = {"X.dynamicSharedMemory", FIELD_WHOLE, .name = "DymSMem"},
    [CONTEXT] = {"X.contextId", FIELD_WHOLE, .name = "Ctx"},
};

/* Kinds 3 to 7 involve an array, which is device memory. A memory's kind is 0 if it is pageable. */
static const SqlColumn copy_columns[KERNEL_COLUMN_COUNT] = {
    [COLUMN_KERNEL] =
        {"CASE WHEN X.copyKind IN (1, 3, 11) THEN 'HtoD' WHEN X.copyKind IN (2, 4, 12) THEN 'DtoH'"
         " WHEN X.copyKind IN (5, 6, 7, 8, 13) THEN 'DtoD' WHEN X.copyKind = 9 THEN 'HtoH'"
         " WHEN X.copyKind = 10 THEN 'PtoP' ELSE 'copy' END ||"
         " CASE WHEN X.copyKind BETWEEN 11 AND 13 THEN ' Unified'"
         " WHEN X.copyKind BETWEEN 1 AND 10 AND 0 IN (X.srcKind, X.dstKind) THEN ' Pageable'"
         " ELSE '' END",
         FIELD_TEXT},
    WORK_COLUMNS,
    [COLUMN_BYTES] = {"X.bytes", FIELD_WHOLE},
};

static const SqlColumn fill_columns[KERNEL_COLUMN_COUNT] = {
    [COLUMN_KERNEL] = {"'memset'", FIELD_TEXT},
    WORK_COLUMNS,
    [COLUMN_BYTES] = {"X.bytes", FIELD_WHOLE},
};

static const SqlColumn graph_columns[KERNEL_COLUMN_COUNT] = {
    [COLUMN_KERNEL] = {"'graph ' || X.graphId", FIELD_TEXT},
    WORK_COLUMNS,
};

/* CUPTI appends the version of CUDA that introduced a call, as in cudaLaunchKernel_v7000. The _v2 of
 * cuMemAlloc_v2 is part of the function's name. */
static Span without_version(Span name)
{
    enum { FEWEST_DIGITS = 4 };
    Span stem = name;
    while (stem.length > 0 && is_digit(stem.bytes[stem.length - 1])) stem.length--;
    const bool has_version = name.length - stem.length >= FEWEST_DIGITS && span_ends_with(stem, "_v");
    return has_version ? (Span){stem.bytes, stem.length - strlen("_v")} : name;
}

static const SqlColumn call_columns[KERNEL_COLUMN_COUNT] = {
    [COLUMN_KERNEL] = {NAME_BY("X.nameId"), .type = FIELD_TEXT, .part = without_version},
    [COLUMN_PROCESS] = {HOST_PROCESS, FIELD_WHOLE},
    [COLUMN_THREAD] = {HOST_THREAD, FIELD_WHOLE},
    [COLUMN_CORRELATION] = {"X.correlationId", FIELD_WHOLE, .zero_is_missing = true},
};

#define PUSH_POP "59"
#define START_END "60" /* it may end on another thread, and need not nest, so it gets no thread */
#define RANGE_NAME "coalesce(nullif(X.text, ''), (" STRING_OF "X.textId))"

static const SqlColumn range_columns[KERNEL_COLUMN_COUNT] = {
    [COLUMN_KERNEL] = {RANGE_NAME, FIELD_TEXT, .part = range_name_alone},
    [COLUMN_PROCESS] = {HOST_PROCESS, FIELD_WHOLE},
    [COLUMN_THREAD] = {"CASE X.eventType WHEN " PUSH_POP " THEN " HOST_THREAD " END", FIELD_WHOLE},
    [COLUMN_SHAPES] = {"replace(" RANGE_NAME ", ' ', '')", FIELD_TEXT, .part = range_name_shapes},
};

static const struct {
    const char *table;
    const SqlColumn *columns;
    ActivityKind kind;
    const char *condition;
} activities[] = {
    {CUPTI "MEMCPY", copy_columns, ACTIVITY_COPY},
    {CUPTI "MEMSET", fill_columns, ACTIVITY_FILL},
    {CUPTI "GRAPH_TRACE", graph_columns, ACTIVITY_GRAPH},
    {CUPTI "RUNTIME", call_columns, ACTIVITY_API},
    {"NVTX_EVENTS", range_columns, ACTIVITY_RANGE,
     "X.eventType IN (" PUSH_POP ", " START_END ") AND X.end NOT NULL"},
};

typedef struct Reader {
    Database *database;
    const Input *input;
    int64_t zero; /* what is added to every time, since events may precede the session */
    SqlColumn columns[KERNEL_COLUMN_COUNT];
} Reader;

/* Missing if the database lacks what the query names, since tables and columns vary with the version. */
static bool get_if_known(const Reader *reader, const char *sql, FieldType type, Value *value)
{
    *value = value_missing();
    return !database_accepts(reader->database, "%s", sql) ||
           database_get(reader->database, sql, &type, 1, value);
}

/* The session's start on the calendar, or else as much as makes the earliest event's time positive. */
static bool find_zero(Reader *reader)
{
    Value time;
    if (!get_if_known(reader, "SELECT utcEpochNs FROM TARGET_INFO_SESSION_START_TIME", FIELD_WHOLE, &time))
        return false;
    if (time.tag == VALUE_INTEGER && time.integer > 0) {
        reader->zero = (int64_t)time.integer;
        return true;
    }
    for (size_t i = 0; i <= COUNT_OF(activities); i++) {
        const char *sql = strings_printf(reader->input->engine->strings, "SELECT min(start) FROM %s",
                                         i < COUNT_OF(activities) ? activities[i].table : KERNELS);
        if (!get_if_known(reader, sql, FIELD_WHOLE, &time)) return false;
        if (time.tag == VALUE_INTEGER)
            reader->zero = (int64_t)MIN(MAX(reader->zero, 1 - time.integer), INT64_MAX);
    }
    return true;
}

/* Valid until the next call. */
static const SqlColumn *with_times(Reader *reader, const SqlColumn *columns)
{
    memcpy(reader->columns, columns, sizeof reader->columns);
    reader->columns[COLUMN_START] =
        (SqlColumn){"X.start", FIELD_WHOLE, .offset = reader->zero, .keeping = KEY};
    reader->columns[COLUMN_END] = (SqlColumn){"X.end", FIELD_WHOLE, .offset = reader->zero, .keeping = KEY};
    return reader->columns;
}

static bool read_kernels(Reader *reader, Table **dispatches)
{
    const Input *input = reader->input;
    const SqlRows rows = {KERNELS, with_times(reader, kernel_columns), KERNEL_COLUMN_COUNT};
    Table *table = NULL;
    if (!database_table(reader->database, input, &rows, &table)) return false;
    if (!table) return true;
    DispatchParts parts = {input->engine->strings, .origin = {input->path, input->time_notices}};
    for (size_t i = 0; i < table->columns.count; i++) {
        Column *column = &table->columns.items[i];
        if (column->field == STATIC_SHARED || column->field == DYNAMIC_SHARED) column->unit = UNIT_BYTES;
        if (column->field < STANDARD_COLUMN_COUNT)
            parts.standard[column->field] = column;
        else
            ARRAY_PUSH(&parts.others, *column);
    }
    if (parts.standard[COLUMN_KERNEL] && parts.standard[COLUMN_START] && parts.standard[COLUMN_END])
        *dispatches = dispatches_assemble(&parts);
    free(parts.others.items);
    table_release(table);
    return *dispatches || database_refuse_table(reader->database, KERNELS);
}

/* Missing unless the GPUs that were used agree on it. Older versions do not say which those were. */
static bool get_property(const Reader *reader, const char *property, FieldType type, Value *value)
{
    static const char used[] = "SELECT gpuId FROM TARGET_INFO_CUDA_DEVICE JOIN TARGET_INFO_CUDA_CONTEXT_INFO"
                               " ON cudaId = deviceId AND pid = processId";
    const char *sql = strings_printf(
        reader->input->engine->strings,
        "SELECT min(%s) FROM TARGET_INFO_GPU WHERE id IN (%s) GROUP BY NULL HAVING count(DISTINCT %s) = 1",
        property, database_accepts(reader->database, "%s", used) ? used : "id", property);
    return get_if_known(reader, sql, type, value);
}

static bool read_machine(const Reader *reader, Machine *machine)
{
    static const struct {
        const char *constant;
        const char *property;
    } constants[] = {{"cu_count", "smCount"},
                     {"wave_size", "threadsPerWarp"},
                     {"waves_per_cu", "maxWarpsPerSm"},
                     {"clock_mhz", "clockRate / 1e6"},
                     {"hbm_gb_per_s", "memoryBandwidth / 1e9"}};
    machine->hardware = HARDWARE_NVIDIA_GPU;
    Value value;
    if (!get_property(reader, "name", FIELD_TEXT, &value)) return false;
    if (value.tag == VALUE_TEXT) machine->model = value.text;
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        const ConstantDefinition *definition =
            constant_named(engine_machines(reader->input->engine), span_of(constants[i].constant), NULL);
        if (!get_property(reader, constants[i].property, FIELD_NUMBER, &value)) return false;
        if (constant_accepts(definition, value))
            machine_put(machine, (Constant){value, definition, input_base_name(reader->input)});
    }
    return true;
}

/* The short list of streams spares most files a pass over their kernels. */
static bool count_processes(const Reader *reader, bool *has_one)
{
    Value count;
    const bool done = get_if_known(reader, "SELECT count(DISTINCT processId) FROM TARGET_INFO_CUDA_STREAM",
                                   FIELD_WHOLE, &count);
    *has_one = value_compare(count, value_integer(1)) == 0;
    return done;
}

static bool read_nsys(Database *database, const NameArray *tables, const Input *input, Task *task)
{
    (void)tables;
    Reader reader = {database, input};
    Profile *profile = profile_new(input->name, input->path, input->notices);
    bool has_one_process = false;
    bool done = find_zero(&reader) && count_processes(&reader, &has_one_process) &&
                read_kernels(&reader, &profile->tables[SUBJECT_DISPATCHES]);
    const bool adds_activities =
        !profile->tables[SUBJECT_DISPATCHES] || !has_one_process || input_needs_activities(input);
    for (size_t i = 0; done && adds_activities && i < COUNT_OF(activities); i++) {
        const SqlRows rows = {activities[i].table, with_times(&reader, activities[i].columns),
                              STANDARD_COLUMN_COUNT, .condition = activities[i].condition};
        done = database_add_activities(database, input, &rows, activities[i].kind, NULL,
                                       &profile->tables[SUBJECT_ACTIVITIES]);
    }
    done = done &&
           (profile->tables[SUBJECT_DISPATCHES] || profile->tables[SUBJECT_ACTIVITIES] ||
            error_input(&task->error, input->path, 0,
                        "a database of Nsight Systems without CUDA's work or calls, and without NVTX ranges; "
                        "record again with nsys profile --trace cuda,nvtx")) &&
           read_machine(&reader, &profile->machine) && (has_one_process || profile_mark_ranks(profile, task));
    if (done)
        input->publish(input, profile);
    else
        profile_release(profile);
    return done;
}

static bool recognises(Database *database, const NameArray *tables)
{
    return database_accepts(database, STRING_OF "0") &&
           (tables_have_prefix(tables, CUPTI) || tables_have_prefix(tables, "NVTX_") ||
            tables_have_prefix(tables, "TARGET_INFO_"));
}

const DatabaseKind nsys_database = {recognises, read_nsys};
