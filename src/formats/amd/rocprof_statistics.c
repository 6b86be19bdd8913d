/* Kernel statistics without dispatches: rocprof's, rocpd's summaries, and our own kernel list. All of them
 * divide a deviation by n - 1. */
#include "rocprof_columns.h"

#include <countertop/base/regex.h>
#include <countertop/io/csv/named_csv.h>
#include <countertop/io/format.h>
#include <countertop/model/dispatches.h>
#include <countertop/model/sources.h>

/* The first are in the order of summary_columns. rocpd's summary by rank has the others too. */
enum { KERNEL, CALLS, TOTAL, LEAST, MOST, DEVIATION, RANK, PROCESS, HOST, WANTED_COUNT };

static const WantedField wanted[WANTED_COUNT] = {
    [KERNEL] = {"kernel|KernelName|Name", FIELD_KERNEL},
    [CALLS] = {"Calls"},
    [TOTAL] = {"total_ns|TotalDurationNs|Total Duration Ns|Duration (nsec)"},
    [LEAST] = {"min_ns|MinNs|Min Ns|Min (nsec)"},
    [MOST] = {"max_ns|MaxNs|Max Ns|Max (nsec)"},
    [DEVIATION] = {"stddev_ns|StdDev|Std Dev|Std_Dev"},
    [RANK] = {"Rank", FIELD_WHOLE},
    [PROCESS] = {"Process_Id|ProcessID", FIELD_WHOLE},
    [HOST] = {"Hostname", FIELD_TEXT},
};

/* What rocprof writes under the same header. */
typedef struct OtherStatistics {
    const char *holds;
    const char *names;  /* a regex for its rows; NULL where they can have any name */
    const char *files;  /* a regex for its file's name */
    bool may_be_kernel; /* a kernel could have such a name too */
} OtherStatistics;

static const OtherStatistics others[] = {
    {"whole tracing domains",
     "^([A-Z]+_API|KERNEL_DISPATCH|MEMORY_COPY|MEMORY_ALLOCATION|SCRATCH_MEMORY|KERNELS|HIP|HSA|MEMORY_"
     "COPIES)$",
     "domain_(stats|summary)"},
    {"memory copies", "^(MEMORY_COPY_\\w+|Copy(Host|Device)To\\w+|async-copy)$",
     "cop(y|ies)_(stats|summary)"},
    {"memory allocations", "^((MEMORY_ALLOCATION|SCRATCH_MEMORY)_\\w+|ALLOC|FREE|REALLOC|RECLAIM)$",
     "(allocations?|memory)_(stats|summary)"},
    {"HIP API calls", "^(__)?hip[A-Z_]\\w*$", "hip_(api_)?(stats|summary)", true},
    {"HSA API calls", "^hsa_\\w+$", "hsa_(api_)?(stats|summary)", true},
    {"RCCL API calls", "^(n|ms)ccl(?!\\w*Kernel)[A-Z]\\w*$", "rccl_(api_)?(stats|summary)", true},
    {"ROCTx ranges", NULL, "markers?_(api_stats|summary)"},
    {"API calls", NULL, "_api_stats|roc(decode|jpeg)_summary"},
    {"samples", NULL, "(counter_collection|pc_sampling_\\w+)_stats"},
};

static bool is_header(const Fields *fields)
{
    return fields_include(fields, wanted[KERNEL].spellings) &&
           fields_include(fields, wanted[CALLS].spellings) && fields_include(fields, wanted[TOTAL].spellings);
}

static const HeaderTest header_test = {"calls", is_header};

static bool recognises(const Input *input)
{
    return csv_has_header(input, &header_test);
}

/* All the rows but a last one that a spreadsheet's user has added to total the others. */
static size_t count_named_rows(const NamedCsv *csv)
{
    const size_t last = csv->records->row_count - 1;
    Value sum = value_integer(0);
    for (size_t row = 0; row < last; row++) sum = value_add(sum, block_get(csv->values[TOTAL], row));
    const Span name = span_of(block_get(csv->values[KERNEL], last).text);
    if (last == 0 || !(span_is_among(name, "total sum") || span_is(name, "grand total")) ||
        value_compare(sum, block_get(csv->values[TOTAL], last)) != 0)
        return last + 1;
    notices_add(csv->origin.notices, csv->origin.file, origin_line(&csv->origin, last),
                "this row totals the others, so it is not taken for a kernel");
    return last;
}

/* The regexes of `others`, compiled once for all the files of a job. */
typedef struct Patterns {
    Regex *names[COUNT_OF(others)];
    Regex *files[COUNT_OF(others)];
} Patterns;

static void patterns_delete(void *value)
{
    Patterns *patterns = value;
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        regex_delete(patterns->names[i]);
        regex_delete(patterns->files[i]);
    }
    free(patterns);
}

static void *patterns_new(Task *task, const void *context)
{
    (void)context;
    Patterns *patterns = memory_zeroed(1, sizeof *patterns);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (others[i].names) patterns->names[i] = regex_new(others[i].names, REGEX_EXACT_CASE, &task->error);
        patterns->files[i] = regex_new(others[i].files, REGEX_SMART_CASE, &task->error);
    }
    if (task->error.kind == ERROR_NONE) return patterns;
    patterns_delete(patterns);
    return NULL;
}

static bool count_matches(Regex *regex, const Block *names, size_t rows, size_t *count, Error *error)
{
    const char **texts = memory_new(rows, sizeof *texts);
    bool *matches = memory_zeroed(rows, sizeof *matches);
    for (size_t row = 0; row < rows; row++) texts[row] = names->cells[row].text;
    const bool done = regex_match_names(regex, texts, rows, matches, error);
    *count = 0;
    for (size_t row = 0; row < rows; row++) *count += matches[row];
    free(texts);
    free(matches);
    return done;
}

/* The file that the same execution wrote for its kernels. */
static const char *file_of_kernels(const Input *input)
{
    static const char *const endings[][2] = {
        {".hip_stats.csv", ".stats.csv"},           {".hsa_stats.csv", ".stats.csv"},
        {".copy_stats.csv", ".stats.csv"},          {"hip_api_stats.csv", "kernel_stats.csv"},
        {"hsa_api_stats.csv", "kernel_stats.csv"},  {"marker_api_stats.csv", "kernel_stats.csv"},
        {"rccl_api_stats.csv", "kernel_stats.csv"}, {"memory_copy_stats.csv", "kernel_stats.csv"},
        {"domain_stats.csv", "kernel_stats.csv"},
    };
    const Span name = span_of(input_base_name(input));
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (span_ends_with(name, endings[i][0]))
            return strings_printf(input->engine->strings, "%.*s%s",
                                  (int)(name.length - strlen(endings[i][0])), name.bytes, endings[i][1]);
    return "the run's *_kernel_stats.csv or *.stats.csv";
}

/* The rows' names show what the statistics are of. The file's name only counts where they could be either. */
static bool check_rows_are_kernels(const Block *names, size_t rows, const Input *input, Error *error)
{
    Task own = {0};
    const Patterns *patterns = once_get(input->engine->patterns, &own, patterns_new, NULL, patterns_delete);
    if (!patterns) {
        *error = own.error;
        return false;
    }
    const char *file = input_base_name(input);
    const bool named_for_kernels =
        span_contains(span_of(file), "kernel_stats") || span_contains(span_of(file), "kernels_summary");
    for (const OtherStatistics *other = others; other < others + COUNT_OF(others); other++) {
        bool named = false;
        size_t matches = 0;
        if (!regex_match_names(patterns->files[other - others], &file, 1, &named, error) ||
            (other->names && !count_matches(patterns->names[other - others], names, rows, &matches, error)))
            return false;
        const bool by_rows = matches == rows && !(other->may_be_kernel && named_for_kernels);
        const bool by_name = named && !named_for_kernels && (matches > 0 || !other->names);
        if (!by_rows && !by_name) continue;
        error_input(error, input->path, 0, "statistics of %s, not of kernels; open %s instead", other->holds,
                    file_of_kernels(input));
        return input_set_aside(input, ASIDE_SIDE_FILE);
    }
    return true;
}

static bool is_possible(Value value, size_t field)
{
    if (field == CALLS) return value.tag == VALUE_INTEGER && value.integer > 0;
    return value_to_real(value) >= 0;
}

/* rocprofv3, whose column is StdDev, squares the total in 64 bits. From 4.295 s on the result is arbitrary.
 */
static bool deviation_overflowed(const NamedCsv *csv, size_t row)
{
    const Span name = span_of(csv->columns[DEVIATION]->name);
    const Value total = block_get(csv->values[TOTAL], row);
    return (span_is(name, "StdDev") || span_is(name, "Std Dev")) && value_is_number(total) &&
           value_to_real(total) > UINT32_MAX;
}

/* A deviation is greatest, at 0.71 of the range, for two calls at its ends. The margin is for rounding. */
static bool exceeds_range(const NamedCsv *csv, size_t row)
{
    const Value most = block_get(csv->values[MOST], row);
    const Value range = value_subtract(most, block_get(csv->values[LEAST], row));
    return value_is_number(range) && value_to_real(block_get(csv->values[DEVIATION], row)) >
                                         0.71 * value_to_real(range) + 1e-4 * value_to_real(most) + 1;
}

static Block *checked_values(const NamedCsv *csv, size_t rows, size_t field)
{
    const Block *written = csv->values[field];
    Block *values = block_new(rows);
    Faults faults = {0};
    for (size_t row = 0; row < rows; row++) {
        const Value value = block_get(written, row);
        const bool single = value_compare(block_get(csv->values[CALLS], row), value_integer(1)) == 0;
        if (value.tag == VALUE_MISSING || (field == DEVIATION && (single || deviation_overflowed(csv, row))))
            continue;
        if ((value_is_number(value) && !is_possible(value, field)) ||
            (field == DEVIATION && exceeds_range(csv, row)))
            faults_add(&faults, row);
        else
            block_set(values, row, value);
    }
    if (faults.count > 0)
        notices_tally(csv->origin.notices,
                      faults_tally(&faults, &csv->origin, 0, standard_name(summary_columns[field])),
                      "%s is %s, so the value is missing", csv->columns[field]->name,
                      field == CALLS       ? "not a whole number above zero"
                      : field == DEVIATION ? "negative, or more than the minimum and maximum allow"
                                           : "negative");
    return values;
}

static const char process_column[] = "process_key";

/* Two hosts may each have a process with the same id. */
static void add_processes(const NamedCsv *csv, StringPool *strings, Table *table)
{
    Block *keys = block_new(table->row_count);
    Text key = {0};
    for (size_t row = 0; row < table->row_count; row++, text_clear(&key)) {
        for (size_t field = RANK; field < WANTED_COUNT; field++) {
            value_append_exact(&key, block_get(csv->values[field], row));
            text_add_char(&key, ' ');
        }
        block_set(keys, row, value_text(strings_intern(strings, text_span(&key))));
    }
    text_done(&key);
    table_add_block(table, (Column){process_column, .type = COLUMN_TEXT, .hidden = true}, keys);
    const ColumnId ids[] = {[RANK] = COLUMN_RANK, [PROCESS] = COLUMN_PROCESS, [HOST] = COLUMN_HOST};
    for (size_t field = RANK; field < WANTED_COUNT; field++) {
        Block *values = block_new(table->row_count);
        for (size_t row = 0; row < table->row_count; row++)
            block_set(values, row, block_get(csv->values[field], row));
        Column column = standard_column(ids[field]);
        column.hidden = true;
        if (csv->columns[field])
            table_add_block(table, column, values);
        else
            block_release(values);
    }
}

/* rocprof v1 lists its barriers among the kernels, though they only wait for other work. Takes over the
 * table. */
static Table *without_barriers(const NamedCsv *csv, Table *table)
{
    IndexArray kernels = {0};
    for (uint32_t row = 0; row < table->row_count; row++)
        if (!span_contains(span_of(csv->values[KERNEL]->cells[row].text), BARRIER_NAME))
            ARRAY_PUSH(&kernels, row);
    const bool has_both = kernels.count > 0 && kernels.count < table->row_count;
    Table *kept = has_both ? dispatches_select(table, &kernels) : table_retain(table);
    free(kernels.items);
    table_release(table);
    return kept;
}

static void publish(const NamedCsv *csv, size_t rows, const Input *input)
{
    Table *table = table_new(rows);
    for (size_t field = 0; field < SUMMARY_COLUMN_COUNT; field++) {
        if (csv->columns[field])
            table_add_block(table, standard_column(summary_columns[field]), checked_values(csv, rows, field));
        else
            table_add_standard(table, summary_columns[field], NULL);
    }
    Profile *profile = named_csv_profile(csv, input);
    if (csv->columns[PROCESS] && csv->columns[HOST]) {
        add_processes(csv, input->engine->strings, table);
        profile->process_column = process_column;
    }
    profile->tables[SUBJECT_SUMMARIES] = without_barriers(csv, table);
    input->publish(input, profile);
}

static bool read_statistics(const Input *input, Task *task)
{
    NamedCsv csv;
    bool done = named_csv_read(
        &csv, &(NamedCsvForm){&header_test, wanted, WANTED_COUNT, .has_raw_names = true}, input, task);
    const size_t rows = done ? count_named_rows(&csv) : 0;
    done = done && check_rows_are_kernels(csv.values[KERNEL], rows, input, &task->error);
    if (done) publish(&csv, rows, input);
    named_csv_done(&csv);
    return done;
}

static const NameRule file_names[] = {
    {"kernel_stats", NAME_ENDING, FILE_COMPANION},
    {"domain_stats", NAME_ENDING, FILE_COMPANION},
    {"memory_copy_stats", NAME_ENDING, FILE_COMPANION},
    {"hip_api_stats", NAME_ENDING, FILE_COMPANION},
    {"hsa_api_stats", NAME_ENDING, FILE_COMPANION},
    {"marker_api_stats", NAME_ENDING, FILE_COMPANION},
    {"rccl_api_stats", NAME_ENDING, FILE_COMPANION},
    {"hip_stats", NAME_ENDING, FILE_COMPANION},
    {"hsa_stats", NAME_ENDING, FILE_COMPANION},
    {"copy_stats", NAME_ENDING, FILE_COMPANION},
    {"scratch_memory_stats", NAME_ENDING, FILE_COMPANION},
    {"memory_allocation_stats", NAME_ENDING, FILE_COMPANION},
    {"kernels_summary_by_rank", NAME_ENDING,
     FILE_TRACE}, /* so that it comes before the summary of all ranks */
    {"kernels_summary", NAME_ENDING, FILE_COMPANION},
    {"results.stats", NAME_PREFIXED_ENDING, FILE_COMPANION},
    {"stats", NAME_ENDING, FILE_COMPANION},
    {0},
};

const Format rocprof_statistics_format = {
    "kernel statistics",          recognises,          read_statistics, .file_names = file_names,
    .hardware = HARDWARE_AMD_GPU, .is_previewed = true};
