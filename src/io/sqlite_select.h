/* Has SQLite work out columns at some rows. This is the slow way, which decides what every value, notice and
 * error is. */
#pragma once

#include <countertop/io/sqlite_rows.h>

/* A stored column that an expression names. */
typedef struct Mention {
    size_t table; /* 0 for X, and from 1 a join */
    Span name;
    bool only_presence; /* NOT NULL follows it */
} Mention;

/* Moves `*sql` past the next one. False if there is none. */
bool mention_next(const SqlRows *rows, const char **sql, Mention *mention);

/* Appends FROM, and the joins that the statement so far needs. */
void select_add_tables(Text *sql, const SqlRows *rows);

typedef struct Select {
    const SqlRows *rows;
    const char *key; /* the column of X that has the ids */
    bool may_lack;   /* an id may be missing or unknown, and then gives missing values */
    const Block *ids;
    const SqlColumn *columns; /* their `if_missing` is ignored */
    Block *const *outputs;    /* for each column, with missing values in as many rows as `ids` has */
    size_t column_count;
    size_t block;      /* as in a DatabaseQuery */
    bool *has_misfits; /* likewise */
} Select;

bool select_run(Database *database, const Select *select);
