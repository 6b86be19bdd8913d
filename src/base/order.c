#include <countertop/base/order.h>

#include <countertop/base/memory.h>

#include <string.h>

enum { RADIX_BITS = 11, RADIX = 1 << RADIX_BITS, FEW_VALUES = 16 };

uint64_t key_of_real(double real)
{
    uint64_t bits;
    memcpy(&bits, &real, sizeof bits);
    return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

typedef struct Keyed {
    uint64_t *keys;
    uint32_t *rows;
} Keyed;

static void distribute(Keyed from, Keyed to, size_t count, uint64_t least, unsigned shift)
{
    size_t starts[RADIX + 1] = {0};
    for (size_t i = 0; i < count; i++) starts[((from.keys[i] - least) >> shift) % RADIX + 1]++;
    for (size_t digit = 1; digit < RADIX; digit++) starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++) {
        const size_t place = starts[((from.keys[i] - least) >> shift) % RADIX]++;
        to.keys[place] = from.keys[i];
        to.rows[place] = from.rows[i];
    }
}

bool order_by_keys(Task *task, uint64_t *keys, uint32_t *rows, size_t count)
{
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    bool sorted = true;
    for (size_t i = 0; i < count; i++) {
        sorted &= keys[i] >= most;
        least = MIN(least, keys[i]);
        most = MAX(most, keys[i]);
    }
    if (sorted) return true;

    const Keyed spare = {memory_new(count, sizeof *keys), memory_new(count, sizeof *rows)};
    Keyed from = {keys, rows};
    Keyed to = spare;
    for (unsigned shift = 0; shift < 64 && (most - least) >> shift && task_continues(task);
         shift += RADIX_BITS) {
        distribute(from, to, count, least, shift);
        const Keyed filled = to;
        to = from;
        from = filled;
    }
    if (from.keys != keys) {
        memcpy(keys, from.keys, count * sizeof *keys);
        memcpy(rows, from.rows, count * sizeof *rows);
    }
    free(spare.keys);
    free(spare.rows);
    return task_continues(task);
}

/* Moves the values below `bound`, or up to it, to the front, without a branch on the data. */
static size_t partition(int64_t *values, size_t count, int64_t bound, bool inclusive)
{
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        const int64_t value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += inclusive ? value <= bound : value < bound;
    }
    return below;
}

static void insertion_sort(int64_t *values, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const int64_t value = values[i];
        size_t place = i;
        for (; place > 0 && values[place - 1] > value; place--) values[place] = values[place - 1];
        values[place] = value;
    }
}

/* Moves the lesser values to the front, and gives how many they are. With `*are_equal` set, they are all one
 * value. */
static size_t split_values(int64_t *values, size_t count, uint64_t *random, bool *are_equal)
{
    int64_t sample[3];
    for (size_t i = 0; i < COUNT_OF(sample); i++) {
        *random = *random * 6364136223846793005U + 1442695040888963407U;
        sample[i] = values[(*random >> 24) % count];
    }
    insertion_sort(sample, COUNT_OF(sample));
    const size_t split = partition(values, count, sample[1], false);
    /* The pivot is the least value: set all its copies aside, or repeats would never end. */
    *are_equal = split == 0;
    return *are_equal ? partition(values, count, sample[1], true) : split;
}

void order_select(int64_t *values, size_t count, size_t rank)
{
    uint64_t random = count;
    while (count > FEW_VALUES) {
        bool are_equal = false;
        const size_t split = split_values(values, count, &random, &are_equal);
        if (rank < split) {
            if (are_equal) return;
            count = split;
        } else {
            values += split;
            count -= split;
            rank -= split;
        }
    }
    insertion_sort(values, count);
}

void order_sort(int64_t *values, size_t count)
{
    uint64_t random = count;
    while (count > FEW_VALUES) {
        bool are_equal = false;
        const size_t split = split_values(values, count, &random, &are_equal);
        if (!are_equal) order_sort(values, split);
        values += split;
        count -= split;
    }
    insertion_sort(values, count);
}

Middle order_middle(int64_t *values, size_t count)
{
    order_select(values, count, count / 2);
    const int64_t upper = values[count / 2];
    if (count % 2 == 1) return (Middle){upper, upper};
    int64_t lower = values[0];
    for (size_t i = 1; i < count / 2; i++) lower = MAX(lower, values[i]);
    return (Middle){lower, upper};
}

int compare_indices(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

void indices_sort_distinct(IndexArray *indices)
{
    if (indices->count == 0) return;
    qsort(indices->items, indices->count, sizeof *indices->items, compare_indices);
    size_t kept = 1;
    for (size_t i = 1; i < indices->count; i++)
        if (indices->items[i] != indices->items[kept - 1]) indices->items[kept++] = indices->items[i];
    indices->count = kept;
}
