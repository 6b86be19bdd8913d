#include "json_process.h"

#include <countertop/base/packed.h>
#include <countertop/model/activity_rows.h>
#include <countertop/model/kernel_name.h>

#define AS_COLUMN(column, path) column,
static const size_t dispatch_columns[] = {DISPATCH_FIELDS(AS_COLUMN, "")};

static uint32_t row_of(const RowsById *rows, const Value *id)
{
    const bool is_low =
        id->tag == VALUE_INTEGER && id->integer >= 0 && id->integer < (Integer)rows->low.count;
    if (is_low && rows->low.items[id->integer] != NO_INDEX) return rows->low.items[id->integer];
    return rows->others.entries.count > 0 ? id_map_get(&rows->others, *id) : NO_INDEX;
}

static void set_row(RowsById *rows, const Value *id, size_t row)
{
    enum { MOST_SLOTS_PER_ROW = 8 };
    rows->count++;
    if (id->tag != VALUE_INTEGER || id->integer < 0 ||
        id->integer >= (Integer)rows->count * MOST_SLOTS_PER_ROW) {
        id_map_set(&rows->others, *id, row);
        return;
    }
    while (rows->low.count <= (size_t)id->integer) ARRAY_PUSH(&rows->low, NO_INDEX);
    rows->low.items[id->integer] = (uint32_t)row;
}

static void rows_by_id_done(RowsById *rows)
{
    free(rows->low.items);
    id_map_done(&rows->others);
}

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
static size_t row_for(Process *process, const Value *id, bool has_counters)
{
    RowsById *own = has_counters ? &process->counted : &process->traced;
    const uint32_t shared = row_of(has_counters ? &process->traced : &process->counted, id);
    const size_t row =
        shared != NO_INDEX && shared != row_of(own, id) ? shared : process->trace->dispatches.row_count++;
    set_row(own, id, row);
    return row;
}

static bool repeats_row(const Process *process, uint32_t row, const JsonValue *fields)
{
    Value values[TRACE_COLUMN_COUNT] = {0};
    for (size_t i = 0; i < COUNT_OF(dispatch_columns); i++) values[dispatch_columns[i]] = fields[i].number;
    return trace_is_replay(process->trace, row, values);
}

static void complete_row(TableBuilder *rows, size_t row, const JsonValue *fields, bool prevails)
{
    for (size_t i = 0; i < COUNT_OF(dispatch_columns); i++) {
        if (fields[i].number.tag != VALUE_INTEGER) continue;
        /* Setting a value that is there already would only unpack its block. */
        const Value known = builder_get(rows, dispatch_columns[i], row);
        if (known.tag == VALUE_MISSING || (prevails && known.integer != fields[i].number.integer))
            builder_set(rows, dispatch_columns[i], row, fields[i].number);
    }
}

/* For a row that has just been added. */
static void fill_row(Process *process, size_t row, const JsonValue *fields)
{
    TableBuilder *rows = &process->trace->dispatches;
    for (size_t i = 0; i < COUNT_OF(dispatch_columns); i++)
        if (fields[i].number.tag == VALUE_INTEGER)
            builder_set_integer(rows, dispatch_columns[i], row, (int64_t)fields[i].number.integer);
    TableBuilder *externals = &process->externals;
    if (externals->row_count == 0) builder_add_column(externals, NULL, COLUMN_NUMBER);
    builder_set(externals, 0, externals->row_count++, fields[DISPATCH_EXTERNAL].number);
    if (rows->row_count % BLOCK_ROWS != 0) return;
    builder_pack(rows, rows->row_count, process->trace->input->engine->strings);
    builder_pack(externals, externals->row_count, NULL);
}

void process_add_dispatch(Process *process, const JsonValue *fields, bool has_counters)
{
    TableBuilder *rows = &process->trace->dispatches;
    const size_t new_row = rows->row_count;
    const Value *id = &fields[PLACE_OF_COLUMN_DISPATCH].number;
    const uint32_t earlier = row_of(has_counters ? &process->counted : &process->traced, id);
    const bool is_replay = earlier != NO_INDEX && repeats_row(process, earlier, fields);
    const size_t row = is_replay ? earlier : row_for(process, id, has_counters);
    if (row == new_row)
        fill_row(process, row, fields);
    else if (!is_replay)
        complete_row(rows, row, fields, !has_counters);
    if (!has_counters) return;
    if (process->placed_readings < process->readings.count)
        process->readings.items[process->placed_readings].starts_pass = true;
    while (process->placed_readings < process->readings.count)
        process->readings.items[process->placed_readings++].row = row;
    if (process->trace->counters.descriptions.count > 0) add_readings(process);
}

/* For a column of whole numbers. */
static inline void set_known(TableBuilder *rows, size_t column, size_t row, const Value *number)
{
    if (number->tag == VALUE_INTEGER) builder_set_integer(rows, column, row, (int64_t)number->integer);
}

/* False if its name is empty. */
static bool name_kernel(Process *process, size_t row, Symbol *symbol)
{
    TableBuilder *rows = &process->trace->dispatches;
    if (!symbol->name)
        symbol->name = kernel_name_intern(
            process->trace->input->engine->strings,
            (Span){text_string(&process->texts) + symbol->spelling.start, symbol->spelling.length});
    uint32_t renamed = NO_INDEX;
    if (process->messages_by_external.entries.count > 0)
        renamed = id_map_get(&process->messages_by_external,
                             builder_get(&process->externals, 0, row - process->trace->process_start));
    const char *name = renamed == NO_INDEX ? symbol->name : process->messages.items[renamed];
    if (name) builder_set_text(rows, COLUMN_KERNEL, row, name);
    static const ColumnId registers[] = {COLUMN_VGPRS, COLUMN_AGPRS, COLUMN_SGPRS};
    for (size_t i = 0; i < COUNT_OF(symbol->registers); i++)
        set_known(rows, registers[i], row, &symbol->registers[i]);
    return name != NULL;
}

static void number_agent(Process *process, size_t row, uint32_t index)
{
    process->trace->agents.items[process->first_agent + index].used = true;
    set_known(&process->trace->dispatches, COLUMN_GPU, row, &process->agent_numbers.items[index]);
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

/* `values` is room for a row, in which other columns than these are missing. */
static void add_call(const Process *process, const Call *call, Value *values, ActivityRows *rows)
{
    const uint32_t message = call->domain.kind == ACTIVITY_RANGE
                                 ? id_map_get(&process->messages_by_correlation, unpacked(call->correlation))
                                 : NO_INDEX;
    values[COLUMN_KERNEL] =
        value_text(message == NO_INDEX ? operation_name(process, call) : process->messages.items[message]);
    values[COLUMN_START] = unpacked(call->start);
    values[COLUMN_END] = unpacked(call->end);
    values[COLUMN_PROCESS] = process->id;
    values[COLUMN_THREAD] = unpacked(call->thread);
    values[COLUMN_CORRELATION] = unpacked(call->correlation);
    values[COLUMN_BYTES] = unpacked(call->bytes);
    values[COLUMN_INNER_CALL] = call->domain.is_inner ? value_integer(1) : value_missing();
    values[COLUMN_GPU] = call->domain.kind != ACTIVITY_COPY
                             ? value_missing()
                             : copy_gpu(values[COLUMN_KERNEL], agent_number(process, call->source),
                                        agent_number(process, call->destination));
    const bool is_plain_call = call->domain.kind == ACTIVITY_RANGE && message == NO_INDEX;
    activity_rows_add(rows, is_plain_call ? ACTIVITY_API : call->domain.kind, values);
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
    id_map_done(&process->messages_by_external);
    builder_done(&process->externals);
    rows_by_id_done(&process->traced);
    rows_by_id_done(&process->counted);
}

/* Sets what the ids in a column stand for, from `first` to `end`, which lie in one block. */
static void look_up(const TableBuilder *rows, size_t column, size_t first, size_t end, const IdMap *map,
                    uint32_t *indices)
{
    enum { RECENT_IDS = 256 };
    IdEntry recent[RECENT_IDS];
    for (size_t i = 0; i < RECENT_IDS; i++)
        recent[i] = (IdEntry){(int64_t)i + 1}; /* which belongs in another place */
    Block *ids = builder_read_block(rows, column, first);
    for (size_t row = first; row < end; row++) {
        const Cell *cell =
            ids->tags[row % BLOCK_ROWS] == VALUE_INTEGER ? &ids->cells[row % BLOCK_ROWS] : NULL;
        IdEntry *known = cell ? &recent[(uint64_t)cell->integer % RECENT_IDS] : NULL;
        if (known && known->id != cell->integer)
            *known = (IdEntry){cell->integer, id_map_get(map, value_integer(cell->integer))};
        indices[row - first] = known ? known->index : NO_INDEX;
    }
    block_release(ids);
}

/* An agent that is not listed keeps its handle, which still tells it from the others. */
static void name_dispatches(Process *process)
{
    TableBuilder *rows = &process->trace->dispatches;
    for (size_t first = process->trace->process_start, end = 0; first < rows->row_count; first = end) {
        end = MIN(first - first % BLOCK_ROWS + BLOCK_ROWS, rows->row_count);
        uint32_t symbols[BLOCK_ROWS];
        uint32_t agents[BLOCK_ROWS];
        look_up(rows, TRACE_KERNEL_ID, first, end, &process->symbols_by_id, symbols);
        look_up(rows, COLUMN_GPU, first, end, &process->agents_by_handle, agents);
        for (size_t row = first; row < end; row++) {
            set_known(rows, COLUMN_PROCESS, row, &process->id);
            if (symbols[row - first] == NO_INDEX ||
                !name_kernel(process, row, &process->symbols.items[symbols[row - first]]))
                trace_name_by_id(process->trace, row);
            if (agents[row - first] != NO_INDEX) number_agent(process, row, agents[row - first]);
        }
        builder_pack(rows, end, process->trace->input->engine->strings);
    }
}

void process_publish_snapshot(const Process *process)
{
    const Trace *trace = process->trace;
    Input unheard = *trace->input;
    unheard.notices = unheard.time_notices = notices_new(unheard.engine->strings);
    Trace copy = {
        &unheard, builder_copy(&trace->dispatches), {&unheard, &copy.dispatches}, .is_partial = true};
    for (size_t i = 0; i < trace->agents.count; i++) ARRAY_PUSH(&copy.agents, trace->agents.items[i]);
    Process borrowed = *process;
    borrowed.trace = &copy;
    name_dispatches(&borrowed);
    trace_end_process(&copy, NULL);
    trace_publish(&copy, &(Task){0});
    trace_done(&copy);
    notices_release(unheard.notices);
}

void process_end(Process *process)
{
    Trace *trace = process->trace;
    name_dispatches(process);
    add_readings(process);
    ActivityRows rows;
    activity_rows_init(&rows, trace->input->engine->strings);
    Value values[STANDARD_COLUMN_COUNT] = {0};
    for (size_t i = 0; i < process->calls.count; i++)
        add_call(process, &process->calls.items[i], values, &rows);
    trace_end_process(trace,
                      activity_rows_finish(&rows, (Origin){trace->input->path, trace->input->notices}));
    activity_rows_done(&rows);
    process_done(process);
    *process = (Process){trace, .first_agent = trace->agents.count};
}
