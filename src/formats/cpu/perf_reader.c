#include "perf_reader.h"

#include "log_lines.h"
#include "perf_metric_table.h"
#include "perf_rows.h"

#include <countertop/base/number.h>
#include <countertop/io/ending.h>
#include <countertop/io/follow.h>
#include <countertop/io/format.h>
#include <countertop/model/event_names.h>

#include <time.h>

#define STARTED "# started on "

enum { LONGEST_LINE = 64 * 1024, LEAST_FIELDS = 7, MOST_WORDS_BEFORE_COUNT = 32 };
enum { SUMMARY_COUNTS_CHECKED = 16 };

typedef struct PerfReader {
    const Input *input;
    PerfRows rows;
    LogLines lines;
    Text separator;        /* of the latest line of -x */
    uint64_t block_line;   /* of the banner, until the elapsed time closes its block; otherwise 0 */
    const char *cgroup;    /* of the latest count; may be NULL */
    const char *core_kind; /* that the next metrics are of, on a hybrid processor; otherwise NULL */
    PerfMetricTable metric_table;
    uint64_t summary_line;
    size_t summary_counts;
    size_t event_length; /* of the latest name in text */
    size_t lines_left_out;
    size_t shown_rows;  /* no later snapshot has fewer */
    WallTime wall_time; /* from the first measurement's start to the latest one's end */
    int64_t latest_start_ns;
    PerfForm form;       /* of the latest count */
    bool has_header;     /* of intervals in text */
    bool is_aligned;     /* the text has kept perf's columns, so a line that lacks them is the program's */
    bool has_zeros;      /* a share of 100.00 shows that no spreadsheet has saved it */
    bool awaits_metrics; /* further lines of metrics belong to the latest count */
    bool expects_header; /* of metrics, as on the line after the banner */
    bool in_group;       /* the next metrics belong to a group such as TopdownL1, and to no count */
    bool in_summary;
    bool is_finished;
} PerfReader;

static const char *find(Span text, const char *part)
{
    return memmem(text.bytes, text.length, part, strlen(part));
}

bool perf_is_interval_header(Span line)
{
    line = span_trim(line);
    return take_text(&line, span_of("#")) && span_starts_with(span_trim(line), "time") &&
           find(line, "counts") && find(line, "events");
}

static void close_block(PerfReader *reader)
{
    if (reader->block_line > 0)
        notices_add(reader->input->notices, reader->input->path, reader->block_line,
                    "these counts end without the elapsed time, so some may be cut off");
    reader->block_line = 0;
}

static void begin_summary(PerfReader *reader)
{
    if (reader->in_summary) return;
    reader->in_summary = true;
    reader->summary_line = reader->lines.number;
    reader->summary_counts = 0;
}

/* Only its values tell a summary from another call of perf that was appended. */
static void check_summary(PerfReader *reader, const PerfReading *reading)
{
    if (reader->summary_counts++ < SUMMARY_COUNTS_CHECKED && !perf_rows_add_up_to(&reader->rows, reading))
        notices_add(
            reader->input->notices, reader->input->path, reader->summary_line,
            "the counts after the intervals are left out as their --summary, but are not their totals");
}

/* The number in "(3 runs)", which ends the banner under -r. */
static Value repeats_of(Span subject)
{
    const char *opening = memrchr(subject.bytes, '(', subject.length);
    if (!opening || !span_ends_with(subject, " runs)")) return value_missing();
    return number_parse_whole(span_between(opening + 1, subject.bytes + subject.length - strlen(" runs)")),
                              DECIMAL_POINT);
}

/* After the banner's words come "'make -j' (3 runs):", "process id '7':" or the like. */
static void take_banner(PerfReader *reader, Span subject)
{
    close_block(reader);
    reader->block_line = reader->lines.number;
    reader->expects_header = true;
    text_clear(&reader->metric_table.header);
    if (perf_rows_in_intervals(&reader->rows) && !reader->in_summary) {
        begin_summary(reader);
        return;
    }
    subject = span_trim(subject);
    if (span_ends_with(subject, ":")) subject.length--;
    const Value repeats = repeats_of(subject);
    const char *closing = memrchr(subject.bytes, '\'', subject.length);
    if (closing && closing > subject.bytes && subject.bytes[0] == '\'')
        subject = span_between(subject.bytes + 1, closing);
    reader->in_summary = false;
    perf_rows_announce(&reader->rows, strings_intern_repaired(reader->input->engine->strings, subject),
                       repeats);
}

/* With -o, perf begins each measurement with the time as ctime() writes it. */
static void take_start(PerfReader *reader, Span date)
{
    struct tm parts = {0};
    const char *text = strings_intern_repaired(reader->input->engine->strings, date);
    const int64_t seconds = strptime(text, "%a %b %d %T %Y", &parts) ? timegm(&parts) : 0;
    reader->latest_start_ns = seconds > 0 && seconds <= UINT32_MAX ? seconds * 1000000000 : 0;
    reader->wall_time =
        (WallTime){reader->wall_time.start ? reader->wall_time.start : reader->latest_start_ns};
}

static void extend_wall_time(PerfReader *reader, double elapsed_ns)
{
    if (reader->latest_start_ns > 0 && elapsed_ns > 0 && elapsed_ns < 1e18)
        reader->wall_time.end = reader->latest_start_ns + (int64_t)elapsed_ns;
}

static bool take_seconds(PerfReader *reader, Span line)
{
    Value seconds;
    Value error;
    Span what;
    if (!perf_parse_seconds(line, &seconds, &error, &what)) return false;
    if (span_starts_with(what, "time elapsed") && reader->block_line > 0) {
        perf_rows_set_time(&reader->rows, PERF_ELAPSED, seconds, error);
        const Value repeats = reader->rows.repeats; /* under -r, the seconds are those of one repeat */
        extend_wall_time(reader, 1e9 * value_to_real(seconds) *
                                     (value_is_number(repeats) ? value_to_real(repeats) : 1));
        reader->block_line = 0;
        text_clear(&reader->metric_table.header);
    } else if (span_is(what, "user") || span_is(what, "sys")) {
        perf_rows_set_time(&reader->rows, span_is(what, "user") ? PERF_USER : PERF_SYSTEM, seconds, error);
    }
    return true;
}

/* Takes a line that holds no count: the banner, the start time, a header or the seconds. */
static bool take_frame(PerfReader *reader, Span line)
{
    const char *banner = find(line, PERF_BANNER);
    if (banner) {
        take_banner(reader, span_between(banner + strlen(PERF_BANNER), line.bytes + line.length));
    } else if (span_starts_with(span_trim(line), STARTED)) {
        take_start(reader, span_after(span_trim(line), strlen(STARTED)));
        close_block(reader);
        reader->in_summary = false;
        perf_rows_announce(&reader->rows, NULL, value_missing());
    } else if (perf_is_interval_header(line)) {
        reader->has_header = true;
        text_clear(&reader->metric_table.header);
    } else {
        return take_seconds(reader, line) || perf_lists_one_repeat(line);
    }
    return true;
}

static bool parse_whole(const PerfReader *reader, Span line, Span separator, PerfReading *reading)
{
    return separator.length > 0 && perf_parse_separated(line, separator, reading) &&
           !(reading->is_resaved && reader->has_zeros);
}

static bool parse_separated(PerfReader *reader, Span line, PerfReading *reading)
{
    if (parse_whole(reader, line, text_span(&reader->separator), reading)) return true;
    if (reader->block_line > 0) return false;
    const Span separator = perf_find_separator(line);
    if (!parse_whole(reader, line, separator, reading)) return false;
    /* The program's own output is likelier than a change of form. */
    if (reader->rows.is_open && (!perf_has_usual_unit(reading) || reading->cgroup.length > 0)) return false;
    text_clear(&reader->separator);
    text_append(&reader->separator, separator);
    return true;
}

static bool is_event(const PerfReader *reader, Span name)
{
    const uint32_t column = run_table_find(&reader->rows.table, name);
    return column != NO_INDEX && reader->rows.table.columns.items[column].section == RUN_COUNTERS;
}

static bool parse_text(PerfReader *reader, Span line, PerfReading *reading)
{
    if (!perf_parse_text(line, reading)) return false;
    const bool is_expected = value_is_number(reading->time_ns) ? reader->has_header || reading->is_aligned
                                                               : reader->block_line > 0;
    if (!is_expected) return false;
    if (reader->is_aligned && !reading->is_aligned && !is_event(reader, reading->event)) return false;
    reader->is_aligned |= reading->is_aligned;
    if (reader->is_finished && reading->event.bytes + reading->event.length == line.bytes + line.length &&
        reading->event.length < reader->event_length && !is_event(reader, reading->event))
        ending_note_doubt(reader->input->notices, reader->input->path, reader->lines.number);
    reader->event_length = reading->event.length;
    return true;
}

/* The program's output without a line end leaves it open where the count starts. */
static bool ends_in_count(Span line)
{
    size_t start = 0;
    while (start < line.length && !is_digit(line.bytes[start])) start++;
    return start > 0 && perf_find_separator(span_after(line, start)).length > 0;
}

/* A line that only continues the metrics has empty fields where the count and its event would be. */
static bool has_fields_of_count(const PerfReader *reader, Span line)
{
    size_t fields = 0;
    size_t empty_fields = 0;
    if (reader->is_finished && is_digit(span_trim(line).bytes[0])) return true;
    for (Span field; span_next_part(&line, reader->separator.bytes[0], &field); fields++) {
        if (is_event(reader, field)) return true;
        empty_fields = field.length == 0 ? empty_fields + 1 : 0;
        if (empty_fields == 3) return false;
    }
    return fields >= (reader->is_finished ? 2 : LEAST_FIELDS);
}

/* The program's output without a line end may stand before a count in text, which keeps its columns. */
static bool hides_a_count(Span rest)
{
    PerfReading reading;
    Span word;
    for (size_t skipped = 0; skipped < MOST_WORDS_BEFORE_COUNT; skipped++) {
        if (perf_parse_text(rest, &reading) && reading.is_aligned) return true;
        if (!span_next_word(&rest, &word)) break;
    }
    return false;
}

/* Whether a line that could not be read was meant to hold a count. */
static bool is_damaged(const PerfReader *reader, Span line)
{
    if (find(line, "perf stat ")) return false; /* the command, as a shell echoes it */
    if (find(line, "\"counter-value\"") || ends_in_count(line)) return true;
    if (reader->separator.length > 0) return has_fields_of_count(reader, line);
    Span rest;
    span_next_part(&line, '#', &rest);
    Span word;
    if (!span_next_word(&rest, &word)) return false;
    if (perf_take_time(&word, &(Value){0}))
        return word.length > 0 || (reader->has_header && (reader->is_finished || span_trim(rest).length > 0));
    if (reader->block_line == 0 || reader->is_finished) return false;
    return is_digit(word.bytes[0]) || hides_a_count(rest);
}

/* False for a reading that belongs to a summary. */
static bool is_wanted(PerfReader *reader, const PerfReading *reading)
{
    if (reading->is_summary) return false;
    if (value_is_number(reading->time_ns)) {
        reader->in_summary = false;
        extend_wall_time(reader, value_to_real(reading->time_ns));
    } else if (perf_rows_in_intervals(&reader->rows)) {
        begin_summary(reader);
    }
    return !reader->in_summary;
}

static void leave_out(PerfReader *reader, const char *why)
{
    notices_tally(reader->input->notices,
                  (Tally){reader->input->path, why, reader->lines_left_out++, 1, reader->lines.number},
                  "the line is left out: %s", why);
}

static const char *intern(const PerfReader *reader, Span text)
{
    return strings_intern_present(reader->input->engine->strings, text);
}

static void take_metric(PerfReader *reader, Span line, const PerfReading *reading)
{
    PerfMetric metric;
    do {
        if (perf_find_metric(line, reader->form, text_span(&reader->separator), &metric))
            perf_rows_add_metric(&reader->rows, reading, &metric, reader->core_kind, false,
                                 reader->lines.number);
    } while (reader->form == PERF_TEXT && perf_skip_remark(&line));
}

static bool take_count(PerfReader *reader, Span line)
{
    PerfReading reading;
    if (perf_parse_json(line, &reading))
        reader->form = PERF_JSON;
    else if (parse_separated(reader, line, &reading))
        reader->form = PERF_SEPARATED;
    else if (parse_text(reader, line, &reading))
        reader->form = PERF_TEXT;
    else
        return false;
    reader->has_zeros |= !reading.is_resaved && value_compare(reading.counted, value_integer(100)) == 0;
    reader->awaits_metrics = false;
    if (!is_wanted(reader, &reading)) {
        if (!reading.is_summary) check_summary(reader, &reading);
        return true;
    }
    perf_rows_add(&reader->rows, &reading, reader->lines.number);
    reader->awaits_metrics = value_is_number(reading.count);
    reader->in_group = false;
    reader->cgroup = intern(reader, reading.cgroup);
    reader->core_kind = intern(reader, hybrid_core_kind(reading.event));
    take_metric(reader, line, &reading);
    return true;
}

/* "TopdownL1 (cpu_core)". perf does not say which cgroup a group is of. */
static void begin_group(PerfReader *reader, Span name)
{
    const char *opening = memchr(name.bytes, '(', name.length);
    reader->core_kind = opening && span_ends_with(name, ")")
                            ? intern(reader, span_between(opening + 1, name.bytes + name.length - 1))
                            : NULL;
    reader->awaits_metrics = false;
    reader->in_group = !reader->cgroup;
}

static bool take_metric_line(PerfReader *reader, Span line)
{
    PerfReading reading;
    if (!perf_parse_metric_line(line, reader->form, text_span(&reader->separator), &reading)) return false;
    const bool is_timed = value_is_number(reading.time_ns);
    if (reader->form == PERF_TEXT && !is_timed && reader->block_line == 0) return false;
    if (reading.event.length > 0) begin_group(reader, reading.event);
    if (reader->awaits_metrics) perf_rows_set_figures(&reader->rows, &reading);
    if (reader->cgroup) reading.cgroup = span_of(reader->cgroup);
    if ((reader->awaits_metrics || reader->in_group) && !reading.is_summary && !reader->in_summary &&
        (is_timed || !perf_rows_in_intervals(&reader->rows)))
        take_metric(reader, line, &reading);
    return true;
}

static bool take_metric_row(PerfReader *reader, Span line)
{
    PerfMetricTable *table = &reader->metric_table;
    PerfReading reading;
    const PerfRowOutcome outcome = perf_metric_table_take_row(table, line, &reading);
    const bool is_text = table->header.length > 0 && table->form == PERF_TEXT;
    if (outcome == PERF_NO_ROW || (is_text && !value_is_number(reading.time_ns) && reader->block_line == 0))
        return false;
    if (!is_wanted(reader, &reading)) return true;
    if (outcome != PERF_ROW) {
        leave_out(reader,
                  outcome == PERF_CUT_ROW
                      ? "perf cut its values off at their decimal commas; run it with LC_NUMERIC=C"
                      : "its values are not as many as the metrics above it; run perf without --metric-only");
        return true;
    }
    for (size_t i = 0; i < table->row.count; i++)
        if (table->row.items[i].name.length > 0)
            perf_rows_add_metric(&reader->rows, &reading, &table->row.items[i], NULL, true,
                                 reader->lines.number);
    return true;
}

/* Under -I, perf repeats the header now and then. Otherwise each call prints one. */
static bool take_metric_header(PerfReader *reader, Span line, bool expects_header)
{
    if (!perf_metric_table_take_header(&reader->metric_table, line, expects_header && !hides_a_count(line)))
        return false;
    reader->has_header |= reader->metric_table.form == PERF_TEXT && !expects_header;
    /* Older versions break the header of intervals before the metrics. */
    reader->expects_header = reader->metric_table.form == PERF_TEXT && reader->metric_table.named.count == 0;
    if (reader->metric_table.form != PERF_TEXT && !perf_rows_in_intervals(&reader->rows))
        perf_rows_announce(&reader->rows, NULL, value_missing());
    return true;
}

static void take_line(void *context, Span line)
{
    PerfReader *reader = context;
    if (span_trim(line).length == 0) return;
    const bool expects_header = reader->expects_header;
    reader->expects_header = false;
    if (take_frame(reader, line)) {
        reader->awaits_metrics = reader->in_group = false;
        return;
    }
    if (take_metric_row(reader, line) || take_count(reader, line) ||
        take_metric_header(reader, line, expects_header) || take_metric_line(reader, line)) {
        return;
    }
    const bool is_left_out = is_damaged(reader, line);
    if (is_left_out) leave_out(reader, "it resembles a count, but is not as perf writes one");
    if (is_left_out || find(line, "#")) reader->awaits_metrics = reader->in_group = false;
}

/* The input must outlive it. */
static PerfReader *perf_reader_new(const Input *input)
{
    PerfReader *reader = memory_zeroed(1, sizeof *reader);
    reader->input = input;
    reader->lines = (LogLines){input, LONGEST_LINE, take_line, reader, .keeps_no_break_spaces = true};
    perf_rows_init(&reader->rows, input);
    return reader;
}

static void perf_reader_delete(PerfReader *reader)
{
    perf_rows_done(&reader->rows);
    log_lines_done(&reader->lines);
    text_done(&reader->separator);
    perf_metric_table_done(&reader->metric_table);
    free(reader);
}

/* When nothing has come for a while, the latest interval is taken for complete. */
static void perf_reader_pause(PerfReader *reader)
{
    if (reader->lines.pending.length == 0 && reader->block_line == 0)
        reader->shown_rows = MAX(reader->shown_rows, perf_rows_complete(&reader->rows, true));
}

/* Says that no more will come. */
static void perf_reader_finish(PerfReader *reader)
{
    reader->is_finished = true;
    log_lines_finish(&reader->lines);
    close_block(reader);
}

/* How many rows a snapshot would have. An interval is complete once it has as many counts as the one before
 * it, or the next one begins; the first also at a pause. */
static size_t perf_reader_row_count(const PerfReader *reader)
{
    return reader->is_finished ? reader->rows.rows.count
                               : MAX(reader->shown_rows, perf_rows_complete(&reader->rows, false));
}

/* A profile of those rows, partial until the reader is finished. NULL while there are none. */
static Profile *perf_reader_snapshot(PerfReader *reader)
{
    const size_t row_count = perf_reader_row_count(reader);
    if (row_count == 0) return NULL;
    reader->shown_rows = row_count;
    const Input *input = reader->input;
    Profile *profile = profile_new(input->name, input->path, input->notices);
    profile->wall_time = reader->wall_time;
    profile->description = profile->command = reader->rows.measurement == 1 ? reader->rows.command : NULL;
    profile->rows_left_out = reader->lines_left_out;
    profile->partial = !reader->is_finished;
    perf_rows_fill(&reader->rows, row_count, profile);
    return profile;
}

static bool take_arrival(void *context, Task *task, Arrival arrival, bool *has_news)
{
    PerfReader *reader = context;
    const size_t rows = perf_reader_row_count(reader);
    const uint64_t line = reader->lines.number;
    if (arrival.is_pause)
        perf_reader_pause(reader);
    else if (!log_lines_read(&reader->lines, task, arrival.size))
        return false;
    /* A line may also add to rows that were taken for complete, as the user's and system's times do. */
    *has_news |= perf_reader_row_count(reader) != rows ||
                 (reader->lines.number > line && rows == reader->rows.rows.count);
    return true;
}

static bool publish_partial(void *context, Task *task, bool following)
{
    (void)task;
    PerfReader *reader = context;
    Profile *profile = perf_reader_snapshot(reader);
    if (!profile) return true;
    profile->following = following;
    reader->input->publish(reader->input, profile);
    return true;
}

bool perf_read(const Input *input, Task *task)
{
    PerfReader *reader = perf_reader_new(input);
    bool done = input->is_live ? follow_input(input, task, &(Follower){reader, take_arrival, publish_partial})
                               : log_lines_read(&reader->lines, task, UINT64_MAX);
    if (done) {
        const uint64_t line = reader->block_line;
        perf_reader_finish(reader);
        Profile *profile = perf_reader_snapshot(reader);
        if (profile)
            input->publish(input, profile);
        else
            done =
                error_input(&task->error, input->path, line, "output of perf stat without counts or metrics");
    }
    perf_reader_delete(reader);
    return done;
}
