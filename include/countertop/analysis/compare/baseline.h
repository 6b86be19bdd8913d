/* The same question asked of a snapshot's baseline, and its answer lined up with the groups of a listing. */
#pragma once

#include <countertop/query/change.h>
#include <countertop/query/listing.h>

struct Baseline {
    Profile *owner; /* the profile whose baseline it is */
    Selection selection;
    Listing listing;         /* grouped like the current one, with its statistics */
    const uint32_t *matches; /* by current group, the baseline's, or NO_ROW; `source` owns them */
    ColumnSource *source;
    Table *made;     /* the columns that were worked out for the current groups */
    bool one_kernel; /* stands for every group */
};

/* Whether the profile has a baseline with the same kind of rows. */
bool has_baseline(const QueryContext *context);
/* Fails, and says why, if it has none. */
bool baseline_require(const QueryContext *context, Error *error);
/* Applies the query's criteria to it; those on the machine only if its files describe the same one. Pair it
 * with selection_done. */
bool baseline_select(Selection *selection, const QueryContext *context, Task *task);

/* For groups of dispatches with their statistics. NAME@baseline and NAME@change then resolve. */
bool listing_add_baseline(Listing *listing, const QueryContext *context, const char *by, Task *task);
/* A column of the baseline's groups as the current ones see it, or its change: in points for a percentage,
 * and else in percent. A count's is per call that was counted. It has the doubts of what it shows. */
Column baseline_column(const Listing *listing, Column current, Column base, bool as_change);
/* Clears a sum's doubt that some calls were not counted, which does not touch its change. */
void forget_partial_sum(Column *column);
/* Says that a reason for doubt is the baseline's. NULL stays NULL. */
const char *baseline_reason(StringPool *strings, const char *reason);
/* In points for a percentage, and else in percent. */
Value change_between(Value now, Value before, Unit unit);

/* What a profile is compared by if it has no dispatches. */
#define COMPARED_FALLBACKS SUBJECTS(SUBJECT_RUNS, SUBJECT_SUMMARIES)
