/* Activities that a reader adds one by one, in any order of kinds, until they become one table. */
#pragma once

#include <countertop/model/activities.h>
#include <countertop/model/table_builder.h>

/* The rows are packed: a range with its process and thread takes about 10 bytes. */
typedef struct ActivityRows {
    StringPool *strings;
    TableBuilder kinds[ACTIVITY_KIND_COUNT]; /* their columns are indexed by ColumnId */
} ActivityRows;

void activity_rows_init(ActivityRows *rows, StringPool *strings);
ActivityRows activity_rows_copy(const ActivityRows *rows);
void activity_rows_done(ActivityRows *rows);

/* `values` is indexed by ColumnId, and its text is interned. It takes the name (COLUMN_KERNEL), start, end,
 * process, thread, correlation, bytes, gpu, queue, inner_call, shapes, input_types and arguments, any of
 * which may be missing. Gives the row's number within its kind. */
size_t activity_rows_add(ActivityRows *rows, ActivityKind kind, const Value *values);

/* A table as SUBJECT_ACTIVITIES describes it, or NULL if there are no rows. The kinds follow each other in
 * the order of ActivityKind. Afterwards only activity_rows_done may be called. */
Table *activity_rows_finish(ActivityRows *rows, Origin origin);
