/* Reads the records of delimited text in memory, with the fields that libcsv's strict mode gives. */
#pragma once

#include "separators.h"

enum { LONGEST_RECORD_MIB = 16 };

/* Zero it, then call records_start for each text. */
typedef struct RecordReader {
    Dialect dialect;
    Span text;
    bool is_last;
    size_t position; /* where the next record starts */
    Separators separators;
    size_t singles; /* how many records to read before the next batch is tried */
    size_t pause;   /* the same, after the next batch that fails */

    Fields irregular;
} RecordReader;

/* Valid until the next record is read. */
typedef struct Record {
    size_t start;
    size_t field_count;           /* 0 for a blank line */
    size_t line_ends;             /* CRLF counts once, at its CR */
    const Separators *separators; /* NULL for an irregular record, which has `spans` */
    const Span *spans;
} Record;

typedef enum RecordStatus {
    RECORD_READ,
    RECORD_BAD_QUOTE,  /* its first line was passed over, and reading goes on with the next */
    RECORD_INCOMPLETE, /* the text ends inside it */
    RECORD_NONE,
} RecordStatus;

/* `text` needs SCAN_PADDING, and `is_last` says that the input ends with it. */
void records_start(RecordReader *reader, Dialect dialect, Span text, size_t position, bool is_last);
void records_done(RecordReader *reader);

/* Gives the batch at the reader's position whose records end by `limit`, and does not move past it. Without
 * rows, the next record is to be read alone. */
Batch records_find_batch(RecordReader *reader, size_t width, size_t limit);

/* Reads the record at hand with libcsv. Only for records_next. */
RecordStatus records_next_irregular(RecordReader *reader, Record *record);
/* For a record that is too wide: keeps the commas within brackets, if it then fits. Only for records_next. */
void records_keep_brackets(RecordReader *reader, Record *record);

/* A file system gives NUL bytes for what a crashed writer never stored. The line that holds such a hole
 * starts as one row and ends as another. Gives the start of the first such line from the reader's position
 * on, or SIZE_MAX. */
size_t records_find_hole(const RecordReader *reader);
/* Passes over the line at hand, which has a hole, and gives the reason to leave it out. NULL if the text ends
 * inside the line and more may follow. */
const char *records_skip_hole(RecordReader *reader, StringPool *strings);

static inline bool is_field_space(char c)
{
    return c == ' ' || c == '\t';
}

/* Sets where each of `fields`, which ascend, lies. Eight bytes can be read from any byte of an extent. */
static inline void record_locate(const Record *record, const uint32_t *fields, size_t count, Span *extents)
{
    if (record->separators)
        record->separators->locate(record->separators, fields, count, extents);
    else
        for (size_t i = 0; i < count; i++) extents[i] = record->spans[fields[i]];
}

/* The field in a regular record's extent, without quotes and the spaces around it. */
static inline Span regular_content(Span extent)
{
    const char *start = extent.bytes;
    const char *end = start + extent.length;
    if (*start == '"') return span_between(start + 1, end - 1);
    while (start < end && is_field_space(*start)) start++;
    while (start < end && is_field_space(end[-1])) end--;
    return span_between(start, end);
}

/* The same in any record. An extent of digits is its own field. */
static inline Span record_content(const Record *record, Span extent)
{
    return record->separators ? regular_content(extent) : extent;
}

/* For reading a field or two. It is slow for many, since each call searches from the start of the record. */
static inline Span record_field(const Record *record, size_t field)
{
    Span extent = {0};
    record_locate(record, &(uint32_t){(uint32_t)field}, 1, &extent);
    return record_content(record, extent);
}

static inline bool ends_a_line(Span text, size_t at)
{
    return text.bytes[at] == '\r' || (text.bytes[at] == '\n' && (at == 0 || text.bytes[at - 1] != '\r'));
}

static inline RecordStatus records_next(RecordReader *reader, Record *record)
{
    Separators *separators = &reader->separators;
    const size_t start = reader->position;
    if (!separators->find(separators, (Span){reader->text.bytes + start, reader->text.length - start}))
        return records_next_irregular(reader, record);
    const size_t end = start + separators->record.length;
    *record = (Record){start, separators->field_count, ends_a_line(reader->text, end), separators};
    if (record->field_count == 1 && reader->text.bytes[start] != '"' &&
        record_content(record, separators->record).length == 0)
        record->field_count = 0;
    reader->position = end + 1;
    if (record->field_count > reader->dialect.width) records_keep_brackets(reader, record);
    return RECORD_READ;
}
