#include "json_margins.h"

#include <string.h>

Span json_leading_text(Span head)
{
    Span rest = head;
    for (Span line; span_next_line(&rest, &line);) {
        const Span trimmed = span_trim(line);
        if (!span_starts_with(trimmed, "{")) continue;
        const Span inside = span_trim(span_after(trimmed, 1));
        if (inside.length == 0 || inside.bytes[0] == '"') return span_between(head.bytes, line.bytes);
    }
    return (Span){head.bytes, 0};
}

/* A stray bracket may have closed the document early, and its remainder must not pass for output. */
size_t json_tail_take(JsonTail *tail, Span bytes)
{
    static const char continuations[] = "{}]\",";
    for (size_t i = 0; i < bytes.length; i++) {
        const char byte = bytes.bytes[i];
        if (byte == '\n' || byte == '\r') {
            tail->has_left_line = true;
            tail->is_in_text = false;
        } else if (!tail->is_in_text && byte != ' ' && byte != '\t') {
            if (!tail->has_left_line || memchr(continuations, byte, strlen(continuations))) return i;
            tail->is_in_text = tail->has_text = true;
        }
    }
    return bytes.length;
}
