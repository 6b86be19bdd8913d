/* A processor's events, with the counters and groups that can count them, and the metrics that come from
 * them. */
#pragma once

#include "index_lists.h"

#include <countertop/analysis/pmu/event_table.h>
#include <countertop/formula/compile.h>

typedef struct PmuEvent {
    const char *name;
    const char *spelling;
    const char *unit;       /* the part of the processor that counts it; may be NULL */
    const char *takes;      /* the hardware's events that it is made of, between spaces; NULL for itself */
    uint32_t unit_counters; /* 0 if it takes none */
    uint64_t counters;      /* a bit for each of those that can count it; 0 for any */
    IndexArray groups;      /* the numbers of the fixed groups that count it */
    bool is_generic;
} PmuEvent;

/* It must stay where it is. An event is known by its index. */
typedef struct PmuEvents {
    StringPool *strings;
    PmuKind kind;
    ARRAY(PmuEvent) events;
    Table *columns; /* without rows, and with a column for each event first */
    Machine machine;
    const Catalog *catalog;
    Catalog listed; /* the metrics that came with the events */
    Compiler *compiler;
    Compiler *listed_compiler;
    Table *generic; /* the columns that any processor has */
    Compiler *generic_compiler;
} PmuEvents;

/* Pair it with pmu_events_done, even after a failure. */
bool pmu_events_open(PmuEvents *pmu, const QueryContext *context, Task *task);
void pmu_events_done(PmuEvents *pmu);

/* NO_INDEX if there is none. Names ignore case. */
uint32_t pmu_events_find(const PmuEvents *pmu, const char *name);
/* The listed metrics, and then the catalog's. NULL past the last, or for an unknown name. */
const Metric *pmu_metric_at(const PmuEvents *pmu, size_t index);
const Metric *pmu_metric_find(const PmuEvents *pmu, const char *name);
const Attempt *pmu_metric_compile(const PmuEvents *pmu, const Metric *metric);

/* Appends each list of events that the metric takes from one run: one list, unless its formula has apart().
 * Appends nothing if it does not come from this processor's events. */
void pmu_events_list_inputs(const PmuEvents *pmu, const Metric *metric, IndexLists *runs);
bool pmu_events_give(const PmuEvents *pmu, const Metric *metric);
/* Appends the events among the columns, each once. */
void pmu_events_among(const PmuEvents *pmu, const ColumnArray *columns, IndexArray *events);
