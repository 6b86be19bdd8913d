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
    static const ColumnId kept[] = {COLUMN_START,       COLUMN_END, COLUMN_PROCESS, COLUMN_THREAD,
                                    COLUMN_CORRELATION, COLUMN_GPU, COLUMN_QUEUE};
    ActivityParts parts = {input->engine->strings,
                           kind,
                           {[COLUMN_KERNEL] = name},
                           {input->path, input->notices},
                           .domains = rocprof_domain};
    if (kind == ACTIVITY_API) parts.domain = table_find(rows, "Domain");
    for (const Column *column = rows->columns.items; column < ARRAY_END(&rows->columns); column++)
        for (size_t i = 0; i < COUNT_OF(kept); i++)
            if (!parts.standard[kept[i]] && rocprof_name_means(span_of(column->name), kept[i]))
                parts.standard[kept[i]] = column;
    return activities_assemble(&parts);
}

enum { OPERATION, KERNEL_NAME, OPERATION_INPUT_COUNT };

typedef struct Operations {
    IndexArray kernels;
    IndexArray copies;
    IndexArray fills;
} Operations;

/* HIP calls a barrier a Marker. It only waits for other work, so it is neither a kernel nor a copy. */
static bool sort_operations(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Operations *operations = context;
    for (size_t row = 0; row < blocks[OPERATION]->rows; row++) {
        const Value value = block_get(blocks[OPERATION], row);
        const Span operation = span_of(value.tag == VALUE_TEXT ? value.text : "");
        const bool is_copy = span_contains(operation, "Copy");
        const bool is_fill = span_starts_with(operation, "Fill");
        const bool is_kernel =
            blocks[KERNEL_NAME]->tags[row] == VALUE_TEXT || span_is_among(operation, "KernelExecution Task");
        if (is_copy || is_fill || is_kernel)
            ARRAY_PUSH(is_copy   ? &operations->copies
                       : is_fill ? &operations->fills
                                 : &operations->kernels,
                       (uint32_t)(first_row + row));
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

/* `name` is the column of `all` with the operation. */
static void add_transfers(Profile *profile, const Input *input, const Table *all, const Column *name,
                          ActivityKind kind, IndexArray *rows)
{
    if (rows->count == 0) return;
    Table *activities = activities_from_table(input, all, name, kind);
    activities_append(&profile->tables[SUBJECT_ACTIVITIES], dispatches_select(activities, rows));
    table_release(activities);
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
    for (const Column *column = rows->columns.items; column < ARRAY_END(&rows->columns); column++)
        if (column != kernel && !column->hidden) table_add(all, *column);

    Operations operations = {0};
    bool done =
        columns_scan(task, &(Scan){inputs, COUNT_OF(inputs), NULL, true, &operations, sort_operations});
    if (done && operations.kernels.count > 0 && !profile->tables[SUBJECT_DISPATCHES]) {
        Table *kernels = dispatches_select(all, &operations.kernels);
        done = (profile->tables[SUBJECT_DISPATCHES] = dispatches_from_table(input, kernels, task)) != NULL;
        table_release(kernels);
    }
    if (done) {
        add_transfers(profile, input, all, &inputs[OPERATION], ACTIVITY_COPY, &operations.copies);
        add_transfers(profile, input, all, &inputs[OPERATION], ACTIVITY_FILL, &operations.fills);
    }
    free(operations.kernels.items);
    free(operations.copies.items);
    free(operations.fills.items);
    table_release(all);
    table_release(named);
    return done;
}
