/* The standard columns: those that code knows, whatever a file calls them. Code reaches them by id, so that
 * each name is written once. A new one is a row here, and the file that computes it. The order of the rows
 * means nothing. */
#pragma once

#include <countertop/model/column.h>

/* Each row has the id, and then the members of a Column. */
// clang-format off
#define STANDARD_COLUMNS(X) \
    /* Dispatches and activities */ \
    X(COLUMN_DISPATCH, "dispatch", .unit = UNIT_LABEL) \
    X(COLUMN_KERNEL, "kernel", .type = COLUMN_TEXT, .searched = true) \
    X(COLUMN_GPU, "gpu", .unit = UNIT_LABEL) \
    X(COLUMN_QUEUE, "queue", .unit = UNIT_LABEL) \
    X(COLUMN_START, "start_ns", .kind = KIND_INSTANT, .unit = UNIT_LABEL) \
    X(COLUMN_END, "end_ns", .kind = KIND_INSTANT, .unit = UNIT_LABEL) \
    X(COLUMN_DURATION, "duration_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS) \
    X(COLUMN_PROCESS, "process", .unit = UNIT_LABEL) \
    X(COLUMN_THREAD, "thread", .unit = UNIT_LABEL) \
    X(COLUMN_CORRELATION, "correlation", .unit = UNIT_LABEL) \
    X(COLUMN_ACTIVITY, "activity", .type = COLUMN_TEXT) \
    X(COLUMN_LANE, "lane", .type = COLUMN_TEXT) \
    X(COLUMN_BYTES, "bytes", .kind = KIND_COUNT, .unit = UNIT_BYTES) \
    X(COLUMN_INNER_CALL, "inner_call", .hidden = true, \
      .meaning = "1 for a call of the layer under the runtime, such as HSA under HIP") \
    /* An operator's inputs: each a list in JSON without spaces, with an entry for each argument */ \
    X(COLUMN_SHAPES, "shapes", .type = COLUMN_TEXT, .hidden = true, .meaning = "the operator's input shapes") \
    X(COLUMN_INPUT_TYPES, "input_types", .type = COLUMN_TEXT, .hidden = true, \
      .meaning = "the types of the operator's inputs") \
    X(COLUMN_ARGUMENTS, "arguments", .type = COLUMN_TEXT, .hidden = true, \
      .meaning = "the values of the operator's scalar inputs") \
    /* The kernel of a collective */ \
    X(COLUMN_COLLECTIVE_NAME, "collective_name", .type = COLUMN_TEXT, .hidden = true, \
      .meaning = "the collective operation, as the framework names it") \
    X(COLUMN_MESSAGE_BYTES, "message_bytes", .kind = KIND_COUNT, .unit = UNIT_BYTES, .hidden = true, \
      .meaning = "the collective's output for an all-gather, and otherwise its input") \
    X(COLUMN_GROUP_SIZE, "group_size", .hidden = true, .meaning = "the ranks in the collective's process group") \
    X(COLUMN_PROCESS_GROUP, "process_group", .type = COLUMN_TEXT, .hidden = true, \
      .meaning = "the name of the collective's process group") \
    /* A dispatch's launch */ \
    X(COLUMN_LDS, "lds_per_workgroup", .hidden = true, .meaning = "bytes of LDS for each workgroup") \
    X(COLUMN_SCRATCH, "scratch_per_workitem", .hidden = true, \
      .meaning = "bytes of scratch memory for each work-item") \
    X(COLUMN_VGPRS, "vgprs", .hidden = true, .meaning = "vector registers for each work-item") \
    X(COLUMN_AGPRS, "agprs", .hidden = true, .meaning = "accumulation registers for each work-item") \
    X(COLUMN_SGPRS, "sgprs", .hidden = true, .meaning = "scalar registers for each wavefront") \
    X(COLUMN_WORKGROUP, "workgroup", .hidden = true, .meaning = "work-items in each workgroup") \
    X(COLUMN_GRID, "grid", .hidden = true, .meaning = "work-items in the launch") \
    /* Readers supply these, and other columns are made from them. No table shows them under these names. */ \
    X(COLUMN_ENQUEUED, "enqueued_ns", .kind = KIND_INSTANT, .unit = UNIT_LABEL) \
    X(COLUMN_COMPLETED, "completed_ns", .kind = KIND_INSTANT, .unit = UNIT_LABEL) \
    X(COLUMN_WORKGROUP_X, "workgroup_x") \
    X(COLUMN_WORKGROUP_Y, "workgroup_y") \
    X(COLUMN_WORKGROUP_Z, "workgroup_z") \
    X(COLUMN_GRID_X, "grid_x") \
    X(COLUMN_GRID_Y, "grid_y") \
    X(COLUMN_GRID_Z, "grid_z") \
    X(COLUMN_COUNTER_NAME, "counter_name", .type = COLUMN_TEXT) \
    X(COLUMN_COUNTER_VALUE, "counter_value") \
    /* Computed for each dispatch */ \
    X(COLUMN_WAIT, "wait_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS, .hidden = true, \
      .meaning = "from the dispatch to its start, if its four times are in order") \
    X(COLUMN_LAG, "lag_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS, .hidden = true, \
      .meaning = "from its end to its completion, if its four times are in order") \
    X(COLUMN_TIME, "time", .kind = KIND_INSTANT, .unit = UNIT_NANOSECONDS, .hidden = true, \
      .meaning = "nanoseconds since the profile's first start") \
    X(COLUMN_OCCURRENCE, "occurrence", .hidden = true, \
      .meaning = "1 for a kernel's first call by start time, 2 for its second") \
    X(COLUMN_LANE_GAP, "gap_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS, .hidden = true, \
      .meaning = "the time since the lane's latest earlier end") \
    X(COLUMN_UNRECORDED, "unrecorded_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS, .hidden = true, \
      .meaning = "how much of the gap lies across missing dispatch ids") \
    X(COLUMN_STARTUP, "startup", .hidden = true, \
      .meaning = "1 until each main kernel has run once, and any repeating steps have begun") \
    X(COLUMN_FAMILY, "family", .type = COLUMN_TEXT, .hidden = true, \
      .meaning = "the kernel without its template arguments") \
    X(COLUMN_CATEGORY, "category", .type = COLUMN_TEXT, .hidden = true, \
      .meaning = "the first rule whose regex matches the kernel, or else other") \
    /* From a row's place on the host */ \
    X(COLUMN_LAUNCH, "launch", .type = COLUMN_TEXT, .hidden = true, .meaning = "the host call that launched it") \
    X(COLUMN_LAUNCH_DELAY, "launch_delay_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS, .hidden = true, \
      .meaning = "from the end of that call to its start, at least 0") \
    X(COLUMN_OPERATOR, "operator", .type = COLUMN_TEXT, .hidden = true, \
      .meaning = "the innermost operator around its launch; without operators the range; or else the launch") \
    X(COLUMN_RANGE, "range", .type = COLUMN_TEXT, .hidden = true, \
      .meaning = "the innermost of your own ranges around its launch") \
    X(COLUMN_OPERATOR_FLOPS, "operator_flops", .hidden = true, \
      .meaning = "the FLOPs that the shapes imply, for the operator's whole call") \
    X(COLUMN_STEP, "step", .unit = UNIT_LABEL, .hidden = true, .meaning = "the number of its step, from 0") \
    X(COLUMN_SELF, "self_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS, .hidden = true, \
      .meaning = "a host event's time outside the events within it") \
    /* A kernel's statistics */ \
    X(COLUMN_CALLS, "calls", .kind = KIND_COUNT) \
    X(COLUMN_TOTAL, "total_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS) \
    X(COLUMN_MEAN, "mean_ns", .unit = UNIT_NANOSECONDS) \
    X(COLUMN_MEDIAN, "median_ns", .unit = UNIT_NANOSECONDS) \
    X(COLUMN_MIN, "min_ns", .unit = UNIT_NANOSECONDS) \
    X(COLUMN_MAX, "max_ns", .unit = UNIT_NANOSECONDS) \
    X(COLUMN_STDDEV, "stddev_ns", .unit = UNIT_NANOSECONDS) \
    X(COLUMN_PERCENT, "percent", .unit = UNIT_PERCENT) \
    /* An operator's figures */ \
    X(COLUMN_GPU_TIME, "gpu_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS) \
    X(COLUMN_COMMUNICATION_TIME, "communication_ns", .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS) \
    X(COLUMN_DISPATCHES, "dispatches", .kind = KIND_COUNT) \
    X(COLUMN_FLOP_RATE, "flops_per_s", .unit = UNIT_FLOP_RATE) \
    X(COLUMN_SHARE_OF_PEAK, "percent_of_peak", .unit = UNIT_PERCENT) \
    /* The runs of a CPU profile */ \
    X(COLUMN_RUN, "run", .type = COLUMN_TEXT) \
    X(COLUMN_PARENT_RUN, "parent_run", .type = COLUMN_TEXT, .hidden = true) \
    X(COLUMN_UNPLACED_REGION, "unplaced_region", .type = COLUMN_TEXT, .hidden = true) \
    X(COLUMN_REGION, "region", .type = COLUMN_TEXT) \
    X(COLUMN_REGION_PATH, "region_path", .type = COLUMN_TEXT, .hidden = true) \
    X(COLUMN_RUNTIME, "runtime_s") \
    /* A processor's groups and events */ \
    X(COLUMN_GROUP, "group", .unit = UNIT_LABEL) \
    X(COLUMN_EVENT_UNIT, "pmu", .type = COLUMN_TEXT, .searched = true, \
      .meaning = "the part of the processor, or the GPU's block, whose counters count it") \
    X(COLUMN_UNIT_COUNTERS, "pmu_counters", .hidden = true, \
      .meaning = "how many events its part counts at once; missing if the event takes none of those counters") \
    X(COLUMN_SPELLING, "spelling", .type = COLUMN_TEXT, .hidden = true, \
      .meaning = "what the profiler's command calls the event, if that is not its name") \
    X(COLUMN_TAKES, "takes", .type = COLUMN_TEXT, .hidden = true, \
      .meaning = "the hardware's events that it is made of, if it is not one itself") \
    X(COLUMN_GENERIC, "generic", .hidden = true, \
      .meaning = "1 if perf has the listed event on any processor; 2 if the list lacks the event, but perf takes it") \
    X(COLUMN_PROCESSOR, "processor", .type = COLUMN_TEXT, .hidden = true) \
    X(COLUMN_EVENT, "event", .type = COLUMN_TEXT, .searched = true) \
    X(COLUMN_COUNTERS, "counters", .type = COLUMN_TEXT) \
    X(COLUMN_EVENTS, "events", .type = COLUMN_TEXT) \
    X(COLUMN_GROUPS, "groups", .type = COLUMN_TEXT) \
    /* Jobs and stacks */ \
    X(COLUMN_RANK, "rank", .unit = UNIT_LABEL, .axis = AXIS_PLACE) \
    X(COLUMN_HOST, "host", .type = COLUMN_TEXT) \
    X(COLUMN_CLOCK_ORIGIN, "clock_origin_ns", .unit = UNIT_LABEL, .hidden = true, \
      .meaning = "the first start on the host, or of the rank if its host is unknown") \
    X(COLUMN_PROFILE, "profile", .type = COLUMN_TEXT) \
    X(COLUMN_SETTING, "stack_setting", .type = COLUMN_TEXT, .hidden = true, \
      .meaning = "the values of all the parameters; only profiles that share them are repeats") \
    X(COLUMN_RECORDING, "recording", .unit = UNIT_LABEL, .hidden = true, \
      .meaning = "numbers the profiles of a stack, and the ranks of those that are jobs") \
    X(COLUMN_RECORDING_NAME, "recording_name", .type = COLUMN_TEXT, .hidden = true, \
      .meaning = "the name of the profile, with the rank if it is a job")
// clang-format on

typedef enum ColumnId {
#define AS_ID(id, ...) id,
    STANDARD_COLUMNS(AS_ID)
#undef AS_ID
        STANDARD_COLUMN_COUNT,
    COLUMN_NONE = STANDARD_COLUMN_COUNT,
} ColumnId;

/* The row of the table above: a column that has no source yet. */
Column standard_column(ColumnId id);
const char *standard_name(ColumnId id);
/* Whether a name that the user wrote, which may be NULL, is exactly this column's. */
bool name_is(const char *name, ColumnId id);
bool column_is(const Column *column, ColumnId id);

static inline bool column_names_kernels(const Column *column)
{
    return column->names_kernels || column_is(column, COLUMN_KERNEL);
}

/* Stands between the names in `region_path`. */
#define REGION_SEPARATOR " > "
