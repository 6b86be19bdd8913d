#include "csv_index.h"

#include "digits.h"
#include "streaks.h"

#include <countertop/model/cache.h>

enum {
    MOST_KEYS = 16,
    FIRST_OVERLAP_BYTES = 4096, /* read past the chunk, for its last record */
    FIRST_ROWS = 4136,          /* no power of two, or a row's columns would all compete for one cache set */
    FIRST_WIDE_ROWS = 264,
    BATCH_BYTES_PER_FIELD = 1024,    /* in the first batch, before the length of a row is known */
    AIMED_ROWS = BATCH_ROWS * 3 / 4, /* so that little is scanned beyond the most that a batch takes */
};

struct ScratchPool {
    pthread_mutex_t lock;
    Scratch *idle;
};

static void scratch_delete(Scratch *scratch)
{
    free(scratch->bytes.items);
    records_done(&scratch->records);
    cell_reader_done(&scratch->cells);
    known_texts_done(&scratch->texts);
    free(scratch->rows.items);
    free(scratch->checkpoints.items);
    free(scratch->extents.items);
    free(scratch);
}

static void *pool_new(Task *task, const void *context)
{
    (void)task, (void)context;
    return memory_copy(&(ScratchPool){PTHREAD_MUTEX_INITIALIZER}, 1, sizeof(ScratchPool));
}

static void pool_delete(void *value)
{
    ScratchPool *pool = value;
    for (Scratch *scratch = NULL; (scratch = pool->idle) != NULL; scratch_delete(scratch))
        pool->idle = scratch->next;
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

ScratchPool *scratch_pool_of(const Engine *engine)
{
    return once_get(engine->buffers, &(Task){0}, pool_new, NULL, pool_delete);
}

Scratch *scratch_borrow(CsvFile *file)
{
    pthread_mutex_lock(&file->buffers->lock);
    Scratch *scratch = file->buffers->idle;
    if (scratch) file->buffers->idle = scratch->next;
    pthread_mutex_unlock(&file->buffers->lock);
    if (!scratch) scratch = memory_zeroed(1, sizeof *scratch);
    scratch->cells.strings = file->engine->strings;
    scratch->cells.is_delimited = true;
    scratch->cells.mark = file->layout.mark;
    return scratch;
}

void scratch_return(CsvFile *file, Scratch *scratch)
{
    pthread_mutex_lock(&file->buffers->lock);
    scratch->next = file->buffers->idle;
    file->buffers->idle = scratch;
    pthread_mutex_unlock(&file->buffers->lock);
}

bool scratch_read(Scratch *scratch, const CsvFile *file, Task *task, uint64_t offset, size_t length,
                  Span *text)
{
    ARRAY_RESERVE(&scratch->bytes, length + SCAN_PADDING);
    *text = (Span){scratch->bytes.items, 0};
    if (!bytes_read(file->bytes, task, offset, scratch->bytes.items, length, &text->length)) return false;
    memset(scratch->bytes.items + text->length, 0, SCAN_PADDING);
    return true;
}

/* The columns that a scan collects; the keys follow these, and then the kept numbers. Segment says which are
 * by streak. */
enum { ROW_OFFSET, ROW_EXTRA_LINES, ROW_CONTINUATIONS, ROW_KEYS };

typedef struct Key {
    FieldType type;
    uint32_t field;
    uint32_t extent; /* its place among the fields that are located */
    const char *prefix;
} Key;

/* The state of one chunk's scan. */
typedef struct Scanner {
    CsvFile *file;
    Scratch *scratch;
    Segment *segment;
    Ending ending;         /* of the input, where the text reaches it */
    size_t first_position; /* of the segment, in the text */
    size_t capacity;       /* rows, in each of the scratch columns */
    Key keys[MOST_KEYS];
    size_t key_count;
    size_t number_count; /* 0 once the kept ones have used up their share of the memory */
    size_t name_key;
    size_t varying_key; /* MOST_KEYS if there is none */
    Span *extents;      /* of the file's located fields, in the record at hand */
    Streak streak;
    size_t batch_bytes; /* 0 for a file that is not read in batches */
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

static void grow_rows(Scanner *scanner)
{
    const size_t old = scanner->capacity;
    const size_t columns = ROW_KEYS + scanner->key_count + scanner->number_count;
    scanner->capacity = old > 0                                                      ? old * 2
                        : scanner->file->layout.fields.count > FIELDS_PER_CHECKPOINT ? FIRST_WIDE_ROWS
                                                                                     : FIRST_ROWS;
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

/* Judges a record whose name is that of a field. A kernel may have such a name too, but its row has numbers.
 */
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

/* For a key that is neither text nor plain digits. `line` counts from the segment's first. */
static int64_t convert_key(Scanner *scanner, const Key *key, Span cell, uint64_t line)
{
    CellReader *cells = &scanner->scratch->cells;
    Value value;
    if (cell_read(cells, key->type, key->prefix ? cell_without_prefix(cell, key->prefix) : cell, &value))
        return value.tag == VALUE_INTEGER ? (int64_t)value.integer : PACKED_MISSING;
    misfits_add(&scanner->segment->misfits[key - scanner->keys], cells, cell, line);
    scanner->streak.before.bytes = NULL; /* a streak would repeat this misfit without counting it */
    return PACKED_MISSING;
}

/* A name of numbers only shows that its row is one, so just a word in its place is interned. */
static int64_t read_number_as_name(Scanner *scanner, Span cell)
{
    enum { NO_STRING = -1 };
    CellReader *cells = &scanner->scratch->cells;
    Value value;
    int64_t digits = 0;
    return number_parse_digits(cell, &digits) ||
                   (number_parse(cell, cells->mark, &value) && value_is_number(value))
               ? NO_STRING
               : cell_read_text(cells, FIELD_TEXT, cell)->code;
}

static inline int64_t read_key(Scanner *scanner, const Key *key, const Record *record, Span extent,
                               uint64_t line)
{
    if (field_is_text(key->type))
        return cell_read_text(&scanner->scratch->cells, key->type, record_content(record, extent))->code;
    if (key->type == FIELD_NUMBER) return read_number_as_name(scanner, record_content(record, extent));
    int64_t code = 0;
    return number_parse_digits(extent, &code)
               ? code
               : convert_key(scanner, key, record_content(record, extent), line);
}

static void take_checkpoints(Scanner *scanner, const Record *record)
{
    const CsvFile *file = scanner->file;
    Scratch *scratch = scanner->scratch;
    int64_t *checkpoint =
        ARRAY_RESERVE(&scratch->checkpoints, scratch->checkpoints.count + file->checkpoint_count);
    checkpoint += scratch->checkpoints.count;
    scratch->checkpoints.count += file->checkpoint_count;
    const IndexArray located = file->located;
    const Span *extents = scanner->extents;
    const char *start = record->separators ? record->separators->record.bytes : NULL;
    for (size_t i = 0; i < located.count; i++)
        if ((located.items[i] + 1) % FIELDS_PER_CHECKPOINT == 0 || i + 1 == located.count)
            *checkpoint++ = start ? extents[i].bytes + extents[i].length + 1 - start : PACKED_MISSING;
}

static inline size_t add_row(Scanner *scanner, size_t start)
{
    const size_t row = scanner->segment->row_count++;
    if (row == scanner->capacity) grow_rows(scanner);
    row_column(scanner, ROW_OFFSET)[row] = (int64_t)(start - scanner->first_position);
    row_column(scanner, ROW_EXTRA_LINES)[row] = (int64_t)(scanner->segment->line_count - row);
    return row;
}

static void continue_streak(Scanner *scanner, RecordReader *reader, size_t limit)
{
    Segment *segment = scanner->segment;
    const size_t first = segment->row_count;
    int64_t *offsets = row_column(scanner, ROW_OFFSET) + first;
    const StreakRows rows = {scanner->capacity - first, offsets,
                             row_column(scanner, ROW_KEYS + scanner->varying_key) + first};
    const size_t count = streak_take(&scanner->streak, reader, &scanner->scratch->cells, limit, rows);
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

static void begin_streak(Scanner *scanner, const Record *record)
{
    const CsvFile *file = scanner->file;
    if (record->separators && file->checkpoint_count == 0 && record->field_count == file->layout.fields.count)
        streak_begin(&scanner->streak, record, (uint32_t)file->layout.varying_field);
    else
        scanner->streak.before.bytes = NULL;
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

static inline int64_t *number_column(const Scanner *scanner, size_t number)
{
    return row_column(scanner, ROW_KEYS + scanner->key_count + number);
}

static void take_numbers(Scanner *scanner, const Record *record, size_t row)
{
    const IndexArray numbers = scanner->file->numbers;
    record_locate(record, numbers.items, numbers.count, scanner->extents);
    for (size_t i = 0; i < numbers.count; i++)
        if (!number_parse_digits(scanner->extents[i], number_column(scanner, i) + row))
            scanner->segment->numbers[i].has_missing = true;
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
    if (scanner->varying_key < MOST_KEYS) begin_streak(scanner, record);

    const size_t row = add_row(scanner, record->start);
    const size_t streak = scanner->segment->streak_count++;
    row_column(scanner, ROW_CONTINUATIONS)[streak] = (int64_t)(row - streak);
    for (size_t i = 0; i < scanner->key_count; i++) {
        const Key *key = &scanner->keys[i];
        row_column(scanner, ROW_KEYS + i)[i == scanner->varying_key ? row : streak] =
            key == name_key ? name : read_key(scanner, key, record, extents[key->extent], line);
    }
    if (file->checkpoint_count > 0) take_checkpoints(scanner, record);
    if (scanner->number_count > 0) take_numbers(scanner, record, row);
}

/* Gives the key's values in the batch's rows. */
static const int64_t *read_batch_key(Scanner *scanner, size_t index, const Batch *batch)
{
    const Key *key = &scanner->keys[index];
    const ScanPath path = scanner->file->layout.dialect.path;
    int64_t *values = row_column(scanner, ROW_KEYS + index) + scanner->segment->row_count;
    if (field_is_text(key->type)) {
        known_texts_read(&scanner->scratch->texts, path, &scanner->scratch->cells, key->type, batch,
                         key->field, values);
        return values;
    }
    if (key->type == FIELD_NUMBER) {
        for (size_t row = 0; row < batch->rows; row++)
            values[row] = read_number_as_name(scanner, regular_content(batch_extent(batch, row, key->field)));
        return values;
    }
    for (size_t row = 0;
         (row = digits_read(path, batch, key->field, row, values, &(uint64_t){0})) < batch->rows; row++)
        values[row] = convert_key(scanner, key, regular_content(batch_extent(batch, row, key->field)),
                                  scanner->segment->line_count + row);
    return values;
}

static void read_batch_numbers(const Scanner *scanner, const Batch *batch)
{
    const CsvFile *file = scanner->file;
    Segment *segment = scanner->segment;
    for (size_t i = 0; i < scanner->number_count; i++)
        if (!segment->numbers[i].has_missing &&
            digits_read(file->layout.dialect.path, batch, file->numbers.items[i], 0,
                        number_column(scanner, i) + segment->row_count, &(uint64_t){0}) < batch->rows)
            segment->numbers[i].has_missing = true;
}

/* The batch ends before a row whose name is empty or may be a repeated header's, which take_record must
 * judge. */
static void read_batch_keys(Scanner *scanner, Batch *batch)
{
    const int64_t *names = read_batch_key(scanner, scanner->name_key, batch);
    size_t rows = 0;
    while (rows < batch->rows && names[rows] != PACKED_MISSING && !is_field_name(scanner->file, names[rows]))
        rows++;
    batch->rows = rows;
    for (size_t i = 0; i < scanner->key_count; i++)
        if (i != scanner->name_key) read_batch_key(scanner, i, batch);
}

/* Takes regular records that end before `limit`, each as a streak of its own. False if it took none. */
static bool take_batch(Scanner *scanner, RecordReader *reader, size_t limit)
{
    const CsvFile *file = scanner->file;
    Segment *segment = scanner->segment;
    const size_t first = segment->row_count;
    Batch batch = records_find_batch(reader, file->layout.fields.count,
                                     MIN(limit, reader->position + scanner->batch_bytes));
    if (batch.rows == 0) return false;
    scanner->batch_bytes = MIN(batch_row_start(&batch, batch.rows) / batch.rows * AIMED_ROWS, BATCH_BYTES);
    if (first + batch.rows > scanner->capacity) grow_rows(scanner);
    read_batch_keys(scanner, &batch);
    read_batch_numbers(scanner, &batch);

    int64_t *offsets = row_column(scanner, ROW_OFFSET) + first;
    int64_t *extra_lines = row_column(scanner, ROW_EXTRA_LINES) + first;
    const size_t offset = reader->position - scanner->first_position;
    const int64_t extra = (int64_t)(segment->line_count - first);
    for (size_t row = 0; row < batch.rows; row++) {
        offsets[row] = (int64_t)(offset + batch_row_start(&batch, row));
        extra_lines[row] = extra;
    }
    memset(row_column(scanner, ROW_CONTINUATIONS) + first, 0, batch.rows * sizeof(int64_t));
    segment->streak_count = segment->row_count += batch.rows;
    segment->line_count += batch.rows;
    reader->position += batch_row_start(&batch, batch.rows);
    return batch.rows > 0;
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

static void scanner_init(Scanner *scanner, CsvFile *file, Scratch *scratch)
{
    *scanner = (Scanner){.file = file,
                         .scratch = scratch,
                         .key_count = MIN(file->keys.count, MOST_KEYS),
                         .varying_key = MOST_KEYS};
    scanner->segment = memory_zeroed(1, sizeof(Segment));
    scanner->segment->start = UINT64_MAX;
    scanner->segment->keys = memory_zeroed(file->keys.count, sizeof(Packed));
    if (file->numbers.count > 0 && cache_can_set_aside(file->engine->cache)) {
        scanner->number_count = file->numbers.count;
        scanner->segment->numbers = memory_zeroed(file->numbers.count, sizeof(Packed));
    }
    scanner->segment->misfits = memory_zeroed(file->keys.count, sizeof(BadCells));
    const CsvField *fields = file->layout.fields.items;
    for (uint32_t i = 0, extent = 0; i < scanner->key_count; i++) {
        const uint32_t field = file->keys.items[i];
        while (file->located.items[extent] != field) extent++;
        scanner->keys[i] = (Key){fields[field].type, field, extent, fields[field].prefix};
        if (field == file->layout.name_field) scanner->name_key = i;
        if (field_varies(file, field)) scanner->varying_key = i;
    }
    scanner->streak.type = fields[file->layout.varying_field].type;
    scanner->batch_bytes =
        file->is_batched ? MIN(file->layout.fields.count * BATCH_BYTES_PER_FIELD, BATCH_BYTES) : 0;
    scanner->extents = ARRAY_RESERVE(&scratch->extents, MAX(file->located.count, file->numbers.count));
    scratch->checkpoints.count = 0;
    grow_rows(scanner);
}

/* Packs a column into `*room`, and moves that on. With no room yet it only measures, and gives the bytes. */
static size_t pack_column(Packed *packed, const int64_t *values, size_t count, char **room)
{
    if (!*room) packed->width = packed_width(values, count);
    const size_t bytes = (packed->width * count + sizeof *values - 1) / sizeof *values * sizeof *values;
    if (!*room) return bytes;
    *packed = packed_in(*room, packed->width, values, count);
    *room += bytes;
    return bytes;
}

static size_t pack_columns(const Scanner *scanner, char *room)
{
    Segment *segment = scanner->segment;
    const size_t rows = segment->row_count;
    size_t bytes = pack_column(&segment->lengths, row_column(scanner, ROW_OFFSET), rows, &room);
    bytes += pack_column(&segment->extra_lines, row_column(scanner, ROW_EXTRA_LINES), rows, &room);
    bytes += pack_column(&segment->checkpoints, scanner->scratch->checkpoints.items,
                         scanner->scratch->checkpoints.count, &room);
    bytes += pack_column(&segment->continuations, row_column(scanner, ROW_CONTINUATIONS),
                         segment->streak_count, &room);
    for (size_t i = 0; i < scanner->key_count; i++)
        bytes += pack_column(&segment->keys[i], row_column(scanner, ROW_KEYS + i),
                             i == scanner->varying_key ? rows : segment->streak_count, &room);
    for (size_t i = 0; i < scanner->number_count; i++)
        if (!segment->numbers[i].has_missing)
            bytes += pack_column(&segment->numbers[i], number_column(scanner, i), rows, &room);
    return bytes;
}

static void pack(const Scanner *scanner)
{
    CsvFile *file = scanner->file;
    int64_t *offsets = row_column(scanner, ROW_OFFSET);
    for (size_t row = scanner->segment->row_count; row-- > 1;) offsets[row] -= offsets[row - 1];
    scanner->segment->lead = scanner->segment->row_count > 0 ? offsets[0] : 0;
    if (scanner->segment->row_count > 1) offsets[0] = offsets[1]; /* which packs best */
    const size_t bytes = pack_columns(scanner, NULL);
    scanner->segment->codes = memory_new(bytes, 1);
    pack_columns(scanner, scanner->segment->codes);
    if (scanner->number_count == 0) return;
    const size_t kept = bytes + scanner->number_count * sizeof(Packed);
    file->set_aside += kept;
    cache_set_aside(file->engine->cache, kept);
}

/* Takes the records that start before `limit`. False if the text ends inside one of them. */
static bool take_records(Scanner *scanner, RecordReader *reader, size_t limit, bool is_last)
{
    Segment *segment = scanner->segment;
    const Span text = reader->text;
    for (Record record; reader->position < limit && !segment->fatal.message;
         segment->line_count += record.line_ends) {
        record.line_ends = 0;
        if (scanner->streak.before.bytes) continue_streak(scanner, reader, limit);
        if (reader->position >= limit) break;
        if (scanner->batch_bytes > 0 && take_batch(scanner, reader, limit)) continue;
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
            segment_delete(segment);
            segment = NULL;
        }
    }
    scratch_return(file, scratch);
    return segment;
}

void segment_delete(Segment *segment)
{
    if (!segment) return;
    free(segment->codes);
    free(segment->numbers);
    free(segment->keys);
    free(segment->misfits);
    free(segment->left_out.items);
    free(segment);
}
