/* Every format that the program reads. */
#pragma once

#include <countertop/read/format.h>

extern const Format rocprof_format;
extern const Format rocprof_activities_format;
extern const Format rocprof_statistics_format;
extern const Format ncu_format;
extern const Format nsys_format;
extern const Format sysinfo_format;
extern const Format agent_info_format;
extern const Format ceilings_format;
extern const Format database_format;
extern const Format rocprof_json_format;
extern const Format mummi_format;
extern const Format power_groups_format;
extern const Format power_events_format;
extern const Format papi_json_format;
extern const Format likwid_format;
extern const Format perf_format;
extern const Format number_table_format;

/* Whether a whole line of the text is one of perf's counts. */
bool perf_has_counts(Span text);
