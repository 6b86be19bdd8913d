/* Scans one chunk of a delimited file. */
#include "scanner.h"

enum {
    FIRST_OVERLAP_BYTES = 4096, /* read past the chunk, for its last record */
    FIRST_ROW_CAPACITY = 4136,  /* no power of two, or a row's columns would all compete for one cache set */
};

void grow_rows(Scanner *scanner)
{
    const size_t old = scanner->capacity;
    const size_t columns = ROW_KEYS + scanner->key_count;
    scanner->capacity = MAX(old * 2, FIRST_ROW_CAPACITY);
    ARRAY_RESERVE(&scanner->scratch->rows, scanner->capacity * columns);
    int64_t *values = scanner->scratch->rows.items;
    for (size_t i = columns; i-- > 1;)
        memmove(row_column(scanner, i), values + i * old, old * sizeof *values);
}

static void leave_out_as(Scanner *scanner, const char *why, bool has_other_width)
{
    Segment *segment = scanner->segment;
    if (segment->rows_left_out++ < LISTED_FAULTS)
        ARRAY_PUSH(&segment->left_out, (RecordFault){segment->line_count, why, has_other_width});
}

static void leave_out(Scanner *scanner, const char *why)
{
    leave_out_as(scanner, why, false);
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
    leave_out_as(scanner,
                 strings_printf(scanner->file->engine->strings, "%s, where the header has %zu",
                                label_plural(record->field_count, "field", "fields").text, width),
                 true);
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
        if (layout->fields.items[i].name &&
            !span_equals_ignoring_case(name, span_trim(record_field(record, i))))
            scanner->segment->fatal = (RecordFault){
                scanner->segment->line_count, "a second header, with other columns: split the file here"};
    }
}

int64_t convert_key(Scanner *scanner, const Key *key, Span cell, uint64_t line)
{
    CellReader *cells = &scanner->scratch->cells;
    Value value;
    if (cell_read(cells, key->type, key->prefix ? cell_without_prefix(cell, key->prefix) : cell, &value))
        return value.tag == VALUE_INTEGER ? (int64_t)value.integer : PACKED_MISSING;
    misfits_add(&scanner->segment->misfits[key - scanner->keys], cells, cell, line);
    scanner->repeats.before.bytes = NULL; /* each misfit is to be counted */
    return PACKED_MISSING;
}

static inline int64_t read_key(Scanner *scanner, const Key *key, const Record *record, Span extent,
                               uint64_t line)
{
    if (field_is_text(key->type))
        return cell_read_text(&scanner->scratch->cells, key->type, record_content(record, extent))->code;
    int64_t code = 0;
    return number_parse_digits(extent, &code)
               ? code
               : convert_key(scanner, key, record_content(record, extent), line);
}

static void take_marks(Scanner *scanner, const Record *record)
{
    const CsvFile *file = scanner->file;
    Scratch *scratch = scanner->scratch;
    int64_t *mark = ARRAY_RESERVE(&scratch->marks, scratch->marks.count + file->mark_count);
    mark += scratch->marks.count;
    scratch->marks.count += file->mark_count;
    const IndexArray located = file->located;
    const Span *extents = scanner->extents;
    const char *start = record->separators ? record->separators->record.bytes : NULL;
    for (size_t i = 0; i < located.count; i++)
        if ((located.items[i] + 1) % FIELDS_PER_MARK == 0 || i + 1 == located.count)
            *mark++ = start ? extents[i].bytes + extents[i].length + 1 - start : PACKED_MISSING;
}

static inline size_t add_row(Scanner *scanner, size_t start)
{
    const size_t row = scanner->segment->row_count++;
    if (row == scanner->capacity) grow_rows(scanner);
    row_column(scanner, ROW_OFFSET)[row] = (int64_t)(start - scanner->first_position);
    row_column(scanner, ROW_EXTRA_LINES)[row] = (int64_t)(scanner->segment->line_count - row);
    return row;
}

static void take_repeats(Scanner *scanner, RecordReader *reader, size_t limit)
{
    Segment *segment = scanner->segment;
    const size_t first = segment->row_count;
    int64_t *offsets = row_column(scanner, ROW_OFFSET) + first;
    const RepeatRows rows = {scanner->capacity - first, offsets,
                             row_column(scanner, ROW_KEYS + scanner->varying_key) + first};
    const size_t count = repeats_take(&scanner->repeats, reader, &scanner->scratch->cells, limit, rows);
    int64_t *extra_lines = row_column(scanner, ROW_EXTRA_LINES) + first;
    const int64_t extra = (int64_t)(segment->line_count - first);
    const int64_t origin = (int64_t)scanner->first_position;
    for (size_t i = 0; i < count; i++) {
        offsets[i] -= origin;
        extra_lines[i] = extra;
    }
    segment->row_count += count;
    segment->line_count += count;
}

static void expect_repeats(Scanner *scanner, const Record *record)
{
    const CsvFile *file = scanner->file;
    if (record->separators && file->mark_count == 0 && record->field_count == file->layout.fields.count)
        repeats_expect(&scanner->repeats, record, (uint32_t)file->layout.varying_field);
    else
        scanner->repeats.before.bytes = NULL;
}

static inline bool names_a_row(Scanner *scanner, const Record *record, int64_t name)
{
    if (is_field_name(scanner->file, name) && is_header(scanner, record)) {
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
    const uint64_t line = scanner->segment->line_count;
    record_locate(record, file->located.items, file->located.count, scanner->extents);
    const Key *name_key = &scanner->keys[scanner->name_key];
    const int64_t name = read_key(scanner, name_key, record, extents[name_key->extent], line);
    if (!names_a_row(scanner, record, name)) return;
    if (scanner->varying_key < MOST_KEYS) expect_repeats(scanner, record);

    const size_t row = add_row(scanner, record->start);
    const size_t run = scanner->segment->run_count++;
    row_column(scanner, ROW_REPEATS_BEFORE)[run] = (int64_t)(row - run);
    for (size_t i = 0; i < scanner->key_count; i++) {
        const Key *key = &scanner->keys[i];
        row_column(scanner, ROW_KEYS + i)[i == scanner->varying_key ? row : run] =
            key == name_key ? name : read_key(scanner, key, record, extents[key->extent], line);
    }
    if (file->mark_count > 0) take_marks(scanner, record);
}

/* The input's last record, which has no line end. */
static void take_unended(Scanner *scanner, const Record *record)
{
    Segment *segment = scanner->segment;
    const size_t rows = segment->row_count;
    if (record->field_count < scanner->file->layout.fields.count && !is_blank_from(record, 0))
        leave_out(scanner, "the file ends inside it");
    else
        take_record(scanner, record);
    segment->ends_in_doubt = scanner->ending == ENDING_DOUBTFUL && segment->row_count > rows;
}

static void scanner_init(Scanner *scanner, const CsvFile *file, Scratch *scratch)
{
    *scanner = (Scanner){.file = file,
                         .scratch = scratch,
                         .key_count = MIN(file->keys.count, MOST_KEYS),
                         .varying_key = MOST_KEYS};
    scanner->segment = memory_zeroed(1, sizeof(Segment));
    scanner->segment->start = UINT64_MAX;
    scanner->segment->keys = memory_zeroed(file->keys.count, sizeof(Packed));
    scanner->segment->misfits = memory_zeroed(file->keys.count, sizeof(Misfits));
    const CsvField *fields = file->layout.fields.items;
    for (uint32_t i = 0, extent = 0; i < scanner->key_count; i++) {
        const uint32_t field = file->keys.items[i];
        while (file->located.items[extent] != field) extent++;
        scanner->keys[i] = (Key){fields[field].type, extent, fields[field].prefix};
        if (field == file->layout.name_field) scanner->name_key = i;
        if (field_varies(file, field)) scanner->varying_key = i;
    }
    scanner->repeats.type = fields[file->layout.varying_field].type;
    const bool in_batches = suits_batches(file);
    scanner->next_batch = in_batches ? 0 : SIZE_MAX;
    scanner->extents = ARRAY_RESERVE(&scratch->extents, file->located.count * (in_batches ? BATCH_ROWS : 1));
    scratch->marks.count = 0;
    grow_rows(scanner);
}

static void pack(const Scanner *scanner)
{
    Segment *segment = scanner->segment;
    segment->offsets = packed_from(row_column(scanner, ROW_OFFSET), segment->row_count);
    segment->extra_lines = packed_from(row_column(scanner, ROW_EXTRA_LINES), segment->row_count);
    segment->marks = packed_from(scanner->scratch->marks.items, scanner->scratch->marks.count);
    segment->repeats_before = packed_from(row_column(scanner, ROW_REPEATS_BEFORE), segment->run_count);
    for (size_t i = 0; i < scanner->key_count; i++)
        segment->keys[i] = packed_from(row_column(scanner, ROW_KEYS + i),
                                       i == scanner->varying_key ? segment->row_count : segment->run_count);
}

/* Takes the records that start before `limit`. False if the text ends inside one of them. */
static bool take_records(Scanner *scanner, RecordReader *reader, size_t limit, bool is_last)
{
    Segment *segment = scanner->segment;
    const Span text = reader->text;
    for (Record record; reader->position < limit && !segment->fatal.message;
         segment->line_count += record.line_ends) {
        record.line_ends = 0;
        if (scanner->repeats.before.bytes) take_repeats(scanner, reader, limit);
        if (reader->position >= limit) break;
        if (segment->row_count >= scanner->next_batch && take_batch(scanner, reader, limit)) continue;
        const RecordStatus status = records_next(reader, &record);
        if (is_last && status == RECORD_READ && record.field_count > 0 && reader->position == text.length &&
            text.bytes[text.length - 1] != '\n' && text.bytes[text.length - 1] != '\r')
            take_unended(scanner, &record);
        else if (status == RECORD_READ)
            take_record(scanner, &record);
        else if (status == RECORD_BAD_QUOTE)
            leave_out(scanner, "a quote is misplaced or never closed");
        else if (status == RECORD_INCOMPLETE && !is_last)
            return false;
        else
            break; /* at the end, or at a record that is still being written */
    }
    return true;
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
    records_start(reader, scanner->file->layout.dialect, text, scanner->first_position,
                  is_last && scanner->file->limit == NO_LIMIT);
    segment->start = offset + scanner->first_position;
    for (size_t hole = 0; hole < limit && reader->position >= hole && !segment->fatal.message;) {
        hole = records_find_hole(reader);
        if (!take_records(scanner, reader, MIN(hole, limit), is_last)) return false;
        if (hole >= limit || reader->position != hole || segment->fatal.message) continue;
        const char *why = records_skip_hole(reader, scanner->file->engine->strings);
        if (!why) return false;
        leave_out(scanner, why);
        segment->line_count += ends_a_line(text, reader->position - 1);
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
    const uint64_t readable = file->limit - MIN(from - 1, file->limit);
    Segment *segment = NULL;
    Span text;
    for (size_t overlap = FIRST_OVERLAP_BYTES + strlen(file->layout.header);
         !segment && scratch_read(scratch, file, task, from - 1, MIN(limit + overlap, readable), &text);
         overlap *= 4) {
        const bool is_last = text.length < limit + overlap;
        Ending ending = ENDING_WHOLE;
        if (is_last && text.length > 1 && file->limit == NO_LIMIT &&
            !ending_judge(file->bytes, task, from - 1 + text.length, file->layout.dialect.delimiter, &ending))
            break;
        Scanner scanner;
        scanner_init(&scanner, file, scratch);
        scanner.ending = ending;
        segment = scanner.segment;
        if (scan_text(&scanner, text, from - 1, limit, is_last)) break;
        if (overlap >> 20 >= LONGEST_RECORD_MIB) {
            const char *what = text.bytes[text.length - 1] ? "the record" : "a stretch of NUL bytes";
            segment->fatal = (RecordFault){
                segment->line_count,
                strings_printf(file->engine->strings, "%s is longer than %d MiB", what, LONGEST_RECORD_MIB)};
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
    packed_done(&segment->repeats_before);
    for (size_t i = 0; i < file->keys.count; i++) packed_done(&segment->keys[i]);
    free(segment->keys);
    free(segment->misfits);
    free(segment->left_out.items);
    free(segment);
}
