/* Scans one chunk of a delimited file. */
#include "csv_index.h"

enum {
    FIRST_OVERLAP_BYTES = 4096, /* read past the chunk, for its last record */
    LONGEST_RECORD_MIB = 16,
    FIRST_ROW_CAPACITY = 4136, /* no power of two, or a row's columns would all compete for one cache set */
    MOST_KEYS = 16,
};

/* The columns that a scan collects; the keys follow these. */
enum { ROW_OFFSET, ROW_EXTRA_LINES, ROW_KEYS };

typedef struct Key {
    FieldType type;
    uint32_t extent; /* its place among the fields that are located */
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
    size_t varying_key;
    Span *extents;       /* of the file's located fields, in the record at hand */
    Span before_varying; /* the rest of the previous row's record; without bytes if it cannot be repeated */
    Span after_varying;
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
    scanner->before_varying.bytes = NULL; /* each misfit is to be counted */
    return PACKED_MISSING;
}

static inline int64_t read_key(Scanner *scanner, const Key *key, const Record *record, Span extent)
{
    if (field_is_text(key->type))
        return cell_read_text(&scanner->scratch->cells, key->type, record_content(record, extent))->code;
    int64_t code = 0;
    return number_parse_digits(extent, &code) ? code
                                              : convert_key(scanner, key, record_content(record, extent));
}

static void take_marks(Scanner *scanner, const Record *record)
{
    const CsvFile *file = scanner->file;
    for (size_t i = 0; i < file->located.count; i++) {
        const size_t after = file->located.items[i] + 1;
        if (after % FIELDS_PER_MARK != 0 && after != file->layout.fields.count) continue;
        const Span extent = scanner->extents[i];
        ARRAY_PUSH(&scanner->scratch->marks,
                   record->separators ? extent.bytes + extent.length + 1 - record->separators->record.bytes
                                      : PACKED_MISSING);
    }
}

/* Gives the new row's first key; the others follow `capacity` apart. */
static inline int64_t *add_row(Scanner *scanner, size_t start)
{
    const size_t row = scanner->segment->row_count++;
    if (row == scanner->capacity) grow_rows(scanner);
    row_column(scanner, ROW_OFFSET)[row] = (int64_t)(start - scanner->first_position);
    row_column(scanner, ROW_EXTRA_LINES)[row] = (int64_t)(scanner->segment->line_count - row);
    return row_column(scanner, ROW_KEYS) + row;
}

/* Sets the extents of the two fields that vary, which start at `first`, and gives what follows them. */
static inline Span locate_varying(const Record *record, uint32_t first, Span *extents)
{
    record_locate(record, (uint32_t[]){first, first + 1}, 2, extents);
    const Span all = record->separators->record;
    return span_between(extents[1].bytes + extents[1].length, all.bytes + all.length);
}

/* Takes the next record if it is the previous row's but for the varying fields. Comparing the rest costs far
 * less than scanning it and reading its keys. */
static inline bool take_repeat(Scanner *scanner, RecordReader *reader)
{
    const Span before = scanner->before_varying;
    const Span rest = {reader->text.bytes + reader->position, reader->text.length - reader->position};
    if (!before.bytes || rest.length <= before.length || memcmp(rest.bytes, before.bytes, before.length) != 0)
        return false;
    const CsvLayout *layout = &scanner->file->layout;
    Separators *separators = &reader->separators;
    if (!separators->find(separators, (Span){rest.bytes + before.length, rest.length - before.length}) ||
        separators->field_count != layout->fields.count - layout->varying_field)
        return false;
    const Record tail = {.separators = separators};
    Span varying[2];
    if (!span_equals(locate_varying(&tail, 0, varying), scanner->after_varying)) return false;

    int64_t *values = add_row(scanner, reader->position);
    const size_t stride = scanner->capacity;
    for (int64_t *value = values, *end = values + scanner->key_count * stride; value < end; value += stride)
        *value = value[-1];
    values[scanner->varying_key * stride] =
        read_key(scanner, &scanner->keys[scanner->varying_key], &tail, varying[0]);
    reader->position += before.length + separators->record.length + 1;
    scanner->segment->line_count++;
    return true;
}

static void expect_repeats(Scanner *scanner, const Record *record)
{
    const CsvFile *file = scanner->file;
    scanner->before_varying.bytes = NULL;
    if (!record->separators || file->mark_count > 0 || record->field_count != file->layout.fields.count)
        return;
    Span varying[2];
    scanner->after_varying = locate_varying(record, (uint32_t)file->layout.varying_field, varying);
    scanner->before_varying = span_between(record->separators->record.bytes, varying[0].bytes);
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
    const CsvFile *file = scanner->file;
    const Span *extents = scanner->extents;
    record_locate(record, file->located.items, file->located.count, scanner->extents);
    const Key *name_key = &scanner->keys[scanner->name_key];
    const int64_t name = read_key(scanner, name_key, record, extents[name_key->extent]);
    if (!names_a_row(scanner, record, name)) return;
    if (file->layout.varying_field > 0) expect_repeats(scanner, record);

    int64_t *value = add_row(scanner, record->start);
    const size_t stride = scanner->capacity;
    for (const Key *key = scanner->keys, *end = key + scanner->key_count; key < end; key++, value += stride)
        *value = key == name_key ? name : read_key(scanner, key, record, extents[key->extent]);
    if (file->mark_count > 0) take_marks(scanner, record);
}

static void scanner_init(Scanner *scanner, const CsvFile *file, Scratch *scratch)
{
    *scanner = (Scanner){.file = file, .scratch = scratch, .key_count = MIN(file->keys.count, MOST_KEYS)};
    scanner->segment = memory_zeroed(1, sizeof(Segment));
    scanner->segment->start = UINT64_MAX;
    scanner->segment->keys = memory_zeroed(file->keys.count, sizeof(Packed));
    scanner->segment->misfits = memory_zeroed(file->keys.count, sizeof(Misfits));
    const CsvField *fields = file->layout.fields.items;
    for (uint32_t i = 0, extent = 0; i < scanner->key_count; i++) {
        const uint32_t field = file->keys.items[i];
        while (file->located.items[extent] != field) extent++;
        scanner->keys[i] = (Key){fields[field].type, extent};
        if (field == file->layout.name_field) scanner->name_key = i;
        if (field == file->layout.varying_field) scanner->varying_key = i;
    }
    scanner->extents = ARRAY_RESERVE(&scratch->extents, file->located.count);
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
        record.line_ends = 0;
        if (take_repeat(scanner, reader)) continue;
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
