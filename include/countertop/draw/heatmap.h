/* A heatmap with its margins, its legend, the value under the cursor and, given room, the cursor's row as
 * bars. Every channel is always in view: in half cells, or with a row folded over several lines. */
#pragma once

#include <countertop/draw/viewport.h>
#include <countertop/view/heatmap.h>
#include <countertop/view/page.h>

/* The viewport's columns are the channels. */
void heatmap_scroll(Viewport *viewport, const Result *result);
PageRequest heatmap_page_request(const Viewport *viewport, const Result *result);
/* How many rows are in view, and how many lines of the screen would show them all. */
size_t heatmap_rows_in_view(const Viewport *viewport, const Result *result);
int heatmap_lines_wanted(const Viewport *viewport, const Result *result);
/* In an overview: moves the cursor by so many lines, to the hottest row there. */
void heatmap_step_bins(Viewport *viewport, const Result *result, long lines);
/* Brings the cursor to the cell at a place, which counts from the corner of the viewport's area. */
void heatmap_point(Viewport *viewport, const Result *result, int x, int y);

void draw_heatmap(Grid *grid, const Result *result, const Page *page, const Viewport *viewport, bool focused);

/* For the score at a place on the ramp, from 0 to 1. */
Label heat_label(const Heatmap *heatmap, double place);
/* What the colours stand for: "around the row's median". */
const char *heat_caption(ScaleKind kind);
