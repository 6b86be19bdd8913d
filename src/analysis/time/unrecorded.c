/* The stretches of time in which nobody was looking: those across missing dispatch ids. */
#include <countertop/analysis/time/lane_parts.h>
#include <countertop/base/order.h>
#include <countertop/model/reading.h>

/* The ids of one recording. */
typedef struct IdRange {
    int64_t least;
    int64_t most;
    size_t count;
} IdRange;

typedef struct Numbering {
    const Recording *recordings;
    IdRange *ranges; /* by recording */
    size_t current;
} Numbering;

static bool widen_ranges(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    Numbering *numbering = context;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        numbering->current += first_row + row == numbering->recordings[numbering->current].end_row;
        if (blocks[0]->tags[row] != VALUE_INTEGER) continue;
        const int64_t id = blocks[0]->cells[row].integer;
        IdRange *range = &numbering->ranges[numbering->current];
        *range = range->count == 0 ? (IdRange){id, id, 1}
                                   : (IdRange){MIN(range->least, id), MAX(range->most, id), range->count + 1};
    }
    return true;
}

static bool collect_ids(Task *task, void *context, size_t first_row, Block *const *blocks)
{
    (void)task;
    uint64_t *ids = context;
    for (size_t row = 0; row < blocks[0]->rows; row++)
        if (blocks[0]->tags[row] == VALUE_INTEGER)
            ids[first_row + row] = key_of_integer(blocks[0]->cells[row].integer);
    return true;
}

/* Where ids jump, the missing dispatches ran between the last end before them and the first start after. */
static void find_jumps(Recording *recording, const uint64_t *ids, const uint32_t *rows, size_t count)
{
    const Activity **by_row = memory_zeroed(count, sizeof *by_row);
    for (size_t i = 0; i < recording->lane_count; i++) {
        const Lane *lane = &recording->lanes[i];
        for (size_t k = 0; k < lane->activities.count; k++)
            by_row[lane->activities.items[k].row - recording->first_row] = &lane->activities.items[k];
    }
    int64_t *next_starts = memory_new(count + 1, sizeof *next_starts);
    next_starts[count] = INT64_MAX;
    for (size_t i = count; i-- > 0;)
        next_starts[i] =
            by_row[rows[i]] ? MIN(by_row[rows[i]]->start, next_starts[i + 1]) : next_starts[i + 1];
    int64_t reach = -1;
    for (size_t i = 0; i < count; i++) {
        if (reach >= 0 && ids[i] - ids[i - 1] > 1 && reach < next_starts[i] && next_starts[i] != INT64_MAX)
            ARRAY_PUSH(&recording->unrecorded.activities, (Activity){reach, next_starts[i]});
        if (by_row[rows[i]]) reach = MAX(reach, by_row[rows[i]]->end);
    }
    free(next_starts);
    free(by_row);
}

/* `ids` are its own, which this sorts. */
static bool find_gaps(Recording *recording, uint64_t *ids, Task *task)
{
    const size_t count = recording->end_row - recording->first_row;
    uint32_t *rows = indices_in_order(count);
    const bool done = order_by_keys(task, ids, rows, count);
    if (done) find_jumps(recording, ids, rows, count);
    free(rows);
    return done;
}

static bool has_jumps(const Recording *recording, const IdRange *range)
{
    return range->count > 0 && range->count == recording->end_row - recording->first_row &&
           (Integer)range->most - range->least >= range->count;
}

bool lanes_find_unrecorded(Lanes *lanes, const Table *dispatches, Task *task)
{
    Numbering numbering = {lanes->recordings.items, memory_zeroed(lanes->recordings.count, sizeof(IdRange))};
    const Column *column = dispatches ? table_standard(dispatches, COLUMN_DISPATCH) : NULL;
    bool done = !column || columns_scan(task, &(Scan){column, 1, NULL, true, &numbering, widen_ranges});
    uint64_t *ids = NULL;
    for (size_t i = 0; done && i < lanes->recordings.count; i++) {
        Recording *recording = &lanes->recordings.items[i];
        const bool jumps = column && has_jumps(recording, &numbering.ranges[i]);
        if (jumps && !ids) {
            ids = memory_new(dispatches->row_count, sizeof *ids);
            done = columns_scan(task, &(Scan){column, 1, .context = ids, .visit = collect_ids});
        }
        done = done && (!jumps || find_gaps(recording, ids + recording->first_row, task)) &&
               lane_summarise(&recording->unrecorded, task);
    }
    free(ids);
    free(numbering.ranges);
    return done;
}

int64_t lanes_unrecorded_between(const Lanes *lanes, int64_t from, int64_t to)
{
    int64_t most = 0;
    for (size_t i = 0; i < lanes->recordings.count; i++) {
        const int64_t own = lane_busy_between(&lanes->recordings.items[i].unrecorded, from, to);
        most = MAX(most, own);
    }
    return most;
}
