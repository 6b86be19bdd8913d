/* Reads the records of delimited text in memory, with the fields that libcsv's strict mode gives. */
#pragma once

#include <countertop/read/delimited.h>
#include <countertop/read/separators.h>

typedef struct Dialect {
    char delimiter;
    ScanPath path;
} Dialect;

/* Zero it, then call records_start for each text. */
typedef struct RecordReader {
    Dialect dialect;
    Span text;
    bool is_last;
    size_t position; /* where the next record starts */
    Separators separators;
    const char *scanned; /* what the separators' positions count from */
    size_t next_record;
    Fields irregular;
} RecordReader;

/* Valid until the next record is read. */
typedef struct Record {
    size_t start;
    size_t field_count;     /* 0 for a blank line */
    size_t line_ends;       /* CRLF counts once, at its CR */
    const char *scanned;    /* for a regular record: field k lies between bounds[k] and bounds[k + 1] */
    const uint32_t *bounds; /* NULL for an irregular one, which has `spans` */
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

/* Scans ahead, and reads the record at hand itself if it is irregular. Only for records_next. */
bool records_refill(RecordReader *reader, Record *record, RecordStatus *status);

static inline bool is_field_space(char c)
{
    return c == ' ' || c == '\t';
}

/* Eight bytes can be read from any byte of the field. */
static inline Span record_field(const Record *record, size_t field)
{
    if (!record->bounds) return record->spans[field];
    const char *start = record->scanned + (uint32_t)(record->bounds[field] + 1);
    const char *end = record->scanned + record->bounds[field + 1];
    if (*start == '"') return span_between(start + 1, end - 1);
    while (start < end && is_field_space(*start)) start++;
    while (start < end && is_field_space(end[-1])) end--;
    return span_between(start, end);
}

static inline bool ends_a_line(Span text, size_t at)
{
    return text.bytes[at] == '\r' || (text.bytes[at] == '\n' && (at == 0 || text.bytes[at - 1] != '\r'));
}

static inline RecordStatus records_next(RecordReader *reader, Record *record)
{
    const Separators *separators = &reader->separators;
    RecordStatus status = RECORD_READ;
    if (reader->next_record == separators->record_count && !records_refill(reader, record, &status))
        return status;

    const uint32_t first = reader->next_record == 0 ? 0 : separators->record_ends[reader->next_record - 1];
    const uint32_t last = separators->record_ends[reader->next_record++];
    const size_t end = (size_t)(reader->scanned - reader->text.bytes) + separators->positions[last];
    *record = (Record){reader->position, last - first, ends_a_line(reader->text, end), reader->scanned,
                       separators->positions + first};
    if (record->field_count == 1 && reader->text.bytes[record->start] != '"' &&
        record_field(record, 0).length == 0)
        record->field_count = 0;
    reader->position = end + 1;
    return RECORD_READ;
}
