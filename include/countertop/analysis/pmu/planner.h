/* Finds the fewest runs that count some events, presets and metrics, and the commands for them. */
#pragma once

#include <countertop/analysis/pmu/event_table.h>
#include <countertop/query/sheet.h>

/* The column of the events that every run needs. In a picture, the column `events` leaves those out. */
#define PLAN_COMMON_EVENTS "in_every_run"
#define PLAN_COMMAND "command"
/* Ends every command, and stands for the user's program and its arguments. */
#define PROGRAM_WORD "./program"

/* Appends what a query's `plan` can name: the events, and then what comes from them. */
bool plan_list_names(const QueryContext *context, Task *task, NameArray *names);
/* A table of metric, about, section and events, with a row for each name that is no event. */
TableGetter presets_table;

/* Interned; either may be NULL. */
typedef struct PlanNotes {
    const char *remark;  /* a sentence on what the plan lacks */
    const char *opening; /* the command that opens the results */
} PlanNotes;

/* A table of group, name, events and command, for the query's `plan`; NULL after a failure. The selection is
 * of the groups to choose from, or of the kernels to count. */
Table *plan_runs(const QueryContext *context, const Selection *selection, Shape shape, Task *task,
                 PlanNotes *notes);
