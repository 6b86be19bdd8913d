#include <countertop/model/block.h>

#include <countertop/base/vectors.h>

Block *block_new(size_t rows)
{
    Block *block = memory_new(1, sizeof *block + rows * (sizeof(Cell) + 1));
    atomic_init(&block->references, 1);
    atomic_init(&block->high, NULL);
    atomic_init(&block->bits, 0);
    block->rows = rows;
    block->tags = (uint8_t *)(block->cells + rows);
    memset(block->tags, VALUE_MISSING, rows);
    return block;
}

Block *block_retain(Block *block)
{
    references_add(&block->references);
    return block;
}

void block_release(Block *block)
{
    if (!block || !references_drop(&block->references)) return;
    free(block->high);
    free(block);
}

void blocks_release(Block **blocks, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        block_release(blocks[i]);
        blocks[i] = NULL;
    }
}

size_t block_bytes(const Block *block)
{
    return sizeof *block + block->rows * (sizeof(Cell) + 1 + (block->high ? sizeof(int64_t) : 0));
}

bool block_is_all(const Block *block, ValueTag tag)
{
    return block->rows == 0 ||
           (block->tags[0] == tag && memcmp(block->tags, block->tags + 1, block->rows - 1) == 0);
}

VECTORISED uint64_t block_bits(Block *block)
{
    const uint64_t known = atomic_load_explicit(&block->bits, memory_order_relaxed);
    if (known > 0) return known - 1;
    const size_t rows = block_is_all(block, VALUE_INTEGER) ? block->rows : 0;
    uint64_t bits = rows == block->rows ? 0 : NOT_COUNTS;
    for (size_t row = 0; row < rows; row++) bits |= (uint64_t)block->cells[row].integer;
    block_note_bits(block, bits);
    return MIN(bits, NOT_COUNTS);
}

Value block_get_wide(const Block *block, size_t row)
{
    return value_integer(block->high[row] * ((Integer)1 << 64) + (uint64_t)block->cells[row].integer);
}

void block_set_wide(Block *block, size_t row, Integer integer)
{
    if (!block->high) {
        int64_t *none = NULL;
        int64_t *high = memory_new(block->rows, sizeof *high);
        if (!atomic_compare_exchange_strong(&block->high, &none, high)) free(high);
    }
    block->tags[row] = CELL_WIDE;
    block->cells[row].integer = (int64_t)integer;
    block->high[row] = (int64_t)(integer >> 64);
}
