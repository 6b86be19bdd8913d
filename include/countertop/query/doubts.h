/* Gives columns the reasons to doubt their values, from the catalog's limits. Nothing is read until they
 * are. */
#pragma once

#include <countertop/formula/bounds.h>
#include <countertop/query/listing.h>

typedef struct LiftedCondition {
    NodeId node;
    Column column;
} LiftedCondition;

/* Works out the doubts of one listing's columns. Zero it and set the listing, which must have a selection. */
typedef struct DoubtBuilder {
    const Listing *listing;
    /* Optional: the channels that are shown. On a large table, limits that read other counters are then left
     * to the findings, since those counters' channels would multiply the time of a heatmap. */
    const Compiled *channels;
    ColumnSource *of_rows; /* of the selection's table; NULL until it is needed, like the next */
    ColumnSource *of_groups;
    ARRAY(LiftedCondition) conditions; /* so that the columns that share one fold it once */
    ColumnArray shown;                 /* what those channels read */
} DoubtBuilder;

void doubt_builder_done(DoubtBuilder *doubt_builder);

/* For a node of the selection's program, on each row of its table. */
Doubt doubt_of_rows(DoubtBuilder *doubt_builder, NodeId node);
/* For the listing's column that shows the node. A doubt that the column has already comes last. */
Doubt doubt_of_column(DoubtBuilder *doubt_builder, const Column *column, NodeId node);
/* Sets the doubt of each column of a sheet's table that the listing's selection has a name for. */
void table_add_doubts(Table *table, const Listing *listing);

/* Takes over reasons that are held in memory, one for each row, and gives them to the table's column. */
void table_set_doubts(Table *table, size_t column, Block *reasons);

/* Reads the column from bound_confirmation, which says whether the bound's doubt applies at all. A column
 * without a source means that it does. */
bool read_confirmation(const Column *everywhere, Task *task, bool *holds);
Column bound_confirmation(const Bound *bound, Program *program);

/* The ways in which a hardware count can be impossible. */
typedef enum CountFault { COUNT_SOUND, COUNT_NEGATIVE, COUNT_WRAPPED, COUNT_FAULT_COUNT } CountFault;

/* Counters have 48 or 64 bits, and one that steps below zero reads as a little under 2 to that power. Tools
 * that print seven digits may round it to a little over. */
static inline CountFault count_fault(double count)
{
    if (count < 0x1p48 - 0x1p32) return count < 0 ? COUNT_NEGATIVE : COUNT_SOUND;
    return count < 0x1p48 + 0x1p28 || count >= 0x1p63 ? COUNT_WRAPPED : COUNT_SOUND;
}

/* No count from 0 to this has a fault. */
#define SURELY_SOUND_COUNT (UINT64_C(1) << 47)
