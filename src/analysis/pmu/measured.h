/* Which counters a profile has for the selected kernels. An earlier pass may have been of others only. */
#pragma once

#include <countertop/query/selection.h>

/* A zeroed one has no counters. */
typedef struct Measured {
    const Selection *selection;
    Task *task;
    IndexArray rows; /* the first and the last selected call of each kernel */
    bool failed;     /* to read, with the error in the task */
} Measured;

void measured_open(Measured *measured, const Selection *selection, Task *task);
void measured_done(Measured *measured);

bool measured_has_counter(Measured *measured, const char *name);
bool measured_has_metric(Measured *measured, const Metric *metric);
