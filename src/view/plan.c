/* The fewest runs that count the wanted events, presets and metrics, with their commands. */
#include <countertop/analysis/pmu/planner.h>
#include <countertop/view/view.h>

static bool has_plan(const Query *query, Error *error)
{
    return query->plan || error_usage(error, "the plan view needs --plan, with events, presets or metrics");
}

static bool build(Result *result, Selection *selection, Shape shape, Task *task)
{
    const Criteria *criteria = &result->query.criteria;
    if (criteria->patterns.count + criteria->conditions.count > 0 && result->subject != SUBJECT_GROUPS &&
        !profile_has_kernels(result->profile))
        return error_usage(&task->error,
                           "a plan's filter chooses groups or kernels, and there are none here");
    PlanNotes notes;
    Table *plan = plan_runs(&result->context, selection, shape, task, &notes);
    result->remark = notes.remark;
    if (notes.opening)
        result->footnote = strings_printf(selection->strings, "Open the results with: %s", notes.opening);
    if (result->subject != SUBJECT_GROUPS && plan) result->selected = result->available = plan->row_count;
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

static bool can_plan(const Profile *profile)
{
    return pmu_kind(profile) != PMU_NONE;
}

const View plan_view = {
    .name = "plan",
    .report = {"Measurement plan", 100, "The fewest runs that count what was asked for.", -2},
    .subject = SUBJECT_GROUPS,
    .fallbacks = SUBJECTS(SUBJECT_DISPATCHES, SUBJECT_SUMMARIES, SUBJECT_RUNS, SUBJECT_EVENTS),
    .fits_profile = can_plan,
    .needs = "the profile of an AMD GPU or a CPU, a list of events, or a POWER groups file",
    .rows = list_plan,
    .picture = picture_plan,
    .takes = TAKES(QUERY_PLAN),
    .accepts = has_plan,
};
