/* The ascending rowids of a table's rows. Those without gaps take no room. */
#pragma once

#include <countertop/base/array.h>
#include <countertop/base/packed.h>
#include <countertop/model/block.h>

/* A zeroed one is empty. */
typedef struct Rowids {
    size_t count;
    int64_t last;
    ARRAY(Packed) blocks; /* each rowid less its place in the block */
    int64_t *open_block;  /* the same for the rows after those */
} Rowids;

/* Appends consecutive rowids, unless they do not ascend from the last, as in a damaged table. */
void rowids_add(Rowids *rowids, int64_t first, size_t count);
/* Call it after the last addition. */
void rowids_finish(Rowids *rowids);
Block *rowids_block(const Rowids *rowids, size_t first_row, size_t rows);
/* Leaves it empty. */
void rowids_done(Rowids *rowids);
