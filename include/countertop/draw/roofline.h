/* Kernels under their ceilings, on logarithmic axes. */
#pragma once

#include <countertop/draw/viewport.h>
#include <countertop/view/page.h>
#include <countertop/view/roofline.h>

/* `page` has the keys of every row. */
void draw_roofline(Grid *grid, const Page *page, const Viewport *viewport, MemoryLevel level, bool focused);

/* In powers of ten. It is empty if `low` is above `high`. */
typedef struct Decades {
    double low;
    double high;
} Decades;

/* What a plot must hold: the points, and the ridges of the roofs that they lie under. */
typedef struct RooflineExtent {
    Decades x;
    Decades y;
    bool used[PIPE_COUNT + 1];
    double highest_roof; /* of those in use; 0 if none is known */
} RooflineExtent;

RooflineExtent roofline_extent(const Result *result, MemoryLevel level);

static inline const RooflinePoint *roofline_point(const Result *result, size_t position)
{
    return &result_roofline(result)->points[sheet_row(&result->sheet, position)];
}

/* Replaces the text by the ceiling's name and rate, and whether that is theoretical. */
void describe_ceiling(Text *text, const Ceiling *ceiling, Unit unit);
