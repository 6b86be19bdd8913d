/* The columns of a delimited file: keys come from the index, and other fields from the cache or the file. */
#include "digits.h"
#include "csv_columns.h"

#include <countertop/model/column_kinds.h>

/* A field to parse. */
typedef struct Target {
    uint32_t field;
    FieldType type;
    const char *prefix;
    Block *block;
    Misfits misfits;
    Misfits negatives;
} Target;

typedef struct Parse {
    CsvFile *file;
    Task *task;
    Scratch *scratch;
    ARRAY(Target) targets; /* by field */
    uint32_t *fields;      /* the targets', and then the same counted from the mark before the first */
    Span *extents;
    Cell **numbers; /* the cells of each target; NULL for text */
} Parse;

static void parse_cell(Parse *parse, Target *target, Span cell, const Piece *piece, size_t row)
{
    Value value;
    const Span number = target->prefix ? cell_without_prefix(cell, target->prefix) : cell;
    const bool fits = cell_read(&parse->scratch->cells, target->type, number, &value);
    block_set(target->block, piece->place + row, value);
    if (!fits || (value.tag == VALUE_INTEGER && value.integer < 0))
        misfits_add(fits ? &target->negatives : &target->misfits, &parse->scratch->cells, cell,
                    line_in(piece->segment, piece->first + row));
}

/* `fields` are the targets' places in the record. */
static void parse_record(Parse *parse, const Record *record, const uint32_t *fields, const Piece *piece,
                         size_t row)
{
    const Span *extents = parse->extents;
    Cell *const *numbers = parse->numbers;
    const size_t count = parse->targets.count;
    const size_t place = piece->place + row;
    const ScanPath path = record->separators ? parse->file->layout.dialect.path : SCAN_PORTABLE;
    record_locate(record, fields, count, parse->extents);
    for (size_t i = 0; i < count; i++) {
        i += digits_read(path, extents + i, numbers + i, count - i, place);
        if (i < count)
            parse_cell(parse, &parse->targets.items[i], record_content(record, extents[i]), piece, row);
    }
}

static bool report_change(const Parse *parse, const Piece *piece, size_t row)
{
    return error_input(&parse->task->error, parse->file->path, line_in(piece->segment, piece->first + row),
                       "the file changed while it was open; open it again");
}

static bool parse_whole_records(Parse *parse, const Piece *piece)
{
    const Segment *segment = piece->segment;
    int64_t offsets[BLOCK_ROWS];
    packed_read(&segment->offsets, piece->first, piece->count, offsets);
    const size_t after = piece->first + piece->count;
    const int64_t end = after < segment->row_count ? packed_at(&segment->offsets, after)
                                                   : (int64_t)(segment->end - segment->start);
    Span text;
    if (!scratch_read(parse->scratch, parse->file, parse->task, segment->start + (uint64_t)offsets[0],
                      (size_t)(end - offsets[0]), &text))
        return false;

    RecordReader *reader = &parse->scratch->records;
    records_start(reader, parse->file->layout.dialect, text, 0, true);
    for (size_t row = 0; row < piece->count; row++) {
        const size_t start = (size_t)(offsets[row] - offsets[0]);
        if (reader->position > start) return report_change(parse, piece, row);
        reader->position = start; /* past any lines that are blank or were left out */
        Record record;
        records_next(reader, &record);
        if (record.field_count < parse->file->layout.fields.count) return report_change(parse, piece, row);
        parse_record(parse, &record, parse->fields, piece, row);
    }
    return true;
}

/* Reads only the stretch of each record from mark `first` to mark `last`, where mark 0 is its start. */
static bool parse_between_marks(Parse *parse, const Piece *piece, size_t first, size_t last)
{
    const CsvFile *file = parse->file;
    const Segment *segment = piece->segment;
    const size_t width = MIN(last * FIELDS_PER_MARK, file->layout.fields.count) - first * FIELDS_PER_MARK;
    for (size_t row = 0; row < piece->count; row++) {
        const size_t marks = (piece->first + row) * file->mark_count;
        const int64_t from = first == 0 ? 0 : packed_at(&segment->marks, marks + first - 1);
        const int64_t to = packed_at(&segment->marks, marks + last - 1);
        if (to == PACKED_MISSING) {
            if (!parse_whole_records(parse, &(Piece){segment, piece->first + row, 1, piece->place + row}))
                return false;
            continue;
        }
        const uint64_t start = segment->start + (uint64_t)packed_at(&segment->offsets, piece->first + row);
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
        if (record.field_count != width) return report_change(parse, piece, row);
        parse_record(parse, &record, parse->fields + parse->targets.count, piece, row);
    }
    return true;
}

/* The last block of a file that grows is another one at each length. */
static BlockKey key_of(const CsvFile *file, uint32_t field, const BlockRequest *request)
{
    return (BlockKey){file->cache_owner, field, request->first_row + request->rows % BLOCK_ROWS};
}

static bool parse_targets(Parse *parse, const ParsedSource *source, const BlockRequest *request)
{
    CsvFile *file = source->file;
    const size_t first = parse->targets.items[0].field / FIELDS_PER_MARK;
    const size_t last = parse->targets.items[parse->targets.count - 1].field / FIELDS_PER_MARK + 1;
    const bool narrow = (last - first) * LEAST_MARKS <= file->mark_count;
    const size_t count = parse->targets.count;
    parse->fields = memory_new(2 * count, sizeof *parse->fields);
    parse->extents = memory_new(count, sizeof *parse->extents);
    parse->numbers = memory_new(count, sizeof *parse->numbers);
    for (size_t i = 0; i < count; i++) {
        const Target *target = &parse->targets.items[i];
        parse->numbers[i] = field_is_text(target->type) ? NULL : target->block->cells;
        parse->fields[i] = target->field;
        parse->fields[count + i] = parse->fields[i] - (uint32_t)first * FIELDS_PER_MARK;
    }
    parse->scratch = scratch_borrow(file);
    bool done = true;
    for (Piece piece = {0}; done && next_piece(source, request->first_row, request->rows, &piece);)
        done = narrow ? parse_between_marks(parse, &piece, first, last) : parse_whole_records(parse, &piece);
    scratch_return(file, parse->scratch);
    if (!done || !bytes_check_unchanged(file->bytes, &parse->task->error)) return false;

    for (size_t i = 0; i < parse->targets.count; i++) {
        const Target *target = &parse->targets.items[i];
        const CsvField *field = &file->layout.fields.items[target->field];
        const size_t part = request->first_row / BLOCK_ROWS;
        misfits_report(&target->misfits, file->notices, file->path, field, part);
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
        *output = file->layout.fields.items[field].is_key
                      ? indexed_key(source, field, request->first_row, request->rows)
                      : cache_find(file->engine->cache, key_of(file, field, request));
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
    free(parse.numbers);
    return done;
}

static void parsed_done(ColumnSource *base)
{
    ParsedSource *source = (ParsedSource *)base;
    free(source->segments);
    csv_file_release(source->file);
}

static const SourceClass parsed_class = {.read = read_parsed, .done = parsed_done, .line_of = indexed_line};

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
