#include "rocpd_replays.h"

#include <countertop/model/id_map.h>
#include <countertop/model/reading.h>
#include <countertop/model/table_builder.h>

/* 0 is an id that was never set. */
static bool has_id(const Block *ids, size_t row)
{
    return ids->tags[row] == VALUE_INTEGER && ids->cells[row].integer > 0;
}

void repeated_ids_add(RepeatedIds *ids, const Block *block)
{
    enum { BITS_PER_ROW = 8 }; /* a filter leaves gaps between the ids */
    size_t bits = 64;
    while (bits < ids->row_count * BITS_PER_ROW) bits *= 2;
    if (!ids->seen) ids->seen = memory_zeroed(bits / 64, sizeof *ids->seen);
    uint64_t *seen = ids->seen;
    uint64_t repeats = 0;
    for (size_t row = 0; row < block->rows; row++) {
        if (!has_id(block, row)) continue;
        const size_t bit = (size_t)block->cells[row].integer & (bits - 1);
        repeats |= seen[bit / 64] >> bit % 64 & 1;
        seen[bit / 64] |= UINT64_C(1) << bit % 64;
    }
    ids->may_repeat |= repeats != 0;
}

void repeated_ids_done(RepeatedIds *ids)
{
    free(ids->seen);
}

typedef struct Search {
    Replays *replays;
    IdMap latest;            /* dispatch with each id */
    TableBuilder dispatches; /* what their runs have in common */
} Search;

static bool take_rows(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Search *search = context;
    IndexArray *firsts = &search->replays->firsts;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        const Value id = block_get(blocks[0], row);
        uint32_t dispatch = has_id(blocks[0], row) ? id_map_get(&search->latest, id) : NO_INDEX;
        for (size_t i = 1; dispatch != NO_INDEX && i < REPLAY_COLUMN_COUNT; i++)
            if (value_compare(builder_get(&search->dispatches, i, dispatch), block_get(blocks[i], row)) != 0)
                dispatch = NO_INDEX;
        if (dispatch == NO_INDEX) {
            dispatch = (uint32_t)firsts->count;
            ARRAY_PUSH(firsts, (uint32_t)(first_row + row));
            id_map_set(&search->latest, id, dispatch);
            for (size_t i = 1; i < REPLAY_COLUMN_COUNT; i++)
                builder_set(&search->dispatches, i, dispatch, block_get(blocks[i], row));
        }
        ARRAY_PUSH(&search->replays->dispatch_of, dispatch);
    }
    return true;
}

bool replays_find(const Column *columns, Task *task, Replays *replays)
{
    Search search = {replays};
    for (size_t i = 0; i < REPLAY_COLUMN_COUNT; i++)
        builder_add_column(&search.dispatches, NULL, COLUMN_NUMBER);
    const bool done =
        columns_scan(task, &(Scan){columns, REPLAY_COLUMN_COUNT, NULL, true, &search, take_rows});
    id_map_done(&search.latest);
    builder_done(&search.dispatches);
    return done;
}

void replays_done(Replays *replays)
{
    free(replays->firsts.items);
    free(replays->dispatch_of.items);
}
