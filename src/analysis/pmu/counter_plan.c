/* The fewest runs of a processor whose counters can be set freely: a GPU's passes, or runs of perf. */
#include "commands.h"
#include "kernel_pattern.h"
#include "measured.h"
#include "packing.h"
#include "plan.h"

enum { MOST_NAMED = 4 };

typedef struct Planner {
    Plan *plan;
    Packing packing;
    IndexLists needs;    /* by need of the packing, its events */
    IndexLists overfull; /* events that belong together, and get a run that shares its counters in time */
    NameArray scattered; /* the metrics that have such events */
    Measured measured;   /* empty if the profile's counters are of no use to the plan */
    bool leaves_out;
} Planner;

/* A block that no event belongs to stands for something of which a run has only one. */
static uint32_t limit_of_block(const PmuEvents *pmu, const char *block)
{
    for (size_t i = 0; i < pmu->events.count; i++)
        if (pmu->events.items[i].unit == block) return pmu->events.items[i].unit_counters;
    return 1;
}

/* A word of the form BLOCK:WORD takes a counter of that other block. */
static uint32_t find_claim(Planner *planner, const PmuEvent *event, Span word)
{
    const PmuEvents *pmu = planner->plan->pmu;
    const char *colon = event->takes ? memchr(word.bytes, ':', word.length) : NULL;
    const char *block = colon ? strings_intern(pmu->strings, span_between(word.bytes, colon)) : event->unit;
    const Claim claim = {
        strings_intern(pmu->strings, colon ? span_between(colon + 1, word.bytes + word.length) : word), block,
        colon ? limit_of_block(pmu, block) : event->unit_counters, event->counters};
    uint32_t index = 0;
    while (index < planner->packing.claims.count && planner->packing.claims.items[index].name != claim.name)
        index++;
    if (index == planner->packing.claims.count) ARRAY_PUSH(&planner->packing.claims, claim);
    return index;
}

/* A run of perf counts either the program or the whole machine. */
static uint32_t claim_scope(Planner *planner, const IndexArray *events)
{
    bool is_system_wide = false;
    for (size_t i = 0; i < events->count; i++)
        is_system_wide |= unit_is_system_wide(planner->plan->pmu->events.items[events->items[i]].unit);
    const PmuEvent scope = {.takes = is_system_wide ? "scope:the whole machine" : "scope:the program"};
    return find_claim(planner, &scope, span_of(scope.takes));
}

static IndexArray claims_of(Planner *planner, const IndexArray *events)
{
    IndexArray claims = {0};
    for (size_t i = 0; i < events->count; i++) {
        const PmuEvent *event = &planner->plan->pmu->events.items[events->items[i]];
        Span rest = span_of(event->takes ? event->takes : event->name);
        for (Span word; event->unit_counters > 0 && span_next_word(&rest, &word);)
            indices_unite(&claims, &(IndexArray){(uint32_t[]){find_claim(planner, event, word)}, 1});
    }
    if (planner->plan->pmu->kind != PMU_AMD_GPU)
        indices_unite(&claims, &(IndexArray){(uint32_t[]){claim_scope(planner, events)}, 1});
    return claims;
}

/* Records that the events must share a run. If they do not fit one, it records nothing and gives false. */
static bool want_together(Planner *planner, const IndexArray *events)
{
    const IndexArray claims = claims_of(planner, events);
    if (!packing_allows(&planner->packing, &claims)) {
        free(claims.items);
        return false;
    }
    IndexArray need = {0};
    indices_unite(&need, events);
    ARRAY_PUSH(&planner->packing.needs, claims);
    ARRAY_PUSH(&planner->needs, need);
    return true;
}

static void want_overfull(Planner *planner, const IndexArray *events)
{
    IndexArray all = {0};
    indices_unite(&all, events);
    for (size_t i = 0; i < planner->overfull.count; i++) {
        const size_t before = all.count;
        IndexArray *earlier = &planner->overfull.items[i];
        indices_unite(&all, earlier);
        const bool is_nested = all.count == MAX(before, earlier->count);
        if (is_nested) indices_unite(earlier, events);
        all.count = is_nested ? 0 : before;
        if (is_nested) break;
    }
    if (all.count > 0)
        ARRAY_PUSH(&planner->overfull, all);
    else
        free(all.items);
}

static bool is_measured(Planner *planner, uint32_t event)
{
    return measured_has_counter(&planner->measured, planner->plan->pmu->columns->columns.items[event].name);
}

/* Unless the profile has them all. */
static bool want_lacking(Planner *planner, const IndexArray *events)
{
    size_t measured = 0;
    while (measured < events->count && is_measured(planner, events->items[measured])) measured++;
    planner->leaves_out |= measured == events->count;
    return measured == events->count || want_together(planner, events);
}

static void want_event(Planner *planner, uint32_t event)
{
    if (!want_lacking(planner, &(IndexArray){&event, 1})) want_overfull(planner, &(IndexArray){&event, 1});
}

static bool want_ratio(void *context, const ColumnArray *inputs)
{
    Planner *planner = context;
    IndexArray events = {0};
    pmu_events_among(planner->plan->pmu, inputs, &events);
    const bool fits = want_lacking(planner, &events);
    free(events.items);
    return fits;
}

/* A GPU's passes are joined by dispatch, so only a ratio needs its counters side by side. */
static void want_of_dispatches(Planner *planner, const Metric *metric, const IndexLists *inputs)
{
    const PmuEvents *pmu = planner->plan->pmu;
    if (measured_has_metric(&planner->measured, metric)) {
        planner->leaves_out = true;
        return;
    }
    const Compiled *compiled = &pmu_metric_compile(pmu, metric)->compiled;
    for (size_t i = 0; i < compiled->count; i++)
        program_visit_ratios(compiler_program(pmu->compiler), compiled->nodes[i], want_ratio, planner);
    for (size_t run = 0; run < inputs->count; run++)
        for (size_t i = 0; i < inputs->items[run].count; i++)
            want_event(planner, inputs->items[run].items[i]);
}

static void want_metric(Planner *planner, const Metric *metric)
{
    IndexLists inputs = {0};
    pmu_events_list_inputs(planner->plan->pmu, metric, &inputs);
    const bool is_gpu = planner->plan->pmu->kind == PMU_AMD_GPU;
    if (is_gpu) want_of_dispatches(planner, metric, &inputs);
    for (size_t run = 0; !is_gpu && run < inputs.count; run++) {
        if (want_together(planner, &inputs.items[run])) continue;
        want_overfull(planner, &inputs.items[run]);
        names_add_once(&planner->scattered, metric->name);
    }
    index_lists_done(&inputs);
}

static bool has_row_with(const Plan *plan, const IndexArray *events)
{
    for (size_t row = 0; row < plan->rows.count; row++) {
        size_t held = 0;
        while (held < events->count && indices_have(&plan->rows.items[row].events, events->items[held]))
            held++;
        if (held == events->count) return true;
    }
    return false;
}

/* Lone events come last, since a ratio may have brought them along. The runs that share their counters in
 * time follow the others, whose number it gives. */
static size_t add_rows(Plan *plan, const Planner *planner)
{
    for (size_t i = 0; i < planner->packing.run_count; i++) ARRAY_PUSH(&plan->rows, (PlanRow){0});
    for (size_t i = 0; i < 2 * planner->needs.count; i++) {
        const size_t need = i % planner->needs.count;
        const IndexArray *events = &planner->needs.items[need];
        if ((i != need || events->count > 1) && !has_row_with(plan, events))
            indices_unite(&plan->rows.items[planner->packing.run_of[need]].events, events);
    }
    size_t exact = 0;
    for (size_t i = 0; i < plan->rows.count; i++)
        if (plan->rows.items[i].events.count > 0) plan->rows.items[exact++] = plan->rows.items[i];
    plan->rows.count = exact;
    for (size_t i = 0; i < planner->overfull.count; i++) {
        ARRAY_PUSH(&plan->rows, (PlanRow){0});
        indices_unite(&plan->rows.items[exact + i].events, &planner->overfull.items[i]);
    }
    for (size_t i = 0; i < plan->rows.count; i++) {
        plan->rows.items[i].number = (int64_t)i + 1;
        plan->rows.items[i].name = strings_printf(plan->pmu->strings, "%s %zu",
                                                  plan->pmu->kind == PMU_AMD_GPU ? "pass" : "run", i + 1);
    }
    return exact;
}

static bool wants_channels(const Plan *plan)
{
    for (uint32_t event = 0; event < plan->pmu->events.count; event++)
        if (span_ends_with(span_of(plan->pmu->events.items[event].name), "[*]") &&
            has_row_with(plan, &(IndexArray){&event, 1}))
            return true;
    return false;
}

static void add_commands(Plan *plan, const Planner *planner, size_t exact_runs, const char *kernel_pattern)
{
    PlannedRun run = {.unused_folder = find_unused_folder(plan->pmu->strings),
                      .run_count = plan->rows.count,
                      .wants_channels = wants_channels(plan),
                      .kernel_pattern = kernel_pattern,
                      .profile = plan->context->profile,
                      .adds_to_profile = planner->leaves_out};
    Text command = {0};
    for (; run.index < plan->rows.count; run.index++) {
        PlanRow *row = &plan->rows.items[run.index];
        run.is_overfull = run.index >= exact_runs;
        run.events.count = run.units.count = 0;
        for (size_t i = 0; i < row->events.count; i++) {
            const PmuEvent *event = &plan->pmu->events.items[row->events.items[i]];
            if (names_have(&run.events, event->spelling)) continue;
            ARRAY_PUSH(&run.events, event->spelling);
            ARRAY_PUSH(&run.units, event->unit);
        }
        text_clear(&command);
        (plan->pmu->kind == PMU_AMD_GPU ? append_rocprofv3_command : append_perf_command)(&command, &run);
        row->command = strings_intern(plan->pmu->strings, text_span(&command));
    }
    text_clear(&command);
    if (plan->rows.count > 0) append_opening_command(&command, &run);
    plan->opening = strings_intern_present(plan->pmu->strings, text_span(&command));
    text_done(&command);
    free(run.events.items);
    free(run.units.items);
}

bool plan_from_counters(Plan *plan, Task *task)
{
    const bool has_kernels = plan->pmu->kind == PMU_AMD_GPU && profile_has_kernels(plan->context->profile);
    Planner planner = {plan};
    if (has_kernels && profile_takes_more_runs(plan->context->profile))
        measured_open(&planner.measured, plan->selection, task);
    for (size_t i = 0; i < plan->wishes.count; i++) {
        if (plan->wishes.items[i].metric)
            want_metric(&planner, plan->wishes.items[i].metric);
        else
            want_event(&planner, plan->wishes.items[i].event);
    }
    const char *pattern = NULL;
    const bool done = !planner.measured.failed && packing_solve(&planner.packing, task) &&
                      (!has_kernels || find_kernel_pattern(plan, task, &pattern));
    if (done) {
        add_commands(plan, &planner, add_rows(plan, &planner), pattern);
        if (!planner.packing.is_minimal) plan_remark(plan, MAY_NOT_BE_MINIMAL);
        if (plan->rows.count == 0) plan_remark(plan, "the profile has these counters already");
        plan_remark_on(plan, "perf must share its counters in time for", &planner.scattered, MOST_NAMED);
    }
    measured_done(&planner.measured);
    packing_done(&planner.packing);
    index_lists_done(&planner.needs);
    index_lists_done(&planner.overfull);
    free(planner.scattered.items);
    return done;
}
