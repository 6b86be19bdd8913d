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
/* ACTIVITY_KIND_COUNT for any other, such as perf's intervals. */
ActivityKind activity_kind_named(const char *name);

/* The latest that activity_kind_at has seen. Zero it. */
typedef struct KindMemo {
    const char *name;
    ActivityKind kind;
} KindMemo;

/* The same for a cell of that column. */
static inline ActivityKind activity_kind_at(KindMemo *memo, const Block *kinds, size_t row)
{
    if (kinds->tags[row] != VALUE_TEXT) return ACTIVITY_KIND_COUNT;
    if (kinds->cells[row].text != memo->name)
        *memo = (KindMemo){kinds->cells[row].text, activity_kind_named(kinds->cells[row].text)};
    return memo->kind;
}

/* Whether it runs on a GPU, and so has a launch. The others run on a thread of the host. */
static inline bool activity_is_gpu_work(ActivityKind kind)
{
    return kind == ACTIVITY_COPY || kind == ACTIVITY_FILL || kind == ACTIVITY_GRAPH;
}

#define UNNAMED "unnamed" /* the name of an event to which the file gives none */

/* What a file's domain, such as HSA_CORE_API, says of its host events. */
typedef struct Domain {
    ActivityKind kind;
    bool is_inner; /* for COLUMN_INNER_CALL */
} Domain;

typedef Domain (*DomainMeaning)(const char *domain);

/* The columns are those of one table. */
typedef struct ActivityParts {
    StringPool *strings;
    ActivityKind kind;
    /* NULL where the file has none. COLUMN_KERNEL is required: a function, a message, or a copy's direction.
     */
    const Column *standard[STANDARD_COLUMN_COUNT];
    Origin origin;
    bool times_are_rounded; /* too coarsely for a duration to be taken from them */
    /* For host events of several kinds in one table: a text column, and what its values mean. Else NULL. */
    const Column *domain;
    DomainMeaning domains;
} ActivityParts;

/* A copy is named by its direction, as "copy host to device", followed by " (pageable)" or " (unified)" where
 * the profiler's name says that of its memory. */
Table *activities_assemble(const ActivityParts *parts);
/* Takes over `more`, and puts its rows after those of `*activities`. Either may be NULL. */
void activities_append(Table **activities, Table *more);

/* Which of its two ends a copy of this name counts for: the GPU, and the source if both are GPUs. Missing if
 * neither is, or the name gives no direction. */
Value copy_gpu(Value name, Value source, Value destination);
