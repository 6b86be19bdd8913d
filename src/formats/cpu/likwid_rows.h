/* Gathers likwid's results into rows, whichever form they were printed in. */
#pragma once

#include "run_table.h"

#include <countertop/base/number.h>

/* What heads a column of values. Each is missing where the heading lacks it. */
typedef struct LikwidPlace {
    Value host;
    Value rank;
    Value thread;
    Value gpu;
    Value position; /* among the threads, from 1, where a timeline lacks their numbers */
} LikwidPlace;

/* Rows that were counted side by side: one group's results for a region, an interval or the whole run. */
typedef struct LikwidBlock {
    const char *region; /* may be NULL, like the group */
    const char *group;
    size_t number;      /* from 1 */
    size_t measurement; /* which call of likwid, from 1 */
    Value start_s;      /* missing, like the end, unless it is an interval */
    Value end_s;
    size_t first_row;
    size_t row_count;
} LikwidBlock;

typedef enum LikwidTable { LIKWID_REGION_INFO, LIKWID_EVENTS, LIKWID_METRICS } LikwidTable;

/* An event or a metric. Its strings are interned. */
typedef struct LikwidLine {
    const char *name;
    const char *counter; /* may be NULL */
    uint64_t number;
} LikwidLine;

/* A zeroed one is empty. */
typedef struct LikwidLines {
    ARRAY(LikwidLine) lines;
    ARRAY(Value) values; /* for each line, one for each row of the block */
} LikwidLines;

typedef struct LikwidRows {
    RunTable table;
    TableBuilder intervals;
    const char *processor;
    size_t lines_left_out;
    bool has_measurements; /* more than one */
} LikwidRows;

#define LIKWID_RUNTIME "Runtime (RDTSC) [s]"

void likwid_rows_init(LikwidRows *rows, const Input *input);
void likwid_rows_done(LikwidRows *rows);

/* Gives the block a row for each place. */
void likwid_rows_add(LikwidRows *rows, LikwidBlock *block, const LikwidPlace *places, size_t count);
bool likwid_rows_are_at(const LikwidRows *rows, const LikwidBlock *block, const LikwidPlace *places,
                        size_t count);
/* Sets the values of one table, and leaves `lines` empty. */
void likwid_rows_take(LikwidRows *rows, const LikwidBlock *block, LikwidTable table, LikwidLines *lines);
/* For an interval whose lines did not say how long it was. */
void likwid_rows_default_runtime(LikwidRows *rows, const LikwidBlock *block);
void likwid_rows_leave_out(LikwidRows *rows, uint64_t line, const char *why);
Profile *likwid_rows_profile(LikwidRows *rows);

void likwid_lines_done(LikwidLines *lines);
/* Also reads what Lua prints for a value that it lacks. */
bool likwid_parse_value(Span cell, DecimalMark mark, Value *value);
