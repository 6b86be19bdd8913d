#include "small_table.h"

#include <countertop/model/sources.h>

void rows_add(Rows *rows, const Value *cells)
{
    for (size_t i = 0; i < rows->width; i++)
        ARRAY_PUSH(&rows->cells,
                   cells[i].tag == VALUE_TEXT
                       ? value_text(strings_intern_repaired(rows->strings, span_of(cells[i].text)))
                       : cells[i]);
}

Table *rows_finish(Rows *rows)
{
    Table *table = table_new(rows->cells.count / rows->width);
    for (size_t column = 0; column < rows->width; column++) {
        Block *block = block_new(table->row_count);
        for (size_t row = 0; row < table->row_count; row++)
            block_set(block, row, rows->cells.items[row * rows->width + column]);
        table_add_block(table, rows->columns[column], block);
    }
    free(rows->cells.items);
    *rows = (Rows){rows->strings, rows->columns, rows->width};
    return table;
}

bool list_closed(Result *result, Table *table, size_t key_count, const char *sort, Task *task)
{
    Listing listing;
    listing_init_closed(&listing, result->engine->strings, table);
    listing.key_count = key_count;
    listing.default_sort = sort;
    const bool done = listing_shape(&listing, &result->query, task, &result->sheet);
    listing_done(&listing);
    return done;
}

bool list_rows(Result *result, Rows *rows, bool filled, size_t key_count, const char *sort, Task *task)
{
    Table *table = rows_finish(rows);
    if (filled) return list_closed(result, table, key_count, sort, task);
    table_release(table);
    return false;
}
