#include "digits.h"

#include <countertop/base/number.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

/* Gives the index at which it stopped. */
static size_t read_singly(const Span *extents, Cell *const *columns, size_t i, size_t end, size_t row)
{
    for (int64_t integer = 0; i < end && columns[i] && number_parse_digits(extents[i], &integer); i++)
        columns[i][row].integer = integer;
    return i;
}

#if defined(__x86_64__)
#define WITH_AVX2 __attribute__((target("avx2")))

/* eight_digits in each of four lanes. It sets nothing unless all four have one to eight digits. */
WITH_AVX2 static inline bool read_four(const Span *extents, Cell *const *columns, size_t row)
{
    const __m256i lengths = _mm256_setr_epi64x((int64_t)extents[0].length, (int64_t)extents[1].length,
                                               (int64_t)extents[2].length, (int64_t)extents[3].length);
    const __m256i words =
        _mm256_setr_epi64x((int64_t)load_word(extents[0].bytes), (int64_t)load_word(extents[1].bytes),
                           (int64_t)load_word(extents[2].bytes), (int64_t)load_word(extents[3].bytes));
    const __m256i spare = _mm256_sub_epi64(_mm256_set1_epi64x(8), lengths);
    const __m256i digits =
        _mm256_sllv_epi64(_mm256_xor_si256(words, _mm256_set1_epi8('0')), _mm256_slli_epi64(spare, 3));
    const __m256i no_column =
        _mm256_cmpeq_epi64(_mm256_loadu_si256((const void *)columns), _mm256_setzero_si256());
    const __m256i faults =
        _mm256_subs_epu8(digits, _mm256_set1_epi8(9)) | _mm256_srli_epi64(spare, 3) | no_column;
    if (!_mm256_testz_si256(faults, faults)) return false;

    const __m256i pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10));
    const __m256i fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(1 << 16 | 100));
    const __m256i numbers = _mm256_mul_epu32(fours, _mm256_set1_epi64x(10000)) + _mm256_srli_epi64(fours, 32);
    for (size_t i = 0; i < 4; i++) columns[i][row].integer = numbers[i];
    return true;
}

WITH_AVX2 static size_t read_by_fours(const Span *extents, Cell *const *columns, size_t count, size_t row)
{
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        if (read_four(extents + i, columns + i, row)) continue;
        const size_t stop = read_singly(extents, columns, i, i + 4, row);
        if (stop < i + 4) return stop;
    }
    return read_singly(extents, columns, i, count, row);
}
#endif

size_t digits_read(ScanPath path, const Span *extents, Cell *const *columns, size_t count, size_t row)
{
#if defined(__x86_64__)
    if (path == SCAN_AVX2) return read_by_fours(extents, columns, count, row);
#endif
    (void)path;
    return read_singly(extents, columns, 0, count, row);
}
