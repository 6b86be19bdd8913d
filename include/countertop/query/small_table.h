/* Tables that are worked out in full, a row at a time. */
#pragma once

#include <countertop/base/strings.h>
#include <countertop/model/table.h>

/* A table that is filled a row at a time. Zero it and set the first three. */
typedef struct SmallTable {
    StringPool *strings;
    const Column *columns;
    size_t width;
    ARRAY(Value) cells;
} SmallTable;

/* Text need not be interned. */
void rows_add(SmallTable *rows, const Value *cells);
/* Leaves it empty. */
Table *rows_finish(SmallTable *rows);
