/* The CSV of likwid-perfctr -O: stacked tables, each with a column per hardware thread. A table of events
 * starts a row for each thread, and the table of metrics after it adds to those rows. */
#include "run_table.h"

#include <countertop/base/number.h>
#include <countertop/io/delimited.h>
#include <countertop/io/ending.h>
#include <countertop/io/format.h>

enum { RUN, REGION, GROUP, THREAD, CALLS, RUNTIME, TABLE };

static void start_runs(RunTable *runs, const Input *input)
{
    const Column identity[] = {
        [RUN] = {standard_name(COLUMN_RUN), .type = COLUMN_TEXT,
                 .meaning = "The number is that of the table of events in the file."},
        [REGION] = {standard_name(COLUMN_REGION), .type = COLUMN_TEXT},
        [GROUP] = {standard_name(COLUMN_GROUP), .type = COLUMN_TEXT,
                   .meaning = "likwid's performance group."},
        [THREAD] = {standard_name(COLUMN_THREAD), .unit = UNIT_LABEL, .axis = AXIS_PLACE,
                    .meaning = "The hardware thread."},
        [CALLS] = {"call count", .kind = KIND_COUNT, .meaning = "How often the thread entered the region."},
        [RUNTIME] = {standard_name(COLUMN_RUNTIME)},
        [TABLE] = {"event_table", .unit = UNIT_LABEL, .axis = AXIS_PERIOD, .hidden = true,
                   .meaning = "Which table of events in the file. Its threads ran side by side."},
    };
    run_table_init(runs, input, identity, COUNT_OF(identity));
}

typedef enum TableKind { TABLE_NONE, TABLE_EVENTS, TABLE_METRICS, TABLE_STATISTICS } TableKind;

/* TABLE,[Region NAME,]Group 1 Raw,GROUP,LINES */
typedef struct Title {
    TableKind kind;
    char delimiter;
    const char *region; /* may be NULL */
    const char *group;
    size_t promised; /* lines under its header */
    uint64_t line;
} Title;

typedef struct Reader {
    const Input *input;
    RunTable runs;
    Fields cells;
    Text joined;
    Span rest; /* of the text */
    uint64_t line;
    DecimalMark mark;
    Ending ending;
    const char *processor;
    Title title;
    Title events; /* the latest table of events */
    size_t event_tables;
    size_t first_row; /* of that table */
    bool has_header;
    size_t lines_read;
    NameArray repeated; /* the events that the table has on several counters */
    size_t lines_left_out;
} Reader;

/* Without the empty cells that pad the line. */
static bool split(Fields *cells, Span line, char delimiter)
{
    if (!fields_split_line(cells, line, delimiter)) return false;
    cells->spans.count = fields_filled(cells);
    return cells->spans.count > 0;
}

/* Leaves the line's cells in `cells`. */
static TableKind split_title(Fields *cells, Span line, char *delimiter)
{
    line = span_trim(line);
    if (!span_starts_with(span_trim(span_after(line, span_starts_with(line, "\""))), "TABLE"))
        return TABLE_NONE;
    size_t word = 0;
    while (word < line.length && !strchr(",;\t|", line.bytes[word])) word++;
    if (word == line.length) return TABLE_NONE;
    *delimiter = line.bytes[word];
    if (!*delimiter || !split(cells, line, *delimiter) || cells->spans.count < 4 ||
        !span_is(cells->spans.items[0], "TABLE"))
        return TABLE_NONE;
    const Span what = cells->spans.items[cells->spans.count - 3];
    if (!span_starts_with(what, "Group ")) return TABLE_NONE;
    if (span_ends_with(what, " Raw")) return TABLE_EVENTS;
    if (span_ends_with(what, " Metric")) return TABLE_METRICS;
    return span_ends_with(what, " STAT") ? TABLE_STATISTICS : TABLE_NONE;
}

/* likwid quotes nothing, so a name with commas takes several cells. */
static const char *join_cells(Reader *reader, size_t first, size_t end)
{
    text_clear(&reader->joined);
    for (size_t i = first; i < end; i++) {
        if (i > first) text_add_char(&reader->joined, ',');
        text_append(&reader->joined, reader->cells.spans.items[i]);
    }
    return strings_intern_repaired(reader->input->engine->strings, text_span(&reader->joined));
}

static void end_table(Reader *reader)
{
    const Title *title = &reader->title;
    if ((title->kind == TABLE_EVENTS || title->kind == TABLE_METRICS) && reader->lines_read < title->promised)
        notices_add(reader->input->notices, reader->input->path, title->line,
                    "the table has %zu of its %zu lines", reader->lines_read, title->promised);
    reader->title.kind = TABLE_NONE;
}

static void begin_table(Reader *reader, TableKind kind, char delimiter)
{
    end_table(reader);
    const size_t count = reader->cells.spans.count;
    Title title = {kind, delimiter, NULL, join_cells(reader, count - 2, count - 1), .line = reader->line};
    const char *region = join_cells(reader, 1, count - 3);
    if (span_starts_with(span_of(region), "Region "))
        title.region = strings_intern_text(reader->input->engine->strings, region + strlen("Region "));
    title.promised = strtoull(join_cells(reader, count - 1, count), NULL, 10);
    reader->title = title;
    reader->has_header = false;
    reader->lines_read = 0;
    const bool continues = kind == TABLE_METRICS && reader->events.kind == TABLE_EVENTS &&
                           title.region == reader->events.region && title.group == reader->events.group;
    if (kind == TABLE_STATISTICS) return;
    reader->events = title;
    if (continues) return;
    reader->event_tables++;
    reader->first_row = reader->runs.cells.row_count;
}

static size_t thread_count(const Reader *reader)
{
    return reader->runs.cells.row_count - reader->first_row;
}

/* "HWThread 3", or "Core 3" in older versions. */
static Value thread_of(Span heading)
{
    Span word;
    Value number = value_missing();
    if (span_next_word(&heading, &word)) number_parse(heading, DECIMAL_POINT, &number);
    return number;
}

static void add_row(Reader *reader, Value thread)
{
    TableBuilder *cells = &reader->runs.cells;
    const Title *title = &reader->title;
    const size_t row = cells->row_count++;
    const char *run = strings_printf(reader->input->engine->strings, "%s #%zu t%s",
                                     title->region ? title->region : title->group, reader->event_tables,
                                     label_number(thread, UNIT_LABEL, EVERY_DIGIT).text);
    builder_set(cells, RUN, row, value_text(run));
    builder_set(cells, REGION, row, value_text(title->region));
    builder_set(cells, GROUP, row, value_text(title->group));
    builder_set(cells, THREAD, row, thread);
    builder_set(cells, TABLE, row, value_integer(reader->event_tables));
}

/* The first header of a group makes its rows, and the others must agree with it. */
static bool take_threads(Reader *reader, size_t first, Error *error)
{
    const Span *cells = reader->cells.spans.items;
    const size_t count = reader->cells.spans.count - MIN(first, reader->cells.spans.count);
    if (thread_count(reader) == 0)
        for (size_t i = 0; i < count; i++) add_row(reader, thread_of(cells[first + i]));
    bool agrees = count == thread_count(reader);
    for (size_t i = 0; agrees && i < count; i++)
        agrees = value_compare(thread_of(cells[first + i]),
                               run_table_get(&reader->runs, THREAD, reader->first_row + i)) == 0;
    return agrees || error_input(error, reader->input->path, reader->line,
                                 "the threads are not those of the table before");
}

static void find_repeated_events(Reader *reader)
{
    NameArray seen = {0};
    reader->repeated.count = 0;
    Span rest = reader->rest;
    Span line;
    while (seen.count < reader->title.promised && span_next_line(&rest, &line)) {
        if (!split(&reader->cells, line, reader->title.delimiter)) continue;
        const char *name = join_cells(reader, 0, 1);
        if (span_is(span_of(name), "TABLE")) break;
        if (names_have(&seen, name)) ARRAY_PUSH(&reader->repeated, name);
        ARRAY_PUSH(&seen, name);
    }
    free(seen.items);
}

static void leave_out(Reader *reader, const char *why)
{
    notices_tally(reader->input->notices,
                  (Tally){reader->input->path, why, reader->lines_left_out++, 1, reader->line},
                  "the line is left out: %s", why);
}

static bool is_value(const Reader *reader, Span cell, Value *value)
{
    return number_parse(cell, reader->mark, value) || span_is(cell, "nil") || span_ends_with(cell, "inf") ||
           span_ends_with(cell, "nan");
}

/* A metric's name may have commas, but does not end in a number after one. */
static bool has_extra_values(const Reader *reader, size_t name_cells)
{
    const size_t before = reader->cells.spans.count - thread_count(reader);
    return before > name_cells && (reader->title.kind == TABLE_EVENTS ||
                                   is_value(reader, reader->cells.spans.items[before - 1], &(Value){0}));
}

/* Reads the cells that end the line into `values`, one for each thread. */
static bool parse_values(Reader *reader, size_t name_cells, Value *values)
{
    const size_t count = thread_count(reader);
    if (reader->cells.spans.count < name_cells + count) {
        leave_out(reader, "it lacks a value for some thread");
        return false;
    }
    if (has_extra_values(reader, name_cells)) {
        leave_out(reader, "it has more values than there are threads");
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (is_value(reader, reader->cells.spans.items[reader->cells.spans.count - count + i], &values[i]))
            continue;
        leave_out(reader, "a value is not a number");
        return false;
    }
    return true;
}

static void set_values(Reader *reader, size_t column, const Value *values)
{
    for (size_t i = 0; i < thread_count(reader); i++)
        if (!value_is_number(run_table_get(&reader->runs, column, reader->first_row + i)))
            run_table_set(&reader->runs, column, reader->first_row + i, values[i], reader->line);
}

static Column describe_event(const Reader *reader, const char *name, const char *counter)
{
    const Engine *engine = reader->input->engine;
    Column column = run_table_event(reader->input, name);
    const SchemaEntry *by_counter = schema_find(engine->schema, VOCABULARY_LIKWID_COUNTERS, counter);
    if (by_counter) schema_apply(by_counter, &column);
    if (names_have(&reader->repeated, name))
        column.name = strings_printf(engine->strings, "%s:%s", name, counter);
    return column;
}

static Column describe_metric(const Reader *reader, const char *name)
{
    Column column = {name, .kind = KIND_LEVEL, .scope = SCOPE_ROW};
    schema_describe(reader->input->engine->schema, VOCABULARY_LIKWID_METRICS, &column);
    column.meaning =
        column.scope == SCOPE_ROW && !column.group_formula
            ? "A quotient that likwid worked out for each thread. The file lacks its formula, so "
              "a group has it only if its threads agree; derive it from the events instead."
            : "A metric that likwid worked out for each thread.";
    return column;
}

static void take_measurement(Reader *reader, const Value *values)
{
    const size_t name_cells = reader->cells.spans.count - thread_count(reader);
    const bool is_event = reader->title.kind == TABLE_EVENTS;
    const char *name = join_cells(reader, 0, name_cells - is_event);
    if (span_is(span_of(name), "Runtime (RDTSC) [s]")) {
        set_values(reader, RUNTIME, values);
        if (is_event) return;
    }
    const Column column = is_event
                              ? describe_event(reader, name, join_cells(reader, name_cells - 1, name_cells))
                              : describe_metric(reader, name);
    set_values(reader, run_table_column(&reader->runs, is_event ? RUN_COUNTERS : RUN_FIGURES, column),
               values);
}

static void take_values(Reader *reader)
{
    const Span first = reader->cells.spans.items[0];
    Value *values = memory_new(thread_count(reader), sizeof *values);
    if (reader->has_header) {
        const bool is_event = reader->title.kind == TABLE_EVENTS;
        if (parse_values(reader, 1 + is_event, values)) take_measurement(reader, values);
        /* What has no name and number is the program's output, and none of the table's lines. */
        Value last;
        const Fields *cells = &reader->cells;
        reader->lines_read +=
            cells->spans.count > 1 && is_value(reader, cells->spans.items[cells->spans.count - 1], &last);
        if (reader->lines_read == reader->title.promised) end_table(reader);
    } else if (span_is(first, "call count") || span_is(first, "RDTSC Runtime [s]")) {
        if (parse_values(reader, 1, values))
            set_values(reader, span_is(first, "call count") ? CALLS : RUNTIME, values);
    }
    free(values);
}

static bool take_line(Reader *reader, Span line, Error *error)
{
    char delimiter = ',';
    const TableKind kind = split_title(&reader->cells, line, &delimiter);
    if (kind != TABLE_NONE) {
        begin_table(reader, kind, delimiter);
        return true;
    }
    if (span_starts_with(line, "CPU name:,") && split(&reader->cells, line, ','))
        reader->processor = join_cells(reader, 1, reader->cells.spans.count);
    if (reader->title.kind == TABLE_NONE &&
        (span_starts_with(line, "Event,Counter,") || span_starts_with(line, "Metric,")))
        leave_out(reader, "it heads a table that has no readable title");
    if (span_starts_with(line, "STRUCT") || span_starts_with(line, "TABLE,")) end_table(reader);
    if (reader->title.kind == TABLE_NONE || reader->title.kind == TABLE_STATISTICS ||
        !split(&reader->cells, line, reader->title.delimiter))
        return true;
    const Span first = reader->cells.spans.items[0];
    if (span_is(first, "Region Info")) return take_threads(reader, 1, error);
    if (!reader->has_header && (span_is(first, "Event") || span_is(first, "Metric"))) {
        reader->has_header = true;
        if (!take_threads(reader, 1 + span_is(first, "Event"), error)) return false;
        if (reader->title.kind == TABLE_EVENTS) find_repeated_events(reader);
        return true;
    }
    if (reader->rest.length == 0 && reader->ending == ENDING_DOUBTFUL)
        ending_note_doubt(reader->input->notices, reader->input->path, reader->line);
    take_values(reader);
    return true;
}

static bool publish(Reader *reader, Error *error)
{
    const Input *input = reader->input;
    end_table(reader);
    if (reader->runs.cells.row_count == 0)
        return error_input(error, input->path, reader->title.line, "likwid's tables name no threads");
    Profile *profile = profile_new(input->name, input->path, input->notices);
    profile->description = reader->processor;
    profile->rows_left_out = reader->lines_left_out;
    profile->tables[SUBJECT_RUNS] = run_table_snapshot(&reader->runs, reader->runs.cells.row_count);
    input->publish(input, profile);
    return true;
}

/* The delimiter of the first table, or NUL. */
static char find_delimiter(Span text)
{
    Fields cells = {0};
    bool found = false;
    char delimiter = ',';
    for (Span line; !found && span_next_line(&text, &line);)
        found = split_title(&cells, line, &delimiter) != TABLE_NONE;
    fields_done(&cells);
    return (char)(found ? delimiter : '\0');
}

static DecimalMark find_mark(Fields *cells, Span text, char delimiter)
{
    MarkEvidence evidence = {0};
    for (Span line; span_next_line(&text, &line);)
        if (split(cells, line, delimiter))
            mark_evidence_add(&evidence, cells->spans.items[cells->spans.count - 1]);
    return mark_evidence_verdict(&evidence);
}

static bool read_tables(const Input *input, Task *task)
{
    Text text = {0};
    bool done = input_read_all(input, task, &text);
    Reader reader = {input, .rest = text_span(&text)};
    const char delimiter = find_delimiter(input->head);
    reader.mark = find_mark(&reader.cells, input->head, delimiter);
    done =
        done && ending_judge(input->bytes, task, input->head_start + text.length, delimiter, &reader.ending);
    start_runs(&reader.runs, input);
    for (Span line; done && span_next_line(&reader.rest, &line);) {
        reader.line++;
        done = task_continues(task) && take_line(&reader, line, &task->error);
    }
    done = done && publish(&reader, &task->error);
    run_table_done(&reader.runs);
    fields_done(&reader.cells);
    text_done(&reader.joined);
    free(reader.repeated.items);
    text_done(&text);
    return done;
}

static bool recognises(const Input *input)
{
    return find_delimiter(input->head) != '\0';
}

const Format likwid_format = {"likwid-perfctr CSV",         recognises,         read_tables,
                              .follows_script = recognises, .writer = "likwid", .list_order = 5};
