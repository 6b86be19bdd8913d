/* How much each row of a heatmap loads the channels, and what that says in words. */
#pragma once

#include <countertop/query/listing.h>
#include <countertop/view/heatmap.h>

/* Sets the heatmap's `weights` and `load`, unless it has no count to weigh its rows by. The listing has its
 * rows. */
void heatmap_add_weights(Heatmap *heatmap, const Listing *listing);
/* Sets the sentence, once the cells have been surveyed. */
bool heatmap_sum_up(Result *result, Task *task);
