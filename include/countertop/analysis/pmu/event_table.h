/* The events that the hardware of a profile can count. */
#pragma once

#include <countertop/analysis/tables/tables.h>

/* Whose events they are, which decides how they are planned. */
typedef enum PmuKind { PMU_NONE, PMU_GROUPS, PMU_PERF, PMU_AMD_GPU } PmuKind;

#define EVENT_LIST_SOURCES "a list of events, a POWER groups file, or an AMD GPU's profile or --machine"

PmuKind pmu_kind(const Profile *profile);
/* Whether there is a list to browse. Any CPU has perf's generic events, which only plans use. */
bool has_event_list(const Profile *profile);

/* Every event that a plan can name, like SUBJECT_EVENTS. */
TableGetter plannable_events_table;
/* Without those that only the list's metrics name. */
TableGetter shown_events_table;
