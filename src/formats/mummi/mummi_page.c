#include "mummi_page.h"

#include <countertop/base/utf8.h>
#include <countertop/io/csv/named_csv.h>
#include <countertop/io/ending.h>
#include <countertop/model/column_kinds.h>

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

/* A row's cells, without those of the index columns. False if its quotes are wrong. */
static bool mummi_split(Fields *cells, Span line, MummiLayout layout)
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

/* Decides which of a row's cells belong under which names, and which rows cannot be trusted. */

enum {
    MOST_ROW_NOTICES = 20,
    LONGEST_QUOTE = 40,
    ID_SPREAD = 4, /* ids of neighbouring rows are within this factor; a lost digit makes it ten */
};

typedef struct Parser {
    const Input *input;
    MummiPage *page;
    DecimalMark mark;
    Fields cells;
    Value known_id; /* the last cell of a complete row of the table at hand; missing if there is none */
    Text fault;     /* of the row at hand */
    Error first_fault;
    uint64_t first_unlisted_line;
} Parser;

size_t mummi_unplaced_count(const MummiTable *table, const MummiRow *row)
{
    return mummi_is_short(table, row) ? row->value_count - table->leading - table->closing : 0;
}

static size_t mummi_most_unplaced(const MummiTable *table)
{
    size_t most = 0;
    for (size_t i = 0; i < table->rows.count; i++)
        most = MAX(most, mummi_unplaced_count(table, &table->rows.items[i]));
    return most;
}

Value mummi_placed(const MummiTable *table, const MummiRow *row, size_t name)
{
    if (name >= table->names.count) return value_missing();
    const Value *values = &table->values.items[row->first_value];
    if (!mummi_is_short(table, row) || name < table->leading) return values[name];
    const size_t from_end = table->names.count - name;
    return from_end <= table->closing ? values[row->value_count - from_end] : value_missing();
}

Value mummi_unplaced(const MummiTable *table, const MummiRow *row, size_t position)
{
    if (position >= mummi_unplaced_count(table, row)) return value_missing();
    return table->values.items[row->first_value + table->leading + position];
}

static bool reject(Parser *parser, const char *cause)
{
    text_add(&parser->fault, cause);
    return false;
}

static bool reject_count(Parser *parser, size_t count, const char *comparison, size_t limit)
{
    text_printf(&parser->fault, "it has %s, %s %zu", label_plural(count, "cell", "cells").text, comparison,
                limit);
    return false;
}

static bool has_gap(const Fields *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (cells->spans.items[i].length == 0) return true;
    return false;
}

static bool could_be_id(Value id)
{
    return id.tag == VALUE_MISSING || (id.tag == VALUE_INTEGER && id.integer >= 0 && id.integer <= INT32_MAX);
}

static bool ids_are_near(Value a, Value b)
{
    if (!value_is_number(a) || !value_is_number(b)) return true;
    const double larger = MAX(value_to_real(a), value_to_real(b));
    return larger <= ID_SPREAD * (MIN(value_to_real(a), value_to_real(b)) + 1);
}

/* A spreadsheet pads a short row to the header's width. Such a row has no gap, and ends early with an id. */
static bool is_padded(const Parser *parser, const MummiTable *table, size_t filled)
{
    Value last;
    return table->leading > 0 && table->closing > 0 && filled >= table->leading + table->closing &&
           !has_gap(&parser->cells, filled) &&
           number_parse(parser->cells.spans.items[filled - 1], parser->mark, &last) && could_be_id(last) &&
           ids_are_near(last, parser->known_id);
}

/* Sets how many of the cells count. */
static bool count_values(Parser *parser, const MummiTable *table, MummiRow *row)
{
    const size_t width = table->names.count;
    const size_t ends = table->leading + table->closing;
    const size_t filled = fields_filled(&parser->cells);
    row->value_count =
        parser->cells.spans.count >= width && !is_padded(parser, table, filled) ? width : filled;
    if (filled <= width && row->value_count == width) return true;
    if (filled > width || has_gap(&parser->cells, filled) || table->leading == 0)
        return reject_count(parser, filled, "but the header has", width);
    return filled >= ends || reject_count(parser, filled, "but the two ends of a row take", ends);
}

static bool parse_values(Parser *parser, MummiTable *table, MummiRow *row)
{
    row->first_value = table->values.count;
    for (size_t i = 0; i < row->value_count; i++) {
        const Span cell = parser->cells.spans.items[i];
        Value value;
        if (!number_parse(cell, parser->mark, &value)) {
            const Span quote = utf8_head(cell, LONGEST_QUOTE);
            text_printf(&parser->fault, "'%.*s' is not a number", (int)quote.length, quote.bytes);
            return false;
        }
        if (value.tag == VALUE_INTEGER && value.integer < 0)
            note_negative_counts(parser->input->notices,
                                 (Tally){parser->input->path, "a value", row->line, 1, row->line});
        ARRAY_PUSH(&table->values, value);
    }
    return true;
}

static bool ends_without_newline(const Parser *parser, const MummiRow *row)
{
    return row->text.bytes + row->text.length == parser->page->text.bytes + parser->page->text.length;
}

/* A row that was cut off looks like a short one, with counters where the ids should be. Where a cut is
 * likely, at the end of the page or after a complete row, its ids must resemble those of the row before. */
static bool check_ids(Parser *parser, const MummiTable *table, const MummiRow *row, const MummiRow *before)
{
    const bool is_short = mummi_is_short(table, row);
    const bool is_doubtful =
        is_short && (row->line == parser->page->last_line || (before && !mummi_is_short(table, before)));
    for (size_t name = table->names.count - table->closing; name < table->names.count; name++) {
        if (!span_ends_with(span_of(table->names.items[name]), "id")) continue;
        const Value id = mummi_placed(table, row, name);
        if ((!is_short || could_be_id(id)) &&
            (!before || !is_doubtful || ids_are_near(id, mummi_placed(table, before, name))))
            continue;
        text_add(&parser->fault, "it seems cut off, as ");
        value_append_exact(&parser->fault, id);
        text_printf(&parser->fault, " does not look like its %s", table->names.items[name]);
        return false;
    }
    return true;
}

/* An index column without a heading moves the frequency under papi_tot_cyc. */
static bool check_totals(Parser *parser, const MummiTable *table, const MummiRow *row)
{
    if (table->is_eamom || !mummi_is_short(table, row)) return true;
    const Value cycles = mummi_placed(table, row, mummi_find_name(table, span_of("papi_tot_cyc")));
    return cycles.tag != VALUE_REAL || reject(parser, "its papi_tot_cyc would not be a whole number");
}

static size_t last_value_length(Parser *parser, const MummiRow *row)
{
    const Fields *cells = &parser->cells;
    return mummi_split(&parser->cells, row->text, row->layout) && cells->spans.count > 0
               ? cells->spans.items[cells->spans.count - 1].length
               : 0;
}

static bool parse_row(Parser *parser, MummiTable *table, MummiRow *row, const MummiRow *before)
{
    if (!mummi_split(&parser->cells, row->text, row->layout))
        return reject(parser, "its quotes do not match");
    if (row->layout.closed && !span_ends_with(span_trim(row->text), "|"))
        return reject(parser, "it seems cut off, as it lacks the closing '|'");
    if (!count_values(parser, table, row) || !parse_values(parser, table, row) ||
        !check_totals(parser, table, row) || !check_ids(parser, table, row, before))
        return false;
    if (before && ends_without_newline(parser, row) && !row->layout.closed &&
        last_value_length(parser, row) < last_value_length(parser, before))
        ending_note_doubt(parser->input->notices, parser->input->path, row->line);
    if (!before && !table->is_eamom && mummi_is_short(table, row) && ends_without_newline(parser, row))
        notices_add(
            parser->input->notices, parser->input->path, row->line,
            "the file ends within the table's only row; if that was cut off, its last values are wrong");
    return true;
}

static void leave_out(Parser *parser, const MummiTable *table, uint64_t line)
{
    const Input *input = parser->input;
    const char *fault = text_string(&parser->fault);
    if (!table->is_eamom && parser->first_fault.kind == ERROR_NONE)
        error_input(&parser->first_fault, input->path, line, "no row can be read; this is the first: %s",
                    fault);
    if (parser->page->rows_left_out++ < MOST_ROW_NOTICES)
        notices_add(input->notices, input->path, line, "the row is left out: %s", fault);
    else if (parser->first_unlisted_line == 0)
        parser->first_unlisted_line = line;
    text_clear(&parser->fault);
}

static Value find_known_id(Parser *parser, const MummiTable *table)
{
    const size_t last = table->names.count - 1;
    Value id = value_missing();
    for (size_t i = 0; i < table->rows.count && id.tag == VALUE_MISSING; i++) {
        const MummiRow *row = &table->rows.items[i];
        if (mummi_split(&parser->cells, row->text, row->layout) && parser->cells.spans.count > last)
            number_parse(parser->cells.spans.items[last], parser->mark, &id);
    }
    return id;
}

static bool parse_table(Parser *parser, Task *task, MummiTable *table)
{
    parser->known_id = find_known_id(parser, table);
    MummiRow *rows = table->rows.items;
    size_t kept = 0;
    for (size_t i = 0; i < table->rows.count; i++) {
        if (!task_continues(task)) return false;
        if (parse_row(parser, table, &rows[i], kept > 0 ? &rows[kept - 1] : NULL))
            rows[kept++] = rows[i];
        else
            leave_out(parser, table, rows[i].line);
    }
    table->rows.count = kept;
    return true;
}

static bool check_any_left(const Parser *parser, Error *error)
{
    const MummiPage *page = parser->page;
    uint64_t papi_line = 0;
    for (size_t i = 0; i < page->tables.count; i++) {
        const MummiTable *table = &page->tables.items[i];
        if (table->is_eamom) continue;
        if (table->rows.count > 0) return true;
        if (papi_line == 0) papi_line = table->line;
    }
    if (parser->first_fault.kind != ERROR_NONE) {
        *error = parser->first_fault;
        return false;
    }
    if (papi_line > 0)
        return error_input(error, parser->input->path, papi_line, "the header has no rows under it");
    return error_input(error, parser->input->path, page->tables.count > 0 ? page->tables.items->line : 0,
                       "the page has no PAPI table, and an E-AMOM table holds only ratios to one");
}

bool mummi_parse_rows(const Input *input, Task *task, MummiPage *page)
{
    Parser parser = {input, page, mark_evidence_verdict(&page->marks)};
    bool done = true;
    for (size_t i = 0; done && i < page->tables.count; i++)
        done = parse_table(&parser, task, &page->tables.items[i]);
    if (parser.first_unlisted_line > 0)
        notices_add(
            input->notices, input->path, parser.first_unlisted_line, "from here on, %s left out",
            label_plural(page->rows_left_out - MOST_ROW_NOTICES, "more row is", "more rows are").text);
    fields_done(&parser.cells);
    text_done(&parser.fault);
    return done && check_any_left(&parser, &task->error);
}

/* The values that a short row does not place. The header's order can rule a name out, but only the user can
 * say which is right.
 */

/* The unplaced values of all PAPI tables. */
typedef struct UnplacedSurvey {
    size_t rows;
    uint64_t first_line;
    size_t fewest;
    size_t most;
    size_t tables;
    bool any_unnamed;
} UnplacedSurvey;

/* NULL if there are none for this page. */
static const char *given_names(const Input *input)
{
    const char *page = input->options->named_page;
    return !page || strcmp(page, input->path) == 0 ? input->options->value_names : NULL;
}

static UnplacedSurvey survey_page(const MummiPage *page)
{
    UnplacedSurvey survey = {.fewest = SIZE_MAX};
    for (size_t i = 0; i < page->tables.count; i++) {
        const MummiTable *table = &page->tables.items[i];
        const size_t rows_before = survey.rows;
        for (size_t row = 0; !table->is_eamom && row < table->rows.count; row++) {
            const size_t count = mummi_unplaced_count(table, &table->rows.items[row]);
            if (count == 0) continue;
            if (survey.rows++ == 0) survey.first_line = table->rows.items[row].line;
            survey.fewest = MIN(survey.fewest, count);
            survey.most = MAX(survey.most, count);
        }
        survey.tables += survey.rows > rows_before;
        for (size_t k = 0; k < table->user_names.count; k++)
            survey.any_unnamed |= table->user_names.items[k] == NO_INDEX;
    }
    return survey;
}

static bool refuse_unknown(const Input *input, Error *error, const MummiTable *table, Span name)
{
    Suggestion suggestion = {.word = name};
    for (size_t i = table->leading; i < table->names.count - table->closing; i++)
        suggestion_offer(&suggestion, table->names.items[i]);
    if (!suggestion.best)
        return error_usage(error, "--name-values: the header of %s has no counter '%.*s'", input->path,
                           (int)name.length, name.bytes);
    return error_usage(error, "--name-values: the header of %s has no counter '%.*s'; did you mean %s?",
                       input->path, (int)name.length, name.bytes, suggestion.best);
}

/* The values before and after this one each need a counter of their own, in the header's order. */
static bool check_order(const Input *input, Error *error, const MummiTable *table, size_t position,
                        size_t name)
{
    const char *text = table->names.items[name];
    size_t earliest = table->leading + position;
    for (size_t before = 0; before < position; before++) {
        const uint32_t other = table->user_names.items[before];
        if (other == NO_INDEX) continue;
        if (other == name) return error_usage(error, "--name-values: %s is given twice", text);
        if (other > name)
            return error_usage(error,
                               "--name-values: values keep the header's order, and in %s %s comes before %s",
                               input->path, text, table->names.items[other]);
        earliest = other + (position - before);
    }
    const size_t later_values = table->user_names.count - 1 - position;
    const bool too_early = name < earliest;
    if (!too_early && name + later_values < table->names.count - table->closing) return true;
    return error_usage(error,
                       "--name-values: %s cannot be value %zu of %zu in %s: the header would have too few "
                       "counters left for the values %s it",
                       text, position + 1, table->user_names.count, input->path,
                       too_early ? "before" : "after");
}

static bool name_value(const Input *input, Error *error, MummiTable *table, size_t position, Span given)
{
    const uint32_t name = mummi_find_name(table, given);
    if (name == NO_INDEX) return refuse_unknown(input, error, table, given);
    if (name < table->leading || name >= table->names.count - table->closing)
        return error_usage(error, "--name-values: %s is already placed, at one end of each row",
                           table->names.items[name]);
    if (!check_order(input, error, table, position, name)) return false;
    table->user_names.items[position] = name;
    return true;
}

/* `most` is the number of unplaced values in the page's longest row. */
static bool name_table(const Input *input, Error *error, MummiTable *table, size_t most)
{
    const size_t count = mummi_most_unplaced(table);
    while (table->user_names.count < count) ARRAY_PUSH(&table->user_names, NO_INDEX);
    Span rest = span_of(given_names(input) ? given_names(input) : "");
    Span given;
    for (size_t position = 0; span_next_part(&rest, ',', &given); position++) {
        given = span_trim(given);
        if (given.length == 0) continue;
        if (position >= most)
            return error_usage(error, "--name-values: '%.*s' is name %zu, but %s has only %s",
                               (int)given.length, given.bytes, position + 1, input->path,
                               label_plural(most, "unplaced value", "unplaced values").text);
        if (position < count && !name_value(input, error, table, position, given)) return false;
    }
    return true;
}

static void tell_of_unplaced(const Input *input, UnplacedSurvey survey)
{
    const bool may_mix = survey.fewest < survey.most || (survey.tables > 1 && survey.any_unnamed);
    if (!survey.any_unnamed && !may_mix) return;
    Text message = {0};
    text_printf(&message, "%s fewer cells than the header, so only the ends are placed; the values between ",
                label_plural(survey.rows, "row has", "rows have").text);
    if (survey.any_unnamed)
        text_printf(&message, "load as %s until --name-values names them",
                    survey.most == 1 ? "unplaced_1" : "unplaced_1, unplaced_2, ...");
    else
        text_add(&message, "take the names of --name-values by position");
    if (survey.fewest < survey.most)
        text_printf(&message, ". Rows have from %zu to %zu such values", survey.fewest, survey.most);
    else if (may_mix)
        text_printf(&message, ". They come from %zu tables", survey.tables);
    if (may_mix) text_add(&message, ", so one column may mix counters");
    notices_add(input->notices, input->path, survey.first_line, "%s", text_string(&message));
    text_done(&message);
}

bool mummi_name_values(const Input *input, Error *error, MummiPage *page)
{
    const size_t most = survey_page(page).most;
    if (most == 0) {
        /* No error, as the names may be meant for another of the open files. */
        if (given_names(input))
            notices_add(input->notices, input->path, 0, "--name-values is not used: every value is placed");
        return true;
    }
    for (size_t i = 0; i < page->tables.count; i++) {
        MummiTable *table = &page->tables.items[i];
        if (!table->is_eamom && !name_table(input, error, table, most)) return false;
    }
    tell_of_unplaced(input, survey_page(page));
    return true;
}

static bool leaves_room_after(const MummiTable *table, size_t position, size_t name)
{
    for (size_t later = position + 1; later < table->user_names.count; later++)
        if (table->user_names.items[later] != NO_INDEX &&
            name + (later - position) > table->user_names.items[later])
            return false;
    return true;
}

const char *mummi_value_choices(const Input *input, const MummiPage *page)
{
    const MummiTable *widest = NULL;
    for (size_t i = 0; i < page->tables.count; i++)
        if (page->tables.items[i].user_names.count > (widest ? widest->user_names.count : 0))
            widest = &page->tables.items[i];
    if (!widest) return NULL;
    Text choices = {0};
    for (size_t position = 0; position < widest->user_names.count; position++) {
        Error ruled_out;
        for (size_t name = widest->leading; name < widest->names.count - widest->closing; name++)
            if (check_order(input, &ruled_out, widest, position, name) &&
                leaves_room_after(widest, position, name))
                text_printf(&choices, "%s,", widest->names.items[name]);
        text_add_char(&choices, '\n');
    }
    const char *interned = strings_intern(input->engine->strings, text_span(&choices));
    text_done(&choices);
    return interned;
}
