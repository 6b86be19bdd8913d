#include "measured_steps.h"

#define NO_STEPS                                                                                         \
    "No steps: there are no annotations or graph launches, and no sequence of kernels repeats. --steps " \
    "REGEX names the range or kernel that begins one."

bool measure_steps(MeasuredSteps *measured, Result *result, const Selection *selection, Task *task)
{
    const char *pattern = result->query.criteria.steps;
    *measured = (MeasuredSteps){profile_lanes(result->engine, result->profile, task)};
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

void measured_steps_done(MeasuredSteps *measured)
{
    steps_delete(measured->steps);
    free(measured->figures);
}

Value step_above_median(const MeasuredSteps *measured, size_t index)
{
    const Step *steps = measured->steps->steps.items;
    return value_change(value_integer(steps[index].duration),
                        value_integer(steps[measured->figures[index].median].duration));
}
