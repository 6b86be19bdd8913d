#include "json_window.h"

#include "json_margins.h"

#include <inttypes.h>

#if COUNTERTOP_WITH_JSON
/* For a chunk that lies at the window's end. */
static void take_chunk(Window *window, const Chunk *chunk)
{
    window->length += chunk->length;
    window->last_line += chunk->lines;
    window->has_end = chunk->length < CHUNK_BYTES;
}

Window window_open(const Input *input, Task *task, const JsonExcerpt *excerpt)
{
    const Span text = excerpt ? excerpt->text : span_of("");
    Window window = {input, task};
    window.bytes = memcpy(ARRAY_RESERVE(&window.buffer, text.length + SCAN_PADDING), text.bytes, text.length);
    const Span leading = excerpt ? span_of("") : json_leading_text(input->head);
    window.offset = input->head_start + leading.length;
    window.line = window.last_line = excerpt ? excerpt->line : 1 + count_lines(leading);
    Chunk chunk = {window.bytes, text.length};
    chunk_finish(&chunk);
    take_chunk(&window, &chunk);
    window.has_end = window.is_excerpt = excerpt != NULL;
    return window;
}

void window_done(Window *window)
{
    shapes_delete(window->shapes);
    free(window->run.marks.items);
    free(window->buffer.items);
    free(window->spare.items);
}

uint64_t window_line(Window *window, size_t position)
{
    const char *counted = window->bytes + window->counted;
    if (position < window->counted)
        window->line -= count_lines(span_between(window->bytes + position, counted));
    else
        window->line += count_lines(span_between(counted, window->bytes + position));
    window->counted = position;
    return window->line;
}

/* Programs write JSON as one line, so the byte is given too. */
bool window_fail(Window *window, size_t position, const char *subject, const char *fault)
{
    Error *error = &window->task->error;
    const uint64_t line = window_line(window, position);
    if (window->is_excerpt) return error_input(error, window->input->path, line, "%s %s", subject, fault);
    return error_input(error, window->input->path, line, "%s %s, at byte %" PRIu64, subject, fault,
                       window->offset + position);
}

/* Gives room for a chunk at the window's end. */
static char *make_room(Window *window)
{
    if (window->bytes != window->buffer.items) memmove(window->buffer.items, window->bytes, window->length);
    window->bytes = ARRAY_RESERVE(&window->buffer, window->length + CHUNK_BYTES + SCAN_PADDING);
    return window->bytes + window->length;
}

static bool add_chunk(Window *window)
{
    Chunk chunk = {window->ahead ? NULL : make_room(window)};
    if (!task_continues(window->task) ||
        !(window->ahead ? chunk_take(&chunk, &window->spare, window->ahead, window->task, window->shapes,
                                     window->place, &window->run)
                        : chunk_read(&chunk, window->input, window->task, window->offset + window->length)))
        return false;
    if (window->ahead && window->length > LEAD_BYTES) {
        memcpy(make_room(window), chunk.bytes, chunk.length + SCAN_PADDING);
    } else if (window->ahead) { /* the little that is left joins the chunk, which need not be copied */
        window->bytes = memcpy(chunk.bytes - window->length, window->bytes, window->length);
        const Buffer used = window->buffer;
        window->buffer = window->spare;
        window->spare = used;
    }
    take_chunk(window, &chunk);
    return true;
}

/* A value that does not fit is scanned again, so the window doubles for it. */
bool window_extend(Window *window)
{
    Task *task = window->task;
    window->counted = window->length; /* what is left is less to count than what is used up */
    window->line = window->last_line;
    window_line(window, window->at);
    window->length -= window->at;
    window->offset += window->at;
    window->bytes += window->at;
    window->at = window->counted = 0;
    const size_t most = (size_t)LONGEST_VALUE_MIB << 20;
    const size_t room = most - MIN(window->length, most);
    size_t chunks = MAX((MIN(window->length, room) + CHUNK_BYTES - 1) / CHUNK_BYTES, 1);
    for (; chunks > 0 && !window->has_end; chunks--)
        if (!add_chunk(window)) return false;
    const int percent = bytes_percent(window->input->bytes, window->offset + window->length);
    if (task->control && percent >= 0) task->control->percent = (unsigned)percent;
    return true;
}

bool window_skip_space(Window *window)
{
    for (;;) {
        while (is_json_space(window->bytes[window->at])) window->at++;
        if (window->at < window->length || window->has_end) return true;
        if (!window_extend(window)) return false;
    }
}

/* The quotes of a damaged element say nothing of what is in a string, so only punctuation shows its end. */
bool window_skip_element(Window *window)
{
    enum { LOOKAHEAD = 1024 };
    for (;; window->at++) {
        if (window->length - window->at < LOOKAHEAD && !window->has_end && !window_extend(window))
            return false;
        const char *text = window->bytes + window->at;
        if (*text == '\0') return true;
        if (*text != '}') continue;
        const bool ends_file = window->has_end && window->length - window->at < LOOKAHEAD &&
                               span_is(span_trim(span_of(text + 1)), "]");
        if (ends_file || has_marks(text, "},{\"") || has_marks(text, "}],\"") || has_marks(text, "}]}"))
            break;
    }
    window->at++;
    return true;
}
#endif
