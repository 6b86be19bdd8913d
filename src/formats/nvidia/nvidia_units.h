/* The units of ncu and nsys, whose K, M and G are powers of 1,000. */
#pragma once

#include <countertop/base/strings.h>
#include <countertop/base/units.h>

typedef struct Scaling {
    const char *base; /* interned: "ns", "byte", "byte/s", "cycle/s"; an unknown unit stays as it is */
    double factor;
    Unit unit;
} Scaling;

/* Reads usecond, Gbyte/s, cycle/nsecond, Kbyte/block, MiB and their like. Empty is a unit too. */
Scaling scaling_for(StringPool *strings, Span unit);
/* Whether the word is one of ncu's common units, and so no part of a metric's name. */
bool is_known_unit(Span word);
/* A number in the base unit. Anything else stays as it is. */
Value scaling_apply(const Scaling *scaling, Value value);
/* A time as a whole number of nanoseconds within 64 bits; missing for anything else, and if it is negative.
 */
Value scaling_to_nanoseconds(const Scaling *scaling, Value value);
