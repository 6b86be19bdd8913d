/* Gives a file's dispatches the columns that every view and formula relies on. */
#pragma once

#include <countertop/model/durations.h>
#include <countertop/model/profile.h>

typedef struct DispatchParts {
    StringPool *strings;
    const Column
        *standard[STANDARD_COLUMN_COUNT]; /* NULL where the file has none, but there is always a kernel */
    ColumnArray others;                   /* every column to show after the standard ones */
    Origin origin;
    bool times_are_rounded; /* too coarsely for a duration to be taken from them */
} DispatchParts;

/* Whether every table of dispatches starts with the column, as a copy of the file's own if that has one. */
bool dispatches_lead_with(ColumnId id);
/* A table as SUBJECT_DISPATCHES describes it, with the launch, time and occurrence as hidden columns. */
Table *dispatches_assemble(const DispatchParts *parts);
/* Leaves a notice if start and end do not lie between the times of enqueueing and completion. */
bool dispatches_check_clocks(const DispatchParts *parts, Task *task);

/* Adds `time` and `occurrence`, which depend on every row, and so are worked out when first read. Time counts
 * from the first start in this table or in `other`, which may be NULL. */
void dispatches_add_sequence(Table *table, const Table *other);
/* Adds a `time` that counts from each row's own origin. */
void dispatches_add_time_since(Table *table, const Column *origin);
/* Some rows of a table. Where they have times, `time` and `occurrence` are computed anew. It leaves
 * `rows` empty. */
Table *dispatches_select(const Table *table, IndexArray *rows);
/* Gives a profile's dispatches and activities one origin of time. */
void dispatches_share_origin(Profile *profile);

/* From the first start to the last end. Where no row has a time, `start` is INT64_MAX and `end` INT64_MIN. */
typedef struct TimeSpan {
    int64_t start;
    int64_t end;
} TimeSpan;

/* What lies further apart than this on one clock belongs to different executions. */
#define LONGEST_PAUSE_NS INT64_C(120000000000)

/* For dispatches or activities. */
bool dispatches_span(const Table *table, Task *task, TimeSpan *span);
/* Of its dispatches and activities together. */
bool profile_span(const Profile *profile, Task *task, TimeSpan *span);
