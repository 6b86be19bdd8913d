/* The counters that a formula lacks: what to collect so that it can be computed. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/strings.h>

/* Every need must be met. A need is met by all the counters of any one of its options. */
typedef struct LackedCounter {
    const char *name; /* interned */
    uint32_t need;
    uint32_t option; /* from 0 within its need */
} LackedCounter;

/* In the order of needs and then of options, with no name twice. A zeroed one lacks nothing. */
typedef ARRAY(LackedCounter) Lack;

void lack_add_counter(Lack *lack, const char *name);
/* Adds what another part of the same formula lacks. */
void lack_add(Lack *lack, const Lack *more);
/* `other` is what another formula for the same metric lacks. It replaces `lack` if it is less to collect. If
 * it is as much, it becomes a further option where the message stays simple. */
void lack_offer(Lack *lack, const Lack *other);

/* As in "A, B (or C), D and E (or F and G)". */
const char *lack_describe(const Lack *lack, StringPool *strings);
