/* The columns that csv_file_table gives: keys come from the index, and other fields from the cache or the
 * file. The pivot reads keys through this header, once for each streak instead of once for each row. */
#pragma once

#include <countertop/model/table.h>

/* The streaks that a block has, or has a part of. */
typedef struct Streaks {
    size_t count;
    uint16_t starts[BLOCK_ROWS + 1]; /* in the block, and then its end */
} Streaks;

Block *csv_read_key(const Column *key, size_t first_row, size_t rows);
/* Sets a block for each of `keys`, with one cell for each streak. They are key columns of one CsvFile's
 * table, and none is the varying one. */
void csv_read_streaks(const ColumnArray *keys, size_t first_row, size_t rows, Streaks *streaks,
                      Block **blocks);
