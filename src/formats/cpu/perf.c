/* The perf stat format, and how its output is told from other text. */
#include "perf_metric_table.h"
#include "perf_reader.h"

enum { TIME_WIDTH = 16 }; /* in which -I right-aligns the time */

typedef enum Likeness { LIKE_NOTHING, LIKE_A_ROW, LIKE_PERF } Likeness;

/* By the first line that perf could have written. A row of some other table can look like a line of -x, but
 * then a header or another row stands above it. */
static Likeness likeness_of(const Input *input)
{
    Span rest = input->head;
    PerfReading reading;
    Span above = span_of("");
    for (Span line; span_next_line(&rest, &line);) {
        if (holds(line, PERF_BANNER) || perf_is_interval_header(line) || perf_parse_json(line, &reading))
            return LIKE_PERF;
        const Span separator = perf_find_separator(line);
        if (separator.length > 0 && perf_parse_separated(line, separator, &reading) &&
            perf_has_usual_unit(&reading))
            return above.length > 0 && !reading.is_resaved &&
                           !memmem(above.bytes, above.length, separator.bytes, separator.length)
                       ? LIKE_PERF
                       : LIKE_A_ROW;
        if (span_trim(line).length > 0) above = line;
        if (perf_parse_text(line, &reading) && value_is_number(reading.time_ns) && reading.is_aligned)
            return LIKE_PERF;
    }
    return LIKE_NOTHING;
}

/* Under the header of intervals, only perf's column of times shows that the table is perf's. */
static bool has_metric_table(Span text)
{
    PerfMetricTable table = {0};
    PerfReading reading;
    bool found = false;
    for (Span line; !found && span_next_line(&text, &line);) {
        if (perf_metric_table_take_header(&table, line, false) ||
            perf_metric_table_take_row(&table, line, &reading) == PERF_NO_ROW)
            continue;
        found = table.header.length == 0 || table.form != PERF_TEXT ||
                (value_is_number(reading.time_ns) && line.length > TIME_WIDTH &&
                 line.bytes[TIME_WIDTH] == ' ' && is_digit(line.bytes[TIME_WIDTH - 1]));
    }
    perf_metric_table_done(&table);
    return found;
}

static bool recognises(const Input *input)
{
    const Likeness likeness = likeness_of(input);
    return likeness == LIKE_PERF || (likeness == LIKE_NOTHING && has_metric_table(input->head));
}

static bool resembles(const Input *input)
{
    return likeness_of(input) == LIKE_A_ROW;
}

static bool has_counts(const Input *input)
{
    Span text = input->head;
    bool is_announced = false;
    PerfReading reading;
    for (Span line; span_next_line(&text, &line);) {
        const Span separator = perf_find_separator(line);
        if (perf_parse_json(line, &reading) ||
            (separator.length > 0 && perf_parse_separated(line, separator, &reading) &&
             perf_has_usual_unit(&reading)) ||
            (perf_parse_text(line, &reading) &&
             (is_announced || (value_is_number(reading.time_ns) && reading.is_aligned))))
            return true;
        is_announced |= span_starts_with(span_trim(line), PERF_BANNER);
    }
    return false;
}

/* A pipe of perf's output is live even without --follow. A table is not, since a program may print one ahead
 * of the profiler's output. */
static bool starts_live(const Input *input)
{
    (void)input;
    return true;
}

const Format perf_format = {"perf stat",
                            recognises,
                            perf_read,
                            .in_logs = true,
                            .starts_live = starts_live,
                            .resembles = resembles,
                            .follows_script = has_counts,
                            .live_name = "perf's output",
                            .is_previewed = true};
