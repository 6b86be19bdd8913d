#include "trace.h"

#include "rocprof_columns.h"
#include "rocprof_tables.h"
#include "rocprofv3.h"

#include <countertop/model/process_columns.h>
#include <countertop/model/sources.h>

/* The columns of a dispatch, in the order and under the names that rocprofv3's CSV has. */
static const struct {
    size_t index;
    const char *name;
} dispatch_columns[] = {
    {COLUMN_DISPATCH, "Dispatch_Id"},
    {COLUMN_KERNEL, "Kernel_Name"},
    {COLUMN_GPU, "Agent_Id"},
    {COLUMN_QUEUE, "Queue_Id"},
    {COLUMN_START, "Start_Timestamp"},
    {COLUMN_END, "End_Timestamp"},
    {COLUMN_PROCESS, "Process_Id"},
    {COLUMN_THREAD, "Thread_Id"},
    {TRACE_STREAM, "Stream_Id"},
    {TRACE_KERNEL_ID, "Kernel_Id"},
    {COLUMN_CORRELATION, "Correlation_Id"},
    {COLUMN_LDS, "Group_Segment_Size"},
    {COLUMN_SCRATCH, "Private_Segment_Size"},
    {COLUMN_VGPRS, "VGPR_Count"},
    {COLUMN_AGPRS, "Accum_VGPR_Count"},
    {COLUMN_SGPRS, "SGPR_Count"},
    {COLUMN_WORKGROUP_X, "Workgroup_Size_X"},
    {COLUMN_WORKGROUP_Y, "Workgroup_Size_Y"},
    {COLUMN_WORKGROUP_Z, "Workgroup_Size_Z"},
    {COLUMN_GRID_X, "Grid_Size_X"},
    {COLUMN_GRID_Y, "Grid_Size_Y"},
    {COLUMN_GRID_Z, "Grid_Size_Z"},
};

void trace_init(Trace *trace, const Input *input)
{
    *trace = (Trace){input, .counters = {input, &trace->dispatches}};
    for (size_t i = 0; i < TRACE_COLUMN_COUNT; i++)
        builder_add_column(&trace->dispatches, NULL, i == COLUMN_KERNEL ? COLUMN_TEXT : COLUMN_NUMBER);
    for (size_t i = 0; i < COUNT_OF(dispatch_columns); i++)
        trace->dispatches.columns.items[dispatch_columns[i].index].name = dispatch_columns[i].name;
}

void trace_done(Trace *trace)
{
    builder_done(&trace->dispatches);
    counter_set_done(&trace->counters);
    for (size_t i = 0; i < trace->processes.count; i++) table_release(trace->processes.items[i].activities);
    free(trace->agents.items);
    free(trace->processes.items);
}

void trace_name_by_id(Trace *trace, size_t row)
{
    const Value id = builder_get(&trace->dispatches, TRACE_KERNEL_ID, row);
    builder_set(&trace->dispatches, COLUMN_KERNEL, row, name_of_kernel_id(trace->input->engine->strings, id));
    note_unnamed_kernels(trace->input);
}

bool trace_is_replay(const Trace *trace, uint32_t row, const Value *values)
{
    static const size_t alike[] = {TRACE_KERNEL_ID, COLUMN_GPU, COLUMN_THREAD, COLUMN_CORRELATION};
    bool is_replay =
        row != NO_INDEX && values[COLUMN_DISPATCH].integer > 0; /* 0 is an id that was never set */
    for (size_t i = 0; is_replay && i < COUNT_OF(alike); i++)
        is_replay = value_compare(builder_get(&trace->dispatches, alike[i], row), values[alike[i]]) == 0;
    return is_replay;
}

void trace_end_process(Trace *trace, Table *activities)
{
    const size_t end = trace->dispatches.row_count;
    TraceProcess process = {strings_printf(trace->input->engine->strings, "%zu", trace->processes.count),
                            trace->host, end, activities};
    ARRAY_PUSH(&trace->processes, process);
    trace->host = NULL;
    trace->process_start = end;
    counter_set_end_process(&trace->counters);
}

/* Says of each dispatch which process it is from. */
static void add_processes(const Trace *trace, Table *table)
{
    if (trace->processes.count < 2) return;
    Block *keys = block_new(table->row_count);
    Block *hosts = block_new(table->row_count);
    for (size_t i = 0, row = 0; i < trace->processes.count; i++) {
        const TraceProcess *process = &trace->processes.items[i];
        for (; row < process->dispatch_end; row++) {
            block_set(keys, row, value_text(process->key));
            block_set(hosts, row, value_text(process->host));
        }
    }
    table_add_block(table, process_key_column(), keys);
    table_add_block(table, process_host_column(), hosts);
}

/* NULL if there are none. */
static Table *finish_activities(const Trace *trace)
{
    ARRAY(Table *) parts = {0};
    for (size_t i = 0; i < trace->processes.count; i++) {
        const TraceProcess *process = &trace->processes.items[i];
        if (!process->activities) continue;
        ARRAY_PUSH(&parts, process->activities);
        if (trace->processes.count > 1) table_add_process(process->activities, process->key, process->host);
    }
    Table *table = table_of_parts(parts.items, parts.count);
    free(parts.items);
    return table;
}

/* The counters come last. Takes over the table. */
static Table *in_order_of_csv(Table *built)
{
    Table *table = table_new(built->row_count);
    const Column *column = built->columns.items;
    const Column *end = column + built->columns.count;
    const Column *own[TRACE_COLUMN_COUNT] = {0};
    for (; column < end && column->field < TRACE_COLUMN_COUNT; column++) own[column->field] = column;
    for (size_t i = 0; i < COUNT_OF(dispatch_columns); i++)
        if (own[dispatch_columns[i].index]) table_add(table, *own[dispatch_columns[i].index]);
    while (column < end) table_add(table, *column++);
    table_release(built);
    return table;
}

static Table *finish_dispatches(Trace *trace, Task *task)
{
    const Input *input = trace->input;
    counter_set_finish(&trace->counters);
    Table *rows = in_order_of_csv(builder_finish(&trace->dispatches));
    Table *table = dispatches_from_table(input, rows, task);
    if (table) add_processes(trace, table);
    table_release(rows);
    return table;
}

bool trace_publish(Trace *trace, Task *task)
{
    const Input *input = trace->input;
    if (!task_continues(task)) return false;
    Table *dispatches = NULL;
    if (trace->dispatches.row_count > 0) {
        dispatches = finish_dispatches(trace, task);
        if (!dispatches) return false;
    }
    Table *activities = finish_activities(trace);
    if (!dispatches && !activities)
        return error_input(&task->error, input->path, 0,
                           "it holds no dispatches, copies, API calls or ranges; record with rocprofv3 "
                           "--kernel-trace or --pmc");
    Profile *profile = profile_new(input->name, input->path, input->notices);
    profile->tables[SUBJECT_DISPATCHES] = dispatches;
    profile->tables[SUBJECT_ACTIVITIES] = activities;
    profile->host = trace->processes.count == 1 ? trace->processes.items[0].host : NULL;
    profile->process_column = trace->processes.count > 1 ? PROCESS_KEY : NULL;
    profile->machine = agents_describe(trace->agents.items, trace->agents.count, input);
    profile->machine.hardware = HARDWARE_AMD_GPU;
    profile->partial = trace->is_partial;
    input->publish(input, profile);
    return true;
}
