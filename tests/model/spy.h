/* A table whose values follow from their place, and whose source counts what it is asked for. */
#pragma once

#include "support/support.h"

#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

enum { SPY_FIELDS = 3, SPY_FIELD_STEP = 1000000 };

typedef struct Spy {
    ColumnSource base;
    size_t first_bad_block; /* this one and the later ones fail with "bad block N" */
    atomic_size_t requests;
    atomic_size_t blocks_read; /* one for each field of each request */
    atomic_size_t streamed;    /* requests by a streaming task */
    atomic_bool fields_out_of_order;
} Spy;

/* The columns a, b and c, which are fields 0, 1 and 2. */
Table *spy_table(size_t row_count);
/* The source of a spy table, which lives as long as its columns. */
Spy *spy_of(const Table *table);

static inline int64_t spy_value(size_t field, size_t row)
{
    return (int64_t)((field + 1) * SPY_FIELD_STEP + row);
}

/* Adds the sum of two columns. Each block that is computed adds one to `calls`. */
void add_sum(Table *table, const char *name, const char *left, const char *right, atomic_size_t *calls);

/* Reads one block of each column. The test fails if reading does. */
void read_blocks(Fixture *fixture, const Column *columns, size_t count, size_t block, Block **blocks);

/* The test fails unless the cell is an integer of 64 bits. */
int64_t integer_at(const Block *block, size_t row);
