/* The counters that set some CPU runs apart from others. */
#pragma once

#include "finder.h"

/* The events that were counted on each row of a listing. Times are not among them. A zeroed one has none. */
typedef struct Counts {
    ColumnArray columns;
    size_t row_count;
    double *values; /* column by column, with NaN for missing, like the next three */
    double *instructions;
    double *cycles;
    double *seconds;
} Counts;

/* Pair it with counts_done, even after a failure. */
bool counts_read(Counts *counts, const Findings *findings, const Listing *listing, Task *task);
/* Divides each count by its row's seconds. */
void counts_make_rates(Counts *counts);
void counts_done(Counts *counts);

/* The median of the values at those rows; NaN if they have none. */
double median_at(const double *values, const IndexArray *rows);

/* The medians of a count on the two sides. */
typedef struct Difference {
    const char *name;
    double own;
    double others;
    bool is_cost; /* the schema says that fewer are better, as of misses */
} Difference;

enum { MOST_DIFFERENCES = 3 };

typedef struct Contrast {
    Difference differences[MOST_DIFFERENCES]; /* the greatest first */
    size_t count;
    double instructions; /* as a multiple of the others'; NaN if not counted, like the next */
    double cycles;
} Contrast;

/* `known` is a count to leave out, and may be NULL. */
Contrast contrast_rows(const Counts *counts, const IndexArray *own, const IndexArray *others,
                       const char *known);
/* "4 times the PAPI_L3_TCM". */
void difference_append(Text *text, const Difference *difference);
/* Appends a space and a sentence that starts with `lead`, if the counters say anything. */
void contrast_append(Text *text, const Contrast *contrast, const char *lead);
/* What to try for runs that take `slowdown` times as long as the others. NULL if the counters do not tell. */
const char *contrast_advice(const Contrast *contrast, double slowdown);
