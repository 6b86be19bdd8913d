#include "known_texts.h"

#include "records.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { START_BYTES = 128, VECTOR_BYTES = 32, VECTORS = START_BYTES / VECTOR_BYTES, SLOT_BITS = 15 };

_Static_assert((int)START_BYTES <= SCAN_PADDING, "a cell is read at the fixed length");

/* The compiler maps these to any processor's vectors. */
typedef uint32_t Words __attribute__((vector_size(VECTOR_BYTES), aligned(1), may_alias));
typedef uint64_t Quarters __attribute__((vector_size(VECTOR_BYTES)));

#define ALL_SET                                \
    {                                          \
        ~0U, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U \
    }

typedef struct SeenText {
    Words written[VECTORS]; /* its start, with zeros after it */
    size_t shape;           /* its length and type; 0 for the first, which free slots lead to */
    int64_t code;
    Span content; /* interned, and without quotes */
} SeenText;

void known_texts_done(KnownTexts *texts)
{
    free(texts->slots);
    free(texts->seen.items);
}

/* Reads the cell in the usual way. It then takes the place of any other with its hash. */
static int64_t read_anew(KnownTexts *texts, size_t slot, CellReader *cells, FieldType type, Span extent)
{
    if (texts->slots[slot] == 0) {
        texts->slots[slot] = (uint16_t)texts->seen.count;
        ARRAY_PUSH(&texts->seen, (SeenText){0});
    }
    const RecentText *read = cell_read_text(cells, type, regular_content(extent));
    SeenText *text = &texts->seen.items[texts->slots[slot]];
    *text = (SeenText){.shape = extent.length << 8 | type, .code = read->code, .content = read->cell};
    memcpy(text->written, extent.bytes, MIN(extent.length, START_BYTES));
    return read->code;
}

/* Sets `written` to the start of the cell with zeros after it, and gives its slot. */
ALWAYS_INLINE size_t load_cell(Span extent, Words *written)
{
    static const Words factors[VECTORS] = {
        {0x9F767C45, 0x4164D839, 0xBDE5C099, 0x5BC8FBBD, 0xCB91CE37, 0xB0C11FDF, 0xF1446BEB, 0xD76D4331},
        {0xBD69FE29, 0xA6EB8C9F, 0xEC1D7DA1, 0x87B0B125, 0x076CE2EF, 0xD7210DFF, 0x77330BDB, 0xC6A53877},
        {0xF17FD375, 0x3FC1EA37, 0xA6233255, 0x0D464139, 0xE6A16A3B, 0x2827688D, 0x1CFB10F7, 0x5F2DD97F},
        {0x7814E8A3, 0xDE527101, 0x3F1F65A9, 0x617959CF, 0x8B33E969, 0x1A1AFE87, 0x92EDCF45, 0x3FD42359}};
    static const Words masks[2 * VECTORS] = {ALL_SET, ALL_SET, ALL_SET, ALL_SET};
    /* MIN would become a branch, which a mix of short and long names mispredicts. */
    const size_t lacking = (START_BYTES - extent.length) & (0 - (size_t)(extent.length < START_BYTES));
    const Words *mask = (const Words *)((const char *)masks + lacking);
    Words sum = {0};
    for (size_t i = 0; i < VECTORS; i++) {
        written[i] = ((const Words *)extent.bytes)[i] & mask[i];
        sum += written[i] * factors[i];
    }
    const Quarters quarters = (Quarters)sum;
    return (quarters[0] + quarters[1] + quarters[2] + quarters[3] + extent.length) * 0x9E3779B97F4A7C15U >>
           (64 - SLOT_BITS);
}

ALWAYS_INLINE bool is_written(const SeenText *text, const Words *written)
{
    Words difference = {0};
    for (size_t i = 0; i < VECTORS; i++) difference |= text->written[i] ^ written[i];
    const Quarters quarters = (Quarters)difference;
    return (quarters[0] | quarters[1] | quarters[2] | quarters[3]) == 0;
}

ALWAYS_INLINE void read_field(KnownTexts *texts, CellReader *cells, FieldType type, Batch batch, size_t field,
                              int64_t *codes)
{
    uint16_t long_rows[BATCH_ROWS];
    uint16_t long_slots[BATCH_ROWS];
    size_t long_count = 0;
    for (size_t row = 0; row < batch.rows; row++) {
        const Span extent = batch_extent(&batch, row, field);
        Words written[VECTORS];
        const size_t slot = load_cell(extent, written);
        const SeenText *likely = &texts->seen.items[texts->slots[slot]];
        if (likely->shape != (extent.length << 8 | type) || !is_written(likely, written)) {
            codes[row] = read_anew(texts, slot, cells, type, extent);
            continue;
        }
        codes[row] = likely->code;
        long_rows[long_count] = (uint16_t)row;
        long_slots[long_count] = (uint16_t)slot;
        long_count += extent.length > START_BYTES;
    }
    for (size_t i = 0; i < long_count; i++) {
        const Span extent = batch_extent(&batch, long_rows[i], field);
        const SeenText *likely = &texts->seen.items[texts->slots[long_slots[i]]];
        const bool is_same = likely->shape == (extent.length << 8 | type) &&
                             span_equals(likely->content, regular_content(extent));
        codes[long_rows[i]] = is_same ? likely->code : read_anew(texts, long_slots[i], cells, type, extent);
    }
}

#if defined(__x86_64__)
__attribute__((target("avx2"))) static void read_with_avx2(KnownTexts *texts, CellReader *cells,
                                                           FieldType type, const Batch *batch, size_t field,
                                                           int64_t *codes)
{
    read_field(texts, cells, type, *batch, field, codes);
}
#endif

void known_texts_read(KnownTexts *texts, ScanPath path, CellReader *cells, FieldType type, const Batch *batch,
                      size_t field, int64_t *codes)
{
    if (!texts->slots) {
        texts->slots = memory_zeroed((size_t)1 << SLOT_BITS, sizeof *texts->slots);
        ARRAY_PUSH(&texts->seen, (SeenText){0});
    }
#if defined(__x86_64__)
    if (path >= SCAN_AVX2) {
        read_with_avx2(texts, cells, type, batch, field, codes);
        return;
    }
#endif
    (void)path;
    read_field(texts, cells, type, *batch, field, codes);
}
