/* A table under a query's criteria: its formulas compiled, and its rows chosen. */
#pragma once

#include <countertop/formula/compile.h>
#include <countertop/model/engine.h>
#include <countertop/model/row_set.h>
#include <countertop/query/grouping.h>
#include <countertop/query/query.h>

/* The last rows that were chosen from one table, so that panes that share criteria, and a new sort order, do
 * not filter again. Safe across threads. */
typedef struct SelectionMemory SelectionMemory;

SelectionMemory *selection_memory_new(void);
void selection_memory_delete(SelectionMemory *memory);

typedef struct Selection {
    StringPool *strings;
    Criteria criteria;
    SelectionMemory *memory; /* may be set before it runs */
    Table *table;            /* with the user's kinds */
    Table *summary;  /* for each dispatch, its kernel's calls, total_ns and so on; NULL for other tables */
    Machine machine; /* with the user's constants */
    const Catalog *catalog;
    const Schema *schema;
    ARRAY(Definition) derived;
    Compiler *compiler;
    IndexArray tests; /* nodes that must be true */
    RowSet *rows;     /* once it has run */

    /* After a failure to open: the criterion at fault, in which the error's column counts. */
    const char *faulty_option;
    const char *faulty_text;
} Selection;

/* Compiles, and reads nothing. Pair it with selection_done, even after a failure. */
bool selection_open(Selection *selection, const Engine *engine, Table *table, const Machine *machine,
                    const Criteria *criteria, Error *error);
bool selection_run(Selection *selection, Task *task);
void selection_done(Selection *selection);

/* The selected dispatches by kernel, and statistics_table of those groups. The kernel list, the findings and
 * a comparison all start from these, so the selection's memory keeps them. */
typedef struct KernelFigures {
    Grouping *grouping;
    Table *figures;
    Value total;
} KernelFigures;

/* Zeroed if they are not known. The caller releases them. */
KernelFigures selection_recall_kernels(const Selection *selection);
void selection_remember_kernels(const Selection *selection, KernelFigures kernels);

/* Compiles a formula with one number for each row. A column's name is taken as it is, since it may have
 * spaces. */
bool selection_compile_number(Selection *selection, const char *text, Compiled *compiled, Error *error);
/* For a table of dispatches; NULL for any other. */
const Column *selection_durations(const Selection *selection);
/* Appends every name that a formula can use, or only those with a value per channel. */
void selection_list_names(Selection *selection, bool per_channel, NameArray *names);
