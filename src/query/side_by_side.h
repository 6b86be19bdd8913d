/* Folds rows that were counted side by side, such as the threads of a region or the CPUs of an interval. They
 * share their elapsed time, their rates add up, and only one of them reads a socket's counter. */
#pragma once

#include <countertop/formula/lift.h>
#include <countertop/query/grouping.h>

/* Where and when each row of a grouping was counted. */
typedef struct Placement Placement;

/* Sets NULL if the table has no column with an axis, so that each row is a run of its own. */
bool placement_find(Task *task, const Table *table, Grouping *grouping, Placement **placement);
void placement_release(Placement *placement);

static inline bool fold_needs_placement(Fold fold)
{
    return fold >= FOLD_ELAPSED;
}

/* A source with the table's rows and a field for each part, which holds the value of the row's group. A row
 * that does not count has none. Parts of other folds keep their own values. */
ColumnSource *placement_fold(Placement *placement, const Part *parts, size_t count);
