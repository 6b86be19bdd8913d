/* What a POWER processor can count: its events, and the presets and metrics that come from them. */
#pragma once

#include <countertop/formula/compile.h>
#include <countertop/model/profile.h>

typedef ARRAY(IndexArray) IndexLists;

void index_lists_done(IndexLists *lists);
bool indices_have(const IndexArray *indices, uint32_t index);

typedef struct Countables {
    StringPool *strings;
    const Catalog *catalog;
    Table *events;     /* without rows; an event is known by the index of its column here */
    IndexLists groups; /* by event: the numbers of the groups that count it */
    Compiler *compiler;
} Countables;

/* Pair it with countables_done, whatever it gives. */
bool countables_open(Countables *countables, const Engine *engine, const Profile *profile, Task *task);
void countables_done(Countables *countables);

/* NO_INDEX if there is none. Names ignore case. */
uint32_t countables_find_event(const Countables *countables, const char *name);
const char *countables_event_name(const Countables *countables, uint32_t event);
/* Appends each list of events that the metric takes from one run: one list, unless its formula has apart().
 * Appends nothing if it does not come from this processor's events. */
void countables_list_inputs(const Countables *countables, const Metric *metric, IndexLists *runs);
/* Appends the events, and then the metrics that have inputs. */
void countables_list_names(const Countables *countables, NameArray *names);
