/* A trace's events, until they become the tables of a profile. */
#pragma once

#include "event.h"

#include <countertop/model/activity_rows.h>
#include <countertop/model/id_map.h>

typedef struct UnknownEvent {
    const char *name;
    int64_t start, end, process, thread;
} UnknownEvent;

typedef struct EventRows {
    const Input *input;
    TableBuilder kernels; /* its columns are indexed by ColumnId */
    TableBuilder counted; /* the same for kernels with counters, which follow those columns */
    IdMap counters;       /* their columns, by the id of the name */
    ActivityRows activities;
    ARRAY(UnknownEvent) unknown;
    IdMap gpus;                          /* that ran kernels */
    Value values[STANDARD_COLUMN_COUNT]; /* room for an activity */
} EventRows;

void event_rows_init(EventRows *rows, const Input *input);
void event_rows_done(EventRows *rows);

void event_rows_add(EventRows *rows, const Event *event);
/* For the latest event of the kind EVENT_COUNTERS. `arguments` is its JSON object. */
void event_rows_add_counters(EventRows *rows, Span arguments);
/* Makes ranges of the events of unknown kind. */
void event_rows_keep_unknown(EventRows *rows);
/* Turns grids from blocks into work-items, but for kernels whose correlation is in `exceptions`. */
void event_rows_scale_grids(EventRows *rows, const IdMap *exceptions);

/* Gives the profile its tables, with `base` added to every time. */
void event_rows_finish(EventRows *rows, int64_t base, Profile *profile);
