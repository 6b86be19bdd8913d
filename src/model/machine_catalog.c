#include <countertop/model/machine_catalog.h>

#include <countertop/base/number.h>

enum { MACHINES_VERSION = 1 };

extern const char *const built_in_machines[];

const ConstantDefinition *constant_named(const MachineCatalog *catalog, Span name, Error *error)
{
    name = constant_plain_name(name);
    for (size_t i = 0; i < catalog->constant_count; i++)
        if (span_is(name, catalog->constants[i].name)) return &catalog->constants[i];
    if (!error) return NULL;
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < catalog->constant_count; i++)
        suggestion_offer(&suggestion, catalog->constants[i].name);
    if (suggestion.best)
        error_usage(error, "there is no machine constant '%.*s'; did you mean %s?", (int)name.length,
                    name.bytes, suggestion.best);
    else
        error_usage(error, "there is no machine constant '%.*s'; the manual lists them", (int)name.length,
                    name.bytes);
    return NULL;
}

/* A machine's own name comes before another's alias. NULL if there is none. */
static KnownMachine *machine_named(const MachineCatalog *catalog, Span name)
{
    KnownMachine *aliased = NULL;
    for (size_t i = 0; i < catalog->machines.count; i++) {
        KnownMachine *known = &catalog->machines.items[i];
        if (span_is(name, known->machine.model)) return known;
        if (!aliased && span_is_among(name, known->other_names)) aliased = known;
    }
    return aliased;
}

static bool refuse_machine(const MachineCatalog *catalog, const char *name, Error *error)
{
    Text choices = {0};
    for (size_t i = 0; i < catalog->machines.count; i++)
        text_printf(&choices, "%s%s", i ? ", " : "", catalog->machines.items[i].machine.model);
    error_usage(error, "there is no known GPU '%.100s'; the choices are %s", name, text_string(&choices));
    text_done(&choices);
    return false;
}

/* lspci writes an id in hexadecimal, and AMD's profilers in decimal. */
static bool parse_chip_id(Span word, uint64_t *id)
{
    return (span_starts_with(word, "0x") ? number_parse_in_base(span_after(word, 2), 16, id)
                                         : number_parse_in_base(word, 10, id)) &&
           *id > 0 && *id <= UINT16_MAX;
}

bool known_machine_has_chip(const KnownMachine *known, Value chip_id)
{
    Span rest = span_of(known->chip_ids);
    uint64_t id = 0;
    for (Span word; chip_id.tag == VALUE_INTEGER && span_next_word(&rest, &word);)
        if (parse_chip_id(word, &id) && chip_id.integer == id) return true;
    return false;
}

bool machine_apply_known(Machine *machine, const Engine *engine, const char *name, Error *error)
{
    const MachineCatalog *catalog = engine_machines(engine);
    const KnownMachine *known = machine_named(catalog, span_trim(span_of(name)));
    if (!known) return refuse_machine(catalog, name, error);
    Machine merged = known->machine;
    machine_merge(&merged, machine);
    *machine = merged;
    return true;
}

static bool assign(Machine *machine, const MachineCatalog *catalog, StringPool *strings, Span name, Span text,
                   Constant constant, Error *error)
{
    constant.definition = constant_named(catalog, name, error);
    if (!constant.definition || !constant_parse(constant.definition, strings, text, &constant.value, error))
        return false;
    machine_put(machine, constant);
    return true;
}

bool machine_set(Machine *machine, const Engine *engine, const char *assignment, Error *error)
{
    const char *equals = strchr(assignment, '=');
    if (!equals) return error_usage(error, "write NAME=VALUE, such as cu_count=304");
    return assign(machine, engine_machines(engine), engine->strings,
                  span_trim(span_between(assignment, equals)), span_trim(span_of(equals + 1)),
                  (Constant){.source = "--set"}, error);
}

typedef struct Reader {
    MachineCatalog *catalog;
    const char *own_file; /* the name of the user's file, without its folder; NULL for a built-in one */
} Reader;

/* `marks` are what it may have beside letters, digits and underscores. */
static bool is_name(Span name, const char *marks)
{
    for (size_t i = 0; i < name.length; i++)
        if (!is_word(name.bytes[i]) && !strchr(marks, name.bytes[i])) return false;
    return name.length > 0 && is_word(name.bytes[0]);
}

static bool read_constant_line(ConstantDefinition *definition, const CatalogEntry *entry, Error *error)
{
    if (entry_has(entry, "about")) {
        definition->meaning = entry_text(entry);
    } else if (entry_has(entry, "like")) {
        definition->examples = entry_text(entry);
    } else if (entry_has(entry, "measured") && span_starts_with(entry->text, "in ")) {
        definition->measured_in =
            strings_intern_repaired(entry->strings, span_trim(span_after(entry->text, 3)));
    } else if (entry_has(entry, "divided") && span_is(entry->text, "among dies")) {
        definition->is_divided = true;
    } else if (entry_has(entry, "tolerance")) {
        Value percent;
        if (!number_parse(entry->text, DECIMAL_POINT, &percent) || !(value_or_nan(percent) >= 0))
            return error_usage(error, "a tolerance is a number of percent, such as 5");
        definition->tolerance = value_to_real(percent) / 100;
    } else {
        return error_usage(error,
                           "in a constant, expected 'about', 'like', 'measured in', 'divided among dies' "
                           "or 'tolerance'");
    }
    return true;
}

static bool read_constant(MachineCatalog *catalog, CatalogEntry *entry, Error *error)
{
    const Span name = constant_plain_name(entry->text);
    if (!is_name(name, ""))
        return error_usage(error, "a constant's name has letters, digits and underscores");
    ConstantDefinition definition = {catalog->constant_count,
                                     strings_intern_in_case(entry->strings, name, to_lower)};
    if (span_is_among(name, "value other peak"))
        return error_usage(error, "$%s has a meaning of its own in limits", definition.name);
    if (constant_named(catalog, name, NULL))
        return error_usage(error, "there is a constant %s already", definition.name);
    if (catalog->constant_count == MOST_CONSTANTS)
        return error_usage(error, "there may be at most %d constants", MOST_CONSTANTS);
    while (entry_next_line(entry))
        if (!read_constant_line(&definition, entry, error)) return false;
    if (!definition.meaning) return error_usage(error, "%s has no 'about'", definition.name);
    catalog->constants[catalog->constant_count++] = definition;
    return true;
}

static const char *with_words(const CatalogEntry *entry, const char *words)
{
    return words[0] ? strings_printf(entry->strings, "%s %s", words, entry_text(entry)) : entry_text(entry);
}

static bool read_machine_line(const MachineCatalog *catalog, KnownMachine *known, const CatalogEntry *entry,
                              const char *source, Error *error)
{
    if (entry->keyword.bytes[0] == '$')
        return assign(&known->machine, catalog, entry->strings, entry->keyword, entry->text,
                      (Constant){.source = source, .from_catalog = true}, error);
    if (entry_has(entry, "extends")) {
        const KnownMachine *base = machine_named(catalog, entry->text);
        if (!base) return refuse_machine(catalog, entry_text(entry), error);
        machine_merge(&known->machine, &base->machine);
    } else if (entry_has(entry, "also")) {
        known->other_names = with_words(entry, known->other_names);
    } else if (entry_has(entry, "chip")) {
        Span rest = entry->text;
        for (Span word; span_next_word(&rest, &word);)
            if (!parse_chip_id(word, &(uint64_t){0}))
                return error_usage(error, "a chip id is a PCI device id, such as 0x74A1 or 29857");
        known->chip_ids = with_words(entry, known->chip_ids);
    } else {
        return error_usage(error, "in a machine, expected '$CONSTANT VALUE', 'extends', 'chip' or 'also'");
    }
    return true;
}

/* An entry with the name of an earlier machine amends that one. */
static bool read_machine(const Reader *reader, CatalogEntry *entry, Error *error)
{
    MachineCatalog *catalog = reader->catalog;
    if (!is_name(entry->text, "-."))
        return error_usage(error, "a machine's name has letters, digits, underscores, hyphens and dots");
    KnownMachine *earlier = machine_named(catalog, entry->text);
    KnownMachine known = earlier ? *earlier : (KnownMachine){{entry_text(entry)}, "", ""};
    const char *source = reader->own_file
                             ? reader->own_file
                             : strings_printf(entry->strings, "the known %s", known.machine.model);
    while (entry_next_line(entry))
        if (!read_machine_line(catalog, &known, entry, source, error)) return false;
    if (earlier)
        *earlier = known;
    else
        ARRAY_PUSH(&catalog->machines, known);
    return true;
}

static bool read_entry(void *context, CatalogEntry *entry, Error *error)
{
    const Reader *reader = context;
    if (entry_has(entry, "constant")) return read_constant(reader->catalog, entry, error);
    if (entry_has(entry, "machine")) return read_machine(reader, entry, error);
    return error_usage(error, "expected 'machine NAME' or 'constant NAME'");
}

typedef struct Request {
    StringPool *strings;
    const CatalogFile *files;
    size_t count;
    Notices *faults;
} Request;

static void *catalog_new(Task *task, const void *context)
{
    (void)task;
    static const CatalogForm form = {"machines", MACHINES_VERSION, "constant machine", read_entry};
    const Request *request = context;
    Reader reader = {memory_zeroed(1, sizeof(MachineCatalog))};
    catalog_text_read_built_in(&form, &reader, request->strings, built_in_machines);
    for (size_t i = 0; i < request->count; i++) {
        reader.own_file =
            strings_intern_repaired(request->strings, span_of(basename(request->files[i].path)));
        catalog_text_read(&form, &reader, request->strings, request->files[i], request->faults);
    }
    return reader.catalog;
}

static void catalog_delete(void *catalog)
{
    free(((MachineCatalog *)catalog)->machines.items);
    free(catalog);
}

const MachineCatalog *engine_machines(const Engine *engine)
{
    return once_get(engine->machines, &(Task){0}, catalog_new, &(Request){engine->strings}, catalog_delete);
}

void engine_add_machines(const Engine *engine, const CatalogFile *files, size_t count, Notices *faults)
{
    const Request request = {engine->strings, files, count, faults};
    if (count > 0) once_get(engine->machines, &(Task){0}, catalog_new, &request, catalog_delete);
}
