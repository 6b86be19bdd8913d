/* A metric's events are found by compiling it for a table that has them all, so that a plan and a later
 * measurement agree on which of its formulas holds. */
#include "pmu_events.h"

#include <countertop/formula/lift.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

void index_lists_done(IndexLists *lists)
{
    for (size_t i = 0; i < lists->count; i++) free(lists->items[i].items);
    free(lists->items);
    *lists = (IndexLists){0};
}

bool indices_have(const IndexArray *indices, uint32_t index)
{
    for (size_t i = 0; i < indices->count; i++)
        if (indices->items[i] == index) return true;
    return false;
}

static void add_event(PmuEvents *pmu, Value name, Value groups)
{
    IndexArray numbers = {0};
    Span rest = span_of(groups.tag == VALUE_TEXT ? groups.text : "");
    for (Span word; span_next_word(&rest, &word);)
        ARRAY_PUSH(&numbers, (uint32_t)strtoul(word.bytes, NULL, 10));
    ARRAY_PUSH(&pmu->groups, numbers);
    table_add_block(pmu->events, (Column){name.tag == VALUE_TEXT ? name.text : "", .kind = KIND_COUNT},
                    block_new(0));
}

bool pmu_events_open(PmuEvents *pmu, const Engine *engine, const Profile *profile, Task *task)
{
    *pmu = (PmuEvents){engine->strings, engine_catalog(engine), table_new(0)};
    const Table *table = profile->tables[SUBJECT_EVENTS];
    const Column columns[] = {*table_standard(table, COLUMN_EVENT), *table_standard(table, COLUMN_GROUPS)};
    Block *blocks[COUNT_OF(columns)];
    uint32_t *rows = indices_in_order(table->row_count);
    const bool done = columns_gather(task, columns, COUNT_OF(columns), rows, table->row_count, blocks);
    free(rows);
    if (!done) return false;
    for (size_t row = 0; row < table->row_count; row++)
        add_event(pmu, block_get(blocks[0], row), block_get(blocks[1], row));
    blocks_release(blocks, COUNT_OF(blocks));
    /* Any run can be timed, so a rate needs only its events. */
    table_add_block(pmu->events, (Column){"runtime_s", .kind = KIND_COUNT}, block_new(0));
    pmu->compiler = compiler_new(engine->strings,
                                 &(Scope){.table = pmu->events, .catalog = pmu->catalog, .engine = engine});
    return true;
}

void pmu_events_done(PmuEvents *pmu)
{
    compiler_delete(pmu->compiler);
    table_release(pmu->events);
    index_lists_done(&pmu->groups);
}

uint32_t pmu_events_find(const PmuEvents *pmu, const char *name)
{
    const Column *column = table_find(pmu->events, name);
    const size_t index = column ? (size_t)(column - pmu->events->columns.items) : SIZE_MAX;
    return index < pmu->groups.count ? (uint32_t)index : NO_INDEX;
}

const char *pmu_events_name(const PmuEvents *pmu, uint32_t event)
{
    return pmu->events->columns.items[event].name;
}

typedef struct Collector {
    const PmuEvents *pmu;
    IndexLists *runs;
} Collector;

/* Takes the place of a Lifting's fold. That is called once for each set of inputs that must come from the
 * same rows, which are the events that must be counted together. */
static void collect_events(void *context, const Part *parts, size_t count, Column *folded)
{
    const Collector *collector = context;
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
    for (size_t i = 0; i < inputs.count; i++) {
        const uint32_t event = pmu_events_find(collector->pmu, inputs.items[i].name);
        if (event != NO_INDEX && !indices_have(&events, event)) ARRAY_PUSH(&events, event);
    }
    if (events.count > 0) ARRAY_PUSH(collector->runs, events);
    free(inputs.items);
}

void pmu_events_list_inputs(const PmuEvents *pmu, const Metric *metric, IndexLists *runs)
{
    const Attempt *attempt = compile_metric(pmu->compiler, metric);
    if (attempt->availability != METRIC_READY && attempt->availability != METRIC_WITHHELD) return;
    Collector collector = {pmu, runs};
    const Lifting lifting = {compiler_program(pmu->compiler), program_new(pmu->strings, 0),
                             .context = &collector, .fold = collect_events};
    for (size_t i = 0; i < attempt->compiled.count; i++) lift_to_groups(&lifting, attempt->compiled.nodes[i]);
    program_release(lifting.groups);
}

void pmu_events_list_names(const PmuEvents *pmu, NameArray *names)
{
    for (uint32_t event = 0; event < pmu->groups.count; event++)
        ARRAY_PUSH(names, pmu_events_name(pmu, event));
    for (size_t i = 0; i < pmu->catalog->metrics.count; i++) {
        const Metric *metric = &pmu->catalog->metrics.items[i];
        IndexLists runs = {0};
        if (!metric->is_part) pmu_events_list_inputs(pmu, metric, &runs);
        if (runs.count > 0) ARRAY_PUSH(names, metric->name);
        index_lists_done(&runs);
    }
}
