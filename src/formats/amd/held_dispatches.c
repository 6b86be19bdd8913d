#include "held_dispatches.h"

#include "rocprof_columns.h"

#include <countertop/model/reading.h>

/* Judges by the first block, as a CSV file is judged by its first rows. */
static bool add_others(const Schema *schema, DispatchParts *parts, const ColumnArray *columns, Task *task)
{
    if (columns->count == 0) return true;
    ReadPlan *plan = read_plan_new(columns->items, columns->count);
    Block **samples = memory_zeroed(columns->count, sizeof *samples);
    const bool done = read_plan_run(plan, task, 0, samples);
    for (size_t i = 0; done && i < columns->count; i++) {
        Column column = columns->items[i];
        rocprof_classify(schema, &column, !memchr(samples[i]->tags, VALUE_REAL, samples[i]->rows));
        ARRAY_PUSH(&parts->others, column);
    }
    blocks_release(samples, columns->count);
    free(samples);
    read_plan_delete(plan);
    return done;
}

Table *dispatches_from_table(const Input *input, const Table *rows, Task *task)
{
    DispatchParts parts = {input->engine->strings, .origin = {input->path, input->time_notices}};
    ColumnArray others = {0};
    for (size_t i = 0; i < rows->columns.count; i++) {
        const Column *column = &rows->columns.items[i];
        const ColumnId id = rocprof_column_id(span_of(column->name));
        const bool is_first = id != COLUMN_NONE && !parts.standard[id];
        if (is_first) parts.standard[id] = column;
        if (!is_first || !dispatches_lead_with(id)) ARRAY_PUSH(&others, *column);
    }
    const bool done =
        add_others(input->engine->schema, &parts, &others, task) && dispatches_check_clocks(&parts, task);
    Table *table = done ? rocprof_assemble(&parts) : NULL;
    free(parts.others.items);
    free(others.items);
    return table;
}
