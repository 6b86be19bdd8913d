/* A screen as a picture. */
#pragma once

#include <countertop/draw/grid.h>

/* Appends an SVG document that shows the grid as a terminal with a dark background would. */
void grid_append_svg(Text *out, const Grid *grid, const Theme *theme);
