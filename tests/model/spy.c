#include "spy.h"

static bool read_spy(ColumnSource *source, Task *task, const BlockRequest *request)
{
    Spy *spy = (Spy *)source;
    spy->requests++;
    spy->streamed += task->streaming;
    for (size_t i = 0; i < request->field_count; i++) {
        if (i > 0 && request->fields[i] <= request->fields[i - 1]) spy->fields_out_of_order = true;
        spy->blocks_read++;
        request->outputs[i] = block_new(request->rows);
        for (size_t row = 0; row < request->rows; row++)
            block_set_integer(request->outputs[i], row,
                              spy_value(request->fields[i], request->first_row + row));
    }
    const size_t block = request->first_row / BLOCK_ROWS;
    return block < spy->first_bad_block || error_input(&task->error, NULL, 0, "bad block %zu", block);
}

static void spy_done(ColumnSource *source)
{
    assert_false(((Spy *)source)->fields_out_of_order);
}

Table *spy_table(size_t row_count)
{
    static const SourceClass spy_class = {.read = read_spy, .done = spy_done};
    static const char *const names[SPY_FIELDS] = {"a", "b", "c"};
    Spy *spy = source_new(sizeof *spy, &spy_class, row_count);
    spy->first_bad_block = SIZE_MAX;
    Table *table = table_new(row_count);
    for (uint32_t field = 0; field < SPY_FIELDS; field++)
        table_add(table, (Column){names[field], &spy->base, field, .kind = KIND_COUNT});
    source_release(&spy->base);
    return table;
}

Spy *spy_of(const Table *table)
{
    return (Spy *)table->columns.items[0].source;
}

static bool sum_blocks(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    ++*(atomic_size_t *)context;
    for (size_t row = 0; row < output->rows; row++)
        block_set(output, row, value_add(block_get(inputs[0], row), block_get(inputs[1], row)));
    return true;
}

void add_sum(Table *table, const char *name, const char *left, const char *right, atomic_size_t *calls)
{
    const Column inputs[] = {*table_find(table, left), *table_find(table, right)};
    table_add_computed(table, (Column){name}, &(Computation){inputs, 2, sum_blocks, calls});
}

void read_blocks(Fixture *fixture, const Column *columns, size_t count, size_t block, Block **blocks)
{
    ReadPlan *plan = read_plan_new(columns, count);
    if (!read_plan_run(plan, &fixture->task, block, blocks)) fail_msg("%s", fixture->task.error.message);
    read_plan_delete(plan);
}

int64_t integer_at(const Block *block, size_t row)
{
    assert_true(row < block->rows);
    assert_int_equal(block->tags[row], VALUE_INTEGER);
    return block->cells[row].integer;
}
