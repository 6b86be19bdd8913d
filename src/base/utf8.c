#include <countertop/base/utf8.h>

#include <wchar.h>

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* The length of the well-formed character that starts the span, or 0. */
static size_t decode(Span span, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char lead = (unsigned char)span.bytes[0];
    *character = lead;
    if (lead < 0x80) return 1;
    const size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead > 0xF4 || length > span.length) return 0;
    *character &= 0xFFU >> (length + 1);
    for (size_t i = 1; i < length; i++) {
        if (!is_continuation(span.bytes[i])) return 0;
        *character = *character << 6 | ((unsigned char)span.bytes[i] & 0x3FU);
    }
    const bool surrogate = *character >= 0xD800 && *character <= 0xDFFF;
    return *character < least[length] || *character > 0x10FFFF || surrogate ? 0 : length;
}

uint32_t utf8_next(Span *rest)
{
    uint32_t character = (unsigned char)rest->bytes[0];
    size_t length = character < 0x80 ? 1 : decode(*rest, &character);
    if (length == 0) {
        character = REPLACEMENT_CHARACTER;
        length = 1;
    }
    *rest = span_after(*rest, length);
    return character;
}

void utf8_append(Text *text, uint32_t character)
{
    static const uint32_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    unsigned extra = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    text_add_char(text, (char)(leads[extra] | character >> (6 * extra)));
    while (extra-- > 0) text_add_char(text, (char)(0x80 | (character >> (6 * extra) & 0x3F)));
}

bool utf8_is_valid(Span span)
{
    for (size_t at = 0; at < span.length;) {
        uint32_t character = 0;
        const size_t length = decode(span_after(span, at), &character);
        if (length == 0) return false;
        at += length;
    }
    return true;
}

void utf8_append_repaired(Text *text, Span span)
{
    const bool valid = utf8_is_valid(span);
    for (size_t i = 0; i < span.length; i++) {
        if (span.bytes[i] == '\0')
            utf8_append(text, REPLACEMENT_CHARACTER);
        else if (valid)
            text_add_char(text, span.bytes[i]);
        else
            utf8_append(text, (unsigned char)span.bytes[i]);
    }
}

uint32_t character_printable(uint32_t character)
{
    if (character == '\t' || character == '\n' || character == '\r') return ' ';
    return character < ' ' || (character >= 0x7F && character < 0xA0) ? '?' : character;
}

int character_width(uint32_t character)
{
    if (character < 0x300) return 1;
    const int width = wcwidth((wchar_t)character);
    return width < 0 ? 1 : width;
}

void utf8_append_printable(Text *text, Span span)
{
    while (span.length > 0) utf8_append(text, character_printable(utf8_next(&span)));
}

void utf8_append_printable_lines(Text *text, Span span)
{
    while (span.length > 0) {
        const uint32_t character = utf8_next(&span);
        utf8_append(text,
                    character == '\t' || character == '\n' ? character : character_printable(character));
    }
}

size_t utf8_width(Span span)
{
    size_t width = 0;
    while (span.length > 0) width += (size_t)character_width(utf8_next(&span));
    return width;
}

Span utf8_head(Span span, size_t width)
{
    for (Span rest = span; rest.length > 0;) {
        const char *before = rest.bytes;
        const size_t needed = (size_t)character_width(utf8_next(&rest));
        if (needed > width) return span_between(span.bytes, before);
        width -= needed;
    }
    return span;
}

Span utf8_tail(Span span, size_t width)
{
    size_t left = utf8_width(span);
    if (left <= width) return span;
    while (left > width) left -= (size_t)character_width(utf8_next(&span));
    /* Accents go with the letter that was dropped. */
    for (Span rest = span; rest.length > 0 && character_width(utf8_next(&rest)) == 0;) span = rest;
    return span;
}
