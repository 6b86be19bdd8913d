/* The few metrics that describe a selection best, and what they say of its limit. */
#pragma once

#include <countertop/view/metrics.h>

/* A zeroed one is empty. */
typedef ARRAY(const MetricRow *) MetricRows;

/* Appends the summary's rows: the resource that is nearest its peak, the operation rates that are in use, the
 * other resources by their load, and then the rest. */
void metrics_summarise(const Metrics *metrics, MetricRows *summary);

/* Appends a sentence on the resource that is nearest its peak; nothing if no resource's load is known. */
void metrics_describe_limit(const Metrics *metrics, Text *text);

static inline bool metric_has_counters(const MetricRow *row)
{
    return row->availability != METRIC_LACKS_COUNTER;
}
