#include "messy.h"

enum { ALIGNED_WIDTH = 24 };

static bool is_number(Span cell)
{
    size_t points = 0;
    for (size_t i = 0; i < cell.length; i++) {
        if (!is_digit(cell.bytes[i]) && cell.bytes[i] != '.') return false;
        points += cell.bytes[i] == '.';
    }
    return cell.length > 0 && points <= 1;
}

static void spell_number(Text *text, Span number, const Mess *mess)
{
    const char *point = memchr(number.bytes, '.', number.length);
    const size_t whole = point ? (size_t)(point - number.bytes) : number.length;
    if (!point && mess->spelling == WITH_EXPONENT) {
        text_printf(text, "%c.%.*s0e%zu", number.bytes[0], (int)whole - 1, number.bytes + 1, whole - 1);
        return;
    }
    for (size_t i = 0; i < number.length; i++) {
        if (mess->grouping && i > 0 && i < whole && (whole - i) % 3 == 0) text_add(text, mess->grouping);
        text_add_char(text, (char)(i == whole && mess->has_decimal_commas ? ',' : number.bytes[i]));
    }
    if (!point && mess->spelling == WITH_ZERO_FRACTION) text_add(text, ".0");
}

static void write_cell(Text *file, Span cell, bool is_header, const Mess *mess)
{
    const char *separator = mess->separator ? mess->separator : ",";
    const bool is_aligned = strcmp(separator, "  ") == 0;
    Text text = {0};
    if (is_header && mess->pads_header) text_add(&text, " ");
    if (!is_header && is_number(cell)) spell_number(&text, cell, mess);
    for (size_t i = 0; (is_header || !is_number(cell)) && i < cell.length; i++)
        text_add_char(
            &text, (char)(is_header && mess->header_case ? mess->header_case(cell.bytes[i]) : cell.bytes[i]));
    if (is_header && mess->pads_header) text_add(&text, "  ");
    const bool is_quoted = (is_header && mess->quotes_header) || (separator[0] == ' ' && cell.length == 0) ||
                           (!is_aligned && strchr(text_string(&text), separator[0]));
    if (is_quoted)
        text_printf(file, "\"%s\"", text_string(&text));
    else
        text_printf(file, "%-*s", is_aligned ? ALIGNED_WIDTH : 0, text_string(&text));
    text_done(&text);
}

static void write_line(Text *file, Span line, size_t number, const Mess *mess)
{
    const char *separator = mess->separator ? mess->separator : ",";
    if (mess->index_name && number == 0) text_printf(file, "%s%s", mess->index_name, separator);
    if (mess->index_name && number > 0) text_printf(file, "%zu%s", number - 1, separator);
    const char *before = "";
    for (Span cell; span_next_part(&line, '~', &cell); before = separator) {
        text_add(file, before);
        write_cell(file, cell, number == 0, mess);
    }
    text_printf(file, "%s\n", mess->row_end ? mess->row_end : "");
}

static void encode(Text *bytes, Span text, const Mess *mess)
{
    for (size_t i = 0; i < text.length;) {
        const uint8_t lead = (uint8_t)text.bytes[i];
        const size_t length = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : 3;
        uint32_t code = length == 1 ? lead : lead & (0x7FU >> length);
        for (size_t next = 1; next < length; next++)
            code = code << 6 | ((uint8_t)text.bytes[i + next] & 0x3FU);
        if (code == '\n' && mess->line_end)
            text_add(bytes, mess->line_end);
        else if (mess->encoding == UTF8)
            text_append(bytes, (Span){text.bytes + i, length});
        else if (mess->encoding == LATIN_1)
            text_add_char(bytes, (char)code);
        else
            text_append(bytes, (Span){(char[]){(char)(code >> 8), (char)code, (char)(code >> 8)} +
                                          (mess->encoding == UTF16_LITTLE),
                                      2});
        i += length;
    }
}

const char *messy_write(Fixture *fixture, const char *name, const char *table, const Mess *mess)
{
    Text file = {0};
    text_add(&file, mess->above ? mess->above : "");
    Span rest = span_of(table);
    Span header = {0};
    size_t number = 0;
    for (Span line; span_next_line(&rest, &line); number++) {
        if (number == 0) header = line;
        if (rest.length == 0 && mess->inside) text_add(&file, mess->inside);
        if (rest.length == 0 && mess->repeats_header) {
            Mess again = *mess;
            again.header_case = to_upper;
            write_line(&file, header, 0, &again);
        }
        write_line(&file, line, number, mess);
    }
    text_add(&file, mess->below ? mess->below : "");
    Text bytes = {0};
    encode(&bytes, (Span){file.bytes, file.length - mess->lacks_final_line_end}, mess);
    const char *path = scratch_write_bytes(fixture, name, text_span(&bytes));
    text_done(&bytes);
    text_done(&file);
    return path;
}
