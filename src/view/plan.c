/* The fewest of the selected POWER groups that count the wanted events, presets and metrics. */
#include <countertop/analysis/pmu/planner.h>
#include <countertop/view/view.h>

static bool has_plan(const Query *query, Error *error)
{
    return query->plan || error_usage(error, "the plan view needs --plan, with events, presets or metrics");
}

static bool list_plan(Result *result, Selection *selection, Task *task)
{
    Table *plan = plan_groups(&result->context, selection, task, &result->remark);
    return plan && list_table(result, plan, 2, NULL, task);
}

const View plan_view = {
    .name = "plan",
    .report = {"Measurement plan", 100, "The fewest runs that count what was asked for.", -2},
    .subject = SUBJECT_GROUPS,
    .rows = list_plan,
    .takes = TAKES(QUERY_PLAN),
    .accepts = has_plan,
};
