/* Text and Markdown: tables for people, with the screen's rounding and units, and aligned columns. */
#include "heading.h"
#include "text_fit.h"

#include <countertop/base/utf8.h>

typedef struct Style {
    const char *escaped;   /* characters that get a backslash */
    const char *paragraph; /* what keeps a line apart from the one before */
    const char *item;      /* what starts an item of a list */
    bool wraps;
} Style;

static const Style plain = {"", "", "  ", true};
static const Style markdown = {"\\|<>*_`[]&~$", "\n", "- ", false};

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
    const Value value = block ? block_get(block, row) : value_missing();
    text_clear(cell);
    if (!block) {
        append_escaped(cell, column_heading(&writer->columns->items[index]), style);
    } else if (value.tag == VALUE_TEXT) {
        append_escaped(cell, span_of(writer->names ? abbreviation_of(writer->names, value.text) : value.text),
                       style);
    } else {
        text_add(cell, value.tag == VALUE_MISSING
                           ? "-"
                           : notation_label(&writer->fits[index].notation, value).text);
    }
}

/* Until all rows are seen no notation is known, so a number is measured as it would be on its own. */
static void measure_line(Writer *writer, Block *const *blocks, size_t row, const Style *style)
{
    Text cell = {0};
    for (size_t i = 0; i < writer->columns->count; i++) {
        const Column *column = &writer->columns->items[i];
        ColumnFit *fit = &writer->fits[i];
        fit->notation = (Notation){column->unit, .is_mixed = column->is_mixed};
        spell(writer, i, blocks[i], row, style, &cell);
        const size_t width = utf8_width(text_span(&cell));
        fit->width = MAX(fit->width, width);
        fit->has_marks |= doubt_at(writer->doubts[i], row) != NULL;
        magnitudes_add(&fit->magnitudes, block_get(blocks[i], row));
    }
    text_done(&cell);
}

static void settle_widths(Writer *writer, const Style *style)
{
    Text heading = {0};
    for (size_t i = 0; i < writer->columns->count; i++) {
        const Column *column = &writer->columns->items[i];
        ColumnFit *fit = &writer->fits[i];
        fit->notation = notation_for(column, &fit->magnitudes);
        if (column->type != COLUMN_TEXT && fit->notation.is_shared && fit->width > strlen("-"))
            fit->width = notation_width(&fit->notation, &fit->magnitudes);
        spell(writer, i, NULL, 0, style, &heading);
        const size_t width = utf8_width(text_span(&heading));
        fit->width = MAX(fit->width, width);
    }
    text_done(&heading);
}

static void append_cell(Writer *writer, size_t index, Span cell, bool in_doubt)
{
    const ColumnFit *fit = &writer->fits[index];
    const size_t width = utf8_width(cell);
    const size_t padding = fit->width - MIN(width, fit->width);
    const bool is_text = writer->columns->items[index].type == COLUMN_TEXT;
    text_repeat(&writer->out, ' ', is_text ? 0 : padding);
    text_append(&writer->out, cell);
    text_add(&writer->out, in_doubt ? DOUBT_MARK : fit->has_marks ? " " : "");
    text_repeat(&writer->out, ' ', is_text ? padding : 0);
}

/* Takes as much off the text as fits, and breaks between words where it can. */
static Span take_line(Span *rest, size_t width)
{
    Span line = utf8_head(*rest, MAX(width, 2));
    size_t end = line.length;
    while (line.length < rest->length && end > 0 && rest->bytes[end] != ' ') end--;
    if (end > 0) line.length = end;
    *rest = span_trim(span_after(*rest, line.length));
    return line;
}

/* A line of prose after `lead`. Where it wraps, it goes on under its own start. */
static void write_prose(Writer *writer, const Style *style, const char *lead, Span prose)
{
    const size_t columns = style->wraps ? text_columns(writer) : SIZE_MAX;
    const size_t indent = utf8_width(span_of(lead));
    text_add(&writer->out, lead);
    do {
        text_append(&writer->out, take_line(&prose, columns - MIN(indent, columns)));
        text_add_char(&writer->out, '\n');
        text_repeat(&writer->out, ' ', prose.length > 0 ? indent : 0);
    } while (prose.length > 0);
}

/* What the marks mean, and what the rows leave out. */
static void write_notes(Writer *writer, const Style *style)
{
    Text line = {0};
    Text escaped = {0};
    for (size_t i = 0; i < writer->tally_count; i++) {
        text_clear(&line);
        text_clear(&escaped);
        doubt_tally_append(&line, &writer->tallies[i]);
        append_escaped(&escaped, text_span(&line), style);
        text_add_char(&escaped, '.');
        text_add(&writer->out, i == 0 ? "\n" : style->paragraph);
        write_prose(writer, style, DOUBT_MARK " ", text_span(&escaped));
    }
    Span rest = span_of(writer->result->footnote && !writer->only ? writer->result->footnote : "");
    const char *lead = "";
    text_add(&writer->out, rest.length > 0 ? "\n" : "");
    for (Span note; span_next_line(&rest, &note); lead = style->item) {
        text_clear(&escaped);
        append_escaped(&escaped, note, style);
        write_prose(writer, style, lead, text_span(&escaped));
    }
    text_done(&escaped);
    text_done(&line);
}

static void measure_text(Writer *writer, Block *const *blocks, size_t row)
{
    measure_line(writer, blocks, row, &plain);
}

/* A cell that is wider than its column goes on in the lines below. `blocks` is NULL for the headings. */
static void write_cells(Writer *writer, Block *const *blocks, size_t row)
{
    const size_t count = writer->columns->count;
    Text *cells = memory_zeroed(count, sizeof *cells);
    Span *rests = memory_zeroed(count, sizeof *rests);
    for (size_t i = 0; i < count; i++) {
        spell(writer, i, blocks ? blocks[i] : NULL, row, &plain, &cells[i]);
        rests[i] = text_span(&cells[i]);
    }
    for (bool is_first = true, goes_on = true; goes_on; is_first = false) {
        Text *out = &writer->out;
        goes_on = false;
        for (size_t i = 0; i < count; i++) {
            if (writer->fits[i].goes_below) continue;
            append_cell(writer, i, take_line(&rests[i], writer->fits[i].width),
                        is_first && blocks && doubt_at(writer->doubts[i], row));
            text_repeat(out, ' ', TEXT_GAP);
            goes_on |= rests[i].length > 0;
        }
        size_t end = out->length;
        while (end > 0 && out->bytes[end - 1] == ' ') end--;
        text_splice(out, end, out->length - end, span_of("\n"));
    }
    for (size_t i = 0; i < count; i++) text_done(&cells[i]);
    free(rests);
    free(cells);
}

static void write_text(Writer *writer, Block *const *blocks, size_t row)
{
    write_cells(writer, blocks, row);
    Text lead = {0};
    Text cell = {0};
    for (size_t i = 0; i < writer->columns->count; i++) {
        if (!writer->fits[i].goes_below || blocks[i]->tags[row] == VALUE_MISSING) continue;
        spell(writer, i, NULL, row, &plain, &cell);
        text_clear(&lead);
        text_printf(&lead, "    %s: ", text_string(&cell));
        spell(writer, i, blocks[i], row, &plain, &cell);
        text_add(&cell, doubt_at(writer->doubts[i], row) ? DOUBT_MARK : "");
        write_prose(writer, &plain, text_string(&lead), text_span(&cell));
    }
    text_done(&cell);
    text_done(&lead);
}

/* Each band is written as a table of its own, so only its columns are read. */
static bool write_text_table(Writer *writer, Task *task)
{
    settle_widths(writer, &plain);
    if (!text_fit(writer, task)) return false;
    ColumnArray columns = {0};
    Writer part = *writer; /* which leaves the writer the doubts of all the columns */
    part.columns = &columns;
    part.fits = memory_new(writer->columns->count, sizeof *part.fits);
    bool done = true;
    for (size_t band = 0; done && band < text_band_count(writer); band++) {
        columns.count = 0;
        for (size_t i = 0; i < writer->columns->count; i++) {
            if (writer->fits[i].band != band && !writer->fits[i].is_key) continue;
            part.fits[columns.count] = writer->fits[i];
            ARRAY_PUSH(&columns, writer->columns->items[i]);
        }
        text_add(&part.out, band > 0 || writer->first_position > 0 ? "\n" : "");
        write_cells(&part, NULL, 0);
        done = writer_visit_rows(&part, write_text, task);
    }
    writer->out = part.out;
    free(part.fits);
    free(columns.items);
    return done;
}

static void end_text(Writer *writer)
{
    write_notes(writer, &plain);
}

static void measure_markdown(Writer *writer, Block *const *blocks, size_t row)
{
    measure_line(writer, blocks, row, &markdown);
}

/* `blocks` is NULL for the headings. */
static void write_markdown(Writer *writer, Block *const *blocks, size_t row)
{
    Text cell = {0};
    for (size_t i = 0; i < writer->columns->count; i++) {
        spell(writer, i, blocks ? blocks[i] : NULL, row, &markdown, &cell);
        text_add(&writer->out, i == 0 ? "| " : " | ");
        append_cell(writer, i, text_span(&cell), blocks && doubt_at(writer->doubts[i], row));
    }
    text_add(&writer->out, " |\n");
    text_done(&cell);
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
    if (writer->first_position == 0)
        write_heading(writer);
    else
        text_add_char(&writer->out, '\n');
    settle_widths(writer, &markdown);
    write_markdown(writer, NULL, 0);
    for (size_t i = 0; i < writer->columns->count; i++) {
        text_add_char(&writer->out, '|');
        text_repeat(&writer->out, '-', writer->fits[i].width + writer->fits[i].has_marks + 1);
        text_add_char(&writer->out, writer->columns->items[i].type == COLUMN_TEXT ? '-' : ':');
    }
    text_add(&writer->out, "|\n");
}

static void end_markdown(Writer *writer)
{
    write_notes(writer, &markdown);
}

const ExportFormat text_export = {"text",
                                  "txt",
                                  measure_text,
                                  .row = write_text,
                                  .end = end_text,
                                  .documents = DOCUMENT_TEXT,
                                  .has_parts = true,
                                  .rounds = true,
                                  .table = write_text_table};
const ExportFormat markdown_export = {"markdown",     "md",         measure_markdown,  begin_markdown,
                                      write_markdown, end_markdown, .has_parts = true, .rounds = true};
