/* The metrics that perf prints beside its counts, and on lines of their own below them. */
#pragma once

#include "perf_line.h"

typedef enum PerfForm { PERF_TEXT, PERF_SEPARATED, PERF_JSON } PerfForm;

typedef struct PerfMetric {
    Span name;
    Span unit; /* may be empty */
    Value value;
} PerfMetric;

/* The metric that ends the line, if it has a name, as those of -M and of the top-down method do. The ratios
 * that perf only describes, such as "insn per cycle", are left to the catalog, which has them to more digits.
 */
bool perf_find_metric(Span line, PerfForm form, Span separator, PerfMetric *metric);
/* Goes past the first metric of a line of text. False unless another follows, as it does in some versions. */
bool perf_skip_remark(Span *line);
/* perf puts two spaces between a metric's unit and its name. False if there is no such gap. */
bool perf_split_metric_name(Span text, PerfMetric *metric);
/* The length of the words that begin the text, if they are how perf describes a metric; otherwise 0. */
size_t perf_phrase_length(Span text);

/* Reads a line that has no count, but goes on with the metrics of the one above, or starts a group such as
 * TopdownL1. The reading gets its time and place, and as its event the name of a group that starts. In text,
 * a count's share and deviation follow its last metric, so the reading may have these too. */
bool perf_parse_metric_line(Span line, PerfForm form, Span separator, PerfReading *reading);
