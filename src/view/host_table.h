/* What the views of the host's events share. */
#pragma once

#include <countertop/query/listing.h>
#include <countertop/view/view.h>

#define NEEDS_HOST_EVENTS "a trace with API calls, operators or ranges, such as rocprofv3 --hip-trace records"

#define TIME_COLUMN(name, about)                                               \
    {                                                                          \
        name, .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS, .meaning = (about) \
    }

/* The timeline's table, in which a name filter also matches a row's operator. */
TableGetter operator_table;
/* Narrows a selection of the timeline's table to the host's events, or to the GPU's work. */
bool keep_rows_of(bool host, const Result *result, Selection *selection, Task *task);
/* Leaves out the rows of a listing whose first column the query's --match-metrics does not match. */
bool keep_matching_names(Listing *listing, const Query *query, Task *task);

/* Adds a column from an array of structs: the int64_t at `offset` in each. */
void add_figures(Table *table, Column column, const void *structs, size_t size, size_t offset);
#define ADD_FIGURES(table, array, member, ...) \
    add_figures(table, (Column){__VA_ARGS__}, array, sizeof *(array), offsetof(__typeof__(*(array)), member))
