#include <countertop/io/format.h>

enum { LARGEST_SMALL_FILE_MIB = 64 };
enum { MOST_BUILT_COLUMNS = 20000 }; /* each holds a block from its first value on */

bool input_open_bytes(Input *input, Task *task, const char *path)
{
    input->path = strings_intern_text(input->engine->strings, strcmp(path, "-") == 0 ? STANDARD_INPUT : path);
    input->bytes = bytes_open(task, path, input->path, input->notices);
    return input->bytes != NULL;
}

bool input_read_head(Input *input, Task *task, size_t limit)
{
    text_clear(&input->buffer);
    if (!bytes_read_head(input->bytes, task, limit, &input->buffer)) return false;
    const Span all = text_span(&input->buffer);
    input->head_start = span_starts_with(all, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    input->head = span_between(all.bytes + input->head_start, all.bytes + all.length);
    input->head_is_all = all.length < limit;
    return true;
}

void input_close(Input *input)
{
    bytes_release(input->bytes);
    input->bytes = NULL;
    text_done(&input->buffer);
}

bool input_set_aside(const Input *input, Aside aside)
{
    if (input->aside) *input->aside = aside;
    return false;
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

bool input_allows_column(const Input *input, size_t column_count, const char *what)
{
    if (column_count < MOST_BUILT_COLUMNS) return true;
    Error error = {0};
    error_input(&error, input->path, 0, "its %s are past the limit of %s columns", what,
                label_count(MOST_BUILT_COLUMNS).text);
    bytes_refuse(input->bytes, &error);
    return false;
}

bool input_needs_activities(const Input *input)
{
    return !input->options->wants_only_kernels || input->options->counts_activities || input->is_found;
}

const char *input_base_name(const Input *input)
{
    return strings_intern_repaired(input->engine->strings, path_tail(span_of(input->path), 1));
}
