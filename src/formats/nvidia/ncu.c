/* Nsight Compute's CSV: a row per launch and metric, or with --page raw a row per launch under one of units.
 */
#include "ncu_metrics.h"

#include <countertop/io/csv/named_csv.h>
#include <countertop/io/ending.h>
#include <countertop/io/format.h>
#include <countertop/model/id_map.h>
#include <countertop/model/kernel_name.h>

enum { ID, KERNEL, PROCESS, STREAM, DEVICE, BLOCK, GRID, SECTION, METRIC, UNIT, VALUE, KNOWN_COUNT };

static const char *const known[KNOWN_COUNT] = {"ID",          "Kernel Name", "Process ID",  "Stream",
                                               "Device",      "Block Size",  "Grid Size",   "Section Name",
                                               "Metric Name", "Metric Unit", "Metric Value"};

typedef struct Reader {
    const Input *input;
    NvidiaRows rows;
    NcuMetrics metrics;
    MarkEvidence evidence;
    uint64_t header_line;       /* of the latest header; 0 before the first */
    const char *want_of_units;  /* what to say if a launch comes before the row of units; else NULL */
    size_t fields[KNOWN_COUNT]; /* NO_FIELD where it has none */
    size_t identity_width;      /* the fields before the raw form's metrics */
    size_t least_width;
    size_t width;             /* of the header */
    ARRAY(NcuMetric) columns; /* by field */
    IdMap row_of_id;
} Reader;

static bool is_header(const Fields *fields)
{
    if (!fields_include(fields, known[KERNEL])) return false;
    bool has_metrics = fields_include(fields, known[METRIC]);
    for (size_t i = 0; i < fields->spans.count; i++)
        has_metrics |= span_contains(fields->spans.items[i], "__");
    return has_metrics && fields_include(fields, "ID|Invocations");
}

static const HeaderTest header_test = {"Kernel Name", is_header};

static bool recognises(const Input *input)
{
    return csv_has_header(input, &header_test);
}

static const char *intern(const Reader *reader, Span text)
{
    return strings_intern_repaired(reader->input->engine->strings, text);
}

static Span known_cell(const Reader *reader, const CsvLine *line, size_t which)
{
    return line_cell(line, reader->fields[which]);
}

static bool is_long(const Reader *reader)
{
    return reader->fields[METRIC] != NO_FIELD;
}

static bool repeats_header(const Reader *reader, const CsvLine *line)
{
    if (reader->header_line == 0 || line->cell_count != reader->columns.count) return false;
    for (size_t i = 0; i < line->cell_count; i++)
        if (!span_equals(line->cells[i], span_of(reader->columns.items[i].name))) return false;
    return true;
}

/* Reports that were appended to one another each have a header, and number their launches anew. */
static bool take_header(Reader *reader, const CsvLine *line, Error *error)
{
    for (size_t i = 0; i < KNOWN_COUNT; i++) reader->fields[i] = line_find(line, known[i]);
    if (reader->fields[ID] == NO_FIELD)
        return error_input(error, reader->input->path, line->number,
                           "a summary of ncu, which has no launches; leave out --print-summary");
    if (is_long(reader) && (reader->fields[VALUE] == NO_FIELD || reader->fields[UNIT] == NO_FIELD))
        return error_input(error, reader->input->path, line->number, "a row per metric, but no %s column",
                           known[reader->fields[VALUE] == NO_FIELD ? VALUE : UNIT]);
    const bool is_repeated = repeats_header(reader, line);
    reader->header_line = line->number;
    id_map_done(&reader->row_of_id);
    if (is_repeated) {
        reader->want_of_units = "those above are taken to hold";
        return true;
    }
    reader->want_of_units = "the metrics have none, and there are no durations";
    reader->columns.count = reader->least_width = 0;
    reader->identity_width = line->cell_count;
    const Scaling none = scaling_for(reader->input->engine->strings, span_of(""));
    for (size_t i = 0; i < line->cell_count; i++) {
        if (span_contains(line->cells[i], "__")) reader->identity_width = MIN(reader->identity_width, i);
        if (line->cells[i].length > 0) reader->least_width = i + 1;
        ARRAY_PUSH(&reader->columns, (NcuMetric){intern(reader, line->cells[i]),
                                                 i < reader->identity_width ? NULL : none.base, none});
    }
    reader->width = reader->least_width;
    if (!is_long(reader)) return true;
    /* The row of a metric stops short of the columns for rules. */
    reader->least_width = 0;
    for (size_t i = 0; i < KNOWN_COUNT; i++)
        if (reader->fields[i] != NO_FIELD)
            reader->least_width = MAX(reader->least_width, reader->fields[i] + 1);
    return true;
}

static bool starts_report(const CsvLine *line)
{
    return line_find(line, known[KERNEL]) != NO_FIELD &&
           (line_find(line, known[ID]) != NO_FIELD || line_find(line, "Invocations") != NO_FIELD);
}

/* The product of "(128, 2, 1)". */
static Value volume_of(Span shape)
{
    if (!span_starts_with(shape, "(") || !span_ends_with(shape, ")")) return value_missing();
    shape = (Span){shape.bytes + 1, shape.length - 2};
    Value volume = value_integer(1);
    size_t count = 0;
    for (Span side; span_next_part(&shape, ',', &side); count++)
        volume = value_multiply(volume, number_parse_whole(side, DECIMAL_POINT));
    return count == 3 ? volume : value_missing();
}

static bool has_own_column(const Reader *reader, size_t field)
{
    for (size_t i = 0; i < KNOWN_COUNT; i++)
        if (reader->fields[i] == field) return i == PROCESS || i == BLOCK || i == GRID;
    return !csv_names_no_data(span_of(reader->columns.items[field].name), field);
}

static size_t add_launch(Reader *reader, const CsvLine *line, const char *kernel)
{
    static const size_t numbers[][2] = {
        {COLUMN_DISPATCH, ID}, {COLUMN_PROCESS, PROCESS}, {COLUMN_QUEUE, STREAM}, {COLUMN_GPU, DEVICE}};
    TableBuilder *cells = &reader->rows.cells;
    const size_t row = cells->row_count++;
    builder_set(cells, COLUMN_KERNEL, row, value_text(kernel));
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        builder_set(cells, numbers[i][0], row,
                    number_parse_whole(known_cell(reader, line, numbers[i][1]), reader->metrics.mark));
    nvidia_rows_set_launch(&reader->rows, row, volume_of(known_cell(reader, line, BLOCK)),
                           volume_of(known_cell(reader, line, GRID)));
    for (size_t i = 0; i < reader->least_width; i++)
        if (has_own_column(reader, i))
            ncu_metrics_set(&reader->metrics, &reader->columns.items[i], row, line_cell(line, i), line);
    return row;
}

/* A header may have been repeated within a launch, as well as before another report's launch of that id. */
static size_t launch_for(const Reader *reader, Value id, const NcuMetric *metric)
{
    const TableBuilder *cells = &reader->rows.cells;
    const size_t row = id_map_get(&reader->row_of_id, id);
    const size_t last = cells->row_count - 1;
    const bool continues = row == NO_INDEX && cells->row_count > 0 &&
                           value_compare(builder_get(cells, COLUMN_DISPATCH, last), id) == 0 &&
                           !ncu_metrics_have(&reader->metrics, metric, last);
    return continues ? last : row;
}

static void take_metric(Reader *reader, const CsvLine *line, Value id, const char *kernel)
{
    const TableBuilder *cells = &reader->rows.cells;
    const Value process = number_parse_whole(known_cell(reader, line, PROCESS), reader->metrics.mark);
    const NcuMetric metric = {intern(reader, known_cell(reader, line, METRIC)),
                              intern(reader, known_cell(reader, line, SECTION)),
                              scaling_for(reader->input->engine->strings, known_cell(reader, line, UNIT))};
    size_t row = launch_for(reader, id, &metric);
    if (row == NO_INDEX || builder_get(cells, COLUMN_KERNEL, row).text != kernel ||
        value_compare(builder_get(cells, COLUMN_PROCESS, row), process) != 0)
        row = add_launch(reader, line, kernel);
    id_map_set(&reader->row_of_id, id, row);
    const bool is_rule = !metric.name[0];
    if (!is_rule) ncu_metrics_set(&reader->metrics, &metric, row, known_cell(reader, line, VALUE), line);
}

static void take_units(Reader *reader, const CsvLine *line)
{
    for (size_t i = reader->identity_width; i < reader->least_width; i++)
        if (line->cells[i].length > 0)
            reader->columns.items[i].scaling = scaling_for(reader->input->engine->strings, line->cells[i]);
    reader->want_of_units = NULL;
}

static void take_raw_launch(Reader *reader, const CsvLine *line, const char *kernel)
{
    if (reader->want_of_units)
        notices_add(reader->input->notices, reader->input->path, reader->header_line,
                    "no row of units follows this header, so %s", reader->want_of_units);
    reader->want_of_units = NULL;
    add_launch(reader, line, kernel);
}

static bool is_cut_in_quotes(const CsvLine *line)
{
    return span_starts_with(line->text, "\"") && !span_ends_with(line->text, "\n") &&
           !span_ends_with(line->text, "\r");
}

/* What does not resemble a row is the program's own output, or ncu's. */
static bool take_line(void *context, Task *task, const CsvLine *line)
{
    Reader *reader = context;
    const Value id = number_parse_whole(known_cell(reader, line, ID), reader->metrics.mark);
    if (id.tag == VALUE_MISSING && starts_report(line)) return take_header(reader, line, &task->error);
    if (reader->header_line == 0) return true;
    const char *kernel = kernel_name_intern(reader->input->engine->strings, known_cell(reader, line, KERNEL));
    const bool is_wide = line->cell_count >= reader->least_width;
    if (kernel && line_filled(line) > reader->width) {
        nvidia_rows_leave_out_width(&reader->rows, line, reader->width);
    } else if (is_wide && !kernel && known_cell(reader, line, ID).length == 0) {
        if (!is_long(reader)) take_units(reader, line);
    } else if (is_wide && kernel && id.tag == VALUE_INTEGER) {
        if (line->may_be_cut && reader->rows.cells.row_count > 0)
            ending_note_doubt(reader->input->notices, reader->input->path, line->number);
        if (is_long(reader))
            take_metric(reader, line, id, kernel);
        else
            take_raw_launch(reader, line, kernel);
    } else if (is_wide || span_contains(line->text, "\",\"") || is_cut_in_quotes(line) ||
               (kernel && id.tag == VALUE_INTEGER)) {
        if (is_wide)
            nvidia_rows_leave_out(&reader->rows, line, "it lacks the ID or the kernel's name");
        else
            nvidia_rows_leave_out_width(&reader->rows, line, reader->width);
    }
    return true;
}

/* ncu writes numbers as the locale does. */
static bool weigh_mark(void *context, Task *task, const CsvLine *line)
{
    Reader *reader = context;
    if (starts_report(line)) return take_header(reader, line, &task->error);
    if (reader->header_line == 0 || line->cell_count < reader->least_width) return true;
    mark_evidence_add(&reader->evidence, known_cell(reader, line, VALUE));
    for (size_t i = reader->identity_width; i < reader->least_width; i++)
        mark_evidence_add(&reader->evidence, line->cells[i]);
    return true;
}

static bool publish(Reader *reader, Error *error)
{
    const Input *input = reader->input;
    if (reader->rows.cells.row_count == 0)
        return csv_refuse_empty(reader->header_line, reader->rows.left_out, input, error);
    Profile *profile = profile_new(input->name, input->path, input->notices);
    profile->machine.model = ncu_metrics_finish(&reader->metrics);
    profile->tables[SUBJECT_DISPATCHES] = nvidia_rows_to_dispatches(&reader->rows);
    profile->rows_left_out = reader->rows.left_out.count;
    input->publish(input, profile);
    return true;
}

static bool read_report(const Input *input, Task *task)
{
    const Dialect dialect = {csv_find_delimiter(input, &header_test), scan_path_best()};
    Reader reader = {input, .metrics.rows = &reader.rows};
    nvidia_rows_init(&reader.rows, input);
    bool done = csv_walk_head(input, dialect, task, weigh_mark, &reader);
    /* ncu writes two decimals or none, so the point in 4.832 groups digits. */
    const bool groups_by_point = mark_evidence_is_open(&reader.evidence) &&
                                 reader.evidence.ambiguous > reader.evidence.ambiguous_commas;
    reader.metrics.mark = groups_by_point ? DECIMAL_COMMA : mark_evidence_verdict(&reader.evidence);
    if (groups_by_point)
        notices_add(input->notices, input->path, reader.header_line,
                    "numbers such as 1.234 are ambiguous here; the point was taken to group thousands");
    reader.header_line = 0;
    done = done && csv_walk(input, dialect, task, take_line, &reader) && publish(&reader, &task->error);
    id_map_done(&reader.row_of_id);
    free(reader.columns.items);
    ncu_metrics_done(&reader.metrics);
    nvidia_rows_done(&reader.rows);
    return done;
}

const Format ncu_format = {"Nsight Compute CSV", recognises, read_report, .writer = "ncu", .list_order = 2};
