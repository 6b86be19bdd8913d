#include <countertop/query/small_table.h>

#include <countertop/model/sources.h>

void rows_add(SmallTable *rows, const Value *cells)
{
    for (size_t i = 0; i < rows->width; i++)
        ARRAY_PUSH(&rows->cells,
                   cells[i].tag == VALUE_TEXT
                       ? value_text(strings_intern_repaired(rows->strings, span_of(cells[i].text)))
                       : cells[i]);
}

Table *rows_finish(SmallTable *rows)
{
    Table *table = table_new(rows->cells.count / rows->width);
    for (size_t column = 0; column < rows->width; column++) {
        Block *block = block_new(table->row_count);
        for (size_t row = 0; row < table->row_count; row++)
            block_set(block, row, rows->cells.items[row * rows->width + column]);
        table_add_block(table, rows->columns[column], block);
    }
    free(rows->cells.items);
    *rows = (SmallTable){rows->strings, rows->columns, rows->width};
    return table;
}
