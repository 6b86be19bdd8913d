/* Where the value of a metric comes from: its formula, and all that the formula names, down to the
 * counters. */
#pragma once

#include <countertop/view/metrics.h>

/* Appends lines of "label<TAB>text": the formula, and the value of everything that it names. */
bool explain_metric(const Result *result, const MetricRow *row, Task *task, Text *lines);
