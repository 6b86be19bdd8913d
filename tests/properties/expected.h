/* Random queries, and their answers from the rows that a profile was generated from. */
#pragma once

#include "opened.h"

typedef struct Question {
    Query query;     /* of the dispatches */
    IndexArray rows; /* that it selects, in its order; the caller frees them */
} Question;

/* Every row, in the files' order. */
Question whole_question(const Generated *generated);
/* Perhaps with a regex and a condition and, where it `may_sort`, an order. */
Question random_question(Generated *generated, bool may_sort);

/* A row's value in a column of the dispatches, or in the derived column `product`. Text is not interned. */
Value expected_cell(const Generated *generated, const Dispatch *row, const char *column);
/* A real must be the very same double. */
void check_value(Value actual, Value expected, const char *column, size_t position);
/* The block must hold that column of `rows`. */
void check_block(const Generated *generated, const Block *block, const char *column, const uint32_t *rows);
/* A list of dispatches must have exactly these rows, in every column that the files had. */
void check_dispatches(const Generated *generated, Opened *opened, const Result *result,
                      const IndexArray *rows);
