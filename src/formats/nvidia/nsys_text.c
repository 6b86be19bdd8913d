#include "nsys_text.h"

#include "text_columns.h"

typedef struct Parser {
    LineVisit visit;
    void *context;
    Text above; /* the latest line that was not blank, which is a header if a rule follows */
    uint64_t above_line;
    bool in_kernels;
    bool is_full;          /* no cell of a row is empty or has a gap in it, but for the name at its end */
    bool is_double_spaced; /* as text is that was copied from a notebook */
    TextColumns columns;
    Cells cells;
} Parser;

/* Leaves the header's names in `cells`. */
static NsysReport read_header(Span header, const TextColumns *columns, Cells *cells)
{
    cells_split(cells, header, 2, SIZE_MAX);
    return cells->count == columns->count ? nsys_report_of(cells->items, cells->count) : NSYS_NONE;
}

NsysReport nsys_text_report(Span text)
{
    NsysReport first = NSYS_NONE;
    TextColumns columns = {0};
    Cells cells = {0};
    for (Span line, above = span_of(""); !nsys_has_kernels(first) && span_next_line(&text, &line);) {
        const NsysReport report =
            text_columns_read(&columns, line) ? read_header(above, &columns, &cells) : NSYS_NONE;
        if (first == NSYS_NONE || nsys_has_kernels(report)) first = report;
        if (span_trim(line).length > 0) above = line;
    }
    free(columns.items);
    free(cells.items);
    return first;
}

static bool take_rule(Parser *parser, Task *task, uint64_t number)
{
    const Span text = text_span(&parser->above);
    const NsysReport report = read_header(text, &parser->columns, &parser->cells);
    const CsvLine header = {parser->above_line, text, parser->cells.items, parser->cells.count};
    parser->in_kernels = nsys_has_kernels(report);
    parser->is_full = report == NSYS_SUMMARY && nsys_find_field(&header, "GridXYZ") == NO_FIELD;
    parser->is_double_spaced = number > parser->above_line + 1;
    parser->above_line = number;
    const bool done = report == NSYS_NONE || parser->visit(parser->context, task, &header);
    text_clear(&parser->above);
    return done;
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

static bool take_line(void *context, Task *task, const CsvLine *line)
{
    Parser *parser = context;
    const Span text = span_trim(line->text);
    if (text.length == 0) return true;
    if (text_columns_read(&parser->columns, line->text)) return take_rule(parser, task, line->number);
    const bool starts_as_row = is_digit(text.bytes[0]);
    const bool follows_blank = line->number > parser->above_line + 1;
    if (follows_blank && !(parser->is_double_spaced && starts_as_row)) parser->in_kernels = false;
    parser->above_line = line->number;
    text_clear(&parser->above);
    text_append(&parser->above, text);
    if (!parser->in_kernels || !starts_as_row) return true;
    split_row(parser, line->text);
    return parser->visit(parser->context, task,
                         &(CsvLine){line->number, text, parser->cells.items, parser->cells.count});
}

bool nsys_text_walk(const Input *input, Task *task, LineVisit visit, void *context)
{
    Parser parser = {visit, context};
    const bool done = csv_walk(input, (Dialect){'\t', scan_path_best()}, task, take_line, &parser);
    text_done(&parser.above);
    free(parser.columns.items);
    free(parser.cells.items);
    return done;
}
