/* A row for each step. */
#include <countertop/view/steps.h>

#include "host_table.h"
#include "measured_steps.h"

#include <countertop/base/averages.h>
#include <countertop/base/order.h>

#include <math.h>

static void step_chart_delete(void *chart)
{
    free(((StepChart *)chart)->bars.items);
    free(chart);
}

const PictureType step_chart_type = {step_chart_delete};

static void add_step(SmallTable *rows, const MeasuredSteps *measured, size_t index)
{
    const Step *step = &measured->steps->steps.items[index];
    const StepFigures *own = &measured->figures[index];
    const Value none = value_missing();
    rows_add(rows, (Value[]){value_integer(step->number), value_text(step->name), value_integer(step->start),
                             value_integer(step->duration), value_integer(own->dispatches),
                             own->has_work ? value_integer(own->to - own->from) : none,
                             value_integer(own->busy), value_integer(own->exposed_communication),
                             own->has_work ? value_integer(own->to - own->from - own->busy) : none,
                             step_above_median(measured, index), value_integer(step->recording->rank)});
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

static bool list_steps(Result *result, Selection *selection, Task *task)
{
    MeasuredSteps measured;
    bool done = measure_steps(&measured, result, selection, task);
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
                                           value_or_nan(step_above_median(&measured, i)),
                                           measured.steps->steps.items[i].recording->rank});
    }
    if (done) chart->origin = measured.steps->origin;
    if (of_job) chart->rank_column = measured.lanes->rank_column;
    sum_up(chart);
    measured_steps_done(&measured);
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
