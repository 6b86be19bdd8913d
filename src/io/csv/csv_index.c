#include "csv_index.h"

#include "streaks.h"

enum {
    MOST_KEYS = 16,
    FIRST_OVERLAP_BYTES = 4096, /* read past the chunk, for its last record */
    FIRST_ROW_CAPACITY = 4136,  /* no power of two, or a row's columns would all compete for one cache set */
    FEW_ROWS = 4,               /* a batch of fewer was not worth its scan */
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

/* The columns that a scan collects; the keys follow these. Segment says which are by streak. */
enum { ROW_OFFSET, ROW_EXTRA_LINES, ROW_CONTINUATIONS, ROW_KEYS };

typedef struct Key {
    FieldType type;
    uint32_t extent; /* its place among the fields that are located */
    const char *prefix;
} Key;

/* The state of one chunk's scan. */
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
    Streak streak;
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
}

/* A batch takes many short records at once, key by key, which saves most of the work that each would cost
 * alone. It notes neither checkpoints nor streaks. */
static bool suits_batches(const CsvFile *file)
{
    const CsvLayout *layout = &file->layout;
    return file->checkpoint_count == 0 && layout->varying_field == 0 && layout->fields.count > 1 &&
           field_is_text(layout->fields.items[layout->name_field].type);
}

/* Sets the codes of up to BATCH_ROWS cells. Each step is a loop of its own, so that their cache misses
 * overlap. */
static inline void cell_read_texts(CellReader *reader, FieldType type, const Span *cells, size_t count,
                                   int64_t *codes)
{
    uint64_t hashes[BATCH_ROWS];
    RecentText likely[BATCH_ROWS];
    for (size_t i = 0; i < count; i++) hashes[i] = cell_hash(type, cells[i]);
    for (size_t i = 0; i < count; i++) {
        HashProbe probe = hash_probe(&reader->recent_index, hashes[i]);
        uint32_t index = 0;
        likely[i] = hash_probe_next(&probe, &index) ? reader->recent.items[index]
                                                    : (RecentText){.cell = {"", SIZE_MAX}};
    }
    for (size_t i = 0; i < count; i++)
        codes[i] = span_equals(likely[i].cell, cells[i]) ? likely[i].code
                                                         : cell_read_text(reader, type, cells[i])->code;
}

/* Gives the key's values in the batch's rows. */
static const int64_t *read_batch_key(Scanner *scanner, size_t index, const Batch *batch)
{
    const Record regular = {.separators = &scanner->scratch->records.separators};
    const Key *key = &scanner->keys[index];
    const Span *extents = batch->extents + (size_t)key->extent * BATCH_ROWS;
    const size_t rows = batch->rows;
    int64_t *values = row_column(scanner, ROW_KEYS + index) + scanner->segment->row_count;
    if (field_is_text(key->type)) {
        Span cells[BATCH_ROWS];
        for (size_t row = 0; row < rows; row++) cells[row] = record_content(&regular, extents[row]);
        cell_read_texts(&scanner->scratch->cells, key->type, cells, rows, values);
        return values;
    }
    for (size_t row = 0; row < rows; row++) {
        row += number_parse_series(extents + row, rows - row, values + row);
        if (row < rows)
            values[row] = convert_key(scanner, key, record_content(&regular, extents[row]),
                                      scanner->segment->line_count + row);
    }
    return values;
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
    if (first + BATCH_ROWS > scanner->capacity) grow_rows(scanner);
    Batch batch = {file->layout.fields.count, file->located.items, file->located.count, scanner->extents};
    const Span rest = {reader->text.bytes + reader->position,
                       MIN(limit, reader->text.length) - reader->position};
    reader->separators.find_batch(&reader->separators, rest, &batch);
    read_batch_keys(scanner, &batch);

    int64_t *offsets = row_column(scanner, ROW_OFFSET) + first;
    int64_t *extra_lines = row_column(scanner, ROW_EXTRA_LINES) + first;
    const size_t offset = reader->position - scanner->first_position;
    const int64_t extra = (int64_t)(segment->line_count - first);
    for (size_t row = 0; row < batch.rows; row++) {
        offsets[row] = (int64_t)(offset + batch.starts[row]);
        extra_lines[row] = extra;
    }
    memset(row_column(scanner, ROW_CONTINUATIONS) + first, 0, batch.rows * sizeof(int64_t));
    segment->streak_count = segment->row_count += batch.rows;
    segment->line_count += batch.rows;
    reader->position += batch.starts[batch.rows];
    if (batch.rows < FEW_ROWS) scanner->next_batch = segment->row_count + BATCH_ROWS;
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

static void scanner_init(Scanner *scanner, const CsvFile *file, Scratch *scratch)
{
    *scanner = (Scanner){.file = file,
                         .scratch = scratch,
                         .key_count = MIN(file->keys.count, MOST_KEYS),
                         .varying_key = MOST_KEYS};
    scanner->segment = memory_zeroed(1, sizeof(Segment));
    scanner->segment->start = UINT64_MAX;
    scanner->segment->keys = memory_zeroed(file->keys.count, sizeof(Packed));
    scanner->segment->misfits = memory_zeroed(file->keys.count, sizeof(BadCells));
    const CsvField *fields = file->layout.fields.items;
    for (uint32_t i = 0, extent = 0; i < scanner->key_count; i++) {
        const uint32_t field = file->keys.items[i];
        while (file->located.items[extent] != field) extent++;
        scanner->keys[i] = (Key){fields[field].type, extent, fields[field].prefix};
        if (field == file->layout.name_field) scanner->name_key = i;
        if (field_varies(file, field)) scanner->varying_key = i;
    }
    scanner->streak.type = fields[file->layout.varying_field].type;
    const bool in_batches = suits_batches(file);
    scanner->next_batch = in_batches ? 0 : SIZE_MAX;
    scanner->extents = ARRAY_RESERVE(&scratch->extents, file->located.count * (in_batches ? BATCH_ROWS : 1));
    scratch->checkpoints.count = 0;
    grow_rows(scanner);
}

static void pack(const Scanner *scanner)
{
    Segment *segment = scanner->segment;
    segment->offsets = packed_from(row_column(scanner, ROW_OFFSET), segment->row_count);
    segment->extra_lines = packed_from(row_column(scanner, ROW_EXTRA_LINES), segment->row_count);
    segment->checkpoints =
        packed_from(scanner->scratch->checkpoints.items, scanner->scratch->checkpoints.count);
    segment->continuations = packed_from(row_column(scanner, ROW_CONTINUATIONS), segment->streak_count);
    for (size_t i = 0; i < scanner->key_count; i++)
        segment->keys[i] =
            packed_from(row_column(scanner, ROW_KEYS + i),
                        i == scanner->varying_key ? segment->row_count : segment->streak_count);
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
    packed_done(&segment->checkpoints);
    packed_done(&segment->continuations);
    for (size_t i = 0; i < file->keys.count; i++) packed_done(&segment->keys[i]);
    free(segment->keys);
    free(segment->misfits);
    free(segment->left_out.items);
    free(segment);
}
