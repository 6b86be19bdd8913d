/* A table of a database whose rows are counted at once, and whose columns are read when they are asked for: a
 * block at a time, on any thread.
 *
 * Each column is declared in SQL, which names every stored column with its table's letter: X.start, or
 * X.`dev-id`. A stored number is read from the file's pages. Any other expression goes to SQLite once for
 * each distinct combination of the stored columns that it names, so it should name few that vary much. A
 * column that is followed by NOT NULL only varies in that. */
#pragma once

#include <countertop/io/sqlite_file.h>
#include <countertop/model/activities.h>

/* What becomes of a column's blocks once they are read. Those that are kept are packed. */
typedef enum Keeping {
    CACHED,
    KEPT,
    LANE_KEY, /* a key if a timeline will be drawn, and otherwise kept */
    KEY,      /* kept, and read along with the other keys, since most queries need them all */
} Keeping;

typedef struct SqlColumn {
    const char *sql; /* the column is left out if this is NULL, or the database does not accept it */
    FieldType type;
    /* The rest is optional. */
    const char *name;       /* without it, that of the standard column with its index */
    const char *label;      /* what notices call it, in place of its name */
    TextPart part;          /* of each text */
    const char *when;       /* a condition on the rows whose value is `then`, and not `sql` */
    const char *then;       /* it may vary from row to row without slowing down the other rows */
    const char *id;         /* the number by which `sql` finds its text; any other value leaves a notice */
    const char *if_missing; /* a text that stands in for a missing one */
    int64_t offset;         /* is added to a number */
    bool zero_is_missing;
    Keeping keeping;
} SqlColumn;

/* LEFT JOIN table letter ON letter.key = value. It must find at most one row. */
typedef struct SqlJoin {
    const char *table;
    const char *letter;
    const char *key;
    const char *value; /* a column of X, or of an earlier join; a value that is no id leaves a notice */
    bool is_large;     /* it has about a row for each of X, so its columns vary less than `value` does */
} SqlJoin;

enum { MOST_JOINS = 15 };

/* The table keeps its texts, so they must be static or interned. */
typedef struct SqlRows {
    const char *table; /* known as X */
    const SqlColumn *columns;
    size_t column_count;
    /* The rest is optional. */
    const SqlJoin *joins;
    size_t join_count;
    const char *condition; /* it makes counting slower */
} SqlRows;

/* Whether the database has the table, and all that the expression names in it and its joins. */
bool database_accepts_column(Database *database, const SqlRows *rows, const char *sql);

/* Each column's field is its index. Sets NULL if there is no such table, or it has no such rows. */
bool database_table(Database *database, const Input *input, const SqlRows *rows, Table **table);
/* The same, with a row for each of `ids`: the one that has this id in its column `key`, or missing values. */
Table *database_look_up(Database *database, const Input *input, const SqlRows *rows, const char *key,
                        const Column *ids);

/* Puts the rows after `*activities`, which may be NULL. Their columns are indexed by ColumnId. `domains` says
 * what COLUMN_ACTIVITY holds, if the rows have that column, and is otherwise NULL. Fails if the rows lack
 * names or times. */
bool database_add_activities(Database *database, const Input *input, const SqlRows *rows, ActivityKind kind,
                             DomainMeaning domains, Table **activities);
