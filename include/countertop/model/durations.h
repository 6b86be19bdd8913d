/* Computes durations, and counts the rows whose times make no sense. */
#pragma once

#include <countertop/model/notices.h>
#include <countertop/model/table.h>

/* Where the rows came from, for notices. */
typedef struct Origin {
    const char *file;
    Notices *notices;
    const ColumnSource *records; /* of a CsvFile; NULL for a file without lines */
    const uint32_t *record_map;  /* each row's record; NULL if they are the same */
    bool partial;                /* a later snapshot may have more rows in the last block */
} Origin;

uint64_t origin_line(const Origin *origin, size_t row);

/* Rows of one block that have the same fault. */
typedef struct Faults {
    size_t count;
    size_t first;
} Faults;

static inline void faults_add(Faults *faults, size_t row)
{
    if (faults->count++ == 0) faults->first = row;
}

Tally faults_tally(const Faults *faults, const Origin *origin, size_t first_row, const char *topic);

/* Each column is NULL where the file has none. */
typedef struct Timing {
    const Column *start;
    const Column *end;
    const Column *duration;    /* used where start and end cannot be */
    const char *when_reversed; /* the notice for a row that ends before it starts; static */
    bool is_rounded;           /* start and end are too coarse for a duration */
} Timing;

/* Adds duration_ns, which is missing, with a notice, where the times make no sense. */
void table_add_duration(Table *table, const Timing *timing, const Origin *origin);
