/* A selection of a table's rows. */
#pragma once

#include <countertop/base/memory.h>

#include <stdint.h>

#define NO_ROW UINT32_MAX

typedef struct RowSet {
    References references;
    size_t row_count; /* of the table */
    size_t count;     /* of the rows selected */
    uint64_t *bits;   /* NULL when all are */
} RowSet;

RowSet *row_set_all(size_t row_count);
/* Fill it with row_set_add, then call row_set_recount. Threads may fill different blocks at once. */
RowSet *row_set_none(size_t row_count);
void row_set_recount(RowSet *set);
RowSet *row_set_retain(RowSet *set);
void row_set_release(RowSet *set);

static inline void row_set_add(RowSet *set, size_t row)
{
    set->bits[row / 64] |= UINT64_C(1) << (row % 64);
}

static inline bool row_set_has(const RowSet *set, size_t row)
{
    return !set->bits || (set->bits[row / 64] >> (row % 64) & 1);
}

bool row_set_touches_block(const RowSet *set, size_t block);
/* The selected rows, ascending. The caller frees them. */
uint32_t *row_set_list(const RowSet *set);
/* Sets the selected rows of the block that starts at `first_row`, counted from there, and gives their number.
 * `rows` has room for a block. Walking them is faster than testing each row. */
size_t row_set_list_block(const RowSet *set, size_t first_row, uint16_t *rows);
/* 0, 1, 2 and so on, for the caller to rearrange and free. */
uint32_t *indices_in_order(size_t count);
