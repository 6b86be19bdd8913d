/* Small tables as text, to compare whole. */
#pragma once

#include "support/support.h"

/* The names of the columns that are not hidden and then each row, with a bar between the cells. */
const char *table_text(Fixture *fixture, const Table *table);
/* Loads the text as a file, and gives table_text of its runs. The profile is the fixture's first. */
const char *runs_of(Fixture *fixture, const char *content);
/* The notices of that profile. */
const char *runs_notices(Fixture *fixture);
/* The test fails if its runs have no such column. */
const Column *runs_column(const Fixture *fixture, const char *name);
/* The sum of a column's integers. */
int64_t integer_total(Fixture *fixture, const Table *table, const char *column);
