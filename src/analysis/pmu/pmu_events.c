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

static void add_event(Countables *countables, Value name, Value groups)
{
    IndexArray numbers = {0};
    Span rest = span_of(groups.tag == VALUE_TEXT ? groups.text : "");
    for (Span word; span_next_word(&rest, &word);)
        ARRAY_PUSH(&numbers, (uint32_t)strtoul(word.bytes, NULL, 10));
    ARRAY_PUSH(&countables->groups, numbers);
    table_add_block(countables->events, (Column){name.tag == VALUE_TEXT ? name.text : "", .kind = KIND_COUNT},
                    block_new(0));
}

bool countables_open(Countables *countables, const Engine *engine, const Profile *profile, Task *task)
{
    *countables = (Countables){engine->strings, engine_catalog(engine), table_new(0)};
    const Table *table = profile->tables[SUBJECT_EVENTS];
    const Column columns[] = {*table_standard(table, COLUMN_EVENT), *table_standard(table, COLUMN_GROUPS)};
    Block *blocks[COUNT_OF(columns)];
    uint32_t *rows = indices_in_order(table->row_count);
    const bool done = columns_gather(task, columns, COUNT_OF(columns), rows, table->row_count, blocks);
    free(rows);
    if (!done) return false;
    for (size_t row = 0; row < table->row_count; row++)
        add_event(countables, block_get(blocks[0], row), block_get(blocks[1], row));
    blocks_release(blocks, COUNT_OF(blocks));
    /* Any run can be timed, so a rate needs only its events. */
    table_add_block(countables->events, (Column){"runtime_s", .kind = KIND_COUNT}, block_new(0));
    countables->compiler =
        compiler_new(engine->strings,
                     &(Scope){.table = countables->events, .catalog = countables->catalog, .engine = engine});
    return true;
}

void countables_done(Countables *countables)
{
    compiler_delete(countables->compiler);
    table_release(countables->events);
    index_lists_done(&countables->groups);
}

uint32_t countables_find_event(const Countables *countables, const char *name)
{
    const Column *column = table_find(countables->events, name);
    const size_t index = column ? (size_t)(column - countables->events->columns.items) : SIZE_MAX;
    return index < countables->groups.count ? (uint32_t)index : NO_INDEX;
}

const char *countables_event_name(const Countables *countables, uint32_t event)
{
    return countables->events->columns.items[event].name;
}

typedef struct Collector {
    const Countables *countables;
    IndexLists *runs;
} Collector;

/* Stands in for the folding of a group, which sees just the parts that must come from the same rows. */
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
        const uint32_t event = countables_find_event(collector->countables, inputs.items[i].name);
        if (event != NO_INDEX && !indices_have(&events, event)) ARRAY_PUSH(&events, event);
    }
    if (events.count > 0) ARRAY_PUSH(collector->runs, events);
    free(inputs.items);
}

void countables_list_inputs(const Countables *countables, const Metric *metric, IndexLists *runs)
{
    const Attempt *attempt = compile_metric(countables->compiler, metric);
    if (attempt->availability != METRIC_READY && attempt->availability != METRIC_WITHHELD) return;
    Collector collector = {countables, runs};
    const Lifting lifting = {compiler_program(countables->compiler), program_new(countables->strings, 0),
                             .context = &collector, .fold = collect_events};
    for (size_t i = 0; i < attempt->compiled.count; i++) lift_to_groups(&lifting, attempt->compiled.nodes[i]);
    program_release(lifting.groups);
}

void countables_list_names(const Countables *countables, NameArray *names)
{
    for (uint32_t event = 0; event < countables->groups.count; event++)
        ARRAY_PUSH(names, countables_event_name(countables, event));
    for (size_t i = 0; i < countables->catalog->metrics.count; i++) {
        const Metric *metric = &countables->catalog->metrics.items[i];
        IndexLists runs = {0};
        if (!metric->is_part) countables_list_inputs(countables, metric, &runs);
        if (runs.count > 0) ARRAY_PUSH(names, metric->name);
        index_lists_done(&runs);
    }
}
