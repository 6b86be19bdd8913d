/* rocprof v2's hcc_ops_trace.csv, in which the kernels and the copies of HIP take turns. */
#include "rocprof_tables.h"

#include <countertop/io/csv/named_csv.h>

static const WantedField wanted[] = {
    {OPERATION_COLUMN, FIELD_TEXT},
    {"Kernel_Name", FIELD_KERNEL, true},
    {"Start_Timestamp", FIELD_WHOLE, true, .is_timestamp = true},
    {"Stop_Timestamp|End_Timestamp", FIELD_WHOLE, true, .is_timestamp = true},
    {"Correlation_ID", FIELD_WHOLE},
};

enum { REQUIRED_COUNT = 4 };

static bool is_header(const Fields *fields)
{
    bool has_all = fields_include(fields, "Domain");
    for (size_t i = 0; i < REQUIRED_COUNT; i++)
        has_all = has_all && fields_include(fields, wanted[i].spellings);
    return has_all;
}

static const HeaderTest header_test = {OPERATION_COLUMN, is_header};

static bool recognises(const Input *input)
{
    return csv_has_header(input, &header_test);
}

static bool read_operations(const Input *input, Task *task)
{
    NamedCsv csv;
    bool done = named_csv_open(&csv, &(NamedCsvForm){&header_test, wanted, COUNT_OF(wanted)}, input, task) &&
                (!csv.times_are_rounded ||
                 error_input(&task->error, input->path, 0,
                             "its timestamps are rounded; use the file as the profiler wrote it"));
    Profile *profile = named_csv_profile(&csv, input);
    done = done && profile_add_operations(profile, input, csv.records, task) &&
           (profile->tables[SUBJECT_DISPATCHES] || profile->tables[SUBJECT_ACTIVITIES] ||
            error_input(&task->error, input->path, 0,
                        "its operations are all barriers, and neither kernels nor copies"));
    if (done)
        input->publish(input, profile);
    else
        profile_release(profile);
    named_csv_done(&csv);
    return done;
}

/* The CSV files of an execution end in its name, and the text files begin with it. */
static const NameRule file_names[] = {
    {"results", NAME_BEGINNING, FILE_TRACE, .lead_name = "results"},
    {"hcc_ops_trace", NAME_BEGINNING, FILE_COMPANION, .lead_name = "results"},
    {"async_copy_trace", NAME_BEGINNING, FILE_COMPANION, .lead_name = "results"},
    {"hip_api_trace", NAME_BEGINNING, FILE_COMPANION, .lead_name = "results"},
    {"hsa_api_trace", NAME_BEGINNING, FILE_COMPANION, .lead_name = "results"},
    {"roctx_trace", NAME_BEGINNING, FILE_COMPANION, .lead_name = "results"},
    {"hcc_ops_trace", NAME_ENDING, FILE_COMPANION},
    {"async_copy_trace", NAME_ENDING, FILE_COMPANION},
    {"roctx_trace", NAME_ENDING, FILE_COMPANION},
    {0},
};

const Format rocprof_operations_format = {
    "rocprof v2 operations",      recognises,          read_operations, .file_names = file_names,
    .hardware = HARDWARE_AMD_GPU, .is_previewed = true};
