/* Lines up the dispatches of several files, and makes one table of them. */
#pragma once

#include <countertop/base/strings.h>
#include <countertop/model/notices.h>
#include <countertop/model/table.h>

typedef enum JoinKey {
    JOIN_BY_LAUNCH, /* GPU, kernel, grid and occurrence: for passes, each of which is another execution */
    JOIN_BY_ID,     /* for the files of one execution */
} JoinKey;

typedef struct JoinPart {
    Table *table;
    const char *pass;    /* the name for its counters as NAME@pass; may be NULL */
    uint32_t *rows;      /* its row for each joined one, or NO_ROW; set by join_match */
    bool has_other_gpus; /* its GPUs have other ids than the first part's; set by join_match */
} JoinPart;

/* Zero it and add the parts. Every dispatch of any part gets a row, those of the first part first. */
typedef struct Join {
    ARRAY(JoinPart) parts;
    size_t row_count;
    bool is_certain; /* it is known exactly which dispatches each part lacks */
} Join;

bool join_match(Join *join, JoinKey key, Task *task);
/* A counter comes from the first part that has the column, and a dispatch's attributes from the first part
 * that has the dispatch. Its times come from the first of `time_sources`, which are indices of parts, that
 * has it. */
Table *join_table(const Join *join, StringPool *strings, const IndexArray *time_sources);
#define COUNTERS_ARE_MISSING "its counters are missing there"
/* Adds a notice at `place` if a part ran on other GPUs, and one if it lacks some of the `joined` dispatches.
 * The message of `place` says what follows from that. */
bool join_report_doubts(const Join *join, size_t index, const Table *joined, Notice place, Notices *notices,
                        Task *task);
void join_done(Join *join);

/* What a join calls one pass's own column of a counter. */
const char *name_in_pass(StringPool *strings, const char *counter, const char *pass);
/* Adds `column` with, in each row, the value of the first of the choices that has one. */
void table_add_first_value(Table *table, Column column, const ColumnArray *choices);
