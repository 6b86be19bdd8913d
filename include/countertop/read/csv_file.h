/* A delimited file as a lazy table. Scanning finds where each record lies and reads the key fields; the
 * other fields are parsed when a block of them is first read. */
#pragma once

#include <countertop/read/csv_layout.h>

typedef struct CsvFile CsvFile;

/* Takes over the layout. */
CsvFile *csv_file_new(const Input *input, CsvLayout *layout);
void csv_file_release(CsvFile *file);

/* Scans up to `chunks` more chunks, on all cores. Records that cannot be used become notices. */
bool csv_file_scan(CsvFile *file, Task *task, size_t chunks);
bool csv_file_is_scanned(const CsvFile *file);
size_t csv_file_rows_left_out(const CsvFile *file);
const CsvLayout *csv_file_layout(const CsvFile *file);

/* The rows so far, in whole blocks until the scan is over. Column i is field i; those that are no data are
 * hidden. The table stays valid and unchanged while scanning goes on. */
Table *csv_file_table(CsvFile *file);
/* The line on which a row starts, given the source of a column of such a table. */
uint64_t csv_line_of(const ColumnSource *source, size_t row);
