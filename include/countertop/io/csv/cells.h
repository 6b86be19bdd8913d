/* Turns the text of a field into a value of the field's type. */
#pragma once

#include <countertop/io/csv/csv_layout.h>

typedef struct RecentText {
    Span cell;        /* as written */
    const char *text; /* interned; NULL for an empty cell */
    int64_t code;     /* its string id, or PACKED_MISSING */
} RecentText;

/* Each thread needs its own. Zero it and set `strings` and `mark`. */
typedef struct CellReader {
    StringPool *strings;
    DecimalMark mark;
    bool is_delimited;        /* the text comes from CSV, so it may have been defused (see defusing.h) */
    ARRAY(RecentText) recent; /* cells that need neither cleaning nor the pool's lock again */
    HashIndex recent_index;
} CellReader;

void cell_reader_done(CellReader *reader);

/* Only for cell_read_text. */
const RecentText *cell_read_new_text(CellReader *reader, FieldType type, Span cell, uint64_t hash);

/* The type is part of the hash, because the same bytes give other text as a kernel's name. */
static inline uint64_t cell_hash(FieldType type, Span cell)
{
    return hash_span(cell) + type;
}

/* Valid until the next call. */
static inline const RecentText *cell_read_text(CellReader *reader, FieldType type, Span cell)
{
    const uint64_t hash = cell_hash(type, cell);
    HashProbe probe = hash_probe(&reader->recent_index, hash);
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (span_equals(reader->recent.items[i].cell, cell)) return &reader->recent.items[i];
    return cell_read_new_text(reader, type, cell, hash);
}

/* False, with the value missing, if the cell does not fit the type. Eight bytes must be readable from any
 * byte of the cell. */
bool cell_read(CellReader *reader, FieldType type, Span cell, Value *value);

/* For a field that has a `prefix`: the cell without that word and the space after it. */
Span cell_without_prefix(Span cell, const char *prefix);

/* The cells of one field that did not fit, in a block or a chunk. */
typedef struct BadCells {
    size_t count;
    uint64_t first_line;
    const char *first_cell;
} BadCells;

void misfits_add(BadCells *misfits, const CellReader *reader, Span cell, uint64_t line);
/* `part` numbers the block or chunk, and `mark` is as in a Tally. */
void misfits_report(const BadCells *misfits, Notices *notices, const char *file, const CsvField *field,
                    size_t part, uint64_t mark);
