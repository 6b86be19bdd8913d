/* How each GPU's time divides between computing, communicating, copying and standing idle. */
#pragma once

#include <countertop/analysis/host/links.h>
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

/* A gap whose next work was launched after it began, in the file's time. */
typedef struct HostGap {
    int64_t from;
    int64_t to;
    uint32_t thread; /* of that launch */
    uint32_t row;    /* of that work */
} HostGap;

typedef ARRAY(HostGap) HostGaps;

typedef struct GpuTime {
    const Lane *lane; /* one of the GPU's, which has its name and rank */
    int64_t from;
    int64_t to;
    int64_t parts[PART_COUNT];
    bool has_launches;
    int64_t idle_host; /* the idle time in the host's gaps */
    HostGaps host_gaps;
} GpuTime;

typedef struct Breakdown {
    ARRAY(GpuTime) gpus;
    size_t unplaced_copies; /* that name no GPU, where there are several */
} Breakdown;

typedef struct BreakdownRequest {
    LaneOwner owner;
    const Table *table; /* the timeline's, or the dispatches */
    /* A GPU's span reaches from the first start to the last end of its work among these rows of the table.
     * All work in that span counts, since a GPU is not idle while a kernel runs that a filter left out. */
    const RowSet *rows;
    bool after_startup; /* the span begins no earlier than the end of start-up */
    bool keeps_gaps;
} BreakdownRequest;

/* Pair it with breakdown_done, even after a failure. */
bool breakdown_find(Breakdown *breakdown, const BreakdownRequest *request, Task *task);
void breakdown_done(Breakdown *breakdown);

/* The rest is for other sweeps over GPU work. */

/* The rows of the table whose category is communication. NULL after a failure. */
RowSet *communication_rows(const Table *table, Task *task);
TimePart work_part(const Lane *lane, const Activity *work, const RowSet *communication);

/* Three unions of work, each in the place of its last part: of the computing, of that and the communication,
 * and of all. */
typedef struct WorkUnions {
    int64_t covered[PART_IDLE];
    int64_t ends[PART_IDLE];
} WorkUnions;

/* Empty ones, which leave out the time before `from`. */
WorkUnions work_unions(int64_t from);
/* Work comes in the order of its starts. */
void work_unions_add(WorkUnions *unions, TimePart part, int64_t start, int64_t end);
/* The time in which that part ran, and none before it. */
int64_t work_exposed(const WorkUnions *unions, TimePart part);

typedef ARRAY(const Lane *) LaneList;

/* The lanes of GPU work, by recording and then by GPU. With `placed` only those whose GPU is known. */
LaneList work_lanes(const Lanes *lanes, bool placed);
/* A sweep that has begun, over the list's lanes from `first` to before `end`. */
Sweep work_sweep(const LaneList *list, size_t first, size_t end);
