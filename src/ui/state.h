/* The explorer's state, shared by the files of this module. Only the drawing thread touches it. */
#pragma once

#include "pager.h"
#include "panel.h"
#include "prompt/prompt.h"
#include "watch.h"

#include <countertop/ui/layout.h>

typedef ARRAY(Panel *) PanelStack;

typedef struct Undo {
    Panel *panel;
    Query choices;
    bool joins_previous; /* they are taken back together */
} Undo;

typedef enum Reach { REACH_ALL, REACH_KERNEL, REACH_DISPATCH, REACH_COUNT } Reach;

/* One open profile, with its own filter and panes. */
typedef struct Workspace {
    Profile *profile;
    Criteria criteria;            /* shared by the panes of its dispatches */
    PanelStack panes[PANE_COUNT]; /* Enter pushes and Esc pops; empty for a pane with no data */
    Panel *other_pmu_lists[2];    /* of the groups, the events and the presets, those that come next */
    Profile *baseline;            /* that its snapshots compare with; may be NULL, like the kernel */
    const char *baseline_kernel;
    Pane focus;
    Panel *detail;      /* the companion of the kernel pane's panel, or of the PMU pane's; may be NULL */
    DispatchKey cursor; /* that of the focused pane; the other panes follow it */

    Reach reach;          /* of the metrics */
    bool current;         /* the files gave it the last time that they were read */
    bool has_started;     /* with the explorer's start query */
    bool has_own_columns; /* those that the configuration derives */
    ARRAY(Undo) undo;
} Workspace;

struct Explorer {
    ExplorerSetup setup;
    Jobs *jobs;
    Theme theme;
    const char *theme_name; /* NULL for the default */
    Text copied;            /* on its way to the clipboard */
    int64_t drag_start;     /* the time at which the cell of the timeline's axis starts */
    Keymap keymap;
    Layout layout;

    Job *loader;
    Watch watch;
    Notices *skipped;
    ARRAY(Workspace *) workspaces;
    size_t current;
    Error start_failure; /* why no profile has been placed so far */

    Prompt prompt;
    Pager pager;
    Job *exporter;
    const char *overwrite_path; /* the file that a second Enter would overwrite */
    Text message;               /* shown until the next key */
    Error failure;

    const Configuration *configuration; /* may be NULL, like the next two */
    const SavedView *start_view;        /* that each profile takes as far as it fits */
    const char *start_origin;
    const char *first_warning; /* about the configuration; may be NULL */
    Notices *faults;           /* in the user's own files */

    int width;
    int height;
    Ink message_ink;
    bool wants_mouse;
    bool dragging; /* on the timeline, from `drag_start` */
    bool few_colours;
    bool ascii;
    bool maximised;
    const char *reload_news; /* interned: what to say once they are read again; NULL for just that */
    bool reloading;          /* so a failure to load leaves something to explore */
    bool placed;             /* a profile has met the command line's wishes, or the user has taken over */
    bool ended;
    bool seeks_start; /* the first profile that all of the start query fits is to be shown */
    bool keeps_history;
};

typedef struct PaneInfo {
    const char *name;
    const PanelClass *root;
    const PanelClass *second_root; /* for a profile that has no data for that; may be NULL */
} PaneInfo;

const PaneInfo *pane_info(Pane pane);

/* NULL until a profile has loaded, and for a pane with no data. */
Workspace *explorer_workspace(const Explorer *explorer);
Panel *workspace_panel(const Workspace *workspace, Pane pane);

enum { MOST_ROOTS = PANE_COUNT + COUNT_OF(((Workspace *)NULL)->other_pmu_lists) };

/* The first panel of each pane, and then the PMU pane's other lists. NULL for a pane with no data. */
Panel *workspace_root_at(const Workspace *workspace, size_t index);
Panel *workspace_root_of(const Workspace *workspace, const char *view);

/* What its tab says. The workspace may be NULL. */
const char *workspace_pane_name(const Workspace *workspace, Pane pane);
Panel *explorer_panel(const Explorer *explorer);
Surface explorer_surface(const Explorer *explorer);
const char *explorer_intern(const Explorer *explorer, Span text);
void explorer_say(Explorer *explorer, Ink ink, const char *format, ...) PRINTF_LIKE(3);
/* Whether the profile on screen has all that its growing input holds so far. */
bool explorer_is_following(const Explorer *explorer);
/* Hands text to the terminal's clipboard, and says that `what`, such as "the row", was sent, or why not. */
bool explorer_copy(Explorer *explorer, Span text, const char *what);

/* Takes over the snapshot. */
Workspace *workspace_new(Profile *profile);
void workspace_delete(Workspace *workspace);
/* Starts as the command line asks. After a failure the workspace has its defaults. */
bool workspace_start_at(Workspace *workspace, const Engine *engine, const Query *query, Error *error);
/* Takes over a newer snapshot. */
void workspace_renew(Workspace *workspace, Profile *profile);
/* `scope` is a condition on the new panel's rows. Both strings must be interned. */
void workspace_push(Workspace *workspace, const PanelClass *class, const char *scope, const char *title);
bool workspace_pop(Workspace *workspace);
void workspace_cycle_pmu_lists(Workspace *workspace);
/* Gives the focus to a panel of that view, which must fit the profile. */
Panel *workspace_go_to_view(Workspace *workspace, const char *view);
void workspace_set_baseline(Workspace *workspace, Profile *baseline, const char *kernel);
/* Brings a panel's cursor to the workspace's kernel, or takes the kernel from the focused one. Whether it
 * moved.
 */
bool workspace_link(Workspace *workspace, Pane pane);
/* Every panel that shows the counts of runs divides them as the focused one does. */
void workspace_share_divisor(Workspace *workspace);
/* Gives the workspace a detail panel, or takes it away, to suit the list that it goes with. */
void workspace_update_detail(Workspace *workspace, StringPool *strings);
/* Lets `undo` go back to `before`, unless the panel's choices are still those. */
void workspace_remember(Workspace *workspace, Panel *panel, const Query *before);

/* After the user has moved a cursor: the metrics are then of what it is on. */
void workspace_note_cursor(Workspace *workspace);
void workspace_apply_reach(const Workspace *workspace, StringPool *strings, Panel *metrics);
/* With the user's constants. */
Machine workspace_machine(const Workspace *workspace, const Engine *engine);

void loading_start(Explorer *explorer);
void loading_update(Explorer *explorer);
void exporting_update(Explorer *explorer);
void startup_update(Explorer *explorer);
/* Puts faults of the user's own files on the notices page, and the first of them in the status line. */
void explorer_report(Explorer *explorer, Notices *faults);

/* These do nothing unless the explorer keeps history, and fail in silence. */
void history_load(Explorer *explorer);
void history_store(const Explorer *explorer, Remembered entry);

void run_action(Explorer *explorer, const Action *action);

void draw_header(const Explorer *explorer, Grid *grid);
void draw_tabs(const Explorer *explorer, Grid *grid);
void draw_status(const Explorer *explorer, Grid *grid);
void draw_hints(const Explorer *explorer, Grid *grid);
void draw_panel(const Panel *panel, Grid *grid, bool focused);
void draw_pane(const Explorer *explorer, Pane pane, Grid *grid);
