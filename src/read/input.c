#include <countertop/read/format.h>

enum { HEAD_BYTES = 512 * 1024, LARGEST_SMALL_FILE_MIB = 64 };

bool input_open(Input *input, Task *task, const char *path)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    input->path =
        strings_intern_text(input->engine->strings, strcmp(path, "-") == 0 ? "standard input" : path);
    input->bytes = bytes_open(task, path, input->path);
    if (!input->bytes || !bytes_read_head(input->bytes, task, HEAD_BYTES, &input->buffer)) return false;
    const Span all = text_span(&input->buffer);
    input->head_start = span_starts_with(all, byte_order_mark) ? strlen(byte_order_mark) : 0;
    input->head = span_between(all.bytes + input->head_start, all.bytes + all.length);
    input->head_is_all = all.length < HEAD_BYTES;
    return true;
}

void input_close(Input *input)
{
    bytes_release(input->bytes);
    input->bytes = NULL;
    text_done(&input->buffer);
}

bool input_read_all(const Input *input, Task *task, Text *text)
{
    const size_t limit = (size_t)LARGEST_SMALL_FILE_MIB << 20;
    const size_t start = text->length;
    if (!bytes_read_head(input->bytes, task, limit + 1, text)) return false;
    if (text->length - start > limit)
        return error_input(&task->error, input->path, 0, "larger than the %d MiB that this format may have",
                           LARGEST_SMALL_FILE_MIB);
    text_splice(text, start, input->head_start, span_of(""));
    return true;
}
