/* How evenly each counter lies across the runs of one region. */
#pragma once

#include <countertop/query/samples.h>
#include <countertop/view/view.h>

typedef struct Balances {
    size_t region_count;
    uint32_t *regions; /* by row of the sheet's table; NO_INDEX for one that is not selected */
    Balance **columns; /* by column of the sheet, and then by region; NULL for one that is no counter */
    size_t column_count;
    double threshold;
} Balances;

extern const PictureType balances_type;

/* NULL if the result has none. */
static inline Balances *result_balances(const Result *result)
{
    return result_picture(result, &balances_type);
}

/* For a cell of the sheet of a picture of runs; NULL if it has none. */
const Balance *balance_at(const Result *result, size_t position, size_t column);
/* Appends a verdict such as "balanced: all within 5 % of the median". */
void balance_append_verdict(Text *text, const Balance *balance, double threshold);

/* Sets the balances of a result whose sheet lists the selected runs. */
bool balance_sheet(Result *result, const Selection *selection, Task *task);
