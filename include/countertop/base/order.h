/* Sorting and selection of 64-bit keys. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/task.h>

/* Keys whose unsigned order is the order of the numbers. */
static inline uint64_t key_of_integer(int64_t integer)
{
    return (uint64_t)integer ^ (UINT64_C(1) << 63);
}

uint64_t key_of_real(double real);

/* Sorts `keys` ascending and moves `rows` with them. Equal keys keep their order. */
bool order_by_keys(Task *task, uint64_t *keys, uint32_t *rows, size_t count);

/* Rearranges `values` so that the one at `rank` is in its sorted place, with no larger one before it. */
void order_select(int64_t *values, size_t count, size_t rank);

void order_sort(int64_t *values, size_t count);

/* The middle two of some values; one value twice if their number is odd. */
typedef struct Middle {
    int64_t lower;
    int64_t upper;
} Middle;

/* Rearranges the values, of which there is at least one. */
Middle order_middle(int64_t *values, size_t count);

/* For qsort and bsearch over uint32_t. */
int compare_indices(const void *left, const void *right);
/* Sorts the indices, of which there must be at least one, and drops duplicates. */
void indices_sort_distinct(IndexArray *indices);
