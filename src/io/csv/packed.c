#include <countertop/io/csv/packed.h>

static size_t width_for(uint64_t range)
{
    if (range <= UINT8_MAX) return 1;
    if (range <= UINT16_MAX) return 2;
    return range <= UINT32_MAX ? 4 : 8;
}

#define ENCODE(Code)                                           \
    for (size_t i = 0; i < count; i++) {                       \
        ((Code *)packed.codes)[i] = (Code)(values[i] - least); \
    }

Packed packed_from(const int64_t *values, size_t count)
{
    if (count == 0 || memcmp(values, values + 1, (count - 1) * sizeof *values) == 0)
        return (Packed){.base = count > 0 ? values[0] : 0,
                        .has_missing = count > 0 && values[0] == PACKED_MISSING};
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, values[i]);
        most = MAX(most, values[i]);
    }
    Packed packed = {least, width_for((uint64_t)most - (uint64_t)least),
                     .has_missing = least == PACKED_MISSING};
    packed.codes = memory_new(count, packed.width);
    switch (packed.width) {
    case 1: ENCODE(uint8_t) break;
    case 2: ENCODE(uint16_t) break;
    case 4: ENCODE(uint32_t) break;
    default: memcpy(packed.codes, values, count * sizeof *values);
    }
    return packed;
}

void packed_done(Packed *packed)
{
    free(packed->codes);
}

#define DECODE(Code)                                                       \
    for (size_t i = 0; i < count; i++) {                                   \
        values[i] = source.base + ((const Code *)source.codes)[first + i]; \
    }

void packed_read(const Packed *packed, size_t first, size_t count, int64_t *values)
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
