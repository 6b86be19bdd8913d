#include "csv_columns.h"

static size_t segment_of(const ParsedSource *source, size_t row)
{
    size_t low = 0;
    for (size_t high = source->segment_count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(source->segments[middle]->first_row <= row ? &low : &high) = middle;
    }
    return low;
}

uint64_t line_in(const Segment *segment, size_t row)
{
    return segment->first_line + row + (uint64_t)packed_at(&segment->extra_lines, row);
}

uint64_t indexed_line(const ColumnSource *source, size_t row)
{
    const ParsedSource *parsed = (const ParsedSource *)source;
    const Segment *segment = parsed->segments[segment_of(parsed, row)];
    return line_in(segment, row - segment->first_row);
}

bool next_piece(const ParsedSource *source, size_t first_row, size_t rows, Piece *piece)
{
    piece->place += piece->count;
    if (piece->place == rows) return false;
    const size_t row = first_row + piece->place;
    piece->segment = source->segments[segment_of(source, row)];
    piece->first = row - piece->segment->first_row;
    piece->count = MIN(piece->segment->row_count - piece->first, rows - piece->place);
    return true;
}

static size_t run_of(const Segment *segment, size_t row)
{
    if (segment->run_count == segment->row_count) return row;
    size_t low = 0;
    for (size_t high = segment->run_count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(middle + (size_t)packed_at(&segment->repeats_before, middle) <= row ? &low : &high) = middle;
    }
    return low;
}

/* The same piece counted in runs, of which the block has `place` before it. */
static Piece runs_of(const Piece *piece, size_t place)
{
    const size_t first = run_of(piece->segment, piece->first);
    return (Piece){piece->segment, first, run_of(piece->segment, piece->first + piece->count - 1) + 1 - first,
                   place};
}

static void list_runs(const ParsedSource *source, size_t first_row, size_t rows, Runs *runs)
{
    runs->count = 0;
    for (Piece piece = {0}; next_piece(source, first_row, rows, &piece);) {
        const Piece own = runs_of(&piece, runs->count);
        int64_t repeats[BLOCK_ROWS];
        packed_read(&piece.segment->repeats_before, own.first, own.count, repeats);
        runs->starts[runs->count++] = (uint16_t)piece.place;
        for (size_t i = 1; i < own.count; i++)
            runs->starts[runs->count++] =
                (uint16_t)(own.first + i + (size_t)repeats[i] - piece.first + piece.place);
    }
    runs->starts[runs->count] = (uint16_t)rows;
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

/* A key as the index holds it: by run, or by row if it varies. `count` is how many that makes. */
static Block *unpack(const ParsedSource *source, uint32_t field, size_t first_row, size_t rows, size_t count)
{
    const CsvFile *file = source->file;
    size_t key = 0;
    while (file->keys.items[key] != field) key++;
    Block *block = block_new(count);
    bool has_missing = false;
    for (Piece piece = {0}, held = {0}; next_piece(source, first_row, rows, &piece);) {
        held = field_varies(file, field) ? piece : runs_of(&piece, held.place + held.count);
        packed_read(&held.segment->keys[key], held.first, held.count, &block->cells[held.place].integer);
        has_missing |= held.segment->keys[key].has_missing;
    }
    decode(file, field, block, has_missing);
    return block;
}

static Block *spread(const Block *by_run, const Runs *runs)
{
    Block *block = block_new(runs->starts[runs->count]);
    memset(block->tags, by_run->tags[0], block->rows);
    for (size_t run = 0; run < runs->count; run++) {
        const size_t start = runs->starts[run];
        const size_t end = runs->starts[run + 1];
        const Cell cell = by_run->cells[run];
        for (size_t row = start; row < end; row++) block->cells[row] = cell;
        if (by_run->tags[run] != by_run->tags[0]) memset(block->tags + start, by_run->tags[run], end - start);
    }
    return block;
}

Block *indexed_key(const ParsedSource *source, uint32_t field, size_t first_row, size_t rows)
{
    if (source->file->layout.varying_field == 0 || field_varies(source->file, field))
        return unpack(source, field, first_row, rows, rows);
    Runs runs;
    list_runs(source, first_row, rows, &runs);
    Block *by_run = unpack(source, field, first_row, rows, runs.count);
    if (runs.count == rows) return by_run;
    Block *block = spread(by_run, &runs);
    block_release(by_run);
    return block;
}

void indexed_runs(const ColumnArray *keys, size_t first_row, size_t rows, Runs *runs, Block **blocks)
{
    const ParsedSource *source = (const ParsedSource *)keys->items[0].source;
    list_runs(source, first_row, rows, runs);
    for (size_t i = 0; i < keys->count; i++)
        blocks[i] = unpack(source, keys->items[i].field, first_row, rows, runs->count);
}
