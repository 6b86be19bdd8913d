#include "markup.h"

#include <countertop/base/array.h>
#include <countertop/base/utf8.h>

static void append_escaped(Text *out, const char *text, size_t columns, bool is_quoted)
{
    const bool fits = utf8_head(span_of(text), columns).length == strlen(text);
    for (Span rest = fits ? span_of(text) : utf8_head(span_of(text), MAX(columns, 1) - 1); rest.length > 0;) {
        const uint32_t character = utf8_next(&rest);
        if (character == '&' || character == '<' || character == '>')
            text_add(out, character == '&' ? "&amp;" : character == '<' ? "&lt;" : "&gt;");
        else if (character == '"' && is_quoted)
            text_add(out, "&quot;");
        else if (character == '\n' || character == '\t')
            text_add_char(out, (char)character);
        else if (character_printable(character) == character && character != 0xFFFE && character != 0xFFFF)
            utf8_append(out, character);
    }
    if (!fits) text_add(out, "…");
}

void markup_append(Text *out, const char *text, size_t columns)
{
    append_escaped(out, text, columns, false);
}

void markup_append_attribute(Text *out, const char *name, const char *value)
{
    text_printf(out, " %s=\"", name);
    append_escaped(out, value, LONGEST_TIP, true);
    text_add_char(out, '"');
}
