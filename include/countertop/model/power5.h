/* The layout of POWER5's registers, which both the reader and the view of its groups need. Bit 0 is the
 * lowest. */
#pragma once

#include <stdint.h>

/* PMC5 and PMC6 have no selector: they always count completed instructions and run cycles. */
enum { POWER5_COUNTERS = 6, POWER5_SELECTORS = 4, POWER5_SELECTOR_BITS = 7 };

/* The lowest bit in MMCR1 of the selector of a counter, which is numbered from 1. */
#define POWER5_SELECTOR_SHIFT(counter) (33U - 8U * (counter))

static inline unsigned bit_field(uint64_t word, unsigned lowest, unsigned width)
{
    return (unsigned)(word >> lowest) & ((1U << width) - 1);
}
