/* The scan is written once, over the Steps that each kind of processor does in its own way. */
#include "separators.h"

#include <countertop/base/memory.h>
#include <countertop/base/number.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { WORD_BYTES = 64, LONGEST_RECORD_BYTES = 256 * 1024, BATCH_BYTES = 16 * 1024 };

/* A bit for each of 64 bytes. */
typedef struct Classes {
    uint64_t quotes;
    uint64_t delimiters;
    uint64_t line_ends;
} Classes;

/* Steps are always passed as a constant, so that the compiler inlines their functions. */
typedef struct Steps {
    Classes (*classify)(const char *bytes, char delimiter);
    /* True only if no byte is a quote or a line end. It asks that all be above the quote, which is cheaper.
     */
    bool (*is_plain)(const char *bytes);
    /* Bit i becomes the parity of bits 0 to i, which marks a quoted field from its opening quote on. */
    uint64_t (*running_parity)(uint64_t bits);
    /* The word that holds separator `number`. It may move `*from` on, but not past that word. */
    size_t (*find_word)(const uint32_t *counts, size_t *from, uint32_t number);
    /* Clears the lowest `count` set bits, of more than that. */
    uint64_t (*drop_bits)(uint64_t bits, size_t count);
} Steps;

/* What one word hands on to the next. */
typedef struct Carry {
    uint64_t found;   /* its separators; all ones before a record */
    uint64_t quoted;  /* all ones if it ends inside quotes */
    uint64_t closing; /* 1 if it ends with a closing quote */
} Carry;

/* Moves the carry over one word, and gives the bytes that make a record irregular. */
ALWAYS_INLINE uint64_t separate(Carry *carry, Classes classes, Steps steps)
{
    const uint64_t quoted = steps.running_parity(classes.quotes) ^ carry->quoted;
    const uint64_t closing = classes.quotes & ~quoted;
    const uint64_t found = (classes.delimiters | classes.line_ends) & ~quoted;
    const uint64_t misplaced = classes.quotes & ~(found << 1 | carry->found >> 63);
    const uint64_t faults =
        ((misplaced | classes.line_ends) & quoted) | ((closing << 1 | carry->closing) & ~found);
    *carry = (Carry){found, 0 - (quoted >> 63), closing >> 63};
    return faults;
}

ALWAYS_INLINE uint32_t count_bits(uint64_t bits)
{
    return (uint32_t)__builtin_popcountll(bits);
}

ALWAYS_INLINE bool find(Separators *separators, Span text, Steps steps)
{
    const char delimiter = separators->delimiter;
    const size_t length = MIN(text.length, LONGEST_RECORD_BYTES);
    uint64_t *bits = separators->bits;
    uint32_t *counts = separators->counts + 1;
    uint32_t count = 0;
    Carry carry = {.found = UINT64_MAX};
    const char *at = text.bytes;
    for (size_t word = 0, words = (length + WORD_BYTES - 1) / WORD_BYTES; word < words;
         word++, at += WORD_BYTES) {
        if (!(carry.quoted | carry.closing)) {
            for (; word + 1 < words && steps.is_plain(at); word++, at += WORD_BYTES) {
                const uint64_t found = steps.classify(at, delimiter).delimiters;
                bits[word] = carry.found = found;
                counts[word] = count += count_bits(found);
            }
        }
        const Classes classes = steps.classify(at, delimiter);
        const uint64_t own = classes.line_ends ^ (classes.line_ends - 1); /* up to the first line end */
        if (separate(&carry, classes, steps) & own) return false;
        bits[word] = carry.found;
        counts[word] = count += count_bits(carry.found & own);
        if (classes.line_ends) {
            const size_t end = word * WORD_BYTES + (size_t)__builtin_ctzll(classes.line_ends);
            separators->record = (Span){text.bytes, end};
            separators->field_count = count;
            return end < text.length;
        }
    }
    return false;
}

/* A `find_word` for any processor. Its first step takes no branch, and with close fields it is the only one.
 */
static inline size_t find_word_in_turn(const uint32_t *counts, size_t *from, uint32_t number)
{
    *from += counts[*from + 1] <= number;
    while (counts[*from + 1] <= number) ++*from;
    return *from;
}

/* Where separator `number` lies. */
ALWAYS_INLINE size_t position_of(const Separators *separators, size_t *from, uint32_t number, Steps steps)
{
    const size_t word = steps.find_word(separators->counts, from, number);
    const uint64_t bits = steps.drop_bits(separators->bits[word], number - separators->counts[word]);
    return word * WORD_BYTES + (size_t)__builtin_ctzll(bits);
}

/* How many separators lie before `position`. */
ALWAYS_INLINE uint32_t number_at(const Separators *separators, size_t position)
{
    const size_t word = position / WORD_BYTES;
    return separators->counts[word] +
           count_bits(separators->bits[word] & ~(UINT64_MAX << position % WORD_BYTES));
}

/* The field after separator `number`, which mostly ends in the same word or the next. */
ALWAYS_INLINE Span field_after(const Separators *separators, size_t *from, uint32_t number, Steps steps)
{
    const size_t word = steps.find_word(separators->counts, from, number);
    const uint64_t bits = steps.drop_bits(separators->bits[word], number - separators->counts[word]);
    const size_t start = word * WORD_BYTES + (size_t)__builtin_ctzll(bits) + 1;
    const uint64_t rest = bits & (bits - 1);
    const uint64_t spills = rest == 0;
    const uint64_t next = rest | (separators->bits[word + 1] & (0 - spills));
    const size_t end = next ? (word + spills) * WORD_BYTES + (size_t)__builtin_ctzll(next)
                            : position_of(separators, from, number + 1, steps);
    return (Span){separators->record.bytes + start, end - start};
}

/* No field's place is derived from another's, so the processor works on several at once. */
ALWAYS_INLINE void locate_each(const Separators *separators, const uint32_t *fields, size_t count,
                               Span *extents, Steps steps)
{
    const Separators own = *separators; /* which no store to `extents` can change */
    size_t from = 0;
    size_t i = 0;
    if (count > 0 && fields[0] == 0)
        extents[i++] = (Span){own.record.bytes, position_of(&own, &from, 0, steps)};
    for (; i < count; i++) extents[i] = field_after(&own, &from, fields[i] - 1, steps);
}

ALWAYS_INLINE void locate(const Separators *separators, const uint32_t *fields, size_t count, Span *extents,
                          Steps steps)
{
    Steps close = steps;
    close.find_word = find_word_in_turn;
    if (count * WORD_BYTES > separators->record.length)
        locate_each(separators, fields, count, extents, close);
    else
        locate_each(separators, fields, count, extents, steps);
}

/* Scans on through records, so that no branch depends on their lengths, and stops short of an irregular one.
 * Lists fewer than BATCH_ROWS + WORD_BYTES line ends, of which the last may lie past the text. */
ALWAYS_INLINE size_t find_line_ends(Separators *separators, Span text, uint32_t *ends, Steps steps)
{
    const char delimiter = separators->delimiter;
    uint64_t *bits = separators->bits;
    uint32_t *counts = separators->counts;
    uint32_t count = 0;
    size_t listed = 0;
    Carry carry = {.found = UINT64_MAX};
    for (uint32_t at = 0; at < text.length && listed < BATCH_ROWS; at += WORD_BYTES) {
        const Classes classes = steps.classify(text.bytes + at, delimiter);
        if (separate(&carry, classes, steps)) break;
        *bits++ = carry.found;
        *++counts = count += count_bits(carry.found);
        uint64_t rest = classes.line_ends;
        do {
            ends[listed] = at + (uint32_t)__builtin_ctzll(rest | UINT64_C(1) << 63);
            listed += rest != 0;
        } while (rest &= rest - 1);
    }
    return listed;
}

/* Sets the batch's rows and their starts, and how many separators lie before each. */
ALWAYS_INLINE void find_rows(Separators *separators, Span text, Batch *batch, uint32_t *befores, Steps steps)
{
    uint32_t ends[BATCH_ROWS + WORD_BYTES];
    size_t listed = find_line_ends(separators, text, ends, steps);
    while (listed > 0 && ends[listed - 1] >= text.length) listed--;
    const size_t width = batch->width;
    size_t rows = 0;
    uint32_t start = 0;
    uint32_t before = 0;
    for (size_t i = 0; i < listed && rows < BATCH_ROWS; start = ends[i++] + 1) {
        const uint32_t after = number_at(separators, ends[i]) + 1;
        if (after - before == width) {
            befores[rows] = before;
            batch->starts[rows++] = start;
        } else if (rows == 0 || text.bytes[start - 1] != '\r' || text.bytes[start] != '\n') {
            break;
        }
        before = after;
    }
    batch->starts[batch->rows = rows] = start;
}

/* Sets where each row's separator `field` lies, which ends the field of that number. */
ALWAYS_INLINE void find_in_rows(const Separators *separators, const Batch *batch, const uint32_t *befores,
                                uint32_t field, size_t *positions, Steps steps)
{
    for (size_t row = 0, rows = batch->rows; row < rows; row++) {
        size_t from = batch->starts[row] / WORD_BYTES;
        positions[row] = position_of(separators, &from, befores[row] + field, steps);
    }
}

ALWAYS_INLINE void find_batch(Separators *separators, Span text, Batch *batch, Steps steps)
{
    uint32_t befores[BATCH_ROWS];
    find_rows(separators, (Span){text.bytes, MIN(text.length, BATCH_BYTES)}, batch, befores, steps);
    size_t positions[2][BATCH_ROWS];
    const size_t rows = batch->rows;
    for (size_t i = 0; i < batch->field_count; i++) {
        const uint32_t field = batch->fields[i];
        size_t *leads = positions[i % 2]; /* the ends of the previous field, which may be the neighbour */
        size_t *ends = positions[1 - i % 2];
        if (field == 0)
            for (size_t row = 0; row < rows; row++) leads[row] = (size_t)batch->starts[row] - 1;
        else if (i == 0 || batch->fields[i - 1] != field - 1)
            find_in_rows(separators, batch, befores, field - 1, leads, steps);
        find_in_rows(separators, batch, befores, field, ends, steps);
        Span *extents = batch->extents + i * BATCH_ROWS;
        for (size_t row = 0; row < rows; row++)
            extents[row] = (Span){text.bytes + (leads[row] + 1), ends[row] - leads[row] - 1};
    }
}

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
