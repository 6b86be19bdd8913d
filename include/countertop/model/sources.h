/* Columns that need no file: held in memory, computed by a function, gathered and concatenated.
 * A `Column` argument gives the name and description; its source and field are filled in. */
#pragma once

#include <countertop/model/row_set.h>
#include <countertop/model/table.h>

/* Adds a column held in memory, and takes over `values`, which has one for each row of the table. */
void table_add_block(Table *table, Column column, Block *values);

/* Fills `output` from the same rows of the inputs. */
typedef bool (*BlockFunction)(Task *task, void *context, size_t first_row, Block *const *inputs,
                              Block *output);

typedef struct Computation {
    const Column *inputs;
    size_t input_count;
    BlockFunction function;
    void *context;
    void (*destroy)(void *context); /* may be NULL */
} Computation;

/* Adds a column that is computed a block at a time, when it is read. */
void table_add_computed(Table *table, Column column, const Computation *computation);

/* Adds a column that has one value in every row. */
void table_add_constant(Table *table, Column column, Value value);

/* Shows a file's own column under another description, or missing values if `own` is NULL. */
void table_add_as(Table *table, Column description, const Column *own);
/* The same, as a standard column. */
void table_add_standard(Table *table, ColumnId id, const Column *own);

/* A source whose columns each show a column of one other table through a row map: a pivot or a join. */
ColumnSource *gathered_source_new(size_t row_count);
/* Takes over `rows`: for each of the source's rows a row of the other table, or NO_ROW for missing. */
const uint32_t *gathered_source_adopt_map(ColumnSource *source, uint32_t *rows);
/* Gives `inner` as seen through one of the source's maps. */
Column gathered_source_add(ColumnSource *source, Column inner, const uint32_t *map);

/* The parts' rows one after another, under the union of their column names. A part that lacks a column, or
 * has it with another type than the first part that has it, gives missing values. */
Table *table_concatenate(Table *const *parts, size_t count);
/* The same, but a single part is only retained, and none give NULL. */
Table *table_of_parts(Table *const *parts, size_t count);
