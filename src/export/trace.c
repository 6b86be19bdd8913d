/* The timeline's rows in Chrome's Trace Event Format, an event to a line. Its times are microseconds, which
 * readers hold in doubles, so they count from the run's start: only then does a double tell nanoseconds
 * apart. */
#include "trace.h"

#include "json.h"

#include <countertop/analysis/time/lanes.h>
#include <countertop/model/sources.h>

#include <inttypes.h>

/* A thread's events must nest, so a lane whose work overlaps goes on in further threads, up to so many. What
 * none of them has room for becomes asynchronous events, which may overlap freely. */
enum { THREADS_PER_LANE = 16 };

#define LARGEST_EXACT_DOUBLE (INT64_C(1) << 53)

typedef struct ThreadPlace {
    const Activity *activity; /* NULL for a row without usable times */
    uint32_t lane;
    uint32_t thread; /* within the lane; THREADS_PER_LANE for none */
} ThreadPlace;

typedef struct Trace {
    const Lanes *lanes;
    ThreadPlace *places;  /* by row */
    uint32_t *processes;  /* by lane */
    size_t without_times; /* rows */
} Trace;

typedef ARRAY(int64_t) OpenEnds;

static const char *process_name(const Lane *lane)
{
    return lane->gpu ? lane->gpu : lane_is_gpu_work(lane) ? "copies" : "host";
}

/* Viewers treat the id 0 specially, and a thread with its process's id as the main one, so thread ids avoid
 * both. */
static size_t thread_id(const Trace *trace, size_t lane, size_t thread)
{
    return trace->lanes->lanes.count + 1 + lane * THREADS_PER_LANE + thread;
}

static void open_event(Writer *writer, char phase, const char *name, size_t lane, size_t thread)
{
    const Trace *trace = writer->own;
    text_printf(&writer->out, "%s{\"ph\":\"%c\",\"pid\":%u,\"tid\":%zu,\"name\":",
                writer->rows_written++ == 0 ? "\n" : ",\n", phase, trace->processes[lane],
                thread_id(trace, lane, thread));
    json_append_string(&writer->out, name);
}

/* `kind` is process or thread. */
static void write_metadata(Writer *writer, const char *kind, const char *name, size_t lane, size_t thread)
{
    Label event;
    snprintf(event.text, sizeof event.text, "%s_name", kind);
    open_event(writer, 'M', event.text, lane, thread);
    text_add(&writer->out, ",\"args\":{\"name\":");
    json_append_string(&writer->out, name);
    text_add(&writer->out, "}}");
    snprintf(event.text, sizeof event.text, "%s_sort_index", kind);
    open_event(writer, 'M', event.text, lane, thread);
    text_printf(&writer->out, ",\"args\":{\"sort_index\":%zu}}", lane * THREADS_PER_LANE + thread);
}

/* Whether the activity can go on a thread. Only the host's calls and ranges may nest there, because a kernel
 * that runs during another is not part of it. */
static bool fits_thread(OpenEnds *open, const Activity *activity, bool nests)
{
    while (open->count > 0 && open->items[open->count - 1] <= activity->start) open->count--;
    if (open->count > 0 && (!nests || open->items[open->count - 1] < activity->end)) return false;
    ARRAY_PUSH(open, activity->end);
    return true;
}

/* Gives how many threads the chosen rows of the lane take. */
static size_t assign_threads(const Trace *trace, uint32_t index, const RowSet *chosen)
{
    const Lane *lane = &trace->lanes->lanes.items[index];
    const bool nests = !lane_is_gpu_work(lane);
    OpenEnds open[THREADS_PER_LANE] = {0};
    size_t threads = 0;
    for (size_t i = 0; i < lane->activities.count; i++) {
        const Activity *activity = &lane->activities.items[i];
        if (!row_set_has(chosen, activity->row)) continue;
        uint32_t thread = 0;
        while (thread < THREADS_PER_LANE && !fits_thread(&open[thread], activity, nests)) thread++;
        trace->places[activity->row] = (ThreadPlace){activity, index, thread};
        threads = MAX(threads, MIN(thread + 1, THREADS_PER_LANE));
    }
    for (size_t i = 0; i < threads; i++) free(open[i].items);
    return threads;
}

static void write_threads(Writer *writer)
{
    const Trace *trace = writer->own;
    const Sheet *sheet = &writer->result->sheet;
    RowSet *chosen = row_set_none(sheet->table->row_count);
    for (size_t position = 0; position < sheet->row_count; position++)
        if (!writer->only || row_set_has(writer->only, sheet_row(sheet, position)))
            row_set_add(chosen, sheet_row(sheet, position));
    Text name = {0};
    for (uint32_t i = 0, process = 0, named = 0; i < trace->lanes->lanes.count; i++) {
        const Lane *lane = &trace->lanes->lanes.items[i];
        process += i == 0 || strcmp(process_name(lane), process_name(lane - 1)) != 0;
        trace->processes[i] = process;
        for (size_t thread = 0, threads = assign_threads(trace, i, chosen); thread < threads; thread++) {
            if (named != process) write_metadata(writer, "process", process_name(lane), i, 0);
            named = process;
            text_clear(&name);
            text_add(&name, lane->name);
            if (thread > 0) text_printf(&name, " +%zu", thread);
            write_metadata(writer, "thread", text_string(&name), i, thread);
        }
    }
    text_done(&name);
    row_set_release(chosen);
}

static void write_time(Text *out, const char *key, int64_t nanoseconds)
{
    text_printf(out, ",\"%s\":%" PRId64 ".%03" PRId64, key, nanoseconds / 1000, nanoseconds % 1000);
}

/* Missing values are left out, and an integer that a double would round is written as a string. */
static void write_arguments(Writer *writer, Block *const *blocks, size_t row)
{
    Text *out = &writer->out;
    text_add(out, ",\"args\":{");
    for (size_t i = 0, written = 0; i < writer->columns->count; i++) {
        const Value value = block_get(blocks[i], row);
        if (value.tag == VALUE_MISSING) continue;
        if (written++ > 0) text_add_char(out, ',');
        json_append_string(out, writer->columns->items[i].name);
        const bool quoted = value.tag == VALUE_INTEGER &&
                            (value.integer > LARGEST_EXACT_DOUBLE || value.integer < -LARGEST_EXACT_DOUBLE);
        text_add(out, quoted ? ":\"" : ":");
        if (value.tag == VALUE_TEXT)
            json_append_string(out, value.text);
        else
            value_append_exact(out, value);
        if (quoted) text_add_char(out, '"');
    }
    text_add(out, "}}");
}

static void open_activity(Writer *writer, char phase, ThreadPlace assigned, int64_t time)
{
    const Trace *trace = writer->own;
    const Lane *lane = &trace->lanes->lanes.items[assigned.lane];
    open_event(writer, phase, strings_by_id(writer->result->engine->strings)[assigned.activity->kernel],
               assigned.lane, assigned.thread % THREADS_PER_LANE);
    text_printf(&writer->out, ",\"cat\":\"%s\"",
                lane_kind_name(lane->kind == LANE_OTHER ? LANE_API_CALLS : lane->kind));
    if (phase != 'X') text_printf(&writer->out, ",\"id\":\"0x%x\"", assigned.activity->row);
    write_time(&writer->out, "ts", time - trace->lanes->start);
}

static void write_event(Writer *writer, Block *const *blocks, size_t row)
{
    Trace *trace = writer->own;
    const ThreadPlace assigned = trace->places[writer->rows[row]];
    trace->without_times += !assigned.activity;
    if (!assigned.activity) return;
    const bool has_thread = assigned.thread < THREADS_PER_LANE;
    open_activity(writer, has_thread ? 'X' : 'b', assigned, assigned.activity->start);
    if (has_thread) write_time(&writer->out, "dur", assigned.activity->end - assigned.activity->start);
    write_arguments(writer, blocks, row);
    if (has_thread) return;
    open_activity(writer, 'e', assigned, assigned.activity->end);
    text_add_char(&writer->out, '}');
}

/* The columns to write as an event's arguments: those that the query names, or else some details from the
 * files and whatever else the view shows. */
static Table *choose_arguments(const Result *result)
{
    static const ColumnId details[] = {COLUMN_DISPATCH,   COLUMN_CORRELATION,     COLUMN_GRID,
                                       COLUMN_WORKGROUP,  COLUMN_BYTES,           COLUMN_CLOCK_ORIGIN,
                                       COLUMN_PROCESS,    COLUMN_SHAPES,          COLUMN_INPUT_TYPES,
                                       COLUMN_ARGUMENTS,  COLUMN_COLLECTIVE_NAME, COLUMN_MESSAGE_BYTES,
                                       COLUMN_GROUP_SIZE, COLUMN_PROCESS_GROUP,   COLUMN_INNER_CALL};
    static const ColumnId in_event[] = {COLUMN_LANE, COLUMN_START, COLUMN_END, COLUMN_DURATION,
                                        COLUMN_KERNEL};
    Table *own = result->sheet.table;
    if (result->query.columns || result->query.column_pattern) return table_retain(own);
    Table *parts[2];
    size_t count = 0;
    Table *const *tables = result->profile->tables;
    if (tables[SUBJECT_DISPATCHES]) parts[count++] = tables[SUBJECT_DISPATCHES];
    if (tables[SUBJECT_ACTIVITIES]) parts[count++] = tables[SUBJECT_ACTIVITIES];
    Table *files = table_concatenate(parts, count);
    Table *arguments = table_new(own->row_count);
    for (size_t i = 0; i < COUNT_OF(details); i++)
        if (table_standard(files, details[i]) && !table_standard(own, details[i]))
            table_add(arguments, *table_standard(files, details[i]));
    /* A kernel's lane is named after these, but a copy's is not. */
    static const ColumnId places[] = {COLUMN_GPU, COLUMN_QUEUE};
    for (size_t i = 0; tables[SUBJECT_ACTIVITIES] && i < COUNT_OF(places); i++)
        if (table_standard(tables[SUBJECT_ACTIVITIES], places[i]) && !table_standard(own, places[i]))
            table_add(arguments, *table_standard(files, places[i]));
    table_release(files);
    for (size_t i = 0; i < own->columns.count; i++) {
        size_t k = 0;
        while (k < COUNT_OF(in_event) && !column_is(&own->columns.items[i], in_event[k])) k++;
        if (k == COUNT_OF(in_event)) table_add(arguments, own->columns.items[i]);
    }
    return arguments;
}

bool trace_write(Writer *writer, Task *task)
{
    const Result *result = writer->result;
    const Lanes *lanes = profile_lanes(result->engine, result->profile, task);
    if (!lanes) return false;
    Trace trace = {lanes, memory_zeroed(result->sheet.table->row_count, sizeof(ThreadPlace)),
                   memory_new(lanes->lanes.count, sizeof(uint32_t))};
    Table *arguments = choose_arguments(result);
    Writer events = *writer;
    events.columns = &arguments->columns;
    events.own = &trace;
    text_add(&events.out, "{\"traceEvents\":[");
    write_threads(&events);
    const bool done = writer_visit_rows(&events, write_event, task);
    writer->out = events.out;
    text_add(&writer->out, "\n],\n\"displayTimeUnit\":\"ns\",\n\"otherData\":{\"profile\":");
    json_append_string(&writer->out, result->profile->name);
    text_printf(&writer->out, ",\"origin_ns\":\"%" PRId64 "\",\"rows_without_times\":%zu}}\n", lanes->start,
                trace.without_times);
    table_release(arguments);
    free(trace.places);
    free(trace.processes);
    return done;
}

const ExportFormat trace_export = {"trace", "trace.json", .documents = DOCUMENT_TRACE};
