/* Queries an input that is an SQLite database. This is the only user of SQLite, and it takes no lock and
 * writes nothing beside the input. */
#pragma once

#include <countertop/io/csv/csv_layout.h>

typedef struct Database Database;

/* Uses up the input (see bytes_read_once). The input and the task must outlive the database, and every
 * failure is left in the task. */
Database *database_open(const Input *input, Task *task);
void database_close(Database *database);

/* Whether the statement compiles, and so whether the tables, columns and functions that it names exist. */
bool database_accepts(Database *database, const char *format, ...) PRINTF_LIKE(2);

typedef struct DatabaseQuery {
    const char *sql;
    const FieldType *types; /* of its columns. A cell that does not fit is missing, with a notice. */
    size_t width;
    void (*take)(void *context, const Value *row);
    void *context;
} DatabaseQuery;

bool database_query(Database *database, const DatabaseQuery *query);
/* Appends the texts that a query of one column gives. */
bool database_list(Database *database, const char *sql, NameArray *names);

/* Appends the names of the columns that a query gives. */
bool database_list_columns(Database *database, const char *sql, NameArray *names);

/* Appends the name of a table or column, quoted. */
void sql_add_name(Text *sql, const char *name);
