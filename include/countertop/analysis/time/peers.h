/* The ranks or threads of one job, which should each take the same time. */
#pragma once

#include <countertop/analysis/names/name_columns.h>
#include <countertop/query/samples.h>

/* Formulas for a rank's time apart from communication. The others wait for a straggler inside their
 * collectives, which evens out the totals. */
#define COMPUTE_OF_DISPATCHES "total(category != '" CATEGORY_COMMUNICATION "' ? duration_ns : 0)"
#define COMPUTE_OF_SUMMARIES "total(category != '" CATEGORY_COMMUNICATION "' ? total_ns : 0)"

/* As balance_of, which only finds outliers that are a minority. This also finds a slow half, as with one slow
 * host of two, and then sets `high` between the halves. `usual` gets the median of the fast half in that
 * case, and otherwise the median of all. */
Balance peers_balance(double *values, size_t count, double threshold, double *usual);
