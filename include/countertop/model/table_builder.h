/* A table in memory that grows in both directions, for formats that must be read whole. */
#pragma once

#include <countertop/model/table.h>

typedef struct BuiltColumn {
    const char *name; /* static or interned; a column that ends up without one is left out */
    ColumnType type;
    ARRAY(Block *) blocks; /* NULL where no value was ever set */
} BuiltColumn;

/* A zeroed one is empty. A cell is missing until it is set, and a row is added by raising `row_count`. */
typedef struct TableBuilder {
    size_t row_count;
    ARRAY(BuiltColumn) columns;
} TableBuilder;

/* Gives the new column's index. */
size_t builder_add_column(TableBuilder *builder, const char *name, ColumnType type);
/* The value must be missing or of the column's type. */
void builder_set(TableBuilder *builder, size_t column, size_t row, Value value);
Value builder_get(const TableBuilder *builder, size_t column, size_t row);
bool builder_has_value(const TableBuilder *builder, size_t column, size_t row_count);

/* A source of the first rows as they are now, whose fields are the columns. It shares their whole blocks. */
ColumnSource *builder_share(const TableBuilder *builder, size_t row_count);
/* Moves the columns into a table, but for those that never got a value, and leaves the builder empty. */
Table *builder_finish(TableBuilder *builder);
void builder_done(TableBuilder *builder);
