/* The reports of nsys stats that have kernels: cuda_gpu_trace and cuda_gpu_kern_sum, alone or among others. A
 * log may hold those of several executions, and each gives a profile. */
#include "nsys_files.h"
#include "nsys_text.h"
#include "nvidia_rows.h"
#include "nvidia_units.h"

#include <countertop/io/csv/named_csv.h>
#include <countertop/io/ending.h>
#include <countertop/io/format.h>
#include <countertop/model/id_map.h>
#include <countertop/model/kernel_name.h>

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

#define MOST_ROUNDING_PERCENT 10.0 /* by which a summary's rounded shares may exceed 100 */

typedef struct Reader {
    const Input *input;
    DecimalMark mark;
    NsysReport first;
    NsysReport report; /* under way */
    size_t width;
    size_t foreign_width; /* of what may be an unknown report's header within it, or 0 */
    size_t row_count;     /* under its header */
    size_t fields[FIELD_COUNT];
    Scaling scalings[FIELD_COUNT];
    uint64_t header_lines[NSYS_REPORT_COUNT]; /* of the first of each, or 0 */
    bool repeats_header;                      /* of a trace, and no row has followed yet */
    Value latest_start;
    bool sums_by_size;
    NvidiaRows kernels; /* after the standard columns, GRID_X to CONTEXT */
    NvidiaRows copies;  /* after the standard columns, BYTES */
    NvidiaRows fills;   /* likewise */
    TableBuilder summaries;
    size_t percent_field;
    double percent;          /* of the rows under the latest header */
    double earlier_percent;  /* of the summary before those */
    IndexArray summary_ends; /* the row after each summary so far */
    IdMap cut_launches;      /* how often each cut name has come in the trace, by its string id */
    ARRAY(Profile *) traces; /* those that have ended */
    const char *model;       /* NULL before the first device, and empty once two differ */
} Reader;

static bool is_header(const Fields *fields)
{
    return nsys_report_of(fields->spans.items, fields->spans.count) != NSYS_NONE;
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

/* Old versions have other names for these. */
static size_t find_field(const CsvLine *header, size_t field)
{
    static const char *const former[FIELD_COUNT] = {
        [TOTAL] = "Time (ns)", [LEAST] = "Minimum", [MOST] = "Maximum"};
    const size_t found = nsys_find_field(header, stems[field]);
    return found == NO_FIELD && former[field] ? nsys_find_field(header, former[field]) : found;
}

static bool take_fields(Reader *reader, const CsvLine *line, Error *error)
{
    const Input *input = reader->input;
    /* Those versions also leave out units, as they write all times of a summary in nanoseconds. */
    const bool is_old = line_find(line, "Minimum") != NO_FIELD;
    reader->percent_field = nsys_find_field(line, "Time (%)|Time(%)");
    for (size_t i = 0; i < FIELD_COUNT; i++) {
        reader->fields[i] = find_field(line, i);
        Span name = line_cell(line, reader->fields[i]);
        const Span unit = nsys_take_bracket(&name);
        const Scaling *scaling = &reader->scalings[i];
        reader->scalings[i] = scaling_for(input->engine->strings,
                                          unit.length == 0 && is_old && i >= TOTAL ? span_of("ns") : unit);
        const bool is_size = i == STATIC_SHARED || i == DYNAMIC_SHARED || i == BYTES;
        const bool is_known = is_time(i) ? scaling->unit == UNIT_NANOSECONDS
                                         : !is_size || !scaling->base[0] || scaling->unit == UNIT_BYTES;
        if (reader->fields[i] != NO_FIELD && !is_known)
            return error_input(error, input->path, line->number, "%s has no unit of %s in the header",
                               stems[i], is_size ? "size" : "time");
    }
    return true;
}

static bool have_same_figures(const TableBuilder *cells, size_t first, size_t second, size_t count)
{
    for (size_t row = 0; row < count; row++)
        for (size_t column = 1; column < cells->columns.count; column++)
            if (value_compare(builder_get(cells, column, first + row),
                              builder_get(cells, column, second + row)) != 0)
                return false;
    return true;
}

/* nsys profile --stats=true and nsys stats print the same summary. Two executions never agree in every
 * figure, so such a repeat is dropped. Rows whose shares still fit into the 100 % of the summary above are
 * the rest of that one, under a repeated header. */
static void end_summary(Reader *reader)
{
    TableBuilder *cells = &reader->summaries;
    IndexArray *ends = &reader->summary_ends;
    const size_t start = ends->count > 0 ? ends->items[ends->count - 1] : 0;
    const size_t count = cells->row_count - start;
    const double percent = reader->percent;
    reader->percent = 0;
    if (count == 0) return;
    for (size_t i = 0, first = 0; i < ends->count; first = ends->items[i++]) {
        if (ends->items[i] - first != count || !have_same_figures(cells, first, start, count)) continue;
        cells->row_count = start;
        return;
    }
    const double rounding =
        0.05 * (double)(cells->row_count - (ends->count > 1 ? ends->items[ends->count - 2] : 0));
    const bool continues = ends->count > 0 && percent > 0 &&
                           reader->earlier_percent + percent <= 100 + MIN(rounding, MOST_ROUNDING_PERCENT);
    ends->count -= continues;
    ARRAY_PUSH(ends, (uint32_t)cells->row_count);
    reader->earlier_percent = percent + (continues ? reader->earlier_percent : 0);
}

static void start_trace(Reader *reader)
{
    nvidia_rows_init(&reader->kernels, reader->input);
    nvidia_rows_init(&reader->copies, reader->input);
    nvidia_rows_init(&reader->fills, reader->input);
    for (size_t field = GRID_X; field <= CONTEXT; field++) {
        const bool is_size = field == STATIC_SHARED || field == DYNAMIC_SHARED;
        nvidia_rows_add_column(&reader->kernels,
                               is_size ? (Column){stems[field], .unit = UNIT_BYTES, .meaning = ROUNDED_BYTES}
                                       : (Column){stems[field]});
    }
    const Column bytes = {standard_name(COLUMN_BYTES), .kind = KIND_COUNT, .unit = UNIT_BYTES,
                          .meaning = ROUNDED_BYTES};
    nvidia_rows_add_column(&reader->copies, bytes);
    nvidia_rows_add_column(&reader->fills, bytes);
    reader->cut_launches = (IdMap){0};
    reader->latest_start = value_missing();
    reader->model = NULL;
}

static void trace_done(Reader *reader)
{
    id_map_done(&reader->cut_launches);
    nvidia_rows_done(&reader->fills);
    nvidia_rows_done(&reader->copies);
    nvidia_rows_done(&reader->kernels);
}

static void end_trace(Reader *reader)
{
    if (reader->kernels.cells.row_count + reader->copies.cells.row_count + reader->fills.cells.row_count == 0)
        return;
    const Input *input = reader->input;
    Profile *profile = profile_new(input->name, input->path, input->notices);
    profile->tables[SUBJECT_DISPATCHES] = nvidia_rows_to_dispatches(&reader->kernels);
    profile->tables[SUBJECT_ACTIVITIES] = nvidia_rows_to_activities(&reader->copies, ACTIVITY_COPY);
    activities_append(&profile->tables[SUBJECT_ACTIVITIES],
                      nvidia_rows_to_activities(&reader->fills, ACTIVITY_FILL));
    if (reader->model && reader->model[0]) profile->machine.model = reader->model;
    profile->rows_left_out = reader->kernels.left_out.count;
    ARRAY_PUSH(&reader->traces, profile);
    trace_done(reader);
    start_trace(reader);
}

static bool take_header(Reader *reader, const CsvLine *line, NsysReport report, Error *error)
{
    reader->repeats_header = report == NSYS_TRACE && reader->report == NSYS_TRACE;
    if (report == NSYS_TRACE && !reader->repeats_header) end_trace(reader);
    if (reader->header_lines[report] == 0) reader->header_lines[report] = line->number;
    if (reader->first == NSYS_NONE) reader->first = report;
    end_summary(reader);
    reader->report = report;
    reader->foreign_width = reader->row_count = 0;
    reader->width = line_filled(line);
    return !nsys_has_kernels(report) || take_fields(reader, line, error);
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
    number_parse(nsys_take_bracket(&name), reader->mark, &number);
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

/* Counts one more row with this interned name, which was cut, and gives their number so far. */
static uint32_t count_cut_name(IdMap *counts, const char *name)
{
    const Value id = value_integer(string_id(name));
    const uint32_t earlier = id_map_get(counts, id);
    const uint32_t number = earlier == NO_INDEX ? 1 : earlier + 1;
    id_map_set(counts, id, number);
    return number;
}

/* A summary has a row for each kernel, so rows whose names were cut to the same text are different ones. */
static Table *summary_table(const Reader *reader, size_t index)
{
    const TableBuilder *all = &reader->summaries;
    const uint32_t *ends = reader->summary_ends.items;
    TableBuilder own = {0};
    nvidia_summaries_init(&own);
    IdMap cut_names = {0};
    for (size_t row = index > 0 ? ends[index - 1] : 0; row < ends[index]; row++) {
        const size_t own_row = own.row_count++;
        for (size_t column = 0; column < all->columns.count; column++)
            builder_set(&own, column, own_row, builder_get(all, column, row));
        const char *name = builder_get(all, 0, row).text;
        const uint32_t number = name && is_cut_name(span_of(name)) ? count_cut_name(&cut_names, name) : 1;
        if (number > 1)
            builder_set(&own, 0, own_row,
                        value_text(strings_printf(reader->input->engine->strings, "%s #%u", name, number)));
    }
    Table *table = nvidia_summaries_finish(&own);
    builder_done(&own);
    id_map_done(&cut_names);
    return table;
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
    const bool is_fill = is_copy && span_is(span_of(plain), "[CUDA memset]");
    TableBuilder *cells = is_fill   ? &reader->fills.cells
                          : is_copy ? &reader->copies.cells
                                    : &reader->kernels.cells;
    const size_t row = cells->row_count++;
    builder_set(cells, COLUMN_KERNEL, row, value_text(is_copy ? copy_name(reader, span_of(plain)) : plain));
    builder_set(cells, COLUMN_START, row, start);
    builder_set(cells, COLUMN_END, row, end);
    builder_set(cells, COLUMN_CORRELATION, row, number_at(reader, line, CORRELATION));
    builder_set(cells, COLUMN_QUEUE, row, number_at(reader, line, STREAM));
    builder_set(cells, COLUMN_GPU, row, take_device(reader, line));
    if (!is_copy) {
        if (plain && is_cut_name(name) && count_cut_name(&reader->cut_launches, plain) == 2)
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
    builder_set(cells, 0, row, value_text(kernel_name_intern(reader->input->engine->strings, name)));
    Value percent;
    number_parse(line_cell(line, reader->percent_field), reader->mark, &percent);
    reader->percent += value_is_number(percent) ? value_to_real(percent) : 100;
    for (size_t field = CALLS; field <= DEVIATION; field++)
        builder_set(cells, 1 + field - CALLS, row,
                    field == DEVIATION && calls.integer == 1 ? value_missing()
                                                             : number_at(reader, line, field));
}

/* Each trace counts from its own start, so under a repeated header time must go on. */
static void check_continuation(Reader *reader, const CsvLine *line)
{
    if (reader->repeats_header && reader->latest_start.tag != VALUE_MISSING &&
        value_compare(number_at(reader, line, START), reader->latest_start) <= 0)
        end_trace(reader);
    reader->repeats_header = false;
}

/* cuda_gpu_kern_gb_sum has the calls of cuda_gpu_kern_sum, by their sizes. The first of the two counts. */
static bool sums_again(Reader *reader, const CsvLine *header)
{
    const bool is_by_size = nsys_find_field(header, "GridXYZ") != NO_FIELD;
    if (reader->header_lines[NSYS_SUMMARY] == 0) reader->sums_by_size = is_by_size;
    return is_by_size != reader->sums_by_size;
}

/* A line of words is the header of some report, or the program's output. Only a width that is the same as
 * that of the rows so far leaves it open whose the next ones are. */
static bool take_words(Reader *reader, const CsvLine *line, bool is_reading, Error *error)
{
    const NsysReport report = nsys_report_of(line->cells, line->cell_count);
    if (report == NSYS_SUMMARY && sums_again(reader, line))
        return take_header(reader, line, NSYS_NONE, error);
    if (report != NSYS_NONE || !is_reading) return take_header(reader, line, report, error);
    const size_t width = line_filled(line);
    const bool is_ambiguous = width == reader->width && reader->row_count > 0;
    notices_add(reader->input->notices, reader->input->path, line->number, "%s",
                is_ambiguous ? "this is taken for the header of another report, whose rows are not read"
                             : "this line is left out, as are the rows under it if it heads another report");
    if (width != reader->width) reader->foreign_width = width;
    return !is_ambiguous || take_header(reader, line, NSYS_NONE, error);
}

/* Between reports nsys prints what it is doing. */
static bool take_line(void *context, Task *task, const CsvLine *line)
{
    Reader *reader = context;
    if (span_starts_with(line->text, "Processing [") || span_starts_with(line->text, "Exporting ["))
        return take_header(reader, line, NSYS_NONE, &task->error);
    const bool is_reading = nsys_has_kernels(reader->report);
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
    if (is_row) check_continuation(reader, line);
    reader->row_count += is_row;
    if (is_row && line->may_be_cut && reader->row_count > 1)
        ending_note_doubt(reader->input->notices, reader->input->path, line->number);
    if (is_row)
        (reader->report == NSYS_TRACE ? take_event : take_summary)(reader, line, name);
    else if (resembles_row && has_width)
        nvidia_rows_leave_out(&reader->kernels, line, "it has no name");
    else if (resembles_row)
        nvidia_rows_leave_out_width(&reader->kernels, line, reader->width);
    return true;
}

static bool publish(Reader *reader, Error *error)
{
    const Input *input = reader->input;
    const uint64_t *lines = reader->header_lines;
    if (lines[NSYS_TRACE] + lines[NSYS_SUMMARY] == 0)
        return error_input(error, input->path, lines[reader->first], "%s: " NSYS_REMEDY,
                           nsys_report_name(reader->first));
    end_summary(reader);
    end_trace(reader);
    const size_t trace_count = reader->traces.count;
    size_t summary_count = reader->summary_ends.count;
    if (trace_count + summary_count == 0)
        return csv_refuse_empty(MAX(lines[NSYS_TRACE], lines[NSYS_SUMMARY]), reader->kernels.left_out, input,
                                error);
    /* Where each trace has its summary, the summaries add nothing. Of more, the loader drops those that a
     * trace reproduces. */
    Profile **traces = reader->traces.items;
    if (trace_count == 1 && summary_count == 1 && !traces[0]->tables[SUBJECT_DISPATCHES])
        traces[0]->tables[SUBJECT_SUMMARIES] = summary_table(reader, 0);
    if (summary_count == trace_count) summary_count = 0;
    for (size_t i = 0; i < trace_count; i++) input->publish(input, profile_retain(traces[i]));
    for (size_t i = 0; i < summary_count; i++) {
        Profile *profile = profile_new(input->name, input->path, input->notices);
        profile->tables[SUBJECT_SUMMARIES] = summary_table(reader, i);
        if (i == 0) profile->rows_left_out = reader->kernels.left_out.count;
        input->publish(input, profile);
    }
    return true;
}

static void reader_init(Reader *reader, const Input *input, DecimalMark mark)
{
    *reader = (Reader){input, mark};
    start_trace(reader);
    nvidia_summaries_init(&reader->summaries);
}

/* Publishes what the reader has taken if all went well so far, and disposes of it. */
static bool reader_finish(Reader *reader, bool done, Error *error)
{
    done = done && publish(reader, error);
    for (size_t i = 0; i < reader->traces.count; i++) profile_release(reader->traces.items[i]);
    free(reader->traces.items);
    free(reader->summary_ends.items);
    builder_done(&reader->summaries);
    trace_done(reader);
    return done;
}

static bool read_csv(const Input *input, Task *task)
{
    /* A header that lies beyond the head is in a job's log, and so is as nsys wrote it. */
    CsvLayout layout = {{',', scan_path_best()}, DECIMAL_POINT};
    if (recognises(input) &&
        !csv_layout_read(&layout, input, &header_tests[!csv_has_header(input, &header_tests[0])],
                         &task->error))
        return false;
    Reader reader;
    reader_init(&reader, input, layout.mark);
    const bool done = csv_walk(input, layout.dialect, task, take_line, &reader);
    csv_layout_done(&layout);
    return reader_finish(&reader, done, &task->error);
}

/* In its tables nsys writes numbers as the locale does. */
static bool weigh_mark(void *context, Task *task, const CsvLine *line)
{
    (void)task;
    for (size_t i = 0; i < line->cell_count; i++) mark_evidence_add(context, line->cells[i]);
    return true;
}

static bool read_text(const Input *input, Task *task)
{
    MarkEvidence evidence = {0};
    if (!nsys_text_walk(input, task, weigh_mark, &evidence)) return false;
    Reader reader;
    reader_init(&reader, input, mark_evidence_verdict(&evidence));
    return reader_finish(&reader, nsys_text_walk(input, task, take_line, &reader), &task->error);
}

static bool recognises_text(const Input *input)
{
    return nsys_has_kernels(nsys_text_report(input->head));
}

static bool resembles_text(const Input *input)
{
    return nsys_text_report(input->head) != NSYS_NONE;
}

const Format nsys_format = {"Nsight Systems CSV",
                            recognises,
                            read_csv,
                            .in_logs = true,
                            .follows_script = recognises,
                            .file_names = nsys_file_names,
                            .hardware = HARDWARE_NVIDIA_GPU,
                            .is_previewed = true};
const Format nsys_text_format = {"Nsight Systems text",
                                 recognises_text,
                                 read_text,
                                 .in_logs = true,
                                 .resembles = resembles_text,
                                 .follows_script = recognises_text,
                                 .hardware = HARDWARE_NVIDIA_GPU,
                                 .is_previewed = true};
