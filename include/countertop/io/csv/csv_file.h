/* A delimited file as a lazy table. Scanning finds where each record lies and reads the key fields; the
 * other fields are parsed when a block of them is first read. */
#pragma once

#include <countertop/io/csv/csv_layout.h>

typedef struct CsvFile CsvFile;

/* The rows that a reader could not use. A zeroed one has none. */
typedef struct LeftOut {
    size_t count;
    uint64_t line;        /* this and the next two describe the first such row */
    const char *cause;    /* static or interned */
    bool has_other_width; /* than the header */
} LeftOut;

/* Takes over the layout. */
CsvFile *csv_file_new(const Input *input, CsvLayout *layout);
CsvFile *csv_file_retain(CsvFile *file);
void csv_file_release(CsvFile *file);

/* Scans up to `chunks` more chunks, on all cores. Records that cannot be used become notices. */
bool csv_file_scan(CsvFile *file, Task *task, size_t chunks);
bool csv_file_scan_all(CsvFile *file, Task *task);
bool csv_file_is_scanned(const CsvFile *file);
LeftOut csv_file_left_out(const CsvFile *file);
const CsvLayout *csv_file_layout(const CsvFile *file);

/* For a format's `starts_live`: the user asked to follow, and a row shows the types of the fields. */
bool csv_can_follow(const Input *input, const HeaderTest *test);
typedef bool (*CsvPublish)(void *reader, Task *task);
/* In place of csv_file_scan, for a live input: scans whole lines as they arrive, and calls `publish` for each
 * snapshot, the last one too. */
bool csv_file_follow(CsvFile *file, const Input *input, Task *task, CsvPublish publish, void *reader);
/* Whether the snapshot that is being published has all that the file holds so far. */
bool csv_file_is_caught_up(const CsvFile *file);

/* The rows so far, in whole blocks until the scan is over or has caught up. Column i is field i; those that
 * are no data are hidden. The table stays valid and unchanged while scanning goes on. */
Table *csv_file_table(CsvFile *file);
