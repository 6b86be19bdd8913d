#include "rocprof_tables.h"

#include "rocprof_columns.h"

#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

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

Table *activities_from_table(const Input *input, const Table *rows, const Column *name, ActivityKind kind)
{
    static const ColumnId kept[] = {COLUMN_START, COLUMN_END, COLUMN_PROCESS, COLUMN_THREAD,
                                    COLUMN_CORRELATION};
    ActivityParts parts = {
        input->engine->strings, kind, {[COLUMN_KERNEL] = name}, {input->path, input->notices}};
    for (const Column *column = rows->columns.items; column < rows->columns.items + rows->columns.count;
         column++)
        for (size_t i = 0; i < COUNT_OF(kept); i++)
            if (!parts.standard[kept[i]] && rocprof_name_means(span_of(column->name), kept[i]))
                parts.standard[kept[i]] = column;
    return activities_assemble(&parts);
}

void profile_add_activities(Profile *profile, Table *more)
{
    Table **own = &profile->tables[SUBJECT_ACTIVITIES];
    Table *const parts[] = {*own, more};
    if (!more) return;
    *own = *own ? table_concatenate(parts, COUNT_OF(parts)) : table_retain(more);
    table_release(parts[0]);
    table_release(more);
}

enum { OPERATION, KERNEL_NAME, OPERATION_INPUT_COUNT };

typedef struct Operations {
    IndexArray kernels;
    IndexArray copies;
} Operations;

/* HIP calls a barrier a Marker. It only waits for other work, so it is neither a kernel nor a copy. */
static bool sort_operations(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Operations *operations = context;
    for (size_t row = 0; row < blocks[OPERATION]->rows; row++) {
        const Value value = block_get(blocks[OPERATION], row);
        const Span operation = span_of(value.tag == VALUE_TEXT ? value.text : "");
        const bool is_copy = span_contains(operation, "Copy") || span_starts_with(operation, "Fill");
        const bool is_kernel =
            blocks[KERNEL_NAME]->tags[row] == VALUE_TEXT || span_is_among(operation, "KernelExecution Task");
        if (is_copy || is_kernel)
            ARRAY_PUSH(is_copy ? &operations->copies : &operations->kernels, (uint32_t)(first_row + row));
    }
    return true;
}

/* A kernel that a graph launched has no name, so it goes by its operation. */
static bool fill_names(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)context, (void)first_row;
    for (size_t row = 0; row < output->rows; row++)
        block_set(
            output, row,
            block_get(inputs[inputs[KERNEL_NAME]->tags[row] == VALUE_TEXT ? KERNEL_NAME : OPERATION], row));
    return true;
}

bool profile_add_operations(Profile *profile, const Input *input, const Table *rows, Task *task)
{
    const Column *kernel = NULL;
    for (size_t i = 0; !kernel && i < rows->columns.count; i++)
        if (rocprof_name_means(span_of(rows->columns.items[i].name), COLUMN_KERNEL))
            kernel = &rows->columns.items[i];
    Table *named = table_new(rows->row_count);
    table_add_as(named, (Column){OPERATION_COLUMN, .type = COLUMN_TEXT}, table_find(rows, OPERATION_COLUMN));
    table_add_as(named, (Column){"given_name", .type = COLUMN_TEXT}, kernel);
    const Column inputs[OPERATION_INPUT_COUNT] = {named->columns.items[OPERATION],
                                                  named->columns.items[KERNEL_NAME]};
    Table *all = table_new(rows->row_count);
    table_add_computed(all, standard_column(COLUMN_KERNEL),
                       &(Computation){inputs, COUNT_OF(inputs), fill_names});
    for (const Column *column = rows->columns.items; column < rows->columns.items + rows->columns.count;
         column++)
        if (column != kernel && !column->hidden) table_add(all, *column);

    Operations operations = {0};
    bool done =
        columns_scan(task, &(Scan){inputs, COUNT_OF(inputs), NULL, true, &operations, sort_operations});
    if (done && operations.kernels.count > 0 && !profile->tables[SUBJECT_DISPATCHES]) {
        Table *kernels = dispatches_select(all, &operations.kernels);
        done = (profile->tables[SUBJECT_DISPATCHES] = dispatches_from_table(input, kernels, task)) != NULL;
        table_release(kernels);
    }
    if (done && operations.copies.count > 0) {
        Table *activities = activities_from_table(input, all, &inputs[OPERATION], ACTIVITY_COPY);
        profile_add_activities(profile, dispatches_select(activities, &operations.copies));
        table_release(activities);
    }
    free(operations.kernels.items);
    free(operations.copies.items);
    table_release(all);
    table_release(named);
    return done;
}
