/* Where in a run the work lies. */
#pragma once

#include <countertop/analysis/names/legend.h>
#include <countertop/analysis/time/lanes.h>

typedef struct TimeRange {
    int64_t from;
    int64_t to;
} TimeRange;

/* The part of the run to show first. It leaves out what precedes and follows the kernels, and then a sparse
 * warm-up or tail, provided that the rest has most of the dispatches and half of their time outside
 * communication. It is the whole run unless that saves a good part of the width. */
TimeRange lanes_find_work(const Lanes *lanes, const Legend *legend);
