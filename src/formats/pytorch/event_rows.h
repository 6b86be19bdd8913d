/* A trace's events, until they become the tables of a profile. */
#pragma once

#include "event.h"

#include <countertop/model/activity_rows.h>
#include <countertop/model/id_map.h>

typedef struct EventRows {
    const Input *input;
    TableBuilder kernels; /* its columns are indexed by ColumnId */
    TableBuilder counted; /* the same for kernels with counters, which follow those columns */
    IdMap counters;       /* their columns, by the id of the name */
    ActivityRows activities;
    TableBuilder unknown; /* events of that kind, whose columns are indexed likewise */
    IdMap gpus;           /* that ran kernels */
} EventRows;

void event_rows_init(EventRows *rows, const Input *input);
/* Without the kernels that have counters. The copy's notices go to `input`. */
EventRows event_rows_copy(const EventRows *rows, const Input *input);
void event_rows_done(EventRows *rows);

void event_rows_add(EventRows *rows, const Event *event);
/* For the latest event of the kind EVENT_COUNTERS. `event` is its JSON object. */
void event_rows_add_counters(EventRows *rows, Span event);
/* Makes ranges of the events of unknown kind. */
void event_rows_keep_unknown(EventRows *rows);
/* Turns grids from blocks into work-items, but for kernels whose correlation is in `exceptions`. */
void event_rows_scale_grids(EventRows *rows, const IdMap *exceptions);

/* Gives the profile its tables, with `base` added to every time. */
void event_rows_finish(EventRows *rows, int64_t base, Profile *profile);
