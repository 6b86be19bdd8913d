#include <countertop/io/recent_texts.h>

enum { MOST_BYTES = 4 << 20, LONGEST_BYTES = 16 * 1024, LEAST_SLOTS_PER_TEXT = 4, FIRST_SLOTS = 64 };

static size_t words_for(size_t length)
{
    return (sizeof(KnownText) + length + sizeof(uint32_t) - 1) / sizeof(uint32_t);
}

/* Gives the first word of the next text. */
static size_t fill_slot(RecentTexts *recent, size_t word)
{
    const KnownText *known = (const KnownText *)(recent->words.items + word);
    uint64_t hash = hash_span((Span){known->bytes, known->length});
    while (recent->slots[hash & (recent->slot_count - 1)] != 0) hash++;
    recent->slots[hash & (recent->slot_count - 1)] = (uint32_t)word + 1;
    return word + words_for(known->length);
}

void recent_texts_add(RecentTexts *recent, Span text, uint32_t result)
{
    if (text.length > LONGEST_BYTES) return;
    if (recent->words.count * sizeof(uint32_t) > MOST_BYTES) recent_texts_done(recent);
    size_t word = recent->words.count;
    recent->words.count += words_for(text.length);
    KnownText *known = (KnownText *)(ARRAY_RESERVE(&recent->words, recent->words.count) + word);
    *known = (KnownText){result, (uint32_t)text.length};
    memcpy(known->bytes, text.bytes, text.length);
    if (++recent->count * LEAST_SLOTS_PER_TEXT > recent->slot_count) {
        free(recent->slots);
        recent->slot_count = MAX(2 * recent->slot_count, FIRST_SLOTS);
        recent->slots = memory_zeroed(recent->slot_count, sizeof *recent->slots);
        word = 0;
    }
    while (word < recent->words.count) word = fill_slot(recent, word);
}

void recent_texts_done(RecentTexts *recent)
{
    free(recent->words.items);
    free(recent->slots);
    memset(recent, 0, sizeof *recent);
}
