/* Collects the runs of a CPU profiler's file, whose columns are known only as they are met. */
#pragma once

#include <countertop/io/format.h>
#include <countertop/model/table_builder.h>

/* In the order of the finished table. Only counters are kept if they never get a value. */
typedef enum RunSection {
    RUN_IDENTITY,
    RUN_COUNTERS,
    RUN_FIGURES, /* what the profiler worked out from the counters, or says of them */
} RunSection;

typedef struct RunColumn {
    Column column;
    RunSection section;
} RunColumn;

typedef struct RunTable {
    const Input *input;
    TableBuilder cells;
    ARRAY(RunColumn) columns; /* one for each of `cells` */
    HashIndex by_name;
} RunTable;

/* Starts with these columns, as RUN_IDENTITY, so each has its own index. The schema describes those that it
 * knows, and those of text are searched. */
void run_table_init(RunTable *runs, const Input *input, const Column *identity, size_t count);
void run_table_done(RunTable *runs);

/* The index of the section's column of that name, which is added if it is new. A PAPI preset gets its
 * meaning, and a name that another section has taken gets a suffix. */
size_t run_table_column(RunTable *runs, RunSection section, Column column);
/* What the schema says of an event. One that it does not know is a hardware count. */
Column run_table_event(const Input *input, const char *name);
/* NO_INDEX if there is none. */
uint32_t run_table_find(const RunTable *runs, Span name);
/* Leaves a notice if a count is negative. */
void run_table_set(RunTable *runs, size_t column, size_t row, Value value, uint64_t line);

/* A copy of the first rows, with the columns of topdown_add_names and event_names_add_plain. */
Table *run_table_snapshot(const RunTable *runs, size_t row_count);

static inline Value run_table_get(const RunTable *runs, size_t column, size_t row)
{
    return builder_get(&runs->cells, column, row);
}
