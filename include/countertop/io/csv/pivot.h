/* Turns a table with a row per dispatch and counter into one with a row per dispatch. */
#pragma once

#include <countertop/model/notices.h>
#include <countertop/model/table.h>

typedef struct PivotRequest {
    const Table *records; /* a table of a CsvFile */
    ColumnArray keys;     /* what tells dispatches apart: keys of the file, with any that ascends first */
    const Column *name;   /* a key too */
    const Column *value;
    const char *file;
    Notices *notices;
    size_t first; /* of the records to take */
    size_t end;
} PivotRequest;

typedef struct Pivot {
    /* Column i shows column i of the records at each dispatch's first record. The counters follow. */
    Table *table;
    const uint32_t *first_records; /* by dispatch; it lives as long as the table's columns */
} Pivot;

/* Dispatches and counters keep the order in which they first appear. No value is read. */
bool pivot_records(const PivotRequest *request, Task *task, Pivot *pivot);
