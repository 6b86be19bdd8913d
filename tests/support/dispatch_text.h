/* Loading dispatches from text, and looking at whole columns of them. */
#pragma once

#include "support/support.h"

/* Writes the text as run.csv, and loads it. */
const Table *load_dispatches(Fixture *fixture, const char *text);
/* The notices of the first profile so far, without the file's name: a line "line: message" for each. */
const char *notices_so_far(Fixture *fixture);
/* The same, once every column has been read. */
const char *all_notices(Fixture *fixture);

/* The cells spelled exactly and joined by '|'. */
const char *column_text(Fixture *fixture, const Table *table, const char *column);
/* For a FIXTURE_TEST, whose `state` it uses. */
#define assert_column(table, column, expected) \
    assert_string_equal(column_text(*state, table, column), expected)
/* The sum of the cells that are not missing. */
Value column_total(Fixture *fixture, const Table *table, const char *column);

/* A file in which row i has dispatch i, kernel "k" + i % 7, duration 1 + i % 10, SQ_WAVES i and SQ_INSTS 2i.
 * `name_padding` lengthens the kernel names. It lives as long as the fixture. */
const char *numbered_dispatches(Fixture *fixture, size_t rows, size_t name_padding);
/* The test fails unless the table has just those rows. */
void check_numbered(Fixture *fixture, const Table *table, size_t rows);
/* The text with the first `old` replaced. The test fails if there is none. */
const char *replaced(Fixture *fixture, const char *text, const char *old, const char *replacement);
