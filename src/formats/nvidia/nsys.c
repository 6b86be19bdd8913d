/* The CSV of nsys stats: cuda_gpu_trace and cuda_gpu_kern_sum, alone or among other reports. */
#include "nvidia_rows.h"
#include "nvidia_units.h"

#include <countertop/io/csv/named_csv.h>
#include <countertop/io/ending.h>
#include <countertop/io/format.h>
#include <countertop/model/id_map.h>
#include <countertop/model/kernel_name.h>
#include <countertop/model/sources.h>

// clang-format off
enum {
    NAME, START, DURATION, CORRELATION, STREAM, DEVICE,
    GRID_X, GRID_Y, GRID_Z, BLOCK_X, BLOCK_Y, BLOCK_Z, REGISTERS, STATIC_SHARED, DYNAMIC_SHARED, CONTEXT, BYTES,
    CALLS, TOTAL, LEAST, MOST, DEVIATION, FIELD_COUNT
};
// clang-format on

/* Each field's name in the header, less its unit. */
static const char *const stems[FIELD_COUNT] = {
    "Name",  "Start",     "Duration",   "CorrId", "Strm",    "Device",  "GrdX",    "GrdY",
    "GrdZ",  "BlkX",      "BlkY",       "BlkZ",   "Reg/Trd", "StcSMem", "DymSMem", "Ctx",
    "Bytes", "Instances", "Total Time", "Min",    "Max",     "StdDev"};

#define ROUNDED_BYTES "In bytes. nsys writes megabytes with three decimals unless told otherwise."

typedef enum Report { REPORT_NONE, REPORT_TRACE, REPORT_SUMMARY, REPORT_OTHER } Report;

typedef struct Reader {
    const Input *input;
    DecimalMark mark;
    Report report; /* under way */
    size_t width;
    size_t foreign_width; /* of what may be an unknown report's header within it, or 0 */
    size_t row_count;     /* under its header */
    size_t fields[FIELD_COUNT];
    Scaling scalings[FIELD_COUNT];
    uint64_t header_lines[REPORT_OTHER + 1]; /* of the first of each, or 0 */
    uint64_t repeated_line; /* of a trace's header that was not its first, until a row has followed */
    Value latest_start;
    bool sums_by_size;
    const char *other;  /* what the first other report holds */
    NvidiaRows kernels; /* after the standard columns, GRID_X to CONTEXT */
    NvidiaRows copies;  /* after the standard columns, BYTES */
    TableBuilder summaries;
    IdMap cut_names;   /* how often each has come, by its string id */
    const char *model; /* NULL before the first device, and empty once two differ */
} Reader;

/* Splits "Start (ns)" and "Start(sec)". */
static Span take_bracket(Span *name)
{
    const char *open = span_ends_with(*name, ")") ? memrchr(name->bytes, '(', name->length) : NULL;
    if (!open) return span_of("");
    const Span inside = span_between(open + 1, name->bytes + name->length - 1);
    *name = span_trim(span_between(name->bytes, open));
    return inside;
}

static size_t find_stem(const CsvLine *line, const char *stem)
{
    for (size_t i = 0; i < line->cell_count; i++) {
        Span name = line->cells[i];
        take_bracket(&name);
        if (span_is(name, stem)) return i;
    }
    return NO_FIELD;
}

static bool has(const CsvLine *line, const char *stem)
{
    return find_stem(line, stem) != NO_FIELD;
}

/* NULL unless a column shows that the summary is not of kernels. */
static const char *other_summary(const CsvLine *line)
{
    static const char *const marks[][2] = {{"Num Calls", "a summary of API calls"},
                                           {"Source", "a summary of MPI calls"},
                                           {"Category", "a summary that mixes kernels with other operations"},
                                           {"Operation", "a summary of memory operations"},
                                           {"Range", "a summary of NVTX ranges"},
                                           {"Style", "a summary of NVTX ranges"}};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (has(line, marks[i][0])) return marks[i][1];
    return NULL;
}

/* Sets `*holds` for another report than the two. */
static Report report_of(const CsvLine *line, const char **holds)
{
    const bool is_timed = has(line, "Start") && has(line, "Duration") && has(line, "CorrId");
    const bool is_summed = (has(line, "Total Time") && has(line, "Time")) ||
                           (has(line, "Total") && has(line, "Operation") && has(line, "StdDev"));
    if (!is_timed && !is_summed) return REPORT_NONE;
    const char *other = is_timed ? NULL : other_summary(line);
    if (!other && has(line, "Name") && has(line, is_timed ? "GrdX" : "Instances"))
        return is_timed ? REPORT_TRACE : REPORT_SUMMARY;
    if (!other) other = is_timed ? "a trace of API calls" : "a summary of something other than kernels";
    *holds = other;
    return REPORT_OTHER;
}

static bool is_header(const Fields *fields)
{
    return report_of(&(CsvLine){.cells = fields->spans.items, .cell_count = fields->spans.count},
                     &(const char *){0}) != REPORT_NONE;
}

static const HeaderTest header_tests[] = {{"CorrId", is_header}, {"Total", is_header}};

static bool recognises(const Input *input)
{
    return csv_has_header(input, &header_tests[0]) || csv_has_header(input, &header_tests[1]);
}

static bool is_time(size_t field)
{
    return field == START || field == DURATION || field >= TOTAL;
}

static bool take_header(Reader *reader, const CsvLine *line, Report report, const char *holds, Error *error)
{
    const Input *input = reader->input;
    if (report == REPORT_TRACE && reader->header_lines[report] > 0) reader->repeated_line = line->number;
    if (reader->header_lines[report] == 0) reader->header_lines[report] = line->number;
    if (!reader->other) reader->other = holds;
    reader->report = report;
    reader->foreign_width = reader->row_count = 0;
    for (reader->width = line->cell_count; line->cells[reader->width - 1].length == 0;) reader->width--;
    for (size_t i = 0; report != REPORT_OTHER && i < FIELD_COUNT; i++) {
        reader->fields[i] = find_stem(line, stems[i]);
        Span name = line_cell(line, reader->fields[i]);
        const Scaling *scaling = &reader->scalings[i];
        reader->scalings[i] = scaling_for(input->engine->strings, take_bracket(&name));
        const bool is_size = i == STATIC_SHARED || i == DYNAMIC_SHARED || i == BYTES;
        const bool is_known = is_time(i) ? scaling->unit == UNIT_NANOSECONDS
                                         : !is_size || !scaling->base[0] || scaling->unit == UNIT_BYTES;
        if (reader->fields[i] != NO_FIELD && !is_known)
            return error_input(error, input->path, line->number, "%s has no unit of %s in the header",
                               stems[i], is_size ? "size" : "time");
    }
    return true;
}

static Value number_at(const Reader *reader, const CsvLine *line, size_t field)
{
    const Span cell = line_cell(line, reader->fields[field]);
    const Scaling *scaling = &reader->scalings[field];
    Value value;
    if (!number_parse(cell, reader->mark, &value) || (value_is_number(value) && value_to_real(value) < 0)) {
        nvidia_rows_misfit(&reader->kernels, line, stems[field], cell, "a number of 0 or more");
        return value_missing();
    }
    return is_time(field) && field != DEVIATION ? scaling_to_nanoseconds(scaling, value)
                                                : scaling_apply(scaling, value);
}

/* "Tesla V100 (0)" */
static Value take_device(Reader *reader, const CsvLine *line)
{
    Span name = line_cell(line, reader->fields[DEVICE]);
    Value number;
    number_parse(take_bracket(&name), reader->mark, &number);
    if (!reader->model) reader->model = strings_intern_repaired(reader->input->engine->strings, name);
    if (!span_equals(name, span_of(reader->model))) reader->model = "";
    return number;
}

/* "[CUDA memcpy Host-to-Device]" becomes "memcpy HostToDevice", whose direction activities_assemble knows. */
static const char *copy_name(const Reader *reader, Span name)
{
    StringPool *strings = reader->input->engine->strings;
    const char *plain = strings_intern_repaired(
        strings, span_between(name.bytes + strlen("[CUDA "), name.bytes + name.length - 1));
    const char *to = strstr(plain, "-to-");
    return to ? strings_printf(strings, "%.*sTo%s", (int)(to - plain), plain, to + strlen("-to-")) : plain;
}

static void take_launch(Reader *reader, const CsvLine *line, size_t row)
{
    Value sizes[2] = {value_integer(1), value_integer(1)};
    for (size_t field = GRID_X; field <= CONTEXT; field++) {
        const Value value = number_at(reader, line, field);
        builder_set(&reader->kernels.cells, STANDARD_COLUMN_COUNT + field - GRID_X, row, value);
        if (field <= BLOCK_Z) sizes[field >= BLOCK_X] = value_multiply(sizes[field >= BLOCK_X], value);
    }
    nvidia_rows_set_launch(&reader->kernels, row, sizes[1], sizes[0]);
}

/* In its tables, though not in CSV, nsys cuts a long name and marks the place. */
static bool is_cut_name(Span name)
{
    return span_ends_with(name, "\u2026") || span_ends_with(name, "...");
}

/* A summary has a row for each kernel, so rows whose names were cut to the same text are different ones. */
static const char *summary_name(Reader *reader, Span spelled)
{
    StringPool *strings = reader->input->engine->strings;
    const char *name = kernel_name_intern(strings, spelled);
    if (!is_cut_name(spelled)) return name;
    const Value id = value_integer(string_id(name));
    const uint32_t earlier = id_map_get(&reader->cut_names, id);
    const uint32_t number = earlier == NO_INDEX ? 1 : earlier + 1;
    id_map_set(&reader->cut_names, id, number);
    return number == 1 ? name : strings_printf(strings, "%s #%u", name, number);
}

static void take_event(Reader *reader, const CsvLine *line, Span name)
{
    const Value start = number_at(reader, line, START);
    const Value end = value_add(start, number_at(reader, line, DURATION));
    if (end.tag != VALUE_INTEGER || !integer_fits_64(end.integer)) {
        nvidia_rows_leave_out(&reader->kernels, line, "it has no start or no duration");
        return;
    }
    reader->latest_start = start;
    const char *plain = kernel_name_intern(reader->input->engine->strings, name);
    const bool is_copy =
        plain && span_starts_with(span_of(plain), "[CUDA ") && span_ends_with(span_of(plain), "]");
    TableBuilder *cells = is_copy ? &reader->copies.cells : &reader->kernels.cells;
    const size_t row = cells->row_count++;
    builder_set(cells, COLUMN_KERNEL, row, value_text(is_copy ? copy_name(reader, span_of(plain)) : plain));
    builder_set(cells, COLUMN_START, row, start);
    builder_set(cells, COLUMN_END, row, end);
    builder_set(cells, COLUMN_CORRELATION, row, number_at(reader, line, CORRELATION));
    builder_set(cells, COLUMN_QUEUE, row, number_at(reader, line, STREAM));
    builder_set(cells, COLUMN_GPU, row, take_device(reader, line));
    if (!is_copy) {
        if (is_cut_name(name))
            notices_tally(reader->input->notices,
                          (Tally){reader->input->path, "cut name", row, 1, line->number},
                          "nsys cut this name, so kernels that start alike count as one; use --format csv");
        take_launch(reader, line, row);
        return;
    }
    /* 0.000 MB is a size too small to be written. */
    const Value bytes = number_at(reader, line, BYTES);
    if (value_compare(bytes, value_integer(0)) != 0) builder_set(cells, STANDARD_COLUMN_COUNT, row, bytes);
}

static void take_summary(Reader *reader, const CsvLine *line, Span name)
{
    const Value calls = number_at(reader, line, CALLS);
    if (calls.tag != VALUE_INTEGER || calls.integer == 0) {
        nvidia_rows_leave_out(&reader->kernels, line, "it has no number of instances");
        return;
    }
    TableBuilder *cells = &reader->summaries;
    const size_t row = cells->row_count++;
    builder_set(cells, 0, row, value_text(summary_name(reader, name)));
    for (size_t field = CALLS; field <= (calls.integer > 1 ? DEVIATION : MOST); field++)
        builder_set(cells, 1 + field - CALLS, row, number_at(reader, line, field));
}

/* Each trace counts from its own start, so under a repeated header time must go on. */
static bool check_continuation(Reader *reader, const CsvLine *line, Error *error)
{
    const uint64_t header = reader->repeated_line;
    if (header == 0 || reader->report != REPORT_TRACE) return true;
    reader->repeated_line = 0;
    return reader->latest_start.tag == VALUE_MISSING ||
           value_compare(number_at(reader, line, START), reader->latest_start) > 0 ||
           error_input(error, reader->input->path, header,
                       "a second trace, whose time starts anew: split the file here");
}

/* cuda_gpu_kern_gb_sum has the calls of cuda_gpu_kern_sum, by their sizes. The first of the two counts. */
static bool sums_again(Reader *reader, const CsvLine *header)
{
    const bool is_by_size = has(header, "GridXYZ");
    if (reader->header_lines[REPORT_SUMMARY] == 0) reader->sums_by_size = is_by_size;
    return is_by_size != reader->sums_by_size;
}

/* A line of words is the header of some report, or the program's output. Only a width that is the same as
 * that of the rows so far leaves it open whose the next ones are. */
static bool take_words(Reader *reader, const CsvLine *line, bool is_reading, Error *error)
{
    const char *holds = NULL;
    const Report report = report_of(line, &holds);
    if (report == REPORT_SUMMARY && sums_again(reader, line))
        return take_header(reader, line, REPORT_OTHER, NULL, error);
    if (report != REPORT_NONE || !is_reading)
        return take_header(reader, line, report == REPORT_NONE ? REPORT_OTHER : report, holds, error);
    const size_t width = line_filled(line);
    const bool is_ambiguous = width == reader->width && reader->row_count > 0;
    notices_add(reader->input->notices, reader->input->path, line->number, "%s",
                is_ambiguous ? "this is taken for the header of another report, whose rows are not read"
                             : "this line is left out, as are the rows under it if it heads another report");
    if (width != reader->width) reader->foreign_width = width;
    return !is_ambiguous || take_header(reader, line, REPORT_OTHER, NULL, error);
}

/* Between reports nsys prints what it is doing. */
static bool take_line(void *context, Task *task, const CsvLine *line)
{
    Reader *reader = context;
    const bool is_reading = reader->report == REPORT_TRACE || reader->report == REPORT_SUMMARY;
    size_t filled = 0;
    bool has_number = false;
    for (size_t i = 0; i < line->cell_count; i++) {
        filled += line->cells[i].length > 0;
        has_number |= line->cells[i].length > 0 && is_digit(line->cells[i].bytes[0]);
    }
    if (!has_number && filled > 2) return take_words(reader, line, is_reading, &task->error);
    if (!is_reading || (line->cell_count > 0 && line->cell_count == reader->foreign_width)) return true;
    const Span name = line_cell(line, reader->fields[NAME]);
    const bool has_width = line->cell_count >= reader->width && line_filled(line) <= reader->width;
    const bool is_row = has_width && name.length > 0 && !is_digit(name.bytes[0]);
    const bool resembles_row =
        is_digit(line->text.bytes[line->text.bytes[0] == '"']) || (has_number && filled > 2);
    if (is_row && !check_continuation(reader, line, &task->error)) return false;
    reader->row_count += is_row;
    if (is_row && line->may_be_cut && reader->row_count > 1)
        ending_note_doubt(reader->input->notices, reader->input->path, line->number);
    if (is_row)
        (reader->report == REPORT_TRACE ? take_event : take_summary)(reader, line, name);
    else if (resembles_row && has_width)
        nvidia_rows_leave_out(&reader->kernels, line, "it has no name");
    else if (resembles_row)
        nvidia_rows_leave_out_width(&reader->kernels, line, reader->width);
    return true;
}

static Table *finish_summaries(Reader *reader)
{
    if (reader->summaries.row_count == 0) return NULL;
    Table *held = builder_finish(&reader->summaries);
    Table *table = table_new(held->row_count);
    for (size_t i = 0; i < COUNT_OF(summary_columns); i++)
        table_add_standard(table, summary_columns[i], table_standard(held, summary_columns[i]));
    table_release(held);
    return table;
}

static bool publish(Reader *reader, Error *error)
{
    const Input *input = reader->input;
    const uint64_t *lines = reader->header_lines;
    if (lines[REPORT_TRACE] + lines[REPORT_SUMMARY] == 0)
        return error_input(
            error, input->path, lines[REPORT_OTHER],
            "%s by nsys; for kernels, run nsys stats --report cuda_gpu_trace or cuda_gpu_kern_sum",
            reader->other ? reader->other : "another report");
    if (reader->kernels.cells.row_count + reader->copies.cells.row_count + reader->summaries.row_count == 0)
        return csv_refuse_empty(MAX(lines[REPORT_TRACE], lines[REPORT_SUMMARY]), reader->kernels.left_out,
                                input, error);
    Profile *profile = profile_new(input->name, input->path, input->notices);
    profile->tables[SUBJECT_DISPATCHES] = nvidia_rows_to_dispatches(&reader->kernels);
    profile->tables[SUBJECT_ACTIVITIES] = nvidia_rows_to_copies(&reader->copies);
    if (!profile->tables[SUBJECT_DISPATCHES]) profile->tables[SUBJECT_SUMMARIES] = finish_summaries(reader);
    if (reader->model && reader->model[0]) profile->machine.model = reader->model;
    profile->rows_left_out = reader->kernels.left_out.count;
    input->publish(input, profile);
    return true;
}

static void reader_init(Reader *reader, const Input *input, DecimalMark mark)
{
    *reader = (Reader){input, mark};
    nvidia_rows_init(&reader->kernels, input);
    nvidia_rows_init(&reader->copies, input);
    for (size_t field = GRID_X; field <= CONTEXT; field++) {
        const bool is_size = field == STATIC_SHARED || field == DYNAMIC_SHARED;
        nvidia_rows_add_column(&reader->kernels,
                               is_size ? (Column){stems[field], .unit = UNIT_BYTES, .meaning = ROUNDED_BYTES}
                                       : (Column){stems[field]});
    }
    nvidia_rows_add_column(&reader->copies, (Column){standard_name(COLUMN_BYTES), .kind = KIND_COUNT,
                                                     .unit = UNIT_BYTES, .meaning = ROUNDED_BYTES});
    for (size_t i = 0; i < COUNT_OF(summary_columns); i++)
        builder_add_column(&reader->summaries, standard_name(summary_columns[i]),
                           standard_column(summary_columns[i]).type);
}

static bool read_reports(const Input *input, Task *task)
{
    CsvLayout layout;
    if (!csv_layout_read(&layout, input, &header_tests[!csv_has_header(input, &header_tests[0])],
                         &task->error))
        return false;
    Reader reader;
    reader_init(&reader, input, layout.mark);
    const bool done =
        csv_walk(input, layout.dialect, task, take_line, &reader) && publish(&reader, &task->error);
    id_map_done(&reader.cut_names);
    builder_done(&reader.summaries);
    nvidia_rows_done(&reader.copies);
    nvidia_rows_done(&reader.kernels);
    csv_layout_done(&layout);
    return done;
}

const Format nsys_format = {"Nsight Systems CSV", recognises, read_reports, .writer = "nsys",
                            .list_order = 3};
