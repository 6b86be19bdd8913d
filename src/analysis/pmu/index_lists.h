/* Short lists of events, counters or groups. */
#pragma once

#include <countertop/base/array.h>

typedef ARRAY(IndexArray) IndexLists;

static inline void index_lists_done(IndexLists *lists)
{
    for (size_t i = 0; i < lists->count; i++) free(lists->items[i].items);
    free(lists->items);
    *lists = (IndexLists){0};
}

static inline bool indices_have(const IndexArray *indices, uint32_t index)
{
    for (size_t i = 0; i < indices->count; i++)
        if (indices->items[i] == index) return true;
    return false;
}

/* Appends those of `others` that it lacks. */
static inline void indices_unite(IndexArray *indices, const IndexArray *others)
{
    for (size_t i = 0; i < others->count; i++)
        if (!indices_have(indices, others->items[i])) ARRAY_PUSH(indices, others->items[i]);
}
