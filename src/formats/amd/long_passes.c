#include "long_passes.h"

#include <countertop/model/key_table.h>
#include <countertop/model/reading.h>

enum { ID, START, COUNTER, KEY_COUNT };

typedef struct Search {
    KeyTable starts;
    KeyTable counters;
    int64_t id;         /* of the record before */
    uint32_t candidate; /* the first record of the dispatch at hand if that may start a pass, else NO_ROW */
    IndexArray *firsts;
} Search;

/* A pass starts where the ids go back, at a time not seen before, with a counter not seen before. */
static bool search_block(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Search *search = context;
    size_t known_starts = search->starts.count;
    size_t known_counters = search->counters.count;
    uint32_t starts[BLOCK_ROWS];
    uint32_t counters[BLOCK_ROWS];
    key_table_assign(&search->starts, blocks + START, NULL, 0, starts);
    key_table_assign(&search->counters, blocks + COUNTER, NULL, 0, counters);
    for (size_t row = 0; row < blocks[ID]->rows; row++) {
        const int64_t id =
            blocks[ID]->tags[row] == VALUE_INTEGER ? blocks[ID]->cells[row].integer : search->id;
        const bool new_start = starts[row] == known_starts;
        const bool new_counter = counters[row] == known_counters;
        known_starts += new_start;
        known_counters += new_counter;
        if (id != search->id)
            search->candidate = id < search->id && new_start ? (uint32_t)(first_row + row) : NO_ROW;
        search->id = id;
        if (!new_counter || search->candidate == NO_ROW) continue;
        ARRAY_PUSH(search->firsts, search->candidate);
        search->candidate = NO_ROW;
    }
    return true;
}

bool long_passes_find(const Column *id, const Column *start, const Column *counter, Task *task,
                      IndexArray *firsts)
{
    const Column keys[KEY_COUNT] = {*id, *start, *counter};
    Search search = {{.width = 1}, {.width = 1}, INT64_MIN, NO_ROW, firsts};
    const bool done = columns_scan(task, &(Scan){keys, KEY_COUNT, NULL, true, &search, search_block});
    key_table_done(&search.starts);
    key_table_done(&search.counters);
    return done;
}

Table *long_passes_join(Join *passes, const uint32_t *firsts, const Origin *origin, const Input *input,
                        Task *task)
{
    const size_t count = passes->parts.count;
    if (count == 1) return table_retain(passes->parts.items[0].table);
    if (!join_match(passes, JOIN_BY_LAUNCH, task)) return NULL;
    const IndexArray time_sources = {indices_in_order(count), count, count};
    Table *table = join_table(passes, input->engine->strings, &time_sources);
    free(time_sources.items);
    bool done = true;
    for (size_t i = 0; done && !origin->partial && i < count; i++) {
        const Notice place = {input->path, origin_line(origin, firsts[i]), COUNTERS_ARE_MISSING};
        done = join_report_doubts(passes, i, table, place, input->notices, task);
    }
    if (done) return table;
    table_release(table);
    return NULL;
}
