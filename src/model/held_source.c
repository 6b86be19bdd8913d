#include <countertop/model/sources.h>

typedef struct HeldSource {
    ColumnSource base;
    Block *values;
} HeldSource;

static bool read_held(ColumnSource *source, Task *task, const BlockRequest *request)
{
    (void)task;
    Block *values = ((HeldSource *)source)->values;
    if (request->rows == values->rows) {
        request->outputs[0] = block_retain(values);
        return true;
    }
    request->outputs[0] = block_new(request->rows);
    for (size_t row = 0; row < request->rows; row++)
        block_copy_cell(request->outputs[0], row, values, request->first_row + row);
    return true;
}

static void held_done(ColumnSource *source)
{
    block_release(((HeldSource *)source)->values);
}

static const SourceClass held_class = {.read = read_held, .done = held_done};

void table_add_block(Table *table, Column column, Block *values)
{
    HeldSource *held = source_new(sizeof *held, &held_class, table->row_count);
    held->values = values;
    column.source = &held->base;
    column.field = 0;
    table_add(table, column);
    source_release(&held->base);
}
