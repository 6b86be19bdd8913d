#include "log_lines.h"

#include <countertop/io/log_lines.h>

enum { PIECE_BYTES = 256 * 1024 };

void log_lines_finish(LogLines *lines)
{
    lines->number++;
    lines->take(lines->context,
                log_line_make_plain(&lines->plain, text_span(&lines->pending), lines->keeps_no_break_spaces));
    text_clear(&lines->pending);
}

/* The bytes may end anywhere within a line. */
static void feed(LogLines *lines, Span bytes)
{
    while (bytes.length > 0) {
        if (lines->after_cr && bytes.bytes[0] == '\n') bytes = span_after(bytes, 1);
        size_t length = 0;
        while (length < bytes.length && bytes.bytes[length] != '\n' && bytes.bytes[length] != '\r') length++;
        text_append(&lines->pending,
                    (Span){bytes.bytes, MIN(length, lines->longest - lines->pending.length)});
        lines->after_cr = length < bytes.length && bytes.bytes[length] == '\r';
        if (length == bytes.length) return;
        log_lines_finish(lines);
        bytes = span_after(bytes, length + 1);
    }
}

bool log_lines_read(LogLines *lines, Task *task, uint64_t end)
{
    ByteSource *bytes = lines->input->bytes;
    char *buffer = memory_new(PIECE_BYTES, 1);
    bool done = true;
    for (size_t got = PIECE_BYTES; done && got == PIECE_BYTES; lines->bytes_read += got) {
        const uint64_t offset = log_lines_offset(lines);
        done = task_continues(task) &&
               bytes_read(bytes, task, offset, buffer, MIN(end - offset, PIECE_BYTES), &got);
        if (done) feed(lines, (Span){buffer, got});
        if (task->control) task->control->percent = (unsigned)MAX(bytes_percent(bytes, offset), 0);
    }
    free(buffer);
    return done;
}

void log_lines_done(LogLines *lines)
{
    text_done(&lines->pending);
    text_done(&lines->plain);
}
