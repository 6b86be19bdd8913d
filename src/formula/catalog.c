#include <countertop/formula/catalog.h>

extern const char built_in_catalog[];

static bool read_unit(Span text, Unit *unit)
{
    *unit = span_is(text, "percent") ? UNIT_PERCENT : span_is(text, "ns") ? UNIT_NANOSECONDS : UNIT_NONE;
    return *unit != UNIT_NONE || span_is(text, "none");
}

static bool read_property(Metric *metric, StringPool *strings, Span keyword, Span rest)
{
    if (span_is(keyword, "unit")) return read_unit(rest, &metric->unit);
    if (span_is(keyword, "about")) {
        metric->about = strings_intern(strings, rest);
        return true;
    }
    if (span_is(keyword, "formula")) ARRAY_PUSH(&metric->formulas, strings_intern(strings, rest));
    return span_is(keyword, "formula");
}

bool catalog_read(Catalog *catalog, StringPool *strings, const char *file, Span text, Error *error)
{
    const size_t earlier = catalog->count;
    Span line;
    for (uint64_t number = 1; span_next_line(&text, &line); number++) {
        Span keyword;
        if (!span_next_word(&line, &keyword) || keyword.bytes[0] == '#') continue;
        const Span rest = span_trim(line);
        if (span_is(keyword, "metric") && rest.length > 0)
            ARRAY_PUSH(catalog, (Metric){.name = strings_intern(strings, rest)});
        else if (catalog->count == earlier ||
                 !read_property(&catalog->items[catalog->count - 1], strings, keyword, rest))
            return error_input(error, file, number,
                               "expected 'metric NAME', then 'unit percent|ns|none', 'about' and 'formula'");
    }
    return true;
}

bool catalog_read_built_in(Catalog *catalog, StringPool *strings, Error *error)
{
    return catalog_read(catalog, strings, "the built-in catalog", span_of(built_in_catalog), error);
}

void catalog_done(Catalog *catalog)
{
    for (size_t i = 0; i < catalog->count; i++) free(catalog->items[i].formulas.items);
    free(catalog->items);
    *catalog = (Catalog){0};
}

const Metric *catalog_find(const Catalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->count; i++)
        if (span_is(span_of(name), catalog->items[i].name)) return &catalog->items[i];
    return NULL;
}
