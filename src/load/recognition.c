#include <countertop/load/recognition.h>

#include "scripts.h"

#include <countertop/io/spacing.h>
#include <countertop/load/formats.h>

enum { TICK_MS = 50 };

/* "a, b or c", where `last` is " or ". It frees the array. */
static const char *list_names(StringPool *strings, NameArray names, const char *last)
{
    const char *list = "";
    for (size_t i = 0; i < names.count; i++)
        list = strings_printf(strings, "%s%s%s", list,
                              i == 0                ? ""
                              : i + 1 < names.count ? ", "
                                                    : last,
                              names.items[i]);
    free(names.items);
    return list;
}

static const char *list_live(StringPool *strings)
{
    NameArray names = {0};
    for (size_t i = 0; all_formats[i]; i++)
        if (all_formats[i]->live_name) ARRAY_PUSH(&names, all_formats[i]->live_name);
    return list_names(strings, names, " and ");
}

static void add_writers(NameArray *writers, unsigned list_order)
{
    for (size_t i = 0; all_formats[i]; i++)
        if (all_formats[i]->writer && all_formats[i]->list_order == list_order)
            ARRAY_PUSH(writers, all_formats[i]->writer);
}

static const char *list_known(StringPool *strings)
{
    NameArray writers = {0};
    for (unsigned order = 1; all_formats[order - 1]; order++) add_writers(&writers, order);
    add_writers(&writers, 0);
    NameArray kinds = {0};
    ARRAY_PUSH(&kinds, strings_printf(strings, "the output of %s", list_names(strings, writers, " or ")));
    for (size_t i = 0; all_formats[i]; i++)
        if (all_formats[i]->listed_as) ARRAY_PUSH(&kinds, all_formats[i]->listed_as);
    return list_names(strings, kinds, ", or ");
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

/* Whether waiting for more of a file would be in vain. */
static bool is_read_once(const Input *input)
{
    Input whole = *input;
    whole.head_is_all = true;
    const Format *format = format_for(&whole);
    return format ? !format->starts_live : memchr(input->head.bytes, '\0', input->head.length) != NULL;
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
        notices_add(input->notices, input->path, 0, "read once: only %s can be followed, uncompressed",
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
    *format = format_for(input);
    if (*format || memchr(input->head.bytes, '\0', input->head.length)) return true;
    if (is_code_or_prose(input->head))
        return error_input(
            error, input->path, 1,
            "source code or prose; to open a profiler's output that it holds, save that alone");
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

bool input_refuse(const Input *input, Error *error)
{
    if (span_trim(input->head).length == 0) return error_input(error, input->path, 0, "the file is empty");
    if (memchr(input->head.bytes, '\0', input->head.length))
        return error_input(error, input->path, 0,
                           "not a text file or a database, nor a gzip or zstd copy of one");
    if (!input->head_is_all && !memchr(input->head.bytes, '\n', input->head.length) &&
        !memchr(input->head.bytes, '\r', input->head.length))
        return error_input(error, input->path, 1,
                           "not a known format, or a header longer than the limit of %zu KiB",
                           input->buffer.length / 1024);
    for (size_t i = 0; all_formats[i]; i++)
        if (all_formats[i]->explains_refusal && all_formats[i]->explains_refusal(input, error)) return false;
    return error_input(error, input->path, 1, "not a known format: expected %s",
                       list_known(input->engine->strings));
}
