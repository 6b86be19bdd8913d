#include <countertop/io/csv/pivot.h>

#include "csv_columns.h"

#include <countertop/base/units.h>
#include <countertop/model/key_table.h>
#include <countertop/model/sources.h>

/* A file in which few dispatches share counters would need a map far larger than itself. */
enum { MOST_CELLS_PER_RECORD = 256, CELLS_ALWAYS_ALLOWED = 1 << 20, MOST_COUNTER_NAMES = 100000 };

typedef struct Pivoting {
    const PivotRequest *request;
    KeyTable dispatches;
    KeyTable counters;
    IndexArray first_records;
    ARRAY(IndexArray) maps; /* by counter, the record of each dispatch */
} Pivoting;

/* What any thread can prepare of one block of records. */
typedef struct Records {
    Block *names;
    Streaks streaks;
    Block *keys[]; /* by streak */
} Records;

static size_t record_count(const PivotRequest *request)
{
    return request->end - request->first;
}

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
                         source_line_of(request->name->source, record)};
    if (counter.tag == VALUE_TEXT)
        notices_tally(request->notices, tally, "the dispatch has %s already; its first value is the one used",
                      counter.text);
    else
        notices_tally(request->notices, tally, "the counter has no name, so its value is not used");
}

static bool read_records(Task *task, void *context, size_t step, void **product)
{
    (void)task;
    const PivotRequest *request = ((const Pivoting *)context)->request;
    const size_t first_row = request->first + step * BLOCK_ROWS;
    const size_t rows = MIN(request->end - first_row, BLOCK_ROWS);
    Records *records = *product = memory_new(1, sizeof *records + request->keys.count * sizeof(Block *));
    records->names = csv_read_key(request->name, first_row, rows);
    csv_read_streaks(&request->keys, first_row, rows, &records->streaks, records->keys);
    return true;
}

static void dispose_records(void *context, void *product)
{
    Records *records = product;
    block_release(records->names);
    blocks_release(records->keys, ((const Pivoting *)context)->request->keys.count);
    free(records);
}

/* A counter's map starts with room for its share of the records, so that in the usual file it never has to
 * grow. */
static void add_maps(Pivoting *pivoting)
{
    while (pivoting->maps.count < pivoting->counters.count) {
        IndexArray map = {0};
        ARRAY_RESERVE(&map, record_count(pivoting->request) / pivoting->counters.count + 1);
        ARRAY_PUSH(&pivoting->maps, map);
    }
}

static bool place_records(Task *task, void *context, size_t step, void *product)
{
    Pivoting *pivoting = context;
    const Records *records = product;
    const Streaks *streaks = &records->streaks;
    const size_t first_row = pivoting->request->first + step * BLOCK_ROWS;
    uint32_t dispatches[BLOCK_ROWS]; /* by streak */
    uint32_t counters[BLOCK_ROWS];
    key_table_assign(&pivoting->counters, &records->names, NULL, 0, counters);
    key_table_assign(&pivoting->dispatches, records->keys, NULL, 0, dispatches);
    if (pivoting->counters.count > MOST_COUNTER_NAMES)
        return error_input(&task->error, pivoting->request->file, 0,
                           "its counter names are past the limit of %s columns",
                           label_count(MOST_COUNTER_NAMES).text);
    if (pivoting->counters.count * pivoting->dispatches.count >
        record_count(pivoting->request) * MOST_CELLS_PER_RECORD + CELLS_ALWAYS_ALLOWED)
        return error_input(
            &task->error, pivoting->request->file, source_line_of(pivoting->request->name->source, first_row),
            "%zu counter names, of which each dispatch has almost none", pivoting->counters.count);
    add_maps(pivoting);

    size_t unused = 0;
    size_t first_unused = 0;
    const uint8_t *tags = records->names->tags;
    IndexArray *maps = pivoting->maps.items;
    for (size_t streak = 0; streak < streaks->count; streak++) {
        const uint32_t dispatch = dispatches[streak];
        if (dispatch == pivoting->first_records.count)
            ARRAY_PUSH(&pivoting->first_records, (uint32_t)(first_row + streaks->starts[streak]));
        for (size_t i = streaks->starts[streak], end = streaks->starts[streak + 1]; i < end; i++) {
            IndexArray *map = &maps[counters[i]];
            if (dispatch >= map->count) extend_map(map, pivoting->dispatches.count);
            if (map->items[dispatch] == NO_ROW && tags[i] == VALUE_TEXT)
                map->items[dispatch] = (uint32_t)(first_row + i);
            else if (unused++ == 0)
                first_unused = i;
        }
    }
    if (unused > 0)
        report_unused(pivoting, first_row + first_unused, unused, block_get(records->names, first_unused));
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
    const bool done = task_run(task, &(Pipeline){blocks_for(record_count(request)), &pivoting, read_records,
                                                 place_records, dispose_records});
    if (done) *pivot = assemble(&pivoting);

    for (size_t i = 0; i < pivoting.maps.count; i++) free(pivoting.maps.items[i].items);
    free(pivoting.maps.items);
    free(pivoting.first_records.items);
    key_table_done(&pivoting.dispatches);
    key_table_done(&pivoting.counters);
    return done;
}
