/* Reads numbers exactly, in the spellings of profilers and spreadsheets. */
#pragma once

#include <countertop/base/value.h>

typedef enum DecimalMark {
    DECIMAL_POINT,
    DECIMAL_COMMA,
    DECIMAL_EITHER,       /* so that 1,234 and 1.234, which could be read both ways, are not read */
    DECIMAL_LIKELY_POINT, /* the same, but 1.234 is read with a decimal point */
} DecimalMark;

/* Reads 16384, 16384.0, 8.1097E+14 and 565,820,784,000 as integers, and the rest as reals. An empty cell,
 * None, n/a, <not counted> and their like give missing. False for anything else. */
bool number_parse(Span span, DecimalMark mark, Value *value);
/* The same, but a fraction is rounded to the nearest integer without passing through a double. */
bool number_parse_rounded(Span span, DecimalMark mark, Value *value);
/* As number_parse, but missing for anything that is no integer. */
Value number_parse_whole(Span span, DecimalMark mark);
bool spells_missing(Span span);
/* Nothing but digits, in a base of at most 16. False also if they do not fit. */
bool number_parse_in_base(Span digits, unsigned base, uint64_t *number);

/* Evidence of how a file writes its numbers: show it a sample of cells. A zeroed one has none. */
typedef struct MarkEvidence {
    size_t point;            /* cells that are numbers with a decimal point only */
    size_t comma;            /* ... with a decimal comma only */
    size_t ambiguous;        /* cells such as 1,234 and 1.234 */
    size_t ambiguous_commas; /* those of them with a comma */
    size_t spaced;           /* cells such as 1 234, beside which a comma groups nothing */
} MarkEvidence;

void mark_evidence_add(MarkEvidence *evidence, Span cell);
DecimalMark mark_evidence_verdict(const MarkEvidence *evidence);
/* No cell tells, so the verdict is only the likelier mark. */
bool mark_evidence_is_open(const MarkEvidence *evidence);

/* Eight bytes with the first in the low bits, on any host. */
static inline uint64_t load_word(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

/* The value of `length` digits, 1 to 8, converted together. Sets bits in `faults` if any is no digit. */
static inline uint64_t eight_digits(const char *bytes, size_t length, uint64_t *faults)
{
    uint64_t word = (load_word(bytes) ^ 0x3030303030303030U) << (64 - 8 * length);
    *faults |= (word | (word + 0x7676767676767676U)) & 0x8080808080808080U;
    word = word * (10 << 8 | 1) >> 8 & 0x00FF00FF00FF00FFU;
    word = word * (100 << 16 | 1) >> 16 & 0x0000FFFF0000FFFFU;
    return word * (UINT64_C(10000) << 32 | 1) >> 32;
}

/* The fast path for a cell of 1 to 18 plain digits; false sends the caller to number_parse.
 * It may read up to 7 bytes past the span. */
static inline bool number_parse_digits(Span span, int64_t *number)
{
    uint64_t faults = 0;
    if (span.length - 1 < 8)
        *number = (int64_t)eight_digits(span.bytes, span.length, &faults);
    else if (span.length - 1 < 16)
        *number = (int64_t)(eight_digits(span.bytes, span.length - 8, &faults) * 100000000 +
                            eight_digits(span.bytes + span.length - 8, 8, &faults));
    else if (span.length - 1 < 18)
        *number = (int64_t)((eight_digits(span.bytes, span.length - 16, &faults) * 100000000 +
                             eight_digits(span.bytes + span.length - 16, 8, &faults)) *
                                100000000 +
                            eight_digits(span.bytes + span.length - 8, 8, &faults));
    else
        return false;
    return faults == 0;
}
