/* Runs queries on the fixture's first profile. A limit of 0 stands for none. */
#pragma once

#include "support/support.h"

#include <countertop/view/view.h>

#define LIST(...)                                  \
    {                                              \
        COUNT_OF(((const char *[]){__VA_ARGS__})), \
        {                                          \
            __VA_ARGS__                            \
        }                                          \
    }

Profile *load_csv(Fixture *fixture, const char *content);
/* The same for a generated text, which it disposes of. */
Profile *load_generated(Fixture *fixture, Text *content);

/* The test fails if the query does. */
Result *run_query(Fixture *fixture, Query query, Shape shape);
/* The rows, as "a 1; b -" where - is missing; or else the error's message. */
const char *answer(Fixture *fixture, Query query);
#define assert_answer(fixture, expected, ...) \
    assert_string_equal(answer(fixture, (Query){__VA_ARGS__}), expected)
