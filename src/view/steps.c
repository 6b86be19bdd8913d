/* A row for each step, and how some steps differ from the median one. */
#include <countertop/view/steps.h>

#include <countertop/analysis/host/step_figures.h>
#include <countertop/base/averages.h>
#include <countertop/base/order.h>

#include <math.h>

#define NO_STEPS                                                                                         \
    "No steps: there are no annotations or graph launches, and no sequence of kernels repeats. --steps " \
    "REGEX names the range or kernel that begins one."

static void step_chart_delete(void *chart)
{
    free(((StepChart *)chart)->bars.items);
    free(chart);
}

const PictureType step_chart_type = {step_chart_delete};

typedef struct Measured {
    const Lanes *lanes;
    Steps *steps;
    StepFigures *figures;
} Measured;

/* Pair it with measured_done. It sets the footnote. */
static bool measure(Measured *measured, Result *result, const Selection *selection, Task *task)
{
    const char *pattern = result->query.criteria.steps;
    *measured = (Measured){profile_lanes(result->engine, result->profile, task)};
    measured->steps =
        measured->lanes ? steps_find((LaneOwner){result->engine, result->profile}, pattern, task) : NULL;
    if (!measured->steps) return false;
    measured->figures =
        steps_measure(measured->steps, measured->lanes, selection->table, selection->rows, task);
    result->footnote = measured->steps->origin
                           ? strings_printf(selection->strings, "Steps are from %s.", measured->steps->origin)
                       : pattern
                           ? strings_printf(selection->strings,
                                            "No steps: no range, operator or kernel matches %s.", pattern)
                           : strings_intern_text(selection->strings, NO_STEPS);
    return measured->figures != NULL;
}

static void measured_done(Measured *measured)
{
    steps_delete(measured->steps);
    free(measured->figures);
}

static Value above_median(const Measured *measured, size_t index)
{
    const Step *steps = measured->steps->steps.items;
    return value_change(value_integer(steps[index].duration),
                        value_integer(steps[measured->figures[index].median].duration));
}

static void add_step(SmallTable *rows, const Measured *measured, size_t index)
{
    const Step *step = &measured->steps->steps.items[index];
    const StepFigures *own = &measured->figures[index];
    const Value none = value_missing();
    rows_add(rows, (Value[]){value_integer(step->number), value_text(step->name), value_integer(step->start),
                             value_integer(step->duration), value_integer(own->dispatches),
                             own->has_work ? value_integer(own->to - own->from) : none,
                             value_integer(own->busy), value_integer(own->communicating - own->computing),
                             own->has_work ? value_integer(own->to - own->from - own->busy) : none,
                             above_median(measured, index), value_integer(step->recording->rank)});
}

static void mark_slow_steps(StepChart *chart)
{
    enum { LEAST_PERCENT = 10, LEAST_DEVIATIONS = 8 };
    double *deviations = memory_new(chart->bars.count, sizeof *deviations);
    for (size_t i = 0; i < chart->bars.count; i++) deviations[i] = fabs(chart->bars.items[i].above_median);
    const double limit = fmax(LEAST_PERCENT, LEAST_DEVIATIONS * median_of(deviations, chart->bars.count));
    for (size_t i = 0; i < chart->bars.count; i++)
        chart->bars.items[i].is_slow = chart->bars.items[i].above_median >= limit;
    free(deviations);
}

static void sum_up(StepChart *chart)
{
    mark_slow_steps(chart);
    int64_t *durations = memory_new(chart->bars.count, sizeof *durations);
    for (size_t i = 0; i < chart->bars.count; i++) {
        durations[i] = chart->bars.items[i].duration;
        chart->longest = MAX(chart->longest, durations[i]);
        chart->slow_count += chart->bars.items[i].is_slow;
    }
    if (chart->bars.count > 0) chart->median = order_middle(durations, chart->bars.count).lower;
    free(durations);
}

#define TIME_COLUMN(name, about)                                               \
    {                                                                          \
        name, .kind = KIND_COUNT, .unit = UNIT_NANOSECONDS, .meaning = (about) \
    }

static bool list_steps(Result *result, Selection *selection, Task *task)
{
    Measured measured;
    bool done = measure(&measured, result, selection, task);
    StepChart *chart = result_set_picture(result, &step_chart_type, memory_zeroed(1, sizeof *chart));
    const bool of_job = done && measured.lanes->of_job;
    const Column heads[] = {
        {"step", .unit = UNIT_LABEL},
        {"name", .type = COLUMN_TEXT},
        standard_column(COLUMN_START),
        TIME_COLUMN("duration_ns",
                    "the annotation's, or else from its first start on the GPU to the next step's"),
        {"dispatches", .kind = KIND_COUNT},
        TIME_COLUMN("gpu_span_ns", "from the first start to the last end of the work that it launched"),
        TIME_COLUMN("busy_ns", "some of that work ran"),
        TIME_COLUMN("exposed_communication_ns", "only its communication ran"),
        TIME_COLUMN("idle_ns", "none of that work ran, within its span"),
        {"above_median", .unit = UNIT_CHANGE, .meaning = "its duration against the median step's"},
        {of_job ? measured.lanes->rank_column : "", .unit = UNIT_LABEL}};
    SmallTable rows = {selection->strings, heads, COUNT_OF(heads) - !of_job};
    for (size_t i = 0; done && i < measured.steps->steps.count; i++) {
        if (!measured.figures[i].is_selected) continue;
        add_step(&rows, &measured, i);
        ARRAY_PUSH(&chart->bars, (StepBar){measured.steps->steps.items[i].duration,
                                           value_or_nan(above_median(&measured, i))});
    }
    if (done) chart->origin = measured.steps->origin;
    sum_up(chart);
    measured_done(&measured);
    return list_rows(result, &rows, done, 1, NULL, task);
}

const View steps_view = {
    .name = "steps",
    .report = {"Steps", 12, "Each step of the program, with the GPU work that it launched.", 1},
    .subject = SUBJECT_DISPATCHES,
    .fits = table_has_times,
    .is_surveyed = true,
    .needs = "dispatches with usable timestamps",
    .table = timeline_table,
    .rows = list_steps,
    .uses_lanes = true,
};

enum { THESE, MEDIANS, SIDE_COUNT };

/* The work of one name, in the chosen steps and in their median ones. */
typedef struct Work {
    const char *name;
    double calls[SIDE_COUNT];
    double times[SIDE_COUNT];
} Work;

typedef ARRAY(Work) Works; /* by string id */

/* By step, how much it counts on each side. Without a condition, the step furthest above its median is
 * chosen. */
static double *weigh_steps(const Measured *measured, bool has_condition, size_t *chosen, size_t *count)
{
    const size_t steps = measured->steps->steps.count;
    double *weights = memory_zeroed(SIDE_COUNT * steps + 1, sizeof *weights);
    for (size_t i = 0; i < steps; i++) {
        if (!measured->figures[i].is_selected) continue;
        if (*count == 0 ||
            value_or_nan(above_median(measured, i)) > value_or_nan(above_median(measured, *chosen)))
            *chosen = i;
        *count = has_condition ? *count + 1 : 1;
    }
    for (size_t i = 0; i<steps && * count> 0; i++) {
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
                             value_real(MAX(change, -change))});
}

static void add_changes(SmallTable *rows, const Measured *measured, const double *weights)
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
                while (works.count <= own->kernel) ARRAY_PUSH(&works, (Work){0});
                works.items[own->kernel].name = strings_by_id(rows->strings)[own->kernel];
                works.items[own->kernel].calls[side] += weight;
                works.items[own->kernel].times[side] += weight * (double)(own->end - own->start);
            }
        }
    }
    for (size_t id = 0; id < works.count; id++)
        if (works.items[id].name) add_change(rows, &works.items[id], true);
    free(works.items);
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
    Measured measured;
    const bool done = measure(&measured, result, selection, task);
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
    measured_done(&measured);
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
