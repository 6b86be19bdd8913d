#include <countertop/formula/catalog.h>

#include "limit_entries.h"
#include "rules.h"

enum { CATALOG_VERSION = 1 };

/* The name and the text of each file in turn, and then NULL. */
extern const char *const built_in_catalog[];

typedef struct Reader {
    Catalog *catalog;
    StringPool *strings;
    const char *file;
    const char *section;
    Metric *metric; /* the lines at hand describe one of these three; the others are NULL */
    ThresholdRule *rule;
    HardwareLimit *limit;
    uint64_t entry_line;
    uint64_t line;
    Error *error;
} Reader;

static const char *keep(const Reader *reader, Span text)
{
    return strings_intern_repaired(reader->strings, span_trim(text));
}

/* A metric that does not compile has no shape, so this goes by its text: a NAME[*], and no reduction. */
static bool reads_as_per_channel(const char *formula)
{
    static const char *const reductions[] = {"sum(", "mean(", "min(", "max(", "stddev(", "median("};
    for (size_t i = 0; i < COUNT_OF(reductions); i++)
        if (strstr(formula, reductions[i])) return false;
    return strstr(formula, "[*]") != NULL;
}

static bool refuse(const Reader *reader, uint64_t line, const Error *cause)
{
    return error_input(reader->error, reader->file, line, "%s", cause->message);
}

static bool finish_entry(Reader *reader)
{
    Error cause;
    if (reader->rule && !rule_finish(reader->rule, &cause)) return refuse(reader, reader->entry_line, &cause);
    if (reader->limit && !limit_finish(reader->limit, &cause))
        return refuse(reader, reader->entry_line, &cause);
    reader->rule = NULL;
    reader->limit = NULL;
    Metric *metric = reader->metric;
    if (metric && metric->formulas.count > 0)
        metric->per_channel = reads_as_per_channel(metric->formulas.items[0].formula);
    reader->metric = NULL;
    return !metric || metric->formulas.count > 0 ||
           error_input(reader->error, reader->file, reader->entry_line, "%s has no formula", metric->name);
}

static bool begin_metric(Reader *reader, Span name, bool is_part)
{
    Catalog *catalog = reader->catalog;
    const Metric metric = {keep(reader, name), reader->section, .is_part = is_part};
    if (!finish_entry(reader)) return false;
    for (size_t i = 0; i < name.length; i++)
        if (!is_word(name.bytes[i]) || is_digit(name.bytes[0]))
            return error_input(reader->error, reader->file, reader->line,
                               "a name has letters, digits and underscores, and starts with no digit");
    if (catalog_find(catalog, metric.name))
        return error_input(reader->error, reader->file, reader->line, "there is a metric %s already",
                           metric.name);
    hash_index_add(&catalog->by_name, hash_span_ignoring_case(name), (uint32_t)catalog->metrics.count);
    ARRAY_PUSH(&catalog->metrics, metric);
    reader->metric = &catalog->metrics.items[catalog->metrics.count - 1];
    reader->entry_line = reader->line;
    return true;
}

static bool begin_rule(Reader *reader, Span name)
{
    if (!finish_entry(reader)) return false;
    Catalog *catalog = reader->catalog;
    size_t place = 0;
    while (place < catalog->rules.count && !span_is(name, catalog->rules.items[place].name)) place++;
    if (place == catalog->rules.count) ARRAY_PUSH(&catalog->rules, (ThresholdRule){0});
    reader->rule = &catalog->rules.items[place];
    reader->entry_line = reader->line;
    rule_done(reader->rule);
    Error cause;
    return rule_begin(reader->rule, reader->strings, name, &cause) || refuse(reader, reader->line, &cause);
}

static bool begin_limit(Reader *reader, Span name)
{
    if (!finish_entry(reader)) return false;
    Catalog *catalog = reader->catalog;
    size_t place = 0;
    while (place < catalog->limits.count && !span_is(name, catalog->limits.items[place].name)) place++;
    if (place == catalog->limits.count) ARRAY_PUSH(&catalog->limits, (HardwareLimit){0});
    reader->limit = &catalog->limits.items[place];
    reader->entry_line = reader->line;
    free(reader->limit->tests.items);
    *reader->limit = (HardwareLimit){keep(reader, name)};
    return true;
}

/* Reads "FORMULA" or "for ARCHITECTURE...: FORMULA". */
static void add_alternative(const Reader *reader, Alternatives *alternatives, Span text)
{
    Span condition = {0};
    if (span_starts_with(text, "for ") && memchr(text.bytes, ':', text.length)) {
        span_next_word(&text, &condition);
        span_next_part(&text, ':', &condition);
    }
    ARRAY_PUSH(alternatives,
               (Alternative){keep(reader, text), condition.bytes ? keep(reader, condition) : NULL});
}

static bool read_property(const Reader *reader, Metric *metric, Span keyword, Span rest)
{
    if (rest.length == 0) return span_is(keyword, "summary") && (metric->in_summary = true);
    if (span_is(keyword, "formula") || span_is(keyword, "peak")) {
        add_alternative(reader, span_is(keyword, "peak") ? &metric->peaks : &metric->formulas, rest);
    } else if (span_is(keyword, "unit")) {
        metric->unit_name = keep(reader, rest);
        metric->unit = unit_named(rest);
    } else if (span_is(keyword, "about")) {
        metric->about = keep(reader, rest);
    } else if (span_is(keyword, "for")) {
        metric->architectures = keep(reader, rest);
    } else {
        return span_is(keyword, "per") && span_is(rest, "dispatch") && (metric->per_dispatch = true);
    }
    return true;
}

/* The parent is the metric before this one, or one that that is under, so a list reads as a tree. */
static bool read_parent(const Reader *reader, Span name)
{
    Metric *metric = reader->metric;
    const Catalog *catalog = reader->catalog;
    size_t before = catalog->metrics.count - 1;
    while (before > 0 && catalog->metrics.items[before - 1].is_part) before--;
    const Metric *parent = before > 0 ? &catalog->metrics.items[before - 1] : NULL;
    while (parent && !span_is(name, parent->name))
        parent = parent->parent ? catalog_find(catalog, parent->parent) : NULL;
    if (!parent)
        return error_input(reader->error, reader->file, reader->line,
                           "%s must follow %s, or a metric that is under it", metric->name,
                           keep(reader, name));
    metric->parent = parent->name;
    return true;
}

static bool read_line(Reader *reader, Span line)
{
    Span keyword;
    if (!span_next_word(&line, &keyword)) return true;
    const Span rest = span_trim(line);
    if (span_is(keyword, "version"))
        return (rest.length == 1 && rest.bytes[0] == '0' + CATALOG_VERSION) ||
               error_input(reader->error, reader->file, reader->line,
                           "this program reads metrics of version %d", CATALOG_VERSION);
    if (rest.length > 0 && (span_is(keyword, "metric") || span_is(keyword, "part")))
        return begin_metric(reader, rest, span_is(keyword, "part"));
    if (rest.length > 0 && span_is(keyword, "section")) {
        reader->section = keep(reader, rest);
        return finish_entry(reader);
    }
    if (rest.length > 0 && span_is(keyword, "rule")) return begin_rule(reader, rest);
    if (rest.length > 0 && span_is(keyword, "limit")) return begin_limit(reader, rest);
    Error cause;
    if (reader->limit)
        return limit_read_line(reader->limit, reader->strings, keyword, rest, &cause) ||
               refuse(reader, reader->line, &cause);
    if (reader->rule)
        return rule_read_line(reader->rule, reader->strings, keyword, rest, &cause) ||
               refuse(reader, reader->line, &cause);
    if (rest.length > 0 && reader->metric && span_is(keyword, "under")) return read_parent(reader, rest);
    return (reader->metric && read_property(reader, reader->metric, keyword, rest)) ||
           error_input(reader->error, reader->file, reader->line,
                       "expected 'section NAME', 'rule NAME', 'limit NAME', or 'metric NAME' or 'part NAME' "
                       "and then 'unit', "
                       "'about', 'under', 'for', 'formula', 'peak', 'summary' or 'per dispatch'");
}

/* A comment starts with a # at the start of the line or after a space. */
static Span without_comment(Span line)
{
    size_t end = 0;
    while (end < line.length && !(line.bytes[end] == '#' && (end == 0 || line.bytes[end - 1] <= ' '))) end++;
    return span_trim((Span){line.bytes, end});
}

bool catalog_read(Catalog *catalog, StringPool *strings, const char *file, Span text, Error *error)
{
    Reader reader = {catalog, strings, file, .error = error};
    Text joined = {0};
    bool done = true;
    Span line;
    for (uint64_t number = 1; done && span_next_line(&text, &line); number++) {
        line = without_comment(line);
        if (joined.length == 0) reader.line = number;
        const bool continues = span_ends_with(line, "\\") && text.length > 0;
        text_append(&joined, span_trim((Span){line.bytes, line.length - continues}));
        if (continues) {
            text_add_char(&joined, ' ');
            continue;
        }
        done = read_line(&reader, text_span(&joined));
        text_clear(&joined);
    }
    text_done(&joined);
    return done && finish_entry(&reader);
}

bool catalog_read_built_in(Catalog *catalog, StringPool *strings, Error *error)
{
    for (const char *const *file = built_in_catalog; *file; file += 2)
        if (!catalog_read(catalog, strings, file[0], span_of(file[1]), error)) return false;
    return true;
}

void catalog_done(Catalog *catalog)
{
    for (size_t i = 0; i < catalog->metrics.count; i++) {
        free(catalog->metrics.items[i].formulas.items);
        free(catalog->metrics.items[i].peaks.items);
    }
    for (size_t i = 0; i < catalog->rules.count; i++) rule_done(&catalog->rules.items[i]);
    for (size_t i = 0; i < catalog->limits.count; i++) free(catalog->limits.items[i].tests.items);
    free(catalog->limits.items);
    free(catalog->rules.items);
    free(catalog->metrics.items);
    hash_index_done(&catalog->by_name);
    *catalog = (Catalog){0};
}

void catalog_delete(void *catalog)
{
    catalog_done(catalog);
    free(catalog);
}

static void *catalog_new(Task *task, const void *engine)
{
    Catalog *catalog = memory_zeroed(1, sizeof *catalog);
    if (catalog_read_built_in(catalog, ((const Engine *)engine)->strings, &task->error)) return catalog;
    catalog_delete(catalog);
    return NULL;
}

const Catalog *engine_catalog(const Engine *engine, Error *error)
{
    Task task = {0};
    const Catalog *catalog = once_get(engine->catalog, &task, catalog_new, engine, catalog_delete);
    if (!catalog) *error = task.error;
    return catalog;
}

const Metric *catalog_find(const Catalog *catalog, const char *name)
{
    HashProbe probe = hash_probe(&catalog->by_name, hash_span_ignoring_case(span_of(name)));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (span_is(span_of(name), catalog->metrics.items[i].name)) return &catalog->metrics.items[i];
    return NULL;
}

bool architectures_include(const char *architectures, const char *architecture)
{
    Span rest = span_of(architectures);
    for (Span word; span_next_word(&rest, &word);) {
        size_t same = 0;
        while (same < word.length && architecture[same] &&
               (word.bytes[same] == 'x' || word.bytes[same] == to_lower(architecture[same])))
            same++;
        if (same == word.length && architecture[same] == '\0') return true;
    }
    return false;
}
