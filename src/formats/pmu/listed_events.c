#include "listed_events.h"

#include <countertop/base/number.h>
#include <countertop/model/table_builder.h>

#define CORE_UNIT "cpu"

enum { MOST_COUNTERS = 32, COUNTERS_OF_OTHER_UNITS = 2 };

/* What a list does not say of its cores. The numbers are those of Linux's drivers, or the least of the
 * family. */
typedef struct Family {
    const char *signs; /* events that only this family has; any one of them shows it */
    const char *fixed; /* events that have a counter of their own */
    unsigned counters;
    bool has_power_codes;
} Family;

static const Family families[] = {
    /* Up to POWER9 the driver moves these two to PMC5 and PMC6. That of POWER10 does not. */
    {"PM_CMPLU_STALL", "PM_RUN_CYC PM_RUN_INST_CMPL", 4, true},
    {"PM_CYC PM_RUN_CYC PM_INST_CMPL PM_RUN_INST_CMPL", "", 4, true},
    {"ex_ret_instr ls_not_halted_cyc", "", 6},
    {"inst_retired.any",
     "inst_retired.any cpu_clk_unhalted.thread cpu_clk_unhalted.ref_tsc topdown.slots cycles cpu-cycles "
     "instructions ref-cycles",
     4},
    {"cpu_cycles", "cpu_cycles cycles cpu-cycles", 6},
    {"", "", 4},
};

/* Intel's cores report these in a register of their own. */
static const char topdown_events[] =
    "slots topdown-retiring topdown-bad-spec topdown-fe-bound topdown-be-bound "
    "topdown-heavy-ops topdown-br-mispredict topdown-fetch-lat topdown-mem-bound";

/* The counters of the other units, where the list gives none. 0 is for those that count everything at once.
 */
static const struct {
    const char *names;
    unsigned counters;
} units[] = {
    {"amd_l3", 6},
    {"amd_df cha imc iio upi m2m m2pcie pcu", 4},
    {"software tool tracepoint msr power cstate_core cstate_pkg hv_24x7 hv_gpci imc_free_running "
     "iio_free_running",
     0},
};

/* What lists and Linux call one unit. */
static const struct {
    const char *name;
    const char *start; /* of its other names */
} unit_names[] = {{CORE_UNIT, "default_core"}, {CORE_UNIT, "armv8_"}, {CORE_UNIT, "armv9_"},
                  {"amd_l3", "l3pmc"},         {"amd_df", "dfpmc"},   {"upi", "upi ll"}};

/* Events whose scale only the running kernel has. 0 stands for one that differs among machines. */
static const struct {
    const char *start;
    double scale;
} kernel_scales[] = {{"uncore_imc/cas_count_", 64.0 / (1024 * 1024)},
                     {"task-clock", 1e-6},
                     {"cpu-clock", 1e-6},
                     {"power/", 0},
                     {"nest_", 0}};

static const struct {
    const char *name;
    const char *unit;
    const char *description;
} generic_events[] = {
    {"cycles", CORE_UNIT, "Cycles that the core ran"},
    {"instructions", CORE_UNIT, "Instructions that completed"},
    {"branches", CORE_UNIT, "Branches that completed"},
    {"branch-misses", CORE_UNIT, "Branches that were mispredicted"},
    {"cache-references", CORE_UNIT, "Accesses to a cache, usually the last level"},
    {"cache-misses", CORE_UNIT, "Misses in that cache"},
    {"L1-dcache-loads", CORE_UNIT, "Loads from the L1 data cache"},
    {"L1-dcache-load-misses", CORE_UNIT, "Loads that missed the L1 data cache"},
    {"LLC-load-misses", CORE_UNIT, "Loads that missed the last level of cache"},
    {"dTLB-load-misses", CORE_UNIT, "Loads that missed the data TLB"},
    {"task-clock", "software", "The program's time on a CPU"},
    {"cpu-clock", "software", "Time by each CPU's clock"},
    {"page-faults", "software", "Page faults"},
    {"minor-faults", "software", "Page faults that needed no disk"},
    {"major-faults", "software", "Page faults that needed the disk"},
    {"context-switches", "software", "Context switches"},
    {"cpu-migrations", "software", "Moves from one CPU to another"},
    {"duration_time", "tool", "Elapsed time"},
    {"user_time", "tool", "CPU time in the program"},
    {"system_time", "tool", "CPU time in the kernel"},
};

/* The EventType of `perf list`. Those without a unit are patterns such as rNNN, and no events. */
static const struct {
    const char *start;
    const char *unit;
    Origin origin;
} event_types[] = {{"Hardware breakpoint"},
                   {"Raw "},
                   {"Hardware ", CORE_UNIT, ORIGIN_GENERIC},
                   {"Software ", "software", ORIGIN_GENERIC},
                   {"Tool ", "tool", ORIGIN_GENERIC},
                   {"Tracepoint ", "tracepoint"},
                   {"SDT ", "tracepoint"}};

const char *core_kind_of(const char *unit)
{
    return unit && span_is_among(span_of(unit), "cpu_core cpu_atom cpu_lowpower") ? unit : NULL;
}

static bool is_core(const char *unit)
{
    return span_is(span_of(unit), CORE_UNIT) || core_kind_of(unit);
}

/* uncore_imc_3 and iMC both give imc. */
static const char *unit_name(StringPool *strings, Span unit)
{
    for (size_t i = 0; i < COUNT_OF(unit_names); i++)
        if (span_starts_with(unit, unit_names[i].start))
            return strings_intern_text(strings, unit_names[i].name);
    if (span_starts_with(unit, "uncore_")) unit = span_after(unit, strlen("uncore_"));
    size_t end = unit.length;
    while (end > 0 && is_digit(unit.bytes[end - 1])) end--;
    if (end > 1 && end < unit.length && unit.bytes[end - 1] == '_') unit.length = end - 1;
    return strings_intern_in_case(strings, unit, to_lower);
}

const ListedEvent *listed_events_find(const ListedEvents *events, const char *name)
{
    HashProbe probe = hash_probe(&events->by_name, hash_span_ignoring_case(span_of(name)));
    for (uint32_t i = 0; hash_probe_next(&probe, &i);)
        if (span_is(span_of(name), events->rows.items[i].name)) return &events->rows.items[i];
    return NULL;
}

static const ListedEvent *add_row(ListedEvents *events, ListedEvent row)
{
    hash_index_add(&events->by_name, hash_span_ignoring_case(span_of(row.name)),
                   (uint32_t)events->rows.count);
    ARRAY_PUSH(&events->rows, row);
    return &events->rows.items[events->rows.count - 1];
}

static const Family *find_family(const EntryArray *entries)
{
    for (size_t k = 0; k + 1 < COUNT_OF(families); k++)
        for (size_t i = 0; i < entries->count; i++) {
            const char *name = entries->items[i].fields[ENTRY_EVENT];
            if (name && span_is_among(span_of(name), families[k].signs)) return &families[k];
        }
    return &families[COUNT_OF(families) - 1];
}

static ListedEvent new_row(const ListedEvents *events, const char *name, const char *unit, Origin origin)
{
    ListedEvent row = {strings_intern_text(events->strings, name), unit_name(events->strings, span_of(unit)),
                       .scale = 1, .origin = origin};
    row.is_free = is_core(row.unit) && (span_is_among(span_of(name), events->family->fixed) ||
                                        span_is_among(span_of(name), topdown_events));
    for (size_t i = 0; i < COUNT_OF(kernel_scales); i++)
        if (span_starts_with(span_of(name), kernel_scales[i].start)) row.scale = kernel_scales[i].scale;
    return row;
}

/* Intel writes "0,1,2,3". A fixed counter is "Fixed counter 1", "FIXED", or has a number from 32 on. */
static void read_counters(ListedEvent *row, Span list)
{
    uint64_t number = 0;
    for (Span part; span_next_part(&list, ',', &part);)
        if (number_parse_in_base(span_trim(part), 10, &number) && number < MOST_COUNTERS)
            row->counters |= UINT32_C(1) << number;
    row->is_free = row->counters == 0;
}

/* Bits 16 to 19 of a code name the counter, or are 0 for any. PMC5 and PMC6 cannot be programmed. */
static void read_power_code(ListedEvent *row)
{
    const char *digits = strcasestr(row->codes, "0x");
    const unsigned counter = digits ? (unsigned)(strtoull(digits, NULL, 16) >> 16 & 0xF) : 0;
    row->is_free |= counter > 4;
    if (counter > 0 && !row->is_free) row->counters = UINT32_C(1) << counter;
}

static const char *codes_of(StringPool *strings, const char *const *fields)
{
    if (!fields[ENTRY_CODE]) return fields[ENTRY_ENCODING];
    if (!fields[ENTRY_MASK]) return fields[ENTRY_CODE];
    return strings_printf(strings, "%s umask=%s", fields[ENTRY_CODE], fields[ENTRY_MASK]);
}

/* Sets the unit to NULL for an entry that is no event. */
static Origin classify(const char *const *fields, const char **unit)
{
    *unit = fields[ENTRY_UNIT] ? fields[ENTRY_UNIT] : CORE_UNIT;
    for (size_t i = 0; fields[ENTRY_TYPE] && i < COUNT_OF(event_types); i++) {
        if (!span_starts_with(span_of(fields[ENTRY_TYPE]), event_types[i].start)) continue;
        if (!event_types[i].unit || !core_kind_of(*unit)) *unit = event_types[i].unit;
        return event_types[i].origin;
    }
    for (size_t i = 0; !core_kind_of(*unit) && i < COUNT_OF(generic_events); i++) {
        if (!span_is(span_of(fields[ENTRY_EVENT]), generic_events[i].name)) continue;
        if (!fields[ENTRY_UNIT] || span_is_among(span_of(*unit), "legacy software tool"))
            *unit = generic_events[i].unit;
        return ORIGIN_GENERIC;
    }
    return ORIGIN_PROCESSOR;
}

static void add_entry(ListedEvents *events, const char *const *fields)
{
    const char *unit = NULL;
    const Origin origin = classify(fields, &unit);
    if (!unit) return;
    const char *name = fields[ENTRY_EVENT];
    const char *slash = strchr(name, '/');
    if (slash) unit = strings_intern(events->strings, span_between(name, slash));
    ListedEvent row = new_row(events, name, unit, origin);
    /* Both kinds of core have events of one name. */
    if (core_kind_of(unit) && !slash) row.name = strings_printf(events->strings, "%s/%s/", unit, name);
    if (listed_events_find(events, row.name)) return;
    row.codes = codes_of(events->strings, fields);
    row.description = fields[ENTRY_BRIEF] ? fields[ENTRY_BRIEF] : fields[ENTRY_DETAILS];
    row.details = fields[ENTRY_DETAILS] == row.description ? NULL : fields[ENTRY_DETAILS];
    if (fields[ENTRY_SCALE]) row.scale = scale_factor(fields[ENTRY_SCALE], &(const char *){NULL});
    if (fields[ENTRY_COUNTERS])
        read_counters(&row, span_of(fields[ENTRY_COUNTERS]));
    else if (events->family->has_power_codes && row.codes && is_core(row.unit))
        read_power_code(&row);
    add_row(events, row);
}

void listed_events_init(ListedEvents *events, StringPool *strings, const EntryArray *entries)
{
    *events = (ListedEvents){strings, .family = find_family(entries)};
    for (size_t i = 0; i < entries->count; i++)
        if (entries->items[i].fields[ENTRY_EVENT]) add_entry(events, entries->items[i].fields);
    for (size_t i = 0; i < COUNT_OF(generic_events); i++) {
        const ListedEvent *listed = listed_events_find(events, generic_events[i].name);
        ListedEvent row =
            listed ? *listed : new_row(events, generic_events[i].name, generic_events[i].unit, ORIGIN_ADDED);
        if (!row.description) row.description = strings_intern_text(strings, generic_events[i].description);
        if (listed)
            events->rows.items[listed - events->rows.items] = row;
        else
            add_row(events, row);
    }
}

void listed_events_done(ListedEvents *events)
{
    free(events->rows.items);
    hash_index_done(&events->by_name);
}

static const ListedEvent *find_on_core(const ListedEvents *events, const char *name, const char *core)
{
    const ListedEvent *row =
        core ? listed_events_find(events, strings_printf(events->strings, "%s/%s/", core, name)) : NULL;
    return row ? row : listed_events_find(events, name);
}

const ListedEvent *listed_events_require(ListedEvents *events, const char *spelling, const char *core)
{
    StringPool *strings = events->strings;
    const ListedEvent *known = find_on_core(events, spelling, core);
    if (known) return known;
    const char *slash = strchr(spelling, '/');
    const char *unit = slash ? strings_intern(strings, span_between(spelling, slash)) : core;
    const char *start = slash ? slash + 1 : spelling;
    const char *end = start + strcspn(start, ",/:");
    const char *plain = strings_intern(strings, span_between(start, end));
    if (slash && strcmp(end, "/") == 0 && span_is(span_of(unit), CORE_UNIT))
        return listed_events_require(events, plain, NULL);
    if (!slash && core) {
        const char *modifiers = *end == ':' ? end + 1 : end;
        return listed_events_require(events, strings_printf(strings, "%s/%s/%s", core, plain, modifiers),
                                     NULL);
    }
    ListedEvent row = new_row(events, spelling, unit ? unit : CORE_UNIT, ORIGIN_ADDED);
    const ListedEvent *base = find_on_core(events, plain, core_kind_of(unit));
    if (base && (!slash || base->unit == row.unit)) {
        const char *name = row.name;
        row = *base;
        row.name = name;
        row.origin = ORIGIN_ADDED;
        row.is_free &= *end != ','; /* a fixed counter takes no terms */
    } else if (is_core(row.unit)) {
        row.is_free |= span_is_among(span_of(plain), topdown_events);
    }
    return add_row(events, row);
}

typedef struct UnitCounters {
    const char *unit;
    uint32_t named; /* a bit for each that some event names */
} UnitCounters;

typedef ARRAY(UnitCounters) UnitArray;

static UnitCounters *counters_of(UnitArray *all, const char *unit)
{
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].unit == unit) return &all->items[i];
    ARRAY_PUSH(all, (UnitCounters){unit});
    return &all->items[all->count - 1];
}

static unsigned count_counters(const ListedEvents *events, const UnitCounters *unit)
{
    if (is_core(unit->unit) && (events->family->has_power_codes || unit->named == 0))
        return events->family->counters;
    if (unit->named != 0) return MOST_COUNTERS - (unsigned)__builtin_clz(unit->named);
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (span_is_among(span_of(unit->unit), units[i].names)) return units[i].counters;
    return COUNTERS_OF_OTHER_UNITS;
}

static const char *spell_counters(StringPool *strings, uint32_t counters, unsigned of_unit)
{
    if (counters == 0 || (unsigned)__builtin_popcount(counters) == of_unit) return NULL;
    Text text = {0};
    for (unsigned i = 0; i < MOST_COUNTERS; i++)
        if (counters >> i & 1) text_printf(&text, "%s%u", text.length > 0 ? " " : "", i);
    const char *spelled = strings_intern(strings, text_span(&text));
    text_done(&text);
    return spelled;
}

Table *listed_events_table(const ListedEvents *events)
{
    Column columns[] = {standard_column(COLUMN_EVENT),
                        standard_column(COLUMN_COUNTERS),
                        {"codes", .type = COLUMN_TEXT, .searched = true},
                        standard_column(COLUMN_GROUPS),
                        {"description", .type = COLUMN_TEXT, .searched = true},
                        standard_column(COLUMN_EVENT_UNIT),
                        {"details", .type = COLUMN_TEXT, .hidden = true, .searched = true},
                        standard_column(COLUMN_UNIT_COUNTERS),
                        standard_column(COLUMN_SPELLING),
                        standard_column(COLUMN_TAKES),
                        standard_column(COLUMN_GENERIC)};
    TableBuilder builder = {events->rows.count};
    for (size_t k = 0; k < COUNT_OF(columns); k++)
        builder_add_column(&builder, columns[k].name, columns[k].type);
    UnitArray all = {0};
    for (size_t i = 0; i < events->rows.count; i++)
        counters_of(&all, events->rows.items[i].unit)->named |= events->rows.items[i].counters;
    for (size_t i = 0; i < events->rows.count; i++) {
        const ListedEvent *row = &events->rows.items[i];
        const unsigned count = row->is_free ? 0 : count_counters(events, counters_of(&all, row->unit));
        const Value cells[COUNT_OF(columns)] = {
            value_text(row->name),
            value_text(spell_counters(events->strings, row->counters, count)),
            value_text(row->codes),
            value_missing(),
            value_text(row->description),
            value_text(row->unit),
            value_text(row->details),
            count > 0 ? value_integer(count) : value_missing(),
            value_missing(),
            value_missing(),
            row->origin == ORIGIN_PROCESSOR ? value_missing() : value_integer(row->origin)};
        for (size_t k = 0; k < COUNT_OF(columns); k++) builder_set(&builder, k, i, cells[k]);
    }
    Table *table = table_new(builder.row_count);
    ColumnSource *source = builder_share(&builder, builder.row_count);
    for (uint32_t k = 0; k < COUNT_OF(columns); k++) {
        columns[k].source = source;
        columns[k].field = k;
        table_add(table, columns[k]);
    }
    source_release(source);
    builder_done(&builder);
    free(all.items);
    return table;
}
