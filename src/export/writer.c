/* Streams a result through a format. */
#include "writer.h"

#include <countertop/base/utf8.h>
#include <countertop/model/reading.h>

enum { SMALL_WINDOW_BYTES = 4 << 20, LARGEST_WINDOW_BYTES = 256 << 20, FLUSH_BYTES = 64 * 1024 };

bool writer_flush(Writer *writer, Error *error)
{
    Text *out = &writer->out;
    if (writer->output->is_shown) {
        Text printable = {0};
        utf8_append_printable_lines(&printable, text_span(out));
        text_done(out);
        *out = printable;
    }
    const bool written = fwrite(text_string(out), 1, out->length, writer->output->stream) == out->length;
    text_clear(out);
    return written || error_system(error, writer->output->name, "write");
}

/* Rows in the table's order are read once whatever the window. Sorted ones may need every block for each
 * window, so theirs is as large as the memory budget. */
static size_t window_rows(const Writer *writer)
{
    const Result *result = writer->result;
    const Sheet *sheet = &result->sheet;
    const size_t budget = cache_budget(result->engine->cache);
    const size_t bytes =
        sheet->sort_column ? MIN(MAX(budget, SMALL_WINDOW_BYTES), LARGEST_WINDOW_BYTES) : SMALL_WINDOW_BYTES;
    size_t width = MAX(writer->columns->count, 1);
    for (size_t i = 0; i < writer->columns->count; i++)
        width += writer->columns->items[i].doubt.source != NULL;
    return MAX(bytes / (width * (sizeof(Cell) + 1)) / BLOCK_ROWS, 2) * BLOCK_ROWS;
}

void writer_tally_doubt(Writer *writer, const char *reason, const char *column)
{
    size_t place = 0;
    while (place < MIN(writer->tally_count, MOST_REASONS) && writer->tallies[place].reason != reason) place++;
    DoubtTally *tally = &writer->tallies[place];
    if (place == writer->tally_count) {
        *tally = (DoubtTally){place < MOST_REASONS ? reason : NULL, column};
        writer->tally_count++;
    }
    tally->count++;
    tally->has_other_columns |= strcmp(tally->column, column) != 0;
}

static void tally_doubts(Writer *writer)
{
    for (size_t i = 0; i < writer->columns->count; i++)
        for (size_t row = 0; writer->doubts[i] && row < writer->doubts[i]->rows; row++)
            if (doubt_at(writer->doubts[i], row))
                writer_tally_doubt(writer, doubt_at(writer->doubts[i], row), writer->columns->items[i].name);
}

void doubt_tally_append(Text *text, const DoubtTally *tally)
{
    text_printf(text, "%s in %s%s %s in doubt%s%s", label_plural(tally->count, "figure", "figures").text,
                tally->column, tally->has_other_columns ? " and other columns" : "",
                tally->count == 1 ? "is" : "are", tally->reason ? ": " : " for other reasons",
                tally->reason ? tally->reason : "");
}

/* A format for programs keeps its plain numbers, so the doubts become notices. */
static void notify_of_doubts(const Writer *writer)
{
    const Profile *profile = writer->result->profile;
    Text text = {0};
    for (size_t i = 0; i < writer->tally_count; i++) {
        text_clear(&text);
        doubt_tally_append(&text, &writer->tallies[i]);
        notices_add(profile->notices, profile->path, 0, "%s", text_string(&text));
    }
    text_done(&text);
}

bool writer_visit_rows(Writer *writer, RowWriter visit, Task *task)
{
    const Sheet *sheet = &writer->result->sheet;
    const ColumnArray *columns = writer->columns;
    const size_t window = window_rows(writer);
    Block **blocks = memory_zeroed(2 * columns->count, sizeof *blocks);
    Block **doubts = blocks + columns->count;
    writer->doubts = doubts;
    if (writer->first_position == 0) writer->tally_count = 0;
    const size_t end = sheet->row_count - writer->later_rows;
    IndexArray rows = {0};
    bool done = true;
    for (size_t position = writer->first_position; done && position < end;) {
        if (task->control) task->control->percent = (unsigned)(position * 100 / sheet->row_count);
        for (rows.count = 0; position < end && rows.count < window; position++)
            if (!writer->only || row_set_has(writer->only, sheet_row(sheet, position)))
                ARRAY_PUSH(&rows, sheet_row(sheet, position));
        done = sheet_gather_with_doubts(task, columns->items, columns->count, rows.items, rows.count, blocks);
        tally_doubts(writer);
        writer->rows = rows.items;
        for (size_t row = 0; done && row < rows.count; row++) {
            visit(writer, blocks, row);
            done = writer->out.length < FLUSH_BYTES ||
                   (task_continues(task) && writer_flush(writer, &task->error));
        }
        blocks_release(blocks, 2 * columns->count);
    }
    free(rows.items);
    free(blocks);
    return done;
}

static bool measure(Writer *writer, const ExportFormat *format, Task *task)
{
    const Result *result = writer->result;
    if (!format->measure) return true;
    if (table_standard(result->sheet.table, COLUMN_KERNEL)) {
        writer->names = profile_abbreviations(result->profile, task, LONGEST_WRITTEN_NAME);
        if (!writer->names) return false;
    }
    return writer_visit_rows(writer, format->measure, task);
}

static bool write_rows(Writer *writer, Task *task)
{
    writer->setup->format->begin(writer);
    return writer_visit_rows(writer, writer->setup->format->row, task);
}

/* Measuring all of a long table would hold back its first line. A sorted one is written whole, since each
 * part would need every block. */
static size_t rows_per_part(const Writer *writer)
{
    enum { LONGEST_WHOLE = 50000, PART_ROWS = BLOCK_ROWS };
    const Sheet *sheet = &writer->result->sheet;
    const bool is_parted = writer->setup->format->has_parts && !sheet->sort_column && !writer->only &&
                           sheet->row_count > LONGEST_WHOLE;
    return is_parted ? PART_ROWS : sheet->row_count;
}

bool writer_write_table(Writer *writer, Task *task)
{
    const ExportFormat *format = writer->setup->format;
    const size_t part = rows_per_part(writer);
    writer->fits = memory_new(writer->columns->count, sizeof *writer->fits);
    writer->later_rows = writer->result->sheet.row_count;
    bool done = true;
    do {
        writer->first_position = writer->result->sheet.row_count - writer->later_rows;
        writer->later_rows -= MIN(part, writer->later_rows);
        memset(writer->fits, 0, writer->columns->count * sizeof *writer->fits);
        done = measure(writer, format, task) && (format->table ? format->table : write_rows)(writer, task);
    } while (done && writer->later_rows > 0);
    writer->first_position = 0;
    if (done && format->end) format->end(writer);
    if (done && !format->rounds) notify_of_doubts(writer);
    free(writer->fits);
    return done;
}
