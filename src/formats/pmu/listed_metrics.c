#include "listed_metrics.h"

/* Metrics may name each other in a chain of at most this many. */
enum { LONGEST_CHAIN = 32 };

extern const char *const built_in_catalog[];

typedef struct Translator {
    StringPool *strings;
    ListedEvents *events;
    ListedMetrics *metrics;
    ListedMetric *current;
    size_t chain;
} Translator;

ListedMetric *listed_metrics_find(const ListedMetrics *metrics, Span name, const char *core)
{
    ListedMetric *general = NULL;
    HashProbe probe = hash_probe(&metrics->by_name, hash_span_ignoring_case(name));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);) {
        ListedMetric *metric = &metrics->items[i];
        if (!span_is(name, metric->entry->fields[ENTRY_METRIC])) continue;
        if (metric->core == core) return metric;
        if (!metric->core) general = metric;
    }
    return general;
}

/* In lower case, like all the names that are taken. */
static void list_built_in(StringPool *strings, NameArray *taken)
{
    for (const char *const *file = built_in_catalog; *file; file += 2) {
        Span rest = span_of(file[1]);
        for (Span line, word; span_next_line(&rest, &line);)
            if (span_next_word(&line, &word) && span_is_among(word, "metric part") &&
                span_next_word(&line, &word))
                ARRAY_PUSH(taken, strings_intern_in_case(strings, word, to_lower));
    }
}

/* A built-in metric keeps its name and its meaning, so the list's ipc becomes perf_ipc. */
static const char *choose_name(const ListedEvents *events, const ListedMetric *metric, NameArray *taken)
{
    Text text = {0};
    text_add(&text, metric->entry->fields[ENTRY_METRIC]);
    if (metric->core) text_add(&text, strchr(metric->core, '_'));
    for (size_t i = 0; i < text.length; i++)
        if (!is_word(text.bytes[i])) text.bytes[i] = '_';
    const char *lower = strings_intern_in_case(events->strings, text_span(&text), to_lower);
    while (is_digit(*lower) || names_have(taken, lower)) {
        text_splice(&text, 0, 0, span_of("perf_"));
        lower = strings_intern_in_case(events->strings, text_span(&text), to_lower);
    }
    ARRAY_PUSH(taken, lower);
    const char *name = strings_intern(events->strings, text_span(&text));
    text_done(&text);
    return name;
}

/* `perf list` repeats a metric for each of its groups. */
static void add_metric(ListedMetrics *metrics, const ListedEvents *events, const Entry *entry,
                       NameArray *taken)
{
    const char *const *fields = entry->fields;
    ListedMetric metric = {entry, .core = core_kind_of(fields[ENTRY_UNIT])};
    ListedMetric *earlier = listed_metrics_find(metrics, span_of(fields[ENTRY_METRIC]), metric.core);
    if (earlier && earlier->core == metric.core) {
        if (earlier->entry->fields[ENTRY_EXPRESSION] != fields[ENTRY_EXPRESSION])
            earlier->reason = "the list defines it twice, in different ways";
        return;
    }
    metric.name = choose_name(events, &metric, taken);
    metric.scale = scale_factor(fields[ENTRY_SCALE], &metric.unit);
    if (!isnormal(metric.scale)) metric.reason = "its ScaleUnit has no usable factor";
    if (!fields[ENTRY_EXPRESSION])
        metric.reason = "it has no MetricExpr; Intel's files with those are in perfmon's metrics/perf";
    hash_index_add(&metrics->by_name, hash_span_ignoring_case(span_of(fields[ENTRY_METRIC])),
                   (uint32_t)metrics->count);
    metrics->items[metrics->count++] = metric;
}

static void translate(const Translator *translator, ListedMetric *metric);

static const char *refer_to_metric(const Translator *translator, ListedMetric *metric, Term *term)
{
    if (!metric->is_started && translator->chain == LONGEST_CHAIN)
        return "it builds on too many other metrics";
    translate(translator, metric);
    if (!metric->reason && !metric->term.formula) return "it depends on itself";
    if (metric->reason)
        return strings_printf(translator->strings, "it needs %s, which is not translated", metric->name);
    translator->current->is_of_first_one |= metric->is_of_first_one;
    *term = metric->term;
    term->formula = strcmp(metric->name, "for") == 0 ? "`for`" : metric->name;
    term->binding = BINDS_ATOM;
    term->height += 2;
    /* To other metrics, perf gives the value without its scale. */
    *term = term_scaled(translator->strings, *term, '/', metric->scale);
    return NULL;
}

/* An expression has @ for the slashes of an event, and ? for the number of each chip or core in turn. */
static const ListedEvent *require_event(Translator *translator, const char *name)
{
    Text text = {0};
    for (const char *at = name; *at; at++)
        text_add_char(&text, (char)(*at == '@' ? '/' : *at == '?' ? '0' : *at));
    translator->current->is_of_first_one |= strchr(name, '?') != NULL;
    const ListedEvent *row =
        listed_events_require(translator->events, text_string(&text), translator->current->core);
    text_done(&text);
    return row;
}

static const char *spell_event(StringPool *strings, const char *name)
{
    bool is_plain = !is_digit(*name) && *name != '.' && !span_is(span_of(name), "for");
    for (const char *at = name; *at; at++) is_plain &= is_word(*at) || *at == '.';
    return is_plain ? name : strings_printf(strings, "`%s`", name);
}

static const char *resolve_name(void *context, const char *name, Term *term)
{
    Translator *translator = context;
    StringPool *strings = translator->strings;
    ListedMetric *metric = listed_metrics_find(translator->metrics, span_of(name), translator->current->core);
    /* A metric may have the name of the event that it is made of. */
    if (metric && !(metric == translator->current && listed_events_find(translator->events, name)))
        return refer_to_metric(translator, metric, term);
    *term = (Term){"cpu_seconds", BINDS_ATOM, .degree = 1, .height = 1, .has_counts = true};
    if (span_is(span_of(name), "duration_time")) return NULL;
    const ListedEvent *row = require_event(translator, name);
    if (!isnormal(row->scale))
        return strings_printf(strings, "perf prints %s with a scale that only that machine knows", row->name);
    term->formula = spell_event(strings, row->name);
    /* An expression takes the count before its scale, and perf's own times in seconds. */
    const bool is_time = span_is_among(span_of(name), "user_time system_time");
    *term = term_scaled(strings, *term, '/', is_time ? 1e9 : row->scale);
    return NULL;
}

static const char *resolve_source_count(void *context, const char *name, Term *term)
{
    Translator *translator = context;
    const ListedEvent *row = require_event(translator, name);
    if (strcmp(row->unit, "cha") != 0)
        return strings_printf(translator->strings, "it needs the number of units that count %s", row->name);
    *term = (Term){"$cha_count", BINDS_ATOM};
    return NULL;
}

static void translate(const Translator *translator, ListedMetric *metric)
{
    if (metric->is_started || metric->reason) return;
    metric->is_started = true;
    Translator inner = *translator;
    inner.current = metric;
    inner.chain++;
    Term term;
    metric->reason =
        expression_translate(&(Resolver){inner.strings, &inner, resolve_name, resolve_source_count},
                             metric->entry->fields[ENTRY_EXPRESSION], &term);
    metric->term = term;
}

ListedMetrics listed_metrics_translate(const EntryArray *entries, ListedEvents *events)
{
    ListedMetrics metrics = {memory_new(entries->count, sizeof(ListedMetric))};
    NameArray taken = {0};
    list_built_in(events->strings, &taken);
    for (size_t i = 0; i < entries->count; i++)
        if (entries->items[i].fields[ENTRY_METRIC]) add_metric(&metrics, events, &entries->items[i], &taken);
    free(taken.items);
    for (size_t i = 0; i < metrics.count; i++)
        translate(&(Translator){events->strings, events, &metrics}, &metrics.items[i]);
    return metrics;
}

void listed_metrics_done(ListedMetrics *metrics)
{
    free(metrics->items);
    hash_index_done(&metrics->by_name);
}
