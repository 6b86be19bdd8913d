#include <countertop/model/table_builder.h>

#include "packed_block.h"

typedef struct BuiltSource {
    ColumnSource base;
    TableBuilder cells;
} BuiltSource;

size_t builder_add_column(TableBuilder *builder, const char *name, ColumnType type)
{
    ARRAY_PUSH(&builder->columns, (BuiltColumn){name, type});
    return builder->columns.count - 1;
}

static BuiltBlock block_at(const BuiltColumn *column, size_t row)
{
    return row / BLOCK_ROWS < column->blocks.count ? column->blocks.items[row / BLOCK_ROWS] : (BuiltBlock){0};
}

/* The caller releases it. NULL where no value was ever set. */
static Block *plain_block(BuiltBlock block)
{
    return block.plain ? block_retain(block.plain) : block.packed ? packed_block_unpack(block.packed) : NULL;
}

static void replace_block(BuiltBlock *block, BuiltBlock other)
{
    block_release(block->plain);
    packed_block_release(block->packed);
    *block = other;
}

static Block *copy_rows(const Block *block, size_t rows)
{
    Block *copy = block_new(rows);
    for (size_t row = 0; row < rows; row++) block_copy_cell(copy, row, block, row);
    return copy;
}

Block *builder_open_block(BuiltColumn *column, size_t row)
{
    while (column->blocks.count <= row / BLOCK_ROWS) ARRAY_PUSH(&column->blocks, (BuiltBlock){0});
    BuiltBlock *block = &column->blocks.items[row / BLOCK_ROWS];
    if (block->packed && column->reopened == 0) column->reopened = row / BLOCK_ROWS + 1;
    if (block->plain && block->plain->references > 1)
        replace_block(block, (BuiltBlock){copy_rows(block->plain, BLOCK_ROWS)});
    else if (!block->plain)
        replace_block(
            block, (BuiltBlock){block->packed ? packed_block_unpack(block->packed) : block_new(BLOCK_ROWS)});
    return block->plain;
}

Block *builder_read_block(const TableBuilder *builder, size_t column, size_t row)
{
    Block *block = plain_block(block_at(&builder->columns.items[column], row));
    return block ? block : block_new(BLOCK_ROWS);
}

Value builder_get(const TableBuilder *builder, size_t column, size_t row)
{
    const BuiltBlock block = block_at(&builder->columns.items[column], row);
    return block.plain    ? block_get(block.plain, row % BLOCK_ROWS)
           : block.packed ? packed_block_get(block.packed, row % BLOCK_ROWS)
                          : value_missing();
}

bool builder_has_value(const TableBuilder *builder, size_t column, size_t row_count)
{
    for (size_t first = 0; first < row_count; first += BLOCK_ROWS) {
        const BuiltBlock block = block_at(&builder->columns.items[column], first);
        for (size_t row = first; (block.plain || block.packed) && row < MIN(row_count, first + BLOCK_ROWS);
             row++)
            if (builder_get(builder, column, row).tag != VALUE_MISSING) return true;
    }
    return false;
}

static void pack_block(BuiltBlock *block, const StringPool *strings)
{
    PackedBlock *packed = block->plain ? packed_block_new(block->plain, strings) : NULL;
    if (packed) replace_block(block, (BuiltBlock){.packed = packed});
}

/* Of the blocks that were opened again it packs only one a column, so that scattered changes cannot make it
 * slow. */
void builder_pack(TableBuilder *builder, size_t row_count, const StringPool *strings)
{
    for (BuiltColumn *column = builder->columns.items; column < ARRAY_END(&builder->columns); column++) {
        if (column->reopened > 0) pack_block(&column->blocks.items[column->reopened - 1], strings);
        column->reopened = 0;
        while (column->settled < MIN(column->blocks.count, row_count / BLOCK_ROWS))
            pack_block(&column->blocks.items[column->settled++], strings);
    }
}

void builder_shift(TableBuilder *builder, size_t column, int64_t amount)
{
    BuiltColumn *built = &builder->columns.items[column];
    for (size_t i = 0; amount != 0 && i < built->blocks.count; i++) {
        BuiltBlock *block = &built->blocks.items[i];
        PackedBlock *shifted = block->packed ? packed_block_shifted(block->packed, amount) : NULL;
        if (shifted) replace_block(block, (BuiltBlock){.packed = shifted});
        Block *plain =
            !shifted && (block->plain || block->packed) ? builder_open_block(built, i * BLOCK_ROWS) : NULL;
        for (size_t row = 0; plain && row < BLOCK_ROWS; row++)
            if (plain->tags[row] == VALUE_INTEGER &&
                __builtin_add_overflow(plain->cells[row].integer, amount, &plain->cells[row].integer))
                plain->tags[row] = VALUE_MISSING;
    }
}

static void drop_values(BuiltColumn *column)
{
    while (column->blocks.count > 0)
        replace_block(&column->blocks.items[--column->blocks.count], (BuiltBlock){0});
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
        Block *block = plain_block(block_at(&columns[request->fields[i]], request->first_row));
        request->outputs[i] = block ? block : block_new(request->rows);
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
    Block *whole = plain_block(block_at(column, row_count));
    if (!whole) return;
    replace_block(&column->blocks.items[row_count / BLOCK_ROWS],
                  (BuiltBlock){copy_rows(whole, row_count % BLOCK_ROWS)});
    block_release(whole);
}

static TableBuilder copy_first_rows(const TableBuilder *builder, size_t row_count)
{
    TableBuilder copy = {row_count};
    for (const BuiltColumn *column = builder->columns.items; column < ARRAY_END(&builder->columns);
         column++) {
        BuiltColumn shared = {column->name, column->type};
        for (size_t i = 0; i < MIN(column->blocks.count, blocks_for(row_count)); i++) {
            const BuiltBlock block = column->blocks.items[i];
            ARRAY_PUSH(&shared.blocks, (BuiltBlock){block.plain ? block_retain(block.plain) : NULL,
                                                    block.packed ? packed_block_retain(block.packed) : NULL});
        }
        ARRAY_PUSH(&copy.columns, shared);
    }
    return copy;
}

TableBuilder builder_copy(const TableBuilder *builder)
{
    return copy_first_rows(builder, builder->row_count);
}

ColumnSource *builder_share(const TableBuilder *builder, size_t row_count)
{
    BuiltSource *source = source_new(sizeof *source, &built_class, row_count);
    source->cells = copy_first_rows(builder, row_count);
    for (size_t i = 0; i < source->cells.columns.count; i++)
        shorten_last_block(&source->cells.columns.items[i], row_count);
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
