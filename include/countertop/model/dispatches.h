/* Gives a file's dispatches the columns that every view and formula relies on. */
#pragma once

#include <countertop/model/durations.h>
#include <countertop/model/profile.h>

/* What a column means, whatever a file calls it. */
typedef enum Role {
    ROLE_DISPATCH,
    ROLE_KERNEL,
    ROLE_GPU,
    ROLE_QUEUE,
    ROLE_START,
    ROLE_END,
    ROLE_DURATION,
    ROLE_ENQUEUED,
    ROLE_COMPLETED,
    ROLE_PROCESS,
    ROLE_THREAD,
    ROLE_CORRELATION,
    ROLE_LDS,
    ROLE_SCRATCH,
    ROLE_VGPRS,
    ROLE_AGPRS,
    ROLE_SGPRS,
    ROLE_WORKGROUP, /* each of these two is followed by its three factors */
    ROLE_WORKGROUP_X,
    ROLE_WORKGROUP_Y,
    ROLE_WORKGROUP_Z,
    ROLE_GRID,
    ROLE_GRID_X,
    ROLE_GRID_Y,
    ROLE_GRID_Z,
    ROLE_COUNTER_NAME,
    ROLE_COUNTER_VALUE,
    ROLE_COUNT,
    ROLE_NONE = ROLE_COUNT,
} Role;

#define ACCUMULATOR "SQ_ACCUM_PREV_HIRES"
#define GUID_COLUMN "Guid" /* by which rocpd knows a process */

typedef struct DispatchParts {
    StringPool *strings;
    const Column *roles[ROLE_COUNT]; /* NULL where the file has none, but there is always a kernel */
    ColumnArray others;              /* every column to show after the standard ones */
    Origin origin;
    bool times_are_rounded; /* too coarsely for a duration to be taken from them */
} DispatchParts;

/* A table as SUBJECT_DISPATCHES describes it, with the launch, time and occurrence as hidden columns. */
Table *dispatches_assemble(const DispatchParts *parts);
/* Leaves a notice if start and end do not lie between the times of enqueueing and completion. */
bool dispatches_check_clocks(const DispatchParts *parts, Task *task);

/* Adds `time` and `occurrence`, which depend on every row, and so are worked out when first read. Time counts
 * from the first start in this table or in `other`, which may be NULL. */
void dispatches_add_sequence(Table *table, const Table *other);
bool dispatches_is_sequence(const Column *column);
bool dispatches_is_time(const Column *column);
/* Adds a `time` that counts from each row's own origin. */
void dispatches_add_time_since(Table *table, const Column *origin);
/* Some rows of dispatches or activities, with `time` and `occurrence` anew. It leaves `rows` empty. */
Table *dispatches_select(const Table *table, IndexArray *rows);
/* Gives a profile's dispatches and activities one origin of time. */
void dispatches_share_origin(Profile *profile);

/* From the first start to the last end. It ends before it starts where no row has a time. */
typedef struct TimeSpan {
    int64_t start;
    int64_t end;
} TimeSpan;

/* What lies further apart than this on one clock belongs to different executions. */
#define LONGEST_PAUSE_NS INT64_C(120000000000)

/* For dispatches or activities. */
bool dispatches_span(const Table *table, Task *task, TimeSpan *span);
/* Of both. */
bool profile_span(const Profile *profile, Task *task, TimeSpan *span);
