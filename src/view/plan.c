/* The fewest of the selected POWER groups that count the wanted events, presets and metrics. */
#include <countertop/analysis/pmu/planner.h>
#include <countertop/view/view.h>

static bool has_plan(const Query *query, Error *error)
{
    return query->plan || error_usage(error, "the plan view needs --plan, with events, presets or metrics");
}

static bool build(Result *result, Selection *selection, Shape shape, Task *task)
{
    Table *plan = plan_groups(&result->context, selection, shape, task, &result->remark);
    return plan && list_table(result, plan, 2, NULL, task);
}

static bool list_plan(Result *result, Selection *selection, Task *task)
{
    return build(result, selection, SHAPE_ROWS, task);
}

static bool picture_plan(Result *result, Selection *selection, Task *task)
{
    return build(result, selection, SHAPE_PICTURE, task);
}

const View plan_view = {
    .name = "plan",
    .report = {"Measurement plan", 100, "The fewest runs that count what was asked for.", -2},
    .subject = SUBJECT_GROUPS,
    .rows = list_plan,
    .picture = picture_plan,
    .takes = TAKES(QUERY_PLAN),
    .accepts = has_plan,
};
