/* rocpd, the database that rocprofv3 writes. */
#include "rocprof_columns.h"
#include "trace.h"

#include <countertop/io/sqlite_rows.h>

/* Each process has a table of this name, followed by the process's own suffix. */
#define ROCPD_DISPATCH_TABLE "rocpd_kernel_dispatch"

/* Queries that hold for every version of rocpd's schema. Each join and column lists its spellings, and the
 * first that a database accepts is used. In all of them @name is one process's table rocpd_name.
 *
 * They read the tables and not the file's views, whose names and units differ between versions, and whose
 * inner joins drop rows without a word. */

enum { MOST_SPELLINGS = 3 };

typedef struct SelectedColumn {
    const char *spellings[MOST_SPELLINGS];
    FieldType type;
    bool required; /* any other is missing where the database lacks it */
} SelectedColumn;

typedef struct Selection {
    const char *table; /* known as X; a process without it has no such rows */
    const char *const (*joins)[MOST_SPELLINGS];
    size_t join_count;
    const SelectedColumn *columns; /* one without spellings is not asked for, and stays missing */
    size_t column_count;
    void (*take)(void *context, Value *row);
} Selection;

typedef struct RocpdProcess {
    Database *database;
    const Input *input;
    Task *task;
    const char *suffix; /* of its tables' names */
} RocpdProcess;

static void add_expanded(Text *sql, const RocpdProcess *process, const char *pattern)
{
    for (const char *at = NULL; (at = strchr(pattern, '@')) != NULL;) {
        text_append(sql, span_between(pattern, at));
        for (pattern = at + 1; is_word(*pattern);) pattern++;
        Text name = {0};
        text_printf(&name, "rocpd_%.*s%s", (int)(pattern - at - 1), at + 1, process->suffix);
        sql_add_name(sql, text_string(&name));
        text_done(&name);
    }
    text_add(sql, pattern);
}

static void add_join(Text *tables, const RocpdProcess *process, const char *const *spellings)
{
    const size_t length = tables->length;
    for (size_t i = 0; i < MOST_SPELLINGS && spellings[i]; i++) {
        text_add(tables, " LEFT JOIN ");
        add_expanded(tables, process, spellings[i]);
        if (database_accepts(process->database, "SELECT 1 FROM %s", text_string(tables))) return;
        text_splice(tables, length, tables->length - length, span_of(""));
    }
}

/* Sets the first spelling that the database accepts, or NULL. Fails if that leaves out a required column. */
static bool spell_column(const RocpdProcess *process, const Selection *selection, size_t index,
                         const char *tables, const char **sql)
{
    const SelectedColumn *column = &selection->columns[index];
    const char *first = column->spellings[0];
    for (size_t i = 0; i < MOST_SPELLINGS && column->spellings[i]; i++) {
        *sql = column->spellings[i];
        if (database_accepts(process->database, "SELECT %s FROM %s", *sql, tables)) return true;
    }
    *sql = NULL;
    return !first || !column->required ||
           error_input(&process->task->error, process->input->path, 0,
                       "a rocpd database of an unknown version: rocpd_%s gives no %s", selection->table + 1,
                       strchr(first, '.') + 1);
}

/* Puts the values of a query's row at the indices of their columns. */
typedef struct Spreading {
    const Selection *selection;
    void *context;
    IndexArray columns;
    Value *row;
} Spreading;

static void spread_row(void *context, const Value *values)
{
    const Spreading *spreading = context;
    for (size_t i = 0; i < spreading->columns.count; i++)
        spreading->row[spreading->columns.items[i]] = values[i];
    spreading->selection->take(spreading->context, spreading->row);
}

static bool select_from(const RocpdProcess *process, const Selection *selection, const char *tables,
                        void *context)
{
    Text sql = {0};
    FieldType *types = memory_new(selection->column_count, sizeof *types);
    Spreading spreading = {selection, context, .row = memory_zeroed(selection->column_count, sizeof(Value))};
    bool done = true;
    for (uint32_t i = 0; done && i < selection->column_count; i++) {
        const SelectedColumn *column = &selection->columns[i];
        if (!column->spellings[0]) continue;
        types[spreading.columns.count] = column->type;
        text_add(&sql, spreading.columns.count == 0 ? "SELECT " : ", ");
        ARRAY_PUSH(&spreading.columns, i);
        const char *spelling = NULL;
        done = spell_column(process, selection, i, tables, &spelling);
        text_add(&sql, spelling ? spelling : "NULL");
    }
    text_printf(&sql, " FROM %s ORDER BY X.rowid", tables);
    done = done && database_query(process->database,
                                  &(DatabaseQuery){text_string(&sql), types, spreading.columns.count,
                                                   spread_row, &spreading});
    free(spreading.columns.items);
    free(spreading.row);
    free(types);
    text_done(&sql);
    return done;
}

/* What follows FROM. NULL if the process has no such table. */
static const char *spell_tables(const RocpdProcess *process, const Selection *selection, Span *own)
{
    Text tables = {0};
    add_expanded(&tables, process, selection->table);
    const size_t length = tables.length;
    text_add(&tables, " X");
    const bool exists = database_accepts(process->database, "SELECT 1 FROM %s", text_string(&tables));
    for (size_t i = 0; exists && i < selection->join_count; i++)
        add_join(&tables, process, selection->joins[i]);
    const char *spelled = strings_intern(process->input->engine->strings, text_span(&tables));
    text_done(&tables);
    *own = (Span){spelled, length};
    return exists ? spelled : NULL;
}

/* Gives the rows in the order in which they were written. */
static bool rocpd_select(const RocpdProcess *process, const Selection *selection, void *context)
{
    const char *tables = spell_tables(process, selection, &(Span){0});
    return !tables || select_from(process, selection, tables, context);
}

/* Only counts the rows. Their columns are read when a view needs them. */
static bool add_activities(const RocpdProcess *process, const Selection *selection, ActivityKind kind,
                           Table **activities)
{
    Span own;
    const char *tables = spell_tables(process, selection, &own);
    if (!tables) return true;
    SqlColumn columns[STANDARD_COLUMN_COUNT] = {0};
    for (size_t i = 0; i < selection->column_count; i++) {
        columns[i].type = selection->columns[i].type;
        if (!spell_column(process, selection, i, tables, &columns[i].sql)) return false;
    }
    if (!columns[COLUMN_KERNEL].sql) columns[COLUMN_KERNEL].sql = "NULL";
    const SqlRows rows = {strings_intern(process->input->engine->strings, own),
                          tables + own.length + strlen(" X"), NULL, columns, COUNT_OF(columns)};
    return database_add_activities(process->database, process->input, &rows, kind, rocprof_domain,
                                   activities);
}

typedef struct Reader {
    Trace trace;
    IdMap agents;     /* by their id in the process at hand */
    IdMap dispatches; /* rows by their event, likewise */
    IdMap by_dispatch_id;
    Value event; /* of the latest reading, as is `counter` */
    Value counter;
} Reader;

/* Where two spellings are listed the first is that of version 3, and the second that of version 4, which
 * keeps processes, agents and queues in tracks. */
#define TRACK_JOINS                                                              \
    {"@event E ON E.id = X.event_id"}, {"@track T ON T.id = X.track_id"},        \
        {"@info_process P ON P.id = X.pid"}, {"@info_thread H ON H.id = X.tid"}, \
        {"@timestamp B ON B.id = X.start_id"},                                   \
    {                                                                            \
        "@timestamp F ON F.id = X.end_id"                                        \
    }
#define START_COLUMN                                          \
    {                                                         \
        {"X.start", "B.value"}, FIELD_WHOLE, .required = true \
    }
#define END_COLUMN                                          \
    {                                                       \
        {"X.end", "F.value"}, FIELD_WHOLE, .required = true \
    }
#define PROCESS_COLUMN                  \
    {                                   \
        {"P.pid", "T.pid"}, FIELD_WHOLE \
    }
#define THREAD_COLUMN                   \
    {                                   \
        {"H.tid", "T.tid"}, FIELD_WHOLE \
    }
/* What the CSV calls Correlation_Id. The column correlation_id has the external one. */
#define CORRELATION_COLUMN          \
    {                               \
        {"E.stack_id"}, FIELD_WHOLE \
    }
#define FROM_JSON(column, key) \
    "CASE WHEN json_valid(" column ") THEN json_extract(" column ", '$." key "') END"
#define NUMBER_OF(agent) "coalesce(" agent ".logical_index, " agent ".absolute_index)"
#define AGENT_NUMBER(key)                          \
    {                                              \
        {FROM_JSON("X.extdata", key)}, FIELD_WHOLE \
    }

enum { AGENT_ID = AGENT_PROPERTY_COUNT };

static const SelectedColumn agent_columns[] = {
    [AGENT_NAME] = {{"X.name"}, FIELD_TEXT},
    [AGENT_PRODUCT_NAME] = {{"X.product_name"}, FIELD_TEXT},
    [AGENT_DEVICE_ID] = AGENT_NUMBER("device_id"),
    [AGENT_CU_COUNT] = AGENT_NUMBER("cu_count"),
    [AGENT_SIMD_PER_CU] = AGENT_NUMBER("simd_per_cu"),
    [AGENT_NUM_XCC] = AGENT_NUMBER("num_xcc"),
    [AGENT_NUM_SHADER_BANKS] = AGENT_NUMBER("num_shader_banks"),
    [AGENT_MAX_WAVES_PER_CU] = AGENT_NUMBER("max_waves_per_cu"),
    [AGENT_WAVE_FRONT_SIZE] = AGENT_NUMBER("wave_front_size"),
    [AGENT_MAX_ENGINE_CLK_FCOMPUTE] = AGENT_NUMBER("max_engine_clk_fcompute"),
    [AGENT_ID] = {{"X.id"}, FIELD_WHOLE},
};

static void take_agent(void *context, Value *row)
{
    Reader *reader = context;
    Agent agent = {0};
    memcpy(agent.properties, row, sizeof agent.properties);
    id_map_set(&reader->agents, row[AGENT_ID], reader->trace.agents.count);
    ARRAY_PUSH(&reader->trace.agents, agent);
}

enum { DISPATCH_EVENT = TRACE_COLUMN_COUNT, DISPATCH_AGENT_ID };

static const char *const dispatch_joins[][MOST_SPELLINGS] = {
    TRACK_JOINS,
    {"@info_kernel_symbol S ON S.id = X.kernel_id"},
    {"@string R ON R.id = X.region_name_id"}, /* the name that --kernel-rename gives */
    {"@info_agent A ON A.id = X.agent_id", "@info_agent A ON A.id = T.agent_id"},
};

static const SelectedColumn dispatch_columns[] = {
    [COLUMN_DISPATCH] = {{"X.dispatch_id"}, FIELD_WHOLE},
    [COLUMN_KERNEL] = {{"coalesce(nullif(R.string, ''), nullif(S.display_name, ''), S.kernel_name)",
                        "coalesce(nullif(S.display_name, ''), S.kernel_name)"},
                       FIELD_KERNEL},
    [COLUMN_GPU] = {{NUMBER_OF("A")}, FIELD_WHOLE},
    [COLUMN_QUEUE] = {{"X.queue_id", "T.queue_id"}, FIELD_WHOLE},
    [COLUMN_START] = START_COLUMN,
    [COLUMN_END] = END_COLUMN,
    [TRACE_GUID] = {{"X.guid"}, FIELD_TEXT},
    [COLUMN_PROCESS] = PROCESS_COLUMN,
    [COLUMN_THREAD] = THREAD_COLUMN,
    [TRACE_STREAM] = {{"X.stream_id", "T.stream_id"}, FIELD_WHOLE},
    [TRACE_KERNEL_ID] = {{"X.kernel_id"}, FIELD_WHOLE, .required = true},
    [COLUMN_CORRELATION] = CORRELATION_COLUMN,
    [COLUMN_LDS] = {{"X.group_segment_size"}, FIELD_WHOLE},
    [COLUMN_SCRATCH] = {{"X.private_segment_size"}, FIELD_WHOLE},
    [COLUMN_VGPRS] = {{"S.arch_vgpr_count"}, FIELD_WHOLE},
    [COLUMN_AGPRS] = {{"S.accum_vgpr_count"}, FIELD_WHOLE},
    [COLUMN_SGPRS] = {{"S.sgpr_count"}, FIELD_WHOLE},
    [COLUMN_WORKGROUP_X] = {{"X.workgroup_size_x"}, FIELD_WHOLE},
    [COLUMN_WORKGROUP_Y] = {{"X.workgroup_size_y"}, FIELD_WHOLE},
    [COLUMN_WORKGROUP_Z] = {{"X.workgroup_size_z"}, FIELD_WHOLE},
    [COLUMN_GRID_X] = {{"X.grid_size_x"}, FIELD_WHOLE},
    [COLUMN_GRID_Y] = {{"X.grid_size_y"}, FIELD_WHOLE},
    [COLUMN_GRID_Z] = {{"X.grid_size_z"}, FIELD_WHOLE},
    [DISPATCH_EVENT] = {{"X.event_id"}, FIELD_WHOLE},
    [DISPATCH_AGENT_ID] = {{"A.id"}, FIELD_WHOLE},
};

static void take_dispatch(void *context, Value *values)
{
    Reader *reader = context;
    TableBuilder *rows = &reader->trace.dispatches;
    const uint32_t earlier = id_map_get(&reader->by_dispatch_id, values[COLUMN_DISPATCH]);
    const bool is_replay = trace_is_replay(&reader->trace, earlier, values);
    const size_t row = is_replay ? earlier : rows->row_count++;
    id_map_set(&reader->by_dispatch_id, values[COLUMN_DISPATCH], row);
    for (size_t i = 0; !is_replay && i < TRACE_COLUMN_COUNT; i++)
        if (values[i].tag != VALUE_MISSING) builder_set(rows, i, row, values[i]);
    id_map_set(&reader->dispatches, values[DISPATCH_EVENT], row);
    const uint32_t agent = id_map_get(&reader->agents, values[DISPATCH_AGENT_ID]);
    if (agent != NO_INDEX) reader->trace.agents.items[agent].used = true;
}

enum { COUNTER_ID, COUNTER_NAME, COUNTER_DERIVED, COUNTER_BLOCK };

static const SelectedColumn counter_columns[] = {
    [COUNTER_ID] = {{"X.id"}, FIELD_WHOLE, .required = true},
    [COUNTER_NAME] = {{"X.name"}, FIELD_TEXT, .required = true},
    [COUNTER_DERIVED] = {{"nullif(X.is_derived, 0)"}, FIELD_WHOLE},
    [COUNTER_BLOCK] = {{"nullif(X.block, '')"}, FIELD_TEXT},
};

static void take_counter(void *context, Value *row)
{
    Reader *reader = context;
    if (row[COUNTER_NAME].tag != VALUE_TEXT) return;
    counter_set_describe(
        &reader->trace.counters,
        (CounterDescription){row[COUNTER_ID], row[COUNTER_NAME].text,
                             row[COUNTER_DERIVED].tag != VALUE_MISSING,
                             .block = row[COUNTER_BLOCK].tag == VALUE_TEXT ? row[COUNTER_BLOCK].text : NULL});
}

enum { READING_EVENT, READING_COUNTER, READING_VALUE, READING_SAMPLE };

static const SelectedColumn reading_columns[] = {
    [READING_EVENT] = {{"X.event_id"}, FIELD_WHOLE, .required = true},
    [READING_COUNTER] = {{"X.pmc_id"}, FIELD_WHOLE, .required = true},
    [READING_VALUE] = {{"X.value"}, FIELD_NUMBER, .required = true},
    [READING_SAMPLE] = {{"X.sample_id"}, FIELD_WHOLE},
};

static void take_reading(void *context, Value *values)
{
    Reader *reader = context;
    const Input *input = reader->trace.input;
    const uint32_t row = id_map_get(&reader->dispatches, values[READING_EVENT]);
    /* The database does not mark replay passes. But within a pass a counter's instances follow each other, so
     * any change may begin a pass. */
    if (value_compare(values[READING_EVENT], reader->event) != 0 ||
        value_compare(values[READING_COUNTER], reader->counter) != 0)
        counter_set_begin_pass(&reader->trace.counters);
    reader->event = values[READING_EVENT];
    reader->counter = values[READING_COUNTER];
    if (row != NO_INDEX && values[READING_SAMPLE].tag == VALUE_MISSING)
        counter_set_add(&reader->trace.counters, row, values[READING_COUNTER], values[READING_VALUE]);
    else
        notices_add(input->notices, input->path, 0,
                    "counter values that were sampled over time, or belong to no dispatch, are left out");
}

static const char *const copy_joins[][MOST_SPELLINGS] = {
    TRACK_JOINS,
    {"@string N ON N.id = X.name_id"},
    {"@info_agent S ON S.id = X.src_agent_id"},
    {"@info_agent D ON D.id = X.dst_agent_id"},
};

/* A copy between two GPUs counts for its source. */
static const SelectedColumn copy_columns[] = {
    [COLUMN_KERNEL] = {{"N.string"}, FIELD_TEXT},
    [COLUMN_GPU] = {{"CASE 'GPU' WHEN S.type THEN " NUMBER_OF("S") " WHEN D.type THEN " NUMBER_OF(
                        "D") " END"},
                    FIELD_WHOLE},
    [COLUMN_QUEUE] = {{"nullif(X.queue_id, 0)", "nullif(T.queue_id, 0)"}, FIELD_WHOLE},
    [COLUMN_START] = START_COLUMN,
    [COLUMN_END] = END_COLUMN,
    [COLUMN_PROCESS] = PROCESS_COLUMN,
    [COLUMN_THREAD] = THREAD_COLUMN,
    [COLUMN_CORRELATION] = CORRELATION_COLUMN,
    [COLUMN_BYTES] = {{"X.size"}, FIELD_WHOLE},
};

static const char *const region_joins[][MOST_SPELLINGS] = {
    TRACK_JOINS,
    {"@string N ON N.id = X.name_id"},
    {"@info_category C ON C.id = E.category_id", "@string C ON C.id = E.category_id"},
};

/* A range goes by its message, and a call by its function. */
#define REGION_NAME(category)                               \
    "coalesce(CASE WHEN instr(" category ", '" RANGE_DOMAIN \
    "') THEN nullif(" FROM_JSON("E.extdata", "message") ", '') END, N.string)"

static const SelectedColumn region_columns[] = {
    [COLUMN_KERNEL] = {{REGION_NAME("C.string"), REGION_NAME("C.name"), "N.string"}, FIELD_TEXT},
    [COLUMN_START] = START_COLUMN,
    [COLUMN_END] = END_COLUMN,
    [COLUMN_PROCESS] = PROCESS_COLUMN,
    [COLUMN_THREAD] = THREAD_COLUMN,
    [COLUMN_CORRELATION] = CORRELATION_COLUMN,
    [COLUMN_ACTIVITY] = {{"C.string", "C.name"}, FIELD_TEXT},
};

static const SelectedColumn node_columns[] = {{{"X.hostname"}, FIELD_TEXT}};

static void take_node(void *context, Value *row)
{
    ((Reader *)context)->trace.host = row[0].tag == VALUE_TEXT ? row[0].text : NULL;
}

#define LIST(array) array, COUNT_OF(array)

/* In this order, since later rows refer to the ids of earlier ones. */
static const Selection selections[] = {
    {"@info_node", NULL, 0, LIST(node_columns), take_node},
    {"@info_agent", NULL, 0, LIST(agent_columns), take_agent},
    {"@kernel_dispatch", LIST(dispatch_joins), LIST(dispatch_columns), take_dispatch},
    {"@info_pmc", NULL, 0, LIST(counter_columns), take_counter},
    {"@pmc_event", NULL, 0, LIST(reading_columns), take_reading},
};

static const Selection copies = {"@memory_copy", LIST(copy_joins), LIST(copy_columns)};
static const Selection regions = {"@region", LIST(region_joins), LIST(region_columns)};

static bool read_process(Reader *reader, const RocpdProcess *process)
{
    bool done = true;
    for (size_t i = 0; done && i < COUNT_OF(selections); i++)
        done = rocpd_select(process, &selections[i], reader);
    Table *activities = NULL;
    done = done && add_activities(process, &copies, ACTIVITY_COPY, &activities) &&
           add_activities(process, &regions, ACTIVITY_API, &activities);
    trace_end_process(&reader->trace, activities);
    id_map_done(&reader->agents);
    id_map_done(&reader->dispatches);
    id_map_done(&reader->by_dispatch_id);
    reader->event = value_missing();
    return done;
}

static bool read_rocpd(Database *database, const NameArray *tables, const Input *input, Task *task)
{
    Reader reader = {0};
    trace_init(&reader.trace, input);
    if (!database_accepts(database, "SELECT json_valid('')"))
        notices_add(
            input->notices, input->path, 0,
            "this SQLite library lacks the JSON functions, so the GPU's properties and the messages of "
            "ROCTx ranges are not read");
    const size_t length = strlen(ROCPD_DISPATCH_TABLE);
    bool done = true;
    for (size_t i = 0; done && i < tables->count; i++)
        if (strncmp(tables->items[i], ROCPD_DISPATCH_TABLE, length) == 0)
            done = read_process(&reader, &(RocpdProcess){database, input, task, tables->items[i] + length});
    done = done && trace_publish(&reader.trace, task);
    trace_done(&reader.trace);
    return done;
}

static bool recognises(Database *database, const NameArray *tables)
{
    (void)database;
    return tables_have_prefix(tables, ROCPD_DISPATCH_TABLE);
}

const DatabaseKind rocpd_database = {recognises, read_rocpd};
