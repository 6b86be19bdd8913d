/* Rows in order, with lazy columns: what a table pane shows and an export writes. */
#pragma once

#include <countertop/model/table.h>

typedef struct Sheet {
    Table *table;    /* exactly the columns to show */
    uint32_t *order; /* the table's row at each position; NULL when that is the position itself */
    size_t row_count;
    size_t key_count;        /* leading columns that say which group a row is */
    const char *sort_column; /* NULL for the table's order */
    bool descending;
} Sheet;

void sheet_done(Sheet *sheet);

static inline uint32_t sheet_row(const Sheet *sheet, size_t position)
{
    return sheet->order ? sheet->order[position] : (uint32_t)position;
}

/* Sets one block for each of `columns`, which are the sheet's or have its table's rows. */
bool sheet_read(const Sheet *sheet, Task *task, const Column *columns, size_t column_count, size_t first,
                size_t count, Block **blocks);

/* The same, with a second block for each column after all the first: the reasons to doubt its values, or NULL
 * where it has none on those rows. */
bool sheet_read_with_doubts(const Sheet *sheet, Task *task, const Column *columns, size_t column_count,
                            size_t first, size_t count, Block **blocks);
/* The same at any rows of the columns' table. */
bool sheet_gather_with_doubts(Task *task, const Column *columns, size_t column_count, const uint32_t *rows,
                              size_t count, Block **blocks);

/* From one of those blocks, which may be NULL. NULL if the value is not in doubt. */
static inline const char *doubt_at(const Block *doubts, size_t row)
{
    return doubts && doubts->tags[row] == VALUE_TEXT ? doubts->cells[row].text : NULL;
}

/* Follows a value that is in doubt, wherever values are rounded for people. */
#define DOUBT_MARK "?"

/* A heading for people: total_ns becomes total, because its values are shown with their units. */
Span column_heading(const Column *column);

/* Whether a query is answered with plain rows, for scripts, or with what a screen or a picture shows. */
typedef enum Shape { SHAPE_ROWS, SHAPE_PICTURE } Shape;
