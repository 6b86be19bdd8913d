#include "digits.h"

#include <countertop/base/number.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

static size_t read_singly(const Batch *batch, size_t field, size_t row, int64_t *numbers, uint64_t *bits)
{
    const Batch own = *batch; /* which no store to `numbers` can change */
    for (; row < own.rows && number_parse_digits(batch_extent(&own, row, field), &numbers[row]); row++)
        *bits |= (uint64_t)numbers[row];
    return row;
}

#if defined(__x86_64__)
#define WITH_AVX2 __attribute__((target("avx2")))

enum { MOST_DIGITS = 16, AT_ONCE = 4 };

/* The values of two cells' bytes as digits, each cell at the end of its half of the vector. Sets higher bits
 * in `lengths` unless both have 1 to MOST_DIGITS bytes. */
WITH_AVX2 static inline __m256i load_pair(const char *text, const uint16_t *low, const uint16_t *high,
                                          size_t *lengths)
{
    static const int8_t to_end[2 * MOST_DIGITS] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
                                                   -1, -1, -1, -1, 0,  1,  2,  3,  4,  5,  6,
                                                   7,  8,  9,  10, 11, 12, 13, 14, 15};
    const size_t low_last = (size_t)low[1] - low[0] - 2;
    const size_t high_last = (size_t)high[1] - high[0] - 2;
    *lengths |= low_last | high_last;
    const __m256i bytes = _mm256_loadu2_m128i((const void *)(text + high[0]), (const void *)(text + low[0]));
    return _mm256_shuffle_epi8(_mm256_sub_epi8(bytes, _mm256_set1_epi8('0')),
                               _mm256_loadu2_m128i((const void *)(to_end + high_last % MOST_DIGITS),
                                                   (const void *)(to_end + low_last % MOST_DIGITS)));
}

/* Joins each four digits into a number of 32 bits. */
WITH_AVX2 static inline __m256i join_fours(__m256i digits)
{
    return _mm256_madd_epi16(_mm256_maddubs_epi16(digits, _mm256_set1_epi16(1 << 8 | 10)),
                             _mm256_set1_epi32(1 << 16 | 100));
}

/* The last four may overlap those before them. */
WITH_AVX2 static size_t read_by_fours(const Batch *batch, size_t field, size_t row, int64_t *numbers,
                                      uint64_t *bits)
{
    const Batch own = *batch;
    const size_t stride = own.stride;
    __m256i all = _mm256_setzero_si256();
    for (const size_t first = row; row < own.rows && own.rows - first >= AT_ONCE; row += AT_ONCE) {
        row = MIN(row, own.rows - AT_ONCE);
        const uint16_t *starts = own.starts + row * stride + field;
        size_t lengths = 0;
        const __m256i even = load_pair(own.text, starts, starts + 2 * stride, &lengths);
        const __m256i odd = load_pair(own.text, starts + stride, starts + 3 * stride, &lengths);
        const __m256i faults = _mm256_subs_epu8(_mm256_max_epu8(even, odd), _mm256_set1_epi8(9));
        if (lengths >= MOST_DIGITS || !_mm256_testz_si256(faults, faults)) break;
        const __m256i eights = _mm256_madd_epi16(_mm256_packus_epi32(join_fours(even), join_fours(odd)),
                                                 _mm256_set1_epi32(1 << 16 | 10000));
        const __m256i four =
            _mm256_mul_epu32(eights, _mm256_set1_epi64x(100000000)) + _mm256_srli_epi64(eights, 32);
        _mm256_storeu_si256((void *)(numbers + row), four);
        all |= four;
    }
    *bits |= (uint64_t)(all[0] | all[1] | all[2] | all[3]);
    return row < own.rows ? read_singly(batch, field, row, numbers, bits) : row;
}
#endif

size_t digits_read(ScanPath path, const Batch *batch, size_t field, size_t first, int64_t *numbers,
                   uint64_t *bits)
{
#if defined(__x86_64__)
    if (path >= SCAN_AVX2) return read_by_fours(batch, field, first, numbers, bits);
#endif
    (void)path;
    return read_singly(batch, field, first, numbers, bits);
}
