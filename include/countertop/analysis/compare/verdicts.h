/* Whether a group's dispatches take longer than the baseline's, beyond noise. */
#pragma once

#include <countertop/analysis/compare/baseline.h>

#define USUAL_CHANGE_PERCENT 2.0

/* Adds baseline_ns, change_percent and verdict, and what they rest on, hidden. A picture's verdict says in a
 * word why there is none. */
bool listing_add_verdicts(Listing *listing, const Query *query, Shape shape, Task *task);
Method comparison_method(const Query *query);
/* NULL for TREND_UNSURE. */
const char *verdict_word(Trend trend, bool of_time);
/* For a change that is compared. `calls` is what was measured, in the plural. */
const char *why_no_verdict(StringPool *strings, const Change *change, const Evidence *evidence,
                           const char *calls);
