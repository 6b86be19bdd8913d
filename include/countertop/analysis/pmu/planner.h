/* Finds the fewest POWER groups that count some events, presets and metrics. The profile must have groups. */
#pragma once

#include <countertop/query/context.h>
#include <countertop/query/selection.h>

/* Appends what a query's `plan` can name: the events, and then the presets and metrics that come from them.
 * The names are interned. */
bool plan_list_names(const Engine *engine, const Profile *profile, Task *task, NameArray *names);

/* A table of group, name and events, from among the selected groups, for the query's `plan`; NULL after a
 * failure. `remark` gets an interned sentence on what the plan lacks, or NULL. */
Table *plan_groups(const QueryContext *context, const Selection *selection, Task *task, const char **remark);
