/* A panel shows one query. Actions only edit the query that the panel wants. panel_update then starts the
 * jobs that compute its result, and the previous result stays on screen until they finish. */
#pragma once

#include "jobs.h"

#include <countertop/draw/table.h>
#include <countertop/export/export.h>
#include <countertop/ui/actions.h>

typedef struct Panel Panel;

typedef enum Motion {
    MOVE_UP,
    MOVE_DOWN,
    MOVE_LEFT,
    MOVE_RIGHT,
    MOVE_PAGE_UP,
    MOVE_PAGE_DOWN,
    MOVE_HALF_UP,
    MOVE_HALF_DOWN,
    MOVE_FIRST,
    MOVE_LAST,
    MOVE_LEFTMOST,
    MOVE_RIGHTMOST,
} Motion;

/* An entry of the hint bar: the keys of its actions, which spaces separate, and then its label. An array of
 * hints ends with an empty one. */
typedef struct Hint {
    const char *actions;
    const char *label;  /* NULL for the name of the pane's next root, if it has one */
    bool needs_kernels; /* so it is left out for CPU runs */
    bool needs_baseline;
    bool (*applies)(const Panel *panel); /* may be NULL */
} Hint;

/* A kernel, and perhaps one of its dispatches. Either value may be missing. */
typedef struct DispatchKey {
    const char *kernel;
    uint32_t row; /* NO_ROW for none */
    Value id;
    Value start;
} DispatchKey;

/* What the user has picked with the cursor: nothing yet, a kernel, or one of its dispatches. */
typedef enum CursorLevel {
    CURSOR_ON_ALL,
    CURSOR_ON_KERNEL,
    CURSOR_ON_DISPATCH,
    CURSOR_LEVEL_COUNT
} CursorLevel;

/* A second panel that shows more about the cursor's row. Its strings are interned. */
typedef struct Companion {
    const struct PanelClass *class; /* NULL for none */
    const char *scope;              /* NULL until the cursor's row has been read */
    const char *title;
    const char *columns;
} Companion;

/* What a finding asks a panel to show. Its strings are interned, and all but the view may be NULL. */
typedef struct FindingTarget {
    const char *view;
    const char *metric;
    const char *column; /* the name of that metric in a table, without a formula's quotes */
    const char *across; /* what a heatmap's columns are, if they are not channels */
    Value rank;         /* missing unless the finding is about one rank */
    const char *kernel;
    const char *gpu; /* as Lane.gpu has it, for a finding about a GPU's gaps */
    Value channel;   /* the channel's number; missing unless the finding is about one */
    uint32_t
        row;    /* of the dispatch or run that shows it best, or of the dispatch that ends a gap; or NO_ROW */
    Value from; /* the time of that dispatch or gap, in the units of `time`; both may be missing */
    Value to;
    const char *sort; /* the order of a table that brings the evidence to the top */
} FindingTarget;

/* Picks out a row of a view's table by the text in one column. */
typedef struct RowKey {
    const char *column;
    const char *text;
} RowKey;

typedef enum PanelFlag {
    PANEL_NEEDS_BASELINE = 1 << 0,    /* it closes when the baseline is dropped */
    PANEL_CORRELATES = 1 << 1,        /* `correlate` changes its metric, and opens no other panel */
    PANEL_FILTERS_METRICS = 1 << 2,   /* `filter` matches the names of metrics, not of kernels */
    PANEL_DRAWS_UNSELECTED = 1 << 3,  /* it draws the rows that a filter rejects too, so it is never empty */
    PANEL_COUNTS_ACTIVITIES = 1 << 4, /* its rows include copies and other activities */
    PANEL_PARTIAL_SHEET =
        1 << 5, /* its sheet has only the columns that it draws, so exporting a row runs the query again */
    PANEL_KEEPS_FOCUS = 1 << 6,     /* going to another profile stays in its pane */
    PANEL_COUNTS_OWN_ROWS = 1 << 7, /* its title leaves out how many dispatches are selected */
} PanelFlag;

/* A kind of panel. Every class needs `view`, `title` and `draw`. One that can have the keyboard also needs
 * `surface`, `hints`, `move` and `open`. Any other member may be left out. */
typedef struct PanelClass {
    const char *view;
    const char *title;
    Surface surface;
    unsigned flags;      /* of PanelFlag */
    const char *columns; /* that it starts with, if not the view's own */
    TableStyle style;
    const Hint *hints;

    /* Each panel gets `state_size` zeroed bytes as its `state`, which only the class's own file reads. */
    size_t state_size;
    void (*init)(Panel *panel);
    void (*done)(Panel *panel); /* frees what the state points to */

    /* The query and its result. */
    const char *(*default_by)(const Profile *profile); /* what a pane's root is grouped by at first */
    /* Derives the panel's scope from the cursor that the panes share. */
    void (*rescope)(Panel *panel, const DispatchKey *cursor, CursorLevel level, StringPool *strings);
    bool (*leads)(const Profile *profile); /* the pane starts with this root, and not with its first */
    void (*baseline_set)(Panel *panel);
    /* The values that drawing needs. A job calls it too, so it must not touch the panel. */
    PageRequest (*request)(const struct PanelClass *class, const Result *result, const Viewport *viewport);
    void (*adopt)(Panel *panel, const Result *previous); /* after a new result; the first has no `previous` */
    void (*scroll)(Panel *panel);                        /* before each frame, to keep the cursor in view */

    /* Drawing. All but `tab` are called only when the panel has a result. */
    void (*draw)(const Panel *panel, Grid *grid, bool focused);
    int detail_rows; /* the height of the strip under the rows that `draw_detail` fills */
    void (*draw_detail)(const Panel *panel, Canvas canvas);
    void (*draw_footer)(const Explorer *explorer, const Panel *panel, Canvas canvas);
    /* Returns false to have the cursor's place and kernel added to the status line. */
    bool (*draw_status)(const Panel *panel, Pen *pen);
    void (*describe)(const Panel *panel, Text *text); /* appends the figures of the title */
    const char *(*retitle)(const Panel *panel);       /* a title in place of the class's, or NULL */
    const char *(*tab)(const Profile *profile);       /* for a root, a tab in place of the pane's, or NULL */
    int (*rows_wanted)(const Panel *panel);           /* on a shared screen; by default, one for each row */

    /* Keys and the mouse. */
    void (*move)(Panel *panel, Motion motion);
    bool (*navigate)(Explorer *explorer,
                     Motion motion); /* returns true for a motion that `move` must not get */
    void (*open)(Explorer *explorer, Panel *panel);
    void (*explain)(Explorer *explorer,
                    Panel *panel); /* by default, the cell under the cursor is explained */
    void (*switch_rows)(Explorer *explorer, Panel *panel);
    bool (*clear_range)(Panel *panel);         /* returns whether a range was marked */
    void (*click)(Panel *panel, int x, int y); /* counted from the corner of the viewport */
    /* Handles every gesture, in place of `click` and scrolling. Returns true for a press that can start a
     * drag. */
    bool (*point)(Panel *panel, Pointer pointer);

    /* What the cursor is on. */
    size_t (*column)(const Panel *panel);           /* in the sheet; by default, the first */
    bool (*cell)(const Panel *panel, Value *value); /* false if the cursor is on no row */
    const char *cell_name; /* for copying, if `cell` gives something other than the cursor's cell */
    const char *(*plan)(const Panel *panel); /* a name for --plan, or NULL */
    RowKey (*row_key)(const Panel *panel);   /* for a cursor that does not count the sheet's rows */
    bool (*covers)(const Panel *panel, size_t position); /* for a cursor that may stand for several rows */
    Companion (*companion)(const Panel *panel, StringPool *strings);

    /* A panel with `kernel` shares its cursor with the other panes, and `follow` moves it to theirs. */
    const char *(*kernel)(const Panel *panel);
    DispatchKey (*dispatch)(const Panel *panel);
    void (*follow)(Panel *panel, const DispatchKey *key);

    /* Findings. `redirect` may send a finding that names this view to another. */
    void (*redirect)(FindingTarget *target, const Profile *profile);
    void (*show_finding)(Panel *panel, const FindingTarget *target, Query *choices);

    /* Exports. `zoom` returns whether the panel is zoomed in, and then appends a condition for the rows in
     * view. */
    const char *export_format; /* the one to propose, if not the usual one */
    void (*prepare_export)(const Panel *panel, ExportSetup *setup);
    bool (*zoom)(const Panel *panel, Text *condition);
} PanelClass;

struct Panel {
    const PanelClass *class;
    void *state;
    Query own;                /* the user's choices, except for the criteria */
    Criteria *criteria;       /* those in `own`, or those that the workspace's panes share */
    const Criteria *hardware; /* the workspace's, whose machine holds unless its own name one; may be NULL */
    const char *scope;        /* a condition that limits the rows, such as to one kernel; may be NULL */
    const char *scope_title;
    Panel *const *twin; /* where a panel may be that has answered the same query; may be NULL */

    Result *result; /* NULL until the first query has finished */
    Page *page;
    Query settled;   /* the choices that gave the result, which a failed change goes back to */
    Query requested; /* the query that was started last */
    Job *query_job;
    Job *page_job;
    bool page_suffices; /* the page has all that is in view, so `page_job` only reads ahead */
    Error failure;      /* why there is nothing to show; nothing is tried again until the query changes */

    Rect area;
    Viewport viewport;
    uint32_t sought_row;  /* of the table, for the cursor to go to in the next result; or NO_ROW */
    bool is_companion;    /* so it shows no cursor and no detail */
    DispatchKey followed; /* the shared cursor, as this panel last saw it */
    size_t most_rows;     /* in any result so far, so that filtering does not resize the pane */

    /* For every panel that is a table. */
    TableLayout layout;
    const char *column_name; /* the cursor's column, or the one that it should go to */
    ARRAY(uint64_t) marks;   /* the row_identity of each marked row */
};

/* Whether panels of that view use the workspace's filter. The lists of groups and events each have
 * their own. */
bool shares_criteria(const char *view);
/* With NULL for `shared`, the panel has criteria of its own. */
Panel *panel_new(const PanelClass *class, Criteria *shared);
void panel_delete(Panel *panel);
bool panel_has_flag(const Panel *panel, PanelFlag flag);
bool panel_is_table(const Panel *panel);

/* The user's choices, as a value to keep and to go back to. */
Query panel_choices(const Panel *panel);
void panel_choose(Panel *panel, const Query *choices);
/* The choices with the scope as one more condition. This is what the panel runs, and what an
 * export writes. */
Query panel_query(const Panel *panel);

/* Takes in finished jobs and starts new ones, but a new query only if `may_start`. Returns false, with the
 * error, if a change of the user's failed and was taken back. */
bool panel_update(Panel *panel, Jobs *jobs, const Engine *engine, Profile *profile, bool may_start,
                  Error *error);
/* Drops the jobs of a panel that is out of sight. */
void panel_rest(Panel *panel);
/* Whether the result on screen answers an earlier query. A newer snapshot alone does not count. */
bool panel_is_outdated(const Panel *panel);
bool panel_is_waiting(const Panel *panel);
/* Its result is of a part of the profile, and it is at work on the whole. */
bool panel_is_completing(const Panel *panel);
/* Stops the query under way, and goes back to the choices of the result on screen. */
void panel_cancel(Panel *panel);

/* The value of a column in the cursor's row; missing if it is not on the page. */
Value panel_value(const Panel *panel, const char *name);
/* The same for text; NULL for anything else. */
const char *panel_text(const Panel *panel, const char *name);
/* The hooks `kernel` and `follow` for a sheet whose rows are kernels. */
const char *panel_kernel(const Panel *panel);
void panel_follow_kernel(Panel *panel, const DispatchKey *key);
/* The hooks `dispatch` and `follow` for a sheet whose rows are dispatches. */
DispatchKey panel_dispatch(const Panel *panel);
void panel_follow_dispatch(Panel *panel, const DispatchKey *key);
/* The sheet's column under the cursor, and the value there. The panel must have a result. panel_cell returns
 * false if the cursor is on no row. */
size_t panel_column(const Panel *panel);
bool panel_cell(const Panel *panel, Value *value);
/* Adds to a title what the counts are divided by, and how many rows lack that divisor. */
void panel_describe_divisor(const Panel *panel, Text *title);

/* Moves a cursor down a list that has `page` rows in view. */
void move_vertically(size_t *cursor, size_t count, size_t page, Motion motion);
void move_in_viewport(Viewport *viewport, size_t rows, size_t columns, Motion motion);

bool pointer_is_in(Pointer pointer, Rect rect);

/* Whether the kernel under the shared cursor sets the panel's scope. CPU runs have no kernels. */
static inline bool panel_follows_cursor(const PanelClass *class, const Profile *profile)
{
    return class->rescope && view_subject(view_find(class->view), profile) != SUBJECT_RUNS;
}
