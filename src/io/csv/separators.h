/* The fast path of the CSV reader: finds a record's delimiters and its line end, 64 bytes at a time.
 *
 * It takes only regular records, in which a quote opens a field or closes it and no quoted field holds a
 * quote or a line end. Any other record is libcsv's to read. */
#pragma once

#include <countertop/io/csv/csv_layout.h>

enum { BATCH_ROWS = 128, BATCH_BYTES = 63 * 1024 };

/* Regular records that follow one another, a line each, and are all of one width. A batch is read field by
 * field, which saves most of the work that each record would cost alone. */
typedef struct Batch {
    const char *text;
    size_t rows;
    size_t stride;          /* the width, and one more if the lines end in CRLF */
    const uint16_t *starts; /* of each field in the text, `stride` for each row, and then of what follows */
} Batch;

static inline size_t batch_row_start(const Batch *batch, size_t row)
{
    return batch->starts[row * batch->stride];
}

/* A field with any quotes and spaces that it has. */
static inline Span batch_extent(const Batch *batch, size_t row, size_t field)
{
    const uint16_t *start = batch->starts + row * batch->stride + field;
    return (Span){batch->text + start[0], (size_t)start[1] - start[0] - 1};
}

/* A bit for each byte of one record. Fields are found in it only when they are wanted, which is what makes
 * the scan cheap: most are never read. */
typedef struct Separators Separators;

struct Separators {
    /* Scans the record that starts `text`. False if it is irregular, very long, or has no line end. */
    bool (*find)(Separators *separators, Span text);
    /* Sets the extent of each of `fields`, which ascend, with any quotes and spaces that it has. */
    void (*locate)(const Separators *separators, const uint32_t *fields, size_t count, Span *extents);
    /* Gives the batch at the start of `text`, for a width of at least 2. It may stop short, even at no rows.
     * Nothing can be located after it. */
    Batch (*find_batch)(Separators *separators, Span text, size_t width);
    char delimiter;
    uint64_t *bits;
    uint32_t *counts; /* of the separators before each word of bits, and after the last */
    Span record;      /* without its line end */
    size_t field_count;
    struct BatchLists *lists;
};

/* Readies a zeroed one, or one that was used before. */
void separators_init(Separators *separators, char delimiter, ScanPath path);
void separators_done(Separators *separators);
