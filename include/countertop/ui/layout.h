/* Where things go on a screen of any size. */
#pragma once

#include <countertop/draw/grid.h>

/* A pane's place in the table of panes, which is also the order of the tabs. */
typedef size_t Pane;

/* The first pane has the kernel list, around which the other panes are placed. */
enum { KERNEL_PANE = 0, MOST_PANES = 16 };

/* How a pane shares a screen that is large enough. A pane with none of these flags fills the screen. */
typedef enum Placement {
    PLACE_STACKED = 1 << 0,          /* above or below the other stacked panes */
    PLACE_TAKES_SPARE_ROWS = 1 << 1, /* a stacked pane that gets the rows that no pane needs */
    PLACE_GROWS_WITH_FOCUS = 1 << 2, /* a stacked pane that takes all free rows while it has the focus */
    PLACE_UNDER_KERNELS = 1 << 3,    /* under the first rows of the kernel list */
    PLACE_BESIDE_COMPANION = 1 << 4, /* with its companion panel on the right */
} Placement;

typedef struct LayoutRequest {
    int width;
    int height;
    Pane focus;
    bool maximised;
    unsigned placements[MOST_PANES];
    bool has_data[MOST_PANES];
    int rows_wanted[MOST_PANES]; /* a pane that needs less than its share leaves the rest to the others */
    bool has_companion;
} LayoutRequest;

/* The parts cover the screen and do not overlap. A part for which there is no room has a height of 0. */
typedef struct Layout {
    Rect header;
    Rect tabs;
    Rect body;
    Rect panes[MOST_PANES]; /* within the body */
    Rect companion;         /* under the kernel pane, or beside a pane that is placed so */
    Rect status;
    Rect hints;
    bool can_split;
} Layout;

Layout layout_screen(const LayoutRequest *request);
