/* The state of one chunk's scan, shared by the code that takes single records and that which takes batches.
 */
#pragma once

#include "csv_index.h"
#include "streaks.h"

enum { MOST_KEYS = 16 };

/* The columns that a scan collects; the keys follow these. Segment says which are by run. */
enum { ROW_OFFSET, ROW_EXTRA_LINES, ROW_REPEATS_BEFORE, ROW_KEYS };

typedef struct Key {
    FieldType type;
    uint32_t extent; /* its place among the fields that are located */
    const char *prefix;
} Key;

typedef struct Scanner {
    const CsvFile *file;
    Scratch *scratch;
    Segment *segment;
    Ending ending;         /* of the input, where the text reaches it */
    size_t first_position; /* of the segment, in the text */
    size_t capacity;       /* rows, in each of the scratch columns */
    Key keys[MOST_KEYS];
    size_t key_count;
    size_t name_key;
    size_t varying_key; /* MOST_KEYS if there is none */
    Span *extents;      /* of the file's located fields, in the record at hand */
    Repeats repeats;
    size_t next_batch; /* the row from which batches are tried */
} Scanner;

static inline int64_t *row_column(const Scanner *scanner, size_t column)
{
    return scanner->scratch->rows.items + column * scanner->capacity;
}

static inline bool is_field_name(const CsvFile *file, int64_t name)
{
    const uint64_t index = (uint64_t)name - file->first_name;
    return index < file->is_field_name.count && file->is_field_name.items[index];
}

void grow_rows(Scanner *scanner);
/* For a key that is no text and no plain digits. `line` counts from the segment's first. */
int64_t convert_key(Scanner *scanner, const Key *key, Span cell, uint64_t line);

/* Batches know nothing of marks and repeats. */
bool suits_batches(const CsvFile *file);
/* Takes usual records that end before `limit`, each as a run of its own. False if it took none. */
bool take_batch(Scanner *scanner, RecordReader *reader, size_t limit);
