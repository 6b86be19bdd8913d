#include "topdown_names.h"

#include <countertop/model/sources.h>

/* The column is tma_NAME, and the catalog's metric NAME_share. The other spellings are those of perf's older
 * --topdown, of its metrics for Arm and for AMD's Zen 4 and Zen 5, and of likwid's group TMA. */
static const struct {
    const char *name;
    const char *spellings;
} parts[] = {
    {"retiring", "Retiring [%],retiring,Retiring_SMT"},
    {"bad_speculation", "Speculation [%],bad speculation,bad_speculation,Bad_Speculation_SMT"},
    {"frontend_bound", "Front End [%],frontend bound,frontend_bound,Frontend_Bound_SMT"},
    {"backend_bound", "Back End [%],backend bound,backend_bound,Backend_Bound_SMT"},
    {"light_operations", "light operations,retiring_fastpath,retiring_from_fastpath"},
    {"heavy_operations", "heavy operations,retiring_microcode,retiring_from_microcode"},
    {"branch_mispredicts", "branch mispredict,bad_speculation_mispredicts,bad_speculation_from_mispredicts"},
    {"machine_clears",
     "machine clears,bad_speculation_pipeline_restarts,bad_speculation_from_pipeline_restarts"},
    {"fetch_latency", "fetch latency,frontend_bound_latency,frontend_bound_by_latency"},
    {"fetch_bandwidth", "fetch bandwidth,frontend_bound_bandwidth,frontend_bound_by_bandwidth"},
    {"memory_bound", "memory bound,backend_bound_memory,backend_bound_by_memory"},
    {"core_bound", "core bound,backend_bound_cpu,backend_bound_by_cpu"},
};

/* Only a figure that the profiler worked out will do: likwid also has an event RETIRING. The kinds of core of
 * a hybrid processor differ in their slots, so only the performance cores' figure is taken. */
static const Column *find_figure(const Table *runs, StringPool *strings, Span name)
{
    const Column *column =
        table_find(runs, strings_printf(strings, "%.*s [cpu_core]", (int)name.length, name.bytes));
    if (!column) column = table_find(runs, strings_intern(strings, name));
    return column && column->scope == SCOPE_ROW ? column : NULL;
}

/* perf's first metrics for Intel were fractions, under names with underscores and without a unit. */
static bool has_fractions(const Table *runs, StringPool *strings)
{
    Span rest = span_of("Frontend_Bound Backend_Bound Frontend_Bound_SMT Backend_Bound_SMT");
    for (Span name; span_next_word(&rest, &name);) {
        const Column *column = find_figure(runs, strings, name);
        if (column && column->unit != UNIT_PERCENT) return true;
    }
    return false;
}

static bool fill_percent(Task *task, void *context, size_t first_row, Block *const *inputs, Block *output)
{
    (void)task, (void)context, (void)first_row;
    for (size_t row = 0; row < output->rows; row++)
        block_set(output, row, value_multiply(value_integer(100), block_get(inputs[0], row)));
    return true;
}

static bool has_figures(const Table *runs)
{
    for (size_t i = 0; i < runs->columns.count; i++)
        if (runs->columns.items[i].scope == SCOPE_ROW) return true;
    return false;
}

void topdown_add_names(Table *runs, StringPool *strings)
{
    if (!has_figures(runs)) return;
    const bool are_fractions = has_fractions(runs, strings);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const char *name = strings_printf(strings, "tma_%s", parts[i].name);
        const Column *found = find_figure(runs, strings, span_of(name));
        Span rest = span_of(parts[i].spellings);
        for (Span spelling; !found && span_next_part(&rest, ',', &spelling);)
            found = find_figure(runs, strings, spelling);
        if (!found) continue;
        const Column own = *found;
        if (!are_fractions && table_count_counters(runs) > 0) {
            Column *folded = &runs->columns.items[found - runs->columns.items];
            folded->group_formula = strings_printf(strings, "%s_share", parts[i].name);
            folded->meaning = "A share of the slots, as the profiler worked it out. A group weighs its rows "
                              "by their cycles.";
        }
        if (table_find(runs, name)) continue;
        const Column alias = {name,
                              own.source,
                              own.field,
                              .kind = KIND_LEVEL,
                              .unit = UNIT_PERCENT,
                              .scope = SCOPE_ROW,
                              .hidden = true,
                              .meaning = own.name};
        if (are_fractions)
            table_add_computed(runs, alias, &(Computation){&own, 1, fill_percent});
        else
            table_add(runs, alias);
    }
}
