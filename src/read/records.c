#include <countertop/read/records.h>

void records_start(RecordReader *reader, Dialect dialect, Span text, size_t position, bool is_last)
{
    reader->dialect = dialect;
    reader->text = text;
    reader->is_last = is_last;
    reader->position = position;
    separators_init(&reader->separators, dialect.delimiter, dialect.path);
}

void records_done(RecordReader *reader)
{
    separators_done(&reader->separators);
    fields_done(&reader->irregular);
}

/* A record of several lines that reaches half the limit has a quote that is never closed. */
static bool runs_away(Span rest, size_t length)
{
    const size_t most = (size_t)LONGEST_RECORD_MIB << 19;
    Span line;
    return length > most && span_next_line(&(Span){rest.bytes, length}, &line) && line.length + 2 < most;
}

RecordStatus records_next_irregular(RecordReader *reader, Record *record)
{
    const Span rest = {reader->text.bytes + reader->position, reader->text.length - reader->position};
    *record = (Record){.start = reader->position};
    if (rest.length == 0) return RECORD_NONE;
    size_t length = 0;
    Splitting splitting =
        fields_split_record(&reader->irregular, rest, reader->dialect.delimiter, reader->is_last, &length);
    if (runs_away(rest, splitting == SPLIT_DONE ? length : rest.length)) splitting = SPLIT_BAD_QUOTE;
    if (splitting == SPLIT_INCOMPLETE) return RECORD_INCOMPLETE;
    if (splitting == SPLIT_BAD_QUOTE) {
        Span line;
        span_next_line(&(Span){rest.bytes, rest.length}, &line);
        if (line.length == rest.length && !reader->is_last) return RECORD_INCOMPLETE;
        length = MIN(line.length + 1, rest.length);
    }
    for (size_t i = 0; i < length; i++) record->line_ends += ends_a_line(reader->text, reader->position + i);
    reader->position += length;
    if (splitting == SPLIT_BAD_QUOTE) return RECORD_BAD_QUOTE;
    record->field_count = reader->irregular.spans.count;
    record->spans = reader->irregular.spans.items;
    return RECORD_READ;
}
