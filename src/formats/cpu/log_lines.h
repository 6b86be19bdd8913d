/* Goes through a log of any length line by line, also while it arrives. It drops a terminal's colour codes,
 * and makes no-break spaces plain.
 */
#pragma once

#include <countertop/io/format.h>

typedef struct LogLines {
    const Input *input;
    size_t longest; /* the rest of a longer line is dropped */
    void (*take)(void *context, Span line);
    void *context;
    uint64_t number; /* of the line that is being taken */
    uint64_t bytes_read;
    Text pending; /* the start of a line */
    Text plain;
    bool keeps_no_break_spaces; /* with which some locales group digits */
    bool after_cr;              /* so a line feed ends no further line */
} LogLines;

/* Takes the whole lines before that offset of the input, or before its end. */
bool log_lines_read(LogLines *lines, Task *task, uint64_t end);
/* Takes what follows the last line end, which may be nothing. */
void log_lines_finish(LogLines *lines);
void log_lines_done(LogLines *lines);

static inline uint64_t log_lines_offset(const LogLines *lines)
{
    return lines->input->head_start + lines->bytes_read;
}
