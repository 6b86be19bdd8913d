#include "mummi_page.h"

#include <countertop/base/utf8.h>
#include <countertop/io/csv/named_csv.h>

/* Finds the titles, headers and rows among the lines of a page, however it was copied or saved. */

enum { LEADING_COUNT = 3 };
static const char leading_names[] = "frequency papi_tot_cyc papi_tot_ins";
static const char closing_names[] =
    "nruntime power_sys power_cpu power_mem num_mpi num_omppn eamomid papiaid fk_apfid";

typedef struct Finder {
    const Input *input;
    MummiPage *page;
    Fields cells;
    MummiTitle title;
    MummiLayout layout; /* of the latest header */
    uint64_t line;
} Finder;

static bool is_one_of(char c, const char *characters)
{
    return c != '\0' && strchr(characters, c);
}

static Span strip(Span span, const char *characters)
{
    while (span.length > 0 && is_one_of(span.bytes[0], characters)) span = span_after(span, 1);
    while (span.length > 0 && is_one_of(span.bytes[span.length - 1], characters)) span.length--;
    return span;
}

/* Makes the text UTF-8, with plain spaces and without Markdown's escape of the underscore. */
static void tidy(Span raw, Text *text)
{
    utf8_append_repaired(text, raw);
    size_t kept = 0;
    for (size_t i = 0; i < text->length; i++) {
        const Span rest = {text->bytes + i, text->length - i};
        const bool is_space = span_starts_with(rest, "\u00A0");
        if (is_space || span_starts_with(rest, "\\_")) i++;
        text->bytes[kept++] = (char)(is_space ? ' ' : text->bytes[i]);
    }
    text_splice(text, kept, text->length - kept, span_of(""));
}

bool mummi_split(Fields *cells, Span line, MummiLayout layout)
{
    if (layout.delimiter == '|') {
        line = span_trim(line);
        if (span_ends_with(line, "|")) line.length--;
        if (span_starts_with(line, "|")) line = span_after(line, 1);
    }
    if (layout.delimiter == ' ') {
        cells->spans.count = 0;
        for (Span word; span_next_word(&line, &word);) ARRAY_PUSH(&cells->spans, strip(word, "\""));
    } else if (!fields_split_line(cells, line, layout.delimiter)) {
        return false;
    }
    const size_t skipped = MIN(layout.index_columns, cells->spans.count);
    cells->spans.count -= skipped;
    for (size_t i = 0; i < cells->spans.count; i++) cells->spans.items[i] = cells->spans.items[i + skipped];
    return true;
}

static bool has_leading_names(const Fields *cells)
{
    return fields_include(cells, "frequency") && fields_include(cells, "papi_tot_cyc") &&
           fields_include(cells, "papi_tot_ins");
}

/* What spreadsheets and data frames put above their row numbers. */
static bool heads_index_column(Span cell)
{
    return cell.length == 0 || is_digit(cell.bytes[0]) || span_starts_with(cell, "unnamed") ||
           span_is_among(cell, "# index row");
}

/* If the line is a header, sets the layout and leaves its names in `cells`. */
static bool split_header(Fields *cells, Span line, MummiLayout *layout)
{
    if (!span_contains(line, "papi_tot_cyc")) return false;
    for (const char *delimiter = "|\t;, "; *delimiter; delimiter++) {
        MummiLayout tried = {*delimiter, .closed = *delimiter == '|' && span_ends_with(span_trim(line), "|")};
        if (!mummi_split(cells, line, tried) || !has_leading_names(cells)) continue;
        while (heads_index_column(cells->spans.items[tried.index_columns])) tried.index_columns++;
        *layout = tried;
        mummi_split(cells, line, tried);
        cells->spans.count = fields_filled(cells);
        return true;
    }
    return false;
}

bool mummi_has_header(Span text)
{
    if (!span_contains(text, "frequency")) return false;
    Text tidied = {0};
    tidy(text, &tidied);
    Fields cells = {0};
    MummiLayout layout;
    bool found = false;
    Span rest = text_span(&tidied);
    for (Span line; !found && span_next_line(&rest, &line);) found = split_header(&cells, line, &layout);
    fields_done(&cells);
    text_done(&tidied);
    return found;
}

/* Drops a spreadsheet's row number from the front of a title. */
static Span without_row_number(Span part)
{
    size_t digits = 0;
    while (digits < part.length && is_digit(part.bytes[digits])) digits++;
    if (digits == part.length || !is_one_of(part.bytes[digits], ",\t|")) return part;
    return span_after(part, digits);
}

/* A title's three parts may have become cells, or one cell among empty ones. */
static bool parse_title(StringPool *strings, Span line, MummiTitle *title)
{
    static const char padding[] = " \t\",;|#*";
    if (!span_contains(line, " processor")) return false;
    line = strip(without_row_number(strip(line, padding)), padding);
    const char *separator = ";\t,";
    while (separator[1] && !memchr(line.bytes, *separator, line.length)) separator++;
    Span parts[3] = {{0}};
    for (Span part; span_next_part(&line, *separator, &part);) {
        parts[0] = parts[1];
        parts[1] = parts[2];
        parts[2] = strip(part, padding);
    }
    Span number;
    Value processors;
    if (parts[0].length == 0 || parts[1].length == 0 || !span_next_word(&parts[2], &number) ||
        !number_parse(number, DECIMAL_POINT, &processors) || processors.tag != VALUE_INTEGER ||
        processors.integer < 0 || !integer_fits_64(processors.integer) ||
        !span_starts_with(span_trim(parts[2]), "processor"))
        return false;
    *title = (MummiTitle){strings_intern(strings, parts[0]), strings_intern(strings, parts[1]),
                          (uint64_t)processors.integer};
    return true;
}

bool mummi_same_title(MummiTitle a, MummiTitle b)
{
    return a.application == b.application && a.system == b.system && a.processors == b.processors;
}

uint32_t mummi_find_name(const MummiTable *table, Span name)
{
    for (uint32_t i = 0; i < table->names.count; i++)
        if (span_is(name, table->names.items[i])) return i;
    return NO_INDEX;
}

static void find_ends(MummiTable *table)
{
    const char *const *names = table->names.items;
    const size_t count = table->names.count;
    while (table->leading < count && span_is_among(span_of(names[table->leading]), leading_names))
        table->leading++;
    if (table->leading != LEADING_COUNT) table->leading = 0; /* another column stands among them */
    while (table->closing < count && span_is_among(span_of(names[count - 1 - table->closing]), closing_names))
        table->closing++;
    table->is_eamom = mummi_find_name(table, span_of("papiaid")) == NO_INDEX &&
                      (mummi_find_name(table, span_of("nruntime")) != NO_INDEX ||
                       mummi_find_name(table, span_of("eamomid")) != NO_INDEX);
}

static MummiTable *last_table(const MummiPage *page)
{
    return page->tables.count > 0 ? &page->tables.items[page->tables.count - 1] : NULL;
}

static bool repeats_header(const MummiTable *table, const Fields *cells)
{
    if (!table || table->names.count != cells->spans.count) return false;
    for (size_t i = 0; i < table->names.count; i++)
        if (!span_is(cells->spans.items[i], table->names.items[i])) return false;
    return true;
}

static bool take_header(Finder *finder, Error *error)
{
    if (repeats_header(last_table(finder->page), &finder->cells)) return true;
    ARRAY_PUSH(&finder->page->tables, (MummiTable){finder->title, finder->line});
    MummiTable *table = last_table(finder->page);
    for (size_t i = 0; i < finder->cells.spans.count; i++) {
        const Span name = finder->cells.spans.items[i];
        if (name.length == 0)
            return error_input(error, finder->input->path, finder->line,
                               "column %zu of the header has no name", finder->layout.index_columns + i + 1);
        const char *lower = strings_intern_in_case(finder->input->engine->strings, name, to_lower);
        if (mummi_find_name(table, name) != NO_INDEX)
            return error_input(error, finder->input->path, finder->line, "the header names %s twice", lower);
        ARRAY_PUSH(&table->names, lower);
    }
    find_ends(table);
    return true;
}

/* The table for the next row: a new title starts another one under the same header. */
static MummiTable *current_table(const Finder *finder)
{
    const MummiTable *last = last_table(finder->page);
    if (!mummi_same_title(last->title, finder->title)) {
        MummiTable next = {finder->title, finder->line};
        for (size_t i = 0; i < last->names.count; i++) ARRAY_PUSH(&next.names, last->names.items[i]);
        find_ends(&next);
        ARRAY_PUSH(&finder->page->tables, next);
    }
    return last_table(finder->page);
}

/* Tells rows, damaged ones too, from the page's other text, such as "Run 115972". */
static bool looks_like_row(const Fields *cells)
{
    size_t numbers = 0;
    for (size_t i = 0; i < cells->spans.count; i++) {
        const Span cell = cells->spans.items[i];
        if (cell.length > 0 && is_digit(cell.bytes[0])) numbers += i == 0 ? 2 : 1;
    }
    return numbers >= 2;
}

static void take_row(Finder *finder, Span line)
{
    if (mummi_split(&finder->cells, line, finder->layout)) {
        if (!looks_like_row(&finder->cells)) return;
        for (size_t i = 0; i < finder->cells.spans.count; i++)
            mark_evidence_add(&finder->page->marks, finder->cells.spans.items[i]);
    }
    MummiTable *table = current_table(finder);
    ARRAY_PUSH(&table->rows, (MummiRow){finder->line, line, finder->layout});
}

static bool take_line(Finder *finder, Span line, Error *error)
{
    finder->line++;
    if (strip(line, " \t,;").length == 0) return true;
    finder->page->last_line = finder->line;
    if (split_header(&finder->cells, line, &finder->layout)) return take_header(finder, error);
    if (parse_title(finder->input->engine->strings, line, &finder->title)) return true;
    if (span_contains(line, "proc/node"))
        finder->page->shares_nodes |= !span_contains(line, " 1 proc/node");
    else if (finder->page->tables.count > 0)
        take_row(finder, line);
    return true;
}

bool mummi_find_tables(const Input *input, Task *task, MummiPage *page)
{
    Text raw = {0};
    bool done = input_read_all(input, task, &raw);
    tidy(text_span(&raw), &page->text);
    text_done(&raw);
    Finder finder = {input, page};
    Span rest = text_span(&page->text);
    for (Span line; done && span_next_line(&rest, &line);)
        done = task_continues(task) && take_line(&finder, line, &task->error);
    fields_done(&finder.cells);
    return done;
}

void mummi_page_done(MummiPage *page)
{
    for (size_t i = 0; i < page->tables.count; i++) {
        MummiTable *table = &page->tables.items[i];
        free(table->names.items);
        free(table->rows.items);
        free(table->values.items);
        free(table->user_names.items);
    }
    free(page->tables.items);
    text_done(&page->text);
}
