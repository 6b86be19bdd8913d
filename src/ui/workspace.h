/* A workspace is one open profile with its own filter, cursor, baseline and panes. Each pane is a stack of
 * panels: Enter pushes a panel, and Esc pops it. The panel at the bottom is the pane's root. A folder may
 * hold thousands of profiles, so a workspace has no panels until it is first shown. */
#pragma once

#include "panel.h"

#include <countertop/ui/layout.h>

typedef ARRAY(Panel *) PanelStack;

typedef struct Undo {
    Panel *panel;
    Query choices;
    bool joins_previous; /* it is taken back together with the record before it */
} Undo;

typedef enum BandQuery { BAND_BREAKDOWN, BAND_FINDINGS, BAND_QUERY_COUNT } BandQuery;

typedef struct Workspace {
    Profile *profile;
    bool has_panels;
    const char *tabs[MOST_PANES];       /* until it has: the tab of each pane that has data, or NULL */
    Criteria criteria;                  /* shared by the panels of dispatches and runs */
    PanelStack panes[MOST_PANES];       /* empty for a pane with no data */
    PanelStack other_roots[MOST_PANES]; /* the roots that each pane can switch to, the next one first */
    Pane focus;
    Panel *companion;              /* may be NULL */
    Panel *band[BAND_QUERY_COUNT]; /* each NULL until the band first needs it */
    DispatchKey cursor;            /* that of the focused pane; the other panes follow it */
    CursorLevel cursor_level;
    ARRAY(Undo) undo;

    Profile *baseline;           /* may be NULL, like the next two */
    const char *baseline_kernel; /* the one kernel that all others are compared with */
    const char *comparison_per;  /* the `per` of every panel that gives verdicts */

    bool suits_start;     /* the command line's query fits it */
    bool is_in_files;     /* the latest reading of the files gave this profile */
    bool has_started;     /* the explorer's start view has been applied */
    bool has_own_columns; /* the configuration's derived columns have been added */
} Workspace;

/* Both take over the caller's reference to the snapshot. */
Workspace *workspace_new(Profile *profile);
void workspace_renew(Workspace *workspace, Profile *profile);
void workspace_delete(Workspace *workspace);
void workspace_add_panels(Workspace *workspace);
/* Whether workspace_start_at would succeed. It needs no panels. */
bool workspace_can_start_at(const Workspace *workspace, const Engine *engine, const Query *query,
                            Error *error);
/* Shows the query's view with the query's choices. After a failure the workspace is unchanged. */
bool workspace_start_at(Workspace *workspace, const Engine *engine, const Query *query, Error *error);
/* The baseline may be NULL, which also drops every choice that needs one. */
void workspace_set_baseline(Workspace *workspace, Profile *baseline, const char *kernel);
/* The profile's machine, with the constants that the user has set. */
Machine workspace_machine(const Workspace *workspace, const Engine *engine);

/* The top and the bottom of a pane's stack; NULL for a pane with no data. */
Panel *workspace_panel(const Workspace *workspace, Pane pane);
Panel *workspace_root(const Workspace *workspace, Pane pane);
/* These count the roots of all panes, shown or not, and give NULL past the last or for a view that has no
 * root. */
Panel *workspace_root_at(const Workspace *workspace, size_t index);
Panel *workspace_root_of(const Workspace *workspace, const char *view);
/* What the pane's tab says; NULL for a pane with no data. */
const char *workspace_tab(const Workspace *workspace, Pane pane);

/* These three act on the focused pane. `scope` is a condition on the new panel's rows; it and the title must
 * be interned. */
void workspace_push(Workspace *workspace, const PanelClass *class, const char *scope, const char *title);
bool workspace_pop(Workspace *workspace);
void workspace_next_root(Workspace *workspace);
/* Gives the focus to a panel of that view. NULL if no pane shows the view for this profile. */
Panel *workspace_go_to_view(Workspace *workspace, const char *view);
/* Lets `undo` go back to `before`, unless the panel's choices are still those. */
void workspace_remember(Workspace *workspace, Panel *panel, const Query *before);

/* Moves a panel's cursor to the shared one, and returns true. If it is there already, the focused panel sets
 * the shared cursor instead. */
bool workspace_link(Workspace *workspace, Pane pane);
/* Sets the cursor's level after the user has moved the focused panel's cursor. */
void workspace_note_cursor(Workspace *workspace);
/* Gives the focused panel's `per` to the panels that show the same figures, so that the panes agree. Returns
 * false if a panel was to judge by the call without a baseline, and so has lost its `per`. */
bool workspace_share_per(Workspace *workspace);
/* The panel that the companion goes with; may be NULL. */
Panel *workspace_companion_list(const Workspace *workspace);
/* Creates, changes or deletes the companion, to suit that panel's cursor. */
void workspace_update_companion(Workspace *workspace, StringPool *strings);
