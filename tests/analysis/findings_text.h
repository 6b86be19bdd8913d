/* The findings of the fixture's first profile, as text, and small profiles to find them in. */
#pragma once

#include "view/answers.h"

/* The columns of one rule's findings, as "a|b; c|d" with - for missing. A NULL rule stands for all. The test
 * fails if a finding leads to a view, a condition or a metric that the profile does not have. */
const char *findings_of(Fixture *fixture, const char *rule, const char *columns, Criteria criteria);
#define assert_findings(fixture, rule, columns, expected, ...) \
    assert_string_equal(findings_of(fixture, rule, columns, (Criteria){__VA_ARGS__}), expected)
#define assert_quiet(fixture, rule, ...) assert_findings(fixture, rule, "rule,subject", "", __VA_ARGS__)

/* A kernel trace that is written a call at a time. Zero it, and set `columns` if there are more. */
typedef struct Trace {
    const char *columns; /* after the id, the name and the timestamps, each with a comma before it */
    Text text;
    int64_t now;
    int64_t next_id;
} Trace;

/* `cells` are those of the further columns, each with a comma before it. */
void trace_add(Trace *trace, size_t times, const char *kernel, int64_t gap, int64_t duration,
               const char *cells);
/* Loads it, and leaves it empty for the next. */
void trace_load(Trace *trace, Fixture *fixture);
