/* Scans a delimited file while it grows. */
#include "csv_index.h"

#include <countertop/io/follow.h>

enum { TAIL_BYTES = 4096 };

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
