/* Turns the text of a field into a value of the field's type. */
#pragma once

#include <countertop/io/csv/csv_layout.h>

typedef struct RecentText {
    Span cell;        /* as written */
    const char *text; /* interned; NULL for an empty cell */
    int64_t code;     /* its string id, or PACKED_MISSING */
} RecentText;

/* One thread's own. Zero it and set `strings` and `mark`. */
typedef struct CellReader {
    StringPool *strings;
    DecimalMark mark;
    bool is_delimited;        /* so its text may have been defused for a spreadsheet */
    ARRAY(RecentText) recent; /* found again without cleaning, and without the pool's lock */
    HashIndex recent_index;
} CellReader;

void cell_reader_done(CellReader *reader);

/* Only for cell_read_text. */
const RecentText *cell_read_new_text(CellReader *reader, FieldType type, Span cell, uint64_t hash);

/* The type counts, so that the same bytes under another are never found. */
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

/* Sets the codes of up to BATCH_ROWS cells. Each step is a loop of its own, so that their cache misses
 * overlap. */
static inline void cell_read_texts(CellReader *reader, FieldType type, const Span *cells, size_t count,
                                   int64_t *codes)
{
    uint64_t hashes[BATCH_ROWS];
    RecentText likely[BATCH_ROWS];
    for (size_t i = 0; i < count; i++) hashes[i] = cell_hash(type, cells[i]);
    for (size_t i = 0; i < count; i++) {
        HashProbe probe = hash_probe(&reader->recent_index, hashes[i]);
        uint32_t index = 0;
        likely[i] = hash_probe_next(&probe, &index) ? reader->recent.items[index]
                                                    : (RecentText){.cell = {"", SIZE_MAX}};
    }
    for (size_t i = 0; i < count; i++)
        codes[i] = span_equals(likely[i].cell, cells[i]) ? likely[i].code
                                                         : cell_read_text(reader, type, cells[i])->code;
}

/* False, with the value missing, if the cell does not fit the type. It must be a field of a record. */
bool cell_read(CellReader *reader, FieldType type, Span cell, Value *value);

/* For a field that has a `prefix`: the cell without that word and the space after it. */
Span cell_without_prefix(Span cell, const char *prefix);

static inline bool field_is_text(FieldType type)
{
    return type == FIELD_TEXT || type == FIELD_KERNEL;
}

/* The cells of one field that did not fit, in a block or a chunk. */
typedef struct Misfits {
    size_t count;
    uint64_t first_line;
    const char *first_cell;
} Misfits;

void misfits_add(Misfits *misfits, const CellReader *reader, Span cell, uint64_t line);
/* `part` numbers the block or chunk. */
void misfits_report(const Misfits *misfits, Notices *notices, const char *file, const CsvField *field,
                    size_t part);
