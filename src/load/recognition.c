#include <countertop/load/recognition.h>

#include "known_files.h"
#include "scripts.h"

#include <countertop/io/spacing.h>
#include <countertop/load/formats.h>

enum { TICK_MS = 50, LOG_SEARCH_MIB = 64, FURTHER_SEARCH_MIB = 4 };

static const char *list_live(StringPool *strings)
{
    const char *list = NULL;
    for (size_t i = 0; all_formats[i]; i++) {
        const char *name = all_formats[i]->live_name;
        if (name) list = list ? strings_printf(strings, "%s, %s", list, name) : name;
    }
    return list;
}

/* A script may name what a profiler prints, so only whole lines of its output show a log. */
static const Format *format_behind_script(const Input *input)
{
    Input log = *input;
    log.head = after_shell_quotations(input->head);
    for (size_t i = 0; all_formats[i]; i++)
        if (all_formats[i]->follows_script && all_formats[i]->follows_script(&log)) return all_formats[i];
    return NULL;
}

const Format *format_for(const Input *input)
{
    if (is_code_or_prose(input->head)) return format_behind_script(input);
    for (size_t i = 0; all_formats[i]; i++)
        if (all_formats[i]->recognises(input)) return all_formats[i];
    for (size_t i = 0; all_formats[i]; i++)
        if (all_formats[i]->resembles && all_formats[i]->resembles(input)) return all_formats[i];
    return NULL;
}

/* Makes the input live if its whole lines are enough for that. */
static void try_live(Input *input)
{
    Input lines = *input;
    Span *head = &lines.head;
    while (head->length > 0 && !span_ends_with(*head, "\n") && !span_ends_with(*head, "\r")) head->length--;
    const Format *format = format_for(&lines);
    lines.is_live = format && format->starts_live && format->starts_live(&lines);
    if (lines.is_live) *input = lines;
}

static bool is_binary(const Input *input)
{
    return memchr(input->head.bytes, '\0', input->head.length) != NULL;
}

/* Whether waiting for more of a file would be in vain. */
static bool is_read_once(const Input *input)
{
    Input whole = *input;
    whole.head_is_all = true;
    const Format *format = format_for(&whole);
    return format ? !format->starts_live : is_binary(input);
}

/* Waits until the input is live, or is known to be one that is read in the usual way. */
static bool await_start(Input *input, Task *task)
{
    uint64_t size = 0;
    for (int patience_ms = 0; size < HEAD_BYTES; patience_ms = TICK_MS) {
        const uint64_t seen = size;
        bool ended = false;
        if (!bytes_gather(input->bytes, task, HEAD_BYTES, patience_ms, &size, &ended)) return false;
        if (ended) break;
        if (size == seen) continue;
        if (!input_read_head(input, task, MIN(size, HEAD_BYTES))) return false;
        try_live(input);
        if (input->is_live || (!bytes_are_piped(input->bytes) && is_read_once(input))) break;
    }
    return true;
}

bool input_open(Input *input, Task *task, const char *path)
{
    if (!input_open_bytes(input, task, path)) return false;
    const bool is_watched = input->options && input->options->progressive;
    const bool is_piped = bytes_are_piped(input->bytes);
    if (is_watched && bytes_are_plain(input->bytes) && (is_piped || input->options->follow) &&
        !await_start(input, task))
        return false;
    if (input->is_live) return true;
    if (is_watched && input->options->follow && !is_piped)
        notices_add(input->notices, input->path, 0, "read once: only these can be followed, uncompressed: %s",
                    list_live(input->engine->strings));
    return input_read_head(input, task, HEAD_BYTES);
}

static const char *number_prefixes(StringPool *strings)
{
    const char *words = "";
    for (size_t i = 0; all_formats[i]; i++)
        if (all_formats[i]->number_prefix)
            words = strings_printf(strings, "%s %s", words, all_formats[i]->number_prefix);
    return words;
}

bool input_recognise(Input *input, const Format **format, Error *error)
{
    if (!input_check_known(input, error)) return false;
    *format = format_for(input);
    if (*format || is_binary(input) || is_code_or_prose(input->head)) return true;
    const Respaced respaced = respace(text_span(&input->buffer), number_prefixes(input->engine->strings));
    Input tabbed = *input;
    tabbed.bytes = NULL;
    tabbed.buffer = respaced.text;
    tabbed.head = span_after(text_span(&tabbed.buffer), input->head_start);
    tabbed.spaced_width = respaced.width;
    if (respaced.width > 0) *format = format_for(&tabbed);
    if (*format) tabbed.bytes = bytes_with_tabs(input->bytes, respaced.rule, error);
    const bool is_tabbed = tabbed.bytes != NULL;
    input_close(is_tabbed ? input : &tabbed);
    if (is_tabbed) *input = tabbed;
    return is_tabbed || !*format;
}

static bool refuse(const Input *input, Error *error)
{
    if (span_trim(input->head).length == 0) {
        error_input(error, input->path, 0, "the file is empty");
        return input_set_aside(input, ASIDE_EMPTY);
    }
    if (is_code_or_prose(input->head)) {
        error_input(error, input->path, 1,
                    "source code or prose; to open a profiler's output that it holds, save that alone");
        return input_set_aside(input, ASIDE_SIDE_FILE);
    }
    if (is_binary(input))
        return error_input(error, input->path, 0,
                           "not a text file or a database, nor a gzip or zstd copy of one");
    for (size_t i = 0; all_formats[i]; i++)
        if (all_formats[i]->explains_refusal && all_formats[i]->explains_refusal(input, error)) return false;
    if (input_explain_known(input, error)) return false;
    if (!input->head_is_all && !memchr(input->head.bytes, '\n', input->head.length) &&
        !memchr(input->head.bytes, '\r', input->head.length))
        return error_input(error, input->path, 1,
                           "not a known format, or a header longer than the limit of %zu KiB",
                           input->buffer.length / 1024);
    return error_input(error, input->path, 1,
                       "not a known format: it has neither a profiler's measurements nor a table of numbers "
                       "under a header; countertop --help lists what is read");
}

static void add_formats_of_log(const Input *stretch, FormatArray *formats)
{
    for (size_t i = 0; all_formats[i]; i++) {
        size_t known = 0;
        while (known < formats->count && formats->items[known] != all_formats[i]) known++;
        if (all_formats[i]->in_logs && known == formats->count && all_formats[i]->recognises(stretch))
            ARRAY_PUSH(formats, all_formats[i]);
    }
}

/* Stretches overlap by half, so that no tool's output is seen only in two parts. Once one tool is found, the
 * file is likelier to be its long output than a log, so the search for others ends sooner. */
static bool search_log(const Input *input, Task *task, FormatArray *formats)
{
    Input stretch = *input;
    stretch.buffer = (Text){0};
    text_repeat(&stretch.buffer, '\0', HEAD_BYTES + SCAN_PADDING);
    add_formats_of_log(input, formats);
    bool done = true;
    for (uint64_t offset = HEAD_BYTES / 2; done && !stretch.head_is_all; offset += HEAD_BYTES / 2) {
        if (offset >> 20 >= (formats->count > 0 ? FURTHER_SEARCH_MIB : LOG_SEARCH_MIB)) break;
        Text *buffer = &stretch.buffer;
        done = task_continues(task) &&
               bytes_read(input->bytes, task, offset, buffer->bytes, HEAD_BYTES, &buffer->length);
        if (!done) break;
        memset(buffer->bytes + buffer->length, 0, SCAN_PADDING);
        stretch.head = text_span(buffer);
        stretch.head_is_all = buffer->length < HEAD_BYTES;
        span_next_line(&stretch.head, &(Span){0});
        if (stretch.head.length > 0) add_formats_of_log(&stretch, formats);
    }
    text_done(&stretch.buffer);
    return done;
}

static const Format *find_owner(const Input *input)
{
    for (size_t i = 0; input->head_is_all && all_formats[i]; i++)
        if (all_formats[i]->owns && all_formats[i]->owns(input)) return all_formats[i];
    return NULL;
}

bool input_list_formats(Input *input, Task *task, FormatArray *formats)
{
    const Format *first = find_owner(input);
    if (first) {
        ARRAY_PUSH(formats, first);
        return input_check_known(input, &task->error);
    }
    if (!input_recognise(input, &first, &task->error)) return false;
    if (first) ARRAY_PUSH(formats, first);
    const bool may_be_log = first ? first->in_logs && input->spaced_width == 0 : !is_binary(input);
    if (may_be_log && !input->is_live && !is_code_or_prose(input->head) && !search_log(input, task, formats))
        return false;
    return formats->count > 0 || refuse(input, &task->error);
}
