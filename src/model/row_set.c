#include <countertop/model/row_set.h>

#include <countertop/model/block.h>

enum { WORDS_PER_BLOCK = BLOCK_ROWS / 64 };

static size_t word_count(const RowSet *set)
{
    return blocks_for(set->row_count) * WORDS_PER_BLOCK;
}

RowSet *row_set_all(size_t row_count)
{
    RowSet *set = memory_zeroed(1, sizeof *set);
    atomic_init(&set->references, 1);
    set->row_count = set->count = row_count;
    return set;
}

RowSet *row_set_none(size_t row_count)
{
    RowSet *set = row_set_all(row_count);
    set->count = 0;
    set->bits = memory_zeroed(word_count(set), sizeof *set->bits);
    return set;
}

void row_set_recount(RowSet *set)
{
    set->count = 0;
    for (size_t i = 0; i < word_count(set); i++) set->count += (size_t)__builtin_popcountll(set->bits[i]);
}

RowSet *row_set_retain(RowSet *set)
{
    references_add(&set->references);
    return set;
}

void row_set_release(RowSet *set)
{
    if (!set || !references_drop(&set->references)) return;
    free(set->bits);
    free(set);
}

bool row_set_touches_block(const RowSet *set, size_t block)
{
    if (!set->bits) return true;
    for (size_t i = 0; i < WORDS_PER_BLOCK; i++)
        if (set->bits[block * WORDS_PER_BLOCK + i]) return true;
    return false;
}

uint32_t *indices_in_order(size_t count)
{
    uint32_t *rows = memory_new(count, sizeof *rows);
    for (size_t row = 0; row < count; row++) rows[row] = (uint32_t)row;
    return rows;
}

uint32_t *row_set_list(const RowSet *set)
{
    if (!set->bits) return indices_in_order(set->count);
    uint32_t *rows = memory_new(set->count, sizeof *rows);
    size_t count = 0;
    for (size_t i = 0; i < word_count(set); i++)
        for (uint64_t word = set->bits[i]; word; word &= word - 1)
            rows[count++] = (uint32_t)(i * 64 + (size_t)__builtin_ctzll(word));
    return rows;
}

size_t row_set_list_block(const RowSet *set, size_t first_row, uint16_t *rows)
{
    size_t count = 0;
    if (!set->bits) {
        for (size_t row = 0; row < BLOCK_ROWS; row++) rows[row] = (uint16_t)row;
        return MIN(set->row_count - first_row, BLOCK_ROWS);
    }
    for (size_t i = 0; i < WORDS_PER_BLOCK; i++)
        for (uint64_t word = set->bits[first_row / 64 + i]; word; word &= word - 1)
            rows[count++] = (uint16_t)(i * 64 + (size_t)__builtin_ctzll(word));
    return count;
}
