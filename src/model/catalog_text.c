#include <countertop/model/catalog_text.h>

#include <countertop/base/number.h>

#include <stdio.h>
#include <stdlib.h>

/* The scanner is one line ahead of the entry, since only the next line shows where an entry ends. */
typedef struct CatalogScanner {
    ARRAY(Span) starts; /* the form's and "version", split once because every line is compared with them */
    StringPool *strings;
    Span rest;
    uint64_t lines_taken;
    Span keyword; /* of the line ahead, like the next two; empty at the end of the file */
    Span text;
    uint64_t line;
    uint64_t entry_line;
    uint64_t blamed_line;
} CatalogScanner;

/* A comment starts with a # at the start of the line or after a space. */
static Span without_comment(Span line)
{
    const char *end = line.bytes + line.length;
    for (const char *at = line.bytes; (at = memchr(at, '#', (size_t)(end - at))) != NULL; at++)
        if (at == line.bytes || (unsigned char)at[-1] <= ' ') return span_between(line.bytes, at);
    return line;
}

/* Takes one line of the file, and says whether the next one continues it. */
static bool take_line(CatalogScanner *scanner, Span *line)
{
    *line = span_of("");
    span_next_line(&scanner->rest, line);
    scanner->lines_taken++;
    *line = span_trim(without_comment(*line));
    if (line->length == 0 || line->bytes[line->length - 1] != '\\' || scanner->rest.length == 0) return false;
    *line = span_trim((Span){line->bytes, line->length - 1});
    return true;
}

static Span take_joined_line(CatalogScanner *scanner)
{
    Span line;
    if (!take_line(scanner, &line)) return line;
    Text joined = {0};
    text_append(&joined, line);
    for (bool continues = true; continues;) {
        continues = take_line(scanner, &line);
        text_add_char(&joined, ' ');
        text_append(&joined, line);
    }
    line = span_of(strings_intern_repaired(scanner->strings, text_span(&joined)));
    text_done(&joined);
    return line;
}

static void look_ahead(CatalogScanner *scanner)
{
    while (scanner->rest.length > 0) {
        scanner->line = scanner->lines_taken + 1;
        Span line = take_joined_line(scanner);
        if (!span_next_word(&line, &scanner->keyword)) continue;
        scanner->text = span_trim(line);
        return;
    }
    scanner->keyword = span_of("");
}

static void advance(CatalogEntry *entry)
{
    CatalogScanner *scanner = entry->scanner;
    entry->keyword = scanner->keyword;
    entry->text = scanner->text;
    scanner->blamed_line = scanner->line;
    look_ahead(scanner);
}

static bool is_at_end_of_entry(const CatalogScanner *scanner)
{
    for (size_t i = 0; i < scanner->starts.count; i++) {
        const Span start = scanner->starts.items[i];
        if (start.length == scanner->keyword.length && span_equals_ignoring_case(start, scanner->keyword))
            return true;
    }
    return scanner->keyword.length == 0;
}

bool entry_next_line(CatalogEntry *entry)
{
    CatalogScanner *scanner = entry->scanner;
    if (is_at_end_of_entry(scanner)) {
        scanner->blamed_line = scanner->entry_line;
        return false;
    }
    advance(entry);
    return true;
}

const char *entry_text(const CatalogEntry *entry)
{
    return strings_intern_repaired(entry->strings, entry->text);
}

bool entry_has(const CatalogEntry *entry, const char *keyword)
{
    return entry->text.length > 0 && span_is(entry->keyword, keyword);
}

static void report(const CatalogScanner *scanner, const char *path, const char *cause, Notices *faults)
{
    if (faults) {
        notices_add(faults, path, scanner->blamed_line, "%s", cause);
        return;
    }
    fprintf(stderr, "countertop: the built-in %s:%llu: %s\n", path, (unsigned long long)scanner->blamed_line,
            cause);
    abort();
}

void catalog_text_read(const CatalogForm *form, void *context, StringPool *strings, CatalogFile file,
                       Notices *faults)
{
    CatalogScanner scanner = {.strings = strings, span_of(file.text)};
    ARRAY_PUSH(&scanner.starts, span_of("version"));
    for (Span rest = span_of(form->starts), word; span_next_word(&rest, &word);)
        ARRAY_PUSH(&scanner.starts, word);
    CatalogEntry entry = {strings, .scanner = &scanner};
    Error error = {0};
    for (look_ahead(&scanner); scanner.keyword.length > 0;) {
        scanner.entry_line = scanner.line;
        advance(&entry);
        if (span_is(entry.keyword, "version")) {
            uint64_t version = 0;
            if (number_parse_in_base(entry.text, 10, &version) && version == form->version) continue;
            error_usage(&error, "this program reads %s of version %u", form->subject, form->version);
            report(&scanner, file.path, error.message, faults);
            break;
        }
        if (form->read_entry(context, &entry, &error)) continue;
        report(&scanner, file.path, error.message, faults);
        while (entry_next_line(&entry)) {
        }
    }
    free(scanner.starts.items);
}

void catalog_text_read_built_in(const CatalogForm *form, void *context, StringPool *strings,
                                const char *const *files)
{
    for (; *files; files += 2)
        catalog_text_read(form, context, strings, (CatalogFile){files[0], files[1]}, NULL);
}
