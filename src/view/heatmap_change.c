/* The difference heatmap: each cell against the same channel of the same kernel in the baseline. */
#include "baseline.h"
#include "heatmap_survey.h"

bool heatmap_compare_cells(Listing *listing, const Result *result, bool wanted, Task *task)
{
    Heatmap *heatmap = result->heatmap;
    if (!listing_add_baseline(listing, result, result->query.by, task)) return false;
    Baseline *baseline = listing->baseline;
    Compiled compiled;
    heatmap->can_change = heatmap_compile_alike(heatmap, &baseline->selection, heatmap->metric, &compiled);
    if (!heatmap->can_change || !wanted) return true;
    heatmap->is_change = true;
    const Unit unit = heatmap->unit;
    const size_t first = listing->own->columns.count - compiled.count;
    for (size_t i = 0; i < compiled.count; i++) {
        Column *cell = &listing->own->columns.items[first + i];
        cell->unit = unit;
        Column change =
            baseline_column(listing, *cell, listing_column(&baseline->listing, compiled.nodes[i]), true);
        change.name = strings_printf(listing->strings, "%s@change", cell->name);
        cell->hidden = true;
        heatmap->unit = change.unit;
        table_add(listing->own, change);
    }
    return true;
}
