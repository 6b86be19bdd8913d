#include "perf_metric_table.h"

#include <countertop/base/number.h>

#define INTERVAL_HEADER "#           time"
#define LEAD_HEADINGS "time cpu cpus ctrs core cache cluster die socket node comm-pid cgroup port"

enum { CELL_WIDTH = 20 }; /* in which text right-aligns a heading that is no longer */

void perf_metric_table_done(PerfMetricTable *table)
{
    text_done(&table->header);
    free(table->named.items);
    free(table->row.items);
}

static PerfMetric metric_named(Span heading)
{
    PerfMetric metric = {0};
    perf_split_metric_name(heading, &metric);
    return metric;
}

/* A user's table would not have this heading. */
static bool is_only_perfs(Span heading)
{
    PerfMetric metric;
    if (perf_split_metric_name(heading, &metric)) return span_is(metric.unit, "%") || holds(metric.name, "_");
    return (metric.name.length > 0 && perf_phrase_length(metric.name) == metric.name.length) ||
           holds(metric.name, " of all ");
}

static Span word_at(Span text)
{
    Span word = {text.bytes, 0};
    span_next_word(&text, &word);
    return word;
}

static Span after_word(Span text, Span word)
{
    return span_between(word.bytes + word.length, text.bytes + text.length);
}

/* A long heading has only one space before it, and may have more within it. So its words must tell where it
 * ends.
 */
static Span take_text_heading(Span *rest)
{
    const Span first = word_at(*rest);
    const size_t padding = (size_t)(first.bytes - rest->bytes);
    Span last = {first.bytes, MAX(first.length, perf_phrase_length(span_after(*rest, padding)))};
    Span after = after_word(*rest, last);
    const Span next = word_at(after);
    if (take_text(&after, span_of(" of slots  ")) || take_text(&after, span_of(" of cycles  "))) {
        last = word_at(after);
    } else if (take_text(&after, span_of(" of all "))) {
        last = word_at(after);
        const Span more = word_at(after_word(after, last));
        if (span_is_among(more, "accesses hits refs")) last = more;
    } else if (last.length == first.length && next.length > 0) {
        const bool fills_cell = padding + first.length > CELL_WIDTH && next.length == CELL_WIDTH - 1;
        if (span_is_among(first, "% %slots %ops") || (next.bytes == after.bytes + 2 && !fills_cell))
            last = next;
    }
    *rest = after_word(*rest, last);
    return span_between(first.bytes, rest->bytes);
}

static void split_text_header(PerfMetricTable *table, Span rest)
{
    take_text(&rest, span_of("#"));
    for (Span word; (word = word_at(rest)).length > 0 && span_is_among(word, LEAD_HEADINGS) &&
                    perf_phrase_length(span_between(word.bytes, rest.bytes + rest.length)) == 0;)
        rest = after_word(rest, word);
    while (word_at(rest).length > 0) ARRAY_PUSH(&table->named, metric_named(take_text_heading(&rest)));
}

/* perf ends the first headings with a comma, whatever the separator. */
static void split_separated_header(PerfMetricTable *table, Span rest)
{
    Span heading;
    for (Span after = rest;
         span_next_part(&after, ',', &heading) && span_is_among(span_trim(heading), LEAD_HEADINGS);)
        rest = after;
    while (span_next_part(&rest, table->separator, &heading))
        if (span_trim(heading).length > 0 &&
            (table->named.count > 0 || !span_is_among(span_trim(heading), LEAD_HEADINGS)))
            ARRAY_PUSH(&table->named, metric_named(heading));
}

/* Takes the next "key" : "text" or "key" : number. */
static bool next_member(Span *rest, Span *key, Span *value)
{
    Span skipped;
    if (!span_next_part(rest, '"', &skipped) || !span_next_part(rest, '"', key) ||
        !take_text(rest, span_of(" : ")))
        return false;
    if (take_text(rest, span_of("\""))) return span_next_part(rest, '"', value);
    *value = (Span){rest->bytes, 0};
    return true;
}

/* It also names the time, and the rates for which the lines have no value. */
static void split_json_header(PerfMetricTable *table, Span rest)
{
    for (Span key, unit; next_member(&rest, &key, &unit);)
        if (unit.length > 0 && !holds(unit, "/sec") && !holds(unit, "CPUs utilized") &&
            !span_is_among(unit, "sec (null)"))
            ARRAY_PUSH(&table->named, metric_named(unit));
}

static bool is_json_header(Span line)
{
    if (!span_starts_with(line, "{\"unit\" : \"")) return false;
    for (Span key, unit; next_member(&line, &key, &unit);)
        if (!span_is(key, "unit")) return false;
    return true;
}

/* It ends in its separator. */
static bool is_separated_header(Span line)
{
    if (line.length == 0 || !line.bytes[line.length - 1] || !strchr(",;|\t", line.bytes[line.length - 1]))
        return false;
    const char separator = line.bytes[line.length - 1];
    bool is_perfs = false;
    for (Span heading; span_next_part(&line, separator, &heading);) {
        if (span_trim(heading).length > 0 && is_digit(span_trim(heading).bytes[0]) && !holds(heading, "  "))
            return false;
        is_perfs |= is_only_perfs(heading);
    }
    return is_perfs;
}

bool perf_metric_table_take_header(PerfMetricTable *table, Span line, bool is_expected)
{
    const Span first = word_at(line);
    if (span_starts_with(line, INTERVAL_HEADER) ||
        (is_expected && first.length > 0 && (first.bytes[0] == '%' || is_letter(first.bytes[0])) &&
         !holds(line, " #")))
        table->form = PERF_TEXT;
    else if (is_json_header(line))
        table->form = PERF_JSON;
    else if (is_separated_header(line))
        table->form = PERF_SEPARATED;
    else
        return false;
    table->separator = line.bytes[line.length - 1];
    table->named.count = 0;
    text_clear(&table->header);
    text_append(&table->header, line);
    static void (*const split[])(PerfMetricTable *, Span) = {[PERF_TEXT] = split_text_header,
                                                             [PERF_SEPARATED] = split_separated_header,
                                                             [PERF_JSON] = split_json_header};
    split[table->form](table, text_span(&table->header));
    return true;
}

/* Adds the value to the row. An empty cell gives a missing one. */
static bool push_value(PerfMetricTable *table, Span cell, PerfMetric metric)
{
    cell = span_trim(cell);
    table->has_point |= holds(cell, ".");
    metric.value = value_missing();
    if (!perf_take_decimal(&cell, &metric.value) && cell.length > 0 &&
        !span_is_among(cell, "nan -nan nan% -nan% inf -inf none"))
        return false;
    if (value_is_number(metric.value) && take_text(&cell, span_of("%"))) metric.unit = span_of("%");
    ARRAY_PUSH(&table->row, metric);
    return !value_is_number(metric.value) || cell.length == 0;
}

/* The root port of --iostat, such as 0000:3a. */
static bool take_port(Span *rest, PerfReading *reading)
{
    const Span port = {span_trim(*rest).bytes, strlen("0000:3a")};
    uint64_t number;
    if (span_trim(*rest).length < port.length || port.bytes[4] != ':' ||
        !number_parse_in_base((Span){port.bytes, 4}, 16, &number) ||
        !number_parse_in_base(span_after(port, 5), 16, &number))
        return false;
    reading->scope = PERF_PORT;
    reading->place = port;
    *rest = after_word(*rest, port);
    return true;
}

static bool read_text_values(PerfMetricTable *table, Span rest, PerfReading *reading)
{
    perf_take_text_lead(&rest, reading);
    take_port(&rest, reading);
    Span word = word_at(rest);
    if (word.length > 0 && (word.bytes[0] == '/' || is_letter(word.bytes[0])) &&
        !span_is_among(word, "nan nan% inf")) {
        reading->cgroup = word;
        rest = after_word(rest, word);
    }
    while (span_next_word(&rest, &word))
        if (!push_value(table, word, (PerfMetric){0})) return false;
    return table->row.count > 0 ||
           (reading->cgroup.length == 0 && (reading->scope != PERF_ALL || value_is_number(reading->time_ns)));
}

static bool read_separated_values(PerfMetricTable *table, Span rest, PerfReading *reading)
{
    const Span separator = {&table->separator, 1};
    if (rest.length == 0 || rest.bytes[rest.length - 1] != table->separator) return false;
    perf_take_separated_lead(&rest, separator, reading);
    if (take_port(&rest, reading)) take_text(&rest, separator);
    if (rest.length-- == 0) return true;
    for (Span cell; span_next_part(&rest, table->separator, &cell);)
        if (!push_value(table, cell, (PerfMetric){0})) return false;
    return true;
}

static bool read_json_values(PerfMetricTable *table, Span line, PerfReading *reading, bool *is_named)
{
    if (!span_starts_with(line, "{") || holds(line, "\"metric-unit\"") || holds(line, "\"pcnt-running\"") ||
        !perf_read_json_lead(line, reading))
        return false;
    bool is_perfs = table->form == PERF_JSON && table->header.length > 0;
    for (Span key, value; next_member(&line, &key, &value);) {
        if (span_is_among(key, LEAD_HEADINGS " interval thread aggregate-number counters")) continue;
        const bool is_unnamed = span_is(key, "metric-value");
        *is_named |= !is_unnamed;
        is_perfs |= is_only_perfs(key) || span_is(key, "GHz");
        if (!push_value(table, value, metric_named(is_unnamed ? span_of("") : key))) return false;
    }
    return is_perfs;
}

static size_t count_numbers(const PerfMetricTable *table)
{
    size_t count = 0;
    for (size_t i = 0; i < table->row.count; i++) count += value_is_number(table->row.items[i].value);
    return count;
}

/* perf leaves a blank for an event that it could not count, whether or not the header has a metric of it. So
 * values belong to headings only where there are as many of them. */
static PerfRowOutcome name_values(PerfMetricTable *table)
{
    const size_t numbers = count_numbers(table);
    const bool skips_blanks = table->row.count != table->named.count;
    if (skips_blanks && numbers > 0 && numbers != table->named.count) return PERF_UNPLACED_ROW;
    size_t kept = 0;
    for (size_t i = 0; i < table->row.count; i++) {
        const PerfMetric read = table->row.items[i];
        if (skips_blanks && !value_is_number(read.value)) continue;
        const PerfMetric *named = &table->named.items[kept];
        table->row.items[kept++] =
            (PerfMetric){named->name, read.unit.length > 0 ? read.unit : named->unit, read.value};
    }
    table->row.count = kept;
    return PERF_ROW;
}

/* The megabytes of --iostat are whole anyway. */
static bool may_be_cut(const PerfMetricTable *table, const PerfReading *reading)
{
    return !table->has_point && reading->scope != PERF_PORT && count_numbers(table) > 0;
}

PerfRowOutcome perf_metric_table_take_row(PerfMetricTable *table, Span line, PerfReading *reading)
{
    *reading = (PerfReading){0};
    table->row.count = 0;
    const bool has_header = table->header.length > 0;
    if (has_header && table->form == PERF_TEXT)
        return read_text_values(table, line, reading) ? name_values(table) : PERF_NO_ROW;
    bool is_named = false;
    if (has_header && table->form == PERF_SEPARATED ? !read_separated_values(table, line, reading)
                                                    : !read_json_values(table, line, reading, &is_named))
        return PERF_NO_ROW;
    if (may_be_cut(table, reading)) return PERF_CUT_ROW;
    return is_named ? PERF_ROW : name_values(table);
}
