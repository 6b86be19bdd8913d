/* What rocprofv3 records, gathered from its JSON, until it becomes a profile. */
#pragma once

#include "agents.h"
#include "counter_set.h"

#include <countertop/model/activities.h>

/* A record's values, and the columns of the builders, are indexed by ColumnId. A dispatch also has these. */
enum { TRACE_STREAM = STANDARD_COLUMN_COUNT, TRACE_KERNEL_ID, TRACE_COLUMN_COUNT };

/* One process of the file. */
typedef struct TraceProcess {
    const char *key;  /* its number */
    const char *host; /* may be NULL */
    size_t dispatch_end;
    Table *activities; /* may be NULL */
} TraceProcess;

typedef struct Trace {
    const Input *input;
    TableBuilder dispatches;
    CounterSet counters;
    AgentArray agents;             /* of every process */
    ARRAY(TraceProcess) processes; /* that have ended */
    const char *host;              /* of the process at hand; NULL if the file does not say */
    size_t process_start;          /* its first row */
    bool is_partial;               /* it is a snapshot */
} Trace;

/* It must stay where it is. */
void trace_init(Trace *trace, const Input *input);
void trace_done(Trace *trace);

/* Whether a record with the dispatch id of an earlier row, or of NO_INDEX, is that dispatch again: kernel
 * replay runs it once for each group of counters. `values` has TRACE_COLUMN_COUNT. */
bool trace_is_replay(const Trace *trace, uint32_t row, const Value *values);
/* For a dispatch that the file does not name. */
void trace_name_by_id(Trace *trace, size_t row);
/* Call it after each process, whose ids mean nothing in the next. Takes over its activities, which may be
 * NULL. */
void trace_end_process(Trace *trace, Table *activities);
/* Fails if there are neither dispatches nor activities. */
bool trace_publish(Trace *trace, Task *task);
