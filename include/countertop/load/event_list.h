/* The list of events that --events names. */
#pragma once

#include <countertop/io/format.h>

/* Leaves `*list` NULL for any other path, which may be that of PAPI's events. */
bool event_list_load(const Engine *engine, const char *path, Task *task, Profile **list);
/* Takes over a profile. For one of runs, it gives a snapshot that also has the list's events and metrics. */
Profile *event_list_attach(const Engine *engine, const Profile *list, Profile *profile);
