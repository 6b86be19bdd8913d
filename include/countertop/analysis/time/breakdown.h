/* How each GPU's time divides between computing, communicating, copying and standing idle. */
#pragma once

#include <countertop/analysis/time/lanes.h>
#include <countertop/model/row_set.h>

/* The parts add up to the span. Each instant goes to the first part that applies. */
typedef enum TimePart {
    PART_COMPUTE,       /* a kernel that is no communication, a fill or a graph ran */
    PART_COMMUNICATION, /* a communication kernel ran */
    PART_COPY,
    PART_IDLE,
    PART_UNRECORDED, /* nothing is known to have run, but dispatch ids are missing there */
    PART_COUNT
} TimePart;

typedef struct GpuTime {
    const Lane *lane; /* one of the GPU's, which has its name and rank */
    int64_t from;
    int64_t to;
    int64_t parts[PART_COUNT];
} GpuTime;

typedef struct Breakdown {
    ARRAY(GpuTime) gpus;
    size_t unplaced_copies; /* that name no GPU, where there are several */
} Breakdown;

/* `table` is the timeline's. A GPU's span reaches from the first start to the last end of its work among the
 * `rows`. All work in that span counts, since a GPU is not idle while a kernel runs that a filter left out.
 */
bool breakdown_find(Breakdown *breakdown, const Lanes *lanes, const Table *table, const RowSet *rows,
                    Task *task);
