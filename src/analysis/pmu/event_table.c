#include <countertop/analysis/pmu/event_table.h>

#include <countertop/analysis/pmu/gpu_events.h>
#include <countertop/model/sources.h>
#include <countertop/query/numbers.h>
#include <countertop/query/small_table.h>

/* COLUMN_GENERIC of a row that the reader added to a list. */
enum { ADDED = 2 };

/* The profile that --machine alone opens has a table of events without columns. */
static const Table *own_list(const Profile *profile)
{
    const Table *events = profile->tables[SUBJECT_EVENTS];
    return events && events->columns.count > 0 ? events : NULL;
}

PmuKind pmu_kind(const Profile *profile)
{
    if (profile->tables[SUBJECT_GROUPS]) return PMU_GROUPS;
    if (own_list(profile)) return PMU_PERF;
    if (profile_has_kernels(profile) || profile->tables[SUBJECT_EVENTS])
        return hardware_differs(HARDWARE_AMD_GPU, profile->machine.hardware) ? PMU_NONE : PMU_AMD_GPU;
    return profile->tables[SUBJECT_RUNS] ? PMU_PERF : PMU_NONE;
}

bool has_event_list(const Profile *profile)
{
    return own_list(profile) || pmu_kind(profile) == PMU_AMD_GPU;
}

/* Few processors have fewer than four counters. Software events take none. */
static Table *generic_events(StringPool *strings)
{
    static const char *const names[] = {
        "task-clock page-faults context-switches cpu-migrations",
        "cycles instructions branches branch-misses cache-references cache-misses L1-dcache-loads "
        "L1-dcache-load-misses LLC-loads LLC-load-misses dTLB-load-misses"};
    const Column heads[] = {standard_column(COLUMN_EVENT), standard_column(COLUMN_UNIT_COUNTERS)};
    SmallTable rows = {strings, heads, COUNT_OF(heads)};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Span rest = span_of(names[i]);
        for (Span name; span_next_word(&rest, &name);)
            rows_add(&rows, (Value[]){value_text(strings_intern(strings, name)),
                                      i == 0 ? value_missing() : value_integer(4)});
    }
    return rows_finish(&rows);
}

Table *plannable_events_table(const QueryContext *context, const char **faulty, Error *error)
{
    const Profile *profile = context->profile;
    if (own_list(profile)) return table_retain(profile->tables[SUBJECT_EVENTS]);
    if (pmu_kind(profile) == PMU_PERF) return generic_events(context->engine->strings);
    Machine machine = profile->machine;
    const char *at_fault = NULL;
    *faulty = NULL;
    if (!criteria_apply_machine(&context->query->criteria, context->engine, &machine, &at_fault, error))
        return NULL;
    Table *table = gpu_events_table(context->engine, machine_architecture(&machine));
    if (!table) error_usage(error, "the counters of %s are not known", machine_architecture(&machine));
    return table;
}

Table *shown_events_table(const QueryContext *context, const char **faulty, Error *error)
{
    Table *all = plannable_events_table(context, faulty, error);
    const Column *generic = all ? table_standard(all, COLUMN_GENERIC) : NULL;
    if (!generic) return all;
    RowSet *every = row_set_all(all->row_count);
    double *origins = numbers_read(&(Task){0}, generic, 1, every);
    uint32_t *rows = memory_new(all->row_count, sizeof *rows);
    size_t count = 0;
    for (uint32_t row = 0; origins && row < all->row_count; row++)
        if (origins[row] != ADDED) rows[count++] = row;
    Table *listed = table_new(count);
    ColumnSource *source = gathered_source_new(count);
    gathered_source_adopt_map(source, rows);
    for (size_t i = 0; i < all->columns.count; i++)
        table_add(listed, gathered_source_add(source, all->columns.items[i], rows));
    source_release(source);
    free(origins);
    row_set_release(every);
    table_release(all);
    return listed;
}
