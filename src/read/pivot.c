#include "pivot.h"

#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>
#include <countertop/model/sources.h>
#include <countertop/read/csv_file.h>

/* A file in which few dispatches share counters would need a map far larger than itself. */
enum { MOST_CELLS_PER_RECORD = 256, CELLS_ALWAYS_ALLOWED = 1 << 20 };

typedef struct Pivoting {
    const PivotRequest *request;
    KeyTable dispatches;
    KeyTable counters;
    IndexArray first_records;
    ARRAY(IndexArray) maps; /* by counter, the record of each dispatch */
} Pivoting;

static void extend_map(IndexArray *map, size_t count)
{
    if (map->items && count <= map->count) return;
    ARRAY_RESERVE(map, count);
    memset(map->items + map->count, 0xFF, (count - map->count) * sizeof *map->items);
    map->count = count;
}

static void report_unused(const Pivoting *pivoting, size_t record, size_t count, Value counter)
{
    const PivotRequest *request = pivoting->request;
    const Tally tally = {request->file, "unused counter value", record / BLOCK_ROWS, count,
                         csv_line_of(request->name->source, record)};
    if (counter.tag == VALUE_TEXT)
        notices_tally(request->notices, tally, "the dispatch has %s already; its first value is the one used",
                      counter.text);
    else
        notices_tally(request->notices, tally, "the counter has no name, so its value is not used");
}

static bool place_records(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    Pivoting *pivoting = context;
    uint32_t dispatches[BLOCK_ROWS];
    uint32_t counters[BLOCK_ROWS];
    key_table_assign(&pivoting->counters, blocks, NULL, first_row, counters);
    key_table_assign(&pivoting->dispatches, blocks + 1, NULL, first_row, dispatches);
    if (pivoting->counters.count * pivoting->dispatches.count >
        pivoting->request->records->row_count * MOST_CELLS_PER_RECORD + CELLS_ALWAYS_ALLOWED)
        return error_input(
            &task->error, pivoting->request->file, csv_line_of(pivoting->request->name->source, first_row),
            "%zu counter names, of which each dispatch has almost none", pivoting->counters.count);
    while (pivoting->maps.count < pivoting->counters.count) ARRAY_PUSH(&pivoting->maps, (IndexArray){0});

    size_t unused = 0;
    size_t first_unused = 0;
    for (size_t i = 0; i < blocks[0]->rows; i++) {
        const uint32_t record = (uint32_t)(first_row + i);
        if (dispatches[i] == pivoting->first_records.count) ARRAY_PUSH(&pivoting->first_records, record);
        IndexArray *map = &pivoting->maps.items[counters[i]];
        if (dispatches[i] >= map->count) extend_map(map, pivoting->dispatches.count);
        if (map->items[dispatches[i]] == NO_ROW && blocks[0]->tags[i] == VALUE_TEXT)
            map->items[dispatches[i]] = record;
        else if (unused++ == 0)
            first_unused = i;
    }
    if (unused > 0)
        report_unused(pivoting, first_row + first_unused, unused, block_get(blocks[0], first_unused));
    return true;
}

static Pivot assemble(Pivoting *pivoting)
{
    const Table *records = pivoting->request->records;
    const size_t rows = pivoting->dispatches.count;
    ColumnSource *source = gathered_source_new(rows);
    ARRAY_RESERVE(&pivoting->first_records, 1);
    const Pivot pivot = {table_new(rows), gathered_source_adopt_map(source, pivoting->first_records.items)};
    pivoting->first_records.items = NULL;
    for (size_t i = 0; i < records->columns.count; i++)
        table_add(pivot.table, gathered_source_add(source, records->columns.items[i], pivot.first_records));
    for (size_t i = 0; i < pivoting->maps.count; i++) {
        const Value name = key_table_value(&pivoting->counters, i, 0);
        if (name.tag != VALUE_TEXT) continue;
        IndexArray *map = &pivoting->maps.items[i];
        extend_map(map, rows);
        Column counter = gathered_source_add(source, *pivoting->request->value,
                                             gathered_source_adopt_map(source, map->items));
        map->items = NULL;
        counter.name = name.text;
        table_add(pivot.table, counter);
    }
    source_release(source);
    return pivot;
}

bool pivot_records(const PivotRequest *request, Task *task, Pivot *pivot)
{
    Pivoting pivoting = {request, .dispatches.width = request->keys.count, .counters.width = 1};
    ColumnArray columns = {0};
    ARRAY_PUSH(&columns, *request->name);
    for (size_t i = 0; i < request->keys.count; i++) ARRAY_PUSH(&columns, request->keys.items[i]);
    const bool done = columns_scan(task, &(Scan){columns.items, columns.count, .in_order = true,
                                                 .context = &pivoting, .visit = place_records});
    if (done) *pivot = assemble(&pivoting);

    for (size_t i = 0; i < pivoting.maps.count; i++) free(pivoting.maps.items[i].items);
    free(pivoting.maps.items);
    free(pivoting.first_records.items);
    key_table_done(&pivoting.dispatches);
    key_table_done(&pivoting.counters);
    free(columns.items);
    return done;
}
