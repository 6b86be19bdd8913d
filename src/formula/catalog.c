#include <countertop/formula/catalog.h>

#include "syntax.h"

enum { CATALOG_VERSION = 1 };

/* The name and the text of each file in turn, and then NULL. */
extern const char *const built_in_catalog[];

typedef struct Reader {
    Catalog *catalog;
    const char *section;
    bool checks_formulas; /* of metrics; tests compile the built-in ones, so start-up need not parse them */
    unsigned hardware;
} Reader;

/* Whether a formula has a NAME[*] and no reduction. The text must tell, because a metric whose counters a
 * profile lacks cannot be compiled, and still has to be listed with the right kind. */
static bool reads_as_per_channel(const char *formula)
{
    static const char *const reductions[] = {"sum(", "mean(", "min(", "max(", "stddev(", "median("};
    for (size_t i = 0; i < COUNT_OF(reductions); i++)
        if (strstr(formula, reductions[i])) return false;
    return strstr(formula, "[*]") != NULL;
}

static bool refuse_line(Error *error)
{
    return error_usage(error, "expected 'section NAME', 'hardware KIND', 'rule NAME', 'limit NAME', or "
                              "'metric NAME' or 'part NAME' "
                              "and then 'unit', 'about', 'under', 'for', 'formula', 'peak', 'resource', "
                              "'summary' or 'per dispatch'");
}

/* Reads "FORMULA" or "for ARCHITECTURE...: FORMULA". */
static void add_alternative(Alternatives *alternatives, const CatalogEntry *entry)
{
    Span text = entry->text;
    Span condition;
    Alternative alternative = {0};
    if (span_starts_with(text, "for ") && memchr(text.bytes, ':', text.length)) {
        span_next_word(&text, &condition);
        span_next_part(&text, ':', &condition);
        alternative.architectures = strings_intern_repaired(entry->strings, span_trim(condition));
    }
    alternative.formula = strings_intern_repaired(entry->strings, span_trim(text));
    ARRAY_PUSH(alternatives, alternative);
}

/* The parent must be the previous metric or one of its ancestors, so that the list reads as a tree. */
static bool read_parent(const Catalog *catalog, Metric *metric, const CatalogEntry *entry, Error *error)
{
    size_t before = catalog->metrics.count;
    while (before > 0 && catalog->metrics.items[before - 1].is_part) before--;
    const Metric *parent = before > 0 ? &catalog->metrics.items[before - 1] : NULL;
    while (parent && !span_is(entry->text, parent->name))
        parent = parent->parent ? catalog_find(catalog, parent->parent) : NULL;
    if (!parent)
        return error_usage(error, "%s must follow %s, or a metric that is under it", metric->name,
                           entry_text(entry));
    metric->parent = parent->name;
    return true;
}

static bool read_metric_line(const Catalog *catalog, Metric *metric, const CatalogEntry *entry, Error *error)
{
    if (entry_has(entry, "formula")) {
        add_alternative(&metric->formulas, entry);
    } else if (entry_has(entry, "unit")) {
        metric->unit_name = entry_text(entry);
        metric->unit = unit_named(entry->text);
    } else if (entry_has(entry, "about")) {
        metric->about = entry_text(entry);
    } else if (entry_has(entry, "peak")) {
        add_alternative(&metric->peaks, entry);
    } else if (entry_has(entry, "for")) {
        metric->architectures = entry_text(entry);
    } else if (entry_has(entry, "under")) {
        return read_parent(catalog, metric, entry, error);
    } else if (entry_has(entry, "per") && span_is(entry->text, "dispatch")) {
        metric->per_dispatch = true;
    } else if (entry_has(entry, "unless")) {
        metric->unless = entry_text(entry);
    } else if (entry_has(entry, "resource")) {
        metric->resource = entry_text(entry);
    } else if (span_is(entry->keyword, "summary") &&
               (entry->text.length == 0 || span_starts_with(entry->text, "among "))) {
        metric->in_summary = true;
        if (entry->text.length > 0) metric->rivals = entry_text(entry);
    } else {
        return refuse_line(error);
    }
    return true;
}

static bool check_syntax(StringPool *strings, const Alternatives *alternatives, Error *error)
{
    for (size_t i = 0; i < alternatives->count; i++) {
        const char *formula = alternatives->items[i].formula;
        if (!syntax_check(strings, formula, error)) return error_quote(error, "in", formula);
    }
    return true;
}

static bool fill_metric(const Reader *reader, Metric *metric, CatalogEntry *entry, Error *error)
{
    for (size_t i = 0; i < entry->text.length; i++)
        if (!is_word(entry->text.bytes[i]) || is_digit(entry->text.bytes[0]))
            return error_usage(error, "a name has letters, digits and underscores, and starts with no digit");
    if (catalog_find(reader->catalog, metric->name))
        return error_usage(error, "there is a metric %s already", metric->name);
    while (entry_next_line(entry))
        if (!read_metric_line(reader->catalog, metric, entry, error)) return false;
    if (metric->formulas.count == 0) return error_usage(error, "%s has no formula", metric->name);
    metric->per_channel = reads_as_per_channel(metric->formulas.items[0].formula);
    return !reader->checks_formulas || (check_syntax(entry->strings, &metric->formulas, error) &&
                                        check_syntax(entry->strings, &metric->peaks, error));
}

static void metric_done(Metric *metric)
{
    free(metric->formulas.items);
    free(metric->peaks.items);
}

static bool add_metric(const Reader *reader, CatalogEntry *entry, Error *error)
{
    Catalog *catalog = reader->catalog;
    Metric metric = {entry_text(entry), reader->section, .is_part = span_is(entry->keyword, "part"),
                     .hardware = reader->hardware};
    if (!fill_metric(reader, &metric, entry, error)) {
        metric_done(&metric);
        return false;
    }
    hash_index_add(&catalog->by_name, hash_span_ignoring_case(span_of(metric.name)),
                   (uint32_t)catalog->metrics.count);
    ARRAY_PUSH(&catalog->metrics, metric);
    return true;
}

static bool add_rule(const Reader *reader, CatalogEntry *entry, Error *error)
{
    Catalog *catalog = reader->catalog;
    ThresholdRule rule;
    if (!rule_read(&rule, entry, error)) {
        rule_done(&rule);
        return false;
    }
    size_t place = 0;
    while (place < catalog->rules.count && !span_is(span_of(rule.name), catalog->rules.items[place].name))
        place++;
    if (place == catalog->rules.count) ARRAY_PUSH(&catalog->rules, (ThresholdRule){0});
    rule_done(&catalog->rules.items[place]);
    rule.hardware = reader->hardware;
    catalog->rules.items[place] = rule;
    return true;
}

static bool add_limit(Catalog *catalog, CatalogEntry *entry, Error *error)
{
    HardwareLimit limit;
    if (!limit_read(&limit, entry, error)) {
        limit_done(&limit);
        return false;
    }
    size_t place = 0;
    while (place < catalog->limits.count && !span_is(span_of(limit.name), catalog->limits.items[place].name))
        place++;
    if (place == catalog->limits.count) ARRAY_PUSH(&catalog->limits, (HardwareLimit){0});
    limit_done(&catalog->limits.items[place]);
    catalog->limits.items[place] = limit;
    return true;
}

static bool read_hardware(Reader *reader, CatalogEntry *entry, Error *error)
{
    static const struct {
        const char *name;
        unsigned hardware;
    } kinds[] = {{"any", 0},
                 {"cpu", HARDWARE_CPU},
                 {"amd-gpu", HARDWARE_AMD_GPU},
                 {"nvidia-gpu", HARDWARE_NVIDIA_GPU}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!span_is(entry->text, kinds[i].name)) continue;
        reader->hardware = kinds[i].hardware;
        return !entry_next_line(entry) || refuse_line(error);
    }
    return error_usage(error, "after 'hardware' comes cpu, amd-gpu, nvidia-gpu or any");
}

static bool read_entry(void *context, CatalogEntry *entry, Error *error)
{
    Reader *reader = context;
    if (entry_has(entry, "metric") || entry_has(entry, "part")) return add_metric(reader, entry, error);
    if (entry_has(entry, "rule")) return add_rule(reader, entry, error);
    if (entry_has(entry, "limit")) return add_limit(reader->catalog, entry, error);
    if (entry_has(entry, "hardware")) return read_hardware(reader, entry, error);
    if (!entry_has(entry, "section")) return refuse_line(error);
    reader->section = entry_text(entry);
    return !entry_next_line(entry) || refuse_line(error);
}

static const CatalogForm form = {"metrics", CATALOG_VERSION, "metric part section hardware rule limit",
                                 read_entry};

void catalog_read(Catalog *catalog, StringPool *strings, CatalogFile file, Notices *faults)
{
    catalog_text_read(&form, &(Reader){catalog, strings_intern_text(strings, "Your own"), true}, strings,
                      file, faults);
}

void catalog_done(Catalog *catalog)
{
    for (size_t i = 0; i < catalog->metrics.count; i++) metric_done(&catalog->metrics.items[i]);
    for (size_t i = 0; i < catalog->rules.count; i++) rule_done(&catalog->rules.items[i]);
    for (size_t i = 0; i < catalog->limits.count; i++) limit_done(&catalog->limits.items[i]);
    free(catalog->limits.items);
    free(catalog->rules.items);
    free(catalog->metrics.items);
    hash_index_done(&catalog->by_name);
    *catalog = (Catalog){0};
}

static void catalog_delete(void *catalog)
{
    catalog_done(catalog);
    free(catalog);
}

static void *catalog_new(Task *task, const void *context)
{
    (void)task;
    const Engine *engine = context;
    Catalog *catalog = memory_zeroed(1, sizeof *catalog);
    for (const char *const *file = built_in_catalog; *file; file += 2)
        catalog_text_read(&form, &(Reader){catalog}, engine->strings, (CatalogFile){file[0], file[1]}, NULL);
    catalog->built_in_count = catalog->metrics.count;
    return catalog;
}

static Catalog *own_catalog(const Engine *engine)
{
    return once_get(engine->catalog, &(Task){0}, catalog_new, engine, catalog_delete);
}

const Catalog *engine_catalog(const Engine *engine)
{
    return own_catalog(engine);
}

void engine_add_metrics(const Engine *engine, const CatalogFile *files, size_t count, Notices *faults)
{
    for (size_t i = 0; i < count; i++) catalog_read(own_catalog(engine), engine->strings, files[i], faults);
}

void engine_add_listed_metrics(const Engine *engine, CatalogFile file, Notices *faults)
{
    Catalog *catalog = own_catalog(engine);
    const size_t first = catalog->metrics.count;
    catalog_read(catalog, engine->strings, file, faults);
    for (size_t i = first; i < catalog->metrics.count; i++) catalog->metrics.items[i].is_of_list = true;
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
