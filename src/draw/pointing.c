#include <countertop/draw/pointing.h>

#include "heatmap_layout.h"
#include "table_layout.h"

void table_point(Viewport *viewport, const Sheet *sheet, const TableLayout *layout, int x, int y)
{
    if (y > 0 && viewport->top + (size_t)y <= sheet->row_count)
        viewport->cursor = viewport->top + (size_t)y - 1;
    int end = GUTTER;
    for (size_t place = 0; place < layout->order.count;
         place = place + 1 == layout->frozen ? viewport->left : place + 1) {
        end += table_column_width(layout, viewport, sheet, place);
        if (x <= end) {
            viewport->column = place;
            return;
        }
        end += COLUMN_GAP;
    }
}

void heatmap_point(Viewport *viewport, const Result *result, int x, int y)
{
    const HeatLayout layout = heat_layout(viewport, result);
    const int below_numbers = y - layout.heading_lines;
    if (below_numbers < 0 || (size_t)(below_numbers / layout.pitch) >= layout.rows_in_view) return;
    const int row = below_numbers / layout.pitch;
    if (layout.binned) {
        heatmap_step_bins(viewport, result, -(long)layout.rows_in_view);
        heatmap_step_bins(viewport, result, row);
    } else {
        viewport->cursor = viewport->top + (size_t)row;
    }
    /* Of two channels that share a cell, a second click takes the other. */
    const size_t before = viewport->column;
    for (size_t i = 0; i < result_heatmap(result)->channels.count; i++) {
        const HeatSpot spot = heat_spot(&layout, i);
        if (i != before && spot.line == below_numbers % layout.pitch && x >= spot.x &&
            x < spot.x + MAX(layout.halves / 2, 1)) {
            viewport->column = i;
            return;
        }
    }
}
