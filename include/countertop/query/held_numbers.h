/* The selected values of as many columns as fit a budget, read in one pass and packed. */
#pragma once

#include <countertop/model/column.h>
#include <countertop/model/row_set.h>

typedef struct HeldNumbers HeldNumbers;

/* Holds the first few of the columns, and at least one. NULL after a failure. */
HeldNumbers *held_numbers_read(Task *task, const Column *columns, size_t count, const RowSet *rows,
                               size_t budget);
void held_numbers_delete(HeldNumbers *held);

size_t held_numbers_count(const HeldNumbers *held);
/* Sets a value for each selected row, with NaN for missing. */
void held_numbers_unpack(const HeldNumbers *held, size_t column, double *values);
/* The same for a column that has only integers of at least 0. False for any other. */
bool held_numbers_unpack_counts(const HeldNumbers *held, size_t column, int64_t *counts);
