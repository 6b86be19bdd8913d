/* rocprofv3's JSON. */
#include "trace.h"

#include <countertop/io/csv/packed.h>
#include <countertop/io/format.h>
#include <countertop/io/json_stream.h>
#include <countertop/model/activity_rows.h>
#include <countertop/model/kernel_name.h>

/* One process of rocprofv3's JSON. Its records refer to each other by number and may come in any order, so
 * names are looked up at its end. */

enum { DISPATCH_EXTERNAL = TRACE_COLUMN_COUNT, DISPATCH_FIELD_COUNT };

/* A part of `Process.texts`. */
typedef struct KeptText {
    size_t start;
    size_t length;
} KeptText;

/* Most symbols are never launched, so a name is cleaned and interned only when it is first needed. */
typedef struct Symbol {
    KeptText spelling;
    const char *name;
    Value registers[3]; /* vector, accumulation and scalar */
} Symbol;

typedef struct Reading {
    Value counter;
    Value value;
    size_t row;
    bool starts_pass; /* it is the first of its record */
} Reading;

/* Each number is PACKED_MISSING where the record lacks it. */
typedef struct Call {
    int64_t kind;
    int64_t operation;
    int64_t start;
    int64_t end;
    int64_t thread;
    int64_t correlation;
    int64_t bytes;
    int64_t source; /* the handles of a copy's agents */
    int64_t destination;
    Domain domain; /* ACTIVITY_RANGE for any call of ROCTx */
} Call;

/* Zero it and set `trace`. Until the end, the trace's column of agents holds their handles. */
typedef struct Process {
    Trace *trace;
    Value id;
    Text texts;
    ARRAY(Symbol) symbols;
    IdMap symbols_by_id;
    size_t first_agent;         /* in the trace */
    ARRAY(Value) agent_numbers; /* from that one on */
    IdMap agents_by_handle;
    NameArray operations; /* of one kind after another */
    IndexArray kind_ends; /* in `operations` */
    NameArray messages;   /* of ROCTx */
    IdMap messages_by_correlation;
    IdMap messages_by_external; /* the names that --kernel-rename gives */
    ARRAY(Value) externals;     /* the external correlation id of each of its dispatches */
    ARRAY(Call) calls;
    ARRAY(Reading) readings; /* that wait for their dispatch's row or their counter's name */
    size_t placed_readings;  /* the first so many have their row */
    IdMap traced;            /* rows by dispatch id, that have had a record of the trace */
    IdMap counted;           /* the same, for records of counters */
} Process;

static KeptText process_keep_text(Process *process, Span text)
{
    const KeptText kept = {process->texts.length, text.length};
    if (text.length > 0) text_append(&process->texts, text);
    return kept;
}

static void add_readings(Process *process)
{
    for (size_t i = 0; i < process->placed_readings; i++) {
        const Reading *reading = &process->readings.items[i];
        if (reading->starts_pass) counter_set_begin_pass(&process->trace->counters);
        counter_set_add(&process->trace->counters, reading->row, reading->counter, reading->value);
    }
    process->readings.count = process->placed_readings = 0;
}

/* A dispatch that was both traced and counted has a record of each, and they share a row. */
static size_t row_for(Process *process, Value id, bool has_counters)
{
    IdMap *own = has_counters ? &process->counted : &process->traced;
    const uint32_t shared = id_map_get(has_counters ? &process->traced : &process->counted, id);
    const size_t row =
        shared != NO_INDEX && shared != id_map_get(own, id) ? shared : process->trace->dispatches.row_count++;
    id_map_set(own, id, row);
    return row;
}

/* `values` has DISPATCH_FIELD_COUNT. A record of counters takes the readings since the last one. */
static void process_add_dispatch(Process *process, const Value *values, bool has_counters)
{
    TableBuilder *rows = &process->trace->dispatches;
    const uint32_t earlier =
        id_map_get(has_counters ? &process->counted : &process->traced, values[COLUMN_DISPATCH]);
    const bool is_replay = trace_is_replay(process->trace, earlier, values);
    const size_t row = is_replay ? earlier : row_for(process, values[COLUMN_DISPATCH], has_counters);
    for (size_t i = 0; !is_replay && i < TRACE_COLUMN_COUNT; i++)
        if (values[i].tag != VALUE_MISSING &&
            (!has_counters || builder_get(rows, i, row).tag == VALUE_MISSING))
            builder_set(rows, i, row, values[i]);
    if (row - process->trace->process_start == process->externals.count)
        ARRAY_PUSH(&process->externals, values[DISPATCH_EXTERNAL]);
    if (!has_counters) return;
    if (process->placed_readings < process->readings.count)
        process->readings.items[process->placed_readings].starts_pass = true;
    while (process->placed_readings < process->readings.count)
        process->readings.items[process->placed_readings++].row = row;
    if (process->trace->counters.descriptions.count > 0) add_readings(process);
}

static void name_kernel(Process *process, size_t row)
{
    TableBuilder *rows = &process->trace->dispatches;
    const uint32_t index = id_map_get(&process->symbols_by_id, builder_get(rows, TRACE_KERNEL_ID, row));
    if (index == NO_INDEX) return;
    Symbol *symbol = &process->symbols.items[index];
    if (!symbol->name)
        symbol->name = kernel_name_intern(
            process->trace->input->engine->strings,
            (Span){text_string(&process->texts) + symbol->spelling.start, symbol->spelling.length});
    const uint32_t renamed = id_map_get(&process->messages_by_external,
                                        process->externals.items[row - process->trace->process_start]);
    builder_set(rows, COLUMN_KERNEL, row,
                value_text(renamed == NO_INDEX ? symbol->name : process->messages.items[renamed]));
    static const ColumnId registers[] = {COLUMN_VGPRS, COLUMN_AGPRS, COLUMN_SGPRS};
    for (size_t i = 0; i < COUNT_OF(symbol->registers); i++)
        if (symbol->registers[i].tag != VALUE_MISSING)
            builder_set(rows, registers[i], row, symbol->registers[i]);
}

/* An agent that is not listed keeps its handle, which still tells it from the others. */
static void number_agent(Process *process, size_t row)
{
    Trace *trace = process->trace;
    const uint32_t index =
        id_map_get(&process->agents_by_handle, builder_get(&trace->dispatches, COLUMN_GPU, row));
    if (index == NO_INDEX) return;
    trace->agents.items[process->first_agent + index].used = true;
    if (process->agent_numbers.items[index].tag != VALUE_MISSING)
        builder_set(&trace->dispatches, COLUMN_GPU, row, process->agent_numbers.items[index]);
}

static Value unpacked(int64_t number)
{
    return number == PACKED_MISSING ? value_missing() : value_integer(number);
}

static const char *operation_name(const Process *process, const Call *call)
{
    if (call->kind < 0 || (size_t)call->kind >= process->kind_ends.count || call->operation < 0) return NULL;
    const size_t index =
        (call->kind > 0 ? process->kind_ends.items[call->kind - 1] : 0) + (size_t)call->operation;
    return index < process->kind_ends.items[call->kind] ? process->operations.items[index] : NULL;
}

static Value agent_number(const Process *process, int64_t handle)
{
    const uint32_t index = id_map_get(&process->agents_by_handle, unpacked(handle));
    return index == NO_INDEX || process->agent_numbers.items[index].tag == VALUE_MISSING
               ? unpacked(handle)
               : process->agent_numbers.items[index];
}

static void add_call(const Process *process, const Call *call, ActivityRows *rows)
{
    const uint32_t message = call->domain.kind == ACTIVITY_RANGE
                                 ? id_map_get(&process->messages_by_correlation, unpacked(call->correlation))
                                 : NO_INDEX;
    Value values[STANDARD_COLUMN_COUNT] = {
        [COLUMN_KERNEL] = value_text(message == NO_INDEX ? operation_name(process, call)
                                                         : process->messages.items[message]),
        [COLUMN_START] = unpacked(call->start),
        [COLUMN_END] = unpacked(call->end),
        [COLUMN_PROCESS] = process->id,
        [COLUMN_THREAD] = unpacked(call->thread),
        [COLUMN_CORRELATION] = unpacked(call->correlation),
        [COLUMN_BYTES] = unpacked(call->bytes),
        [COLUMN_INNER_CALL] = call->domain.is_inner ? value_integer(1) : value_missing(),
    };
    if (call->domain.kind == ACTIVITY_COPY)
        values[COLUMN_GPU] = copy_gpu(values[COLUMN_KERNEL], agent_number(process, call->source),
                                      agent_number(process, call->destination));
    const bool is_plain_call = call->domain.kind == ACTIVITY_RANGE && message == NO_INDEX;
    activity_rows_add(rows, is_plain_call ? ACTIVITY_API : call->domain.kind, values);
}

static void process_done(Process *process)
{
    text_done(&process->texts);
    free(process->symbols.items);
    free(process->agent_numbers.items);
    free(process->operations.items);
    free(process->kind_ends.items);
    free(process->messages.items);
    free(process->calls.items);
    free(process->readings.items);
    id_map_done(&process->symbols_by_id);
    id_map_done(&process->agents_by_handle);
    id_map_done(&process->messages_by_correlation);
    id_map_done(&process->messages_by_external);
    free(process->externals.items);
    id_map_done(&process->traced);
    id_map_done(&process->counted);
}

/* Adds the process to the trace, and leaves the struct ready for the next one. */
static void process_end(Process *process)
{
    Trace *trace = process->trace;
    for (size_t row = trace->process_start; row < trace->dispatches.row_count; row++) {
        builder_set(&trace->dispatches, COLUMN_PROCESS, row, process->id);
        name_kernel(process, row);
        number_agent(process, row);
    }
    add_readings(process);
    ActivityRows rows;
    activity_rows_init(&rows, trace->input->engine->strings);
    for (size_t i = 0; i < process->calls.count; i++) add_call(process, &process->calls.items[i], &rows);
    trace_end_process(trace,
                      activity_rows_finish(&rows, (Origin){trace->input->path, trace->input->notices}));
    activity_rows_done(&rows);
    process_done(process);
    *process = (Process){trace, .first_agent = trace->agents.count};
}

/* Which records are read, and where their fields lie. */

#define ROOT_KEY "rocprofiler-sdk-tool"

enum { MOST_INSTANCES = 1 << 20 };

typedef struct Reader {
    Process process;
    CounterDescription counter; /* what the dimensions of the one at hand have said */
} Reader;

static const char *intern(const Process *process, Span text)
{
    return strings_intern_present(process->trace->input->engine->strings, text);
}

static const JsonField process_fields[] = {{"metadata.pid"}, {"metadata.node.hostname", JSON_TEXT}};

static void take_process(void *context, const JsonValue *values)
{
    Process *process = &((Reader *)context)->process;
    process->id = values[0].number;
    process->trace->host = intern(process, values[1].text);
    process_end(process);
}

enum { AGENT_HANDLE = AGENT_PROPERTY_COUNT, AGENT_NODE, AGENT_LOGICAL_NODE };

static const JsonField agent_fields[] = {
    [AGENT_NAME] = {"name", JSON_TEXT},
    [AGENT_PRODUCT_NAME] = {"product_name", JSON_TEXT},
    [AGENT_DEVICE_ID] = {"device_id"},
    [AGENT_CU_COUNT] = {"cu_count"},
    [AGENT_SIMD_PER_CU] = {"simd_per_cu"},
    [AGENT_NUM_XCC] = {"num_xcc"},
    [AGENT_NUM_SHADER_BANKS] = {"num_shader_banks"},
    [AGENT_MAX_WAVES_PER_CU] = {"max_waves_per_cu"},
    [AGENT_WAVE_FRONT_SIZE] = {"wave_front_size"},
    [AGENT_MAX_ENGINE_CLK_FCOMPUTE] = {"max_engine_clk_fcompute"},
    [AGENT_HANDLE] = {"id.handle"},
    [AGENT_NODE] = {"node_id"},
    [AGENT_LOGICAL_NODE] = {"logical_node_id"},
};

static void take_agent(void *context, const JsonValue *values)
{
    Process *process = &((Reader *)context)->process;
    Agent agent = {0};
    for (size_t i = 0; i < AGENT_PROPERTY_COUNT; i++)
        agent.properties[i] = agent_fields[i].type == JSON_TEXT ? value_text(intern(process, values[i].text))
                                                                : values[i].number;
    ARRAY_PUSH(&process->trace->agents, agent);
    id_map_set(&process->agents_by_handle, values[AGENT_HANDLE].number, process->agent_numbers.count);
    const bool is_logical = values[AGENT_LOGICAL_NODE].number.tag != VALUE_MISSING;
    ARRAY_PUSH(&process->agent_numbers, values[is_logical ? AGENT_LOGICAL_NODE : AGENT_NODE].number);
}

enum { SYMBOL_ID, SYMBOL_FORMATTED, SYMBOL_MANGLED, SYMBOL_VGPRS, SYMBOL_AGPRS, SYMBOL_SGPRS };

static const JsonField symbol_fields[] = {
    [SYMBOL_ID] = {"kernel_id"},
    [SYMBOL_FORMATTED] = {"formatted_kernel_name", JSON_TEXT},
    [SYMBOL_MANGLED] = {"kernel_name", JSON_TEXT},
    [SYMBOL_VGPRS] = {"arch_vgpr_count"},
    [SYMBOL_AGPRS] = {"accum_vgpr_count"},
    [SYMBOL_SGPRS] = {"sgpr_count"},
};

static void take_symbol(void *context, const JsonValue *values)
{
    Process *process = &((Reader *)context)->process;
    const Span mangled = values[SYMBOL_MANGLED].text;
    const Span formatted = values[SYMBOL_FORMATTED].text;
    if (mangled.bytes && mangled.length == 0) return; /* it only fills a gap between the ids */
    id_map_set(&process->symbols_by_id, values[SYMBOL_ID].number, process->symbols.count);
    ARRAY_PUSH(
        &process->symbols,
        (Symbol){process_keep_text(process, formatted.length > 0 ? formatted : mangled),
                 NULL,
                 {values[SYMBOL_VGPRS].number, values[SYMBOL_AGPRS].number, values[SYMBOL_SGPRS].number}});
}

enum { DIMENSION_NAME, DIMENSION_SIZE };

static const JsonField dimension_fields[] = {
    [DIMENSION_NAME] = {"name", JSON_TEXT}, [DIMENSION_SIZE] = {"instance_size"}};

static void take_dimension(void *context, const JsonValue *values)
{
    CounterDescription *counter = &((Reader *)context)->counter;
    const Span name = values[DIMENSION_NAME].text;
    const Value size = values[DIMENSION_SIZE].number;
    if (size.tag != VALUE_INTEGER || size.integer < 1) return;
    const Integer instances = (Integer)MAX(counter->instances, 1) * size.integer;
    counter->instances = (size_t)MIN(instances, MOST_INSTANCES);
    const bool is_known =
        name.bytes && (span_is(name, "DIMENSION_XCC") || span_is(name, "DIMENSION_INSTANCE"));
    if (size.integer > 1 && !is_known) counter->has_other_dimensions = true;
}

enum { COUNTER_ID, COUNTER_NAME, COUNTER_EXPRESSION };

static const JsonField counter_fields[] = {[COUNTER_ID] = {"id.handle"},
                                           [COUNTER_NAME] = {"name", JSON_TEXT},
                                           [COUNTER_EXPRESSION] = {"expression", JSON_TEXT}};

static void take_counter(void *context, const JsonValue *values)
{
    Reader *reader = context;
    reader->counter.id = values[COUNTER_ID].number;
    reader->counter.name = intern(&reader->process, values[COUNTER_NAME].text);
    reader->counter.derived = values[COUNTER_EXPRESSION].text.length > 0;
    counter_set_describe(&reader->process.trace->counters, reader->counter);
    reader->counter = (CounterDescription){0};
}

enum { READING_COUNTER, READING_VALUE };

static const JsonField reading_fields[] = {
    [READING_COUNTER] = {"counter_id.handle"}, [READING_VALUE] = {"value", JSON_NUMBER}};

static void take_reading(void *context, const JsonValue *values)
{
    Process *process = &((Reader *)context)->process;
    ARRAY_PUSH(&process->readings, (Reading){values[READING_COUNTER].number, values[READING_VALUE].number});
}

/* A record of counters has most of them one level down. */
#define DISPATCH_FIELDS(within)                                                                             \
    [COLUMN_DISPATCH] = {within "dispatch_info.dispatch_id"},                                               \
    [COLUMN_GPU] = {within "dispatch_info.agent_id.handle"},                                                \
    [COLUMN_QUEUE] = {within "dispatch_info.queue_id.handle"}, [COLUMN_START] = {within "start_timestamp"}, \
    [COLUMN_END] = {within "end_timestamp"}, [COLUMN_THREAD] = {"thread_id"},                               \
    [TRACE_STREAM] = {"stream_id.handle"}, [TRACE_KERNEL_ID] = {within "dispatch_info.kernel_id"},          \
    [COLUMN_CORRELATION] = {within "correlation_id.internal"},                                              \
    [DISPATCH_EXTERNAL] = {within "correlation_id.external", JSON_NUMBER},                                  \
    [COLUMN_LDS] = {within "dispatch_info.group_segment_size"},                                             \
    [COLUMN_SCRATCH] = {within "dispatch_info.private_segment_size"}, [COLUMN_VGPRS] = {"arch_vgpr_count"}, \
    [COLUMN_SGPRS] = {"sgpr_count"}, [COLUMN_WORKGROUP_X] = {within "dispatch_info.workgroup_size.x"},      \
    [COLUMN_WORKGROUP_Y] = {within "dispatch_info.workgroup_size.y"},                                       \
    [COLUMN_WORKGROUP_Z] = {within "dispatch_info.workgroup_size.z"},                                       \
    [COLUMN_GRID_X] = {within "dispatch_info.grid_size.x"},                                                 \
    [COLUMN_GRID_Y] = {within "dispatch_info.grid_size.y"},                                                 \
    [COLUMN_GRID_Z] = {within "dispatch_info.grid_size.z"}

static const JsonField traced_fields[DISPATCH_FIELD_COUNT] = {DISPATCH_FIELDS("")};
static const JsonField counted_fields[DISPATCH_FIELD_COUNT] = {DISPATCH_FIELDS("dispatch_data.")};

static void take_dispatch(Reader *reader, const JsonValue *fields, bool has_counters)
{
    Value values[DISPATCH_FIELD_COUNT];
    for (size_t i = 0; i < DISPATCH_FIELD_COUNT; i++) values[i] = fields[i].number;
    process_add_dispatch(&reader->process, values, has_counters);
}

static void take_traced(void *context, const JsonValue *values)
{
    take_dispatch(context, values, false);
}

static void take_counted(void *context, const JsonValue *values)
{
    take_dispatch(context, values, true);
}

static const JsonField operation_fields[] = {{"", JSON_TEXT}};

static void take_operation(void *context, const JsonValue *values)
{
    Process *process = &((Reader *)context)->process;
    ARRAY_PUSH(&process->operations, intern(process, values[0].text));
}

static void take_kind(void *context, const JsonValue *values)
{
    Process *process = &((Reader *)context)->process;
    (void)values;
    ARRAY_PUSH(&process->kind_ends, (uint32_t)process->operations.count);
}

enum { MESSAGE_CORRELATION, MESSAGE_TEXT };

static const JsonField message_fields[] = {
    [MESSAGE_CORRELATION] = {"key", JSON_NUMBER}, [MESSAGE_TEXT] = {"value", JSON_TEXT}};

static void take_message(void *context, const JsonValue *values)
{
    Process *process = &((Reader *)context)->process;
    id_map_set(&process->messages_by_correlation, values[MESSAGE_CORRELATION].number,
               process->messages.count);
    ARRAY_PUSH(&process->messages, intern(process, values[MESSAGE_TEXT].text));
}

static void take_new_name(void *context, const JsonValue *values)
{
    Process *process = &((Reader *)context)->process;
    id_map_set(&process->messages_by_external, values[MESSAGE_CORRELATION].number, process->messages.count);
    ARRAY_PUSH(&process->messages,
               kernel_name_intern(process->trace->input->engine->strings, values[MESSAGE_TEXT].text));
}

/* In the order of a Call's members. */
static const JsonField call_fields[] = {
    {"kind"},          {"operation"},           {"start_timestamp"},
    {"end_timestamp"}, {"thread_id"},           {"correlation_id.internal"},
    {"bytes"},         {"src_agent_id.handle"}, {"dst_agent_id.handle"}};

static void take_call(Reader *reader, const JsonValue *values, Domain domain)
{
    int64_t numbers[COUNT_OF(call_fields)];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] =
            values[i].number.tag == VALUE_INTEGER ? (int64_t)values[i].number.integer : PACKED_MISSING;
    ARRAY_PUSH(&reader->process.calls, (Call){numbers[0], numbers[1], numbers[2], numbers[3], numbers[4],
                                              numbers[5], numbers[6], numbers[7], numbers[8], domain});
}

static void take_copy(void *context, const JsonValue *values)
{
    take_call(context, values, (Domain){ACTIVITY_COPY});
}

static void take_api_call(void *context, const JsonValue *values)
{
    take_call(context, values, (Domain){ACTIVITY_API});
}

static void take_hsa_call(void *context, const JsonValue *values)
{
    take_call(context, values, (Domain){ACTIVITY_API, .is_inner = true});
}

static void take_marker(void *context, const JsonValue *values)
{
    take_call(context, values, (Domain){ACTIVITY_RANGE});
}

#define RECORD(path, fields, take)                          \
    {                                                       \
        ROOT_KEY ".[]" path, fields, COUNT_OF(fields), take \
    }

static const JsonRecord records[] = {
    RECORD("", process_fields, take_process),
    RECORD(".agents.[]", agent_fields, take_agent),
    RECORD(".kernel_symbols.[]", symbol_fields, take_symbol),
    RECORD(".counters.[]", counter_fields, take_counter),
    RECORD(".counters.[].dimensions.[]", dimension_fields, take_dimension),
    {ROOT_KEY ".[].strings.buffer_records.[]", NULL, 0, take_kind},
    RECORD(".strings.buffer_records.[].operations.[]", operation_fields, take_operation),
    RECORD(".strings.marker_api.[]", message_fields, take_message),
    RECORD(".strings.correlation_id.external.[]", message_fields, take_new_name),
    RECORD(".callback_records.counter_collection.[]", counted_fields, take_counted),
    RECORD(".callback_records.counter_collection.[].records.[]", reading_fields, take_reading),
    RECORD(".buffer_records.kernel_dispatch.[]", traced_fields, take_traced),
    RECORD(".buffer_records.memory_copy.[]", call_fields, take_copy),
    RECORD(".buffer_records.marker_api.[]", call_fields, take_marker),
    RECORD(".buffer_records.hsa_api.[]", call_fields, take_hsa_call),
    RECORD(".buffer_records.*_api.[]", call_fields, take_api_call),
};

static bool recognises(const Input *input)
{
    return json_has_key(input, ROOT_KEY);
}

static bool read_json(const Input *input, Task *task)
{
    Trace trace;
    trace_init(&trace, input);
    Reader reader = {.process = {&trace}};
    const bool done =
        json_read(input, task, records, COUNT_OF(records), &reader) && trace_publish(&trace, task);
    process_done(&reader.process);
    trace_done(&trace);
    return done;
}

const Format rocprof_json_format = {"rocprofv3 JSON", recognises, read_json, .holds_execution = true,
                                    .hardware = HARDWARE_AMD_GPU};
