/* Takes many short records at once, key by key, which spares most of the work that each would cost alone. */
#include "scanner.h"

enum { FEW_ROWS = 4 }; /* a batch of fewer was not worth its scan */

bool suits_batches(const CsvFile *file)
{
    const CsvLayout *layout = &file->layout;
    return file->mark_count == 0 && layout->varying_field == 0 && layout->fields.count > 1 &&
           field_is_text(layout->fields.items[layout->name_field].type);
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

/* A name that take_record must judge ends the batch before it. */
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

bool take_batch(Scanner *scanner, RecordReader *reader, size_t limit)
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
    memset(row_column(scanner, ROW_REPEATS_BEFORE) + first, 0, batch.rows * sizeof(int64_t));
    segment->run_count = segment->row_count += batch.rows;
    segment->line_count += batch.rows;
    reader->position += batch.starts[batch.rows];
    if (batch.rows < FEW_ROWS) scanner->next_batch = segment->row_count + BATCH_ROWS;
    return batch.rows > 0;
}
