/* A metric's events are found by compiling it for a table that has them all, so that a plan and a later
 * measurement agree on which of its formulas holds. */
#include "pmu_events.h"

#include <countertop/formula/lift.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

enum { NAME, SPELLING, UNIT, TAKES, UNIT_COUNTERS, COUNTERS, GROUPS, GENERIC, FIELD_COUNT };

static const char *text_of(Value value)
{
    return value.tag == VALUE_TEXT ? value.text : NULL;
}

static IndexArray numbers_in(Value list)
{
    IndexArray numbers = {0};
    Span rest = span_of(text_of(list) ? list.text : "");
    for (Span word; span_next_word(&rest, &word);)
        ARRAY_PUSH(&numbers, (uint32_t)strtoul(word.bytes, NULL, 10));
    return numbers;
}

/* One channel stands for all of a counter's. */
static const char *column_name(const PmuEvents *pmu, const char *event)
{
    const Span name = span_of(event);
    return span_ends_with(name, "[*]") ? strings_printf(pmu->strings, "%.*s[0]", (int)name.length - 3, event)
                                       : event;
}

static void add_event(PmuEvents *pmu, const Value *cells)
{
    const char *name = text_of(cells[NAME]) ? cells[NAME].text : "";
    PmuEvent event = {name,
                      text_of(cells[SPELLING]) ? cells[SPELLING].text : name,
                      text_of(cells[UNIT]),
                      text_of(cells[TAKES]),
                      cells[UNIT_COUNTERS].tag == VALUE_INTEGER ? (uint32_t)cells[UNIT_COUNTERS].integer : 0,
                      .groups = numbers_in(cells[GROUPS]),
                      .is_generic = value_is_true(cells[GENERIC])};
    const IndexArray counters = numbers_in(cells[COUNTERS]);
    for (size_t i = 0; i < counters.count; i++) event.counters |= UINT64_C(1) << counters.items[i] % 64;
    free(counters.items);
    ARRAY_PUSH(&pmu->events, event);
    table_add_block(pmu->columns, (Column){column_name(pmu, name), .kind = KIND_COUNT, .is_counter = true},
                    block_new(0));
}

static bool read_events(PmuEvents *pmu, const Table *table, Task *task)
{
    static const ColumnId ids[FIELD_COUNT] = {COLUMN_EVENT,  COLUMN_SPELLING,      COLUMN_EVENT_UNIT,
                                              COLUMN_TAKES,  COLUMN_UNIT_COUNTERS, COLUMN_COUNTERS,
                                              COLUMN_GROUPS, COLUMN_GENERIC};
    Block *blocks[FIELD_COUNT] = {0};
    uint32_t *rows = indices_in_order(table->row_count);
    bool done = true;
    for (size_t i = 0; done && i < FIELD_COUNT; i++)
        done = !table_standard(table, ids[i]) ||
               columns_gather(task, table_standard(table, ids[i]), 1, rows, table->row_count, &blocks[i]);
    for (size_t row = 0; done && row < table->row_count; row++) {
        Value cells[FIELD_COUNT];
        for (size_t i = 0; i < FIELD_COUNT; i++)
            cells[i] = blocks[i] ? block_get(blocks[i], row) : value_missing();
        add_event(pmu, cells);
    }
    blocks_release(blocks, FIELD_COUNT);
    free(rows);
    return done;
}

/* Any run can be timed, and any dispatch has a grid, so a metric needs only its events. */
static void add_uncounted_columns(PmuEvents *pmu)
{
    for (ColumnId id = 0; id < STANDARD_COLUMN_COUNT; id++)
        if (pmu->kind == PMU_AMD_GPU || id == COLUMN_RUNTIME)
            table_add_block(pmu->columns, standard_column(id), block_new(0));
    /* The listed metrics are compiled without the catalog, which has this part. */
    table_add_block(pmu->columns, (Column){"cpu_seconds", .kind = KIND_COUNT}, block_new(0));
}

bool pmu_events_open(PmuEvents *pmu, const QueryContext *context, Task *task)
{
    const Engine *engine = context->engine;
    const Profile *profile = context->profile;
    *pmu = (PmuEvents){engine->strings, pmu_kind(profile), .columns = table_new(0), profile->machine,
                       engine_catalog(engine)};
    const char *faulty = NULL;
    Table *table = plannable_events_table(context, &faulty, &task->error);
    const bool done =
        table && read_events(pmu, table, task) &&
        criteria_apply_machine(&context->query->criteria, engine, &pmu->machine, &faulty, &task->error);
    table_release(table);
    if (!done) return false;
    add_uncounted_columns(pmu);
    Notices *faults = notices_new(pmu->strings);
    if (profile->listed_metrics)
        catalog_read(&pmu->listed, pmu->strings, (CatalogFile){profile->path, profile->listed_metrics},
                     faults);
    notices_release(faults);
    Scope scope = {.table = pmu->columns, pmu->catalog, &pmu->machine, engine};
    pmu->compiler = compiler_new(pmu->strings, &scope);
    pmu->generic = table_new(0);
    for (size_t i = 0; i < pmu->columns->columns.count; i++)
        if (i >= pmu->events.count || pmu->events.items[i].is_generic)
            table_add(pmu->generic, pmu->columns->columns.items[i]);
    pmu->generic_compiler =
        compiler_new(pmu->strings, &(Scope){.table = pmu->generic, pmu->catalog, &pmu->machine, engine});
    scope.catalog = &pmu->listed;
    pmu->listed_compiler = compiler_new(pmu->strings, &scope);
    return true;
}

void pmu_events_done(PmuEvents *pmu)
{
    compiler_delete(pmu->compiler);
    compiler_delete(pmu->listed_compiler);
    compiler_delete(pmu->generic_compiler);
    table_release(pmu->generic);
    catalog_done(&pmu->listed);
    table_release(pmu->columns);
    for (size_t i = 0; i < pmu->events.count; i++) free(pmu->events.items[i].groups.items);
    free(pmu->events.items);
}

uint32_t pmu_events_find(const PmuEvents *pmu, const char *name)
{
    const Column *column = table_find(pmu->columns, column_name(pmu, name));
    const size_t index = column ? (size_t)(column - pmu->columns->columns.items) : SIZE_MAX;
    return index < pmu->events.count ? (uint32_t)index : NO_INDEX;
}

const Metric *pmu_metric_at(const PmuEvents *pmu, size_t index)
{
    const size_t listed = pmu->listed.metrics.count;
    if (index < listed) return &pmu->listed.metrics.items[index];
    return index - listed < pmu->catalog->metrics.count ? &pmu->catalog->metrics.items[index - listed] : NULL;
}

const Metric *pmu_metric_find(const PmuEvents *pmu, const char *name)
{
    const Metric *listed = catalog_find(&pmu->listed, name);
    return listed ? listed : catalog_find(pmu->catalog, name);
}

/* The built-in metrics over named events are for other processors, whose events may only share the names. */
static Compiler *compiler_of(const PmuEvents *pmu, const Metric *metric)
{
    if (catalog_find(&pmu->listed, metric->name) == metric) return pmu->listed_compiler;
    return pmu->listed.metrics.count > 0 && metric->hardware ? pmu->generic_compiler : pmu->compiler;
}

const Attempt *pmu_metric_compile(const PmuEvents *pmu, const Metric *metric)
{
    return compile_metric(compiler_of(pmu, metric), metric);
}

void pmu_events_among(const PmuEvents *pmu, const ColumnArray *columns, IndexArray *events)
{
    for (size_t i = 0; i < columns->count; i++) {
        const uint32_t event = pmu_events_find(pmu, columns->items[i].name);
        if (event != NO_INDEX && !indices_have(events, event)) ARRAY_PUSH(events, event);
    }
}

typedef struct Collector {
    const PmuEvents *pmu;
    IndexLists *runs;
} Collector;

/* Takes the place of a Lifting's fold. That is called once for each set of inputs that must come from the
 * same rows, which are the events that must be counted together. */
static void collect_events(void *context, const Part *parts, size_t count, Column *folded)
{
    Collector *collector = context;
    ColumnArray inputs = {0};
    for (size_t i = 0; i < count; i++) {
        const Column *column = &parts[i].column;
        folded[i] = *column;
        if (program_of(column))
            column->source->class->list_inputs(column->source, &column->field, 1, &inputs);
        else
            ARRAY_PUSH(&inputs, *column);
    }
    IndexArray events = {0};
    pmu_events_among(collector->pmu, &inputs, &events);
    if (events.count > 0) ARRAY_PUSH(collector->runs, events);
    free(inputs.items);
}

void pmu_events_list_inputs(const PmuEvents *pmu, const Metric *metric, IndexLists *runs)
{
    if (hardware_differs(metric->hardware, pmu->kind == PMU_AMD_GPU ? HARDWARE_AMD_GPU : HARDWARE_CPU))
        return;
    if (pmu_metric_find(pmu, metric->name) != metric) return;
    const Attempt *attempt = pmu_metric_compile(pmu, metric);
    if (attempt->availability != METRIC_READY && attempt->availability != METRIC_WITHHELD) return;
    Collector collector = {pmu, runs};
    const Lifting lifting = {compiler_program(compiler_of(pmu, metric)), program_new(pmu->strings, 0),
                             .context = &collector, .fold = collect_events};
    for (size_t i = 0; i < attempt->compiled.count; i++) lift_to_groups(&lifting, attempt->compiled.nodes[i]);
    program_release(lifting.groups);
}

bool pmu_events_give(const PmuEvents *pmu, const Metric *metric)
{
    IndexLists runs = {0};
    pmu_events_list_inputs(pmu, metric, &runs);
    const bool gives = runs.count > 0;
    index_lists_done(&runs);
    return gives;
}
