#include <countertop/io/csv/csv_walk.h>

#include "records.h"

#include <countertop/io/ending.h>

enum { BUFFER_BYTES = 256 * 1024 };

typedef struct Walk {
    Dialect dialect;
    LineVisit visit;
    void *context;
    uint64_t line;
    const Input *input;
    Ending ending; /* once the buffer reaches it */
    RecordReader records;
    ARRAY(char) bytes;
    IndexArray fields; /* 0, 1, 2 ... */
    ARRAY(Span) cells;
} Walk;

size_t line_find(const CsvLine *line, const char *name)
{
    for (size_t field = 0; field < line->cell_count; field++)
        if (span_is(line->cells[field], name)) return field;
    return NO_FIELD;
}

static const Span *cells_of(Walk *walk, const Record *record)
{
    while (walk->fields.count < record->field_count) ARRAY_PUSH(&walk->fields, (uint32_t)walk->fields.count);
    Span *cells = ARRAY_RESERVE(&walk->cells, record->field_count);
    if (record->field_count > 0) record_locate(record, walk->fields.items, record->field_count, cells);
    for (size_t i = 0; i < record->field_count; i++) cells[i] = span_trim(record_content(record, cells[i]));
    return cells;
}

/* Visits the whole records in the buffer from `start` on, and leaves the reader's position after them. */
static bool visit_records(Walk *walk, Task *task, size_t start, bool is_last)
{
    const Span text = {walk->bytes.items, walk->bytes.count};
    memset(walk->bytes.items + text.length, 0, SCAN_PADDING);
    const Dialect dialect = {walk->dialect.delimiter, walk->dialect.path, .has_single_lines = true};
    records_start(&walk->records, dialect, text, start, is_last);
    size_t hole = records_find_hole(&walk->records);
    for (Record record;; walk->line += record.line_ends) {
        for (; walk->records.position == hole; hole = records_find_hole(&walk->records), walk->line++) {
            const char *why = records_skip_hole(&walk->records, walk->input->engine->strings);
            if (!why) return true;
            if (walk->input->notices)
                notices_add(walk->input->notices, walk->input->path, walk->line, "row left out: %s", why);
        }
        const RecordStatus status = records_next(&walk->records, &record);
        if (status == RECORD_INCOMPLETE || status == RECORD_NONE) return true;
        const Span whole = span_between(text.bytes + record.start, text.bytes + walk->records.position);
        CsvLine line = {walk->line, whole, cells_of(walk, &record),
                        csv_is_rule(whole) ? 0 : record.field_count};
        line.may_be_cut = walk->records.position == text.length && walk->ending == ENDING_DOUBTFUL;
        if (!walk->visit(walk->context, task, &line)) return false;
    }
}

static void walk_done(Walk *walk)
{
    records_done(&walk->records);
    free(walk->bytes.items);
    free(walk->fields.items);
    free(walk->cells.items);
}

/* Each buffer starts with the last byte of the previous record, which tells the LF of a CRLF from a blank
 * line. */
bool csv_walk(const Input *input, Dialect dialect, Task *task, LineVisit visit, void *context)
{
    Walk walk = {dialect, visit, context, 1, input};
    uint64_t offset = input->head_start;
    size_t wanted = BUFFER_BYTES;
    bool done = true;
    for (size_t start = 0; done;) {
        ARRAY_RESERVE(&walk.bytes, wanted + SCAN_PADDING);
        done = task_continues(task) &&
               bytes_read(input->bytes, task, offset, walk.bytes.items, wanted, &walk.bytes.count) &&
               (walk.bytes.count == wanted || ending_judge(input->bytes, task, offset + walk.bytes.count,
                                                           dialect.delimiter, &walk.ending)) &&
               visit_records(&walk, task, start, walk.bytes.count < wanted);
        if (!done || walk.bytes.count < wanted) break;
        if (walk.records.position > start) {
            offset += walk.records.position - 1;
            start = 1;
        } else if ((wanted *= 2) >> 20 > LONGEST_RECORD_MIB) {
            done = error_input(&task->error, input->path, walk.line, "the record is longer than %d MiB",
                               LONGEST_RECORD_MIB);
        }
        if (task->control) task->control->percent = (unsigned)MAX(bytes_percent(input->bytes, offset), 0);
    }
    walk_done(&walk);
    return done && bytes_check_unchanged(input->bytes, &task->error);
}

bool csv_walk_head(const Input *input, Dialect dialect, Task *task, LineVisit visit, void *context)
{
    Walk walk = {dialect, visit, context, 1, input};
    walk.bytes.count = input->head.length;
    memcpy(ARRAY_RESERVE(&walk.bytes, walk.bytes.count + SCAN_PADDING), input->head.bytes, walk.bytes.count);
    const bool done = visit_records(&walk, task, 0, input->head_is_all);
    walk_done(&walk);
    return done;
}
