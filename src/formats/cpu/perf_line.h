/* One line of perf stat's output, in any of its three forms. */
#pragma once

#include "scanning.h"

#include <countertop/base/value.h>

/* What a count was aggregated over. */
typedef enum PerfScope {
    PERF_ALL,
    PERF_CPU,
    PERF_CORE,
    PERF_CACHE,
    PERF_CLUSTER,
    PERF_DIE,
    PERF_SOCKET,
    PERF_NODE,
    PERF_THREAD,
    PERF_SCOPE_COUNT,
} PerfScope;

/* Its spans lie in the line, and are empty for what the line lacks. */
typedef struct PerfReading {
    Value time_ns;   /* at the end of its interval */
    bool is_summary; /* of the intervals before it, and marked so */
    bool is_aligned; /* text, in the columns that perf writes */
    bool is_resaved; /* of -x, with its numbers as a spreadsheet writes them */
    PerfScope scope;
    Span place; /* "S0-D0", "sleep-4711"; for a CPU, only its number */
    Span cgroup;
    Value count;
    Span unit;
    Span event;
    Value counted; /* percent of the time */
    Value stddev;  /* percent of the count */
} PerfReading;

/* Each is false for a line that holds no count in that form. */
bool perf_parse_text(Span line, PerfReading *reading);
bool perf_parse_separated(Span line, Span separator, PerfReading *reading);
bool perf_parse_json(Span line, PerfReading *reading);

/* Whether the line of text only goes on with the metrics of the count above it. perf prints that count's
 * share and deviation after its last metric; each is missing in `reading` if the line lacks it. */
bool perf_parse_continuation(Span line, PerfReading *reading);

/* Whether the count has no unit, or one of those that perf commonly gives. */
bool perf_has_usual_unit(const PerfReading *reading);
/* The separator under which the line is a count of -x; empty if there is none. */
Span perf_find_separator(Span line);
/* Reads a line such as "0.5 seconds user", and sets `what` to the words after "seconds". */
bool perf_parse_seconds(Span line, Value *seconds, Value *error, Span *what);

/* Seconds with nine decimals, as -I writes them in every locale. */
bool perf_take_time(Span *rest, Value *time_ns);

/* Whether the number of CPUs follows the place. */
static inline bool perf_scope_has_size(PerfScope scope)
{
    return scope > PERF_CPU && scope < PERF_THREAD;
}
