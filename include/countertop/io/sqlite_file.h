/* Queries an input that is an SQLite database. SQLite reads the input's bytes and knows no path, so it takes
 * no lock, writes nothing, and reads a pipe or a compressed file like any other. */
#pragma once

#include <countertop/io/csv/csv_layout.h>

/* A connection, which one thread uses at a time. Every failure is left in its task. */
typedef struct Database Database;

#define EVERY_ROW ((size_t)INT64_MAX)

/* The task must outlive the connection. Its tables of sqlite_rows.h end after about `row_limit` rows. */
Database *database_open(const Input *input, Task *task, size_t row_limit);
void database_close(Database *database);

Task *database_task(const Database *database);
size_t database_row_limit(const Database *database);
uint32_t database_page_count(const Database *database);

/* What the connections to one input share. It outlives the Input, so that columns can be read later. */
typedef struct DatabaseFile DatabaseFile;

/* Pair it with database_file_release. */
DatabaseFile *database_file_retain(Database *database);
void database_file_release(DatabaseFile *file);
/* An idle connection or a new one, from any thread. Pair it with database_give_back unless it fails. */
Database *database_borrow(DatabaseFile *file, Task *task);
void database_give_back(Database *database);

/* Whether the statement compiles, and so whether the tables, columns and functions that it names exist. */
bool database_accepts(Database *database, const char *format, ...) PRINTF_LIKE(2);

/* Gives the part of a cell's text that is kept. */
typedef Span (*TextPart)(Span text);

typedef struct DatabaseQuery {
    const char *sql;
    const FieldType *types; /* of its columns. A cell that does not fit is missing, with a notice. */
    size_t width;
    void (*take)(void *context, const Value *row);
    void *context;
    const TextPart *parts; /* for each column; NULL, like any of them, to keep whole texts */
    size_t block;          /* from 1, for a query that may be repeated: its notices then count once */
    uint64_t mark;         /* as in a Tally */
    bool *has_misfits;     /* optional: it is set in place of those notices */
} DatabaseQuery;

bool database_query(Database *database, const DatabaseQuery *query);
/* Sets the query's last row, or missing values if it has none. */
bool database_get(Database *database, const char *sql, const FieldType *types, size_t width, Value *row);
/* Appends the texts that a query of one column gives. */
bool database_list(Database *database, const char *sql, NameArray *names);

/* Appends the names of the columns that a query gives. */
bool database_list_columns(Database *database, const char *sql, NameArray *names);

/* Fails, for a table that lacks a column which every version has. */
bool database_refuse_table(Database *database, const char *table);
/* Fails, for a table in which an id finds no row, or several. */
bool database_refuse_ids(Database *database, const char *table);

/* Appends the name of a table or column, quoted. */
void sql_add_name(Text *sql, const char *name);

/* The databases of one writer. Each is listed in load/databases.c. */
typedef struct DatabaseKind {
    /* `tables` has the names of all the database's tables. */
    bool (*recognises)(Database *database, const NameArray *tables);
    /* Publishes a profile, with its machine's hardware, or fails. */
    bool (*read)(Database *database, const NameArray *tables, const Input *input, Task *task);
} DatabaseKind;

bool tables_have_prefix(const NameArray *tables, const char *prefix);
