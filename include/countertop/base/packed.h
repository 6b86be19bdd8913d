/* Integers stored as their distance from a base, in as few bytes as they need. */
#pragma once

#include <countertop/base/memory.h>

#include <stdint.h>

#define PACKED_MISSING INT64_MIN

typedef struct Packed {
    int64_t base;
    size_t width; /* bytes each: 1, 2, 4 or 8, or 0 when all equal `base` */
    void *codes;
    bool has_missing; /* a missing value is rare, so it simply forces the full width */
} Packed;

Packed packed_from(const int64_t *values, size_t count);
void packed_done(Packed *packed);
/* The same in two steps, for codes that the caller owns. */
size_t packed_width(const int64_t *values, size_t count);
/* `codes` is the caller's room for `count` values of that width. */
Packed packed_in(void *codes, size_t width, const int64_t *values, size_t count);

void packed_read(const Packed *packed, size_t first, size_t count, int64_t *values);

static inline int64_t packed_at(const Packed *packed, size_t index)
{
    switch (packed->width) {
    case 0: return packed->base;
    case 1: return packed->base + ((const uint8_t *)packed->codes)[index];
    case 2: return packed->base + ((const uint16_t *)packed->codes)[index];
    case 4: return packed->base + ((const uint32_t *)packed->codes)[index];
    default: return ((const int64_t *)packed->codes)[index];
    }
}
