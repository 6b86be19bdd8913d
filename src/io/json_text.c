#include "json_text.h"

#include <countertop/base/number.h>
#include <countertop/base/utf8.h>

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

const char *json_intern_list(StringPool *strings, Span list)
{
    if (list.bytes[0] != '[') return NULL;
    char *compact = memory_new(list.length, 1);
    size_t length = 0;
    bool is_quoted = false;
    bool is_escaped = false;
    for (size_t i = 0; i < list.length; i++) {
        const char c = list.bytes[i];
        if (is_quoted || (unsigned char)c > ' ') compact[length++] = c;
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
    }
    const char *interned = strings_intern_repaired(strings, (Span){compact, length});
    free(compact);
    return interned;
}
