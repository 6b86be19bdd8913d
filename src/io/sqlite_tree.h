/* Reads a table's cells straight from the pages of its b-tree, which is several times faster than a query.
 * The layout is that of https://sqlite.org/fileformat2.html.
 *
 * It takes only what is regular. Whatever it refuses, be it damage, a blob or a failed read, is left to
 * SQLite, so that every error and notice has one origin. */
#pragma once

#include "sqlite_rowids.h"

#include <countertop/io/csv/cells.h>
#include <countertop/io/sqlite_file.h>

typedef struct Tree Tree;

/* NULL if it refuses the table. The input's bytes must outlive the tree. */
Tree *tree_open(Database *database, const Input *input, const char *table);
void tree_delete(Tree *tree);

/* The number of columns. The rowid is column 0, whatever other name it has. */
size_t tree_width(const Tree *tree);
/* NO_INDEX if there is none. */
uint32_t tree_column(const Tree *tree, Span name);

/* Appends the rowids, up to the page on which there are `most`. False if it refuses the table. */
bool tree_list(const Tree *tree, const Task *task, size_t most, Rowids *rowids);

/* `cells` has a block or NULL for each column, with as many rows as `rowids`. Sets them as they are stored:
 * a text is interned as it stands, and a real may be whole or infinite. A missing cell is zeroed. Where
 * `may_lack` allows it, a rowid that is missing or unknown gives missing cells. False if it refuses a row. */
bool tree_read(const Tree *tree, const Task *task, CellReader *texts, const Block *rowids, bool may_lack,
               Block *const *cells);
