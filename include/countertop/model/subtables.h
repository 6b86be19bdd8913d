/* Leaves rows or columns out of a lazy table. */
#pragma once

#include <countertop/model/table.h>

/* Some rows of a table, without the columns that depend on all rows. It leaves `rows` empty. */
Table *table_of_rows(const Table *table, IndexArray *rows);

/* Replaces the table with its columns that have a value, unless it fails. It reads each only that far. */
bool table_drop_empty_columns(Table **table, Task *task);
