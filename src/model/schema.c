#include <countertop/model/schema.h>

#include <countertop/base/hash.h>
#include <countertop/base/once.h>
#include <countertop/model/catalog_text.h>

#include <stdlib.h>

/* Each file's name and text, and then NULL. */
extern const char *const built_in_schema[];
extern const char built_in_presets[];

typedef struct Spelling {
    Span text; /* in the built-in files, or interned */
    Vocabulary vocabulary;
    uint32_t entry;
    bool is_word; /* `text` matches any name that has it as one of its words */
} Spelling;

typedef ARRAY(Spelling) Spellings;

struct Schema {
    ARRAY(SchemaEntry) entries;
    Spellings names;
    HashIndex by_name;
    Spellings patterns[VOCABULARY_COUNT]; /* with a *, or words; the first that fits wins */
    StringPool *strings;
    Once *presets; /* a further schema, which a GPU's profile does not need */
};

/* The files are part of the program, so a word that is not among its choices is a bug. */
static unsigned choose(Span word, const char *choices)
{
    Span rest = span_of(choices);
    unsigned place = 0;
    for (Span choice; span_next_word(&rest, &choice); place++)
        if (span_equals(word, choice)) return place;
    abort();
}

/* A name with spaces stands between backticks. */
static bool next_name(Span *rest, Span *name)
{
    *rest = span_trim(*rest);
    if (!span_starts_with(*rest, "`")) return span_next_word(rest, name);
    *rest = span_after(*rest, 1);
    span_next_part(rest, '`', name);
    return true;
}

static void add_spellings(Schema *schema, Spelling spelling, Span names)
{
    while (next_name(&names, &spelling.text)) {
        if (spelling.is_word || memchr(spelling.text.bytes, '*', spelling.text.length)) {
            ARRAY_PUSH(&schema->patterns[spelling.vocabulary], spelling);
        } else {
            hash_index_add(&schema->by_name, hash_span_ignoring_case(spelling.text),
                           (uint32_t)schema->names.count);
            ARRAY_PUSH(&schema->names, spelling);
        }
    }
}

static void set_property(SchemaEntry *entry, StringPool *strings, Span keyword, Span text)
{
    enum {
        KIND,
        UNIT,
        SCOPE,
        AXIS,
        BETTER,
        COUNTER,
        TIME,
        ANNOTATION,
        WHOLE,
        RATIO,
        DIFFERENCE,
        OUTCOME,
        ABOUT,
        FORMULA
    };
    Column *column = &entry->column;
    switch (choose(
        keyword,
        "kind unit scope axis better counter time annotation whole ratio difference outcome about formula")) {
    case KIND: column->kind = (ColumnKind)choose(text, "attribute count level"); break;
    case UNIT:
        column->unit = span_is(text, "label") ? UNIT_LABEL : unit_named(text);
        if (column->unit == UNIT_NONE)
            column->meaning = strings_printf(strings, "In %.*s.", (int)text.length, text.bytes);
        break;
    case SCOPE: column->scope = (ColumnScope)choose(text, "own shared socket additive row"); break;
    case AXIS: column->axis = (Axis)choose(text, "none run period place"); break;
    case BETTER: column->better = (Better)choose(text, "unknown lower higher"); break;
    case COUNTER: column->is_counter = true; break;
    case TIME:
        column->is_time = true;
        column->better = BETTER_LOWER;
        break;
    case ANNOTATION: column->is_annotation = true; break;
    case OUTCOME: column->outcome = (OutcomeKind)choose(text, "none time power other"); break;
    case WHOLE: entry->is_whole = true; break;
    case RATIO: entry->tolerance.ratio = strtod(strings_intern(strings, text), NULL) / 100; break;
    case DIFFERENCE: entry->tolerance.difference = strtod(strings_intern(strings, text), NULL); break;
    case ABOUT: column->meaning = strings_intern(strings, text); break;
    default: column->group_formula = strings_intern(strings, text); break;
    }
}

typedef struct Reader {
    Schema *schema;
    Vocabulary vocabulary;
} Reader;

static bool read_entry(void *context, CatalogEntry *entry, Error *error)
{
    Reader *reader = context;
    Schema *schema = reader->schema;
    if (entry_has(entry, "vocabulary")) {
        reader->vocabulary =
            (Vocabulary)choose(entry->text, "amd cpu perf-units perf-metrics likwid-counters likwid-metrics "
                                            "ncu-metrics ncu-labels table passes");
        return true;
    }
    const bool has_words = entry_has(entry, "words");
    if (reader->vocabulary == VOCABULARY_COUNT || !(has_words || entry_has(entry, "columns")))
        return error_usage(error,
                           "expected 'vocabulary NAME', and then 'columns NAME...' or 'words WORD...'");
    add_spellings(schema,
                  (Spelling){entry->text, reader->vocabulary, (uint32_t)schema->entries.count, has_words},
                  entry->text);
    SchemaEntry declared = {0};
    while (entry_next_line(entry)) set_property(&declared, entry->strings, entry->keyword, entry->text);
    ARRAY_PUSH(&schema->entries, declared);
    return true;
}

static Schema *read_schema(StringPool *strings, const char *const *files)
{
    static const CatalogForm form = {"schemas", 1, "columns words vocabulary", read_entry};
    Schema *schema = memory_zeroed(1, sizeof *schema);
    schema->strings = strings;
    schema->presets = memory_new(1, sizeof(Once));
    once_init(schema->presets);
    catalog_text_read_built_in(&form, &(Reader){schema, VOCABULARY_COUNT}, strings, files);
    return schema;
}

Schema *schema_new(StringPool *strings)
{
    return read_schema(strings, built_in_schema);
}

void schema_delete(Schema *schema)
{
    once_done(schema->presets);
    free(schema->presets);
    free(schema->entries.items);
    free(schema->names.items);
    hash_index_done(&schema->by_name);
    for (size_t i = 0; i < VOCABULARY_COUNT; i++) free(schema->patterns[i].items);
    free(schema);
}

static Span before_last(Span name, char mark)
{
    const char *found = memrchr(name.bytes, mark, name.length);
    return found && found > name.bytes ? span_between(name.bytes, found) : name;
}

/* perf's modifiers are letters after a colon. A tracepoint's name, as in sched:sched_switch, has others. */
static Span without_modifiers(Span name)
{
    const Span event = before_last(name, ':');
    for (size_t i = event.length + 1; i < name.length; i++)
        if (!strchr("ukhIGHpPSDWebRX", name.bytes[i])) return name;
    return event;
}

Span plain_event(Span name)
{
    if (span_ends_with(name, COUNTED_SUFFIX) || span_ends_with(name, STDDEV_SUFFIX)) return name;
    name = before_last(name, '@');
    if (span_ends_with(name, "]")) name = span_trim(before_last(name, '['));
    if (span_starts_with(name, "perf::")) name = span_after(name, strlen("perf::"));
    const Span enclosed = before_last(name, '/');
    const char *opening = memchr(enclosed.bytes, '/', enclosed.length);
    if (opening) name = span_between(opening + 1, enclosed.bytes + enclosed.length);
    return without_modifiers(name);
}

/* A * stands for any characters. After a mismatch it is enough to let the latest * take one more. */
static bool fits_pattern(Span name, Span pattern)
{
    size_t at = 0;
    size_t after_star = 0;
    for (size_t i = 0, taken = 0; i < name.length;) {
        if (at < pattern.length && pattern.bytes[at] == '*') {
            after_star = ++at;
            taken = i;
        } else if (at < pattern.length && to_lower(pattern.bytes[at]) == to_lower(name.bytes[i])) {
            at++;
            i++;
        } else if (after_star > 0) {
            at = after_star;
            i = ++taken;
        } else {
            return false;
        }
    }
    return at == pattern.length || (at + 1 == pattern.length && pattern.bytes[at] == '*');
}

static bool has_word(Span name, Span word)
{
    for (size_t start = 0, end = 0; start < name.length; start = ++end) {
        while (end < name.length && (is_letter(name.bytes[end]) || is_digit(name.bytes[end]))) end++;
        if (span_equals_ignoring_case((Span){name.bytes + start, end - start}, word)) return true;
    }
    return false;
}

/* Case only tells apart names that both are listed, such as LDSBankConflict and LdsBankConflict. */
static const Spelling *find_listed(const Schema *schema, Vocabulary vocabulary, Span name)
{
    const Spelling *found = NULL;
    HashProbe probe = hash_probe(&schema->by_name, hash_span_ignoring_case(name));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);) {
        const Spelling *spelling = &schema->names.items[i];
        if (spelling->vocabulary != vocabulary || !span_equals_ignoring_case(spelling->text, name)) continue;
        if (!found || span_equals(spelling->text, name)) found = spelling;
    }
    return found;
}

static const Spelling *find_fitting(const Spellings *patterns, Span name)
{
    for (size_t i = 0; i < patterns->count; i++) {
        const Spelling *pattern = &patterns->items[i];
        if (pattern->is_word ? has_word(name, pattern->text) : fits_pattern(name, pattern->text))
            return pattern;
    }
    return NULL;
}

const SchemaEntry *schema_find(const Schema *schema, Vocabulary vocabulary, const char *name)
{
    const bool names_events = vocabulary == VOCABULARY_AMD || vocabulary == VOCABULARY_CPU;
    const Span plain = names_events ? plain_event(span_of(name)) : span_of(name);
    const Spelling *found = find_listed(schema, vocabulary, plain);
    if (!found) found = find_fitting(&schema->patterns[vocabulary], plain);
    return found ? &schema->entries.items[found->entry] : NULL;
}

void schema_apply(const SchemaEntry *entry, Column *column)
{
    const Column *declared = &entry->column;
    column->kind = declared->kind;
    column->scope = declared->scope;
    column->axis = declared->axis;
    column->better = declared->better;
    column->outcome = declared->outcome;
    column->is_counter = declared->is_counter;
    column->is_time = declared->is_time;
    column->is_annotation = declared->is_annotation;
    column->group_formula = declared->group_formula;
    if (declared->unit != UNIT_NONE) column->unit = declared->unit;
    if (declared->meaning) column->meaning = declared->meaning;
}

bool schema_describe(const Schema *schema, Vocabulary vocabulary, Column *column)
{
    const SchemaEntry *entry = schema_find(schema, vocabulary, column->name);
    if (entry) schema_apply(entry, column);
    return entry != NULL;
}

static void *read_presets(Task *task, const void *schema)
{
    (void)task;
    return read_schema(((const Schema *)schema)->strings,
                       (const char *[]){"papi_presets.txt", built_in_presets, NULL});
}

static void delete_presets(void *presets)
{
    schema_delete(presets);
}

const char *preset_meaning(const Schema *schema, const char *name)
{
    const Schema *presets = once_get(schema->presets, &(Task){0}, read_presets, schema, delete_presets);
    const Spelling *found = find_listed(presets, VOCABULARY_CPU, span_of(name));
    return found ? presets->entries.items[found->entry].column.meaning : NULL;
}
