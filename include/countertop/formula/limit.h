/* The catalog's limits, which say what values hardware cannot produce. docs/findings.md describes the form.
 */
#pragma once

#include <countertop/base/array.h>
#include <countertop/model/catalog_text.h>

/* One name that a limit may put in doubt. */
typedef struct LimitTest {
    const char *name;
    const char *other;      /* the name that it is held against; may be NULL */
    const char *condition;  /* with $value, $other and $peak, like the next */
    const char *everywhere; /* a further condition, which no row of the profile may fail; may be NULL */
    const char *says;       /* follows the name that is in doubt, and may have $other */
} LimitTest;

typedef struct HardwareLimit {
    const char *name;
    const char *advice; /* may be NULL, like the next */
    const char *architectures;
    ARRAY(LimitTest) tests;
} HardwareLimit;

/* Reads a `limit` entry. Pair it with limit_done, whatever it gives. */
bool limit_read(HardwareLimit *limit, CatalogEntry *entry, Error *error);
void limit_done(HardwareLimit *limit);
