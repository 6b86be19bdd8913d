/* Hashing, and a hash index over items that the caller keeps in an array of its own. */
#pragma once

#include <countertop/base/text.h>

#define NO_INDEX UINT32_MAX

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 32);
}

uint64_t hash_span(Span span);
uint64_t hash_span_ignoring_case(Span span);

typedef struct HashSlot {
    uint32_t hash;
    uint32_t index; /* NO_INDEX when free */
} HashSlot;

/* A zeroed index is empty. */
typedef struct HashIndex {
    HashSlot *slots;
    size_t capacity;
    size_t count;
} HashIndex;

typedef struct HashProbe {
    const HashIndex *table;
    size_t position;
    uint32_t hash;
} HashProbe;

static inline HashProbe hash_probe(const HashIndex *table, uint64_t hash)
{
    return (HashProbe){table, (uint32_t)hash, (uint32_t)hash};
}

/* Gives each index that was added under the probe's hash; the caller checks whether it is the item. */
static inline bool hash_probe_next(HashProbe *probe, uint32_t *index)
{
    if (probe->table->capacity == 0) return false;
    for (;;) {
        const HashSlot slot = probe->table->slots[probe->position++ & (probe->table->capacity - 1)];
        if (slot.index == NO_INDEX) return false;
        if (slot.hash == probe->hash) {
            *index = slot.index;
            return true;
        }
    }
}

void hash_index_add(HashIndex *table, uint64_t hash, uint32_t index);
void hash_index_done(HashIndex *table);
