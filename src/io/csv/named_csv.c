#include <countertop/io/csv/named_csv.h>

#include <countertop/model/reading.h>

enum {
    MOST_LOST_DIGITS = 3, /* of a timestamp that is still good for a duration */
};

bool fields_include(const Fields *fields, const char *spellings)
{
    Span rest = span_of(spellings);
    for (Span spelling; span_next_part(&rest, '|', &spelling);)
        for (size_t i = 0; i < fields->spans.count; i++)
            if (span_equals_ignoring_case(fields->spans.items[i], spelling)) return true;
    return false;
}

static size_t find_field(const CsvLayout *layout, const char *spellings)
{
    Span rest = span_of(spellings);
    for (Span spelling; span_next_part(&rest, '|', &spelling);)
        for (size_t i = 0; i < layout->fields.count; i++)
            if (layout->fields.items[i].name && span_is(spelling, layout->fields.items[i].name)) return i;
    return NO_FIELD;
}

bool csv_times_are_rounded(const CsvField *field, uint64_t header_line, const Input *input)
{
    const char *exponent = field->example ? strpbrk(field->example, "eE") : NULL;
    if (!exponent) return false;
    const char *mark = strpbrk(field->example, ".,");
    const long decimals = mark && mark < exponent ? exponent - mark - 1 : 0;
    if (strtol(exponent + 1, NULL, 10) <= decimals + MOST_LOST_DIGITS) return false;
    notices_add(
        input->time_notices, input->path, header_line + 1,
        "%s is rounded, as in %s, so no duration is taken from it; use the file as the profiler wrote it",
        field->name, field->example);
    return true;
}

static void choose_fields(NamedCsv *csv, CsvLayout *layout, const NamedCsvForm *form, const Input *input,
                          size_t *fields)
{
    for (size_t i = 0; i < form->wanted_count; i++) {
        fields[i] = find_field(layout, form->wanted[i].spellings);
        if (i == 0) layout->name_field = fields[i];
        if (fields[i] == NO_FIELD) continue;
        CsvField *field = &layout->fields.items[fields[i]];
        field->type = form->wanted[i].type;
        field->is_key = form->wanted[i].is_key || i == 0;
        if (form->wanted[i].is_timestamp && !csv->times_are_rounded)
            csv->times_are_rounded = csv_times_are_rounded(field, layout->header_line, input);
    }
}

bool csv_refuse_empty(uint64_t header_line, LeftOut left_out, const Input *input, Error *error)
{
    if (left_out.count == 0)
        return error_input(error, input->path, header_line, "a header with no rows under it");
    return error_input(error, input->path, left_out.line, "row left out: %s; no row could be read%s",
                       left_out.cause,
                       left_out.has_other_width ? ", as nothing says which values go under which names" : "");
}

bool named_csv_open(NamedCsv *csv, const NamedCsvForm *form, const Input *input, Task *task)
{
    *csv = (NamedCsv){0};
    CsvLayout layout;
    if (!csv_layout_read(&layout, input, form->test, &task->error)) return false;
    size_t fields[MOST_WANTED_FIELDS];
    choose_fields(csv, &layout, form, input, fields);
    if (form->has_raw_names) layout.dialect.raw_field = layout.name_field + 1;
    const uint64_t header_line = layout.header_line;
    CsvFile *file = csv_file_new(input, &layout);
    if (csv_file_scan_all(file, task)) csv->records = csv_file_table(file);
    const LeftOut left_out = csv_file_left_out(file);
    csv->rows_left_out = left_out.count;
    csv_file_release(file);
    if (!csv->records) return false;
    if (csv->records->row_count == 0) {
        /* Profilers write each table that they were asked for, even if nothing of its kind happened. */
        csv_refuse_empty(header_line, left_out, input, &task->error);
        return input_set_aside(input, left_out.count == 0 ? ASIDE_OTHER_FORM : ASIDE_NONE);
    }
    const Column *columns = csv->records->columns.items;
    for (size_t i = 0; i < form->wanted_count; i++)
        csv->columns[i] = fields[i] == NO_FIELD ? NULL : &columns[fields[i]];
    csv->origin = (Origin){input->path, input->notices, columns[0].source};
    return true;
}

bool named_csv_read(NamedCsv *csv, const NamedCsvForm *form, const Input *input, Task *task)
{
    if (!named_csv_open(csv, form, input, task)) return false;
    const size_t row_count = csv->records->row_count;
    uint32_t *rows = indices_in_order(row_count);
    bool done = true;
    for (size_t i = 0; done && i < form->wanted_count; i++) {
        if (csv->columns[i])
            done = columns_gather(task, csv->columns[i], 1, rows, row_count, &csv->values[i]);
        else
            csv->values[i] = block_new(row_count);
    }
    free(rows);
    return done;
}

void named_csv_done(NamedCsv *csv)
{
    blocks_release(csv->values, MOST_WANTED_FIELDS);
    table_release(csv->records);
}

Profile *named_csv_profile(const NamedCsv *csv, const Input *input)
{
    Profile *profile = profile_new(input->name, input->path, input->notices);
    profile->rows_left_out = csv->rows_left_out;
    return profile;
}
