/* Pictures for a job log: what the screen would draw without colours, and without a cursor. */
#pragma once

#include "caption.h"

#include <countertop/draw/grid.h>

/* As wide as the export's setup says. */
Grid blank_grid(const Writer *writer, int height);
Rect whole_of(const Grid *grid);
/* Prints the grid without the blank lines at its ends, and disposes of it. */
void print_grid(Writer *writer, Grid *grid);
/* Wraps them to the picture's width. */
void print_words(Writer *writer, const char *words);
bool print_caption(Writer *writer, Result *result, Describer *describe, Task *task);
