/* A list's events, and the counters that can count them. */
#pragma once

#include "entries.h"

typedef enum Origin { ORIGIN_PROCESSOR, ORIGIN_GENERIC, ORIGIN_ADDED } Origin; /* as COLUMN_GENERIC has it */

typedef struct ListedEvent {
    const char *name;
    const char *unit;
    const char *codes; /* may be NULL, like the next two */
    const char *description;
    const char *details;
    uint32_t counters; /* a bit for each that can count it; 0 for any */
    bool is_free;      /* it takes no programmable counter */
    double scale;      /* by which perf multiplies the count that it prints; 0 if that is not known */
    Origin origin;
} ListedEvent;

typedef struct ListedEvents {
    StringPool *strings;
    ARRAY(ListedEvent) rows;
    HashIndex by_name;
    const struct Family *family;
} ListedEvents;

/* The list's own events, and then perf's generic ones. */
void listed_events_init(ListedEvents *events, StringPool *strings, const EntryArray *entries);
void listed_events_done(ListedEvents *events);

/* Ignores case. The row, or NULL, holds until one is added. */
const ListedEvent *listed_events_find(const ListedEvents *events, const char *name);
/* The row of an event as `perf stat -e` spells it, which is added if there is none. `core` is the kind of
 * core that a plain name is meant for, and may be NULL. */
const ListedEvent *listed_events_require(ListedEvents *events, const char *spelling, const char *core);
/* The Unit if it is one kind of core in a hybrid processor, and else NULL. It may be NULL. */
const char *core_kind_of(const char *unit);

Table *listed_events_table(const ListedEvents *events);
