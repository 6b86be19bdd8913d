#include "sqlite_rowids.h"

void rowids_add(Rowids *rowids, int64_t first, size_t count)
{
    if (count == 0 || (rowids->count > 0 && first <= rowids->last)) return;
    if (!rowids->open_block) rowids->open_block = memory_new(BLOCK_ROWS, sizeof *rowids->open_block);
    int64_t *open_block = rowids->open_block;
    rowids->last = first + (int64_t)(count - 1);
    for (size_t added = 0; added < count;) {
        const size_t place = rowids->count % BLOCK_ROWS;
        const size_t length = MIN(count - added, BLOCK_ROWS - place);
        const int64_t distance = (int64_t)((uint64_t)first + added - place);
        for (size_t i = place; i < place + length; i++) open_block[i] = distance;
        added += length;
        rowids->count += length;
        if (place + length == BLOCK_ROWS) ARRAY_PUSH(&rowids->blocks, packed_from(open_block, BLOCK_ROWS));
    }
}

void rowids_finish(Rowids *rowids)
{
    const size_t rest = rowids->count % BLOCK_ROWS;
    if (rest > 0) ARRAY_PUSH(&rowids->blocks, packed_from(rowids->open_block, rest));
    free(rowids->open_block);
    rowids->open_block = NULL;
}

Block *rowids_block(const Rowids *rowids, size_t first_row, size_t rows)
{
    Block *block = block_new(rows);
    int64_t distances[BLOCK_ROWS];
    packed_read(&rowids->blocks.items[first_row / BLOCK_ROWS], 0, rows, distances);
    for (size_t row = 0; row < rows; row++) block->cells[row].integer = distances[row] + (int64_t)row;
    memset(block->tags, VALUE_INTEGER, rows);
    return block;
}

void rowids_done(Rowids *rowids)
{
    for (size_t i = 0; i < rowids->blocks.count; i++) packed_done(&rowids->blocks.items[i]);
    free(rowids->blocks.items);
    free(rowids->open_block);
    *rowids = (Rowids){0};
}
