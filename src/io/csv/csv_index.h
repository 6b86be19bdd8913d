/* The index of a delimited file: a segment for each chunk, which says where its records lie and holds their
 * keys. csv_file.c puts the segments in order, and csv_columns.c reads through them. */
#pragma once

#include "known_texts.h"
#include "records.h"

#include <countertop/base/packed.h>
#include <countertop/io/csv/cells.h>
#include <countertop/io/csv/csv_file.h>
#include <countertop/io/ending.h>

/* In a wide file the index also has checkpoints, which say where every 64th field starts, so that reading a
 * few columns does not read whole records. */
enum { FIELDS_PER_CHECKPOINT = 64, LEAST_CHECKPOINTS = 4 };

/* Rows that are left out get a notice each, up to this many. */
enum { LISTED_FAULTS = 20 };

#define NO_LIMIT UINT64_MAX

/* Something wrong with a record. The line counts from the segment's first. */
typedef struct RecordFault {
    uint64_t line;
    const char *message;
    bool has_other_width;
} RecordFault;

/* The records that start in one chunk of the file. Once in the index, it does not change. */
typedef struct Segment {
    uint64_t start; /* of the first record; UINT64_MAX if none starts in the chunk */
    uint64_t end;   /* of the last, which may lie past the chunk */
    bool ends_input;
    bool ends_in_doubt; /* its last value may have been cut */
    uint64_t line_count;
    size_t row_count;
    int64_t lead;       /* from `start` to the first row */
    Packed lengths;     /* for each later row, from the start of the one before */
    Packed extra_lines; /* before each row: lines of the segment that start no row */
    Packed checkpoints; /* `checkpoint_count` for each row, from its start; missing for an irregular record */
    /* A streak is a row and those after it that share every key but the varying one (see streaks.h). */
    size_t streak_count;
    Packed continuations; /* for each streak: the rows before it that start none */
    Packed *keys;         /* by key: numbers or string ids, of each streak; of each row for the varying key */
    /* The wanted numbers, or NULL. One that has anything but plain digits here is marked as having missing
     * values, and is parsed when it is read. So keeping a number changes no value and no notice. */
    Packed *numbers;
    void *codes; /* of all those */

    BadCells *misfits; /* by key */
    size_t rows_left_out;
    ARRAY(RecordFault) left_out; /* the first few */
    RecordFault fatal;           /* ends the reading, if it has a message */

    size_t first_row; /* these two are set as it joins the index */
    uint64_t first_line;
} Segment;

/* Buffers that threads borrow, so that no file, chunk or block pays for fresh memory. */
typedef struct Scratch {
    struct Scratch *next;
    ARRAY(char) bytes;
    RecordReader records;
    CellReader cells;
    KnownTexts texts;
    ARRAY(int64_t) rows; /* a segment's columns, while it is scanned */
    ARRAY(int64_t) checkpoints;
    ARRAY(Span) extents;
} Scratch;

typedef struct ScratchPool ScratchPool;

struct CsvFile {
    References references;
    const Engine *engine;
    const char *path;
    ByteSource *bytes;
    Notices *notices;
    CsvLayout layout;
    IndexArray keys;           /* the fields that are keys */
    IndexArray numbers;        /* the other fields that segments try to keep */
    IndexArray located;        /* the keys, and the fields that end at a checkpoint */
    bool is_batched;           /* the scan tries batches */
    size_t checkpoint_count;   /* per row, the last being the row's end; 0 unless the file is wide */
    uint32_t first_name;       /* the least string id of a field's name */
    ARRAY(bool) is_field_name; /* by string id, from that one on */
    uint32_t cache_owner;
    ScratchPool *buffers;    /* the engine's */
    atomic_size_t set_aside; /* of the cache's budget, for the kept numbers */

    /* Only the loading thread touches the rest. Tables take a copy of the list of segments. */
    ARRAY(Segment *) segments;
    uint64_t first_chunk_start;
    size_t next_chunk;
    uint64_t limit; /* of scanning: the end of the last whole line of a live input, or NO_LIMIT */
    uint64_t position;
    uint64_t line;
    size_t row_count;
    LeftOut left_out;
    bool scanned;
    bool is_caught_up;
};

/* Whether the index has its values. */
static inline bool field_is_indexed(const CsvFile *file, size_t field)
{
    return file->layout.fields.items[field].is_key && file->layout.fields.items[field].type != FIELD_NUMBER;
}

static inline bool field_varies(const CsvFile *file, size_t field)
{
    return field > 0 && field == file->layout.varying_field;
}

ScratchPool *scratch_pool_of(const Engine *engine);
Scratch *scratch_borrow(CsvFile *file);
void scratch_return(CsvFile *file, Scratch *scratch);
/* Reads into the scratch buffer, with padding for the scan. The text is short only at the end of the file. */
bool scratch_read(Scratch *scratch, const CsvFile *file, Task *task, uint64_t offset, size_t length,
                  Span *text);

/* Scans the records that start from the first line start at or after `from`, and before `until`. */
Segment *segment_scan(CsvFile *file, Task *task, uint64_t from, uint64_t until);
void segment_delete(Segment *segment);
