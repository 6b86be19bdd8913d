/* Orders rows by a column. */
#pragma once

#include <countertop/model/column.h>
#include <countertop/model/row_set.h>

/* Gives the selected rows in order, for the caller to free. Text sorts naturally, missing values come last in
 * either direction, and ties keep the table's order. */
uint32_t *sort_rows(Task *task, const Column *column, bool descending, const RowSet *rows);
