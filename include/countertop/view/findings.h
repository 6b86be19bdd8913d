/* What the findings view has beside its rows. */
#pragma once

#include <countertop/analysis/findings/findings.h>
#include <countertop/view/view.h>

/* One row of the view, whichever columns the query chose. Its strings are interned, and any but the first
 * three may be NULL. */
typedef struct FindingRow {
    const char *severity;
    const char *rule;
    const char *subject; /* for a rule that could not run, the reason */
    const char *headline;
    const char *evidence; /* NULL for a rule that could not run */
    const char *advice;
    const char *view;
    const char *where;
    const char *kernel;
    const char *metric;
    const char *column;
    const char *by;
    const char *sort;
    FindingPlace place;
    size_t near_roof; /* as a Finding has it */
    Severity level;
    double stake; /* in nanoseconds; NaN where it is not known */
    double share; /* of all the time that is at stake; NaN likewise */
} FindingRow;

typedef struct FindingList {
    ARRAY(FindingRow) rows; /* by row of the sheet's table */
    size_t findings;
    size_t skipped; /* rules that could not run; a picture has rows for them after the findings */
} FindingList;

extern const PictureType finding_list_type;

/* NULL if the result has none. */
static inline FindingList *result_findings(const Result *result)
{
    return result_picture(result, &finding_list_type);
}

static inline const FindingRow *finding_at(const Result *result, size_t position)
{
    return &result_findings(result)->rows.items[sheet_row(&result->sheet, position)];
}
