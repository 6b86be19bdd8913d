#include <countertop/query/numbers.h>

#include <countertop/model/reading.h>

typedef struct Reading {
    const RowSet *rows;
    size_t column_count;
    size_t filled;
    double *values;
    KeyTable *keys;
    uint32_t *ids;
} Reading;

static bool read_values(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Reading *reading = context;
    uint16_t rows[BLOCK_ROWS];
    const size_t count = row_set_list_block(reading->rows, first_row, rows);
    for (size_t column = 0; column < reading->column_count; column++) {
        double *values = reading->values + column * reading->rows->count + reading->filled;
        for (size_t i = 0; i < count; i++) values[i] = value_or_nan(block_get(blocks[column], rows[i]));
    }
    reading->filled += count;
    return true;
}

double *numbers_read(Task *task, const Column *columns, size_t count, const RowSet *rows)
{
    Reading reading = {rows, count, 0, memory_new(count * rows->count, sizeof(double))};
    if (count == 0 || columns_scan(task, &(Scan){columns, count, rows, true, &reading, read_values}))
        return reading.values;
    free(reading.values);
    return NULL;
}

static void offer(Selection *selection, const char *name, ColumnArray *columns)
{
    Compiled compiled;
    Error unavailable;
    if (!compile_name(selection->compiler, name, &compiled, &unavailable) || compiled.channels ||
        compiled.type != COLUMN_NUMBER)
        return;
    Column column = program_column(compiler_program(selection->compiler), compiled.nodes[0]);
    const SchemaEntry *entry = schema_find(selection->schema, VOCABULARY_CPU, name);
    ARRAY_PUSH(columns, (Column){compiled.name, column.source, column.field, .kind = column.kind,
                                 .unit = compiled.unit, .scope = column.scope,
                                 .better = entry ? entry->column.better : BETTER_UNKNOWN,
                                 .is_time = entry && entry->column.is_time, .meaning = compiled.meaning});
}

void numbers_list(Selection *selection, ColumnArray *columns)
{
    const Table *table = selection->table;
    for (size_t i = 0; i < table->columns.count; i++) {
        const Column *column = &table->columns.items[i];
        if (!column->hidden && !column->absent && column->type == COLUMN_NUMBER &&
            (column->kind == KIND_COUNT || column->kind == KIND_LEVEL) && !column->is_annotation)
            ARRAY_PUSH(columns, *column);
    }
    for (size_t i = 0; i < selection->derived.count; i++)
        offer(selection, selection->derived.items[i].name, columns);
    for (size_t i = 0; table_standard(table, COLUMN_RUN) && runs_metric_at(i); i++)
        if (!table_find(table, runs_metric_at(i))) offer(selection, runs_metric_at(i), columns);
}

static bool read_keys(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Reading *reading = context;
    uint32_t ids[BLOCK_ROWS];
    key_table_assign(reading->keys, blocks, reading->rows, first_row, ids);
    for (size_t row = 0; row < blocks[0]->rows; row++)
        if (ids[row] != NO_INDEX) reading->ids[reading->filled++] = ids[row];
    return true;
}

uint32_t *numbers_of_keys(Task *task, const Column *column, const RowSet *rows, KeyTable *keys)
{
    Reading reading = {rows, .keys = keys, .ids = memory_zeroed(rows->count, sizeof(uint32_t))};
    keys->width = 1;
    if (!column || columns_scan(task, &(Scan){column, 1, rows, true, &reading, read_keys}))
        return reading.ids;
    free(reading.ids);
    return NULL;
}

uint32_t *numbers_regions(Task *task, const Selection *selection, KeyTable *regions)
{
    return numbers_of_keys(task, table_standard(selection->table, COLUMN_REGION), selection->rows, regions);
}
