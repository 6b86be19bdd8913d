/* Gives copies, API calls and ranges the columns of SUBJECT_ACTIVITIES, whatever file they came from. */
#pragma once

#include <countertop/model/dispatches.h>

typedef enum ActivityKind {
    ACTIVITY_COPY,
    ACTIVITY_API,
    ACTIVITY_RANGE,    /* the user's own: an annotation, or a range of NVTX or ROCTx */
    ACTIVITY_OPERATOR, /* a framework's, such as aten::mm */
    ACTIVITY_FILL,
    ACTIVITY_GRAPH, /* a whole replay, whose kernels the trace does not have */
    ACTIVITY_KIND_COUNT
} ActivityKind;

/* What the column `activity` has for it. */
const char *activity_kind_name(ActivityKind kind);

/* Whether it runs on a GPU, and so has a launch. The others run on a thread of the host. */
static inline bool activity_is_gpu_work(ActivityKind kind)
{
    return kind == ACTIVITY_COPY || kind == ACTIVITY_FILL || kind == ACTIVITY_GRAPH;
}

/* The columns are those of one table. */
typedef struct ActivityParts {
    StringPool *strings;
    ActivityKind kind;
    /* NULL where the file has none. COLUMN_KERNEL is required: a function, a message, or a copy's direction.
     */
    const Column *standard[STANDARD_COLUMN_COUNT];
    Origin origin;
    bool times_are_rounded; /* too coarsely for a duration to be taken from them */
    /* For API calls and ranges in one table: a text column, and which of its values mark a range. Else NULL.
     */
    const Column *domain;
    bool (*is_range)(const char *domain);
} ActivityParts;

/* A copy is named by its direction, as "copy host to device", followed by " (pageable)" or " (unified)" where
 * the profiler's name says that of its memory. */
Table *activities_assemble(const ActivityParts *parts);
/* Takes over the tables of several kinds, and gives them as one. NULL if there are none. */
Table *activities_concatenate(Table *const *parts, size_t count);
