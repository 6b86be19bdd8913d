/* Turns tables that have rocprof's names for their columns into dispatches and activities, whatever syntax
 * they were read from. They have 64-bit integers wherever rocprof has. */
#pragma once

#include <countertop/io/format.h>
#include <countertop/model/activities.h>

/* `rows` has a row for each dispatch, and a text column of kernel names. */
Table *dispatches_from_table(const Input *input, const Table *rows, Task *task);
/* `name` is the column of `rows` with the function, the message or the copy's direction. */
Table *activities_from_table(const Input *input, const Table *rows, const Column *name, ActivityKind kind);

#define OPERATION_COLUMN "Operation"

/* For rocprof v2's trace of what ran on the GPU, in which kernels, copies and barriers take turns. Sets the
 * profile's dispatches, unless it has some, and adds the copies. */
bool profile_add_operations(Profile *profile, const Input *input, const Table *rows, Task *task);
