/* rocpd, the database that rocprofv3 writes. */
#include "agents.h"
#include "rocpd_counters.h"
#include "rocpd_replays.h"
#include "rocprof_columns.h"
#include "rocprof_tables.h"
#include "rocprofv3.h"

#include <countertop/model/id_map.h>
#include <countertop/model/process_columns.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>
#include <countertop/model/subtables.h>

/* Each process has a table of this name, followed by the process's own suffix. */
#define ROCPD_DISPATCH_TABLE "rocpd_kernel_dispatch"

/* Where two spellings are listed the first is that of version 3, and the second that of version 4, which
 * keeps processes, agents and queues in tracks. */
// clang-format off
#define TRACK_JOINS \
    {"event", "E", "id", "X.event_id", .is_large = true}, \
    {"track", "T", "id", "X.track_id"}, \
    {"info_process", "P", "id", "X.pid"}, \
    {"info_thread", "H", "id", "X.tid"}, \
    {"timestamp", "B", "id", "X.start_id", .is_large = true}, \
    {"timestamp", "F", "id", "X.end_id", .is_large = true}
// clang-format on
#define START_COLUMN {"X.start", "B.value"}, FIELD_WHOLE, .required = true
#define END_COLUMN {"X.end", "F.value"}, FIELD_WHOLE, .required = true
#define PROCESS_COLUMN {"P.pid", "T.pid"}, FIELD_WHOLE
#define THREAD_COLUMN {"H.tid", "T.tid"}, FIELD_WHOLE
/* What the CSV calls Correlation_Id. The column correlation_id has the external one. */
#define CORRELATION_COLUMN {"E.stack_id"}, FIELD_WHOLE
#define FROM_JSON(column, key) \
    "CASE WHEN json_valid(" column ") THEN json_extract(" column ", '$." key "') END"
#define NUMBER_OF(agent) "coalesce(" agent ".logical_index, " agent ".absolute_index)"
#define AGENT_NUMBER(key) {FROM_JSON("X.extdata", key)}, FIELD_WHOLE

enum { AGENT_ID = AGENT_PROPERTY_COUNT };

static const SelectedColumn agent_columns[] = {
    [AGENT_NAME] = {{"X.name"}, FIELD_TEXT},
    [AGENT_PRODUCT_NAME] = {{"X.product_name"}, FIELD_TEXT},
    [AGENT_DEVICE_ID] = {AGENT_NUMBER("device_id")},
    [AGENT_CU_COUNT] = {AGENT_NUMBER("cu_count")},
    [AGENT_SIMD_PER_CU] = {AGENT_NUMBER("simd_per_cu")},
    [AGENT_NUM_XCC] = {AGENT_NUMBER("num_xcc")},
    [AGENT_NUM_SHADER_BANKS] = {AGENT_NUMBER("num_shader_banks")},
    [AGENT_MAX_WAVES_PER_CU] = {AGENT_NUMBER("max_waves_per_cu")},
    [AGENT_WAVE_FRONT_SIZE] = {AGENT_NUMBER("wave_front_size")},
    [AGENT_MAX_ENGINE_CLK_FCOMPUTE] = {AGENT_NUMBER("max_engine_clk_fcompute")},
    [AGENT_ID] = {{"X.id"}, FIELD_WHOLE},
};

static const SelectedColumn node_columns[] = {{{"X.hostname"}, FIELD_TEXT}};

static const SqlJoin dispatch_joins[] = {
    TRACK_JOINS,
    {"info_kernel_symbol", "S", "id", "X.kernel_id"},
    {"string", "R", "id", "X.region_name_id"}, /* the name that --kernel-rename gives */
    {"info_agent", "A", "id", "X.agent_id"},
    {"info_agent", "A", "id", "T.agent_id"},
};

// clang-format off
enum {
    DISPATCH, KERNEL, GPU, QUEUE, START, END, GUID, PROCESS, THREAD, STREAM, KERNEL_ID, CORRELATION, LDS, SCRATCH,
    VGPRS, AGPRS, SGPRS, WORKGROUP_X, WORKGROUP_Y, WORKGROUP_Z, GRID_X, GRID_Y, GRID_Z,
    SHOWN_COUNT, EVENT = SHOWN_COUNT, AGENT
};
// clang-format on

/* In the order and under the names that rocprofv3's CSV has. */
static const SelectedColumn dispatch_columns[] = {
    [DISPATCH] = {{"X.dispatch_id"}, FIELD_WHOLE, .name = "Dispatch_Id", .keeping = KEY},
    [KERNEL] = {{"coalesce(nullif(R.string, ''), nullif(S.display_name, ''), S.kernel_name)",
                 "coalesce(nullif(S.display_name, ''), S.kernel_name)"},
                FIELD_KERNEL,
                .name = "Kernel_Name",
                .keeping = KEY},
    [GPU] = {{NUMBER_OF("A")}, FIELD_WHOLE, .name = "Agent_Id", .keeping = LANE_KEY},
    [QUEUE] = {{"X.queue_id", "T.queue_id"}, FIELD_WHOLE, .name = "Queue_Id", .keeping = LANE_KEY},
    [START] = {START_COLUMN, .name = "Start_Timestamp", .keeping = KEY},
    [END] = {END_COLUMN, .name = "End_Timestamp", .keeping = KEY},
    [GUID] = {{"X.guid"}, FIELD_TEXT, .name = GUID_COLUMN},
    [PROCESS] = {PROCESS_COLUMN, .name = "Process_Id"},
    [THREAD] = {THREAD_COLUMN, .name = "Thread_Id"},
    [STREAM] = {{"X.stream_id", "T.stream_id"}, FIELD_WHOLE, .name = "Stream_Id"},
    [KERNEL_ID] = {{"X.kernel_id"}, FIELD_WHOLE, .required = true, .name = "Kernel_Id"},
    [CORRELATION] = {CORRELATION_COLUMN, .name = "Correlation_Id"},
    [LDS] = {{"X.group_segment_size"}, FIELD_WHOLE, .name = "Group_Segment_Size"},
    [SCRATCH] = {{"X.private_segment_size"}, FIELD_WHOLE, .name = "Private_Segment_Size"},
    [VGPRS] = {{"S.arch_vgpr_count"}, FIELD_WHOLE, .name = "VGPR_Count"},
    [AGPRS] = {{"S.accum_vgpr_count"}, FIELD_WHOLE, .name = "Accum_VGPR_Count"},
    [SGPRS] = {{"S.sgpr_count"}, FIELD_WHOLE, .name = "SGPR_Count"},
    [WORKGROUP_X] = {{"X.workgroup_size_x"}, FIELD_WHOLE, .name = "Workgroup_Size_X"},
    [WORKGROUP_Y] = {{"X.workgroup_size_y"}, FIELD_WHOLE, .name = "Workgroup_Size_Y"},
    [WORKGROUP_Z] = {{"X.workgroup_size_z"}, FIELD_WHOLE, .name = "Workgroup_Size_Z"},
    [GRID_X] = {{"X.grid_size_x"}, FIELD_WHOLE, .name = "Grid_Size_X"},
    [GRID_Y] = {{"X.grid_size_y"}, FIELD_WHOLE, .name = "Grid_Size_Y"},
    [GRID_Z] = {{"X.grid_size_z"}, FIELD_WHOLE, .name = "Grid_Size_Z"},
    [EVENT] = {{"X.event_id"}, FIELD_WHOLE},
    [AGENT] = {{"A.id"}, FIELD_WHOLE, .keeping = KEY},
};

static const SqlJoin copy_joins[] = {
    TRACK_JOINS,
    {"string", "N", "id", "X.name_id"},
    {"info_agent", "S", "id", "X.src_agent_id"},
    {"info_agent", "D", "id", "X.dst_agent_id"},
};

/* A copy between two GPUs counts for its source. */
static const SelectedColumn copy_columns[] = {
    [COLUMN_KERNEL] = {{"N.string"}, FIELD_TEXT},
    [COLUMN_GPU] = {{"CASE 'GPU' WHEN S.type THEN " NUMBER_OF("S") " WHEN D.type THEN " NUMBER_OF(
                        "D") " END"},
                    FIELD_WHOLE},
    [COLUMN_QUEUE] = {{"nullif(X.queue_id, 0)", "nullif(T.queue_id, 0)"}, FIELD_WHOLE},
    [COLUMN_START] = {START_COLUMN},
    [COLUMN_END] = {END_COLUMN},
    [COLUMN_PROCESS] = {PROCESS_COLUMN},
    [COLUMN_THREAD] = {THREAD_COLUMN},
    [COLUMN_CORRELATION] = {CORRELATION_COLUMN},
    [COLUMN_BYTES] = {{"X.size"}, FIELD_WHOLE},
};

static const SqlJoin region_joins[] = {
    TRACK_JOINS,
    {"string", "N", "id", "X.name_id"},
    {"info_category", "C", "id", "E.category_id"},
    {"string", "C", "id", "E.category_id"},
};

#define IS_RANGE(category) "instr(" category ", '" RANGE_DOMAIN "')"

/* A range goes by its message, and a call by its function. */
static const SelectedColumn region_columns[] = {
    [COLUMN_KERNEL] = {{"N.string"},
                       FIELD_TEXT,
                       .when = {IS_RANGE("C.string"), IS_RANGE("C.name")},
                       .then = "coalesce(nullif(" FROM_JSON("E.extdata", "message") ", ''), N.string)"},
    [COLUMN_START] = {START_COLUMN},
    [COLUMN_END] = {END_COLUMN},
    [COLUMN_PROCESS] = {PROCESS_COLUMN},
    [COLUMN_THREAD] = {THREAD_COLUMN},
    [COLUMN_CORRELATION] = {CORRELATION_COLUMN},
    [COLUMN_ACTIVITY] = {{"C.string", "C.name"}, FIELD_TEXT},
};

static const Selection nodes = {"info_node", LIST(node_columns)};
static const Selection agents = {"info_agent", LIST(agent_columns)};
static const Selection dispatches = {"kernel_dispatch", LIST(dispatch_columns), LIST(dispatch_joins)};
static const Selection copies = {"memory_copy", LIST(copy_columns), LIST(copy_joins)};
static const Selection regions = {"region", LIST(region_columns), LIST(region_joins)};

/* One process of the file. */
typedef struct Part {
    const char *key;   /* its Guid, or else its number */
    const char *host;  /* NULL if the file does not say */
    Table *dispatches; /* NULL if it has none, like the next */
    Table *activities;
} Part;

typedef struct Reader {
    const Input *input;
    ARRAY(Part) parts;
    AgentArray agents;  /* of every process */
    IdMap agents_by_id; /* of the process at hand, as are the next two */
    RepeatedIds ids;
    bool has_unnamed;
    RocpdCounters *counters;
} Reader;

static void take_node(void *part, const Value *row)
{
    ((Part *)part)->host = row[0].tag == VALUE_TEXT ? row[0].text : NULL;
}

static void take_agent(void *context, const Value *row)
{
    Reader *reader = context;
    Agent agent = {0};
    memcpy(agent.properties, row, sizeof agent.properties);
    id_map_set(&reader->agents_by_id, row[AGENT_ID], reader->agents.count);
    ARRAY_PUSH(&reader->agents, agent);
}

/* The blocks have the dispatches' ids, names and agents. */
static bool survey_block(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task, (void)first_row;
    Reader *reader = context;
    repeated_ids_add(&reader->ids, blocks[0]);
    reader->has_unnamed |= !block_is_all(blocks[1], VALUE_TEXT);
    const Block *ids = blocks[2];
    for (size_t row = 0; row < ids->rows; row++) {
        if (ids->tags[row] != VALUE_INTEGER || (row > 0 && ids->tags[row - 1] == VALUE_INTEGER &&
                                                ids->cells[row].integer == ids->cells[row - 1].integer))
            continue;
        const uint32_t agent = id_map_get(&reader->agents_by_id, block_get(ids, row));
        if (agent != NO_INDEX) reader->agents.items[agent].used = true;
    }
    return true;
}

static bool name_by_id(Task *task, void *strings, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)first_row;
    for (size_t row = 0; row < output->rows; row++) {
        block_copy_cell(output, row, inputs[0], row);
        if (output->tags[row] == VALUE_MISSING)
            block_set(output, row, name_of_kernel_id(strings, block_get(inputs[1], row)));
    }
    return true;
}

static Table *shown_columns(const Reader *reader, const Table *rows, bool has_guid)
{
    const Input *input = reader->input;
    const Column *columns = rows->columns.items;
    Table *table = table_new(rows->row_count);
    for (size_t i = 0; i < SHOWN_COUNT; i++) {
        if (i == KERNEL && reader->has_unnamed)
            table_add_computed(table, columns[i],
                               &(Computation){(Column[]){columns[KERNEL], columns[KERNEL_ID]}, 2, name_by_id,
                                              input->engine->strings});
        else if (i != GUID || has_guid)
            table_add(table, columns[i]);
    }
    if (reader->has_unnamed) note_unnamed_kernels(input);
    return table;
}

static bool take_dispatches(Reader *reader, const RocpdProcess *process, const Table *rows, Part *part)
{
    Task *task = database_task(process->database);
    const Column *columns = rows->columns.items;
    const Column surveyed[] = {columns[DISPATCH], columns[KERNEL], columns[AGENT]};
    const Column identity[REPLAY_COLUMN_COUNT] = {columns[DISPATCH], columns[KERNEL_ID], columns[GPU],
                                                  columns[THREAD], columns[CORRELATION]};
    reader->ids = (RepeatedIds){rows->row_count};
    reader->has_unnamed = false;
    Replays replays = {0};
    Block *guid = NULL;
    bool done = columns_scan(task, &(Scan){LIST(surveyed), NULL, true, reader, survey_block}) &&
                (!reader->ids.may_repeat || replays_find(identity, task, &replays)) &&
                (process->is_alone || columns_gather(task, &columns[GUID], 1, &(uint32_t){0}, 1, &guid));
    if (guid && guid->tags[0] == VALUE_TEXT) part->key = guid->cells[0].text;
    if (done) {
        Table *all = shown_columns(reader, rows, !process->is_alone);
        const bool has_replays = replays.firsts.count < replays.dispatch_of.count;
        part->dispatches = has_replays ? table_of_rows(all, &replays.firsts) : table_retain(all);
        table_release(all);
        const DispatchEvents events = {&columns[EVENT], replays.dispatch_of.items,
                                       part->dispatches->row_count};
        done = rocpd_counters_read(reader->counters, process, &events);
    }
    block_release(guid);
    replays_done(&replays);
    repeated_ids_done(&reader->ids);
    return done;
}

static bool read_process(Reader *reader, const RocpdProcess *process)
{
    Part part = {strings_printf(reader->input->engine->strings, "%zu", reader->parts.count)};
    Table *rows = NULL;
    bool done = rocpd_visit(process, &nodes, take_node, &part) &&
                rocpd_visit(process, &agents, take_agent, reader) &&
                rocpd_table(process, &dispatches, &rows) &&
                (rows ? take_dispatches(reader, process, rows, &part)
                      : rocpd_counters_read(reader->counters, process, &(DispatchEvents){0}));
    if (done && (!rows || !process->is_alone || input_needs_activities(reader->input)))
        done = rocpd_add_activities(process, &copies, ACTIVITY_COPY, &part.activities) &&
               rocpd_add_activities(process, &regions, ACTIVITY_API, &part.activities);
    ARRAY_PUSH(&reader->parts, part);
    table_release(rows);
    id_map_done(&reader->agents_by_id);
    return done;
}

typedef ARRAY(Table *) TableArray;

/* Takes over the tables. NULL if there are none. */
static Table *concatenated(TableArray *tables)
{
    Table *table = table_of_parts(tables->items, tables->count);
    for (size_t i = 0; i < tables->count; i++) table_release(tables->items[i]);
    free(tables->items);
    return table;
}

static bool assemble(const Reader *reader, Task *task, Profile *profile)
{
    TableArray kernels = {0};
    TableArray processes = {0};
    TableArray activities = {0};
    rocpd_counters_finish(reader->counters);
    for (size_t i = 0; i < reader->parts.count; i++) {
        const Part *part = &reader->parts.items[i];
        if (part->activities) ARRAY_PUSH(&activities, table_retain(part->activities));
        if (part->activities && reader->parts.count > 1)
            table_add_process(part->activities, part->key, part->host);
        if (!part->dispatches) continue;
        rocpd_counters_add(reader->counters, i, part->dispatches);
        ARRAY_PUSH(&kernels, table_retain(part->dispatches));
        if (reader->parts.count == 1) continue;
        ARRAY_PUSH(&processes, table_new(part->dispatches->row_count));
        table_add_process(processes.items[processes.count - 1], part->key, part->host);
    }
    profile->tables[SUBJECT_ACTIVITIES] = concatenated(&activities);
    Table *keys = concatenated(&processes);
    Table *rows = concatenated(&kernels);
    Table *table = rows && table_drop_empty_columns(&rows, task)
                       ? dispatches_from_table(reader->input, rows, task)
                       : NULL;
    for (size_t i = 0; table && keys && i < keys->columns.count; i++)
        table_add(table, keys->columns.items[i]);
    profile->tables[SUBJECT_DISPATCHES] = table;
    const bool done = table || !rows;
    table_release(rows);
    table_release(keys);
    return done;
}

static bool publish(const Reader *reader, Task *task)
{
    const Input *input = reader->input;
    Profile *profile = profile_new(input->name, input->path, input->notices);
    if (!assemble(reader, task, profile) ||
        (profile_timeline_rows(profile) == 0 &&
         !error_input(&task->error, input->path, 0,
                      "it holds no dispatches, copies, API calls or ranges; record with rocprofv3 "
                      "--kernel-trace or --pmc"))) {
        profile_release(profile);
        return false;
    }
    profile->host = reader->parts.count == 1 ? reader->parts.items[0].host : NULL;
    profile->process_column = reader->parts.count > 1 ? PROCESS_KEY : NULL;
    profile->machine = agents_describe(reader->agents.items, reader->agents.count, input);
    profile->machine.hardware = HARDWARE_AMD_GPU;
    input->publish(input, profile);
    return true;
}

static bool read_rocpd(Database *database, const NameArray *tables, const Input *input, Task *task)
{
    if (!database_accepts(database, "SELECT json_valid('')"))
        notices_add(
            input->notices, input->path, 0,
            "this SQLite library lacks the JSON functions, so the GPU's properties and the messages of "
            "ROCTx ranges are not read");
    const size_t length = strlen(ROCPD_DISPATCH_TABLE);
    NameArray suffixes = {0};
    for (size_t i = 0; i < tables->count; i++)
        if (strncmp(tables->items[i], ROCPD_DISPATCH_TABLE, length) == 0)
            ARRAY_PUSH(&suffixes, tables->items[i] + length);
    Reader reader = {input, .counters = rocpd_counters_new(input)};
    bool done = true;
    for (size_t i = 0; done && i < suffixes.count; i++)
        done =
            read_process(&reader, &(RocpdProcess){database, input, suffixes.items[i], suffixes.count == 1});
    done = done && task_continues(task) && publish(&reader, task);
    for (size_t i = 0; i < reader.parts.count; i++) {
        table_release(reader.parts.items[i].dispatches);
        table_release(reader.parts.items[i].activities);
    }
    rocpd_counters_delete(reader.counters);
    free(reader.parts.items);
    free(reader.agents.items);
    free(suffixes.items);
    return done;
}

static bool recognises(Database *database, const NameArray *tables)
{
    (void)database;
    return tables_have_prefix(tables, ROCPD_DISPATCH_TABLE);
}

const DatabaseKind rocpd_database = {recognises, read_rocpd};
