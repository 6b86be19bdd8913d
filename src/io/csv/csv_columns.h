/* What the index of a delimited file knows of a table's rows, without reading the file. */
#pragma once

#include "csv_index.h"

typedef struct ParsedSource {
    ColumnSource base;
    CsvFile *file;
    Segment **segments;
    size_t segment_count;
} ParsedSource;

/* The rows that a block has in one segment. */
typedef struct Piece {
    const Segment *segment;
    size_t first; /* in the segment */
    size_t count;
    size_t place; /* in the block */
} Piece;

/* The runs that a block has, or has a part of. */
typedef struct Runs {
    size_t count;
    uint16_t starts[BLOCK_ROWS + 1]; /* in the block, and then its end */
} Runs;

/* Moves a piece that starts zeroed to the next part of the block. */
bool next_piece(const ParsedSource *source, size_t first_row, size_t rows, Piece *piece);
uint64_t line_in(const Segment *segment, size_t row);
uint64_t indexed_line(const ColumnSource *source, size_t row);

Block *indexed_key(const ParsedSource *source, uint32_t field, size_t first_row, size_t rows);
/* Sets a block for each of `keys`, with one cell for each run. They are key columns of one CsvFile's table,
 * and none is the varying one. */
void indexed_runs(const ColumnArray *keys, size_t first_row, size_t rows, Runs *runs, Block **blocks);
