/* Builds the index of a delimited file from chunks that are scanned at once.
 *
 * A thread cannot know whether its chunk starts inside quotes, so it assumes not. Chunks join the index in
 * order, and one that does not start where the previous one ended is scanned again from there. */
#include <countertop/io/csv/csv_file.h>

#include "csv_index.h"

#include <countertop/io/follow.h>
#include <countertop/model/row_set.h>

enum {
    TAIL_BYTES = 4096, /* read at a time in search of a growing file's last line end */
    CHUNKS_PER_STEP = 64,
};

/* Notes the fields' names, since a row whose name is one of them may be a repeated header. */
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

/* Chooses what the scan reads, and how. A batch notes neither checkpoints nor streaks, and lists every field,
 * which in a wide file pays only if many are wanted. */
static void plan_scan(CsvFile *file, const CsvLayout *layout)
{
    enum { MOST_NARROW_FIELDS = 48, MOST_NUMBERS_ALONE = 32 };
    const size_t width = layout->fields.count;
    for (uint32_t i = 0; i < width; i++) {
        const CsvField *field = &layout->fields.items[i];
        if (field->is_key)
            ARRAY_PUSH(&file->keys, i);
        else if (field->is_wanted && field->name && !field_is_text(field->type) && layout->varying_field == 0)
            ARRAY_PUSH(&file->numbers, i);
    }
    file->is_batched = (width <= MOST_NARROW_FIELDS || file->numbers.count > MOST_NUMBERS_ALONE) &&
                       width > 1 && layout->varying_field == 0 &&
                       layout->fields.items[layout->name_field].type != FIELD_WHOLE;
    const size_t checkpoints = (width + FIELDS_PER_CHECKPOINT - 1) / FIELDS_PER_CHECKPOINT;
    if (checkpoints >= LEAST_CHECKPOINTS && !file->is_batched && !layout->omits_checkpoints)
        file->checkpoint_count = checkpoints;
    for (uint32_t i = 0; i < width; i++) {
        const bool ends_at_checkpoint =
            file->checkpoint_count > 0 && ((i + 1) % FIELDS_PER_CHECKPOINT == 0 || i + 1 == width);
        if (layout->fields.items[i].is_key || ends_at_checkpoint) ARRAY_PUSH(&file->located, i);
    }
}

CsvFile *csv_file_new(const Input *input, CsvLayout *layout)
{
    CsvFile *file = memory_zeroed(1, sizeof *file);
    atomic_init(&file->references, 1);
    file->buffers = scratch_pool_of(input->engine);
    file->engine = input->engine;
    file->path = input->path;
    Workers *workers = input->engine->workers;
    const size_t reach = MIN(workers->threads * PRODUCTS_PER_THREAD, CHUNKS_PER_STEP) + 1;
    file->bytes = layout->is_read_once ? bytes_in_passing(input->bytes, workers, reach * layout->chunk_bytes)
                                       : bytes_retain(input->bytes);
    file->notices = notices_retain(input->notices);
    file->cache_owner = cache_new_owner(input->engine->cache);
    file->position = file->first_chunk_start = layout->data_offset;
    file->limit = NO_LIMIT;
    file->line = layout->header_line + 1;
    note_field_names(file, layout);
    plan_scan(file, layout);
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
    for (size_t i = 0; i < file->segments.count; i++) segment_delete(file->segments.items[i]);
    free(file->segments.items);
    cache_give_back(file->engine->cache, file->set_aside);
    free(file->keys.items);
    free(file->numbers.items);
    free(file->located.items);
    free(file->is_field_name.items);
    csv_layout_done(&file->layout);
    notices_release(file->notices);
    bytes_release(file->bytes);
    free(file);
}

static uint64_t chunk_start(const CsvFile *file, size_t step)
{
    return file->first_chunk_start + (uint64_t)(file->next_chunk + step) * file->layout.chunk_bytes;
}

/* The product points to the segment, so that join_chunk can take the segment or replace it. */
static bool scan_chunk(Task *task, void *context, size_t step, void **product)
{
    CsvFile *file = context;
    Segment *segment = segment_scan(file, task, chunk_start(file, step), chunk_start(file, step + 1));
    if (segment) *product = memory_copy(&segment, 1, sizeof segment);
    return segment != NULL;
}

static void dispose_chunk(void *context, void *product)
{
    (void)context;
    segment_delete(*(Segment **)product);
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
    /* A single row has only the header above it, so its last value cannot be compared. */
    if (segment->ends_in_doubt && file->row_count + segment->row_count > 1)
        ending_note_doubt(file->notices, file->path, segment->first_line + segment->line_count);
    for (size_t i = 0; i < file->keys.count; i++) {
        segment->misfits[i].first_line += segment->first_line;
        misfits_report(&segment->misfits[i], file->notices, file->path,
                       &file->layout.fields.items[file->keys.items[i]], file->segments.count, 0);
    }
}

static bool join_chunk(Task *task, void *context, size_t step, void *product)
{
    CsvFile *file = context;
    Segment **box = product;
    const uint64_t until = chunk_start(file, step + 1);
    if (file->scanned || file->position >= until) return true;
    if ((*box)->start != file->position) {
        segment_delete(*box);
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

typedef struct CsvFollower {
    CsvFile *file;
    uint64_t searched; /* for a line end */
    CsvPublish publish;
    void *reader;
} CsvFollower;

bool csv_can_follow(const Input *input, const HeaderTest *test)
{
    CsvLayout layout;
    if (!input->options->follow || !csv_layout_read(&layout, input, test, &(Error){0})) return false;
    bool has_row = false;
    for (size_t i = 0; i < layout.fields.count; i++) has_row |= layout.fields.items[i].example != NULL;
    csv_layout_done(&layout);
    return has_row;
}

/* Moves the file's limit to just after the last line end before `size`. */
static bool find_limit(CsvFollower *follower, Task *task, uint64_t size)
{
    CsvFile *file = follower->file;
    for (uint64_t end = size; end > MAX(follower->searched, file->limit);) {
        char tail[TAIL_BYTES];
        const uint64_t start = end - MIN(end - file->limit, sizeof tail);
        size_t length = 0;
        if (!bytes_read(file->bytes, task, start, tail, (size_t)(end - start), &length)) return false;
        while (length > 0 && tail[length - 1] != '\n' && tail[length - 1] != '\r') length--;
        if (length > 0) file->limit = start + length;
        end = start;
    }
    follower->searched = size;
    return true;
}

static bool take_records(void *context, Task *task, Arrival arrival, bool *has_news)
{
    CsvFollower *follower = context;
    CsvFile *file = follower->file;
    if (arrival.is_pause) return true;
    if (arrival.is_end)
        file->limit = NO_LIMIT;
    else if (!find_limit(follower, task, arrival.size))
        return false;
    const size_t records = file->row_count + file->left_out.count;
    const uint64_t end = MIN(file->limit, arrival.size);
    file->first_chunk_start = file->position;
    file->next_chunk = 0;
    if (!csv_file_scan(file, task, (size_t)(end - MIN(file->position, end)) / file->layout.chunk_bytes + 1))
        return false;
    *has_news |= file->row_count + file->left_out.count > records;
    return true;
}

static bool publish_records(void *context, Task *task, bool following)
{
    const CsvFollower *follower = context;
    follower->file->is_caught_up = following;
    const bool done = follower->file->row_count == 0 || follower->publish(follower->reader, task);
    follower->file->is_caught_up = false;
    return done;
}

bool csv_file_follow(CsvFile *file, const Input *input, Task *task, CsvPublish publish, void *reader)
{
    file->limit = file->position;
    CsvFollower follower = {file, 0, publish, reader};
    bool done = follow_input(input, task, &(Follower){&follower, take_records, publish_records});
    while (done && !file->scanned) done = csv_file_scan(file, task, 1);
    return done && publish(reader, task);
}

bool csv_file_is_caught_up(const CsvFile *file)
{
    return file->is_caught_up;
}
