/* The CSV traces of rocprofv3 and rocprof v2 that hold copies, API calls and ROCTx ranges. */
#include "rocprof_columns.h"

#include <countertop/io/csv/cells.h>
#include <countertop/io/csv/named_csv.h>
#include <countertop/io/format.h>
#include <countertop/model/activities.h>
#include <countertop/model/sources.h>

enum { NAME, START, END, DOMAIN_NAME, PROCESS, THREAD, CORRELATION, GUID, SOURCE, DESTINATION, WANTED_COUNT };

#define END_SPELLINGS "End_Timestamp|Stop_Timestamp"

static bool is_timed(const Fields *fields)
{
    return fields_include(fields, "Start_Timestamp") && fields_include(fields, END_SPELLINGS);
}

static bool is_header_of_calls(const Fields *fields)
{
    return is_timed(fields) && fields_include(fields, "Domain") && fields_include(fields, "Function");
}

/* Version 2 gives an operation, and no direction. */
static bool is_header_of_copies(const Fields *fields)
{
    return is_timed(fields) && (fields_include(fields, "Direction") ||
                                (fields_include(fields, "Domain") && fields_include(fields, "Operation")));
}

static bool is_header_of_instants(const Fields *fields)
{
    return fields_include(fields, "ROCTX_ID") && fields_include(fields, "Timestamp");
}

static const HeaderTest calls_test = {"Function", is_header_of_calls};
static const HeaderTest copies_test = {"Timestamp", is_header_of_copies};
static const HeaderTest instants_test = {"ROCTX_ID", is_header_of_instants};

static bool recognises(const Input *input)
{
    return csv_has_header(input, &calls_test) || csv_has_header(input, &copies_test) ||
           csv_has_header(input, &instants_test);
}

/* Newer versions write "Agent 4". */
static Value agent_number(Value cell)
{
    return cell.tag == VALUE_TEXT
               ? number_parse_whole(cell_without_prefix(span_of(cell.text), AGENT_PREFIX), DECIMAL_POINT)
               : cell;
}

static bool fill_gpus(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)context, (void)first_row;
    for (size_t row = 0; row < output->rows; row++)
        block_set(output, row,
                  agent_number(copy_gpu(block_get(inputs[0], row), block_get(inputs[1], row),
                                        block_get(inputs[2], row))));
    return true;
}

static void add_gpus(Table *copies, const NamedCsv *csv)
{
    if (!csv->columns[SOURCE] || !csv->columns[DESTINATION]) return;
    const Column inputs[] = {*csv->columns[NAME], *csv->columns[SOURCE], *csv->columns[DESTINATION]};
    table_add_computed(copies, standard_column(COLUMN_GPU),
                       &(Computation){inputs, COUNT_OF(inputs), fill_gpus});
}

static void publish(const NamedCsv *csv, ActivityKind kind, const Input *input)
{
    const ActivityParts parts = {.strings = input->engine->strings,
                                 .kind = kind,
                                 .standard = {[COLUMN_KERNEL] = csv->columns[NAME],
                                              [COLUMN_START] = csv->columns[START],
                                              [COLUMN_END] = csv->columns[END],
                                              [COLUMN_PROCESS] = csv->columns[PROCESS],
                                              [COLUMN_THREAD] = csv->columns[THREAD],
                                              [COLUMN_CORRELATION] = csv->columns[CORRELATION]},
                                 .origin = csv->origin,
                                 .domain = kind == ACTIVITY_API ? csv->columns[DOMAIN_NAME] : NULL,
                                 .domains = rocprof_domain,
                                 .times_are_rounded = csv->times_are_rounded};
    Profile *profile = named_csv_profile(csv, input);
    profile->tables[SUBJECT_ACTIVITIES] = activities_assemble(&parts);
    add_gpus(profile->tables[SUBJECT_ACTIVITIES], csv);
    if (csv->columns[GUID]) {
        profile->process_column = GUID_COLUMN;
        table_add_as(profile->tables[SUBJECT_ACTIVITIES], (Column){GUID_COLUMN, .hidden = true},
                     csv->columns[GUID]);
    }
    input->publish(input, profile);
}

static bool read_activities(const Input *input, Task *task)
{
    const bool calls = csv_has_header(input, &calls_test);
    if (!calls && !csv_has_header(input, &copies_test)) {
        error_input(&task->error, input->path, 0,
                    "a ROCTx trace of rocprof v2, which has no threads and does not tell marks from the "
                    "starts of ranges, so it gives no ranges; rocprofv3 --marker-trace does");
        return input_set_aside(input, ASIDE_SIDE_FILE);
    }
    const bool lanes = input->options->wants_lanes;
    const WantedField wanted[WANTED_COUNT] = {
        [NAME] = {calls ? "Function" : "Direction|Operation", FIELD_TEXT, true},
        [START] = {"Start_Timestamp", FIELD_WHOLE, true, .is_timestamp = true},
        [END] = {END_SPELLINGS, FIELD_WHOLE, true, .is_timestamp = true},
        [DOMAIN_NAME] = {"Domain", FIELD_TEXT, lanes},
        [PROCESS] = {"Process_Id", FIELD_WHOLE},
        [THREAD] = {"Thread_Id", FIELD_WHOLE, lanes},
        [CORRELATION] = {"Correlation_Id", FIELD_WHOLE},
        [GUID] = {GUID_COLUMN, FIELD_TEXT, true},
        [SOURCE] = {"Source_Agent_Id", FIELD_TEXT},
        [DESTINATION] = {"Destination_Agent_Id", FIELD_TEXT},
    };
    NamedCsv csv;
    const bool done = named_csv_open(
        &csv,
        &(NamedCsvForm){calls ? &calls_test : &copies_test, wanted, WANTED_COUNT, .has_raw_names = true},
        input, task);
    if (done) publish(&csv, calls ? ACTIVITY_API : ACTIVITY_COPY, input);
    named_csv_done(&csv);
    return done;
}

static const NameRule file_names[] = {
    {"memory_copy_trace", NAME_ENDING, FILE_COMPANION},
    {"memory_allocation_trace", NAME_ENDING, FILE_COMPANION},
    {"scratch_memory_trace", NAME_ENDING, FILE_COMPANION},
    {"hip_api_trace", NAME_ENDING, FILE_COMPANION},
    {"hsa_api_trace", NAME_ENDING, FILE_COMPANION},
    {"marker_api_trace", NAME_ENDING, FILE_COMPANION},
    {"rccl_api_trace", NAME_ENDING, FILE_COMPANION},
    {"rocdecode_api_trace", NAME_ENDING, FILE_COMPANION},
    {"rocjpeg_api_trace", NAME_ENDING, FILE_COMPANION},
    {"regions_trace", NAME_ENDING, FILE_COMPANION},
    {"graph_launch_trace", NAME_ENDING, FILE_COMPANION},
    {"hip_event_trace", NAME_ENDING, FILE_COMPANION},
    {"hip_trace", NAME_ENDING, FILE_COMPANION},
    {"hsa_trace", NAME_ENDING, FILE_COMPANION},
    {0},
};

const Format rocprof_activities_format = {"rocprof activity trace", recognises, read_activities,
                                          .file_names = file_names, .is_previewed = true};
