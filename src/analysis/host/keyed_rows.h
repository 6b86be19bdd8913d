/* Rows in the order of a number, such as a start or a correlation. Files have them nearly in order, or in a
 * few ordered stretches, and both sorting and searching are then linear. */
#pragma once

#include <countertop/base/array.h>

typedef struct KeyedRow {
    int64_t key;
    uint32_t row;
    uint32_t thread;
} KeyedRow;

typedef ARRAY(KeyedRow) KeyedRows;

void keyed_rows_sort(KeyedRows *rows);
/* The index of the first whose key is not less. The search starts at `hint`, which may be any number. */
size_t keyed_rows_find(const KeyedRows *rows, int64_t key, size_t hint);
