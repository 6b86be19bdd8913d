/* A table of a database whose rows are counted at once, and whose columns are read when they are asked for: a
 * block at a time, by ranges of rowids, on a connection for each thread. */
#pragma once

#include <countertop/io/sqlite_file.h>
#include <countertop/model/activities.h>

typedef struct SqlColumn {
    const char *sql; /* the column is left out if this is NULL, or the database does not accept it */
    FieldType type;
    /* Optional: a query that gives the text for the id in `sql`, once that is appended. It runs once an id.
     */
    const char *lookup;
    TextPart part;    /* optional */
    const char *name; /* needed from index STANDARD_COLUMN_COUNT on */
} SqlColumn;

/* The table keeps its texts, so they must be static or interned. */
typedef struct SqlRows {
    const char *table;        /* known as X */
    const char *joins;        /* optional: LEFT JOINs that each find at most one row */
    const char *condition;    /* optional, on X alone; it makes counting slower */
    const SqlColumn *columns; /* indexed by ColumnId. A missing COLUMN_KERNEL becomes "unnamed". */
    size_t column_count;
} SqlRows;

/* Each column's field is its index. Sets NULL if there is no such table, or it has no such rows. */
bool database_table(Database *database, const Input *input, const SqlRows *rows, Table **table);

/* Puts the rows after `*activities`, which may be NULL. `domains` says what COLUMN_ACTIVITY holds, if the
 * rows have that column, and is otherwise NULL. Fails if the rows lack names or times. */
bool database_add_activities(Database *database, const Input *input, const SqlRows *rows, ActivityKind kind,
                             DomainMeaning domains, Table **activities);
