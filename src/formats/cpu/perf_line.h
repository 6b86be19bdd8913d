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
    PERF_PORT,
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

/* These three read the time and the place that begin a line without a count, where it has them. */
void perf_take_text_lead(Span *rest, PerfReading *reading);
void perf_take_separated_lead(Span *rest, Span separator, PerfReading *reading);
/* False for an impossible time. It also reads the cgroup. */
bool perf_read_json_lead(Span line, PerfReading *reading);

/* Sets the share and the deviation from the parentheses that end a line of text. */
void perf_read_percentages(Span remarks, PerfReading *reading);
/* The text of a member of a line of -j, or all that follows its colon if it has no quotes. Empty if absent.
 */
Span perf_json_member(Span line, const char *quoted_key);

/* Whether the count has no unit, or one of those that perf commonly gives. */
bool perf_has_usual_unit(const PerfReading *reading);
/* The separator under which the line is a count of -x; empty if there is none. */
Span perf_find_separator(Span line);
/* A line of --table, such as "1.900 (-0.100) ##". */
bool perf_lists_one_repeat(Span line);
/* Reads a line such as "0.5 seconds user", and sets `what` to the words after "seconds". */
bool perf_parse_seconds(Span line, Value *seconds, Value *error, Span *what);

/* A number without grouping, whose decimal mark is a point or a comma. */
bool perf_take_decimal(Span *rest, Value *value);
/* Seconds with nine decimals, as -I writes them in every locale. */
bool perf_take_time(Span *rest, Value *time_ns);

/* Whether the number of CPUs follows the place. */
static inline bool perf_scope_has_size(PerfScope scope)
{
    return scope > PERF_CPU && scope < PERF_THREAD;
}
