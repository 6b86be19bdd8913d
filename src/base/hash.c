#include <countertop/base/hash.h>

#include <countertop/base/memory.h>
#include <countertop/base/number.h>

/* One wide multiplication takes in sixteen bytes. */
static inline uint64_t fold_pair(uint64_t hash, uint64_t first, uint64_t second)
{
    __extension__ const unsigned __int128 product =
        (unsigned __int128)(first ^ 0xA0761D6478BD642FU) * (second ^ hash ^ 0xE7037ED1A0B428DBU);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t hash_span(Span span)
{
    uint64_t hash = span.length;
    if (span.length < 8) {
        for (size_t i = 0; i < span.length; i++) hash = hash << 8 | (unsigned char)span.bytes[i];
        return hash_mix(hash_mix(0, hash), 0);
    }
    for (size_t i = 0; i + 16 < span.length; i += 16)
        hash = fold_pair(hash, load_word(span.bytes + i), load_word(span.bytes + i + 8));
    const char *end = span.bytes + span.length;
    return fold_pair(hash, load_word(end - MIN(span.length, 16)), load_word(end - 8));
}

/* It ignores the bit in which the cases differ, whatever the character. */
uint64_t hash_span_ignoring_case(Span span)
{
    const uint64_t case_bits = 0x2020202020202020U;
    uint64_t hash = span.length;
    for (; span.length >= 8; span = span_after(span, 8))
        hash = hash_mix(hash, load_word(span.bytes) | case_bits);
    uint64_t last = 0;
    for (size_t i = 0; i < span.length; i++) last = last << 8 | (unsigned char)span.bytes[i];
    return hash_mix(hash_mix(hash, last | case_bits), 0);
}

static void place(HashIndex *table, HashSlot slot)
{
    size_t position = slot.hash;
    while (table->slots[position & (table->capacity - 1)].index != NO_INDEX) position++;
    table->slots[position & (table->capacity - 1)] = slot;
}

static void grow(HashIndex *table)
{
    const HashIndex old = *table;
    table->capacity = MAX(old.capacity * 2, 64);
    table->slots = memory_new(table->capacity, sizeof *table->slots);
    memset(table->slots, 0xFF, table->capacity * sizeof *table->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].index != NO_INDEX) place(table, old.slots[i]);
    free(old.slots);
}

void hash_index_add(HashIndex *table, uint64_t hash, uint32_t index)
{
    /* A small table is kept sparse, because a collision costs a mispredicted branch. */
    const size_t slots_per_item = table->count < 4096 ? 8 : 2;
    if (++table->count * slots_per_item > table->capacity) grow(table);
    place(table, (HashSlot){(uint32_t)hash, index});
}

void hash_index_done(HashIndex *table)
{
    free(table->slots);
    *table = (HashIndex){0};
}
