/* Works out a table's columns at some rows: from its pages and from SQLite's earlier answers where it can,
 * and otherwise by asking SQLite. */
#pragma once

#include "sqlite_tree.h"

#include <countertop/io/sqlite_rows.h>

/* Threads may share it. */
typedef struct Evaluator Evaluator;

/* `rows` must outlive it, and each of its columns needs a label. Its rows are found by their rowids if `key`
 * is NULL. Otherwise they are found by that column, and a row that is asked for need not exist. */
Evaluator *evaluator_new(Database *database, const Input *input, const SqlRows *rows, const char *key);
void evaluator_delete(Evaluator *evaluator);

/* That of X, or NULL. */
const Tree *evaluator_tree(const Evaluator *evaluator);

/* Sets an output for each field, which the caller releases, after a failure too. `block` numbers the rows for
 * the notices. */
bool evaluator_read(Evaluator *evaluator, Task *task, const Block *ids, size_t block,
                    const IndexArray *fields, Block **outputs);
