/* Finds the fewest POWER groups that count some events, presets and metrics. The profile must have groups. */
#pragma once

#include <countertop/query/context.h>
#include <countertop/query/selection.h>
#include <countertop/query/sheet.h>

/* The column of the events that every run needs. In a picture, the column `events` leaves those out. */
#define PLAN_COMMON_EVENTS "in_every_run"

/* Appends what a query's `plan` can name: the events, and then the presets and metrics that come from them.
 * The names are interned. */
bool plan_list_names(const Engine *engine, const Profile *profile, Task *task, NameArray *names);

/* A table of group, name and events, from among the selected groups, for the query's `plan`; NULL after a
 * failure. `remark` gets an interned sentence on what the plan lacks, or NULL. */
Table *plan_groups(const QueryContext *context, const Selection *selection, Shape shape, Task *task,
                   const char **remark);
