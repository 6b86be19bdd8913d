/* What the GPUs did in each step. */
#pragma once

#include <countertop/analysis/host/steps.h>
#include <countertop/model/row_set.h>

/* Of all the work of one step, on whichever GPU of its recording. */
typedef struct StepFigures {
    size_t dispatches;
    bool has_work;
    bool is_selected; /* some of its work is, or the selection has every row */
    int64_t from;
    int64_t to;
    int64_t exposed_communication;
    int64_t busy;
    size_t median; /* the step of its recording that has the median duration; the lower of two */
} StepFigures;

/* By step. `table` is the timeline's. The caller frees them. NULL after a failure. */
StepFigures *steps_measure(const Steps *steps, const Lanes *lanes, const Table *table, const RowSet *rows,
                           Task *task);
