#include <countertop/query/sort.h>

#include <countertop/base/order.h>
#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>

typedef struct Sorter {
    const RowSet *selection;
    uint64_t *keys; /* the bits of each present cell, and in the end its sort key */
    uint8_t *tags;
    uint32_t *rows; /* present ones from the front, and missing ones from the back */
    size_t present;
    size_t missing;
    bool by_rank; /* through `values`: for text, and for numbers that no 64-bit key orders exactly */
    KeyTable values;
    bool has_reals;
    bool has_inexact; /* integers that a double would round */
    bool has_wide;
} Sorter;

static bool collect_block(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Sorter *sorter = context;
    const Block *block = blocks[0];
    uint32_t ids[BLOCK_ROWS];
    if (sorter->by_rank) key_table_assign(&sorter->values, blocks, sorter->selection, first_row, ids);
    for (size_t row = 0; row < block->rows; row++) {
        const uint8_t tag = block->tags[row];
        if (!row_set_has(sorter->selection, first_row + row)) continue;
        if (tag == VALUE_MISSING) {
            sorter->rows[sorter->selection->count - ++sorter->missing] = (uint32_t)(first_row + row);
            continue;
        }
        const int64_t bits = block->cells[row].integer;
        sorter->has_reals |= tag == VALUE_REAL;
        sorter->has_wide |= tag == CELL_WIDE;
        sorter->has_inexact |=
            tag == VALUE_INTEGER && (bits > INT64_C(1) << 53 || bits < -(INT64_C(1) << 53));
        sorter->keys[sorter->present] = sorter->by_rank ? ids[row] : (uint64_t)bits;
        sorter->tags[sorter->present] = tag;
        sorter->rows[sorter->present++] = (uint32_t)(first_row + row);
    }
    return true;
}

static int compare_ids(const void *a, const void *b, void *values)
{
    return value_compare(key_table_value(values, *(const uint32_t *)a, 0),
                         key_table_value(values, *(const uint32_t *)b, 0));
}

static void rank_keys(Sorter *sorter)
{
    const size_t count = sorter->values.count;
    uint32_t *ids = indices_in_order(count);
    qsort_r(ids, count, sizeof *ids, compare_ids, &sorter->values);
    uint32_t *ranks = memory_new(count, sizeof *ranks);
    /* An integer and a real may be distinct keys, and yet a tie. */
    for (uint32_t i = 0; i < count; i++)
        ranks[ids[i]] =
            i > 0 && compare_ids(&ids[i - 1], &ids[i], &sorter->values) == 0 ? ranks[ids[i - 1]] : i;
    for (size_t i = 0; i < sorter->present; i++) sorter->keys[i] = ranks[sorter->keys[i]];
    free(ids);
    free(ranks);
}

static void number_keys(Sorter *sorter)
{
    for (size_t i = 0; i < sorter->present; i++) {
        const Cell cell = {.integer = (int64_t)sorter->keys[i]};
        sorter->keys[i] = !sorter->has_reals
                              ? key_of_integer(cell.integer)
                              : key_of_real(sorter->tags[i] == VALUE_REAL ? cell.real : (double)cell.integer);
    }
}

static bool collect(Sorter *sorter, Task *task, const Column *column)
{
    const Scan scan = {column, 1, sorter->selection, true, sorter, collect_block};
    if (!columns_scan(task, &scan)) return false;
    if (sorter->by_rank || !(sorter->has_wide || (sorter->has_reals && sorter->has_inexact))) return true;
    sorter->by_rank = true;
    sorter->present = sorter->missing = 0;
    return columns_scan(task, &scan);
}

uint32_t *sort_rows(Task *task, const Column *column, bool descending, const RowSet *rows)
{
    Sorter sorter = {rows,
                     memory_new(rows->count, sizeof(uint64_t)),
                     memory_new(rows->count, 1),
                     memory_new(rows->count, sizeof(uint32_t)),
                     .by_rank = column->type == COLUMN_TEXT,
                     .values.width = 1};
    bool done = collect(&sorter, task, column);
    if (done) {
        (sorter.by_rank ? rank_keys : number_keys)(&sorter);
        for (size_t i = 0; descending && i < sorter.present; i++) sorter.keys[i] = ~sorter.keys[i];
        done = order_by_keys(task, sorter.keys, sorter.rows, sorter.present);
    }
    for (size_t i = 0; i < sorter.missing / 2; i++) {
        const uint32_t last = sorter.rows[rows->count - 1 - i];
        sorter.rows[rows->count - 1 - i] = sorter.rows[rows->count - sorter.missing + i];
        sorter.rows[rows->count - sorter.missing + i] = last;
    }
    free(sorter.keys);
    free(sorter.tags);
    key_table_done(&sorter.values);
    if (done) return sorter.rows;
    free(sorter.rows);
    return NULL;
}
