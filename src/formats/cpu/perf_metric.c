#include "perf_metric.h"

#include <countertop/base/memory.h>
#include <countertop/base/number.h>

enum { LEAST_GROUP_INDENT = 12 }; /* a group's name stands under the events */

/* What older versions print for a metric in place of a name. */
static const char topdown_phrases[] =
    "bad speculation,frontend bound,backend bound,heavy operations,light operations,branch mispredict,"
    "machine clears,fetch latency,fetch bandwidth,memory bound,core bound";
static const char other_phrases[] =
    "insn per cycle,insns per cycle,stalled cycles per insn,CPUs utilized,frontend cycles idle,"
    "backend cycles idle,transactional cycles,aborted cycles,cycles / transaction,cycles / elision,SMI "
    "cycles%,"
    "Inbound Read(MB),Inbound Write(MB),Outbound Read(MB),Outbound Write(MB)";

static size_t phrase_length(Span text, const char *phrases)
{
    Span rest = span_of(phrases);
    for (Span phrase; span_next_part(&rest, ',', &phrase);)
        if (text.length >= phrase.length &&
            span_equals_ignoring_case((Span){text.bytes, phrase.length}, phrase))
            return phrase.length;
    return 0;
}

size_t perf_phrase_length(Span text)
{
    return MAX(phrase_length(text, topdown_phrases), phrase_length(text, other_phrases));
}

bool perf_split_metric_name(Span text, PerfMetric *metric)
{
    text = span_trim(text);
    const char *gap = memmem(text.bytes, text.length, "  ", 2);
    metric->unit = span_between(text.bytes, gap ? gap : text.bytes);
    metric->name = span_trim(span_after(text, metric->unit.length));
    return gap != NULL;
}

static bool name_metric(Span description, PerfMetric *metric)
{
    if (perf_split_metric_name(description, metric)) return true;
    if (take_text(&metric->name, span_of("%"))) {
        metric->unit = span_of("%");
        metric->name = span_trim(metric->name);
    }
    const Span name = metric->name;
    if (name.length == 0 || !is_letter(name.bytes[0]) || span_is(name, "GHz") || holds(name, "/"))
        return false;
    return !holds(name, " ") || phrase_length(name, topdown_phrases) == name.length;
}

static const char *find_remark(Span line)
{
    return memmem(line.bytes, line.length, " #", strlen(" #"));
}

static bool find_in_text(Span line, PerfMetric *metric)
{
    const char *remark = find_remark(line);
    if (!remark) return false;
    Span rest = span_trim(span_between(remark + strlen(" #"), line.bytes + line.length));
    if (!perf_take_decimal(&rest, &metric->value)) return false;
    const char *next = find_remark(rest);
    if (next) rest = span_between(rest.bytes, next);
    const char *share = memmem(rest.bytes, rest.length, " (", strlen(" ("));
    return name_metric(share ? span_between(rest.bytes, share) : rest, metric);
}

bool perf_skip_remark(Span *line)
{
    const char *remark = find_remark(*line);
    if (remark) *line = span_between(remark + strlen(" #"), line->bytes + line->length);
    return remark && find_remark(*line);
}

/* Takes the last field off the line. */
static Span take_last_field(Span *line, Span separator)
{
    for (size_t start = line->length; start >= separator.length; start--) {
        if (memcmp(line->bytes + start - separator.length, separator.bytes, separator.length) != 0) continue;
        const Span field = span_after(*line, start);
        line->length = start - separator.length;
        return span_trim(field);
    }
    return span_after(*line, line->length);
}

/* Where the decimal mark is a comma, perf cuts the value off at it. So only a value with a point is whole. */
static bool find_in_separated(Span line, Span separator, PerfMetric *metric)
{
    const Span description = take_last_field(&line, separator);
    const Span value = take_last_field(&line, separator);
    return holds(value, ".") && number_parse(value, DECIMAL_POINT, &metric->value) &&
           name_metric(description, metric);
}

bool perf_find_metric(Span line, PerfForm form, Span separator, PerfMetric *metric)
{
    if (form == PERF_TEXT) return find_in_text(line, metric);
    if (form == PERF_SEPARATED) return find_in_separated(line, separator, metric);
    Span value = perf_json_member(line, "\"metric-value\"");
    return perf_take_decimal(&value, &metric->value) &&
           name_metric(perf_json_member(line, "\"metric-unit\""), metric);
}

/* "TopdownL1", or on a hybrid processor "TopdownL1 (cpu_core)". */
static bool names_group(Span text)
{
    Span word;
    if (!span_next_word(&text, &word) || !is_letter(word.bytes[0])) return false;
    text = span_trim(text);
    return text.length == 0 || (text.bytes[0] == '(' && span_ends_with(text, ")") && !holds(text, " "));
}

static bool parse_text(Span line, PerfReading *reading)
{
    const char *remark = find_remark(line);
    Span rest = remark ? span_between(line.bytes, remark) : line;
    perf_take_text_lead(&rest, reading);
    reading->event = span_trim(rest);
    if (remark) perf_read_percentages(span_between(remark, line.bytes + line.length), reading);
    if (reading->event.length == 0) return remark != NULL;
    return names_group(reading->event) &&
           reading->event.bytes - rest.bytes >= (remark ? 1 : LEAST_GROUP_INDENT);
}

/* Empty fields stand where the count and its event would be. */
static bool parse_separated(Span line, Span separator, PerfReading *reading)
{
    perf_take_separated_lead(&line, separator, reading);
    if (!take_text(&line, separator)) return false;
    const Span last = take_last_field(&line, separator);
    const Span before = take_last_field(&line, separator);
    if (before.length == 0 && names_group(last)) reading->event = last;
    return line.length == 0 || take_last_field(&line, separator).length == 0;
}

bool perf_parse_metric_line(Span line, PerfForm form, Span separator, PerfReading *reading)
{
    *reading = (PerfReading){0};
    if (form == PERF_TEXT) return parse_text(line, reading);
    if (form == PERF_SEPARATED) return parse_separated(line, separator, reading);
    reading->event = perf_json_member(line, "\"metricgroup\"");
    return !holds(line, "\"counter-value\"") &&
           (reading->event.length > 0 || holds(line, "\"metric-unit\"")) &&
           perf_read_json_lead(line, reading);
}
