#include "json_window.h"

#include "json_margins.h"

#include <countertop/base/number.h>
#include <countertop/base/utf8.h>

#include <inttypes.h>

enum { CHUNK_BYTES = 256 * 1024 };

/* The inner loop's fixed length lets compilers use vectors. */
static uint64_t count_lines(Span text)
{
    enum { STRIDE = 128 };
    uint64_t count = 0;
    for (; text.length >= STRIDE; text = span_after(text, STRIDE)) {
        uint8_t own = 0;
        for (size_t i = 0; i < STRIDE; i++) own = (uint8_t)(own + (text.bytes[i] == '\n'));
        count += own;
    }
    for (size_t i = 0; i < text.length; i++) count += text.bytes[i] == '\n';
    return count;
}

/* A NUL would pass for the end, so it becomes ASCII's substitute character. */
static void take_bytes(Window *window, size_t count)
{
    char *start = window->bytes + window->length;
    for (char *nul = start; (nul = memchr(nul, '\0', (size_t)(start + count - nul))) != NULL;) *nul = '\x1A';
    window->length += count;
    window->bytes[window->length] = '\0';
}

Window window_open(const Input *input, Task *task, const JsonExcerpt *excerpt)
{
    const Span text = excerpt ? excerpt->text : span_of("");
    Window window = {input, task, memory_new(text.length + 1, 1), .capacity = text.length + 1};
    memcpy(window.bytes, text.bytes, text.length);
    take_bytes(&window, text.length);
    const Span leading = excerpt ? span_of("") : json_leading_text(input->head);
    window.offset = input->head_start + leading.length;
    window.line = excerpt ? excerpt->line : 1 + count_lines(leading);
    window.has_end = window.is_excerpt = excerpt != NULL;
    return window;
}

void window_done(Window *window)
{
    free(window->bytes);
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

/* A value that does not fit is scanned again, so the window doubles for it. */
bool window_extend(Window *window)
{
    Task *task = window->task;
    window_line(window, window->at);
    window->length -= window->at;
    window->offset += window->at;
    memmove(window->bytes, window->bytes + window->at, window->length + 1);
    window->at = window->counted = 0;
    const size_t doubled = MIN(2 * window->length, (size_t)LONGEST_VALUE_MIB << 20);
    const size_t wanted = MAX(doubled, window->length + CHUNK_BYTES);
    window->bytes = array_reserve(window->bytes, &window->capacity, wanted + 1, 1);
    while (!window->has_end && window->length < wanted) {
        size_t got = 0;
        if (!task_continues(task) ||
            !bytes_read_once(window->input->bytes, task, window->offset + window->length,
                             window->bytes + window->length, wanted - window->length, &got))
            return false;
        take_bytes(window, got);
        window->has_end = got == 0;
    }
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

/* Whether the text has these marks next, with any spaces before each. */
static bool has_marks(const char *text, const char *marks)
{
    for (; *marks; marks++) {
        while (is_json_space(*text)) text++;
        if (*text++ != *marks) return false;
    }
    return true;
}

size_t window_divide(const Window *window, size_t length, Span *parts, size_t most)
{
    const char *end = window->bytes + window->length;
    size_t count = 0;
    for (const char *start = window->bytes + window->at; count < most && (size_t)(end - start) > length;) {
        const char *brace = strchr(start + length, '}');
        while (brace && !has_marks(brace, "},{\"")) brace = strchr(brace + 1, '}');
        if (!brace) break;
        parts[count++] = span_between(start, brace + 1);
        start = brace + strcspn(brace, "{");
    }
    return count;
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

/* Takes \uXXXX off the text; 0 if that does not come next. */
static uint32_t take_unit(Span *rest)
{
    uint64_t unit = 0;
    if (rest->length < 6 || memcmp(rest->bytes, "\\u", 2) != 0 ||
        !number_parse_in_base((Span){rest->bytes + 2, 4}, 16, &unit))
        return 0;
    *rest = span_after(*rest, 6);
    return (uint32_t)unit;
}

static uint32_t take_character(Span *rest)
{
    enum { HIGH = 0xD800, LOW = 0xDC00, SURROGATES = 0x400 };
    const uint32_t first = take_unit(rest);
    if (first - HIGH >= 2 * SURROGATES) return first;
    Span after = *rest;
    const uint32_t second = take_unit(&after);
    if (first >= LOW || second - LOW >= SURROGATES) return REPLACEMENT_CHARACTER;
    *rest = after;
    return 0x10000 + (first - HIGH) * SURROGATES + (second - LOW);
}

void json_unescape(Text *text, Span contents)
{
    static const char letters[] = "bfnrt";
    for (const char *slash; (slash = memchr(contents.bytes, '\\', contents.length)) != NULL;) {
        text_append(text, span_between(contents.bytes, slash));
        contents = span_between(slash, contents.bytes + contents.length);
        if (slash[1] == 'u') {
            utf8_append(text, take_character(&contents));
            continue;
        }
        const char *letter = strchr(letters, slash[1]);
        text_add_char(text, *(letter ? &"\b\f\n\r\t"[letter - letters] : &slash[1]));
        contents = span_after(contents, 2);
    }
    text_append(text, contents);
}
