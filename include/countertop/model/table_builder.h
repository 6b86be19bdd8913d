/* A table in memory that grows in both directions, for formats that must be read whole. */
#pragma once

#include <countertop/base/strings.h>
#include <countertop/model/table.h>

typedef struct PackedBlock PackedBlock;

/* At most one is set, and neither where no value ever was. */
typedef struct BuiltBlock {
    Block *plain;
    PackedBlock *packed;
} BuiltBlock;

typedef struct BuiltColumn {
    const char *name; /* static or interned; a column that ends up without one is left out */
    ColumnType type;
    ARRAY(BuiltBlock) blocks;
    size_t settled;  /* how many of them builder_pack has seen */
    size_t reopened; /* one more than the first that was unpacked since, or 0 */
} BuiltColumn;

/* A zeroed one is empty. A cell is missing until it is set, and a row is added by raising `row_count`. */
typedef struct TableBuilder {
    size_t row_count;
    ARRAY(BuiltColumn) columns;
} TableBuilder;

/* Gives the new column's index. */
size_t builder_add_column(TableBuilder *builder, const char *name, ColumnType type);
/* Gives the block that holds the row, ready to be changed. */
Block *builder_open_block(BuiltColumn *column, size_t row);
/* The block that holds the row, to be read and then released. */
Block *builder_read_block(const TableBuilder *builder, size_t column, size_t row);
Value builder_get(const TableBuilder *builder, size_t column, size_t row);

/* NULL unless it is ready to be changed already. */
static inline Block *builder_own_block(const BuiltColumn *column, size_t row)
{
    Block *block =
        row / BLOCK_ROWS < column->blocks.count ? column->blocks.items[row / BLOCK_ROWS].plain : NULL;
    return block && block->references == 1 ? block : NULL;
}

/* The value must be missing or of the column's type. */
static inline __attribute__((always_inline)) void builder_set(TableBuilder *builder, size_t column,
                                                              size_t row, Value value)
{
    BuiltColumn *built = &builder->columns.items[column];
    Block *block = builder_own_block(built, row);
    if (!block) {
        if (value.tag == VALUE_MISSING && builder_get(builder, column, row).tag == VALUE_MISSING) return;
        block = builder_open_block(built, row);
    }
    block_set(block, row % BLOCK_ROWS, value);
}

/* These two spare the cost of a Value. The text is not NULL. */
static inline void builder_set_integer(TableBuilder *builder, size_t column, size_t row, int64_t integer)
{
    BuiltColumn *built = &builder->columns.items[column];
    Block *block = builder_own_block(built, row);
    block_set_integer(block ? block : builder_open_block(built, row), row % BLOCK_ROWS, integer);
}

static inline void builder_set_text(TableBuilder *builder, size_t column, size_t row, const char *text)
{
    BuiltColumn *built = &builder->columns.items[column];
    Block *block = builder_own_block(built, row);
    if (!block) block = builder_open_block(built, row);
    block->cells[row % BLOCK_ROWS].text = text;
    block->tags[row % BLOCK_ROWS] = VALUE_TEXT;
}

bool builder_has_value(const TableBuilder *builder, size_t column, size_t row_count);

/* Stores the whole blocks among the first rows in as few bytes as their values need. Their text must be
 * interned in `strings`. A cell can still be set, which unpacks its block. */
void builder_pack(TableBuilder *builder, size_t row_count, const StringPool *strings);
/* Adds to each integer of a column. One becomes missing if its sum does not fit 64 bits. */
void builder_shift(TableBuilder *builder, size_t column, int64_t amount);

/* It shares the blocks until one of the two changes them. */
TableBuilder builder_copy(const TableBuilder *builder);
/* A source of the first rows as they are now, whose fields are the columns. It shares their whole blocks. */
ColumnSource *builder_share(const TableBuilder *builder, size_t row_count);
/* Moves the columns into a table, but for those that never got a value, and leaves the builder empty. */
Table *builder_finish(TableBuilder *builder);
void builder_done(TableBuilder *builder);
