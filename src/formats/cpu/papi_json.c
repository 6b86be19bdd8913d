/* The JSON of PAPI's high-level interface: one rank's threads, each with a record for every call of a region.
 * PAPI 6 has one record for all the calls of a region, and lists the threads and regions in arrays. */
#include "log_lines.h"
#include "run_table.h"
#include "scanning.h"

#include <countertop/io/csv/named_csv.h>
#include <countertop/io/format.h>
#include <countertop/io/json_stream.h>

#define REPORT_TITLE "PAPI-HL Output:" /* above the copy that PAPI_REPORT=1 prints */

enum { LONGEST_LINE = 64 * 1024, LONGEST_PATH = 4096 };
enum {
    RUN,
    MEASUREMENT,
    RANK,
    THREAD,
    THREAD_ID,
    REGION,
    REGION_ID,
    DEPTH,
    PARENT_RUN,
    PATH,
    UNPLACED,
    RUNTIME
};

static void start_runs(RunTable *runs, const Input *input)
{
    const Column identity[] = {
        [RUN] = {standard_name(COLUMN_RUN), .type = COLUMN_TEXT,
                 .meaning = "The region, its id, and its rank and thread."},
        [MEASUREMENT] = {"measurement", .meaning = "Which of PAPI's reports in the log."},
        [RANK] = {standard_name(COLUMN_RANK), .unit = UNIT_LABEL,
                  .meaning = "From the file's name. Outside an MPI job, PAPI draws it at random."},
        [THREAD] = {standard_name(COLUMN_THREAD), .unit = UNIT_LABEL, .axis = AXIS_PLACE},
        [THREAD_ID] = {"thread_id", .unit = UNIT_LABEL, .hidden = true,
                       .meaning = "The id that PAPI 6 wrote for the thread."},
        [REGION] = {standard_name(COLUMN_REGION), .type = COLUMN_TEXT},
        [REGION_ID] = {"region_id", .unit = UNIT_LABEL, .hidden = true,
                       .meaning = "Numbers a thread's regions as it entered them."},
        [DEPTH] = {"depth", .unit = UNIT_LABEL,
                   .meaning = "How many regions enclose this one. Their values include its own."},
        [PARENT_RUN] = {standard_name(COLUMN_PARENT_RUN), .type = COLUMN_TEXT, .hidden = true,
                        .meaning = "The enclosing region's run."},
        [PATH] = {standard_name(COLUMN_REGION_PATH), .type = COLUMN_TEXT, .hidden = true,
                  .meaning = "The enclosing regions, from the outermost, and then this one."},
        [UNPLACED] = {standard_name(COLUMN_UNPLACED_REGION), .type = COLUMN_TEXT, .hidden = true,
                      .meaning = "The region, if it may enclose another or lie inside one."},
        [RUNTIME] = {standard_name(COLUMN_RUNTIME)},
    };
    run_table_init(runs, input, identity, COUNT_OF(identity));
}

/* The keys that lead to a region's value: threads, its thread, regions, its id, its name, and region_value
 * where the program also read the counters on the way. In PAPI 6 the region's name stands before the value's.
 */
enum { KEY_THREAD = 1, KEY_REGIONS, KEY_REGION, KEY_NAME, KEY_READING };

typedef struct Region {
    size_t report;
    Value thread;
    Value id;
    Value parent;
    uint32_t parent_row;
    bool has_timer;
} Region;

typedef struct Reader {
    const Input *input;
    RunTable runs;
    ARRAY(Region) regions;
    HashIndex by_id;
    NameArray levels; /* the events that are not differences between a region's ends */
    const char *processor;
    size_t report;         /* which of a log's, from 1; 0 in a file of JSON */
    size_t listed_threads; /* of PAPI 6, so far */
    Value thread_id;       /* of the latest of those */
    size_t thread_start;   /* its first row */
} Reader;

static const char *intern(const Reader *reader, Span text)
{
    return strings_intern_repaired(reader->input->engine->strings, text);
}

static uint64_t hash_region(size_t report, Value thread, Value id)
{
    return hash_mix(hash_mix(report, (uint64_t)thread.integer), (uint64_t)id.integer);
}

static uint32_t find_region(const Reader *reader, size_t report, Value thread, Value id)
{
    HashProbe probe = hash_probe(&reader->by_id, hash_region(report, thread, id));
    for (uint32_t row = 0; hash_probe_next(&probe, &row);)
        if (reader->regions.items[row].report == report &&
            reader->regions.items[row].thread.integer == thread.integer &&
            reader->regions.items[row].id.integer == id.integer)
            return row;
    return NO_INDEX;
}

static size_t row_for(Reader *reader, Value thread, Value id)
{
    const uint32_t found = find_region(reader, reader->report, thread, id);
    if (found != NO_INDEX) return found;
    const size_t row = reader->runs.cells.row_count++;
    hash_index_add(&reader->by_id, hash_region(reader->report, thread, id), (uint32_t)row);
    ARRAY_PUSH(&reader->regions, (Region){reader->report, thread, id, .parent_row = NO_INDEX});
    builder_set(&reader->runs.cells, THREAD, row, thread);
    builder_set(&reader->runs.cells, REGION_ID, row, id);
    return row;
}

/* PAPI writes its own timer first, as `cycles`. An event of that name gets PAPI's full name for it, because
 * the names of columns ignore case. */
static Column describe_value(const Reader *reader, Region *region, Span key)
{
    const char *name = intern(reader, key);
    if (span_equals(key, span_of("cycles")) && !region->has_timer) {
        region->has_timer = true;
        return (Column){name,
                        .kind = KIND_COUNT,
                        .scope = SCOPE_SHARED,
                        .better = BETTER_LOWER,
                        .is_time = true,
                        .meaning = "Elapsed time in ticks of the processor's timer, and not the cycles that "
                                   "the core ran."};
    }
    if (span_is(key, "region_count"))
        return (Column){name, .kind = KIND_COUNT, .meaning = "How often the thread entered the region."};
    Column column = run_table_event(
        reader->input,
        span_is(key, "cycles") ? strings_printf(reader->input->engine->strings, "perf::%s", name) : name);
    if (names_have(&reader->levels, name)) column.kind = KIND_LEVEL;
    if (span_is(plain_event(key), "task-clock")) {
        column.unit = UNIT_NANOSECONDS;
        column.meaning = "The time that the thread ran, in ns.";
    }
    return column;
}

static size_t column_for(Reader *reader, size_t row, Span key)
{
    const uint32_t known = span_is(key, "cycles") ? NO_INDEX : run_table_find(&reader->runs, key);
    if (known != NO_INDEX && reader->runs.columns.items[known].section == RUN_COUNTERS) return known;
    return run_table_column(&reader->runs, RUN_COUNTERS,
                            describe_value(reader, &reader->regions.items[row], key));
}

static const char *take_count(Reader *reader, size_t row, Span key, const JsonScalar *scalar)
{
    Value value;
    if (!number_parse(scalar->text, DECIMAL_POINT, &value)) return "is not a number";
    run_table_set(&reader->runs, column_for(reader, row, key), row, value, scalar->line);
    if (span_is(key, "real_time_nsec"))
        builder_set(&reader->runs.cells, RUNTIME, row, value_divide(value, value_integer(1000000000)));
    return NULL;
}

static const char *take_region_value(Reader *reader, const JsonScalar *scalar)
{
    const Value thread = number_parse_whole(scalar->keys[KEY_THREAD], DECIMAL_POINT);
    const Value id = number_parse_whole(scalar->keys[KEY_REGION], DECIMAL_POINT);
    if (thread.tag == VALUE_MISSING || id.tag == VALUE_MISSING)
        return "belongs to a thread or region without a number";
    const size_t row = row_for(reader, thread, id);
    const Span key = scalar->keys[KEY_NAME];
    if (span_is(key, "name")) {
        builder_set(&reader->runs.cells, REGION, row, value_text(intern(reader, scalar->text)));
        return NULL;
    }
    if (span_is(key, "parent_region_id")) {
        Value *parent = &reader->regions.items[row].parent;
        *parent = number_parse_whole(scalar->text, DECIMAL_POINT);
        return parent->tag == VALUE_INTEGER ? NULL : "is not a whole number";
    }
    return take_count(reader, row, key, scalar);
}

/* PAPI 6 writes the system's ids, which differ in every run. So threads are numbered as PAPI 7 numbers them.
 */
static const char *take_listed_value(Reader *reader, const JsonScalar *scalar)
{
    const Span *keys = scalar->keys;
    if (scalar->depth == KEY_REGIONS + 1 && span_is(keys[KEY_REGIONS], "id")) {
        reader->listed_threads++;
        reader->thread_id = number_parse_whole(scalar->text, DECIMAL_POINT);
        reader->thread_start = reader->regions.count;
        return NULL;
    }
    const size_t key = KEY_NAME + 1;
    const bool is_value =
        scalar->depth == key + 1 || (scalar->depth == key + 2 && span_is_among(keys[key + 1], "total avg"));
    if (!is_value || !span_is(keys[KEY_REGIONS], "regions")) return NULL;
    if (reader->listed_threads == 0) return "belongs to a thread without an id";
    const Value name = value_text(intern(reader, keys[KEY_NAME]));
    const size_t count = reader->regions.count;
    const bool continues = count > reader->thread_start &&
                           value_compare(run_table_get(&reader->runs, REGION, count - 1), name) == 0;
    const size_t row = row_for(reader, value_integer(reader->listed_threads - 1),
                               value_integer(count - continues - reader->thread_start));
    builder_set(&reader->runs.cells, REGION, row, name);
    builder_set(&reader->runs.cells, THREAD_ID, row, reader->thread_id);
    if (row > reader->thread_start) {
        builder_set(&reader->runs.cells, UNPLACED, row - 1, run_table_get(&reader->runs, REGION, row - 1));
        builder_set(&reader->runs.cells, UNPLACED, row, name);
    }
    return take_count(reader, row, keys[key], scalar);
}

static const char *take_scalar(void *context, const JsonScalar *scalar)
{
    Reader *reader = context;
    const Span *keys = scalar->keys;
    if (scalar->depth == 1 && span_is(keys[0], "cpu_info")) reader->processor = intern(reader, scalar->text);
    if ((scalar->depth == 2 || (scalar->depth == 3 && span_is(keys[2], "type"))) &&
        span_is(keys[0], "event_definitions") && !span_is(scalar->text, "delta"))
        ARRAY_PUSH(&reader->levels, intern(reader, keys[1]));
    if (scalar->depth > KEY_REGIONS && span_is(keys[0], "threads") && span_is(keys[KEY_THREAD], "[]"))
        return take_listed_value(reader, scalar);
    const bool is_value = scalar->depth == KEY_NAME + 1 ||
                          (scalar->depth == KEY_READING + 1 && span_is(keys[KEY_READING], "region_value"));
    return is_value && span_is(keys[0], "threads") && span_is(keys[KEY_REGIONS], "regions")
               ? take_region_value(reader, scalar)
               : NULL;
}

/* PAPI calls the file rank_000003.json. Outside an MPI job, PAPI 6 draws letters too, and they are no rank.
 */
static Value rank_of(const Input *input)
{
    const char *name = strstr(input_base_name(input), "rank_");
    Value rank = value_missing();
    if (name) {
        const char *digits = name + strlen("rank_");
        const size_t length = strspn(digits, "0123456789");
        if (!is_letter(digits[length])) number_parse((Span){digits, length}, DECIMAL_POINT, &rank);
    }
    return rank;
}

static void name_rows(Reader *reader)
{
    const Value rank = rank_of(reader->input);
    const Label rank_label = label_number(rank, UNIT_LABEL, EVERY_DIGIT);
    for (size_t row = 0; row < reader->regions.count; row++) {
        const Region *region = &reader->regions.items[row];
        const Value name = run_table_get(&reader->runs, REGION, row);
        const char *run = strings_printf(
            reader->input->engine->strings, "%s #%s%s%s t%s", name.tag == VALUE_TEXT ? name.text : "region",
            label_number(region->id, UNIT_LABEL, EVERY_DIGIT).text, value_is_number(rank) ? " r" : "",
            rank_label.text, label_number(region->thread, UNIT_LABEL, EVERY_DIGIT).text);
        if (reader->report > 1) {
            run = strings_printf(reader->input->engine->strings, "#%zu %s", region->report, run);
            builder_set(&reader->runs.cells, MEASUREMENT, row, value_integer(region->report));
        }
        builder_set(&reader->runs.cells, RUN, row, value_text(run));
        builder_set(&reader->runs.cells, RANK, row, rank);
    }
}

/* A region is entered after the one that encloses it, so its id is greater, and parents form no cycle. */
static void find_parents(Reader *reader)
{
    const Input *input = reader->input;
    for (size_t row = 0; row < reader->regions.count; row++) {
        Region *region = &reader->regions.items[row];
        if (!value_is_number(region->parent) || region->parent.integer < 0) continue;
        if (region->parent.integer < region->id.integer)
            region->parent_row = find_region(reader, region->report, region->thread, region->parent);
        if (region->parent_row == NO_INDEX)
            notices_tally(input->notices, (Tally){input->path, "no parent", row, 1, 0},
                          "the parent of %s is not an earlier region, so it is put at the top",
                          run_table_get(&reader->runs, RUN, row).text);
        else
            builder_set(&reader->runs.cells, PARENT_RUN, row,
                        run_table_get(&reader->runs, RUN, region->parent_row));
    }
}

/* A region that calls itself keeps its path, as does one that is nested too deep to show. */
static void place_under_parent(Reader *reader, uint32_t row)
{
    RunTable *runs = &reader->runs;
    const uint32_t parent = reader->regions.items[row].parent_row;
    const Value name = run_table_get(runs, REGION, row);
    Value path = parent == NO_INDEX ? name : run_table_get(runs, PATH, parent);
    if (parent != NO_INDEX && path.tag == VALUE_TEXT && name.tag == VALUE_TEXT &&
        value_compare(name, run_table_get(runs, REGION, parent)) != 0 && strlen(path.text) < LONGEST_PATH)
        path = value_text(
            strings_printf(reader->input->engine->strings, "%s" REGION_SEPARATOR "%s", path.text, name.text));
    builder_set(&runs->cells, PATH, row, path);
    builder_set(&runs->cells, DEPTH, row,
                value_integer(parent == NO_INDEX ? 0 : run_table_get(runs, DEPTH, parent).integer + 1));
}

/* The file may list a region before its parent. */
static void place_regions(Reader *reader)
{
    IndexArray waiting = {0};
    for (uint32_t row = 0; row < reader->regions.count; row++) {
        for (uint32_t at = row;
             at != NO_INDEX && run_table_get(&reader->runs, DEPTH, at).tag == VALUE_MISSING;
             at = reader->regions.items[at].parent_row)
            ARRAY_PUSH(&waiting, at);
        while (waiting.count > 0) place_under_parent(reader, waiting.items[--waiting.count]);
    }
    free(waiting.items);
}

static bool publish(Reader *reader, Error *error)
{
    const Input *input = reader->input;
    if (reader->regions.count == 0) return error_input(error, input->path, 0, "PAPI recorded no regions");
    name_rows(reader);
    find_parents(reader);
    if (reader->listed_threads == 0) place_regions(reader);
    Profile *profile = profile_new(input->name, input->path, input->notices);
    profile->description = reader->processor;
    profile->tables[SUBJECT_RUNS] = run_table_snapshot(&reader->runs, reader->regions.count);
    input->publish(input, profile);
    return true;
}

/* Collects the reports in a job's log. Each ends at the first brace that is not indented. */
typedef struct Log {
    LogLines lines;
    Reader *reader;
    Task *task;
    bool has_title; /* since the latest report */
    bool follows_brace;
    uint64_t report_line; /* 0 between reports */
    Text report;
    bool has_failed;
} Log;

static void take_log_line(void *context, Span line)
{
    Log *log = context;
    if (log->has_failed) return;
    if (log->report_line == 0) {
        const bool follows_brace = log->follows_brace;
        log->follows_brace = span_is(span_trim(line), "{");
        log->has_title |= holds(line, REPORT_TITLE);
        if (!follows_brace ||
            !(log->has_title || holds(line, "\"papi_version\"") || holds(line, "\"cpu in mhz\"")))
            return;
        log->has_title = log->follows_brace = false;
        log->report_line = log->lines.number - 1;
        text_add(&log->report, "{\n");
    }
    const bool is_last = span_starts_with(line, "}");
    text_append(&log->report, is_last ? span_of("}") : line);
    text_add_char(&log->report, '\n');
    if (!is_last) return;
    log->reader->report++;
    log->reader->listed_threads = 0;
    log->has_failed = !json_read_scalars(log->lines.input, log->task,
                                         &(JsonExcerpt){text_span(&log->report), log->report_line},
                                         take_scalar, log->reader);
    text_clear(&log->report);
    log->report_line = 0;
}

static bool read_log(Reader *reader, Task *task)
{
    const Input *input = reader->input;
    Log log = {.reader = reader, .task = task};
    log.lines = (LogLines){input, LONGEST_LINE, take_log_line, &log};
    const bool done = log_lines_read(&log.lines, task, UINT64_MAX);
    if (done) log_lines_finish(&log.lines);
    if (done && log.report_line > 0)
        notices_add(input->notices, input->path, log.report_line,
                    "this report is cut short, and is left out");
    log_lines_done(&log.lines);
    text_done(&log.report);
    return done && !log.has_failed;
}

static bool has_keys(const Input *input)
{
    return json_has_key(input, "papi_version") || json_has_key(input, "parent_region_id") ||
           (json_has_key(input, "region_count") && json_has_key(input, "threads") &&
            json_has_key(input, "regions") && json_has_key(input, "cycles"));
}

static bool has_report(const Input *input)
{
    return holds(input->head, REPORT_TITLE) && has_keys(input);
}

/* Whether the line is indented, and has a bracket or a key first. */
static bool is_inner_line(Span line)
{
    const Span text = span_trim(line);
    if (text.length == 0) return true;
    if (text.bytes == line.bytes) return false;
    if (text.bytes[0] != '"') return strchr("{}[]", text.bytes[0]) && text.length <= strlen("},");
    const char *closing = memchr(text.bytes + 1, '"', text.length - 1);
    return closing && closing + 1 < text.bytes + text.length && closing[1] == ':';
}

/* As PAPI itself writes a rank's file. */
static bool is_one_report(const Input *input)
{
    Span rest = span_trim(input->head);
    Span line;
    if (!span_next_line(&rest, &line) || !span_is(line, "{") ||
        !(span_starts_with(span_trim(rest), "\"papi_version\"") ||
          span_starts_with(span_trim(rest), "\"cpu in mhz\"")))
        return false;
    while (span_next_line(&rest, &line) && is_inner_line(line)) continue;
    return rest.length == 0 && span_is(line, "}") && has_keys(input);
}

static bool read_regions(const Input *input, Task *task)
{
    Reader reader = {input};
    start_runs(&reader.runs, input);
    const bool is_log = has_report(input) || !has_keys(input);
    bool done = is_log ? read_log(&reader, task) : json_read_scalars(input, task, NULL, take_scalar, &reader);
    done = (done || input->is_preview) && publish(&reader, &task->error); /* a preview ends within the JSON */
    run_table_done(&reader.runs);
    hash_index_done(&reader.by_id);
    free(reader.regions.items);
    free(reader.levels.items);
    return done;
}

const Format papi_json_format = {"PAPI high-level JSON", has_keys,
                                 read_regions,           .in_logs = true,
                                 .owns = is_one_report,  .follows_script = has_report,
                                 .is_previewed = true};
