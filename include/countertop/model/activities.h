/* Gives copies, API calls and ranges the columns of SUBJECT_ACTIVITIES, whatever file they came from. */
#pragma once

#include <countertop/model/dispatches.h>

typedef enum ActivityKind { ACTIVITY_COPY, ACTIVITY_API, ACTIVITY_RANGE } ActivityKind;

/* Columns of one table. Only the name and the times are required. */
typedef struct ActivityParts {
    StringPool *strings;
    ActivityKind kind;
    const Column *name; /* text: a function, a message, or a direction such as MEMORY_COPY_HOST_TO_DEVICE */
    const Column *start;
    const Column *end;
    const Column *process;
    const Column *thread;
    const Column *correlation;
    const Column *bytes;
    Origin origin;
    const Column
        *domain; /* text, for API calls and ranges in one table: MARKER_CORE_API and its like are ranges */
    bool times_are_rounded; /* too coarsely for a duration to be taken from them */
} ActivityParts;

/* Join the tables of several kinds with table_concatenate. */
Table *activities_assemble(const ActivityParts *parts);
