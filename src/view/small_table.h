/* Tables that a view works out in full, and their way into its result. */
#pragma once

#include "listing.h"

/* A table that is filled a row at a time. Zero it and set the first three. */
typedef struct Rows {
    StringPool *strings;
    const Column *columns;
    size_t width;
    ARRAY(Value) cells;
} Rows;

/* Text need not be interned. */
void rows_add(Rows *rows, const Value *cells);
/* Leaves it empty. */
Table *rows_finish(Rows *rows);
/* Makes a finished table, which it takes over, the result's sheet. */
bool list_closed(Result *result, Table *table, size_t key_count, const char *sort, Task *task);
/* The same for rows, if `filled` says that all went well; either way it disposes of them. */
bool list_rows(Result *result, Rows *rows, bool filled, size_t key_count, const char *sort, Task *task);
