/* What --metric-only, --topdown and --iostat print in place of counts: a header of metrics, and a line of
 * their values for each interval and place. The JSON of newer versions has no header, and names each value.
 */
#pragma once

#include "perf_metric.h"

#include <countertop/base/array.h>

/* A zeroed one has no header. */
typedef struct PerfMetricTable {
    PerfForm form;
    char separator;
    Text header;
    ARRAY(PerfMetric) named; /* by the header, in whose copy the spans lie */
    ARRAY(PerfMetric) row;   /* of the latest line, with their values */
    bool has_point;          /* some value so far had a decimal point */
} PerfMetricTable;

void perf_metric_table_done(PerfMetricTable *table);

/* False if the line is no header. One in text is believed only where `is_expected`, after the banner, or
 * where it heads intervals. The others must name a metric as only perf does. */
bool perf_metric_table_take_header(PerfMetricTable *table, Span line, bool is_expected);

typedef enum PerfRowOutcome {
    PERF_NO_ROW,
    PERF_ROW,
    PERF_UNPLACED_ROW, /* it is not known which metrics its values belong to */
    PERF_CUT_ROW,      /* outside text, perf cuts a value off at a decimal comma */
} PerfRowOutcome;

/* Sets the table's row, and the reading's time and place. */
PerfRowOutcome perf_metric_table_take_row(PerfMetricTable *table, Span line, PerfReading *reading);
