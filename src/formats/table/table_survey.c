#include "table_survey.h"

#include <countertop/io/csv/named_csv.h>
#include <countertop/model/column_kinds.h>

enum { MOST_TITLE_LINES = 12, SAMPLED_LINES = 200, LONGEST_NAME = 120 };

/* Tables that have one of these belong to a GPU profiler or describe a machine, and are damaged if they get
 * here. */
static const char foreign_names[] =
    "KernelName|Kernel_Name|Kernel Name|Dispatch_ID|Correlation_Id|Agent_Id|GPU_ID|gpu-id|Queue_ID|queue-id|"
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

const HeaderTest table_header_test = {"", is_header, .trusts_rows = true};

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

/* Unless it names a counter, a table must lead its file; and as any prose splits at spaces, a spaced one must
 * have no other lines, but for one that the head cuts. */
static bool stands_alone(const Found *found)
{
    const Survey *survey = &found->survey;
    const Input *input = &found->input;
    return found->lines_before < MOST_TITLE_LINES && survey->other_lines <= survey->rows / 4 + 1 &&
           (input->spaced_width == 0 ||
            (survey->other_lines <= !input->head_is_all && (found->lines_before == 0 || survey->rows > 2)));
}

/* Logs and lists of settings are mostly words, and the description of a machine is one row with many. */
static bool holds_numbers(const Found *found, const Fields *header)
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

bool explain_widths(const Input *input, Error *error)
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

bool table_survey(const Input *input, Found *found)
{
    if (memchr(input->head.bytes, '\0', input->head.length)) return false;
    *found = (Found){*input};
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
