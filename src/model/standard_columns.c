#include <countertop/model/standard_columns.h>

static const Column columns[STANDARD_COLUMN_COUNT] = {
#define AS_COLUMN(id, ...) [id] = {__VA_ARGS__},
    STANDARD_COLUMNS(AS_COLUMN)
#undef AS_COLUMN
};

Column standard_column(ColumnId id)
{
    return columns[id];
}

const char *standard_name(ColumnId id)
{
    return columns[id].name;
}

bool name_is(const char *name, ColumnId id)
{
    return name && strcmp(name, columns[id].name) == 0;
}

bool column_is(const Column *column, ColumnId id)
{
    return name_is(column->name, id);
}
