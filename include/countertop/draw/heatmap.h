/* A heatmap with its legend, the value under the cursor and, given room, the cursor's row as bars. */
#pragma once

#include <countertop/draw/viewport.h>
#include <countertop/view/heatmap.h>
#include <countertop/view/page.h>

/* The viewport's columns are the channels. `page` may be NULL. */
void heatmap_scroll(Viewport *viewport, const Result *result, const Page *page);
PageRequest heatmap_page_request(const Viewport *viewport, const Result *result);
void draw_heatmap(Grid *grid, const Result *result, const Page *page, const Viewport *viewport, bool focused);
