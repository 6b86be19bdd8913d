#include "keyed_rows.h"

#include <string.h>

static size_t search_between(const KeyedRow *rows, size_t low, size_t high, int64_t key)
{
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (rows[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t keyed_rows_find(const KeyedRows *rows, int64_t key, size_t hint)
{
    size_t low = MIN(hint, rows->count);
    size_t high = low;
    for (size_t stride = 1; low > 0 && rows->items[low - 1].key >= key; stride *= 2) {
        high = low - 1;
        low -= MIN(stride, low);
    }
    for (size_t stride = 1; high < rows->count && rows->items[high].key < key; stride *= 2) {
        low = high + 1;
        high = MIN(high + stride, rows->count);
    }
    return search_between(rows->items, low, high, key);
}

/* A merge sort that moves only the rows in which the two halves overlap. */
static void sort(KeyedRow *rows, size_t count, KeyedRows *spare)
{
    size_t ordered = 1;
    while (ordered < count && rows[ordered - 1].key <= rows[ordered].key) ordered++;
    if (ordered >= count) return;
    size_t middle = ordered;
    if (ordered < count / 2) {
        middle = count / 2;
        sort(rows, middle, spare);
    }
    sort(rows + middle, count - middle, spare);
    if (rows[middle - 1].key <= rows[middle].key) return;
    size_t place = search_between(rows, 0, middle, rows[middle].key);
    const size_t moved = middle - place;
    const KeyedRow *left = memcpy(ARRAY_RESERVE(spare, moved), rows + place, moved * sizeof *rows);
    for (size_t taken = 0, right = middle; taken < moved;)
        rows[place++] = right < count && rows[right].key < left[taken].key ? rows[right++] : left[taken++];
}

void keyed_rows_sort(KeyedRows *rows)
{
    KeyedRows spare = {0};
    sort(rows->items, rows->count, &spare);
    free(spare.items);
}
