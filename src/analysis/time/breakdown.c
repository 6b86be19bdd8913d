#include <countertop/analysis/time/breakdown.h>

#include <countertop/analysis/names/categories.h>
#include <countertop/model/reading.h>

static bool mark_communication(Task *task, void *rows, size_t first_row, Block *const *blocks)
{
    (void)task;
    const char *known = NULL;
    bool communicates = false;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        if (blocks[0]->tags[row] != VALUE_TEXT) continue;
        const char *category = blocks[0]->cells[row].text;
        if (category != known) communicates = strcmp(known = category, CATEGORY_COMMUNICATION) == 0;
        if (communicates) row_set_add(rows, first_row + row);
    }
    return true;
}

/* The next activity of one of a GPU's lanes. */
typedef struct Head {
    const Lane *lane;
    size_t index;
} Head;

typedef ARRAY(Head) Heads;

/* Moves past the activity that starts first, and gives it with its lane. NULL after the last. */
static const Activity *take_first(Heads *heads, const Lane **lane)
{
    Head *first = NULL;
    for (Head *head = heads->items; head < heads->items + heads->count; head++)
        if (head->index < head->lane->activities.count &&
            (!first || head->lane->activities.items[head->index].start <
                           first->lane->activities.items[first->index].start))
            first = head;
    if (first) *lane = first->lane;
    return first ? &first->lane->activities.items[first->index++] : NULL;
}

/* False if none of the GPU's work is selected. */
static bool find_span(GpuTime *gpu, const Heads *heads, const RowSet *rows)
{
    gpu->from = INT64_MAX;
    for (size_t i = 0; i < heads->count; i++) {
        const Lane *lane = heads->items[i].lane;
        for (size_t k = 0; k < lane->activities.count; k++) {
            const Activity *work = &lane->activities.items[k];
            if (!row_set_has(rows, work->row)) continue;
            gpu->from = MIN(gpu->from, work->start);
            gpu->to = MAX(gpu->to, work->end);
        }
    }
    return gpu->from <= gpu->to;
}

static void add_gap(GpuTime *gpu, int64_t from, int64_t to)
{
    const Lane *unrecorded = &gpu->lane->recording->unrecorded;
    const int64_t unknown = unrecorded->activities.count > 0 ? lane_busy_between(unrecorded, from, to) : 0;
    gpu->parts[PART_UNRECORDED] += unknown;
    gpu->parts[PART_IDLE] += to - from - unknown;
}

/* Takes the union of the computing, then of that and the communication, and then of all the work. */
static void divide_span(GpuTime *gpu, Heads *heads, const RowSet *communication)
{
    int64_t covered[PART_IDLE] = {0};
    int64_t reach[PART_IDLE] = {gpu->from, gpu->from, gpu->from};
    const Lane *lane = NULL;
    for (const Activity *work = NULL; (work = take_first(heads, &lane)) && work->start <= gpu->to;) {
        if (work->start > reach[PART_COPY]) add_gap(gpu, reach[PART_COPY], work->start);
        const int64_t end = MIN(work->end, gpu->to);
        const TimePart own = lane->kind == LANE_COPIES               ? PART_COPY
                             : row_set_has(communication, work->row) ? PART_COMMUNICATION
                                                                     : PART_COMPUTE;
        for (TimePart part = own; part < PART_IDLE; part++) {
            covered[part] += MAX(end - MAX(work->start, reach[part]), 0);
            reach[part] = MAX(reach[part], end);
        }
    }
    for (TimePart part = 0; part < PART_IDLE; part++)
        gpu->parts[part] = covered[part] - (part > 0 ? covered[part - 1] : 0);
}

static int compare_gpus(const void *a, const void *b)
{
    const Lane *left = ((const Head *)a)->lane;
    const Lane *right = ((const Head *)b)->lane;
    return left->rank != right->rank           ? (left->rank > right->rank ? 1 : -1)
           : left->works_on != right->works_on ? compare_naturally(left->works_on, right->works_on)
                                               : (left > right) - (left < right);
}

bool breakdown_find(Breakdown *breakdown, const Lanes *lanes, const Table *table, const RowSet *rows,
                    Task *task)
{
    *breakdown = (Breakdown){0};
    RowSet *communication = row_set_none(table->row_count);
    const bool done = columns_scan(task, &(Scan){table_standard(table, COLUMN_CATEGORY), 1,
                                                 .context = communication, .visit = mark_communication});
    Heads all = {0};
    for (const Lane *lane = lanes->lanes.items; lane && lane < lanes->lanes.items + lanes->lanes.count;
         lane++) {
        if (lane->works_on) ARRAY_PUSH(&all, (Head){lane});
        if (!lane->works_on && lane->kind == LANE_COPIES)
            breakdown->unplaced_copies += lane->activities.count;
    }
    if (all.count > 0) qsort(all.items, all.count, sizeof(Head), compare_gpus);
    for (size_t first = 0, end = 0; done && first < all.count && task_continues(task); first = end) {
        GpuTime gpu = {all.items[first].lane};
        while (end < all.count && all.items[end].lane->works_on == gpu.lane->works_on) end++;
        Heads own = {all.items + first, end - first};
        if (!find_span(&gpu, &own, rows)) continue;
        divide_span(&gpu, &own, communication);
        ARRAY_PUSH(&breakdown->gpus, gpu);
    }
    free(all.items);
    row_set_release(communication);
    return done && task_continues(task);
}
