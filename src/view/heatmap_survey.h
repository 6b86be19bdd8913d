/* What a heatmap's picture needs to know of all its rows. */
#pragma once

#include <countertop/query/listing.h>
#include <countertop/view/heatmap.h>

/* Sets the range, the scale, the bins and the doubt, and with `sums` the totals. */
bool heatmap_survey(Result *result, ScaleKind kind, bool sums, Task *task);
/* Sets the widths of what names the rows. */
bool heatmap_measure_labels(Result *result, Task *task);
/* Adds the margins to a table that ends in the channels. */
void heatmap_add_margins(const Heatmap *heatmap, Table *table);
/* Frees the bins' scores and the totals. */
void heatmap_forget_survey(Heatmap *heatmap);

/* channels.c */
void heatmap_take_metric(Heatmap *heatmap, const Selection *selection, const Compiled *compiled);
/* Whether the formula compiles, folded like the heatmap, to a value for exactly its channels. */
bool heatmap_compile_alike(const Heatmap *heatmap, Selection *selection, const char *formula,
                           Compiled *compiled);

/* heatmap_change.c. The listing is of groups and ends in their cells. It finds whether the baseline has the
 * same ones and, if `wanted`, then hides them and adds their changes. */
bool heatmap_compare_cells(Listing *listing, const Result *result, const Compiled *own, bool wanted,
                           Task *task);
