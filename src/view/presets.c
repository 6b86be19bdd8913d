/* The presets and metrics that a processor's events can give, to choose from for a plan. */
#include <countertop/analysis/pmu/planner.h>
#include <countertop/view/view.h>

static bool has_no_measurements(const Profile *profile)
{
    return !profile_has_kernels(profile) && !profile->tables[SUBJECT_RUNS];
}

const View presets_view = {
    .name = "presets",
    .report = {"Presets and metrics", 100, .omitted = "events", .is_wanted = has_no_measurements},
    .subject = SUBJECT_GROUPS,
    .fallbacks = SUBJECTS(SUBJECT_EVENTS, SUBJECT_DISPATCHES, SUBJECT_SUMMARIES),
    .fits_profile = has_event_list,
    .needs = EVENT_LIST_SOURCES,
    .table = presets_table,
    .rows = list_selected_rows,
    .shows_table_columns = true,
    .lists_hardware = true,
};
