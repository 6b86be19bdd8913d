#include "json_margins.h"

#include <countertop/io/json_stream.h>

bool json_has_key(const Input *input, const char *key)
{
    /* Every file is asked, and most tables are told from JSON by this quick look. */
    if (!memchr(input->head.bytes, '{', input->head.length)) return false;
    Text quoted = {0};
    text_printf(&quoted, "\"%s\"", key);
    const char *place = memmem(input->head.bytes, input->head.length, quoted.bytes, quoted.length);
    Span before = place ? span_between(input->head.bytes, place) : span_of("");
    bool found = false;
    for (Span line; !found && span_next_line(&before, &line);) found = span_starts_with(span_trim(line), "{");
    text_done(&quoted);
    return found;
}

bool json_opens_array(Span text)
{
    text = span_trim(text);
    if (!span_starts_with(text, "[")) return false;
    text = span_trim(span_after(text, 1));
    if (!span_starts_with(text, "{")) return false;
    text = span_trim(span_after(text, 1));
    return span_starts_with(text, "\"") || span_starts_with(text, "}");
}

/* Whether the text starts like a JSON object, which {rank 0} and Python's {'step': 1} do not. */
static bool opens_object(Span text)
{
    Span line;
    if (!span_next_line(&text, &line) || !span_starts_with(span_trim(line), "{")) return false;
    const Span inside = span_trim(span_after(span_trim(line), 1));
    return inside.length == 0 || inside.bytes[0] == '"' || inside.bytes[0] == '}';
}

/* A whole object on one line with nothing nested in it, as loggers write them and no profiler does. */
static bool is_log_entry(Span line)
{
    const Span inside = span_after(span_trim(line), 1);
    return span_ends_with(inside, "}") && !memchr(inside.bytes, '{', inside.length);
}

Span json_leading_text(Span head)
{
    if (json_opens_array(head)) return (Span){head.bytes, 0};
    Span rest = head;
    for (Span line; span_next_line(&rest, &line);)
        if (opens_object(line) && !(is_log_entry(line) && memchr(rest.bytes, '{', rest.length)))
            return span_between(head.bytes, line.bytes);
    return (Span){head.bytes, 0};
}

size_t tail_take(Tail *tail, Span bytes)
{
    for (size_t i = 0; i < bytes.length; i++) {
        const char byte = bytes.bytes[i];
        if (byte == '\n' || byte == '\r') {
            tail->is_in_text = false;
        } else if (!tail->is_in_text && byte != ' ' && byte != '\t') {
            if ((byte != '\0' && strchr("}]\",", byte)) || opens_object(span_after(bytes, i))) return i;
            tail->is_in_text = tail->has_text = true;
        }
    }
    return bytes.length;
}
