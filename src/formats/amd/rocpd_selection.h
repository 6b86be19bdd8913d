/* Queries that hold for every version of rocpd's schema. Each join and column lists its spellings, and the
 * first that a database accepts is used. In all of them @name is one run's table rocpd_name.
 *
 * They read the tables and not the file's views, whose names and units differ between versions, and whose
 * inner joins drop rows without a word. */
#pragma once

#include <countertop/io/sqlite_file.h>

enum { MOST_SPELLINGS = 2 };

typedef struct SelectedColumn {
    const char *spellings[MOST_SPELLINGS];
    FieldType type;
    bool required; /* any other is missing where the database lacks it */
} SelectedColumn;

typedef struct Selection {
    const char *table; /* known as X; a run without it has no such rows */
    const char *const (*joins)[MOST_SPELLINGS];
    size_t join_count;
    const SelectedColumn *columns; /* one without spellings is not asked for, and stays missing */
    size_t column_count;
    void (*take)(void *context, Value *row);
} Selection;

typedef struct RocpdRun {
    Database *database;
    const Input *input;
    Task *task;
    const char *suffix; /* of its tables' names */
} RocpdRun;

/* Gives the rows in the order in which they were written. */
bool rocpd_select(const RocpdRun *run, const Selection *selection, void *context);
