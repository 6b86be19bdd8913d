#include "csv_columns.h"

#include "csv_index.h"
#include "digits.h"

#include <countertop/base/order.h>
#include <countertop/model/column_kinds.h>

typedef struct ParsedSource {
    ColumnSource base;
    CsvFile *file;
    Segment **segments;
    size_t segment_count;
} ParsedSource;

/* The rows that a block has in one segment. */
typedef struct Slice {
    const Segment *segment;
    size_t first; /* in the segment */
    size_t count;
    size_t place; /* in the block */
    size_t index; /* of the segment */
} Slice;

static size_t segment_of(const ParsedSource *source, size_t row)
{
    size_t low = 0;
    for (size_t high = source->segment_count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(source->segments[middle]->first_row <= row ? &low : &high) = middle;
    }
    return low;
}

static uint64_t line_in(const Segment *segment, size_t row)
{
    return segment->first_line + row + (uint64_t)packed_at(&segment->extra_lines, row);
}

static uint64_t indexed_line(const ColumnSource *source, size_t row)
{
    const ParsedSource *parsed = (const ParsedSource *)source;
    const Segment *segment = parsed->segments[segment_of(parsed, row)];
    return line_in(segment, row - segment->first_row);
}

/* Moves a slice that starts zeroed to the next part of the block. */
static bool next_slice(const ParsedSource *source, size_t first_row, size_t rows, Slice *slice)
{
    slice->place += slice->count;
    if (slice->place == rows) return false;
    const size_t row = first_row + slice->place;
    slice->index = slice->segment ? slice->index + 1 : segment_of(source, row);
    slice->segment = source->segments[slice->index];
    slice->first = row - slice->segment->first_row;
    slice->count = MIN(slice->segment->row_count - slice->first, rows - slice->place);
    return true;
}

static size_t streak_of(const Segment *segment, size_t row)
{
    if (segment->streak_count == segment->row_count) return row;
    size_t low = 0;
    for (size_t high = segment->streak_count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(middle + (size_t)packed_at(&segment->continuations, middle) <= row ? &low : &high) = middle;
    }
    return low;
}

/* The same slice, counted in streaks instead of rows. `place` is the number of streaks before it in the
 * block. */
static Slice streaks_of(const Slice *slice, size_t place)
{
    const size_t first = streak_of(slice->segment, slice->first);
    return (Slice){slice->segment, first,
                   streak_of(slice->segment, slice->first + slice->count - 1) + 1 - first, place};
}

static void list_streaks(const ParsedSource *source, size_t first_row, size_t rows, Streaks *streaks)
{
    streaks->count = 0;
    for (Slice slice = {0}; next_slice(source, first_row, rows, &slice);) {
        const Slice own = streaks_of(&slice, streaks->count);
        int64_t continuations[BLOCK_ROWS];
        packed_read(&slice.segment->continuations, own.first, own.count, continuations);
        streaks->starts[streaks->count++] = (uint16_t)slice.place;
        for (size_t i = 1; i < own.count; i++)
            streaks->starts[streaks->count++] =
                (uint16_t)(own.first + i + (size_t)continuations[i] - slice.first + slice.place);
    }
    streaks->starts[streaks->count] = (uint16_t)rows;
}

/* Turns the codes in a block's cells into values. */
static void decode(const CsvFile *file, uint32_t field, Block *block, bool has_missing)
{
    const size_t rows = block->rows;
    Cell *cells = block->cells;
    const bool is_text = field_is_text(file->layout.fields.items[field].type);
    memset(block->tags, is_text ? VALUE_TEXT : VALUE_INTEGER, rows);
    for (size_t row = 0; has_missing && row < rows; row++) {
        if (cells[row].integer != PACKED_MISSING) continue;
        block->tags[row] = VALUE_MISSING;
        cells[row].integer = 0;
    }
    const char *const *strings = strings_by_id(file->engine->strings);
    for (size_t row = 0; is_text && row < rows; row++) cells[row].text = strings[cells[row].integer];
}

/* A key as the index holds it: by streak, or by row if it varies. `count` is how many that makes. */
static Block *unpack(const ParsedSource *source, uint32_t field, size_t first_row, size_t rows, size_t count)
{
    const CsvFile *file = source->file;
    size_t key = 0;
    while (file->keys.items[key] != field) key++;
    Block *block = block_new(count);
    bool has_missing = false;
    for (Slice slice = {0}, held = {0}; next_slice(source, first_row, rows, &slice);) {
        held = field_varies(file, field) ? slice : streaks_of(&slice, held.place + held.count);
        packed_read(&held.segment->keys[key], held.first, held.count, &block->cells[held.place].integer);
        has_missing |= held.segment->keys[key].has_missing;
    }
    decode(file, field, block, has_missing);
    return block;
}

static Block *spread(const Block *by_streak, const Streaks *streaks)
{
    Block *block = block_new(streaks->starts[streaks->count]);
    memset(block->tags, by_streak->tags[0], block->rows);
    for (size_t streak = 0; streak < streaks->count; streak++) {
        const size_t start = streaks->starts[streak];
        const size_t end = streaks->starts[streak + 1];
        const Cell cell = by_streak->cells[streak];
        for (size_t row = start; row < end; row++) block->cells[row] = cell;
        if (by_streak->tags[streak] != by_streak->tags[0])
            memset(block->tags + start, by_streak->tags[streak], end - start);
    }
    return block;
}

static Block *indexed_key(const ParsedSource *source, uint32_t field, size_t first_row, size_t rows)
{
    if (source->file->layout.varying_field == 0 || field_varies(source->file, field))
        return unpack(source, field, first_row, rows, rows);
    Streaks streaks;
    list_streaks(source, first_row, rows, &streaks);
    Block *by_streak = unpack(source, field, first_row, rows, streaks.count);
    if (streaks.count == rows) return by_streak;
    Block *block = spread(by_streak, &streaks);
    block_release(by_streak);
    return block;
}

Block *csv_read_key(const Column *key, size_t first_row, size_t rows)
{
    return indexed_key((const ParsedSource *)key->source, key->field, first_row, rows);
}

void csv_read_streaks(const ColumnArray *keys, size_t first_row, size_t rows, Streaks *streaks,
                      Block **blocks)
{
    const ParsedSource *source = (const ParsedSource *)keys->items[0].source;
    list_streaks(source, first_row, rows, streaks);
    for (size_t i = 0; i < keys->count; i++)
        blocks[i] = unpack(source, keys->items[i].field, first_row, rows, streaks->count);
}

/* A field's place among the file's wanted numbers, or NO_INDEX. */
static uint32_t number_of(const CsvFile *file, uint32_t field)
{
    const IndexArray numbers = file->numbers;
    const uint32_t *found = numbers.count > 0
                                ? bsearch(&field, numbers.items, numbers.count, sizeof field, compare_indices)
                                : NULL;
    return found ? (uint32_t)(found - numbers.items) : NO_INDEX;
}

static bool keeps(const Segment *segment, uint32_t number)
{
    return segment->numbers && !segment->numbers[number].has_missing;
}

static bool is_checked(const ColumnSource *base, uint32_t field)
{
    const ParsedSource *source = (const ParsedSource *)base;
    const uint32_t number = number_of(source->file, field);
    bool is_kept = number != NO_INDEX;
    for (size_t i = 0; is_kept && i < source->segment_count; i++)
        is_kept = keeps(source->segments[i], number);
    return is_kept || field_is_indexed(source->file, field);
}

/* A number that is no key, if the index has kept it for all these rows; else NULL. */
static Block *kept_number(const ParsedSource *source, uint32_t field, size_t first_row, size_t rows)
{
    const uint32_t number = number_of(source->file, field);
    if (number == NO_INDEX) return NULL;
    for (Slice slice = {0}; next_slice(source, first_row, rows, &slice);)
        if (!keeps(slice.segment, number)) return NULL;
    Block *block = block_new(rows);
    for (Slice slice = {0}; next_slice(source, first_row, rows, &slice);)
        packed_read(&slice.segment->numbers[number], slice.first, slice.count,
                    &block->cells[slice.place].integer);
    memset(block->tags, VALUE_INTEGER, rows);
    return block;
}

/* A field to parse. */
typedef struct Target {
    uint32_t field;
    FieldType type;
    const char *prefix;
    Block *block;
    uint64_t bits; /* as block_bits will give them */
    BadCells misfits;
    BadCells negatives;
} Target;

typedef struct Parse {
    CsvFile *file;
    Task *task;
    Scratch *scratch;
    ARRAY(Target) targets; /* by field */
    uint32_t *fields;      /* the targets', and then the same counted from the checkpoint before the first */
    Span *extents;
} Parse;

static void parse_cell(Parse *parse, Target *target, Span cell, const Slice *slice, size_t row)
{
    Value value;
    const Span number = target->prefix ? cell_without_prefix(cell, target->prefix) : cell;
    const bool fits = cell_read(&parse->scratch->cells, target->type, number, &value);
    block_set(target->block, slice->place + row, value);
    target->bits |=
        target->block->tags[slice->place + row] == VALUE_INTEGER ? (uint64_t)value.integer : NOT_COUNTS;
    if (!fits || (value.tag == VALUE_INTEGER && value.integer < 0))
        misfits_add(fits ? &target->negatives : &target->misfits, &parse->scratch->cells, cell,
                    line_in(slice->segment, slice->first + row));
}

/* `fields` are the targets' places in the record. */
static void parse_record(Parse *parse, const Record *record, const uint32_t *fields, const Slice *slice,
                         size_t row)
{
    record_locate(record, fields, parse->targets.count, parse->extents);
    for (size_t i = 0; i < parse->targets.count; i++) {
        Target *target = &parse->targets.items[i];
        int64_t *number = &target->block->cells[slice->place + row].integer;
        if (!field_is_text(target->type) && number_parse_digits(parse->extents[i], number))
            target->bits |= (uint64_t)*number;
        else
            parse_cell(parse, target, record_content(record, parse->extents[i]), slice, row);
    }
}

/* The batch has the slice's rows from `first` on. */
static void parse_batch(Parse *parse, const Batch *batch, const Slice *slice, size_t first)
{
    enum { TARGETS_AHEAD = 16 };
    const ScanPath path = parse->file->layout.dialect.path;
    for (Target *target = parse->targets.items; target < ARRAY_END(&parse->targets); target++) {
        int64_t *numbers = &target->block->cells[slice->place + first].integer;
        /* The processor cannot follow so many columns by itself. */
        const Block *later = target[MIN(TARGETS_AHEAD, ARRAY_END(&parse->targets) - target - 1)].block;
        __builtin_prefetch(&later->cells[slice->place + first + batch->rows / 2], 1);
        __builtin_prefetch(&later->cells[slice->place + first + batch->rows - 1], 1);
        for (size_t row = 0; row < batch->rows; row++) {
            if (!field_is_text(target->type))
                row = digits_read(path, batch, target->field, row, numbers, &target->bits);
            if (row < batch->rows)
                parse_cell(parse, target, regular_content(batch_extent(batch, row, target->field)), slice,
                           first + row);
        }
    }
}

/* The batch of the `count` rows at `offsets`, or of the first few. It ends before a line that the index left
 * out. */
static Batch find_rows(const CsvFile *file, RecordReader *reader, const int64_t *offsets, size_t count)
{
    enum { ROWS_AT_ONCE = 4 }; /* digits_read is quickest for multiples of it */
    const size_t width = file->layout.fields.count;
    if (width < 2 || (file->layout.dialect.width > 0 && file->layout.dialect.width != width))
        return (Batch){0};
    size_t rows = MIN(count, BATCH_ROWS);
    while (rows > ROWS_AT_ONCE && offsets[rows] - offsets[0] > BATCH_BYTES)
        rows = (rows - 1) / ROWS_AT_ONCE * ROWS_AT_ONCE;
    Batch batch = records_find_batch(reader, width, reader->position + (size_t)(offsets[rows] - offsets[0]));
    rows = MIN(rows, batch.rows);
    for (batch.rows = 0; batch.rows < rows &&
                         offsets[0] + (int64_t)batch_row_start(&batch, batch.rows) == offsets[batch.rows];)
        batch.rows++;
    return batch;
}

static bool report_change(const Parse *parse, const Slice *slice, size_t row)
{
    return error_input(&parse->task->error, parse->file->path, line_in(slice->segment, slice->first + row),
                       "the file changed while it was open; open it again");
}

/* Sets where each of the slice's rows starts in its segment, and then where the last ends. */
static void list_offsets(const Slice *slice, int64_t *offsets)
{
    const Segment *segment = slice->segment;
    const Packed lengths = segment->lengths;
    int64_t first = segment->lead;
    for (size_t row = 1; row <= slice->first; row++) first += packed_at(&lengths, row);
    const bool is_last = slice->first + slice->count == segment->row_count;
    const size_t later = slice->count - is_last;
    offsets[0] = first;
    packed_read(&lengths, slice->first + 1, later, offsets + 1);
    for (size_t i = 0; i < later; i++) offsets[i + 1] += offsets[i];
    if (is_last) offsets[slice->count] = (int64_t)(segment->end - segment->start);
}

static bool parse_whole_records(Parse *parse, const Slice *slice)
{
    const Segment *segment = slice->segment;
    int64_t offsets[BLOCK_ROWS + 1];
    list_offsets(slice, offsets);
    const int64_t end = offsets[slice->count];
    Span text;
    if (!scratch_read(parse->scratch, parse->file, parse->task, segment->start + (uint64_t)offsets[0],
                      (size_t)(end - offsets[0]), &text))
        return false;

    RecordReader *reader = &parse->scratch->records;
    records_start(reader, parse->file->layout.dialect, text, 0, true);
    for (size_t row = 0; row < slice->count;) {
        const size_t start = (size_t)(offsets[row] - offsets[0]);
        if (reader->position > start || start > text.length) return report_change(parse, slice, row);
        reader->position = start; /* past any lines that are blank or were left out */
        const Batch batch = find_rows(parse->file, reader, offsets + row, slice->count - row);
        if (batch.rows > 0) {
            parse_batch(parse, &batch, slice, row);
            reader->position += batch_row_start(&batch, batch.rows);
            row += batch.rows;
            continue;
        }
        Record record;
        records_next(reader, &record);
        if (record.field_count < parse->file->layout.fields.count) return report_change(parse, slice, row);
        parse_record(parse, &record, parse->fields, slice, row++);
    }
    return true;
}

/* Reads only the stretch of each record from checkpoint `first` to checkpoint `last`, where checkpoint 0 is
 * its start. */
static bool parse_between_checkpoints(Parse *parse, const Slice *slice, size_t first, size_t last)
{
    const CsvFile *file = parse->file;
    const Segment *segment = slice->segment;
    const size_t width =
        MIN(last * FIELDS_PER_CHECKPOINT, file->layout.fields.count) - first * FIELDS_PER_CHECKPOINT;
    int64_t offsets[BLOCK_ROWS + 1];
    list_offsets(slice, offsets);
    for (size_t row = 0; row < slice->count; row++) {
        const size_t checkpoints = (slice->first + row) * file->checkpoint_count;
        const int64_t from = first == 0 ? 0 : packed_at(&segment->checkpoints, checkpoints + first - 1);
        const int64_t to = packed_at(&segment->checkpoints, checkpoints + last - 1);
        if (to == PACKED_MISSING) {
            if (!parse_whole_records(parse, &(Slice){segment, slice->first + row, 1, slice->place + row}))
                return false;
            continue;
        }
        const uint64_t start = segment->start + (uint64_t)offsets[row];
        Span text;
        if (!scratch_read(parse->scratch, file, parse->task, start + (uint64_t)from, (size_t)(to - from),
                          &text))
            return false;
        parse->scratch->bytes.items[MAX(text.length, 1) - 1] = '\n';
        Record record;
        records_start(&parse->scratch->records, file->layout.dialect, text, 0, true);
        records_next(&parse->scratch->records, &record);
        if (record.field_count == 0 && width == 1)
            record.field_count = 1; /* an empty field, not a blank line */
        if (record.field_count != width) return report_change(parse, slice, row);
        parse_record(parse, &record, parse->fields + parse->targets.count, slice, row);
    }
    return true;
}

/* A growing file's last block gains rows, so its length is part of its key in the cache. */
static BlockKey key_of(const CsvFile *file, uint32_t field, const BlockRequest *request)
{
    return (BlockKey){file->cache_owner, field, request->first_row + request->rows % BLOCK_ROWS};
}

static bool parse_targets(Parse *parse, const ParsedSource *source, const BlockRequest *request)
{
    CsvFile *file = source->file;
    const size_t first = parse->targets.items[0].field / FIELDS_PER_CHECKPOINT;
    const size_t last = parse->targets.items[parse->targets.count - 1].field / FIELDS_PER_CHECKPOINT + 1;
    const bool narrow = (last - first) * LEAST_CHECKPOINTS <= file->checkpoint_count;
    const size_t count = parse->targets.count;
    parse->fields = memory_new(2 * count, sizeof *parse->fields);
    parse->extents = memory_new(count, sizeof *parse->extents);
    for (size_t i = 0; i < count; i++) {
        const Target *target = &parse->targets.items[i];
        parse->fields[i] = target->field;
        parse->fields[count + i] = parse->fields[i] - (uint32_t)first * FIELDS_PER_CHECKPOINT;
    }
    parse->scratch = scratch_borrow(file);
    bool done = true;
    for (Slice slice = {0}; done && next_slice(source, request->first_row, request->rows, &slice);)
        done = narrow ? parse_between_checkpoints(parse, &slice, first, last)
                      : parse_whole_records(parse, &slice);
    scratch_return(file, parse->scratch);
    if (!done || !bytes_check_unchanged(file->bytes, &parse->task->error)) return false;

    for (size_t i = 0; i < parse->targets.count; i++) {
        const Target *target = &parse->targets.items[i];
        const CsvField *field = &file->layout.fields.items[target->field];
        const size_t part = request->first_row / BLOCK_ROWS;
        block_note_bits(target->block, target->bits);
        misfits_report(&target->misfits, file->notices, file->path, field, part, 0);
        if (field->is_count)
            note_negative_counts(file->notices,
                                 (Tally){file->path, field->name, part, target->negatives.count,
                                         target->negatives.first_line});
        if (!parse->task->streaming)
            cache_keep(file->engine->cache, key_of(file, target->field, request), target->block);
    }
    return true;
}

static bool read_parsed(ColumnSource *base, Task *task, const BlockRequest *request)
{
    const ParsedSource *source = (ParsedSource *)base;
    CsvFile *file = source->file;
    Parse parse = {.file = file, .task = task};
    for (size_t i = 0; i < request->field_count; i++) {
        const uint32_t field = request->fields[i];
        Block **output = &request->outputs[i];
        *output = field_is_indexed(file, field)
                      ? indexed_key(source, field, request->first_row, request->rows)
                      : kept_number(source, field, request->first_row, request->rows);
        if (!*output) *output = cache_find(file->engine->cache, key_of(file, field, request));
        if (*output) continue;
        *output = block_new(request->rows);
        memset((*output)->tags, VALUE_INTEGER, request->rows); /* so that the usual cell is one store */
        const CsvField *own = &file->layout.fields.items[field];
        ARRAY_PUSH(&parse.targets, (Target){field, own->type, own->prefix, *output});
    }
    bool done = parse.targets.count == 0;
    if (!done && bytes_pin(file->bytes, &task->error)) {
        done = parse_targets(&parse, source, request);
        bytes_unpin(file->bytes);
    }
    free(parse.targets.items);
    free(parse.fields);
    free(parse.extents);
    return done;
}

static void parsed_done(ColumnSource *base)
{
    ParsedSource *source = (ParsedSource *)base;
    free(source->segments);
    csv_file_release(source->file);
}

static const SourceClass parsed_class = {
    .read = read_parsed, .done = parsed_done, .line_of = indexed_line, .is_checked = is_checked};

Table *csv_file_table(CsvFile *file)
{
    const size_t rows =
        file->scanned || file->is_caught_up ? file->row_count : file->row_count / BLOCK_ROWS * BLOCK_ROWS;
    ParsedSource *source = source_new(sizeof *source, &parsed_class, rows);
    source->file = csv_file_retain(file);
    source->segment_count = file->segments.count;
    source->segments = memory_copy(file->segments.items, file->segments.count, sizeof *source->segments);

    Table *table = table_new(rows);
    for (uint32_t i = 0; i < file->layout.fields.count; i++) {
        const CsvField *field = &file->layout.fields.items[i];
        table_add(table, (Column){.name = field->name ? field->name : "",
                                  .source = &source->base,
                                  .field = i,
                                  .type = field_is_text(field->type) ? COLUMN_TEXT : COLUMN_NUMBER,
                                  .hidden = !field->name});
    }
    source_release(&source->base);
    return table;
}
