/* The rows of an NVIDIA report while it is read. Its first columns are indexed by ColumnId, and the report's
 * own follow. */
#pragma once

#include <countertop/io/csv/csv_file.h>
#include <countertop/io/csv/csv_walk.h>
#include <countertop/model/activities.h>
#include <countertop/model/table_builder.h>

/* Visits a report's headers and rows, in one of the syntaxes that its tool writes. */
typedef bool RowWalk(const Input *input, Task *task, LineVisit visit, void *context);

typedef struct NvidiaRows {
    const Input *input;
    TableBuilder cells;
    ColumnArray columns; /* what each of `cells` is called, and its kind and unit */
    LeftOut left_out;
} NvidiaRows;

void nvidia_rows_init(NvidiaRows *rows, const Input *input);
void nvidia_rows_done(NvidiaRows *rows);

/* Gives the new column's index. Its description may change until the rows are finished. */
size_t nvidia_rows_add_column(NvidiaRows *rows, Column column);
void nvidia_rows_leave_out(NvidiaRows *rows, const CsvLine *line, const char *why);
/* `width` is the header's. */
void nvidia_rows_leave_out_width(NvidiaRows *rows, const CsvLine *line, size_t width);
/* Leaves a notice that a cell of the column is missing, because it is not `wanted`. */
void nvidia_rows_misfit(const NvidiaRows *rows, const CsvLine *line, const char *column, Span cell,
                        const char *wanted);
/* Sets the workgroup, and the grid in work-items, where CUDA's counts blocks. */
void nvidia_rows_set_launch(NvidiaRows *rows, size_t row, Value block_size, Value blocks);

/* Each uses up the rows, and gives NULL if there are none. Those of activities need names and times. */
Table *nvidia_rows_to_dispatches(NvidiaRows *rows);
Table *nvidia_rows_to_activities(NvidiaRows *rows, ActivityKind kind);

/* A kernel list under way. Its columns are those of `summary_columns`. */
void nvidia_summaries_init(TableBuilder *summaries);
/* Uses up the rows, and gives NULL if there are none. */
Table *nvidia_summaries_finish(TableBuilder *summaries);
