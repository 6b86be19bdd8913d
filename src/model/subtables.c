#include <countertop/model/subtables.h>

#include <countertop/model/reading.h>
#include <countertop/model/sources.h>

Table *table_of_rows(const Table *table, IndexArray *rows)
{
    Table *selected = table_new(rows->count);
    ColumnSource *source = gathered_source_new(rows->count);
    const uint32_t *map = gathered_source_adopt_map(source, rows->items);
    *rows = (IndexArray){0};
    for (size_t i = 0; i < table->columns.count; i++)
        if (!table->columns.items[i].is_sequence)
            table_add(selected, gathered_source_add(source, table->columns.items[i], map));
    source_release(source);
    return selected;
}

typedef struct Search {
    ColumnArray columns; /* that have had no value so far */
    IndexArray places;   /* of those in the table */
    ReadPlan *plan;
    size_t first_block;
    atomic_bool *has_value; /* by place */
} Search;

static bool search_block(Task *task, void *context, size_t step, void **product)
{
    (void)product;
    const Search *search = context;
    Block **blocks = memory_new(search->columns.count, sizeof *blocks);
    task->streaming = search->first_block > 0;
    const bool done = read_plan_run(search->plan, task, search->first_block + step, blocks);
    for (size_t i = 0; done && i < search->columns.count; i++)
        if (!block_is_all(blocks[i], VALUE_MISSING)) search->has_value[search->places.items[i]] = true;
    blocks_release(blocks, search->columns.count);
    free(blocks);
    return done;
}

/* Each round reads as many blocks as all before it. */
static bool find_values(const Table *table, Task *task, atomic_bool *has_value)
{
    const size_t block_count = blocks_for(table->row_count);
    Search search = {.has_value = has_value};
    bool done = true;
    for (size_t steps = 0; done && search.first_block < block_count; search.first_block += steps) {
        search.columns.count = search.places.count = 0;
        for (uint32_t i = 0; i < table->columns.count; i++) {
            if (has_value[i]) continue;
            ARRAY_PUSH(&search.columns, table->columns.items[i]);
            ARRAY_PUSH(&search.places, i);
        }
        if (search.columns.count == 0) break;
        search.plan = read_plan_new(search.columns.items, search.columns.count);
        steps = MIN(MAX(search.first_block, 1), block_count - search.first_block);
        done = task_run(task, &(Pipeline){steps, &search, search_block});
        read_plan_delete(search.plan);
    }
    free(search.columns.items);
    free(search.places.items);
    return done;
}

bool table_drop_empty_columns(Table **table, Task *task)
{
    Table *whole = *table;
    atomic_bool *has_value = memory_zeroed(whole->columns.count, sizeof *has_value);
    const bool done = find_values(whole, task, has_value);
    if (done) {
        *table = table_new(whole->row_count);
        for (size_t i = 0; i < whole->columns.count; i++)
            if (has_value[i]) table_add(*table, whole->columns.items[i]);
        table_release(whole);
    }
    free(has_value);
    return done;
}
