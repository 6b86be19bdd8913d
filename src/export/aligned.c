/* Text and Markdown: tables for people, with rounded values, units and aligned columns. */
#include "heading.h"
#include "writer.h"

#include <countertop/base/utf8.h>

typedef struct Style {
    const char *opening;
    const char *between;
    const char *closing;
    const char *escaped;   /* characters that get a backslash */
    const char *paragraph; /* what keeps a line apart from the one before */
} Style;

static const Style plain = {"", "  ", "", "", ""};
static const Style markdown = {"| ", " | ", " |", "\\|<>*_`[]&~$", "\n"};

static void append_escaped(Text *cell, Span text, const Style *style)
{
    for (char previous = ' '; text.length > 0;) {
        const char byte = text.bytes[0];
        const uint32_t character = character_printable(utf8_next(&text));
        /* Markdown leaves an underscore alone between letters or digits. */
        const bool inside_word = byte == '_' && previous != '_' && is_word(previous) && text.length > 0 &&
                                 is_word(text.bytes[0]) && text.bytes[0] != '_';
        if (strchr(style->escaped, byte) && !inside_word) text_add_char(cell, '\\');
        utf8_append(cell, character);
        previous = byte;
    }
}

/* Spells one cell, or the heading if `block` is NULL. */
static void spell(const Writer *writer, size_t index, const Block *block, size_t row, const Style *style,
                  Text *cell)
{
    const Column *column = &writer->columns->items[index];
    const Value value = block ? block_get(block, row) : value_missing();
    text_clear(cell);
    if (!block) {
        append_escaped(cell, column_heading(column), style);
    } else if (value.tag == VALUE_TEXT) {
        append_escaped(cell, span_of(writer->names ? abbreviation_of(writer->names, value.text) : value.text),
                       style);
    } else {
        text_add(cell,
                 value.tag == VALUE_MISSING ? "-" : label_number(value, column->unit, EVERY_DIGIT).text);
    }
}

/* `blocks` is NULL for the headings. */
static void measure_line(Writer *writer, Block *const *blocks, size_t row, const Style *style)
{
    Text cell = {0};
    for (size_t i = 0; i < writer->columns->count; i++) {
        spell(writer, i, blocks ? blocks[i] : NULL, row, style, &cell);
        const size_t width = utf8_width(text_span(&cell));
        writer->widths[i] = MAX(writer->widths[i], width);
        writer->has_marks[i] |= blocks && doubt_at(writer->doubts[i], row);
    }
    text_done(&cell);
}

static void write_line(Writer *writer, Block *const *blocks, size_t row, const Style *style)
{
    Text cell = {0};
    for (size_t i = 0; i < writer->columns->count; i++) {
        spell(writer, i, blocks ? blocks[i] : NULL, row, style, &cell);
        const size_t width = utf8_width(text_span(&cell));
        const size_t padding = writer->widths[i] - MIN(width, writer->widths[i]);
        const bool is_text = writer->columns->items[i].type == COLUMN_TEXT;
        const bool ends_line = i + 1 == writer->columns->count && style->closing[0] == '\0';
        text_add(&writer->out, i == 0 ? style->opening : style->between);
        text_repeat(&writer->out, ' ', is_text ? 0 : padding);
        text_append(&writer->out, text_span(&cell));
        if (blocks && doubt_at(writer->doubts[i], row))
            text_add(&writer->out, DOUBT_MARK);
        else
            text_repeat(&writer->out, ' ', writer->has_marks[i] && !ends_line);
        text_repeat(&writer->out, ' ', is_text && !ends_line ? padding : 0);
    }
    text_printf(&writer->out, "%s\n", style->closing);
    text_done(&cell);
}

/* What the marks mean, below the table. */
static void write_doubts(Writer *writer, const Style *style)
{
    Text line = {0};
    for (size_t i = 0; i < writer->tally_count; i++) {
        text_clear(&line);
        doubt_tally_append(&line, &writer->tallies[i]);
        text_printf(&writer->out, "%s" DOUBT_MARK " ", i == 0 ? "\n" : style->paragraph);
        append_escaped(&writer->out, text_span(&line), style);
        text_add(&writer->out, ".\n");
    }
    text_done(&line);
}

static void measure_text(Writer *writer, Block *const *blocks, size_t row)
{
    measure_line(writer, blocks, row, &plain);
}

static void write_text(Writer *writer, Block *const *blocks, size_t row)
{
    write_line(writer, blocks, row, &plain);
}

static void begin_text(Writer *writer)
{
    measure_text(writer, NULL, 0);
    write_text(writer, NULL, 0);
}

static void write_footnote(Writer *writer, const Style *style, const char *before_line)
{
    Span rest = span_of(writer->result->footnote && !writer->only ? writer->result->footnote : "");
    const char *lead = "\n";
    for (Span line; span_next_line(&rest, &line); lead = before_line) {
        text_add(&writer->out, lead);
        append_escaped(&writer->out, line, style);
        text_add_char(&writer->out, '\n');
    }
}

static void end_text(Writer *writer)
{
    write_doubts(writer, &plain);
    write_footnote(writer, &plain, "  ");
}

static void measure_markdown(Writer *writer, Block *const *blocks, size_t row)
{
    measure_line(writer, blocks, row, &markdown);
}

static void write_markdown(Writer *writer, Block *const *blocks, size_t row)
{
    write_line(writer, blocks, row, &markdown);
}

/* The command is an indented block, since nothing in it can end one, as a line of backticks would end a
 * fence. */
static void write_command(Writer *writer)
{
    text_add(&writer->out,
             writer->only ? "These rows were picked from the output of:\n\n" : "To reproduce this:\n\n");
    Span rest = span_of(writer->setup->command);
    for (Span line; span_next_line(&rest, &line);)
        text_printf(&writer->out, "    %.*s\n", (int)line.length, line.bytes);
    text_add_char(&writer->out, '\n');
}

/* No line of it starts with a bar, so a script can still pick out the table. */
static void write_heading(Writer *writer)
{
    const Result *result = writer->result;
    Text *out = &writer->out;
    text_add(out, "### ");
    append_escaped(out, span_of(result->profile->name), &markdown);
    text_printf(out, ": %s\n\n", result->view->name);
    Heading heading = heading_of(result);
    for (size_t i = 0; i < heading.count; i++) {
        text_printf(out, "- **%s:** ", heading.items[i].label);
        append_escaped(out, text_span(&heading.items[i].text), &markdown);
        text_add_char(out, '\n');
    }
    heading_done(&heading);
    text_add_char(out, '\n');
    if (writer->setup->command) write_command(writer);
}

static void begin_markdown(Writer *writer)
{
    write_heading(writer);
    measure_markdown(writer, NULL, 0);
    write_markdown(writer, NULL, 0);
    for (size_t i = 0; i < writer->columns->count; i++) {
        text_add_char(&writer->out, '|');
        text_repeat(&writer->out, '-', writer->widths[i] + writer->has_marks[i] + 1);
        text_add_char(&writer->out, writer->columns->items[i].type == COLUMN_TEXT ? '-' : ':');
    }
    text_add(&writer->out, "|\n");
}

static void end_markdown(Writer *writer)
{
    write_doubts(writer, &markdown);
    write_footnote(writer, &markdown, "- ");
}

const ExportFormat text_export = {"text",     "txt",    measure_text,  begin_text,
                                  write_text, end_text, DOCUMENT_TEXT, .rounds = true};
const ExportFormat markdown_export = {"markdown",     "md",         measure_markdown, begin_markdown,
                                      write_markdown, end_markdown, .rounds = true};
