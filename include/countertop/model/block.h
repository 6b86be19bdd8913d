/* Consecutive values of one column. Once filled and shared, a block never changes. */
#pragma once

#include <countertop/base/memory.h>
#include <countertop/base/value.h>

/* Columns are read in blocks of this many rows; the last may be shorter. */
enum { BLOCK_ROWS = 1024 };

/* Beside the value tags: an integer that needs its upper half from `high`. */
enum { CELL_WIDE = VALUE_TEXT + 1 };

typedef union Cell {
    int64_t integer;
    double real;
    const char *text;
} Cell;

typedef struct Block {
    References references;
    size_t rows;
    uint8_t *tags; /* which cells are valid, and as what; VALUE_INTEGER promises 64 bits */
    _Atomic(int64_t *) high;
    _Atomic uint64_t bits; /* one more than block_bits gives; 0 until it is asked */
    Cell cells[];
} Block;

static inline size_t blocks_for(size_t rows)
{
    return (rows + BLOCK_ROWS - 1) / BLOCK_ROWS;
}

/* Every cell starts missing. */
Block *block_new(size_t rows);
Block *block_retain(Block *block);
void block_release(Block *block);
/* Releases each, and leaves NULL in its place. */
void blocks_release(Block **blocks, size_t count);
size_t block_bytes(const Block *block);
bool block_is_all(const Block *block, ValueTag tag);

#define NOT_COUNTS (UINT64_C(1) << 63)

/* Every bit that any cell has, which bounds them all; NOT_COUNTS unless each is an integer of at least 0.
 * Most blocks hold such integers, and can be worked on whole, with no check of a tag or for an overflow. The
 * block must be filled. */
uint64_t block_bits(Block *block);
/* For a writer that has worked them out on the way. */
static inline void block_note_bits(Block *block, uint64_t bits)
{
    atomic_store_explicit(&block->bits, MIN(bits, NOT_COUNTS) + 1, memory_order_relaxed);
}

Value block_get_wide(const Block *block, size_t row);
void block_set_wide(Block *block, size_t row, Integer integer);

/* For any cell but a wide one. */
static inline Value cell_value(uint8_t tag, Cell cell)
{
    switch (tag) {
    case VALUE_INTEGER: return value_integer(cell.integer);
    case VALUE_REAL: return (Value){.tag = VALUE_REAL, .real = cell.real};
    case VALUE_TEXT: return (Value){.tag = VALUE_TEXT, .text = cell.text};
    default: return value_missing();
    }
}

static inline Value block_get(const Block *block, size_t row)
{
    return block->tags[row] == CELL_WIDE ? block_get_wide(block, row)
                                         : cell_value(block->tags[row], block->cells[row]);
}

static inline void block_set_integer(Block *block, size_t row, int64_t integer)
{
    block->tags[row] = VALUE_INTEGER;
    block->cells[row].integer = integer;
}

/* Threads may set different rows of one block at once. */
static inline void block_set(Block *block, size_t row, Value value)
{
    block->tags[row] = (uint8_t)value.tag;
    if (value.tag == VALUE_REAL)
        block->cells[row].real = value.real;
    else if (value.tag == VALUE_TEXT)
        block->cells[row].text = value.text;
    else if (value.tag == VALUE_INTEGER && integer_fits_64(value.integer))
        block->cells[row].integer = (int64_t)value.integer;
    else if (value.tag == VALUE_INTEGER)
        block_set_wide(block, row, value.integer);
}

static inline void block_copy_cell(Block *to, size_t to_row, const Block *from, size_t from_row)
{
    to->tags[to_row] = from->tags[from_row];
    to->cells[to_row] = from->cells[from_row];
    if (from->tags[from_row] == CELL_WIDE) block_set(to, to_row, block_get_wide(from, from_row));
}
