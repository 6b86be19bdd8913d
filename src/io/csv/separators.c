/* The scan is written once, over the Steps that each kind of processor does in its own way. */
#include "separators.h"

#include <countertop/base/memory.h>
#include <countertop/base/number.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { WORD_BYTES = 64, LONGEST_RECORD_BYTES = 256 * 1024, WIDE_FIELDS = 64 };

typedef uint16_t Places __attribute__((vector_size(16)));

typedef struct BatchLists {
    Places bit_places[UINT8_MAX + 1]; /* for each byte, where its set bits are */
    uint16_t starts[BATCH_BYTES + 2 * WORD_BYTES];
} BatchLists;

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
    /* Lists the places of the set bits, counted from `origin`. It may write as many as a word has bits. */
    void (*list_bits)(const BatchLists *lists, uint64_t bits, uint16_t origin, uint16_t *places);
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

/* How many bits are set before `position`. */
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
 * Lists where the fields start, and gives how many separators it found, of which the last may lie past the
 * text. It leaves the line ends in the bits and counts. Only in wide records is it worth a branch to find the
 * words that are plain. */
ALWAYS_INLINE size_t list_fields(Separators *separators, Span text, bool is_wide, Steps steps)
{
    const char delimiter = separators->delimiter;
    BatchLists *lists = separators->lists;
    uint64_t *bits = separators->bits;
    uint32_t *counts = separators->counts + 1;
    uint16_t *starts = lists->starts + 1;
    uint32_t line_ends = 0;
    Carry carry = {.found = UINT64_MAX};
    for (size_t word = 0; word * WORD_BYTES < text.length; word++) {
        const char *at = text.bytes + word * WORD_BYTES;
        if (is_wide && !(carry.quoted | carry.closing) && steps.is_plain(at)) {
            carry.found = steps.classify(at, delimiter).delimiters;
        } else {
            const Classes classes = steps.classify(at, delimiter);
            if (separate(&carry, classes, steps)) break;
            bits[word] = classes.line_ends;
            line_ends += count_bits(classes.line_ends);
        }
        counts[word] = line_ends;
        steps.list_bits(lists, carry.found, (uint16_t)(word * WORD_BYTES + 1), starts);
        starts += count_bits(carry.found);
    }
    return (size_t)(starts - lists->starts) - 1;
}

/* Takes rows while their last separator ends a line as the first row's does. They are all of the right width
 * if there are no other line ends among them. */
ALWAYS_INLINE Batch find_batch(Separators *separators, Span text, size_t width, Steps steps)
{
    text.length = MIN(text.length, BATCH_BYTES);
    const size_t listed = width >= WIDE_FIELDS ? list_fields(separators, text, true, steps)
                                               : list_fields(separators, text, false, steps);
    const uint16_t *starts = separators->lists->starts;
    Batch batch = {text.bytes, 0, width, starts};
    if (listed < width || starts[width] > text.length) return batch;
    const char *first_end = text.bytes + starts[width] - 1;
    const bool is_crlf = starts[width] < text.length && first_end[0] == '\r' && first_end[1] == '\n';
    const char line_end = first_end[is_crlf];
    if (line_end == separators->delimiter) return batch;
    batch.stride += is_crlf;
    for (; batch.rows < BATCH_ROWS && (batch.rows + 1) * batch.stride <= listed; batch.rows++) {
        const size_t next = batch_row_start(&batch, batch.rows + 1);
        if (next > text.length || text.bytes[next - 1] != line_end ||
            text.bytes[next - 1 - is_crlf] != first_end[0])
            break;
    }
    if (batch.rows > 0 &&
        number_at(separators, batch_row_start(&batch, batch.rows) - 1) + 1 != batch.rows << is_crlf)
        batch.rows = 0;
    return batch;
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
    target static Batch find_batch_##name(Separators *separators, Span text, size_t width)               \
    {                                                                                                    \
        return find_batch(separators, text, width, (Steps){__VA_ARGS__});                                \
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

static inline void list_bits_by_bytes(const BatchLists *lists, uint64_t bits, uint16_t origin,
                                      uint16_t *places)
{
    Places origins = (Places){0} + origin;
    for (unsigned shift = 0; shift < 64; shift += 8, origins += 8) {
        const uint8_t byte = (uint8_t)(bits >> shift);
        const Places own = lists->bit_places[byte] + origins;
        memcpy(places, &own, sizeof own);
        places += count_bits(byte);
    }
}

DEFINE_PATH(words, , classify_words, is_plain_by_words, parity_by_shifts, find_word_in_turn,
            drop_bits_in_turn, list_bits_by_bytes)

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
            find_word_by_vectors, drop_bits_at_once, list_bits_by_bytes)

/* For Zen 1 and 2, which have the deposit instruction but take hundreds of cycles over it. */
DEFINE_PATH(vectors_without_deposit, WITH_AVX2, classify_vectors, is_plain_by_vectors, parity_by_multiplying,
            find_word_by_vectors, drop_bits_in_turn, list_bits_by_bytes)

#define WITH_AVX512 __attribute__((target("avx2,bmi,bmi2,pclmul,popcnt,avx512f,avx512bw,avx512vbmi2")))

WITH_AVX512 ALWAYS_INLINE uint64_t equal_bits(const char *bytes, char c)
{
    return _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(bytes), _mm512_set1_epi8(c));
}

WITH_AVX512 static inline Classes classify_by_masks(const char *bytes, char delimiter)
{
    return (Classes){equal_bits(bytes, '"'), equal_bits(bytes, delimiter),
                     equal_bits(bytes, '\n') | equal_bits(bytes, '\r')};
}

WITH_AVX512 static inline bool is_plain_by_masks(const char *bytes)
{
    return _mm512_cmple_epu8_mask(_mm512_loadu_si512(bytes), _mm512_set1_epi8('"')) == 0;
}

WITH_AVX512 static inline void list_bits_at_once(const BatchLists *lists, uint64_t bits, uint16_t origin,
                                                 uint16_t *places)
{
    (void)lists;
    const int64_t eight = 0x0808080808080808;
    const __m512i all =
        _mm512_set1_epi64(0x0706050403020100) +
        _mm512_setr_epi64(0, eight, 2 * eight, 3 * eight, 4 * eight, 5 * eight, 6 * eight, 7 * eight);
    /* The form that zeroes the rest would wait for its last result, on AMD's processors. */
    const __m512i set = _mm512_mask_compress_epi8(all, bits, all);
    const __m512i origins = _mm512_set1_epi16((int16_t)origin);
    _mm512_storeu_si512(places, _mm512_add_epi16(_mm512_cvtepu8_epi16(_mm512_castsi512_si256(set)), origins));
    if (count_bits(bits) > 32)
        _mm512_storeu_si512(
            places + 32, _mm512_add_epi16(_mm512_cvtepu8_epi16(_mm512_extracti64x4_epi64(set, 1)), origins));
}

DEFINE_PATH(masks, WITH_AVX512, classify_by_masks, is_plain_by_masks, parity_by_multiplying,
            find_word_by_vectors, drop_bits_at_once, list_bits_at_once)
#endif

ScanPath scan_path_best(void)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("pclmul"))
        return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2") ? SCAN_AVX512
                                                                                           : SCAN_AVX2;
#endif
    return SCAN_PORTABLE;
}

static BatchLists *batch_lists_new(void)
{
    BatchLists *lists = memory_new(1, sizeof *lists);
    lists->starts[0] = 0;
    for (unsigned byte = 0; byte <= UINT8_MAX; byte++) {
        Places places = {0};
        for (unsigned rest = byte, count = 0; rest; rest &= rest - 1)
            places[count++] = (uint16_t)__builtin_ctz(rest);
        lists->bit_places[byte] = places;
    }
    return lists;
}

void separators_init(Separators *separators, char delimiter, ScanPath path)
{
    if (!separators->bits) {
        separators->bits = memory_zeroed(MOST_WORDS + 1, sizeof *separators->bits);
        separators->counts = memory_zeroed(MOST_WORDS + COUNTS_AT_ONCE, sizeof *separators->counts);
        separators->lists = batch_lists_new();
    }
    separators->delimiter = delimiter;
    use_words(separators);
#if defined(__x86_64__)
    if (path == SCAN_AVX2)
        (__builtin_cpu_is("amdfam17h") ? use_vectors_without_deposit : use_vectors)(separators);
    if (path == SCAN_AVX512) use_masks(separators);
#endif
    (void)path;
}

void separators_done(Separators *separators)
{
    free(separators->bits);
    free(separators->counts);
    free(separators->lists);
    *separators = (Separators){0};
}
