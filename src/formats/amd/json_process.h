/* One process of rocprofv3's JSON. Its records refer to each other by number and may come in any order, so
 * names are looked up at its end. */
#pragma once

#include "trace.h"

#include <countertop/io/json_stream.h>

/* The columns of a dispatch and their paths. A record of counters has most of them one level down. */
// clang-format off
#define DISPATCH_FIELDS(X, within) \
    X(COLUMN_DISPATCH, within "dispatch_info.dispatch_id") X(COLUMN_GPU, within "dispatch_info.agent_id.handle") \
    X(COLUMN_QUEUE, within "dispatch_info.queue_id.handle") \
    X(COLUMN_START, within "start_timestamp") X(COLUMN_END, within "end_timestamp") \
    X(COLUMN_THREAD, "thread_id") X(TRACE_STREAM, "stream_id.handle") \
    X(TRACE_KERNEL_ID, within "dispatch_info.kernel_id") X(COLUMN_CORRELATION, within "correlation_id.internal") \
    X(COLUMN_LDS, within "dispatch_info.group_segment_size") \
    X(COLUMN_SCRATCH, within "dispatch_info.private_segment_size") \
    X(COLUMN_VGPRS, "arch_vgpr_count") X(COLUMN_SGPRS, "sgpr_count") \
    X(COLUMN_WORKGROUP_X, within "dispatch_info.workgroup_size.x") X(COLUMN_GRID_X, within "dispatch_info.grid_size.x") \
    X(COLUMN_WORKGROUP_Y, within "dispatch_info.workgroup_size.y") X(COLUMN_GRID_Y, within "dispatch_info.grid_size.y") \
    X(COLUMN_WORKGROUP_Z, within "dispatch_info.workgroup_size.z") X(COLUMN_GRID_Z, within "dispatch_info.grid_size.z")
// clang-format on

/* The places of a dispatch's fields: those columns, and then its external correlation id. */
#define AS_PLACE(column, path) PLACE_OF_##column,
enum { DISPATCH_FIELDS(AS_PLACE, "") DISPATCH_EXTERNAL, DISPATCH_FIELD_COUNT };
#undef AS_PLACE

/* Rows by dispatch id. Ids count up from 1, so an array holds nearly all. */
typedef struct RowsById {
    IndexArray low;
    IdMap others;
    size_t count; /* of the times that a row was set */
} RowsById;

/* A part of `Process.texts`. */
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
    int64_t source; /* the handles of a copy's agents */
    int64_t destination;
    Domain domain; /* ACTIVITY_RANGE for any call of ROCTx */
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
    IdMap messages_by_external; /* the names that --kernel-rename gives */
    TableBuilder externals;     /* one column, with the external correlation id of each of its dispatches */
    ARRAY(Call) calls;
    ARRAY(Reading) readings; /* that wait for their dispatch's row or their counter's name */
    size_t placed_readings;  /* the first so many have their row */
    RowsById traced;         /* that have had a record of the trace */
    RowsById counted;        /* the same, for records of counters */
} Process;

KeptText process_keep_text(Process *process, Span text);
/* A record of counters takes the readings since the last one. */
void process_add_dispatch(Process *process, const JsonValue *fields, bool has_counters);
void process_done(Process *process);
/* Of the first process's dispatches, without their counters. It has notices of its own, since the whole
 * profile will give those that hold. */
void process_publish_snapshot(const Process *process);
/* Adds the process to the trace, and leaves the struct ready for the next one. */
void process_end(Process *process);
