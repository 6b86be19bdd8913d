/* Builds the index of a delimited file from chunks that are scanned at once.
 *
 * A thread cannot know whether its chunk starts inside quotes, so it assumes not. Chunks join the index in
 * order, and one that does not start where the previous one ended is scanned again from there. */
#include "csv_index.h"

#include <countertop/model/row_set.h>

struct ScratchPool {
    pthread_mutex_t lock;
    Scratch *spare;
};

static void scratch_delete(Scratch *scratch)
{
    free(scratch->bytes.items);
    records_done(&scratch->records);
    cell_reader_done(&scratch->cells);
    free(scratch->rows.items);
    free(scratch->marks.items);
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
    for (Scratch *scratch = NULL; (scratch = pool->spare) != NULL; scratch_delete(scratch))
        pool->spare = scratch->next;
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

/* A row that is named by one of these may be a repeated header. */
static void note_field_names(CsvFile *file, const CsvLayout *layout)
{
    NameArray names = {0};
    for (size_t i = 0; i < layout->fields.count; i++) {
        const char *name = layout->fields.items[i].name;
        if (name) ARRAY_PUSH(&names, name);
        if (!name || i != layout->name_field) continue;
        ARRAY_PUSH(&names, strings_intern_in_case(file->engine->strings, span_of(name), to_lower));
        ARRAY_PUSH(&names, strings_intern_in_case(file->engine->strings, span_of(name), to_upper));
    }
    file->first_name = UINT32_MAX;
    for (size_t i = 0; i < names.count; i++)
        file->first_name = MIN(file->first_name, string_id(names.items[i]));
    for (size_t i = 0; i < names.count; i++) {
        const size_t index = string_id(names.items[i]) - file->first_name;
        while (file->is_field_name.count <= index) ARRAY_PUSH(&file->is_field_name, false);
        file->is_field_name.items[index] = true;
    }
    free(names.items);
}

CsvFile *csv_file_new(const Input *input, CsvLayout *layout)
{
    CsvFile *file = memory_zeroed(1, sizeof *file);
    atomic_init(&file->references, 1);
    file->buffers = once_get(input->engine->buffers, &(Task){0}, pool_new, NULL, pool_delete);
    file->engine = input->engine;
    file->path = input->path;
    file->bytes = bytes_retain(input->bytes);
    file->notices = notices_retain(input->notices);
    file->cache_owner = cache_new_owner(input->engine->cache);
    file->position = file->first_chunk_start = layout->data_offset;
    file->limit = NO_LIMIT;
    file->line = layout->header_line + 1;
    for (uint32_t i = 0; i < layout->fields.count; i++)
        if (layout->fields.items[i].is_key) ARRAY_PUSH(&file->keys, i);
    note_field_names(file, layout);
    const size_t marks = (layout->fields.count + FIELDS_PER_MARK - 1) / FIELDS_PER_MARK;
    file->mark_count = marks >= LEAST_MARKS ? marks : 0;
    for (uint32_t i = 0; i < layout->fields.count; i++) {
        const bool ends_at_mark =
            file->mark_count > 0 && ((i + 1) % FIELDS_PER_MARK == 0 || i + 1 == layout->fields.count);
        if (layout->fields.items[i].is_key || ends_at_mark) ARRAY_PUSH(&file->located, i);
    }
    file->layout = *layout;
    *layout = (CsvLayout){0};
    return file;
}

CsvFile *csv_file_retain(CsvFile *file)
{
    references_add(&file->references);
    return file;
}

void csv_file_release(CsvFile *file)
{
    if (!file || !references_drop(&file->references)) return;
    for (size_t i = 0; i < file->segments.count; i++) segment_delete(file, file->segments.items[i]);
    free(file->segments.items);
    free(file->keys.items);
    free(file->located.items);
    free(file->is_field_name.items);
    csv_layout_done(&file->layout);
    notices_release(file->notices);
    bytes_release(file->bytes);
    free(file);
}

Scratch *scratch_borrow(CsvFile *file)
{
    pthread_mutex_lock(&file->buffers->lock);
    Scratch *scratch = file->buffers->spare;
    if (scratch) file->buffers->spare = scratch->next;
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
    scratch->next = file->buffers->spare;
    file->buffers->spare = scratch;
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

static uint64_t chunk_start(const CsvFile *file, size_t step)
{
    return file->first_chunk_start + (uint64_t)(file->next_chunk + step) * file->layout.chunk_bytes;
}

/* The product is a box, from which the index takes the segment. */
static bool scan_chunk(Task *task, void *context, size_t step, void **product)
{
    CsvFile *file = context;
    Segment *segment = segment_scan(file, task, chunk_start(file, step), chunk_start(file, step + 1));
    if (segment) *product = memory_copy(&segment, 1, sizeof segment);
    return segment != NULL;
}

static void dispose_chunk(void *context, void *product)
{
    segment_delete(context, *(Segment **)product);
    free(product);
}

static void report_faults(CsvFile *file, Segment *segment)
{
    for (size_t i = 0; i < segment->left_out.count && file->left_out.count + i < LISTED_FAULTS; i++)
        notices_add(file->notices, file->path, segment->first_line + segment->left_out.items[i].line,
                    "row left out: %s", segment->left_out.items[i].message);
    const RecordFault *first = segment->left_out.items;
    if (file->left_out.count == 0 && segment->rows_left_out > 0)
        file->left_out =
            (LeftOut){0, segment->first_line + first->line, first->message, first->has_other_width};
    file->left_out.count += segment->rows_left_out;
    /* Above the first row there is no value, only a name. */
    if (segment->ends_in_doubt && file->row_count + segment->row_count > 1)
        ending_note_doubt(file->notices, file->path, segment->first_line + segment->line_count);
    for (size_t i = 0; i < file->keys.count; i++) {
        segment->misfits[i].first_line += segment->first_line;
        misfits_report(&segment->misfits[i], file->notices, file->path,
                       &file->layout.fields.items[file->keys.items[i]], file->segments.count);
    }
}

static bool join_chunk(Task *task, void *context, size_t step, void *product)
{
    CsvFile *file = context;
    Segment **box = product;
    const uint64_t until = chunk_start(file, step + 1);
    if (file->scanned || file->position >= until) return true;
    if ((*box)->start != file->position) {
        segment_delete(file, *box);
        *box = segment_scan(file, task, file->position, until);
    }
    Segment *segment = *box;
    if (!segment) return false;
    if (segment->fatal.message)
        return error_input(&task->error, file->path, file->line + segment->fatal.line, "%s",
                           segment->fatal.message);
    if (file->row_count + segment->row_count >= NO_ROW)
        return error_input(&task->error, file->path, file->line, "more than %s rows",
                           label_count(NO_ROW - 1).text);

    segment->first_row = file->row_count;
    segment->first_line = file->line;
    report_faults(file, segment);
    file->row_count += segment->row_count;
    file->line += segment->line_count;
    file->position = MAX(file->position, segment->end);
    file->scanned = segment->ends_input && file->limit == NO_LIMIT;
    if (segment->row_count > 0) {
        ARRAY_PUSH(&file->segments, segment);
        *box = NULL;
    }
    return true;
}

bool csv_file_scan(CsvFile *file, Task *task, size_t chunks)
{
    if (!task_run(task, &(Pipeline){chunks, file, scan_chunk, join_chunk, dispose_chunk}) ||
        !bytes_check_unchanged(file->bytes, &task->error))
        return false;
    file->next_chunk += chunks;
    if (task->control) task->control->percent = (unsigned)MAX(bytes_percent(file->bytes, file->position), 0);
    if (file->scanned && file->left_out.count > LISTED_FAULTS)
        notices_add(file->notices, file->path, 0, "%s rows were left out; the first %d are listed",
                    label_count(file->left_out.count).text, LISTED_FAULTS);
    return true;
}

bool csv_file_scan_all(CsvFile *file, Task *task)
{
    enum { CHUNKS_PER_STEP = 64 };
    const bool nested = task->nested;
    task->nested = true; /* progress is that of the whole file, not of each step */
    bool done = true;
    while (done && !csv_file_is_scanned(file)) done = csv_file_scan(file, task, CHUNKS_PER_STEP);
    task->nested = nested;
    return done;
}

bool csv_file_is_scanned(const CsvFile *file)
{
    return file->scanned;
}

LeftOut csv_file_left_out(const CsvFile *file)
{
    return file->left_out;
}

const CsvLayout *csv_file_layout(const CsvFile *file)
{
    return &file->layout;
}
