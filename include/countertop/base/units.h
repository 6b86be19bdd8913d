/* Numbers as people read them. */
#pragma once

#include <countertop/base/value.h>

typedef enum Unit {
    UNIT_NONE,
    UNIT_LABEL,       /* an id or a timestamp: every digit, never grouped */
    UNIT_NANOSECONDS, /* a duration */
    UNIT_PERCENT,
    UNIT_CHANGE, /* in percent, with its sign */
    UNIT_POINTS, /* the change of a percentage, with its sign */
    UNIT_BYTES,
    UNIT_BYTE_RATE, /* these three are per second */
    UNIT_FLOP_RATE,
    UNIT_OPERATION_RATE,
} Unit;

/* Reads percent, ns, bytes, bytes/s, FLOP/s and op/s. Any other word is no unit that changes a label. */
Unit unit_named(Span name);

typedef enum Brevity {
    EVERY_DIGIT,   /* 2,525,297,309,812 */
    SHORTEN_LARGE, /* 2.5253 T */
} Brevity;

/* A short string by value, so that it can be an argument of printf. */
typedef struct Label {
    char text[64];
} Label;

/* A number or missing, which gives an empty label. Only zero ever reads as zero. */
Label label_number(Value value, Unit unit, Brevity brevity);
/* With `decimals` decimals, and its thousands grouped. A value that would round to zero reads as <0.01. */
Label label_fixed(double real, int decimals);
/* What takes a decimal prefix, such as s or B/s; NULL for a unit that has none. */
const char *unit_symbol(Unit unit);
Label label_count(uint64_t count);
Label label_duration(Integer nanoseconds);
/* "1 kernel", "1,024 kernels". */
Label label_plural(uint64_t count, const char *one, const char *many);

/* Reads "512", "64K", "1.5GiB" and their like as bytes; the multiples are powers of 1,024. */
bool parse_byte_size(const char *text, size_t *bytes);
