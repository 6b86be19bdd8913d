#include <countertop/query/held_numbers.h>

#include <countertop/base/packed.h>
#include <countertop/model/reading.h>

/* The selected values of one block. */
typedef struct Piece {
    Packed packed;
    uint16_t count;
    bool are_reals; /* the packed values are the bits of doubles, and not integers */
} Piece;

typedef struct HeldColumn {
    ARRAY(Piece) pieces;
    size_t bytes;
} HeldColumn;

struct HeldNumbers {
    const RowSet *rows;
    size_t budget;
    size_t rows_read;
    size_t count;
    HeldColumn columns[];
};

static void add_piece(HeldColumn *column, Block *block, const uint16_t *rows, size_t count)
{
    const bool are_reals = block_bits(block) == NOT_COUNTS;
    Cell chosen[BLOCK_ROWS];
    const Cell *cells = are_reals || count < block->rows ? chosen : block->cells;
    for (size_t i = 0; cells == chosen && i < count; i++)
        if (are_reals)
            chosen[i].real = value_or_nan(block_get(block, rows[i]));
        else
            chosen[i] = block->cells[rows[i]];
    const Piece piece = {packed_from(&cells->integer, count), (uint16_t)count, are_reals};
    ARRAY_PUSH(&column->pieces, piece);
    column->bytes += piece.packed.width * count + 2 * sizeof piece;
}

static void keep_first(HeldNumbers *held, size_t count)
{
    while (held->count > count) {
        const HeldColumn *column = &held->columns[--held->count];
        for (size_t i = 0; i < column->pieces.count; i++) packed_done(&column->pieces.items[i].packed);
        free(column->pieces.items);
    }
}

/* How well values pack is not known before they are read. The last columns are given up as soon as the rows
 * so far suggest that all would not fit. */
static bool hold_block(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    HeldNumbers *held = context;
    uint16_t rows[BLOCK_ROWS];
    const size_t count = row_set_list_block(held->rows, first_row, rows);
    held->rows_read += count;
    double expected = 0;
    for (size_t i = 0; i < held->count; i++) {
        add_piece(&held->columns[i], blocks[i], rows, count);
        expected += (double)held->columns[i].bytes * (double)held->rows->count / (double)held->rows_read;
        if (expected > (double)held->budget) keep_first(held, MAX(i, 1));
    }
    return true;
}

HeldNumbers *held_numbers_read(Task *task, const Column *columns, size_t count, const RowSet *rows,
                               size_t budget)
{
    count = MIN(count, budget / MAX(rows->count, 1) + 1);
    HeldNumbers *held = memory_zeroed(1, sizeof *held + count * sizeof(HeldColumn));
    *held = (HeldNumbers){rows, budget, .count = count};
    if (columns_scan(task, &(Scan){columns, count, rows, true, held, hold_block})) return held;
    held_numbers_delete(held);
    return NULL;
}

void held_numbers_delete(HeldNumbers *held)
{
    if (held) keep_first(held, 0);
    free(held);
}

size_t held_numbers_count(const HeldNumbers *held)
{
    return held->count;
}

void held_numbers_unpack(const HeldNumbers *held, size_t column, double *values)
{
    const HeldColumn *own = &held->columns[column];
    for (const Piece *piece = own->pieces.items; piece < ARRAY_END(&own->pieces); values += piece++->count) {
        int64_t integers[BLOCK_ROWS];
        packed_read(&piece->packed, 0, piece->count, integers);
        if (piece->are_reals)
            memcpy(values, integers, piece->count * sizeof *values);
        else
            for (size_t i = 0; i < piece->count; i++) values[i] = (double)integers[i];
    }
}

bool held_numbers_unpack_counts(const HeldNumbers *held, size_t column, int64_t *counts)
{
    const HeldColumn *own = &held->columns[column];
    for (const Piece *piece = own->pieces.items; piece < ARRAY_END(&own->pieces); counts += piece++->count) {
        if (piece->are_reals) return false;
        packed_read(&piece->packed, 0, piece->count, counts);
    }
    return true;
}
