/* Where the cursor is in a table or a heatmap, and what is scrolled into view. */
#pragma once

#include <countertop/draw/grid.h>

typedef struct Viewport {
    Rect area;
    size_t cursor; /* a position in the sheet */
    size_t top;
    size_t column;       /* in the order on screen */
    size_t left;         /* the first scrolling column in view */
    bool few_colours;    /* as the grid will say */
    bool overview;       /* of a heatmap: its rows are binned to fit */
    int64_t marked_from; /* of a timeline: the range that is marked, unless it is empty */
    int64_t marked_to;
    int64_t shown_from; /* of a timeline: the time in view, unless its figures are known */
    int64_t shown_to;
} Viewport;

/* Keeps `*cursor` among `count` items, and scrolls `*first` as little as shows it among `visible`. */
void keep_in_view(size_t *cursor, size_t *first, size_t count, size_t visible);
