#include <countertop/io/ending.h>

#include <countertop/base/memory.h>
#include <countertop/io/delimited.h>

enum { TAIL_BYTES = 256 * 1024 };

/* Takes the last line off the text, with the line end before it. */
static Span take_last_line(Span *text)
{
    size_t start = text->length;
    while (start > 0 && text->bytes[start - 1] != '\n' && text->bytes[start - 1] != '\r') start--;
    const Span line = span_after(*text, start);
    text->length = start - (start > 0);
    return line;
}

/* Blank lines and the program's output may lie between the two rows. */
static bool ends_in_shorter_value(Span tail, char delimiter)
{
    const Span line = take_last_line(&tail);
    Fields last = {0};
    Fields above = {0};
    bool is_shorter = false;
    const bool is_open =
        !span_ends_with(line, "\"") && fields_split_line(&last, line, delimiter) && last.spans.count > 0;
    while (is_open && tail.length > 0) {
        if (!fields_split_line(&above, take_last_line(&tail), delimiter) ||
            above.spans.count < last.spans.count)
            continue;
        const size_t field = last.spans.count - 1;
        is_shorter = last.spans.items[field].length < above.spans.items[field].length;
        break;
    }
    fields_done(&last);
    fields_done(&above);
    return is_shorter;
}

bool ending_judge(ByteSource *bytes, Task *task, uint64_t size, char delimiter, Ending *ending)
{
    char last = '\n';
    size_t got = 0;
    *ending = ENDING_WHOLE;
    if (size > 0 && !bytes_read(bytes, task, size - 1, &last, 1, &got)) return false;
    if (last == '\n' || last == '\r') return true;
    const size_t length = (size_t)MIN(size, TAIL_BYTES);
    char *tail = memory_new(length, 1);
    const bool done = bytes_read(bytes, task, size - length, tail, length, &got);
    if (done && ends_in_shorter_value((Span){tail, got}, delimiter)) *ending = ENDING_DOUBTFUL;
    free(tail);
    return done;
}

void ending_note_doubt(Notices *notices, const char *file, uint64_t line)
{
    notices_add(notices, file, line,
                "the file ends without a line end; if it was cut off, this line's last value is wrong");
}
