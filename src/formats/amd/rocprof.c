/* rocprof CSV of every generation: a row per dispatch, or a row per dispatch and counter. */
#include "long_passes.h"
#include "rocprof_columns.h"
#include "xcc_rows.h"

#include <countertop/base/host.h>
#include <countertop/io/csv/csv_file.h>
#include <countertop/io/csv/named_csv.h>
#include <countertop/io/csv/pivot.h>
#include <countertop/io/format.h>
#include <countertop/model/reading.h>

enum {
    FIRST_CHUNKS = 2, /* scanning starts with little, so that the first rows show at once */
    MOST_CHUNKS = 64, /* between two chances of a snapshot */
    MOST_UNWATCHED_CHUNKS = 256,
    UNWATCHED_GROWTH = 16, /* few steps, since each starts its helpers anew */
    SAMPLED_DISPATCHES = 16,
    SNAPSHOT_INTERVAL_NS = 200000000,
    WORK_PER_SNAPSHOT_COST = 8,
};

typedef struct Reader {
    const Input *input;
    CsvFile *file;
    size_t fields[STANDARD_COLUMN_COUNT]; /* NO_FIELD where the file has none */
    bool is_long;
    bool has_guids; /* in the first field */
    bool times_are_rounded;
} Reader;

/* In the long form, records that agree in these are one dispatch. */
static const ColumnId identifying_columns[] = {COLUMN_DISPATCH, COLUMN_KERNEL, COLUMN_GPU, COLUMN_PROCESS};

static bool is_header(const Fields *fields)
{
    /* Each launch in a trace of API calls has the word "kernel", so such lines are rejected cheaply first. */
    size_t named = 0;
    while (named < fields->spans.count && !rocprof_name_means(fields->spans.items[named], COLUMN_KERNEL))
        named++;
    if (named == fields->spans.count) return false;
    bool has[STANDARD_COLUMN_COUNT + 1] = {false};
    for (size_t i = 0; i < fields->spans.count; i++) has[rocprof_column_id(fields->spans.items[i])] = true;
    return has[COLUMN_KERNEL] && (has[COLUMN_DISPATCH] || has[COLUMN_START] || has[COLUMN_DURATION]);
}

static const HeaderTest header_test = {"kernel", is_header};

static bool recognises(const Input *input)
{
    return csv_has_header(input, &header_test);
}

static void find_standard_fields(Reader *reader, const CsvLayout *layout)
{
    for (size_t id = 0; id < STANDARD_COLUMN_COUNT; id++) reader->fields[id] = NO_FIELD;
    for (size_t i = 0; i < layout->fields.count; i++) {
        const char *name = layout->fields.items[i].name;
        const ColumnId id = name ? rocprof_column_id(span_of(name)) : COLUMN_NONE;
        if (id == COLUMN_NONE) continue;
        /* Beside Dispatch_ID, a column called Index is a spreadsheet's. */
        const size_t earlier = reader->fields[id];
        if (earlier == NO_FIELD || span_is(span_of(layout->fields.items[earlier].name), "index"))
            reader->fields[id] = i;
    }
    reader->is_long =
        reader->fields[COLUMN_COUNTER_NAME] != NO_FIELD && reader->fields[COLUMN_COUNTER_VALUE] != NO_FIELD;
}

/* rocprofv3 writes a GPU as 2 or as Agent 2. */

static FieldType type_for(ColumnId id, const CsvField *field)
{
    switch (id) {
    case COLUMN_KERNEL: return FIELD_KERNEL;
    case COLUMN_COUNTER_NAME: return FIELD_TEXT;
    case COLUMN_COUNTER_VALUE: return FIELD_NUMBER;
    case COLUMN_GPU:
        return field->type == FIELD_NUMBER || span_starts_with(span_of(field->example), AGENT_PREFIX " ")
                   ? FIELD_WHOLE
                   : FIELD_TEXT;
    case COLUMN_DISPATCH:
    case COLUMN_QUEUE:
    case COLUMN_THREAD:
    case COLUMN_CORRELATION:
    case COLUMN_PROCESS: return field->type == FIELD_TEXT ? FIELD_TEXT : FIELD_WHOLE;
    default: return FIELD_WHOLE;
    }
}

static bool is_key(const Reader *reader, ColumnId id)
{
    switch (id) {
    case COLUMN_KERNEL:
    case COLUMN_START:
    case COLUMN_END:
    case COLUMN_ENQUEUED:
    case COLUMN_COMPLETED: return true;
    case COLUMN_DURATION: return reader->fields[COLUMN_END] == NO_FIELD;
    case COLUMN_PROCESS:
    case COLUMN_COUNTER_NAME: return reader->is_long;
    case COLUMN_DISPATCH:
    case COLUMN_GPU: return reader->is_long || reader->input->options->wants_lanes;
    case COLUMN_QUEUE: return reader->input->options->wants_lanes;
    default: return false;
    }
}

static void check_rounding(Reader *reader, const CsvLayout *layout)
{
    const size_t fields[] = {reader->fields[COLUMN_START], reader->fields[COLUMN_END]};
    for (size_t i = 0; i < COUNT_OF(fields) && !reader->times_are_rounded; i++)
        reader->times_are_rounded =
            fields[i] != NO_FIELD &&
            csv_times_are_rounded(&layout->fields.items[fields[i]], layout->header_line, reader->input);
}

static bool has_field(const CsvLayout *layout, const char *name)
{
    for (size_t i = 0; i < layout->fields.count; i++)
        if (layout->fields.items[i].name && span_is(span_of(layout->fields.items[i].name), name)) return true;
    return false;
}

/* rocpd's converter leads each row with the Guid of its process. rocprof-compute's long form names no
 * process, and its Guids tell the passes apart. */
static void find_guids(Reader *reader, CsvLayout *layout)
{
    CsvField *first = &layout->fields.items[0];
    reader->has_guids = first->name && span_is(span_of(first->name), GUID_COLUMN) &&
                        first->type == FIELD_TEXT &&
                        (!reader->is_long || reader->fields[COLUMN_PROCESS] != NO_FIELD);
    first->is_key |= reader->has_guids;
}

/* A channel is named by its counter. Of a wide file's other columns, only the standard ones are likely to be
 * read. */
static void mark_wanted(const Reader *reader, CsvLayout *layout)
{
    enum { FEW_FIELDS = 32 };
    const ReadOptions *options = reader->input->options;
    for (CsvField *field = layout->fields.items; field < ARRAY_END(&layout->fields); field++)
        field->is_wanted = (options->wants_all_numbers && layout->fields.count <= FEW_FIELDS) ||
                           (options->named_columns && field->name &&
                            memmem(options->named_columns, strlen(options->named_columns), field->name,
                                   strcspn(field->name, "[")));
    for (ColumnId id = 0; options->wants_all_numbers && id < STANDARD_COLUMN_COUNT; id++)
        if (reader->fields[id] != NO_FIELD) layout->fields.items[reader->fields[id]].is_wanted = true;
    layout->is_read_once = options->wants_only_kernels && !reader->input->is_found;
    layout->omits_checkpoints = options->wants_only_kernels || options->wants_all_numbers;
}

static bool open_file(Reader *reader, Error *error)
{
    CsvLayout layout;
    if (!csv_layout_read(&layout, reader->input, &header_test, error)) return false;
    find_standard_fields(reader, &layout);
    check_rounding(reader, &layout);
    for (ColumnId id = 0; id < STANDARD_COLUMN_COUNT; id++) {
        if (reader->fields[id] == NO_FIELD) continue;
        CsvField *field = &layout.fields.items[reader->fields[id]];
        field->type = type_for(id, field);
        field->is_key = is_key(reader, id);
        if (id == COLUMN_GPU && field->type == FIELD_WHOLE) field->prefix = AGENT_PREFIX;
    }
    find_guids(reader, &layout);
    mark_wanted(reader, &layout);
    layout.name_field = reader->fields[COLUMN_KERNEL];
    layout.dialect.raw_field = layout.name_field + 1;
    if (reader->is_long && reader->fields[COLUMN_COUNTER_VALUE] == reader->fields[COLUMN_COUNTER_NAME] + 1)
        layout.varying_field = reader->fields[COLUMN_COUNTER_NAME];
    const uint64_t line = layout.header_line;
    const bool is_sampled =
        reader->is_long && reader->fields[COLUMN_START] == NO_FIELD && has_field(&layout, "Timestamp");
    reader->file = csv_file_new(reader->input, &layout);
    if (is_sampled)
        return error_input(
            error, reader->input->path, line,
            "counters that were sampled over time (SPM) cannot be opened; rocprofv3 --pmc counts "
            "them for each dispatch");
    /* With only one of the two, each counter's row would pass for a dispatch. */
    const bool has_names = reader->fields[COLUMN_COUNTER_NAME] != NO_FIELD;
    if (has_names != (reader->fields[COLUMN_COUNTER_VALUE] != NO_FIELD))
        return error_input(error, reader->input->path, line, "a row per counter, but no %s column",
                           has_names ? "Counter_Value" : "Counter_Name");
    return !reader->is_long || reader->fields[COLUMN_DISPATCH] != NO_FIELD ||
           error_input(error, reader->input->path, line,
                       "a row per counter, but no Dispatch_Id to join them by");
}

static bool pivot_long_form(const Reader *reader, const Table *records, const uint32_t *bounds, Task *task,
                            Pivot *pivot)
{
    const Column *columns = records->columns.items;
    PivotRequest request = {.records = records,
                            .name = &columns[reader->fields[COLUMN_COUNTER_NAME]],
                            .value = &columns[reader->fields[COLUMN_COUNTER_VALUE]],
                            .file = reader->input->path,
                            .notices = reader->input->notices,
                            .first = bounds[0],
                            .end = bounds[1]};
    for (size_t i = 0; i < COUNT_OF(identifying_columns); i++)
        if (reader->fields[identifying_columns[i]] != NO_FIELD)
            ARRAY_PUSH(&request.keys, columns[reader->fields[identifying_columns[i]]]);
    if (reader->has_guids) ARRAY_PUSH(&request.keys, columns[0]);
    const bool done = pivot_records(&request, task, pivot);
    free(request.keys.items);
    return done;
}

/* The counters of the long form share one field, so each is sampled on its own. */
static bool add_counters(const Schema *schema, DispatchParts *parts, const Column *counters, size_t count,
                         Task *task)
{
    if (count == 0) return true;
    uint32_t rows[SAMPLED_DISPATCHES];
    for (uint32_t i = 0; i < SAMPLED_DISPATCHES; i++) rows[i] = i;
    const size_t row_count = MIN(counters[0].source->row_count, SAMPLED_DISPATCHES);
    Block **samples = memory_new(count, sizeof *samples);
    const bool done = columns_gather(task, counters, count, rows, row_count, samples);
    for (size_t i = 0; done && i < count; i++) {
        Column counter = counters[i];
        rocprof_classify(schema, &counter, !memchr(samples[i]->tags, VALUE_REAL, row_count));
        counter.is_counter = true;
        ARRAY_PUSH(&parts->others, counter);
    }
    blocks_release(samples, count);
    free(samples);
    return done;
}

static bool keeps_its_name(const Reader *reader, size_t field)
{
    for (ColumnId id = 0; id < STANDARD_COLUMN_COUNT; id++)
        if (reader->fields[id] == field && dispatches_lead_with(id)) return false;
    return !reader->is_long ||
           (field != reader->fields[COLUMN_COUNTER_NAME] && field != reader->fields[COLUMN_COUNTER_VALUE]);
}

/* `rows` has a row per dispatch, and leads with the file's fields. */
static Table *assemble(const Reader *reader, const Table *rows, Origin origin, Task *task)
{
    const CsvLayout *layout = csv_file_layout(reader->file);
    const Column *columns = rows->columns.items;
    DispatchParts parts = {reader->input->engine->strings, .origin = origin,
                           .times_are_rounded = reader->times_are_rounded};
    for (size_t id = 0; id < STANDARD_COLUMN_COUNT; id++)
        parts.standard[id] = reader->fields[id] == NO_FIELD ? NULL : &columns[reader->fields[id]];
    for (size_t i = 0; i < layout->fields.count; i++) {
        Column column = columns[i];
        if (column.hidden || !keeps_its_name(reader, i)) continue;
        rocprof_classify(reader->input->engine->schema, &column, layout->fields.items[i].looks_counted);
        ARRAY_PUSH(&parts.others, column);
    }
    const bool done = add_counters(reader->input->engine->schema, &parts, columns + layout->fields.count,
                                   rows->columns.count - layout->fields.count, task) &&
                      (!csv_file_is_scanned(reader->file) || dispatches_check_clocks(&parts, task));
    Table *table = done ? rocprof_assemble(&parts) : NULL;
    free(parts.others.items);
    return table;
}

static Table *assemble_wide(const Reader *reader, const Table *records, Origin origin, Task *task)
{
    Table *rows = assemble(reader, records, origin, task);
    if (!rows || !table_find(rows, XCC_COLUMN) || reader->fields[COLUMN_DISPATCH] == NO_FIELD) return rows;
    Table *table = dispatches_add_up_xccs(rows, reader->input, task);
    table_release(rows);
    return table;
}

/* `bounds` has the first record and the end. */
static Table *assemble_long(const Reader *reader, const Table *records, const uint32_t *bounds, Origin origin,
                            Task *task)
{
    Pivot pivot;
    if (!pivot_long_form(reader, records, bounds, task, &pivot)) return NULL;
    origin.record_map = pivot.first_records;
    Table *table = assemble(reader, pivot.table, origin, task);
    table_release(pivot.table);
    return table;
}

/* Where a file names its processes, they are not taken for passes: they may be ranks. */
static bool find_passes(const Reader *reader, const Table *records, Task *task, IndexArray *bounds)
{
    const size_t *fields = reader->fields;
    const Column *columns = records->columns.items;
    ARRAY_PUSH(bounds, 0);
    const bool done = fields[COLUMN_PROCESS] != NO_FIELD || fields[COLUMN_START] == NO_FIELD ||
                      long_passes_find(&columns[fields[COLUMN_DISPATCH]], &columns[fields[COLUMN_START]],
                                       &columns[fields[COLUMN_COUNTER_NAME]], task, bounds);
    ARRAY_PUSH(bounds, (uint32_t)records->row_count);
    return done;
}

static Table *dispatches_so_far(const Reader *reader, const Table *records, Task *task)
{
    const Origin origin = {reader->input->path, reader->input->time_notices, records->columns.items[0].source,
                           .partial = !csv_file_is_scanned(reader->file)};
    if (!reader->is_long) return assemble_wide(reader, records, origin, task);
    IndexArray bounds = {0};
    Join passes = {0};
    bool done = find_passes(reader, records, task, &bounds);
    for (size_t i = 0; done && i + 1 < bounds.count; i++) {
        Table *pass = assemble_long(reader, records, bounds.items + i, origin, task);
        done = pass != NULL;
        if (done) ARRAY_PUSH(&passes.parts, (JoinPart){pass});
    }
    Table *table = done ? long_passes_join(&passes, bounds.items, &origin, reader->input, task) : NULL;
    for (size_t i = 0; i < passes.parts.count; i++) table_release(passes.parts.items[i].table);
    join_done(&passes);
    free(bounds.items);
    return table;
}

/* Sets `*published` unless there are no rows yet. */
static bool publish_snapshot(const Reader *reader, Task *task, bool *published)
{
    const Input *input = reader->input;
    const bool partial = !csv_file_is_scanned(reader->file);
    Table *records = csv_file_table(reader->file);
    *published = records->row_count > 0;
    Table *dispatches = *published ? dispatches_so_far(reader, records, task) : NULL;
    table_release(records);
    if (!*published)
        return partial || csv_refuse_empty(csv_file_layout(reader->file)->header_line,
                                           csv_file_left_out(reader->file), input, &task->error);
    if (!dispatches) return false;
    Profile *profile = profile_new(input->name, input->path, input->notices);
    profile->tables[SUBJECT_DISPATCHES] = dispatches;
    profile->rows_left_out = csv_file_left_out(reader->file).count;
    profile->process_column = reader->has_guids ? GUID_COLUMN : NULL;
    profile->partial = partial;
    profile->following = csv_file_is_caught_up(reader->file);
    input->publish(input, profile);
    return true;
}

static bool scan_and_publish(const Reader *reader, Task *task)
{
    const bool is_watched = reader->input->options->progressive;
    const size_t most = is_watched ? MOST_CHUNKS : MOST_UNWATCHED_CHUNKS;
    const size_t growth = is_watched ? 2 : UNWATCHED_GROWTH;
    const int64_t began = host_clock();
    int64_t next_snapshot = 0;
    for (size_t chunks = FIRST_CHUNKS; !csv_file_is_scanned(reader->file);
         chunks = MIN(chunks * growth, most)) {
        if (!csv_file_scan(reader->file, task, chunks)) return false;
        const int64_t before = host_clock();
        /* A later snapshot is not worth its queries if the whole is nearly there. */
        const int64_t percent = task->control ? task->control->percent : 0;
        const bool is_nearly_done =
            next_snapshot > 0 && (before - began) * (100 - percent) < SNAPSHOT_INTERVAL_NS * percent;
        const bool due = is_watched && before >= next_snapshot && !is_nearly_done;
        bool published = false;
        if ((due || csv_file_is_scanned(reader->file)) && !publish_snapshot(reader, task, &published))
            return false;
        const int64_t after = host_clock();
        if (published)
            next_snapshot = after + MAX((after - before) * WORK_PER_SNAPSHOT_COST, SNAPSHOT_INTERVAL_NS);
    }
    return true;
}

static bool publish_live(void *reader, Task *task)
{
    return publish_snapshot(reader, task, &(bool){false});
}

static bool starts_live(const Input *input)
{
    return csv_can_follow(input, &header_test);
}

static bool read_rocprof(const Input *input, Task *task)
{
    Reader reader = {.input = input};
    const bool nested = task->nested;
    task->nested = true; /* progress is that of the whole file, and not of each scan */
    const bool done = open_file(&reader, &task->error) &&
                      (input->is_live ? csv_file_follow(reader.file, input, task, publish_live, &reader)
                                      : scan_and_publish(&reader, task));
    task->nested = nested;
    csv_file_release(reader.file);
    return done;
}

/* rocprof-compute writes a folder for each workload, and rocprofv3 a prefix for each execution. */
static const NameRule file_names[] = {
    {"pmc_perf", NAME_WHOLE, FILE_JOINED},
    {"pmc_perf_", NAME_NUMBERED, FILE_PASS},
    {"pmc_perf_SQ", NAME_START, FILE_LEVEL_PASS},
    {"SQ_", NAME_START, FILE_LEVEL_PASS},
    {"SQC_", NAME_START, FILE_LEVEL_PASS},
    {"timestamps", NAME_WHOLE, FILE_TIMESTAMPS},
    {"kernel_trace", NAME_ENDING, FILE_TRACE},
    {"counter_collection", NAME_ENDING, FILE_COMPANION},
    {"counter_collection_trace", NAME_ENDING, FILE_COMPANION},
    {"pc_sampling_host_trap", NAME_ENDING, FILE_COMPANION},
    {"pc_sampling_stochastic", NAME_ENDING, FILE_COMPANION},
    {0},
};

static const WorkloadFolder workload_folder = {
    .markers = "sysinfo.csv pmc_perf.csv",
    /* rocprof-compute's settings and logs, its copies of a pass, and what its analysis leaves behind. */
    .leftovers =
        "perfmon log.txt *_error_log.csv profiling_config.yaml torch_trace* ml_api_trace* prev_analysis "
        "pmc_kernel_top.csv pmc_dispatch_info.csv empirRoof*",
    .listed_first = "pmc_perf",
    .optional_start = "results_",
    .pass_folders = "pmc_ pass_",
    .process_extension = ".db",
};

const Format rocprof_format = {"rocprof CSV",
                               recognises,
                               read_rocprof,
                               .starts_live = starts_live,
                               .number_prefix = AGENT_PREFIX,
                               .file_names = file_names,
                               .folder = &workload_folder,
                               .live_name = "rocprof's dispatches",
                               .hardware = HARDWARE_AMD_GPU};
