#include "perf_rows.h"

#include "intervals.h"

#include <countertop/base/number.h>
#include <countertop/model/event_names.h>

#include <math.h>

#define LONGEST_ORDINARY 1.5 /* interval, in periods */

struct PerfEvent {
    ARRAY(bool) seen; /* on each row of the moment, since a missing count is a count too */
    size_t seen_from; /* the start of that moment */
    uint32_t counted; /* columns, or 0 while there is none */
    uint32_t stddev;
};

enum {
    RUN,
    MEASUREMENT,
    COMMAND,
    TIME,
    CGROUP,
    PLACES = CGROUP, /* add a scope other than PERF_ALL */
    TIMES = PLACES + PERF_SCOPE_COUNT,
    ELAPSED_STDDEV = TIMES + PERF_SYSTEM + 1,
    REPEATS,
};

static void start_runs(RunTable *runs, const Input *input)
{
    const Column identity[] = {
        [RUN] = {standard_name(COLUMN_RUN), .type = COLUMN_TEXT},
        [MEASUREMENT] = {"measurement"},
        [COMMAND] = {"command", .type = COLUMN_TEXT},
        [TIME] = {"time_s"},
        [CGROUP] = {"cgroup", .type = COLUMN_TEXT, .axis = AXIS_PLACE},
        [PLACES + PERF_CPU] = {"cpu", .unit = UNIT_LABEL, .axis = AXIS_PLACE},
        [PLACES + PERF_CORE] = {"core", .type = COLUMN_TEXT, .axis = AXIS_PLACE},
        [PLACES + PERF_CACHE] = {"cache", .type = COLUMN_TEXT, .axis = AXIS_PLACE},
        [PLACES + PERF_CLUSTER] = {"cluster", .type = COLUMN_TEXT, .axis = AXIS_PLACE},
        [PLACES + PERF_DIE] = {"die", .type = COLUMN_TEXT, .axis = AXIS_PLACE},
        [PLACES + PERF_SOCKET] = {"socket", .type = COLUMN_TEXT, .axis = AXIS_PLACE},
        [PLACES + PERF_NODE] = {"node", .type = COLUMN_TEXT, .axis = AXIS_PLACE},
        [PLACES + PERF_THREAD] = {standard_name(COLUMN_THREAD), .type = COLUMN_TEXT, .axis = AXIS_PLACE},
        [PLACES + PERF_PORT] = {"port", .type = COLUMN_TEXT, .axis = AXIS_PLACE},
        [TIMES + PERF_ELAPSED] = {standard_name(COLUMN_RUNTIME)},
        [TIMES + PERF_USER] = {"user_s"},
        [TIMES + PERF_SYSTEM] = {"sys_s"},
        [ELAPSED_STDDEV] = {"runtime_s" STDDEV_SUFFIX, .hidden = true},
        [REPEATS] = {"repeats", .hidden = true},
    };
    run_table_init(runs, input, identity, COUNT_OF(identity));
}

void perf_rows_init(PerfRows *rows, const Input *input)
{
    *rows = (PerfRows){0};
    start_runs(&rows->table, input);
    intervals_init(&rows->intervals);
}

void perf_rows_done(PerfRows *rows)
{
    run_table_done(&rows->table);
    builder_done(&rows->intervals);
    for (size_t i = 0; i < rows->events.count; i++) free(rows->events.items[i].seen.items);
    free(rows->events.items);
    free(rows->rows.items);
    hash_index_done(&rows->moment_lanes);
}

static StringPool *strings_of(const PerfRows *rows)
{
    return rows->table.input->engine->strings;
}

static void set(PerfRows *rows, size_t column, size_t row, Value value)
{
    builder_set(&rows->table.cells, column, row, value);
}

static Value in_seconds(Value nanoseconds)
{
    return value_divide(nanoseconds, value_integer(1000000000));
}

void perf_rows_announce(PerfRows *rows, const char *command, Value repeats)
{
    rows->repeats = repeats;
    rows->is_open = false;
    rows->is_announced = true;
    rows->command = command;
}

bool perf_rows_in_intervals(const PerfRows *rows)
{
    return rows->is_open && value_is_number(rows->rows.items[rows->moment_start].end_ns);
}

/* Whether a span of time is that of two or more intervals. perf itself may be late, and its counts then cover
 * the longer time, but it is not late by whole periods. The margin grows with the periods' own scatter. */
static bool is_several_periods(double periods)
{
    return periods > LONGEST_ORDINARY && fabs(periods - round(periods)) <= 0.1 + 0.01 * periods;
}

/* perf writes only an interval's end. It began at the end of the one above, unless lines were lost. */
static Value start_of_interval(PerfRows *rows, Value end_ns, uint64_t line)
{
    const bool is_first = rows->moment_number == 1;
    const Value start_ns = is_first ? value_integer(0) : rows->rows.items[rows->moment_start - 1].end_ns;
    const Value length_ns = value_subtract(end_ns, start_ns);
    const double periods = is_first ? 1 : value_to_real(length_ns) / value_to_real(rows->period_ns);
    /* Where the file starts in the middle of a run, only the second interval shows the period. */
    if (periods <= LONGEST_ORDINARY && (periods >= 1 / LONGEST_ORDINARY || rows->moment_number == 2)) {
        rows->period_ns = length_ns;
    } else if (is_several_periods(periods)) {
        const Input *input = rows->table.input;
        notices_tally(input->notices, (Tally){input->path, "lost interval", rows->gaps++, 1, line},
                      "intervals are absent before this one, so its length is unknown and it has no rates");
        return value_missing();
    }
    return start_ns;
}

/* Where the file starts in the middle of a run, its first interval did not start at 0. The second shows how
 * long one takes, once a third shows that the second was not the short last one. */
static void check_first_interval(PerfRows *rows)
{
    const PerfRow *second = &rows->rows.items[rows->moment_start];
    if (!value_is_number(second->start_ns) ||
        value_to_real(second->start_ns) <=
            LONGEST_ORDINARY * value_to_real(value_subtract(second->end_ns, second->start_ns)))
        return;
    rows->described_rows = MIN(rows->described_rows, rows->measurement_start);
    for (size_t row = rows->measurement_start; row < rows->moment_start; row++) {
        rows->rows.items[row].start_ns = value_missing();
        set(rows, TIMES + PERF_ELAPSED, row, value_missing());
    }
}

static void begin_moment(PerfRows *rows, bool begins_measurement)
{
    if (begins_measurement) {
        if (++rows->measurement == 2) rows->described_rows = 0; /* names now need the number */
        rows->measurement_start = rows->rows.count;
        rows->moment_number = 0;
    }
    if (++rows->moment_number == 3) check_first_interval(rows);
    rows->is_open = true;
    rows->moment_start = rows->rows.count;
    rows->earlier_counts = begins_measurement ? 0 : rows->moment_counts;
    rows->moment_counts = 0;
    hash_index_done(&rows->moment_lanes);
    rows->moment_lanes = (HashIndex){0};
}

static const char *lane_of(const PerfRows *rows, const PerfReading *reading)
{
    const char *place = strings_intern_present(strings_of(rows), reading->place);
    const char *cgroup = strings_intern_present(strings_of(rows), reading->cgroup);
    if (reading->scope == PERF_CPU) place = strings_printf(strings_of(rows), "CPU%s", place);
    if (place && cgroup) return strings_printf(strings_of(rows), "%s %s", place, cgroup);
    return place ? place : cgroup;
}

static void add_row(PerfRows *rows, const PerfReading *reading, const char *lane)
{
    const size_t row = rows->table.cells.row_count++;
    PerfRow added = {rows->measurement, lane, .end_ns = reading->time_ns};
    if (value_is_number(added.end_ns)) added.start_ns = rows->moment_start_ns;
    ARRAY_PUSH(&rows->rows, added);
    set(rows, COMMAND, row, value_text(rows->command));
    set(rows, REPEATS, row, rows->repeats);
    set(rows, TIME, row, in_seconds(added.end_ns));
    set(rows, TIMES + PERF_ELAPSED, row, in_seconds(value_subtract(added.end_ns, added.start_ns)));
    set(rows, CGROUP, row, value_text(strings_intern_present(strings_of(rows), reading->cgroup)));
    Value place = value_text(strings_intern_present(strings_of(rows), reading->place));
    if (reading->scope == PERF_CPU) number_parse(reading->place, DECIMAL_POINT, &place);
    if (reading->scope != PERF_ALL) set(rows, PLACES + reading->scope, row, place);
}

static size_t find_row(PerfRows *rows, const PerfReading *reading)
{
    const char *lane = lane_of(rows, reading);
    const uint64_t hash = lane ? hash_span(span_of(lane)) : 0;
    HashProbe probe = hash_probe(&rows->moment_lanes, hash);
    for (uint32_t row = 0; hash_probe_next(&probe, &row);)
        if (rows->rows.items[row].lane == lane) return row;
    hash_index_add(&rows->moment_lanes, hash, (uint32_t)rows->rows.count);
    add_row(rows, reading, lane);
    return rows->rows.count - 1;
}

static Column describe_event(const PerfRows *rows, const char *name, Span unit)
{
    const Input *input = rows->table.input;
    Column column = run_table_event(input, name);
    const char *unit_name = span_is(unit, "msec") ? "ms" : strings_intern_present(strings_of(rows), unit);
    if (!unit_name) return column;
    const SchemaEntry *by_unit = schema_find(input->engine->schema, VOCABULARY_PERF_UNITS, unit_name);
    if (by_unit) schema_apply(by_unit, &column);
    column.unit = span_is(unit, "ns") ? UNIT_NANOSECONDS : UNIT_NONE;
    column.meaning = strings_printf(strings_of(rows), "In %s.", unit_name);
    return column;
}

static size_t find_event(PerfRows *rows, const char *name, Span unit)
{
    const uint32_t known = run_table_find(&rows->table, span_of(name));
    if (known != NO_INDEX && rows->table.columns.items[known].section == RUN_COUNTERS) return known;
    return run_table_column(&rows->table, RUN_COUNTERS, describe_event(rows, name, unit));
}

/* False if the row has had this event already. */
static bool claim(PerfRows *rows, size_t column, size_t row)
{
    while (rows->events.count <= column) ARRAY_PUSH(&rows->events, (PerfEvent){0});
    PerfEvent *event = &rows->events.items[column];
    if (event->seen_from != rows->moment_start) event->seen.count = 0;
    event->seen_from = rows->moment_start;
    while (event->seen.count <= row - rows->moment_start) ARRAY_PUSH(&event->seen, false);
    const bool was_seen = event->seen.items[row - rows->moment_start];
    event->seen.items[row - rows->moment_start] = true;
    return !was_seen;
}

static uint32_t add_figure(PerfRows *rows, size_t event, const char *suffix)
{
    const char *name =
        strings_printf(strings_of(rows), "%s%s", rows->table.columns.items[event].column.name, suffix);
    return (uint32_t)run_table_column(&rows->table, RUN_FIGURES, run_table_event(rows->table.input, name));
}

void perf_rows_set_figures(PerfRows *rows, const PerfReading *reading)
{
    const size_t column = rows->latest_column;
    const size_t row = rows->latest_row;
    const bool has_share = value_is_number(reading->counted);
    PerfEvent *event = &rows->events.items[column];
    if (!event->counted && has_share && value_to_real(reading->counted) < 100) {
        event->counted = add_figure(rows, column, COUNTED_SUFFIX);
        for (size_t earlier = 0; earlier < rows->rows.count; earlier++)
            if (value_is_number(run_table_get(&rows->table, column, earlier)))
                set(rows, event->counted, earlier, value_integer(100));
    }
    if (event->counted && has_share) set(rows, event->counted, row, reading->counted);
    if (!event->stddev && value_is_number(reading->stddev))
        event->stddev = add_figure(rows, column, STDDEV_SUFFIX);
    if (event->stddev && value_is_number(reading->stddev)) set(rows, event->stddev, row, reading->stddev);
}

/* Begins the moment of the reading, if that is a new one. */
static void reach_moment(PerfRows *rows, const PerfReading *reading, uint64_t line)
{
    const bool is_timed = value_is_number(reading->time_ns);
    if (!rows->is_open || is_timed != perf_rows_in_intervals(rows)) {
        begin_moment(rows, true);
    } else if (is_timed) {
        const int order = value_compare(reading->time_ns, rows->rows.items[rows->moment_start].end_ns);
        if (order != 0) begin_moment(rows, order < 0);
    }
    if (is_timed && rows->moment_counts == 0)
        rows->moment_start_ns = start_of_interval(rows, reading->time_ns, line);
}

/* A clock needs no counter. So if it was not counted in an interval, and not for being multiplexed, the
 * program did not run. */
static bool shows_sleep(const PerfReading *reading)
{
    return !value_is_number(reading->count) && value_is_number(reading->time_ns) &&
           value_or_nan(reading->counted) == 100 && span_is(plain_event(reading->event), "task-clock");
}

/* Most versions give CPU time in msec. Old ones leave that unit out, and always write a fraction. Some new
 * ones write whole nanoseconds, also without a unit. */
static PerfReading with_clock_in_msec(PerfRows *rows, const PerfReading *written)
{
    PerfReading reading = *written;
    if (shows_sleep(written)) reading.count = value_integer(0);
    const bool lacks_unit = reading.unit.length == 0;
    if (!(lacks_unit || span_is(reading.unit, "ns")) ||
        !span_is_among(plain_event(reading.event), "task-clock cpu-clock"))
        return reading;
    rows->omits_msec |= lacks_unit && reading.count.tag == VALUE_REAL;
    if (!lacks_unit || !rows->omits_msec) reading.count = value_divide(reading.count, value_integer(1000000));
    reading.unit = span_of("msec");
    return reading;
}

static void add_count(PerfRows *rows, const PerfReading *reading, uint64_t line)
{
    reach_moment(rows, reading, line);
    const bool is_timed = value_is_number(reading->time_ns);
    const char *name = strings_intern_repaired(strings_of(rows), reading->event);
    size_t row = find_row(rows, reading);
    size_t column = find_event(rows, name, reading->unit);
    for (size_t copy = 2; !claim(rows, column, row); copy++) {
        if (is_timed || rows->is_announced) {
            column = find_event(rows, strings_printf(strings_of(rows), "%s@%zu", name, copy), reading->unit);
        } else {
            begin_moment(rows, true);
            row = find_row(rows, reading);
        }
    }
    rows->moment_counts++;
    run_table_set(&rows->table, column, row, reading->count, line);
    rows->latest_column = column;
    rows->latest_row = row;
    if (value_is_number(reading->count)) perf_rows_set_figures(rows, reading);
}

void perf_rows_add(PerfRows *rows, const PerfReading *reading, uint64_t line)
{
    const PerfReading converted = with_clock_in_msec(rows, reading);
    add_count(rows, &converted, line);
}

static size_t find_metric(PerfRows *rows, const char *name, Span unit)
{
    const uint32_t known = run_table_find(&rows->table, span_of(name));
    if (known != NO_INDEX && rows->table.columns.items[known].section == RUN_FIGURES) return known;
    const bool is_percent = span_starts_with(unit, "%") || span_starts_with(unit, "percent");
    Column column = {name, .kind = KIND_LEVEL, .scope = SCOPE_ROW,
                     .unit = is_percent ? UNIT_PERCENT : UNIT_NONE, .is_supplement = true};
    column.meaning =
        strings_printf(strings_of(rows),
                       "A metric that perf worked out%s%s. The file lacks its formula, so a group has it "
                       "only if its rows agree.",
                       unit.length > 0 ? ", in " : "", strings_intern_repaired(strings_of(rows), unit));
    schema_describe(rows->table.input->engine->schema, VOCABULARY_PERF_METRICS, &column);
    return run_table_column(&rows->table, RUN_FIGURES, column);
}

/* perf's rounded figure must not take the place of the catalog's metric of that name. */
static const char *name_metric(const PerfRows *rows, Span written, const char *core_kind, bool stands_alone)
{
    const char *name = strings_intern_repaired(strings_of(rows), written);
    if (core_kind) return strings_printf(strings_of(rows), "%s [%s]", name, core_kind);
    return !stands_alone && schema_find(rows->table.input->engine->schema, VOCABULARY_CPU, name)
               ? strings_printf(strings_of(rows), "%s_in_file", name)
               : name;
}

void perf_rows_add_metric(PerfRows *rows, const PerfReading *reading, const PerfMetric *metric,
                          const char *core_kind, bool stands_alone, uint64_t line)
{
    reach_moment(rows, reading, line);
    const char *name = name_metric(rows, metric->name, core_kind, stands_alone);
    size_t row = find_row(rows, reading);
    size_t column = find_metric(rows, name, metric->unit);
    for (size_t copy = 2; !claim(rows, column, row); copy++) {
        if (value_is_number(reading->time_ns) || rows->is_announced || !stands_alone) {
            column = find_metric(rows, strings_printf(strings_of(rows), "%s@%zu", name, copy), metric->unit);
        } else {
            begin_moment(rows, true);
            row = find_row(rows, reading);
        }
    }
    /* perf leaves out some metrics in some intervals, so those beside counts do not tell when one is
     * complete. */
    if (stands_alone || rows->moment_counts == 0) rows->moment_counts++;
    set(rows, column, row, metric->value);
}

/* perf scales a multiplexed total on its own, and takes its times anew, so these need not add up. Each
 * interval's count is rounded to two decimals. */
bool perf_rows_add_up_to(PerfRows *rows, const PerfReading *reading)
{
    if (!value_is_number(reading->count) || value_to_real(reading->counted) < 100 ||
        span_is(reading->unit, "ns"))
        return true;
    const uint32_t column = run_table_find(&rows->table, reading->event);
    if (column == NO_INDEX) return false;
    const char *lane = lane_of(rows, reading);
    double excess = value_to_real(with_clock_in_msec(rows, reading).count);
    double tolerance = 0.01 + 1e-9 * excess;
    for (size_t row = rows->measurement_start; row < rows->rows.count; row++) {
        const Value count = run_table_get(&rows->table, column, row);
        if (rows->rows.items[row].lane != lane || !value_is_number(count)) continue;
        excess -= value_to_real(count);
        tolerance += 0.01;
    }
    return fabs(excess) <= tolerance;
}

void perf_rows_set_time(PerfRows *rows, PerfTime which, Value seconds, Value error)
{
    /* With --null, the times are all that perf prints. */
    if (!rows->is_open && which == PERF_ELAPSED) {
        begin_moment(rows, true);
        find_row(rows, &(PerfReading){0});
    }
    if (!rows->is_open || perf_rows_in_intervals(rows)) return;
    for (size_t row = rows->moment_start; row < rows->rows.count; row++) {
        if (which == PERF_ELAPSED || !rows->rows.items[row].lane) set(rows, TIMES + which, row, seconds);
        if (which == PERF_ELAPSED)
            set(rows, ELAPSED_STDDEV, row, value_divide(value_multiply(value_integer(100), error), seconds));
    }
}

size_t perf_rows_complete(const PerfRows *rows, bool is_paused)
{
    if (!rows->is_open) return rows->rows.count;
    const bool has_threads =
        run_table_get(&rows->table, PLACES + PERF_THREAD, rows->moment_start).tag != VALUE_MISSING;
    const bool is_as_before =
        perf_rows_in_intervals(rows)
            ? rows->moment_counts == rows->earlier_counts
            : value_is_number(run_table_get(&rows->table, TIMES + PERF_ELAPSED, rows->moment_start));
    /* A thread that counted nothing may have no line. */
    const bool is_whole =
        is_as_before || (is_paused && (has_threads || rows->moment_counts > rows->earlier_counts));
    return is_whole ? rows->rows.count : rows->moment_start;
}

/* "#2 0.5 s CPU3", with only the parts that tell rows apart. */
static void name_row(PerfRows *rows, size_t index, Text *name)
{
    const PerfRow *row = &rows->rows.items[index];
    const bool is_timed = value_is_number(row->end_ns);
    text_clear(name);
    if (rows->measurement > 1 || (!is_timed && !row->lane)) text_printf(name, "#%u ", row->measurement);
    if (is_timed) {
        value_append_exact(name, in_seconds(row->end_ns));
        text_add(name, " s ");
    }
    if (row->lane) text_add(name, row->lane);
    set(rows, RUN, index, value_text(strings_intern(strings_of(rows), span_trim(text_span(name)))));
    if (rows->measurement > 1) set(rows, MEASUREMENT, index, value_integer(row->measurement));
}

static void describe_interval(PerfRows *rows, size_t index)
{
    const PerfRow *row = &rows->rows.items[index];
    StringPool *strings = strings_of(rows);
    const char *lane = row->lane ? row->lane : strings_intern_text(strings, "all");
    if (rows->measurement > 1) lane = strings_printf(strings, "#%u %s", row->measurement, lane);
    intervals_set(&rows->intervals, strings, index, lane, row->start_ns, row->end_ns);
}

void perf_rows_fill(PerfRows *rows, size_t row_count, Profile *profile)
{
    Text name = {0};
    for (; rows->described_rows < row_count; rows->described_rows++) {
        const bool is_timed = value_is_number(rows->rows.items[rows->described_rows].end_ns);
        name_row(rows, rows->described_rows, &name);
        if (is_timed) describe_interval(rows, rows->described_rows);
        rows->has_intervals |= is_timed;
    }
    text_done(&name);
    profile->tables[SUBJECT_RUNS] = run_table_snapshot(&rows->table, row_count);
    if (rows->has_intervals)
        profile->tables[SUBJECT_ACTIVITIES] =
            intervals_table(&rows->intervals, profile->tables[SUBJECT_RUNS]);
}
