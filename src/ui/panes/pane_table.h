/* The table of panes. A row gives a pane its tab, its key and the views that open in it. */
#pragma once

#include "panel.h"

#include <countertop/ui/layout.h>

enum { MOST_CLASSES_IN_A_LIST = 11 };

/* Each list of classes ends with NULL. */
typedef struct PaneInfo {
    Action action; /* shows the pane */
    const char *title;
    /* The panels at the bottom of the pane's stack. The pane starts with the first whose view fits the
     * profile. */
    const PanelClass *roots[MOST_CLASSES_IN_A_LIST + 1];
    /* The panels that open on top of a root when --view, a saved view or a finding names their view. */
    const PanelClass *on_top[MOST_CLASSES_IN_A_LIST + 1];
    unsigned placement;      /* flags of Placement */
    const char *short_title; /* for a crowded line of tabs; may be NULL */
    const char *plan;        /* what to plan for, so that a GPU's profile can fill it; may be NULL */
} PaneInfo;

size_t pane_count(void);
const PaneInfo *pane_info(Pane pane);

typedef struct PanelPlace {
    const PanelClass *class; /* NULL if no pane shows the view, or if the view does not fit the profile */
    Pane pane;
    bool is_root;
} PanelPlace;

/* Where the view of that name opens. Of several panes that list the view, it takes the first whose root shows
 * the same table of the profile. */
PanelPlace pane_for_view(const char *view, const Profile *profile);
