/* The difference heatmap: each cell against the same channel of the same kernel in the baseline. */
#include "heatmap_survey.h"

#include <countertop/analysis/compare/baseline.h>
#include <countertop/query/doubts.h>

static Column cell_to_compare(Doubting *doubting, NodeId node)
{
    Column cell = listing_column(doubting->listing, node);
    forget_partial_sum(&cell);
    cell.doubt = doubt_of_column(doubting, &cell, node);
    return cell;
}

bool heatmap_compare_cells(Listing *listing, const Result *result, const Compiled *own, bool wanted,
                           Task *task)
{
    Heatmap *heatmap = result_heatmap(result);
    if (!listing_add_baseline(listing, &result->context, result->query.by, task)) return false;
    Baseline *baseline = listing->baseline;
    Compiled compiled;
    heatmap->can_change = heatmap_compile_alike(heatmap, &baseline->selection, heatmap->metric, &compiled);
    if (!heatmap->can_change || !wanted) return true;
    heatmap->is_change = true;
    const Unit unit = heatmap->unit;
    const size_t first = listing->own->columns.count - compiled.count;
    Doubting now = {listing};
    Doubting before = {&baseline->listing};
    for (size_t i = 0; i < compiled.count; i++) {
        Column *cell = &listing->own->columns.items[first + i];
        Column current = cell_to_compare(&now, own->nodes[i]);
        current.unit = unit;
        Column change = baseline_column(listing, current, cell_to_compare(&before, compiled.nodes[i]), true);
        change.name = strings_printf(listing->strings, "%s@change", cell->name);
        cell->hidden = true;
        heatmap->unit = change.unit;
        table_add(listing->own, change);
    }
    doubting_done(&before);
    doubting_done(&now);
    return true;
}
