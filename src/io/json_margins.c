#include "json_margins.h"

#include <string.h>

/* As opposed to {rank 0} or Python's {'step': 1}. */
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
    Span rest = head;
    for (Span line; span_next_line(&rest, &line);)
        if (opens_object(line) && !(is_log_entry(line) && memchr(rest.bytes, '{', rest.length)))
            return span_between(head.bytes, line.bytes);
    return (Span){head.bytes, 0};
}

/* A stray bracket may have closed the document early, and its remainder must not pass for output. */
size_t json_tail_take(JsonTail *tail, Span bytes)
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
