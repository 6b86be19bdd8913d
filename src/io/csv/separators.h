/* The fast path of the CSV reader: finds a record's delimiters and its line end, 64 bytes at a time.
 *
 * It takes only regular records, in which a quote opens a field or closes it and no quoted field holds a
 * quote or a line end. Any other record is libcsv's to read. */
#pragma once

#include <countertop/io/csv/csv_layout.h>

enum { BATCH_ROWS = 64 };

/* Regular records that follow one another, a line each, and are all of one width. */
typedef struct Batch {
    size_t width;           /* at least 2 */
    const uint32_t *fields; /* to locate in each; they ascend */
    size_t field_count;
    Span *extents; /* room for BATCH_ROWS of each field */

    size_t rows;
    uint32_t starts[BATCH_ROWS + 1]; /* of each in the text, and of what follows */
} Batch;

/* A bit for each byte of one record. Fields are found in it only when they are wanted, which is what makes
 * the scan cheap: most are never read. */
typedef struct Separators Separators;

struct Separators {
    /* Scans the record that starts `text`. False if it is irregular, very long, or has no line end. */
    bool (*find)(Separators *separators, Span text);
    /* Sets the extent of each of `fields`, which ascend, with any quotes and spaces that it has. */
    void (*locate)(const Separators *separators, const uint32_t *fields, size_t count, Span *extents);
    /* Fills a batch from the start of `text`. It may stop short, even at no rows. Nothing can be located
     * after it. */
    void (*find_batch)(Separators *separators, Span text, Batch *batch);
    char delimiter;
    uint64_t *bits;
    uint32_t *counts; /* of the separators before each word of bits, and after the last */
    Span record;      /* without its line end */
    size_t field_count;
};

/* Readies a zeroed one, or one that was used before. */
void separators_init(Separators *separators, char delimiter, ScanPath path);
void separators_done(Separators *separators);
