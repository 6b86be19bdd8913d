/* A panel shows one query. Actions edit what it wants; panel_update then starts the jobs that bring what it
 * shows into line, and until they finish the previous result stays. */
#pragma once

#include "jobs.h"

#include <countertop/draw/metrics.h>
#include <countertop/draw/table.h>
#include <countertop/draw/timeline.h>
#include <countertop/ui/actions.h>
#include <countertop/view/roofline.h>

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

/* A word in the hint bar, after the keys of its space-separated actions. A list ends with an empty one. */
typedef struct Hint {
    const char *actions;
    const char *label;
    bool needs_kernels; /* so it is left out for CPU runs */
} Hint;

/* A kernel, and perhaps one of its dispatches. Either value may be missing. */
typedef struct DispatchKey {
    const char *kernel;
    uint32_t row; /* NO_ROW for none */
    Value id;
    Value start;
} DispatchKey;

/* A panel that goes with the cursor's row. Its strings are interned. */
typedef struct Companion {
    const struct PanelClass *class; /* NULL for none */
    const char *scope;              /* NULL while it is not known */
    const char *title;
    const char *columns;
} Companion;

typedef struct PanelClass {
    const char *view;
    const char *title;
    Surface surface;
    const char *columns; /* that it starts with; NULL for the view's own */
    TableStyle style;
    const Hint *hints; /* needed, like `open`, by any that can have the keyboard */
    int detail_rows;   /* under the rows, for `draw_detail` */
    /* Pure, since a job calls it too. NULL for a panel that needs no page. */
    PageRequest (*request)(const struct PanelClass *class, const Result *result, const Viewport *viewport);
    void (*adopt)(Panel *panel, const Result *previous); /* may be NULL, like `previous` */
    void (*scroll)(Panel *panel);                        /* may be NULL */
    void (*move)(Panel *panel, Motion motion);
    void (*draw)(const Panel *panel, Grid *grid, bool focused);
    void (*draw_detail)(const Panel *panel, Canvas canvas);
    int (*rows_wanted)(const Panel *panel);            /* where it shares the screen; NULL for a table's */
    void (*describe)(const Panel *panel, Text *text);  /* for the title; may be NULL */
    void (*draw_status)(const Panel *panel, Pen *pen); /* NULL for the cursor's place and kernel */
    void (*open)(Explorer *explorer, Panel *panel);
    void (*explain)(Explorer *explorer, Panel *panel); /* NULL explains the sheet's cell */
    /* These link the cursors of a profile's panes, and may be NULL. `kernel` gives the one under the cursor.
     */
    const char *(*kernel)(const Panel *panel);
    void (*follow)(Panel *panel, const DispatchKey *key);
    DispatchKey (*dispatch)(const Panel *panel);
    Companion (*companion)(const Panel *panel, StringPool *strings); /* may be NULL */
} PanelClass;

struct Panel {
    const PanelClass *class;
    Query own;          /* but for its criteria: */
    Criteria *criteria; /* its own, or those that the profile's panes share */
    const char *scope;  /* a condition that says whose rows these are; may be NULL */
    const char *scope_title;

    Result *result; /* NULL until the first has come */
    Page *page;
    Query settled; /* the choices behind the result, to go back to */
    Job *query_job;
    Job *page_job;

    Query requested;
    Error failure; /* why there is nothing to show; nothing is tried again until the query changes */

    Rect area;
    bool page_suffices; /* for what is in view, so `page_job` only reads ahead */
    bool is_seeking;    /* a heatmap keeps to `sought_channel` until its cursor is moved */
    uint32_t sought_channel;
    bool is_companion; /* of another, so it has no cursor and no detail of its own */
    Viewport viewport;
    TableLayout layout;
    const char *column_name; /* the cursor's column, or the one that it should go to */
    DispatchKey followed;    /* what it last went to, or was on */
    size_t most_rows;        /* that it has ever had */
    ARRAY(uint64_t) marks;
    TimeWindow window;
    bool zoomed;
    bool is_marking; /* a range, from the anchor to the cursor */
    Activity anchor;
    size_t gap_number; /* of the longest, that it last went to; 0 for none */

    Outline outline; /* of the metrics */
    NameArray toggled_sections;
    bool chart_toggled;
    MemoryLevel level; /* of the roofline */
    const char *aside; /* interned: what else a filter on POWER groups matches; may be NULL */
};

/* Whether a profile's panels of that view have one filter. The lists of groups and events have their own. */
bool shares_criteria(const char *view);
/* With NULL for `shared`, it has criteria of its own. */
Panel *panel_new(const PanelClass *class, Criteria *shared);
void panel_delete(Panel *panel);

/* The user's choices, as a value to keep and to go back to. */
Query panel_choices(const Panel *panel);
void panel_choose(Panel *panel, const Query *choices);
/* The choices within the panel's scope: what it runs, and what an export writes. */
Query panel_query(const Panel *panel);

/* `may_start` allows a new query. False, with the error, if a change failed and was taken back. */
bool panel_update(Panel *panel, Jobs *jobs, const Engine *engine, Profile *profile, bool may_start,
                  Error *error);
/* Drops the jobs of a panel that is out of sight. */
void panel_rest(Panel *panel);
/* Whether what it shows answers an earlier query. A newer snapshot alone does not count. */
bool panel_is_outdated(const Panel *panel);
bool panel_is_waiting(const Panel *panel);
/* Stops the query under way, and goes back to the choices on show. */
void panel_cancel(Panel *panel);

/* The value of a column in the cursor's row; missing if it is not on the page. */
Value panel_value(const Panel *panel, const char *name);
/* The same for text; NULL for anything else. */
const char *panel_text(const Panel *panel, const char *name);
/* The `kernel`, `dispatch` and `follow` of a panel that has a sheet. */
const char *panel_kernel(const Panel *panel);
DispatchKey panel_dispatch(const Panel *panel);
void panel_follow(Panel *panel, const DispatchKey *key);
bool panel_has_range(const Panel *panel);
void panel_clear_range(Panel *panel);
/* The sheet's column under the cursor, for a table or a heatmap with a result. */
size_t panel_column(const Panel *panel);
/* Moves a cursor down a list that has `page` rows in view. */
void move_vertically(size_t *cursor, size_t count, size_t page, Motion motion);
void move_in_viewport(Viewport *viewport, size_t rows, size_t columns, Motion motion);
