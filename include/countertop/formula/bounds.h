/* Applies the catalog's limits to the columns and metrics of one table, to find values that hardware cannot
 * produce. */
#pragma once

#include <countertop/formula/compile.h>

/* One of the catalog's limits, as it applies to one column, channel or metric. The strings are interned. */
typedef struct Bound {
    const HardwareLimit *limit;
    const char *name;      /* of the value, without a channel */
    const char *predicate; /* what is wrong with it */
    const char *condition; /* a formula that is true on the rows that are in doubt */
    const char *reason;    /* the name and the predicate */
    Unit unit;
    NodeId value;
    NodeId broken; /* true where the value is in doubt, if `everywhere` confirms it */
    NodeId
        everywhere; /* the limit's further condition, or NO_INDEX. It may read every row, so read it last */
    bool is_attribute;
} Bound;

typedef ARRAY(Bound) BoundArray;

/* The bounds whose inputs the table has. They are compiled on first use, and belong to the compiler. */
const BoundArray *compile_bounds(Compiler *compiler);

static inline bool is_hardware_count(const Column *column)
{
    return column->is_counter && column->kind == KIND_COUNT;
}

/* What can put a value in doubt. */
typedef struct DoubtSources {
    BoundArray bounds;  /* on it, or on anything that it is computed from */
    ColumnArray counts; /* the hardware counts that it is computed from */
} DoubtSources;

void list_doubt_sources(Compiler *compiler, NodeId node, DoubtSources *sources);

/* Gives METRIC_FOREIGN if the metric has no peak. Values are judged against a peak, so an attribute that is
 * in doubt counts as missing in it. */
Attempt compile_peak(Compiler *compiler, const Metric *metric);
