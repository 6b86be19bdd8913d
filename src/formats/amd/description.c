#include "description.h"

#include <countertop/model/machine_catalog.h>

#include <math.h>

/* Clocks and bandwidths vary this much between boards of one model. */
#define RATE_TOLERANCE 0.05

/* A compute partition has its share of these. */
static const ConstantId counted_by_die[] = {CONSTANT_CU_COUNT, CONSTANT_SE_COUNT, CONSTANT_XCD_COUNT,
                                            CONSTANT_SQC_COUNT, CONSTANT_L2_CHANNELS};

/* rocprof-compute gives these names to every GPU of a series. */
static const char *const series_names[] = {"MI50", "MI200", "MI350"};

void description_set(Description *description, ConstantId id, Value value)
{
    const bool usable = id == CONSTANT_ARCH
                            ? value.tag == VALUE_TEXT && span_starts_with(span_of(value.text), "gfx")
                            : value_is_number(value) && value_to_real(value) > 0;
    if (usable) description->machine.constants[id] = (Constant){value, input_base_name(description->input)};
}

static bool contradicts(const Machine *machine, const Machine *known, ConstantId id)
{
    const Value own = machine->constants[id].value;
    const Value expected = known->constants[id].value;
    if (own.tag == VALUE_MISSING || expected.tag == VALUE_MISSING) return false;
    if (id == CONSTANT_ARCH) {
        /* gfx940 and gfx941 are early steppings of gfx942. */
        const char *family = span_starts_with(span_of(expected.text), "gfx94") ? "gfx94" : expected.text;
        return !span_starts_with(span_of(own.text), family);
    }
    const double tolerance = id == CONSTANT_CLOCK_MHZ || id == CONSTANT_HBM_GB_PER_S ? RATE_TOLERANCE : 0;
    return fabs(value_to_real(own) - value_to_real(expected)) > tolerance * value_to_real(expected);
}

/* A known GPU, or the part of it that a description fits best. */
typedef struct Match {
    const KnownGpu *gpu; /* NULL for none */
    Machine expected;
    unsigned dies;
    size_t contradictions;
} Match;

static Machine share_of(const Machine *whole, unsigned dies, unsigned all_dies)
{
    Machine share = *whole;
    for (size_t i = 0; i < COUNT_OF(counted_by_die); i++) {
        Value *value = &share.constants[counted_by_die[i]].value;
        *value = value_divide(value_multiply(*value, value_integer(dies)), value_integer(all_dies));
    }
    return share;
}

/* The counts decide the compute partition, and not the mode that a file names: CUs and shader engines are
 * read from the device, while a mode may be a profiler's default. So the CUs outweigh the XCDs and L2
 * channels together, which follow from the mode. */
static Match match_gpu(const Description *description, const KnownGpu *gpu)
{
    const Machine whole = known_gpu_machine(gpu, description->input->engine->strings);
    const unsigned all_dies = (unsigned)gpu->xcd_count;
    Match match = {gpu, whole, all_dies};
    size_t least = SIZE_MAX;
    for (unsigned dies = all_dies; dies > 0; dies--) {
        if (all_dies % dies != 0) continue;
        const Machine share = share_of(&whole, dies, all_dies);
        size_t misfit = contradicts(&description->machine, &share, CONSTANT_CU_COUNT) ? 3 : 0;
        for (size_t i = 0; i < COUNT_OF(counted_by_die); i++)
            misfit += contradicts(&description->machine, &share, counted_by_die[i]) ? 2 : 0;
        if (misfit < least) match = (Match){gpu, share, dies};
        least = MIN(least, misfit);
    }
    Value *bandwidth = &match.expected.constants[CONSTANT_HBM_GB_PER_S].value;
    *bandwidth = value_divide(*bandwidth, value_integer(MAX(description->memory_partitions, 1)));
    for (ConstantId id = 0; id < CONSTANT_COUNT; id++)
        match.contradictions += contradicts(&description->machine, &match.expected, id);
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

static bool has_chip_id(const Description *description)
{
    return description->chip_id.tag == VALUE_INTEGER && description->chip_id.integer > 0;
}

static bool fits_chip_id(const Description *description, const KnownGpu *gpu)
{
    for (size_t i = 0; has_chip_id(description) && i < COUNT_OF(gpu->chip_ids); i++)
        if (description->chip_id.integer == gpu->chip_ids[i]) return true;
    return false;
}

static bool fits_product(const Description *description, const KnownGpu *gpu)
{
    if (!description->product) return false;
    Span rest = span_of(description->product);
    for (size_t i = 0; i < COUNT_OF(series_names); i++)
        if (span_is(rest, series_names[i])) return false;
    for (Span model; next_model(&rest, &model);)
        if (known_gpu_named(model) == gpu) return true;
    return false;
}

/* A chip id that is not known belongs to another GPU, however alike the two are. */
static bool fits_size(const Description *description, const KnownGpu *gpu)
{
    const Value arch = description->machine.constants[CONSTANT_ARCH].value;
    const Value cu_count = description->machine.constants[CONSTANT_CU_COUNT].value;
    return !has_chip_id(description) && arch.tag == VALUE_TEXT && span_is(span_of(arch.text), gpu->arch) &&
           value_compare(cu_count, value_real(gpu->cu_count)) == 0;
}

static bool are_alike(const Machine *a, const Machine *b)
{
    for (size_t i = 0; i < CONSTANT_COUNT; i++)
        if (value_compare(a->constants[i].value, b->constants[i].value) != 0) return false;
    return true;
}

/* Of the GPUs that the best evidence allows, the one that the description contradicts least. It is not
 * certain if one with other constants does as well. */
static Match identify(const Description *description, bool *certain)
{
    static bool (*const evidence[])(const Description *, const KnownGpu *) = {fits_chip_id, fits_product,
                                                                              fits_size};
    Match best = {0};
    for (size_t kind = 0; !best.gpu && kind < COUNT_OF(evidence); kind++) {
        for (size_t i = 0; known_gpu_at(i); i++) {
            if (!evidence[kind](description, known_gpu_at(i))) continue;
            const Match match = match_gpu(description, known_gpu_at(i));
            if (!best.gpu || match.contradictions < best.contradictions) {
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
    return match->dies == (unsigned)match->gpu->xcd_count && description->memory_partitions <= 1;
}

static void mark_doubts(const Description *description, const Match *match, bool certain, Machine *machine)
{
    Text text = {0};
    text_add(&text, "the description contradicts ");
    if (match->dies < (unsigned)match->gpu->xcd_count)
        text_printf(&text, "%u of the %u XCDs of ", match->dies, (unsigned)match->gpu->xcd_count);
    text_printf(&text, "the known %s", match->gpu->name);
    if (description->memory_partitions > 1)
        text_printf(&text, " under NPS%u", description->memory_partitions);
    const char *separator = ":";
    for (ConstantId id = 0; id < CONSTANT_COUNT; id++) {
        if (!contradicts(machine, &match->expected, id)) continue;
        machine->constants[id].doubtful = true;
        text_printf(&text, "%s %s is ", separator, constant_name(id));
        value_append_exact(&text, machine->constants[id].value);
        text_add(&text, ", not ");
        value_append_exact(&text, match->expected.constants[id].value);
        separator = ";";
    }
    text_add(&text, ". Nothing is computed from such a value until ");
    /* --machine would lay the whole GPU over a partition. */
    if (is_whole(description, match))
        text_printf(&text, "--machine %s or ", certain ? match->gpu->name : "NAME");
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

Machine description_check(const Description *description)
{
    Machine machine = description->machine;
    bool certain = false;
    const Match match = identify(description, &certain);
    machine.model = match.gpu && certain ? match.gpu->name : short_name(description);
    if (!match.gpu) return machine;
    if (match.contradictions > 0) mark_doubts(description, &match, certain, &machine);
    /* With another architecture or size it may well be another GPU. */
    certain &= !machine.constants[CONSTANT_ARCH].doubtful && !machine.constants[CONSTANT_CU_COUNT].doubtful;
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
