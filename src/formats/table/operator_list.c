/* Our own list of operators, as the operators view writes it. A job's ranks each reduce their trace to one.
 */
#include <countertop/io/csv/named_csv.h>
#include <countertop/io/format.h>
#include <countertop/model/sources.h>

/* The figures are in the order of operator_list_columns. */
enum { OPERATOR, SHAPES, FIRST_FIGURE, WANTED_COUNT = FIRST_FIGURE + LISTED_COUNT };

static const WantedField wanted[WANTED_COUNT] = {
    [OPERATOR] = {"operator", FIELD_TEXT},
    [SHAPES] = {"shapes", FIELD_TEXT},
    [FIRST_FIGURE + LISTED_CALLS] = {"calls", FIELD_WHOLE},
    [FIRST_FIGURE + LISTED_GPU] = {"gpu_ns", FIELD_WHOLE},
    [FIRST_FIGURE + LISTED_COMMUNICATION] = {"communication_ns", FIELD_WHOLE},
    [FIRST_FIGURE + LISTED_DISPATCHES] = {"dispatches", FIELD_WHOLE},
    [FIRST_FIGURE + LISTED_RATE] = {"flops_per_s"},
    [FIRST_FIGURE + LISTED_SHARE_OF_PEAK] = {"percent_of_peak"},
};

static bool has_at(const Fields *fields, size_t place, size_t field)
{
    return place < fields->spans.count && span_is(fields->spans.items[place], wanted[field].spellings);
}

/* Under another key, such as the kernel, one call is in several rows, so the rows would not add up. */
static bool is_header(const Fields *fields)
{
    bool fits = has_at(fields, 0, OPERATOR) &&
                has_at(fields, has_at(fields, 1, SHAPES) ? 2 : 1, FIRST_FIGURE + LISTED_CALLS);
    for (size_t i = 0; fits && i < LISTED_RATE; i++)
        fits = fields_include(fields, wanted[FIRST_FIGURE + i].spellings);
    return fits;
}

static const HeaderTest header_test = {"gpu_ns", is_header};

static bool recognises(const Input *input)
{
    return csv_has_header(input, &header_test);
}

/* A sum that lacked one rank's figure would be wrong, so only the rates may be missing. */
static bool check_figures(const NamedCsv *csv, Error *error)
{
    for (size_t row = 0; row < csv->records->row_count; row++)
        for (size_t i = 0; i < LISTED_COUNT; i++) {
            const Value value = block_get(csv->values[FIRST_FIGURE + i], row);
            if (value_is_number(value) ? value_to_real(value) < 0 : i < LISTED_RATE)
                return error_input(error, csv->origin.file, origin_line(&csv->origin, row),
                                   "%s must be a number, and not negative",
                                   wanted[FIRST_FIGURE + i].spellings);
        }
    return true;
}

static void publish(const NamedCsv *csv, const Input *input)
{
    Table *table = table_new(csv->records->row_count);
    for (size_t field = 0; field < WANTED_COUNT; field++) {
        if (field == SHAPES && !csv->columns[SHAPES]) continue;
        Column column = standard_column(field == OPERATOR ? COLUMN_OPERATOR
                                        : field == SHAPES ? COLUMN_SHAPES
                                                          : operator_list_columns[field - FIRST_FIGURE]);
        column.hidden = false;
        column.searched = field == OPERATOR;
        table_add_block(table, column, block_retain(csv->values[field]));
    }
    Profile *profile = named_csv_profile(csv, input);
    profile->tables[SUBJECT_OPERATORS] = table;
    input->publish(input, profile);
}

static bool read_list(const Input *input, Task *task)
{
    NamedCsv csv;
    const bool done =
        named_csv_read(&csv, &(NamedCsvForm){&header_test, wanted, WANTED_COUNT}, input, task) &&
        check_figures(&csv, &task->error);
    if (done) publish(&csv, input);
    named_csv_done(&csv);
    return done;
}

const Format operator_list_format = {"operator list", recognises, read_list, .is_previewed = true};
