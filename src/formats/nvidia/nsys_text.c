#include "nsys_text.h"

#include "text_columns.h"

#include <countertop/io/log_lines.h>

typedef struct Parser {
    LineVisit visit; /* NULL while recognising */
    void *context;
    Task *task;
    NsysReport found; /* the latest report of kernels, or else the first report */
    Text above;       /* the latest line that was not blank, which is a header if a rule follows */
    uint64_t above_line;
    bool follows_blank;
    bool in_kernels;
    bool is_full;          /* no cell of a row is empty or has a gap in it, but for the name at its end */
    bool is_double_spaced; /* as text is that was copied from a notebook */
    TextColumns columns;
    Cells cells;
} Parser;

static void parser_done(Parser *parser)
{
    text_done(&parser->above);
    free(parser->columns.items);
    free(parser->cells.items);
}

static bool take_rule(Parser *parser)
{
    Cells *cells = &parser->cells;
    cells_split(cells, text_span(&parser->above), 2, SIZE_MAX);
    const CsvLine header = {parser->above_line, text_span(&parser->above), cells->items, cells->count};
    const NsysReport report =
        cells->count == parser->columns.count ? nsys_report_of(cells->items, cells->count) : NSYS_NONE;
    parser->in_kernels = nsys_has_kernels(report);
    parser->is_full = report == NSYS_SUMMARY && nsys_find_field(&header, "GridXYZ") == NO_FIELD;
    parser->is_double_spaced = parser->follows_blank;
    if (parser->found == NSYS_NONE || parser->in_kernels) parser->found = report;
    if (!parser->visit) return !parser->in_kernels;
    return report == NSYS_NONE || parser->visit(parser->context, parser->task, &header);
}

static bool are_numbers(const Span *cells, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!is_digit(cells[i].bytes[0])) return false;
    return true;
}

/* A row that cannot be split is one cell, so that it is left out with a notice. */
static void split_row(Parser *parser, Span line)
{
    Cells *cells = &parser->cells;
    const size_t width = parser->columns.count;
    for (size_t gap = 2; parser->is_full && gap > 0; gap--) {
        cells_split(cells, line, gap, width);
        if (cells->count == width && are_numbers(cells->items, width - 1)) return;
    }
    if (!text_columns_cut(&parser->columns, line, cells)) cells_split(cells, line, 2, 1);
}

static bool take_row(Parser *parser, Span line, uint64_t number)
{
    const Span text = span_trim(line);
    const bool starts_as_row = is_digit(text.bytes[0]);
    if (parser->follows_blank && !(parser->is_double_spaced && starts_as_row)) parser->in_kernels = false;
    if (!parser->in_kernels || !starts_as_row) return true;
    split_row(parser, line);
    return parser->visit(parser->context, parser->task,
                         &(CsvLine){number, text, parser->cells.items, parser->cells.count});
}

static bool take_line(void *context, Span line, uint64_t number)
{
    Parser *parser = context;
    const Span text = span_trim(line);
    bool goes_on = true;
    if (text.length > 0) {
        goes_on =
            text_columns_read(&parser->columns, line) ? take_rule(parser) : take_row(parser, line, number);
        parser->above_line = number;
        text_clear(&parser->above);
        text_append(&parser->above, text);
    }
    parser->follows_blank = text.length == 0;
    return goes_on;
}

NsysReport nsys_text_report(Span text)
{
    Parser parser = {0};
    log_walk_text(text, take_line, &parser);
    parser_done(&parser);
    return parser.found;
}

bool nsys_text_walk(const Input *input, Task *task, LineVisit visit, void *context)
{
    Parser parser = {visit, context, task};
    const bool done = log_walk(input, task, take_line, &parser);
    parser_done(&parser);
    return done;
}
