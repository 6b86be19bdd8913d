/* Selections from rocpd's tables that hold for every version of its schema. Each column lists its spellings,
 * and the first that a database accepts is used, as is the first join of each letter.
 *
 * They read the tables and not the file's views, whose names and units differ between versions, and whose
 * inner joins drop rows without a word. */
#pragma once

#include <countertop/io/sqlite_rows.h>

enum { MOST_SPELLINGS = 2 };

#define LIST(array) array, COUNT_OF(array)

/* As an SqlColumn. */
typedef struct SelectedColumn {
    const char *spellings[MOST_SPELLINGS]; /* one without any is not asked for */
    FieldType type;
    bool required; /* any other is missing where the database lacks it */
    const char *name;
    Keeping keeping;
    const char *when[MOST_SPELLINGS];
    const char *then;
} SelectedColumn;

/* Its tables are named without rocpd_ and the process's suffix. */
typedef struct Selection {
    const char *table; /* a process without it has no such rows */
    const SelectedColumn *columns;
    size_t column_count;
    const SqlJoin *joins;
    size_t join_count;
} Selection;

typedef struct RocpdProcess {
    Database *database;
    const Input *input;
    const char *suffix; /* of its tables' names */
    bool is_alone;      /* in its file */
} RocpdProcess;

/* Sets a lazy table that has each column at its index, or NULL if there are no rows. */
bool rocpd_table(const RocpdProcess *process, const Selection *selection, Table **table);
/* For a small table: gives the rows in the order in which they were written. */
bool rocpd_visit(const RocpdProcess *process, const Selection *selection,
                 void (*take)(void *context, const Value *row), void *context);
/* As database_add_activities. */
bool rocpd_add_activities(const RocpdProcess *process, const Selection *selection, ActivityKind kind,
                          Table **activities);
