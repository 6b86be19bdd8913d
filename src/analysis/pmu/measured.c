#include "measured.h"

#include <countertop/model/reading.h>
#include <countertop/model/row_set.h>
#include <countertop/query/grouping.h>

void measured_open(Measured *measured, const Selection *selection, Task *task)
{
    Grouping *kernels =
        grouping_new(task, selection->rows, table_standard(selection->table, COLUMN_KERNEL), 1);
    *measured = (Measured){kernels ? selection : NULL, task, .failed = !kernels};
    if (!kernels) return;
    for (size_t i = 0; i < 2 * kernels->count; i++) ARRAY_PUSH(&measured->rows, NO_ROW);
    for (uint32_t row = 0; row < selection->table->row_count; row++) {
        if (!row_set_has(selection->rows, row)) continue;
        const size_t first = 2 * (size_t)grouping_id(kernels, row);
        measured->rows.items[first] = MIN(measured->rows.items[first], row);
        measured->rows.items[first + 1] = row;
    }
    grouping_release(kernels);
}

void measured_done(Measured *measured)
{
    free(measured->rows.items);
}

static bool has_every_kernel(Measured *measured, const Column *column)
{
    const IndexArray *rows = &measured->rows;
    Block *values = NULL;
    measured->failed =
        measured->failed || !columns_gather(measured->task, column, 1, rows->items, rows->count, &values);
    if (measured->failed) return false;
    bool has_all = true;
    for (size_t i = 0; i < rows->count; i += 2)
        has_all &= values->tags[i] != VALUE_MISSING || values->tags[i + 1] != VALUE_MISSING;
    block_release(values);
    return has_all;
}

bool measured_has_counter(Measured *measured, const char *name)
{
    const Column *column = measured->selection ? table_find(measured->selection->table, name) : NULL;
    return column && !column->absent && has_every_kernel(measured, column);
}

bool measured_has_metric(Measured *measured, const Metric *metric)
{
    if (!measured->selection) return false;
    Compiler *compiler = measured->selection->compiler;
    const Attempt *attempt = compile_metric(compiler, metric);
    if (attempt->availability != METRIC_READY && attempt->availability != METRIC_WITHHELD) return false;
    ColumnArray inputs = {0};
    program_list_inputs(compiler_program(compiler), attempt->compiled.nodes[0], &inputs);
    bool has_all = true;
    for (size_t i = 0; has_all && i < inputs.count; i++)
        has_all = !inputs.items[i].is_counter || has_every_kernel(measured, &inputs.items[i]);
    free(inputs.items);
    return has_all;
}
