/* The fast path of the CSV reader: finds delimiters and line ends, 64 bytes at a time.
 *
 * It takes only regular records, in which a quote opens a field or closes it and no quoted field holds a
 * quote or a line end. It stops before any other record, which is then libcsv's to read. */
#pragma once

#include <countertop/base/text.h>

/* This many bytes must be readable after any text that is scanned. */
enum { SCAN_PADDING = 64 };

typedef enum ScanPath { SCAN_PORTABLE, SCAN_AVX2 } ScanPath;

/* The fastest path that this processor has. */
ScanPath scan_path_best(void);

/* A zeroed one is ready, and may be used again and again. */
typedef struct Separators {
    uint32_t *positions;   /* of each delimiter and line end; positions[0] is -1, as if one led the text */
    uint32_t *record_ends; /* which of the positions are line ends */
    size_t record_count;
    uint32_t *set_bits; /* a table that the scan needs */
} Separators;

void separators_done(Separators *separators);

/* Finds the next few regular records of `text`, which starts with a record. There are none if the first is
 * irregular, very long, or has no line end. */
void separators_find(Separators *separators, Span text, char delimiter, ScanPath path);
