/* Nsight Compute's report: a row per launch and metric, or with --page raw a row per launch under one of
 * units. Its text comes here as rows of the first kind. */
#include "ncu_advice.h"
#include "ncu_fields.h"
#include "ncu_metrics.h"
#include "ncu_text.h"

#include <countertop/io/csv/named_csv.h>
#include <countertop/io/ending.h>
#include <countertop/io/format.h>
#include <countertop/model/id_map.h>
#include <countertop/model/kernel_name.h>

enum { SUMMARY_KERNEL, SUMMARY_CALLS, SUMMARY_TOTAL, SUMMARY_LEAST, SUMMARY_MOST };

typedef struct Reader {
    const Input *input;
    NvidiaRows rows;
    NcuMetrics metrics;
    MarkEvidence evidence;
    uint64_t header_line;           /* of the latest header; 0 before the first */
    const char *want_of_units;      /* what to say if a launch comes before the row of units; else NULL */
    size_t fields[NCU_FIELD_COUNT]; /* NO_FIELD where it has none */
    size_t identity_width;          /* the fields before the raw form's metrics */
    size_t least_width;
    size_t width;             /* of the header */
    ARRAY(NcuMetric) columns; /* by field */
    IdMap row_of_id;
    /* With --print-summary, a row stands for several launches and has their means. */
    Text identity; /* the fields that tell the latest such row from the others, as it has no id */
    size_t identity_count;
    TableBuilder summaries; /* by row: what is known beyond the means */
    uint64_t summary_line;  /* of the first row that stands for more than one launch, or 0 */
} Reader;

static bool is_header(const Fields *fields)
{
    if (!fields_include(fields, ncu_field_name(NCU_KERNEL))) return false;
    bool has_metrics = fields_include(fields, ncu_field_name(NCU_METRIC));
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
    return reader->fields[NCU_METRIC] != NO_FIELD;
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
    for (NcuField i = 0; i < NCU_FIELD_COUNT; i++) reader->fields[i] = line_find(line, ncu_field_name(i));
    if (reader->fields[NCU_ID] == NO_FIELD) {
        reader->fields[NCU_VALUE] = line_find(line, "Average");
        if (!is_long(reader) || reader->fields[NCU_VALUE] == NO_FIELD)
            return error_input(error, reader->input->path, line->number,
                               "a summary of ncu that has no averages; leave out --print-summary");
    }
    if (is_long(reader) && (reader->fields[NCU_VALUE] == NO_FIELD || reader->fields[NCU_UNIT] == NO_FIELD))
        return error_input(error, reader->input->path, line->number, "a row per metric, but no %s column",
                           ncu_field_name(reader->fields[NCU_VALUE] == NO_FIELD ? NCU_VALUE : NCU_UNIT));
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
    reader->least_width = 0;
    for (size_t i = 0; i <= NCU_VALUE; i++)
        if (reader->fields[i] != NO_FIELD)
            reader->least_width = MAX(reader->least_width, reader->fields[i] + 1);
    return true;
}

static bool starts_report(const CsvLine *line)
{
    return line_find(line, ncu_field_name(NCU_KERNEL)) != NO_FIELD &&
           (line_find(line, ncu_field_name(NCU_ID)) != NO_FIELD ||
            line_find(line, "Invocations") != NO_FIELD);
}

/* The product of "(128, 2, 1)". Old summaries have that product alone. */
static Value volume_of(Span shape)
{
    if (!span_starts_with(shape, "(") || !span_ends_with(shape, ")"))
        return number_parse_whole(shape, DECIMAL_EITHER);
    shape = (Span){shape.bytes + 1, shape.length - 2};
    Value volume = value_integer(1);
    size_t count = 0;
    for (Span side; span_next_part(&shape, ',', &side); count++)
        volume = value_multiply(volume, number_parse_whole(side, DECIMAL_POINT));
    return count == 3 ? volume : value_missing();
}

static bool has_own_column(const Reader *reader, size_t field)
{
    static const bool is_kept[NCU_FIELD_COUNT] = {
        [NCU_PROCESS] = true, [NCU_PROGRAM] = true, [NCU_HOST] = true, [NCU_DATE] = true,
        [NCU_CONTEXT] = true, [NCU_BLOCK] = true,   [NCU_GRID] = true, [NCU_CAPABILITY] = true};
    for (size_t i = 0; i < NCU_FIELD_COUNT; i++)
        if (reader->fields[i] == field) return is_kept[i];
    return !csv_names_no_data(span_of(reader->columns.items[field].name), field);
}

static size_t add_launch(Reader *reader, const CsvLine *line, const char *kernel)
{
    static const size_t numbers[][2] = {{COLUMN_DISPATCH, NCU_ID},
                                        {COLUMN_PROCESS, NCU_PROCESS},
                                        {COLUMN_QUEUE, NCU_STREAM},
                                        {COLUMN_GPU, NCU_DEVICE}};
    TableBuilder *cells = &reader->rows.cells;
    const size_t row = cells->row_count++;
    builder_set(cells, COLUMN_KERNEL, row, value_text(kernel));
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        builder_set(cells, numbers[i][0], row,
                    number_parse_whole(known_cell(reader, line, numbers[i][1]), reader->metrics.mark));
    nvidia_rows_set_launch(&reader->rows, row, volume_of(known_cell(reader, line, NCU_BLOCK)),
                           volume_of(known_cell(reader, line, NCU_GRID)));
    for (size_t i = 0; i < reader->least_width; i++)
        if (has_own_column(reader, i))
            ncu_metrics_set(&reader->metrics, &reader->columns.items[i], row, line_cell(line, i), line);
    const Value calls = number_parse_whole(known_cell(reader, line, NCU_INVOCATIONS), reader->metrics.mark);
    if (calls.tag == VALUE_INTEGER && calls.integer > 1) {
        builder_set(&reader->summaries, SUMMARY_CALLS, row, calls);
        if (reader->summary_line == 0) reader->summary_line = line->number;
    }
    return row;
}

static Value summary_id(Reader *reader, const CsvLine *line)
{
    if (number_parse_whole(known_cell(reader, line, NCU_INVOCATIONS), reader->metrics.mark).tag ==
        VALUE_MISSING)
        return value_missing();
    Text identity = {0};
    for (NcuField i = 0; i < NCU_SECTION; i++) {
        text_append(&identity, known_cell(reader, line, i));
        text_add_char(&identity, '\n');
    }
    reader->identity_count += !span_equals(text_span(&identity), text_span(&reader->identity));
    text_done(&reader->identity);
    reader->identity = identity;
    return value_integer(reader->identity_count);
}

static void take_extremes(Reader *reader, const CsvLine *line, const NcuMetric *duration, size_t row)
{
    for (size_t i = 0; i < 2; i++) {
        Value value;
        if (number_parse(known_cell(reader, line, NCU_MINIMUM + i), reader->metrics.mark, &value))
            builder_set(&reader->summaries, SUMMARY_LEAST + i, row,
                        scaling_to_nanoseconds(&duration->scaling, value));
    }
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
    const Value process = number_parse_whole(known_cell(reader, line, NCU_PROCESS), reader->metrics.mark);
    const NcuMetric metric = {
        intern(reader, known_cell(reader, line, NCU_METRIC)),
        intern(reader, known_cell(reader, line, NCU_SECTION)),
        scaling_for(reader->input->engine->strings, known_cell(reader, line, NCU_UNIT))};
    size_t row = launch_for(reader, id, &metric);
    if (row == NO_INDEX || builder_get(cells, COLUMN_KERNEL, row).text != kernel ||
        value_compare(builder_get(cells, COLUMN_PROCESS, row), process) != 0)
        row = add_launch(reader, line, kernel);
    id_map_set(&reader->row_of_id, id, row);
    if (!metric.name[0]) {
        ncu_advice_add(&reader->rows, row,
                       &(NcuAdvice){span_of(metric.section), known_cell(reader, line, NCU_RULE_TYPE),
                                    known_cell(reader, line, NCU_RULE_TEXT),
                                    known_cell(reader, line, NCU_SPEEDUP_TYPE),
                                    known_cell(reader, line, NCU_SPEEDUP)});
        return;
    }
    ncu_metrics_set(&reader->metrics, &metric, row, known_cell(reader, line, NCU_VALUE), line);
    if (ncu_metric_is_duration(&metric)) take_extremes(reader, line, &metric, row);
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
    const Value id = reader->fields[NCU_ID] == NO_FIELD
                         ? summary_id(reader, line)
                         : number_parse_whole(known_cell(reader, line, NCU_ID), reader->metrics.mark);
    if (id.tag == VALUE_MISSING && starts_report(line)) return take_header(reader, line, &task->error);
    if (reader->header_line == 0) return true;
    const char *kernel =
        kernel_name_intern(reader->input->engine->strings, known_cell(reader, line, NCU_KERNEL));
    const bool is_wide = line->cell_count >= reader->least_width;
    if (kernel && line_filled(line) > reader->width) {
        nvidia_rows_leave_out_width(&reader->rows, line, reader->width);
    } else if (is_wide && !kernel && known_cell(reader, line, NCU_ID).length == 0) {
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
    mark_evidence_add(&reader->evidence, known_cell(reader, line, NCU_VALUE));
    for (size_t i = reader->identity_width; i < reader->least_width; i++)
        mark_evidence_add(&reader->evidence, line->cells[i]);
    return true;
}

/* Rows of means cannot stand for single launches, so only the times of a summary are kept. NULL without any.
 */
static Table *finish_summaries(Reader *reader)
{
    const TableBuilder *cells = &reader->rows.cells;
    TableBuilder *summaries = &reader->summaries;
    if (!builder_has_value(cells, COLUMN_DURATION, cells->row_count)) return NULL;
    summaries->row_count = cells->row_count;
    for (size_t row = 0; row < cells->row_count; row++) {
        const Value mean = builder_get(cells, COLUMN_DURATION, row);
        if (builder_get(summaries, SUMMARY_CALLS, row).tag == VALUE_MISSING) {
            builder_set(summaries, SUMMARY_CALLS, row, value_integer(1));
            builder_set(summaries, SUMMARY_LEAST, row, mean);
            builder_set(summaries, SUMMARY_MOST, row, mean);
        }
        const Value total = value_multiply(mean, builder_get(summaries, SUMMARY_CALLS, row));
        builder_set(summaries, SUMMARY_KERNEL, row, builder_get(cells, COLUMN_KERNEL, row));
        if (total.tag == VALUE_INTEGER && integer_fits_64(total.integer))
            builder_set(summaries, SUMMARY_TOTAL, row, total);
    }
    return nvidia_summaries_finish(summaries);
}

static bool publish(Reader *reader, Error *error)
{
    const Input *input = reader->input;
    if (reader->rows.cells.row_count == 0)
        return csv_refuse_empty(reader->header_line, reader->rows.left_out, input, error);
    const char *model = ncu_metrics_finish(&reader->metrics);
    const bool is_summary = reader->summary_line > 0;
    Table *table = is_summary ? finish_summaries(reader) : nvidia_rows_to_dispatches(&reader->rows);
    if (!table)
        return error_input(
            error, input->path, reader->summary_line,
            "a summary of ncu, which has neither launches nor durations; leave out --print-summary");
    if (is_summary)
        notices_add(
            input->notices, input->path, reader->summary_line,
            "only the durations of a summary are read; for its other metrics, leave out --print-summary");
    else
        ncu_metrics_add_aliases(&reader->metrics, table);
    Profile *profile = profile_new(input->name, input->path, input->notices);
    profile->machine.model = model;
    profile->tables[is_summary ? SUBJECT_SUMMARIES : SUBJECT_DISPATCHES] = table;
    profile->rows_left_out = reader->rows.left_out.count;
    input->publish(input, profile);
    return true;
}

/* ncu writes two decimals or none, so the point in 4.832 groups digits. */
static void settle_mark(Reader *reader)
{
    const bool groups_by_point = mark_evidence_is_open(&reader->evidence) &&
                                 reader->evidence.ambiguous > reader->evidence.ambiguous_commas;
    reader->metrics.mark = groups_by_point ? DECIMAL_COMMA : mark_evidence_verdict(&reader->evidence);
    if (groups_by_point)
        notices_add(reader->input->notices, reader->input->path, reader->header_line,
                    "numbers such as 1.234 are ambiguous here; the point was taken to group thousands");
}

/* `sample` goes through the rows that are to show the decimal mark, and `walk` through all. */
static bool read_report(const Input *input, Task *task, RowWalk *sample, RowWalk *walk)
{
    Reader reader = {input, .metrics.rows = &reader.rows};
    nvidia_rows_init(&reader.rows, input);
    nvidia_summaries_init(&reader.summaries);
    bool done = sample(input, task, weigh_mark, &reader);
    settle_mark(&reader);
    reader.header_line = 0;
    done = done && walk(input, task, take_line, &reader) && publish(&reader, &task->error);
    id_map_done(&reader.row_of_id);
    text_done(&reader.identity);
    builder_done(&reader.summaries);
    free(reader.columns.items);
    ncu_metrics_done(&reader.metrics);
    nvidia_rows_done(&reader.rows);
    return done;
}

/* A header that lies beyond the head is in a job's log, and so is as ncu wrote it. */
static Dialect dialect_of(const Input *input)
{
    const char delimiter = csv_find_delimiter(input, &header_test);
    return (Dialect){(char)(delimiter ? delimiter : ','), scan_path_best()};
}

static bool walk_csv(const Input *input, Task *task, LineVisit visit, void *context)
{
    return csv_walk(input, dialect_of(input), task, visit, context);
}

static bool walk_csv_head(const Input *input, Task *task, LineVisit visit, void *context)
{
    return csv_walk_head(input, dialect_of(input), task, visit, context);
}

static bool read_csv(const Input *input, Task *task)
{
    return read_report(input, task, recognises(input) ? walk_csv_head : walk_csv, walk_csv);
}

static bool recognises_text(const Input *input)
{
    return ncu_text_has_launch(input->head);
}

static bool read_text(const Input *input, Task *task)
{
    return read_report(input, task, ncu_text_walk, ncu_text_walk);
}

static bool explains_refusal(const Input *input, Error *error)
{
    return ncu_text_has_section(input->head) &&
           !error_input(error, input->path, 0,
                        "a part of ncu's report without the line that names the kernel, its context and its "
                        "stream; save all that ncu prints");
}

const Format ncu_format = {"Nsight Compute CSV",
                           recognises,
                           read_csv,
                           .in_logs = true,
                           .follows_script = recognises,
                           .hardware = HARDWARE_NVIDIA_GPU,
                           .is_previewed = true};
const Format ncu_text_format = {"Nsight Compute text",
                                recognises_text,
                                read_text,
                                .in_logs = true,
                                .follows_script = recognises_text,
                                .explains_refusal = explains_refusal,
                                .hardware = HARDWARE_NVIDIA_GPU,
                                .is_previewed = true};
