/* Remembers what some texts came to, for a file that repeats a few thousand of them millions of times. It
 * forgets them all when they outgrow the processor's cache. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/hash.h>

typedef struct KnownText {
    uint32_t result; /* a string id, or NO_INDEX */
    uint32_t length;
    char bytes[];
} KnownText;

/* A zeroed one is empty. */
typedef struct RecentTexts {
    IndexArray words; /* hold one KnownText after another */
    uint32_t *slots;  /* by hash: one more than a text's first word, or 0 */
    size_t slot_count;
    size_t count;
} RecentTexts;

/* For a look-up that will follow. */
static inline void recent_texts_prefetch(const RecentTexts *recent, uint64_t hash)
{
    if (recent->count > 0) __builtin_prefetch(&recent->slots[hash & (recent->slot_count - 1)]);
}

/* `hash` is hash_span's. NULL if the text is not remembered. Valid until a text is added. */
static inline KnownText *recent_texts_find(const RecentTexts *recent, Span text, uint64_t hash)
{
    for (uint32_t slot = 0; recent->count > 0 && (slot = recent->slots[hash & (recent->slot_count - 1)]) != 0;
         hash++) {
        KnownText *known = (KnownText *)(recent->words.items + slot - 1);
        if (span_equals((Span){known->bytes, known->length}, text)) return known;
    }
    return NULL;
}

void recent_texts_add(RecentTexts *recent, Span text, uint32_t result);
/* Leaves it empty. */
void recent_texts_done(RecentTexts *recent);
