#include <countertop/base/packed.h>

#include <countertop/base/vectors.h>

#include <string.h>

/* The bytes that each value's distance from the first needs, as a signed number. That takes no comparisons,
 * so any processor does it with vectors. */
VECTORISED size_t packed_width(const int64_t *values, size_t count)
{
    if (count == 0) return 0;
    const uint64_t first = (uint64_t)values[0];
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t distance = (uint64_t)values[i] - first;
        bits |= distance ^ distance << 1;
    }
    if (bits == 0) return 0;
    const bool is_extreme = (first ^ first << 1) >> 63; /* so that a distance may have wrapped */
    return is_extreme || bits > UINT32_MAX ? 8 : bits > UINT16_MAX ? 4 : bits > UINT8_MAX ? 2 : 1;
}

#define ENCODE(Code)                                   \
    for (size_t i = 0; i < count; i++) {               \
        ((Code *)codes)[i] = (Code)(values[i] - base); \
    }

VECTORISED Packed packed_in(void *codes, size_t width, const int64_t *values, size_t count)
{
    if (count == 0) return (Packed){0};
    if (width == 0) return (Packed){values[0], .has_missing = values[0] == PACKED_MISSING};
    if (width == sizeof *values) {
        bool has_missing = false;
        for (size_t i = 0; i < count; i++) has_missing |= values[i] == PACKED_MISSING;
        return (Packed){0, width, memcpy(codes, values, count * width), has_missing};
    }
    const int64_t base = values[0] - (INT64_C(1) << (8 * width - 1));
    switch (width) {
    case 1: ENCODE(uint8_t) break;
    case 2: ENCODE(uint16_t) break;
    default: ENCODE(uint32_t)
    }
    return (Packed){base, width, codes};
}

Packed packed_from(const int64_t *values, size_t count)
{
    const size_t width = packed_width(values, count);
    return packed_in(width > 0 ? memory_new(count, width) : NULL, width, values, count);
}

void packed_done(Packed *packed)
{
    free(packed->codes);
}

#define DECODE(Code)                                                       \
    for (size_t i = 0; i < count; i++) {                                   \
        values[i] = source.base + ((const Code *)source.codes)[first + i]; \
    }

VECTORISED void packed_read(const Packed *packed, size_t first, size_t count, int64_t *values)
{
    const Packed source = *packed;
    switch (source.width) {
    case 0:
        for (size_t i = 0; i < count; i++) values[i] = source.base;
        break;
    case 1: DECODE(uint8_t) break;
    case 2: DECODE(uint16_t) break;
    case 4: DECODE(uint32_t) break;
    default: memcpy(values, (const int64_t *)source.codes + first, count * sizeof *values);
    }
}
