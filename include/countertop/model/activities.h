/* Gives copies, API calls and ranges the columns of SUBJECT_ACTIVITIES, whatever file they came from. */
#pragma once

#include <countertop/model/dispatches.h>

typedef enum ActivityKind { ACTIVITY_COPY, ACTIVITY_API, ACTIVITY_RANGE } ActivityKind;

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

/* Join the tables of several kinds with table_concatenate. */
Table *activities_assemble(const ActivityParts *parts);
