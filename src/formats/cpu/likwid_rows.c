#include "likwid_rows.h"

#include "intervals.h"

enum { RUN, REGION, GROUP, TIME, HOST, RANK, THREAD, GPU, POSITION, CALLS, RUNTIME, TABLE, MEASUREMENT };

void likwid_rows_init(LikwidRows *rows, const Input *input)
{
    const Column identity[] = {
        [RUN] = {standard_name(COLUMN_RUN), .type = COLUMN_TEXT,
                 .meaning = "The number is that of the table of events, or of the interval, in the file."},
        [REGION] = {standard_name(COLUMN_REGION), .type = COLUMN_TEXT},
        [GROUP] = {standard_name(COLUMN_GROUP), .type = COLUMN_TEXT,
                   .meaning = "likwid's performance group."},
        [TIME] = {"time_s"},
        [HOST] = {standard_name(COLUMN_HOST), .type = COLUMN_TEXT, .axis = AXIS_PLACE},
        [RANK] = {standard_name(COLUMN_RANK)},
        [THREAD] = {standard_name(COLUMN_THREAD), .unit = UNIT_LABEL, .axis = AXIS_PLACE,
                    .meaning = "The hardware thread."},
        [GPU] = {standard_name(COLUMN_GPU), .unit = UNIT_LABEL, .axis = AXIS_PLACE},
        [POSITION] = {"thread_position", .unit = UNIT_LABEL, .axis = AXIS_PLACE,
                      .meaning = "Which of the measured threads, from 1. The file lacks their numbers."},
        [CALLS] = {"call count", .kind = KIND_COUNT, .meaning = "How often the thread entered the region."},
        [RUNTIME] = {standard_name(COLUMN_RUNTIME)},
        [TABLE] = {"event_table", .unit = UNIT_LABEL, .axis = AXIS_PERIOD, .hidden = true,
                   .meaning = "Which table of events in the file. Its threads ran side by side."},
        [MEASUREMENT] = {"measurement", .is_supplement = true,
                         .meaning = "Which call of likwid in the file."},
    };
    *rows = (LikwidRows){0};
    run_table_init(&rows->table, input, identity, COUNT_OF(identity));
    intervals_init(&rows->intervals);
}

void likwid_rows_done(LikwidRows *rows)
{
    run_table_done(&rows->table);
    builder_done(&rows->intervals);
}

void likwid_lines_done(LikwidLines *lines)
{
    free(lines->lines.items);
    free(lines->values.items);
}

bool likwid_parse_value(Span cell, DecimalMark mark, Value *value)
{
    if (number_parse(cell, mark, value)) return true;
    *value = value_missing();
    return span_is_among(cell, "nil inf -inf +inf -nan +nan");
}

static StringPool *strings_of(const LikwidRows *rows)
{
    return rows->table.input->engine->strings;
}

static void add_numbered(Text *name, const char *prefix, Value number)
{
    if (value_is_number(number))
        text_printf(name, " %s%s", prefix, label_number(number, UNIT_LABEL, EVERY_DIGIT).text);
}

static Value in_nanoseconds(Value seconds)
{
    return value_is_number(seconds) ? value_real(round(value_to_real(seconds) * 1e9)) : seconds;
}

static void add_row(LikwidRows *rows, const LikwidBlock *block, const LikwidPlace *place)
{
    StringPool *strings = strings_of(rows);
    const size_t row = rows->table.cells.row_count++;
    Text where = {0};
    add_numbered(&where, "r", place->rank);
    add_numbered(&where, "t", place->thread);
    add_numbered(&where, "gpu", place->gpu);
    add_numbered(&where, "p", place->position);
    const char *subject = block->region ? block->region : block->group;
    const Value values[] = {
        [RUN] = value_text(strings_printf(strings, "%s%s#%zu%s", subject ? subject : "", subject ? " " : "",
                                          block->number, text_string(&where))),
        [REGION] = value_text(block->region),
        [GROUP] = value_text(block->group),
        [TIME] = block->end_s,
        [HOST] = place->host,
        [RANK] = place->rank,
        [THREAD] = place->thread,
        [GPU] = place->gpu,
        [POSITION] = place->position,
        [TABLE] = value_integer(block->number),
        [MEASUREMENT] = value_integer(block->measurement)};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (values[i].tag != VALUE_MISSING) builder_set(&rows->table.cells, i, row, values[i]);
    if (value_is_number(block->end_s)) {
        const char *lane = block->measurement > 1
                               ? strings_printf(strings, "#%zu%s", block->measurement, text_string(&where))
                               : strings_intern(strings, span_trim(text_span(&where)));
        intervals_set(&rows->intervals, strings, row, lane, in_nanoseconds(block->start_s),
                      in_nanoseconds(block->end_s));
    }
    text_done(&where);
}

void likwid_rows_add(LikwidRows *rows, LikwidBlock *block, const LikwidPlace *places, size_t count)
{
    block->first_row = rows->table.cells.row_count;
    block->row_count = count;
    rows->has_measurements |= block->measurement > 1;
    for (size_t i = 0; i < count; i++) add_row(rows, block, &places[i]);
}

bool likwid_rows_are_at(const LikwidRows *rows, const LikwidBlock *block, const LikwidPlace *places,
                        size_t count)
{
    if (count != block->row_count) return false;
    for (size_t i = 0; i < count; i++) {
        const Value values[] = {places[i].host, places[i].rank, places[i].thread, places[i].gpu};
        for (size_t j = 0; j < COUNT_OF(values); j++)
            if (value_compare(values[j], run_table_get(&rows->table, HOST + j, block->first_row + i)) != 0)
                return false;
    }
    return true;
}

static void set_where_missing(LikwidRows *rows, size_t column, size_t row, Value value, uint64_t line)
{
    if (!value_is_number(run_table_get(&rows->table, column, row)))
        run_table_set(&rows->table, column, row, value, line);
}

static void set_values(LikwidRows *rows, const LikwidBlock *block, size_t column, const LikwidLines *lines,
                       size_t index)
{
    for (size_t i = 0; i < block->row_count; i++)
        set_where_missing(rows, column, block->first_row + i,
                          lines->values.items[index * block->row_count + i],
                          lines->lines.items[index].number);
}

void likwid_rows_default_runtime(LikwidRows *rows, const LikwidBlock *block)
{
    const Value length_ns = value_subtract(in_nanoseconds(block->end_s), in_nanoseconds(block->start_s));
    for (size_t i = 0; i < block->row_count; i++)
        set_where_missing(rows, RUNTIME, block->first_row + i,
                          value_divide(length_ns, value_integer(1000000000)), 0);
}

static Column describe_event(const LikwidRows *rows, const LikwidLine *line)
{
    const Input *input = rows->table.input;
    Column column = run_table_event(input, line->name);
    const SchemaEntry *by_counter =
        line->counter ? schema_find(input->engine->schema, VOCABULARY_LIKWID_COUNTERS, line->counter) : NULL;
    if (by_counter) schema_apply(by_counter, &column);
    return column;
}

static Column describe_metric(const LikwidRows *rows, const char *name)
{
    Column column = {name, .kind = KIND_LEVEL, .scope = SCOPE_ROW};
    schema_describe(rows->table.input->engine->schema, VOCABULARY_LIKWID_METRICS, &column);
    column.meaning =
        column.scope == SCOPE_ROW && !column.group_formula
            ? "A quotient that likwid worked out for each thread. The file lacks its formula, so "
              "a group has it only if its threads agree; derive it from the events instead."
            : "A metric that likwid worked out for each thread.";
    return column;
}

/* MBOX2C1:EDGEDETECT is counter 1 of the unit MBOX2, with an option. */
static bool split_counter(const char *counter, Span *unit, const char **options)
{
    size_t end = strcspn(counter, ":");
    *options = counter + end;
    while (end > 0 && is_digit(counter[end - 1])) end--;
    if (end < 2 || counter + end == *options || counter[end - 1] != 'C' || !is_digit(counter[end - 2]))
        return false;
    *unit = (Span){counter, end - 1};
    return true;
}

/* Whether two lines of an event counted the same thing in different units, such as memory channels. A
 * timeline names no counters, so there the event itself must be known to lie outside the cores. */
static bool are_parts(const LikwidRows *rows, const LikwidLine *a, const LikwidLine *b)
{
    const Column column = describe_event(rows, b);
    if (column.kind != KIND_COUNT || column.scope != SCOPE_SOCKET) return false;
    if (!a->counter || !b->counter) return true;
    Span units[2];
    const char *options[2];
    return split_counter(a->counter, &units[0], &options[0]) &&
           split_counter(b->counter, &units[1], &options[1]) && !span_equals(units[0], units[1]) &&
           strcmp(options[0], options[1]) == 0;
}

static bool have_same_values(const LikwidBlock *block, const LikwidLines *lines, const IndexArray *copies)
{
    const Value *values = lines->values.items;
    for (size_t i = 1; i < copies->count; i++)
        for (size_t row = 0; row < block->row_count; row++)
            if (value_compare(values[copies->items[0] * block->row_count + row],
                              values[copies->items[i] * block->row_count + row]) != 0)
                return false;
    return true;
}

/* An event that was asked for twice keeps its plain name, for the metrics, if both counters agree. */
static void add_common_value(LikwidRows *rows, const LikwidBlock *block, const LikwidLines *lines,
                             const IndexArray *copies)
{
    Column column = describe_event(rows, &lines->lines.items[copies->items[0]]);
    if (column.scope != SCOPE_OWN || !have_same_values(block, lines, copies)) return;
    column.is_supplement = true;
    set_values(rows, block, run_table_column(&rows->table, RUN_COUNTERS, column), lines, copies->items[0]);
}

static bool are_all_parts(const LikwidRows *rows, const LikwidLines *lines, const IndexArray *alike)
{
    for (size_t i = 1; i < alike->count; i++)
        if (!are_parts(rows, &lines->lines.items[alike->items[i - 1]], &lines->lines.items[alike->items[i]]))
            return false;
    return true;
}

/* likwid shows nan for a channel that the machine lacks, so the total is that of the others. */
static void add_total(LikwidRows *rows, const LikwidBlock *block, const LikwidLines *lines,
                      const IndexArray *parts)
{
    const LikwidLine *first = &lines->lines.items[parts->items[0]];
    Column described = describe_event(rows, first);
    described.is_supplement = true;
    described.meaning = "The total of the units that counted it, such as the memory channels.";
    const size_t column = run_table_column(&rows->table, RUN_COUNTERS, described);
    for (size_t row = 0; row < block->row_count; row++) {
        Value total = value_missing();
        for (size_t i = 0; i < parts->count; i++) {
            const Value part = lines->values.items[parts->items[i] * block->row_count + row];
            if (value_is_number(part)) total = value_is_number(total) ? value_add(total, part) : part;
        }
        set_where_missing(rows, column, block->first_row + row, total, first->number);
    }
}

/* An event that the table has several times gets a column for each. */
static void take_event(LikwidRows *rows, const LikwidBlock *block, const LikwidLines *lines, size_t index)
{
    const LikwidLine *line = &lines->lines.items[index];
    IndexArray alike = {0};
    size_t copy = 0;
    for (uint32_t i = 0; i < lines->lines.count; i++) {
        if (lines->lines.items[i].name == line->name) ARRAY_PUSH(&alike, i);
        if (i == index) copy = alike.count;
    }
    Column column = describe_event(rows, line);
    if (alike.count > 1)
        column.name = line->counter ? strings_printf(strings_of(rows), "%s:%s", line->name, line->counter)
                                    : strings_printf(strings_of(rows), "%s:%zu", line->name, copy);
    /* This is how likwid-mpirun gives a region's calls. */
    if (span_is(span_of(line->name), "Region calls")) {
        set_values(rows, block, CALLS, lines, index);
        column.hidden = true;
    }
    set_values(rows, block, run_table_column(&rows->table, RUN_COUNTERS, column), lines, index);
    if (copy > 1 && copy == alike.count)
        (are_all_parts(rows, lines, &alike) ? add_total : add_common_value)(rows, block, lines, &alike);
    free(alike.items);
}

void likwid_rows_take(LikwidRows *rows, const LikwidBlock *block, LikwidTable table, LikwidLines *lines)
{
    for (size_t i = 0; i < lines->lines.count &&
                       input_allows_column(rows->table.input, lines->lines.count, "events and metrics");
         i++) {
        const char *name = lines->lines.items[i].name;
        const bool is_runtime =
            span_is(span_of(name), table == LIKWID_REGION_INFO ? "RDTSC Runtime [s]" : LIKWID_RUNTIME);
        if (is_runtime) set_values(rows, block, RUNTIME, lines, i);
        if (table == LIKWID_METRICS)
            set_values(rows, block, run_table_column(&rows->table, RUN_FIGURES, describe_metric(rows, name)),
                       lines, i);
        else if (table == LIKWID_EVENTS && !is_runtime)
            take_event(rows, block, lines, i);
        else if (span_is(span_of(name), "call count"))
            set_values(rows, block, CALLS, lines, i);
    }
    lines->lines.count = lines->values.count = 0;
}

void likwid_rows_leave_out(LikwidRows *rows, uint64_t line, const char *why)
{
    const Input *input = rows->table.input;
    notices_tally(input->notices, (Tally){input->path, why, rows->lines_left_out++, 1, line},
                  "the line is left out: %s", why);
}

Profile *likwid_rows_profile(LikwidRows *rows)
{
    const Input *input = rows->table.input;
    const size_t row_count = rows->table.cells.row_count;
    for (size_t row = 0; !rows->has_measurements && row < row_count; row++)
        builder_set(&rows->table.cells, MEASUREMENT, row, value_missing());
    Profile *profile = profile_new(input->name, input->path, input->notices);
    profile->description = rows->processor;
    profile->rows_left_out = rows->lines_left_out;
    profile->tables[SUBJECT_RUNS] = run_table_snapshot(&rows->table, row_count);
    profile->tables[SUBJECT_ACTIVITIES] = intervals_table(&rows->intervals, profile->tables[SUBJECT_RUNS]);
    return profile;
}
