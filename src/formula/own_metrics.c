#include <countertop/formula/own_metrics.h>

#include "syntax.h"

typedef struct Request {
    StringPool *strings;
    const CatalogFile *files;
    size_t count;
    Notices *faults;
} Request;

typedef struct Builder {
    const Request *request;
    Catalog *catalog;
    Text accepted; /* the entries so far, to read again after a faulty one has got in */
    const char *path;
    Span section; /* the line that began the present one; may be empty */
} Builder;

static bool check_syntax(StringPool *strings, const Alternatives *alternatives, Error *error)
{
    for (size_t i = 0; i < alternatives->count; i++) {
        const char *formula = alternatives->items[i].formula;
        if (!syntax_check(strings, formula, error)) return error_quote(error, "in", formula);
    }
    return true;
}

/* `text` is a line for the section, and then the entry that starts at `line` of the file. */
static bool read_entry(const Builder *builder, Span text, uint64_t line)
{
    StringPool *strings = builder->request->strings;
    Catalog *catalog = builder->catalog;
    const size_t before = catalog->metrics.count;
    Error error = {0};
    if (!catalog_read(catalog, strings, "", text, &error)) {
        notices_add(builder->request->faults, builder->path, line + error.line - 2, "%s",
                    error_cause(&error));
        return false;
    }
    const Metric *metric = catalog->metrics.count > before ? &catalog->metrics.items[before] : NULL;
    if (!metric ||
        (check_syntax(strings, &metric->formulas, &error) && check_syntax(strings, &metric->peaks, &error)))
        return true;
    notices_add(builder->request->faults, builder->path, line, "%s", error.message);
    return false;
}

static bool add_entry(Builder *builder, Span entry, uint64_t line)
{
    Text text = {0};
    text_append(&text, builder->section);
    text_add_char(&text, '\n');
    text_append(&text, entry);
    const bool done = read_entry(builder, text_span(&text), line);
    if (done) {
        text_append(&builder->accepted, text_span(&text));
        text_add(&builder->accepted, "\n\n");
    } else {
        Error read_before;
        catalog_done(builder->catalog);
        catalog_read_built_in(builder->catalog, builder->request->strings, &read_before);
        catalog_read(builder->catalog, builder->request->strings, "", text_span(&builder->accepted),
                     &read_before);
    }
    text_done(&text);
    return done;
}

/* `words` are separated by spaces. */
static bool starts_with_word(Span line, const char *words)
{
    Span word;
    return span_next_word(&line, &word) && span_is_among(word, words);
}

static bool starts_entry(Span line)
{
    return starts_with_word(line, "version section metric part rule limit");
}

/* Takes a line off `rest`, and those after it that start no entry. A version is an entry of one line. */
static Span take_entry(Span *rest, uint64_t *lines_taken)
{
    const char *start = rest->bytes;
    const char *end = start;
    const bool is_version = starts_with_word(*rest, "version");
    bool continued = true;
    Span ahead = *rest;
    for (Span line; span_next_line(&ahead, &line) && (continued || !(is_version || starts_entry(line)));) {
        continued = span_ends_with(span_trim(line), "\\");
        end = line.bytes + line.length;
        *rest = ahead;
        ++*lines_taken;
    }
    return span_between(start, end);
}

static void add_file(Builder *builder, const CatalogFile *file)
{
    builder->path = file->path;
    builder->section = span_of("section Your own");
    Span rest = span_of(file->text);
    for (uint64_t lines_taken = 0; rest.length > 0;) {
        const uint64_t line = lines_taken + 1;
        const Span entry = take_entry(&rest, &lines_taken);
        Span lines = entry;
        Span first = entry;
        span_next_line(&lines, &first);
        if (!add_entry(builder, entry, line) && starts_with_word(first, "version")) return;
        Span words = first;
        Span name;
        const bool is_section = starts_with_word(first, "section") && span_next_word(&words, &name) &&
                                span_next_word(&words, &name) && name.bytes[0] != '#';
        if (is_section && !span_contains(first, "\\")) builder->section = first;
    }
}

static void *build_catalog(Task *task, const void *context)
{
    const Request *request = context;
    Builder builder = {request, memory_zeroed(1, sizeof(Catalog))};
    if (!catalog_read_built_in(builder.catalog, request->strings, &task->error)) {
        catalog_delete(builder.catalog);
        return NULL;
    }
    for (size_t i = 0; i < request->count; i++) add_file(&builder, &request->files[i]);
    text_done(&builder.accepted);
    return builder.catalog;
}

void engine_add_metrics(const Engine *engine, const CatalogFile *files, size_t count, Notices *faults)
{
    const Request request = {engine->strings, files, count, faults};
    if (count > 0) once_get(engine->catalog, &(Task){0}, build_catalog, &request, catalog_delete);
}
