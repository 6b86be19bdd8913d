/* The ranks or threads of one job, which should each take the same time. */
#pragma once

#include <countertop/analysis/names/name_columns.h>
#include <countertop/query/samples.h>

/* Formulas for a rank's time apart from communication. The others wait for a straggler inside their
 * collectives, which evens out the totals. */
#define COMPUTE_OF_DISPATCHES "total(category != '" CATEGORY_COMMUNICATION "' ? duration_ns : 0)"
#define COMPUTE_OF_SUMMARIES "total(category != '" CATEGORY_COMMUNICATION "' ? total_ns : 0)"

/* As balance_of, which finds only a minority: where half of the values lie clearly above the other half, as
 * with one slow host of two, `high` parts the halves. `usual` is the median of those that are not high then,
 * and otherwise of all. */
Balance peers_balance(double *values, size_t count, double threshold, double *usual);
