/* The last resort: any delimited table of numbers under a header, with a run on each row. */
#include <countertop/io/csv/csv_file.h>
#include <countertop/io/csv/csv_layout.h>
#include <countertop/io/csv/named_csv.h>
#include <countertop/io/format.h>
#include <countertop/model/column_kinds.h>
#include <countertop/model/event_names.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

typedef struct FieldSurvey {
    size_t numbers;
    size_t words;
} FieldSurvey;

/* What the first lines under a header hold. */
typedef struct Survey {
    size_t width;
    size_t rows;
    size_t other_lines;
    FieldSurvey *fields;
} Survey;

/* An input that starts at the header, so that the CSV layer takes no title for it. */
typedef struct FoundTable {
    Input input;
    uint64_t lines_before;
    Survey survey;

} FoundTable;

enum { MOST_TITLE_LINES = 12, SAMPLED_LINES = 200, LONGEST_NAME = 120 };

/* Tables that have one of these belong to a GPU profiler or describe a machine, and are damaged if they get
 * here. */
static const char foreign_names[] =
    "Dispatch_ID|Correlation_Id|Agent_Id|GPU_ID|gpu-id|Queue_ID|queue-id|"
    "BeginNs|EndNs|DispatchNs|DurationNs|TotalDurationNs|Start_Timestamp|End_Timestamp|Counter_Name|"
    "Counter_Value|workload_name|gpu_arch|gpu_soc|gpu_model|Agent_Type|HBMBw|L2Bw|total_ns|start_ns";

static bool is_header(const Fields *fields)
{
    size_t names = 0;
    for (size_t i = 0; i < fields->spans.count; i++) {
        const Span name = fields->spans.items[i];
        Value value;
        const bool is_number = number_parse(name, DECIMAL_POINT, &value) && value_is_number(value);
        if (name.length > LONGEST_NAME || (is_number && i > 0)) return false;
        names += name.length > 0 && !is_number;
    }
    return names >= 2;
}

/* Takes any line of names for a header, so it is for the input of a FoundTable. */
static const HeaderTest table_header_test = {"", is_header, .trusts_rows = true};

static void survey_cell(FieldSurvey *field, Span cell)
{
    Value value;
    if (!number_parse(cell, DECIMAL_POINT, &value) && !number_parse(cell, DECIMAL_COMMA, &value))
        field->words++;
    else if (value_is_number(value))
        field->numbers++;
}

static Survey survey_rows(Span rest, char delimiter, size_t width)
{
    Survey survey = {width, .fields = memory_zeroed(width, sizeof(FieldSurvey))};
    Fields cells = {0};
    while (survey.rows + survey.other_lines < SAMPLED_LINES && rest.length > 0) {
        size_t length = 0;
        const bool is_split = fields_split_record(&cells, rest, delimiter, true, &length) == SPLIT_DONE;
        if (is_split)
            rest = span_after(rest, length);
        else
            span_next_line(&rest, &(Span){0});
        const size_t filled = is_split ? fields_filled(&cells) : 0;
        if (is_split && filled == 0) continue;
        if (!is_split || cells.spans.count < width || filled > width) {
            survey.other_lines++;
            continue;
        }
        survey.rows++;
        for (size_t i = 0; i < width; i++) survey_cell(&survey.fields[i], cells.spans.items[i]);
    }
    fields_done(&cells);
    return survey;
}

static bool names_a_counter(const Engine *engine, Span name)
{
    Column column = {strings_intern_repaired(engine->strings, name)};
    column_classify(engine->schema, &column, true);
    return column.kind == KIND_COUNT && is_letter(name.bytes[0]);
}

/* Whether the table starts its file and has few other lines. Any prose splits at spaces, so a table that is
 * separated by spaces may have none at all, except one that the end of the head cuts. */
static bool stands_alone(const FoundTable *found)
{
    const Survey *survey = &found->survey;
    const Input *input = &found->input;
    return found->lines_before < MOST_TITLE_LINES && survey->other_lines <= survey->rows / 4 + 1 &&
           (input->spaced_width == 0 ||
            (survey->other_lines <= !input->head_is_all && (found->lines_before == 0 || survey->rows > 2)));
}

/* Logs and lists of settings are mostly words, and the description of a machine is one row with many. */
static bool holds_numbers(const FoundTable *found, const Fields *header)
{
    const Survey *survey = &found->survey;
    size_t numeric = 0;
    size_t wordy = 0;
    size_t counters = 0;
    size_t misfits = 0;
    for (size_t i = 0; i < survey->width; i++) {
        const FieldSurvey *field = &survey->fields[i];
        if (header->spans.items[i].length == 0) continue;
        const bool is_numeric = field->numbers > field->words;
        numeric += is_numeric;
        misfits += is_numeric ? field->words : 0;
        wordy += !is_numeric && field->words > 0;
        counters += is_numeric && names_a_counter(found->input.engine, header->spans.items[i]);
    }
    if (survey->rows == 0 || numeric == 0) return false;
    if (!stands_alone(found) && (counters == 0 || survey->other_lines > survey->rows)) return false;
    if (numeric == 1 && fields_include(header, "value")) return false;
    /* One column of numbers is little evidence, so it needs labels beside it, and no words within it. */
    if (numeric == 1 && counters == 0 && (wordy == 0 || misfits > survey->rows / 4)) return false;
    if (survey->rows == 1) return survey->other_lines == 0 && (counters > 0 || (wordy <= 1 && numeric > 1));
    return numeric >= wordy || counters > 0;
}

/* NUL if the line is no header. */
static char split_header(const Input *input, Fields *header, Span line)
{
    const char delimiter = csv_split_header(input, &table_header_test, line, header);
    if (delimiter) header->spans.count = fields_filled(header);
    return delimiter;
}

static bool take_rule(Span *rest)
{
    Span after = *rest;
    Span line;
    const bool is_rule = span_next_line(&after, &line) && csv_is_rule(line);
    if (is_rule) *rest = after;
    return is_rule;
}

/* For an input that holds no table: sets the error if the cause is a row of numbers that its header does not
 * fit. */
static bool explain_widths(const Input *input, Error *error)
{
    Fields header = {0};
    Fields row = {0};
    Span rest = input->head;
    Span lines[2];
    char delimiter = '\0';
    if (span_next_line(&rest, &lines[0]) && span_next_line(&rest, &lines[1]))
        delimiter = split_header(input, &header, lines[0]);
    FieldSurvey cells = {0};
    if (delimiter && fields_split_line(&row, lines[1], delimiter))
        for (size_t i = 0; i < row.spans.count; i++) survey_cell(&cells, row.spans.items[i]);
    const bool explains = cells.numbers > cells.words + 1 &&
                          (row.spans.count < header.spans.count || fields_filled(&row) > header.spans.count);
    if (explains)
        error_input(error, input->path, 2,
                    "%zu fields, where the header has %zu, so nothing says which values go under which names",
                    row.spans.count, header.spans.count);
    fields_done(&header);
    fields_done(&row);
    return explains;
}

/* The caller frees the survey's fields, if it is found. */
static bool table_survey(const Input *input, FoundTable *found)
{
    if (memchr(input->head.bytes, '\0', input->head.length)) return false;
    *found = (FoundTable){*input};
    Fields header = {0};
    bool is_found = false;
    Span rest = input->head;
    for (Span line; found->lines_before < SAMPLED_LINES && span_next_line(&rest, &line);
         found->lines_before++) {
        const char delimiter = split_header(input, &header, line);
        Span rows = rest;
        const bool has_rule = take_rule(&rows);
        if (!delimiter || (span_starts_with(line, "|") && !has_rule)) continue;
        if (fields_include(&header, foreign_names)) break;
        found->survey = survey_rows(rows, delimiter, header.spans.count);
        is_found = holds_numbers(found, &header);
        if (is_found) {
            found->input.head = span_between(line.bytes, rest.bytes + rest.length);
            found->input.head_start += (size_t)(line.bytes - input->head.bytes);
            break;
        }
        free(found->survey.fields);
    }
    fields_done(&header);
    return is_found;
}

static bool recognises(const Input *input)
{
    FoundTable found;
    if (!table_survey(input, &found)) return false;
    free(found.survey.fields);
    return true;
}

/* The CSV layer needs one field that every row has, so the fullest is taken. */
static size_t choose_key(const CsvLayout *layout, const Survey *survey)
{
    size_t key = 0;
    size_t most = 0;
    for (size_t i = 0; i < layout->fields.count; i++) {
        const size_t filled = survey->fields[i].numbers + survey->fields[i].words;
        const size_t score = 2 * filled + (layout->fields.items[i].type == FIELD_TEXT);
        if (!layout->fields.items[i].name || score <= most) continue;
        most = score;
        key = i;
    }
    return key;
}

static bool fill_row_names(Task *task, void *strings, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)inputs;
    for (size_t row = 0; row < output->rows; row++)
        block_set(output, row, value_text(strings_printf(strings, "#%zu", first_row + row + 1)));
    return true;
}

static bool has_any(const Table *table, const char *names)
{
    Span rest = span_of(names);
    for (Span name; span_next_word(&rest, &name);)
        for (size_t i = 0; i < table->columns.count; i++)
            if (span_is(name, table->columns.items[i].name)) return true;
    return false;
}

/* In a user's table `cpu` may name a model and `thread` a number of threads. In our own export they say
 * where a row was counted, and likwid's metrics have likwid's meaning. */
static void restore_export(const Schema *schema, Table *runs)
{
    const bool is_likwids = has_any(runs, "group") && has_any(runs, "thread");
    for (size_t i = 0; i < runs->columns.count; i++) {
        Column *column = &runs->columns.items[i];
        const Span name = span_of(column->name);
        if (span_is_among(name, "thread cpu core cache cluster die socket node cgroup"))
            column->axis = AXIS_PLACE;
        else if (is_likwids && span_is_among(name, "region group"))
            column->axis = AXIS_PERIOD;
        else if (is_likwids && column->type == COLUMN_NUMBER)
            schema_describe(schema, VOCABULARY_LIKWID_METRICS, column);
    }
}

/* An exported metric would be averaged on a group, where the catalog's comes from totals. */
static bool is_exported_metric(const Table *runs, const Column *column)
{
    size_t place = 0;
    while (runs_metric_at(place) && strcmp(runs_metric_at(place), column->name) != 0) place++;
    return runs_metric_at(place) &&
           has_any(runs, "PAPI_TOT_INS instructions instructions:u INSTR_RETIRED_ANY RETIRED_INSTRUCTIONS") &&
           has_any(runs, "PAPI_TOT_CYC cycles cycles:u CPU_CLK_UNHALTED_CORE CPU_CLOCKS_UNHALTED");
}

/* perf's `time_s` is a moment, and that of a user's table how long a run took. */
static Column describe_as_time(Column column)
{
    return (Column){column.name,        column.source,          column.field,
                    .kind = KIND_LEVEL, .better = BETTER_LOWER, .is_time = true};
}

/* A Markdown row starts with an empty field. */
static const Column *first_named(const Table *records)
{
    return &records->columns.items[records->columns.items[0].hidden];
}

static Table *build_runs(const Input *input, const CsvLayout *layout, const Table *records)
{
    StringPool *strings = input->engine->strings;
    Table *runs = table_new(records->row_count);
    const Column *own = table_standard(records, COLUMN_RUN);
    const bool is_named = own && own == first_named(records) && own->type == COLUMN_TEXT;
    if (!is_named)
        table_add_computed(runs,
                           (Column){standard_name(COLUMN_RUN), .type = COLUMN_TEXT, .searched = true,
                                    .meaning = "The row's position."},
                           &(Computation){NULL, 0, fill_row_names, strings});
    for (size_t i = 0; i < records->columns.count; i++) {
        const CsvField *field = &layout->fields.items[i];
        Column column = records->columns.items[i];
        if (!field->name) continue;
        column_classify(input->engine->schema, &column, field->looks_counted);
        if (!is_named && column.axis == AXIS_PERIOD) column = describe_as_time(column);
        column.hidden = is_named && is_exported_metric(records, &column);
        if (column.hidden || table_find(runs, column.name))
            column.name = strings_printf(strings, "%s_in_file", column.name);
        table_add(runs, column);
    }
    if (is_named) restore_export(input->engine->schema, runs);
    event_names_add_plain(runs, strings);
    return runs;
}

/* A last row called "total" may be a run or a sum. Only the user knows, so it stays, with a notice. */
static bool check_last_row(const Input *input, const Table *records, Task *task)
{
    const Column *first = first_named(records);
    const uint32_t row = (uint32_t)records->row_count - 1;
    Block *block = NULL;
    if (first->type != COLUMN_TEXT || row == 0) return true;
    if (!columns_gather(task, first, 1, &row, 1, &block)) return false;
    const Value name = block_get(block, 0);
    if (name.tag == VALUE_TEXT &&
        (span_is(span_of(name.text), "total") || span_is(span_of(name.text), "sum")))
        notices_add(input->notices, input->path, source_line_of(first->source, row),
                    "the row '%s' counts as a run; if it sums up the others, filter it out", name.text);
    block_release(block);
    return true;
}

typedef struct Reader {
    const Input *input;
    CsvFile *file;
} Reader;

static bool publish(void *context, Task *task)
{
    const Reader *reader = context;
    const Input *input = reader->input;
    Table *records = csv_file_table(reader->file);
    const CsvLayout *layout = csv_file_layout(reader->file);
    const bool partial = !csv_file_is_scanned(reader->file);
    const bool done = partial || (records->row_count > 0
                                      ? check_last_row(input, records, task)
                                      : csv_refuse_empty(layout->header_line, csv_file_left_out(reader->file),
                                                         input, &task->error));
    if (done && records->row_count > 0) {
        Profile *profile = profile_new(input->name, input->path, input->notices);
        profile->rows_left_out = csv_file_left_out(reader->file).count;
        profile->tables[SUBJECT_RUNS] = build_runs(input, layout, records);
        profile->partial = partial;
        profile->following = csv_file_is_caught_up(reader->file);
        input->publish(input, profile);
    }
    table_release(records);
    return done;
}

static bool read_table(const Input *input, Task *task)
{
    FoundTable found;
    if (!table_survey(input, &found)) return error_input(&task->error, input->path, 1, "no header was found");
    CsvLayout layout;
    bool done = csv_layout_read(&layout, &found.input, &table_header_test, &task->error);
    if (done) layout.name_field = choose_key(&layout, &found.survey);
    free(found.survey.fields);
    if (!done) return false;
    layout.header_line += found.lines_before;

    for (size_t i = 0; i < layout.fields.count; i++) {
        CsvField *field = &layout.fields.items[i];
        Column column = {field->name};
        if (field->name) column_classify(input->engine->schema, &column, field->looks_counted);
        field->is_count = column.kind == KIND_COUNT;
    }
    layout.fields.items[layout.name_field].is_key = true;
    Reader reader = {input, csv_file_new(input, &layout)};
    done = input->is_live ? csv_file_follow(reader.file, input, task, publish, &reader)
                          : csv_file_scan_all(reader.file, task) && publish(&reader, task);
    csv_file_release(reader.file);
    return done;
}

/* It is recognised only once it has a row. */
static bool starts_live(const Input *input)
{
    return input->options->follow;
}

const Format number_table_format = {"table of numbers",
                                    recognises,
                                    read_table,
                                    .starts_live = starts_live,
                                    .explains_refusal = explain_widths,
                                    .live_name = "delimited tables",
                                    .is_previewed = true};
