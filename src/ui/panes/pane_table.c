#include "pane_table.h"

#include "channels_pane.h"
#include "compare_pane.h"
#include "correlate_pane.h"
#include "dispatches_pane.h"
#include "experiment_pane.h"
#include "kernels_pane.h"
#include "metrics_pane.h"
#include "navigation.h"
#include "operators_pane.h"
#include "plan_pane.h"
#include "pmu_pane.h"
#include "roofline_pane.h"
#include "runs_pane.h"
#include "steps_pane.h"
#include "timeline_pane.h"

/* The classes whose files define nothing else, and so have no header. */
extern const PanelClass findings_panel;
extern const PanelClass ranks_panel;
extern const PanelClass regions_panel;

#define EXPERIMENT_PANELS &scaling_panel, &plot_panel, &model_panel, &what_if_panel

#define PANE(place, name, key, help, ...)                                                                 \
    [place] = {{name, key, help, ON_ANY, act_show_pane, place, .section = (place) == 0 ? "Panes" : NULL}, \
               __VA_ARGS__}

static const PaneInfo panes[] = {
    PANE(KERNEL_PANE, "kernels", "1", "the kernel list", "Kernels", {&kernels_panel, &regions_panel},
         {&dispatches_panel, &compare_panel, &correlate_panel, EXPERIMENT_PANELS}, PLACE_STACKED),
    PANE(1, "channels", "2", "the channel heatmap", "Channels", {&channels_panel},
         .placement = PLACE_STACKED | PLACE_TAKES_SPARE_ROWS, .short_title = "L2", .plan = "heatmap"),
    PANE(2, "timeline", "3", "the timeline", "Timeline", {&timeline_panel},
         .placement = PLACE_STACKED | PLACE_GROWS_WITH_FOCUS, .short_title = "Time"),
    PANE(3, "pmu", "4", "the processor's events and metrics, to plan runs", "PMU",
         {&groups_panel, &events_panel, &presets_panel}, {&plan_panel}, PLACE_BESIDE_COMPANION),
    PANE(4, "runs", "5", "CPU runs; or ranks, steps, collectives and sequences", "Runs",
         {&runs_panel, &ranks_panel, &steps_panel, &collectives_panel, &sequences_panel, &breakdown_panel},
         {&counter_changes_panel, &correlate_panel, &balance_panel, &step_changes_panel, &plan_panel,
          EXPERIMENT_PANELS}),
    PANE(5, "metrics", "6", "the catalog's metrics for the selection", "Metrics", {&metrics_panel},
         .plan = "summary"),
    PANE(6, "roofline", "7", "kernels under the machine's ceilings", "Roofline", {&roofline_panel},
         .placement = PLACE_UNDER_KERNELS, .short_title = "Roof", .plan = "roofline"),
    PANE(7, "findings", "8", "what deserves attention", "Findings", {&findings_panel}, .plan = "findings"),
    PANE(8, "operators", "9", "operators and the host's calls, as lists and as a tree", "Operators",
         {&operators_panel, &host_panel, &tree_panel}, .short_title = "Ops"),
};

_Static_assert(COUNT_OF(panes) <= MOST_PANES, "a workspace and a layout have room for every pane");

size_t pane_count(void)
{
    return COUNT_OF(panes);
}

const PaneInfo *pane_info(Pane pane)
{
    return &panes[pane];
}

static const PanelClass *class_of_view(const PanelClass *const *classes, const char *view)
{
    while (*classes && strcmp((*classes)->view, view) != 0) classes++;
    return *classes;
}

/* The view that the pane starts with; NULL if the profile has no data for the pane. */
static const View *first_view(Pane pane, const Profile *profile)
{
    for (const PanelClass *const *root = panes[pane].roots; *root; root++)
        if (view_fits(view_find((*root)->view), profile)) return view_find((*root)->view);
    return NULL;
}

PanelPlace pane_for_view(const char *view, const Profile *profile)
{
    PanelPlace found = {0};
    bool found_matches = false;
    const View *wanted = view_find(view);
    for (Pane pane = 0; wanted && view_fits(wanted, profile) && pane < COUNT_OF(panes); pane++) {
        const PanelClass *root = class_of_view(panes[pane].roots, view);
        if (root) return (PanelPlace){root, pane, true};
        const PanelClass *on_top = class_of_view(panes[pane].on_top, view);
        const View *below = on_top ? first_view(pane, profile) : NULL;
        const bool matches = below && view_subject(below, profile) == view_subject(wanted, profile);
        if (below && (!found.class || (matches && (!found_matches || below == view_default(profile)))))
            found = (PanelPlace){on_top, pane, false};
        found_matches |= matches;
    }
    return found;
}
