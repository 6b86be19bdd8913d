/* A trace's events, until they become the tables of a profile. */
#pragma once

#include "event.h"

#include <countertop/model/activity_rows.h>
#include <countertop/model/id_map.h>

typedef struct UnknownEvent {
    const char *name;
    int64_t start, end, process, thread;
} UnknownEvent;

typedef struct Rows {
    const Input *input;
    TableBuilder kernels; /* its columns are indexed by ColumnId */
    TableBuilder counted; /* the same for kernels with counters, which follow those columns */
    IdMap counters;       /* their columns, by the id of the name */
    ActivityRows activities;
    ARRAY(UnknownEvent) unknown;
    IdMap gpus;                          /* that ran kernels */
    Value values[STANDARD_COLUMN_COUNT]; /* room for an activity */
} Rows;

void rows_init(Rows *rows, const Input *input);
void rows_done(Rows *rows);

void rows_add(Rows *rows, const Event *event);
/* For the latest event of the kind EVENT_COUNTERS. `arguments` is its JSON object. */
void rows_add_counters(Rows *rows, Span arguments);
/* Makes ranges of the events of unknown kind. */
void rows_keep_unknown(Rows *rows);
/* Turns grids from blocks into work-items, but for kernels whose correlation is in `exceptions`. */
void rows_scale_grids(Rows *rows, const IdMap *exceptions);

/* Gives the profile its tables, with `base` added to every time. */
void rows_finish(Rows *rows, int64_t base, Profile *profile);
