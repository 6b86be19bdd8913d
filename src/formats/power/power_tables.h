/* The two tables of a POWER profile: groups with their events, and events with their groups. */
#pragma once

#include "power_files.h"

/* `processor` is NULL where it is not known. */
Table *power_groups_table(StringPool *strings, const PowerGroups *groups, const char *processor);
/* A row for each name in `events`, and for each pair of counter and code that the groups leave unnamed. */
Table *power_events_table(StringPool *strings, const PowerGroups *groups, const PowerEvents *events);
