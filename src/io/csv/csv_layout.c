#include <countertop/io/csv/csv_layout.h>

#include "records.h"

#include <countertop/base/defusing.h>
#include <countertop/model/column_kinds.h>
#include <countertop/model/row_set.h>

enum { SAMPLED_ROWS = 200, CHUNK_BYTES = 512 * 1024, MOST_FIELDS = 100000 };

typedef struct Header {
    Fields fields;
    char delimiter;
    uint64_t line;
    Span text;
} Header;

char csv_split_header(const Input *input, const HeaderTest *test, Span line, Fields *fields)
{
    static const char delimiters[] = ",\t;|";
    if (!span_contains(line, test->word)) return '\0';
    for (const char *delimiter = delimiters; *delimiter; delimiter++) {
        if (delimiter != delimiters && !memchr(line.bytes, *delimiter, line.length)) continue;
        if (fields_split_line(fields, line, *delimiter) &&
            (input->spaced_width == 0 || input->spaced_width == fields->spans.count) && test->accepts(fields))
            return *delimiter;
    }
    return '\0';
}

/* A missing value counts as a number here. */
static bool has_number(const Fields *row, size_t width)
{
    Value value;
    for (size_t i = 0; i < width; i++)
        if (number_parse(row->spans.items[i], DECIMAL_POINT, &value) ||
            number_parse(row->spans.items[i], DECIMAL_COMMA, &value))
            return true;
    return false;
}

/* A list of arguments in a program can have the names of a header, but the lines of its width under it are
 * words too. Where there are no such lines, it is for the reader to say what is wrong. */
static bool heads_only_words(const Header *header, Span rest)
{
    const size_t width = fields_filled(&header->fields);
    Fields row = {0};
    ptrdiff_t word_lead = 0;
    Span line;
    for (size_t lines = 0; lines < SAMPLED_ROWS && word_lead >= 0 && span_next_line(&rest, &line); lines++) {
        if (!fields_split_line(&row, line, header->delimiter) || row.spans.count < width ||
            fields_filled(&row) > width || fields_filled(&row) == 0 || csv_is_rule(line) ||
            span_equals(line, header->text))
            continue;
        word_lead += has_number(&row, width) ? -1 : 1;
    }
    fields_done(&row);
    return word_lead > 0;
}

static bool find_header(const Input *input, const HeaderTest *test, Header *header)
{
    Span rest = input->head;
    if (!span_contains(rest, test->word)) return false;
    for (header->line = 1; span_next_line(&rest, &header->text); header->line++) {
        header->delimiter = csv_split_header(input, test, header->text, &header->fields);
        if (header->delimiter && (test->trusts_rows || !heads_only_words(header, rest))) return true;
    }
    return false;
}

char csv_find_delimiter(const Input *input, const HeaderTest *test)
{
    Header header = {0};
    const bool found = find_header(input, test, &header);
    fields_done(&header.fields);
    return (char)(found ? header.delimiter : '\0');
}

bool csv_has_header(const Input *input, const HeaderTest *test)
{
    return csv_find_delimiter(input, test) != '\0';
}

bool csv_names_no_data(Span name, size_t field)
{
    Value number;
    return name.length == 0 || span_starts_with(name, "Unnamed: ") ||
           (field == 0 && (span_is(name, "#") || number_parse(name, DECIMAL_POINT, &number)));
}

bool csv_is_rule(Span line)
{
    for (size_t i = 0; i < line.length; i++)
        if (!line.bytes[i] || !strchr("-|+: \t\r\n", line.bytes[i])) return false;
    return span_contains(line, "--") || (span_starts_with(line, "|") && span_contains(line, "-"));
}

static bool is_taken(const CsvLayout *layout, const HashIndex *names, const char *name)
{
    HashProbe probe = hash_probe(names, hash_span_ignoring_case(span_of(name)));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (span_is(span_of(name), layout->fields.items[i].name)) return true;
    return false;
}

static void name_fields(CsvLayout *layout, const Input *input, const Fields *header)
{
    StringPool *strings = input->engine->strings;
    const size_t count = fields_filled(header);
    HashIndex names = {0};
    Text joined = {0};
    for (size_t i = 0; i < count; i++) {
        const Span spelled = header->spans.items[i];
        text_append(&joined, spelled);
        text_add_char(&joined, '\n');
        const char *name =
            csv_names_no_data(spelled, i) ? NULL : strings_intern_repaired(strings, undefused(spelled));
        if (name && is_taken(layout, &names, name)) {
            const char *renamed = strings_printf(strings, "%s_column%zu", name, i + 1);
            notices_tally(input->notices, (Tally){input->path, "repeated name", i, 1, layout->header_line},
                          "the header repeats %s; the later column is called %s", name, renamed);
            name = renamed;
        }
        if (name) hash_index_add(&names, hash_span_ignoring_case(span_of(name)), (uint32_t)i);
        ARRAY_PUSH(&layout->fields, (CsvField){.name = name, .looks_counted = true});
    }
    layout->header = strings_intern(strings, text_span(&joined));
    text_done(&joined);
    hash_index_done(&names);
}

typedef struct Sample {
    CsvLayout *layout;
    const Engine *engine;
    Span rows; /* padded for scanning */
    MarkEvidence evidence;
    bool has_count_with_point; /* such as 1.250, in a column of whole numbers */
    bool has_count_with_comma;
    int *number_lead; /* by field: how many more numbers than other text */
} Sample;

/* Each of a job's thousands of files is sampled, so digits, and long words such as kernels' names, are only
 * counted. They say nothing of the mark. */
static inline bool weigh_usual(Sample *sample, size_t index, Span extent)
{
    enum { LONGEST_WORD_FOR_NUMBER = 32 }; /* such as "not available" */
    const CsvField *field = &sample->layout->fields.items[index];
    int64_t digits = 0;
    if (!field->example) return false;
    const bool is_number = number_parse_digits(extent, &digits);
    const bool is_text = !is_number && extent.length > LONGEST_WORD_FOR_NUMBER && extent.bytes[0] == '"' &&
                         is_letter(extent.bytes[1]) && (signed char)extent.bytes[extent.length - 2] > ' ' &&
                         !(field->name && span_starts_with(span_after(extent, 1), field->name));
    sample->number_lead[index] += is_number - is_text;
    return is_number || is_text;
}

static void for_each_cell(Sample *sample, bool is_last,
                          void (*visit)(Sample *sample, size_t field, Span cell))
{
    const size_t width = sample->layout->fields.count;
    uint32_t *fields = indices_in_order(width);
    Span *extents = memory_new(width, sizeof *extents);
    RecordReader reader = {0};
    records_start(&reader, sample->layout->dialect, sample->rows, 0, is_last);
    Record record;
    for (size_t rows = 0; rows < SAMPLED_ROWS;) {
        const RecordStatus status = records_next(&reader, &record);
        if (status == RECORD_INCOMPLETE || status == RECORD_NONE) break;
        if (record.field_count < width) continue;
        record_locate(&record, fields, width, extents);
        for (size_t field = 0; field < width; field++)
            if (!weigh_usual(sample, field, extents[field]))
                visit(sample, field, record_content(&record, extents[field]));
        rows++;
    }
    records_done(&reader);
    free(fields);
    free(extents);
}

static void weigh_mark(Sample *sample, size_t field, Span cell)
{
    int64_t digits = 0;
    if (number_parse_digits(cell, &digits)) return;
    const size_t before = sample->evidence.ambiguous;
    mark_evidence_add(&sample->evidence, cell);
    const char *name = sample->layout->fields.items[field].name;
    if (name && sample->evidence.ambiguous > before && mark_evidence_is_open(&sample->evidence) &&
        column_is_whole(sample->engine->schema, name))
        *(span_contains(cell, ",") ? &sample->has_count_with_comma : &sample->has_count_with_point) = true;
}

/* For a file in which no number shows the mark. A count is whole, so a mark within one groups thousands. */
static DecimalMark likelier_mark(const Sample *sample, bool *is_doubtful)
{
    const MarkEvidence *evidence = &sample->evidence;
    const char delimiter = sample->layout->dialect.delimiter;
    *is_doubtful = false;
    if (delimiter == ';') {
        /* Semicolons go with decimal commas. */
        if (evidence->ambiguous == 0) return DECIMAL_EITHER;
        *is_doubtful = true;
        return !sample->has_count_with_comma &&
                       (sample->has_count_with_point || evidence->ambiguous_commas > 0)
                   ? DECIMAL_COMMA
                   : DECIMAL_POINT;
    }
    if (sample->has_count_with_comma) return DECIMAL_POINT;
    if (evidence->ambiguous_commas == 0 && !sample->has_count_with_point) return DECIMAL_LIKELY_POINT;
    /* Commas between the fields go with decimal points. Tabs and bars go with either. */
    *is_doubtful = delimiter == ',';
    return delimiter == ',' ? DECIMAL_POINT : DECIMAL_EITHER;
}

static void settle_mark(const Sample *sample, const Input *input)
{
    CsvLayout *layout = sample->layout;
    bool is_doubtful = false;
    layout->mark = mark_evidence_is_open(&sample->evidence) ? likelier_mark(sample, &is_doubtful)
                                                            : mark_evidence_verdict(&sample->evidence);
    if (is_doubtful)
        notices_add(
            input->notices, input->path, layout->header_line + 1,
            "numbers such as 1,234 and 1.234 are ambiguous here; the %s was taken as the decimal mark",
            layout->mark == DECIMAL_COMMA ? "comma" : "point");
}

static void weigh_type(Sample *sample, size_t index, Span cell)
{
    CsvField *field = &sample->layout->fields.items[index];
    int64_t digits = 0;
    if (field->example && number_parse_digits(cell, &digits)) {
        sample->number_lead[index]++;
        return;
    }
    Value value;
    const bool is_number = number_parse(cell, sample->layout->mark, &value);
    if ((is_number && value.tag == VALUE_MISSING) || (field->name && span_is(span_trim(cell), field->name)))
        return;
    sample->number_lead[index] += is_number ? 1 : -1;
    field->looks_counted &= value.tag != VALUE_REAL;
    if (!field->example) field->example = strings_intern_repaired(sample->engine->strings, span_trim(cell));
}

/* Weighs the types in the same pass as the decimal mark. They are weighed again if the mark is a comma. */
static void weigh_both(Sample *sample, size_t field, Span cell)
{
    weigh_mark(sample, field, cell);
    weigh_type(sample, field, cell);
}

static void sample_fields(CsvLayout *layout, const Input *input, Span rows)
{
    Sample sample = {layout, input->engine, rows};
    Text padded = {0};
    const Text *buffer = &input->buffer;
    if (rows.bytes + rows.length != buffer->bytes + buffer->length ||
        buffer->capacity - buffer->length < SCAN_PADDING) {
        text_append(&padded, rows);
        text_repeat(&padded, '\0', SCAN_PADDING);
        sample.rows.bytes = padded.bytes;
    }
    sample.number_lead = memory_zeroed(layout->fields.count, sizeof *sample.number_lead);
    for_each_cell(&sample, input->head_is_all, weigh_both);
    settle_mark(&sample, input);
    if (layout->mark == DECIMAL_COMMA) {
        for (size_t i = 0; i < layout->fields.count; i++) {
            layout->fields.items[i] = (CsvField){.name = layout->fields.items[i].name, .looks_counted = true};
            sample.number_lead[i] = 0;
        }
        for_each_cell(&sample, input->head_is_all, weigh_type);
    }
    for (size_t i = 0; i < layout->fields.count; i++)
        layout->fields.items[i].type = sample.number_lead[i] >= 0 ? FIELD_NUMBER : FIELD_TEXT;
    free(sample.number_lead);
    text_done(&padded);
}

static bool describe(CsvLayout *layout, const Input *input, const Header *header, Error *error)
{
    const char *head_end = input->head.bytes + input->head.length;
    const char *header_end = header->text.bytes + header->text.length;
    if (header->fields.spans.count > MOST_FIELDS)
        return error_input(error, input->path, header->line, "the header is over the limit of %s columns",
                           label_count(MOST_FIELDS).text);
    if (header_end == head_end && !input->head_is_all)
        return error_input(error, input->path, header->line, "the header must end within the first %d KiB",
                           HEAD_BYTES / 1024);
    Span rows = span_between(header_end + (header_end < head_end), head_end);
    Span after = span_between(header->text.bytes, head_end);
    Span rule;
    span_next_line(&after, &(Span){0});
    const bool has_rule = span_next_line(&after, &rule) && csv_is_rule(rule) && after.length > 0;
    if (has_rule) rows = span_between(rule.bytes + rule.length + 1, head_end);
    layout->dialect = (Dialect){header->delimiter, scan_path_best(), fields_filled(&header->fields)};
    layout->header_line = header->line + has_rule;
    layout->data_offset = input->head_start + (size_t)(rows.bytes - input->head.bytes);
    layout->chunk_bytes = CHUNK_BYTES;
    name_fields(layout, input, &header->fields);
    sample_fields(layout, input, rows);
    return true;
}

bool csv_layout_read(CsvLayout *layout, const Input *input, const HeaderTest *test, Error *error)
{
    *layout = (CsvLayout){0};
    Header header = {0};
    const bool done = find_header(input, test, &header)
                          ? describe(layout, input, &header, error)
                          : error_input(error, input->path, 1, "no header was found");
    fields_done(&header.fields);
    return done;
}

void csv_layout_done(CsvLayout *layout)
{
    free(layout->fields.items);
    *layout = (CsvLayout){0};
}
