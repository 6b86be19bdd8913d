#include <countertop/model/table_builder.h>

typedef struct BuiltSource {
    ColumnSource base;
    TableBuilder cells;
} BuiltSource;

size_t builder_add_column(TableBuilder *builder, const char *name, ColumnType type)
{
    ARRAY_PUSH(&builder->columns, (BuiltColumn){name, type});
    return builder->columns.count - 1;
}

static Block *block_at(const BuiltColumn *column, size_t row)
{
    return row / BLOCK_ROWS < column->blocks.count ? column->blocks.items[row / BLOCK_ROWS] : NULL;
}

static Block *copy_rows(const Block *block, size_t rows)
{
    Block *copy = block_new(rows);
    for (size_t row = 0; row < rows; row++) block_copy_cell(copy, row, block, row);
    return copy;
}

void builder_set(TableBuilder *builder, size_t column, size_t row, Value value)
{
    BuiltColumn *built = &builder->columns.items[column];
    Block *block = block_at(built, row);
    if (!block && value.tag == VALUE_MISSING) return;
    if (!block) {
        while (built->blocks.count <= row / BLOCK_ROWS) ARRAY_PUSH(&built->blocks, NULL);
        block = built->blocks.items[row / BLOCK_ROWS] = block_new(BLOCK_ROWS);
    }
    if (block->references > 1) {
        Block *shared = block;
        block = built->blocks.items[row / BLOCK_ROWS] = copy_rows(shared, BLOCK_ROWS);
        block_release(shared);
    }
    block_set(block, row % BLOCK_ROWS, value);
}

Value builder_get(const TableBuilder *builder, size_t column, size_t row)
{
    const Block *block = block_at(&builder->columns.items[column], row);
    return block ? block_get(block, row % BLOCK_ROWS) : value_missing();
}

bool builder_has_value(const TableBuilder *builder, size_t column, size_t row_count)
{
    for (size_t first = 0; first < row_count; first += BLOCK_ROWS) {
        const Block *block = block_at(&builder->columns.items[column], first);
        for (size_t row = 0; block && row < MIN(row_count - first, BLOCK_ROWS); row++)
            if (block->tags[row] != VALUE_MISSING) return true;
    }
    return false;
}

static void drop_values(BuiltColumn *column)
{
    blocks_release(column->blocks.items, column->blocks.count);
    column->blocks.count = 0;
}

void builder_done(TableBuilder *builder)
{
    for (size_t i = 0; i < builder->columns.count; i++) {
        drop_values(&builder->columns.items[i]);
        free(builder->columns.items[i].blocks.items);
    }
    free(builder->columns.items);
    *builder = (TableBuilder){0};
}

static bool read_built(ColumnSource *source, Task *task, const BlockRequest *request)
{
    (void)task;
    const BuiltColumn *columns = ((const BuiltSource *)source)->cells.columns.items;
    for (size_t i = 0; i < request->field_count; i++) {
        Block *block = block_at(&columns[request->fields[i]], request->first_row);
        request->outputs[i] = block ? block_retain(block) : block_new(request->rows);
    }
    return true;
}

static void built_done(ColumnSource *source)
{
    builder_done(&((BuiltSource *)source)->cells);
}

static const SourceClass built_class = {.read = read_built, .done = built_done};

static void shorten_last_block(BuiltColumn *column, size_t row_count)
{
    Block *whole = block_at(column, row_count);
    if (!whole) return;
    column->blocks.items[row_count / BLOCK_ROWS] = copy_rows(whole, row_count % BLOCK_ROWS);
    block_release(whole);
}

ColumnSource *builder_share(const TableBuilder *builder, size_t row_count)
{
    BuiltSource *source = source_new(sizeof *source, &built_class, row_count);
    for (size_t i = 0; i < builder->columns.count; i++) {
        const BuiltColumn *column = &builder->columns.items[i];
        BuiltColumn shared = {column->name, column->type};
        for (size_t row = 0; row < row_count; row += BLOCK_ROWS) {
            Block *block = block_at(column, row);
            ARRAY_PUSH(&shared.blocks, block ? block_retain(block) : NULL);
        }
        shorten_last_block(&shared, row_count);
        ARRAY_PUSH(&source->cells.columns, shared);
    }
    return &source->base;
}

Table *builder_finish(TableBuilder *builder)
{
    Table *table = table_new(builder->row_count);
    BuiltSource *source = source_new(sizeof *source, &built_class, builder->row_count);
    source->cells = *builder;
    *builder = (TableBuilder){0};
    for (uint32_t i = 0; i < source->cells.columns.count; i++) {
        BuiltColumn *column = &source->cells.columns.items[i];
        if (!column->name) drop_values(column);
        if (column->blocks.count == 0) continue;
        shorten_last_block(column, table->row_count);
        table_add(table, (Column){column->name, &source->base, i, column->type});
    }
    source_release(&source->base);
    return table;
}
