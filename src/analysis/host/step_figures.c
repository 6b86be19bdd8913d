#include <countertop/analysis/host/step_figures.h>

#include <countertop/analysis/host/breakdown.h>
#include <countertop/base/order.h>

static void add_work(StepFigures *step, WorkUnions *unions, const Activity *work, TimePart part)
{
    if (!step->has_work) {
        step->has_work = true;
        step->from = work->start;
        *unions = work_unions(work->start);
    }
    work_unions_add(unions, part, work->start, work->end);
    step->to = unions->ends[PART_COPY];
    step->busy = unions->covered[PART_COPY];
    step->exposed_communication = work_exposed(unions, PART_COMMUNICATION);
}

static bool find_medians(const Steps *steps, StepFigures *figures, Task *task)
{
    const Step *all = steps->steps.items;
    uint64_t *keys = memory_new(steps->steps.count, sizeof *keys);
    uint32_t *order = indices_in_order(steps->steps.count);
    bool done = true;
    for (size_t first = 0, end = 0; done && first < steps->steps.count; first = end) {
        for (; end < steps->steps.count && all[end].recording == all[first].recording; end++)
            keys[end] = key_of_integer(all[end].duration);
        done = order_by_keys(task, keys + first, order + first, end - first);
        for (size_t i = first; i < end; i++) figures[i].median = order[first + (end - first - 1) / 2];
    }
    free(order);
    free(keys);
    return done;
}

StepFigures *steps_measure(const Steps *steps, const Lanes *lanes, const Table *table, const RowSet *rows,
                           Task *task)
{
    RowSet *communication = communication_rows(table, task);
    if (!communication) return NULL;
    StepFigures *figures = memory_zeroed(steps->steps.count + 1, sizeof *figures);
    WorkUnions *unions = memory_new(steps->steps.count, sizeof *unions);
    LaneList all = work_lanes(lanes, false);
    for (size_t first = 0, end = 0; steps->steps.count > 0 && first < all.count; first = end) {
        while (end < all.count && all.items[end]->recording == all.items[first]->recording) end++;
        Sweep sweep = work_sweep(&all, first, end);
        for (const Activity *work = NULL; (work = sweep_next(&sweep)) != NULL;) {
            const uint32_t step = steps->by_row[work->row];
            if (step == NO_INDEX) continue;
            add_work(&figures[step], &unions[step], work, work_part(sweep.lane, work, communication));
            figures[step].dispatches += sweep.lane->kind == LANE_KERNELS;
            figures[step].is_selected |= row_set_has(rows, work->row);
        }
        sweep_done(&sweep);
    }
    for (size_t i = 0; rows->count == rows->row_count && i < steps->steps.count; i++)
        figures[i].is_selected = true;
    free(all.items);
    free(unions);
    row_set_release(communication);
    if (find_medians(steps, figures, task)) return figures;
    free(figures);
    return NULL;
}
