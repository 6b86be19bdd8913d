#include "description.h"

#include <countertop/model/machine_catalog.h>

#include <math.h>

enum { MOST_DIES = 1024 };

/* rocprof-compute gives these names to every GPU of a series. */
#define SERIES_NAMES "MI50 MI200 MI350"

static const ConstantDefinition *definition_of(const Description *description, const char *constant)
{
    return constant_named(engine_machines(description->input->engine), span_of(constant), NULL);
}

void description_set(Description *description, const char *constant, Value value)
{
    const ConstantDefinition *definition = definition_of(description, constant);
    if (constant_accepts(definition, value))
        machine_put(&description->machine,
                    (Constant){value, definition, input_base_name(description->input)});
}

void description_unset(Description *description, const char *constant)
{
    description->machine.constants[definition_of(description, constant)->index] = (Constant){0};
}

static bool contradicts(const Constant *own, const Constant *known)
{
    if (own->value.tag == VALUE_MISSING || known->value.tag == VALUE_MISSING) return false;
    if (known->value.tag == VALUE_TEXT) {
        /* gfx940 and gfx941 are early steppings of gfx942. */
        const char *expected = known->value.text;
        return !span_starts_with(span_of(own->value.text),
                                 span_starts_with(span_of(expected), "gfx94") ? "gfx94" : expected);
    }
    const double expected = value_to_real(known->value);
    return fabs(value_to_real(own->value) - expected) > known->definition->tolerance * expected;
}

/* A known GPU, or the partition of it that a description fits best. */
typedef struct Match {
    Machine expected; /* without a model if no GPU matches */
    unsigned dies;
    unsigned all_dies;
    size_t contradictions;
} Match;

/* A user's machine may lack the count, or have any number there. */
static unsigned count_dies(const Machine *machine)
{
    const Value dies = machine_value(machine, "xcd_count");
    return dies.tag == VALUE_INTEGER && dies.integer <= MOST_DIES ? (unsigned)dies.integer : 1;
}

static bool is_divided(const Constant *constant)
{
    return value_is_number(constant->value) && constant->definition->is_divided;
}

static Machine share_of(const Machine *whole, unsigned dies, unsigned all_dies)
{
    Machine share = *whole;
    for (size_t i = 0; i < MOST_CONSTANTS; i++) {
        Value *value = &share.constants[i].value;
        if (is_divided(&share.constants[i]))
            *value = value_divide(value_multiply(*value, value_integer(dies)), value_integer(all_dies));
    }
    return share;
}

/* The counts decide the compute partition, and not the mode that a file names: CUs and shader engines are
 * read from the device, while a mode may be a profiler's default. So the CUs outweigh the XCDs and L2
 * channels together, which follow from the mode. */
static Match match_gpu(const Description *description, const Machine *whole)
{
    const Constant *own = description->machine.constants;
    const size_t cu_count = definition_of(description, "cu_count")->index;
    const unsigned all_dies = count_dies(whole);
    Match match = {*whole, all_dies, all_dies};
    size_t least = SIZE_MAX;
    for (unsigned dies = all_dies; dies > 0; dies--) {
        if (all_dies % dies != 0) continue;
        const Machine share = share_of(whole, dies, all_dies);
        size_t misfit = 0;
        for (size_t i = 0; i < MOST_CONSTANTS; i++)
            if (is_divided(&own[i]) && contradicts(&own[i], &share.constants[i]))
                misfit += i == cu_count ? 5 : 2;
        if (misfit < least) match = (Match){share, dies, all_dies};
        least = MIN(least, misfit);
    }
    Value *bandwidth = &match.expected.constants[definition_of(description, "hbm_gb_per_s")->index].value;
    *bandwidth = value_divide(*bandwidth, value_integer(MAX(description->memory_partitions, 1)));
    for (size_t i = 0; i < MOST_CONSTANTS; i++)
        match.contradictions += contradicts(&own[i], &match.expected.constants[i]);
    return match;
}

/* Takes the next word such as MI250X off a product's name, without a stepping such as _A1. */
static bool next_model(Span *rest, Span *model)
{
    const char *end = rest->bytes + rest->length;
    for (const char *start = rest->bytes; end - start > 2; start++) {
        if (!span_starts_with(span_between(start, end), "MI") || !is_digit(start[2])) continue;
        const char *after = start;
        while (after < end && is_word(*after) && *after != '_') after++;
        *model = span_between(start, after);
        *rest = span_between(after, end);
        return true;
    }
    return false;
}

static bool fits_chip_id(const Description *description, const KnownMachine *known)
{
    return known_machine_has_chip(known, description->chip_id);
}

static bool is_letter_or_digit(char c)
{
    return is_letter(c) || is_digit(c);
}

/* MI300X is in "AMD Instinct MI300X OAM" and in "MI300X_A1", but MI250 is not in "MI250X". */
static bool product_has(const char *product, Span name)
{
    for (const char *at = product; strnlen(at, name.length) == name.length; at++)
        if ((at == product || !is_letter_or_digit(at[-1])) && !is_letter_or_digit(at[name.length]) &&
            span_equals_ignoring_case((Span){at, name.length}, name))
            return true;
    return false;
}

static bool fits_product(const Description *description, const KnownMachine *known)
{
    if (!description->product || span_is_among(span_of(description->product), SERIES_NAMES)) return false;
    Span rest = span_of(known->other_names);
    for (Span name; span_next_word(&rest, &name);)
        if (product_has(description->product, name)) return true;
    return product_has(description->product, span_of(known->machine.model));
}

/* A chip id that is not known belongs to another GPU, however alike the two are. */
static bool fits_size(const Description *description, const KnownMachine *known)
{
    if (description->chip_id.tag == VALUE_INTEGER && description->chip_id.integer > 0) return false;
    const char *arch = machine_architecture(&description->machine);
    const char *known_arch = machine_architecture(&known->machine);
    const Value cu_count = machine_value(&description->machine, "cu_count");
    return arch && known_arch && span_is(span_of(arch), known_arch) && value_is_number(cu_count) &&
           value_compare(cu_count, machine_value(&known->machine, "cu_count")) == 0;
}

static bool are_alike(const Machine *a, const Machine *b)
{
    for (size_t i = 0; i < MOST_CONSTANTS; i++)
        if (value_compare(a->constants[i].value, b->constants[i].value) != 0) return false;
    return true;
}

/* Tries the chip id, then the name, then the size, and picks the GPU that is contradicted least. That is not
 * certain if one with other constants does as well. */
static Match identify(const Description *description, bool *certain)
{
    static bool (*const evidence[])(const Description *, const KnownMachine *) = {fits_chip_id, fits_product,
                                                                                  fits_size};
    const MachineCatalog *catalog = engine_machines(description->input->engine);
    Match best = {0};
    for (size_t kind = 0; !best.expected.model && kind < COUNT_OF(evidence); kind++) {
        for (size_t i = 0; i < catalog->machines.count; i++) {
            if (!evidence[kind](description, &catalog->machines.items[i])) continue;
            const Match match = match_gpu(description, &catalog->machines.items[i].machine);
            if (!best.expected.model || match.contradictions < best.contradictions) {
                best = match;
                *certain = true;
            } else if (match.contradictions == best.contradictions) {
                *certain &= are_alike(&match.expected, &best.expected);
            }
        }
    }
    return best;
}

static bool is_whole(const Description *description, const Match *match)
{
    return match->dies == match->all_dies && description->memory_partitions <= 1;
}

static void mark_doubts(const Description *description, const Match *match, bool certain, Machine *machine)
{
    Text text = {0};
    text_add(&text, "the description contradicts ");
    if (match->dies < match->all_dies)
        text_printf(&text, "%u of the %u XCDs of ", match->dies, match->all_dies);
    text_printf(&text, "the known %s", match->expected.model);
    if (description->memory_partitions > 1)
        text_printf(&text, " under NPS%u", description->memory_partitions);
    const char *separator = ":";
    for (size_t i = 0; i < MOST_CONSTANTS; i++) {
        Constant *own = &machine->constants[i];
        if (!contradicts(own, &match->expected.constants[i])) continue;
        own->doubtful = true;
        text_printf(&text, "%s %s is ", separator, own->definition->name);
        value_append_exact(&text, own->value);
        text_add(&text, ", not ");
        value_append_exact(&text, match->expected.constants[i].value);
        separator = ";";
    }
    text_add(&text, ". Nothing is computed from such a value until ");
    /* --machine would lay the whole GPU over a partition. */
    if (is_whole(description, match))
        text_printf(&text, "--machine %s or ", certain ? match->expected.model : "NAME");
    notices_add(description->input->notices, description->input->path, description->line,
                "%s--set NAME=VALUE settles it", text_string(&text));
    text_done(&text);
}

/* For a GPU that is not known: the one model that the product's name holds, else all of that name. */
static const char *short_name(const Description *description)
{
    if (!description->product || spells_missing(span_of(description->product))) return NULL;
    Span rest = span_of(description->product);
    Span model;
    Span another;
    if (!next_model(&rest, &model) || next_model(&rest, &another)) return description->product;
    return strings_printf(description->input->engine->strings, "MI%.*s", (int)model.length - 2,
                          model.bytes + 2);
}

static bool is_doubtful(const Machine *machine, const char *name)
{
    const Constant *constant = machine_find(machine, name);
    return constant && constant->doubtful;
}

Machine description_check(const Description *description)
{
    Machine machine = description->machine;
    bool certain = false;
    const Match match = identify(description, &certain);
    machine.model = match.expected.model && certain ? match.expected.model : short_name(description);
    if (!match.expected.model) return machine;
    if (match.contradictions > 0) mark_doubts(description, &match, certain, &machine);
    /* With another architecture or size it may well be another GPU. */
    certain &= !is_doubtful(&machine, "arch") && !is_doubtful(&machine, "cu_count");
    if (certain && is_whole(description, &match)) machine_merge(&machine, &match.expected);
    return machine;
}

bool description_read(const NamedCsvForm *form, Describer describe, const Input *input, Task *task)
{
    NamedCsv csv;
    const bool done = named_csv_read(&csv, form, input, task);
    if (done) {
        Profile *profile = named_csv_profile(&csv, input);
        profile->machine = describe(&csv, input);
        input->publish(input, profile);
    }
    named_csv_done(&csv);
    return done;
}
