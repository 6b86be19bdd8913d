/* One process of rocprofv3's JSON. Its records refer to each other by number and may come in any order, so
 * names are looked up at its end. */
#pragma once

#include "trace.h"

/* A stretch of `Process.texts`. */
typedef struct KeptText {
    size_t start;
    size_t length;
} KeptText;

/* Most symbols are never launched, so a name is cleaned and interned only when it is first needed. */
typedef struct Symbol {
    KeptText spelling;
    const char *name;
    Value registers[3]; /* vector, accumulation and scalar */
} Symbol;

typedef struct Reading {
    Value counter;
    Value value;
    size_t row;
    bool starts_pass; /* it is the first of its record */
} Reading;

/* Each number is PACKED_MISSING where the record lacks it. */
typedef struct Call {
    int64_t kind;
    int64_t operation;
    int64_t start;
    int64_t end;
    int64_t thread;
    int64_t correlation;
    int64_t bytes;
    ActivityKind activity; /* ACTIVITY_RANGE for any call of ROCTx */
} Call;

/* Zero it and set `trace`. Until the end, the trace's column of agents holds their handles. */
typedef struct Process {
    Trace *trace;
    Value id;
    Text texts;
    ARRAY(Symbol) symbols;
    IdMap symbols_by_id;
    size_t first_agent;         /* in the trace */
    ARRAY(Value) agent_numbers; /* from that one on */
    IdMap agents_by_handle;
    NameArray operations; /* of one kind after another */
    IndexArray kind_ends; /* in `operations` */
    NameArray messages;   /* of ROCTx */
    IdMap messages_by_correlation;
    ARRAY(Call) calls;
    ARRAY(Reading) readings; /* that wait for their dispatch's row or their counter's name */
    size_t placed_readings;  /* the first so many have their row */
    IdMap traced;            /* rows by dispatch id, that have had a record of the trace */
    IdMap counted;           /* ... of counters */
} Process;

KeptText process_keep_text(Process *process, Span text);
/* `values` has TRACE_COLUMN_COUNT. A record of counters takes the readings since the last one. */
void process_add_dispatch(Process *process, const Value *values, bool has_counters);
/* Completes the trace's run, and leaves the process ready for the next. */
void process_end(Process *process);
void process_done(Process *process);
