/* The fields of ncu's CSV. Its text is read by turning it into rows of the same fields. */
#pragma once

// clang-format off
typedef enum NcuField {
    NCU_ID, NCU_PROCESS, NCU_PROGRAM, NCU_HOST, NCU_KERNEL, NCU_DATE, NCU_CONTEXT, NCU_STREAM, NCU_BLOCK, NCU_GRID,
    NCU_DEVICE, NCU_CAPABILITY, NCU_INVOCATIONS, NCU_SECTION, NCU_METRIC, NCU_UNIT, NCU_MINIMUM, NCU_MAXIMUM,
    NCU_VALUE,
    /* The row of a metric stops short of these. */
    NCU_RULE_TYPE, NCU_RULE_TEXT, NCU_SPEEDUP_TYPE, NCU_SPEEDUP, NCU_FIELD_COUNT
} NcuField;

static inline const char *ncu_field_name(NcuField field)
{
    static const char *const names[NCU_FIELD_COUNT] = {
        "ID", "Process ID", "Process Name", "Host Name", "Kernel Name", "Kernel Time", "Context", "Stream",
        "Block Size", "Grid Size", "Device", "CC", "Invocations", "Section Name", "Metric Name", "Metric Unit",
        "Minimum", "Maximum", "Metric Value",
        "Rule Type", "Rule Description", "Estimated Speedup Type", "Estimated Speedup"};
    return names[field];
}
// clang-format on
