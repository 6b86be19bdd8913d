/* A profile's tables with the lazy columns that analyses add, such as category and gap_ns, and selections of
 * their rows. */
#pragma once

#include <countertop/query/context.h>
#include <countertop/query/selection.h>

/* Gives the table to select from, which the caller releases before the profile. After a failure it gives
 * NULL, and sets `faulty` if one of the query's categories is the cause. */
typedef Table *TableGetter(const QueryContext *context, const char **faulty, Error *error);

/* The table of the context's subject. */
TableGetter subject_table;
/* The dispatches, and then the other activities. */
TableGetter timeline_table;

/* Compiles the query's criteria, and reads nothing. Pair it with selection_done, even after a failure. */
bool open_selection(Selection *selection, const QueryContext *context, TableGetter *get_table, Error *error);
/* The same, and then it chooses the rows. */
bool select_rows(Selection *selection, const QueryContext *context, TableGetter *get_table, Task *task);
