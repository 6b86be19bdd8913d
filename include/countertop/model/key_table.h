/* Numbers the distinct combinations of some columns' values, in the order in which they first appear. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/hash.h>
#include <countertop/model/block.h>
#include <countertop/model/row_set.h>

/* Zero it and set `width`. Missing is a key like any other. */
typedef struct KeyTable {
    size_t width; /* columns per key */
    size_t count;
    ARRAY(Cell) cells; /* `width` for each key, like the tags */
    ARRAY(uint8_t) tags;
    ARRAY(Integer) wides; /* which a wide cell gives the index of */
    HashIndex index;      /* of the keys from `first_indexed` on, but maybe not of the latest */
    size_t first_indexed;
    bool has_descended; /* the last column has, or has held anything but integers */
    int64_t latest;     /* that column's latest value, until then */
    int64_t greatest;   /* no key starts with a greater 64-bit integer */
    IndexArray by_name; /* for a key of one text column, by string id */
} KeyTable;

void key_table_done(KeyTable *table);

/* Sets ids[i] for each row of the `width` blocks, which start at `first_row` of their table. Rows outside
 * `selection`, which may be NULL, get NO_INDEX. */
void key_table_assign(KeyTable *table, Block *const *blocks, const RowSet *selection, size_t first_row,
                      uint32_t *ids);

Value key_table_value(const KeyTable *table, size_t key, size_t column);
