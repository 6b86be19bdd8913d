/* The top-down metrics that perf and likwid print, under all the names that they have had. */
#pragma once

#include <countertop/base/strings.h>
#include <countertop/model/table.h>

/* Gives each such column perf's present name for Intel's processors, such as tma_retiring, as a hidden second
 * name whose values are percentages. Where the table has counters, a group of rows gets the catalog's metric.
 */
void topdown_add_names(Table *runs, StringPool *strings);
