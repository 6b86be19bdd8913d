#include "records.h"

#include <countertop/base/units.h>

/* A disk's sector, the least that storage loses. So many NUL bytes are found by looking at every 512th byte.
 */
enum { SHORTEST_HOLE = 512 };

void records_start(RecordReader *reader, Dialect dialect, Span text, size_t position, bool is_last)
{
    reader->dialect = dialect;
    reader->text = text;
    reader->is_last = is_last;
    reader->position = position;
    reader->singles = reader->pause = 0;
    separators_init(&reader->separators, dialect.delimiter, dialect.path);
}

void records_done(RecordReader *reader)
{
    separators_done(&reader->separators);
    fields_done(&reader->irregular);
}

Batch records_find_batch(RecordReader *reader, size_t width, size_t limit)
{
    enum { FEW_ROWS = 3, PAUSE_GROWTH = 4 };
    const Span text = reader->text;
    const size_t start = reader->position;
    limit = MIN(limit, text.length);
    /* The line feed of a CRLF is left over from a record that was read alone. */
    if (start >= limit || text.bytes[start] == '\n') return (Batch){0};
    if (reader->singles > 0) {
        reader->singles--;
        return (Batch){0};
    }
    const Batch batch =
        reader->separators.find_batch(&reader->separators, (Span){text.bytes + start, limit - start}, width);
    reader->singles = batch.rows < FEW_ROWS ? reader->pause : 0;
    reader->pause = batch.rows < FEW_ROWS ? reader->pause * PAUSE_GROWTH + 2 : 0;
    return batch;
}

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

size_t records_find_hole(const RecordReader *reader)
{
    static const char hole[SHORTEST_HOLE];
    const char *text = reader->text.bytes;
    const size_t length = reader->text.length;
    for (size_t at = reader->position; at < length; at += SHORTEST_HOLE) {
        if (text[at] != '\0') continue;
        size_t start = at;
        while (start > reader->position && text[start - 1] == '\0') start--;
        if (length - start < sizeof hole || memcmp(text + start, hole, sizeof hole) != 0) continue;
        while (start > reader->position && !is_line_end(text[start - 1])) start--;
        return start;
    }
    return SIZE_MAX;
}

const char *records_skip_hole(RecordReader *reader, StringPool *strings)
{
    const Span text = reader->text;
    size_t end = reader->position;
    size_t lost = 0;
    for (; end < text.length && !is_line_end(text.bytes[end]); end++) lost += text.bytes[end] == '\0';
    if (end == text.length && !reader->is_last) return NULL;
    reader->position = MIN(end + 1, text.length);
    return strings_printf(strings, "%s NUL bytes stand where rows were lost, as after a crash",
                          label_count(lost).text);
}

/* A record of several lines that reaches half the limit on records is taken to have a quote that is never
 * closed. */
static bool is_never_closed(Span rest, size_t length)
{
    const size_t most = (size_t)LONGEST_RECORD_MIB << 19;
    Span line;
    return length > most && span_next_line(&(Span){rest.bytes, length}, &line) && line.length + 2 < most;
}

static bool has_width(const Fields *fields, size_t width)
{
    return fields->spans.count >= width && fields_filled(fields) <= width;
}

/* Two stray quotes make one valid record of the lines from the first to the second. It then has another
 * width, or its lines are as wide as rows are. */
static bool joins_rows(const RecordReader *reader, Span record)
{
    const Dialect *dialect = &reader->dialect;
    size_t lines = 0;
    size_t rows = 0;
    for (Span line; span_next_line(&record, &line); lines++) {
        size_t fields = 1;
        if (lines == 0 && record.length == 0) return false;
        for (size_t i = 0; i < line.length; i++) fields += line.bytes[i] == dialect->delimiter;
        rows += fields >= dialect->width;
    }
    return lines > 1 &&
           (dialect->has_single_lines ||
            (dialect->width > 0 && (rows > 1 || !has_width(&reader->irregular, dialect->width))));
}

/* How deep a place in a C++ signature lies. Within parentheses, < and > may compare. */
typedef struct Nesting {
    int round;
    int angled;
    bool in_operator; /* as in operator<< */
} Nesting;

static void nest(Nesting *nesting, Span before, char c)
{
    const bool is_angle = c == '<' || c == '>';
    nesting->in_operator = is_angle && (nesting->in_operator || span_ends_with(before, "operator"));
    nesting->round += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
    if (is_angle && nesting->round == 0 && !nesting->in_operator && !span_ends_with(before, "-"))
        nesting->angled += c == '<' ? 1 : -1;
}

/* The length of the first field. With `*has_comma` set, it holds commas within brackets that it closes. */
static size_t measure_field(Span line, bool *has_comma)
{
    Nesting nesting = {0};
    bool is_quoted = false;
    size_t length = 0;
    *has_comma = false;
    for (; length < line.length; length++) {
        const char c = line.bytes[length];
        is_quoted ^= c == '"';
        if (is_quoted) continue;
        if (c == ',' && nesting.round <= 0 && nesting.angled <= 0) break;
        *has_comma |= c == ',';
        nest(&nesting, (Span){line.bytes, length}, c);
    }
    *has_comma &= nesting.round == 0 && nesting.angled == 0;
    return length;
}

/* Whether a bracket opens outside quotes. */
static bool has_bare_brackets(Span rest)
{
    bool is_quoted = false;
    for (Span part; span_next_part(&rest, '"', &part); is_quoted = !is_quoted)
        for (const char *opening = "(<[{"; !is_quoted && *opening; opening++)
            if (memchr(part.bytes, *opening, part.length)) return true;
    return false;
}

void records_keep_brackets(RecordReader *reader, Record *record)
{
    const Dialect *dialect = &reader->dialect;
    /* Every row of some files ends in a delimiter, and those must stay quick to read. */
    const Span whole = {reader->text.bytes + record->start, reader->position - record->start};
    if (dialect->width == 0 || dialect->delimiter != ',' || !has_bare_brackets(whole)) return;
    Span line = {0};
    span_next_line(&(Span){whole.bytes, whole.length}, &line);
    Text quoted = {0};
    bool has_any = false;
    for (size_t start = 0, length = 0; start <= line.length; start += length + 1) {
        bool needs_quotes = false;
        length = measure_field(span_after(line, start), &needs_quotes);
        if (start > 0) text_add_char(&quoted, ',');
        text_repeat(&quoted, '"', needs_quotes);
        text_append(&quoted, (Span){line.bytes + start, length});
        text_repeat(&quoted, '"', needs_quotes);
        has_any |= needs_quotes;
    }
    Fields fields = {0};
    if (has_any && fields_split_line(&fields, text_span(&quoted), ',') &&
        has_width(&fields, dialect->width)) {
        fields_done(&reader->irregular);
        reader->irregular = fields;
        *record = (Record){record->start, fields.spans.count, record->line_ends, .spans = fields.spans.items};
    } else {
        fields_done(&fields);
    }
    text_done(&quoted);
}

/* Two rows that were written into each other would fit too. But they leave an odd quote, or one that ends a
 * cell before a number. */
static bool is_raw_text(Span cell, char delimiter)
{
    size_t quotes = 0;
    for (size_t i = 0; i < cell.length; i++) {
        if (cell.bytes[i] != '"') continue;
        quotes++;
        if (i + 2 < cell.length && cell.bytes[i + 1] == delimiter && is_digit(cell.bytes[i + 2]))
            return false;
    }
    return cell.length >= 2 && cell.bytes[0] == '"' && cell.bytes[cell.length - 1] == '"' && quotes % 2 == 0;
}

/* The fields around the raw one hold no delimiters, so it is what remains between them. */
static bool split_around_raw(RecordReader *reader, Span line)
{
    const Dialect *dialect = &reader->dialect;
    Span cell = line;
    for (size_t i = 1; i < dialect->raw_field; i++)
        if (!span_next_part(&cell, dialect->delimiter, &(Span){0}) || !cell.bytes) return false;
    for (size_t i = dialect->raw_field; i < dialect->width; i++) {
        const char *last = memrchr(cell.bytes, dialect->delimiter, cell.length);
        if (!last) return false;
        cell = span_between(cell.bytes, last);
    }
    if (!is_raw_text(cell, dialect->delimiter)) return false;
    Text mended = {0};
    text_append(&mended, span_between(line.bytes, cell.bytes + 1));
    for (size_t i = 1; i + 1 < cell.length; i++)
        text_repeat(&mended, cell.bytes[i], cell.bytes[i] == '"' ? 2 : 1);
    text_append(&mended, span_between(cell.bytes + cell.length - 1, line.bytes + line.length));
    const bool is_split = fields_split_line(&reader->irregular, text_span(&mended), dialect->delimiter) &&
                          reader->irregular.spans.count == dialect->width;
    text_done(&mended);
    return is_split;
}

RecordStatus records_next_irregular(RecordReader *reader, Record *record)
{
    const Span rest = {reader->text.bytes + reader->position, reader->text.length - reader->position};
    *record = (Record){.start = reader->position};
    if (rest.length == 0) return RECORD_NONE;
    size_t length = 0;
    Splitting splitting =
        fields_split_record(&reader->irregular, rest, reader->dialect.delimiter, reader->is_last, &length);
    if (is_never_closed(rest, splitting == SPLIT_DONE ? length : rest.length)) splitting = SPLIT_BAD_QUOTE;
    if (splitting == SPLIT_DONE && joins_rows(reader, (Span){rest.bytes, length}))
        splitting = SPLIT_BAD_QUOTE;
    if (splitting == SPLIT_INCOMPLETE) return RECORD_INCOMPLETE;
    if (splitting == SPLIT_BAD_QUOTE) {
        Span line;
        span_next_line(&(Span){rest.bytes, rest.length}, &line);
        if (line.length == rest.length && !reader->is_last) return RECORD_INCOMPLETE;
        length = MIN(line.length + 1, rest.length);
        if (reader->dialect.raw_field > 0 && split_around_raw(reader, line)) splitting = SPLIT_DONE;
    }
    for (size_t i = 0; i < length; i++) record->line_ends += ends_a_line(reader->text, reader->position + i);
    reader->position += length;
    if (splitting == SPLIT_BAD_QUOTE) return RECORD_BAD_QUOTE;
    record->field_count = reader->irregular.spans.count;
    record->spans = reader->irregular.spans.items;
    if (record->field_count > reader->dialect.width) records_keep_brackets(reader, record);
    return RECORD_READ;
}
