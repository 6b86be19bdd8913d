/* What laying out a heatmap shares with drawing it. */
#pragma once

#include <countertop/draw/heatmap.h>

enum { FOOTER_ROWS = 2, LEAST_CHART_ROWS = 6, MOST_ODD_HALVES = 5 };

/* The widths of the figures in the margin, each with the space before it. */
enum { IMBALANCE_WIDTH = 8, VARIATION_WIDTH = 7, HOTTEST_WIDTH = 4, LOAD_WIDTH = 8 };

/* A channel's slot is its number, so that gaps in the numbering show, unless those are most of it. */
typedef struct HeatLayout {
    const Heatmap *heatmap;
    bool by_number;
    int slots_per_line;
    int halves;        /* half cells for a slot */
    int lines;         /* that a row folds over */
    int heading_lines; /* as many, or one, and then each line of a row is numbered */
    int pitch;         /* from one row to the next */
    int thickness;     /* the lines that a cell is high */
    bool spaced;       /* between XCDs */
    int cells_x;
    int cells_width;
    bool has_margin; /* with the imbalance and the hottest channel */
    bool has_variation;
    bool has_load;
    int verdict_lines;
    bool has_totals;
    size_t rows_in_view;
    bool binned; /* it is an overview, and needs to be */
} HeatLayout;

typedef struct HeatSpot {
    int x;
    int line;
    bool right_half;
} HeatSpot;

HeatLayout heat_layout(const Viewport *viewport, const Result *result);
int heat_margin_width(const HeatLayout *layout);
/* `place` is among the heatmap's channels. */
HeatSpot heat_spot(const HeatLayout *layout, size_t place);
/* The bins that a line of an overview merges start here. */
size_t heat_first_bin(const HeatLayout *layout, size_t line);
