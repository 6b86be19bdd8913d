#include <countertop/read/separators.h>

#include <countertop/base/memory.h>
#include <countertop/base/number.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum {
    WORD_BYTES = 64,
    WINDOW_BYTES = 16 * 1024,         /* a call stops after this, so that its results stay in the L1 cache */
    LONGEST_RECORD_BYTES = 256 * 1024 /* or here, if no record has ended */
};

/* A bit for each of 64 bytes. */
typedef struct Classes {
    uint64_t quotes;
    uint64_t delimiters;
    uint64_t line_ends;
} Classes;

typedef Classes (*Classifier)(const char *bytes, char delimiter);

/* Bit i becomes the parity of bits 0 to i, which marks a quoted field from its opening quote on. */
ALWAYS_INLINE uint64_t running_parity(uint64_t bits)
{
    bits ^= bits << 1;
    bits ^= bits << 2;
    bits ^= bits << 4;
    bits ^= bits << 8;
    bits ^= bits << 16;
    return bits ^ bits << 32;
}

/* Eight positions, which the compiler keeps in whatever vector registers the processor has. */
typedef uint32_t Eight
    __attribute__((vector_size(8 * sizeof(uint32_t)), aligned(sizeof(uint32_t)), may_alias));

/* Writes the position of each set bit, and junk after the last. A table gives eight bits' worth at a time,
 * because a loop over the set bits would mispredict its end on every word. */
ALWAYS_INLINE void flatten(uint32_t *positions, uint64_t bits, uint32_t base, const uint32_t *set_bits)
{
    Eight bases = base + (Eight){0};
#pragma GCC unroll 8
    for (size_t i = 0; i < 8; i++, bits >>= 8, bases += 8) {
        *(Eight *)positions = bases + ((const Eight *)set_bits)[bits & 0xFF];
        positions += __builtin_popcount(bits & 0xFF);
    }
}

/* For each byte, the places of its set bits. */
static uint32_t *list_set_bits(void)
{
    enum { ROW_BYTES = sizeof(Eight), BYTE_VALUES = 256 };
    uint32_t *table = aligned_alloc(ROW_BYTES, (size_t)BYTE_VALUES * ROW_BYTES);
    if (!table) memory_exhausted();
    memset(table, 0, (size_t)BYTE_VALUES * ROW_BYTES);
    for (size_t byte = 0; byte < BYTE_VALUES; byte++)
        for (uint32_t bit = 0, count = 0; bit < 8; bit++)
            if (byte >> bit & 1) table[byte * 8 + count++] = bit;
    return table;
}

/* Notes which separators of a word end records. The first is noted whether it exists or not, for the same
 * reason; a second one is rare. */
ALWAYS_INLINE size_t note_ends(uint32_t *record_ends, uint64_t ends, uint64_t found, uint32_t count)
{
    const size_t noted = (size_t)__builtin_popcountll(ends);
    do {
        *record_ends++ = count + (uint32_t)__builtin_popcountll(found & ~ends & (ends - 1));
        ends &= ends - 1;
    } while (ends);
    return noted;
}

ALWAYS_INLINE void scan(Separators *separators, Span text, char delimiter, Classifier classify)
{
    uint32_t *const positions = separators->positions;
    uint32_t *const record_ends = separators->record_ends;
    const uint32_t *const set_bits = separators->set_bits;
    uint32_t count = 1;
    size_t records = 0;
    /* What the previous word hands on: all ones inside quotes, and whether its last byte was special. */
    uint64_t was_quoted = 0;
    uint64_t was_separator = 1;
    uint64_t was_closing = 0;

    const size_t length = text.length;
    for (size_t at = 0; at < length && (at < WINDOW_BYTES || records == 0); at += WORD_BYTES) {
        const Classes classes = classify(text.bytes + at, delimiter);
        uint64_t found = classes.delimiters | classes.line_ends;
        uint64_t faults = length - at < WORD_BYTES ? UINT64_MAX << (length - at) : 0;
        if (classes.quotes | was_quoted | was_closing) {
            const uint64_t quoted = running_parity(classes.quotes) ^ was_quoted;
            const uint64_t closing = classes.quotes & ~quoted;
            found &= ~quoted;
            faults |= classes.quotes & quoted & ~(found << 1 | was_separator);
            faults |= (closing << 1 | was_closing) & ~found;
            faults |= classes.line_ends & quoted;
            was_quoted = 0 - (quoted >> 63);
            was_closing = closing >> 63;
        }
        was_separator = found >> 63;
        found &= (faults & (0 - faults)) - 1; /* keeps what precedes the first fault */

        flatten(positions + count, found, (uint32_t)at, set_bits);
        records += note_ends(record_ends + records, classes.line_ends & found, found, count);
        count += (uint32_t)__builtin_popcountll(found);
        if (faults) break;
    }
    separators->record_count = records;
}

/* The high bit of each byte that equals `c`. */
ALWAYS_INLINE uint64_t equal_bytes(uint64_t word, char c)
{
    const uint64_t low_bits = 0x7F7F7F7F7F7F7F7FU;
    const uint64_t difference = word ^ (0x0101010101010101U * (unsigned char)c);
    return ~(((difference & low_bits) + low_bits) | difference | low_bits);
}

/* Gathers the high bits of eight bytes into one byte. */
ALWAYS_INLINE uint64_t high_bits(uint64_t word)
{
    return (word * 0x0002040810204081U) >> 56;
}

static inline Classes classify_words(const char *bytes, char delimiter)
{
    Classes classes = {0};
    for (size_t at = 0; at < WORD_BYTES; at += 8) {
        const uint64_t word = load_word(bytes + at);
        classes.quotes |= high_bits(equal_bytes(word, '"')) << at;
        classes.delimiters |= high_bits(equal_bytes(word, delimiter)) << at;
        classes.line_ends |= high_bits(equal_bytes(word, '\n') | equal_bytes(word, '\r')) << at;
    }
    return classes;
}

#if defined(__x86_64__)
#define WITH_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

WITH_AVX2 ALWAYS_INLINE __m256i equal_lanes(__m256i vector, char c)
{
    return _mm256_cmpeq_epi8(vector, _mm256_set1_epi8(c));
}

WITH_AVX2 ALWAYS_INLINE uint64_t lane_bits(__m256i low, __m256i high)
{
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)(uint32_t)_mm256_movemask_epi8(high) << 32;
}

WITH_AVX2 static inline Classes classify_vectors(const char *bytes, char delimiter)
{
    const __m256i low = _mm256_loadu_si256((const __m256i *)(const void *)bytes);
    const __m256i high = _mm256_loadu_si256((const __m256i *)(const void *)(bytes + 32));
    return (Classes){lane_bits(equal_lanes(low, '"'), equal_lanes(high, '"')),
                     lane_bits(equal_lanes(low, delimiter), equal_lanes(high, delimiter)),
                     lane_bits(_mm256_or_si256(equal_lanes(low, '\n'), equal_lanes(low, '\r')),
                               _mm256_or_si256(equal_lanes(high, '\n'), equal_lanes(high, '\r')))};
}

WITH_AVX2 static void scan_vectors(Separators *separators, Span text, char delimiter)
{
    scan(separators, text, delimiter, classify_vectors);
}
#endif

ScanPath scan_path_best(void)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) return SCAN_AVX2;
#endif
    return SCAN_PORTABLE;
}

void separators_find(Separators *separators, Span text, char delimiter, ScanPath path)
{
    if (text.length > LONGEST_RECORD_BYTES) text.length = LONGEST_RECORD_BYTES;
    if (!separators->positions) {
        separators->positions = memory_new(LONGEST_RECORD_BYTES + 2 * WORD_BYTES, sizeof(uint32_t));
        separators->record_ends = memory_new(WINDOW_BYTES + WORD_BYTES, sizeof(uint32_t));
        separators->positions[0] = UINT32_MAX;
        separators->set_bits = list_set_bits();
    }
#if defined(__x86_64__)
    if (path == SCAN_AVX2) {
        scan_vectors(separators, text, delimiter);
        return;
    }
#endif
    (void)path;
    scan(separators, text, delimiter, classify_words);
}

void separators_done(Separators *separators)
{
    free(separators->positions);
    free(separators->set_bits);
    free(separators->record_ends);
    *separators = (Separators){0};
}
