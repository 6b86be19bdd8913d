/* What rocprofv3 records, gathered from its database or its JSON, until it becomes a profile. */
#pragma once

#include "agents.h"
#include "counter_set.h"

#include <countertop/model/activities.h>

/* The first columns of `dispatches`. They get the names that rocprofv3's CSV has. */
typedef enum TraceColumn {
    TRACE_DISPATCH,
    TRACE_KERNEL_NAME, /* text */
    TRACE_AGENT,
    TRACE_QUEUE,
    TRACE_START,
    TRACE_END,
    TRACE_GUID, /* text */
    TRACE_PROCESS,
    TRACE_THREAD,
    TRACE_STREAM,
    TRACE_KERNEL_ID,
    TRACE_CORRELATION,
    TRACE_LDS,
    TRACE_SCRATCH,
    TRACE_VGPRS,
    TRACE_AGPRS,
    TRACE_SGPRS,
    TRACE_WORKGROUP_X,
    TRACE_WORKGROUP_Y,
    TRACE_WORKGROUP_Z,
    TRACE_GRID_X,
    TRACE_GRID_Y,
    TRACE_GRID_Z,
    TRACE_COLUMN_COUNT,
} TraceColumn;

typedef enum ActivityColumn {
    ACTIVITY_NAME, /* text */
    ACTIVITY_START,
    ACTIVITY_END,
    ACTIVITY_PROCESS,
    ACTIVITY_THREAD,
    ACTIVITY_CORRELATION,
    ACTIVITY_BYTES,
    ACTIVITY_COLUMN_COUNT,
} ActivityColumn;

/* One process of the file. */
typedef struct TraceRun {
    const char *key;  /* its Guid, or else its number */
    const char *host; /* may be NULL */
    size_t dispatch_end;
    size_t activity_ends[ACTIVITY_RANGE + 1];
} TraceRun;

typedef struct Trace {
    const Input *input;
    TableBuilder dispatches;
    CounterSet counters;
    TableBuilder activities[ACTIVITY_RANGE + 1];
    AgentArray agents;    /* of every run */
    ARRAY(TraceRun) runs; /* that have ended */
    const char *host;     /* of the run at hand; NULL if the file does not say */
    size_t run_start;     /* its first row */
} Trace;

/* It must stay where it is. */
void trace_init(Trace *trace, const Input *input);
void trace_done(Trace *trace);

/* `values` has one for each ActivityColumn. */
void trace_add_activity(Trace *trace, ActivityKind kind, const Value *values);
/* Whether a record with the dispatch id of an earlier row, or of NO_INDEX, is that dispatch again: kernel
 * replay runs it once for each group of counters. `values` has one for each TraceColumn. */
bool trace_is_replay(const Trace *trace, uint32_t row, const Value *values);
/* A run is one process, whose ids mean nothing in the next. */
void trace_end_run(Trace *trace);
/* Fails if there are neither dispatches nor activities. */
bool trace_publish(Trace *trace, Task *task);
