/* An array of objects, one to a line. */
#include "json.h"

#include "writer.h"

void json_append_string(Text *out, const char *text)
{
    text_add_char(out, '"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\') text_add_char(out, '\\');
        if ((unsigned char)*text < ' ' || *text == '\x7F')
            text_printf(out, "\\u%04x", (unsigned)*text);
        else if (*text == '\xC2' && ((unsigned char)text[1] & 0xE0) == 0x80) /* the controls from U+0080 */
            text_printf(out, "\\u%04x", (unsigned char)*++text);
        else
            text_add_char(out, *text);
    }
    text_add_char(out, '"');
}

static void begin_array(Writer *writer)
{
    text_add_char(&writer->out, '[');
}

static void write_object(Writer *writer, Block *const *blocks, size_t row)
{
    Text *out = &writer->out;
    text_add(out, writer->rows_written++ == 0 ? "\n  {" : ",\n  {");
    for (size_t i = 0; i < writer->columns->count; i++) {
        if (i > 0) text_add(out, ", ");
        json_append_string(out, writer->columns->items[i].name);
        text_add(out, ": ");
        const Value value = block_get(blocks[i], row);
        if (value.tag == VALUE_TEXT)
            json_append_string(out, value.text);
        else if (value.tag == VALUE_MISSING)
            text_add(out, "null");
        else
            value_append_exact(out, value);
    }
    text_add_char(out, '}');
}

static void end_array(Writer *writer)
{
    text_add(&writer->out, writer->rows_written > 0 ? "\n]\n" : "]\n");
}

const ExportFormat json_export = {"json", "json", .begin = begin_array, .row = write_object,
                                  .end = end_array};
