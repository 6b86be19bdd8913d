#include "scan_steps.h"

#include <countertop/base/number.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

enum { MOST_WORDS = LONGEST_RECORD_BYTES / WORD_BYTES, COUNTS_AT_ONCE = 8 };

/* Compiles the scan for one path, as a function `use_NAME` that puts it into a Separators. */
#define DEFINE_PATH(name, target, ...)                                                                   \
    target static bool find_##name(Separators *separators, Span text)                                    \
    {                                                                                                    \
        return find(separators, text, (Steps){__VA_ARGS__});                                             \
    }                                                                                                    \
    target static void locate_##name(const Separators *separators, const uint32_t *fields, size_t count, \
                                     Span *extents)                                                      \
    {                                                                                                    \
        locate(separators, fields, count, extents, (Steps){__VA_ARGS__});                                \
    }                                                                                                    \
    target static void find_batch_##name(Separators *separators, Span text, Batch *batch)                \
    {                                                                                                    \
        find_batch(separators, text, batch, (Steps){__VA_ARGS__});                                       \
    }                                                                                                    \
    static void use_##name(Separators *separators)                                                       \
    {                                                                                                    \
        separators->find = find_##name;                                                                  \
        separators->locate = locate_##name;                                                              \
        separators->find_batch = find_batch_##name;                                                      \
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

static inline bool is_plain_by_words(const char *bytes)
{
    uint64_t low = 0;
    for (size_t at = 0; at < WORD_BYTES; at += 8) {
        const uint64_t word = load_word(bytes + at);
        low |= (word - 0x0101010101010101U * ('"' + 1)) & ~word;
    }
    return (low & 0x8080808080808080U) == 0;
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

DEFINE_PATH(words, , classify_words, is_plain_by_words, parity_by_shifts, find_word_in_turn,
            drop_bits_in_turn)

#if defined(__x86_64__)
#define WITH_AVX2 __attribute__((target("avx2,bmi,bmi2,pclmul,popcnt")))

WITH_AVX2 ALWAYS_INLINE __m256i load_vector(const void *bytes)
{
    return _mm256_loadu_si256(bytes);
}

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
    const __m256i low = load_vector(bytes);
    const __m256i high = load_vector(bytes + 32);
    return (Classes){lane_bits(equal_lanes(low, '"'), equal_lanes(high, '"')),
                     lane_bits(equal_lanes(low, delimiter), equal_lanes(high, delimiter)),
                     lane_bits(_mm256_or_si256(equal_lanes(low, '\n'), equal_lanes(low, '\r')),
                               _mm256_or_si256(equal_lanes(high, '\n'), equal_lanes(high, '\r')))};
}

WITH_AVX2 static inline bool is_plain_by_vectors(const char *bytes)
{
    const __m256i least = _mm256_min_epi8(load_vector(bytes), load_vector(bytes + 32));
    return _mm256_movemask_epi8(_mm256_cmpgt_epi8(least, _mm256_set1_epi8('"'))) == -1;
}

/* Counts past the record's last word are stale, but a true one that exceeds `number` comes before them. */
WITH_AVX2 static inline size_t find_word_by_vectors(const uint32_t *counts, size_t *from, uint32_t number)
{
    for (;; *from += COUNTS_AT_ONCE) {
        const __m256i above =
            _mm256_cmpgt_epi32(load_vector(counts + *from + 1), _mm256_set1_epi32((int)number));
        const unsigned lanes = (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(above));
        if (lanes) return *from + _tzcnt_u32(lanes);
    }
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

DEFINE_PATH(vectors, WITH_AVX2, classify_vectors, is_plain_by_vectors, parity_by_multiplying,
            find_word_by_vectors, drop_bits_at_once)

/* For Zen 1 and 2, which have the deposit instruction but take hundreds of cycles over it. */
DEFINE_PATH(vectors_without_deposit, WITH_AVX2, classify_vectors, is_plain_by_vectors, parity_by_multiplying,
            find_word_by_vectors, drop_bits_in_turn)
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
    if (!separators->bits) {
        separators->bits = memory_zeroed(MOST_WORDS + 1, sizeof *separators->bits);
        separators->counts = memory_zeroed(MOST_WORDS + COUNTS_AT_ONCE, sizeof *separators->counts);
    }
    separators->delimiter = delimiter;
    use_words(separators);
#if defined(__x86_64__)
    if (path == SCAN_AVX2)
        (__builtin_cpu_is("amdfam17h") ? use_vectors_without_deposit : use_vectors)(separators);
#endif
    (void)path;
}

void separators_done(Separators *separators)
{
    free(separators->bits);
    free(separators->counts);
    *separators = (Separators){0};
}
