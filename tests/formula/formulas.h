/* Compiles formulas over a small table of dispatches. */
#pragma once

#include "support/support.h"

#include <countertop/formula/compile.h>

typedef struct Example {
    const char *formula;
    const char *expected;
} Example;

/* The values on each of the three rows, between spaces, with - for missing and commas between channels; or
 * else "column: message". `derived` holds NAME=FORMULA texts, ends in NULL and may be NULL itself. */
const char *formula_outcome(Fixture *fixture, const char *const *derived, const char *formula);

void check_examples(Fixture *fixture, const char *const *derived, const Example *examples, size_t count);
#define assert_examples(fixture, derived, examples) \
    check_examples(fixture, derived, examples, COUNT_OF(examples))
