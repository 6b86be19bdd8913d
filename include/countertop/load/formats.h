/* Every format that the program reads. Each is defined in a folder of src/formats/, and a new one is one row
 * here. */
#pragma once

#include <countertop/io/format.h>

/* The first that recognises an input reads it. The table of numbers is last, as it takes almost any table. */
#define EACH_FORMAT(X)           \
    X(database_format)           \
    X(rocprof_json_format)       \
    X(pmu_events_format)         \
    X(kineto_format)             \
    X(chrome_trace_format)       \
    X(rocprof_operations_format) \
    X(rocprof_format)            \
    X(rocprof_activities_format) \
    X(rocprof_statistics_format) \
    X(rocprof_text_format)       \
    X(ncu_format)                \
    X(ncu_text_format)           \
    X(nsys_calls_format)         \
    X(nsys_ranges_format)        \
    X(nsys_memory_format)        \
    X(nsys_other_format)         \
    X(nsys_empty_format)         \
    X(nsys_text_format)          \
    X(nsys_format)               \
    X(sysinfo_format)            \
    X(agent_info_format)         \
    X(ceilings_format)           \
    X(mummi_format)              \
    X(power_groups_format)       \
    X(power_events_format)       \
    X(papi_json_format)          \
    X(likwid_format)             \
    X(perf_format)               \
    X(operator_list_format)      \
    X(number_table_format)

#define DECLARE_FORMAT(name) extern const Format name;
EACH_FORMAT(DECLARE_FORMAT)

/* The same, in that order, up to a NULL. */
extern const Format *const all_formats[];
