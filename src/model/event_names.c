#include <countertop/model/event_names.h>

#include <countertop/model/sources.h>

/* The perf events of the catalog's CPU metrics. Those that every kind of core has come first. */
static const char *const events[] = {
    "cycles", "cpu-cycles", "instructions", "cpu_cycles", "inst_retired", "inst_retired.any", "branches",
    "branch-instructions", "branch-misses", "L1-dcache-load-misses", "LLC-load-misses", "dTLB-load-misses",
    "stalled-cycles-backend",
    /* Intel */
    "cpu_clk_unhalted.thread", "br_inst_retired.all_branches", "br_misp_retired.all_branches",
    "l2_rqsts.miss", "cycle_activity.stalls_total", "fp_arith_inst_retired.scalar_double",
    "fp_arith_inst_retired.128b_packed_double", "fp_arith_inst_retired.256b_packed_double",
    "fp_arith_inst_retired.512b_packed_double", "fp_arith_inst_retired.scalar_single",
    "fp_arith_inst_retired.128b_packed_single", "fp_arith_inst_retired.256b_packed_single",
    "fp_arith_inst_retired.512b_packed_single",
    /* AMD */
    "ls_not_halted_cyc", "ex_ret_instr", "ex_ret_brn", "ex_ret_brn_misp", "fp_ret_sse_avx_ops.all",
    /* Arm */
    "br_retired", "br_mis_pred_retired", "l1d_cache_refill", "l2d_cache_refill", "ll_cache_miss_rd",
    "dtlb_walk", "stall_backend",
    /* Intel's top-down events */
    "slots", "topdown.slots", "topdown-retiring", "topdown-bad-spec", "topdown-fe-bound", "topdown-be-bound",
    "topdown-heavy-ops", "topdown-br-mispredict", "topdown-fetch-lat", "topdown-mem-bound",
    "topdown-total-slots", "topdown-slots-issued", "topdown-slots-retired", "topdown-fetch-bubbles",
    "topdown-recovery-bubbles"};

/* How the names that Linux gives to the PMUs of cores begin. Other PMUs, such as arm_dsu_0, count `cycles`
 * too. */
static const struct {
    const char *start;
    bool is_hybrid; /* the processor has other kinds of core, even if the file does not show them */
} core_pmus[] = {{"cpu_core", true}, {"cpu_atom", true}, {"cpu_lowpower", true}, {"apple_", true}, {"armv7_"},
                 {"armv8_"},         {"armv9_"}};

enum { MOST_CORE_KINDS = 4 };

typedef struct CoreKinds {
    const char *names[MOST_CORE_KINDS];
    size_t count;
    bool is_hybrid;
} CoreKinds;

/* The PMU in cpu_core/cycles/ or in `cycles [cpu_core]`; empty if there is none. */
static Span pmu_of(Span event)
{
    const char *slash = memchr(event.bytes, '/', event.length);
    if (slash) return span_between(event.bytes, slash);
    const char *bracket = memchr(event.bytes, '[', event.length);
    if (!bracket || !span_ends_with(event, "]")) return (Span){event.bytes, 0};
    return span_between(bracket + 1, event.bytes + event.length - 1);
}

Span hybrid_core_kind(Span event)
{
    const Span pmu = pmu_of(event);
    for (size_t i = 0; i < COUNT_OF(core_pmus); i++)
        if (core_pmus[i].is_hybrid && span_starts_with(pmu, core_pmus[i].start)) return pmu;
    return (Span){event.bytes, 0};
}

static CoreKinds find_core_kinds(const Table *runs, StringPool *strings)
{
    CoreKinds kinds = {0};
    for (size_t column = 0; column < runs->columns.count; column++) {
        const Span pmu = pmu_of(span_of(runs->columns.items[column].name));
        for (size_t i = 0; i < COUNT_OF(core_pmus) && kinds.count < MOST_CORE_KINDS; i++) {
            if (!span_starts_with(pmu, core_pmus[i].start)) continue;
            const char *name = strings_intern(strings, pmu);
            if (!names_have(&(NameArray){kinds.names, kinds.count}, name)) kinds.names[kinds.count++] = name;
            kinds.is_hybrid |= core_pmus[i].is_hybrid || kinds.count > 1;
        }
    }
    return kinds;
}

/* A hybrid sum has these inputs for each kind of core. The first event that a kind has shows whether the
 * program ran on it at all. */
enum { INPUT_COUNT, INPUT_SHARE, INPUT_FIRST_EVENT, INPUTS_PER_KIND };

typedef struct Namer {
    Table *runs;
    StringPool *strings;
    const CoreKinds *kinds;
    const char *modifier; /* "", "u" or "k" */
} Namer;

static const char *spell(const Namer *namer, const char *event)
{
    return strings_printf(namer->strings, "%s%s%s", event, *namer->modifier ? ":" : "", namer->modifier);
}

static const Column *find_number(const Table *runs, const char *name)
{
    const Column *column = table_find(runs, name);
    return column && column->type == COLUMN_NUMBER ? column : NULL;
}

static const Column *find_on(const Namer *namer, const char *unit, const char *event)
{
    StringPool *strings = namer->strings;
    const Column *column =
        find_number(namer->runs, strings_printf(strings, "%s/%s/%s", unit, event, namer->modifier));
    if (!column)
        column = find_number(namer->runs, strings_printf(strings, "%s/%s/", unit, spell(namer, event)));
    return column ? column
                  : find_number(namer->runs, strings_printf(strings, "%s [%s]", spell(namer, event), unit));
}

static const Column *find_first_event(const Namer *namer, const char *unit)
{
    const Column *first_event = NULL;
    for (size_t i = 0; !first_event && i < COUNT_OF(events); i++)
        first_event = find_on(namer, unit, events[i]);
    return first_event;
}

typedef struct HybridSum {
    /* Places among the inputs, or NO_INDEX. */
    uint32_t inputs[MOST_CORE_KINDS][INPUTS_PER_KIND];
    size_t kind_count;
} HybridSum;

static Value input_value(Block *const *inputs, uint32_t input, size_t row)
{
    return input == NO_INDEX ? value_missing() : block_get(inputs[input], row);
}

/* perf scales each kind's count up to the whole run, also for the time that the program spent on another kind
 * of core. So only unscaled counts add up. A kind that counted nothing at all on the row did not run. */
static Value hybrid_total(const HybridSum *sum, Block *const *inputs, size_t row)
{
    Value total = value_missing();
    for (size_t kind = 0; kind < sum->kind_count; kind++) {
        const Value count = input_value(inputs, sum->inputs[kind][INPUT_COUNT], row);
        const Value share = input_value(inputs, sum->inputs[kind][INPUT_SHARE], row);
        const Value first_event = input_value(inputs, sum->inputs[kind][INPUT_FIRST_EVENT], row);
        if (!value_is_number(count) && !value_is_number(first_event)) continue;
        if (!value_is_number(count) || (value_is_number(share) && value_to_real(share) < 100))
            return value_missing();
        total = value_is_number(total) ? value_add(total, count) : count;
    }
    return total;
}

static bool fill_hybrid(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)first_row;
    for (size_t row = 0; row < output->rows; row++)
        block_set(output, row, hybrid_total(context, inputs, row));
    return true;
}

static void add_hybrid(const Namer *namer, const char *event)
{
    HybridSum sum = {.kind_count = namer->kinds->count};
    Column inputs[MOST_CORE_KINDS * INPUTS_PER_KIND];
    uint32_t input_count = 0;
    bool is_counted = false;
    for (size_t kind = 0; kind < sum.kind_count; kind++) {
        const Column *count = find_on(namer, namer->kinds->names[kind], event);
        const Column *found[INPUTS_PER_KIND] = {
            count,
            count ? find_number(namer->runs, strings_printf(namer->strings, "%s" COUNTED_SUFFIX, count->name))
                  : NULL,
            find_first_event(namer, namer->kinds->names[kind])};
        is_counted |= count != NULL;
        for (size_t i = 0; i < INPUTS_PER_KIND; i++) {
            sum.inputs[kind][i] = found[i] ? input_count : NO_INDEX;
            if (found[i]) inputs[input_count++] = *found[i];
        }
    }
    if (!is_counted) return;
    const Column column = {spell(namer, event), .kind = KIND_COUNT, .is_counter = true, .hidden = true,
                           .meaning =
                               "The sum over the kinds of core. It is missing where perf scaled a count, "
                               "since scaled counts of different kinds overlap."};
    table_add_computed(
        namer->runs, column,
        &(Computation){inputs, input_count, fill_hybrid, memory_copy(&sum, 1, sizeof sum), free});
}

static void add_alias(Table *runs, const char *name, Column column, const char *meaning)
{
    column.name = name;
    column.meaning = meaning;
    column.hidden = true;
    table_add(runs, column);
}

/* Gives each event the name EVENT or EVENT:MODIFIER, whatever unit counted it. */
static void drop_units(const Namer *namer)
{
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        const char *name = spell(namer, events[i]);
        if (table_find(namer->runs, name)) continue;
        const Column *column = find_on(namer, "cpu", events[i]);
        if (!column && namer->kinds->count == 1 && !namer->kinds->is_hybrid)
            column = find_on(namer, namer->kinds->names[0], events[i]);
        if (!column) column = find_number(namer->runs, strings_printf(namer->strings, "perf::%s", name));
        if (column)
            add_alias(namer->runs, name, *column, column->name);
        else
            add_hybrid(namer, events[i]);
    }
}

static bool fill_sum(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)context, (void)first_row;
    for (size_t row = 0; row < output->rows; row++)
        block_set(output, row, value_add(block_get(inputs[0], row), block_get(inputs[1], row)));
    return true;
}

/* False if no event is counted at both levels. */
static bool add_wholes(const Namer *user, const Namer *kernel)
{
    bool has_whole = false;
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        const Column *in_user = find_number(user->runs, spell(user, events[i]));
        const Column *in_kernel = find_number(user->runs, spell(kernel, events[i]));
        if (in_user && in_kernel && !table_find(user->runs, events[i])) {
            const Column parts[] = {*in_user, *in_kernel};
            const char *meaning = strings_printf(user->strings, "%s + %s", parts[0].name, parts[1].name);
            table_add_computed(user->runs,
                               (Column){events[i], .kind = KIND_COUNT, .is_counter = true, .hidden = true,
                                        .meaning = meaning},
                               &(Computation){parts, COUNT_OF(parts), fill_sum});
        }
        has_whole |= table_find(user->runs, events[i]) != NULL;
    }
    return has_whole;
}

static bool add_one_level(const Namer *namer)
{
    bool added = false;
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        const Column *column = find_number(namer->runs, spell(namer, events[i]));
        if (column) add_alias(namer->runs, events[i], *column, column->name);
        added |= column != NULL;
    }
    return added;
}

/* PAPI's own column `cycles` measures wall time, and must not pass for the event. */
static void add_papi_cycles(Table *runs)
{
    for (size_t i = 0; i < runs->columns.count; i++) {
        const Column *column = &runs->columns.items[i];
        if (column == table_find(runs, "cycles") ||
            !span_is_among(plain_event(span_of(column->name)), "cycles cpu-cycles"))
            continue;
        add_alias(runs, "PAPI_TOT_CYC", *column, column->name);
        return;
    }
    table_add_block(runs,
                    (Column){"PAPI_TOT_CYC", .kind = KIND_COUNT, .hidden = true, .absent = true,
                             .meaning = "it was not counted, and PAPI's `cycles` measures elapsed time"},
                    block_new(runs->row_count));
}

/* Whether some column may be one of the events, with a unit or a modifier. */
static bool has_qualified_event(const Table *runs)
{
    for (const Column *column = runs->columns.items; column < ARRAY_END(&runs->columns); column++) {
        if (!strpbrk(column->name, ":/[")) continue;
        const Span name = span_of(column->name);
        for (size_t i = 0; i < COUNT_OF(events); i++)
            if (span_contains(name, events[i])) return true;
    }
    return false;
}

void event_names_add_plain(Table *runs, StringPool *strings)
{
    if (table_find(runs, "real_time_nsec") && !table_find(runs, "PAPI_TOT_CYC")) add_papi_cycles(runs);
    if (!has_qualified_event(runs)) return;
    const CoreKinds kinds = find_core_kinds(runs, strings);
    const Namer user = {runs, strings, &kinds, "u"};
    const Namer kernel = {runs, strings, &kinds, "k"};
    drop_units(&(Namer){runs, strings, &kinds, ""});
    drop_units(&user);
    drop_units(&kernel);
    if (!add_wholes(&user, &kernel) && !add_one_level(&user)) add_one_level(&kernel);
}
