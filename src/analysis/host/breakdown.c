#include <countertop/analysis/host/breakdown.h>

#include <countertop/analysis/names/categories.h>
#include <countertop/analysis/time/startup.h>
#include <countertop/model/reading.h>

static bool mark_communication(Task *task, void *rows, size_t first_row, Block *const *blocks)
{
    (void)task;
    const char *known = NULL;
    bool communicates = false;
    for (size_t row = 0; row < blocks[0]->rows; row++) {
        if (blocks[0]->tags[row] != VALUE_TEXT) continue;
        const char *category = blocks[0]->cells[row].text;
        if (category != known) communicates = strcmp(category, CATEGORY_COMMUNICATION) == 0;
        known = category;
        if (communicates) row_set_add(rows, first_row + row);
    }
    return true;
}

RowSet *communication_rows(const Table *table, Task *task)
{
    RowSet *rows = row_set_none(table->row_count);
    const Column *category = table_standard(table, COLUMN_CATEGORY);
    if (!category || columns_scan(task, &(Scan){category, 1, .context = rows, .visit = mark_communication}))
        return rows;
    row_set_release(rows);
    return NULL;
}

TimePart work_part(const Lane *lane, const Activity *work, const RowSet *communication)
{
    if (lane->kind == LANE_KERNELS && row_set_has(communication, work->row)) return PART_COMMUNICATION;
    return lane->kind == LANE_COPIES ? PART_COPY : PART_COMPUTE;
}

WorkUnions work_unions(int64_t from)
{
    return (WorkUnions){.ends = {from, from, from}};
}

void work_unions_add(WorkUnions *unions, TimePart part, int64_t start, int64_t end)
{
    for (; part < PART_IDLE; part++) {
        unions->covered[part] += MAX(end - MAX(start, unions->ends[part]), 0);
        unions->ends[part] = MAX(unions->ends[part], end);
    }
}

int64_t work_exposed(const WorkUnions *unions, TimePart part)
{
    return unions->covered[part] - (part > 0 ? unions->covered[part - 1] : 0);
}

static int compare_lanes(const void *a, const void *b)
{
    const Lane *left = *(const Lane *const *)a;
    const Lane *right = *(const Lane *const *)b;
    if (left->recording != right->recording) return left->recording > right->recording ? 1 : -1;
    if (left->works_on == right->works_on) return (left > right) - (left < right);
    return compare_naturally(left->works_on ? left->works_on : "", right->works_on ? right->works_on : "");
}

LaneList work_lanes(const Lanes *lanes, bool placed)
{
    LaneList list = {0};
    for (size_t i = 0; i < lanes->lanes.count; i++)
        if (lane_is_gpu_work(&lanes->lanes.items[i]) && (!placed || lanes->lanes.items[i].works_on))
            ARRAY_PUSH(&list, &lanes->lanes.items[i]);
    if (list.count > 0) qsort(list.items, list.count, sizeof(const Lane *), compare_lanes);
    return list;
}

Sweep work_sweep(const LaneList *list, size_t first, size_t end)
{
    Sweep sweep = {0};
    for (size_t i = first; i < end; i++) sweep_add(&sweep, list->items[i], 0);
    sweep_begin(&sweep);
    return sweep;
}

/* False if none of the GPU's work is selected. */
static bool find_span(GpuTime *gpu, const Sweep *sweep, const BreakdownRequest *request)
{
    gpu->from = INT64_MAX;
    for (size_t i = 0; i < sweep->heads.count; i++) {
        const Lane *lane = sweep->heads.items[i].lane;
        for (size_t k = 0; k < lane->activities.count; k++) {
            const Activity *work = &lane->activities.items[k];
            if (work->row >= request->rows->row_count || !row_set_has(request->rows, work->row)) continue;
            gpu->from = MIN(gpu->from, work->start);
            gpu->to = MAX(gpu->to, work->end);
        }
    }
    if (request->after_startup) gpu->from = MAX(gpu->from, gpu->lane->recording->startup->end);
    return gpu->from <= gpu->to;
}

typedef struct Divider {
    const Links *links;
    const RowSet *communication;
    bool keeps_gaps;
} Divider;

static void add_gap(GpuTime *gpu, int64_t from, const Activity *next, const Divider *divider)
{
    const Recording *recording = gpu->lane->recording;
    const int64_t unknown = recording->unrecorded.activities.count > 0
                                ? lane_busy_between(&recording->unrecorded, from, next->start)
                                : 0;
    gpu->parts[PART_UNRECORDED] += unknown;
    gpu->parts[PART_IDLE] += next->start - from - unknown;
    const HostEvent *launch = links_launch(divider->links, next->row);
    if (!launch || launch->start <= from + recording->clock_origin) return;
    gpu->idle_host += next->start - from - unknown;
    if (divider->keeps_gaps && unknown == 0)
        ARRAY_PUSH(&gpu->host_gaps,
                   (HostGap){from + recording->clock_origin, next->start + recording->clock_origin,
                             launch->thread, next->row});
}

static void divide_span(GpuTime *gpu, Sweep *sweep, const Divider *divider)
{
    WorkUnions unions = work_unions(gpu->from);
    for (const Activity *work = NULL; (work = sweep_next(sweep)) && work->start <= gpu->to;) {
        if (work->start > unions.ends[PART_COPY]) add_gap(gpu, unions.ends[PART_COPY], work, divider);
        gpu->has_launches = gpu->has_launches ||
                            (divider->links->events.count > 0 && links_launch(divider->links, work->row));
        work_unions_add(&unions, work_part(sweep->lane, work, divider->communication), work->start,
                        MIN(work->end, gpu->to));
    }
    for (TimePart part = 0; part < PART_IDLE; part++) gpu->parts[part] = work_exposed(&unions, part);
}

bool breakdown_find(Breakdown *breakdown, const BreakdownRequest *request, Task *task)
{
    *breakdown = (Breakdown){0};
    const Lanes *lanes = (request->after_startup ? profile_lanes_with_startups : profile_lanes)(
        request->owner.engine, request->owner.profile, task);
    const Links *links = lanes ? profile_links(request->owner.engine, request->owner.profile, task) : NULL;
    RowSet *communication = links ? communication_rows(request->table, task) : NULL;
    if (!communication) return false;
    for (size_t i = 0; i < lanes->lanes.count; i++) {
        const Lane *lane = &lanes->lanes.items[i];
        if (lane_is_gpu_work(lane) && !lane->works_on) breakdown->unplaced_copies += lane->activities.count;
    }
    LaneList all = work_lanes(lanes, true);
    for (size_t first = 0, end = 0; first < all.count && task_continues(task); first = end) {
        GpuTime gpu = {all.items[first]};
        while (end < all.count && all.items[end]->works_on == gpu.lane->works_on) end++;
        Sweep sweep = work_sweep(&all, first, end);
        if (find_span(&gpu, &sweep, request)) {
            divide_span(&gpu, &sweep, &(Divider){links, communication, request->keeps_gaps});
            ARRAY_PUSH(&breakdown->gpus, gpu);
        }
        sweep_done(&sweep);
    }
    free(all.items);
    row_set_release(communication);
    return task_continues(task);
}

void breakdown_done(Breakdown *breakdown)
{
    for (size_t i = 0; i < breakdown->gpus.count; i++) free(breakdown->gpus.items[i].host_gaps.items);
    free(breakdown->gpus.items);
}
