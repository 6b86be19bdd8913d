/* Scans one chunk of a delimited file. */
#include "csv_index.h"

enum {
    FIRST_OVERLAP_BYTES = 4096, /* read past the chunk, for its last record */
    LONGEST_RECORD_MIB = 16,
    FIRST_ROW_CAPACITY = 4096,
    MOST_KEYS = 16,
};

/* The columns that a scan collects; the keys follow these. */
enum { ROW_OFFSET, ROW_EXTRA_LINES, ROW_KEYS };

typedef struct Key {
    size_t field;
    FieldType type;
    bool varies; /* it lies among the layout's varying fields */
} Key;

typedef struct Scanner {
    const CsvFile *file;
    Scratch *scratch;
    Segment *segment;
    size_t first_position; /* of the segment, in the text */
    size_t capacity;       /* rows, in each of the scratch columns */
    Key keys[MOST_KEYS];
    size_t key_count;
    size_t name_key;
    Span before_varying; /* the rest of the previous record */
    Span after_varying;
    bool last_row_was_clean; /* that record became a row, and all its keys fitted */
} Scanner;

static int64_t *row_column(const Scanner *scanner, size_t column)
{
    return scanner->scratch->rows.items + column * scanner->capacity;
}

static void grow_rows(Scanner *scanner)
{
    const size_t old = scanner->capacity;
    const size_t columns = ROW_KEYS + scanner->key_count;
    scanner->capacity = MAX(old * 2, FIRST_ROW_CAPACITY);
    ARRAY_RESERVE(&scanner->scratch->rows, scanner->capacity * columns);
    int64_t *values = scanner->scratch->rows.items;
    for (size_t i = columns; i-- > 1;)
        memmove(row_column(scanner, i), values + i * old, old * sizeof *values);
}

static void leave_out(Scanner *scanner, const char *why)
{
    Segment *segment = scanner->segment;
    if (segment->rows_left_out++ < LISTED_FAULTS)
        ARRAY_PUSH(&segment->left_out, (RecordFault){segment->line_count, why});
}

static bool is_blank_from(const Record *record, size_t field)
{
    for (; field < record->field_count; field++)
        if (span_trim(record_field(record, field)).length > 0) return false;
    return true;
}

static bool has_right_width(Scanner *scanner, const Record *record)
{
    const size_t width = scanner->file->layout.fields.count;
    if (record->field_count == width || (record->field_count > width && is_blank_from(record, width)))
        return true;
    if (is_blank_from(record, 0)) return false;
    leave_out(scanner, strings_printf(scanner->file->engine->strings, "%s, where the header has %zu",
                                      label_plural(record->field_count, "field", "fields").text, width));
    return false;
}

/* For a record whose name is that of a field. A kernel may have such a name, but its row has numbers. */
static bool is_header(const Scanner *scanner, const Record *record)
{
    const CsvLayout *layout = &scanner->file->layout;
    Value value;
    for (size_t i = 0; i < layout->fields.count; i++)
        if (layout->fields.items[i].name && number_parse(record_field(record, i), layout->mark, &value) &&
            value.tag != VALUE_MISSING)
            return false;
    return true;
}

/* Files that were concatenated repeat their header. Under another one, later values would get wrong names. */
static void check_repeated_header(Scanner *scanner, const Record *record)
{
    const CsvLayout *layout = &scanner->file->layout;
    Span names = span_of(layout->header);
    for (size_t i = 0; i < layout->fields.count; i++) {
        Span name = {0};
        span_next_part(&names, '\n', &name);
        if (layout->fields.items[i].name && !span_equals(name, span_trim(record_field(record, i))))
            scanner->segment->fatal = (RecordFault){
                scanner->segment->line_count, "a second header, with other columns: split the file here"};
    }
}

static int64_t convert_key(Scanner *scanner, const Key *key, Span cell)
{
    CellReader *cells = &scanner->scratch->cells;
    Value value;
    if (cell_read(cells, key->type, cell, &value))
        return value.tag == VALUE_INTEGER ? (int64_t)value.integer : PACKED_MISSING;
    misfits_add(&scanner->segment->misfits[key - scanner->keys], cells, cell, scanner->segment->line_count);
    scanner->last_row_was_clean = false;
    return PACKED_MISSING;
}

static inline int64_t read_key(Scanner *scanner, const Key *key, const Record *record)
{
    const Span cell = record_field(record, key->field);
    if (field_is_text(key->type)) {
        const char *text = cell_read_text(&scanner->scratch->cells, key->type, cell);
        return text ? (int64_t)string_id(text) : PACKED_MISSING;
    }
    int64_t code = 0;
    return number_parse_digits(cell, &code) ? code : convert_key(scanner, key, cell);
}

static void take_marks(Scanner *scanner, const Record *record)
{
    const size_t width = scanner->file->layout.fields.count;
    for (size_t mark = 1; mark <= scanner->file->mark_count; mark++) {
        const size_t field = MIN(mark * FIELDS_PER_MARK, width);
        ARRAY_PUSH(&scanner->scratch->marks,
                   record->bounds ? (int64_t)(uint32_t)(record->bounds[field] - record->bounds[0])
                                  : PACKED_MISSING);
    }
}

/* Whether the record is the previous row's but for the fields that vary, which saves reading the other keys.
 */
static inline bool repeats_previous(Scanner *scanner, const Record *record)
{
    const CsvLayout *layout = &scanner->file->layout;
    if (layout->varying_end == 0) return false;
    const Span before = scanner->before_varying;
    const Span after = scanner->after_varying;
    scanner->before_varying = scanner->after_varying = (Span){0};
    if (!record->bounds) return false;
    const uint32_t *bounds = record->bounds;
    scanner->before_varying = (Span){record->scanned + (uint32_t)(bounds[0] + 1),
                                     (uint32_t)(bounds[layout->varying_first] - bounds[0])};
    scanner->after_varying = span_between(record->scanned + bounds[layout->varying_end],
                                          record->scanned + bounds[record->field_count]);
    return before.bytes && scanner->last_row_was_clean && span_equals(before, scanner->before_varying) &&
           span_equals(after, scanner->after_varying);
}

static inline bool names_a_row(Scanner *scanner, const Record *record, int64_t name)
{
    const CsvFile *file = scanner->file;
    if ((uint64_t)name < file->is_field_name.count && file->is_field_name.items[name] &&
        is_header(scanner, record)) {
        check_repeated_header(scanner, record);
        return false;
    }
    if (name == PACKED_MISSING && !is_blank_from(record, 1)) leave_out(scanner, "the name is empty");
    return name != PACKED_MISSING;
}

static inline void take_record(Scanner *scanner, const Record *record)
{
    if (record->field_count == 0 || !has_right_width(scanner, record)) return;
    const bool repeats = repeats_previous(scanner, record);
    const int64_t name = repeats ? 0 : read_key(scanner, &scanner->keys[scanner->name_key], record);
    scanner->last_row_was_clean = repeats || names_a_row(scanner, record, name);
    if (!scanner->last_row_was_clean) return;

    const size_t row = scanner->segment->row_count++;
    if (row == scanner->capacity) grow_rows(scanner);
    const size_t stride = scanner->capacity;
    int64_t *value = scanner->scratch->rows.items + row;
    value[ROW_OFFSET * stride] = (int64_t)(record->start - scanner->first_position);
    value[ROW_EXTRA_LINES * stride] = (int64_t)(scanner->segment->line_count - row);
    value += ROW_KEYS * stride;
    for (size_t i = 0, count = scanner->key_count; i < count; i++, value += stride) {
        const Key *key = &scanner->keys[i];
        *value = repeats && !key->varies  ? value[-1]
                 : i == scanner->name_key ? name
                                          : read_key(scanner, key, record);
    }
    if (scanner->file->mark_count > 0) take_marks(scanner, record);
}

static void scanner_init(Scanner *scanner, const CsvFile *file, Scratch *scratch)
{
    *scanner = (Scanner){.file = file, .scratch = scratch, .key_count = MIN(file->keys.count, MOST_KEYS)};
    scanner->segment = memory_zeroed(1, sizeof(Segment));
    scanner->segment->start = UINT64_MAX;
    scanner->segment->keys = memory_zeroed(file->keys.count, sizeof(Packed));
    scanner->segment->misfits = memory_zeroed(file->keys.count, sizeof(Misfits));
    const CsvField *fields = file->layout.fields.items;
    for (size_t i = 0; i < scanner->key_count; i++) {
        const size_t field = file->keys.items[i];
        scanner->keys[i] = (Key){field, fields[field].type,
                                 field >= file->layout.varying_first && field < file->layout.varying_end};
        if (field == file->layout.name_field) scanner->name_key = i;
    }
    scratch->marks.count = 0;
    grow_rows(scanner);
}

static void pack(const Scanner *scanner)
{
    Segment *segment = scanner->segment;
    segment->offsets = packed_from(row_column(scanner, ROW_OFFSET), segment->row_count);
    segment->extra_lines = packed_from(row_column(scanner, ROW_EXTRA_LINES), segment->row_count);
    segment->marks = packed_from(scanner->scratch->marks.items, scanner->scratch->marks.count);
    for (size_t i = 0; i < scanner->key_count; i++)
        segment->keys[i] = packed_from(row_column(scanner, ROW_KEYS + i), segment->row_count);
}

/* `text` starts at `offset`, one byte before the chunk, and records may start before `limit` in it. False if
 * the text ends inside one of them. */
static bool scan_text(Scanner *scanner, Span text, uint64_t offset, size_t limit, bool is_last)
{
    Segment *segment = scanner->segment;
    Span skipped = {0};
    span_next_line(&(Span){text.bytes, MIN(text.length, limit)}, &skipped);
    scanner->first_position = skipped.length + 1;
    if (scanner->first_position >= limit || scanner->first_position > text.length) {
        segment->ends_input = text.length < limit;
        return true;
    }

    RecordReader *reader = &scanner->scratch->records;
    records_start(reader, scanner->file->layout.dialect, text, scanner->first_position, is_last);
    segment->start = offset + scanner->first_position;
    /* Where the input is known to be cut, a last record without a line end may have lost digits. */
    const bool is_cut = is_last && bytes_are_cut_short(scanner->file->bytes);
    for (Record record; reader->position < limit && !segment->fatal.message;
         segment->line_count += record.line_ends) {
        const RecordStatus status = records_next(reader, &record);
        if (is_cut && status == RECORD_READ && record.field_count > 0 && reader->position == text.length &&
            !ends_a_line(text, text.length - 1))
            leave_out(scanner, "the data ends inside it");
        else if (status == RECORD_READ)
            take_record(scanner, &record);
        else if (status == RECORD_BAD_QUOTE)
            leave_out(scanner, "a quote is misplaced or never closed");
        else if (status == RECORD_INCOMPLETE)
            return false;
        else
            break;
    }
    segment->end = offset + reader->position;
    segment->ends_input = is_last && reader->position == text.length;
    pack(scanner);
    return true;
}

Segment *segment_scan(CsvFile *file, Task *task, uint64_t from, uint64_t until)
{
    Scratch *scratch = scratch_borrow(file);
    const size_t limit = (size_t)(until - from) + 1;
    Segment *segment = NULL;
    Span text;
    for (size_t overlap = FIRST_OVERLAP_BYTES + strlen(file->layout.header);
         !segment && scratch_read(scratch, file, task, from - 1, limit + overlap, &text); overlap *= 4) {
        Scanner scanner;
        scanner_init(&scanner, file, scratch);
        segment = scanner.segment;
        if (scan_text(&scanner, text, from - 1, limit, text.length < limit + overlap)) break;
        if (overlap >> 20 >= LONGEST_RECORD_MIB) {
            segment->fatal =
                (RecordFault){segment->line_count,
                              strings_printf(file->engine->strings,
                                             "a quote is never closed, or the record is longer than %d MiB",
                                             LONGEST_RECORD_MIB)};
        } else {
            segment_delete(file, segment);
            segment = NULL;
        }
    }
    scratch_return(file, scratch);
    return segment;
}

void segment_delete(const CsvFile *file, Segment *segment)
{
    if (!segment) return;
    packed_done(&segment->offsets);
    packed_done(&segment->extra_lines);
    packed_done(&segment->marks);
    for (size_t i = 0; i < file->keys.count; i++) packed_done(&segment->keys[i]);
    free(segment->keys);
    free(segment->misfits);
    free(segment->left_out.items);
    free(segment);
}
