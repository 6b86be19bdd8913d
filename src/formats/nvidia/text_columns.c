#include "text_columns.h"

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

size_t line_indent(Span line)
{
    size_t indent = 0;
    while (indent < line.length && is_blank(line.bytes[indent])) indent++;
    return indent;
}

bool text_columns_read(TextColumns *columns, Span line)
{
    const Span rule = span_trim(line);
    if (!span_starts_with(rule, "--") || !memchr(rule.bytes, ' ', rule.length)) return false;
    for (size_t i = 0; i < rule.length; i++)
        if (rule.bytes[i] != '-' && rule.bytes[i] != ' ') return false;
    columns->count = 0;
    for (Span rest = rule, dashes; span_next_word(&rest, &dashes);) {
        const size_t start = (size_t)(dashes.bytes - line.bytes);
        ARRAY_PUSH(columns, (Extent){start, start + dashes.length});
    }
    return true;
}

/* Takes up to `count` characters of UTF-8 off the text. */
static Span take_characters(Span *text, size_t count)
{
    size_t length = 0;
    for (; count > 0 && length < text->length; count--)
        for (length++; length < text->length && (text->bytes[length] & 0xC0) == 0x80;) length++;
    const Span taken = {text->bytes, length};
    *text = span_after(*text, length);
    return taken;
}

bool text_columns_cut(const TextColumns *columns, Span line, Cells *cells)
{
    cells->count = 0;
    for (size_t i = 0, position = 0; i < columns->count; position = columns->items[i++].end) {
        const Extent column = columns->items[i];
        if (span_trim(take_characters(&line, column.start - position)).length > 0) return false;
        const Span cell = i + 1 < columns->count ? take_characters(&line, column.end - column.start) : line;
        ARRAY_PUSH(cells, span_trim(cell));
    }
    return columns->count > 0;
}

void cells_split(Cells *cells, Span line, size_t least_gap, size_t most)
{
    cells->count = 0;
    for (line = span_trim(line); line.length > 0;) {
        size_t length = cells->count + 1 < most ? 0 : line.length;
        while (length < line.length && line.bytes[length] != '\t' &&
               line_indent(span_after(line, length)) < least_gap)
            length++;
        ARRAY_PUSH(cells, (Span){line.bytes, length});
        line = span_trim(span_after(line, length));
    }
}
