/* How some steps differ from the median one. */
#include "host_table.h"
#include "measured_steps.h"

#include <countertop/base/id_table.h>

#include <math.h>

enum { THESE, MEDIANS, SIDE_COUNT };

/* The work of one name, in the chosen steps and in their median ones. */
typedef struct Work {
    const char *name;
    double calls[SIDE_COUNT];
    double times[SIDE_COUNT];
} Work;

/* In the order in which they appear, since that of the string ids follows the threads' timing. */
typedef struct Works {
    ARRAY(Work) all;
    IdTable places; /* by string id, from 1 */
} Works;

static Work *work_of(Works *works, const StringPool *strings, uint32_t name)
{
    size_t *place = id_table_at(&works->places, name, sizeof *place);
    if (*place == 0) {
        ARRAY_PUSH(&works->all, (Work){strings_by_id(strings)[name]});
        *place = works->all.count;
    }
    return &works->all.items[*place - 1];
}

/* By step, how much it counts on each side. Without a condition, the step furthest above its median is
 * chosen. */
static double *weigh_steps(const MeasuredSteps *measured, bool has_condition, size_t *chosen, size_t *count)
{
    const size_t steps = measured->steps->steps.count;
    double *weights = memory_zeroed(SIDE_COUNT * steps + 1, sizeof *weights);
    for (size_t i = 0; i < steps; i++) {
        if (!measured->figures[i].is_selected) continue;
        if (*count == 0 ||
            value_or_nan(step_above_median(measured, i)) > value_or_nan(step_above_median(measured, *chosen)))
            *chosen = i;
        *count = has_condition ? *count + 1 : 1;
    }
    if (*count == 0) return weights;
    for (size_t i = 0; i < steps; i++) {
        if (has_condition ? !measured->figures[i].is_selected : i != *chosen) continue;
        weights[SIDE_COUNT * i + THESE] += 1 / (double)*count;
        weights[SIDE_COUNT * measured->figures[i].median + MEDIANS] += 1 / (double)*count;
    }
    return weights;
}

static void add_change(SmallTable *rows, const Work *work, bool has_calls)
{
    const double change = work->times[THESE] - work->times[MEDIANS];
    rows_add(rows, (Value[]){value_text(work->name), value_real(change), value_real(work->times[THESE]),
                             value_real(work->times[MEDIANS]),
                             has_calls ? value_real(work->calls[THESE]) : value_missing(),
                             has_calls ? value_real(work->calls[MEDIANS]) : value_missing(),
                             value_real(fabs(change))});
}

static void add_changes(SmallTable *rows, const MeasuredSteps *measured, const double *weights)
{
    Works works = {0};
    for (size_t i = 0; i < measured->lanes->lanes.count; i++) {
        const Lane *lane = &measured->lanes->lanes.items[i];
        for (size_t k = 0; lane_is_gpu_work(lane) && k < lane->activities.count; k++) {
            const Activity *own = &lane->activities.items[k];
            const size_t step = measured->steps->by_row[own->row];
            for (size_t side = 0; step != NO_INDEX && side < SIDE_COUNT; side++) {
                const double weight = weights[SIDE_COUNT * step + side];
                if (weight == 0) continue;
                Work *work = work_of(&works, rows->strings, own->kernel);
                work->calls[side] += weight;
                work->times[side] += weight * (double)(own->end - own->start);
            }
        }
    }
    for (size_t i = 0; i < works.all.count; i++) add_change(rows, &works.all.items[i], true);
    free(works.all.items);
    id_table_done(&works.places);
    Work idle = {"(no work on the GPU)"};
    for (size_t i = 0; i < SIDE_COUNT * measured->steps->steps.count; i++) {
        const StepFigures *own = &measured->figures[i / SIDE_COUNT];
        idle.times[i % SIDE_COUNT] +=
            weights[i] *
            (double)(MAX(measured->steps->steps.items[i / SIDE_COUNT].duration, own->to - own->from) -
                     own->busy);
    }
    add_change(rows, &idle, false);
}

static bool list_step_changes(Result *result, Selection *selection, Task *task)
{
    const Column heads[] = {standard_column(COLUMN_KERNEL),
                            TIME_COLUMN("change_ns", "how much longer it took than in the median step"),
                            TIME_COLUMN("total_ns", "in this step"),
                            TIME_COLUMN("usual_ns", "in the median step"),
                            {"calls", .kind = KIND_COUNT},
                            {"usual_calls", .kind = KIND_COUNT},
                            {"moved_ns", .unit = UNIT_NANOSECONDS, .hidden = true}};
    SmallTable rows = {selection->strings, heads, COUNT_OF(heads)};
    MeasuredSteps measured;
    const bool done = measure_steps(&measured, result, selection, task);
    size_t chosen = 0;
    size_t count = 0;
    double *weights =
        done ? weigh_steps(&measured, result->query.criteria.conditions.count > 0, &chosen, &count) : NULL;
    if (count > 0) {
        add_changes(&rows, &measured, weights);
        const Step *own = &measured.steps->steps.items[chosen];
        const Step *median = &measured.steps->steps.items[measured.figures[chosen].median];
        result->footnote =
            count > 1
                ? strings_printf(selection->strings, "The mean of %s steps, against the median one.",
                                 label_count(count).text)
                : strings_printf(selection->strings, "Step %u took %s, and the median one, step %u, %s.",
                                 own->number, label_duration(own->duration).text, median->number,
                                 label_duration(median->duration).text);
    }
    free(weights);
    measured_steps_done(&measured);
    return list_rows(result, &rows, done, 1, "-moved_ns", task);
}

const View step_changes_view = {
    .name = "step-changes",
    .subject = SUBJECT_DISPATCHES,
    .fits = table_has_times,
    .needs = "dispatches with usable timestamps",
    .table = timeline_table,
    .rows = list_step_changes,
    .uses_lanes = true,
};
