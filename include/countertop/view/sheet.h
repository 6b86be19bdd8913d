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

/* A heading for people: total_ns becomes total, because its values are shown with their units. */
Span column_heading(const Column *column);
