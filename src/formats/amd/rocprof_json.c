/* rocprofv3's JSON: which records are read, and where their fields lie. */
#include "json_process.h"

#include <countertop/base/packed.h>
#include <countertop/io/format.h>
#include <countertop/io/json_stream.h>
#include <countertop/io/snapshot_pace.h>
#include <countertop/model/kernel_name.h>

#define ROOT_KEY "rocprofiler-sdk-tool"

enum { MOST_INSTANCES = 1 << 20 };

typedef struct Reader {
    Process process;
    CounterDescription counter; /* what the dimensions of the one at hand have said */
    SnapshotPace pace;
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

#define AS_FIELD(column, path) {path},
static const JsonField traced_fields[DISPATCH_FIELD_COUNT] = {
    DISPATCH_FIELDS(AS_FIELD, ""){"correlation_id.external", JSON_NUMBER}};
static const JsonField counted_fields[DISPATCH_FIELD_COUNT] = {
    DISPATCH_FIELDS(AS_FIELD, "dispatch_data."){"dispatch_data.correlation_id.external", JSON_NUMBER}};

static void take_dispatch(Reader *reader, const JsonValue *fields, bool has_counters)
{
    const Trace *trace = reader->process.trace;
    process_add_dispatch(&reader->process, fields, has_counters);
    if (trace->processes.count > 0 || reader->process.symbols.count == 0 ||
        !snapshot_begin(&reader->pace, trace->input, trace->dispatches.row_count))
        return;
    process_publish_snapshot(&reader->process);
    snapshot_end(&reader->pace);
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
