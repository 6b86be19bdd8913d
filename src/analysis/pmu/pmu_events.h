/* A POWER processor's events, and the presets and metrics that can be computed from them. */
#pragma once

#include <countertop/formula/compile.h>
#include <countertop/model/profile.h>

typedef ARRAY(IndexArray) IndexLists;

void index_lists_done(IndexLists *lists);
bool indices_have(const IndexArray *indices, uint32_t index);

typedef struct PmuEvents {
    StringPool *strings;
    const Catalog *catalog;
    Table *events;     /* without rows; an event is known by the index of its column here */
    IndexLists groups; /* by event: the numbers of the groups that count it */
    Compiler *compiler;
} PmuEvents;

/* Pair it with pmu_events_done, even after a failure. */
bool pmu_events_open(PmuEvents *pmu, const Engine *engine, const Profile *profile, Task *task);
void pmu_events_done(PmuEvents *pmu);

/* NO_INDEX if there is none. Names ignore case. */
uint32_t pmu_events_find(const PmuEvents *pmu, const char *name);
const char *pmu_events_name(const PmuEvents *pmu, uint32_t event);
/* Appends each list of events that the metric takes from one run: one list, unless its formula has apart().
 * Appends nothing if it does not come from this processor's events. */
void pmu_events_list_inputs(const PmuEvents *pmu, const Metric *metric, IndexLists *runs);
/* Appends the events, and then the metrics that have inputs. */
void pmu_events_list_names(const PmuEvents *pmu, NameArray *names);
