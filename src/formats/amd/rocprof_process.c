#include "rocprof_process.h"

#include <countertop/io/csv/packed.h>
#include <countertop/model/kernel_name.h>

KeptText process_keep_text(Process *process, Span text)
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

void process_add_dispatch(Process *process, const Value *values, bool has_counters)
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
    builder_set(rows, COLUMN_KERNEL, row, value_text(symbol->name));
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

static void add_call(const Process *process, const Call *call)
{
    const uint32_t message = call->activity == ACTIVITY_RANGE
                                 ? id_map_get(&process->messages_by_correlation, unpacked(call->correlation))
                                 : NO_INDEX;
    const Value values[STANDARD_COLUMN_COUNT] = {
        [COLUMN_KERNEL] = value_text(message == NO_INDEX ? operation_name(process, call)
                                                         : process->messages.items[message]),
        [COLUMN_START] = unpacked(call->start),
        [COLUMN_END] = unpacked(call->end),
        [COLUMN_PROCESS] = process->id,
        [COLUMN_THREAD] = unpacked(call->thread),
        [COLUMN_CORRELATION] = unpacked(call->correlation),
        [COLUMN_BYTES] = unpacked(call->bytes),
    };
    const bool is_plain_call = call->activity == ACTIVITY_RANGE && message == NO_INDEX;
    trace_add_activity(process->trace, is_plain_call ? ACTIVITY_API : call->activity, values);
}

void process_end(Process *process)
{
    Trace *trace = process->trace;
    for (size_t row = trace->run_start; row < trace->dispatches.row_count; row++) {
        builder_set(&trace->dispatches, COLUMN_PROCESS, row, process->id);
        name_kernel(process, row);
        number_agent(process, row);
    }
    add_readings(process);
    for (size_t i = 0; i < process->calls.count; i++) add_call(process, &process->calls.items[i]);
    trace_end_run(trace);
    process_done(process);
    *process = (Process){trace, .first_agent = trace->agents.count};
}

void process_done(Process *process)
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
    id_map_done(&process->traced);
    id_map_done(&process->counted);
}
