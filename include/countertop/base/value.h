/* One cell of data: missing, an exact integer, a real number or text. */
#pragma once

#include <countertop/base/text.h>

#include <math.h>

/* Wide enough that no total of 64-bit counts overflows. */
__extension__ typedef __int128 Integer;

typedef enum ValueTag { VALUE_MISSING, VALUE_INTEGER, VALUE_REAL, VALUE_TEXT } ValueTag;

/* A zeroed value is missing. */
typedef struct Value {
    ValueTag tag;
    union {
        Integer integer;
        double real;      /* always finite */
        const char *text; /* interned */
    };
} Value;

static inline Value value_missing(void)
{
    return (Value){.tag = VALUE_MISSING};
}

static inline Value value_integer(Integer integer)
{
    return (Value){.tag = VALUE_INTEGER, .integer = integer};
}

/* NULL gives missing. */
static inline Value value_text(const char *interned)
{
    return interned ? (Value){.tag = VALUE_TEXT, .text = interned} : value_missing();
}

/* Infinity and NaN give missing, and a whole number that a double holds exactly gives an integer. */
Value value_real(double real);

static inline bool value_is_number(Value value)
{
    return value.tag == VALUE_INTEGER || value.tag == VALUE_REAL;
}

static inline bool integer_fits_64(Integer integer)
{
    return integer == (int64_t)integer;
}

/* For numbers only. */
static inline double value_to_real(Value value)
{
    if (value.tag == VALUE_REAL) return value.real;
    return integer_fits_64(value.integer) ? (double)(int64_t)value.integer : (double)value.integer;
}

/* For arrays of doubles, in which NaN stands for missing. */
static inline double value_or_nan(Value value)
{
    return value_is_number(value) ? value_to_real(value) : NAN;
}

/* Numbers by size, then text in natural order, then missing. */
int value_compare(Value a, Value b);

/* Integers stay exact while they fit. Anything but two numbers, or a zero divisor, gives missing. */
Value value_add(Value a, Value b);
Value value_subtract(Value a, Value b);
Value value_multiply(Value a, Value b);
Value value_divide(Value a, Value b);
/* How far `now` lies above `before`, in percent of that. Equal numbers give 0, even zeros. */
Value value_change(Value now, Value before);

/* Appends the shortest spelling that reads back as the same value, and nothing for missing. */
void value_append_exact(Text *text, Value value);
