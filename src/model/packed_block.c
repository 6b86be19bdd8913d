#include "packed_block.h"

struct PackedBlock {
    References references;
    const StringPool *strings; /* NULL for integers; text is kept as its id */
    int64_t least;
    uint32_t range; /* a greater code stands for a missing cell */
    uint8_t width;  /* of a code, in bytes: 0, 1, 2 or 4 */
    bool has_missing;
    uint32_t codes[]; /* or narrower ones */
};

static size_t size_for(size_t width)
{
    return sizeof(PackedBlock) + width * BLOCK_ROWS;
}

/* Gives the one tag of the cells that are not missing, or else VALUE_MISSING. A missing cell gets a present
 * one's number. */
static uint8_t list_numbers(const Block *block, int64_t *numbers)
{
    size_t first = 0;
    while (first < BLOCK_ROWS - 1 && block->tags[first] == VALUE_MISSING) first++;
    const uint8_t tag = block->tags[first];
    if (tag != VALUE_INTEGER && tag != VALUE_TEXT) return VALUE_MISSING;
    for (size_t row = 0; row < BLOCK_ROWS; row++) {
        if (block->tags[row] != tag && block->tags[row] != VALUE_MISSING) return VALUE_MISSING;
        const Cell cell = block->cells[block->tags[row] == tag ? row : first];
        numbers[row] = tag == VALUE_TEXT ? string_id(cell.text) : cell.integer;
    }
    return tag;
}

static void number_missing(const Block *block, int64_t number, int64_t *numbers)
{
    for (size_t row = 0; row < BLOCK_ROWS; row++)
        if (block->tags[row] == VALUE_MISSING) numbers[row] = number;
}

#define ENCODE(Code)                                                                     \
    for (size_t row = 0; row < BLOCK_ROWS; row++) {                                      \
        ((Code *)packed->codes)[row] = (Code)((uint64_t)numbers[row] - (uint64_t)least); \
    }

PackedBlock *packed_block_new(const Block *block, const StringPool *strings)
{
    int64_t listed[BLOCK_ROWS];
    const bool is_plain = block_is_all(block, VALUE_INTEGER);
    const uint8_t tag = is_plain ? VALUE_INTEGER : list_numbers(block, listed);
    if (tag == VALUE_MISSING) return NULL;
    const int64_t *numbers = is_plain ? &block->cells[0].integer : listed;
    int64_t least = numbers[0];
    int64_t most = numbers[0];
    const bool is_constant = memcmp(numbers, numbers + 1, (BLOCK_ROWS - 1) * sizeof *numbers) == 0;
    for (size_t row = 1; !is_constant && row < BLOCK_ROWS; row++) {
        least = MIN(least, numbers[row]);
        most = MAX(most, numbers[row]);
    }
    const uint64_t range = (uint64_t)most - (uint64_t)least;
    if (range >= UINT32_MAX || most == INT64_MAX) return NULL;
    const bool has_missing = !is_plain && !block_is_all(block, tag);
    if (has_missing) number_missing(block, most + 1, listed);
    const uint64_t last_code = range + has_missing;
    const uint8_t width = last_code == 0 ? 0 : last_code <= UINT8_MAX ? 1 : last_code <= UINT16_MAX ? 2 : 4;
    PackedBlock *packed = memory_new(1, size_for(width));
    *packed =
        (PackedBlock){1, tag == VALUE_TEXT ? strings : NULL, least, (uint32_t)range, width, has_missing};
    if (width == 1) ENCODE(uint8_t)
    if (width == 2) ENCODE(uint16_t)
    if (width == 4) ENCODE(uint32_t)
    return packed;
}

PackedBlock *packed_block_shifted(const PackedBlock *packed, int64_t amount)
{
    const Integer least = (Integer)packed->least + amount;
    if (packed->strings || least <= INT64_MIN || least + packed->range >= INT64_MAX) return NULL;
    PackedBlock *shifted = memory_new(1, size_for(packed->width));
    *shifted = (PackedBlock){1, NULL, (int64_t)least, packed->range, packed->width, packed->has_missing};
    memcpy(shifted->codes, packed->codes, (size_t)packed->width * BLOCK_ROWS);
    return shifted;
}

PackedBlock *packed_block_retain(PackedBlock *packed)
{
    references_add(&packed->references);
    return packed;
}

void packed_block_release(PackedBlock *packed)
{
    if (packed && references_drop(&packed->references)) free(packed);
}

static inline uint32_t code_at(const PackedBlock *packed, size_t width, size_t row)
{
    return width == 4   ? packed->codes[row]
           : width == 2 ? ((const uint16_t *)packed->codes)[row]
           : width == 1 ? ((const uint8_t *)packed->codes)[row]
                        : 0;
}

Value packed_block_get(const PackedBlock *packed, size_t row)
{
    const uint32_t code = code_at(packed, packed->width, row);
    if (code > packed->range) return value_missing();
    const int64_t number = packed->least + code;
    return packed->strings ? value_text(strings_by_id(packed->strings)[number]) : value_integer(number);
}

/* It is inlined for each width, so that its loops have no branches. */
static inline __attribute__((always_inline)) void decode(const PackedBlock *packed, size_t width,
                                                         Block *block)
{
    const int64_t least = packed->least;
    const uint32_t range = packed->range;
    if (packed->strings) {
        const char *const *texts = strings_by_id(packed->strings) + least;
        for (size_t row = 0; row < BLOCK_ROWS; row++)
            block->cells[row].text = texts[MIN(code_at(packed, width, row), range)];
    } else {
        for (size_t row = 0; row < BLOCK_ROWS; row++)
            block->cells[row].integer = least + code_at(packed, width, row);
    }
    memset(block->tags, packed->strings ? VALUE_TEXT : VALUE_INTEGER, BLOCK_ROWS);
    for (size_t row = 0; packed->has_missing && row < BLOCK_ROWS; row++)
        if (code_at(packed, width, row) > range) block->tags[row] = VALUE_MISSING;
}

Block *packed_block_unpack(const PackedBlock *packed)
{
    Block *block = block_new(BLOCK_ROWS);
    switch (packed->width) {
    case 0: decode(packed, 0, block); break;
    case 1: decode(packed, 1, block); break;
    case 2: decode(packed, 2, block); break;
    default: decode(packed, 4, block);
    }
    return block;
}
