#include <countertop/read/separators.h>

#include <countertop/base/memory.h>
#include <countertop/base/number.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum {
    WORD_BYTES = 64,
    LONGEST_RECORD_BYTES = 256 * 1024,
    LEAD_BITS = 64,   /* before the record's own; the last of them is set, as if a separator led it */
    WINDOW_BITS = 56, /* that one load gives from any bit on */
};

/* A bit for each of 64 bytes. */
typedef struct Classes {
    uint64_t quotes;
    uint64_t delimiters;
    uint64_t line_ends;
} Classes;

/* The steps that a path does its own way. They are constants, which the compiler inlines. */
typedef Classes (*Classifier)(const char *bytes, char delimiter);
/* Bit i becomes the parity of bits 0 to i, which marks a quoted field from its opening quote on. */
typedef uint64_t (*RunningParity)(uint64_t bits);
/* Clears the lowest `count` set bits, of more than that. */
typedef uint64_t (*BitDropper)(uint64_t bits, size_t count);

ALWAYS_INLINE void store_word(char *bytes, uint64_t word)
{
    word = load_word((const char *)&word); /* swaps where load_word will */
    memcpy(bytes, &word, sizeof word);
}

ALWAYS_INLINE bool find(Separators *separators, Span text, Classifier classify, RunningParity running_parity)
{
    const char delimiter = separators->delimiter;
    size_t length = text.length;
    if (length > LONGEST_RECORD_BYTES) length = LONGEST_RECORD_BYTES;
    char *bits = separators->bits + LEAD_BITS / 8;
    size_t count = 0;
    /* What the previous word hands on: all ones inside quotes, and the bits of its last byte. */
    uint64_t was_quoted = 0;
    uint64_t last_found = UINT64_MAX;
    uint64_t was_closing = 0;
    for (size_t at = 0; at < length; at += WORD_BYTES, bits += sizeof(uint64_t)) {
        const Classes classes = classify(text.bytes + at, delimiter);
        uint64_t found = classes.delimiters | classes.line_ends;
        const uint64_t own = classes.line_ends ^ (classes.line_ends - 1); /* up to the first line end */
        if (classes.quotes | was_quoted | was_closing) {
            const uint64_t quoted = running_parity(classes.quotes) ^ was_quoted;
            const uint64_t closing = classes.quotes & ~quoted;
            found &= ~quoted;
            const uint64_t misplaced = classes.quotes & ~(found << 1 | last_found >> 63);
            if ((((misplaced | classes.line_ends) & quoted) | ((closing << 1 | was_closing) & ~found)) & own)
                return false;
            was_quoted = 0 - (quoted >> 63);
            was_closing = closing >> 63;
        }
        store_word(bits, last_found = found);
        if (classes.line_ends) {
            separators->record = (Span){text.bytes, at + (size_t)__builtin_ctzll(classes.line_ends)};
            separators->field_count = count + (size_t)__builtin_popcountll(found & own);
            return separators->record.length < length;
        }
        count += (size_t)__builtin_popcountll(found);
    }
    return false;
}

ALWAYS_INLINE uint64_t window_at(const char *bits, size_t position)
{
    return load_word(bits + position / 8) >> position % 8 & ((UINT64_C(1) << WINDOW_BITS) - 1);
}

ALWAYS_INLINE void locate(const Separators *separators, const uint32_t *fields, size_t count, Span *extents,
                          BitDropper drop_bits)
{
    const char *bits = separators->bits;
    const char *record = separators->record.bytes;
    size_t position = LEAD_BITS - 1; /* of the separator before field `next` */
    size_t next = 0;
    for (size_t i = 0; i < count; next = fields[i++] + 1) {
        size_t skipped = fields[i] - next;
        uint64_t window = window_at(bits, position);
        for (; (size_t)__builtin_popcountll(window) <= skipped;
             window = window_at(bits, position += WINDOW_BITS))
            skipped -= (size_t)__builtin_popcountll(window);
        window = drop_bits(window, skipped);
        const size_t start = position + (size_t)__builtin_ctzll(window) + 1;
        for (window &= window - 1; window == 0;) window = window_at(bits, position += WINDOW_BITS);
        position += (size_t)__builtin_ctzll(window);
        extents[i] = (Span){record + (start - LEAD_BITS), position - start};
    }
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

static inline uint64_t parity_by_shifts(uint64_t bits)
{
    for (unsigned shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
    return bits;
}

static inline uint64_t drop_bits_in_turn(uint64_t bits, size_t count)
{
    for (; count > 0; count--) bits &= bits - 1;
    return bits;
}

static bool find_by_words(Separators *separators, Span text)
{
    return find(separators, text, classify_words, parity_by_shifts);
}

static void locate_by_words(const Separators *separators, const uint32_t *fields, size_t count, Span *extents)
{
    locate(separators, fields, count, extents, drop_bits_in_turn);
}

#if defined(__x86_64__)
#define WITH_AVX2 __attribute__((target("avx2,bmi,bmi2,pclmul,popcnt")))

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

WITH_AVX2 static inline uint64_t parity_by_multiplying(uint64_t bits)
{
    return (uint64_t)_mm_cvtsi128_si64(
        _mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)bits), _mm_set1_epi8(-1), 0));
}

WITH_AVX2 static inline uint64_t drop_bits_at_once(uint64_t bits, size_t count)
{
    return _pdep_u64(UINT64_MAX << count, bits);
}

WITH_AVX2 static bool find_by_vectors(Separators *separators, Span text)
{
    return find(separators, text, classify_vectors, parity_by_multiplying);
}

WITH_AVX2 static void locate_by_depositing(const Separators *separators, const uint32_t *fields, size_t count,
                                           Span *extents)
{
    locate(separators, fields, count, extents, drop_bits_at_once);
}

/* For Zen 1 and 2, which have the deposit instruction but take hundreds of cycles over it. */
WITH_AVX2 static void locate_by_counting(const Separators *separators, const uint32_t *fields, size_t count,
                                         Span *extents)
{
    locate(separators, fields, count, extents, drop_bits_in_turn);
}
#endif

ScanPath scan_path_best(void)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul"))
        return SCAN_AVX2;
#endif
    return SCAN_PORTABLE;
}

void separators_init(Separators *separators, char delimiter, ScanPath path)
{
    char *bits = separators->bits;
    if (!bits) bits = memory_zeroed((LEAD_BITS + LONGEST_RECORD_BYTES) / 8 + 2 * sizeof(uint64_t), 1);
    store_word(bits, UINT64_C(1) << (LEAD_BITS - 1));
    *separators = (Separators){find_by_words, locate_by_words, delimiter, bits};
#if defined(__x86_64__)
    if (path == SCAN_AVX2)
        *separators = (Separators){find_by_vectors,
                                   __builtin_cpu_is("amdfam17h") ? locate_by_counting : locate_by_depositing,
                                   delimiter, bits};
#endif
    (void)path;
}

void separators_done(Separators *separators)
{
    free(separators->bits);
    *separators = (Separators){0};
}
